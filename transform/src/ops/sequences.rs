//! `named_sequence`, `sequence`, `include` and `yield`.

use isopass_ir::def::{AttrConstraint, OpDef, RegionShape, Traits, Verdict};
use isopass_ir::text::{OpParser, OpPrinter, ParseResult, RegionStyle};
use isopass_ir::{
    Attr, Block, Body, Diagnostic, Ident, Op, OpRef, OpSpec, Symbols, Type, TypeList, Value, keywords, ops,
};

use crate::dialect::{
    Consumes, Lookup, Marks, NAMED_SEQUENCE, WITH_NAMED_SEQUENCE, YIELD, check_marks, consumes, same_kinds,
};
use crate::interpreter::OnFailure;
use crate::{ANY_HANDLE, OP_HANDLE, Outcome, Semantics, TransformCx};

keywords! {
    /// What a sequence does when one of its ops fails silenceably.
    pub enum FailureMode {
        Propagate = 1 => "propagate",
        Suppress = 2 => "suppress",
    }
}

ops! {
    /// A script that can be called by name, or be the interpreter's entry point.
    pub op NamedSequence = "transform.named_sequence" {
        prop sym_name as Ident: AttrConstraint::SYMBOL_NAME;
        prop function_type as Type: AttrConstraint::FUNCTION_TYPE;
        optional_prop sym_visibility as Ident: AttrConstraint::STRING;
        optional_prop arg_attrs as &'b [Attr]: AttrConstraint::DICTIONARIES;
        optional_prop res_attrs as &'b [Attr]: AttrConstraint::DICTIONARIES;
        region body: RegionShape::Any;
        .function_like()
        .traits(Traits::PUBLIC_DECLARATION | Traits::SINGLE_BLOCK)
        .verify(verify_named)
        .verify_symbol_uses(verify_named_in_table)
    }

    /// Runs its body on its operand, and propagates or suppresses silenceable failures.
    pub op Sequence = "transform.sequence" {
        optional_operand root: OP_HANDLE;
        variadic_operand extra_bindings: ANY_HANDLE;
        variadic_result results: OP_HANDLE;
        prop failure_propagation_mode as FailureMode: failure_mode();
        region body: RegionShape::OneBlock;
        .implicit_terminator(YIELD)
        .default_dialect("transform")
        .syntax(parse_sequence, print_sequence)
        .verify(|this| verify_scopes(&this).and_then(|()| verify_consumers(this, &|_| None)))
        .verify_symbol_uses(|this, symbols| verify_consumers(this, &|name| symbols.lookup(name)))
        .extension(Semantics::reading(run_sequence).consumes(Consumes::AsItsBody).matcher())
    }

    /// Calls a named sequence, and consumes the operands that it marks as consumed.
    pub op Include = "transform.include" {
        prop target: AttrConstraint::SYMBOL;
        prop failure_propagation_mode as FailureMode: failure_mode();
        optional_prop arg_attrs as &'b [Attr]: AttrConstraint::DICTIONARIES;
        optional_prop res_attrs as &'b [Attr]: AttrConstraint::DICTIONARIES;
        variadic_operand operands: ANY_HANDLE;
        variadic_result results: ANY_HANDLE;
        .format(
            "$target `failures` `(` $failure_propagation_mode `)` `(` $operands `)` attr-dict `:` \
             functional-type($operands, $results)",
        )
        .verify_symbol_uses(verify_include)
        .extension(Semantics::reading(run_include).consumes(Consumes::AsItsCallee).matcher())
    }

    /// Ends a body of a script, and hands its operands to the op around it.
    pub op Yield = "transform.yield" {
        variadic_operand operands: ANY_HANDLE;
        .traits(Traits::TERMINATOR)
        .format("$operands attr-dict (`:` type($operands)^)?")
    }
}

pub(super) fn definitions() -> Vec<OpDef> {
    vec![NamedSequence::definition(), Sequence::definition(), Include::definition(), Yield::definition()]
}

fn failure_mode() -> AttrConstraint {
    AttrConstraint::keyword(FailureMode::cases("failures"), Type::I32)
}

fn run_sequence(cx: &mut TransformCx<'_, '_, '_>) -> Outcome {
    let this = cx.view(Sequence::new);
    let (block, mut dropped) = (cx.block(this.body()), Vec::new());
    let arguments =
        if cx.script.operands(cx.op).is_empty() { cx.top_level_arguments(block)? } else { cx.operands() };
    cx.results = cx.run_block(block, arguments, on_failure(this.failure_propagation_mode(), &mut dropped))?;
    Ok(())
}

