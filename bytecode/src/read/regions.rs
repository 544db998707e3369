//! Regions, blocks, and the numbers of values.
//!
//! A region says how many values its own blocks define, and those are numbered in order, behind the values of the
//! regions around it. An isolated op starts again at zero. So the values that are in scope form a stack.

use isopass_ir::limits::{MAX_BLOCKS, MAX_BODY_ENTITIES, MAX_NESTING, MAX_RESULTS, with_stack};
use isopass_ir::{Block, Body, Loc, Op, OpSpec, Region, Type, UNREALIZED_CAST, Use, Value};

use super::Tables;
use super::bodies::{Outline, Waiting};
use super::cursor::{Cursor, Outcome};
use super::ops::Scratch;
use super::use_orders::UseOrder;
use super::values::Decoder;
use crate::format::since;

pub(super) struct BodyReader<'r, 'a> {
    pub(super) tables: &'r Tables<'a>,
    pub(super) scratch: &'r mut Scratch,
    pub(super) input: Decoder<'r, 'a>,
    pub(super) body: Box<Body>,
    /// The values of the open regions. One that is not defined yet is `None`.
    pub(super) values: Vec<Option<Value>>,
    /// Where those of the nearest isolated op start.
    pub(super) first_visible: usize,
    /// The place of the next value that the innermost region defines.
    next_value: usize,
    /// The blocks of the innermost region.
    pub(super) blocks: Vec<Block>,
    /// Uses that came before their value, each with that value's place.
    pub(super) early_uses: Vec<(Use, usize)>,
    /// What those uses name for now.
    stand_in: Option<Value>,
    pub(super) use_orders: Vec<UseOrder<'a>>,
    pub(super) waiting: Vec<Waiting<'a>>,
    pub(super) inlined: Vec<Op>,
    pub(super) depth: usize,
    /// How many more regions, blocks and values may be announced. Each takes a byte of its own.
    room: u64,
}

impl<'r, 'a> BodyReader<'r, 'a> {
    pub(super) fn new(
        tables: &'r Tables<'a>,
        scratch: &'r mut Scratch,
        body: Box<Body>,
        cursor: Cursor<'a>,
        depth: usize,
    ) -> Self {
        Self {
            tables,
            scratch,
            input: tables.values.decoder(cursor),
            body,
            values: Vec::new(),
            first_visible: 0,
            next_value: 0,
            blocks: Vec::new(),
            early_uses: Vec::new(),
            stand_in: None,
            use_orders: Vec::new(),
            waiting: Vec::new(),
            inlined: Vec::new(),
            depth,
            room: cursor.rest().len() as u64,
        }
    }

