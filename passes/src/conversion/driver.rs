//! Visits each op once, and each op that a pattern builds right after that pattern.

use isopass_ir::{Body, Diagnostic, Edit, NoMatch, Op, OpSpec, UNREALIZED_CAST, Value, WalkOrder};
use isopass_runtime::{Failure, Task};

use super::casts::{self, Casts};
use super::{Conversion, Converter, Legality, Plan};

/// An op that comes from this many patterns in a row shows that they are going in circles.
const MAX_GENERATIONS: u8 = 64;
const OPS_BETWEEN_CANCEL_CHECKS: usize = 1024;

pub(super) fn run(
    conversion: &Conversion,
    task: &mut Task<'_>,
    body: &mut Body,
    root: Op,
    with_root: bool,
) -> Result<(), Failure> {
    if conversion.folds_first.is_some() {
        fold_all(conversion, task, body, root);
    }
    let is_ours = |&op: &Op| if op == root { with_root } else { conversion.takes(body, op) };
    let mut has_sealed_ops = false;
    let has_work = |&op: &Op| {
        let plan = conversion.plan(body.info(op));
        has_sealed_ops |= plan.is_sealed;
        plan.has_work()
    };
    let mut pending: Vec<(Op, u8)> =
        body.walk(root, WalkOrder::Pre).filter(has_work).filter(is_ours).map(|op| (op, 0)).collect();
    if has_sealed_ops {
        let is_sealed = |parent| conversion.plan(body.info(parent)).is_sealed;
        pending.retain(|&(op, _)| !body.parent_op(op).is_some_and(is_sealed));
    }
    if pending.is_empty() {
        return Ok(());
    }
    if !conversion.is_backward {
        let splits_blocks = |&mut (op, _): &mut (Op, u8)| conversion.plan(body.info(op)).splits_blocks;
        let deferred: Vec<(Op, u8)> = pending.extract_if(.., splits_blocks).collect();
        pending.reverse();
        pending.splice(0..0, deferred);
    }
    let mut driver = Driver {
        conversion,
        casts: Casts::new(body),
        pending,
        queued: Vec::new(),
        edits: Vec::new(),
        misses: Vec::new(),
    };
    driver.queued.resize(body.op_slots(), None);
    driver.pending.iter().for_each(|&(op, _)| driver.queued[op.index()] = Some(op));
    let had_journal = body.keep_journal(true);
    let outcome = driver.drain(task, body);
    body.keep_journal(had_journal);
    driver.casts.mend_branches(body, &conversion.types);
    driver.casts.finish(body, &conversion.types);
    body.place_requested_symbols();
    outcome
}

fn fold_all(conversion: &Conversion, task: &mut Task<'_>, body: &mut Body, root: Op) {
    let with_fold = |op| Some((op, conversion.plan(body.info(op)).first_fold.as_ref()?));
    let foldable: Vec<_> =
        body.walk(root, WalkOrder::Pre).filter(|&op| op != root).filter_map(with_fold).collect();
    let is_convertible = |body: &Body, constant: &OpSpec| {
        let (ctx, types) = (body.ctx(), &conversion.types);
        let plan = conversion.plan(ctx.op_info(constant.name));
        (matches!(plan.legality, Some(Legality::Legal)) || !plan.patterns.is_empty())
            && constant.results.iter().all(|&ty| types.convert(ctx, ty).is_some())
    };
    for (op, rewrite) in foldable {
        if body.has_op(op) && body.operands(op).any(|operand| is_converted_constant(body, operand)) {
            continue;
        }
        // A fold in place, such as that of two transposes, may open the way for another.
        for _ in 0..MAX_GENERATIONS {
            let fold = |body: &mut Body| crate::greedy::fold_if(body, op, is_convertible);
            let is_updated = body.has_op(op) && task.rewrite(rewrite, body, op, fold) == Some(Some(false));
            if !is_updated {
                break;
            }
        }
    }
}

/// Whether an earlier conversion gave a constant a new type and left its attribute. Folds expect the two to agree.
#[inline]
fn is_converted_constant(body: &Body, value: Value) -> bool {
    let attr_type = body.constant(value).and_then(|attr| body.ctx().attr_type(attr));
    attr_type.is_some_and(|ty| ty != body.ty(value))
}

impl Plan {
    #[inline(always)]
    fn has_work(&self) -> bool {
        match self.legality {
            Some(Legality::Legal) => false,
            None => !self.patterns.is_empty(),
            Some(_) => true,
        }
    }
}

