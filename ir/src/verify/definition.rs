//! Checks that an op fits its definition. Later checks and hooks rely on that.

use std::fmt::Display;

use super::{control_flow, traits};
use crate::definition::layout::{Layout, Part, TypeCheck};
use crate::definition::{Arity, Groups, OpDef, OpInfo, RegionShape, Slot, Traits, TypeConstraint};
use crate::diagnostic::Verdict;
use crate::{Attr, Body, Diagnostic, Op, Type, Value};

/// All that is checked before the ops in the op's regions.
#[inline(never)]
pub(super) fn check(body: &Body, op: Op, info: &OpInfo, def: &OpDef, layout: &Layout) -> Verdict {
    check_parts(body, op, info, def, layout)?;
    traits::check_shapes(body, op)?;
    traits::check_structure(body, op, def, layout)?;
    def.mixed_lists.iter().try_for_each(|&(group, slot)| check_mixed_list(body, op, def, group, slot))?;
    check_by_hooks(body, op, def)
}

/// What is left of [`check`] once an op with the same likeness has passed it.
#[inline(always)]
pub(super) fn check_alike(body: &Body, op: Op, def: &OpDef, layout: &Layout) -> Verdict {
    traits::check_structure(body, op, def, layout)?;
    if def.traits.contains(Traits::SELF_CONTAINED) {
        debug_assert!(check_by_hooks(body, op, def).is_ok(), "'{}' is not self-contained", def.name);
        return Ok(());
    }
    check_by_hooks(body, op, def)
}

#[inline(always)]
fn check_by_hooks(body: &Body, op: Op, def: &OpDef) -> Verdict {
    def.verify.as_ref().map_or(Ok(()), |check| check(body, op))?;
    if def.infer_results.is_some() {
        check_inferred_results(body, op)?;
    }
    if def.branch.is_some() { control_flow::check_branch(body, op) } else { Ok(()) }
}

fn check_mixed_list(body: &Body, op: Op, def: &OpDef, group: usize, slot: usize) -> Verdict {
    let numbers = body.prop(op, slot).and_then(|attr| body.ctx().as_i64_array(attr));
    let dynamic = numbers.into_iter().flatten().filter(|&number| number == crate::DYNAMIC).count();
    let (given, name) = (body.operand_range(op, group).len(), &def.operands[group].name);
    if given == dynamic {
        return Ok(());
    }
    Err(fail(body, op, format_args!("has {given} operands for {dynamic} dynamic entries in its {name}")))
}

#[inline(never)]
fn check_inferred_results(body: &Body, op: Op) -> Verdict {
    match body.infer_result_types(&body.spec_of(op)) {
        Some(inferred) if body.result_types(op).eq(inferred.iter().copied()) => Ok(()),
        Some(inferred) => {
            let names: Vec<String> = inferred.iter().map(|&ty| body.ctx().type_to_string(ty)).collect();
            Err(fail(body, op, format_args!("must have the result types ({})", names.join(", "))))
        }
        None => Err(fail(body, op, "has operands and attributes that give no result type")),
    }
}

#[inline(always)]
pub(super) fn fits_prop(body: &Body, def: &OpDef, layout: &Layout, slot: usize, prop: Option<Attr>) -> bool {
    prop.map_or(def.props[slot].optional, |value| {
        prop == layout.props[slot].default || def.props[slot].constraint.accepts(body.ctx(), value)
    })
}

#[inline(never)]
fn check_parts(body: &Body, op: Op, info: &OpInfo, def: &OpDef, layout: &Layout) -> Verdict {
    if !(body.is_plain(op) && def.regions.is_empty() && def.successors.is_empty()) {
        check_regions_and_successors(body, op, def)?;
    }
    let (operands, results) = (body.operands(op), body.results(op));
    let sides = (
        Side {
            noun: "operand",
            slots: &def.operands,
            checks: &layout.operands,
            groups: &info.operand_groups,
        },
        Side { noun: "result", slots: &def.results, checks: &layout.results, groups: &info.result_groups },
    );
    sides.0.check_count(body, op, operands.len())?;
    sides.1.check_count(body, op, results.len())?;
    if let Some(slot) =
        (0..def.props.len()).find(|&slot| !fits_prop(body, def, layout, slot, body.prop(op, slot)))
    {
        let prop = &def.props[slot];
        return Err(fail(
            body,
            op,
            format_args!("needs {} as its '{}'", prop.constraint.description(), prop.name),
        ));
    }
    sides.0.check_types(body, op, operands, |group| body.operand_range(op, group).len())?;
    sides.1.check_types(body, op, results, |group| body.result_range(op, group).len())?;
    check_type_rules(body, op, def, layout)
}

#[cold]
fn fail(body: &Body, op: Op, message: impl Display) -> Diagnostic {
    body.op_error(op, message)
}

/// The operands or the results.
struct Side<'d> {
    noun: &'static str,
    slots: &'d [Slot<TypeConstraint>],
    checks: &'d [TypeCheck],
    groups: &'d Groups,
}

