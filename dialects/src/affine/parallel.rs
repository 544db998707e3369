//! `affine.parallel`

use isopass_ir::def::{AttrConstraint, RegionShape, Traits, TypeConstraint, Verdict};
use isopass_ir::num::Int;
use isopass_ir::text::{AffineValues, Argument, OpParser, OpPrinter, OperandList, ParseResult};
use isopass_ir::{
    AffineExpr, AffineMap, Attr, Block, Context, NeedsGuard, Op, OpSpec, Shape, Signedness, Type, TypeKind,
    Value, ops,
};
use smallvec::SmallVec;

use super::patterns::loops;
use super::roles::{check_count, check_map};
use super::{Application, Yield, block_of, end_of, syntax};
use crate::memref::AtomicKind;
use crate::poison;

const REDUCTIONS: AttrConstraint = AttrConstraint::new("an array of kinds of reduction", |ctx, attr| {
    i64_list(ctx, attr)
        .is_some_and(|kinds| kinds.iter().all(|&kind| AtomicKind::from_number(kind as u64).is_some()))
});
const STEPS: AttrConstraint =
    AttrConstraint::new("an array of i64 constants", |ctx, attr| i64_list(ctx, attr).is_some());
const GROUPS: AttrConstraint = AttrConstraint::new("dense i32 elements", |ctx, attr| {
    ctx.as_dense(attr).is_some_and(|dense| ctx.element_type(dense.ty()) == Some(Type::I32))
});
const SPELLED: [&str; 6] =
    ["reductions", "lowerBoundsMap", "lowerBoundsGroups", "upperBoundsMap", "upperBoundsGroups", "steps"];

ops! {
    /// A nest of loops with affine bounds, whose iterations may run in any order.
    ///
    /// Each map has the bounds of all dimensions in a row. Its groups say how many belong to each.
    pub op Parallel = "affine.parallel" {
        prop reductions as Shape: REDUCTIONS;
        prop lowerBoundsMap as &'b AffineMap: AttrConstraint::AFFINE_MAP;
        prop lowerBoundsGroups: GROUPS;
        prop upperBoundsMap as &'b AffineMap: AttrConstraint::AFFINE_MAP;
        prop upperBoundsGroups: GROUPS;
        prop steps as Shape: STEPS;
        variadic_operand mapOperands: TypeConstraint::INDEX;
        variadic_result results: TypeConstraint::ANY;
        region region: RegionShape::OneBlock;
        .implicit_terminator(Yield::KEY)
        .recursive_effects()
        .traits(Traits::LOOP | Traits::ALLOCATION_SCOPE | Traits::RECURSIVELY_SPECULATABLE)
        .extension(NeedsGuard(|body, op| Parallel::new(body, op).needs_guard()))
        .syntax(parse, print)
        .verify(verify)
        .fold(|this, _| loops::fold_parallel(this))
    }
}

impl<'b> Parallel<'b> {
    /// All lower bounds, and all upper bounds.
    pub fn all_bounds(self) -> [Application; 2] {
        let (lower, operands) = (self.lower_bounds_map(), self.map_operands());
        [
            Application::new(lower, operands.slice(..lower.inputs())),
            Application::new(self.upper_bounds_map(), operands.slice(lower.inputs()..)),
        ]
    }

    /// The lower bounds of each dimension, and the upper bounds of each.
    pub fn bounds(self) -> [Vec<Application>; 2] {
        let [lower, upper] = self.all_bounds();
        [(lower, self.lower_bounds_groups()), (upper, self.upper_bounds_groups())].map(|(all, groups)| {
            let sizes = group_sizes(self.ctx(), groups, self.induction_variables().len()).unwrap_or_default();
            let mut results = all.map.results().iter().cloned();
            sizes.into_iter().map(|size| all.with_results(results.by_ref().take(size))).collect()
        })
    }

    /// How each result combines what the iterations yield.
    pub fn kinds(self) -> impl Iterator<Item = AtomicKind> {
        self.reductions().into_iter().filter_map(|number| AtomicKind::from_number(number as u64))
    }

    /// The block that each iteration runs.
    pub fn block(self) -> Block {
        block_of(self.body, self.region())
    }

