//! `dma_start` and `dma_wait`.

use std::ops::Range;

use isopass_ir::def::{OpDef, TypeConstraint, Verdict};
use isopass_ir::text::{OpParser, OpPrinter, ParseResult};
use isopass_ir::{Diagnostic, Fold, OpSpec, Type, TypeList, ops};

use super::Ranked;
use super::access::check_indices;
use super::cast::skip_cast;
use super::constraints::RANKED;
use super::syntax::{Access, print_access};

ops! {
    /// Starts a transfer between memrefs, whose end a tag signals.
    pub op DmaStart = "memref.dma_start" {
        variadic_operand operands: TypeConstraint::ANY;
        .syntax(parse_start, print_start)
        .verify(verify_start)
        .fold(|start, _| {
            let numbers = 0..start.operands().len();
            numbers.fold(Fold::Unchanged, |found, number| found.or_else(|| skip_cast(&start, number)))
        })
    }

    /// Waits for the end of a transfer.
    pub op DmaWait = "memref.dma_wait" {
        operand tagMemRef: RANKED;
        variadic_operand tagIndices: TypeConstraint::INDEX;
        operand numElements: TypeConstraint::INDEX;
        .format("$tagMemRef `[` $tagIndices `]` `,` $numElements attr-dict `:` type($tagMemRef)")
        .verify(|wait| check_indices(&wait, wait.tag_mem_ref(), wait.tag_indices()))
        .fold(|wait, _| skip_cast(&wait, DmaWait::TAG_MEM_REF))
    }
}

pub(super) fn ops() -> [OpDef; 2] {
    [DmaStart::definition(), DmaWait::definition()]
}

impl DmaStart<'_> {
    /// The operands of the source, the target and the tag: each a memref and its indices. The number of elements
    /// stands before the tag, and a stride and the number of elements per stride may follow it.
    pub fn accesses(self) -> Result<[Range<usize>; 3], Diagnostic> {
        let operands = self.operands();
        let access = |start: usize, role: &str| {
            let Some(memref) =
                operands.get(start).and_then(|value| Ranked::new(self.ctx(), self.type_of(value)))
            else {
                return Err(self.error(format_args!("needs a ranked memref as operand #{start}, its {role}")));
            };
            let end = start + 1 + memref.shape.len();
            self.require(end <= operands.len(), format_args!("has too few indices for its {role}"))?;
            Ok(start..end)
        };
        let source = access(0, "source")?;
        let target = access(source.end, "target")?;
        let tag = access(target.end + 1, "tag")?;
        Ok([source, target, tag])
    }
}

fn verify_start(start: DmaStart<'_>) -> Verdict {
    let [source, target, tag] = start.accesses()?;
    for (number, operand) in start.operands().enumerate() {
        let is_memref = [source.start, target.start, tag.start].contains(&number);
        let fits = is_memref || start.type_of(operand) == Type::INDEX;
        start.require(fits, format_args!("needs an index as operand #{number}"))?;
    }
    let behind_tag = start.operands().len() - tag.end;
    start.require(matches!(behind_tag, 0 | 2), "takes either two operands behind its tag, or none")
}

fn print_start(p: &mut OpPrinter<'_>, start: DmaStart<'_>) {
    let Ok([source, target, tag]) = start.accesses() else { return };
    let operand = |number| start.body.operand(start.op, number);
    let access = |p: &mut OpPrinter<'_>, range: &Range<usize>| {
        print_access(p, operand(range.start), start.operands().slice(range.start + 1..range.end));
    };
    access(p, &source);
    p.text(",");
    access(p, &target);
    p.text(", ");
    p.value(operand(target.end));
    p.text(",");
    access(p, &tag);
    for value in start.operands().slice(tag.end..) {
        p.text(", ");
        p.value(value);
    }
    p.attr_dict(start.op, &[]);
    p.text(" : ");
    p.types([source, target, tag].map(|range| start.type_of(operand(range.start))));
}

/// `%source[%i], %target[%j], %count, %tag[%k], %stride, %per_stride {attrs} : type, type, type`
fn parse_start(p: &mut OpParser<'_>, spec: &mut OpSpec) -> ParseResult<()> {
    let source = Access::parse(p)?;
    let target = p.expect(b',').and_then(|()| Access::parse(p))?;
    let count = p.expect(b',').and_then(|()| p.operand())?;
    let tag = p.expect(b',').and_then(|()| Access::parse(p))?;
    let strides = if p.eat(b',') { p.operands()? } else { Default::default() };
    p.attr_dict(spec)?;
    p.expect(b':')?;
    let mut types = TypeList::new();
    p.types(&mut types)?;
    let (&[source_type, target_type, tag_type], 0 | 2) = (&*types, strides.len()) else {
        return Err(Diagnostic::error(
            spec.loc,
            "a transfer has three types, and two stride operands or none",
        ));
    };
    source.resolve(p, source_type, spec)?;
    target.resolve(p, target_type, spec)?;
    p.resolve_as(&[count], Type::INDEX, spec)?;
    tag.resolve(p, tag_type, spec)?;
    p.resolve_as(&strides, Type::INDEX, spec)
}
