//! Labels, branches and phis.
//!
//! A phi tells its inputs apart only by the block that they come from. So in `cond_br %c, ^a(%x), ^a(%y)` the second
//! edge gets a block of its own: `br i1 %c, label %a, label %edge.0`, and then `edge.0: br label %a`.

use hashbrown::HashMap;
use isopass_dialects::llvm::{self, BlockTagAttr};
use isopass_ir::{Block, Body, Op, Shape};

use super::Kind;
use crate::llvm_ir::values::Typed;
use crate::llvm_ir::writer::{Words, Writer};

#[derive(Clone, Copy)]
enum Label {
    Number(u32),
    /// Of a block whose address is taken, by a name that other functions can know.
    Tag(u32),
    /// Of a block that is put on an edge.
    Edge(usize),
}

impl Words for Label {
    #[inline]
    fn write(self, w: &mut Writer<'_>) {
        match self {
            Self::Number(number) => w.put(number),
            Self::Tag(id) => w.put(("tag.", id)),
            Self::Edge(number) => w.put(("edge.", number)),
        }
    }
}

/// An edge into a block that has arguments.
struct Incoming {
    target: usize,
    from: Label,
    branch: Op,
    first_operand: usize,
}

/// The labels and the edges of one function.
pub(in crate::llvm_ir) struct ControlFlow {
    /// By the index of the block.
    labels: Vec<Label>,
    /// Sorted by target once all are known.
    incoming: Vec<Incoming>,
    /// The last branch to each block, and where the operands of its first edge there start.
    last_entered: Vec<Option<(Op, usize)>>,
    /// The label on each split edge, by its branch and the number of its successor.
    split_edges: HashMap<(Op, usize), Label>,
}

impl ControlFlow {
    pub(in crate::llvm_ir) fn of(body: &Body) -> Self {
        Self {
            labels: vec![Label::Number(0); body.block_slots()],
            incoming: Vec::new(),
            last_entered: vec![None; body.block_slots()],
            split_edges: HashMap::new(),
        }
    }

    pub(in crate::llvm_ir) fn number(&mut self, block: Block, number: u32) {
        self.labels[block.index()] = Label::Number(number);
    }

    pub(in crate::llvm_ir) fn sort(&mut self) {
        self.incoming.sort_by_key(|edge| edge.target);
    }

    /// `label %5`, for the successor of a branch that has this number.
    fn target(&self, branch: Op, number: usize, block: Block) -> (&'static str, Label) {
        ("label %", self.split_edges.get(&(branch, number)).copied().unwrap_or(self.labels[block.index()]))
    }
}

