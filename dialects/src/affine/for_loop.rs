//! `affine.for`

use isopass_ir::def::{AttrConstraint, Edge, RegionBranch, RegionShape, Traits, TypeConstraint, Verdict};
use isopass_ir::text::{Argument, OpParser, OpPrinter, OperandList, ParseResult};
use isopass_ir::{
    AffineExpr, AffineKind, AffineMap, Attr, Block, Body, InsertPoint, Mixed, NeedsGuard, Op, OpSpec,
    Operands, Rewriter, RunsAtLeastOnce, Type, TypeList, Value, ValueDef, ops,
};
use smallvec::{SmallVec, smallvec};

use super::patterns::loops;
use super::roles::check_map;
use super::{Application, Yield, block_of, end_of, syntax};
use crate::poison;

ops! {
    /// A loop that counts from the greatest of its lower bounds up to the least of its upper bounds.
    pub op For = "affine.for" {
        variadic_operand lowerBoundOperands: TypeConstraint::INDEX;
        variadic_operand upperBoundOperands: TypeConstraint::INDEX;
        variadic_operand inits: TypeConstraint::ANY;
        prop lowerBoundMap as &'b AffineMap: AttrConstraint::AFFINE_MAP;
        prop upperBoundMap as &'b AffineMap: AttrConstraint::AFFINE_MAP;
        prop step as i64: AttrConstraint::INDEX;
        variadic_result results: TypeConstraint::ANY;
        region region: RegionShape::OneBlock;
        .implicit_terminator(Yield::KEY)
        .recursive_effects()
        .traits(Traits::LOOP | Traits::ALLOCATION_SCOPE | Traits::RECURSIVELY_SPECULATABLE)
        // With any other step the counter might wrap, and the loop never end.
        .speculatable_if(|this| this.step() == 1)
        .extension(NeedsGuard(|body, op| For::new(body, op).needs_guard()))
        .extension(RunsAtLeastOnce(|body, op| For::new(body, op).trip_count().is_some_and(|trips| trips > 0)))
        .syntax(parse, print)
        .verify(verify)
        .region_branch(Counted)
        .fold(|this, _| loops::fold_for(this))
    }
}

impl<'b> For<'b> {
    /// Builds a loop whose block just yields what it is given. The bounds need valid dimensions and symbols.
    pub fn build_with_block(
        rewriter: &mut Rewriter<'_>,
        [lower, upper]: [&Application; 2],
        step: i64,
        inits: &[Value],
    ) -> Op {
        let types: TypeList =
            [Type::INDEX].into_iter().chain(inits.iter().map(|&init| rewriter.ty(init))).collect();
        let builder =
            For::build(rewriter, &lower.operands, &upper.operands, inits, &lower.map, &upper.map, step);
        let op = builder.results(types[1..].iter().copied()).finish();
        let block = rewriter.add_block_with(For::new(rewriter, op).region(), &types);
        let carried = rewriter.args(block)[1..].to_vec();
        Yield::build(&mut rewriter.at(InsertPoint::End(block)), &carried).finish();
        op
    }

    /// The loop whose counter the value is.
    pub fn counted_by(body: &'b Body, value: Value) -> Option<Self> {
        let ValueDef::Argument(block, 0) = body.value_def(value) else { return None };
        Self::of(body, body.block_op(block)?)
    }

    /// The bounds, of which the greatest is the counter's first value.
    pub fn lower_bound(self) -> Application {
        Application::new(self.lower_bound_map(), self.lower_bound_operands())
    }

    /// The bounds that the counter stays below.
    pub fn upper_bound(self) -> Application {
        Application::new(self.upper_bound_map(), self.upper_bound_operands())
    }

    /// The lower and the upper bound, each if it is one number.
    pub fn constant_bounds(self) -> (Option<i64>, Option<i64>) {
        (only_number(self.lower_bound_map()), only_number(self.upper_bound_map()))
    }

    /// The number of iterations, if the bounds are numbers.
    pub fn trip_count(self) -> Option<u64> {
        let (lower, upper) = self.constant_bounds();
        let (lower, upper, step) =
            (lower?, upper?, u64::try_from(self.step()).ok().filter(|&step| step > 0)?);
        Some(if lower < upper { upper.abs_diff(lower).div_ceil(step) } else { 0 })
    }

    /// The block that each iteration runs.
    pub fn block(self) -> Block {
        block_of(self.body, self.region())
    }

    /// The counter.
    pub fn induction_variable(self) -> Value {
        self.body.args(self.block())[0]
    }

    /// The block's arguments for what the loop carries.
    pub fn iter_args(self) -> &'b [Value] {
        &self.body.args(self.block())[1..]
    }

    /// The `affine.yield` that ends the block.
    pub fn terminator(self) -> Op {
        end_of(self.body, self.block())
    }

    fn needs_guard(self) -> bool {
        let mut bounds = self.lower_bound_map().results().iter().chain(self.upper_bound_map().results());
        let steering: SmallVec<[Value; 4]> =
            self.lower_bound_operands().chain(self.upper_bound_operands()).collect();
        bounds.any(AffineExpr::may_be_undefined) || poison::may_steer(self.body, self.op, &steering)
    }
}

fn only_number(map: &AffineMap) -> Option<i64> {
    if let [only] = map.results() { only.as_constant() } else { None }
}

struct Counted;

impl RegionBranch for Counted {
    fn edges(&self, body: &Body, op: Op, from: Option<Op>, _: &[Option<Attr>], edge: &mut dyn FnMut(Edge)) {
        let passed =
            from.map_or_else(|| body.operand_range(op, For::INITS), |last| 0..body.operands(last).len());
        edge(Edge::enter(For::new(body, op).region(), passed.clone(), 1));
        edge(Edge::leave(passed));
    }
}

