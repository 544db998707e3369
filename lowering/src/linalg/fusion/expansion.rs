//! Moving a reshape past a structured op, by giving the op a loop for each expanded dimension.
//!
//! If an operand that is read at `(i, j) -> (j)` was collapsed from `2x3`, the loop `j` becomes two loops of 2 and 3
//! trips. Each other operand that `j` indexes is expanded alike, and each result is collapsed back.

use isopass_dialects::affine;
use isopass_dialects::linalg::{self, Copy, Fill, Generic, Index, IteratorTypes, Structured, Transpose};
use isopass_dialects::shaped::{Groups, all_compatible, are_natural, index_value};
use isopass_dialects::tensor::{self, CollapseShape, ExpandShape, Ranked, Regrouping};
use isopass_ir::{
    AffineExpr, AffineMap, Body, InsertPoint, MatchResult, Mixed, MixedList, NoMatch, Op, Rewriter, Shape,
    Type, Value, ValueDef, ensure,
};
use smallvec::SmallVec;

use super::has_one_use;
use crate::linalg::generalize;
use crate::linalg::slots::{counter, counters, retype_result};

/// Has a structured op read what one of its inputs was collapsed from.
pub(super) fn sink_collapse(rewriter: &mut Rewriter<'_>, op: Op) -> MatchResult {
    let this = Structured::new(rewriter, op);
    let expansion_for = |(number, input): (usize, Value)| {
        let collapse = Regrouping::new(rewriter, rewriter.defined_by(input, CollapseShape::KEY)?);
        let (source, groups) = (collapse.src(), collapse.groups().filter(|_| rewriter.has_one_use(input))?);
        let expansion = Expansion::plan(this, number, &groups, source).ok()?;
        Some((expansion, number, source))
    };
    let (expansion, number, source) = this
        .inputs()
        .enumerate()
        .find_map(expansion_for)
        .ok_or("no input is a collapse that can move down")?;
    let sizes = tensor::sizes(rewriter, source);
    expansion.apply(rewriter, op, &sizes, Some((number, source)));
    Ok(())
}

/// Has the structured op before an `expand_shape` make the expanded tensor.
pub(super) fn raise_expansion(rewriter: &mut Rewriter<'_>, op: Op) -> MatchResult {
    let expand = ExpandShape::new(rewriter, op);
    let ValueDef::Result(producer, result) = rewriter.value_def(expand.src()) else {
        return Err("the source is an argument".into());
    };
    let this = Structured::of(rewriter, producer).ok_or("the source is of no structured op")?;
    ensure(has_one_use(rewriter, producer), "the producer has other uses")?;
    ensure(!rewriter.is_within(op, producer), "the ops form a cycle")?;
    let (groups, sizes) = (expand.groups().ok_or("the groups are malformed")?, expand.sizes());
    ensure(*sizes.numbers() == *Ranked::of(rewriter, expand.result()).shape, "the type lacks a static size")?;
    let expansion = Expansion::plan(this, this.init_numbers().start + result, &groups, expand.result())?;

    let is_needed = |group: &std::ops::Range<usize>| {
        group.len() > 1 && sizes[group.clone()].iter().any(|size| size.value().is_some())
    };
    if groups.iter().any(is_needed) {
        let may_wait =
            rewriter.block_of(producer) == rewriter.block_of(op) && rewriter.is_effect_free(producer);
        ensure(may_wait, "the sizes may not be known at the producer")?;
        rewriter.move_to(producer, InsertPoint::Before(op));
    }
    let expanded = expansion.apply(&mut Rewriter::before(rewriter, producer), producer, &sizes, None);
    let value = rewriter.result(expanded, result);
    rewriter.replace_op(op, &[value]);
    Ok(())
}

/// What becomes of one operand.
struct Operand {
    map: AffineMap,
    groups: Groups,
    shape: Shape,
    /// The loop that indexed each of its old dimensions.
    loops: SmallVec<[usize; 4]>,
}

struct Expansion {
    /// For each old loop, the new ones.
    loops: Groups,
    /// For each old loop that is split, the first of its dimensions in the reshape's expanded tensor.
    splits: SmallVec<[Option<usize>; 8]>,
    operands: Vec<Operand>,
}

