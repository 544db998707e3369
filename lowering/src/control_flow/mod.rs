//! `convert-scf-to-cf`: from regions to blocks and branches.

mod choices;
mod loops;
mod parallel;

use isopass_dialects::{cf, scf};
use isopass_ir::def::{OpKey, Traits};
use isopass_ir::{Block, Body, InsertPoint, NamedAttr, NoMatch, Op, Region, Rewriter, Value, WalkOrder};
use isopass_runtime::{Failure, PassCx, PassDef, PassOption, Rewrite, Tag};
use smallvec::SmallVec;

const ROLLBACK: PassOption<bool> = PassOption::new(
    "allow-pattern-rollback",
    "true",
    "Either value gives the same result, since no pattern here needs to be undone",
);
const OPS_BETWEEN_CANCEL_CHECKS: usize = 1024;

/// The `scf.for` loops that a lowering has built in place of its op, from the outside in.
type NewLoops = SmallVec<[Op; 4]>;

struct Lowering {
    root: OpKey,
    action: Rewrite,
    lower: fn(&mut Rewriter<'_>, Op) -> Result<NewLoops, NoMatch>,
}

macro_rules! lowerings {
    ($($view:ident, $name:literal => $lower:path;)*) => {
        [$(Lowering { root: scf::$view::KEY, action: Rewrite::new(Tag::APPLY_PATTERN, $name), lower: $lower }),*]
    };
}

static LOWERINGS: [Lowering; 7] = lowerings! {
    For, "ForLowering" => loops::lower_for;
    If, "IfLowering" => choices::lower_if;
    While, "WhileLowering" => loops::lower_while;
    ExecuteRegion, "ExecuteRegionLowering" => choices::lower_execute_region;
    IndexSwitch, "IndexSwitchLowering" => choices::lower_index_switch;
    Parallel, "ParallelLowering" => parallel::lower_parallel;
    Forall, "ForallLowering" => parallel::lower_forall;
};

pub(crate) fn pass() -> PassDef {
    let pass = PassDef::new("convert-scf-to-cf", "Turns loops and conditionals into branches", |setup| {
        setup.get(&ROLLBACK)?;
        Ok(run)
    });
    pass.with_class_name("SCFToControlFlowPass")
        .with_option(&ROLLBACK)
        .with_tags([Tag::APPLY_PATTERN])
        .body_local()
}

/// Goes from the last op to the first, and from the outside in. A split then moves only the ops up to the previous
/// split, each block moves once, and the IR is valid after every step.
fn run(cx: &mut PassCx<'_>) -> Result<(), Failure> {
    let anchor = cx.anchor();
    let (task, body) = cx.split();
    let has_work = |&op: &Op| !body.is_plain(op) && op != anchor && lowering_of(body, op).is_some();
    let mut pending: Vec<Op> = body.walk(anchor, WalkOrder::Post).filter(has_work).collect();
    while let Some(op) = pending.pop() {
        let (Some(lowering), Some(parent)) = (lowering_of(body, op), body.parent_op(op)) else { continue };
        if !takes_blocks(body, parent) {
            // Only a debugger that skipped it leaves such an op around this one.
            if lowering_of(body, parent).is_some() || body.is(parent, scf::Reduce::KEY) {
                continue;
            }
            let problem = format!(
                "cannot become branches inside '{}', which holds only one block; lower that op first",
                body.op_name(parent)
            );
            return Err(body.op_error(op, problem).into());
        }
        let mut new_loops = NewLoops::new();
        let lower = |body: &mut Body| {
            (lowering.lower)(&mut Rewriter::before(body, op), op).map(|new| new_loops = new)
        };
        if let Some(Err(why)) = task.rewrite(&lowering.action, body, op, lower) {
            return Err(body.op_error(op, format_args!("cannot become branches: {}", why.reason())).into());
        }
        pending.extend(new_loops.into_iter().rev());
        if pending.len().is_multiple_of(OPS_BETWEEN_CANCEL_CHECKS) {
            task.check_cancelled()?;
        }
    }
    Ok(())
}

fn lowering_of(body: &Body, op: Op) -> Option<&'static Lowering> {
    LOWERINGS.iter().find(|lowering| body.is(op, lowering.root))
}

fn takes_blocks(body: &Body, op: Op) -> bool {
    let one_block = Traits::SINGLE_BLOCK | Traits::GRAPH_REGIONS;
    !body.info(op).traits().intersects(one_block) && !body.is(op, scf::Reduce::KEY)
}

/// The place of an op whose block has been split. The op starts `tail`, until it is replaced.
#[derive(Clone, Copy)]
struct Gap {
    /// What came before the op. It has no terminator yet.
    head: Block,
    tail: Block,
}

impl Gap {
    fn open(rewriter: &mut Rewriter<'_>, op: Op) -> Self {
        let head = rewriter.block_of(op).expect("the op has a parent");
        Self { head, tail: rewriter.split_block(InsertPoint::Before(op)).expect("the op is in a region") }
    }

    /// Moves the blocks of a region to the end of the gap.
    fn fill(self, rewriter: &mut Rewriter<'_>, region: Region) {
        let around = rewriter.block_region(self.tail).expect("the block is in a region");
        rewriter.move_blocks(region, around, Some(self.tail)).expect("the regions are distinct");
    }

    /// Moves a region into the gap, and has its yields branch to the tail. It gives the region's entry block.
    fn fill_with_arm(self, rewriter: &mut Rewriter<'_>, region: Region) -> Option<Block> {
        let entry = rewriter.entry_block(region)?;
        let lasts = rewriter.blocks(region).filter_map(|block| rewriter.last_op(block));
        let yields: SmallVec<[Op; 2]> = lasts.filter(|&last| rewriter.is(last, scf::Yield::KEY)).collect();
        self.fill(rewriter, region);
        for last in yields {
            let yielded = rewriter.operands(last).to_vec();
            cf::Br::build(&mut rewriter.at(InsertPoint::Before(last)), &yielded, self.tail).finish();
            rewriter.erase_op(last);
        }
        Some(entry)
    }

    /// Replaces the op with new arguments of the tail.
    fn close_with_arguments(self, rewriter: &mut Rewriter<'_>, op: Op) {
        let loc = rewriter.loc(op);
        let types: SmallVec<[_; 4]> = rewriter.result_types(op).collect();
        let arguments = SmallVec::<[Value; 4]>::from_slice(rewriter.add_args(self.tail, &types, loc));
        rewriter.replace_op(op, &arguments);
    }
}

/// The attributes that tell LLVM how to treat a loop. It looks for them on the branch that closes the loop.
fn loop_hints(body: &Body, op: Op) -> SmallVec<[NamedAttr; 1]> {
    let is_hint = |name: &[u8]| name.starts_with(b"llvm.") || name == b"loop_annotation";
    body.discardable_attrs(op).iter().copied().filter(|entry| is_hint(body.ctx().bytes(entry.0))).collect()
}
