//! Declarative assembly formats, compiled to a list of steps that the parser and the printer both follow.

mod compile;

use super::OpDirective;
use super::layout::{Inference, Part};

pub(crate) struct Format {
    pub(crate) steps: Vec<Step>,
    /// How to get the types that the text does not spell, each after those it needs.
    pub(crate) inferred: Vec<(Part, Inference)>,
    /// A bit for each property that the steps spell, and so `attr-dict` does not.
    pub(crate) spelled_props: u64,
    /// Whether the result types are left to the definition's hook.
    pub(crate) infers_results: bool,
}

/// An element of a format, and whether a space is printed before it.
pub(crate) struct Step {
    pub(crate) space: bool,
    pub(crate) element: Element,
}

pub(crate) enum Element {
    /// A token of one byte.
    Byte(u8),
    /// `->` or `...`
    Punctuation(Box<str>),
    Keyword(Box<str>),
    /// `` ` ` ``
    Space,
    /// `` `\n` ``
    Newline,
    Operands(Group),
    Prop(usize),
    /// One region, or all from this one on.
    Regions {
        first: usize,
        variadic: bool,
    },
    /// One successor, or all from this one on.
    Successors {
        first: usize,
        variadic: bool,
    },
    Types(Typed),
    /// One type, without this `dialect.name`.
    StrippedType(Typed, Box<str>),
    /// A property with a short spelling, written as any attribute.
    QualifiedProp(usize),
    Custom(Box<Custom>),
    FunctionalType(Typed, Typed),
    AttrDict {
        keyword: bool,
    },
    PropDict,
    /// `(then)?` or `(then):(otherwise)?`
    Optional(Box<Clause>, Vec<Step>),
    /// `oilist(...)`: clauses in any order, each at most once.
    AnyOrder(Vec<Clause>),
}

/// `custom<Name>(...)`
pub(crate) struct Custom {
    pub(crate) directive: OpDirective,
    /// Each with whether it is a `ref(...)` to what an earlier step has read.
    pub(crate) arguments: Vec<(CustomArg, bool)>,
}

pub(crate) enum CustomArg {
    Operands(Group),
    Types(Typed),
    Prop(usize),
    Regions(usize),
    Text(Box<str>),
    /// Successors or `attr-dict`, which the directive reaches through the op.
    Other,
}

/// Steps that are there or not, as their first token shows.
pub(crate) struct Clause {
    pub(crate) steps: Vec<Step>,
    /// The clause is printed if any of these is there.
    pub(crate) anchors: Vec<Anchor>,
    /// A unit property that the clause stands for.
    pub(crate) unit: Option<usize>,
}

#[derive(Clone, Copy)]
pub(crate) enum Anchor {
    Values(Typed),
    Prop(usize),
    Region(usize),
}

/// One group of the definition, or all.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Group {
    One(usize),
    All,
}

/// What a `type(...)` is about.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Typed {
    Operands(Group),
    Results(Group),
}
