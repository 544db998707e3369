//! `apply_registered_pass`.
//!
//! An option whose value is an operand is stored as `#transform.param_operand<index = N : i64>`.

use std::sync::Arc;

use isopass_ir::def::{AttrConstraint, OpDef, Verdict};
use isopass_ir::limits::{MAX_NESTING, with_stack};
use isopass_ir::text::{OpParser, OpPrinter, OperandList, ParseResult};
use isopass_ir::{Attr, AttrKind, Context, NamedAttr, OpSpec, Type, define_attr, ops};
use isopass_runtime::Pipeline;

use crate::{OP_HANDLE, Outcome, PARAM, Semantics, TransformCx, TransformError};

ops! {
    /// Runs a pass on each op; it consumes the handle and gives a new one to the same ops.
    pub op ApplyRegisteredPass = "transform.apply_registered_pass" {
        operand target: OP_HANDLE;
        variadic_operand dynamic_options: PARAM;
        result result: OP_HANDLE;
        prop pass_name: AttrConstraint::STRING;
        prop options: AttrConstraint::DICTIONARY = "{}";
        .syntax(parse, print)
        .verify(verify)
        .extension(Semantics::consuming(run))
    }
}

pub(super) fn definitions() -> Vec<OpDef> {
    vec![ApplyRegisteredPass::definition()]
}

impl<'b> ApplyRegisteredPass<'b> {
    fn entries(self) -> &'b [NamedAttr] {
        self.ctx().as_dict(self.options()).unwrap_or_default()
    }
}

fn run(cx: &mut TransformCx<'_, '_, '_>) -> Outcome {
    let (pipeline, targets) = (pipeline(cx)?, cx.ops(ApplyRegisteredPass::TARGET));
    cx.check_apart_from_script(&targets)?;
    // A failure leaves the later targets alone. If the script can go on after it, that shows, so none may start early.
    let at_once = if cx.run.suppressing > 0 { 1 } else { targets.len().max(1) };
    for some in targets.chunks(at_once) {
        let outcome = cx.for_each_target(some, |task, body, op| {
            Ok(task.contain(|task| pipeline.run_on(task, body, op))?)
        });
        match outcome {
            Err(TransformError::Definite(failure)) if !failure.is_cancelled() => {
                return Err(cx.silenceable("ran a pass that failed"));
            }
            outcome => outcome?,
        }
    }
    cx.set_result(ApplyRegisteredPass::RESULT, cx.items(ApplyRegisteredPass::TARGET));
    Ok(())
}

fn pipeline(cx: &mut TransformCx<'_, '_, '_>) -> Outcome<Arc<Pipeline>> {
    let ctx = cx.ctx();
    let this = cx.view(ApplyRegisteredPass::new);
    let name = ctx.as_string(this.pass_name()).map(|name| ctx.text(name).into_owned()).unwrap_or_default();
    let spell = |&(name, value): &NamedAttr| format!("{}={}", ctx.text(name), option_text(cx, value, true));
    let key = (name, this.entries().iter().map(spell).collect::<Vec<_>>().join(" "));
    if let Some(known) = cx.run.pipelines.get(&key) {
        return Ok(known.clone());
    }
    let pass = match cx.run.setup.passes.create(&key.0, &key.1, ctx) {
        Ok(pass) => pass,
        Err(error) if error.unknown_pass_name().is_some() => {
            return Err(cx.error(format_args!("cannot run: {}", error.message())).into());
        }
        Err(error) => {
            cx.emit(cx.error(format_args!("has a bad option: {}", error.message())));
            return Err(cx.error(format_args!("cannot set up the pass '{}'", key.0)).into());
        }
    };
    // The pass's own anchor keeps it from being nested under the target.
    let mut pipeline = Pipeline::new(pass.def().anchor().unwrap_or("any"));
    pipeline.add_pass(pass);
    Ok(cx.run.pipelines.entry(key).or_insert(Arc::new(pipeline)).clone())
}

/// A value as the command line would give it. `is_written` says that it stands in the op, and not in a parameter.
fn option_text(cx: &TransformCx<'_, '_, '_>, value: Attr, is_written: bool) -> String {
    let ctx = cx.ctx();
    let join = |values: &[Attr], is_written| {
        values
            .iter()
            .map(|&value| with_stack(|| option_text(cx, value, is_written)))
            .collect::<Vec<_>>()
            .join(",")
    };
    match (ctx.attr_kind(value), operand_index(ctx, value)) {
        (_, Some(index)) if is_written => {
            join(&cx.params(ApplyRegisteredPass::DYNAMIC_OPTIONS + index), false)
        }
        (AttrKind::Array(elements), _) => join(elements, is_written),
        (AttrKind::String { value, .. }, _) => ctx.text(*value).into_owned(),
        (AttrKind::Int { .. } | AttrKind::Float { .. }, _) => {
            ctx.attr_to_string(value).split(" : ").next().unwrap_or_default().into()
        }
        _ => ctx.attr_to_string(value),
    }
}

