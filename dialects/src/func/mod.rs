//! The `func` dialect: functions, calls and returns.

mod build;
mod verify;

pub use build::{call, define, ret};
use isopass_ir::def::{AttrConstraint, Dialect, OpDirective, RegionShape, Traits, TypeConstraint};
use isopass_ir::{Attr, Context, Ident, Loc, MatchResult, Op, OpSpec, Pattern, Rewriter, Type, ops};

keys! {
    CALL = Call,
    CALL_INDIRECT = CallIndirect,
    CONSTANT = Constant,
    FUNC = Func,
    RETURN = Return,
}

/// The dialect.
pub fn dialect() -> Dialect {
    Dialect::new("func")
        .ops([
            Func::definition(),
            Return::definition(),
            Call::definition(),
            CallIndirect::definition(),
            Constant::definition(),
        ])
        .directives([signature_directive()])
        .constants(materialize)
        .inlinable()
        .inlined_return("cf.br")
}

ops! {
    /// Defines or declares a function.
    pub op Func = "func.func" {
        prop sym_name as Ident: AttrConstraint::SYMBOL_NAME;
        prop function_type as Type: AttrConstraint::FUNCTION_TYPE;
        optional_prop sym_visibility as Ident: AttrConstraint::STRING;
        optional_prop arg_attrs as &'b [Attr]: AttrConstraint::DICTIONARIES;
        optional_prop res_attrs as &'b [Attr]: AttrConstraint::DICTIONARIES;
        flag no_inline;
        region body: RegionShape::Any;
        .function_like()
        .traits(Traits::ALLOCATION_SCOPE)
        .default_dialect("func")
    }

    /// Leaves a function with its results.
    pub op Return = "func.return" {
        variadic_operand operands: TypeConstraint::ANY;
        .pure()
        .traits(Traits::TERMINATOR | Traits::RETURN_LIKE)
        .parents([FUNC])
        .format("attr-dict ($operands^ `:` type($operands))?")
        .verify(verify::returned_values)
    }

    /// Calls a function by name.
    pub op Call = "func.call" {
        prop callee: AttrConstraint::FLAT_SYMBOL;
        optional_prop arg_attrs as &'b [Attr]: AttrConstraint::DICTIONARIES;
        optional_prop res_attrs as &'b [Attr]: AttrConstraint::DICTIONARIES;
        flag no_inline;
        variadic_operand operands: TypeConstraint::ANY;
        variadic_result results: TypeConstraint::ANY;
        .traits(Traits::CALL)
        .format("$callee `(` $operands `)` attr-dict `:` functional-type($operands, results)")
        .verify_symbol_uses(verify::callee)
    }

    /// Calls a function value.
    pub op CallIndirect = "func.call_indirect" {
        optional_prop arg_attrs as &'b [Attr]: AttrConstraint::DICTIONARIES;
        optional_prop res_attrs as &'b [Attr]: AttrConstraint::DICTIONARIES;
        operand callee: TypeConstraint::new("a function type", |ctx, ty| ctx.signature(ty).is_some());
        variadic_operand callee_operands: TypeConstraint::ANY;
        variadic_result results: TypeConstraint::ANY;
        .traits(Traits::CALL)
        .format(
            "$callee `(` $callee_operands `)` attr-dict \
             `:` custom<Signature>(type($callee), type($callee_operands), type($results))",
        )
        .verify(verify::indirect_call)
        .pattern(Pattern::new("SimplifyIndirectCallWithKnownCallee", call_directly))
    }

    /// A function as a value.
    pub op Constant = "func.constant" {
        prop value: AttrConstraint::FLAT_SYMBOL;
        result result: TypeConstraint::ANY;
        .pure()
        .traits(Traits::CONSTANT)
        .format("attr-dict $value `:` type(results)")
        .named_results(&["f"])
        .verify_symbol_uses(verify::referenced_function)
    }
}

fn materialize(ctx: &Context, value: Attr, ty: Type, loc: Loc) -> Option<OpSpec> {
    ctx.as_flat_symbol(value).and(ctx.signature(ty))?;
    let mut spec = OpSpec::new(ctx.op_of(CONSTANT), loc);
    spec.set_prop(Constant::VALUE, value);
    spec.results.push(ty);
    Some(spec)
}

fn call_directly(rewriter: &mut Rewriter<'_>, op: Op) -> MatchResult {
    let indirect = CallIndirect::new(rewriter, op);
    let callee = rewriter.constant(indirect.callee());
    let callee =
        callee.and_then(|attr| rewriter.ctx().as_flat_symbol(attr)).ok_or("the callee is not known")?;
    let (arguments, results) = (indirect.callee_operands().to_vec(), rewriter.spec_of(op).results);
    let direct = call(rewriter, callee, &arguments, &results);
    rewriter.replace_with(op, direct);
    Ok(())
}

/// The type of a callee, which also gives those of the arguments and the results.
fn signature_directive() -> OpDirective {
    OpDirective::new(
        "Signature",
        |p, _, [callee, arguments, results]| {
            let (pos, ty) = (p.pos(), p.ty()?);
            let (inputs, outputs) =
                p.ctx().signature(ty).ok_or_else(|| p.error_at(pos, "expected a function type"))?;
            callee.types.push(ty);
            arguments.types.extend_from_slice(inputs);
            results.types.extend_from_slice(outputs);
            Ok(())
        },
        |p, _, [callee, _, _]| p.types(callee.types.iter().copied()),
    )
}