fn run_include(cx: &mut TransformCx<'_, '_, '_>) -> Outcome {
    let (this, mut dropped) = (cx.view(Include::new), Vec::new());
    let callee = cx.callee(this.target())?;
    cx.results = cx.call(callee, cx.operands(), on_failure(this.failure_propagation_mode(), &mut dropped))?;
    Ok(())
}

fn on_failure(mode: FailureMode, dropped: &mut Vec<Diagnostic>) -> OnFailure<'_> {
    match mode {
        FailureMode::Propagate => OnFailure::Propagate,
        FailureMode::Suppress => OnFailure::Suppress(dropped),
    }
}

fn verify_named(this: NamedSequence<'_>) -> Verdict {
    let OpRef { body, op, .. } = *this;
    if let Some(block) = body.entry_block(this.body()) {
        let end = body.last_op(block).filter(|&last| body.is(last, YIELD));
        let end = end.ok_or_else(|| body.op_error(op, "must end with 'transform.yield'"))?;
        if !body.operand_types(end).eq(signature(body, op).1.iter().copied()) {
            return Err(body.op_error(end, "must give the result types of its sequence"));
        }
    }
    check_marks(body, op, &|_| None)
}

fn verify_named_in_table(this: NamedSequence<'_>, symbols: &Symbols<'_>) -> Verdict {
    let OpRef { body, op, .. } = *this;
    let (holder, table) = symbols.owner();
    if holder.attr(table, WITH_NAMED_SEQUENCE).is_none() {
        let error =
            body.op_error(op, format_args!("needs a module with the attribute '{WITH_NAMED_SEQUENCE}'"));
        return Err(error.with_note(holder.loc(table), "the module is here"));
    }
    check_marks(body, op, &|name| symbols.lookup(name))
}

fn signature(body: &Body, sequence: Op) -> (&[Type], &[Type]) {
    body.function_type(sequence).and_then(|ty| body.ctx().signature(ty)).unwrap_or_default()
}

/// A named sequence as its callers see it.
pub(super) struct Callee<'a> {
    pub(super) body: &'a Body,
    pub(super) op: Op,
    pub(super) inputs: &'a [Type],
    pub(super) results: &'a [Type],
}

impl<'a> Callee<'a> {
    pub(super) fn find(user: &OpRef<'_>, name: Attr, symbols: &Symbols<'a>) -> Result<Self, Diagnostic> {
        let Some((holder, op)) = symbols.lookup(name).filter(|&(holder, op)| holder.is(op, NAMED_SEQUENCE))
        else {
            let name = user.ctx().attr_to_string(name);
            return Err(user.error(format_args!("names {name}, but there is no such named sequence")));
        };
        let (inputs, results) = signature(holder, op);
        Ok(Self { body: holder, op, inputs, results })
    }

    /// Fails with "`user` `fault`", and a note at the sequence, unless `holds`.
    pub(super) fn require(&self, holds: bool, user: &OpRef<'_>, fault: &str) -> Verdict {
        user.require(holds, fault)
            .map_err(|error| error.with_note(self.body.loc(self.op), "the sequence is here"))
    }
}

fn verify_include(this: Include<'_>, symbols: &Symbols<'_>) -> Verdict {
    let OpRef { body, op, .. } = *this;
    let callee = Callee::find(&this, this.target(), symbols)?;
    let passes_inputs = body.operand_types(op).eq(callee.inputs.iter().copied());
    callee.require(passes_inputs, &this, "must pass exactly the types that its sequence takes")?;
    let takes_results = same_kinds(body.ctx(), body.result_types(op), callee.results.iter().copied());
    callee.require(takes_results, &this, "must have the kinds of result that its sequence gives")?;
    let is_marked = Marks::all(callee.body, callee.op).all(|marks| marks != Marks::default());
    let fault = "needs {transform.readonly} or {transform.consumed} on each argument of its sequence";
    callee.require(is_marked, &this, fault)
}

