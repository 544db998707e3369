//! What the syntax and the checks of functions, globals and aliases share.

use isopass_ir::def::{AttrConstraint, Traits, Verdict};
use isopass_ir::text::{OpParser, OpPrinter, ParseResult};
use isopass_ir::{Attr, OpRef, Symbols, Type};

use super::ComdatSelector;
use crate::llvm::{Linkage, UnnamedAddr, Visibility};

pub(super) fn linkage_attr() -> AttrConstraint {
    AttrConstraint::dialect_enum("llvm.linkage")
}

pub(super) fn visibility_keyword() -> AttrConstraint {
    AttrConstraint::keyword(Visibility::cases("visibility"), Type::I64)
}

pub(super) fn unnamed_addr_keyword() -> AttrConstraint {
    AttrConstraint::keyword(UnnamedAddr::cases("unnamed_addr"), Type::I64)
}

/// Takes the next word if it names a case.
pub(super) fn parse_case<T>(p: &mut OpParser<'_>, case_of: fn(&[u8]) -> Option<T>) -> Option<T> {
    let case = Some(p.peek_word()).filter(|word| !word.is_empty()).and_then(case_of)?;
    p.eat_word().map(|_| case)
}

/// The words before a symbol's name, such as `private hidden thread_local unnamed_addr`.
pub(super) struct Qualifiers {
    pub(super) linkage: Linkage,
    pub(super) visibility: Visibility,
    pub(super) is_thread_local: bool,
    pub(super) unnamed_addr: UnnamedAddr,
}

impl Qualifiers {
    pub(super) fn parse(p: &mut OpParser<'_>, may_be_thread_local: bool) -> Self {
        Self {
            linkage: parse_case(p, Linkage::from_keyword).unwrap_or(Linkage::External),
            visibility: parse_case(p, Visibility::from_keyword).unwrap_or(Visibility::Default),
            is_thread_local: may_be_thread_local && p.eat_keyword("thread_local"),
            unnamed_addr: parse_case(p, UnnamedAddr::from_keyword).unwrap_or(UnnamedAddr::None),
        }
    }

    /// Writes a space before and behind each word.
    pub(super) fn print(self, p: &mut OpPrinter<'_>, shows_linkage: bool) {
        let words = [
            if shows_linkage { self.linkage.keyword() } else { "" },
            self.visibility.keyword(),
            if self.is_thread_local { "thread_local" } else { "" },
            self.unnamed_addr.keyword(),
        ];
        p.text(" ");
        for word in words.into_iter().filter(|word| !word.is_empty()) {
            p.text(word);
            p.text(" ");
        }
    }
}

/// Parses `comdat(@table::@selector)` if it is next.
pub(super) fn parse_comdat(p: &mut OpParser<'_>) -> ParseResult<Option<Attr>> {
    if !p.eat_keyword("comdat") {
        return Ok(None);
    }
    p.expect(b'(')?;
    let selector = p.attr()?;
    p.expect(b')').map(|()| Some(selector))
}

pub(super) fn print_comdat(p: &mut OpPrinter<'_>, comdat: Option<Attr>) {
    if let Some(selector) = comdat {
        p.text(" comdat(");
        p.attr(selector);
        p.text(")");
    }
}

pub(super) fn verify_comdat(op: OpRef<'_>, comdat: Option<Attr>, symbols: &Symbols<'_>) -> Verdict {
    let is_selector =
        |name| symbols.lookup(name).is_some_and(|(holder, it)| holder.is(it, ComdatSelector::KEY));
    op.require(comdat.is_none_or(is_selector), "needs an 'llvm.comdat_selector' as its comdat")
}

pub(super) fn verify_in_module(op: OpRef<'_>) -> Verdict {
    let is_module = |parent| op.body.has_traits(parent, Traits::SYMBOL_TABLE | Traits::ISOLATED);
    op.require(op.body.parent_op(op.op).is_none_or(is_module), "must lie directly in a module")
}
