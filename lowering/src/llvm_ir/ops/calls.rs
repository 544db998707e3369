//! Calls of functions and of assembly code.

use isopass_dialects::llvm::{
    AsmDialect, Bundles, Call, CallIntrinsic, Func, FunctionCall, InlineAsm, Invoke, TailCallKind,
};
use isopass_ir::{Attr, Operands};

use super::ControlFlow;
use crate::llvm_ir::types::{address_space, address_space_of};
use crate::llvm_ir::writer::{Writer, symbol};

impl Writer<'_> {
    pub(super) fn call(&mut self, call: Call<'_>) {
        self.call_keyword(call.tail_call_kind());
        self.fast_math_of_result(call.fastmath_flags());
        self.callee_and_arguments(*call);
        let forwards_rest = call.tail_call_kind() == TailCallKind::MustTail
            && Func::around(self.body, self.op).is_some_and(|caller| caller.signature().is_variadic());
        self.put_if(forwards_rest, if call.arguments().is_empty() { "..." } else { ", ..." });
        self.put(")");
        self.call_attributes(call);
        self.bundles(call.bundles());
        self.aliasing();
    }

    pub(super) fn invoke(&mut self, invoke: Invoke<'_>, flow: &ControlFlow) {
        self.put("invoke");
        self.callee_and_arguments(*invoke);
        self.put(")");
        self.bundles(invoke.bundles());
        self.invoke_targets(invoke, flow);
    }

    /// The name may lack its suffixes, and only LLVM knows which they are. It declares the intrinsic from the call.
    pub(super) fn call_by_name(&mut self, call: CallIntrinsic<'_>) {
        self.put("call");
        self.fast_math_of_result(call.fastmath_flags());
        self.parameter_attributes(call.res_attrs(), 0);
        self.returned_type();
        self.put((" ", symbol(call.intrin()), "("));
        self.arguments(call.args(), call.arg_attrs());
        self.put(")");
        self.bundles(call.bundles());
    }

    pub(super) fn inline_assembly(&mut self, asm: InlineAsm<'_>) {
        let (body, ctx) = (self.body, self.ctx);
        self.call_keyword(asm.tail_call_kind());
        self.returned_type();
        self.put(" asm");
        self.put_if(asm.has_side_effects(), " sideeffect");
        self.put_if(asm.is_align_stack(), " alignstack");
        self.put_if(asm.asm_dialect() == Some(AsmDialect::Intel), " inteldialect");
        self.put((" ", asm.asm_string(), ", ", asm.constraints(), "("));
        let pointee = |index: usize| {
            let entries = ctx.as_dict(*asm.operand_attrs()?.get(index)?)?;
            ctx.as_type(ctx.find_entry(entries, "elementtype")?)
        };
        self.list(asm.operands().enumerate(), |w, (index, operand)| {
            w.put((body.ty(operand), pointee(index).map(|ty| (" elementtype(", ty, ")")), " ", operand));
        });
        self.put(")");
    }

    fn call_keyword(&mut self, kind: TailCallKind) {
        self.put(((kind != TailCallKind::None).then_some((kind.keyword(), " ")), "call"));
    }

    /// Leaves the list of arguments open.
    fn callee_and_arguments(&mut self, call: FunctionCall<'_>) {
        self.calling_convention(call.c_conv());
        self.parameter_attributes(call.res_attrs(), 0);
        if let Some(address) = call.address() {
            self.put(address_space(address_space_of(self.ctx, self.body.ty(address))));
        }
        match call.var_callee_type() {
            Some(signature) => self.put((" ", signature)),
            None => self.returned_type(),
        }
        self.put((" ", call.callee().map(symbol), call.address(), "("));
        self.arguments(call.arguments(), call.arg_attrs());
    }

    pub(super) fn returned_type(&mut self) {
        let result = self.body.result_types(self.op).next();
        match result {
            Some(ty) => self.put((" ", ty)),
            None => self.put(" void"),
        }
    }

    fn arguments(&mut self, arguments: Operands<'_>, attributes: Option<&[Attr]>) {
        self.list(arguments.enumerate(), |w, (index, argument)| {
            w.put(w.body.ty(argument));
            w.parameter_attributes(attributes, index);
            w.put((" ", argument));
        });
    }

    pub(super) fn bundles(&mut self, bundles: Bundles<'_>) {
        if bundles.is_empty() {
            return;
        }
        let body = self.body;
        self.put(" [ ");
        self.list(bundles.each(body), |w, (tag, operands)| {
            w.put((tag, "("));
            w.typed_values(operands);
            w.put(")");
        });
        self.put(" ]");
    }
}
