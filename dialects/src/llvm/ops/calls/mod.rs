//! Calls of functions, of intrinsics by name and of inline assembly.

mod syntax;
mod verify;

use isopass_ir::def::{AttrConstraint, Effect, Effects, OpDef, Traits};
use isopass_ir::{Attr, Ident, OpBuilder, Operands, Rewriter, Shape, Type, Value, ops};

use super::branches::GroupForEachSuccessor;
use super::{AliasSlots, Bundles, NO_BUNDLES, NO_FASTMATH, fastmath_flags};
use crate::llvm::constraints::{ACCESS_GROUP_LIST, LLVM_FUNCTION_TYPE, LLVM_TYPE, SCOPE_LIST, TBAA_LIST};
use crate::llvm::{AsmDialect, CallingConvention, MemoryEffects, TailCallKind};

pub(super) fn definitions() -> Vec<OpDef> {
    vec![Call::definition(), Invoke::definition(), CallIntrinsic::definition(), InlineAsm::definition()]
}

pub(super) const C_CONVENTION: &str = "#llvm.cconv<ccc>";
const NO_TAIL_CALL: &str = "#llvm.tailcallkind<none>";

ops! {
    /// What `llvm.call` and `llvm.invoke` share. Without a `callee`, the first operand is the function's address.
    pub family FunctionCall {
        optional_prop callee as Ident: AttrConstraint::FLAT_SYMBOL;
        variadic_operand callee_operands: LLVM_TYPE;
        /// The type of the function, if it is variadic.
        optional_prop var_callee_type as Type: LLVM_FUNCTION_TYPE;
        prop CConv as CallingConvention: AttrConstraint::dialect_enum("llvm.cconv") = C_CONVENTION;
        optional_prop arg_attrs as &'b [Attr]: AttrConstraint::DICTIONARIES;
        optional_prop res_attrs as &'b [Attr]: AttrConstraint::DICTIONARIES;
        prop op_bundle_sizes: AttrConstraint::I32_ARRAY = NO_BUNDLES;
        optional_prop op_bundle_tags as &'b [Attr]: AttrConstraint::ARRAY;
        optional_result result: LLVM_TYPE;
        .traits(Traits::CALL)
        .verify(verify::operands)
    }

    /// Calls a function.
    pub op Call = "llvm.call": FunctionCall {
        variadic_operand op_bundle_operands: LLVM_TYPE;
        prop fastmathFlags as u64: fastmath_flags() = NO_FASTMATH;
        prop TailCallKind as TailCallKind: AttrConstraint::dialect_enum("llvm.tailcallkind") = NO_TAIL_CALL;
        optional_prop memory_effects as MemoryEffects<'b>: MemoryEffects::constraint();
        flag convergent;
        flag no_unwind;
        flag will_return;
        flag no_inline;
        flag always_inline;
        flag inline_hint;
        optional_prop access_groups as &'b [Attr]: ACCESS_GROUP_LIST;
        optional_prop alias_scopes as &'b [Attr]: SCOPE_LIST;
        optional_prop noalias_scopes as &'b [Attr]: SCOPE_LIST;
        optional_prop tbaa as &'b [Attr]: TBAA_LIST;
        .extension(AliasSlots::starting_at(Self::ACCESS_GROUPS))
        .traits(Traits::SELF_CONTAINED)
        .syntax(syntax::parse_call, syntax::print_call)
        .verify(|call| call.bundles().verify(**call))
        .verify_symbol_uses(verify::callee)
    }

    /// Calls a function, and goes on at one block if it returns and at another if it throws.
    pub op Invoke = "llvm.invoke": FunctionCall {
        variadic_operand normalDestOperands: LLVM_TYPE;
        variadic_operand unwindDestOperands: LLVM_TYPE;
        variadic_operand op_bundle_operands: LLVM_TYPE;
        optional_prop branch_weights as Shape: AttrConstraint::I32_ARRAY;
        successor normalDest;
        successor unwindDest;
        .traits(Traits::TERMINATOR)
        .syntax(syntax::parse_invoke, syntax::print_invoke)
        .verify(verify::invoke)
        .branch(GroupForEachSuccessor { first: Self::NORMAL_DEST_OPERANDS })
    }

    /// Calls any of LLVM's intrinsics, by name.
    pub op CallIntrinsic = "llvm.call_intrinsic" {
        prop intrin as Ident: AttrConstraint::STRING;
        variadic_operand args: LLVM_TYPE;
        variadic_operand op_bundle_operands: LLVM_TYPE;
        prop fastmathFlags as u64: fastmath_flags() = NO_FASTMATH;
        prop op_bundle_sizes: AttrConstraint::I32_ARRAY = NO_BUNDLES;
        optional_prop op_bundle_tags as &'b [Attr]: AttrConstraint::ARRAY;
        optional_prop arg_attrs as &'b [Attr]: AttrConstraint::DICTIONARIES;
        optional_prop res_attrs as &'b [Attr]: AttrConstraint::DICTIONARIES;
        optional_result results: LLVM_TYPE;
        .syntax(syntax::parse_intrinsic, syntax::print_intrinsic)
        .verify(|call| {
            call.require(call.ctx().bytes(call.intrin()).starts_with(b"llvm."), "needs a name that starts with 'llvm.'")?;
            call.bundles().verify(*call)
        })
    }

    /// Runs assembly code.
    pub op InlineAsm = "llvm.inline_asm" {
        variadic_operand operands: LLVM_TYPE;
        prop asm_string as Ident: AttrConstraint::STRING;
        prop constraints as Ident: AttrConstraint::STRING;
        flag has_side_effects;
        flag is_align_stack;
        prop tail_call_kind as TailCallKind: AttrConstraint::dialect_enum("llvm.tailcallkind") = NO_TAIL_CALL;
        optional_prop asm_dialect as AsmDialect: AttrConstraint::keyword(AsmDialect::cases("asm_dialect"), Type::I64);
        optional_prop operand_attrs as &'b [Attr]: AttrConstraint::ARRAY;
        optional_result res: LLVM_TYPE;
        .effects_by(report_assembly_effects)
        .format(
            "(`has_side_effects` $has_side_effects^)? (`is_align_stack` $is_align_stack^)? \
             (`tail_call_kind` `=` $tail_call_kind^)? (`asm_dialect` `=` $asm_dialect^)? \
             (`operand_attrs` `=` $operand_attrs^)? attr-dict $asm_string `,` $constraints \
             operands `:` functional-type(operands, results)"
        )
        .verify(|asm| asm.require(asm.tail_call_kind() != TailCallKind::MustTail, "cannot be 'musttail'"))
    }
}

