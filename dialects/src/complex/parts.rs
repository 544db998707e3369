//! Making a complex number from floats, and floats from a complex number.

use isopass_ir::def::Traits;
use isopass_ir::{Attr, Fold, MatchResult, Op, Pattern, Rewriter, ops};

use super::{COMPLEX, FLOAT, NEG, Unary, part_type};
use crate::arith::{self, flags};

ops! {
    /// A complex number with these parts.
    pub op Create = "complex.create" {
        operand real: FLOAT;
        operand imaginary: FLOAT;
        result complex: COMPLEX;
        .derived_type("real", "complex", part_type)
        .derived_type("imaginary", "complex", part_type)
        .pure()
        .format("$real `,` $imaginary attr-dict `:` type($complex)")
        .fold(|create, _| {
            let of_real = Re::defining(create.body, create.real()).map(|real| real.complex());
            let of_imaginary = Im::defining(create.body, create.imaginary()).map(|imaginary| imaginary.complex());
            of_real.filter(|_| of_real == of_imaginary).into()
        })
    }

    /// An op that takes one complex number.
    pub family OfComplex {
        operand complex: COMPLEX;
        prop fastmath as u64: flags::fastmath_attr() = flags::NO_FASTMATH;
        .pure()
        .traits(Traits::ELEMENTWISE)
        .format("$complex (`fastmath` `` $fastmath^)? attr-dict `:` type($complex)")
    }

    /// The real part.
    pub op Re = "complex.re": OfComplex {
        result real: FLOAT;
        .derived_type("real", "complex", part_type)
        .fold(|re, known| fold_part(*re, known[OfComplex::COMPLEX], Create::REAL))
        .pattern(negation_pattern(Create::REAL))
    }

    /// The imaginary part.
    pub op Im = "complex.im": OfComplex {
        result imaginary: FLOAT;
        .derived_type("imaginary", "complex", part_type)
        .fold(|im, known| fold_part(*im, known[OfComplex::COMPLEX], Create::IMAGINARY))
        .pattern(negation_pattern(Create::IMAGINARY))
    }

    /// The distance from zero.
    pub op Abs = "complex.abs": OfComplex {
        result result: FLOAT;
        .derived_type("result", "complex", part_type)
    }

    /// The angle to the positive real axis.
    pub op Angle = "complex.angle": OfComplex {
        result result: FLOAT;
        .derived_type("result", "complex", part_type)
    }
}

/// `part` is the number of an operand of `create`, and so of an element of a constant.
fn fold_part(op: OfComplex<'_>, constant: Option<Attr>, part: usize) -> Fold {
    let of_constant = constant.and_then(|constant| op.ctx().as_array(constant)?.get(part).copied());
    Fold::from(of_constant).or_else(|| {
        Create::defining(op.body, op.complex()).map(|create| op.body.operand(create.op, part)).into()
    })
}

fn negation_pattern(part: usize) -> Pattern {
    Pattern::new("FoldComponentNeg", move |rewriter, op| negate_part(rewriter, op, part))
        .fed_by(OfComplex::COMPLEX, NEG)
}

fn negate_part(rewriter: &mut Rewriter<'_>, op: Op, part: usize) -> MatchResult {
    let negation =
        rewriter.defined_by(OfComplex::new(rewriter, op).complex(), NEG).ok_or("it reads no negation")?;
    let create = Create::defining(rewriter, Unary::new(rewriter, negation).complex())
        .ok_or("the parts are not known")?;
    let value = rewriter.operand(create.op, part);
    let ty = rewriter.ty(value);
    rewriter.build(arith::NEGF).operand(value).result(ty).replace(op);
    Ok(())
}
