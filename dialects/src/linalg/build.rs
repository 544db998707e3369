//! Building structured ops. Each has a result for each init that is a tensor.

use isopass_ir::def::OpKey;
use isopass_ir::{AffineMap, Attr, Block, Body, IntoOpName, Op, OpSpec, Rewriter, TypeList, Value};

use super::attributes::{iterator_types_attr, maps_attr};
use super::{Broadcast, Copy, Fill, Generic, IteratorType, Transpose};
use super::{contraction, element_type, elementwise, payload, rearrange};
use crate::tensor::is_tensor;

/// Builds a `generic`. Its payload, which it also gives, has its arguments, and waits for its ops and its `yield`.
pub fn generic(
    rewriter: &mut Rewriter<'_>,
    inputs: &[Value],
    inits: &[Value],
    maps: impl IntoIterator<Item = AffineMap>,
    iterator_types: &[IteratorType],
) -> (Op, Block) {
    let mut spec = start(rewriter, Generic::KEY, inputs, inits);
    let ctx = rewriter.ctx();
    spec.set_prop(Generic::INDEXING_MAPS, maps_attr(ctx, maps));
    spec.set_prop(Generic::ITERATOR_TYPES, iterator_types_attr(ctx, iterator_types));
    let elements: TypeList =
        spec.operands.iter().map(|&operand| element_type(ctx, rewriter.ty(operand))).collect();
    let region = rewriter.new_region();
    spec.regions.push(region);
    let op = rewriter.add(&spec);
    (op, rewriter.add_block_with(region, &elements))
}

/// Builds a named op such as `linalg.matmul` with its payload, and with properties in the given slots.
///
/// # Panics
/// If the op has no implicit payload, or that does not suit the number or the element types of the operands.
#[track_caller]
pub fn named(
    rewriter: &mut Rewriter<'_>,
    name: impl IntoOpName,
    inputs: &[Value],
    init: Value,
    props: &[(usize, Attr)],
) -> Op {
    let mut spec = start(rewriter, name, inputs, &[init]);
    props.iter().for_each(|&(slot, value)| spec.set_prop(slot, value));
    super::named::memoize_maps(rewriter.ctx(), &mut spec);
    contraction::add_usual_maps(rewriter.ctx(), &mut spec);
    elementwise::add_usual_maps(rewriter, &mut spec);
    if let Err(problem) = payload::add(rewriter, &mut spec) {
        panic!("'{}' {problem}", rewriter.ctx().op_info(spec.name).name());
    }
    rewriter.add(&spec)
}

/// Gives a named op that was made with an empty region its payload, and its usual indexing maps if it has none.
///
/// # Errors
/// What is wrong with the op, which then stays as it is.
pub fn add_payload(body: &mut Body, op: Op) -> Result<(), &'static str> {
    let &[region] = body.regions(op) else { return Err("has no implicit payload") };
    if body.entry_block(region).is_some() {
        return Err("has a payload already");
    }
    let mut spec = body.spec_of(op);
    contraction::add_usual_maps(body.ctx(), &mut spec);
    elementwise::add_usual_maps(body, &mut spec);
    payload::add(body, &mut spec)?;
    body.move_blocks(spec.regions[0], region, None).expect("the payload is new");
    spec.props.iter().enumerate().for_each(|(slot, &value)| body.set_prop(op, slot, value));
    Ok(())
}

/// Builds a `fill`.
pub fn fill(rewriter: &mut Rewriter<'_>, value: Value, init: Value) -> Op {
    named(rewriter, Fill::KEY, &[value], init, &[])
}

/// Builds a `copy` that reads integers as signed.
pub fn copy(rewriter: &mut Rewriter<'_>, input: Value, init: Value) -> Op {
    named(rewriter, Copy::KEY, &[input], init, &[])
}

/// Builds a `transpose`.
pub fn transpose(rewriter: &mut Rewriter<'_>, input: Value, init: Value, permutation: &[i64]) -> Op {
    rearranging(rewriter, Transpose::KEY, [input, init], Transpose::PERMUTATION, permutation)
}

/// Builds a `broadcast`.
pub fn broadcast(rewriter: &mut Rewriter<'_>, input: Value, init: Value, dimensions: &[i64]) -> Op {
    rearranging(rewriter, Broadcast::KEY, [input, init], Broadcast::DIMENSIONS, dimensions)
}

fn rearranging(
    rewriter: &mut Rewriter<'_>,
    key: OpKey,
    [input, init]: [Value; 2],
    slot: usize,
    numbers: &[i64],
) -> Op {
    let mut spec = start(rewriter, key, &[input], &[init]);
    spec.set(rewriter.ctx(), slot, numbers);
    rearrange::add_payload(rewriter, &mut spec);
    rewriter.add(&spec)
}

fn start(rewriter: &Rewriter<'_>, name: impl IntoOpName, inputs: &[Value], inits: &[Value]) -> OpSpec {
    let ctx = rewriter.ctx();
    let mut spec = OpSpec::new(name.into_op_name(ctx), rewriter.default_loc());
    spec.operands.extend(inputs.iter().chain(inits).copied());
    spec.set_operand_groups(ctx, [inputs.len(), inits.len()]);
    spec.results.extend(inits.iter().map(|&init| rewriter.ty(init)).filter(|&ty| is_tensor(ctx, ty)));
    spec
}
