//! The dialect's types, and which builtin types LLVM has too.

use isopass_ir::def::{ParamParser, ParamPrinter, Roles, TypeConstraint, TypeDef};
use isopass_ir::num::FloatFormat;
use isopass_ir::text::ParseResult;
use isopass_ir::{Context, Descend, Ident, Param, Type, TypeKind, TypeOrAttr, define_type};

pub(super) fn type_definitions() -> [TypeDef; 11] {
    [
        PointerType::definition(),
        ArrayType::definition(),
        StructType::definition(),
        FunctionType::definition(),
        TargetType::definition(),
        VoidType::definition(),
        TokenType::definition(),
        LabelType::definition(),
        MetadataType::definition(),
        PpcFp128Type::definition(),
        X86AmxType::definition(),
    ]
}

const MEMBER: TypeConstraint = TypeConstraint::new("a type that an aggregate can hold", |ctx, ty| {
    is_first_class(ctx, ty)
        && !LabelType::is(ctx, ty)
        && !MetadataType::is(ctx, ty)
        && !TokenType::is(ctx, ty)
});
const PARAMETER: TypeConstraint = TypeConstraint::new("neither void nor a function", is_first_class);
const RETURNED: TypeConstraint = TypeConstraint::new("a type that a function can return", |ctx, ty| {
    !FunctionType::is(ctx, ty) && !LabelType::is(ctx, ty) && !MetadataType::is(ctx, ty)
});

define_type! {
    /// `!llvm.ptr` or `!llvm.ptr<3>`
    pub struct PointerType("llvm.ptr") {
        address_space as "addressSpace": u32 => default(0),
    }
    .format("(`<` $addressSpace^ `>`)?")
    .roles(Roles::VECTOR_ELEMENT)
}

define_type! {
    /// `!llvm.array<4 x i8>`
    pub struct ArrayType("llvm.array") {
        len as "numElements": u64,
        element as "elementType": Type => ty(MEMBER).syntax(
            |p| p.unprefixed_type("llvm").map(Param::Type),
            |p, element| element.types().iter().for_each(|&ty| print_nested(p, ty))
        ),
    }
    .format("`<` $numElements `x` $elementType `>`")
}

define_type! {
    /// `!llvm.struct<(i32, ptr)>`, `!llvm.struct<"name", packed (i8)>` or `!llvm.struct<"name", opaque>`
    pub struct StructType("llvm.struct") {
        name: Option<Ident> => names_type(),
        body: Option<Vec<Type>> => ty(MEMBER),
        packed: bool => default(false),
        opaque: bool => default(false),
    }
    .syntax(parse_struct, print_struct)
    .verify(|_, it| match (it.body(), it.opaque()) {
        (Some(_), false) => Ok(()),
        (None, true) if it.name().is_some() && !it.packed() => Ok(()),
        _ => Err("a struct either has fields, or is named and opaque".into()),
    })
}

impl<'c> StructType<'c> {
    /// The struct of these fields that has no name and is not packed.
    pub fn literal(ctx: &Context, fields: &[Type]) -> Type {
        Self::get(ctx, None, Some(fields), false, false)
    }

    /// The types of its fields. An opaque struct has none.
    #[inline]
    pub fn fields(self) -> &'c [Type] {
        self.body().unwrap_or_default()
    }
}

/// Inside one of these types, another goes without `!llvm.`, unless it is a float or holds a type that LLVM lacks.
fn print_nested(p: &mut dyn ParamPrinter<'_>, ty: Type) {
    if is_compatible_type(p.ctx(), ty) && !PpcFp128Type::is(p.ctx(), ty) {
        p.unprefixed_type(ty, "llvm");
    } else {
        p.ty(ty);
    }
}

fn parse_struct(p: &mut dyn ParamParser<'_>) -> ParseResult<Vec<Param>> {
    p.expect(b'<')?;
    let name = if p.peek() == b'"' { Some(p.string()?) } else { None };
    if let Some(name) = name {
        if p.enter_named_type(name) || p.peek() == b'>' {
            return p.expect(b'>').map(|()| StructType::pack(Some(name), None, false, false));
        }
        p.expect(b',')?;
    }
    if p.eat_keyword("opaque") {
        return p.expect(b'>').map(|()| StructType::pack(name, None, false, true));
    }
    let packed = p.eat_keyword("packed");
    let fields = p.delimited(b'(', b')', |p| p.unprefixed_type("llvm"))?;
    p.expect(b'>').map(|()| StructType::pack(name, Some(&fields), packed, false))
}

