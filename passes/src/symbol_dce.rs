//! Erases the symbols that nothing can reach.

use hashbrown::{HashMap, HashSet};
use isopass_ir::def::Traits;
use isopass_ir::limits::with_stack;
use isopass_ir::{Attr, AttrKind, Body, BodyId, Op, SymbolTable, Visibility};
use isopass_runtime::{Action, ActionIr, Failure, PassCx, PassDef, Rewrite, Statistic, Tag, Task};

use crate::tags;

const ERASED: Statistic = Statistic::new("num-dce'd", "Symbols that were erased");
static ERASE: Rewrite = Rewrite::new(tags::ERASE_DEAD, "erase-dead-symbols");

/// One task searches functions of about this many ops.
const OPS_OF_A_TASK: usize = 2048;

pub(crate) fn pass() -> PassDef {
    let pass = PassDef::from_fn("symbol-dce", "Erases the private symbols that nothing uses", run);
    pass.with_class_name("SymbolDCE").optional().with_tags([tags::ERASE_DEAD]).with_statistic(ERASED)
}

fn run(cx: &mut PassCx<'_>) -> Result<(), Failure> {
    let is_nested =
        cx.split().0.frame().is_some_and(|frame| frame.stack().any(|frame| frame.stub().is_some()));
    let (body, anchor) = (cx.body(), cx.anchor());
    if !body.has_traits(anchor, Traits::SYMBOL_TABLE) {
        return Err(body.op_error(anchor, "cannot run symbol-dce, because it is not a symbol table").into());
    }
    let hidden = !is_nested || !is_symbol(body, anchor) || body.visibility(anchor) == Visibility::Private;
    let (task, body) = cx.split();
    let scanned = scan_functions(task, body, anchor)?;
    let mut liveness = Liveness { scanned_body: Some(body.id()), scanned, ..Liveness::default() };
    liveness.enter_table(body, anchor, hidden);
    liveness.propagate();
    let live = liveness.live;
    sweep(task, body, anchor, &live);
    Ok(())
}

/// Searches the table's functions in parallel, before it is known which of them live. The result is by
/// [`Op::index`].
fn scan_functions(task: &mut Task<'_>, body: &Body, table: Op) -> Result<Vec<Option<Contents>>, Failure> {
    struct Batch<'a>(&'a [(Op, &'a Body)]);
    impl ActionIr for Batch<'_> {}

    let nested = body.children(table).filter_map(|op| Some((op, body.nested(op)?)));
    let mut all: Vec<_> = std::iter::repeat_with(|| None).take(body.op_slots()).collect();
    let mut functions = Vec::new();
    for (op, nested) in nested.filter(|(_, it)| !it.has_nested()) {
        if nested.may_refer_to_symbols() || body.has_traits(op, Traits::SYMBOL_TABLE) {
            functions.push((op, nested));
        } else {
            all[op.index()] = Some(Contents::default());
        }
    }
    let mut ops = 0;
    let batches = functions.split_inclusive(|(_, it)| {
        ops = if ops < OPS_OF_A_TASK { ops } else { 0 } + it.op_count() + 1;
        ops >= OPS_OF_A_TASK
    });
    let jobs =
        batches.map(|batch| (OPS_OF_A_TASK / 2, Action::new(Tag::ANALYSIS, "symbol-uses"), Batch(batch)));
    let scan = |batch: &[(Op, &Body)]| -> Vec<Contents> {
        batch.first().into_iter().for_each(|(_, first)| first.prefetch_outline());
        let with_next = batch.iter().enumerate().map(|(index, (_, it))| (it, batch.get(index + 1)));
        with_next
            .map(|(it, next)| {
                next.into_iter().for_each(|(_, next)| next.prefetch_outline());
                Contents::of(it, it.root())
            })
            .collect()
    };
    let scanned = task.fan_out(jobs, |_, Batch(batch)| Ok(scan(batch)))?;
    for ((op, _), contents) in functions.iter().zip(scanned.into_iter().flatten()) {
        all[op.index()] = Some(contents);
    }
    Ok(all)
}

fn is_symbol(body: &Body, op: Op) -> bool {
    body.has_traits(op, Traits::SYMBOL) && body.declared_name(op).is_some()
}

/// What an op and those under it refer to in the table around it.
#[derive(Default)]
struct Contents {
    references: Vec<Attr>,
    /// The tables and nested bodies at which the search stopped.
    inner: Vec<Op>,
}

impl Contents {
    fn of(body: &Body, root: Op) -> Self {
        let (mut contents, mut next) = (Self::default(), Some(root));
        while let Some(op) = next {
            body.symbol_references(op, |reference| contents.references.push(reference));
            let stops = body.has_traits(op, Traits::SYMBOL_TABLE) || body.nested(op).is_some();
            if stops {
                contents.inner.push(op);
            }
            next = body.first_inside(op).filter(|_| !stops).or_else(|| body.next_outside(op, root));
        }
        contents
    }
}

/// An op's body and its handle there.
type Place<'a> = (&'a Body, Op);

/// For each body, a flag for each [`Op::index`].
type Live = HashMap<BodyId, Vec<bool>>;

#[derive(Default)]
struct Liveness<'a> {
    scanned_body: Option<BodyId>,
    scanned: Vec<Option<Contents>>,
    tables: HashMap<(BodyId, Op), SymbolTable>,
    live: Live,
    /// Live ops that have not been searched, each with its table and whether that is hidden from the outside.
    pending: Vec<(Place<'a>, Place<'a>, bool)>,
    /// The tables that are reached by name before they are entered keep all that is not private.
    hidden: HashSet<(BodyId, Op)>,
}

