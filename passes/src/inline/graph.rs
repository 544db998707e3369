//! The call graph of one symbol table, as it is before inlining.

use hashbrown::HashMap;
use isopass_ir::def::Traits;
use isopass_ir::limits::with_stack;
use isopass_ir::{Attr, AttrKind, Body, Ident, Mapping, NamedAttr, Op};
use isopass_runtime::{Failure, Task};
use smallvec::SmallVec;

use super::Scope;
use crate::calls::{direct_callee, is_hidden};

/// A chain of up to this many functions, each with one caller, is inlined callees first.
const SHORT_CHAIN: usize = 16;

/// The number of a function in its table.
pub(super) type Node = usize;
pub(super) type Nodes = SmallVec<[Node; 2]>;

#[derive(Default)]
pub(super) struct CallGraph {
    /// The functions that have blocks, in IR order.
    pub(super) functions: Vec<Op>,
    pub(super) nodes: Vec<NodeData>,
    /// The sets of functions that refer to each other, each after all that it refers to. Every reference counts,
    /// because simplifying may turn it into a call.
    pub(super) components: Vec<Nodes>,
    /// The names that references use in tables under this one.
    pub(super) inner_names: Vec<Ident>,
    /// The discardable attributes of the table.
    pub(super) table_attrs: Vec<NamedAttr>,
    by_name: HashMap<Ident, Node>,
}

#[derive(Default)]
pub(super) struct NodeData {
    /// One entry for each reference in the function.
    pub(super) references: Nodes,
    /// The functions that it calls, sorted.
    callees: Nodes,
    /// Whether it may go once no function refers to it.
    pub(super) is_discardable: bool,
    pub(super) is_referenced: bool,
    pub(super) is_called: bool,
    /// Whether a chain of references leads back to it.
    pub(super) is_recursive: bool,
    /// Whether it leaves its calls to its one caller. See [`CallGraph::defer_long_chains`].
    pub(super) defers: bool,
    level: usize,
}

impl NodeData {
    /// Nothing is inlined into such a function.
    pub(super) fn is_dead_at_first(&self) -> bool {
        self.is_discardable && !self.is_referenced
    }

    pub(super) fn calls(&self, callee: Node) -> bool {
        self.callees.binary_search(&callee).is_ok()
    }
}

impl CallGraph {
    pub(super) fn new(
        task: &mut Task<'_>,
        body: &mut Body,
        table: Op,
        scope: Scope<'_>,
    ) -> Result<Self, Failure> {
        let mut graph = Self { table_attrs: body.discardable_attrs(table).to_vec(), ..Self::default() };
        let mut others = Vec::new();
        for op in body.children(table).collect::<Vec<_>>() {
            let is_function = body.has_traits(op, Traits::FUNCTION) && !body.is_declaration(op);
            let has_body =
                is_function && (body.nested(op).is_some() || body.isolate(op, &mut Mapping::new()).is_ok());
            match body.declared_name(op).filter(|_| has_body) {
                Some(name) => {
                    graph.by_name.insert(name, graph.functions.len());
                    graph.functions.push(op);
                }
                None => others.push(op),
            }
        }
        let bodies = graph.functions.iter().filter_map(|&op| body.nested(op));
        let jobs = bodies.map(|it| (it.op_slots() / 4, scope.pass.part().on(it.root()), it));
        for (node, names) in task.fan_out(jobs, |_, function| Ok(graph.scan(function, scope)))? {
            graph.nodes.push(node);
            graph.inner_names.extend(names);
        }
        // A table's own attributes belong to the table around it, but may well be meant for its own symbols.
        let mut pinned = Vec::new();
        body.symbol_references(table, |reference| pinned.push(reference));
        for op in others {
            visit_references(body, op, &mut |_, _, reference| pinned.push(reference));
        }
        for reference in pinned {
            graph.inner_names.extend_from_slice(inner_names(body, reference));
            if let Some(node) = graph.named_by(body, reference) {
                graph.nodes[node].is_discardable = false;
            }
        }
        graph.find_components();
        Ok(graph)
    }

    /// Has the upper functions of each long chain of calls leave their calls to their callers.
    ///
    /// If `f1` alone calls `f2`, which alone calls `f3`, and so on, then inlining callees first copies the last
    /// function once for each link. Instead, the function above the chain takes in `f1`, then the call of `f2` that
    /// came with it, and so on. `may_defer` has the last word on each function.
    pub(super) fn defer_long_chains(&mut self, may_defer: impl Fn(Op) -> bool) {
        let mut references = vec![0_usize; self.nodes.len()];
        self.nodes.iter().flat_map(|node| &node.references).for_each(|&target| references[target] += 1);
        let mut lengths = vec![0; self.nodes.len()];
        for &node in self.components.iter().flatten() {
            let data = &mut self.nodes[node];
            if references[node] == 1 && data.is_called && data.is_discardable && !data.is_recursive {
                lengths[node] = 1 + data.callees.iter().map(|&callee| lengths[callee]).max().unwrap_or(0);
                data.defers = lengths[node] > SHORT_CHAIN && may_defer(self.functions[node]);
            }
        }
    }

