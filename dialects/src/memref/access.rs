//! `load`, `store`, `prefetch` and `copy`.

use isopass_ir::def::{AttrConstraint, Effects, OpDef, Traits, TypeConstraint, Verdict};
use isopass_ir::text::{OpParser, OpPrinter, ParseResult};
use isopass_ir::{
    Attr, Fold, MatchResult, Op, OpRef, OpSpec, Operands, Pattern, Rewriter, Type, Value, ensure, ops,
};

use super::Ranked;
use super::cast::{more_static, read_from, skip_cast};
use super::constraints::{MEMREF, RANKED, element, int_of, power_of_two_i64};
use super::slots;
use super::syntax::{Access, parse_memref_type, print_access};
use crate::shaped::all_compatible;

const LOCALITY: AttrConstraint = AttrConstraint::new("an i32 from 0 to 3", |ctx, attr| {
    matches!(int_of(ctx, attr, Type::I32), Some(0..=3))
});

ops! {
    /// Reads an element.
    pub op Load = "memref.load" {
        operand memref: RANKED;
        variadic_operand indices: TypeConstraint::INDEX;
        optional_prop nontemporal as bool: AttrConstraint::BOOL = "false";
        optional_prop alignment as i64: power_of_two_i64();
        result result: TypeConstraint::ANY;
        .extension(slots::LOAD)
        .derived_type("result", "memref", element)
        .effect_on("memref", Effects::READ)
        .traits(Traits::SELF_CONTAINED)
        .format("$memref `[` $indices `]` attr-dict `:` type($memref)")
        .verify(|load| check_indices(&load, load.memref(), load.indices()))
        .fold(|load, _| skip_cast(&load, Load::MEMREF))
        .pattern(crate::bufferization::memref_load_pattern())
    }

    /// Writes an element.
    pub op Store = "memref.store" {
        operand value: TypeConstraint::ANY;
        operand memref: RANKED;
        variadic_operand indices: TypeConstraint::INDEX;
        optional_prop nontemporal as bool: AttrConstraint::BOOL = "false";
        optional_prop alignment as i64: power_of_two_i64();
        .extension(slots::STORE)
        .derived_type("value", "memref", element)
        .effect_on("memref", Effects::WRITE)
        .traits(Traits::SELF_CONTAINED)
        .format("$value `,` $memref `[` $indices `]` attr-dict `:` type($memref)")
        .verify(|store| check_indices(&store, store.memref(), store.indices()))
        .fold(|store, _| skip_cast(&store, Store::MEMREF))
    }

    /// Brings an element into a cache.
    pub op Prefetch = "memref.prefetch" {
        operand memref: RANKED;
        variadic_operand indices: TypeConstraint::INDEX;
        prop isWrite as bool: AttrConstraint::BOOL;
        prop localityHint: LOCALITY;
        prop isDataCache as bool: AttrConstraint::BOOL;
        .effect_on("memref", Effects::WRITE)
        .syntax(parse_prefetch, print_prefetch)
        .verify(|prefetch| check_indices(&prefetch, prefetch.memref(), prefetch.indices()))
        .fold(|prefetch, _| skip_cast(&prefetch, Prefetch::MEMREF))
    }

    /// Copies all elements of one memref to another.
    pub op Copy = "memref.copy" {
        operand source: MEMREF;
        operand target: MEMREF;
        .effect_on("source", Effects::READ)
        .effect_on("target", Effects::WRITE)
        .traits(Traits::SAME_SHAPE)
        .format("$source `,` $target attr-dict `:` type($source) `to` type($target)")
        .verify(verify_copy)
        .fold(|copy, _| fold_copy(copy))
        .pattern(Pattern::new("FoldEmptyCopy", erase_empty_copy))
        .pattern(Pattern::new("FoldSelfCopy", erase_self_copy))
    }
}