impl Expansion {
    /// `expanded` has the shape that the operand with this number is to get.
    fn plan(this: Structured<'_>, number: usize, groups: &Groups, expanded: Value) -> Result<Self, NoMatch> {
        let (body, maps) = (this.body, this.indexing_maps());
        ensure(!groups.is_empty(), "the reshape has rank 0")?;
        ensure(maps.iter().all(|map| map.is_projected_permutation()), "a map does more than choose loops")?;
        ensure(
            this.operands().chain([expanded]).all(|value| !has_encoding(body, value)),
            "a tensor has an encoding",
        )?;
        let wanted = Ranked::of(body, expanded).shape;

        let mut split_into = SmallVec::<[_; 8]>::from_elem(0..1, this.loop_count());
        for (position, group) in loops_in(maps[number]).zip(groups.iter()) {
            split_into[position] = group.clone();
        }
        let mut loops = Groups::default();
        let count = split_into.iter().map(|group| loops.push(group.len()).end).last().unwrap_or(0);
        let splits: SmallVec<_> =
            split_into.iter().map(|group| (group.len() > 1).then_some(group.start)).collect();

        let mut operands = Vec::with_capacity(maps.len());
        for (number, map) in maps.iter().enumerate() {
            let (mut groups, mut shape, old_shape) = (Groups::default(), Shape::new(), this.shape(number));
            for (position, size) in loops_in(map).zip(old_shape) {
                groups.push(loops[position].len());
                shape.extend_from_slice(match splits[position] {
                    Some(_) => &wanted[split_into[position].clone()],
                    None => std::slice::from_ref(size),
                });
            }
            let collapsed = groups.collapse(&shape);
            ensure(
                are_natural(&collapsed) && all_compatible(&collapsed, old_shape),
                "the sizes contradict each other",
            )?;
            let new_map = AffineMap::from_dims(
                count as u32,
                loops_in(map).flat_map(|position| loops[position].clone()),
            );
            operands.push(Operand { map: new_map, groups, shape, loops: loops_in(map).collect() });
        }
        let (maps, shapes): (Vec<_>, Vec<_>) =
            operands.iter().map(|operand| (&operand.map, &*operand.shape)).unzip();
        ensure(linalg::sizes_fit(&maps, count, &shapes), "the sizes contradict each other")?;
        Ok(Self { loops, splits, operands })
    }

    /// Gives the expanded op, whose results have been collapsed for their users. `sizes` are those of the reshape's
    /// expanded tensor, and `given` is an operand that exists in expanded form.
    fn apply(
        &self,
        rewriter: &mut Rewriter<'_>,
        op: Op,
        sizes: &[Mixed],
        given: Option<(usize, Value)>,
    ) -> Op {
        let keeps_name =
            [Generic::KEY, Transpose::KEY, Fill::KEY, Copy::KEY].iter().any(|&key| rewriter.is(op, key));
        let op = if keeps_name { op } else { generalize(rewriter, op) };
        rewriter.set_point(InsertPoint::Before(op));
        let (types, inits) =
            (Structured::new(rewriter, op).iterator_types(), Structured::new(rewriter, op).init_numbers());

        let mut values = rewriter.operands(op).to_vec();
        for (number, (value, operand)) in values.iter_mut().zip(&self.operands).enumerate() {
            *value = match given {
                Some((given_number, source)) if given_number == number => source,
                _ => self.expand(rewriter, *value, operand, sizes),
            };
        }
        for (index, position) in counters(rewriter, op) {
            self.count(&mut Rewriter::before(rewriter, index), index, position, sizes);
        }
        rewriter.set_operands(op, &values);
        self.describe_loops(rewriter, op, &types);
        for (result, init) in rewriter.results(op).zip(inits) {
            let ty = rewriter.ty(values[init]);
            collapse_for_users(
                &mut rewriter.at(InsertPoint::After(op)),
                result,
                ty,
                &self.operands[init].groups,
            );
        }
        op
    }