    /// Reads the one block that holds a file's outermost ops.
    pub(super) fn top_level(mut self) -> Outcome<Outline<'a>> {
        let block = self.body.add_block(self.body.region(self.body.root(), 0));
        self.block(block)?;
        self.finish()
    }

    pub(super) fn root_regions(mut self, count: usize) -> Outcome<Outline<'a>> {
        self.regions(self.body.root(), count)?;
        self.finish()
    }

    fn finish(mut self) -> Outcome<Outline<'a>> {
        self.input.cursor.finish("the ops")?;
        self.restore_use_orders()?;
        if let Some(op) = self.stand_in.and_then(|value| self.body.defining_op(value)) {
            self.body.erase(op).map_err(|error| self.input.fault(error))?;
        }
        Ok(Outline { body: self.body, waiting: self.waiting, inlined: self.inlined })
    }

    pub(super) fn version(&self) -> u64 {
        self.tables.values.file.version
    }

    /// Checks a count of things that are made before they are read, and of which the body has `present` already.
    fn announced(&mut self, count: u64, present: usize, (limit, what): (usize, &str)) -> Outcome<usize> {
        let too_many = || self.input.fault(format_args!("{count} {what} cannot fit; the file is corrupt"));
        self.room = self.room.checked_sub(count).ok_or_else(too_many)?;
        self.check_limit(present + count as usize, (limit, what)).map(|()| count as usize)
    }

    #[inline(always)]
    pub(super) fn check_limit(&self, count: usize, (limit, what): (usize, &str)) -> Outcome<()> {
        if count > limit {
            return Err(self
                .input
                .fault(format_args!("there are more {what} here than the limit of {limit}")));
        }
        Ok(())
    }

    pub(super) fn regions(&mut self, op: Op, count: usize) -> Outcome<()> {
        self.announced(count as u64, self.body.region_slots(), (MAX_BODY_ENTITIES, "regions"))?;
        if self.depth > MAX_NESTING {
            return Err(self
                .input
                .fault(format_args!("this nests deeper than the limit of {MAX_NESTING} levels")));
        }
        self.depth += 1;
        for _ in 0..count {
            let region = self.body.add_region(op);
            with_stack(|| self.region(region))?;
        }
        self.depth -= 1;
        Ok(())
    }

    fn region(&mut self, region: Region) -> Outcome<()> {
        let block_count = self.input.cursor.number()?;
        if self.announced(block_count, self.body.block_slots(), (MAX_BLOCKS, "blocks"))? == 0 {
            return Ok(());
        }
        let value_count = self.input.cursor.number()?;
        let value_count =
            self.announced(value_count, self.body.value_slots(), (MAX_BODY_ENTITIES, "values"))?;
        let blocks = (0..block_count).map(|_| self.body.add_block(region)).collect();
        let (first_value, first_early) = (self.values.len(), self.early_uses.len());
        self.values.resize(first_value + value_count, None);
        let outer = (
            std::mem::replace(&mut self.blocks, blocks),
            std::mem::replace(&mut self.next_value, first_value),
        );
        (0..self.blocks.len()).try_for_each(|number| self.block(self.blocks[number]))?;
        if self.next_value != self.values.len() {
            return Err(self.input.fault("a region defines fewer values than it says"));
        }
        if self.early_uses.len() > first_early {
            self.resolve_early_uses(first_early, first_value);
        }
        self.values.truncate(first_value);
        (self.blocks, self.next_value) = outer;
        Ok(())
    }

    fn block(&mut self, block: Block) -> Outcome<()> {
        let (ops, has_arguments) = self.input.cursor.flagged()?;
        if has_arguments {
            self.arguments(block)?;
        }
        (0..ops).try_for_each(|_| self.op(block))
    }

    fn arguments(&mut self, block: Block) -> Outcome<()> {
        let count = self.input.cursor.count()?;
        self.check_limit(count, (MAX_RESULTS, "arguments"))?;
        for _ in 0..count {
            let (index, has_loc) = match self.version() >= since::OPTIONAL_ARGUMENT_LOCATIONS {
                true => self.input.cursor.flagged()?,
                false => (self.input.cursor.number()?, true),
            };
            let (ty, loc) =
                (self.input.type_at(index)?, if has_loc { self.input.loc()? } else { Loc::UNKNOWN });
            let argument = self.body.add_arg(block, ty, loc);
            self.define(argument)?;
        }
        if self.version() >= since::USE_ORDERS && self.input.cursor.byte()? != 0 {
            self.read_use_orders(count)?;
        }
        Ok(())
    }

    #[inline(always)]
    pub(super) fn define(&mut self, value: Value) -> Outcome<()> {
        let Some(slot) = self.values.get_mut(self.next_value) else {
            return Err(self.input.fault("a region defines more values than it says"));
        };
        (*slot, self.next_value) = (Some(value), self.next_value + 1);
        Ok(())
    }

    /// The `count` values that were defined last.
    pub(super) fn newest_values(&self, count: usize) -> &[Option<Value>] {
        &self.values[self.next_value - count..self.next_value]
    }

    /// A value that nothing in the IR defines.
    #[cold]
    pub(super) fn stand_in(&mut self) -> Value {
        *self.stand_in.get_or_insert_with(|| {
            let mut spec = OpSpec::new(self.input.ctx.op_of(UNREALIZED_CAST), Loc::UNKNOWN);
            spec.results.push(Type::NONE);
            let op = self.body.create(&spec);
            self.body.result(op, 0)
        })
    }

    /// Gives the values from the place `first_value` on their early uses, which are among those from `first_use` on.
    fn resolve_early_uses(&mut self, first_use: usize, first_value: usize) {
        let mut resolved = Vec::new();
        for (Use { op, index }, place) in
            self.early_uses.extract_if(first_use.., |early| early.1 >= first_value)
        {
            self.values[place].inspect(|&value| self.body.set_operand(op, index, value));
            resolved.push(place);
        }
        resolved.sort_unstable();
        resolved.dedup();
        self.use_orders
            .extend(resolved.into_iter().filter_map(|place| self.values[place]).map(UseOrder::Usual));
    }
}
