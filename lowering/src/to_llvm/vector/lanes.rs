//! Single elements and rows of a vector.

use isopass_dialects::llvm::{self, VectorShape};
use isopass_dialects::vector::{Broadcast, Extract, Insert, POISON_INDEX, ToElements, Vector};
use isopass_ir::{MatchResult, Mixed, NoMatch, Op, Rewriter, Shape, Type, Value, ensure};
use isopass_passes::conversion::Converter;

use super::ensure_row;
use crate::to_llvm::{LlvmTypes, emit};
use crate::vector::{ensure_few_elements, ensure_few_rows, positions};

/// A position in a converted vector.
struct Place {
    /// In the arrays of rows.
    outer: Shape,
    /// In the row, if the position goes that far.
    lane: Option<Value>,
}

impl Place {
    fn new(cx: &mut Converter<'_>, vector: Value, position: &[Mixed]) -> Result<Self, NoMatch> {
        let rank = Vector::of(cx, vector).rank();
        let (outer, lane) = position.split_at(position.len().min(rank.saturating_sub(1)));
        ensure(outer.iter().all(|index| index.value().is_none()), "LLVM cannot pick a row by a variable")?;
        let lane = match lane.first().copied().or((rank == 0).then_some(Mixed::Static(0))) {
            None => None,
            Some(Mixed::Static(index)) => Some(emit::integer(cx, Type::I64, index)),
            Some(index) => Some(cx.converted(index.value().expect("it is not static"))?),
        };
        Ok(Self { outer: outer.iter().map(|index| index.number()).collect(), lane })
    }

    fn part_of(&self, rewriter: &mut Rewriter<'_>, whole: Value) -> Value {
        if self.outer.is_empty() { whole } else { emit::extract(rewriter, whole, &self.outer) }
    }
}

pub(super) fn convert_extract(cx: &mut Converter<'_>, _: &LlvmTypes, op: Op) -> MatchResult {
    let this = Extract::new(cx, op);
    let (source, position) = (this.source(), this.position());
    let (ty, whole) = (cx.converted_type(cx.ty(this.result()))?, cx.converted(source)?);
    if position.contains(&Mixed::Static(POISON_INDEX)) {
        return replace_with_poison(cx, op, ty);
    }
    let place = Place::new(cx, source, &position)?;
    let mut part = place.part_of(cx, whole);
    if let Some(lane) = place.lane {
        part = element_at(cx, part, lane);
    }
    // A scalar and a row of one element may stand for each other.
    if cx.ty(part) != ty {
        part = if VectorShape::of(cx.ctx(), ty).is_some() {
            row_of(cx, ty, &[part])
        } else {
            element(cx, part, 0)
        };
    }
    cx.replace_converted(op, &[part]);
    Ok(())
}

pub(super) fn convert_insert(cx: &mut Converter<'_>, _: &LlvmTypes, op: Op) -> MatchResult {
    let this = Insert::new(cx, op);
    let (value, dest, position) = (this.value_to_store(), this.dest(), this.position());
    let (mut part, whole) = (cx.converted(value)?, cx.converted(dest)?);
    if position.contains(&Mixed::Static(POISON_INDEX)) {
        return replace_with_poison(cx, op, cx.ty(whole));
    }
    let place = Place::new(cx, dest, &position)?;
    if let Some(lane) = place.lane {
        let row = place.part_of(cx, whole);
        part = with_element_at(cx, row, part, lane);
    }
    let result = if place.outer.is_empty() { part } else { emit::insert(cx, whole, part, &place.outer) };
    cx.replace_converted(op, &[result]);
    Ok(())
}

fn replace_with_poison(cx: &mut Converter<'_>, op: Op, ty: Type) -> MatchResult {
    let poison = emit::poison(cx, ty);
    cx.replace_converted(op, &[poison]);
    Ok(())
}

