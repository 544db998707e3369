//! Calls of functions that the C library or the runner's libraries supply.

use isopass_dialects::llvm::{self, ArrayType, FunctionType, VoidType};
use isopass_ir::{
    AttrKind, Body, Context, DenseElements, Ident, Loc, Op, OpSpec, Rewriter, SymbolPlace, Type, TypeKind,
    TypeList, Value,
};
use smallvec::smallvec;

/// Calls a function that returns nothing, and has it declared in the module around `user`.
pub(super) fn call(rewriter: &mut Rewriter<'_>, user: Op, name: &str, arguments: &[Value]) {
    let name = declare(rewriter, user, name, arguments, None);
    llvm::Call::direct(rewriter, name, arguments).finish();
}

/// The same for a function that returns a pointer.
pub(super) fn call_for_pointer(
    rewriter: &mut Rewriter<'_>,
    user: Op,
    name: &str,
    arguments: &[Value],
) -> Value {
    let pointer = llvm::pointer_type(rewriter.ctx());
    let name = declare(rewriter, user, name, arguments, Some(pointer));
    llvm::Call::direct(rewriter, name, arguments).result(pointer).value()
}

fn declare(body: &mut Body, user: Op, name: &str, arguments: &[Value], result: Option<Type>) -> Ident {
    let name = body.ctx().ident(name);
    body.request_symbol(user, name, SymbolPlace::Start, |body| {
        let ctx = body.ctx();
        let parameters: TypeList = arguments.iter().map(|&argument| body.ty(argument)).collect();
        let ty = FunctionType::get(ctx, result.unwrap_or_else(|| VoidType::get(ctx)), &parameters, false);
        Body::new(ctx, &function_spec(ctx, name, ty, Loc::UNKNOWN), 1)
    });
    name
}

/// An `llvm.func` with external linkage.
pub(super) fn function_spec(ctx: &Context, name: Ident, ty: Type, loc: Loc) -> OpSpec {
    let mut spec = OpSpec::new(ctx.op_of(llvm::Func::KEY), loc);
    spec.set(ctx, llvm::Func::SYM_NAME, name);
    spec.set(ctx, llvm::Func::FUNCTION_TYPE, ty);
    spec.set(ctx, llvm::Func::UNNAMED_ADDR, llvm::UnnamedAddr::None);
    spec
}

/// An `llvm.mlir.global` that has no value yet.
pub(super) fn global_spec(ctx: &Context, name: Ident, ty: Type, linkage: llvm::Linkage, loc: Loc) -> OpSpec {
    let mut spec = OpSpec::new(ctx.op_of(llvm::Global::KEY), loc);
    spec.set(ctx, llvm::Global::SYM_NAME, name);
    spec.set(ctx, llvm::Global::GLOBAL_TYPE, ty);
    spec.set(ctx, llvm::Global::LINKAGE, linkage);
    spec
}

/// The address of a global or a function.
pub(super) fn address_of(rewriter: &mut Rewriter<'_>, symbol: Ident, pointer: Type) -> Value {
    let symbol = rewriter.ctx().symbol_attr(symbol);
    rewriter.build(llvm::AddressOf::KEY).prop(llvm::AddressOf::GLOBAL_NAME, symbol).result(pointer).value()
}

/// Asks for a global that holds the text as a C string, and builds its address. It is named by its content, so that
/// functions which are converted at the same time agree on the name, and equal texts are stored once.
pub(super) fn c_string(rewriter: &mut Rewriter<'_>, user: Op, prefix: &str, text: Ident) -> Value {
    let name = rewriter.ctx().ident(format!("{prefix}_{:016x}", fnv1a(rewriter.ctx().bytes(text))));
    rewriter.request_symbol(user, name, SymbolPlace::Start, |body| {
        let ctx = body.ctx();
        let bytes = [ctx.bytes(text), b"\0"].concat();
        let array = ArrayType::get(ctx, bytes.len() as u64, Type::I8);
        let shape = smallvec![bytes.len() as i64];
        let tensor = ctx.intern_type(TypeKind::Tensor { shape, element: Type::I8, encoding: None });
        let value =
            DenseElements::from_bytes(ctx, tensor, bytes).expect("the type has an element for each byte");
        let mut spec = global_spec(ctx, name, array, llvm::Linkage::Private, body.loc(user));
        spec.set(ctx, llvm::Global::CONSTANT, true);
        spec.set_prop(llvm::Global::VALUE, ctx.intern_attr(AttrKind::Dense(value)));
        Body::new(ctx, &spec, 1)
    });
    let pointer = llvm::pointer_type(rewriter.ctx());
    address_of(rewriter, name, pointer)
}

/// A hash that is the same in every process and release.
fn fnv1a(bytes: &[u8]) -> u64 {
    bytes
        .iter()
        .fold(0xcbf2_9ce4_8422_2325, |hash, &byte| (hash ^ u64::from(byte)).wrapping_mul(0x100_0000_01b3))
}
