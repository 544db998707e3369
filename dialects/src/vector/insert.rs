//! `insert`.

use isopass_ir::def::{TypeConstraint, Verdict};
use isopass_ir::{Attr, Body, Fold, MatchResult, MixedList, Op, Pattern, Rewriter, Value, ensure, ops};

use super::broadcast::{replace_by_broadcast, shared_scalar};
use super::constants::{MAX_COPIED, overwrite, poison};
use super::extract::part_type;
use super::position::{Window, check_position, has_poison, known_indices, with_static_constants};
use super::types::{Dimension, VECTOR, Vector, is_vector};
use super::{Broadcast, FromElements, ToElements};
use crate::tensor::producer;

/// A longer vector is not spelled out element by element.
const MAX_LISTED: usize = 1 << 14;

ops! {
    /// Gives a copy of a vector with another element or vector at a position in the leading dimensions.
    pub op Insert = "vector.insert" {
        operand valueToStore: TypeConstraint::ANY;
        operand dest: VECTOR;
        mixed dynamic_position: static_position;
        result result: VECTOR;
        .same_types(["dest", "result"])
        .pure()
        .format(
            "$valueToStore `,` $dest custom<DynamicIndexList>($dynamic_position, $static_position) \
             attr-dict `:` type($valueToStore) `into` type($dest)",
        )
        .verify(verify)
        .fold(|insert, constants| fold(insert, constants))
        .pattern(Pattern::new("InsertToBroadcast", overwrite_all))
        .pattern(Pattern::new("InsertSplatToSplat", keep_splat).fed_by(Insert::DEST, Broadcast::KEY))
        .pattern(Pattern::new("InsertChainFullyInitialized", list_elements))
    }
}

impl Insert<'_> {
    /// Its position, with both the static and the dynamic entries.
    pub fn position(self) -> MixedList {
        self.dynamic_position()
    }

    /// Whether the value has just the type of the part that it replaces. The verifier compares only their ranks.
    pub(super) fn is_regular(self) -> bool {
        self.type_of(self.value_to_store()) == part_type(self.body, self.dest(), self.position().len())
    }

    /// What it overwrites, if that is known.
    fn window(self) -> Option<Window> {
        let indices = known_indices(&self.position()).filter(|_| self.is_regular())?;
        Some(Window::at(&indices, &Vector::of(self.body, self.dest()).shape()))
    }
}

fn verify(insert: Insert<'_>) -> Verdict {
    let [value, dest] = [insert.value_to_store(), insert.dest()].map(|value| Vector::of(insert.body, value));
    let position = insert.position();
    insert.require(value.element == dest.element, "mixes different element types")?;
    let is_0d = value.rank() == 0 && is_vector(insert.ctx(), insert.type_of(insert.value_to_store()));
    insert.require(!is_0d, "takes a scalar, not a vector with no dimensions")?;
    check_position(&insert, &position, &dest.dims)?;
    insert.require(
        position.len() + value.rank() == dest.rank(),
        "needs an index for each dimension that its value lacks",
    )
}

fn fold(insert: Insert<'_>, constants: &[Option<Attr>]) -> Fold {
    let (body, dest, written) = (insert.body, insert.dest(), insert.position());
    if insert.type_of(insert.value_to_store()) == insert.type_of(dest) {
        return insert.value_to_store().into();
    }
    let position = with_static_constants(body, &written, &Vector::of(body, dest).dims);
    if has_poison(&position) {
        return poison(insert.ctx()).into();
    } else if position != written {
        return Fold::update(move |body, op| {
            body.set_mixed_list(op, Insert::DYNAMIC_POSITION, Insert::STATIC_POSITION, &position);
        });
    }
    let overwritten = producer(&insert, dest, Insert::of).filter(|earlier| earlier.position() == position);
    if let Some(original) = overwritten.map(Insert::dest).filter(|&original| original != dest) {
        return Fold::update(move |body, op| body.set_operand(op, Insert::DEST, original));
    }
    let (Some(part), Some(whole)) = (constants[Insert::VALUE_TO_STORE], constants[Insert::DEST]) else {
        return Fold::Unchanged;
    };
    let is_small = Vector::of(body, dest).fixed_count().is_some_and(|count| count <= MAX_COPIED);
    let window = insert.window().filter(|_| is_small || body.has_one_use(insert.result()));
    window.and_then(|window| overwrite(insert.ctx(), whole, &window, part)).into()
}

