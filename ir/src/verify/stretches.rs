//! Checks a large region in several jobs.

use super::{Dominators, Failed, Verifier, control_flow};
use crate::jobs::{self, Job};
use crate::limits::with_stack;
use crate::{Block, InOrder, Op, Region, Stretch};

/// Each job has a table of all the blocks, so their number is bounded.
const MAX_JOBS: usize = 64;

/// What a job leaves for the checks that need the whole region.
struct Findings {
    symbol_users: Vec<Op>,
    doubtful: Vec<Op>,
    isolated: Vec<Op>,
}

/// For each block of a region, by its index: its number, and that of the first later block which it does not plainly
/// dominate.
struct Reaches(Vec<(u32, u32)>);

impl Verifier<'_> {
    /// Whether the region was cut into stretches and nothing is wrong with them. If not, it must be checked in order,
    /// which finds the first error.
    #[inline(never)]
    pub(super) fn passes_in_stretches(&mut self, op: Op, region: Region, isolated: &mut Vec<Op>) -> bool {
        let body = self.body;
        let Some(stretches) = body.stretches(region) else { return false };
        let (reaches, around) = (self.reaches(region), &self.visible);
        let blocks: Vec<Block> = body.blocks(region).collect();
        let check = |stretches: &[Stretch]| {
            let mut verifier = Verifier::new(body, &InOrder);
            verifier.visible.clone_from(around);
            verifier.stretches(op, stretches, &blocks, &reaches).ok()
        };
        let jobs = stretches.chunks(stretches.len().div_ceil(MAX_JOBS));
        let jobs = jobs.map(|stretches| (stretches.iter().map(|it| it.weight / 4).sum(), stretches));
        let findings: Option<Vec<Findings>> =
            jobs::map(self.fan_out, "verify", jobs, |_| Job::within(body), check).collect();
        let Some(findings) = findings else {
            self.may_cut = false;
            return false;
        };
        for mut found in findings {
            self.symbol_users.append(&mut found.symbol_users);
            self.doubtful.append(&mut found.doubtful);
            isolated.append(&mut found.isolated);
        }
        true
    }

    fn reaches(&mut self, region: Region) -> Reaches {
        let (body, mut dominators) = (self.body, Dominators::new());
        let mut reaches = vec![(0, u32::MAX); body.block_slots()];
        for (block, number) in body.blocks(region).zip(0..) {
            if number > 0 {
                self.drop_dominators_of(block, &mut dominators, |_, last| reaches[last.index()].1 = number);
            }
            reaches[block.index()].0 = number;
            dominators.push(block);
        }
        // A check in order numbers the blocks anew.
        self.turns.clear();
        Reaches(reaches)
    }

    fn stretches(
        mut self,
        op: Op,
        stretches: &[Stretch],
        blocks: &[Block],
        reaches: &Reaches,
    ) -> Result<Findings, Failed> {
        let (body, mut isolated) = (self.body, Vec::new());
        let (mut dominators, mut passed) = (Dominators::new(), 0);
        for run in stretches.iter().flat_map(|stretch| stretch.runs(body)) {
            let number = reaches.0[run.block.index()].0;
            let dominates = |block: &Block| reaches.0[block.index()].1 > number;
            while let Some(&last) = dominators.last().filter(|last| !dominates(last)) {
                self.visible[last.index()] = 0;
                dominators.pop();
            }
            for block in &blocks[passed..number as usize] {
                self.visible[block.index()] = if dominates(block) { u64::MAX } else { 0 };
                dominators.extend(dominates(block).then_some(*block));
            }
            passed = number as usize;
            with_stack(|| self.ops_of(run.block, run.ops, &mut isolated))?;
            if run.ends_block {
                self.note(control_flow::check_block_end(body, op, run.block))?;
            }
        }
        Ok(Findings { symbol_users: self.symbol_users, doubtful: self.doubtful, isolated })
    }
}
