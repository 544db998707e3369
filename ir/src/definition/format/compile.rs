//! Reads the text of a format.

use super::{Anchor, Clause, Custom, CustomArg, Element, Format, Group, Step, Typed};
use crate::Context;
use crate::definition::layout::{Layout, Part, find_part};
use crate::definition::{Arity, AttrSyntax, OpDef};

/// Each message completes "its format ...".
type Outcome<T> = Result<T, String>;

const MAX_GROUP_DEPTH: usize = 32;

impl Format {
    pub(crate) fn compile(ctx: &Context, text: &str, def: &OpDef, layout: &Layout) -> Outcome<Format> {
        let spacing = Spacing { wanted: true, after_punctuation: false };
        let mut compiler = Compiler {
            ctx,
            rest: text.trim_start(),
            def,
            spacing,
            depth: 0,
            operands: Vec::new(),
            typed: Vec::new(),
            props: 0,
        };
        let (steps, _) = compiler.steps()?;
        if !compiler.rest.is_empty() {
            return Err(format!("cannot be read from '{}' on", compiler.rest));
        }
        let steps = steps.into_iter().map(|step| compiler.skippable(step)).collect();
        let listed =
            |group| compiler.operands.iter().any(|&known| known == Group::All || known == Group::One(group));
        if let Some(group) = (0..def.operands.len()).find(|&group| !listed(group)) {
            return Err(format!("lacks the operand '{}'", def.operands[group].name));
        }
        let sizes = def.props.iter().enumerate().filter(|(_, prop)| prop.name.ends_with("SegmentSizes"));
        let inferable = sizes.filter(|(_, prop)| match &*prop.name {
            "operandSegmentSizes" => !compiler.operands.contains(&Group::All),
            _ => !compiler.typed.contains(&Typed::Results(Group::All)),
        });
        let spelled_props = inferable.fold(compiler.props, |bits, (slot, _)| bits | 1 << slot);
        let spells_results = compiler.typed.iter().any(|typed| matches!(typed, Typed::Results(_)));
        let infers_results = def.infer_results.is_some() && !spells_results;
        Ok(Format { steps, inferred: compiler.infer(layout, infers_results)?, spelled_props, infers_results })
    }
}

/// What decides on a space before the next element. As in MLIR it is fixed here, whatever groups are printed.
#[derive(Clone, Copy)]
struct Spacing {
    wanted: bool,
    after_punctuation: bool,
}

struct Compiler<'a> {
    ctx: &'a Context,
    rest: &'a str,
    def: &'a OpDef,
    spacing: Spacing,
    depth: usize,
    operands: Vec<Group>,
    typed: Vec<Typed>,
    props: u64,
}

impl<'a> Compiler<'a> {
    /// The steps up to a `)`, a `|` or the end, and the place of the one that is marked `^`.
    fn steps(&mut self) -> Outcome<(Vec<Step>, Option<usize>)> {
        let (mut steps, mut anchor) = (Vec::new(), None);
        while !self.rest.is_empty() && !self.rest.starts_with([')', '|']) {
            let before = self.spacing;
            let Some(step) = self.step()? else { continue };
            if self.eat("^") {
                anchor = Some(steps.len());
                if self.unit_of(&step.element).is_some() && !steps.is_empty() {
                    self.spacing = before;
                }
            }
            steps.push(step);
        }
        Ok((steps, anchor))
    }

    fn step(&mut self) -> Outcome<Option<Step>> {
        if let Some(rest) = self.rest.strip_prefix('`') {
            let (literal, rest) = rest.split_once('`').ok_or("has an open `")?;
            self.rest = rest.trim_start();
            return Ok(self.literal(literal));
        }
        let element = if self.eat("(") {
            return self.optional().map(|element| Some(Step { space: false, element }));
        } else if self.eat("$") {
            self.variable()?
        } else {
            match self.word() {
                "qualified" => return self.parenthesized(Self::qualified),
                "oilist" => {
                    return Ok(Some(Step { space: false, element: self.parenthesized(Self::any_order)? }));
                }
                "attr-dict" => Element::AttrDict { keyword: false },
                "attr-dict-with-keyword" => Element::AttrDict { keyword: true },
                "prop-dict" => Element::PropDict,
                "operands" => self.operands(Group::All),
                "regions" => Element::Regions { first: 0, variadic: true },
                "successors" => Element::Successors { first: 0, variadic: true },
                "type" => self.parenthesized(Self::types)?,
                "custom" => self.custom()?,
                "functional-type" => self.parenthesized(|compiler| {
                    let inputs = compiler.typed()?;
                    compiler.expect(",")?;
                    Ok(Element::FunctionalType(inputs, compiler.typed()?))
                })?,
                "" => return Err(format!("cannot be read from '{}' on", self.rest)),
                other => return Err(format!("uses '{other}', which needs C++")),
            }
        };
        if matches!(element, Element::AttrDict { .. } | Element::PropDict) {
            self.spacing.after_punctuation = false;
            return Ok(Some(Step { space: false, element }));
        }
        let space = self.spacing.wanted || !self.spacing.after_punctuation;
        self.spacing = Spacing { wanted: true, after_punctuation: false };
        Ok(Some(Step { space, element }))
    }