    /// The counters.
    pub fn induction_variables(self) -> &'b [Value] {
        self.body.args(self.block())
    }

    /// The `affine.yield` that ends the block.
    pub fn terminator(self) -> Op {
        end_of(self.body, self.block())
    }

    fn needs_guard(self) -> bool {
        let mut bounds = self.lower_bounds_map().results().iter().chain(self.upper_bounds_map().results());
        bounds.any(AffineExpr::may_be_undefined)
            || poison::may_steer(self.body, self.op, &self.map_operands().to_vec())
    }
}

fn i64_list(ctx: &Context, attr: Attr) -> Option<Shape> {
    let number = |&element: &Attr| ctx.as_i64(element).filter(|_| ctx.attr_type(element) == Some(Type::I64));
    ctx.as_array(attr)?.iter().map(number).collect()
}

/// The sizes, if there is a positive one for each dimension.
fn group_sizes(ctx: &Context, groups: Attr, rank: usize) -> Option<Vec<usize>> {
    let dense = ctx.as_dense(groups).filter(|dense| ctx.element_count(dense.ty()) == Some(rank as u64))?;
    let size = |size: &Int| {
        size.to_u64().filter(|&number| number > 0 && !size.is_negative()).map(|size| size as usize)
    };
    dense.ints(ctx)?.iter().cycle().take(rank).map(size).collect()
}

fn verify(this: Parallel<'_>) -> Verdict {
    let (ctx, rank) = (this.ctx(), this.induction_variables().len());
    this.require(
        this.body.arg_types(this.block()).all(|ty| ty == Type::INDEX),
        "needs indices as its counters",
    )?;
    this.require(this.steps().len() == rank, "needs a step for each counter")?;
    let (lower, upper, operands) = (this.lower_bounds_map(), this.upper_bounds_map(), this.map_operands());
    for (map, groups) in [(lower, this.lower_bounds_groups()), (upper, this.upper_bounds_groups())] {
        let total = group_sizes(ctx, groups, rank).map(|sizes| sizes.into_iter().sum());
        this.require(
            total == Some(map.results().len()),
            "needs groups that share out its bounds among its counters",
        )?;
    }
    this.require(this.reductions().len() == this.results().len(), "needs a reduction for each result")?;
    for (kind, ty) in this.kinds().zip(this.body.result_types(this.op)) {
        let keyword = kind.keyword();
        this.require(
            reduces(ctx, kind, ty),
            format_args!("has a result whose type does not suit '{keyword}'"),
        )?;
    }
    check_count(&this, lower.inputs() + upper.inputs(), operands.len())?;
    check_map(&this, lower, operands.slice(..lower.inputs()))?;
    check_map(&this, upper, operands.slice(lower.inputs()..))
}

/// Whether mlir-opt takes such a reduction.
fn reduces(ctx: &Context, kind: AtomicKind, ty: Type) -> bool {
    let sign =
        if let TypeKind::Integer { signedness, .. } = ctx.type_kind(ty) { Some(*signedness) } else { None };
    match kind {
        AtomicKind::Assign => true,
        AtomicKind::MaxNumF | AtomicKind::MinNumF | AtomicKind::XOrI => false,
        AtomicKind::MaxS | AtomicKind::MinS => sign == Some(Signedness::Signed),
        AtomicKind::MaxU | AtomicKind::MinU => sign == Some(Signedness::Unsigned),
        _ if kind.is_for_floats() => ctx.float_format(ty).is_some(),
        _ => sign.is_some(),
    }
}

