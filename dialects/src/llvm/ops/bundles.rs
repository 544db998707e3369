//! Operand bundles: `["tag"(%a, %b : i32, i32), "other"()]`.

use isopass_ir::def::{OpDirective, Verdict};
use isopass_ir::text::{OpParser, OpPrinter, OperandList, ParseResult};
use isopass_ir::{Attr, Body, Ident, OpRef, Operands, TypeList};
use smallvec::SmallVec;

use super::branches::{print_typed_values, segments, segments_cover};

/// The default of `op_bundle_sizes`.
pub(in crate::llvm) const NO_BUNDLES: &str = "array<i32>";

/// The operand bundles of a call.
#[derive(Clone)]
pub struct Bundles<'b> {
    pub(in crate::llvm) operands: Operands<'b>,
    pub(in crate::llvm) sizes: Attr,
    pub(in crate::llvm) tags: &'b [Attr],
}

impl<'b> Bundles<'b> {
    /// Whether there are none.
    #[inline]
    pub fn is_empty(&self) -> bool {
        self.tags.is_empty()
    }

    /// The tag and the operands of each.
    pub fn each(self, body: &'b Body) -> impl Iterator<Item = (Ident, Operands<'b>)> {
        let tags = self.tags.iter().filter_map(|&tag| body.ctx().as_string(tag));
        tags.zip(segments(body, self.sizes, 0).map(move |range| self.operands.slice(range)))
    }

    pub(in crate::llvm) fn verify(self, op: OpRef<'_>) -> Verdict {
        let are_shared = segments_cover(op.body, self.sizes, self.operands.len());
        op.require(are_shared, "needs 'op_bundle_sizes' to share out its bundled operands")?;
        let are_tagged = segments(op.body, self.sizes, 0).count() == self.tags.len()
            && self.tags.iter().all(|&tag| op.ctx().as_string(tag).is_some());
        op.require(are_tagged, "needs a string as the tag of each operand bundle")
    }

    pub(super) fn print(self, p: &mut OpPrinter<'_>, body: &'b Body) {
        p.text("[");
        p.separated(self.each(body), |p, (tag, operands)| {
            p.string(body.ctx().bytes(tag));
            print_typed_values(p, body, operands);
        });
        p.text("]");
    }
}

#[derive(Default)]
pub(super) struct ParsedBundles {
    pub(super) operands: OperandList,
    pub(super) types: TypeList,
    pub(super) sizes: Option<Attr>,
    pub(super) tags: Option<Attr>,
}

/// Parses the bundles, if they are next.
#[inline]
pub(super) fn parse_bundles(p: &mut OpParser<'_>) -> ParseResult<ParsedBundles> {
    let mut bundles = ParsedBundles::default();
    if p.peek() != b'[' {
        return Ok(bundles);
    }
    let (ctx, mut sizes, mut tags) = (p.ctx(), SmallVec::<[i32; 4]>::new(), SmallVec::<[Attr; 4]>::new());
    p.delimited(b'[', b']', |p| {
        tags.push(ctx.string_attr(p.string()?));
        p.expect(b'(')?;
        let (start, before) = (p.pos(), bundles.operands.len());
        if p.peek() != b')' {
            bundles.operands.extend(p.operands()?);
            p.expect(b':')?;
            p.types(&mut bundles.types)?;
        }
        if bundles.operands.len() != bundles.types.len() {
            return Err(p.error_at(start, "each of these values needs one type"));
        }
        sizes.push((bundles.operands.len() - before) as i32);
        p.expect(b')')
    })?;
    if !tags.is_empty() {
        (bundles.sizes, bundles.tags) = (Some(ctx.i32_array_attr(&sizes)), Some(ctx.array_attr(&tags)));
    }
    Ok(bundles)
}

/// For `llvm.intr.assume`, whose other syntax is declarative.
pub(super) fn directive() -> OpDirective {
    OpDirective::new(
        "Bundles",
        |p, _, [operands, types, sizes, tags]| {
            let bundles = parse_bundles(p)?;
            (operands.operands, types.types) = (bundles.operands, bundles.types);
            (sizes.attr, tags.attr) = (bundles.sizes, bundles.tags);
            Ok(())
        },
        |p, op, [_, _, _, _]| crate::llvm::Assume::new(op.body, op.op).bundles().print(p, op.body),
    )
}