struct Driver<'c> {
    conversion: &'c Conversion,
    casts: Casts,
    /// A stack of ops, each with the number of patterns that led to it.
    pending: Vec<(Op, u8)>,
    /// By index, the ops that have been on the stack. The journal does not tell a moved op from a new one.
    queued: Vec<Option<Op>>,
    edits: Vec<Edit>,
    /// The patterns that missed the present op, and why.
    misses: Vec<(&'c str, NoMatch)>,
}

impl<'c> Driver<'c> {
    fn drain(&mut self, task: &mut Task<'_>, body: &mut Body) -> Result<(), Failure> {
        let mut visited = 0_usize;
        while let Some((op, generation)) = self.pending.pop() {
            if body.has_op(op) {
                self.visit(task, body, op, generation)?;
            }
            visited += 1;
            if visited.is_multiple_of(OPS_BETWEEN_CANCEL_CHECKS) {
                task.check_cancelled()?;
            }
        }
        Ok(())
    }

    fn visit(&mut self, task: &mut Task<'_>, body: &mut Body, op: Op, generation: u8) -> Result<(), Failure> {
        let (name, plan) = (body.info(op).id(), self.conversion.plan(body.info(op)));
        let must_go = match &plan.legality {
            Some(Legality::Legal) => return Ok(()),
            Some(Legality::LegalIf(test)) if test(body, op) => return Ok(()),
            stated => stated.is_some(),
        };
        if generation == MAX_GENERATIONS {
            return Err(body
                .op_error(op, "cannot be converted, because patterns keep making it anew")
                .into());
        }
        if let Some(rewrite) = &plan.fold
            && let Some(is_gone) =
                task.rewrite(rewrite, body, op, |body| crate::greedy::fold(body, op)).flatten()
        {
            self.catch_up(body, generation + 1);
            if is_gone {
                return Ok(());
            }
        }
        let (types, outer_symbols, mut was_skipped) = (&self.conversion.types, task.outer_symbols(), false);
        self.misses.clear();
        for (pattern, rewrite) in &plan.patterns {
            let casts = &mut self.casts;
            let attempt = |body: &mut Body| {
                (pattern.apply)(&mut Converter::before(body, op, types, casts, outer_symbols), op)
            };
            match task.rewrite(rewrite, body, op, attempt) {
                Some(Ok(())) => {
                    // An op that was changed in place may need more.
                    if body.has_op(op)
                        && (must_go || body.info(op).id() != name)
                        && self.conversion.plan(body.info(op)).has_work()
                    {
                        self.pending.push((op, generation + 1));
                    }
                    self.catch_up(body, generation + 1);
                    return Ok(());
                }
                Some(Err(reason)) => self.misses.push((pattern.name(), reason)),
                None => was_skipped = true,
            }
        }
        if must_go && !was_skipped { Err(self.still_illegal(body, op).into()) } else { Ok(()) }
    }

    /// Queues the new ops, and erases the casts that have lost their last user.
    fn catch_up(&mut self, body: &mut Body, generation: u8) {
        body.drain_journal(&mut self.edits);
        let first_new = self.pending.len();
        for &edit in &self.edits {
            match edit {
                Edit::Inserted(op) if body.has_op(op) => {
                    // An op that was built detached or copied brings its regions along.
                    let mut next = Some(op);
                    while let Some(inner) = next {
                        self.queued.resize(self.queued.len().max(inner.index() + 1), None);
                        let is_new = self.queued[inner.index()].replace(inner) != Some(inner);
                        if is_new
                            && self.conversion.plan(body.info(inner)).has_work()
                            && self.conversion.takes(body, inner)
                        {
                            self.pending.push((inner, generation));
                        }
                        let first_inside =
                            if is_new && !body.is_plain(inner) { body.first_inside(inner) } else { None };
                        next =
                            first_inside.or_else(|| (inner != op).then(|| body.next_outside(inner, op))?);
                    }
                }
                Edit::Released(value) if body.has_value(value) && !body.is_used(value) => {
                    if let Some(cast) = body.defined_by(value, UNREALIZED_CAST) {
                        casts::erase_if_unused(body, cast);
                    }
                }
                _ => {}
            }
        }
        if !self.conversion.is_backward {
            self.pending[first_new..].reverse();
        }
    }

    #[cold]
    fn still_illegal(&self, body: &Body, op: Op) -> Diagnostic {
        let tried: Vec<String> =
            self.misses.iter().map(|(pattern, reason)| format!("{pattern} ({})", reason.reason())).collect();
        let why = match tried.is_empty() {
            true => "no pattern converts it".to_owned(),
            false => format!("these patterns missed: {}", tried.join(", ")),
        };
        Diagnostic::error(
            body.loc(op),
            format_args!("failed to legalize operation '{}': {why}", body.op_name(op)),
        )
    }
}
