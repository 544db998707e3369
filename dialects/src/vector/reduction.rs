//! `reduction`, `multi_reduction` and `scan`.

use isopass_ir::def::{AttrConstraint, TypeConstraint, Verdict};
use isopass_ir::{Body, InsertPoint, MatchResult, Op, Pattern, Rewriter, Shape, Type, Value, ensure, ops};

use super::kinds::kind_attr;
use super::types::{
    Dimension, Dimensions, NON_0D, VECTOR, Vector, check_same_element, vector_or_scalar_type, vector_type,
};
use super::{CombiningKind, Mask, Maskable, ShapeCast, extract};
use crate::arith::flags::{NO_FASTMATH, fastmath_attr};
use crate::arith::{self, Binary, FloatBinary};

ops! {
    /// Combines all elements of a row, and an accumulator if it has one, into a scalar.
    pub op Reduction = "vector.reduction" {
        prop kind as CombiningKind: kind_attr();
        operand vector: VECTOR;
        optional_operand acc: TypeConstraint::ANY;
        prop fastmath as u64: fastmath_attr() = NO_FASTMATH;
        result dest: TypeConstraint::ANY;
        .same_types(["dest", "acc"])
        .pure()
        .extension(Maskable {
            mask_dims: |body, op| Vector::of(body, Reduction::new(body, op).vector()).dims,
            takes_passthru: false,
        })
        .format(
            "$kind `,` $vector (`,` $acc^)? (`fastmath` `` $fastmath^)? attr-dict `:` \
             type($vector) `into` type($dest)",
        )
        .verify(verify_reduction)
        .pattern(Pattern::new("ElideSingleElementReduction", reduce_one_element))
    }

    /// Combines the elements along some dimensions with an accumulator.
    pub op MultiReduction = "vector.multi_reduction" {
        prop kind as CombiningKind: kind_attr();
        operand source: NON_0D;
        operand acc: TypeConstraint::ANY;
        prop reduction_dims as Shape: AttrConstraint::I64_ARRAY;
        result dest: TypeConstraint::ANY;
        .same_types(["dest", "acc"])
        .pure()
        .extension(Maskable {
            mask_dims: |body, op| Vector::of(body, MultiReduction::new(body, op).source()).dims,
            takes_passthru: false,
        })
        .format("$kind `,` $source `,` $acc attr-dict $reduction_dims `:` type($source) `to` type($dest)")
        .verify(verify_multi_reduction)
        .pattern(Pattern::new("ElideUnitDimsInMultiDimReduction", reduce_unit_dims))
    }

    /// Gives each partial result of combining the elements along one dimension, and the last one.
    pub op Scan = "vector.scan" {
        prop kind as CombiningKind: kind_attr();
        operand source: NON_0D;
        operand initial_value: VECTOR;
        prop reduction_dim as i64: AttrConstraint::I64;
        prop inclusive as bool: AttrConstraint::BOOL;
        result dest: NON_0D;
        result accumulated_value: VECTOR;
        .same_types(["source", "dest"])
        .same_types(["initial_value", "accumulated_value"])
        .pure()
        .named_results(&["dest", "accumulated_value"])
        .format("$kind `,` $source `,` $initial_value attr-dict `:` type($source) `,` type($initial_value)")
        .verify(verify_scan)
    }
}

fn verify_reduction(reduction: Reduction<'_>) -> Verdict {
    check_same_element(&reduction, reduction.vector(), reduction.dest())?;
    reduction.require(
        Vector::of(reduction.body, reduction.vector()).rank() <= 1,
        "reduces at most one dimension",
    )?;
    reduction.kind().check(&reduction, reduction.type_of(reduction.dest()))
}

impl MultiReduction<'_> {
    /// The dimensions of the source that are reduced, and those that are kept.
    fn partition(self) -> (Dimensions, Dimensions) {
        let mut reduced = self.reduction_dims();
        reduced.sort_unstable();
        let (mut gone, mut kept) = (Dimensions::new(), Dimensions::new());
        for (number, dim) in (0..).zip(Vector::of(self.body, self.source()).dims) {
            if reduced.binary_search(&number).is_ok() { gone.push(dim) } else { kept.push(dim) }
        }
        (gone, kept)
    }
}