fn print_struct(p: &mut dyn ParamPrinter<'_>, it: StructType<'_>) {
    p.text("<");
    if let Some(name) = it.name() {
        p.string(name);
        p.text(if it.opaque() || it.body().is_some() { ", " } else { "" });
    }
    if let Some(fields) = it.body() {
        p.text(if it.packed() { "packed (" } else { "(" });
        p.list(fields, |p, &field| print_nested(p, field));
        p.text(")");
    }
    p.text(if it.opaque() { "opaque>" } else { ">" });
}

define_type! {
    /// `!llvm.func<i32 (ptr, ...)>`
    pub struct FunctionType("llvm.func") {
        return_type as "returnType": Type => ty(RETURNED),
        params: Vec<Type> => ty(PARAMETER),
        is_variadic as "varArg": bool,
    }
    .syntax(parse_function, print_function)
}

impl FunctionType<'_> {
    /// What a call gives, unless the function returns `void`.
    #[inline]
    pub fn result(self, ctx: &Context) -> Option<Type> {
        Some(self.return_type()).filter(|&ty| !VoidType::is(ctx, ty))
    }
}

fn parse_function(p: &mut dyn ParamParser<'_>) -> ParseResult<Vec<Param>> {
    p.expect(b'<')?;
    let (result, mut params, mut is_variadic) = (p.unprefixed_type("llvm")?, Vec::new(), false);
    p.delimited(b'(', b')', |p| {
        if is_variadic {
            return Err(p.error_at(p.pos(), "no parameter may follow '...'"));
        }
        is_variadic = p.eat_punctuation("...");
        if !is_variadic {
            params.push(p.unprefixed_type("llvm")?);
        }
        Ok(())
    })?;
    p.expect(b'>').map(|()| FunctionType::pack(result, &params, is_variadic))
}

fn print_function(p: &mut dyn ParamPrinter<'_>, function: FunctionType<'_>) {
    p.text("<");
    print_nested(p, function.return_type());
    p.text(" (");
    p.list(function.params(), |p, &param| print_nested(p, param));
    if function.is_variadic() {
        p.text(if function.params().is_empty() { "..." } else { ", ..." });
    }
    p.text(")>");
}

define_type! {
    /// `!llvm.target<"spirv.Image", f32, 1>`: a type that only one target knows.
    pub struct TargetType("llvm.target") {
        name as "extTypeName": Ident,
        type_params as "typeParams": Vec<Type>,
        int_params as "intParams": Vec<u64> => range(0..=u32::MAX.into()),
    }
    .syntax(parse_target, print_target)
}

impl TargetType<'_> {
    /// Whether its values can be zero, and can be kept on the stack, loaded and stored.
    pub fn fits_in_memory(self, ctx: &Context) -> bool {
        self.can_be_global(ctx) || ctx.bytes(self.name()) == b"aarch64.svcount"
    }

    /// Whether a global can have it.
    pub fn can_be_global(self, ctx: &Context) -> bool {
        ctx.bytes(self.name()).starts_with(b"spirv.")
    }
}

fn parse_target(p: &mut dyn ParamParser<'_>) -> ParseResult<Vec<Param>> {
    p.expect(b'<')?;
    let (name, mut types, mut numbers) = (p.string()?, Vec::new(), Vec::new());
    while p.eat(b',') {
        if numbers.is_empty() && !p.peek().is_ascii_digit() {
            types.push(p.unprefixed_type("llvm")?);
        } else {
            numbers.push(p.unsigned()?);
        }
    }
    p.expect(b'>').map(|()| TargetType::pack(name, &types, &numbers))
}

fn print_target(p: &mut dyn ParamPrinter<'_>, target: TargetType<'_>) {
    p.text("<");
    p.string(target.name());
    for &ty in target.type_params() {
        p.text(", ");
        p.ty(ty);
    }
    for &number in target.int_params() {
        p.text(", ");
        p.unsigned(number);
    }
    p.text(">");
}

define_type! {
    /// `!llvm.void`
    pub struct VoidType("llvm.void") {}
}

define_type! {
    /// `!llvm.token`
    pub struct TokenType("llvm.token") {}
}

define_type! {
    /// `!llvm.label`
    pub struct LabelType("llvm.label") {}
}

