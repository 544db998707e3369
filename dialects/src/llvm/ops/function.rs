//! `llvm.func`.

use hashbrown::HashSet;
use isopass_ir::def::{AttrConstraint, OpInfo, RegionShape, Traits, Verdict};
use isopass_ir::text::{OpParser, OpPrinter, ParseResult, RegionStyle};
use isopass_ir::{Attr, Block, Body, Context, Ident, Loc, LocKind, Op, OpSpec, Shape, Type, WalkOrder, ops};

use super::calls::C_CONVENTION;
use super::symbols::{
    Qualifiers, linkage_attr, parse_case, parse_comdat, print_comdat, unnamed_addr_keyword, verify_comdat,
    visibility_keyword,
};
use super::{BlockTag, LandingPad, Resume, parameters};
use crate::llvm::constraints::LLVM_FUNCTION_TYPE;
use crate::llvm::{
    CallingConvention, DiSubprogram, FramePointerKind, FunctionType, Linkage, MemoryEffects, TargetFeatures,
    UnnamedAddr, UnwindTableKind, VecTypeHint, Visibility, VoidType, VscaleRange, is_compatible_type,
};

ops! {
    /// Defines or declares a function.
    pub op Func = "llvm.func" {
        prop sym_name as Ident: AttrConstraint::STRING;
        prop function_type as Type: LLVM_FUNCTION_TYPE;
        optional_prop sym_visibility as Ident: AttrConstraint::STRING;
        optional_prop arg_attrs as &'b [Attr]: AttrConstraint::DICTIONARIES;
        optional_prop res_attrs as &'b [Attr]: AttrConstraint::DICTIONARIES;
        prop linkage as Linkage: linkage_attr() = "#llvm.linkage<external>";
        prop CConv as CallingConvention: AttrConstraint::dialect_enum("llvm.cconv") = C_CONVENTION;
        prop visibility_ as Visibility: visibility_keyword() = "0 : i64";
        optional_prop unnamed_addr as UnnamedAddr: unnamed_addr_keyword();
        optional_prop comdat: AttrConstraint::SYMBOL;
        optional_prop personality as Ident: AttrConstraint::FLAT_SYMBOL;
        optional_prop passthrough as &'b [Attr]: AttrConstraint::ARRAY;
        optional_prop function_entry_count as u64: AttrConstraint::I64;
        optional_prop alignment as u64: AttrConstraint::I64;
        optional_prop memory_effects as MemoryEffects<'b>: MemoryEffects::constraint();
        optional_prop vscale_range as VscaleRange<'b>: VscaleRange::constraint();
        optional_prop frame_pointer as FramePointerKind: AttrConstraint::dialect_enum("llvm.framePointerKind");
        optional_prop uwtable_kind as UnwindTableKind: AttrConstraint::dialect_enum("llvm.uwtableKind");
        optional_prop target_features as TargetFeatures<'b>: TargetFeatures::constraint();
        optional_prop vec_type_hint as VecTypeHint<'b>: VecTypeHint::constraint();
        optional_prop work_group_size_hint as Shape: AttrConstraint::I32_ARRAY;
        optional_prop reqd_work_group_size as Shape: AttrConstraint::I32_ARRAY;
        optional_prop intel_reqd_sub_group_size as i32: AttrConstraint::I32;
        optional_prop garbageCollector as Ident: AttrConstraint::STRING;
        optional_prop section as Ident: AttrConstraint::STRING;
        optional_prop target_cpu as Ident: AttrConstraint::STRING;
        optional_prop tune_cpu as Ident: AttrConstraint::STRING;
        optional_prop reciprocal_estimates as Ident: AttrConstraint::STRING;
        optional_prop prefer_vector_width as Ident: AttrConstraint::STRING;
        optional_prop denormal_fp_math as Ident: AttrConstraint::STRING;
        optional_prop denormal_fp_math_f32 as Ident: AttrConstraint::STRING;
        optional_prop fp_contract as Ident: AttrConstraint::STRING;
        optional_prop instrument_function_entry as Ident: AttrConstraint::STRING;
        optional_prop instrument_function_exit as Ident: AttrConstraint::STRING;
        optional_prop no_infs_fp_math as bool: AttrConstraint::BOOL;
        optional_prop no_nans_fp_math as bool: AttrConstraint::BOOL;
        optional_prop no_signed_zeros_fp_math as bool: AttrConstraint::BOOL;
        flag dso_local;
        flag convergent;
        flag no_inline;
        flag always_inline;
        flag inline_hint;
        flag no_unwind;
        flag will_return;
        flag optimize_none;
        flag arm_streaming;
        flag arm_locally_streaming;
        flag arm_streaming_compatible;
        flag arm_new_za;
        flag arm_in_za;
        flag arm_out_za;
        flag arm_inout_za;
        flag arm_preserves_za;
        region body: RegionShape::Any;
        .traits(Traits::FUNCTION | Traits::SYMBOL | Traits::ISOLATED)
        .traits(Traits::ALLOCATION_SCOPE | Traits::PUBLIC_DECLARATION)
        .extension(crate::llvm::inlining::CALL_SEMANTICS)
        .syntax(parse, print)
        .verify(verify)
        .verify_regions(verify_ops)
        .verify_symbol_uses(|function, symbols| verify_comdat(*function, function.comdat(), symbols))
    }
}

