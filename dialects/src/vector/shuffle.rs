//! `shuffle`, `interleave` and `deinterleave`.

use isopass_ir::def::{AttrConstraint, Verdict};
use isopass_ir::{
    Attr, Body, Context, Fold, MatchResult, Op, OpSpec, Pattern, Rewriter, Shape, Type, TypeList, ensure, ops,
};

use super::broadcast::{replace_by_broadcast, shared_scalar};
use super::constants::{Elements, collect};
use super::types::{Dimension, FIXED, NON_0D, VECTOR, Vector, check_same_element};
use super::{Broadcast, POISON_INDEX};
use crate::ub::is_poison;

ops! {
    /// Picks rows from two vectors, which are numbered as if the second followed the first.
    pub op Shuffle = "vector.shuffle" {
        operand v1: FIXED;
        operand v2: FIXED;
        prop mask as Shape: AttrConstraint::I64_ARRAY;
        result vector: NON_0D;
        .infer_results(shuffled_type)
        .pure()
        .format("$v1 `,` $v2 $mask attr-dict `:` type($v1) `,` type($v2)")
        .verify(verify)
        .fold(|shuffle, constants| fold(shuffle, constants))
        .pattern(Pattern::new("ShuffleSplat", resize_splat).fed_by(Shuffle::V1, Broadcast::KEY))
        .pattern(Pattern::new("ShuffleInterleave", interleave))
        .pattern(Pattern::new("Canonicalize0DShuffleOp", pick_one_element))
    }

    /// Alternates the elements of two vectors along the last dimension.
    pub op Interleave = "vector.interleave" {
        operand lhs: VECTOR;
        operand rhs: VECTOR;
        result result: NON_0D;
        .same_types(["lhs", "rhs"])
        .derived_type("result", "lhs", doubled)
        .pure()
        .format("$lhs `,` $rhs attr-dict `:` type($lhs) `->` type($result)")
    }

    /// Separates the even from the odd elements of the last dimension.
    pub op Deinterleave = "vector.deinterleave" {
        operand source: NON_0D;
        result res1: NON_0D;
        result res2: NON_0D;
        .same_types(["res1", "res2"])
        .derived_type("res1", "source", halved)
        .pure()
        .named_results(&["res1", "res2"])
        .format("$source attr-dict `:` type($source) `->` type($res1)")
    }
}

fn doubled(ctx: &Context, ty: Type) -> Option<Type> {
    let mut vector = Vector::new(ctx, ty)?;
    let last = vector.dims.pop().unwrap_or(Dimension::UNIT);
    vector.dims.push(Dimension { size: last.size.checked_mul(2)?, ..last });
    Some(vector.intern(ctx))
}

fn halved(ctx: &Context, ty: Type) -> Option<Type> {
    let mut vector = Vector::new(ctx, ty)?;
    vector.dims.last_mut().filter(|last| last.size % 2 == 0)?.size /= 2;
    Some(vector.intern(ctx))
}

fn shuffled_type(body: &Body, spec: &OpSpec) -> Option<TypeList> {
    let ctx = body.ctx();
    let mut vector = Vector::new(ctx, body.ty(*spec.operands.first()?))?;
    let rows = Some(ctx.as_i64_array(spec.prop(Shuffle::MASK)?)?.len()).filter(|&rows| rows > 0)?;
    vector.dims =
        [Dimension::fixed(rows as i64)].into_iter().chain(vector.dims.into_iter().skip(1)).collect();
    Some(TypeList::from_elem(vector.intern(ctx), 1))
}

impl Shuffle<'_> {
    /// One entry of the mask, without a copy of them all.
    pub(super) fn mask_entry(self, number: usize) -> Option<i64> {
        self.ctx().as_i64_array(self.body.prop(self.op, Self::MASK)?)?.nth(number)
    }

    /// How many rows each operand has.
    fn rows(self) -> [i64; 2] {
        [self.v1(), self.v2()]
            .map(|value| Vector::of(self.body, value).dims.first().map_or(1, |dim| dim.size))
    }

    fn operand_rank(self) -> usize {
        Vector::of(self.body, self.v1()).rank()
    }
}

