//! Shortcuts for *flat* ops: those with a few single operands and results, and no regions or successors.
//!
//! Most ops of a program are flat. The parser, the verifier and the printer try these tables first, and fall back
//! on the general way at anything unusual, an error included. So the tables only ever say "this is fine".

use super::format::{Anchor, Element, Format, Group, Step, Typed};
use super::layout::{Inference, Layout, Part};
use super::op::Derivation;
use super::{Arity, OpDef, OpInfo};
use crate::{Attr, Context, Type};

/// The most operands and results together. A *position* counts the operands, and then the results.
pub(crate) const POSITIONS: usize = 4;

/// The most property slots that the parser's shortcut fills.
pub(crate) const PROPS: usize = 4;

pub(crate) struct Flat {
    pub(crate) operands: usize,
    pub(crate) results: usize,
    /// For each position, a bit for each of the constant types that it accepts.
    pub(crate) accepted: [u32; POSITIONS],
    /// Each type rule: a position, and where its type must come from.
    pub(crate) rules: Vec<(usize, Source)>,
    pub(crate) syntax: Option<FlatSyntax>,
    /// Whether it has one result, at most one property, and nothing to check beside those but its `verify` hook.
    pub(crate) is_simple: bool,
    /// A bit for each of the constant types that leaves nothing more to check if all operands and the one result
    /// have it, and the op has [`Self::usual_prop`].
    pub(crate) uniform: u32,
    /// The only property's default, or `None` if there is no property or it may be absent.
    pub(crate) usual_prop: Option<Attr>,
}

/// An op with one result, as the verifier's shortcut sees it.
pub(crate) struct Signature<'a> {
    pub(crate) info: &'a OpInfo,
    pub(crate) operands: usize,
    /// By position. The result's type fills the rest.
    pub(crate) types: [Type; POSITIONS],
    pub(crate) has_one_type: bool,
    /// It means something only if the op has at most one property.
    pub(crate) prop: Option<Attr>,
}

pub(crate) enum Source {
    Position(usize),
    Prop(usize),
    Exact(Type),
    Derived(usize, Derivation),
}

/// The format with all that is optional left out.
pub(crate) struct FlatSyntax {
    /// Each with whether a space is printed before it.
    pub(crate) tokens: Vec<(bool, Token)>,
    pub(crate) inferred: Vec<(usize, Source)>,
    /// The properties that the tokens do not spell.
    pub(crate) silent_props: Vec<usize>,
    pub(crate) has_operands_in_order: bool,
}

pub(crate) enum Token {
    Byte(u8),
    Keyword(Box<str>),
    Operand(usize),
    Type(usize),
    Prop(usize),
    /// An `attr-dict` whose absence the next token would not show.
    NoDictionary,
}

impl Flat {
    pub(super) fn new(def: &OpDef, layout: &Layout) -> Option<Self> {
        let (operands, results) = (def.operands.len(), def.results.len());
        let single = def.operands.iter().chain(&def.results).all(|slot| slot.arity == Arity::One);
        let segmented = def.props.iter().any(|prop| prop.name.ends_with("SegmentSizes"));
        if !single
            || segmented
            || def.infer_results.is_some()
            || operands + results > POSITIONS
            || !def.regions.is_empty()
            || !def.successors.is_empty()
        {
            return None;
        }
        let mut flat = Self {
            operands,
            results,
            accepted: [0; POSITIONS],
            rules: Vec::new(),
            syntax: None,
            is_simple: false,
            uniform: 0,
            usual_prop: None,
        };
        for (accepted, check) in flat.accepted.iter_mut().zip(layout.operands.iter().chain(&layout.results)) {
            *accepted = check.constants;
        }
        for class in &layout.same_types {
            let leader = class.iter().copied().find(|&part| flat.position(part).is_some())?;
            for &other in class.iter().filter(|&&other| other != leader) {
                flat.rules.push(flat.rule(leader, &Inference::SameAs(other))?);
            }
        }
        for (target, source, derive) in &layout.derived_types {
            flat.rules.push(flat.rule(*target, &Inference::Derived(*source, derive.clone()))?);
        }
        flat.syntax = layout
            .format
            .as_ref()
            .filter(|_| def.syntax.is_none())
            .and_then(|format| flat.syntax(def, format));
        flat.note_uniform_types(def, layout);
        Some(flat)
    }

