//! The parameters that a definition lists, and what each must be.

use std::ops::RangeInclusive;
use std::sync::Arc;

use super::{ParamParser, ParamPrinter};
use crate::definition::{AttrConstraint, EnumDef, Text, TypeConstraint};
use crate::{Context, Diagnostic, Param};

/// What a parameter holds, or each element if it is a list.
#[derive(Clone)]
#[non_exhaustive]
pub enum ParamKind {
    /// `true` or `false`
    Bool,
    /// An integer in this range, which lies within that of `i64` or of `u64`.
    Int(RangeInclusive<i128>),
    /// A case of an enumeration, or some of its flags.
    Enum(Box<EnumDef>),
    /// A string.
    String,
    /// A type of this set. If all are of one definition, a format leaves its name out.
    Type(TypeConstraint),
    /// An attribute of this set. If all are of one definition, a format leaves its name out.
    Attr(AttrConstraint),
}

impl ParamKind {
    /// The number that the bits of a [`Param::Int`] stand for.
    pub fn number(&self, bits: i64) -> i128 {
        match self {
            Self::Int(range) if *range.start() < 0 => bits.into(),
            _ => bits.cast_unsigned().into(),
        }
    }

    /// What completes "must be ...".
    pub(crate) fn describe(&self) -> String {
        match self {
            Self::Bool => "true or false".into(),
            Self::Int(range) => format!("an integer from {} to {}", range.start(), range.end()),
            Self::Enum(cases) => format!("one of {}", cases.describe()),
            Self::String => "a string".into(),
            Self::Type(constraint) => constraint.description().into(),
            Self::Attr(constraint) => constraint.description().into(),
        }
    }

    /// The list of some values of this kind.
    pub fn list_of(&self, elements: &[Param]) -> Param {
        let each = elements.iter();
        match self {
            Self::Bool => Param::Ints(each.map(|it| i64::from(*it == Param::Bool(true))).collect()),
            Self::Int(_) | Self::Enum(_) => Param::Ints(each.flat_map(Param::ints).copied().collect()),
            Self::String => Param::Strings(each.flat_map(Param::strings).copied().collect()),
            Self::Type(_) => Param::Types(each.flat_map(Param::types).copied().collect()),
            Self::Attr(_) => Param::Attrs(each.flat_map(Param::attrs).copied().collect()),
        }
    }

    /// The elements of a list of this kind, or the one value that is no list.
    pub fn elements<'a>(&self, value: &'a Param) -> impl Iterator<Item = Param> + use<'a> {
        let are_bools = matches!(self, Self::Bool);
        let number = move |&bits: &i64| if are_bools { Param::Bool(bits != 0) } else { Param::Int(bits) };
        let lone_bool = matches!(value, Param::Bool(_)).then(|| value.clone());
        (lone_bool.into_iter())
            .chain(value.ints().iter().map(number))
            .chain(value.strings().iter().copied().map(Param::String))
            .chain(value.types().iter().copied().map(Param::Type))
            .chain(value.attrs().iter().copied().map(Param::Attr))
    }
}