/// Checks the regions of an op that works on its first operand or, without one, on the root.
pub(super) fn verify_scopes(this: &OpRef<'_>) -> Verdict {
    let OpRef { body, op, .. } = *this;
    let ctx = body.ctx();
    if body.regions(op).is_empty() {
        return Err(body.op_error(op, "needs a region"));
    }
    for block in body.regions(op).iter().filter_map(|&region| body.entry_block(region)) {
        let is_nested = || body.ancestors(op).skip(1).any(|outer| body.is(outer, Sequence::KEY));
        let fault = if !body.arg_types(block).next().is_some_and(|ty| OP_HANDLE.accepts(ctx, ty)) {
            "needs a handle to ops as the first argument of its body"
        } else if !body.arg_types(block).all(|ty| ANY_HANDLE.accepts(ctx, ty)) {
            "takes only handles and parameters as the arguments of its body"
        } else if (!body.operands(op).is_empty() || is_nested())
            && !body.operand_types(op).eq(body.arg_types(block))
        {
            "needs an operand of the same type for each argument of its body"
        } else if !yields_results(body, op, block) {
            "needs a body that yields its result types"
        } else {
            continue;
        };
        return Err(body.op_error(op, fault));
    }
    Ok(())
}

pub(super) fn yields_results(body: &Body, op: Op, block: Block) -> bool {
    body.last_op(block).is_some_and(|end| body.operand_types(end).eq(body.result_types(op)))
}

/// Checks that a sequence holds only transform ops, and that no handle in it has two consumers.
fn verify_consumers(this: Sequence<'_>, lookup: Lookup<'_, '_>) -> Verdict {
    let OpRef { body, op, .. } = *this;
    let Some(block) = body.entry_block(this.body()) else { return Ok(()) };
    let check = |owner: Op, handle: Value| {
        let mut consumers = body.uses(handle).filter(|found| consumes(body, found.op, found.index, lookup));
        let (Some(second), Some(first)) = (consumers.next(), consumers.next()) else { return Ok(()) };
        let error = body.op_error(owner, "defines a handle that is consumed more than once");
        Err(error.with_note(body.loc(first.op), "here").with_note(body.loc(second.op), "and here"))
    };
    body.args(block).iter().try_for_each(|&argument| check(op, argument))?;
    for child in body.ops(block).filter(|&child| !body.is(child, YIELD)) {
        if body.info(child).is_registered() && Semantics::of(body, child).is_none() {
            return Err(body
                .op_error(op, "holds only transform ops")
                .with_note(body.loc(child), "this is none"));
        }
        body.results(child).try_for_each(|result| check(child, result))?;
    }
    Ok(())
}

/// `%root, %extra : (types) -> results failures(mode) attributes {...} {...}`
fn parse_sequence(p: &mut OpParser<'_>, spec: &mut OpSpec) -> ParseResult<()> {
    let (ctx, operands, mut types) = (p.ctx(), p.operands()?, TypeList::new());
    if !operands.is_empty() {
        p.expect(b':')?;
        let is_enclosed = p.eat(b'(');
        p.types(&mut types)?;
        if is_enclosed {
            p.expect(b')')?;
        }
    }
    if p.eat_punctuation("->") {
        p.types(&mut spec.results)?;
    }
    p.expect_keyword("failures")?;
    p.expect(b'(')?;
    let mut modes = [FailureMode::Propagate, FailureMode::Suppress].into_iter();
    let mode = modes
        .find(|mode| p.eat_keyword(mode.keyword()))
        .ok_or_else(|| p.error("expected propagate or suppress"))?;
    spec.set(ctx, Sequence::FAILURE_PROPAGATION_MODE, mode);
    p.expect(b')')?;
    p.attr_dict_with_keyword(spec)?;
    p.region(spec, &[])?;
    spec.set_operand_groups(ctx, [operands.len().min(1), operands.len().saturating_sub(1)]);
    p.resolve_all(&operands, &types, spec)
}

fn print_sequence(p: &mut OpPrinter<'_>, this: Sequence<'_>) {
    let OpRef { body, op, .. } = *this;
    p.text(" ");
    if !body.operands(op).is_empty() {
        let (open, close) = if body.operands(op).len() > 1 { (" : (", ")") } else { (" : ", "") };
        p.values(body.operands(op));
        p.text(open);
        p.types(body.operand_types(op));
        p.text(close);
    }
    if !body.results(op).is_empty() {
        p.text(" -> ");
        p.types(body.result_types(op));
    }
    let suppresses = this.failure_propagation_mode() == FailureMode::Suppress;
    p.text(if suppresses { " failures(suppress)" } else { " failures(propagate)" });
    p.attr_dict_with_keyword(op, &["failure_propagation_mode", "operandSegmentSizes"]);
    p.text(" ");
    let end = body.children(op).next_back();
    let is_implied = end.is_some_and(|end| body.operands(end).is_empty() && body.is_plain(end));
    let ending = if is_implied { RegionStyle::NO_TERMINATOR } else { RegionStyle::empty() };
    p.region(this.body(), RegionStyle::ENTRY_ARGUMENTS | ending);
}
