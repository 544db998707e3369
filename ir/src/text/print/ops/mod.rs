//! Printing ops.
//!
//! Value numbers, aliases and `distinct` ids depend on the whole module, so there are three phases. The bodies
//! that hold no other, the *leaves*, are surveyed in parallel. Then names are assigned in order. Then the leaves
//! are formatted in parallel, a window at a time, while the window before is written out. A large leaf is formatted in
//! stretches, in the same way.

mod format;
mod holes;
mod names;
mod operation;
mod regions;
mod templates;
mod users;

use std::io::{self, Write};
use std::ops::{Deref, DerefMut};

use hashbrown::HashMap;

pub use regions::RegionStyle;

use crate::definition::Traits;
use crate::jobs::{self, Job};
use crate::text::print::values::{Aliases, Mentions};
use crate::text::{PrintOptions, Writer};
use crate::{Block, Body, BodyId, FanOut, InOrder, Op, Resources, Value};
use holes::{Filling, Hole};
use names::{Counters, Names, Start};
use templates::{Templates, Written};

/// One job surveys about this many ops.
const SURVEY_OPS: usize = 1 << 12;

/// Writes a body as mlir-opt writes a top op: with its aliases and the resources that it uses, and a line break
/// unless the scope is local. IR that does not verify is written in generic form.
pub fn write(
    body: &Body,
    resources: Option<&Resources>,
    options: &PrintOptions,
    fan_out: &dyn FanOut,
    out: &mut (dyn Write + Send),
) -> io::Result<()> {
    let subject = Subject { body, scope: body.root(), resources, top: !options.local_scope };
    subject.write(options, fan_out, out, &|p| p.op(body.root()))
}

/// Something that can be written by itself.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
#[non_exhaustive]
pub enum Part {
    /// An op that has no nested body, or a root.
    Op(Op),
    /// A block, with its label.
    Block(Block),
    /// A value's name.
    Value(Value),
}

/// Text for people: no aliases, and values numbered from the nearest isolated op.
impl Body {
    /// An op as text.
    pub fn op_to_string(&self, op: Op, options: &PrintOptions) -> String {
        let (body, op) = self.resolve(op);
        body.part_to_string(op, options, &|p| p.op(op))
    }

    /// A value's name, such as `%0`.
    pub fn value_to_string(&self, value: Value, options: &PrintOptions) -> String {
        let owner = self.defining_op(value).or_else(|| self.block_op(self.value_block(value)?));
        self.part_to_string(owner.unwrap_or(self.root()), options, &|p| p.value(value))
    }

    /// A part as text, with values numbered from `scope`, an op at or around it. The scope itself is written as
    /// [`write()`] writes a top op.
    pub fn part_in_scope(
        &self,
        part: Part,
        scope: Op,
        resources: Option<&Resources>,
        options: &PrintOptions,
    ) -> Vec<u8> {
        let top = part == Part::Op(scope) && !options.local_scope;
        let (options, mut text) = (PrintOptions { local_scope: !top, ..options.clone() }, Vec::new());
        let print = |p: &mut OpPrinter<'_>| match part {
            Part::Op(op) => p.op(op),
            Part::Block(block) => p.lone_block(block),
            Part::Value(value) => p.value(value),
        };
        let subject = Subject { body: self, scope, resources, top };
        subject.write(&options, &InOrder, &mut text, &print).expect("memory takes any text");
        text
    }

    fn part_to_string(&self, op: Op, options: &PrintOptions, print: &dyn Fn(&mut OpPrinter<'_>)) -> String {
        let outermost = self.ancestors(op).last().unwrap_or(op);
        let scope = self.ancestors(op).find(|&op| self.has_traits(op, Traits::ISOLATED)).unwrap_or(outermost);
        let (options, mut text) = (PrintOptions { local_scope: true, ..options.clone() }, Vec::new());
        let subject = Subject { body: self, scope, resources: None, top: false };
        subject.write(&options, &InOrder, &mut text, print).expect("memory takes any text");
        String::from_utf8_lossy(&text).into_owned()
    }
}

struct Subject<'a> {
    body: &'a Body,
    /// The op from which values are numbered.
    scope: Op,
    resources: Option<&'a Resources>,
    top: bool,
}

/// What the first phase finds in a leaf.
#[derive(Default)]
struct Survey {
    counters: Counters,
    mentions: Mentions,
}

/// Those of the leaves that have anything to tell.
type Surveys = HashMap<BodyId, Survey>;

