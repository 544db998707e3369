//! `convert-vector-to-scf`: loops for the transfers that LLVM cannot do at once, and for printing.

mod control;
mod elements;
mod print;
mod rows;

use isopass_dialects::vector::{Print, TransferRead, TransferWrite};
use isopass_ir::{MatchResult, Op, Rewriter, ensure};
use isopass_runtime::{PassDef, PassOption};

use super::access::Access;
use super::{greedy_pass, lowering, transfers};

const FULL_UNROLL: PassOption<bool> =
    PassOption::new("full-unroll", "false", "Make a transfer for each row, in place of a loop and a buffer");
const TARGET_RANK: PassOption<u32> =
    PassOption::new("target-rank", "1", "How many dimensions the remaining transfers may have");
const LOWER_TENSORS: PassOption<bool> =
    PassOption::new("lower-tensors", "false", "Also lower transfers on tensors");

#[derive(Clone, Copy)]
struct Options {
    unrolls: bool,
    target_rank: usize,
    lowers_tensors: bool,
}

pub(super) fn pass() -> PassDef {
    let summary = "Turns vector transfers into loops over rows or elements, and prints vectors by element";
    let pass = greedy_pass("convert-vector-to-scf", summary, |setup| {
        let options = Options {
            unrolls: setup.get(&FULL_UNROLL)?,
            target_rank: setup.get(&TARGET_RANK)? as usize,
            lowers_tensors: setup.get(&LOWER_TENSORS)?,
        };
        let transfer = move |rewriter: &mut Rewriter<'_>, op| lower_transfer(rewriter, op, options);
        Ok(vec![
            lowering("TransferReadToSCF", TransferRead::KEY, transfer),
            lowering("TransferWriteToSCF", TransferWrite::KEY, transfer),
            lowering("DecomposePrintOpConversion", Print::KEY, print::lower),
        ])
    });
    pass.with_class_name("ConvertVectorToSCF")
        .with_option(&FULL_UNROLL)
        .with_option(&TARGET_RANK)
        .with_option(&LOWER_TENSORS)
}

fn lower_transfer(rewriter: &mut Rewriter<'_>, op: Op, options: Options) -> MatchResult {
    let access = Access::of(rewriter, op)?;
    let (rank, is_on_tensor) = (access.vector.rank(), access.is_on_tensor(rewriter));
    ensure(options.lowers_tensors || !is_on_tensor, "it is on a tensor")?;
    ensure(access.is_of_scalars(rewriter), "its base has other elements")?;
    if !access.is_in_order() {
        return transfers::put_in_order(rewriter, op, &access);
    }
    let kept = options.target_rank.max(1);
    if rank > kept {
        return rows::lower(rewriter, op, &access, rank - kept, options.unrolls);
    }
    ensure(rank == 1 && !is_on_tensor, "it has no more dimensions than are wanted")?;
    ensure(options.target_rank == 0 || !access.has_contiguous_rows(rewriter), "it is one load or store")?;
    elements::lower(rewriter, op, &access);
    Ok(())
}
