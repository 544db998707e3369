//! Loads, stores and prefetches, whose indices are the results of a map.

use isopass_ir::def::{AttrConstraint, Effects, TypeConstraint, Verdict};
use isopass_ir::text::{OpParser, OpPrinter, ParseResult};
use isopass_ir::{AffineMap, Attr, Body, Context, Fold, OpRef, OpSpec, Operands, Type, TypeKind, Value, ops};

use super::patterns::maps;
use super::roles::check_map;
use super::syntax::Subscript;
use crate::memref::{Cast, Ranked};

const MEMREF: TypeConstraint =
    TypeConstraint::new("a ranked memref", |ctx, ty| Ranked::new(ctx, ty).is_some());
const VECTOR: TypeConstraint = TypeConstraint::new(
    "a vector with at least one dimension",
    |ctx, ty| matches!(ctx.type_kind(ty), TypeKind::Vector { shape, .. } if !shape.is_empty()),
);
const LOCALITY: AttrConstraint = AttrConstraint::of_type("an i32 from 0 to 3", "i32", |ctx, attr| {
    ctx.attr_type(attr) == Some(Type::I32) && matches!(ctx.as_i64(attr), Some(0..=3))
});
/// The slot of the map in all of these ops.
const MAP: usize = 0;

ops! {
    /// Reads the element at affine indices.
    pub op Load = "affine.load" {
        operand memref: MEMREF;
        variadic_operand indices: TypeConstraint::INDEX;
        prop map as &'b AffineMap: AttrConstraint::AFFINE_MAP;
        result result: TypeConstraint::ANY;
        .derived_type("result", "memref", Context::element_type)
        .effect_on("memref", Effects::READ)
        .syntax(|p, spec| parse_load(p, spec, false), |p, load| {
            Subscript::print(p, load.memref(), load.map(), &load.indices().to_vec());
            print_end(p, &load, [load.memref()]);
        })
        .verify(|load| check_subscript(&load, load.memref(), load.map(), load.indices()))
        .fold(|load, _| skip_cast(&load, Load::MEMREF))
        .pattern(maps::simplify(Load::MAP, Load::INDICES))
    }

    /// Writes the element at affine indices.
    pub op Store = "affine.store" {
        operand value: TypeConstraint::ANY;
        operand memref: MEMREF;
        variadic_operand indices: TypeConstraint::INDEX;
        prop map as &'b AffineMap: AttrConstraint::AFFINE_MAP;
        .derived_type("value", "memref", Context::element_type)
        .effect_on("memref", Effects::WRITE)
        .syntax(|p, spec| parse_store(p, spec, false), |p, store| {
            print_stored(p, store.value());
            Subscript::print(p, store.memref(), store.map(), &store.indices().to_vec());
            print_end(p, &store, [store.memref()]);
        })
        .verify(|store| check_subscript(&store, store.memref(), store.map(), store.indices()))
        .fold(|store, _| skip_cast(&store, Store::MEMREF))
        .pattern(maps::simplify(Store::MAP, Store::INDICES))
    }

    /// Reads a vector that starts at affine indices.
    pub op VectorLoad = "affine.vector_load" {
        operand memref: MEMREF;
        variadic_operand indices: TypeConstraint::INDEX;
        prop map as &'b AffineMap: AttrConstraint::AFFINE_MAP;
        result result: VECTOR;
        .effect_on("memref", Effects::READ)
        .syntax(|p, spec| parse_load(p, spec, true), |p, load| {
            Subscript::print(p, load.memref(), load.map(), &load.indices().to_vec());
            print_end(p, &load, [load.memref(), load.result()]);
        })
        .verify(|load| {
            check_subscript(&load, load.memref(), load.map(), load.indices())?;
            check_elements(&load, load.memref(), load.result())
        })
        .pattern(maps::simplify(VectorLoad::MAP, VectorLoad::INDICES))
    }

    /// Writes a vector that starts at affine indices.
    pub op VectorStore = "affine.vector_store" {
        operand value: VECTOR;
        operand memref: MEMREF;
        variadic_operand indices: TypeConstraint::INDEX;
        prop map as &'b AffineMap: AttrConstraint::AFFINE_MAP;
        .effect_on("memref", Effects::WRITE)
        .syntax(|p, spec| parse_store(p, spec, true), |p, store| {
            print_stored(p, store.value());
            Subscript::print(p, store.memref(), store.map(), &store.indices().to_vec());
            print_end(p, &store, [store.memref(), store.value()]);
        })
        .verify(|store| {
            check_subscript(&store, store.memref(), store.map(), store.indices())?;
            check_elements(&store, store.memref(), store.value())
        })
        .pattern(maps::simplify(VectorStore::MAP, VectorStore::INDICES))
    }

    /// Brings the element at affine indices into a cache.
    pub op Prefetch = "affine.prefetch" {
        operand memref: MEMREF;
        variadic_operand indices: TypeConstraint::INDEX;
        prop map as &'b AffineMap: AttrConstraint::AFFINE_MAP;
        prop isWrite as bool: AttrConstraint::BOOL;
        prop localityHint: LOCALITY;
        prop isDataCache as bool: AttrConstraint::BOOL;
        .effect_on("memref", Effects::WRITE)
        .syntax(parse_prefetch, print_prefetch)
        .verify(|prefetch| check_subscript(&prefetch, prefetch.memref(), prefetch.map(), prefetch.indices()))
        .fold(|prefetch, _| skip_cast(&prefetch, Prefetch::MEMREF))
        .pattern(maps::simplify(Prefetch::MAP, Prefetch::INDICES))
    }
}