    fn literal(&mut self, text: &str) -> Option<Step> {
        let element = match text.as_bytes() {
            b"" | b" " | b"\\n" => {
                self.spacing = Spacing { wanted: false, after_punctuation: text != " " };
                let element = if text == " " { Element::Space } else { Element::Newline };
                return (!text.is_empty()).then_some(Step { space: false, element });
            }
            [first, ..] if first.is_ascii_alphabetic() || *first == b'_' => Element::Keyword(text.into()),
            [byte] => Element::Byte(*byte),
            _ => Element::Punctuation(text.into()),
        };
        let hugging = if self.spacing.after_punctuation { ">)}]," } else { "<>(){}[]," };
        let space = self.spacing.wanted && !(text.len() == 1 && hugging.contains(text));
        let opens = text.len() == 1 && "<({[".contains(text);
        self.spacing = Spacing { wanted: !opens, after_punctuation: !matches!(element, Element::Keyword(_)) };
        Some(Step { space, element })
    }

    fn variable(&mut self) -> Outcome<Element> {
        let name = self.word();
        if let Some(first) = self.def.regions.iter().position(|slot| slot.name == name) {
            return Ok(Element::Regions {
                first,
                variadic: self.def.regions[first].arity == Arity::Variadic,
            });
        }
        if let Some(first) = self.def.successors.iter().position(|slot| slot.name == name) {
            return Ok(Element::Successors {
                first,
                variadic: self.def.successors[first].arity == Arity::Variadic,
            });
        }
        match find_part(self.def, name) {
            Some(Part::Operand(group)) => Ok(self.operands(Group::One(group))),
            Some(Part::Prop(slot)) => {
                self.props |= 1 << slot;
                Ok(Element::Prop(slot))
            }
            _ => Err(format!("names '${name}', which is no operand, property, region or successor")),
        }
    }

    fn operands(&mut self, group: Group) -> Element {
        self.operands.push(group);
        Element::Operands(group)
    }

    /// An optional property outside any group may be left out.
    fn skippable(&self, step: Step) -> Step {
        match step.element {
            Element::Prop(slot) | Element::QualifiedProp(slot)
                if self.def.props[slot].optional && self.unit_of(&step.element).is_none() =>
            {
                let clause = Clause { steps: vec![step], anchors: vec![Anchor::Prop(slot)], unit: None };
                Step { space: false, element: Element::Optional(Box::new(clause), Vec::new()) }
            }
            _ => step,
        }
    }

    fn types(&mut self) -> Outcome<Element> {
        let typed = self.typed()?;
        let slot = match typed {
            Typed::Operands(Group::One(group)) => &self.def.operands[group],
            Typed::Results(Group::One(group)) => &self.def.results[group],
            _ => return Ok(Element::Types(typed)),
        };
        Ok(match slot.constraint.stripped.as_deref().filter(|_| slot.arity == Arity::One) {
            Some(name) => Element::StrippedType(typed, name.into()),
            None => Element::Types(typed),
        })
    }

    fn custom(&mut self) -> Outcome<Element> {
        self.expect("<")?;
        let name = self.word();
        self.expect(">")?;
        let arguments = self.parenthesized(|compiler| {
            let mut arguments = Vec::new();
            while !compiler.rest.starts_with(')') && (arguments.is_empty() || compiler.eat(",")) {
                arguments.push(compiler.custom_argument()?);
            }
            Ok(arguments)
        })?;
        let dialect = self.def.name.split('.').next().unwrap_or_default();
        let sorts: Vec<_> = arguments.iter().map(|(argument, _)| argument.sort()).collect();
        let directive = (self.ctx.op_directive(dialect, name, &sorts))
            .ok_or_else(|| format!("uses 'custom<{name}>', which needs C++"))?;
        Ok(Element::Custom(Box::new(Custom { directive, arguments })))
    }

