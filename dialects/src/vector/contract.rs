//! `contract`.

use std::iter;

use isopass_ir::def::{AttrConstraint, TypeConstraint, Verdict};
use isopass_ir::text::{OpParser, OpPrinter, ParseResult};
use isopass_ir::{
    Attr, AttrKind, Body, Context, FromProp, InsertPoint, Mapping, MatchResult, Op, OpSpec, Pattern,
    Rewriter, TypeKind, Value, ensure, ops,
};

use super::kinds::{ITERATOR_TYPE, kind_attr};
use super::types::{Dimension, Dimensions, NON_0D, Vector, check_same_element, is_vector};
use super::{CombiningKind, IteratorType, Maskable};
use crate::arith::flags::REASSOCIATE;
use crate::arith::{AddF, AddI, Binary};
use crate::tensor::constants::splat_element;

const ITERATOR_TYPES: AttrConstraint = AttrConstraint::new(
    "an array of #vector.iterator_type",
    |ctx, attr| {
        let is_iterator_type = |&entry: &Attr| matches!(ctx.attr_kind(entry), AttrKind::Enum { id, .. } if ctx.enum_def(*id).name() == ITERATOR_TYPE);
        ctx.as_array(attr).is_some_and(|entries| entries.iter().all(is_iterator_type))
    },
);

ops! {
    /// Multiplies the elements of two vectors in a nest of loops, and combines the products with an accumulator.
    pub op Contract = "vector.contract" {
        operand lhs: NON_0D;
        operand rhs: NON_0D;
        operand acc: TypeConstraint::ANY;
        prop indexing_maps as &'b [Attr]: AttrConstraint::ARRAY;
        prop iterator_types as &'b [Attr]: ITERATOR_TYPES;
        prop kind as CombiningKind: kind_attr() = "#vector.kind<add>";
        result result: TypeConstraint::ANY;
        .same_types(["acc", "result"])
        .pure()
        .extension(Maskable {
            mask_dims: |body, op| Contract::new(body, op).loop_dims().into_iter().flatten().collect::<Dimensions>(),
            takes_passthru: false,
        })
        .syntax(parse, print)
        .verify(verify)
        .pattern(Pattern::new("CanonicalizeContractAdd", accumulate_addend))
    }
}

impl Contract<'_> {
    /// What each loop does.
    pub fn iterators(self) -> impl Iterator<Item = IteratorType> {
        self.iterator_types().iter().filter_map(move |&entry| IteratorType::from_prop(self.ctx(), entry))
    }

    /// The loop along each dimension of an operand, if its map names distinct loops and nothing else.
    pub fn loops_of(self, operand: usize) -> Option<Vec<usize>> {
        let map = self.ctx().as_affine_map(*self.indexing_maps().get(operand)?)?;
        (map.symbols() == 0 && map.dims() as usize == self.iterator_types().len()).then_some(())?;
        let mut is_named = vec![false; map.dims() as usize];
        let mut is_new = |number: &usize| !std::mem::replace(&mut is_named[*number], true);
        map.results()
            .iter()
            .map(|result| result.as_dim().map(|dim| dim as usize).filter(&mut is_new))
            .collect()
    }

    /// The extent of each loop, if one of the two factors has it.
    fn loop_dims(self) -> Vec<Option<Dimension>> {
        let mut extents = vec![None; self.iterator_types().len()];
        for (operand, value) in [(Self::LHS, self.lhs()), (Self::RHS, self.rhs())] {
            let loops = self.loops_of(operand).unwrap_or_default();
            iter::zip(loops, Vector::of(self.body, value).dims)
                .for_each(|(number, dim)| extents[number] = Some(dim));
        }
        extents
    }
}

fn verify(contract: Contract<'_>) -> Verdict {
    let (body, ctx) = (contract.body, contract.ctx());
    check_same_element(&contract, contract.lhs(), contract.rhs())?;
    let factor = Vector::of(body, contract.lhs()).element;
    let has_sign = matches!(ctx.type_kind(factor), TypeKind::Integer { .. }) && !ctx.is_signless_int(factor);
    contract.require(!has_sign, "needs signless integers")?;
    contract.require(contract.indexing_maps().len() == 3, "needs three indexing maps")?;

    let extents = contract.loop_dims();
    let mut factors_along = vec![0; extents.len()];
    for (operand, value) in body.operands(contract.op).enumerate() {
        let dims = Vector::of(body, value).dims;
        let loops =
            contract.loops_of(operand).filter(|loops| loops.len() == dims.len()).ok_or_else(|| {
                contract.error(format_args!(
                    "needs map {operand} to give each dimension of its operand a loop of its own"
                ))
            })?;
        for (number, dim) in iter::zip(loops, dims) {
            let agrees = extents[number].is_some_and(|extent| extent.size == dim.size);
            contract
                .require(agrees, format_args!("has operands that disagree on the size of loop {number}"))?;
            factors_along[number] += usize::from(operand != Contract::ACC);
        }
    }
    contract.require(!extents.contains(&None), "has a loop along neither factor")?;
    let is_contracted =
        |&(iterator, factors): &(IteratorType, usize)| iterator == IteratorType::Reduction && factors == 2;
    let contracted = contract.iterators().zip(factors_along).filter(is_contracted).count();
    contract.require(contracted > 0, "needs a reduction along both factors")?;
    let gives_vector = is_vector(ctx, contract.type_of(contract.result()));
    contract.require(
        gives_vector == (contracted < extents.len()),
        "needs a scalar result if, and only if, it contracts every loop",
    )?;
    contract.kind().check(&contract, Vector::of(body, contract.result()).element)
}

