//! `insert_strided_slice`.

use std::iter;

use isopass_ir::def::Verdict;
use isopass_ir::{Body, MatchResult, Op, Pattern, Rewriter, Shape, Value, ensure, ops};

use super::broadcast::shared_scalar;
use super::constants::{MAX_COPIED, overwrite};
use super::extract_slice::fits;
use super::position::Window;
use super::types::{I64_LIST, NON_0D, Vector, check_same_element};
use super::{Broadcast, ExtractStridedSlice, MAX_CHAIN};
use crate::arith;
use crate::tensor::replace_by;

ops! {
    /// Gives a copy of a vector in which another fills a box of the last dimensions.
    pub op InsertStridedSlice = "vector.insert_strided_slice" {
        operand valueToStore: NON_0D;
        operand dest: NON_0D;
        prop offsets as Shape: I64_LIST;
        prop strides as Shape: I64_LIST;
        result result: NON_0D;
        .same_types(["dest", "result"])
        .pure()
        .format("$valueToStore `,` $dest attr-dict `:` type($valueToStore) `into` type($dest)")
        .verify(verify)
        .fold(|insert, _| {
            let value = insert.value_to_store();
            (insert.type_of(value) == insert.type_of(insert.dest())).then_some(value).into()
        })
        .patterns(patterns())
    }
}

fn patterns() -> [Pattern; 3] {
    let value = InsertStridedSlice::VALUE_TO_STORE;
    [
        Pattern::new("FoldInsertStridedSliceSplat", keep_splat).fed_by(value, Broadcast::KEY),
        Pattern::new("FoldInsertStridedSliceOfExtract", put_back).fed_by(value, ExtractStridedSlice::KEY),
        Pattern::new("InsertStridedSliceConstantFolder", combine_constants).fed_by(value, arith::CONSTANT),
    ]
}

impl InsertStridedSlice<'_> {
    fn window(self) -> Window {
        let (offsets, stored) = (self.offsets(), Vector::of(self.body, self.value_to_store()).shape());
        let sizes = iter::repeat_n(1, offsets.len() - stored.len()).chain(stored).collect();
        Window { offsets, sizes }
    }

    /// Follows a chain of these ops up to the stored value that holds all of a window of `vector`. It also gives the
    /// window's offsets from where that was stored.
    pub(super) fn find_holder(body: &Body, mut vector: Value, window: &Window) -> Option<(Value, Shape)> {
        for _ in 0..MAX_CHAIN {
            let insert = InsertStridedSlice::defining(body, vector)?;
            let written = insert.window();
            if !written.is_apart_from(window) {
                return Some((insert.value_to_store(), window.offsets_in(&written)?));
            }
            vector = insert.dest();
        }
        None
    }
}

fn verify(insert: InsertStridedSlice<'_>) -> Verdict {
    check_same_element(&insert, insert.value_to_store(), insert.dest())?;
    let [stored, dest] = [insert.value_to_store(), insert.dest()].map(|it| Vector::of(insert.body, it).dims);
    let (offsets, strides) = (insert.offsets(), insert.strides());
    insert.require(stored.len() <= dest.len(), "stores a value with more dimensions than its destination")?;
    insert.require(offsets.len() == dest.len(), "needs an offset for each dimension of its destination")?;
    let has_unit_strides = strides.len() == stored.len() && strides.iter().all(|&stride| stride == 1);
    insert.require(has_unit_strides, "needs a stride of 1 for each dimension of its value")?;
    let indexed = dest.len() - stored.len();
    iter::zip(offsets, dest).enumerate().try_for_each(|(number, (offset, dim))| {
        let is_inside = match number.checked_sub(indexed).map(|number| stored[number]) {
            Some(part) => part.is_scalable == dim.is_scalable && fits(offset, part.size, dim),
            None => (0..dim.size).contains(&offset),
        };
        insert.require(is_inside, format_args!("has a slice that does not fit dimension {number}"))
    })
}

fn keep_splat(rewriter: &mut Rewriter<'_>, op: Op) -> MatchResult {
    let insert = InsertStridedSlice::new(rewriter, op);
    let dest = insert.dest();
    shared_scalar(rewriter, insert.value_to_store(), dest).ok_or("they are no equal splats")?;
    replace_by(rewriter, op, dest)
}

/// Drops the insertion of a slice where it was taken from.
fn put_back(rewriter: &mut Rewriter<'_>, op: Op) -> MatchResult {
    let insert = InsertStridedSlice::new(rewriter, op);
    let slice =
        ExtractStridedSlice::defining(rewriter, insert.value_to_store()).ok_or("the value is no slice")?;
    let dest = insert.dest();
    ensure(slice.source() == dest && slice.offsets() == insert.offsets(), "the slice is from elsewhere")?;
    replace_by(rewriter, op, dest)
}

fn combine_constants(rewriter: &mut Rewriter<'_>, op: Op) -> MatchResult {
    let insert = InsertStridedSlice::new(rewriter, op);
    let [Some(part), Some(whole)] = [insert.value_to_store(), insert.dest()].map(|it| rewriter.constant(it))
    else {
        return Err("an operand is not constant".into());
    };
    let is_small = Vector::of(rewriter, insert.dest()).fixed_count().is_some_and(|count| count <= MAX_COPIED);
    ensure(is_small || rewriter.has_one_use(insert.dest()), "a large constant would be there twice")?;
    let combined =
        overwrite(rewriter.ctx(), whole, &insert.window(), part).ok_or("the constants do not combine")?;
    let value = arith::constant(rewriter, combined);
    replace_by(rewriter, op, value)
}