    /// An argument, and whether it only refers to something.
    fn custom_argument(&mut self) -> Outcome<(CustomArg, bool)> {
        if let Some(rest) = self.rest.strip_prefix('"') {
            let (text, rest) = rest.split_once('"').ok_or("has an open \"")?;
            self.rest = rest.trim_start();
            return Ok((CustomArg::Text(text.into()), true));
        }
        let element = if self.eat("$") {
            self.variable()?
        } else {
            match self.word() {
                "type" => Element::Types(self.parenthesized(Self::typed)?),
                "attr-dict" => return Ok((CustomArg::Other, false)),
                "ref" => {
                    // What is only referred to does not count as spelled.
                    let (operands, typed, props) = (self.operands.len(), self.typed.len(), self.props);
                    let (argument, _) = self.parenthesized(Self::custom_argument)?;
                    self.operands.truncate(operands);
                    self.typed.truncate(typed);
                    self.props = props;
                    return Ok((argument, true));
                }
                other => {
                    return Err(format!("gives a directive '{other}', which is no variable, type or text"));
                }
            }
        };
        let argument = match element {
            Element::Operands(group) => CustomArg::Operands(group),
            Element::Types(typed) => CustomArg::Types(typed),
            Element::Prop(slot) => CustomArg::Prop(slot),
            Element::Regions { first, .. } => CustomArg::Regions(first),
            _ => CustomArg::Other,
        };
        Ok((argument, false))
    }

    fn qualified(&mut self) -> Outcome<Option<Step>> {
        let step = self.step()?;
        match step.as_ref().map(|step| &step.element) {
            Some(&Element::StrippedType(typed, _)) => {
                Ok(step.map(|step| Step { element: Element::Types(typed), ..step }))
            }
            Some(&Element::Prop(slot))
                if !matches!(self.def.props[slot].constraint.syntax(), AttrSyntax::Full) =>
            {
                Ok(step.map(|step| Step { element: Element::QualifiedProp(slot), ..step }))
            }
            _ => Ok(step),
        }
    }

    fn typed(&mut self) -> Outcome<Typed> {
        let is_variable = self.eat("$");
        let name = self.word();
        let typed = match (is_variable, name, find_part(self.def, name)) {
            (false, "operands", _) => Typed::Operands(Group::All),
            (false, "results", _) => Typed::Results(Group::All),
            (true, _, Some(Part::Operand(group))) => Typed::Operands(Group::One(group)),
            (true, _, Some(Part::Result(group))) => Typed::Results(Group::One(group)),
            _ => return Err(format!("asks for the type of '{name}', which is no operand or result")),
        };
        self.typed.push(typed);
        Ok(typed)
    }

    fn optional(&mut self) -> Outcome<Element> {
        let (steps, anchor) = self.nested(Self::steps)?;
        self.expect(")")?;
        let otherwise = if self.eat(":") { self.parenthesized(Self::steps)?.0 } else { Vec::new() };
        self.expect("?")?;
        let anchor = anchor.ok_or("has an optional group with no anchor in its first part")?;
        let anchors = anchors_of(&steps[anchor].element);
        Ok(Element::Optional(Box::new(self.clause(steps, anchors)?), otherwise))
    }

    fn any_order(&mut self) -> Outcome<Element> {
        let mut clauses = Vec::new();
        while clauses.is_empty() || self.eat("|") {
            self.spacing = Spacing { wanted: true, after_punctuation: false };
            let (steps, _) = self.steps()?;
            let anchors = steps.iter().flat_map(|step| anchors_of(&step.element)).collect();
            clauses.push(self.clause(steps, anchors)?);
        }
        Ok(Element::AnyOrder(clauses))
    }

    fn clause(&self, mut steps: Vec<Step>, anchors: Vec<Anchor>) -> Outcome<Clause> {
        let place = steps.iter().skip(1).position(|step| self.unit_of(&step.element).is_some());
        let unit = place.and_then(|place| self.unit_of(&steps.remove(place + 1).element));
        let first = steps.iter().find(|step| !matches!(step.element, Element::Space | Element::Newline));
        let guarded = first.is_some_and(|step| {
            use Element::{AnyOrder, AttrDict, FunctionalType, Optional, PropDict, StrippedType};
            !matches!(
                step.element,
                AttrDict { .. }
                    | PropDict
                    | FunctionalType(..)
                    | Optional(..)
                    | AnyOrder(_)
                    | StrippedType(..)
            )
        });
        if !guarded || anchors.is_empty() {
            return Err("has an optional part that its first token or its anchor does not decide".into());
        }
        Ok(Clause { steps, anchors, unit })
    }

