//! `convert-elementwise-to-linalg`: from arithmetic on tensors to `linalg.generic`.

use isopass_dialects::linalg::{self, IteratorType, IteratorTypes, element_type, operand_shape};
use isopass_dialects::shaped::index_value;
use isopass_dialects::tensor::{self, Ranked};
use isopass_ir::def::Traits;
use isopass_ir::{
    AffineMap, Body, DYNAMIC, InsertPoint, MatchResult, Op, Rewriter, Shape, Type, TypeList, Value,
};
use isopass_runtime::{PassCx, PassDef, Rewrite, Tag};
use smallvec::SmallVec;

static CONVERT: Rewrite = Rewrite::new(Tag::APPLY_PATTERN, "ConvertAnyElementwiseMappableOpOnRankedTensors");

pub(super) fn pass() -> PassDef {
    let summary = "Turns arith and math ops on ranked tensors into linalg.generic";
    let pass = PassDef::new("convert-elementwise-to-linalg", summary, |_| {
        Ok(|cx: &mut PassCx<'_>| super::rewrite_each(cx, &CONVERT, is_convertible, convert))
    });
    pass.with_class_name("ConvertElementwiseToLinalgPass").with_tags([Tag::APPLY_PATTERN]).body_local()
}

/// Elementwise ops of other dialects need not have a form for scalars.
fn is_convertible(body: &Body, op: Op) -> bool {
    let ctx = body.ctx();
    let is_ranked = |ty| Ranked::new(ctx, ty).is_some();
    body.has_traits(op, Traits::ELEMENTWISE)
        && body.result_types(op).all(is_ranked)
        && body.operand_types(op).any(is_ranked)
        && body.operand_types(op).all(|ty| is_ranked(ty) || ctx.element_type(ty).is_none())
        && matches!(body.info(op).dialect_name(), "arith" | "math")
}

fn convert(rewriter: &mut Rewriter<'_>, op: Op) -> MatchResult {
    let mut scalar = rewriter.spec_of(op);
    let (inputs, result_types) = (scalar.operands.clone(), scalar.results.clone());
    let is_tensor = |&input: &Value| Ranked::new(rewriter.ctx(), rewriter.ty(input)).is_some();
    let model = inputs.iter().copied().find(is_tensor).ok_or("no operand is a tensor")?;
    let rank = Ranked::of(rewriter, model).rank();
    let inits: SmallVec<[Value; 2]> =
        result_types.iter().map(|&ty| init_for(rewriter, ty, &inputs, model)).collect();

    let map_for = |&operand: &Value| {
        AffineMap::from_dims(rank as u32, 0..operand_shape(rewriter.ctx(), rewriter.ty(operand)).len())
    };
    let maps: Vec<AffineMap> = inputs.iter().chain(&inits).map(map_for).collect();
    let loops = IteratorTypes::from_elem(IteratorType::Parallel, rank);
    let (generic, payload) = linalg::generic(rewriter, &inputs, &inits, maps, &loops);

    scalar.operands = rewriter.args(payload)[..inputs.len()].into();
    scalar.results = result_types.iter().map(|&ty| element_type(rewriter.ctx(), ty)).collect::<TypeList>();
    let mut inside = rewriter.at(InsertPoint::End(payload));
    let computed = inside.add(&scalar);
    let elements = inside.results(computed).to_vec();
    linalg::Yield::build(&mut inside, &elements).finish();
    rewriter.replace_with(op, generic);
    Ok(())
}

/// An input of the result's type, or else an empty tensor with the sizes of `model`.
fn init_for(rewriter: &mut Rewriter<'_>, ty: Type, inputs: &[Value], model: Value) -> Value {
    if let Some(&input) = inputs.iter().find(|&&input| rewriter.ty(input) == ty) {
        return input;
    }
    let shape = Shape::from_slice(operand_shape(rewriter.ctx(), ty));
    let mut dynamic_sizes = SmallVec::<[Value; 4]>::new();
    for dimension in (0..shape.len()).filter(|&dimension| shape[dimension] == DYNAMIC) {
        let size = tensor::size(rewriter, model, dimension);
        dynamic_sizes.push(index_value(rewriter, size));
    }
    tensor::Empty::build(rewriter, &dynamic_sizes).result(ty).value()
}
