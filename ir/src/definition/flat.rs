//! Shortcuts for *flat* ops: those with a few single operands and results, and no regions or successors.
//!
//! Most ops of a program are flat. The verifier tries this table first, and falls back on the general way at anything
//! unusual, an error included. So the table only ever says "this is fine".

use super::layout::{Layout, Part};
use super::op::Derivation;
use super::{Arity, OpDef, Traits};
use crate::{Attr, Context, Type};

/// The most operands and results together. A *position* counts the operands, and then the results.
pub(crate) const POSITIONS: usize = 4;

pub(crate) struct Flat {
    pub(crate) operands: usize,
    pub(crate) results: usize,
    /// For each position, a bit for each of the constant types that it accepts.
    pub(crate) accepted: [u32; POSITIONS],
    /// Each type rule: a position, and where its type must come from.
    pub(crate) rules: Vec<(usize, Source)>,
    /// Whether it has one result, at most one property, and nothing to check beside those but its `verify` hook.
    pub(crate) is_simple: bool,
    /// A bit for each of the constant types that leaves nothing more to check if all operands and the one result
    /// have it, and the op has [`Self::usual_prop`].
    pub(crate) uniform: u32,
    /// The only property's default, or `None` if there is no property or it may be absent.
    pub(crate) usual_prop: Option<Attr>,
}

/// An op with one result, as the verifier's shortcut sees it.
pub(crate) struct Signature {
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
    Derived(usize, Derivation),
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
                flat.rules.push((flat.position(leader)?, flat.source(other)?));
            }
        }
        for (target, source, derive) in &layout.derived_types {
            let source = Source::Derived(flat.position(*source)?, derive.clone());
            flat.rules.push((flat.position(*target)?, source));
        }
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
        // The hook of a self-contained op runs only once for each likeness, which is quicker still.
        let is_remembered = def.traits.contains(Traits::SELF_CONTAINED) && def.verify.is_some();
        self.is_simple =
            self.results == 1 && def.props.len() <= 1 && !def.has_wider_checks() && !is_remembered;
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

    /// Where to find the type of a part.
    fn source(&self, part: Part) -> Option<Source> {
        match part {
            Part::Prop(slot) => Some(Source::Prop(slot)),
            _ => self.position(part).map(Source::Position),
        }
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
            Self::Derived(position, ref derive) => derive(ctx, types[position % POSITIONS]),
        }
    }
}
