//! Attributes that stand for values.

use isopass_ir::def::{AttrConstraint, AttrDef, ParamParser, ParamPrinter};
use isopass_ir::text::ParseResult;
use isopass_ir::{Attr, Param, Type, define_attr};

use crate::llvm::constraints::ANY_INTEGER;

pub(super) fn definitions() -> Vec<AttrDef> {
    vec![
        ZeroAttr::definition(),
        UndefAttr::definition(),
        PoisonAttr::definition(),
        BlockTagAttr::definition(),
        BlockAddressAttr::definition(),
        DsoLocalEquivalentAttr::definition(),
        ConstantRange::definition(),
    ]
}

define_attr! {
    /// The value whose bits are all zero.
    pub struct ZeroAttr("llvm.zero") {}
}

define_attr! {
    /// A value that may be any at each use.
    pub struct UndefAttr("llvm.undef") {}
}

define_attr! {
    /// A value that makes undefined whatever depends on it.
    pub struct PoisonAttr("llvm.poison") {}
}

define_attr! {
    /// The number of a block whose address is taken.
    pub struct BlockTagAttr("llvm.blocktag") {
        id: u32,
    }
    .format("`<` struct(params) `>`")
}

define_attr! {
    /// The address of a block.
    pub struct BlockAddressAttr("llvm.blockaddress") {
        function: Attr => attr(AttrConstraint::FLAT_SYMBOL),
        tag: Attr => attr(BlockTagAttr::constraint()),
    }
    .format("`<` struct(params) `>`")
}

define_attr! {
    /// The address of a function, as seen inside its shared object.
    pub struct DsoLocalEquivalentAttr("llvm.dso_local_equivalent") {
        sym: Attr => attr(AttrConstraint::FLAT_SYMBOL),
    }
    .format("$sym")
}

define_attr! {
    /// `<i32, 0, 12>`: the integers from `lower` up to but without `upper`, which may wrap around.
    pub struct ConstantRange("llvm.constant_range") {
        lower: Attr => attr(ANY_INTEGER),
        upper: Attr => attr(ANY_INTEGER),
    }
    .syntax(parse_range, print_range)
    .verify(|ctx, range| match ctx.attr_type(range.lower()) == ctx.attr_type(range.upper()) {
        true => Ok(()),
        false => Err("the ends of a range must have one type".into()),
    })
}

fn parse_range(p: &mut dyn ParamParser<'_>) -> ParseResult<Vec<Param>> {
    p.expect(b'<')?;
    let (start, written) = (p.pos(), p.ty()?);
    let width = p.ctx().int_width(written).ok_or_else(|| p.error_at(start, "expected an integer type"))?;
    let ty = p.ctx().int_type(width);
    let mut end = || p.expect(b',').and_then(|()| p.attr_of_type(ty));
    let (lower, upper) = (end()?, end()?);
    p.expect(b'>').map(|()| ConstantRange::pack(lower, upper))
}

fn print_range(p: &mut dyn ParamPrinter<'_>, range: ConstantRange<'_>) {
    let ctx = p.ctx();
    p.text("<");
    p.ty(ctx.attr_type(range.lower()).unwrap_or(Type::NONE));
    for end in [range.lower(), range.upper()].into_iter().filter_map(|end| ctx.as_int(end)) {
        let mut digits = b", ".to_vec();
        end.write_decimal(true, &mut digits);
        p.text(&String::from_utf8_lossy(&digits));
    }
    p.text(">");
}
