//! Ops that find payload ops, and test them.

use hashbrown::HashSet;
use isopass_dialects::linalg::Structured;
use isopass_ir::def::{AttrConstraint, OpDef, OpName, Traits};
use isopass_ir::{Attr, Body, Context, Ident, Op, Type, keywords, ops};

use super::{FUNCTIONAL, POSITIVE, STRINGS, is_array_of, query};
use crate::{Item, OP_HANDLE, Outcome, PayloadOp, Semantics, TransformCx, TransformError, VALUE_HANDLE};

keywords! {
    /// An interface that `transform.structured.match` can ask for.
    pub enum MatchInterface {
        LinalgOp = 0 => "LinalgOp",
        Tiling = 1 => "TilingInterface",
        LoopLike = 2 => "LoopLikeInterface",
    }
}
const TYPES: AttrConstraint =
    AttrConstraint::new("an array of types", |ctx, attr| is_array_of(ctx, attr, &AttrConstraint::TYPE));

ops! {
    /// The ops at or under one op that fit some names, attributes and types, in post-order.
    pub op Match = "transform.structured.match" {
        operand target: OP_HANDLE;
        result results: OP_HANDLE;
        optional_prop ops as &'b [Attr]: STRINGS;
        optional_prop interface as MatchInterface:
            AttrConstraint::keyword(MatchInterface::cases("interface"), Type::I32);
        optional_prop op_attrs: AttrConstraint::DICTIONARY;
        optional_prop filter_result_type as Type: AttrConstraint::TYPE;
        optional_prop filter_operand_types as &'b [Attr]: TYPES;
        .with(query(Semantics::reading(search)))
        .format(
            "(`ops` `{` $ops^ `}`)? (`interface` `{` $interface^ `}`)? (`attributes` $op_attrs^)? \
             (`filter_result_type` `=` $filter_result_type^)? \
             (`filter_operand_types` `=` $filter_operand_types^)? \
             `in` $target attr-dict `:` functional-type($target, results)",
        )
    }

    /// Fails silenceably unless the one op of a handle has one of some names.
    pub op MatchOperationName = "transform.match.operation_name" {
        operand operand_handle: OP_HANDLE;
        prop op_names as &'b [Attr]: STRINGS;
        .with(query(Semantics::reading(match_name).matcher()))
        .format("$operand_handle $op_names attr-dict `:` type($operand_handle)")
    }

    /// For each op, the nearest or the nth op around it that fits a name or is isolated.
    pub op GetParentOp = "transform.get_parent_op" {
        operand target: OP_HANDLE;
        result parent: OP_HANDLE;
        flag isolated_from_above;
        flag allow_empty_results;
        optional_prop op_name as Ident: AttrConstraint::STRING;
        flag deduplicate;
        prop nth_parent as i64: POSITIVE = "1 : i64";
        .with(query(Semantics::reading(parents).matcher()))
        .format(FUNCTIONAL)
    }

    /// The op that defines each value.
    pub op GetDefiningOp = "transform.get_defining_op" {
        operand target: VALUE_HANDLE;
        result result: OP_HANDLE;
        .with(query(Semantics::reading(defining_ops).matcher()))
        .format(FUNCTIONAL)
    }

    /// For each op, the op that defines one of its operands.
    pub op GetProducerOfOperand = "transform.get_producer_of_operand" {
        operand target: OP_HANDLE;
        result producer: OP_HANDLE;
        prop operand_number as i64: AttrConstraint::I64;
        .with(query(Semantics::reading(producers).matcher()))
        .format("$target `[` $operand_number `]` attr-dict `:` functional-type(operands, results)")
    }

    /// The ops that use one result of one op.
    pub op GetConsumersOfResult = "transform.get_consumers_of_result" {
        operand target: OP_HANDLE;
        result consumers: OP_HANDLE;
        prop result_number as i64: AttrConstraint::I64;
        .with(query(Semantics::reading(consumers)))
        .format("$target `[` $result_number `]` attr-dict `:` functional-type(operands, results)")
    }
}

pub(super) fn definitions() -> Vec<OpDef> {
    vec![
        Match::definition(),
        MatchOperationName::definition(),
        GetParentOp::definition(),
        GetDefiningOp::definition(),
        GetProducerOfOperand::definition(),
        GetConsumersOfResult::definition(),
    ]
}

fn op_names(ctx: &Context, names: &[Attr]) -> Vec<OpName> {
    names.iter().filter_map(|&name| ctx.as_string(name)).map(|name| ctx.op_name(ctx.bytes(name))).collect()
}

fn has_interface(body: &Body, op: Op, interface: MatchInterface) -> bool {
    match interface {
        MatchInterface::LinalgOp => Structured::of(body, op).is_some(),
        MatchInterface::LoopLike => body.has_traits(op, Traits::LOOP),
        #[cfg(feature = "lowering")]
        MatchInterface::Tiling => isopass_lowering::tiling::Tileable::of(body, op).is_some(),
        #[cfg(not(feature = "lowering"))]
        MatchInterface::Tiling => false,
    }
}