pub(super) fn ops() -> [OpDef; 4] {
    [Load::definition(), Store::definition(), Prefetch::definition(), Copy::definition()]
}

/// Checks that there is an index for each dimension of the memref.
#[inline]
pub(super) fn check_indices(op: &OpRef<'_>, memref: Value, indices: Operands<'_>) -> Verdict {
    match (Ranked::of(op.body, memref).shape.len(), indices.len()) {
        (rank, given) if rank == given => Ok(()),
        (rank, given) => Err(op.error(format_args!("has {given} indices for a memref of rank {rank}"))),
    }
}

/// `%memref[%i], read, locality<3>, data {attrs} : type`
fn parse_prefetch(p: &mut OpParser<'_>, spec: &mut OpSpec) -> ParseResult<()> {
    let choice = |p: &mut OpParser<'_>, yes: &str, no: &str| {
        p.expect(b',')?;
        let word = [yes, no].into_iter().find(|word| p.eat_keyword(word));
        word.map(|word| Attr::from_bool(word == yes))
            .ok_or_else(|| p.expected(format_args!("'{yes}' or '{no}'")))
    };
    let access = Access::parse(p)?;
    spec.set_prop(Prefetch::IS_WRITE, choice(p, "write", "read")?);
    p.expect(b',')?;
    p.expect_keyword("locality")?;
    p.expect(b'<')?;
    spec.set_prop(Prefetch::LOCALITY_HINT, p.attr_of_type(Type::I32)?);
    p.expect(b'>')?;
    spec.set_prop(Prefetch::IS_DATA_CACHE, choice(p, "data", "instr")?);
    p.attr_dict(spec)?;
    p.expect(b':')?;
    let ty = parse_memref_type(p)?;
    access.resolve(p, ty, spec)
}

fn print_prefetch(p: &mut OpPrinter<'_>, prefetch: Prefetch<'_>) {
    print_access(p, prefetch.memref(), prefetch.indices());
    p.text(if prefetch.is_write() { ", write, locality<" } else { ", read, locality<" });
    p.attr_without_type(prefetch.locality_hint());
    p.text(if prefetch.is_data_cache() { ">, data" } else { ">, instr" });
    p.attr_dict(prefetch.op, &["isWrite", "localityHint", "isDataCache"]);
    p.text(" : ");
    p.ty(prefetch.type_of(prefetch.memref()));
}

fn verify_copy(copy: Copy<'_>) -> Verdict {
    let [from, to] =
        [copy.source(), copy.target()].map(|memref| copy.ctx().element_type(copy.type_of(memref)));
    copy.require(from == to, "needs one element type for its source and its target")
}

/// Looks through a cast on one side, unless that shows a shape which contradicts the other side's.
fn fold_copy(copy: Copy<'_>) -> Fold {
    let shape = |memref| copy.ctx().shape(copy.type_of(memref));
    let bypass = |operand, memref, other| {
        let original = more_static(copy.body, memref)?;
        let fits = shape(original).zip(shape(other)).is_none_or(|(a, b)| all_compatible(a, b));
        fits.then(|| read_from(&copy, operand, original))
    };
    let (source, target) = (copy.source(), copy.target());
    bypass(Copy::SOURCE, source, target).or_else(|| bypass(Copy::TARGET, target, source)).into()
}

fn erase_empty_copy(rewriter: &mut Rewriter<'_>, op: Op) -> MatchResult {
    let is_empty = |ty| rewriter.ctx().shape(ty).is_some_and(|shape| shape.contains(&0));
    ensure(rewriter.operand_types(op).any(is_empty), "there may be elements to copy")?;
    rewriter.erase_op(op);
    Ok(())
}

fn erase_self_copy(rewriter: &mut Rewriter<'_>, op: Op) -> MatchResult {
    let copy = Copy::new(rewriter, op);
    ensure(copy.source() == copy.target(), "the source is not the target")?;
    rewriter.erase_op(op);
    Ok(())
}
