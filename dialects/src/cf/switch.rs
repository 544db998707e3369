//! `cf.switch`. Successor 0 is the default, and successor `n + 1` is that of case `n`.

use std::ops::Range;

use isopass_ir::def::{AttrConstraint, Branch, Traits, TypeConstraint, Verdict};
use isopass_ir::num::Int;
use isopass_ir::text::{OpParser, OpPrinter, ParseResult};
use isopass_ir::{Attr, Body, Context, Op, OpRef, OpSpec, Type, TypeKind, TypeList, Value, ops};
use smallvec::{SmallVec, smallvec};

use super::patterns;

const INTEGER: TypeConstraint = TypeConstraint::new("an integer", |ctx, ty| ctx.int_width(ty).is_some());
const INTEGER_ELEMENTS: AttrConstraint = AttrConstraint::new("dense integer elements", |ctx, attr| {
    ctx.as_dense(attr).is_some_and(|dense| ctx.int_width(ctx.scalar_type(dense.ty())).is_some())
});

ops! {
    /// Goes to the block of the case that an integer equals.
    pub op Switch = "cf.switch" {
        operand flag: INTEGER;
        variadic_operand defaultOperands: TypeConstraint::ANY;
        variadic_operand caseOperands: TypeConstraint::ANY;
        optional_prop case_values: INTEGER_ELEMENTS;
        prop case_operand_segments: AttrConstraint::I32_ARRAY;
        successor defaultDestination;
        variadic_successor caseDestinations;
        .pure()
        .traits(Traits::TERMINATOR)
        .syntax(parse, print)
        .verify(verify)
        .branch(ByCase)
        .patterns(patterns::switch::all())
    }
}

impl Switch<'_> {
    /// The value of each case.
    pub fn cases(self) -> Vec<Int> {
        let ctx = self.ctx();
        let mut values = self.case_values().and_then(|all| ctx.as_dense(all)?.ints(ctx)).unwrap_or_default();
        if let [splat] = &*values {
            values.resize(self.case_destinations().len(), splat.clone());
        }
        values
    }

    /// The number of the successor that it takes when its flag has this value.
    pub fn successor_for(self, flag: &Int) -> usize {
        let case = self.cases().iter().position(|value| value == flag);
        case.map_or(Self::DEFAULT_DESTINATION, |case| Self::CASE_DESTINATIONS + case)
    }

    /// The numbers of the operands of each successor in turn.
    pub fn forwarded_ranges(self) -> impl Iterator<Item = Range<usize>> {
        let default = self.body.operand_range(self.op, Self::DEFAULT_OPERANDS);
        let cases = self.case_sizes().scan(default.end, |end, size| {
            let start = *end;
            *end += size as usize;
            Some(start..*end)
        });
        std::iter::once(default).chain(cases)
    }

    fn case_sizes(self) -> impl Iterator<Item = i32> {
        self.ctx().as_i32_array(self.case_operand_segments()).into_iter().flatten()
    }
}

struct ByCase;

/// Records the cases of an op whose operands and successors are in `spec`. `sizes` counts each case's operands.
pub(super) fn set_cases(ctx: &Context, spec: &mut OpSpec, flag: Type, values: &[Int], sizes: &[i32]) {
    spec.set_prop(Switch::CASE_OPERAND_SEGMENTS, ctx.i32_array_attr(sizes));
    spec.props[Switch::CASE_VALUES] = (!values.is_empty()).then(|| {
        let shape = [values.len() as i64].into_iter().collect();
        let ty = ctx.intern_type(TypeKind::Vector { shape, scalable: smallvec![false], element: flag });
        ctx.dense_ints_attr(ty, values)
    });
    let of_cases = sizes.iter().sum::<i32>() as usize;
    spec.set_operand_groups(ctx, [1, spec.operands.len() - 1 - of_cases, of_cases]);
}

impl Branch for ByCase {
    fn forwarded(&self, body: &Body, op: Op, successor: usize) -> Range<usize> {
        let Some(case) = successor.checked_sub(Switch::CASE_DESTINATIONS) else {
            return body.operand_range(op, Switch::DEFAULT_OPERANDS);
        };
        let all = body.operand_range(op, Switch::CASE_OPERANDS);
        if all.is_empty() {
            return all;
        }
        let switch = Switch::new(body, op);
        let start = all.start + switch.case_sizes().take(case).sum::<i32>() as usize;
        start..start + switch.case_sizes().nth(case).unwrap_or(0) as usize
    }

    fn set_forwarded(&self, body: &mut Body, op: Op, successor: usize, values: &[Value]) {
        let list = |range| body.operands(op).slice(range).collect();
        let mut lists: Vec<Vec<Value>> = Switch::new(body, op).forwarded_ranges().map(list).collect();
        lists[successor] = values.to_vec();
        self.set_all_forwarded(body, op, &lists);
    }

    fn all_forwarded(&self, body: &Body, op: Op) -> SmallVec<[Range<usize>; 2]> {
        Switch::new(body, op).forwarded_ranges().collect()
    }

