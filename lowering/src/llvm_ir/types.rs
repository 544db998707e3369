//! Types: how they are written, and how they show in the name of an intrinsic.

use hashbrown::HashSet;
use isopass_dialects::llvm::{
    ArrayType, FunctionType, LabelType, MetadataType, PointerType, PpcFp128Type, StructType, TargetType,
    TokenType, VectorShape, VoidType, X86AmxType, is_float_type,
};
use isopass_ir::limits::with_stack;
use isopass_ir::num::FloatFormat;
use isopass_ir::{Context, Ident, Type, TypeKind};

use super::writer::{Name, Words, Writer};

/// The widest integer of LLVM.
const MOST_BITS: u32 = 1 << 23;

impl Words for Type {
    #[inline]
    fn write(self, w: &mut Writer<'_>) {
        match self {
            Type::I64 => w.put("i64"),
            Type::I32 => w.put("i32"),
            _ => w.ty(self),
        }
    }
}

/// `addrspace(3)` behind a space, unless it is the default.
pub(super) fn address_space(number: u64) -> Option<impl Words> {
    (number != 0).then_some((" addrspace(", number, ")"))
}

pub(super) fn address_space_of(ctx: &Context, pointer: Type) -> u64 {
    PointerType::of(ctx, pointer).map_or(0, |pointer| pointer.address_space().into())
}

/// Whether LLVM lets a call or a select that gives this type have fast-math flags.
pub(super) fn takes_fast_math(ctx: &Context, mut ty: Type) -> bool {
    if let Some(record) = StructType::of(ctx, ty) {
        match record.fields() {
            [first, rest @ ..] if record.name().is_none() && rest.iter().all(|it| it == first) => ty = *first,
            _ => return false,
        }
    } else {
        while let Some(array) = ArrayType::of(ctx, ty) {
            ty = array.element();
        }
    }
    is_float_type(ctx, ctx.scalar_type(ty))
}

fn struct_name(record: StructType<'_>) -> Option<Ident> {
    record.name().filter(|&name| name != Ident::EMPTY)
}

