//! `dma_start` and `dma_wait`. As in MLIR, their maps are not properties but plain attributes, and those alone tell
//! which operand is which.

use isopass_ir::def::{Effect, Effects, TypeConstraint, Verdict};
use isopass_ir::text::{OpParser, OpPrinter, ParseResult};
use isopass_ir::{AffineMap, Diagnostic, Fold, OpRef, OpSpec, Operands, Type, TypeList, Value, ops};
use smallvec::SmallVec;

use super::access::uncast;
use super::roles::check_roles;
use super::syntax::Subscript;
use crate::memref::Ranked;

const START_MAPS: [&str; 3] = ["src_map", "dst_map", "tag_map"];
const WAIT_MAPS: [&str; 1] = ["tag_map"];

ops! {
    /// Starts to copy elements between affine indices of two memrefs.
    pub op DmaStart = "affine.dma_start" {
        variadic_operand operands: TypeConstraint::ANY;
        .effects_by(|start, report| {
            let kinds = [Effects::READ, Effects::WRITE, Effects::READ | Effects::WRITE];
            let accesses = split(&start, &START_MAPS).map(|(accesses, _)| accesses).unwrap_or_default();
            accesses.iter().zip(kinds).for_each(|(access, kind)| report(Effect::on(access.memref, kind)));
        })
        .syntax(|p, spec| parse(p, spec, &START_MAPS), |p, start| print(p, &start, start.parts()))
        .verify(|start| verify(&start, &START_MAPS, &[1, 3]))
        .fold(|start, _| skip_casts(&start))
    }

    /// Waits for the end of the copy that has the tag at affine indices.
    pub op DmaWait = "affine.dma_wait" {
        variadic_operand operands: TypeConstraint::ANY;
        .effects(Effects::READ | Effects::WRITE)
        .syntax(|p, spec| parse(p, spec, &WAIT_MAPS), |p, wait| print(p, &wait, wait.parts()))
        .verify(|wait| verify(&wait, &WAIT_MAPS, &[1]))
        .fold(|wait, _| skip_casts(&wait))
    }
}

/// One of the places that a DMA op names.
#[derive(Clone)]
#[non_exhaustive]
pub struct DmaAccess<'b> {
    /// The memref.
    pub memref: Value,
    /// The map that gives its indices.
    pub map: &'b AffineMap,
    /// The operands of the map.
    pub indices: Operands<'b>,
}

type Parts<'b> = (SmallVec<[DmaAccess<'b>; 3]>, Operands<'b>);

impl<'b> DmaStart<'b> {
    /// The source, the target and the tag; and the number of elements, perhaps with a stride and a number for each.
    pub fn parts(self) -> Parts<'b> {
        split(&self, &START_MAPS).expect("the op is verified")
    }
}

impl<'b> DmaWait<'b> {
    /// The tag, and the number of elements.
    pub fn parts(self) -> Parts<'b> {
        split(&self, &WAIT_MAPS).expect("the op is verified")
    }
}

fn split<'b>(op: &OpRef<'b>, maps: &[&str]) -> Result<Parts<'b>, Diagnostic> {
    let (mut accesses, mut rest) = (SmallVec::new(), op.body.operands(op.op));
    for name in maps {
        let map = op.body.attr(op.op, name).and_then(|attr| op.ctx().as_affine_map(attr));
        let map = map.ok_or_else(|| op.error(format_args!("needs an affine map as its '{name}'")))?;
        let end = 1 + map.inputs();
        let memref = rest.get(0).filter(|_| rest.len() >= end);
        let memref = memref.ok_or_else(|| op.error(format_args!("has too few operands for its '{name}'")))?;
        accesses.push(DmaAccess { memref, map, indices: rest.slice(1..end) });
        rest = rest.slice(end..);
    }
    Ok((accesses, rest))
}

fn verify(op: &OpRef<'_>, maps: &[&str], allowed_counts: &[usize]) -> Verdict {
    let (accesses, mut counts) = split(op, maps)?;
    for (access, name) in accesses.into_iter().zip(maps) {
        let is_memref = Ranked::new(op.ctx(), op.type_of(access.memref)).is_some();
        op.require(is_memref, format_args!("needs a ranked memref for its '{name}'"))?;
        check_roles(op, u32::MAX, access.indices)?;
    }
    op.require(allowed_counts.contains(&counts.len()), "has the wrong number of operands behind its tag")?;
    op.require(
        counts.all(|count| op.type_of(count) == Type::INDEX),
        "needs indices as its counts and its stride",
    )
}

fn skip_casts(op: &OpRef<'_>) -> Fold {
    let operands = op.body.operands(op.op);
    let bypassed: Vec<Value> =
        operands.clone().map(|value| uncast(op.body, value).unwrap_or(value)).collect();
    if operands.eq(bypassed.iter().copied()) {
        return Fold::Unchanged;
    }
    Fold::update(move |body, op| body.set_operands(op, &bypassed))
}

/// `%a[%i], %b[%j], %tag[0], %count : types`
fn parse(p: &mut OpParser<'_>, spec: &mut OpSpec, maps: &[&str]) -> ParseResult<()> {
    let (ctx, mut subscripts, mut types) = (p.ctx(), Vec::new(), TypeList::new());
    for name in maps {
        let subscript = Subscript::parse(p)?;
        spec.set_attr(ctx, ctx.ident(name), subscript.map);
        subscripts.push(subscript);
        p.expect(b',')?;
    }
    let counts = p.operands()?;
    p.expect(b':')?;
    let start = p.pos();
    p.types(&mut types)?;
    if types.len() != maps.len() {
        return Err(p.error_at(start, format_args!("expected {} memref types", maps.len())));
    }
    for (subscript, ty) in subscripts.iter().zip(types) {
        subscript.resolve(p, ty, spec)?;
    }
    p.resolve_as(&counts, Type::INDEX, spec)
}

fn print(p: &mut OpPrinter<'_>, op: &OpRef<'_>, (accesses, counts): Parts<'_>) {
    for access in &accesses {
        Subscript::print(p, access.memref, access.map, &access.indices.to_vec());
        p.text(",");
    }
    p.text(" ");
    p.values(counts);
    p.text(" : ");
    p.types(accesses.iter().map(|access| op.type_of(access.memref)));
}