impl<'b> Func<'b> {
    /// The nearest function around an op, in its body.
    #[inline]
    pub fn around(body: &'b Body, op: Op) -> Option<Self> {
        body.ancestors(op).find_map(|outer| Self::of(body, outer))
    }

    /// Its type, taken apart.
    #[inline]
    pub fn signature(self) -> FunctionType<'b> {
        FunctionType::of(self.ctx(), self.function_type()).expect("the property fits its definition")
    }

    /// An attribute of one parameter, such as `llvm.byval`.
    pub fn parameter_attr(self, number: usize, name: &str) -> Option<Attr> {
        self.ctx().find_entry(self.ctx().as_dict(*self.arg_attrs()?.get(number)?)?, name)
    }

    /// The same function, seen in the body that holds its blocks.
    pub fn resolved(self) -> Self {
        let (body, op) = self.body.resolve(self.op);
        Self::new(body, op)
    }

    /// Its debug information, which its location carries.
    pub fn subprogram(self) -> Option<Attr> {
        subprogram_in(self.ctx(), self.body.loc(self.op))
    }

    pub(crate) fn entry(self) -> Option<Block> {
        self.body.entry_block(self.body())
    }
}

fn subprogram_in(ctx: &Context, loc: Loc) -> Option<Attr> {
    let (mut waiting, mut seen) = (vec![loc], HashSet::new());
    while let Some(loc) = waiting.pop() {
        match &*ctx.loc_kind(loc) {
            LocKind::Fused { metadata: Some(metadata), .. } if DiSubprogram::is(ctx, *metadata) => {
                return Some(*metadata);
            }
            _ if !seen.insert(loc) => {}
            LocKind::Fused { parts, .. } => waiting.extend(parts.iter().rev()),
            LocKind::Name { child, .. } => waiting.push(*child),
            LocKind::CallSite { callee, caller } => waiting.extend([caller, callee]),
            _ => {}
        }
    }
    None
}

fn verify(function: Func<'_>) -> Verdict {
    let (function, ctx) = (function.resolved(), function.ctx());
    parameters::verify(function)?;
    function.require(function.linkage() != Linkage::Common, "cannot have 'common' linkage")?;
    let Some(entry) = function.entry() else {
        let is_external = matches!(function.linkage(), Linkage::External | Linkage::ExternWeak);
        return function
            .require(is_external, "has no body, so its linkage must be 'external' or 'extern_weak'");
    };
    let params = function.signature().params();
    let takes_params = function.body.arg_types(entry).eq(params.iter().copied());
    function.require(takes_params, "needs an entry block that takes just its parameters")?;
    function.require(params.iter().all(|&ty| is_compatible_type(ctx, ty)), "takes a type that LLVM lacks")?;
    let is_torn = function.no_inline() && function.always_inline();
    function.require(!is_torn, "cannot be both 'no_inline' and 'always_inline'")?;
    function.require(
        function.no_inline() || !function.optimize_none(),
        "needs 'no_inline' beside 'optimize_none'",
    )
}

fn verify_ops(function: Func<'_>) -> Verdict {
    let function = function.resolved();
    let body = function.body;
    let is_checked =
        |info: &OpInfo| info.is(Resume::KEY) || info.is(LandingPad::KEY) || info.is(BlockTag::KEY);
    if function.op == body.root() && !body.may_have_op(is_checked) {
        return Ok(());
    }
    let (mut exception_type, mut tags) = (None, HashSet::new());
    for op in body.walk(function.op, WalkOrder::Pre) {
        let landed = || LandingPad::of(body, op).map(LandingPad::res);
        if let Some(exception) = Resume::of(body, op).map(Resume::value).or_else(landed) {
            let is_alike = *exception_type.get_or_insert(body.ty(exception)) == body.ty(exception);
            function.require(is_alike, "needs one type for all its exceptions")?;
        } else if let Some(tag) = BlockTag::of(body, op) {
            tag.require(tags.insert(tag.tag()), "repeats a tag of its function")?;
        }
    }
    Ok(())
}