/// Drops a destination of which nothing remains.
fn overwrite_all(rewriter: &mut Rewriter<'_>, op: Op) -> MatchResult {
    let insert = Insert::new(rewriter, op);
    let value = insert.value_to_store();
    ensure(is_vector(rewriter.ctx(), rewriter.ty(value)) && insert.is_regular(), "it stores a scalar")?;
    let indexed = &Vector::of(rewriter, insert.dest()).dims[..insert.position().len()];
    ensure(indexed.iter().all(|&dim| dim == Dimension::UNIT), "some of the destination remains")?;
    replace_by_broadcast(rewriter, op, value)
}

fn keep_splat(rewriter: &mut Rewriter<'_>, op: Op) -> MatchResult {
    let insert = Insert::new(rewriter, op);
    let scalar =
        shared_scalar(rewriter, insert.value_to_store(), insert.dest()).ok_or("they are no equal splats")?;
    replace_by_broadcast(rewriter, op, scalar)
}

/// Makes a `from_elements` of the last of a chain of inserts that together overwrite every element.
fn list_elements(rewriter: &mut Rewriter<'_>, op: Op) -> MatchResult {
    let result = Insert::new(rewriter, op).result();
    let continues = |user| Insert::of(rewriter, user).is_some_and(|next| next.dest() == result);
    ensure(!rewriter.users(result).any(continues), "the chain goes on")?;
    let (vector, ty) = (Vector::of(rewriter, result), rewriter.ty(result));
    let count = vector.fixed_count().filter(|&count| count <= MAX_LISTED).ok_or("the vector is too long")?;
    let shape = vector.shape();
    let stores = covering_stores(rewriter, op, &shape, count)?;

    let mut elements = vec![result; count];
    for (value, window) in stores.into_iter().rev() {
        let mut parts = vec![value];
        if is_vector(rewriter.ctx(), rewriter.ty(value)) {
            let split = ToElements::build(rewriter, value).finish();
            parts = rewriter.results(split).collect();
        }
        window.flat_indices(&shape).zip(parts).for_each(|(flat, part)| elements[flat] = part);
    }
    FromElements::build(rewriter, &elements).result(ty).replace(op);
    Ok(())
}

/// What the chain that ends with `last` stores, and where, from the last store to the one that completes the vector.
fn covering_stores(
    body: &Body,
    last: Op,
    shape: &[i64],
    count: usize,
) -> Result<Vec<(Value, Window)>, &'static str> {
    let (mut chain, mut next, mut stored) = (Vec::new(), Some(Insert::new(body, last)), 0);
    while let Some(insert) = next {
        let window = insert.window().ok_or("a position is not known")?;
        stored += window.sizes.iter().product::<i64>() as usize;
        chain.push((insert.value_to_store(), window));
        next = Insert::defining(body, insert.dest());
        if next.is_some_and(|earlier| earlier.op == last || !body.has_one_use(earlier.result())) {
            return Err("an earlier state of the vector is used too");
        }
    }
    if stored >= count {
        let (mut is_written, mut missing) = (vec![false; count], count);
        let completing = chain.iter().position(|(_, window)| {
            missing -= window
                .flat_indices(shape)
                .filter(|&flat| !std::mem::replace(&mut is_written[flat], true))
                .count();
            missing == 0
        });
        if let Some(completing) = completing {
            chain.truncate(completing + 1);
            return Ok(chain);
        }
    }
    Err("some of the first destination remains")
}