impl Writer<'_> {
    fn ty(&mut self, ty: Type) {
        let ctx = self.ctx;
        match *ctx.type_kind(ty) {
            TypeKind::Integer { width: width @ 1..=MOST_BITS, .. } => self.put(("i", width)),
            TypeKind::Float(FloatFormat::F32) => self.put("float"),
            TypeKind::Float(FloatFormat::F64) => self.put("double"),
            TypeKind::Float(FloatFormat::F16) => self.put("half"),
            TypeKind::Float(FloatFormat::BF16) => self.put("bfloat"),
            TypeKind::Float(FloatFormat::F80) => self.put("x86_fp80"),
            TypeKind::Float(FloatFormat::F128) => self.put("fp128"),
            _ => {
                if let Some(pointer) = PointerType::of(ctx, ty) {
                    self.put(("ptr", address_space(pointer.address_space().into())));
                } else if let Some(text) = self.struct_texts.get(&ty) {
                    self.piece.text.extend_from_slice(text);
                } else {
                    with_stack(|| self.compound_type(ty));
                }
            }
        }
    }

    fn compound_type(&mut self, ty: Type) {
        let ctx = self.ctx;
        if let Some(record) = StructType::of(ctx, ty) {
            let start = self.piece.text.len();
            match struct_name(record) {
                Some(name) => {
                    self.put(Name("%", name));
                    self.piece.structs.push(ty);
                }
                None if record.name().is_some() => self.fail("a struct's name is empty"),
                None => self.fields(record),
            }
            self.struct_texts.insert(ty, self.piece.text[start..].to_vec());
        } else if let Some(array) = ArrayType::of(ctx, ty) {
            self.put(("[", array.len(), " x ", array.element(), "]"));
        } else if let Some(vector) = VectorShape::of(ctx, ty).filter(|it| u32::try_from(it.len).is_ok()) {
            self.put((
                "<",
                vector.is_scalable.then_some("vscale x "),
                vector.len,
                " x ",
                vector.element,
                ">",
            ));
        } else if let Some(function) = FunctionType::of(ctx, ty) {
            self.put((function.return_type(), " ("));
            self.list(function.params(), |w, &param| w.put(param));
            self.ellipsis(function);
            self.put(")");
        } else if let Some(target) = TargetType::of(ctx, ty) {
            self.put(("target(", target.name()));
            target.type_params().iter().for_each(|&param| self.put((", ", param)));
            target.int_params().iter().for_each(|&param| self.put((", ", param)));
            self.put(")");
        } else {
            let keywords = [
                (VoidType::is(ctx, ty), "void"),
                (TokenType::is(ctx, ty), "token"),
                (LabelType::is(ctx, ty), "label"),
                (MetadataType::is(ctx, ty), "metadata"),
                (PpcFp128Type::is(ctx, ty), "ppc_fp128"),
                (X86AmxType::is(ctx, ty), "x86_amx"),
            ];
            match keywords.into_iter().find(|(is_it, _)| *is_it) {
                Some((_, keyword)) => self.put(keyword),
                None => self.fail(format_args!("LLVM has no type '{}'", ctx.type_to_string(ty))),
            }
        }
    }

    /// Ends the parameters of a variadic function.
    pub(super) fn ellipsis(&mut self, function: FunctionType<'_>) {
        self.put_if(function.is_variadic(), if function.params().is_empty() { "..." } else { ", ..." });
    }

    fn fields(&mut self, record: StructType<'_>) {
        self.put(if record.packed() { "<{ " } else { "{ " });
        self.list(record.fields(), |w, &field| w.put(field));
        self.put(if record.packed() { " }>" } else { " }" });
    }

    /// Defines these named structs, and those inside them.
    pub(super) fn define_structs(&mut self, used: impl Iterator<Item = Type>) {
        let mut defined = HashSet::new();
        let mut waiting: Vec<Type> = used.collect();
        while !waiting.is_empty() {
            for ty in waiting.into_iter().filter(|&ty| defined.insert(ty)) {
                let Some(record) = StructType::of(self.ctx, ty) else { continue };
                self.put((ty, " = type "));
                if record.body().is_some() {
                    self.fields(record)
                } else {
                    self.put("opaque")
                }
                self.put("\n");
            }
            waiting = std::mem::take(&mut self.piece.structs);
        }
    }

    /// What an overloaded type adds to the name of an intrinsic: `v4f32` for `<4 x float>`.
    pub(super) fn mangled_type(&mut self, ty: Type) {
        let ctx = self.ctx;
        if let Some(width) = ctx.int_width(ty) {
            self.put(("i", width));
        } else if let Some(format) = ctx.float_format(ty) {
            self.put(format.name());
        } else if PointerType::is(ctx, ty) {
            self.put(("p", address_space_of(ctx, ty)));
        } else if PpcFp128Type::is(ctx, ty) {
            self.put("ppcf128");
        } else if X86AmxType::is(ctx, ty) {
            self.put("x86amx");
        } else if let Some(vector) = VectorShape::of(ctx, ty) {
            self.put((if vector.is_scalable { "nxv" } else { "v" }, vector.len));
            self.mangled_type(vector.element);
        } else if let Some(array) = ArrayType::of(ctx, ty) {
            self.put(("a", array.len()));
            with_stack(|| self.mangled_type(array.element()));
        } else if let Some(record) = StructType::of(ctx, ty) {
            match record.name() {
                Some(name) => self.put(("s_", ctx.bytes(name))),
                None => {
                    self.put("sl_");
                    record.fields().iter().for_each(|&field| with_stack(|| self.mangled_type(field)));
                }
            }
            self.put("s");
        } else if let Some(target) = TargetType::of(ctx, ty) {
            self.put(("t", ctx.bytes(target.name())));
            for &param in target.type_params() {
                self.put("_");
                with_stack(|| self.mangled_type(param));
            }
            target.int_params().iter().for_each(|&param| self.put(("_", param)));
            self.put("t");
        } else {
            self.fail(format_args!("no intrinsic takes '{}'", ctx.type_to_string(ty)));
        }
    }
}
