//! The name and the visibility of a symbol. A body keeps those of its root at hand.

use super::{Body, Op};
use crate::Ident;
use crate::definition::{Known, Traits};

/// Who may refer to a symbol.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
#[non_exhaustive]
pub enum Visibility {
    /// Anyone, also outside the IR.
    Public,
    /// Only ops in its table.
    Private,
    /// Also ops in the tables around its own.
    Nested,
}

/// What the attributes of an op say of it as a symbol.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub(crate) struct Symbol {
    name: Option<Ident>,
    visibility: Visibility,
}

impl Symbol {
    pub(crate) const NONE: Self = Self { name: None, visibility: Visibility::Public };

    fn of(body: &Body, op: Op) -> Self {
        let string = |known| body.ctx().as_string(body.known_attr(op, known)?);
        let visibility = match string(Known::Visibility).map(|text| body.ctx().bytes(text)) {
            Some(b"private") => Visibility::Private,
            Some(b"nested") => Visibility::Nested,
            _ => Visibility::Public,
        };
        Self { name: string(Known::SymbolName), visibility }
    }
}

impl Body {
    /// The op's `sym_name`. For an unregistered op this looks among its properties too.
    #[inline]
    pub fn symbol_name(&self, op: Op) -> Option<Ident> {
        let hidden = || {
            let props = self.ctx().as_dict(self.prop(op, 0)?)?;
            self.ctx().as_string(self.ctx().find_entry(props, "sym_name")?)
        };
        self.declared_name(op).or_else(|| if self.info(op).is_registered() { None } else { hidden() })
    }

    /// The name under which the op is in its symbol table.
    #[inline]
    pub fn declared_name(&self, op: Op) -> Option<Ident> {
        self.symbol(op).name
    }

    #[inline(always)]
    fn symbol(&self, op: Op) -> Symbol {
        let (body, op) = self.resolve(op);
        if op != body.root() {
            return Symbol::of(body, op);
        }
        debug_assert_eq!(body.root_symbol, Symbol::of(body, op), "an edit of the root went unnoticed");
        body.root_symbol
    }

    /// Must follow whatever gives an op its attributes, if that may be the root.
    #[inline]
    pub(crate) fn note_attributes(&mut self, op: Op) {
        if op == self.root() {
            self.root_symbol = Symbol::of(self, op);
        }
    }

    /// The name of the nearest symbol at or around the op, in this body.
    pub fn nearest_symbol(&self, op: Op) -> Option<Ident> {
        self.ancestors(op)
            .find_map(|op| self.info(op).might_have(Traits::SYMBOL).then(|| self.symbol_name(op))?)
    }

    /// The visibility of a symbol.
    #[inline]
    pub fn visibility(&self, op: Op) -> Visibility {
        self.symbol(op).visibility
    }

    /// Changes the visibility of a symbol.
    pub fn set_visibility(&mut self, op: Op, visibility: Visibility) {
        let text = match visibility {
            Visibility::Public => None,
            Visibility::Private => Some("private"),
            Visibility::Nested => Some("nested"),
        };
        self.set_attr(op, "sym_visibility", text.map(|text| self.ctx().string_attr(text)));
    }
}
