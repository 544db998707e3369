//! Ops that make, compare and store parameters.

use isopass_dialects::arith::IntPredicate;
use isopass_ir::def::{AttrConstraint, OpDef, Verdict};
use isopass_ir::{Attr, Ident, Type, keywords, ops};

use super::query;
use crate::dialect::HandleType;
use crate::{ANY_HANDLE, Item, OP_HANDLE, Outcome, PARAM, Semantics, TransformCx};

keywords! {
    /// What `transform.match.param.cmpi` asks of each pair, as signed numbers.
    pub enum ParamPredicate {
        Eq = 0 => "eq",
        Ne = 1 => "ne",
        Lt = 2 => "lt",
        Le = 3 => "le",
        Gt = 4 => "gt",
        Ge = 5 => "ge",
    }
}

impl ParamPredicate {
    fn on_integers(self) -> IntPredicate {
        match self {
            Self::Eq => IntPredicate::Eq,
            Self::Ne => IntPredicate::Ne,
            Self::Lt => IntPredicate::Slt,
            Self::Le => IntPredicate::Sle,
            Self::Gt => IntPredicate::Sgt,
            Self::Ge => IntPredicate::Sge,
        }
    }
}

ops! {
    /// A parameter that holds one attribute.
    pub op ParamConstant = "transform.param.constant" {
        prop value: AttrConstraint::ANY;
        result param: PARAM;
        .with(query(Semantics::reading(constant).matcher()))
        .format("$value attr-dict `->` type($param)")
    }

    /// The length of a handle, as a parameter.
    pub op NumAssociations = "transform.num_associations" {
        operand handle: ANY_HANDLE;
        result num: PARAM;
        .with(query(Semantics::reading(count).matcher()))
        .format("$handle attr-dict `:` functional-type(operands, results)")
        .verify(verify_count)
    }

    /// Compares two lists of integers pairwise, and fails silenceably unless each pair holds.
    pub op MatchParamCmpI = "transform.match.param.cmpi" {
        operand param: PARAM;
        operand reference: PARAM;
        prop predicate as ParamPredicate: AttrConstraint::keyword(ParamPredicate::cases("predicate"), Type::I32);
        .same_types(["param", "reference"])
        .with(query(Semantics::reading(compare).matcher()))
        .format("$predicate $param `,` $reference attr-dict `:` type($param)")
    }

    /// Sets an attribute on each op: unit, one parameter for all, or one for each.
    pub op Annotate = "transform.annotate" {
        operand target: OP_HANDLE;
        optional_operand param: PARAM;
        prop name as Ident: AttrConstraint::STRING;
        .format("$target $name attr-dict (`=` $param^)? `:` type($target) (`,` type($param)^)?")
        .extension(Semantics::reading(annotate))
    }
}

pub(super) fn definitions() -> Vec<OpDef> {
    vec![
        ParamConstant::definition(),
        NumAssociations::definition(),
        MatchParamCmpI::definition(),
        Annotate::definition(),
    ]
}

fn constant(cx: &mut TransformCx<'_, '_, '_>) -> Outcome {
    let value = cx.view(ParamConstant::new).value();
    cx.set_result(ParamConstant::PARAM, [Item::Param(value)]);
    Ok(())
}

fn count(cx: &mut TransformCx<'_, '_, '_>) -> Outcome {
    let length = cx.items(NumAssociations::HANDLE).len();
    cx.set_result(NumAssociations::NUM, [Item::Param(cx.ctx().i64_attr(Type::I64, length as i64))]);
    Ok(())
}

fn verify_count(this: NumAssociations<'_>) -> Verdict {
    match HandleType::of(this.ctx(), this.type_of(this.num())) {
        Some(HandleType::AnyParam | HandleType::IntParam(Type::I64)) => Ok(()),
        _ => Err(this.error("needs a result that can hold an i64")),
    }
}

fn compare(cx: &mut TransformCx<'_, '_, '_>) -> Outcome {
    let (ctx, asked) = (cx.ctx(), cx.view(MatchParamCmpI::new).predicate());
    let (params, references) = (cx.params(MatchParamCmpI::PARAM), cx.params(MatchParamCmpI::REFERENCE));
    let (word, predicate) = (asked.keyword(), asked.on_integers());
    if params.len() != references.len() {
        return Err(cx.silenceable(format_args!(
            "compares {} parameters with {}",
            params.len(),
            references.len()
        )));
    }
    for (position, (param, reference)) in params.into_iter().zip(references).enumerate() {
        let ints = ctx.as_int(param).zip(ctx.as_int(reference));
        let ints = ints.filter(|_| ctx.attr_type(param) == ctx.attr_type(reference));
        let (lhs, rhs) = ints.ok_or_else(|| cx.error("compares only integers of one type"))?;
        if !predicate.holds(lhs, rhs) {
            let [lhs, rhs] = [param, reference].map(|side| ctx.attr_to_string(side));
            return Err(
                cx.silenceable(format_args!("finds '{lhs}' {word} '{rhs}' false, at position {position}"))
            );
        }
    }
    Ok(())
}

fn annotate(cx: &mut TransformCx<'_, '_, '_>) -> Outcome {
    let this = cx.view(Annotate::new);
    let (targets, name) = (cx.ops(Annotate::TARGET), this.ctx().bytes(this.name()));
    let values = if this.param().is_some() { cx.params(Annotate::PARAM) } else { vec![Attr::UNIT] };
    if name.is_empty() {
        return Err(cx.error("needs a name for the attribute").into());
    }
    if values.len() != 1 && values.len() != targets.len() {
        return Err(cx.silenceable(format_args!(
            "has {} parameters for {} ops",
            values.len(),
            targets.len()
        )));
    }
    if name == b"sym_name" {
        cx.run.symbol_names.clear();
    }
    for (target, &value) in targets.into_iter().zip(values.iter().cycle()) {
        let (body, op) = cx.payload.op_mut(target);
        body.set_attr(op, name, Some(value));
    }
    Ok(())
}