/// `{maps, iterator types and kind} %lhs, %rhs, %acc {attrs} : type, type into type`
fn parse(p: &mut OpParser<'_>, spec: &mut OpSpec) -> ParseResult<()> {
    let (ctx, start) = (p.ctx(), p.pos());
    let leading = ctx.as_dict(p.attr()?).ok_or_else(|| p.error_at(start, "expected a dictionary"))?;
    leading.iter().for_each(|&(name, value)| spec.set_attr(ctx, name, value));
    let iterators = spec.prop(Contract::ITERATOR_TYPES).and_then(|names| iterators_named(ctx, names));
    let problem = "expected 'iterator_types' with \"parallel\" or \"reduction\" for each loop";
    spec.set_prop(Contract::ITERATOR_TYPES, iterators.ok_or_else(|| p.error_at(start, problem))?);

    let (operands_start, operands) = (p.pos(), p.operands()?);
    let [lhs, rhs, acc] = operands[..] else {
        return Err(p.error_at(operands_start, "expected three operands"));
    };
    p.attr_dict(spec)?;
    p.expect(b':')?;
    let lhs_type = p.ty()?;
    p.expect(b',')?;
    let rhs_type = p.ty()?;
    p.expect_keyword("into")?;
    let result_type = p.ty()?;
    spec.results.push(result_type);
    p.resolve_as(&[lhs], lhs_type, spec)?;
    p.resolve_as(&[rhs], rhs_type, spec)?;
    p.resolve_as(&[acc], result_type, spec)
}

/// The array of `#vector.iterator_type` for one of strings.
fn iterators_named(ctx: &Context, names: Attr) -> Option<Attr> {
    let id = ctx.enum_id(ITERATOR_TYPE)?;
    let iterator = |&name: &Attr| {
        let case = IteratorType::from_keyword(ctx.bytes(ctx.as_string(name)?))?;
        Some(ctx.intern_attr(AttrKind::Enum { id, value: case as u64 }))
    };
    Some(ctx.array_attr(&ctx.as_array(names)?.iter().map(iterator).collect::<Option<Vec<_>>>()?))
}

fn print(p: &mut OpPrinter<'_>, contract: Contract<'_>) {
    p.text(" {indexing_maps = [");
    p.separated(contract.indexing_maps(), |p, &map| p.attr(map));
    p.text("], iterator_types = [");
    p.separated(contract.iterators(), |p, iterator| p.string(iterator.keyword().as_bytes()));
    p.text("], kind = #vector.kind<");
    p.text(contract.kind().keyword());
    p.text(">} ");
    p.values(contract.body.operands(contract.op));
    p.unspelled_attrs(" ", contract.op, [Contract::INDEXING_MAPS, Contract::ITERATOR_TYPES, Contract::KIND]);
    p.text(" : ");
    p.types([contract.lhs(), contract.rhs()].map(|value| contract.type_of(value)));
    p.text(" into ");
    p.ty(contract.type_of(contract.result()));
}

/// Starts a sum from what is added to it afterwards, in place of zero.
fn accumulate_addend(rewriter: &mut Rewriter<'_>, op: Op) -> MatchResult {
    let contract = Contract::new(rewriter, op);
    ensure(
        contract.kind() == CombiningKind::Add && is_zero(rewriter, contract.acc()),
        "it is no sum from zero",
    )?;
    let sum = contract.result();
    // Floats would be added in another order, and so be rounded differently.
    let may_regroup = |&user: &Op| {
        rewriter.is(user, AddI::KEY)
            || AddF::of(rewriter, user).is_some_and(|add| add.fastmath() & REASSOCIATE != 0)
    };
    let add = Binary::new(rewriter, rewriter.users(sum).find(may_regroup).ok_or("nothing is added to it")?);
    let (add, addend) = (add.op, if add.lhs() == sum { add.rhs() } else { add.lhs() });
    rewriter.set_point(InsertPoint::Before(add));
    let accumulating = rewriter.add_clone(op, &mut Mapping::new());
    rewriter.set_operand(accumulating, Contract::ACC, addend);
    rewriter.replace_with(add, accumulating);
    Ok(())
}

fn is_zero(body: &Body, value: Value) -> bool {
    let ctx = body.ctx();
    let Some(constant) = body.constant(value) else { return false };
    let scalar = splat_element(ctx, constant).unwrap_or(constant);
    ctx.as_i64(scalar) == Some(0) || ctx.as_float(scalar).is_some_and(|float| float.is_zero())
}