    fn unit_of(&self, element: &Element) -> Option<usize> {
        let Element::Prop(slot) = *element else { return None };
        matches!(self.def.props[slot].constraint.syntax(), AttrSyntax::Unit).then_some(slot)
    }

    /// Finds a source for each type that is not spelled.
    fn infer(&self, layout: &Layout, infers_results: bool) -> Outcome<Vec<(Part, super::Inference)>> {
        let spelled = |part| match part {
            Part::Operand(n) => {
                [Group::All, Group::One(n)].iter().any(|&g| self.typed.contains(&Typed::Operands(g)))
            }
            Part::Result(n) => {
                [Group::All, Group::One(n)].iter().any(|&g| self.typed.contains(&Typed::Results(g)))
            }
            Part::Prop(_) => true,
        };
        let single = |part| match part {
            Part::Operand(group) => self.def.operands[group].arity == Arity::One,
            Part::Result(group) => self.def.results[group].arity == Arity::One,
            Part::Prop(slot) => !self.def.props[slot].optional,
        };
        let results = if infers_results { 0 } else { self.def.results.len() };
        let all = (0..self.def.operands.len()).map(Part::Operand).chain((0..results).map(Part::Result));
        let mut missing: Vec<Part> = all.filter(|&part| !spelled(part)).collect();
        let mut inferred = Vec::new();
        while !missing.is_empty() {
            let known = |part| single(part) && !missing.contains(&part);
            let mut open =
                missing.iter().copied().filter(|&part| matches!(part, Part::Operand(_)) || single(part));
            let found = open.find_map(|part| Some((part, layout.inference(part, known)?)));
            let (part, inference) = found.ok_or("leaves out a type that no rule gives")?;
            missing.retain(|&other| other != part);
            inferred.push((part, inference));
        }
        Ok(inferred)
    }

    fn parenthesized<T>(&mut self, inner: impl FnOnce(&mut Self) -> Outcome<T>) -> Outcome<T> {
        self.expect("(")?;
        let value = self.nested(inner)?;
        self.expect(")").map(|()| value)
    }

    fn nested<T>(&mut self, inner: impl FnOnce(&mut Self) -> Outcome<T>) -> Outcome<T> {
        if self.depth == MAX_GROUP_DEPTH {
            return Err(format!("nests more than {MAX_GROUP_DEPTH} groups"));
        }
        self.depth += 1;
        let value = inner(self);
        self.depth -= 1;
        value
    }

    fn word(&mut self) -> &'a str {
        let end = self.rest.find(|c: char| !c.is_ascii_alphanumeric() && c != '_' && c != '-');
        let (word, rest) = self.rest.split_at(end.unwrap_or(self.rest.len()));
        self.rest = rest.trim_start();
        word
    }

    fn eat(&mut self, token: &str) -> bool {
        self.rest.strip_prefix(token).map(|rest| self.rest = rest.trim_start()).is_some()
    }

    fn expect(&mut self, token: &str) -> Outcome<()> {
        if self.eat(token) { Ok(()) } else { Err(format!("lacks a '{token}' before '{}'", self.rest)) }
    }
}

/// What must be there for an element to be printed. For a directive, any of its arguments will do.
fn anchors_of(element: &Element) -> Vec<Anchor> {
    let of_argument = |(argument, is_reference): &(CustomArg, bool)| match *argument {
        _ if *is_reference => None,
        CustomArg::Operands(group) => Some(Anchor::Values(Typed::Operands(group))),
        CustomArg::Types(typed) => Some(Anchor::Values(typed)),
        CustomArg::Prop(slot) => Some(Anchor::Prop(slot)),
        CustomArg::Regions(first) => Some(Anchor::Region(first)),
        CustomArg::Text(_) | CustomArg::Other => None,
    };
    match *element {
        Element::Operands(group) => vec![Anchor::Values(Typed::Operands(group))],
        Element::Types(typed) | Element::FunctionalType(typed, _) => vec![Anchor::Values(typed)],
        Element::Prop(slot) | Element::QualifiedProp(slot) => vec![Anchor::Prop(slot)],
        Element::Regions { first, .. } => vec![Anchor::Region(first)],
        Element::Custom(ref custom) => custom.arguments.iter().filter_map(of_argument).collect(),
        _ => Vec::new(),
    }
}
