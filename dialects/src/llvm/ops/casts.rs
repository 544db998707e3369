//! Conversions between types.

use isopass_ir::def::{Native, OpDef, Traits, TypeConstraint, Verdict};
use isopass_ir::{Attr, Fold, Type, ops};

use super::arithmetic::overflow_flags;
use super::integer_of;
use crate::llvm::constraints::{FLOATS, INTEGERS, NON_AGGREGATE, POINTERS, scalar_of};
use crate::llvm::slots;
use crate::llvm::{Dereferenceable, PointerType, VectorShape};

pub(super) fn definitions() -> Vec<OpDef> {
    vec![
        Bitcast::definition(),
        AddrSpaceCast::definition(),
        IntToPtr::definition(),
        PtrToInt::definition(),
        SExt::definition(),
        ZExt::definition(),
        Trunc::definition(),
        SIToFP::definition(),
        UIToFP::definition(),
        FPToSI::definition(),
        FPToUI::definition(),
        FPExt::definition(),
        FPTrunc::definition(),
    ]
}

const WITH_NNEG: &str = "(`nneg` $nonNeg^)? $arg attr-dict `:` type($arg) `to` type($res)";

ops! {
    /// A conversion. `Cast::build(rewriter, ZExt::KEY, value).result(ty)` builds one.
    pub family Cast {
        operand arg: TypeConstraint::ANY;
        result res: TypeConstraint::ANY;
        .pure()
        .traits(Traits::SELF_CONTAINED)
        .format("$arg attr-dict `:` type($arg) `to` type($res)")
    }

    /// Reads the same bits as another type.
    pub op Bitcast = "llvm.bitcast": Cast {
        .extension(slots::ALIAS)
        .verify(|cast| verify_bitcast(*cast))
        .fold(|cast, _| fold_chain(*cast))
    }

    /// Moves a pointer to another address space.
    pub op AddrSpaceCast = "llvm.addrspacecast": Cast {
        .extension(slots::ALIAS)
        .verify(|cast| cast.converts(&POINTERS, &POINTERS))
        .fold(|cast, _| fold_chain(*cast))
    }

    /// Makes a pointer of an address.
    pub op IntToPtr = "llvm.inttoptr": Cast {
        optional_prop dereferenceable: Dereferenceable::constraint();
        .format("$arg (`dereferenceable` `` $dereferenceable^)? attr-dict `:` type($arg) `to` type($res)")
        .verify(|cast| {
            cast.converts(&INTEGERS, &POINTERS)?;
            let is_sound = cast.dereferenceable().is_none() || PointerType::is(cast.ctx(), cast.types().1);
            cast.require(is_sound, "can call only a pointer dereferenceable")
        })
    }

    /// The address in a pointer.
    pub op PtrToInt = "llvm.ptrtoint": Cast { .verify(|cast| cast.converts(&POINTERS, &INTEGERS)) }

    /// Widens an integer with copies of its sign.
    pub op SExt = "llvm.sext": Cast { .verify(|cast| verify_extension(*cast)) }

    /// Widens an integer with zeros.
    pub op ZExt = "llvm.zext": Cast {
        flag nonNeg;
        .format(WITH_NNEG)
        .verify(|cast| verify_extension(*cast))
        .fold(|cast, constants| zero_extended(*cast, constants[0]).into())
    }

    /// Drops the high bits of an integer.
    pub op Trunc = "llvm.trunc": Cast {
        prop overflowFlags as u64: overflow_flags() = "0 : i32";
        .native("overflowFlags", Native::Enum(Type::I32))
        .format("$arg (`overflow` `<` $overflowFlags^ `>`)? attr-dict `:` type($arg) `to` type($res)")
        .verify(|cast| cast.converts(&INTEGERS, &INTEGERS))
    }

    /// Converts a signed integer to a float.
    pub op SIToFP = "llvm.sitofp": Cast { .verify(|cast| cast.converts(&INTEGERS, &FLOATS)) }

    /// Converts an unsigned integer to a float.
    pub op UIToFP = "llvm.uitofp": Cast {
        flag nonNeg;
        .format(WITH_NNEG)
        .verify(|cast| cast.converts(&INTEGERS, &FLOATS))
    }

    /// Converts a float to a signed integer, rounding toward zero.
    pub op FPToSI = "llvm.fptosi": Cast { .verify(|cast| cast.converts(&FLOATS, &INTEGERS)) }

    /// Converts a float to an unsigned integer, rounding toward zero.
    pub op FPToUI = "llvm.fptoui": Cast { .verify(|cast| cast.converts(&FLOATS, &INTEGERS)) }

    /// Widens a float.
    pub op FPExt = "llvm.fpext": Cast { .verify(|cast| cast.converts(&FLOATS, &FLOATS)) }

    /// Narrows a float.
    pub op FPTrunc = "llvm.fptrunc": Cast { .verify(|cast| cast.converts(&FLOATS, &FLOATS)) }
}

