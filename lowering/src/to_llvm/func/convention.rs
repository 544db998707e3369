//! How values pass between a function and its callers.

use isopass_dialects::llvm::{self, FunctionType, StructType, VoidType};
use isopass_ir::{Attr, Context, NamedAttr, NoMatch, Rewriter, Type, TypeKind, TypeList, Value, ensure};
use isopass_passes::conversion::Values;
use smallvec::{SmallVec, smallvec};

use crate::to_llvm::types::unconvertible;
use crate::to_llvm::{Descriptor, Fields, LlvmTypes, MemRefLayout, UnrankedDescriptor, UnrankedLayout};

/// The attributes of a parameter whose value is the type that it points to.
const POINTEE_ATTRS: [&str; 5] =
    ["llvm.byval", "llvm.byref", "llvm.elementtype", "llvm.inalloca", "llvm.sret"];

/// How one argument or result passes.
#[derive(Clone, Copy)]
pub(super) enum Passing<'t> {
    /// As the one value of this type that it has become.
    Whole(Type),
    /// An argument as all fields of its descriptor, and a result as that struct.
    Ranked(&'t MemRefLayout),
    /// An argument as its rank and an address, and a result as a struct of those.
    Unranked(UnrankedLayout),
    /// As the pointer to its data.
    Bare(&'t MemRefLayout),
}

impl<'t> Passing<'t> {
    fn of(ctx: &Context, types: &'t LlvmTypes, ty: Type, is_bare: bool) -> Result<Self, NoMatch> {
        const NOT_STATIC: &str = "a memref that is not static cannot pass as a bare pointer";
        match ctx.type_kind(ty) {
            TypeKind::MemRef { .. } => {
                let layout = types.ranked(ctx, ty)?;
                ensure(!is_bare || layout.is_static(), NOT_STATIC)?;
                Ok(if is_bare { Self::Bare(layout) } else { Self::Ranked(layout) })
            }
            TypeKind::UnrankedMemRef { .. } => {
                ensure(!is_bare, NOT_STATIC)?;
                Ok(Self::Unranked(types.unranked(ctx, ty)?))
            }
            _ => Ok(Self::Whole(types.convert(ctx, ty).ok_or_else(|| unconvertible(ctx, ty))?)),
        }
    }

    /// The type that it has as a result.
    pub(super) fn whole_type(self) -> Type {
        match self {
            Self::Whole(ty) => ty,
            Self::Ranked(layout) => layout.descriptor,
            Self::Unranked(layout) => layout.descriptor,
            Self::Bare(layout) => layout.pointer,
        }
    }

    /// The parameters that it becomes as an argument.
    pub(super) fn parameter_types(self, ctx: &Context) -> TypeList {
        match self {
            Self::Ranked(layout) => layout.flat_types(),
            Self::Unranked(layout) => smallvec![layout.index, llvm::pointer_type(ctx)],
            Self::Whole(_) | Self::Bare(_) => smallvec![self.whole_type()],
        }
    }

    /// Whether it becomes several parameters.
    pub(super) fn is_spread(self) -> bool {
        matches!(self, Self::Ranked(_) | Self::Unranked(_))
    }

    /// The arguments for a converted value.
    pub(super) fn spread(self, rewriter: &mut Rewriter<'_>, value: Value) -> Values {
        match self {
            Self::Whole(_) => smallvec![value],
            Self::Ranked(layout) => Descriptor { value, layout }.fields(rewriter).flat().collect(),
            Self::Unranked(layout) => {
                let unranked = UnrankedDescriptor::unpack(rewriter, layout, value);
                smallvec![unranked.rank, unranked.ranked]
            }
            Self::Bare(layout) => smallvec![Descriptor { value, layout }.aligned(rewriter)],
        }
    }

    /// The reverse of [`Self::spread`].
    pub(super) fn gather(self, rewriter: &mut Rewriter<'_>, parts: &[Value]) -> Value {
        match self {
            Self::Whole(_) => parts[0],
            Self::Ranked(layout) => Fields::from_flat(parts).pack(rewriter, layout),
            Self::Unranked(layout) => {
                UnrankedDescriptor { rank: parts[0], ranked: parts[1], layout }.pack(rewriter)
            }
            Self::Bare(layout) => {
                Fields::of_static(rewriter, layout, parts[0], parts[0]).pack(rewriter, layout)
            }
        }
    }
}

/// How all arguments and results of a function pass.
pub(super) struct Signature<'t> {
    pub(super) inputs: SmallVec<[Passing<'t>; 4]>,
    pub(super) results: SmallVec<[Passing<'t>; 2]>,
    /// The one value that the LLVM function returns. Several results share a struct.
    pub(super) returned: Option<Type>,
}

impl<'t> Signature<'t> {
    pub(super) fn new(
        ctx: &Context,
        types: &'t LlvmTypes,
        inputs: impl IntoIterator<Item = Type>,
        results: impl IntoIterator<Item = Type>,
        asks_for_bare_pointers: bool,
    ) -> Result<Self, NoMatch> {
        let is_bare = asks_for_bare_pointers || types.options().bare_pointers;
        let passing = |ty| Passing::of(ctx, types, ty, is_bare);
        let inputs = inputs.into_iter().map(passing).collect::<Result<_, _>>()?;
        let results: SmallVec<[Passing<'t>; 2]> =
            results.into_iter().map(passing).collect::<Result<_, _>>()?;
        let fields: TypeList = results.iter().map(|result| result.whole_type()).collect();
        let returned = match fields[..] {
            [] => None,
            [only] => Some(only),
            _ => Some(
                StructType::try_get(ctx, None, Some(&fields), false, false)
                    .map_err(|_| "its results do not fit in a struct")?,
            ),
        };
        Ok(Self { inputs, results, returned })
    }

    /// The type of the LLVM function.
    pub(super) fn function_type(&self, ctx: &Context, is_variadic: bool) -> Result<Type, NoMatch> {
        let parameters: TypeList = self.inputs.iter().flat_map(|input| input.parameter_types(ctx)).collect();
        let returned = self.returned.unwrap_or_else(|| VoidType::get(ctx));
        FunctionType::try_get(ctx, returned, &parameters, is_variadic)
            .map_err(|_| "LLVM has no function of this type".into())
    }

    /// The attributes of the parameters. Those of a memref say nothing of its single fields, so these get none.
    pub(super) fn parameter_attrs(&self, ctx: &Context, types: &LlvmTypes, each: &[Attr]) -> Option<Attr> {
        let none = ctx.dict_attr(&[]);
        let of_input = |(input, &attrs): (&Passing<'_>, &Attr)| match input.is_spread() {
            true => std::iter::repeat_n(none, input.parameter_types(ctx).len()),
            false => std::iter::repeat_n(with_converted_pointees(ctx, types, attrs), 1),
        };
        let all: Vec<Attr> = self.inputs.iter().zip(each).flat_map(of_input).collect();
        (each.len() == self.inputs.len() && all.iter().any(|&attrs| attrs != none))
            .then(|| ctx.array_attr(&all))
    }
}

fn with_converted_pointees(ctx: &Context, types: &LlvmTypes, attrs: Attr) -> Attr {
    let convert = |&(name, value): &NamedAttr| {
        let is_pointee = POINTEE_ATTRS.iter().any(|known| known.as_bytes() == ctx.bytes(name));
        let pointee = ctx.as_type(value).filter(|_| is_pointee).and_then(|ty| types.convert(ctx, ty));
        (name, pointee.map_or(value, |ty| ctx.type_attr(ty)))
    };
    ctx.dict_attr(&ctx.as_dict(attrs).unwrap_or_default().iter().map(convert).collect::<Vec<_>>())
}
