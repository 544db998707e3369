//! `one_shot_bufferize`, and what prepares for it.

use isopass_ir::def::{AttrConstraint, OpDef, Traits, Verdict};
use isopass_ir::{Body, BodyId, Ident, Type, keywords, ops};
use isopass_lowering::bufferize::{Layout, Options, eliminate_empty_tensors, one_shot_bufferize};

use super::refusal;
use crate::ops::rewriting::try_inside;
use crate::{OP_HANDLE, Outcome, PayloadOp, Semantics, TransformCx};

keywords! {
    /// The layout of the buffers in signatures.
    pub enum BoundaryLayout {
        Infer = 0 => "InferLayoutMap",
        Identity = 1 => "IdentityLayoutMap",
        FullyDynamic = 2 => "FullyDynamicLayoutMap",
    }
}

ops! {
    /// Replaces the tensors in each module or function by buffers; it consumes the handle.
    pub op OneShotBufferize = "transform.bufferization.one_shot_bufferize" {
        operand target: OP_HANDLE;
        optional_prop function_boundary_type_conversion as BoundaryLayout:
            AttrConstraint::keyword(BoundaryLayout::cases("layout"), Type::I32);
        prop allow_return_allocs_from_loops as bool: AttrConstraint::BOOL = "false";
        prop allow_unknown_ops as bool: AttrConstraint::BOOL = "false";
        prop bufferize_function_boundaries as bool: AttrConstraint::BOOL = "false";
        prop dump_alias_sets as bool: AttrConstraint::BOOL = "false";
        prop test_analysis_only as bool: AttrConstraint::BOOL = "false";
        prop print_conflicts as bool: AttrConstraint::BOOL = "false";
        prop check_parallel_regions as bool: AttrConstraint::BOOL = "true";
        prop memcpy_op as Ident: AttrConstraint::STRING = "\"memref.copy\"";
        result transformed: OP_HANDLE;
        .format(
            "(`layout` `{` $function_boundary_type_conversion^ `}`)? $target attr-dict `:` \
             functional-type($target, results)",
        )
        .verify(verify)
        .extension(Semantics::consuming(run))
    }

    /// Inside each op, has a `tensor.empty` that ends up in a part of a tensor start from that part.
    pub op EliminateEmptyTensors = "transform.bufferization.eliminate_empty_tensors" {
        operand target: OP_HANDLE;
        .format("$target attr-dict `:` type($target)")
        .extension(Semantics::editing(|cx| try_inside(cx, eliminate_empty_tensors)))
    }
}

pub(super) fn definitions() -> Vec<OpDef> {
    vec![OneShotBufferize::definition(), EliminateEmptyTensors::definition()]
}

fn verify(this: OneShotBufferize<'_>) -> Verdict {
    let copies = matches!(this.ctx().bytes(this.memcpy_op()), b"memref.copy" | b"linalg.copy");
    this.require(copies, "needs 'memref.copy' or 'linalg.copy' as its memcpy_op")?;
    let reports = this.print_conflicts() || this.dump_alias_sets();
    this.require(
        this.test_analysis_only() || !reports,
        "reports on its analysis only with test_analysis_only",
    )
}

fn run(cx: &mut TransformCx<'_, '_, '_>) -> Outcome {
    let (this, targets) = (cx.view(OneShotBufferize::new), cx.ops(OneShotBufferize::TARGET));
    let options = options(this)?;
    let items = cx.items(OneShotBufferize::TARGET);
    cx.for_each_target(&targets, |task, body, op| {
        let is_module = body.has_traits(op, Traits::SYMBOL_TABLE);
        if !is_module && (options.bufferize_function_boundaries || !body.has_traits(op, Traits::FUNCTION)) {
            let reason = "it is no module, nor a function whose signature is to stay";
            return Err(refusal(&this, "bufferize", body.loc(op), reason));
        }
        // A failure leaves IR that may not verify, so the script cannot go on.
        Ok(one_shot_bufferize(task, body, op, &options)?)
    })?;
    place_globals(cx, &targets);
    cx.set_result(OneShotBufferize::TRANSFORMED, items);
    Ok(())
}

/// The globals that a function has asked for wait until the bodies around it are joined.
fn place_globals(cx: &mut TransformCx<'_, '_, '_>, targets: &[PayloadOp]) {
    let mut bodies: Vec<BodyId> = targets.iter().map(|target| target.body).collect();
    while !bodies.is_empty() {
        bodies = bodies.iter().filter_map(|&body| Some(cx.payload.home(body)?.0)).collect();
        bodies.dedup();
        for &outer in &bodies {
            cx.payload.body_mut(outer).into_iter().for_each(Body::join_nested);
        }
    }
}

fn options(this: OneShotBufferize<'_>) -> Outcome<Options> {
    this.require(!this.test_analysis_only(), "cannot run with test_analysis_only")?;
    this.require(this.ctx().bytes(this.memcpy_op()) == b"memref.copy", "can copy only with 'memref.copy'")?;
    let mut options = Options::default();
    options.allow_return_allocs_from_loops = this.allow_return_allocs_from_loops();
    options.allow_unknown_ops = this.allow_unknown_ops();
    options.bufferize_function_boundaries = this.bufferize_function_boundaries();
    options.check_parallel_regions = this.check_parallel_regions();
    options.function_boundary_type_conversion = match this.function_boundary_type_conversion() {
        None | Some(BoundaryLayout::Infer) => Layout::Infer,
        Some(BoundaryLayout::Identity) => Layout::Identity,
        Some(BoundaryLayout::FullyDynamic) => Layout::FullyDynamic,
    };
    Ok(options)
}
