//! `atomic_rmw`, and `generic_atomic_rmw` with its terminator.

use isopass_ir::def::{AttrConstraint, Effects, OpDef, RegionShape, Traits, TypeConstraint, Verdict};
use isopass_ir::text::{OpParser, OpPrinter, ParseResult, RegionStyle};
use isopass_ir::{Context, OpSpec, Type, WalkOrder, keywords, ops};

use super::access::check_indices;
use super::cast::skip_cast;
use super::constraints::element;
use super::syntax::{Access, parse_memref_type, print_access};
use super::{ATOMIC_YIELD, GENERIC_ATOMIC_RMW};

keywords! {
    /// How an `atomic_rmw` combines its value with the element.
    pub enum AtomicKind {
        AddF = 0 => "addf",
        AddI = 1 => "addi",
        AndI = 2 => "andi",
        Assign = 3 => "assign",
        MaximumF = 4 => "maximumf",
        MaxNumF = 5 => "maxnumf",
        MaxS = 6 => "maxs",
        MaxU = 7 => "maxu",
        MinimumF = 8 => "minimumf",
        MinNumF = 9 => "minnumf",
        MinS = 10 => "mins",
        MinU = 11 => "minu",
        MulF = 12 => "mulf",
        MulI = 13 => "muli",
        OrI = 14 => "ori",
        XOrI = 15 => "xori",
    }
}

impl AtomicKind {
    /// Whether it combines floats. `assign` takes any number.
    pub fn is_for_floats(self) -> bool {
        matches!(
            self,
            Self::AddF | Self::MaximumF | Self::MaxNumF | Self::MinimumF | Self::MinNumF | Self::MulF
        )
    }
}

const NUMBER: TypeConstraint = TypeConstraint::new("a signless integer or a float", is_number);
const NUMBERS: TypeConstraint =
    TypeConstraint::new("a ranked memref of signless integers or floats", |ctx, ty| {
        element(ctx, ty).is_some_and(|element| is_number(ctx, element))
    });

fn is_number(ctx: &Context, ty: Type) -> bool {
    ctx.is_signless_int(ty) || ctx.float_format(ty).is_some()
}

ops! {
    /// Combines a value into an element in one step, and gives the old element.
    pub op AtomicRmw = "memref.atomic_rmw" {
        operand value: NUMBER;
        operand memref: NUMBERS;
        variadic_operand indices: TypeConstraint::INDEX;
        prop kind as AtomicKind: AttrConstraint::keyword(AtomicKind::cases("kind"), Type::I64);
        result result: NUMBER;
        .same_types(["value", "result"])
        .derived_type("value", "memref", element)
        .effect_on("memref", Effects::READ | Effects::WRITE)
        .format(
            "$kind $value `,` $memref `[` $indices `]` attr-dict `:` \
             `(` type($value) `,` type($memref) `)` `->` type($result)",
        )
        .verify(verify_kind)
        .fold(|update, _| skip_cast(&update, AtomicRmw::MEMREF))
    }

    /// Replaces an element in one step with what its region makes of it.
    pub op GenericAtomicRmw = "memref.generic_atomic_rmw" {
        operand memref: NUMBERS;
        variadic_operand indices: TypeConstraint::INDEX;
        result result: NUMBER;
        region atomic_body: RegionShape::Any;
        .derived_type("result", "memref", element)
        .implicit_terminator(ATOMIC_YIELD)
        .effect_on("memref", Effects::READ | Effects::WRITE)
        .syntax(parse_generic, print_generic)
        .verify(verify_generic)
    }

    /// Gives the new element of a generic_atomic_rmw.
    pub op AtomicYield = "memref.atomic_yield" {
        operand result: TypeConstraint::ANY;
        .pure()
        .traits(Traits::TERMINATOR | Traits::RETURN_LIKE)
        .parents([GENERIC_ATOMIC_RMW])
        .format("$result attr-dict `:` type($result)")
        .verify(|end| {
            let given = end.type_of(end.result());
            let fits = end.body.parent_op(end.op).is_none_or(|parent| end.body.result_types(parent).eq([given]));
            end.require(fits, "must give a value of the memref's element type")
        })
    }
}

pub(super) fn ops() -> [OpDef; 3] {
    [AtomicRmw::definition(), GenericAtomicRmw::definition(), AtomicYield::definition()]
}

fn verify_kind(update: AtomicRmw<'_>) -> Verdict {
    check_indices(&update, update.memref(), update.indices())?;
    let kind = update.kind();
    let is_float = update.ctx().float_format(update.type_of(update.value())).is_some();
    let fits = kind == AtomicKind::Assign || kind.is_for_floats() == is_float;
    let found = if is_float { "floats" } else { "integers" };
    update.require(fits, format_args!("cannot apply '{}' to {found}", kind.keyword()))
}

fn verify_generic(update: GenericAtomicRmw<'_>) -> Verdict {
    let (body, region) = (update.body, update.atomic_body());
    let result = update.type_of(update.result());
    let fits = body.entry_block(region).is_some_and(|entry| body.arg_types(entry).eq([result]));
    update.require(fits, "needs a region with one argument, of the memref's element type")?;
    match body.walk_region(region, WalkOrder::Post).find(|&inner| !body.is_effect_free(inner)) {
        Some(inner) => {
            Err(body.op_error(inner, "may have effects, so it cannot be part of an atomic update"))
        }
        None => Ok(()),
    }
}

/// `%memref[%i] : type {...} {attrs}`
fn parse_generic(p: &mut OpParser<'_>, spec: &mut OpSpec) -> ParseResult<()> {
    let access = Access::parse(p)?;
    p.expect(b':')?;
    let ty = parse_memref_type(p)?;
    access.resolve(p, ty, spec)?;
    spec.results.extend(p.ctx().element_type(ty));
    p.region(spec, &[])?;
    p.attr_dict(spec)
}

fn print_generic(p: &mut OpPrinter<'_>, update: GenericAtomicRmw<'_>) {
    print_access(p, update.memref(), update.indices());
    p.text(" : ");
    p.ty(update.type_of(update.memref()));
    p.text(" ");
    p.region(update.atomic_body(), RegionStyle::ENTRY_ARGUMENTS);
    p.attr_dict(update.op, &[]);
}
