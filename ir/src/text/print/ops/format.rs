//! Custom syntax that a declarative format describes.

use std::ops::Range;

use smallvec::SmallVec;

use super::{OpPrinter, RegionStyle};
use crate::definition::format::{Anchor, Clause, Custom, CustomArg, Element, Format, Group, Step, Typed};
use crate::definition::layout::Layout;
use crate::definition::{AttrSyntax, EnumDef};
use crate::text::PrintedArg;
use crate::{Attr, Body, Op, OpRef, Region, Type};

#[derive(Clone, Copy)]
struct Subject<'f> {
    op: Op,
    layout: &'f Layout,
    format: &'f Format,
}

impl OpPrinter<'_> {
    #[inline(always)]
    pub(super) fn declared_form(&mut self, op: Op, layout: &Layout, format: &Format) {
        self.steps(&format.steps, &Subject { op, layout, format });
    }

    fn steps(&mut self, steps: &[Step], subject: &Subject<'_>) {
        let (body, op) = (self.body, subject.op);
        for step in steps {
            if step.space {
                self.writer.out.push(b' ');
            }
            match &step.element {
                Element::Byte(byte) => self.writer.out.push(*byte),
                Element::Punctuation(text) | Element::Keyword(text) => self.text(text),
                &Element::Operands(group) => {
                    self.values(body.operands(op).slice(range(body, op, Typed::Operands(group))))
                }
                &Element::Types(typed) => self.types(types(body, op, typed)),
                &Element::Prop(slot) => self.declared_prop(slot, subject),
                Element::AttrDict { .. }
                    if body.is_plain(op)
                        && subject.format.spelled_props.trailing_ones() as usize
                            >= subject.layout.props.len() => {}
                Element::Optional(clause, otherwise) => {
                    let steps = if is_present(body, clause, subject) { &clause.steps } else { otherwise };
                    if !steps.is_empty() {
                        self.steps(steps, subject);
                    }
                }
                rare => self.rare_step(rare, subject),
            }
        }
    }

    #[inline(never)]
    fn rare_step(&mut self, element: &Element, subject: &Subject<'_>) {
        let (body, Subject { op, layout, format }) = (self.body, *subject);
        let some = |first: usize, variadic: bool| if variadic { usize::MAX } else { first + 1 };
        match *element {
            Element::Space => self.text(" "),
            Element::Newline => self.newline(),
            Element::Regions { first, variadic } => {
                let regions = body.regions(op).iter().take(some(first, variadic)).skip(first);
                self.separated(regions, |p, &region| p.region(region, region_style(body, layout, region)));
            }
            Element::Successors { first, variadic } => {
                self.separated(body.successors(op).take(some(first, variadic)).skip(first), Self::successor);
            }
            Element::FunctionalType(inputs, results) => {
                self.functional_type(types(body, op, inputs), types(body, op, results))
            }
            Element::StrippedType(typed, ref name) => {
                types(body, op, typed).for_each(|ty| self.stripped_type(ty, name))
            }
            Element::QualifiedProp(slot) => body
                .prop(op, slot)
                .or(layout.props[slot].default)
                .into_iter()
                .for_each(|value| self.attr(value)),
            Element::Custom(ref custom) => self.custom(custom, subject),
            Element::AttrDict { keyword } => {
                let apart = format.steps.iter().any(|step| matches!(step.element, Element::PropDict));
                let entries = self.unspelled(op, if apart { u64::MAX } else { format.spelled_props }, true);
                self.entries_after(if keyword { " attributes " } else { " " }, &entries);
            }
            Element::PropDict => {
                let entries = self.unspelled(op, format.spelled_props, false);
                self.entries_after(" <", &entries);
                self.text(if entries.is_empty() { "" } else { ">" });
            }
            Element::AnyOrder(ref clauses) => {
                let present = clauses.iter().filter(|clause| is_present(body, clause, subject));
                present.for_each(|clause| self.steps(&clause.steps, subject));
            }
            _ => {}
        }
    }

    fn custom(&mut self, custom: &Custom, subject: &Subject<'_>) {
        let (body, op) = (self.body, subject.op);
        let mut arguments = SmallVec::<[PrintedArg<'_>; 4]>::new();
        for (argument, _) in &custom.arguments {
            let mut shown = PrintedArg::default();
            match *argument {
                CustomArg::Operands(group) => {
                    shown.operands = body.operands(op).slice(range(body, op, Typed::Operands(group))).to_vec()
                }
                CustomArg::Types(typed) => shown.types = types(body, op, typed).collect(),
                CustomArg::Prop(slot) => {
                    shown.attr = body.prop(op, slot).or(subject.layout.props[slot].default)
                }
                CustomArg::Text(ref text) => shown.text = text,
                CustomArg::Regions(first) => shown.first_region = first,
                CustomArg::Other => {}
            }
            arguments.push(shown);
        }
        (custom.directive.print)(self, OpRef::new(body, op), &arguments);
    }

    fn declared_prop(&mut self, slot: usize, subject: &Subject<'_>) {
        let (body, ctx) = (self.body, self.ctx);
        let Some(value) = body.prop(subject.op, slot).or(subject.layout.props[slot].default) else { return };
        match body.info(subject.op).props()[slot].constraint.syntax() {
            AttrSyntax::Full | AttrSyntax::Unit => self.attr(value),
            AttrSyntax::OfType(_) => self.attr_without_type(value),
            AttrSyntax::SymbolName => {
                ctx.as_string(value).into_iter().for_each(|name| self.symbol_name(name))
            }
            AttrSyntax::Keyword(cases, _) => self.keyword(cases, value),
            AttrSyntax::Enum(_) => self.enum_attr(value),
            AttrSyntax::Stripped(name) => self.stripped_attr(value, name),
            AttrSyntax::Array(_) => {
                let narrow = ctx.as_i32_array(value).into_iter().flatten().map(i64::from);
                self.text("[");
                self.separated(narrow.chain(ctx.as_i64_array(value).into_iter().flatten()), |p, value| {
                    p.integer(value)
                });
                self.text("]");
            }
        }
    }

    /// One case is a bare word if it can be; several flags are a string.
    fn keyword(&mut self, cases: &EnumDef, value: Attr) {
        let value = self.ctx.as_int(value).and_then(|value| value.to_u64()).unwrap_or_default();
        match cases.case_of(value) {
            Some(case) => self.word_or_string(case.as_bytes()),
            None if cases.bare => self.enum_cases(cases, value),
            None => {
                let set = cases.cases().filter(|(_, flag)| flag.is_power_of_two() && value & flag != 0);
                let names: Vec<&str> = set.map(|(name, _)| name).collect();
                self.string(names.join(cases.separator.unwrap_or_default()).as_bytes());
            }
        }
    }
}