impl Writer<'_> {
    /// Names a block after the current op, which is its tag.
    pub(in crate::llvm_ir) fn note_tag(&mut self, flow: &mut ControlFlow, block: Block) {
        let Some(tag) = BlockTagAttr::of(self.ctx, llvm::BlockTag::new(self.body, self.op).tag()) else {
            return;
        };
        match std::mem::replace(&mut flow.labels[block.index()], Label::Tag(tag.id())) {
            Label::Tag(_) => self.fail("its block has another tag"),
            _ if self.body.prev_block(block).is_none() => self.fail("an entry block has no address"),
            _ => {}
        }
    }

    /// Notes the edges of the current op, which ends `block`.
    pub(in crate::llvm_ir) fn note_edges(&mut self, flow: &mut ControlFlow, block: Block, kind: Kind) {
        let (body, branch) = (self.body, self.op);
        if body.successors(branch).all(|target| body.args(target).is_empty()) {
            return;
        }
        let Some(interface) = body.info(branch).branch() else { return };
        let edges = body.successors(branch).zip(interface.all_forwarded(body, branch));
        for (number, (target, range)) in edges.enumerate().filter(|(_, (_, range))| !range.is_empty()) {
            let forwarded = |start: usize| body.operands(branch).slice(start..start + range.len());
            let mut from = flow.labels[block.index()];
            match flow.last_entered[target.index()].filter(|&(earlier, _)| earlier == branch) {
                None => flow.last_entered[target.index()] = Some((branch, range.start)),
                Some((_, start)) if forwarded(start).eq(forwarded(range.start)) => {}
                Some(_) if matches!(kind, Kind::IndirectBr | Kind::Invoke) => {
                    self.fail("it gives one block two lists of arguments");
                }
                Some(_) => {
                    from = Label::Edge(flow.split_edges.len());
                    flow.split_edges.insert((branch, number), from);
                }
            }
            flow.incoming.push(Incoming { target: target.index(), from, branch, first_operand: range.start });
        }
    }

    /// The label and the phis of a block other than the entry.
    pub(in crate::llvm_ir) fn block_head(&mut self, flow: &ControlFlow, block: Block) {
        let body = self.body;
        self.put(("\n", flow.labels[block.index()], ":\n"));
        if body.args(block).is_empty() || !body.is_block_used(block) {
            return;
        }
        let later = &flow.incoming[flow.incoming.partition_point(|edge| edge.target < block.index())..];
        for (index, &argument) in body.args(block).iter().enumerate() {
            self.put(("  ", argument, " = phi ", body.ty(argument), " "));
            self.list(later.iter().take_while(|edge| edge.target == block.index()), |w, edge| {
                w.put(("[ ", body.operand(edge.branch, edge.first_operand + index), ", %", edge.from, " ]"));
            });
            self.put("\n");
        }
    }

    /// The blocks on the split edges of the current op.
    pub(in crate::llvm_ir) fn edge_blocks(&mut self, flow: &ControlFlow) {
        let (body, branch) = (self.body, self.op);
        for (number, target) in body.successors(branch).enumerate() {
            if let Some(&label) = flow.split_edges.get(&(branch, number)) {
                self.put(("\n", label, ":\n  br label %", flow.labels[target.index()], "\n"));
            }
        }
    }

    pub(super) fn branch(&mut self, kind: Kind, flow: &ControlFlow) {
        let (body, op) = (self.body, self.op);
        let mut targets =
            body.successors(op).enumerate().map(|(number, block)| flow.target(op, number, block));
        match kind {
            Kind::Br => {
                self.put(("br ", targets.next()));
                self.attach("llvm.loop", llvm::Br::new(body, op).loop_annotation());
            }
            Kind::CondBr => {
                let branch = llvm::CondBr::new(body, op);
                self.put(("br ", Typed(branch.condition()), ", ", targets.next(), ", ", targets.next()));
                self.branch_weights(branch.branch_weights());
                self.attach("llvm.loop", branch.loop_annotation());
            }
            Kind::Switch => {
                let switch = llvm::Switch::new(body, op);
                let (ty, mut seen) = (body.ty(switch.value()), hashbrown::HashSet::new());
                self.put(("switch ", Typed(switch.value()), ", ", targets.next(), " ["));
                for (case, target) in switch.cases().into_iter().zip(targets) {
                    self.put(("\n    ", ty, " ", &case, ", ", target));
                    if !seen.insert(case) {
                        self.fail("it has the same case twice");
                    }
                }
                self.put("\n  ]");
                self.branch_weights(switch.branch_weights());
            }
            _ => {
                self.put(("indirectbr ", Typed(body.operand(op, 0)), ", ["));
                self.list(targets, |w, target| w.put(target));
                self.put("]");
            }
        }
    }

    /// Where an invoke goes on.
    pub(super) fn invoke_targets(&mut self, invoke: llvm::Invoke<'_>, flow: &ControlFlow) {
        let normal = flow.target(self.op, 0, invoke.normal_dest());
        self.put((" to ", normal, " unwind ", flow.target(self.op, 1, invoke.unwind_dest())));
        self.branch_weights(invoke.branch_weights());
    }

    fn branch_weights(&mut self, weights: Option<Shape>) {
        if let Some(weights) = weights.filter(|weights| !weights.is_empty()) {
            self.put(", !prof !{!\"branch_weights\"");
            weights.into_iter().for_each(|weight| self.put((", i32 ", weight)));
            self.put("}");
        }
    }

    pub(super) fn landing_pad(&mut self, pad: llvm::LandingPad<'_>) {
        self.put(("landingpad ", self.body.ty(pad.res()), pad.cleanup().then_some(" cleanup")));
        for clause in pad.clauses() {
            if self.values.constant(clause).is_none() {
                self.fail("a clause is no constant");
            }
            self.put((if pad.is_filter(clause) { " filter " } else { " catch " }, Typed(clause)));
        }
    }
}