fn check_subscript(op: &OpRef<'_>, memref: Value, map: &AffineMap, indices: Operands<'_>) -> Verdict {
    let (rank, given) = (Ranked::of(op.body, memref).shape.len(), map.results().len());
    op.require(rank == given, format_args!("has {given} indices for a memref of rank {rank}"))?;
    check_map(op, map, indices)
}

fn check_elements(op: &OpRef<'_>, memref: Value, vector: Value) -> Verdict {
    let [stored, moved] = [memref, vector].map(|value| op.ctx().element_type(op.type_of(value)));
    op.require(stored == moved, "needs one element type for its memref and its vector")
}

/// The ranked memref that a value is a cast of.
pub(super) fn uncast(body: &Body, value: Value) -> Option<Value> {
    let source = Cast::defining(body, value)?.source();
    (source != value && Ranked::new(body.ctx(), body.ty(source)).is_some()).then_some(source)
}

fn skip_cast(op: &OpRef<'_>, operand: usize) -> Fold {
    let source = uncast(op.body, op.body.operand(op.op, operand));
    source.map(|source| Fold::update(move |body, op| body.set_operand(op, operand, source))).into()
}

/// Parses `{attrs} : memref` and, for a vector, `, vector`. It gives the memref's type and that of what is moved.
fn parse_end(p: &mut OpParser<'_>, spec: &mut OpSpec, is_vector: bool) -> ParseResult<(Type, Type)> {
    p.attr_dict(spec)?;
    p.expect(b':')?;
    let (start, memref) = (p.pos(), p.ty()?);
    let ranked =
        Ranked::new(p.ctx(), memref).ok_or_else(|| p.error_at(start, "expected a ranked memref type"))?;
    if !is_vector {
        return Ok((memref, ranked.element));
    }
    p.expect(b',')?;
    Ok((memref, p.ty()?))
}

fn print_end(p: &mut OpPrinter<'_>, op: &OpRef<'_>, typed: impl IntoIterator<Item = Value>) {
    p.attr_dict(op.op, &["map"]);
    p.text(" : ");
    p.types(typed.into_iter().map(|value| op.type_of(value)));
}

fn parse_load(p: &mut OpParser<'_>, spec: &mut OpSpec, is_vector: bool) -> ParseResult<()> {
    let subscript = Subscript::parse(p)?;
    spec.set_prop(MAP, subscript.map);
    let (memref, loaded) = parse_end(p, spec, is_vector)?;
    spec.results.push(loaded);
    subscript.resolve(p, memref, spec)
}

fn parse_store(p: &mut OpParser<'_>, spec: &mut OpSpec, is_vector: bool) -> ParseResult<()> {
    let value = p.operand()?;
    p.expect(b',')?;
    let subscript = Subscript::parse(p)?;
    spec.set_prop(MAP, subscript.map);
    let (memref, stored) = parse_end(p, spec, is_vector)?;
    p.resolve_as(&[value], stored, spec)?;
    subscript.resolve(p, memref, spec)
}

fn print_stored(p: &mut OpPrinter<'_>, value: Value) {
    p.text(" ");
    p.value(value);
    p.text(",");
}

/// `%memref[%i], read, locality<3>, data {attrs} : type`
fn parse_prefetch(p: &mut OpParser<'_>, spec: &mut OpSpec) -> ParseResult<()> {
    let choice = |p: &mut OpParser<'_>, yes: &str, no: &str| {
        p.expect(b',')?;
        let word = [yes, no].into_iter().find(|word| p.eat_keyword(word));
        word.map(|word| Attr::from_bool(word == yes))
            .ok_or_else(|| p.expected(format_args!("'{yes}' or '{no}'")))
    };
    let subscript = Subscript::parse(p)?;
    spec.set_prop(Prefetch::MAP, subscript.map);
    spec.set_prop(Prefetch::IS_WRITE, choice(p, "write", "read")?);
    p.expect(b',')?;
    p.expect_keyword("locality")?;
    p.expect(b'<')?;
    spec.set_prop(Prefetch::LOCALITY_HINT, p.attr_of_type(Type::I32)?);
    p.expect(b'>')?;
    spec.set_prop(Prefetch::IS_DATA_CACHE, choice(p, "data", "instr")?);
    let (memref, _) = parse_end(p, spec, false)?;
    subscript.resolve(p, memref, spec)
}

fn print_prefetch(p: &mut OpPrinter<'_>, prefetch: Prefetch<'_>) {
    Subscript::print(p, prefetch.memref(), prefetch.map(), &prefetch.indices().to_vec());
    p.text(if prefetch.is_write() { ", write, locality<" } else { ", read, locality<" });
    p.attr_without_type(prefetch.locality_hint());
    p.text(if prefetch.is_data_cache() { ">, data" } else { ">, instr" });
    p.attr_dict(prefetch.op, &["map", "isWrite", "localityHint", "isDataCache"]);
    p.text(" : ");
    p.ty(prefetch.type_of(prefetch.memref()));
}