#[inline(always)]
fn range(body: &Body, op: Op, typed: Typed) -> Range<usize> {
    match typed {
        Typed::Operands(Group::One(group)) => body.operand_range(op, group),
        Typed::Results(Group::One(group)) => body.result_range(op, group),
        Typed::Operands(Group::All) => 0..body.operands(op).len(),
        Typed::Results(Group::All) => 0..body.results(op).len(),
    }
}

#[inline(always)]
fn types(body: &Body, op: Op, typed: Typed) -> impl ExactSizeIterator<Item = Type> {
    range(body, op, typed).map(move |index| {
        body.ty(if matches!(typed, Typed::Operands(_)) {
            body.operand(op, index)
        } else {
            body.result(op, index)
        })
    })
}

#[inline(always)]
fn is_present(body: &Body, clause: &Clause, subject: &Subject<'_>) -> bool {
    let op = subject.op;
    clause.anchors.iter().any(|anchor| match *anchor {
        Anchor::Prop(slot) => {
            body.prop(op, slot).is_some_and(|value| Some(value) != subject.layout.props[slot].default)
        }
        Anchor::Values(typed) => !range(body, op, typed).is_empty(),
        Anchor::Region(number) => {
            body.regions(op).get(number).is_some_and(|&region| body.entry_block(region).is_some())
        }
    })
}

/// An implicit terminator is left out if it says nothing.
fn region_style(body: &Body, layout: &Layout, region: Region) -> RegionStyle {
    let last = body
        .entry_block(region)
        .and_then(|block| body.last_op(block))
        .filter(|_| layout.implicit_terminator.is_some());
    let silent = last.is_some_and(|op| {
        body.operands(op).is_empty() && body.results(op).is_empty() && body.attrs(op).is_empty()
    });
    RegionStyle::ENTRY_ARGUMENTS | if silent { RegionStyle::NO_TERMINATOR } else { RegionStyle::empty() }
}