impl<'b> FunctionCall<'b> {
    /// The address of the function, if it is not called by name.
    #[inline]
    pub fn address(self) -> Option<Value> {
        self.callee_operands().get(0).filter(|_| self.callee().is_none())
    }

    /// What the function is given.
    #[inline]
    pub fn arguments(self) -> Operands<'b> {
        self.callee_operands().slice(usize::from(self.address().is_some())..)
    }

    fn bundles_of(self, operands: Operands<'b>) -> Bundles<'b> {
        Bundles { operands, sizes: self.op_bundle_sizes(), tags: self.op_bundle_tags().unwrap_or_default() }
    }
}

impl<'b> Call<'b> {
    /// Starts to build a call by name. The builder takes the result type, if there is one.
    pub fn direct<'r, 'a>(
        rewriter: &'r mut Rewriter<'a>,
        callee: Ident,
        arguments: &[Value],
    ) -> OpBuilder<'r, 'a> {
        FunctionCall::build(rewriter, Self::KEY, arguments).set(FunctionCall::CALLEE, callee)
    }

    /// Its operand bundles.
    pub fn bundles(self) -> Bundles<'b> {
        self.bundles_of(self.op_bundle_operands())
    }
}

impl<'b> Invoke<'b> {
    /// Its operand bundles.
    pub fn bundles(self) -> Bundles<'b> {
        self.bundles_of(self.op_bundle_operands())
    }
}

impl<'b> CallIntrinsic<'b> {
    /// Its operand bundles.
    pub fn bundles(self) -> Bundles<'b> {
        let tags = self.op_bundle_tags().unwrap_or_default();
        Bundles { operands: self.op_bundle_operands(), sizes: self.op_bundle_sizes(), tags }
    }
}

/// Assembly that is not volatile still touches memory if it has an indirect operand (`=*m`) or clobbers memory.
fn report_assembly_effects(asm: InlineAsm<'_>, report: &mut dyn FnMut(Effect)) {
    let mut constraints = asm.ctx().bytes(asm.constraints()).split(|&byte| byte == b',');
    if asm.has_side_effects() || constraints.any(|it| it == b"~{memory}" || it.contains(&b'*')) {
        report(Effect::anywhere(Effects::READ | Effects::WRITE));
    }
}