define_attr! {
    /// Stands for one of the op's parameters among its options.
    pub(crate) struct ParamOperand("transform.param_operand") {
        index: Attr => attr(AttrConstraint::new("an index that is not negative", |ctx, index| {
            ctx.as_i64(index).is_some_and(|index| index >= 0)
        })),
    }
    .format("`<` struct(params) `>`")
}

fn operand_index(ctx: &Context, value: Attr) -> Option<usize> {
    ctx.as_i64(ParamOperand::of(ctx, value)?.index())?.try_into().ok()
}

fn verify(this: ApplyRegisteredPass<'_>) -> Verdict {
    let mut pending: Vec<Attr> = this.entries().iter().map(|entry| entry.1).collect();
    let mut indices = Vec::new();
    while let Some(value) = pending.pop() {
        pending.extend(this.ctx().as_array(value).unwrap_or_default());
        indices.extend(operand_index(this.ctx(), value));
    }
    indices.sort_unstable();
    let names_each_once = indices.into_iter().eq(0..this.dynamic_options().len());
    this.require(names_each_once, "needs options that refer to each of its parameters once")
}

/// `"name" with options = {"key" = value, "key" = %param} to %target {attrs} : function-type`
fn parse(p: &mut OpParser<'_>, spec: &mut OpSpec) -> ParseResult<()> {
    let (ctx, mut operands) = (p.ctx(), OperandList::new());
    spec.set_prop(ApplyRegisteredPass::PASS_NAME, ctx.string_attr(p.string()?));
    if p.eat_keyword("with") {
        p.expect_keyword("options")?;
        p.expect(b'=')?;
        let (start, mut entries) = (p.pos(), Vec::new());
        p.delimited(b'{', b'}', |p| {
            let name = p.eat_word().map_or_else(|| p.string(), |word| Ok(word.into()))?;
            p.expect(b'=')?;
            parse_value(p, &mut operands, 0).map(|value| entries.push((ctx.ident(name), value)))
        })?;
        let options = ctx.dict_attr(&entries);
        if ctx.as_dict(options).is_some_and(|distinct| distinct.len() < entries.len()) {
            return Err(p.error_at(start, "an option is given twice"));
        }
        spec.set_prop(ApplyRegisteredPass::OPTIONS, options);
    }
    p.expect_keyword("to")?;
    operands.insert(0, p.operand()?);
    super::parse_signature(p, &operands, spec)
}

fn parse_value(p: &mut OpParser<'_>, params: &mut OperandList, depth: usize) -> ParseResult<Attr> {
    let ctx = p.ctx();
    if p.at_operand() {
        let index = ctx.i64_attr(Type::I64, params.len() as i64);
        params.push(p.operand()?);
        return Ok(ParamOperand::get(ctx, index));
    }
    if p.peek() == b'[' && depth < MAX_NESTING {
        let mut elements = Vec::new();
        p.delimited(b'[', b']', |p| {
            with_stack(|| parse_value(p, params, depth + 1)).map(|it| elements.push(it))
        })?;
        return Ok(ctx.array_attr(&elements));
    }
    let (start, value) = (p.pos(), p.attr()?);
    match operand_index(ctx, value) {
        Some(_) => Err(p.error_at(start, "name the parameter itself, as in %param")),
        None => Ok(value),
    }
}

fn print(p: &mut OpPrinter<'_>, this: ApplyRegisteredPass<'_>) {
    p.text(" ");
    p.attr(this.pass_name());
    if !this.entries().is_empty() {
        p.text(" with options = {");
        p.separated(this.entries(), |p, &(name, value)| {
            p.string(this.ctx().bytes(name));
            p.text(" = ");
            print_value(p, this, value);
        });
        p.text("}");
    }
    p.text(" to ");
    p.value(this.target());
    super::print_signature(p, &this, &["pass_name", "options"]);
}

fn print_value(p: &mut OpPrinter<'_>, this: ApplyRegisteredPass<'_>, value: Attr) {
    if let Some(index) = operand_index(this.ctx(), value) {
        p.values(this.dynamic_options().get(index));
    } else if let Some(elements) = this.ctx().as_array(value) {
        p.text("[");
        p.separated(elements, |p, &element| with_stack(|| print_value(p, this, element)));
        p.text("]");
    } else {
        p.attr(value);
    }
}
