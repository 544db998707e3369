//! The greedy rewrite driver, and the driver that walks once.

mod constants;
mod patterns;
mod worklist;

use isopass_ir::def::Traits;
use isopass_ir::{Body, Diagnostic, Op, Severity, WalkOrder};
use isopass_runtime::{Action, Failure, Rewrite, Task};

pub(crate) use constants::{fold, fold_if, home_of};
pub use patterns::PatternSet;

use crate::cse::ERASE_DEAD;
use crate::regions;
use constants::ConstantPool;
use worklist::Worklist;

use crate::tags;

/// A sweep that applies more patterns and folds than this for each op, and [`SPARE_HITS`] more, is going in circles.
const HITS_FOR_EACH_OP: u64 = 100;
const SPARE_HITS: u64 = 10_000;
/// How often one sweep over a large body goes back to the branches.
const BRANCH_ROUNDS: usize = 4;
/// The warning names the rewrites among this many last hits.
const REPORTED_HITS: u64 = 64;

/// How far [`apply_greedily`] goes. The defaults are those of `canonicalize`.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct GreedyConfig {
    /// Visits ops in pre-order. Otherwise it is reverse post-order.
    pub top_down: bool,
    /// What is done to regions after each sweep.
    pub regions: RegionSimplification,
    /// The most sweeps over all ops.
    pub max_iterations: Option<u64>,
    /// The most patterns that one sweep applies.
    pub max_rewrites: Option<u64>,
    /// Folds ops before trying patterns.
    pub fold: bool,
    /// Keeps one of each constant, at the top of the nearest isolated op.
    pub share_constants: bool,
}

impl Default for GreedyConfig {
    fn default() -> Self {
        let regions = RegionSimplification::Normal;
        Self {
            top_down: true,
            regions,
            max_iterations: Some(10),
            max_rewrites: None,
            fold: true,
            share_constants: true,
        }
    }
}

/// How much is done to regions. Unreachable blocks are always erased, since their ops may use themselves.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
#[non_exhaustive]
pub enum RegionSimplification {
    /// Nothing more.
    Disabled,
    /// Dead block arguments and dead cycles are erased.
    Normal,
    /// Identical blocks are merged too, and arguments that always get one value are dropped.
    Aggressive,
}

/// How a greedy run ended.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
#[non_exhaustive]
pub enum Convergence {
    /// The last sweep changed nothing.
    Converged,
    /// It stopped at a limit.
    Stopped,
}

/// Folds, rewrites and erases the ops under `root` until nothing changes. Rewrites that undo each other are
/// stopped, with a warning that names them.
///
/// # Errors
/// If the run is cancelled.
pub fn apply_greedily(
    task: &mut Task<'_>,
    body: &mut Body,
    root: Op,
    patterns: &PatternSet,
    config: &GreedyConfig,
) -> Result<Convergence, Failure> {
    let (worklist, constants) = (Worklist::new(body, root), ConstantPool::default());
    let mut driver =
        Driver { root, patterns, config, worklist, constants, hits_left: 0, last_hits: Vec::new() };
    let kept = body.keep_journal(true);
    let outcome = driver.run(task, body);
    body.keep_journal(kept);
    outcome
}

/// Tries the patterns once on each op under `root`, in post-order. It does not fold, and ignores new ops.
pub fn apply_once(task: &mut Task<'_>, body: &mut Body, root: Op, patterns: &PatternSet) {
    for op in body.walk(root, WalkOrder::Post).filter(|&op| op != root).collect::<Vec<_>>() {
        if body.has_op(op) && body.block_of(op).is_some() {
            try_patterns(task, body, op, &patterns.plan(body.info(op)).patterns);
        }
    }
}

/// Applies the first pattern that matches, and gives its name.
#[inline(always)]
fn try_patterns<'p>(
    task: &mut Task<'_>,
    body: &mut Body,
    op: Op,
    patterns: &'p [(isopass_ir::Pattern, Rewrite)],
) -> Option<&'p Rewrite> {
    for (pattern, rewrite) in patterns {
        let edits = body.local_edits();
        if pattern.is_worth_trying(body, op)
            && matches!(task.rewrite(rewrite, body, op, |body| pattern.apply(body, op)), Some(Ok(())))
        {
            return Some(rewrite);
        }
        debug_assert!(
            edits == body.local_edits(),
            "the pattern {} changed the IR, yet failed",
            pattern.name()
        );
    }
    None
}

