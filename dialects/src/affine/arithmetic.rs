//! `apply`, `min` and `max`.

use isopass_ir::def::{AttrConstraint, TypeConstraint, Verdict};
use isopass_ir::text::{OpParser, OpPrinter, ParseResult};
use isopass_ir::{AffineExpr, AffineMap, NeedsGuard, OpSpec, Type, ops};

use super::patterns::maps;
use super::roles::{check_count, may_be_outside_inner_scope};
use super::{Application, Role, role, syntax};

ops! {
    /// The ops that compute an index from a map and its operands.
    pub family OfMap {
        prop map as &'b AffineMap: AttrConstraint::AFFINE_MAP;
        variadic_operand mapOperands: TypeConstraint::INDEX;
        result result: TypeConstraint::INDEX;
        .pure()
        .extension(NeedsGuard(|body, op| {
            OfMap::new(body, op).map().results().iter().any(AffineExpr::may_be_undefined)
        }))
        .syntax(parse, print)
        .verify(|this| check_count(&this, this.map().inputs(), this.map_operands().len()))
    }

    /// The value of an affine expression.
    pub op Apply = "affine.apply": OfMap {
        .verify(verify_apply)
        .fold(maps::fold_apply)
        .pattern(maps::simplify(OfMap::MAP, OfMap::MAP_OPERANDS))
    }

    /// The least of several affine expressions.
    pub op Min = "affine.min": OfMap {
        .verify(|min| require_result(*min))
        .fold(|min, constants| maps::fold_extreme(*min, constants, false))
        .patterns(maps::of_extreme())
    }

    /// The greatest of several affine expressions.
    pub op Max = "affine.max": OfMap {
        .verify(|max| require_result(*max))
        .fold(|max, constants| maps::fold_extreme(*max, constants, true))
        .patterns(maps::of_extreme())
    }
}

impl OfMap<'_> {
    /// Its map with its operands.
    pub fn application(self) -> Application {
        Application::new(self.map(), self.map_operands())
    }
}

fn verify_apply(apply: Apply<'_>) -> Verdict {
    apply.require(apply.map().results().len() == 1, "needs a map with one result")?;
    let varies = |value| role(apply.body, value) == Role::Dim && !may_be_outside_inner_scope(&apply, value);
    match apply.map_operands().skip(apply.map().dims() as usize).position(varies) {
        Some(position) => {
            Err(apply.error(format_args!("has a symbol s{position} that varies with an affine loop")))
        }
        None => Ok(()),
    }
}

fn require_result(this: OfMap<'_>) -> Verdict {
    this.require(!this.map().results().is_empty(), "needs a map with at least one result")
}

/// `#map(%dims)[%symbols] {attrs}`
fn parse(p: &mut OpParser<'_>, spec: &mut OpSpec) -> ParseResult<()> {
    let (attr, map) = syntax::parse_map(p)?;
    // mlir-opt lets `min` and `max` put their operands between either brackets.
    let operands = if spec.name == p.ctx().op_of(Apply::KEY) {
        syntax::parse_inputs(p, map.dims(), map.symbols())?
    } else {
        syntax::parse_any_inputs(p)?.0
    };
    spec.set_prop(OfMap::MAP, attr);
    spec.results.push(Type::INDEX);
    p.resolve_as(&operands, Type::INDEX, spec)?;
    p.attr_dict(spec)
}

fn print(p: &mut OpPrinter<'_>, this: OfMap<'_>) {
    p.text(" ");
    p.attr(this.required_prop(OfMap::MAP));
    syntax::print_inputs(p, this.map().dims(), this.map_operands());
    p.attr_dict(this.op, &["map"]);
}
