//! Erases the functions that inlining has freed.
//!
//! A function goes if nothing referred to it, or if its last reference was inlined. One whose last call was merely
//! simplified away is left to `symbol-dce`, as in mlir-opt. That depends on the order of events, so they are
//! replayed here as one thread would have met them.

use isopass_ir::Body;
use isopass_runtime::{Rewrite, Task};

use super::component::CallChange;
use super::graph::{CallGraph, Node, Nodes};
use crate::tags;

static ERASE: Rewrite = Rewrite::new(tags::ERASE_DEAD, "erase-dead-function");

pub(super) fn erase_functions(
    task: &mut Task<'_>,
    body: &mut Body,
    graph: &CallGraph,
    events: Vec<Vec<CallChange>>,
) {
    let mut ledger = Ledger::new(graph);
    events.into_iter().flatten().for_each(|event| ledger.replay(event));
    // Every function counts again until it is really gone, since its erasure may be skipped.
    let mut uses = vec![0; graph.nodes.len()];
    ledger.accounts.iter().for_each(|account| account.post(&mut uses, 1));
    for node in ledger.dead {
        let op = graph.functions[node];
        if uses[node] == 0 && task.rewrite(&ERASE, body, op, |body| body.erase(op).is_ok()) == Some(true) {
            ledger.accounts[node].post(&mut uses, -1);
        }
    }
}

/// The references of one function: those in `gained`, less those in `lost`.
#[derive(Default)]
struct Account {
    gained: Nodes,
    lost: Nodes,
    is_dead: bool,
    /// Whether its references have stopped counting, because its last caller took them over.
    is_closed: bool,
}

impl Account {
    fn post(&self, uses: &mut [isize], sign: isize) {
        self.gained.iter().for_each(|&node| uses[node] += sign);
        self.lost.iter().for_each(|&node| uses[node] -= sign);
    }

    /// Cancels what was lost against what was gained.
    fn settle(&mut self) {
        if self.lost.is_empty() {
            return;
        }
        self.gained.sort_unstable();
        self.lost.sort_unstable();
        let mut lost = std::mem::take(&mut self.lost).into_iter().peekable();
        self.gained.retain(|node| lost.next_if_eq(node).is_none());
    }
}

struct Ledger<'a> {
    graph: &'a CallGraph,
    accounts: Vec<Account>,
    uses: Vec<isize>,
    /// In the order of their deaths, so none is referred to by a later one.
    dead: Vec<Node>,
}

impl<'a> Ledger<'a> {
    fn new(graph: &'a CallGraph) -> Self {
        let accounts =
            graph.nodes.iter().map(|node| Account { gained: node.references.clone(), ..Account::default() });
        let mut ledger =
            Self { graph, accounts: accounts.collect(), uses: vec![0; graph.nodes.len()], dead: Vec::new() };
        ledger.accounts.iter().for_each(|account| account.post(&mut ledger.uses, 1));
        (0..graph.nodes.len()).for_each(|node| _ = ledger.bury(node));
        ledger
    }

    fn replay(&mut self, event: CallChange) {
        match event {
            CallChange::Simplified(node, references) => {
                self.post(node, -1);
                let before = std::mem::replace(&mut self.accounts[node].gained, references);
                self.accounts[node].lost.clear();
                self.post(node, 1);
                // mlir-opt comes to a later function that nobody calls only now, and finds it unused.
                for target in before {
                    if target > node && !self.graph.nodes[target].is_called {
                        self.bury(target);
                    }
                }
            }
            CallChange::Stopped(..) => {}
            CallChange::Inlined { caller, callee } => {
                self.accounts[callee].settle();
                let copy = Account {
                    gained: self.accounts[callee].gained.clone(),
                    lost: Nodes::from_slice(&[callee]),
                    ..Account::default()
                };
                self.accounts[caller].gained.extend_from_slice(&copy.gained);
                self.accounts[caller].lost.push(callee);
                if !self.accounts[caller].is_closed {
                    copy.post(&mut self.uses, 1);
                }
                if self.bury(callee) {
                    self.post(callee, -1);
                    self.accounts[callee].is_closed = true;
                }
            }
        }
    }

    fn post(&mut self, node: Node, sign: isize) {
        if !self.accounts[node].is_closed {
            self.accounts[node].post(&mut self.uses, sign);
        }
    }

    /// Notes the function as dead if it has just become so.
    fn bury(&mut self, node: Node) -> bool {
        let dies =
            self.uses[node] == 0 && self.graph.nodes[node].is_discardable && !self.accounts[node].is_dead;
        self.accounts[node].is_dead |= dies;
        self.dead.extend(dies.then_some(node));
        dies
    }
}