/// `weak hidden fastcc @f(%a: i32, ...) -> i32 vscale_range(1, 2) comdat(@c::@f) attributes {...} {...}`
fn parse(p: &mut OpParser<'_>, spec: &mut OpSpec) -> ParseResult<()> {
    let (ctx, qualifiers) = (p.ctx(), Qualifiers::parse(p, false));
    spec.set(ctx, Func::LINKAGE, qualifiers.linkage);
    spec.set(ctx, Func::VISIBILITY, qualifiers.visibility);
    spec.set(ctx, Func::UNNAMED_ADDR, qualifiers.unnamed_addr);
    spec.set(ctx, Func::C_CONV, parse_case(p, CallingConvention::from_keyword));
    spec.set(ctx, Func::SYM_NAME, p.symbol_name()?);
    let (start, signature) = (p.pos(), p.function_signature()?);
    let ty = function_type(ctx, &signature.inputs, &signature.results, signature.is_variadic);
    spec.set(ctx, Func::FUNCTION_TYPE, ty.map_err(|problem| p.error_at(start, problem))?);
    spec.set(ctx, Func::ARG_ATTRS, signature.input_attrs);
    spec.set(ctx, Func::RES_ATTRS, signature.result_attrs);
    if p.eat_keyword("vscale_range") {
        p.expect(b'(')?;
        let least = ctx.i64_attr(Type::I32, p.integer()?);
        p.expect(b',')?;
        let greatest = ctx.i64_attr(Type::I32, p.integer()?);
        p.expect(b')')?;
        spec.set(ctx, Func::VSCALE_RANGE, VscaleRange::get(ctx, least, greatest));
    }
    spec.set(ctx, Func::COMDAT, parse_comdat(p)?);
    p.attr_dict_with_keyword(spec)?;
    drop_stray_strings(ctx, spec);
    // Unlike other functions, a declaration may end with `{}`.
    if p.peek() == b'{' {
        p.region(spec, &signature.arguments)?;
    } else {
        p.absent_region(spec);
    }
    Ok(())
}

/// Front ends write LLVM's spelling, as in `target_features = "+avx"`, and get away with it since MLIR drops that.
fn drop_stray_strings(ctx: &Context, spec: &mut OpSpec) {
    for (prop, value) in ctx.op_info(spec.name).props().iter().zip(&mut spec.props) {
        value.take_if(|&mut it| {
            prop.optional && ctx.as_string(it).is_some() && !prop.constraint.accepts(ctx, it)
        });
    }
}

fn function_type(
    ctx: &Context,
    inputs: &[Type],
    results: &[Type],
    is_variadic: bool,
) -> Result<Type, String> {
    if let Some(&foreign) = inputs.iter().chain(results).find(|&&ty| !is_compatible_type(ctx, ty)) {
        return Err(format!("LLVM has no type '{}'", ctx.type_to_string(foreign)));
    }
    match *results {
        [] => FunctionType::try_get(ctx, VoidType::get(ctx), inputs, is_variadic),
        [result] => FunctionType::try_get(ctx, result, inputs, is_variadic),
        _ => Err("an LLVM function has at most one result".into()),
    }
}

fn print(p: &mut OpPrinter<'_>, function: Func<'_>) {
    let (ctx, signature, linkage) = (function.ctx(), function.signature(), function.linkage());
    let unnamed_addr = function.unnamed_addr().unwrap_or(UnnamedAddr::None);
    let qualifiers =
        Qualifiers { linkage, visibility: function.visibility(), is_thread_local: false, unnamed_addr };
    qualifiers.print(p, linkage != Linkage::External);
    if function.c_conv() != CallingConvention::C {
        p.text(function.c_conv().keyword());
        p.text(" ");
    }
    p.symbol_name(function.sym_name());
    p.text("(");
    let arguments = function.entry().map(|entry| function.body.args(entry));
    p.function_inputs(arguments, signature.params(), function.arg_attrs().unwrap_or_default());
    if signature.is_variadic() {
        p.text(if signature.params().is_empty() { "..." } else { ", ..." });
    }
    p.text(")");
    p.function_results(signature.result(ctx).as_slice(), function.res_attrs().unwrap_or_default());
    if let Some(range) = function.vscale_range() {
        p.text(" vscale_range(");
        p.separated([range.min_range(), range.max_range()], |p, end| p.attr_without_type(end));
        p.text(")");
    }
    print_comdat(p, function.comdat());
    let spelled = [
        Func::SYM_NAME,
        Func::FUNCTION_TYPE,
        Func::ARG_ATTRS,
        Func::RES_ATTRS,
        Func::LINKAGE,
        Func::C_CONV,
        Func::VISIBILITY,
        Func::UNNAMED_ADDR,
        Func::COMDAT,
        Func::VSCALE_RANGE,
    ];
    p.unspelled_attrs(" attributes ", function.op, spelled);
    if function.entry().is_some() {
        p.text(" ");
        p.region(function.body(), RegionStyle::empty());
    }
}
