//! Atomic updates and fences.

use isopass_ir::def::{AttrConstraint, OpDef, TypeConstraint, Verdict};
use isopass_ir::{Attr, Context, Ident, Type, ops};

use super::AliasSlots;
use crate::llvm::constraints::{
    ACCESS_GROUP_LIST, AGGREGATE, POINTER, SCOPE_LIST, TBAA_LIST, is_pointer, scalar_of,
};
use crate::llvm::{AtomicBinOp, AtomicOrdering, StructType, VectorShape, is_float_type};

pub(super) fn definitions() -> Vec<OpDef> {
    vec![AtomicRmw::definition(), AtomicCmpXchg::definition(), Fence::definition()]
}

pub(super) fn ordering_keyword() -> AttrConstraint {
    AttrConstraint::keyword(AtomicOrdering::cases("ordering"), Type::I64)
}

const EXCHANGEABLE: TypeConstraint =
    TypeConstraint::new("a pointer or a whole machine integer", |ctx, ty| {
        is_pointer(ctx, ty) || (ctx.is_signless_int(ty) && is_atomic_type(ctx, ty))
    });

ops! {
    /// Updates memory in one step, and gives the old value.
    pub op AtomicRmw = "llvm.atomicrmw" {
        prop bin_op as AtomicBinOp: AttrConstraint::keyword(AtomicBinOp::cases("bin_op"), Type::I64);
        operand ptr: POINTER;
        operand val: TypeConstraint::ANY;
        prop ordering as AtomicOrdering: ordering_keyword();
        optional_prop syncscope as Ident: AttrConstraint::STRING;
        optional_prop alignment as u64: AttrConstraint::I64;
        flag volatile_;
        optional_prop access_groups as &'b [Attr]: ACCESS_GROUP_LIST;
        optional_prop alias_scopes as &'b [Attr]: SCOPE_LIST;
        optional_prop noalias_scopes as &'b [Attr]: SCOPE_LIST;
        optional_prop tbaa as &'b [Attr]: TBAA_LIST;
        result res: TypeConstraint::ANY;
        .extension(AliasSlots::starting_at(Self::ACCESS_GROUPS))
        .same_types(["val", "res"])
        .format(
            "(`volatile` $volatile_^)? $bin_op $ptr `,` $val (`syncscope` `(` $syncscope^ `)`)? $ordering \
             attr-dict `:` type($ptr) `,` type($val)"
        )
        .verify(verify_update)
    }

    /// Replaces a value in memory if it is the expected one. It gives the old value, and whether it did.
    pub op AtomicCmpXchg = "llvm.cmpxchg" {
        operand ptr: POINTER;
        operand cmp: EXCHANGEABLE;
        operand val: EXCHANGEABLE;
        prop success_ordering as AtomicOrdering: ordering_keyword();
        prop failure_ordering as AtomicOrdering: ordering_keyword();
        optional_prop syncscope as Ident: AttrConstraint::STRING;
        optional_prop alignment as u64: AttrConstraint::I64;
        flag weak;
        flag volatile_;
        optional_prop access_groups as &'b [Attr]: ACCESS_GROUP_LIST;
        optional_prop alias_scopes as &'b [Attr]: SCOPE_LIST;
        optional_prop noalias_scopes as &'b [Attr]: SCOPE_LIST;
        optional_prop tbaa as &'b [Attr]: TBAA_LIST;
        result res: AGGREGATE;
        .extension(AliasSlots::starting_at(Self::ACCESS_GROUPS))
        .same_types(["cmp", "val"])
        .derived_type("res", "val", |ctx, ty| StructType::try_get(ctx, None, Some(&[ty, Type::I1]), false, false).ok())
        .format(
            "(`weak` $weak^)? (`volatile` $volatile_^)? $ptr `,` $cmp `,` $val \
             (`syncscope` `(` $syncscope^ `)`)? $success_ordering $failure_ordering \
             attr-dict `:` type($ptr) `,` type($val)"
        )
        .verify(|exchange| {
            let on_failure = exchange.failure_ordering();
            exchange.require(is_ordered(exchange.success_ordering()) && is_ordered(on_failure), UNORDERED)?;
            let releases = matches!(on_failure, AtomicOrdering::Release | AtomicOrdering::AcqRel);
            exchange.require(!releases, "cannot release when it fails")
        })
    }

    /// Orders the accesses before it and behind it.
    pub op Fence = "llvm.fence" {
        prop ordering as AtomicOrdering: ordering_keyword();
        optional_prop syncscope as Ident: AttrConstraint::STRING;
        .format("(`syncscope` `(` $syncscope^ `)`)? $ordering attr-dict")
        .verify(|fence| {
            let is_strong = is_ordered(fence.ordering()) && fence.ordering() != AtomicOrdering::Monotonic;
            fence.require(is_strong, "must acquire or release")
        })
    }
}

const UNORDERED: &str = "needs an ordering of at least 'monotonic'";

fn is_ordered(ordering: AtomicOrdering) -> bool {
    !matches!(ordering, AtomicOrdering::NotAtomic | AtomicOrdering::Unordered)
}

/// Whether it is a pointer, or a number whose bytes are a power of two.
pub(super) fn is_atomic_type(ctx: &Context, ty: Type) -> bool {
    let float_width = || is_float_type(ctx, ty).then(|| ctx.float_format(ty).map_or(128, |it| it.width()));
    let width = ctx.int_width(ty).or_else(float_width);
    is_pointer(ctx, ty) || width.is_some_and(|width| width >= 8 && width.is_power_of_two())
}

fn verify_update(update: AtomicRmw<'_>) -> Verdict {
    use AtomicBinOp::{Fadd, Fmax, Fmaximum, Fmin, Fminimum, Fsub, Xchg};
    let (ctx, ty) = (update.ctx(), update.type_of(update.val()));
    let fits = match update.bin_op() {
        Fadd | Fsub | Fmax | Fmin | Fmaximum | Fminimum => {
            is_float_type(ctx, scalar_of(ctx, ty))
                && VectorShape::of(ctx, ty).is_none_or(|it| !it.is_scalable)
        }
        Xchg => is_atomic_type(ctx, ty) && (ctx.int_width(ty).is_none() || ctx.is_signless_int(ty)),
        _ => matches!(ty, Type::I8 | Type::I16 | Type::I32 | Type::I64),
    };
    update.require(fits, format_args!("cannot apply '{}' to this type", update.bin_op().keyword()))?;
    update.require(is_ordered(update.ordering()), UNORDERED)
}