fn verify_multi_reduction(reduction: MultiReduction<'_>) -> Verdict {
    let element = Vector::of(reduction.body, reduction.source()).element;
    let wanted = vector_or_scalar_type(reduction.ctx(), &reduction.partition().1, element);
    reduction.require(
        wanted == reduction.type_of(reduction.dest()),
        "needs a result with the dimensions that it keeps",
    )
}

fn verify_scan(scan: Scan<'_>) -> Verdict {
    let [source, initial] = [scan.source(), scan.initial_value()].map(|value| Vector::of(scan.body, value));
    let mut kept = source.shape();
    let scanned = usize::try_from(scan.reduction_dim()).ok().filter(|&number| number < kept.len());
    kept.remove(scanned.ok_or_else(|| scan.error("names a dimension that its source lacks"))?);
    scan.require(kept == initial.shape(), "needs an initial value with the other dimensions of its source")?;
    scan.kind().check(&scan, source.element)
}

/// A reduction in which each result comes from one element of the source.
struct Trivial {
    kind: CombiningKind,
    source: Value,
    acc: Option<Value>,
    fastmath: u64,
    is_acc_first: bool,
}

fn reduce_one_element(rewriter: &mut Rewriter<'_>, op: Op) -> MatchResult {
    let reduction = Reduction::new(rewriter, op);
    let (kind, source, acc, fastmath) =
        (reduction.kind(), reduction.vector(), reduction.acc(), reduction.fastmath());
    ensure(Vector::of(rewriter, source).fixed_count() == Some(1), "there may be several elements")?;
    Trivial { kind, source, acc, fastmath, is_acc_first: false }.replace(rewriter, op)
}

fn reduce_unit_dims(rewriter: &mut Rewriter<'_>, op: Op) -> MatchResult {
    let reduction = MultiReduction::new(rewriter, op);
    ensure(
        reduction.partition().0.iter().all(|&dim| dim == Dimension::UNIT),
        "there may be several elements",
    )?;
    let (kind, source, acc) = (reduction.kind(), reduction.source(), Some(reduction.acc()));
    Trivial { kind, source, acc, fastmath: 0, is_acc_first: true }.replace(rewriter, op)
}

impl Trivial {
    /// Replaces the reduction, or the `vector.mask` around it, with an `arith` op.
    fn replace(self, rewriter: &mut Rewriter<'_>, op: Op) -> MatchResult {
        let body: &Body = rewriter;
        let (ctx, result) = (body.ctx(), Vector::of(body, body.result(op, 0)));
        let is_float = ctx.float_format(result.element).is_some();
        let suits_arith = is_float || result.element == Type::INDEX || ctx.is_signless_int(result.element);
        let combine =
            self.kind.arith_op(ctx, result.element).filter(|_| suits_arith).ok_or("arith has no such op")?;
        let (root, mask) =
            Mask::around(body, op).map_or((op, None), |around| (around.op, Some(around.mask())));
        ensure(
            mask.is_none() || self.acc.is_some(),
            "there is no accumulator to stand for a masked element",
        )?;

        rewriter.set_point(InsertPoint::Before(root));
        let mask = mask.map(|mask| without_unit_dims(rewriter, mask, &result.dims));
        let mut value = without_unit_dims(rewriter, self.source, &result.dims);
        if let Some(acc) = self.acc {
            let (ty, (lhs, rhs)) =
                (rewriter.ty(acc), if self.is_acc_first { (acc, value) } else { (value, acc) });
            let combined = Binary::build(rewriter, combine, lhs, rhs).result(ty);
            value =
                if is_float { combined.set(FloatBinary::FASTMATH, self.fastmath) } else { combined }.value();
            if let Some(mask) = mask {
                value = arith::select(rewriter, mask, value, acc);
            }
        }
        rewriter.replace_op(root, &[value]);
        Ok(())
    }
}

/// A vector with only the `kept` dimensions, or its one element if there are none.
fn without_unit_dims(rewriter: &mut Rewriter<'_>, value: Value, kept: &[Dimension]) -> Value {
    let vector = Vector::of(rewriter, value);
    if kept.is_empty() {
        return extract(rewriter, value, &Shape::from_elem(0, vector.rank()));
    }
    let ty = vector_type(rewriter.ctx(), kept, vector.element);
    ShapeCast::build(rewriter, value).result(ty).value()
}