    fn note_uniform_types(&mut self, def: &OpDef, layout: &Layout) {
        self.usual_prop = layout.props.first().and_then(|prop| prop.stored_default);
        let has_usual_prop = match &def.props[..] {
            [] => true,
            [only] => only.optional || self.usual_prop.is_some(),
            _ => false,
        };
        let only_equalities = self.rules.iter().all(|(_, source)| matches!(source, Source::Position(_)));
        self.is_simple = self.results == 1 && def.props.len() <= 1 && !def.has_wider_checks();
        if self.is_simple && has_usual_prop && only_equalities && def.verify.is_none() {
            self.uniform = self.accepted[..=self.operands].iter().fold(u32::MAX, |all, bits| all & bits);
        }
    }

    fn position(&self, part: Part) -> Option<usize> {
        match part {
            Part::Operand(group) => Some(group),
            Part::Result(group) => Some(self.operands + group),
            Part::Prop(_) => None,
        }
    }

    fn rule(&self, target: Part, inference: &Inference) -> Option<(usize, Source)> {
        let source = match inference {
            Inference::Exact(ty) => Source::Exact(*ty),
            Inference::SameAs(Part::Prop(slot)) => Source::Prop(*slot),
            Inference::SameAs(part) => Source::Position(self.position(*part)?),
            Inference::Derived(part, derive) => Source::Derived(self.position(*part)?, derive.clone()),
        };
        Some((self.position(target)?, source))
    }

    fn syntax(&self, def: &OpDef, format: &Format) -> Option<FlatSyntax> {
        let is_optional =
            |step: &Step| matches!(step.element, Element::Optional(..) | Element::AttrDict { .. });
        let mut tokens = Vec::new();
        for (place, step) in format.steps.iter().enumerate() {
            let next = format.steps[place..].iter().find(|step| !is_optional(step));
            let colon_follows = next.is_some_and(|step| matches!(step.element, Element::Byte(b':')));
            let token = match step.element {
                Element::Byte(byte) => Token::Byte(byte),
                Element::Keyword(ref keyword) => Token::Keyword(keyword.clone()),
                Element::Operands(Group::One(group)) => Token::Operand(group),
                Element::Types(Typed::Operands(Group::One(group))) => Token::Type(group),
                Element::Types(Typed::Results(Group::One(group))) => Token::Type(self.operands + group),
                Element::Prop(slot) => Token::Prop(slot),
                Element::AttrDict { .. } if colon_follows => continue,
                Element::AttrDict { keyword: false } => Token::NoDictionary,
                Element::Optional(ref clause, ref otherwise) if colon_follows && otherwise.is_empty() => {
                    let by_props = clause.anchors.iter().all(|anchor| matches!(anchor, Anchor::Prop(_)));
                    let by_word = matches!(clause.steps[0].element, Element::Keyword(_) | Element::Prop(_));
                    (by_props && by_word).then_some(())?;
                    continue;
                }
                _ => return None,
            };
            tokens.push((step.space, token));
        }
        let spelled =
            |slot| tokens.iter().any(|(_, token)| matches!(*token, Token::Prop(other) if other == slot));
        let silent_props = (0..def.props.len()).filter(|&slot| !spelled(slot)).collect();
        let inferred = format
            .inferred
            .iter()
            .map(|(part, inference)| self.rule(*part, inference))
            .collect::<Option<_>>()?;
        let operands = tokens
            .iter()
            .filter_map(|(_, token)| if let Token::Operand(at) = *token { Some(at) } else { None });
        let has_operands_in_order = operands.eq(0..self.operands);
        Some(FlatSyntax { tokens, inferred, silent_props, has_operands_in_order })
    }
}

impl Source {
    #[inline(always)]
    pub(crate) fn ty(
        &self,
        ctx: &Context,
        types: &[Type; POSITIONS],
        prop: impl FnOnce(usize) -> Option<Attr>,
    ) -> Option<Type> {
        match *self {
            Self::Position(position) => Some(types[position % POSITIONS]),
            Self::Prop(slot) => ctx.attr_type(prop(slot)?),
            Self::Exact(ty) => Some(ty),
            Self::Derived(position, ref derive) => derive(ctx, types[position % POSITIONS]),
        }
    }
}