fn search(cx: &mut TransformCx<'_, '_, '_>) -> Outcome {
    let (ctx, this) = (cx.ctx(), cx.view(Match::new));
    let target = cx.single_op(Match::TARGET)?;
    let names = this.ops().map(|names| op_names(ctx, names));
    let interface = this.interface();
    let attrs = this.op_attrs().and_then(|attrs| ctx.as_dict(attrs)).unwrap_or_default();
    let result = this.filter_result_type();
    let operands: Option<Vec<Type>> =
        this.filter_operand_types().map(|all| all.iter().filter_map(|&ty| ctx.as_type(ty)).collect());
    let fits = |body: &Body, op: Op| {
        names.as_ref().is_none_or(|names| names.contains(&body.info(op).id()))
            && interface.is_none_or(|wanted| has_interface(body, op, wanted))
            && attrs.iter().all(|&(name, value)| body.attr(op, &ctx.text(name)) == Some(value))
            && result.is_none_or(|ty| body.result_types(op).eq([ty]))
    };
    let mut found = cx.payload.select(target, fits);
    if let Some(types) = operands {
        let count = |op: PayloadOp| cx.payload.op(op).0.operands(op.op).len();
        if let Some(&op) = found.iter().find(|&&op| types.len() != 1 && count(op) != types.len()) {
            return Err(cx
                .error_about(op, "needs one type in filter_operand_types, or one for each operand")
                .into());
        }
        found.retain(|&op| {
            cx.payload.op(op).0.operand_types(op.op).zip(types.iter().cycle()).all(|(a, &b)| a == b)
        });
    }
    cx.set_result(Match::RESULTS, found.into_iter().map(Item::Op));
    Ok(())
}

fn match_name(cx: &mut TransformCx<'_, '_, '_>) -> Outcome {
    let (ctx, this) = (cx.ctx(), cx.view(MatchOperationName::new));
    let (body, op) = cx.payload.op(cx.single_op(MatchOperationName::OPERAND_HANDLE)?);
    let mut names = this.op_names().iter().filter_map(|&name| ctx.as_string(name));
    match names.any(|name| ctx.bytes(name) == body.op_name(op).as_bytes()) {
        true => Ok(()),
        false => Err(cx.silenceable(format_args!("does not list '{}'", body.op_name(op)))),
    }
}

fn parents(cx: &mut TransformCx<'_, '_, '_>) -> Outcome {
    let this = cx.view(GetParentOp::new);
    let name = this.op_name().map(|name| this.ctx().bytes(name));
    let fits = |&op: &PayloadOp| {
        let (body, op) = cx.payload.op(op);
        name.is_none_or(|name| name == body.op_name(op).as_bytes())
            && (!this.isolated_from_above() || body.has_traits(op, Traits::ISOLATED))
    };
    let (passed, keeps_repeats) = (this.nth_parent() as usize - 1, !this.deduplicate());
    let (mut found, mut seen) = (Vec::new(), HashSet::new());
    for op in cx.ops(GetParentOp::TARGET) {
        match cx.payload.ancestors(op).skip(1).filter(fits).nth(passed) {
            Some(parent) => found.extend((keeps_repeats || seen.insert(parent)).then_some(Item::Op(parent))),
            None if this.allow_empty_results() => break,
            None => return Err(TransformError::silenceable(cx.error_about(op, "finds no parent that fits"))),
        }
    }
    cx.set_result(GetParentOp::PARENT, found);
    Ok(())
}

fn defining_ops(cx: &mut TransformCx<'_, '_, '_>) -> Outcome {
    let define = |item| {
        let value = if let Item::Value(value) = item { Some(cx.payload.value(value)) } else { None };
        let op =
            value.and_then(|(body, value)| Some(Item::Op(cx.payload.name(body, body.defining_op(value)?))));
        op.ok_or_else(|| {
            let error = cx.error("has a block argument, which no op defines");
            TransformError::silenceable(error.with_note(cx.payload.loc(item), "the argument is here"))
        })
    };
    cx.results[GetDefiningOp::RESULT] =
        cx.items(GetDefiningOp::TARGET).into_iter().map(define).collect::<Outcome<_>>()?;
    Ok(())
}

fn producers(cx: &mut TransformCx<'_, '_, '_>) -> Outcome {
    let number = cx.view(GetProducerOfOperand::new).operand_number();
    let produce = |target| {
        let (body, op) = cx.payload.op(target);
        let operand = usize::try_from(number).ok().and_then(|number| body.operands(op).get(number));
        let producer = operand.and_then(|value| body.defining_op(value));
        producer.map(|op| Item::Op(cx.payload.name(body, op))).ok_or_else(|| {
            TransformError::silenceable(
                cx.error_about(target, format_args!("finds no op that defines operand #{number}")),
            )
        })
    };
    cx.results[GetProducerOfOperand::PRODUCER] =
        cx.ops(GetProducerOfOperand::TARGET).into_iter().map(produce).collect::<Outcome<_>>()?;
    Ok(())
}

fn consumers(cx: &mut TransformCx<'_, '_, '_>) -> Outcome {
    if cx.ops(GetConsumersOfResult::TARGET).is_empty() {
        return Ok(());
    }
    let target = cx.single_op(GetConsumersOfResult::TARGET)?;
    let number = cx.view(GetConsumersOfResult::new).result_number();
    let (body, op) = cx.payload.op(target);
    let result = usize::try_from(number).ok().and_then(|number| body.results(op).get(number));
    let result = result.ok_or_else(|| cx.error_about(target, format_args!("finds no result #{number}")))?;
    cx.results[GetConsumersOfResult::CONSUMERS] =
        body.users(result).map(|user| Item::Op(cx.payload.name(body, user))).collect();
    Ok(())
}