define_type! {
    /// `!llvm.metadata`
    pub struct MetadataType("llvm.metadata") {}
}

define_type! {
    /// `!llvm.ppc_fp128`: a float that is a pair of doubles.
    pub struct PpcFp128Type("llvm.ppc_fp128") {}
    .roles(Roles::VECTOR_ELEMENT | Roles::MEMREF_ELEMENT)
}

define_type! {
    /// `!llvm.x86_amx`: a tile register.
    pub struct X86AmxType("llvm.x86_amx") {}
}

/// `!llvm.ptr`, in address space 0.
pub fn pointer_type(ctx: &Context) -> Type {
    PointerType::get(ctx, 0)
}

/// Whether LLVM has the type and all the types inside it.
pub fn is_compatible_type(ctx: &Context, ty: Type) -> bool {
    if PointerType::is(ctx, ty) || ctx.is_signless_int(ty) {
        return true;
    }
    let mut all_are = true;
    ctx.walk_parts(ty, |part| {
        all_are &= matches!(part, TypeOrAttr::Type(inner) if is_compatible_outer_type(ctx, inner));
        if all_are { Descend::Into } else { Descend::Stop }
    });
    all_are
}

/// Whether LLVM has the type, whatever is inside it.
#[inline]
pub fn is_compatible_outer_type(ctx: &Context, ty: Type) -> bool {
    match ctx.type_kind(ty) {
        TypeKind::Structured(value) => {
            PointerType::is(ctx, ty) || ctx.definition_of(value).dialect_name() == "llvm"
        }
        TypeKind::Vector { shape, .. } => shape.len() == 1,
        // The pointers of the `ptr` dialect, which is not built in.
        TypeKind::Opaque(text) => {
            ctx.bytes(text.dialect()) == b"ptr" && text.data().starts_with(b"ptr<#llvm.address_space<")
        }
        _ => ctx.is_signless_int(ty) || is_float_type(ctx, ty),
    }
}

/// Whether it is one of LLVM's floating-point types.
#[inline]
pub fn is_float_type(ctx: &Context, ty: Type) -> bool {
    use FloatFormat::{BF16, F16, F32, F64, F80, F128};
    matches!(ctx.float_format(ty), Some(BF16 | F16 | F32 | F64 | F80 | F128)) || PpcFp128Type::is(ctx, ty)
}

/// Whether it is neither `void` nor a function.
pub(super) fn is_first_class(ctx: &Context, ty: Type) -> bool {
    !VoidType::is(ctx, ty) && !FunctionType::is(ctx, ty)
}

/// A vector that LLVM has: one dimension of integers, floats or pointers.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
#[non_exhaustive]
pub struct VectorShape {
    /// The number of its elements, or the least number if it is scalable.
    pub len: i64,
    /// Whether the target multiplies that number.
    pub is_scalable: bool,
    /// The type of its elements.
    pub element: Type,
}

impl VectorShape {
    /// The shape of a type, if it is such a vector.
    #[inline]
    pub fn of(ctx: &Context, ty: Type) -> Option<Self> {
        let TypeKind::Vector { shape, scalable, element } = ctx.type_kind(ty) else { return None };
        let (&[len], element) = (&shape[..], *element) else { return None };
        let is_scalar =
            ctx.is_signless_int(element) || is_float_type(ctx, element) || PointerType::is(ctx, element);
        is_scalar.then(|| Self { len, is_scalable: scalable.contains(&true), element })
    }

    /// Whether both have as many elements.
    pub fn is_as_long_as(self, other: Self) -> bool {
        (self.len, self.is_scalable) == (other.len, other.is_scalable)
    }

    /// The vector type of this shape.
    pub fn to_type(self, ctx: &Context) -> Type {
        let (shape, scalable) = (smallvec::smallvec![self.len], smallvec::smallvec![self.is_scalable]);
        ctx.intern_type(TypeKind::Vector { shape, scalable, element: self.element })
    }
}

/// The type of a member of a struct or an array, if the index is in bounds.
pub fn member_type(ctx: &Context, aggregate: Type, index: i64) -> Option<Type> {
    let index = u64::try_from(index).ok()?;
    match ArrayType::of(ctx, aggregate) {
        Some(array) => (index < array.len()).then(|| array.element()),
        None => StructType::of(ctx, aggregate)?.fields().get(usize::try_from(index).ok()?).copied(),
    }
}
