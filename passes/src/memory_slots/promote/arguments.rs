//! Passing values to new block arguments, with one edit of each branch for all slots.

use hashbrown::HashMap;
use isopass_ir::{Block, Body, Loc, Op, OpSpec, UNREALIZED_CAST, Value};

/// What the branches have yet to pass.
///
/// For each argument, a detached op holds a value for each edge into the block. As its operands, they are replaced
/// along with other uses when a later slot goes, and an address among them counts as escaping.
#[derive(Default)]
pub(super) struct NewArguments {
    holders: Vec<(Block, Op)>,
}

impl NewArguments {
    /// `passed` is for the block's last argument, in the order of the block's uses.
    pub(super) fn add(&mut self, body: &mut Body, block: Block, passed: &[Value]) {
        let mut holder = OpSpec::new(body.ctx().op_of(UNREALIZED_CAST), Loc::UNKNOWN);
        holder.operands.extend(passed.iter().copied());
        self.holders.push((block, body.create(&holder)));
    }

    /// Edits the branches, and says how many arguments there were.
    pub(super) fn pass_along_branches(self, body: &mut Body) -> u64 {
        let ctx = body.ctx().clone();
        let (mut branches, mut numbers) = (Vec::<(Op, Vec<Vec<Value>>)>::new(), HashMap::new());
        for &(block, holder) in &self.holders {
            for (edge, value) in body.block_uses(block).zip(body.operands(holder)) {
                let number = *numbers.entry(edge.op).or_insert_with(|| {
                    branches.push((edge.op, forwarded_lists(body, edge.op)));
                    branches.len() - 1
                });
                branches[number].1[edge.index].push(value);
            }
        }
        for &(_, holder) in &self.holders {
            body.erase(holder).expect("it has no result");
        }
        for (op, lists) in branches {
            let branch = ctx.op_info(body.info(op).id()).branch().expect("the block takes arguments");
            branch.set_all_forwarded(body, op, &lists);
        }
        self.holders.len() as u64
    }
}

fn forwarded_lists(body: &Body, op: Op) -> Vec<Vec<Value>> {
    let ranges = body.info(op).branch().expect("the block takes arguments").all_forwarded(body, op);
    ranges.into_iter().map(|range| body.operands(op).slice(range).collect()).collect()
}
