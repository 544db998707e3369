//! Builds the `scf.for` ops or the `scf.forall` of a nest, and puts the results of a tile into what they carry.

use isopass_dialects::scf::{For, Forall, InParallel};
use isopass_dialects::shaped::index_value;
use isopass_dialects::tensor::{InsertSlice, ParallelInsertSlice, SliceInsertion};
use isopass_ir::{Attr, Block, InsertPoint, Mixed, MixedList, Op, Rewriter, Type, TypeList, Value};

use super::TiledOp;
use super::nest::Cut;
use super::slices::verifiable;

/// Loops that wait for their tile. The rewriter stands before the innermost terminator.
pub(super) struct Opened {
    pub(super) loops: Vec<Op>,
    pub(super) counters: Vec<Value>,
    /// What stands for the destinations in the innermost block.
    pub(super) carried: Vec<Value>,
    pub(super) terminator: Op,
}

pub(super) fn open_fors(rewriter: &mut Rewriter<'_>, cuts: &[Cut], mut carried: Vec<Value>) -> Opened {
    let zero = index_value(rewriter, Mixed::Static(0));
    let bounds: Vec<[Value; 3]> = cuts
        .iter()
        .map(|cut| [zero, index_value(rewriter, cut.end), index_value(rewriter, cut.step)])
        .collect();
    let (mut loops, mut counters, mut terminator) = (Vec::new(), Vec::new(), None);
    for bounds in bounds {
        let op = For::build_with_block(rewriter, bounds, &carried);
        if let Some(outer) = terminator {
            let results = rewriter.results(op).to_vec();
            rewriter.set_operands(outer, &results);
        }
        let this = For::new(rewriter, op);
        let end = this.terminator();
        loops.push(op);
        counters.push(this.induction_variable());
        (carried, terminator) = (this.iter_args().to_vec(), Some(end));
        rewriter.set_point(InsertPoint::Before(end));
    }
    Opened { loops, counters, carried, terminator: terminator.expect("some loop is cut") }
}

pub(super) fn open_forall(
    rewriter: &mut Rewriter<'_>,
    cuts: &[Cut],
    outputs: &[Value],
    mapping: Option<Attr>,
) -> Opened {
    let list = |entry: fn(&Cut) -> Mixed| cuts.iter().map(entry).collect::<MixedList>();
    let (starts, ends, steps) = (list(|_| Mixed::Static(0)), list(|cut| cut.end), list(|cut| cut.step));
    let results: TypeList = outputs.iter().map(|&output| rewriter.ty(output)).collect();
    let arguments: TypeList = cuts.iter().map(|_| Type::INDEX).chain(results.iter().copied()).collect();
    let builder = Forall::build(rewriter, &starts, &ends, &steps, outputs).results(results);
    let op = builder.prop(Forall::MAPPING, mapping).finish();
    let block = add_block(rewriter, op, &arguments);
    let terminator = InParallel::build(&mut rewriter.at(InsertPoint::End(block))).finish();
    add_block(rewriter, terminator, &[]);
    rewriter.set_point(InsertPoint::Before(terminator));
    let this = Forall::new(rewriter, op);
    let (counters, carried) = (this.induction_variables().to_vec(), this.shared_outputs().to_vec());
    Opened { loops: vec![op], counters, carried, terminator }
}

fn add_block(rewriter: &mut Rewriter<'_>, op: Op, arguments: &[Type]) -> Block {
    let region = rewriter.region(op, 0);
    rewriter.add_block_with(region, arguments)
}

impl Opened {
    pub(super) fn insert_parts(&self, rewriter: &mut Rewriter<'_>, tiled: &TiledOp) {
        let updates = InParallel::of(rewriter, self.terminator).map(InParallel::block);
        for (number, ((part, place), &whole)) in tiled.parts.iter().zip(&self.carried).enumerate() {
            let (slice, ty) = (verifiable(rewriter, place.to_slice(), whole), rewriter.ty(whole));
            let [offsets, sizes, strides] = slice.lists();
            if let Some(updates) = updates {
                let mut rewriter = rewriter.at(InsertPoint::End(updates));
                SliceInsertion::build(
                    &mut rewriter,
                    ParallelInsertSlice::KEY,
                    *part,
                    whole,
                    offsets,
                    sizes,
                    strides,
                )
                .finish();
            } else {
                let updated =
                    SliceInsertion::build(rewriter, InsertSlice::KEY, *part, whole, offsets, sizes, strides)
                        .result(ty)
                        .value();
                rewriter.set_operand(self.terminator, number, updated);
            }
        }
    }
}