    fn describe_loops(&self, rewriter: &mut Rewriter<'_>, op: Op, old_types: &IteratorTypes) {
        if rewriter.is(op, Generic::KEY) {
            let repeated =
                old_types.iter().zip(self.loops.iter()).flat_map(|(&ty, new)| new.clone().map(move |_| ty));
            let types = linalg::iterator_types_attr(rewriter.ctx(), &repeated.collect::<IteratorTypes>());
            let maps =
                linalg::maps_attr(rewriter.ctx(), self.operands.iter().map(|operand| operand.map.clone()));
            rewriter.set_prop(op, Generic::ITERATOR_TYPES, Some(types));
            rewriter.set_prop(op, Generic::INDEXING_MAPS, Some(maps));
        } else if rewriter.is(op, Transpose::KEY) {
            let inverse =
                self.operands[Transpose::INPUT].map.inverse_permutation().expect("it is a permutation");
            let permutation: Shape = loops_in(&inverse).map(|dimension| dimension as i64).collect();
            rewriter.set(op, Transpose::PERMUTATION, &*permutation);
        }
    }

    /// The trip counts of the loops that an old one is split into.
    fn split_sizes<'s>(&self, position: usize, sizes: &'s [Mixed]) -> Option<&'s [Mixed]> {
        self.splits[position].map(|first| &sizes[first..][..self.loops[position].len()])
    }

    fn expand(&self, rewriter: &mut Rewriter<'_>, value: Value, operand: &Operand, sizes: &[Mixed]) -> Value {
        if operand.shape.len() == operand.groups.len() {
            return value;
        }
        let mut new_sizes = SmallVec::<[Mixed; 8]>::new();
        for (dimension, &position) in operand.loops.iter().enumerate() {
            match self.split_sizes(position, sizes) {
                Some(split) => new_sizes.extend_from_slice(split),
                None => new_sizes.push(tensor::size(rewriter, value, dimension)),
            }
        }
        let (ctx, old) = (rewriter.ctx(), Ranked::of(rewriter, value));
        let (from, to) = (
            old.with_shape(ctx, &operand.groups.collapse(&operand.shape)),
            old.with_shape(ctx, &operand.shape),
        );
        let (source, new_sizes) =
            (tensor::cast(rewriter, value, from), new_sizes.into_iter().collect::<MixedList>());
        Regrouping::build_to(rewriter, source, &operand.groups, Some(&new_sizes), to)
    }

    /// Has a `linalg.index` give the counter of an old loop from those of the new ones.
    fn count(&self, rewriter: &mut Rewriter<'_>, index: Op, position: usize, sizes: &[Mixed]) {
        let new = self.loops[position].clone();
        let Some(sizes) = self.split_sizes(position, sizes) else {
            return rewriter.set(index, Index::DIM, new.start as i64);
        };
        let step =
            AffineMap::new(2, 1, vec![&AffineExpr::dim(0) + &(&AffineExpr::dim(1) * &AffineExpr::symbol(0))]);
        let mut inner_first: SmallVec<[Value; 4]> =
            new.rev().map(|position| counter(rewriter, position)).collect();
        let mut so_far = Mixed::Dynamic(inner_first.pop().expect("a split loop has parts"));
        for (&inner, &size) in inner_first.iter().rev().zip(&sizes[1..]) {
            so_far = affine::apply_map(rewriter, &step, &[inner.into(), so_far, size])[0];
        }
        let value = index_value(rewriter, so_far);
        rewriter.replace_op(index, &[value]);
    }
}

/// Gives a result its expanded type, and its users the tensor that they had.
fn collapse_for_users(rewriter: &mut Rewriter<'_>, result: Value, expanded: Type, groups: &Groups) {
    let old_type = rewriter.ty(result);
    retype_result(rewriter, result, expanded, |rewriter| {
        let new = Ranked::of(rewriter, result);
        let ty = new.with_shape(rewriter.ctx(), &groups.collapse(new.shape));
        let collapsed = Regrouping::build_to(rewriter, result, groups, None, ty);
        tensor::cast(rewriter, collapsed, old_type)
    });
}

fn loops_in(map: &AffineMap) -> impl Iterator<Item = usize> {
    map.results().iter().filter_map(|index| Some(index.as_dim()? as usize))
}

fn has_encoding(body: &Body, value: Value) -> bool {
    Ranked::new(body.ctx(), body.ty(value)).is_some_and(|ty| ty.encoding.is_some())
}