/// What kinds of region a sweep met.
#[derive(Default)]
struct Shape {
    has_branches: bool,
    has_graphs: bool,
}

struct Driver<'a> {
    root: Op,
    patterns: &'a PatternSet,
    config: &'a GreedyConfig,
    worklist: Worklist,
    constants: ConstantPool,
    hits_left: u64,
    /// Filled only when few hits are left.
    last_hits: Vec<&'a str>,
}

impl<'a> Driver<'a> {
    fn run(&mut self, task: &mut Task<'_>, body: &mut Body) -> Result<Convergence, Failure> {
        let action =
            Action::new(tags::GREEDY_ITERATION, "GreedyPatternRewriteIteration").on(self.root).grouping();
        for _ in 0..self.config.max_iterations.unwrap_or(u64::MAX) {
            task.check_cancelled()?;
            let changed = task.execute(action, body, |task, body| self.sweep(task, body)).transpose()?;
            if changed != Some(true) {
                return Ok(Convergence::Converged);
            }
            if self.hits_left == 0 {
                break;
            }
        }
        Ok(Convergence::Stopped)
    }

    /// Says whether anything changed, apart from where the constants stand.
    fn sweep(&mut self, task: &mut Task<'_>, body: &mut Body) -> Result<bool, Failure> {
        let Shape { has_branches, has_graphs } = self.seed(task, body);
        let edits = body.local_edits();
        if has_branches {
            regions::erase_unreachable_blocks(task, body, self.root);
            self.worklist.catch_up(body);
        }
        // In a large body, a few rounds on the branches alone save as many sweeps over all ops.
        let settles = has_branches && !self.worklist.in_mlir_order() && self.config.max_rewrites.is_none();
        for rounds_left in (0..if settles { BRANCH_ROUNDS } else { 1 }).rev() {
            let before = body.local_edits();
            self.drain(task, body)?;
            if (has_branches || has_graphs) && self.config.regions != RegionSimplification::Disabled {
                regions::erase_unreachable_blocks(task, body, self.root);
                self.worklist.catch_up(body);
                if rounds_left == 0 || self.worklist.is_empty() {
                    self.simplify_reachable_blocks(task, body, has_graphs);
                }
            }
            if rounds_left == 0 || body.local_edits() == before {
                break;
            }
            regions::branches(body, self.root).for_each(|op| self.worklist.push(op));
        }
        Ok(body.local_edits() != edits)
    }

    fn simplify_reachable_blocks(&mut self, task: &mut Task<'_>, body: &mut Body, has_graphs: bool) {
        // Otherwise the worklist has found all that is dead.
        if has_graphs || !self.worklist.is_empty() || !regions::all_arguments_are_needed(body, self.root) {
            regions::erase_dead_code(task, body, self.root);
        }
        if self.config.regions == RegionSimplification::Aggressive {
            regions::merge_identical_blocks(task, body, self.root);
            regions::drop_redundant_arguments(task, body, self.root);
        }
        self.worklist.catch_up(body);
    }

    /// Fills the worklist and shares the constants.
    #[inline(never)]
    fn seed(&mut self, task: &mut Task<'_>, body: &mut Body) -> Shape {
        let (root, order) = (self.root, if self.config.top_down { WalkOrder::Pre } else { WalkOrder::Post });
        let mut ops = Vec::with_capacity(if root == body.root() { body.op_slots() } else { 0 });
        let mut shape = Shape::default();
        for op in body.walk(root, order) {
            for &region in if body.is_plain(op) { &[] } else { body.regions(op) } {
                shape.has_branches |= body.blocks(region).nth(1).is_some();
                shape.has_graphs |= body.is_graph_region(region);
            }
            if op != root {
                ops.push((op, self.config.share_constants && body.has_traits(op, Traits::CONSTANT)));
            }
        }
        self.constants.clear(ops.iter().filter(|(_, is_shared)| *is_shared).count());
        // Every op is about to be queued anyway: the journal only moves the users of a constant forward.
        self.worklist.restart(ops.len());
        let in_mlir_order = self.worklist.in_mlir_order();
        body.keep_journal(in_mlir_order);
        self.hits_left = SPARE_HITS + HITS_FOR_EACH_OP * ops.len() as u64;
        for (op, is_shared) in ops {
            if is_shared {
                let stays = self.constants.take_in(task, body, op, root);
                if in_mlir_order {
                    self.worklist.catch_up(body);
                }
                if !stays || (!in_mlir_order && self.is_at_rest(body, op)) {
                    continue;
                }
            }
            self.worklist.push(op);
        }
        body.keep_journal(true);
        if self.config.top_down {
            self.worklist.reverse();
        }
        shape
    }