type ParseParam = dyn Fn(&mut dyn ParamParser<'_>) -> Result<Param, Diagnostic> + Send + Sync;
type PrintParam = dyn Fn(&mut dyn ParamPrinter<'_>, &Param) + Send + Sync;
type MakeDefault = dyn Fn(&Context) -> Param + Send + Sync;

/// How a format writes a parameter, or each element of a list.
#[derive(Clone)]
pub(crate) enum Spelling {
    /// As its kind is written.
    Usual,
    /// A type of the definition's own dialect goes without its `!dialect.`.
    Unprefixed,
    Hooks(Arc<ParseParam>, Arc<PrintParam>),
}

/// What a parameter says of the whole type or attribute.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Meaning {
    Plain,
    TypeName,
    OwnType,
    RecursionId,
    MarksSelfReference,
}

/// A named parameter of a [`TypeDef`](super::TypeDef) or an [`AttrDef`](super::AttrDef).
#[derive(Clone)]
pub struct ParamDef {
    pub(crate) name: Text,
    pub(crate) kind: ParamKind,
    pub(crate) is_list: bool,
    pub(crate) brackets: Option<[u8; 2]>,
    pub(crate) default: Option<Arc<MakeDefault>>,
    pub(crate) spelling: Spelling,
    pub(crate) meaning: Meaning,
}

impl ParamDef {
    /// A parameter that must be given.
    pub fn new(name: impl Into<Text>, kind: ParamKind) -> Self {
        Self {
            name: name.into(),
            kind,
            is_list: false,
            brackets: None,
            default: None,
            spelling: Spelling::Usual,
            meaning: Meaning::Plain,
        }
    }

    /// Makes it a list, written with commas.
    #[must_use]
    pub fn list(mut self) -> Self {
        self.is_list = true;
        self
    }

    /// Writes a list between these brackets.
    #[must_use]
    pub fn delimited(mut self, open: u8, close: u8) -> Self {
        self.brackets = Some([open, close]);
        self
    }

    /// Lets the text leave it out. It is then [`Param::Absent`].
    #[must_use]
    pub fn optional(self) -> Self {
        self.default(Param::Absent)
    }

    /// Gives it the value that the text leaves out.
    #[must_use]
    pub fn default(self, value: impl Into<Param>) -> Self {
        let value = value.into();
        self.default_with(move |_| value.clone())
    }

    /// Like [`Self::default`], for a value that belongs to a context.
    #[must_use]
    pub fn default_with(mut self, make: impl Fn(&Context) -> Param + Send + Sync + 'static) -> Self {
        self.default = Some(Arc::new(make));
        self
    }

    /// Makes the empty list the value that the text leaves out.
    #[must_use]
    pub fn default_empty(self) -> Self {
        let empty = self.kind.list_of(&[]);
        self.default(empty)
    }

    /// Makes it an integer in this range.
    #[must_use]
    pub fn range(mut self, range: RangeInclusive<i128>) -> Self {
        self.kind = ParamKind::Int(range);
        self
    }

    /// Makes it a case of an enumeration. Several flags are written as one string, unless the cases are `bare`.
    #[must_use]
    pub fn cases(mut self, cases: EnumDef) -> Self {
        self.kind = ParamKind::Enum(Box::new(cases));
        self
    }

    /// Makes it a type of this set.
    #[must_use]
    pub fn ty(mut self, constraint: TypeConstraint) -> Self {
        self.kind = ParamKind::Type(constraint);
        self
    }

    /// Makes it an attribute of this set.
    #[must_use]
    pub fn attr(mut self, constraint: AttrConstraint) -> Self {
        self.kind = ParamKind::Attr(constraint);
        self
    }

    /// Writes a type of the same dialect without `!dialect.`, as in `!llvm.array<2 x ptr>`.
    #[must_use]
    pub fn unprefixed(mut self) -> Self {
        self.spelling = Spelling::Unprefixed;
        self
    }

    /// Gives it a syntax of its own. The hooks of a list handle one element.
    #[must_use]
    pub fn syntax(
        mut self,
        parse: impl Fn(&mut dyn ParamParser<'_>) -> Result<Param, Diagnostic> + Send + Sync + 'static,
        print: impl Fn(&mut dyn ParamPrinter<'_>, &Param) + Send + Sync + 'static,
    ) -> Self {
        self.spelling = Spelling::Hooks(Arc::new(parse), Arc::new(print));
        self
    }

    /// Makes this string, where it is present, identify the type. The other parameters are then its *body*, which
    /// is set once and may hold the type itself. There the type is written with all of them left out.
    #[must_use]
    pub fn names_type(mut self) -> Self {
        self.meaning = Meaning::TypeName;
        self
    }

    /// Makes this type the attribute's own, which is written behind it as `: type` and is not in its format.
    #[must_use]
    pub fn own_type(mut self) -> Self {
        self.meaning = Meaning::OwnType;
        self
    }

    /// Makes this attribute the id by which the parts of a recursive attribute refer to the whole.
    #[must_use]
    pub fn recursion_id(mut self) -> Self {
        self.meaning = Meaning::RecursionId;
        self
    }

    /// Makes this boolean say that the attribute only stands for the one around it that has the same id.
    #[must_use]
    pub fn marks_self_reference(mut self) -> Self {
        self.meaning = Meaning::MarksSelfReference;
        self
    }

    /// Its name in formats and messages.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// What it holds, or each element.
    pub fn kind(&self) -> &ParamKind {
        &self.kind
    }

    /// Whether it is a list.
    pub fn is_list(&self) -> bool {
        self.is_list
    }

    /// Whether the text may leave it out.
    pub fn is_optional(&self) -> bool {
        self.default.is_some()
    }

    /// Whether it may have a value that is not its default.
    pub(super) fn accepts(&self, ctx: &Context, value: &Param) -> bool {
        let mut numbers = value.ints().iter();
        match (&self.kind, self.is_list, value) {
            (ParamKind::Bool, false, Param::Bool(_))
            | (ParamKind::String, false, Param::String(_))
            | (ParamKind::String, true, Param::Strings(_)) => true,
            (ParamKind::Bool, true, Param::Ints(_)) => numbers.all(|bit| matches!(bit, 0 | 1)),
            (ParamKind::Int(range), false, Param::Int(_)) | (ParamKind::Int(range), true, Param::Ints(_)) => {
                numbers.all(|&bits| range.contains(&self.kind.number(bits)))
            }
            (ParamKind::Enum(cases), false, Param::Int(_))
            | (ParamKind::Enum(cases), true, Param::Ints(_)) => {
                numbers.all(|&bits| cases.holds(bits.cast_unsigned()))
            }
            (ParamKind::Type(set), false, Param::Type(_)) | (ParamKind::Type(set), true, Param::Types(_)) => {
                value.types().iter().all(|&ty| set.accepts(ctx, ty))
            }
            (ParamKind::Attr(set), false, Param::Attr(_)) | (ParamKind::Attr(set), true, Param::Attrs(_)) => {
                value.attrs().iter().all(|&attr| set.accepts(ctx, attr))
            }
            _ => false,
        }
    }
}
