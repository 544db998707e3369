//! The record that defines a type or an attribute.

use std::marker::PhantomData;
use std::sync::Arc;

use super::format::Format;
use super::{ParamDef, ParamParser, ParamPrinter, ParamView, Untyped};
use crate::builtin::Roles;
use crate::definition::{Interface, InterfaceTable, Text};
use crate::{Attr, Context, Diagnostic, Param, Type};

/// The definition of a dialect's type. [`Dialect::type_def`](crate::def::Dialect::type_def) takes it in.
pub type TypeDef = StructuredDef<Type>;

/// The definition of a dialect's attribute. [`Dialect::attr_def`](crate::def::Dialect::attr_def) takes it in.
pub type AttrDef = StructuredDef<Attr>;

type Verify = dyn Fn(&Context, &[Param]) -> Result<(), String> + Send + Sync;
type NameAlias = dyn Fn(&Context, &[Param]) -> Option<Text> + Send + Sync;
type ParseAll = dyn Fn(&mut dyn ParamParser<'_>) -> Result<Vec<Param>, Diagnostic> + Send + Sync;
type PrintAll = dyn Fn(&mut dyn ParamPrinter<'_>, &[Param]) + Send + Sync;
type ParseSome = dyn Fn(&mut dyn ParamParser<'_>, &mut [Param]) -> Result<(), Diagnostic> + Send + Sync;
type PrintSome = dyn Fn(&mut dyn ParamPrinter<'_>, &[&Param]) + Send + Sync;

/// What `custom<Name>(...)` stands for in a format.
#[derive(Clone)]
pub(crate) struct Directive {
    pub(crate) name: Text,
    pub(crate) parse: Arc<ParseSome>,
    pub(crate) print: Arc<PrintSome>,
}

#[derive(Clone, Default)]
pub(crate) struct Record {
    pub(crate) name: Text,
    pub(crate) is_type: bool,
    pub(crate) params: Vec<ParamDef>,
    pub(crate) format: Option<Text>,
    pub(crate) directives: Vec<Directive>,
    pub(crate) syntax: Option<(Arc<ParseAll>, Arc<PrintAll>)>,
    pub(crate) verify: Option<Arc<Verify>>,
    pub(crate) alias: Option<Arc<NameAlias>>,
    pub(crate) roles: Roles,
    pub(crate) interfaces: InterfaceTable,
}

/// A [`TypeDef`] or an [`AttrDef`]. Its hooks see the parameters through the view `V`.
///
/// ```
/// use isopass_ir::def::{Dialect, ParamDef, ParamKind, TypeDef};
///
/// let fixed = TypeDef::new("dsp.fixed")
///     .param(ParamDef::new("bits", ParamKind::Int(1..=64)))
///     .param(ParamDef::new("saturates", ParamKind::Bool).default(false))
///     .format("`<` struct(params) `>`");
/// let ctx = isopass_ir::Context::new();
/// ctx.register(Dialect::new("dsp").type_def(fixed)).unwrap();
/// let ty = ctx.parse_type("!dsp.fixed<saturates = false, bits = 0x10>").unwrap();
/// assert_eq!(ctx.type_to_string(ty), "!dsp.fixed<bits = 16>");
/// ```
#[derive(Clone)]
pub struct StructuredDef<Of, V = Untyped> {
    pub(crate) record: Record,
    marker: PhantomData<fn() -> (Of, V)>,
}

impl StructuredDef<Type> {
    /// A type with no parameters. `name` is what follows `!`, such as `llvm.ptr`.
    pub fn new(name: impl Into<Text>) -> Self {
        Self { record: Record { name: name.into(), is_type: true, ..Record::default() }, marker: PhantomData }
    }
}

impl StructuredDef<Attr> {
    /// An attribute with no parameters. `name` is what follows `#`, such as `llvm.di_file`.
    pub fn new(name: impl Into<Text>) -> Self {
        Self { record: Record { name: name.into(), ..Record::default() }, marker: PhantomData }
    }
}

impl<Of, V: ParamView> StructuredDef<Of, V> {
    /// Adds a parameter.
    #[must_use]
    pub fn param(mut self, param: ParamDef) -> Self {
        self.record.params.push(param);
        self
    }

    /// Gives what follows the name, in the language of ODS: literals, `$param`, `params`, `struct(...)`,
    /// `qualified(...)`, `custom<Name>(...)` and optional groups. The default is the parameters in `<...>`.
    #[must_use]
    pub fn format(mut self, format: impl Into<Text>) -> Self {
        self.record.format = Some(format.into());
        self
    }

    /// Defines `custom<name>(...)` for its format. The hooks get the arguments in order; for the parser, those in
    /// `ref(...)` are filled in. At the start of an optional group, a parser that takes no token skips the group.
    #[must_use]
    pub fn directive(
        mut self,
        name: impl Into<Text>,
        parse: impl Fn(&mut dyn ParamParser<'_>, &mut [Param]) -> Result<(), Diagnostic> + Send + Sync + 'static,
        print: impl Fn(&mut dyn ParamPrinter<'_>, &[&Param]) + Send + Sync + 'static,
    ) -> Self {
        let directive = Directive { name: name.into(), parse: Arc::new(parse), print: Arc::new(print) };
        self.record.directives.push(directive);
        self
    }

    /// Reads and writes all that follows the name by hand, in place of a format.
    #[must_use]
    pub fn syntax(
        mut self,
        parse: impl Fn(&mut dyn ParamParser<'_>) -> Result<Vec<Param>, Diagnostic> + Send + Sync + 'static,
        print: impl Fn(&mut dyn ParamPrinter<'_>, V::At<'_>) + Send + Sync + 'static,
    ) -> Self {
        let print: Arc<PrintAll> = Arc::new(move |printer, params| print(printer, V::view(params)));
        self.record.syntax = Some((Arc::new(parse), print));
        self
    }

    /// Checks each new value, after each parameter has been checked by itself.
    #[must_use]
    pub fn verify(
        mut self,
        check: impl Fn(&Context, V::At<'_>) -> Result<(), String> + Send + Sync + 'static,
    ) -> Self {
        self.record.verify = Some(Arc::new(move |ctx, params| check(ctx, V::view(params))));
        self
    }

    /// Prints each value through an alias: `#stem`, `#stem1` and so on.
    #[must_use]
    pub fn alias(self, stem: impl Into<Text>) -> Self {
        let stem = stem.into();
        self.alias_with(move |_, _| Some(stem.clone()))
    }

    /// Chooses for each value whether it has an alias, and its stem. Of a named type it sees only the name.
    #[must_use]
    pub fn alias_with(
        mut self,
        stem: impl Fn(&Context, V::At<'_>) -> Option<Text> + Send + Sync + 'static,
    ) -> Self {
        self.record.alias = Some(Arc::new(move |ctx, params| stem(ctx, V::view(params))));
        self
    }

    /// Admits it to more places in builtin types.
    #[must_use]
    pub fn roles(mut self, roles: Roles) -> Self {
        self.record.roles |= roles;
        self
    }

    /// Gives it an interface. [`StructuredInfo::interfaces`](super::StructuredInfo::interfaces) takes later ones.
    #[must_use]
    pub fn interface(mut self, interface: impl Interface) -> Self {
        self.record.interfaces.insert(interface);
        self
    }

    /// What is wrong with its format, if anything is. It completes "its format ...".
    pub fn format_problem(&self) -> Option<String> {
        Format::compile(&self.record).err()
    }

    /// The same definition, whose later hooks see the parameters through another view.
    pub fn viewed_as<W: ParamView>(self) -> StructuredDef<Of, W> {
        StructuredDef { record: self.record, marker: PhantomData }
    }
}