    /// Whether nothing can happen to a constant until it loses its users, which queues it.
    fn is_at_rest(&self, body: &Body, constant: Op) -> bool {
        body.has_used_result(constant) && self.patterns.plan(body.info(constant)).patterns.is_empty()
    }

    #[inline(never)]
    fn drain(&mut self, task: &mut Task<'_>, body: &mut Body) -> Result<(), Failure> {
        let mut rewrites_left = self.config.max_rewrites.unwrap_or(u64::MAX);
        let shares_at_once = self.config.share_constants && !self.worklist.in_mlir_order();
        while rewrites_left > 0
            && self.hits_left > 0
            && let Some(op) = self.worklist.pop(body)
        {
            if !self.config.top_down && self.worklist.puts_operands_first(body, op) {
                continue;
            }
            let info = body.info(op);
            let (plan, is_constant) = (self.patterns.plan(info), info.traits().contains(Traits::CONSTANT));
            if body.is_dead(op)
                && task.rewrite(&ERASE_DEAD, body, op, |body| body.erase(op).is_ok()) == Some(true)
            {
                self.worklist.catch_up(body);
                continue;
            }
            // In a large body, sharing a new constant at once saves the sweep that would find what that makes equal.
            if shares_at_once && is_constant {
                let stays = self.constants.take_in_late(task, body, op, self.root);
                self.worklist.catch_up(body);
                if !stays {
                    continue;
                }
            }
            if let Some(rewrite) = plan.fold.as_ref().filter(|_| self.config.fold)
                && let Some(gone) =
                    task.rewrite(rewrite, body, op, |body| constants::fold(body, op)).flatten()
            {
                self.note_hit(task, body, op, rewrite)?;
                if gone {
                    continue;
                }
                self.worklist.push(op);
            }
            if let Some(rewrite) = try_patterns(task, body, op, &plan.patterns) {
                rewrites_left -= 1;
                self.note_hit(task, body, op, rewrite)?;
            }
        }
        Ok(())
    }

    #[inline]
    fn note_hit(
        &mut self,
        task: &mut Task<'_>,
        body: &mut Body,
        op: Op,
        rewrite: &'a Rewrite,
    ) -> Result<(), Failure> {
        self.worklist.catch_up(body);
        self.hits_left = self.hits_left.saturating_sub(1);
        if self.hits_left < REPORTED_HITS {
            self.note_late_hit(task, body, op, rewrite);
        }
        if self.hits_left.is_multiple_of(256) { task.check_cancelled() } else { Ok(()) }
    }

    #[cold]
    fn note_late_hit(&mut self, task: &mut Task<'_>, body: &Body, op: Op, rewrite: &'a Rewrite) {
        if !self.last_hits.contains(&rewrite.name()) {
            self.last_hits.push(rewrite.name());
        }
        if self.hits_left == 0 {
            let op = Some(op)
                .filter(|&op| body.has_op(op))
                .or_else(|| self.worklist.pop(body))
                .unwrap_or(self.root);
            self.last_hits.sort_unstable();
            let (names, name) = (std::mem::take(&mut self.last_hits).join(", "), body.op_name(op));
            let message =
                format!("rewriting was stopped at this '{name}', because these keep applying: {names}");
            task.emit(Diagnostic::new(Severity::Warning, body.loc(op), message));
        }
    }
}
