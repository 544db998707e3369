//! `concat`.

use isopass_ir::def::{AttrConstraint, Verdict};
use isopass_ir::{DYNAMIC, MatchResult, Mixed, Op, Pattern, Rewriter, Shape, Value, ensure, ops};

use super::cast::{cast, replace_and_cast};
use super::sizes::sum;
use super::types::{RANKED, Ranked, join_shapes};
use super::{Cast, ResultSizes, size};
use crate::shaped::all_compatible;

ops! {
    /// Joins tensors along a dimension.
    pub op Concat = "tensor.concat" {
        prop dim as i64: AttrConstraint::I64;
        variadic_operand inputs: RANKED;
        result result: RANKED;
        .pure()
        .format("`dim` `(` $dim `)` $inputs attr-dict `:` functional-type(operands, results)")
        .named_results(&["concat"])
        .verify(verify)
        .extension(ResultSizes(reify))
        .fold(|concat, _| {
            let has_result_type = |&input: &Value| concat.type_of(input) == concat.type_of(concat.result());
            concat.only_input().filter(has_result_type).into()
        })
        .pattern(crate::linalg::patterns::fill::of_tensor_concat())
        .pattern(Pattern::new("SingleInputConcatOp", cast_only_input))
        .pattern(Pattern::new("InferConcatOperandTypes", refine_inputs))
        .pattern(Pattern::new("InferConcatResultType", refine_result))
    }
}

impl Concat<'_> {
    fn only_input(self) -> Option<Value> {
        self.inputs().next().filter(|_| self.inputs().len() == 1)
    }

    /// The shape that follows from the inputs, unless they contradict each other.
    fn inferred_shape(self) -> Result<Shape, &'static str> {
        let joined = self.dim() as usize;
        let mut shape = Shape::from_elem(DYNAMIC, Ranked::of(self.body, self.result()).rank());
        let mut total = 0_i64;
        for input in self.inputs() {
            let mut sizes = Shape::from(Ranked::of(self.body, input).shape);
            total = match std::mem::replace(&mut sizes[joined], DYNAMIC) {
                size if size == DYNAMIC || total == DYNAMIC => DYNAMIC,
                size => total.checked_add(size).ok_or("has sizes whose sum overflows")?,
            };
            shape = join_shapes(&shape, &sizes)
                .ok_or("has inputs that differ in a dimension that is not joined")?;
        }
        shape[joined] = total;
        Ok(shape)
    }
}

fn verify(concat: Concat<'_>) -> Verdict {
    let result = Ranked::of(concat.body, concat.result());
    concat.require(!concat.inputs().is_empty(), "needs at least one input")?;
    for input in concat.inputs().map(|input| Ranked::of(concat.body, input)) {
        concat.require(input.rank() == result.rank(), "needs inputs of its result's rank")?;
        concat.require(input.element == result.element, "needs inputs of its result's element type")?;
    }
    concat.require(
        (0..result.rank() as i64).contains(&concat.dim()),
        "joins a dimension that its inputs lack",
    )?;
    let inferred = concat.inferred_shape().map_err(|problem| concat.error(problem))?;
    concat.require(
        all_compatible(&inferred, result.shape),
        "has a result whose shape does not follow from its inputs",
    )
}

fn reify(rewriter: &mut Rewriter<'_>, op: Op, _: usize, dimension: usize) -> Option<Mixed> {
    let concat = Concat::new(rewriter, op);
    let (inputs, inferred) = (concat.inputs().to_vec(), concat.inferred_shape().ok()?[dimension]);
    if inferred != DYNAMIC {
        return Some(Mixed::Static(inferred));
    }
    if dimension != concat.dim() as usize {
        return Some(size(rewriter, inputs[0], dimension));
    }
    let sizes: Vec<Mixed> = inputs.iter().map(|&input| size(rewriter, input, dimension)).collect();
    Some(sum(rewriter, &sizes))
}

fn cast_only_input(rewriter: &mut Rewriter<'_>, op: Op) -> MatchResult {
    let concat = Concat::new(rewriter, op);
    let (input, ty) = (concat.only_input().ok_or("it has several inputs")?, rewriter.ty(concat.result()));
    Cast::build(rewriter, input).result(ty).replace(op);
    Ok(())
}

/// Casts each input to the sizes that the others have.
fn refine_inputs(rewriter: &mut Rewriter<'_>, op: Op) -> MatchResult {
    let concat = Concat::new(rewriter, op);
    let (old_inputs, joined, mut shape) =
        (concat.inputs().to_vec(), concat.dim() as usize, concat.inferred_shape()?);
    let mut inputs = old_inputs.clone();
    for input in &mut inputs {
        let old = Ranked::of(rewriter, *input);
        shape[joined] = old.shape[joined];
        let ty = old.with_shape(rewriter.ctx(), &shape);
        *input = cast(rewriter, *input, ty);
    }
    ensure(inputs != old_inputs, "each input has all static sizes")?;
    rewriter.set_operands(op, &inputs);
    Ok(())
}

fn refine_result(rewriter: &mut Rewriter<'_>, op: Op) -> MatchResult {
    let concat = Concat::new(rewriter, op);
    let (old, inferred) = (Ranked::of(rewriter, concat.result()), concat.inferred_shape()?);
    let is_new = |(&old, &inferred): (&i64, &i64)| old == DYNAMIC && inferred != DYNAMIC;
    ensure(old.shape.iter().zip(&inferred).any(is_new), "the result has all static sizes")?;
    let (ty, dim, inputs) =
        (old.with_shape(rewriter.ctx(), &inferred), concat.dim(), concat.inputs().to_vec());
    replace_and_cast(rewriter, op, ty, |rewriter| Concat::build(rewriter, dim, &inputs).result(ty).value())
}
