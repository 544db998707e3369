//! Regions, blocks and their arguments.

use smallvec::SmallVec;

use super::OpPrinter;
use super::holes::Filling;
use super::templates::Name;
use crate::definition::Traits;
use crate::limits::with_stack;
use crate::{Block, NamedAttr, Op, Ops, Region, Stretch, Value};

bitflags::bitflags! {
    /// How the entry block of a region is written. By default it has no label, and keeps its terminator.
    #[derive(Clone, Copy, PartialEq, Eq, Debug)]
    pub struct RegionStyle: u8 {
        /// It gets a label if it has arguments.
        const ENTRY_ARGUMENTS = 1;
        /// It gets a label if it has no ops.
        const EMPTY_ENTRY = 1 << 1;
        /// Its terminator is left out.
        const NO_TERMINATOR = 1 << 2;
    }
}

impl OpPrinter<'_> {
    /// Writes `{...}`.
    pub fn region(&mut self, region: Region, style: RegionStyle) {
        if self.options.skip_regions {
            return self.text("{...}");
        }
        let body = self.body;
        let owner = body.region_op(region).and_then(|op| body.info(op).def.as_ref());
        let dialect = owner.and_then(|def| def.default_dialect.as_deref()).unwrap_or_default();
        let outer = std::mem::replace(&mut self.default_dialect, dialect);
        self.text("{");
        let stretches = if self.may_cut && !self.options.value_users { body.stretches(region) } else { None };
        for block in body.blocks(region).take(if stretches.is_some() { 1 } else { usize::MAX }) {
            let is_entry = body.prev_block(block).is_none();
            let labelled = !is_entry
                || (style.contains(RegionStyle::ENTRY_ARGUMENTS) && !body.args(block).is_empty())
                || (style.contains(RegionStyle::EMPTY_ENTRY) && body.block_len(block) == 0);
            if labelled {
                self.newline();
                self.label(block);
            }
            let without_terminator = is_entry && style.contains(RegionStyle::NO_TERMINATOR);
            match stretches.as_deref().zip(self.names) {
                None => with_stack(|| self.ops_of(block, without_terminator)),
                Some((stretches, names)) => {
                    let hidden = self.hidden_terminator(block, without_terminator);
                    stretches.iter().for_each(|&stretch| {
                        self.leave_hole(body, Filling::Stretch { stretch, names, hidden })
                    });
                }
            }
        }
        self.newline();
        self.text("}");
        self.default_dialect = outer;
    }

    /// Starts a line, indented as the op's first is.
    #[inline]
    pub fn newline(&mut self) {
        const BREAK: &[u8; 16] = b"\n               ";
        let end = self.writer.out.len() + 1 + self.indent;
        self.writer.out.extend_from_slice(BREAK);
        self.writer.out.resize(end, b' ');
    }

    /// Indents by one more level the lines that `write` starts.
    pub fn indented(&mut self, write: impl FnOnce(&mut Self)) {
        self.indent += 2;
        write(self);
        self.indent -= 2;
    }

    /// Writes `^bb1`.
    pub fn successor(&mut self, block: Block) {
        let start = self.writer.out.len();
        self.names.into_iter().for_each(|names| names.write_block(block, &mut self.writer.out));
        self.note_name(start, Name::Block(block));
    }

    /// Writes `%name: type`, with its location if those are printed.
    pub fn argument(&mut self, value: Value) {
        self.argument_with_attrs(value, &[]);
    }

    /// Writes `%name: type {attrs}`, with its location if those are printed.
    pub fn argument_with_attrs(&mut self, value: Value, attrs: &[NamedAttr]) {
        let body = self.body;
        self.value(value);
        self.text(": ");
        self.ty(body.ty(value));
        if self.names.is_some() {
            self.entries_if_any(attrs);
        } else {
            // As in mlir-opt, an affine map that is mentioned only here gets no alias.
            let ctx = body.ctx();
            attrs
                .iter()
                .filter(|entry| ctx.as_affine_map(entry.1).is_none())
                .for_each(|entry| self.attr(entry.1));
        }
        self.argument_loc(body.value_loc(value));
    }

    /// Writes `%name`, with its location if those are printed.
    pub fn argument_without_type(&mut self, value: Value) {
        self.value(value);
        let loc = self.body.value_loc(value);
        self.argument_loc(loc);
    }

    pub(super) fn lone_block(&mut self, block: Block) {
        self.label(block);
        self.ops_of(block, false);
        self.newline();
    }

    fn label(&mut self, block: Block) {
        let body = self.body;
        self.successor(block);
        if !body.args(block).is_empty() {
            self.text("(");
            self.separated(body.args(block).iter().copied(), Self::argument);
            self.text(")");
        }
        self.text(":");
        let mut predecessors: SmallVec<[Block; 4]> = body.predecessors(block).collect();
        predecessors.sort_by_key(|&block| self.names.and_then(|names| names.block(block)));
        match predecessors.len() {
            _ if body.block_region(block).is_none() => return self.text("  // block is not in a region!"),
            0 if body.prev_block(block).is_none() => {}
            0 => self.text("  // no predecessors"),
            1 => self.text("  // pred: "),
            count => {
                self.text("  // ");
                self.integer(count as i64);
                self.text(" preds: ");
            }
        }
        self.separated(predecessors, Self::successor);
    }

    /// Writes a stretch's ops but for `hidden`, with the labels of the later blocks.
    pub(super) fn stretch(&mut self, stretch: Stretch, hidden: Option<Op>) {
        for run in stretch.runs(self.body) {
            if run.starts_block {
                if self.body.prev_block(run.block).is_some() {
                    self.newline();
                    self.label(run.block);
                }
                self.block_start(run.block);
            }
            self.ops(run.ops, hidden);
        }
    }

    #[inline]
    fn hidden_terminator(&self, block: Block, is_hidden: bool) -> Option<Op> {
        self.body.last_op(block).filter(|&op| is_hidden && self.body.has_traits(op, Traits::TERMINATOR))
    }

    fn ops_of(&mut self, block: Block, without_terminator: bool) {
        self.block_start(block);
        self.ops(self.body.ops(block), self.hidden_terminator(block, without_terminator));
    }

    /// Writes what comes between a block's label and its ops.
    #[inline]
    fn block_start(&mut self, block: Block) {
        let body = self.body;
        self.indent += 2;
        if self.options.value_users {
            body.args(block).iter().for_each(|&value| self.argument_users_comment(value));
        }
        for (name, value) in body.keyword_args(block) {
            self.newline();
            self.keyword_argument(body, name, value);
        }
        self.indent -= 2;
    }

    #[inline]
    fn ops(&mut self, ops: Ops<'_>, hidden: Option<Op>) {
        self.indent += 2;
        for op in ops.filter(|&op| Some(op) != hidden) {
            if self.names.is_some() {
                self.newline();
            }
            self.op(op);
        }
        self.indent -= 2;
    }
}
