//! `loop.unroll` and `loop.outline`.

use hashbrown::{HashMap, HashSet};
use isopass_dialects::scf::For;
use isopass_ir::def::{AttrConstraint, OpDef, Traits};
use isopass_ir::{Body, BodyId, Diagnostic, Ident, InsertPoint, Op, SymbolTable, WalkOrder, ops};

use super::{FUNCTIONAL, POSITIVE};
use crate::loops::{Outlined, outline, unroll};
use crate::{Item, OP_HANDLE, Outcome, PayloadOp, PayloadValue, Semantics, TransformCx, TransformError};

ops! {
    /// Unrolls each `scf.for` by a factor, with a second loop for the remainder; it consumes the handle.
    pub op LoopUnroll = "transform.loop.unroll" {
        operand target: OP_HANDLE;
        prop factor as i64: POSITIVE;
        .format("$target attr-dict `:` type($target)")
        .extension(Semantics::consuming(run_unroll))
    }

    /// Moves each loop to a new function, and gives the functions and the calls; it consumes the handle.
    pub op LoopOutline = "transform.loop.outline" {
        operand target: OP_HANDLE;
        result function: OP_HANDLE;
        result call: OP_HANDLE;
        prop func_name as Ident: AttrConstraint::STRING;
        .named_results(&["function", "call"])
        .format(FUNCTIONAL)
        .extension(Semantics::consuming(run_outline))
    }
}

pub(super) fn definitions() -> Vec<OpDef> {
    vec![LoopUnroll::definition(), LoopOutline::definition()]
}

fn run_unroll(cx: &mut TransformCx<'_, '_, '_>) -> Outcome {
    let (this, targets) = (cx.view(LoopUnroll::new), cx.ops(LoopUnroll::TARGET));
    let factor = this.factor();
    let mut earlier = HashSet::new();
    for &target in targets.iter().filter(|_| cx.run.setup.checks_aliases) {
        if cx.payload.ancestors(target).any(|outer| earlier.contains(&outer)) {
            return Err(cx
                .error_about(target, "consumes a handle that lists an op behind one around it")
                .into());
        }
        earlier.insert(target);
    }
    cx.for_each_target(&targets, |_, body, op| {
        let loc = body.loc(op);
        let unrolled =
            if body.is(op, For::KEY) { unroll(body, op, factor) } else { Err("it is no 'scf.for'") };
        unrolled.map_err(|reason| {
            let error = this.error(format_args!("cannot unroll an op, because {reason}"));
            TransformError::silenceable(error.with_note(loc, "the payload op is here"))
        })
    })
}

fn run_outline(cx: &mut TransformCx<'_, '_, '_>) -> Outcome {
    let wanted = cx.view(LoopOutline::new).func_name();
    let mut moved = HashMap::new();
    let (mut functions, mut calls) = (Vec::new(), Vec::new());
    let follow = |moved: &HashMap<Item, Item>, item| {
        std::iter::successors(Some(item), |it| moved.get(it).copied()).last()
    };
    for item in cx.items(LoopOutline::TARGET) {
        let Some(Item::Op(target)) = follow(&moved, item).filter(|&it| cx.payload.contains(it)) else {
            continue;
        };
        let (holder, neighbour) = enclosing_function(cx, target).map_err(TransformError::silenceable)?;
        let table = cx.payload.body(holder).expect("it holds the target");
        let key = (holder, table.parent_op(neighbour).expect("the function has a parent"));
        let known = cx.run.symbol_names.remove(&key).filter(|names| names.edits == table.local_edits());
        let mut names = known.unwrap_or_else(|| Names::of(table, key.1));
        let name = names.fresh(table, wanted);
        let (body, op) = cx.payload.op_mut(target);
        let inside = items_inside(body, op);
        let Outlined { function, call, mapping } = outline(body, op, name);
        let (id, table) = (function.id(), cx.payload.body_mut(holder).expect("it holds the target"));
        let stub = table.adopt(function).expect("a function has no results");
        table.insert(stub, InsertPoint::Before(neighbour)).expect("the neighbour is in a block");
        names.taken.insert(name, stub);
        cx.run.symbol_names.insert(key, Names { edits: table.local_edits(), ..names });
        let table = cx.payload.body(holder).expect("it holds the target");
        functions.push(Item::Op(cx.payload.name(table, stub)));
        calls.push(Item::Op(PayloadOp { body: target.body, op: call }));
        cx.redirect(Item::Op(target), None);
        for old in inside {
            let new = match old {
                Item::Op(old) => mapping.op(old.op).map(|op| Item::Op(PayloadOp { body: id, op })),
                Item::Value(old) => {
                    mapping.value(old.value).map(|value| Item::Value(PayloadValue { body: id, value }))
                }
                Item::Param(_) => None,
            };
            moved.extend(new.map(|new| (old, new)));
            cx.redirect(old, new);
        }
    }
    cx.set_result(LoopOutline::FUNCTION, functions);
    cx.set_result(LoopOutline::CALL, calls.into_iter().filter_map(|call| follow(&moved, call)));
    Ok(())
}