/// `(%i, %j) = (0, max(%a, 1)) to (%n, 8) step (1, 2) reduce ("addf") -> (f32) {...} {attrs}`
fn parse(p: &mut OpParser<'_>, spec: &mut OpSpec) -> ParseResult<()> {
    let (ctx, mut counters) = (p.ctx(), SmallVec::<[Argument; 4]>::new());
    p.delimited(b'(', b')', |p| {
        let mut counter = p.argument(Type::INDEX)?;
        p.argument_loc(&mut counter).map(|()| counters.push(counter))
    })?;
    p.expect(b'=')?;
    let mut operands =
        parse_bounds(p, spec, "max", [Parallel::LOWER_BOUNDS_MAP, Parallel::LOWER_BOUNDS_GROUPS])?;
    p.expect_keyword("to")?;
    operands.extend(parse_bounds(
        p,
        spec,
        "min",
        [Parallel::UPPER_BOUNDS_MAP, Parallel::UPPER_BOUNDS_GROUPS],
    )?);
    p.resolve_as(&operands, Type::INDEX, spec)?;

    let (mut steps, mut kinds) = (Shape::new(), Shape::new());
    if p.eat_keyword("step") {
        p.delimited(b'(', b')', |p| {
            let (start, step) = (p.pos(), AffineValues::with_roles_apart().expr(p)?);
            steps.push(step.as_constant().ok_or_else(|| p.error_at(start, "expected a constant step"))?);
            Ok(())
        })?;
    } else {
        steps.resize(counters.len(), 1);
    }
    if p.eat_keyword("reduce") {
        p.expect(b'(')?;
        p.list(|p| parse_kind(p).map(|kind| kinds.push(kind as i64)))?;
        p.expect(b')')?;
    }
    spec.set(ctx, Parallel::STEPS, steps);
    spec.set(ctx, Parallel::REDUCTIONS, kinds);
    syntax::parse_optional_results(p, spec)?;
    p.region(spec, &counters)?;
    p.attr_dict(spec)
}

fn parse_kind(p: &mut OpParser<'_>) -> ParseResult<AtomicKind> {
    let (start, name) = (p.pos(), p.string()?);
    let mut kinds = (0..).map_while(AtomicKind::from_number);
    let kind = kinds.find(|kind| kind.keyword().as_bytes() == &*name);
    kind.ok_or_else(|| p.error_at(start, "expected a kind of reduction, such as \"addf\""))
}

fn parse_bounds(
    p: &mut OpParser<'_>,
    spec: &mut OpSpec,
    combiner: &str,
    [map_slot, groups_slot]: [usize; 2],
) -> ParseResult<OperandList> {
    let (mut values, mut results, mut sizes) = (AffineValues::with_roles_apart(), Vec::new(), Vec::new());
    p.delimited(b'(', b')', |p| {
        let before = results.len();
        if p.eat_keyword(combiner) {
            p.delimited(b'(', b')', |p| values.expr(p).map(|result| results.push(result)))?;
        } else {
            results.push(values.expr(p)?);
        }
        sizes.push(Int::from_u64(32, (results.len() - before) as u64));
        Ok(())
    })?;
    let ctx = p.ctx();
    let shape = [sizes.len() as i64].into_iter().collect();
    let ty = ctx.intern_type(TypeKind::Tensor { shape, element: Type::I32, encoding: None });
    spec.set_prop(groups_slot, ctx.dense_ints_attr(ty, &sizes));
    let (map, operands) = values.finish(p, results)?;
    spec.set_prop(map_slot, map);
    Ok(operands)
}

fn print(p: &mut OpPrinter<'_>, this: Parallel<'_>) {
    let [lower, upper] = this.bounds();
    p.text(" (");
    p.values(this.induction_variables().iter().copied());
    p.text(") = (");
    print_bounds(p, &lower, "max(");
    p.text(") to (");
    print_bounds(p, &upper, "min(");
    p.text(")");
    if this.steps().iter().any(|&step| step != 1) {
        p.text(" step (");
        p.separated(this.steps(), |p, step| p.integer(step));
        p.text(")");
    }
    if !this.results().is_empty() {
        p.text(" reduce (");
        p.separated(this.kinds(), |p, kind| p.string(kind.keyword().as_bytes()));
        p.text(") -> (");
        p.types(this.body.result_types(this.op));
        p.text(")");
    }
    p.text(" ");
    p.region(this.region(), syntax::region_style(&this));
    p.attr_dict(this.op, &SPELLED);
}

fn print_bounds(p: &mut OpPrinter<'_>, bounds: &[Application], opening: &str) {
    p.separated(bounds, |p, Application { map, operands }| {
        let is_combined = map.results().len() > 1;
        p.text(if is_combined { opening } else { "" });
        syntax::print_exprs(p, map.results(), map.dims(), operands);
        p.text(if is_combined { ")" } else { "" });
    });
}
