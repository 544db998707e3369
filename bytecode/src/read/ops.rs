//! One op.

use std::ops::Range;

use hashbrown::HashMap;
use isopass_ir::def::Traits;
use isopass_ir::limits::{MAX_BODY_ENTITIES, MAX_RESULTS};
use isopass_ir::text::read_keyword_argument;
use isopass_ir::{Attr, Block, Context, Ident, Op, OpParts, OpSpec, Type, UNREALIZED_CAST, Use, Value};

use super::Tables;
use super::bodies::Waiting;
use super::cursor::{Cursor, Outcome};
use super::names::Name;
use super::regions::BodyReader;
use crate::format::{has, section, since};

/// The parts that tie an op to its surroundings.
const TIES: u8 = has::RESULTS | has::OPERANDS | has::SUCCESSORS | has::USE_ORDERS;

/// What a thread keeps from one op to the next.
#[derive(Default)]
pub(super) struct Scratch {
    results: Vec<Type>,
    operands: Vec<Value>,
    successors: Vec<Block>,
    /// The numbers of the operands that come before their values, and the places of those.
    early: Vec<(usize, usize)>,
    /// What each pair of an entry of properties and a dictionary comes to for an op's name.
    known: HashMap<Key, Attributes>,
    slots: Vec<Option<Attr>>,
}

/// The indices of a name, of properties and of a dictionary. The last two are one higher, or zero for none.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Key {
    name: usize,
    properties: u64,
    dictionary: u64,
}

#[derive(Clone)]
struct Attributes {
    /// In [`Scratch::slots`].
    props: Range<usize>,
    discardable: Option<Attr>,
}

/// The start of an op, with nothing looked up yet.
#[derive(Clone, Copy)]
pub(super) struct Head<'a> {
    key: Key,
    parts: u8,
    loc: u64,
    /// Where it ends.
    end: Cursor<'a>,
}

impl<'a> Head<'a> {
    #[inline(always)]
    fn read(cursor: &mut Cursor<'a>, names: usize) -> Outcome<Self> {
        let name = cursor.number()?;
        let (name, parts, loc) =
            (cursor.check_index(name, names, "op name")?, cursor.byte()?, cursor.number()?);
        let mut optional =
            |part| if parts & part == 0 { Ok(0) } else { cursor.number().map(|it| it.saturating_add(1)) };
        let (dictionary, properties) = (optional(has::ATTRS)?, optional(has::PROPERTIES)?);
        Ok(Self { key: Key { name, properties, dictionary }, parts, loc, end: *cursor })
    }

    /// The op as the root of a body.
    pub(super) fn spec(&self, tables: &Tables<'a>, scratch: &mut Scratch) -> Outcome<OpSpec> {
        let loc = tables.values.decoder(self.end).loc_at(self.loc)?;
        let (mut spec, attributes) =
            (OpSpec::new(tables.names[self.key.name].info.id(), loc), self.attributes(tables, scratch)?);
        spec.props.extend_from_slice(&scratch.slots[attributes.props]);
        let entries = attributes.discardable.and_then(|dictionary| tables.values.ctx.as_dict(dictionary));
        spec.attrs.extend_from_slice(entries.unwrap_or_default());
        Ok(spec)
    }

    #[inline(always)]
    fn attributes(&self, tables: &Tables<'a>, scratch: &mut Scratch) -> Outcome<Attributes> {
        if self.parts & (has::ATTRS | has::PROPERTIES) == 0 {
            return Ok(Attributes { props: 0..0, discardable: None });
        }
        match scratch.known.get(&self.key) {
            Some(known) => Ok(known.clone()),
            None => self.decode_attributes(tables, scratch),
        }
    }