/// The check of the edges covers what the loop carries.
fn verify(this: For<'_>) -> Verdict {
    this.require(
        this.body.arg_types(this.block()).next() == Some(Type::INDEX),
        "needs an index as its counter",
    )?;
    this.require(this.step() >= 0, "has a negative step")?;
    let (lower, upper) = (this.lower_bound_map(), this.upper_bound_map());
    this.require(
        !lower.results().is_empty() && !upper.results().is_empty(),
        "needs a lower and an upper bound",
    )?;
    check_map(&this, lower, this.lower_bound_operands())?;
    check_map(&this, upper, this.upper_bound_operands())
}

/// `%i = max #lower(%a) to %n step 2 iter_args(%x = %init) -> (type) {...} {attrs}`
fn parse(p: &mut OpParser<'_>, spec: &mut OpSpec) -> ParseResult<()> {
    let ctx = p.ctx();
    let mut arguments: SmallVec<[Argument; 4]> = smallvec![parse_argument(p)?];
    let lower = parse_bound(p, spec, For::LOWER_BOUND_MAP, "max")?;
    p.expect_keyword("to")?;
    let upper = parse_bound(p, spec, For::UPPER_BOUND_MAP, "min")?;
    let step = if p.eat_keyword("step") { p.integer()? } else { 1 };
    spec.set(ctx, For::STEP, step);
    let (start, mut inits) = (p.pos(), OperandList::new());
    if p.eat_keyword("iter_args") {
        p.delimited(b'(', b')', |p| {
            arguments.push(parse_argument(p)?);
            p.operand().map(|init| inits.push(init))
        })?;
        p.expect_arrow()?;
        p.result_types(&mut spec.results)?;
    }
    let types = spec.results.clone();
    if inits.len() != types.len() {
        let message =
            format_args!("the loop carries {} values, but has {} result types", inits.len(), types.len());
        return Err(p.error_at(start, message));
    }
    arguments[1..].iter_mut().zip(&types).for_each(|(argument, &ty)| argument.ty = ty);
    p.resolve_as(&lower, Type::INDEX, spec)?;
    p.resolve_as(&upper, Type::INDEX, spec)?;
    p.resolve_all(&inits, &types, spec)?;
    spec.set_operand_groups(ctx, [lower.len(), upper.len(), inits.len()]);
    p.region(spec, &arguments)?;
    p.attr_dict(spec)
}

/// `%name =`
fn parse_argument(p: &mut OpParser<'_>) -> ParseResult<Argument> {
    let mut argument = p.argument(Type::INDEX)?;
    p.argument_loc(&mut argument)?;
    p.expect(b'=').map(|()| argument)
}

/// A number, a value, or a map with its operands. Before a map with several results stands `min` or `max`.
fn parse_bound(
    p: &mut OpParser<'_>,
    spec: &mut OpSpec,
    slot: usize,
    prefix: &str,
) -> ParseResult<OperandList> {
    let (ctx, has_prefix, start) = (p.ctx(), p.eat_keyword(prefix), p.pos());
    if p.at_operand() {
        spec.set_prop(slot, ctx.affine_map_attr(AffineMap::new(0, 1, vec![AffineExpr::symbol(0)])));
        return Ok(smallvec![p.operand()?]);
    }
    let attr = p.attr_of_type(Type::INDEX)?;
    if let Some(number) = ctx.as_i64(attr) {
        spec.set_prop(slot, ctx.affine_map_attr(Application::of_entry(Mixed::Static(number)).map));
        return Ok(OperandList::new());
    }
    let map = ctx
        .as_affine_map(attr)
        .ok_or_else(|| p.error_at(start, "expected a number, a value or an affine map"))?;
    if map.results().len() > 1 && !has_prefix {
        return Err(
            p.error_at(start, format_args!("expected '{prefix}' before a bound with several results"))
        );
    }
    spec.set_prop(slot, attr);
    syntax::parse_inputs(p, map.dims(), map.symbols())
}

fn print(p: &mut OpPrinter<'_>, this: For<'_>) {
    p.text(" ");
    p.argument_without_type(this.induction_variable());
    p.text(" = ");
    print_bound(p, this, For::LOWER_BOUND_MAP, this.lower_bound_operands(), "max ");
    p.text(" to ");
    print_bound(p, this, For::UPPER_BOUND_MAP, this.upper_bound_operands(), "min ");
    if this.step() != 1 {
        p.text(" step ");
        p.integer(this.step());
    }
    if !this.inits().is_empty() {
        p.text(" iter_args(");
        p.separated(this.iter_args().iter().zip(this.inits()), |p, (&argument, init)| {
            p.value(argument);
            p.text(" = ");
            p.value(init);
        });
        p.text(") -> (");
        p.types(this.body.result_types(this.op));
        p.text(")");
    }
    p.text(" ");
    p.region(this.region(), syntax::region_style(&this));
    p.attr_dict(this.op, &["lowerBoundMap", "upperBoundMap", "step", "operandSegmentSizes"]);
}

fn print_bound(p: &mut OpPrinter<'_>, this: For<'_>, slot: usize, operands: Operands<'_>, prefix: &str) {
    let map: &AffineMap = this.required_prop(slot);
    let only = if let [only] = map.results() { Some(only.kind()) } else { None };
    match (only, operands.get(0)) {
        (Some(AffineKind::Constant(number)), None) => p.integer(number),
        (Some(AffineKind::Symbol(_)), Some(value)) if operands.len() == 1 => p.value(value),
        _ => {
            p.text(if only.is_some() { "" } else { prefix });
            p.attr(this.required_prop(slot));
            syntax::print_inputs(p, map.dims(), operands);
        }
    }
}