impl Subject<'_> {
    fn write(
        &self,
        options: &PrintOptions,
        fan_out: &dyn FanOut,
        out: &mut (dyn Write + Send),
        print: &dyn Fn(&mut OpPrinter<'_>),
    ) -> io::Result<()> {
        let generic = options.generic || self.body.verify_with(self.scope, fan_out).is_err();
        let options =
            &PrintOptions { generic, unique_ssa_ids: options.unique_ssa_ids || generic, ..options.clone() };
        let surveys = self.survey(options, fan_out);
        let counts =
            |body: &Body| surveys.get(&body.id()).map_or_else(Counters::default, |survey| survey.counters);
        let (names, _) = Names::new(self.body, self.scope, options, &Start::at_top(options), &counts);

        let no_aliases = Aliases::default();
        let mut collector = OpPrinter::collecting(self.body, options, &no_aliases);
        collector.surveys = Some(&surveys);
        print(&mut collector);
        let mentions = collector.writer.mentions.take().unwrap_or_default();
        let aliases = Aliases::assign(self.body.ctx(), mentions, options);

        let mut printer = OpPrinter::new(self.body, Some(&names), options, &aliases);
        printer.defer_bulk();
        if self.top {
            aliases.write_header(&mut printer);
        }
        print(&mut printer);
        if self.top {
            printer.text("\n");
            aliases.write_footer(&mut printer, self.resources);
        }
        let shared = holes::Shared { options, aliases: &aliases, templates: Default::default() };
        holes::fill(&printer.writer.finish(), &printer.holes, &shared, fan_out, out)
    }

    fn survey(&self, options: &PrintOptions, fan_out: &dyn FanOut) -> Surveys {
        let mut leaves = Vec::new();
        let all_count = options.unique_ssa_ids || options.debug_info;
        self.body.collect_leaves(self.scope, |body| all_count || body.may_be_contextual(), &mut leaves);
        // Most leaves take next to no time, so a job is for many.
        let mut ops = 0;
        let batches = leaves.split_inclusive(|body| {
            ops = if ops < SURVEY_OPS { ops } else { 0 } + body.op_slots();
            ops >= SURVEY_OPS
        });
        let weight = |batch: &[&Body]| batch.iter().map(|body| body.op_slots()).sum::<usize>() / 8;
        let survey = |body: &&Body| {
            let mut survey = Survey::default();
            if options.unique_ssa_ids {
                survey.counters = Names::count(body, options);
            }
            if options.debug_info || body.may_be_contextual() {
                let no_aliases = Aliases::default();
                let mut collector = OpPrinter::collecting(body, options, &no_aliases);
                collector.op(body.root());
                survey.mentions = collector.writer.mentions.take().unwrap_or_default();
            }
            (options.unique_ssa_ids || !survey.mentions.is_empty()).then(|| (body.id(), survey))
        };
        let batches = batches.map(|batch| (weight(batch), batch));
        let survey_all = |batch: &[&Body]| batch.iter().filter_map(survey).collect::<Vec<_>>();
        jobs::map(fan_out, "print", batches, |_| Job::default(), survey_all).flatten().collect()
    }
}

/// Writes the custom syntax of an op. It derefs to the [`Writer`] of tokens, types and attributes.
///
/// A hook may be run twice for one op, the first time only to learn which types and attributes it mentions.
pub struct OpPrinter<'a> {
    writer: Writer<'a>,
    body: &'a Body,
    /// `None` while mentions are collected.
    names: Option<&'a Names>,
    indent: usize,
    default_dialect: &'a str,
    holes: Vec<Hole<'a>>,
    /// While the mentions around the leaves are collected.
    surveys: Option<&'a Surveys>,
    /// Whether a large region leaves a hole for each of its stretches.
    may_cut: bool,
    templates: Option<&'a mut Templates>,
    /// While a template is learnt.
    written: Option<Written>,
}

impl<'a> OpPrinter<'a> {
    fn new(
        body: &'a Body,
        names: Option<&'a Names>,
        options: &'a PrintOptions,
        aliases: &'a Aliases,
    ) -> Self {
        let writer = Writer::new(body.ctx(), options, aliases);
        Self {
            writer,
            body,
            names,
            indent: 0,
            default_dialect: "builtin",
            holes: Vec::new(),
            surveys: None,
            may_cut: false,
            templates: None,
            written: None,
        }
    }

    fn collecting(body: &'a Body, options: &'a PrintOptions, no_aliases: &'a Aliases) -> Self {
        let mut printer = Self::new(body, None, options, no_aliases);
        printer.writer.mentions = Some(Mentions::default());
        printer
    }

    /// Writes an op that has a body of its own, or leaves a hole for it.
    fn nested(&mut self, op: Op, body: &'a Body) {
        if body.has_nested() {
            let outer = (self.body, self.names);
            (self.body, self.names) = (body, self.names.and_then(|names| names.of_nested(op)));
            self.op(body.root());
            (self.body, self.names) = outer;
            return;
        }
        if let Some(mentions) = &mut self.writer.mentions {
            let survey = self.surveys.and_then(|surveys| surveys.get(&body.id()));
            return survey.into_iter().for_each(|survey| mentions.append(&survey.mentions));
        }
        self.leave_hole(body, Filling::Leaf(self.names.and_then(|names| names.start_of(op))));
    }

    fn leave_hole(&mut self, body: &'a Body, filling: Filling<'a>) {
        self.holes.push(Hole {
            before: self.holes.last().map_or(0, |hole| hole.before.end)..self.writer.out.len(),
            body,
            filling,
            indent: self.indent,
            default_dialect: self.default_dialect,
        });
    }
}

impl<'a> Deref for OpPrinter<'a> {
    type Target = Writer<'a>;

    #[inline(always)]
    fn deref(&self) -> &Writer<'a> {
        &self.writer
    }
}

impl DerefMut for OpPrinter<'_> {
    #[inline(always)]
    fn deref_mut(&mut self) -> &mut Self::Target {
        &mut self.writer
    }
}