    fn set_all_forwarded(&self, body: &mut Body, op: Op, lists: &[Vec<Value>]) {
        let sizes: Vec<i32> = lists[1..].iter().map(|list| list.len() as i32).collect();
        body.set_operand_group(op, Switch::DEFAULT_OPERANDS, &lists[0]);
        body.set_operand_group(op, Switch::CASE_OPERANDS, &lists[1..].concat());
        body.set_prop(op, Switch::CASE_OPERAND_SEGMENTS, Some(body.ctx().i32_array_attr(&sizes)));
    }

    fn taken(&self, body: &Body, op: Op, constants: &[Option<Attr>]) -> Option<usize> {
        if body.successors(op).len() == 1 {
            return Some(Switch::DEFAULT_DESTINATION);
        }
        Some(Switch::new(body, op).successor_for(body.ctx().as_int((*constants.first()?)?)?))
    }
}

fn verify(switch: Switch<'_>) -> Verdict {
    let ctx = switch.ctx();
    let (cases, operands) = (switch.case_destinations().len(), switch.case_operands().len());
    let shares_operands = switch.case_sizes().count() == cases
        && switch.case_sizes().all(|size| size >= 0)
        && switch.case_sizes().map(|size| size as usize).sum::<usize>() == operands;
    switch.require(
        shares_operands,
        format_args!("needs 'case_operand_segments' to share {operands} operands among {cases} cases"),
    )?;
    let ty = switch.case_values().and_then(|values| ctx.attr_type(values));
    if ty.is_some_and(|ty| ctx.scalar_type(ty) != switch.type_of(switch.flag())) {
        return Err(switch.error("needs case values of its flag's type"));
    }
    match ty.and_then(|ty| ctx.element_count(ty)).unwrap_or(0) {
        values if values == cases as u64 => Ok(()),
        values => Err(switch.error(format_args!("has {values} case values, but {cases} case destinations"))),
    }
}

fn parse(p: &mut OpParser<'_>, spec: &mut OpSpec) -> ParseResult<()> {
    let flag = p.operand()?;
    p.expect(b':')?;
    let (type_pos, ty) = (p.pos(), p.ty()?);
    let width = p.ctx().int_width(ty).ok_or_else(|| p.error_at(type_pos, "the flag must be an integer"))?;
    p.resolve_as(&[flag], ty, spec)?;
    p.expect(b',')?;
    p.expect(b'[')?;
    p.expect_keyword("default")?;
    parse_destination(p, spec)?;
    let (mut values, mut sizes) = (Vec::new(), Vec::new());
    while p.eat(b',') {
        values.push(parse_case_value(p, ty, width)?);
        sizes.push(parse_destination(p, spec)? as i32);
    }
    p.expect(b']')?;
    set_cases(p.ctx(), spec, ty, &values, &sizes);
    p.attr_dict(spec)
}

/// Case values are printed unsigned, so those of a wide flag may not fit an `i64`.
fn parse_case_value(p: &mut OpParser<'_>, ty: Type, width: u32) -> ParseResult<Int> {
    if width < 64 || !p.peek().is_ascii_digit() {
        return Ok(Int::from_i64(width, p.integer()?));
    }
    let (pos, value) = (p.pos(), p.attr_of_type(ty)?);
    p.ctx().as_int(value).cloned().ok_or_else(|| p.error_at(pos, "expected an integer"))
}

/// Parses `: ^block(%a, %b : type, type)`, and gives the number of operands.
fn parse_destination(p: &mut OpParser<'_>, spec: &mut OpSpec) -> ParseResult<usize> {
    p.expect(b':')?;
    spec.successors.push(p.successor()?);
    if !p.eat(b'(') {
        return Ok(0);
    }
    let (operands, mut types) = (p.operands()?, TypeList::new());
    p.expect(b':')?;
    p.types(&mut types)?;
    p.expect(b')')?;
    p.resolve_all(&operands, &types, spec).map(|()| operands.len())
}

fn print(p: &mut OpPrinter<'_>, switch: Switch<'_>) {
    let OpRef { body, op, .. } = *switch;
    let (flag, values) = (switch.flag(), switch.cases());
    p.text(" ");
    p.value(flag);
    p.text(" : ");
    p.ty(body.ty(flag));
    p.text(", [");
    for (number, (block, range)) in body.successors(op).zip(switch.forwarded_ranges()).enumerate() {
        p.text(if number == 0 { "" } else { "," });
        p.newline();
        p.text("  ");
        match number.checked_sub(Switch::CASE_DESTINATIONS) {
            None => p.text("default"),
            Some(case) => print_case_value(p, &values[case]),
        }
        p.text(": ");
        p.successor(block);
        let operands = body.operands(op).slice(range);
        if !operands.is_empty() {
            p.text("(");
            p.values(operands.clone());
            p.text(" : ");
            p.types(operands.map(|value| body.ty(value)));
            p.text(")");
        }
    }
    if !values.is_empty() {
        p.newline();
    }
    p.text("]");
    p.attr_dict(op, &["case_values", "case_operand_segments", "operandSegmentSizes"]);
}

fn print_case_value(p: &mut OpPrinter<'_>, value: &Int) {
    let mut digits = Vec::new();
    value.write_decimal(false, &mut digits);
    p.text(&String::from_utf8_lossy(&digits));
}
