//! Lists of tile sizes, whose entries are numbers, parameters, or handles to the payload ops that compute them.

use isopass_ir::def::{TypeConstraint, Verdict};
use isopass_ir::{Body, DYNAMIC, Dominance, Mixed, MixedList, Op, OpRef, Type};

use crate::dialect::Kind;
use crate::{Item, Outcome, PayloadValue, TransformCx};

pub(super) const SIZE_HANDLE: TypeConstraint =
    TypeConstraint::new("a handle to ops or a parameter", |ctx, ty| {
        matches!(Kind::of(ctx, ty), Some(Kind::Ops | Kind::Params))
    });

#[derive(Clone, Copy)]
pub(super) enum Size {
    Number(i64),
    Value(PayloadValue),
}

/// A list as it is written. Each entry has one size for all targets, or one for each.
pub(super) struct Sizes(Vec<Vec<Size>>);

impl Sizes {
    /// Reads the numbers, and for each that is dynamic the next operand of a group, which must list `count` sizes.
    pub(super) fn read(
        cx: &TransformCx<'_, '_, '_>,
        numbers: &[i64],
        group: usize,
        count: usize,
    ) -> Outcome<Self> {
        let mut operands = cx.script.operand_range(cx.op, group);
        let entry = |&number: &i64| {
            if number != DYNAMIC {
                return Ok(vec![Size::Number(number)]);
            }
            let sizes = listed(cx, operands.next().expect("the verifier counts the operands"))?;
            if sizes.len() != count {
                return Err(
                    cx.silenceable(format_args!("needs a handle to {count} sizes, not to {}", sizes.len()))
                );
            }
            Ok(sizes)
        };
        numbers.iter().map(entry).collect::<Outcome<_>>().map(Self)
    }

    /// Reads a whole list from the handle in an optional operand, if that is there.
    pub(super) fn read_packed(cx: &TransformCx<'_, '_, '_>, group: usize) -> Outcome<Option<Self>> {
        let Some(operand) = cx.script.operand_range(cx.op, group).next() else { return Ok(None) };
        Ok(Some(Self(listed(cx, operand)?.into_iter().map(|size| vec![size]).collect())))
    }

    /// The list for the target with this number.
    pub(super) fn at(&self, body: &Body, target: Op, number: usize) -> Result<MixedList, &'static str> {
        let entry = |sizes: &Vec<Size>| match *sizes.get(number).unwrap_or(&sizes[0]) {
            Size::Number(number) => Ok(Mixed::Static(number)),
            Size::Value(PayloadValue { body: home, value }) => {
                let is_known = home == body.id() && body.has_value(value);
                let is_ready = is_known && Dominance::new().value_dominates(body, value, target);
                is_ready.then_some(Mixed::Dynamic(value)).ok_or("a size is not computed before it")
            }
        };
        self.0.iter().map(entry).collect()
    }
}

fn listed(cx: &TransformCx<'_, '_, '_>, operand: usize) -> Outcome<Vec<Size>> {
    let size = |item| match item {
        Item::Op(op) => {
            let (body, op) = cx.payload.op(op);
            let value = body.result_types(op).eq([Type::INDEX]).then(|| body.result(op, 0))?;
            let constant = Mixed::Dynamic(value).constant(body);
            Some(constant.map_or(Size::Value(PayloadValue::new(body, value)), Size::Number))
        }
        Item::Param(param) => cx.ctx().as_i64(param).map(Size::Number),
        Item::Value(_) => None,
    };
    let sizes: Option<_> = cx.items(operand).into_iter().map(size).collect();
    sizes.ok_or_else(|| cx.silenceable("needs sizes that are integers, or ops with one result of type index"))
}

/// Checks that a group has an operand for each dynamic entry of a list.
pub(super) fn check_list(this: &OpRef<'_>, numbers: &[i64], group: usize) -> Verdict {
    let wanted = numbers.iter().filter(|&&number| number == DYNAMIC).count();
    let given = this.body.operand_range(this.op, group).len();
    this.require(wanted == given, format_args!("has {given} operands for {wanted} dynamic entries of a list"))
}

/// Checks that there is a result for the tiled op, and one for each loop.
pub(super) fn check_loop_count(this: &OpRef<'_>, wanted: usize) -> Verdict {
    let given = this.body.results(this.op).len() - 1;
    this.require(wanted == given, format_args!("makes {wanted} loops, but has results for {given}"))
}

pub(super) fn count_tiled(numbers: &[i64]) -> usize {
    numbers.iter().filter(|&&number| number != 0).count()
}