fn verify(shuffle: Shuffle<'_>) -> Verdict {
    check_same_element(&shuffle, shuffle.v1(), shuffle.v2())?;
    let [first, second] = [shuffle.v1(), shuffle.v2()].map(|value| Vector::of(shuffle.body, value).dims);
    shuffle.require(
        first.get(1..) == second.get(1..),
        "needs operands that differ only in their first dimension",
    )?;
    let [first_rows, second_rows] = shuffle.rows();
    let allowed = POISON_INDEX..first_rows.saturating_add(second_rows);
    match shuffle.mask().into_iter().find(|row| !allowed.contains(row)) {
        Some(row) => Err(shuffle.error(format_args!("picks row {row}, but there are only {}", allowed.end))),
        None => Ok(()),
    }
}

fn fold(shuffle: Shuffle<'_>, constants: &[Option<Attr>]) -> Fold {
    let (ctx, mask, [first_rows, second_rows]) = (shuffle.ctx(), shuffle.mask(), shuffle.rows());
    let picks = |start: i64, rows: i64| mask.iter().copied().eq(start..start.saturating_add(rows));
    if shuffle.operand_rank() == 0 {
        return Fold::Unchanged;
    } else if picks(0, first_rows) {
        return shuffle.v1().into();
    } else if picks(first_rows, second_rows) {
        return shuffle.v2().into();
    }
    match *constants {
        [Some(first), Some(second)] if is_poison(ctx, first) && is_poison(ctx, second) => first.into(),
        [Some(first), Some(second)] if shuffle.operand_rank() == 1 => {
            shuffled_constant(shuffle, [first, second]).into()
        }
        _ => Fold::Unchanged,
    }
}

fn shuffled_constant(shuffle: Shuffle<'_>, constants: [Attr; 2]) -> Option<Attr> {
    let (ctx, [first_rows, _]) = (shuffle.ctx(), shuffle.rows());
    constants.iter().all(|&it| is_poison(ctx, it) || Elements::of(ctx, it).is_some()).then_some(())?;
    let [first, second] = constants.map(|constant| Elements::of(ctx, constant));
    // A dense constant has no poison elements, but any number may stand for one.
    let arbitrary = first.or(second)?.get(0);
    let element = |row: i64| match row {
        POISON_INDEX => None,
        _ if row < first_rows => Some(first?.get(row as usize)),
        _ => Some(second?.get((row - first_rows) as usize)),
    };
    let elements = shuffle.mask().into_iter().map(|row| element(row).unwrap_or(arbitrary));
    collect(ctx, shuffle.type_of(shuffle.vector()), elements)
}

fn resize_splat(rewriter: &mut Rewriter<'_>, op: Op) -> MatchResult {
    let shuffle = Shuffle::new(rewriter, op);
    let scalar = shared_scalar(rewriter, shuffle.v1(), shuffle.v2()).ok_or("they are no equal splats")?;
    replace_by_broadcast(rewriter, op, scalar)
}

fn interleave(rewriter: &mut Rewriter<'_>, op: Op) -> MatchResult {
    let shuffle = Shuffle::new(rewriter, op);
    let [rows, other_rows] = shuffle.rows();
    ensure(shuffle.operand_rank() <= 1 && rows == other_rows, "the operands are no rows of one length")?;
    let alternating = (0..rows).flat_map(|row| [row, row.saturating_add(rows)]);
    ensure(shuffle.mask().into_iter().eq(alternating), "the mask does not alternate")?;
    let (first, second, ty) = (shuffle.v1(), shuffle.v2(), rewriter.ty(shuffle.vector()));
    Interleave::build(rewriter, first, second).result(ty).replace(op);
    Ok(())
}

fn pick_one_element(rewriter: &mut Rewriter<'_>, op: Op) -> MatchResult {
    let shuffle = Shuffle::new(rewriter, op);
    ensure(shuffle.operand_rank() == 0, "the operands have dimensions")?;
    let [picked] = shuffle.mask()[..] else { return Err("it picks several elements".into()) };
    let source = if picked == 0 { shuffle.v1() } else { shuffle.v2() };
    replace_by_broadcast(rewriter, op, source)
}
