//! `fma` and `outerproduct`.

use isopass_ir::def::{Traits, TypeConstraint, Verdict};
use isopass_ir::text::{OpParser, OpPrinter, ParseResult};
use isopass_ir::{Context, OpSpec, Type, ops};

use super::kinds::kind_attr;
use super::types::{NON_0D, Vector, check_same_element, is_vector_with};
use super::{CombiningKind, Maskable};

const FLOATS: TypeConstraint = TypeConstraint::new("a vector of floats", |ctx, ty| {
    is_vector_with(ctx, ty, |_, element| ctx.float_format(element).is_some())
});

ops! {
    /// Multiplies and adds floats, and rounds only once.
    pub op Fma = "vector.fma" {
        operand lhs: FLOATS;
        operand rhs: FLOATS;
        operand acc: FLOATS;
        result result: FLOATS;
        .same_types(["lhs", "rhs", "acc", "result"])
        .pure()
        .traits(Traits::ELEMENTWISE)
        .format("$lhs `,` $rhs `,` $acc attr-dict `:` type($lhs)")
    }

    /// Multiplies each element of a row with a scalar or with each element of another, and combines that with an
    /// accumulator if it has one.
    pub op OuterProduct = "vector.outerproduct" {
        operand lhs: NON_0D;
        operand rhs: TypeConstraint::ANY;
        optional_operand acc: NON_0D;
        prop kind as CombiningKind: kind_attr() = "#vector.kind<add>";
        result result: NON_0D;
        .same_types(["result", "acc"])
        .pure()
        .extension(Maskable {
            mask_dims: |body, op| Vector::of(body, OuterProduct::new(body, op).result()).dims,
            takes_passthru: false,
        })
        .syntax(parse, print)
        .verify(verify)
    }
}

const OPERAND_SHAPES: &str = "needs a vector with one dimension, and then another or a scalar";

fn product_type(ctx: &Context, lhs: Type, rhs: Type) -> Option<Type> {
    let mut product = Vector::new(ctx, lhs).filter(|lhs| lhs.rank() == 1)?;
    if let Some(rhs) = Vector::new(ctx, rhs) {
        let [columns] = rhs.dims[..] else { return None };
        product.dims.push(columns);
    }
    Some(product.intern(ctx))
}

fn verify(product: OuterProduct<'_>) -> Verdict {
    check_same_element(&product, product.lhs(), product.rhs())?;
    let wanted = product_type(product.ctx(), product.type_of(product.lhs()), product.type_of(product.rhs()));
    let wanted = wanted.ok_or_else(|| product.error(OPERAND_SHAPES))?;
    product.require(
        wanted == product.type_of(product.result()),
        "needs a result with its operands' dimensions",
    )?;
    let result = Vector::of(product.body, product.result());
    let scales_only_rows =
        matches!(result.dims[..], [rows, columns] if rows.is_scalable && !columns.is_scalable);
    product.require(!scales_only_rows, "needs a scalable second operand if the first is scalable")?;
    product.kind().check(&product, result.element)
}

/// `%lhs, %rhs, %acc {attrs} : type, type`
fn parse(p: &mut OpParser<'_>, spec: &mut OpSpec) -> ParseResult<()> {
    let (start, operands) = (p.pos(), p.operands()?);
    p.attr_dict(spec)?;
    p.expect(b':')?;
    let lhs_type = p.ty()?;
    p.expect(b',')?;
    let rhs_type = p.ty()?;
    let (Some(ty), [lhs, rhs, acc @ ..]) = (product_type(p.ctx(), lhs_type, rhs_type), &operands[..]) else {
        return Err(p.error_at(start, format_args!("an outer product {OPERAND_SHAPES}")));
    };
    p.resolve_as(&[*lhs], lhs_type, spec)?;
    p.resolve_as(&[*rhs], rhs_type, spec)?;
    spec.results.push(ty);
    p.resolve_as(acc, ty, spec)
}

fn print(p: &mut OpPrinter<'_>, product: OuterProduct<'_>) {
    p.text(" ");
    p.values(product.body.operands(product.op));
    if product.acc().is_some() {
        // Here even the default kind is spelled.
        p.text(" ");
        p.attr(product.ctx().dict_attr(&product.body.attrs(product.op)));
    } else {
        p.attr_dict(product.op, &[]);
    }
    p.text(" : ");
    p.types([product.lhs(), product.rhs()].map(|value| product.type_of(value)));
}