impl Side<'_> {
    #[inline(always)]
    fn check_count(&self, body: &Body, op: Op, count: usize) -> Verdict {
        if (self.groups.is_fixed() && count == self.slots.len())
            || (self.groups.has_only_a_tail && count + 1 >= self.slots.len())
        {
            Ok(())
        } else {
            self.check_group_sizes(body, op, count)
        }
    }

    fn check_group_sizes(&self, body: &Body, op: Op, count: usize) -> Verdict {
        let Some(slot) = self.groups.sizes_slot else {
            let sizes = (0..self.slots.len()).map(|group| self.groups.range(group, count).len() as i64);
            return self.check_sizes(body, op, sizes, count);
        };
        match body.prop(op, slot).and_then(|sizes| body.ctx().as_i32_array(sizes)) {
            Some(sizes) if sizes.len() == self.slots.len() => {
                self.check_sizes(body, op, sizes.map(i64::from), count)
            }
            _ => Err(fail(
                body,
                op,
                format_args!("needs {} sizes in its '{}SegmentSizes'", self.slots.len(), self.noun),
            )),
        }
    }

    fn check_sizes(&self, body: &Body, op: Op, sizes: impl Iterator<Item = i64>, count: usize) -> Verdict {
        let (noun, mut total) = (self.noun, 0);
        for (slot, size) in self.slots.iter().zip(sizes) {
            if !matches!(
                (slot.arity, size),
                (Arity::One, 1) | (Arity::Optional, 0 | 1) | (Arity::Variadic, 0..)
            ) {
                return Err(fail(
                    body,
                    op,
                    format_args!("cannot have {size} {noun}s as its '{}'", slot.name),
                ));
            }
            total += size;
        }
        if total == count as i64 {
            Ok(())
        } else {
            Err(fail(body, op, format_args!("needs {total} {noun}s, but has {count}")))
        }
    }

    #[inline(always)]
    fn check_types(
        &self,
        body: &Body,
        op: Op,
        mut values: impl Iterator<Item = Value>,
        size: impl Fn(usize) -> usize,
    ) -> Verdict {
        for (group, check) in self.checks.iter().enumerate() {
            let size = match self.groups.has_only_a_tail {
                true if group + 1 == self.checks.len() => usize::MAX,
                false if !self.groups.is_fixed() => size(group),
                _ => 1,
            };
            for value in values.by_ref().take(size) {
                if !check.accepts(body.ctx(), body.ty(value)) {
                    return Err(self.wrong_type(body, op, group, body.ty(value)));
                }
            }
        }
        Ok(())
    }

    #[cold]
    fn wrong_type(&self, body: &Body, op: Op, group: usize, ty: Type) -> Diagnostic {
        let (slot, found) = (&self.slots[group], body.ctx().type_to_string(ty));
        fail(
            body,
            op,
            format_args!(
                "{} '{}' must be {}, but is '{found}'",
                self.noun,
                slot.name,
                slot.constraint.description()
            ),
        )
    }
}

/// Whether each type of the part passes the test.
#[inline(always)]
fn all_types(body: &Body, op: Op, part: Part, mut test: impl FnMut(Type) -> bool) -> bool {
    match part {
        Part::Operand(group) => body.operand_group(op, group).all(|value| test(body.ty(value))),
        Part::Result(group) => body.result_group(op, group).all(|value| test(body.ty(value))),
        Part::Prop(slot) => {
            body.prop(op, slot).is_none_or(|attr| body.ctx().attr_type(attr).is_some_and(test))
        }
    }
}

#[inline(always)]
fn check_type_rules(body: &Body, op: Op, def: &OpDef, layout: &Layout) -> Verdict {
    for (class, names) in layout.same_types.iter().zip(&def.same_types) {
        let mut first = None;
        let covers_all = class.len() == def.operands.len() + def.results.len();
        let is_met = class.iter().all(|&part| all_types(body, op, part, |ty| *first.get_or_insert(ty) == ty))
            || (covers_all && traits::has_compatible_operands(body, op));
        if !is_met {
            return Err(fail(body, op, format_args!("needs one type for all of: {}", names.join(", "))));
        }
    }
    for ((target, source, derive), names) in layout.derived_types.iter().zip(&def.derived_types) {
        let fits = |from| all_types(body, op, *target, |ty| derive(body.ctx(), from) == Some(ty));
        if !all_types(body, op, *source, fits) {
            return Err(fail(
                body,
                op,
                format_args!("has a type for '{}' that does not go with '{}'", names.0, names.1),
            ));
        }
    }
    Ok(())
}

#[inline(never)]
fn check_regions_and_successors(body: &Body, op: Op, def: &OpDef) -> Verdict {
    check_number(body, op, "region", &def.regions, body.regions(op).len())?;
    check_number(body, op, "successor", &def.successors, body.successors(op).len())?;
    for (number, &region) in body.regions(op).iter().enumerate() {
        let slot = &def.regions[number.min(def.regions.len() - 1)];
        let wanted = match (slot.constraint, body.blocks(region).take(2).count()) {
            (RegionShape::OneBlock, 0 | 2) => "exactly",
            (RegionShape::AtMostOneBlock, 2) => "at most",
            _ => continue,
        };
        return Err(fail(body, op, format_args!("needs {wanted} one block in its region '{}'", slot.name)));
    }
    Ok(())
}

fn check_number<C>(body: &Body, op: Op, noun: &str, slots: &[Slot<C>], count: usize) -> Verdict {
    let least = slots.iter().filter(|slot| slot.arity == Arity::One).count();
    match (least < slots.len(), count.cmp(&least)) {
        (_, std::cmp::Ordering::Equal) | (true, std::cmp::Ordering::Greater) => Ok(()),
        (more, _) => {
            let more = if more { " or more" } else { "" };
            Err(fail(body, op, format_args!("needs {least}{more} {noun}s, but has {count}")))
        }
    }
}