pub(super) fn convert_broadcast(cx: &mut Converter<'_>, _: &LlvmTypes, op: Op) -> MatchResult {
    let this = Broadcast::new(cx, op);
    let (source, result) = (this.source(), Vector::of(cx, this.vector()));
    ensure(cx.ty(source) == result.element, "it repeats a vector")?;
    let (outer, last) = result.dims.split_at(result.rank().saturating_sub(1));
    ensure_few_rows(outer)?;
    ensure_few_elements(last)?;
    let (ty, scalar) = (cx.converted_type(cx.ty(this.vector()))?, cx.converted(source)?);
    let row_type = llvm::type_at(cx.ctx(), ty, &Shape::from_elem(0, outer.len())).unwrap_or(ty);
    let mut value = splat(cx, row_type, scalar);
    if !outer.is_empty() {
        let (row, empty) = (value, emit::poison(cx, ty));
        value = positions(outer).fold(empty, |whole, position| emit::insert(cx, whole, row, &position));
    }
    cx.replace_converted(op, &[value]);
    Ok(())
}

pub(super) fn convert_from_elements(cx: &mut Converter<'_>, _: &LlvmTypes, op: Op) -> MatchResult {
    ensure_row(cx, cx.result(op, 0))?;
    let (ty, elements) = (cx.converted_type(cx.ty(cx.result(op, 0)))?, cx.converted_operands(op)?);
    let row = row_of(cx, ty, &elements);
    cx.replace_converted(op, &[row]);
    Ok(())
}

pub(super) fn convert_to_elements(cx: &mut Converter<'_>, _: &LlvmTypes, op: Op) -> MatchResult {
    let source = ToElements::new(cx, op).source();
    ensure_row(cx, source)?;
    let row = cx.converted(source)?;
    for (result, lane) in cx.results(op).zip(0..) {
        if cx.is_used(result) {
            let value = element(cx, row, lane);
            cx.replace_value(result, &[value]);
        }
    }
    cx.erase_op(op);
    Ok(())
}

fn shape_of(rewriter: &Rewriter<'_>, ty: Type) -> VectorShape {
    VectorShape::of(rewriter.ctx(), ty).expect("a row is a vector of LLVM")
}

fn element_at(rewriter: &mut Rewriter<'_>, row: Value, lane: Value) -> Value {
    let ty = shape_of(rewriter, rewriter.ty(row)).element;
    llvm::ExtractElement::build(rewriter, row, lane).result(ty).value()
}

fn with_element_at(rewriter: &mut Rewriter<'_>, row: Value, element: Value, lane: Value) -> Value {
    let ty = rewriter.ty(row);
    llvm::InsertElement::build(rewriter, row, element, lane).result(ty).value()
}

pub(super) fn element(rewriter: &mut Rewriter<'_>, row: Value, lane: i64) -> Value {
    let lane = emit::integer(rewriter, Type::I64, lane);
    element_at(rewriter, row, lane)
}

/// A row that starts with these elements.
pub(super) fn row_of(rewriter: &mut Rewriter<'_>, ty: Type, elements: &[Value]) -> Value {
    let empty = emit::poison(rewriter, ty);
    elements.iter().zip(0..).fold(empty, |row, (&element, lane)| {
        let lane = emit::integer(rewriter, Type::I64, lane);
        with_element_at(rewriter, row, element, lane)
    })
}

pub(super) fn splat(rewriter: &mut Rewriter<'_>, ty: Type, scalar: Value) -> Value {
    let (first, shape) = (row_of(rewriter, ty, &[scalar]), shape_of(rewriter, ty));
    if shape.len == 1 && !shape.is_scalable {
        return first;
    }
    shuffle(rewriter, [first; 2], (0..shape.len).map(|_| 0))
}

/// The elements that `picks` numbers, in two rows of one type laid end to end.
pub(super) fn shuffle(
    rewriter: &mut Rewriter<'_>,
    [first, second]: [Value; 2],
    picks: impl Iterator<Item = i64>,
) -> Value {
    let picks: Vec<i32> = picks.map(|pick| pick as i32).collect();
    let mut shape = shape_of(rewriter, rewriter.ty(first));
    shape.len = picks.len() as i64;
    let (ty, picks) = (shape.to_type(rewriter.ctx()), rewriter.ctx().i32_array_attr(&picks));
    let shuffle = rewriter.build(llvm::ShuffleVector::KEY).operand(first).operand(second);
    shuffle.prop(llvm::ShuffleVector::MASK, picks).result(ty).value()
}
