//! A function: its head, the numbering of its values, and its blocks.

use isopass_dialects::llvm::{Func, Linkage, VoidType};
use isopass_ir::{Block, Ops, Region, Stretch};

use super::constants::{Constant, Place};
use super::metadata::{Node, is_definition};
use super::ops::{ControlFlow, Kind};
use super::values::Values;
use super::writer::{Writer, symbol};

/// A guess that spares most functions' text from being moved as it grows.
const BYTES_OF_AN_OP: usize = 48;

impl<'a> Writer<'a> {
    pub(super) fn function(&mut self, function: Func<'a>) {
        let (body, region, subprogram) = (self.body, function.body(), function.subprogram());
        let describes_definition = subprogram.is_some_and(|it| is_definition(self.ctx, it));
        if body.entry_block(region).is_none() {
            self.put("\ndeclare");
            self.put(subprogram.filter(|_| !describes_definition).map(|it| (" !dbg ", Node(it))));
            self.kernel_metadata(function);
            self.function_head(function);
            return self.put("\n");
        }
        if subprogram.is_some() && !describes_definition {
            self.fail("it has a body, but its #llvm.di_subprogram lacks the flag 'Definition'");
        }
        // The locations of a function share nodes, which one task must number.
        let may_cut = body.root() == function.op && body.is_large() && subprogram.is_none();
        let stretches = if may_cut { body.stretches(region) } else { None };
        if body.root() == function.op && stretches.is_none() {
            body.prefetch();
            self.piece.text.reserve(body.op_count() * BYTES_OF_AN_OP);
        }
        self.locations.subprogram = subprogram;
        let flow = self.survey(region);
        self.op = function.op;

        self.put("\ndefine");
        self.function_head(function);
        self.put(function.personality().map(|name| (" personality ptr ", symbol(name))));
        self.put(subprogram.map(|it| (" !dbg ", Node(it))));
        let entry_count = function.function_entry_count();
        self.put(entry_count.map(|count| (" !prof !{!\"function_entry_count\", i64 ", count, "}")));
        self.kernel_metadata(function);
        self.put(" {\n");
        match stretches {
            Some(stretches) => self.unwritten = Some((flow, stretches)),
            None => {
                body.blocks(region).for_each(|block| self.run(&flow, block, body.ops(block), (true, true)));
                self.put("}\n");
            }
        }
    }

    /// Writes a part of a function's blocks, and behind the last the function's end.
    pub(super) fn stretch(&mut self, flow: &ControlFlow, stretch: Stretch, is_last: bool) {
        self.piece.text.reserve(stretch.weight * BYTES_OF_AN_OP);
        for run in stretch.runs(self.body) {
            self.run(flow, run.block, run.ops, (run.starts_block, run.ends_block));
        }
        self.put_if(is_last, "}\n");
    }

    fn function_head(&mut self, function: Func<'a>) {
        let (body, signature) = (self.body, function.signature());
        let arguments = body.entry_block(function.body()).map(|entry| body.args(entry));
        if arguments.is_some() && function.linkage() == Linkage::ExternWeak {
            self.fail("an 'extern_weak' function has no body");
        }
        self.linkage(function.linkage(), function.dso_local(), function.visibility());
        self.calling_convention(function.c_conv());
        self.parameter_attributes(function.res_attrs(), 0);
        self.put((" ", signature.return_type(), " ", symbol(function.sym_name()), "("));
        self.list(signature.params().iter().enumerate(), |w, (index, &ty)| {
            w.put(ty);
            w.parameter_attributes(function.arg_attrs(), index);
            w.put(arguments.map(|arguments| (" ", arguments[index])));
        });
        self.ellipsis(signature);
        self.put(")");
        self.unnamed_address(function.unnamed_addr());
        self.function_attributes(function);
        self.put(function.section().map(|section| (" section ", section)));
        self.comdat(" comdat(", function.comdat().filter(|_| arguments.is_some()));
        self.alignment(" align ", function.alignment());
        self.put(function.garbage_collector().map(|collector| (" gc ", collector)));
    }

    /// Finds the constants, numbers all else, and notes the edges. An op may use a value of a later block, so no
    /// line can be written before this.
    fn survey(&mut self, region: Region) -> ControlFlow {
        let body = self.body;
        let mut flow = ControlFlow::of(body);
        self.values = Values::of(body);
        for (index, block) in body.blocks(region).enumerate() {
            let arguments = body.args(block).iter().copied();
            if index == 0 {
                arguments.for_each(|argument| self.values.number(argument));
                flow.number(block, self.values.take_number());
            } else {
                flow.number(block, self.values.take_number());
                for argument in arguments {
                    match body.is_block_used(block) {
                        true => self.values.number(argument),
                        false => self.values.set_constant(argument, Constant::Poison),
                    }
                }
            }
            for op in body.ops(block) {
                self.op = op;
                let kind = self.module.kind(body, op);
                match kind {
                    Kind::Foreign => self.refuse_foreign_op(),
                    Kind::BlockTag => self.note_tag(&mut flow, block),
                    Kind::Br | Kind::CondBr | Kind::Switch | Kind::IndirectBr | Kind::Invoke => {
                        self.note_edges(&mut flow, block, kind);
                    }
                    _ => {}
                }
                let Some(result) = body.results(op).next() else { continue };
                let may_be_void =
                    matches!(kind, Kind::Call | Kind::Invoke | Kind::CallIntrinsic | Kind::InlineAsm);
                match self.fold(kind, result, Place::Function) {
                    Some(constant) => self.values.set_constant(result, constant),
                    None if may_be_void && VoidType::is(self.ctx, body.ty(result)) => {}
                    None => self.values.number(result),
                }
            }
        }
        flow.sort();
        flow
    }

    /// Writes some ops of a block, and its head and its end if they are the first and the last.
    fn run(&mut self, flow: &ControlFlow, block: Block, ops: Ops<'_>, (starts, ends): (bool, bool)) {
        let body = self.body;
        if self.has_failed() {
            return;
        }
        if starts && body.prev_block(block).is_some() {
            self.block_head(flow, block);
        }
        for op in ops {
            self.op = op;
            self.instruction(self.module.kind(body, op), flow);
        }
        if ends {
            self.edge_blocks(flow);
        }
    }
}
