//! Declarative assembly formats, compiled to a list of steps that the parser and the printer both follow.

mod compile;

use super::layout::{Inference, Part};
use crate::forward::{self, Held};

pub(crate) struct Format {
    pub(crate) steps: Vec<Step>,
    /// How to get the types that the text does not spell, each after those it needs.
    pub(crate) inferred: Vec<(Part, Inference)>,
    /// A bit for each property that the steps spell, and so `attr-dict` does not.
    pub(crate) spelled_props: u64,
    /// Whether the result types are left to the definition's hook.
    pub(crate) infers_results: bool,
}

impl Format {
    /// Whether a part of it is written by hand.
    pub(crate) fn has_directive(&self) -> bool {
        fn is_among(steps: &[Step]) -> bool {
            steps.iter().any(|step| match &step.element {
                Element::Custom(_) => true,
                Element::Optional(clause, otherwise) => is_among(&clause.steps) || is_among(otherwise),
                Element::AnyOrder(clauses) => clauses.iter().any(|clause| is_among(&clause.steps)),
                _ => false,
            })
        }
        is_among(&self.steps)
    }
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
    pub(crate) directive: Held<forward::Directive>,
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

/// The sort of a [`CustomArg`].
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Sort {
    Operands,
    Types,
    Prop,
    Regions,
    Text,
    Other,
}

impl CustomArg {
    fn sort(&self) -> Sort {
        match self {
            Self::Operands(_) => Sort::Operands,
            Self::Types(_) => Sort::Types,
            Self::Prop(_) => Sort::Prop,
            Self::Regions(_) => Sort::Regions,
            Self::Text(_) => Sort::Text,
            Self::Other => Sort::Other,
        }
    }
}

/// Which uses of `custom<...>` a directive serves.
#[derive(Clone)]
pub(crate) struct Signature {
    pub(crate) name: super::Text,
    pub(crate) arguments: usize,
    /// Without these, the arguments may be of any sort.
    pub(crate) sorts: Option<&'static [Sort]>,
}

impl Signature {
    pub(super) fn fits(&self, name: &str, given: &[Sort]) -> bool {
        self.name == name && self.arguments == given.len() && self.sorts.is_none_or(|sorts| sorts == given)
    }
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