    #[inline(never)]
    fn decode_attributes(&self, tables: &Tables<'a>, scratch: &mut Scratch) -> Outcome<Attributes> {
        let (ctx, name, start) = (tables.values.ctx, &tables.names[self.key.name], scratch.slots.len());
        let slot_count = if name.info.is_registered() { name.prop_names.len() } else { 1 };
        scratch.slots.resize(start + slot_count, None);
        let slots = &mut scratch.slots[start..];
        if let Some(index) = self.key.properties.checked_sub(1) {
            let index = self.end.check_index(index, tables.properties.len(), "entry of properties")?;
            tables.values.decoder(tables.properties[index]).properties(name, slots)?;
        }
        let mut discardable = None;
        if let Some(index) = self.key.dictionary.checked_sub(1) {
            let dictionary = tables.values.decoder(self.end).attr_at(index)?;
            let entries = ctx.as_dict(dictionary).ok_or_else(|| self.end.fault("expected a dictionary"))?;
            // Before the format had properties, they were stored among the other attributes.
            let mut others = entries.to_vec();
            others.retain(|&(key, value)| {
                // A native property may have a discardable attribute of its name beside it.
                let is_meant = |&slot: &usize| {
                    let prop = &name.info.props()[slot];
                    prop.native.is_none() || self.key.properties == 0 && prop.constraint.accepts(ctx, value)
                };
                slot_of(ctx, name, key).filter(is_meant).map(|slot| slots[slot] = Some(value)).is_none()
            });
            discardable = match others.len() {
                0 => None,
                count if count == entries.len() => Some(dictionary),
                _ => Some(ctx.dict_attr(&others)),
            };
        }
        let attributes = Attributes { props: start..start + slot_count, discardable };
        scratch.known.insert(self.key, attributes.clone());
        Ok(attributes)
    }
}

fn slot_of(ctx: &Context, name: &Name<'_>, key: Ident) -> Option<usize> {
    name.prop_names.iter().position(|&known| known == key).or_else(|| match ctx.bytes(key) {
        b"operand_segment_sizes" => name.info.prop_slot(b"operandSegmentSizes"),
        b"result_segment_sizes" => name.info.prop_slot(b"resultSegmentSizes"),
        _ => None,
    })
}

pub(super) fn symbol_name(ctx: &Context, spec: &OpSpec) -> Option<Ident> {
    const KEY: &str = "sym_name";
    let info = ctx.op_info(spec.name);
    let property = match info.is_registered() {
        true => info.prop_slot(KEY.as_bytes()).and_then(|slot| spec.prop(slot)),
        false => spec.prop(0).and_then(|props| ctx.find_entry(ctx.as_dict(props)?, KEY)),
    };
    ctx.as_string(property.or_else(|| ctx.find_entry(&spec.attrs, KEY))?)
}

