//! Checks of what an op's traits promise.

use super::symbols;
use crate::definition::layout::Layout;
use crate::definition::{OpDef, Traits};
use crate::diagnostic::Verdict;
use crate::{Body, DYNAMIC, Op, Type, TypeKind};

#[inline(always)]
pub(super) fn check_structure(body: &Body, op: Op, def: &OpDef, layout: &Layout) -> Verdict {
    if def.has_structure() { check_blocks_and_place(body, op, layout) } else { Ok(()) }
}

/// The checks that look at the op's surroundings, which the root of a body cannot see.
pub(super) fn check_place(body: &Body, op: Op) -> Verdict {
    let Some(def) = body.info(op).def.as_ref().filter(|_| op != body.root()) else { return Ok(()) };
    let parent = body.parent_op(op);
    if !def.parents.is_empty()
        && !parent.is_some_and(|parent| def.parents.iter().any(|name| name == body.op_name(parent)))
    {
        return Err(body.op_error(op, format_args!("must lie directly in: {}", def.parents.join(", "))));
    }
    if def.traits.contains(Traits::TERMINATOR) && body.next_op(op).is_some() {
        return Err(body.op_error(op, "is a terminator, so it must end its block"));
    }
    let outside_table = parent.is_some_and(|parent| !body.info(parent).might_have(Traits::SYMBOL_TABLE));
    if def.traits.contains(Traits::SYMBOL) && outside_table && body.declared_name(op).is_some() {
        return Err(body.op_error(op, "is a symbol, so its parent must be a symbol table"));
    }
    Ok(())
}

#[inline(never)]
fn check_blocks_and_place(body: &Body, op: Op, layout: &Layout) -> Verdict {
    let traits = body.info(op).traits();
    check_place(body, op)?;
    for (number, &region) in body.regions(op).iter().enumerate() {
        let Some(entry) = body.entry_block(region) else { continue };
        let last = body.last_op(entry).map(|last| body.info(last).id());
        let problem = match layout.implicit_terminator {
            _ if traits.contains(Traits::SINGLE_BLOCK) && body.next_block(entry).is_some() => {
                "at most one block".into()
            }
            _ if traits.contains(Traits::NO_REGION_ARGUMENTS) && !body.args(entry).is_empty() => {
                "no arguments".into()
            }
            Some(wanted) if last != Some(wanted) => {
                format!("'{}' at the end", body.ctx().op_info(wanted).name())
            }
            _ if last.is_none()
                && traits & (Traits::SINGLE_BLOCK | Traits::NO_TERMINATOR) == Traits::SINGLE_BLOCK =>
            {
                "a terminator".into()
            }
            _ => continue,
        };
        return Err(body.op_error(op, format_args!("needs {problem} in region #{number}")));
    }
    if traits.contains(Traits::SYMBOL) {
        symbols::check_symbol(body, op)?;
    }
    if traits.contains(Traits::FUNCTION) { symbols::check_function(body, op) } else { Ok(()) }
}

/// Whether the op's types differ only as far as [`Traits::COMPATIBLE_OPERANDS`] lets them.
#[cold]
pub(super) fn has_compatible_operands(body: &Body, op: Op) -> bool {
    let Some(first) = body.operand_types(op).next() else { return false };
    let ctx = body.ctx();
    let goes_with_first = |ty| match (ctx.type_kind(first), ctx.type_kind(ty)) {
        (TypeKind::Tensor { shape, encoding, .. }, TypeKind::Tensor { shape: other, encoding: its, .. }) => {
            sizes_fit(shape, other) && (encoding.is_none() || encoding == its)
        }
        (TypeKind::Tensor { .. }, TypeKind::UnrankedTensor { .. })
        | (TypeKind::UnrankedTensor { .. }, TypeKind::Tensor { .. }) => {
            !body.has_traits(op, Traits::ELEMENTWISE)
        }
        _ => ty == first,
    };
    body.has_traits(op, Traits::COMPATIBLE_OPERANDS)
        && body.result_types(op).all(|ty| ty == first)
        && body
            .operand_types(op)
            .all(|ty| ctx.element_type(ty) == ctx.element_type(first) && goes_with_first(ty))
}

fn sizes_fit(a: &[i64], b: &[i64]) -> bool {
    a.len() == b.len() && a.iter().zip(b).all(|(&a, &b)| a == b || a == DYNAMIC || b == DYNAMIC)
}

#[inline(always)]
pub(super) fn check_shapes(body: &Body, op: Op) -> Verdict {
    let has_rule = body.info(op).traits().intersects(Traits::ELEMENTWISE | Traits::SAME_SHAPE);
    if has_rule { check_ruled_shapes(body, op) } else { Ok(()) }
}

fn check_ruled_shapes(body: &Body, op: Op) -> Verdict {
    let ctx = body.ctx();
    let shaped = |ty: &Type| ctx.element_type(*ty).is_some();
    let all = || body.operand_types(op).chain(body.result_types(op));
    if body.has_traits(op, Traits::SAME_SHAPE) && all().any(|ty| shaped(&ty)) && !all().all(|ty| shaped(&ty))
    {
        return Err(body.op_error(op, "needs one shape for all operands and results"));
    }
    let is_vector = |ty: Type| matches!(ctx.type_kind(ty), TypeKind::Vector { .. });
    let mapped = |ty: &Type| ctx.scalar_type(*ty) != *ty;
    if body.has_traits(op, Traits::ELEMENTWISE) && all().any(|ty| mapped(&ty)) {
        if !body.operand_types(op).any(|ty| mapped(&ty)) || !body.result_types(op).all(|ty| mapped(&ty)) {
            return Err(body.op_error(
                op,
                "works element by element, so its results are scalars only if all operands are",
            ));
        }
        if all().any(is_vector) && !all().filter(mapped).all(is_vector) {
            return Err(body.op_error(op, "works element by element, so it cannot mix vectors and tensors"));
        }
    } else if !body.has_traits(op, Traits::SAME_SHAPE) {
        return Ok(());
    }
    let scalable = |ty: Type| match ctx.type_kind(ty) {
        TypeKind::Vector { scalable, .. } if scalable.contains(&true) => &scalable[..],
        _ => &[],
    };
    let compatible = |a: Type, b: Type| match (ctx.shape(a), ctx.shape(b)) {
        (Some(x), Some(y)) => sizes_fit(x, y) && scalable(a) == scalable(b),
        _ => true,
    };
    let mut distinct: Vec<Type> = Vec::new();
    for ty in all().filter(shaped) {
        if !distinct.iter().all(|&other| compatible(ty, other)) {
            return Err(body.op_error(op, "needs one shape for all operands and results"));
        }
        distinct.extend(Some(ty).filter(|ty| !distinct.contains(ty)));
    }
    Ok(())
}
