//! The ops that the greedy driver has yet to look at.

use isopass_ir::{Block, Body, Edit, Op, Value};

/// An op is fetched into cache this many turns before its own.
const LOOKAHEAD: usize = 8;

/// See [`Worklist::puts_operands_first`].
const MANY_USES: usize = 32;

/// An op with more operands or results than this is *wide*.
const MANY_VALUES: usize = 32;

/// A stack in which each op stands once.
///
/// MLIR looks at the ops around a change again at once, which is quadratic in the size of a loop. With many ops,
/// those wait on a second stack until the first is empty, and so do wide ops. The second is emptied in rounds, so
/// that a change which climbs a deep nest reaches the top before the levels below are looked at again.
pub(super) struct Worklist {
    root: Op,
    stack: Vec<Op>,
    /// What is left of this round of the second stack.
    round: Vec<Op>,
    /// Its next round.
    enclosing: Vec<Op>,
    /// By [`Op::index`]: the op that waits in each of the two. A slot may have been reused since.
    waiting: Vec<[Option<Op>; 2]>,
    edits: Vec<Edit>,
    /// During one [`Self::catch_up`], a block whose enclosing ops all wait already.
    enclosed: Option<Block>,
    /// Whether the body has ops that are not under the root.
    bounded: bool,
    in_mlir_order: bool,
    most_ops_in_mlir_order: usize,
}

impl Worklist {
    pub(super) fn new(body: &Body, root: Op) -> Self {
        let bounded = root != body.root();
        let size = if bounded { 0 } else { body.op_slots() };
        let (stack, waiting) = (Vec::with_capacity(size), vec![[None; 2]; size]);
        Self {
            root,
            stack,
            round: Vec::new(),
            enclosing: Vec::new(),
            waiting,
            edits: Vec::new(),
            enclosed: None,
            bounded,
            in_mlir_order: true,
            most_ops_in_mlir_order: body.ctx().thresholds().most_ops_in_mlir_order,
        }
    }

    /// Starts a sweep over this many ops.
    pub(super) fn restart(&mut self, ops: usize) {
        self.in_mlir_order = ops <= self.most_ops_in_mlir_order;
        self.stack
            .drain(..)
            .chain(self.round.drain(..))
            .chain(self.enclosing.drain(..))
            .for_each(|op| self.waiting[op.index()] = [None; 2]);
    }

    pub(super) fn in_mlir_order(&self) -> bool {
        self.in_mlir_order
    }

    pub(super) fn is_empty(&self) -> bool {
        self.stack.is_empty() && self.round.is_empty() && self.enclosing.is_empty()
    }

    pub(super) fn reverse(&mut self) {
        self.stack.reverse();
    }

    #[inline(always)]
    pub(super) fn push(&mut self, op: Op) {
        if self.marks(op)[0].replace(op) != Some(op) {
            self.stack.push(op);
        }
    }

    #[inline(always)]
    pub(super) fn pop(&mut self, body: &Body) -> Option<Op> {
        if body.outgrows_cache()
            && let Some(coming) = self.stack.last_chunk::<LOOKAHEAD>()
        {
            body.prefetch_ops(coming[LOOKAHEAD / 2], coming[0]);
        }
        loop {
            let (op, list) = match self.stack.pop() {
                Some(op) => (op, 0),
                None => (self.pop_from_round()?, 1),
            };
            self.waiting[op.index()][list].take_if(|waiting| *waiting == op);
            if body.has_op(op) && body.block_of(op).is_some() {
                return Some(op);
            }
        }
    }

    fn pop_from_round(&mut self) -> Option<Op> {
        if self.round.is_empty() {
            std::mem::swap(&mut self.round, &mut self.enclosing);
        }
        self.round.pop()
    }

    /// If the op has many uses and the makers of its operands are waiting, has those come first and the op again after.
    ///
    /// Going up a chain of ops that each fold to their operand would hand ever more uses from one to the next.
    pub(super) fn puts_operands_first(&mut self, body: &Body, op: Op) -> bool {
        if self.in_mlir_order || body.results(op).all(|result| body.uses(result).nth(MANY_USES).is_none()) {
            return false;
        }
        let before = self.stack.len();
        self.stack.push(op);
        for maker in body.operands(op).filter_map(|operand| body.defining_op(operand)) {
            // Each delay uses up a mark, so a cycle ends.
            if self.marks(maker)[0].take_if(|waiting| *waiting == maker).is_some() {
                self.stack.push(maker);
            }
        }
        let is_delayed = self.stack.len() > before + 1;
        self.stack.truncate(if is_delayed { usize::MAX } else { before });
        is_delayed
    }

    /// Takes in the ops that the latest edits may have made simpler or dead.
    pub(super) fn catch_up(&mut self, body: &mut Body) {
        let mut edits = std::mem::take(&mut self.edits);
        body.drain_journal(&mut edits);
        self.enclosed = None;
        for &edit in &edits {
            match edit {
                Edit::Inserted(op) | Edit::Modified(op) if body.has_op(op) => self.revisit(body, op),
                Edit::Released(value) if body.has_value(value) && has_few_users(body, value) => {
                    body.defining_op(value).into_iter().for_each(|op| self.revisit(body, op));
                }
                _ => {}
            }
        }
        self.edits = edits;
    }

    #[inline(always)]
    fn revisit(&mut self, body: &Body, op: Op) {
        if op == self.root || (self.bounded && !body.is_within(op, self.root)) {
            return;
        }
        if self.in_mlir_order {
            self.push(op);
            let root = self.root;
            return body
                .ancestors(op)
                .skip(1)
                .take_while(|&ancestor| ancestor != root)
                .for_each(|ancestor| self.push(ancestor));
        }
        if body.operands(op).len().max(body.results(op).len()) > MANY_VALUES {
            return self.put_off(body, Some(op));
        }
        self.push(op);
        let block = body.block_of(op);
        if std::mem::replace(&mut self.enclosed, block) != block {
            self.put_off(body, body.parent_op(op));
        }
    }

    /// Puts an op and those around it on the second stack.
    #[inline(always)]
    fn put_off(&mut self, body: &Body, mut next: Option<Op>) {
        let start = self.enclosing.len();
        while let Some(ancestor) = next {
            if ancestor == self.root || self.marks(ancestor)[1].replace(ancestor) == Some(ancestor) {
                break;
            }
            self.enclosing.push(ancestor);
            next = body.parent_op(ancestor);
        }
        // The innermost comes first, so that an op sees its regions at rest.
        self.enclosing[start..].reverse();
    }

    #[inline(always)]
    fn marks(&mut self, op: Op) -> &mut [Option<Op>; 2] {
        if op.index() >= self.waiting.len() {
            self.waiting.resize(op.index() + 16, [None; 2]);
        }
        &mut self.waiting[op.index()]
    }
}

/// An op is dead with no user, and many patterns want a single one.
#[inline(always)]
fn has_few_users(body: &Body, value: Value) -> bool {
    let mut users = body.users(value).take(4);
    users.next().is_none_or(|first| users.all(|user| user == first))
}