impl<'a> BodyReader<'_, 'a> {
    #[inline]
    pub(super) fn op(&mut self, block: Block) -> Outcome<()> {
        self.check_limit(self.body.op_slots(), (MAX_BODY_ENTITIES, "ops"))?;
        let head = Head::read(&mut self.input.cursor, self.tables.names.len())?;
        let info = self.tables.names[head.key.name].info;
        if head.parts & (TIES | has::REGIONS) == has::REGIONS && self.leave_to_job(block, &head)? {
            return Ok(());
        }
        let (loc, attributes) = (self.input.loc_at(head.loc)?, head.attributes(self.tables, self.scratch)?);
        self.read_ties(head.parts)?;
        if head.parts & has::SUCCESSORS != 0 && !info.might_have(Traits::TERMINATOR) {
            return Err(head.end.fault("only a terminator has successors"));
        }
        if head.parts & !has::USE_ORDERS == has::ATTRS | has::RESULTS
            && info.is(UNREALIZED_CAST)
            && let Some(argument) = self.keyword_argument(block, &head)?
        {
            self.define(argument)?;
            return if head.parts & has::USE_ORDERS == 0 { Ok(()) } else { self.read_use_orders(1) };
        }
        let Scratch { results, operands, successors, slots, early, .. } = &mut *self.scratch;
        let (name, props, attrs) = (info.id(), &slots[attributes.props], attributes.discardable);
        let op =
            self.body.append_new(block, &OpParts { name, loc, operands, results, props, attrs, successors });
        if !early.is_empty() {
            self.early_uses.extend(early.drain(..).map(|(index, place)| (Use { op, index }, place)));
        }
        self.body.results(op).try_for_each(|result| self.define(result))?;
        if head.parts & has::USE_ORDERS != 0 {
            self.read_use_orders(self.scratch.results.len())?;
        }
        if head.parts & has::REGIONS == 0 { Ok(()) } else { self.inline_regions(op) }
    }

    /// Reads the types of the results, the operands and the successors into the scratch lists.
    #[inline(always)]
    fn read_ties(&mut self, parts: u8) -> Outcome<()> {
        self.scratch.results.clear();
        self.scratch.operands.clear();
        self.scratch.successors.clear();
        // The op before may have been another job's, and failed halfway.
        self.scratch.early.clear();
        if parts & has::RESULTS != 0 {
            let count = self.input.cursor.count()?;
            self.check_limit(count, (MAX_RESULTS, "results"))?;
            for _ in 0..count {
                self.scratch.results.push(self.input.ty()?);
            }
        }
        if parts & has::OPERANDS != 0 {
            for number in 0..self.input.cursor.count()? {
                let (index, visible) = (self.input.cursor.number()?, self.values.len() - self.first_visible);
                let place = self.first_visible + self.input.cursor.check_index(index, visible, "value")?;
                let value = self.values[place].unwrap_or_else(|| {
                    self.scratch.early.push((number, place));
                    self.stand_in()
                });
                self.scratch.operands.push(value);
            }
        }
        if parts & has::SUCCESSORS != 0 {
            for _ in 0..self.input.cursor.count()? {
                self.scratch.successors.push(*self.input.cursor.entry(&self.blocks, "block")?);
            }
        }
        Ok(())
    }

    #[cold]
    fn keyword_argument(&mut self, block: Block, head: &Head<'a>) -> Outcome<Option<Value>> {
        let mut spec = head.spec(self.tables, self.scratch)?;
        spec.results.extend_from_slice(&self.scratch.results);
        Ok(read_keyword_argument(&mut self.body, block, &spec))
    }

    /// Skips the rest of an op, if it gets a body of its own and its regions have a section.
    #[inline(never)]
    fn leave_to_job(&mut self, block: Block, head: &Head<'a>) -> Outcome<bool> {
        let (mut cursor, info) = (self.input.cursor, self.tables.names[head.key.name].info);
        let (count, is_isolated) = cursor.flagged()?;
        let gets_body = match info.is_registered() {
            true => info.traits().contains(Traits::ISOLATED),
            false => symbol_name(self.input.ctx, &head.spec(self.tables, self.scratch)?).is_some(),
        };
        if !(gets_body && is_isolated && count > 0 && self.version() >= since::REGION_SECTIONS) {
            return Ok(false);
        }
        let contents = cursor.section_with(section::OPS)?;
        let (regions, stub) = (contents.fit(count)?, self.body.append_stub(block, info.id()));
        self.waiting.push(Waiting { stub, head: *head, regions, contents, depth: self.depth });
        self.input.cursor = cursor;
        Ok(true)
    }

    #[inline(never)]
    fn inline_regions(&mut self, op: Op) -> Outcome<()> {
        // A writer calls any op isolated that happens to use no outer value.
        let (count, is_isolated) = self.input.cursor.flagged()?;
        let (count, first_visible) = (self.input.cursor.fit(count)?, self.first_visible);
        if is_isolated {
            self.first_visible = self.values.len();
        }
        if is_isolated && self.version() >= since::REGION_SECTIONS {
            let contents = self.input.cursor.section_with(section::OPS)?;
            let behind = std::mem::replace(&mut self.input.cursor, contents);
            self.regions(op, count)?;
            std::mem::replace(&mut self.input.cursor, behind).finish("the regions of an op")?;
        } else {
            self.regions(op, count)?;
        }
        self.first_visible = first_visible;
        self.inlined.extend(self.body.can_isolate(op).then_some(op));
        Ok(())
    }
}
