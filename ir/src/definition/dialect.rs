//! Dialects.

use std::sync::Arc;

use super::{EnumDef, OpDef, OpName, Text};
use super::{Interface, InterfaceTable};
use crate::Context;
use crate::forward::{self, Held};

/// Checks what follows `dialect.` in a type or attribute, and gives its canonical spelling or a message.
pub(crate) type Spelling = Arc<dyn Fn(&Context, &str) -> Result<String, String> + Send + Sync>;

/// A namespace of ops, types and attributes. [`Context::register`] takes it in.
#[derive(Clone, Default)]
pub struct Dialect {
    pub(crate) name: Text,
    #[allow(clippy::vec_box, reason = "the context keeps each in its box")]
    pub(crate) ops: Vec<Box<OpDef>>,
    pub(crate) registered: Vec<OpName>,
    /// The patterns that its ops define for other ops.
    pub(crate) lent_patterns: Vec<Held<forward::Pattern>>,
    pub(crate) enums: Vec<EnumDef>,
    pub(crate) op_directives: Vec<(super::format::Signature, Held<forward::Directive>)>,
    pub(crate) structured: Vec<super::structured::Record>,
    pub(crate) type_spelling: Option<Spelling>,
    pub(crate) attr_spelling: Option<Spelling>,
    pub(crate) allows_unknown_ops: bool,
    pub(crate) table_check: Option<Held<forward::Check>>,
    pub(crate) partial: bool,
    pub(crate) materializer: Option<Held<forward::Materializer>>,
    inlinable: bool,
    pub(crate) jump: Option<Text>,
    interfaces: InterfaceTable,
}

impl Dialect {
    /// An empty dialect.
    pub fn new(name: impl Into<Text>) -> Self {
        Self { name: name.into(), ..Self::default() }
    }

    /// Adds an op.
    #[must_use]
    pub fn op(mut self, def: OpDef) -> Self {
        self.ops.push(Box::new(def));
        self
    }

    /// Adds several ops.
    #[must_use]
    pub fn ops(mut self, defs: impl IntoIterator<Item = OpDef>) -> Self {
        self.ops.extend(defs.into_iter().map(Box::new));
        self
    }

    /// Adds a type.
    #[must_use]
    pub fn type_def(mut self, def: super::TypeDef) -> Self {
        self.structured.push(def.record);
        self
    }

    /// Adds an attribute.
    #[must_use]
    pub fn attr_def(mut self, def: super::AttrDef) -> Self {
        self.structured.push(def.record);
        self
    }

    /// Adds several types.
    #[must_use]
    pub fn type_defs(self, defs: impl IntoIterator<Item = super::TypeDef>) -> Self {
        defs.into_iter().fold(self, Self::type_def)
    }

    /// Adds several attributes.
    #[must_use]
    pub fn attr_defs(self, defs: impl IntoIterator<Item = super::AttrDef>) -> Self {
        defs.into_iter().fold(self, Self::attr_def)
    }

    /// Adds an attribute `#dialect.name<case>`.
    #[must_use]
    pub fn enumeration(mut self, def: EnumDef) -> Self {
        self.enums.push(def);
        self
    }

    /// Admits types `!dialect.text` that have no definition, and keeps them as text. The hook gets the text and
    /// gives its canonical spelling, or a message.
    #[must_use]
    pub fn types(
        mut self,
        spell: impl Fn(&Context, &str) -> Result<String, String> + Send + Sync + 'static,
    ) -> Self {
        self.type_spelling = Some(Arc::new(spell));
        self
    }

    /// Admits attributes `#dialect.text`, as [`Self::types`] does types.
    #[must_use]
    pub fn attrs(
        mut self,
        spell: impl Fn(&Context, &str) -> Result<String, String> + Send + Sync + 'static,
    ) -> Self {
        self.attr_spelling = Some(Arc::new(spell));
        self
    }

    /// Admits ops of this namespace that have no definition, in generic form.
    #[must_use]
    pub fn allow_unknown_ops(mut self) -> Self {
        self.allows_unknown_ops = true;
        self
    }

    /// Says that only a part of the dialect is defined here. Its types and attributes are kept as text, and an op
    /// with no definition is treated like one of an unknown dialect.
    #[must_use]
    pub fn partial(mut self) -> Self {
        self.partial = true;
        self
    }

    /// Lets the inliner copy its ops into other functions, and inline its calls and functions.
    #[must_use]
    pub fn inlinable(mut self) -> Self {
        self.inlinable = true;
        self
    }

    /// Names the unconditional branch that stands in for its returns when a function of several blocks is inlined.
    #[must_use]
    pub fn inlined_return(mut self, branch: impl Into<Text>) -> Self {
        self.jump = Some(branch.into());
        self
    }

    /// Extends the dialect with an interface.
    #[must_use]
    pub fn extension(mut self, interface: impl Interface) -> Self {
        self.interfaces.insert(interface);
        self
    }

    /// Its name.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// The full names of the ops that it brings, before it is registered.
    pub fn op_names(&self) -> impl Iterator<Item = &str> {
        self.ops.iter().map(|def| &*def.name)
    }

    /// Whether its ops may be inlined.
    pub fn is_inlinable(&self) -> bool {
        self.inlinable
    }

    /// The interface of this type that it carries.
    pub fn interface<I: Interface>(&self) -> Option<&I> {
        self.interfaces.get()
    }
}
