//! Ops that show and check the payload.

use isopass_ir::def::{AttrConstraint, OpDef, TypeConstraint};
use isopass_ir::text::{self, PrintOptions};
use isopass_ir::{Diagnostic, Ident, InOrder, Severity, ValueDef, ops};
use isopass_runtime::Message;

use super::query;
use crate::dialect::Kind;
use crate::{Item, OP_HANDLE, Outcome, PARAM, PayloadOp, Semantics, TransformCx};

const OPS_OR_VALUES: TypeConstraint = TypeConstraint::new("a handle to ops or to values", |ctx, ty| {
    matches!(Kind::of(ctx, ty), Some(Kind::Ops | Kind::Values))
});

ops! {
    /// Verifies each op; failure is definite.
    pub op Verify = "transform.verify" {
        operand target: OP_HANDLE;
        .with(query(Semantics::reading(verify)))
        .format("$target attr-dict `:` type($target)")
    }

    /// Writes each op, or else the root, to the standard output.
    pub op Print = "transform.print" {
        optional_operand target: OP_HANDLE;
        optional_prop name as Ident: AttrConstraint::STRING;
        flag assume_verified;
        flag use_local_scope;
        flag skip_regions;
        .format("$target attr-dict (`:` type($target)^)?")
        .extension(Semantics::reading(print).matcher())
    }

    /// Emits a remark at each op or value.
    pub op EmitRemarkAt = "transform.debug.emit_remark_at" {
        operand at: OPS_OR_VALUES;
        prop message as Ident: AttrConstraint::STRING;
        .with(query(Semantics::reading(remark_at).matcher()))
        .format("$at `,` $message attr-dict `:` type($at)")
    }

    /// Emits a remark with some parameters, at each op of a handle or else at itself.
    pub op EmitParamAsRemark = "transform.debug.emit_param_as_remark" {
        operand param: PARAM;
        optional_operand anchor: OP_HANDLE;
        optional_prop message as Ident: AttrConstraint::STRING;
        .with(query(Semantics::reading(remark_params).matcher()))
        .format("$param (`,` $message^)? (`at` $anchor^)? attr-dict `:` type($param) (`,` type($anchor)^)?")
    }
}

pub(super) fn definitions() -> Vec<OpDef> {
    vec![
        Verify::definition(),
        Print::definition(),
        EmitRemarkAt::definition(),
        EmitParamAsRemark::definition(),
    ]
}

fn verify(cx: &mut TransformCx<'_, '_, '_>) -> Outcome {
    for target in cx.ops(Verify::TARGET) {
        let (body, op) = cx.payload.op(target);
        match cx.task.verify(body, op) {
            Err(failure) if failure.is_cancelled() => return Err(failure.into()),
            Err(_) => return Err(cx.error_about(target, "found an invalid op").into()),
            Ok(()) => {}
        }
    }
    Ok(())
}

fn print(cx: &mut TransformCx<'_, '_, '_>) -> Outcome {
    let this = cx.view(Print::new);
    let name = this.name().map(|name| format!("{} ", cx.ctx().text(name))).unwrap_or_default();
    let (place, targets) = match this.target().is_none() {
        true => ("top-level ", vec![cx.run.setup.root]),
        false => ("", cx.ops(Print::TARGET)),
    };
    let mut options = PrintOptions::default();
    (options.skip_regions, options.local_scope) = (this.skip_regions(), this.use_local_scope());
    cx.emit(Message::Stdout(format!("[[[ IR printer: {name}{place}]]]\n")));
    for target in targets {
        let text = op_text(cx, target, &options);
        cx.emit(Message::Stdout(text + "\n"));
    }
    Ok(())
}

/// An op with no parent is written like a file, with its aliases.
fn op_text(cx: &TransformCx<'_, '_, '_>, target: PayloadOp, options: &PrintOptions) -> String {
    let (body, op) = cx.payload.op(target);
    if op != body.root() || cx.payload.ancestors(target).nth(1).is_some() {
        return body.op_to_string(op, options);
    }
    let mut file = Vec::new();
    text::write(body, None, options, &InOrder, &mut file).expect("memory takes any text");
    String::from_utf8_lossy(&file).into_owned()
}

fn remark_at(cx: &mut TransformCx<'_, '_, '_>) -> Outcome {
    let message = cx.ctx().text(cx.view(EmitRemarkAt::new).message());
    for item in cx.items(EmitRemarkAt::AT) {
        let mut remark = Diagnostic::new(Severity::Remark, cx.payload.loc(item), &message);
        if let Item::Value(value) = item {
            let (body, value) = cx.payload.value(value);
            let what = match body.value_def(value) {
                ValueDef::Result(_, number) => format!("result #{number} of this op"),
                ValueDef::Argument(_, number) => format!("argument #{number} of this block"),
                _ => "a keyword argument of this block".into(),
            };
            remark = remark.with_note(body.value_loc(value), format_args!("the value is {what}"));
        }
        cx.emit(remark);
    }
    Ok(())
}

fn remark_params(cx: &mut TransformCx<'_, '_, '_>) -> Outcome {
    let this = cx.view(EmitParamAsRemark::new);
    let params: Vec<String> =
        cx.params(EmitParamAsRemark::PARAM).into_iter().map(|param| cx.ctx().attr_to_string(param)).collect();
    let lead = this.message().map(|text| format!("{} ", cx.ctx().text(text)));
    let message = lead.unwrap_or_default() + &params.join(", ");
    let places = match this.anchor() {
        None => vec![cx.script.loc(cx.op)],
        Some(_) => cx.items(EmitParamAsRemark::ANCHOR).into_iter().map(|item| cx.payload.loc(item)).collect(),
    };
    places.into_iter().for_each(|loc| cx.emit(Diagnostic::new(Severity::Remark, loc, &message)));
    Ok(())
}