impl<'a> Liveness<'a> {
    /// Marks what lives in a table whether it is used or not.
    fn enter_table(&mut self, body: &'a Body, table: Op, hidden: bool) {
        self.hidden.extend(hidden.then_some((body.id(), table)));
        for op in body.children(table) {
            let kept = match body.visibility(op) {
                Visibility::Private => false,
                Visibility::Nested => !hidden,
                _ => true,
            };
            if kept || !is_symbol(body, op) || body.has_traits(op, Traits::KEPT_IF_UNUSED) {
                self.mark((body, op), (body, table));
            }
        }
    }

    fn mark(&mut self, (body, op): Place<'a>, table: Place<'a>) {
        let live = self.live.entry(body.id()).or_insert_with(|| vec![false; body.op_slots()]);
        let is_idle = |it: &Contents| it.references.is_empty() && it.inner.is_empty();
        if !std::mem::replace(&mut live[op.index()], true)
            && !self.scan_of(body, op).is_some_and(|it| it.as_ref().is_some_and(is_idle))
        {
            self.pending.push(((body, op), table, self.hidden.contains(&(table.0.id(), table.1))));
        }
    }

    fn scan_of(&mut self, body: &Body, op: Op) -> Option<&mut Option<Contents>> {
        self.scanned.get_mut(op.index()).filter(|_| self.scanned_body == Some(body.id()))
    }

    fn propagate(&mut self) {
        while let Some(((body, op), table, hidden)) = self.pending.pop() {
            let known = self.scan_of(body, op).and_then(Option::take);
            let (body, op) = body.resolve(op);
            let Contents { references, inner } = known.unwrap_or_else(|| Contents::of(body, op));
            for inner in inner {
                if body.nested(inner).is_some() {
                    self.pending.push(((body, inner), table, hidden));
                } else {
                    let private = !is_symbol(body, inner) || body.visibility(inner) == Visibility::Private;
                    self.enter_table(body, inner, hidden || private);
                }
            }
            references.into_iter().for_each(|reference| self.follow(reference, table));
        }
    }

    /// Marks each symbol along a reference.
    fn follow(&mut self, reference: Attr, mut table: Place<'a>) {
        let AttrKind::SymbolRef { root, nested } = table.0.ctx().attr_kind(reference) else { return };
        for &name in std::iter::once(root).chain(nested) {
            let symbols = self
                .tables
                .entry((table.0.id(), table.1))
                .or_insert_with(|| SymbolTable::new(table.0, table.1));
            let Some(symbol) = symbols.get(name) else { return };
            self.mark((table.0, symbol), table);
            table = table.0.resolve(symbol);
        }
    }
}

/// Erases the dead symbols of each table under `root`, as one change: they may use each other.
fn sweep(task: &mut Task<'_>, body: &mut Body, root: Op, live: &Live) {
    let mut dead = Vec::new();
    find_dead(body, root, live, &mut Vec::new(), &mut dead);
    if dead.is_empty() {
        return;
    }
    let erased = task.rewrite(&ERASE, body, root, |body| {
        for path in &dead {
            let Some((&op, stubs)) = path.split_last() else { continue };
            _ = stubs.iter().fold(&mut *body, |body, &stub| body.resolve_mut(stub).0).erase(op);
        }
    });
    task.count(ERASED, erased.map_or(0, |()| dead.len() as u64));
}

/// Gives each dead symbol as the ops that lead to its body, and then itself.
fn find_dead(body: &Body, root: Op, live: &Live, stubs: &mut Vec<Op>, dead: &mut Vec<Vec<Op>>) {
    let (mut next, flags) = (body.first_inside(root), live.get(&body.id()));
    while let Some(op) = next {
        let in_table =
            || body.parent_op(op).is_some_and(|parent| body.has_traits(parent, Traits::SYMBOL_TABLE));
        let is_dead = !flags.is_some_and(|live| live[op.index()]) && is_symbol(body, op) && in_table();
        stubs.push(op);
        if is_dead {
            dead.push(stubs.clone());
        } else if let Some(nested) =
            body.nested(op).filter(|it| it.has_nested() || body.has_traits(op, Traits::SYMBOL_TABLE))
        {
            with_stack(|| find_dead(nested, nested.root(), live, stubs, dead));
        }
        stubs.pop();
        next = body.first_inside(op).filter(|_| !is_dead).or_else(|| body.next_outside(op, root));
    }
}
