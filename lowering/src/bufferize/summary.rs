//! What the callers of a function know of it.

use isopass_dialects::func::Func;
use isopass_dialects::{memref, tensor};
use isopass_ir::{Attr, AttrKind, Body, Context, Diagnostic, NamedAttr, Op, Type, TypeList};

use super::interface::{Behavior, Origin, Sharing};
use super::types::{buffer_type, check_elements};
use super::{Layout, Options};

const ACCESS: &str = "bufferization.access";
const BUFFER_LAYOUT: &str = "bufferization.buffer_layout";
const WRITABLE: &str = "bufferization.writable";

/// A function as it is after bufferization.
pub(super) struct Summary {
    pub(super) inputs: TypeList,
    pub(super) results: TypeList,
    pub(super) behavior: Behavior,
}

/// What the signature of a function, and the attributes of its arguments, ask for.
pub(super) struct Boundary {
    pub(super) inputs: TypeList,
    /// Unless they are inferred.
    pub(super) results: TypeList,
    pub(super) is_writable: Vec<bool>,
    /// For each argument, whether it is promised to be read and to be written.
    promises: Vec<Option<(bool, bool)>>,
    /// Whether callers cannot wait for the function's analysis, and use [`Self::assumed_summary`].
    pub(super) is_assumed: bool,
}

impl Boundary {
    pub(super) fn new(body: &Body, op: Op, is_assumed: bool, options: &Options) -> Result<Self, Diagnostic> {
        let (ctx, function) = (body.ctx(), Func::new(body, op));
        let (inputs, results) = ctx.signature(function.function_type()).unwrap_or_default();
        let convert = |&ty: &Type| {
            if !tensor::is_tensor(ctx, ty) {
                return Ok(ty);
            }
            check_elements(ctx, ty).map_err(|problem| body.op_error(op, problem))?;
            Ok(buffer_type(ctx, ty, options.function_boundary_type_conversion, None))
        };
        let mut boundary = Self {
            inputs: inputs.iter().map(convert).collect::<Result<_, Diagnostic>>()?,
            results: results.iter().map(convert).collect::<Result<_, Diagnostic>>()?,
            is_writable: vec![true; inputs.len()],
            promises: vec![None; inputs.len()],
            is_assumed,
        };
        for (number, &attrs) in function.arg_attrs().unwrap_or_default().iter().enumerate() {
            let find = |name| ctx.find_entry(ctx.as_dict(attrs)?, name);
            boundary.is_writable[number] = find(WRITABLE) != Some(Attr::FALSE);
            let access = find(ACCESS).and_then(|access| ctx.as_string(access)).map(|access| ctx.text(access));
            boundary.promises[number] =
                access.map(|access| (access.contains("read"), access.contains("write")));
            if let Some(layout) = find(BUFFER_LAYOUT).filter(|_| tensor::is_tensor(ctx, inputs[number])) {
                let problem = format!("has a {BUFFER_LAYOUT} that does not fit argument #{number}");
                let ty = with_given_layout(ctx, boundary.inputs[number], layout);
                boundary.inputs[number] = ty.ok_or_else(|| body.op_error(op, problem))?;
            }
        }
        Ok(boundary)
    }

    /// The worst that the function may do: it reads and writes each argument, unless that promises otherwise, and
    /// each result may overlap any argument and any other result.
    pub(super) fn assumed_summary(&self, body: &Body, op: Op) -> Summary {
        let ctx = body.ctx();
        let (_, results) = ctx.signature(Func::new(body, op).function_type()).unwrap_or_default();
        let mut behavior = Behavior::new(self.inputs.len(), results.len());
        // The analysis of a function with blocks heeds only `is_writable`.
        let is_declaration = body.is_declaration(op);
        for (number, access) in behavior.operands.iter_mut().enumerate() {
            let promise = self.promises[number].filter(|_| is_declaration);
            (access.reads, access.writes) =
                promise.unwrap_or((true, self.is_writable[number] || is_declaration));
        }
        let mut earlier_result = None;
        for number in (0..results.len()).filter(|&number| tensor::is_tensor(ctx, results[number])) {
            let operands =
                if earlier_result.is_none() { (0..self.inputs.len()).collect() } else { Vec::new() };
            behavior.results[number] =
                Origin::Shared(Box::new(Sharing { operands, earlier_result, is_writable: true }));
            earlier_result = Some(number);
        }
        Summary { inputs: self.inputs.clone(), results: self.results.clone(), behavior }
    }

    pub(super) fn infers_results(&self, options: &Options) -> bool {
        options.function_boundary_type_conversion == Layout::Infer && !self.is_assumed
    }
}

fn with_given_layout(ctx: &Context, buffer: Type, layout: Attr) -> Option<Type> {
    let ranked = memref::Ranked::new(ctx, buffer)?;
    let rank = match ctx.attr_kind(layout) {
        AttrKind::AffineMap(map) => map.dims() as usize,
        AttrKind::Strided { strides, .. } => strides.len(),
        _ => return None,
    };
    (rank == ranked.shape.len()).then(|| memref::Ranked { layout: Some(layout), ..ranked }.intern(ctx))
}

/// Gives a function its new signature, and drops the attributes that only concerned its tensors.
pub(super) fn set_signature(body: &mut Body, op: Op, inputs: &[Type], results: &[Type]) {
    let ctx = body.ctx().clone();
    let ty = ctx.function_type(inputs, results);
    if ty != Func::new(body, op).function_type() {
        body.set(op, Func::FUNCTION_TYPE, ty);
    }
    let Some(old) = Func::new(body, op).arg_attrs().map(<[Attr]>::to_vec) else { return };
    let stays = |(name, _): &NamedAttr| ![BUFFER_LAYOUT, WRITABLE].contains(&&*ctx.text(*name));
    let filter = |&attrs: &Attr| -> Vec<NamedAttr> {
        ctx.as_dict(attrs).unwrap_or_default().iter().copied().filter(stays).collect()
    };
    let kept: Vec<_> = old.iter().map(filter).collect();
    let new: Vec<Attr> = kept.iter().map(|entries| ctx.dict_attr(entries)).collect();
    if new != old {
        let has_any = kept.iter().any(|entries| !entries.is_empty());
        body.set_prop(op, Func::ARG_ATTRS, has_any.then(|| ctx.array_attr(&new)));
    }
}