    /// The function that a reference names, or lies in.
    pub(super) fn named_by(&self, body: &Body, reference: Attr) -> Option<Node> {
        let AttrKind::SymbolRef { root, .. } = body.ctx().attr_kind(reference) else { return None };
        self.by_name.get(root).copied()
    }

    /// The function of this table that the op calls.
    #[inline]
    pub(super) fn callee(&self, body: &Body, op: Op) -> Option<Node> {
        self.by_name.get(&body.ctx().as_flat_symbol(direct_callee(body, op)?)?).copied()
    }

    /// Each component's level and number, sorted. A component refers only to itself and to lower levels.
    pub(super) fn by_level(&self) -> Vec<(usize, usize)> {
        let mut all: Vec<_> =
            self.components.iter().map(|members| self.nodes[members[0]].level).zip(0..).collect();
        all.sort_unstable();
        all
    }

    fn scan(&self, function: &Body, scope: Scope<'_>) -> (NodeData, Vec<Ident>) {
        let (mut node, mut names, root) = (NodeData::default(), Vec::new(), function.root());
        visit_references(function, root, &mut |body, op, reference| {
            node.references.extend(self.named_by(body, reference));
            node.callees.extend(self.callee(body, op));
            names.extend_from_slice(inner_names(body, reference));
        });
        node.callees.sort_unstable();
        node.is_discardable = is_hidden(function, root, scope.sees_all_uses)
            && !function.has_traits(root, Traits::KEPT_IF_UNUSED)
            && !function.declared_name(root).is_some_and(|name| scope.named_from_outside.contains(&name));
        (node, names)
    }

    /// Tarjan's algorithm, on a stack of its own because chains of calls can be very long.
    fn find_components(&mut self) {
        const DONE: usize = usize::MAX;
        // The earliest place on `open`, plus one, that each node is known to reach. Zero is "not met".
        let mut reach = vec![0; self.nodes.len()];
        let (mut open, mut path) = (Vec::new(), Vec::new());
        for start in 0..self.nodes.len() {
            let mut entering = Some(start).filter(|&node| reach[node] == 0);
            loop {
                if let Some(node) = entering.take() {
                    open.push(node);
                    reach[node] = open.len();
                    path.push((node, open.len(), 0));
                }
                let Some((node, place, edge)) = path.last_mut() else { break };
                match self.nodes[*node].references.get(*edge) {
                    Some(&target) if reach[target] == 0 => entering = Some(target),
                    Some(&target) => {
                        reach[*node] = reach[*node].min(reach[target]);
                        *edge += 1;
                    }
                    None => {
                        if reach[*node] == *place {
                            let members: Nodes = open.drain(*place - 1..).rev().collect();
                            members.iter().for_each(|&member| reach[member] = DONE);
                            self.add_component(members);
                        }
                        path.pop();
                    }
                }
            }
        }
    }

    fn add_component(&mut self, members: Nodes) {
        let (mut level, mut is_recursive) = (0, members.len() > 1);
        for &member in &members {
            for position in 0..self.nodes[member].references.len() {
                let target = self.nodes[member].references[position];
                level = level.max(self.nodes[target].level);
                is_recursive |= target == member;
                self.nodes[target].is_referenced = true;
                self.nodes[target].is_called |= self.nodes[member].calls(target);
            }
        }
        for &member in &members {
            (self.nodes[member].level, self.nodes[member].is_recursive) = (level + 1, is_recursive);
        }
        self.components.push(members);
    }
}

fn inner_names(body: &Body, reference: Attr) -> &[Ident] {
    match body.ctx().attr_kind(reference) {
        AttrKind::SymbolRef { nested, .. } => nested,
        _ => &[],
    }
}

/// Gives the references at and under `root` that are looked up in the table around it, each with its op.
pub(super) fn visit_references(body: &Body, root: Op, found: &mut impl FnMut(&Body, Op, Attr)) {
    let mut next = Some(root);
    while let Some(op) = next {
        // The root of a nested body has the op's attributes, but not its results.
        if body.nested(op).is_none() || !body.results(op).is_empty() {
            body.symbol_references(op, |reference| found(body, op, reference));
        }
        if let Some(nested) = body.nested(op) {
            with_stack(|| visit_references(nested, nested.root(), found));
        }
        let inside = body.first_inside(op).filter(|_| !body.has_traits(op, Traits::SYMBOL_TABLE));
        next = inside.or_else(|| body.next_outside(op, root));
    }
}