impl Cast<'_> {
    /// The types of the operand and of the result.
    #[inline]
    pub fn types(self) -> (Type, Type) {
        (self.type_of(self.arg()), self.type_of(self.res()))
    }

    #[inline]
    fn converts(self, from: &TypeConstraint, to: &TypeConstraint) -> Verdict {
        let (ctx, (source, target)) = (self.ctx(), self.types());
        self.require(from.accepts(ctx, source), format_args!("must take {}", from.description()))?;
        self.require(to.accepts(ctx, target), format_args!("must give {}", to.description()))
    }
}

fn verify_extension(cast: Cast<'_>) -> Verdict {
    cast.converts(&INTEGERS, &INTEGERS)?;
    let (ctx, (source, target)) = (cast.ctx(), cast.types());
    let keeps_shape = match (VectorShape::of(ctx, source), VectorShape::of(ctx, target)) {
        (Some(source), Some(target)) => source.is_as_long_as(target),
        (source, target) => source == target,
    };
    cast.require(keeps_shape, "must keep the number of elements")?;
    let width = |ty| ctx.int_width(scalar_of(ctx, ty));
    cast.require(width(source) < width(target), "must give a wider integer than it takes")
}

fn verify_bitcast(cast: Cast<'_>) -> Verdict {
    cast.converts(&NON_AGGREGATE, &NON_AGGREGATE)?;
    let (ctx, (source, target)) = (cast.ctx(), cast.types());
    let space = |ty| PointerType::of(ctx, scalar_of(ctx, ty)).map(PointerType::address_space);
    match (space(source), space(target)) {
        (None, None) => Ok(()),
        (Some(from), Some(to)) => {
            let keeps_shape = PointerType::is(ctx, source) == PointerType::is(ctx, target);
            cast.require(keeps_shape, "cannot cast between a pointer and a vector of them")?;
            cast.require(from == to, "cannot change the address space; 'llvm.addrspacecast' can")
        }
        _ => Err(cast.error("can cast a pointer only to and from a pointer")),
    }
}

/// Two casts of one kind are one, or none.
fn fold_chain(cast: Cast<'_>) -> Fold {
    let (body, (source, target)) = (cast.body, cast.types());
    if source == target {
        return cast.arg().into();
    }
    let inner =
        Cast::defining(body, cast.arg()).filter(|it| body.info(it.op).id() == body.info(cast.op).id());
    match inner.map(Cast::arg) {
        Some(origin) if body.ty(origin) == target => origin.into(),
        // In a graph region, casts may form a ring.
        Some(origin) if origin != cast.arg() && origin != cast.res() => {
            Fold::update(move |body, op| body.set_operand(op, Cast::ARG, origin))
        }
        _ => Fold::Unchanged,
    }
}

fn zero_extended(cast: Cast<'_>, constant: Option<Attr>) -> Option<Attr> {
    let (ctx, (source, target)) = (cast.ctx(), cast.types());
    Some(ctx.int_attr(target, integer_of(ctx, constant?, source)?.zext(ctx.int_width(target)?)))
}
