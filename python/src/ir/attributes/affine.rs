//! The kinds and parts of affine expressions, and the attributes that hold them.

use isopass::ir::limits::MAX_AFFINE_DEPTH;
use isopass::ir::{
    self, AffineConstraint, AffineExpr, AffineKind, AffineMap, AffineOp, AttrKind, IntegerSet,
};
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;
use pyo3::types::PyTuple;

use crate::ir::atom::{Part, Parts};
use crate::ir::context::Context;

const OPERATORS: [(AffineOp, &str); 5] = [
    (AffineOp::Add, "affine.binary.add"),
    (AffineOp::Mul, "affine.binary.mul"),
    (AffineOp::Mod, "affine.binary.mod"),
    (AffineOp::FloorDiv, "affine.binary.floordiv"),
    (AffineOp::CeilDiv, "affine.binary.ceildiv"),
];

pub(crate) fn kind(expr: &AffineExpr) -> &'static str {
    match expr.kind() {
        AffineKind::Dim(_) => "affine.dim",
        AffineKind::Symbol(_) => "affine.symbol",
        AffineKind::Constant(_) => "affine.constant",
        AffineKind::Binary(op, ..) => {
            OPERATORS.iter().find(|known| known.0 == op).map_or("affine", |known| known.1)
        }
    }
}

pub(crate) fn parts<'py>(context: &Bound<'py, Context>, expr: &AffineExpr) -> PyResult<Bound<'py, PyTuple>> {
    match expr.kind() {
        AffineKind::Dim(position) | AffineKind::Symbol(position) => (position,).into_pyobject(context.py()),
        AffineKind::Constant(value) => (value,).into_pyobject(context.py()),
        AffineKind::Binary(_, lhs, rhs) => {
            (lhs.write(context)?, rhs.write(context)?).into_pyobject(context.py())
        }
    }
}

pub(crate) fn make(kind: &str, parts: &Parts<'_, '_>) -> PyResult<AffineExpr> {
    let expr = match kind {
        "dim" => AffineExpr::dim(parts.plain(0)?),
        "symbol" => AffineExpr::symbol(parts.plain(0)?),
        "constant" => AffineExpr::constant(parts.plain(0)?),
        _ => {
            let operator = OPERATORS.iter().find(|known| known.1.strip_prefix("affine.") == Some(kind));
            AffineExpr::binary(operator.ok_or_else(|| parts.unknown(kind))?.0, &parts.get(0)?, &parts.get(1)?)
        }
    };
    if expr.depth() > MAX_AFFINE_DEPTH {
        return Err(PyValueError::new_err(format!(
            "an affine expression is at most {MAX_AFFINE_DEPTH} operators deep"
        )));
    }
    Ok(expr)
}

/// The printer knows expressions only as the results of maps.
pub(crate) fn text(ctx: &ir::Context, expr: &AffineExpr) -> String {
    let map = ctx.intern_attr(AttrKind::AffineMap(Box::new(AffineMap::new(0, 0, vec![expr.clone()]))));
    let text = ctx.attr_to_string(map);
    text["affine_map<() -> (".len()..text.len() - ")>".len()].to_owned()
}

pub(crate) fn make_map(parts: &Parts<'_, '_>) -> PyResult<AttrKind> {
    Ok(AttrKind::AffineMap(Box::new(AffineMap::new(parts.plain(0)?, parts.plain(1)?, parts.all(2)?))))
}

pub(crate) fn make_set(parts: &Parts<'_, '_>) -> PyResult<AttrKind> {
    let (exprs, equalities): (Vec<AffineExpr>, Vec<bool>) = (parts.all(2)?, parts.plain(3)?);
    let constraints = exprs.into_iter().zip(equalities).map(|(expr, is_equality)| {
        if is_equality { AffineConstraint::Zero(expr) } else { AffineConstraint::NonNegative(expr) }
    });
    Ok(AttrKind::IntegerSet(Box::new(IntegerSet::new(
        parts.plain(0)?,
        parts.plain(1)?,
        constraints.collect(),
    ))))
}

pub(crate) fn set_parts<'py>(
    context: &Bound<'py, Context>,
    set: &IntegerSet,
) -> PyResult<Bound<'py, PyTuple>> {
    let constraints = set.constraints().iter().map(|constraint| match constraint {
        AffineConstraint::Zero(expr) => Ok((expr.write(context)?, true)),
        AffineConstraint::NonNegative(expr) => Ok((expr.write(context)?, false)),
    });
    (set.dims(), set.symbols(), constraints.collect::<PyResult<Vec<_>>>()?).into_pyobject(context.py())
}
