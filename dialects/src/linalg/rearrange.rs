//! `transpose` and `broadcast`, which only move elements.

use isopass_ir::def::{AttrConstraint, RegionShape, Traits, Verdict};
use isopass_ir::text::{OpParser, OpPrinter, ParseResult};
use isopass_ir::{AffineMap, Body, Diagnostic, Fold, InsertPoint, Op, OpRef, OpSpec, Rewriter, Shape, ops};
use smallvec::{SmallVec, smallvec};

use super::attributes::interned;
use super::map_reduce::RANKED_OPERAND;
use super::structured::{last_operand, parallel_over_init};
use super::{IndexingMaps, Structure, Yield, element_type, patterns, syntax, verify};
use crate::tensor::TENSOR;

const TRANSPOSE: Structure = Structure {
    inits: last_operand,
    indexing_maps: |body, op| reading(body, op, inverse(&Transpose::new(body, op).permutation())),
    iterator_types: parallel_over_init,
};

const BROADCAST: Structure = Structure {
    inits: last_operand,
    indexing_maps: |body, op| reading(body, op, Broadcast::new(body, op).kept_dimensions()),
    iterator_types: parallel_over_init,
};

ops! {
    /// Reorders the dimensions.
    pub op Transpose = "linalg.transpose" {
        operand input: RANKED_OPERAND;
        operand init: RANKED_OPERAND;
        /// For each dimension of the init, that of the input.
        prop permutation as Shape: AttrConstraint::I64_ARRAY;
        variadic_result result: TENSOR;
        region region: RegionShape::OneBlock;
        .traits(Traits::SELF_CONTAINED)
        .syntax(|p, spec| parse(p, spec, Transpose::PERMUTATION), |p, this| print(p, &this, Transpose::PERMUTATION))
        .named_results(&["transposed"])
        .verify(verify_transpose)
        .with(|def| TRANSPOSE.describe(def))
        .with(verify::exact_sizes)
        .fold(|transpose, _| fold_transpose(transpose))
        .patterns(patterns::rearrange::of_transpose())
    }

    /// Repeats its input along new dimensions.
    pub op Broadcast = "linalg.broadcast" {
        operand input: RANKED_OPERAND;
        operand init: RANKED_OPERAND;
        /// The dimensions of the init that are new.
        prop dimensions as Shape: AttrConstraint::I64_ARRAY;
        variadic_result result: TENSOR;
        region region: RegionShape::OneBlock;
        .traits(Traits::SELF_CONTAINED)
        .syntax(|p, spec| parse(p, spec, Broadcast::DIMENSIONS), |p, this| print(p, &this, Broadcast::DIMENSIONS))
        .named_results(&["broadcasted"])
        .verify(verify_broadcast)
        .with(|def| BROADCAST.describe(def))
        .with(verify::exact_sizes)
        .patterns(patterns::rearrange::of_broadcast())
    }
}

pub(super) type Dimensions = SmallVec<[usize; 8]>;

impl Broadcast<'_> {
    /// For each dimension of the input, that of the init.
    pub fn kept_dimensions(self) -> SmallVec<[usize; 8]> {
        let mut is_kept = SmallVec::<[bool; 8]>::from_elem(true, init_rank(&self));
        self.dimensions().iter().for_each(|&new| is_kept[new as usize] = false);
        (0..is_kept.len()).filter(|&dimension| is_kept[dimension]).collect()
    }
}

/// Where each number stands in a permutation.
pub(super) fn inverse(permutation: &[i64]) -> Dimensions {
    let mut places = Dimensions::from_elem(0, permutation.len());
    permutation.iter().enumerate().for_each(|(place, &number)| places[number as usize] = place);
    places
}

fn init_rank(op: &OpRef<'_>) -> usize {
    parallel_over_init(op.body, op.op).len()
}

/// The maps of an op that loops over its init, and indexes its input with these loops.
fn reading(body: &Body, op: Op, loops: Dimensions) -> IndexingMaps<'_> {
    let rank = init_rank(&OpRef::new(body, op)) as u32;
    smallvec![
        interned(body.ctx(), AffineMap::from_dims(rank, loops)),
        interned(body.ctx(), AffineMap::identity(rank))
    ]
}

fn verify_transpose(this: Transpose<'_>) -> Verdict {
    let (permutation, rank) = (this.permutation(), init_rank(&this));
    this.require(
        permutation.len() == rank && verify::are_distinct_dimensions(&permutation, rank),
        format_args!("needs a permutation of the {rank} dimensions of its output"),
    )
}

fn verify_broadcast(this: Broadcast<'_>) -> Verdict {
    let is_sound = verify::are_distinct_dimensions(&this.dimensions(), init_rank(&this));
    this.require(is_sound, "needs distinct dimensions of its output")
}

fn fold_transpose(this: Transpose<'_>) -> Fold {
    let keeps_type = this.body.result_types(this.op).eq([this.type_of(this.input())]);
    (keeps_type && this.permutation().is_sorted()).then(|| this.input()).into()
}

/// Gives an op that is yet to be made the region that yields the element of its first operand.
pub(super) fn add_payload(body: &mut Body, spec: &mut OpSpec) {
    let region = body.new_region();
    spec.regions.push(region);
    let block = body.add_block(region);
    for &operand in &spec.operands {
        body.add_arg(block, element_type(body.ctx(), body.ty(operand)), body.value_loc(operand));
    }
    let element = body.args(block)[0];
    Yield::build(&mut Rewriter::new(body, InsertPoint::End(block), spec.loc), &[element]).finish();
}

fn parse(p: &mut OpParser<'_>, spec: &mut OpSpec, slot: usize) -> ParseResult<()> {
    let info = p.ctx().op_info(spec.name);
    if syntax::parse_operands_and_infer_results(p, spec)? != [1, 1] {
        return Err(Diagnostic::error(
            spec.loc,
            format_args!("'{}' op needs one input and one output", info.name()),
        ));
    }
    spec.set_prop(slot, syntax::parse_numbers(p, &info.props()[slot].name)?);
    add_payload(p.body(), spec);
    p.attr_dict(spec)
}

fn print(p: &mut OpPrinter<'_>, op: &OpRef<'_>, slot: usize) {
    syntax::print_operands(p, op);
    syntax::print_numbers(p, &op.body.info(op.op).props()[slot].name, &op.required_prop::<Shape>(slot));
    p.unspelled_attrs(" ", op.op, [slot]);
}
