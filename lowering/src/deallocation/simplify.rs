//! `buffer-deallocation-simplification`: takes out of a `bufferization.dealloc` the comparisons whose outcome is known.

use hashbrown::{HashMap, HashSet};
use isopass_dialects::arith;
use isopass_dialects::bufferization::Dealloc;
use isopass_ir::{Body, MatchResult, Op, Rewriter, Value, ensure};
use isopass_runtime::{Failure, PassCx, PassDef, Rewrite, Tag};

use crate::buffer_flow::{self, BufferFlow, CallResults, FamilyId, Origin};

static SPLIT: Rewrite = Rewrite::new(Tag::APPLY_PATTERN, "SplitDeallocByAliasing");

pub(super) fn pass() -> PassDef {
    let summary = "Splits `bufferization.dealloc` ops so that fewer addresses are compared at run time";
    PassDef::from_fn("buffer-deallocation-simplification", summary, run)
        .with_class_name("BufferDeallocationSimplificationPass")
        .with_tags([Tag::APPLY_PATTERN])
        .optional()
        .body_local()
}

fn run(cx: &mut PassCx<'_>) -> Result<(), Failure> {
    for function in buffer_flow::functions(cx.body(), cx.anchor()) {
        let body = cx.body();
        let compares =
            |&op: &Op| Dealloc::of(body, op).is_some_and(|it| it.memrefs().len() + it.retained().len() > 1);
        let mut ops: Vec<Op> = buffer_flow::ops_of(body, function).filter(compares).collect();
        if ops.is_empty() {
            continue;
        }
        let flow = BufferFlow::new(body, function, CallResults::Unknown);
        ops.retain(|&op| flow.reaches(body, op));
        for op in ops {
            cx.rewrite(&SPLIT, op, |body| split(&mut Rewriter::before(body, op), op, &flow));
        }
    }
    Ok(())
}

/// Operands with different keys share no allocation.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Key {
    Allocation(Value),
    Family(FamilyId),
    /// All families with members from outside the function.
    Outside,
}

#[derive(Default)]
struct Group {
    /// Memrefs with their conditions.
    freed: Vec<(Value, Value)>,
    /// Memrefs with the numbers of their results.
    retained: Vec<(Value, usize)>,
}

impl Group {
    /// If all that is retained has one base: takes out the memrefs with that base, and gives their conditions.
    fn take_surely_retained(&mut self, flow: &BufferFlow) -> Vec<Value> {
        let mut bases = self.retained.iter().map(|&(memref, _)| flow.buffer(memref).base);
        let base = bases.next().filter(|&first| bases.all(|base| base == first));
        let has_it = |(memref, _): &mut (Value, Value)| Some(flow.buffer(*memref).base) == base;
        self.freed.extract_if(.., has_it).map(|(_, condition)| condition).collect()
    }
}

fn groups(body: &Body, op: Op, flow: &BufferFlow) -> Vec<Group> {
    let dealloc = Dealloc::new(body, op);
    let wide_key = |memref| match flow.family(memref).has_outside {
        true => Key::Outside,
        false => Key::Family(flow.family_id(memref)),
    };
    let operands = || dealloc.memrefs().chain(dealloc.retained());
    // A new buffer can only meet its own views, and a memref of its family that is chosen at run time.
    let chosen = operands().filter(|&memref| flow.buffer(memref).origin == Origin::Chosen);
    let with_choices: HashSet<Key> = chosen.map(wide_key).collect();
    let key = |memref| match flow.buffer(memref) {
        buffer if buffer.origin == Origin::Outside || with_choices.contains(&wide_key(memref)) => {
            wide_key(memref)
        }
        buffer => Key::Allocation(buffer.base),
    };
    let mut places = HashMap::new();
    for memref in operands() {
        let next = places.len();
        places.entry(key(memref)).or_insert(next);
    }
    let mut groups: Vec<Group> = (0..places.len()).map(|_| Group::default()).collect();
    for (memref, condition) in dealloc.memrefs().zip(dealloc.conditions()) {
        groups[places[&key(memref)]].freed.push((memref, condition));
    }
    for (number, memref) in dealloc.retained().enumerate() {
        groups[places[&key(memref)]].retained.push((memref, number));
    }
    groups
}

fn split(rewriter: &mut Rewriter<'_>, op: Op, flow: &BufferFlow) -> MatchResult {
    let mut groups = groups(rewriter, op, flow);
    let handed_over: Vec<Vec<Value>> =
        groups.iter_mut().map(|group| group.take_surely_retained(flow)).collect();
    ensure(groups.len() > 1 || !handed_over[0].is_empty(), "only the running program knows what aliases")?;

    let never = arith::bool_constant(rewriter, false);
    let mut results = vec![never; rewriter.results(op).len()];
    let either = |rewriter: &mut Rewriter<'_>, a, b| {
        if a == never { b } else { arith::binary(rewriter, arith::ORI, a, b) }
    };
    for (group, conditions) in groups.into_iter().zip(handed_over) {
        let is_handed_over = conditions.into_iter().fold(never, |any, one| either(rewriter, any, one));
        let (memrefs, conditions): (Vec<Value>, Vec<Value>) = group.freed.into_iter().unzip();
        let (retained, numbers): (Vec<Value>, Vec<usize>) = group.retained.into_iter().unzip();
        let rest = (!memrefs.is_empty())
            .then(|| Dealloc::build(rewriter, &memrefs, &conditions, &retained).finish());
        for (place, number) in numbers.into_iter().enumerate() {
            let found = rest.map(|rest| rewriter.result(rest, place));
            results[number] = found.map_or(is_handed_over, |found| either(rewriter, is_handed_over, found));
        }
    }
    rewriter.replace_op(op, &results);
    if !rewriter.is_used(never) {
        let constant = rewriter.defining_op(never).expect("a constant is an op");
        rewriter.erase_op(constant);
    }
    Ok(())
}