/// The place of the function around an op that can be outlined.
fn enclosing_function(cx: &TransformCx<'_, '_, '_>, target: PayloadOp) -> Result<(BodyId, Op), Diagnostic> {
    let (body, op) = cx.payload.op(target);
    let ends_block = body.has_traits(op, Traits::TERMINATOR) || !body.successors(op).is_empty();
    if body.regions(op).len() != 1 || op == body.root() || ends_block {
        return Err(cx.error_about(target, "outlines only an op with one region, inside a function"));
    }
    // Memory that a loop or a scope allocates must not be used behind it anyway.
    let allocates =
        |inner| body.has_traits(inner, Traits::STACK_ALLOCATION) && is_in_scope_of(body, inner, op);
    if !body.has_traits(op, Traits::ALLOCATION_SCOPE) && body.ops_in_stack_scope(op).any(allocates) {
        return Err(cx.error_about(target, "cannot outline an op whose stack memory outlives it"));
    }
    let mut around = cx.payload.ancestors(target).skip(1);
    let function = around.find(|&outer| cx.payload.op(outer).0.has_traits(outer.op, Traits::FUNCTION));
    let function = function.filter(|&function| cx.payload.ancestors(function).nth(1).is_some());
    let place = function.and_then(|function| cx.payload.place(function));
    place.ok_or_else(|| cx.error_about(target, "has no module within reach for the new function"))
}

/// Whether no scope for stack memory lies between an op and one around it.
fn is_in_scope_of(body: &Body, inner: Op, outer: Op) -> bool {
    !body
        .ancestors(inner)
        .take_while(|&it| it != outer)
        .any(|it| body.has_traits(it, Traits::ALLOCATION_SCOPE))
}

/// The ops and values in an op's regions, within its body.
fn items_inside(body: &Body, op: Op) -> Vec<Item> {
    let mut items = Vec::new();
    for inner in body.walk(op, WalkOrder::Pre) {
        let blocks = body.regions(inner).iter().flat_map(|&region| body.blocks(region));
        let results = body.results(inner).filter(|_| inner != op);
        let values = blocks.flat_map(|block| body.args(block)).copied().chain(results);
        items.extend(values.map(|value| Item::Value(PayloadValue::new(body, value))));
        items.extend((inner != op).then_some(Item::Op(PayloadOp { body: body.id(), op: inner })));
    }
    items
}

/// The names of one symbol table. They are kept from one outlining to the next, which a `foreach` needs to be linear.
pub(crate) struct Names {
    taken: SymbolTable,
    /// The suffix to try next, for each name that was asked for.
    suffixes: HashMap<Ident, usize>,
    /// The edits of the table's body that are taken into account.
    edits: u64,
}

impl Names {
    fn of(body: &Body, table: Op) -> Self {
        Self { taken: SymbolTable::new(body, table), suffixes: HashMap::new(), edits: body.local_edits() }
    }

    fn fresh(&mut self, body: &Body, wanted: Ident) -> Ident {
        let (mut name, suffix) = (wanted, self.suffixes.entry(wanted).or_default());
        while self.taken.get(name).is_some() {
            name = body.ctx().ident([body.ctx().bytes(wanted), format!("_{suffix}").as_bytes()].concat());
            *suffix += 1;
        }
        name
    }
}
