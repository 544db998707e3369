//! The terminators with any number of successors.

use std::ops::Range;

use isopass_ir::def::{AttrConstraint, Branch, OpDef, Traits, TypeConstraint, Verdict};
use isopass_ir::num::Int;
use isopass_ir::text::{OpParser, OpPrinter, ParseResult};
use isopass_ir::{Attr, Body, Context, Op, OpSpec, Shape, Type, Value, ops};
use smallvec::SmallVec;

use super::branches::{parse_destination, print_destination, segments, segments_cover, verify_weights};
use crate::llvm::constraints::{INTEGER, POINTER};
use crate::llvm::{PointerType, VectorShape};

pub(super) fn definitions() -> Vec<OpDef> {
    vec![Switch::definition(), IndirectBr::definition()]
}

const INTEGER_ELEMENTS: AttrConstraint = AttrConstraint::new("dense integer elements", |ctx, attr| {
    ctx.as_dense(attr).is_some_and(|dense| ctx.int_width(ctx.scalar_type(dense.ty())).is_some())
});

ops! {
    /// Goes to the block of the case that an integer equals.
    pub op Switch = "llvm.switch" {
        operand value: INTEGER;
        variadic_operand defaultOperands: TypeConstraint::ANY;
        variadic_operand caseOperands: TypeConstraint::ANY;
        optional_prop case_values: INTEGER_ELEMENTS;
        prop case_operand_segments: AttrConstraint::I32_ARRAY;
        optional_prop branch_weights as Shape: AttrConstraint::I32_ARRAY;
        successor defaultDestination;
        variadic_successor caseDestinations;
        .pure()
        .traits(Traits::TERMINATOR)
        .syntax(parse_switch, print_switch)
        .verify(verify_switch)
        .branch(Segmented {
            default: Some(Self::DEFAULT_OPERANDS),
            group: Self::CASE_OPERANDS,
            sizes: Self::CASE_OPERAND_SEGMENTS,
        })
    }

    /// Goes to the block whose address it is given.
    pub op IndirectBr = "llvm.indirectbr" {
        operand addr: POINTER;
        variadic_operand succOperands: TypeConstraint::ANY;
        prop indbr_operand_segments: AttrConstraint::I32_ARRAY;
        variadic_successor successors;
        .pure()
        .traits(Traits::TERMINATOR)
        .syntax(parse_indirect, print_indirect)
        .verify(|branch| {
            let sizes = branch.indbr_operand_segments();
            let fits = shares_out(branch.body, sizes, branch.succ_operands().len(), branch.successors().len());
            branch.require(fits, "needs 'indbr_operand_segments' to share its operands among its successors")
        })
        .branch(Segmented { default: None, group: Self::SUCC_OPERANDS, sizes: Self::INDBR_OPERAND_SEGMENTS })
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
}

/// One group of operands that a property cuts into a list for each successor, perhaps behind a default's list.
struct Segmented {
    default: Option<usize>,
    group: usize,
    sizes: usize,
}

impl Segmented {
    fn ranges(&self, body: &Body, op: Op) -> impl Iterator<Item = Range<usize>> {
        let start = body.operand_range(op, self.group).start;
        let others =
            body.prop(op, self.sizes).into_iter().flat_map(move |sizes| segments(body, sizes, start));
        self.default.map(|group| body.operand_range(op, group)).into_iter().chain(others)
    }
}

impl Branch for Segmented {
    fn forwarded(&self, body: &Body, op: Op, successor: usize) -> Range<usize> {
        match body.operands(op).len() {
            1 => 1..1,
            _ => self.ranges(body, op).nth(successor).unwrap_or_default(),
        }
    }

    fn set_forwarded(&self, body: &mut Body, op: Op, successor: usize, values: &[Value]) {
        let list = |range| body.operands(op).slice(range).collect();
        let mut lists: Vec<Vec<Value>> = self.ranges(body, op).map(list).collect();
        lists[successor] = values.to_vec();
        self.set_all_forwarded(body, op, &lists);
    }

    fn all_forwarded(&self, body: &Body, op: Op) -> SmallVec<[Range<usize>; 2]> {
        self.ranges(body, op).collect()
    }

    fn set_all_forwarded(&self, body: &mut Body, op: Op, mut lists: &[Vec<Value>]) {
        if let Some(group) = self.default {
            body.set_operand_group(op, group, &lists[0]);
            lists = &lists[1..];
        }
        body.set_operand_group(op, self.group, &lists.concat());
        body.set(op, self.sizes, sizes_of(body.ctx(), lists));
    }
}

fn sizes_of(ctx: &Context, lists: &[Vec<Value>]) -> Attr {
    ctx.i32_array_attr(&lists.iter().map(|list| list.len() as i32).collect::<Vec<_>>())
}

fn shares_out(body: &Body, sizes: Attr, operands: usize, successors: usize) -> bool {
    segments_cover(body, sizes, operands) && segments(body, sizes, 0).count() == successors
}

fn verify_switch(switch: Switch<'_>) -> Verdict {
    let (ctx, cases) = (switch.ctx(), switch.case_destinations().len());
    let fits = shares_out(switch.body, switch.case_operand_segments(), switch.case_operands().len(), cases);
    switch.require(fits, "needs 'case_operand_segments' to share its operands among its cases")?;
    let ty = switch.case_values().and_then(|values| ctx.attr_type(values));
    let values = ty.and_then(|ty| ctx.element_count(ty)).unwrap_or(0);
    switch.require(values == cases as u64, "needs one case value for each case destination")?;
    let has_right_type = ty.is_none_or(|ty| ctx.scalar_type(ty) == switch.type_of(switch.value()));
    switch.require(has_right_type, "needs case values of the type that it tests")?;
    verify_weights(*switch, switch.branch_weights())
}

/// `%value : i32, ^default [0: ^block(%a : i8), ...] {attrs}`
fn parse_switch(p: &mut OpParser<'_>, spec: &mut OpSpec) -> ParseResult<()> {
    let (ctx, value) = (p.ctx(), p.operand()?);
    p.expect(b':')?;
    let (type_start, ty) = (p.pos(), p.ty()?);
    let width = ctx.int_width(ty).ok_or_else(|| p.error_at(type_start, "a switch tests an integer"))?;
    p.resolve_as(&[value], ty, spec)?;
    p.expect(b',')?;
    let default = parse_destination(p, spec)?;
    let (mut values, mut lists) = (Vec::new(), Vec::new());
    p.delimited(b'[', b']', |p| {
        values.push(parse_case_value(p, ty, width)?);
        p.expect(b':')?;
        parse_destination(p, spec).map(|list| lists.push(list))
    })?;
    if !values.is_empty() {
        let vector = VectorShape { len: values.len() as i64, is_scalable: false, element: ty };
        spec.set(ctx, Switch::CASE_VALUES, ctx.dense_ints_attr(vector.to_type(ctx), &values));
    }
    spec.set(ctx, Switch::CASE_OPERAND_SEGMENTS, sizes_of(ctx, &lists));
    spec.operands.extend(default.iter().chain(lists.iter().flatten()).copied());
    spec.set_operand_groups(ctx, [1, default.len(), spec.operands.len() - 1 - default.len()]);
    p.attr_dict(spec)
}

fn parse_case_value(p: &mut OpParser<'_>, ty: Type, width: u32) -> ParseResult<Int> {
    if width < 64 {
        return Ok(Int::from_i64(width, p.integer()?));
    }
    let (start, value) = (p.pos(), p.attr_of_type(ty)?);
    p.ctx().as_int(value).cloned().ok_or_else(|| p.error_at(start, "expected an integer"))
}

fn print_switch(p: &mut OpPrinter<'_>, switch: Switch<'_>) {
    let (body, op) = (switch.body, switch.op);
    p.text(" ");
    p.value(switch.value());
    p.text(" : ");
    p.ty(switch.type_of(switch.value()));
    p.text(", ");
    print_destination(p, body, switch.default_destination(), switch.default_operands());
    p.text(" [");
    let ranges = segments(body, switch.case_operand_segments(), 0);
    let (mut separator, mut digits) = ("", Vec::new());
    for ((value, block), range) in switch.cases().into_iter().zip(switch.case_destinations()).zip(ranges) {
        p.text(std::mem::replace(&mut separator, ","));
        p.newline();
        p.text("  ");
        digits.clear();
        value.write_decimal(true, &mut digits);
        p.text(&String::from_utf8_lossy(&digits));
        p.text(": ");
        print_destination(p, body, block, switch.case_operands().slice(range));
    }
    p.newline();
    p.text("]");
    p.unspelled_attrs(" ", op, [Switch::CASE_VALUES, Switch::CASE_OPERAND_SEGMENTS]);
}

/// `%address : !llvm.ptr, [^block(%a : i8), ...] {attrs}`
fn parse_indirect(p: &mut OpParser<'_>, spec: &mut OpSpec) -> ParseResult<()> {
    let address = p.operand()?;
    p.expect(b':')?;
    let ty = p.stripped_type(PointerType::KEY.name())?;
    p.resolve_as(&[address], ty, spec)?;
    p.expect(b',')?;
    let mut lists = Vec::new();
    p.delimited(b'[', b']', |p| parse_destination(p, spec).map(|list| lists.push(list)))?;
    spec.operands.extend(lists.iter().flatten().copied());
    spec.set(p.ctx(), IndirectBr::INDBR_OPERAND_SEGMENTS, sizes_of(p.ctx(), &lists));
    p.attr_dict(spec)
}

fn print_indirect(p: &mut OpPrinter<'_>, branch: IndirectBr<'_>) {
    p.text(" ");
    p.value(branch.addr());
    p.text(" : ");
    p.stripped_type(branch.type_of(branch.addr()), PointerType::KEY.name());
    p.text(", [");
    let mut separator = "";
    for (block, range) in branch.successors().zip(segments(branch.body, branch.indbr_operand_segments(), 0)) {
        p.text(std::mem::replace(&mut separator, ","));
        p.newline();
        print_destination(p, branch.body, block, branch.succ_operands().slice(range));
    }
    if !branch.successors().is_empty() {
        p.newline();
    }
    p.text("]");
    p.unspelled_attrs(" ", branch.op, [IndirectBr::INDBR_OPERAND_SEGMENTS]);
}
