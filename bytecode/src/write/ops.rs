//! Drafting ops, regions and blocks.

use std::cmp::Reverse;

use isopass_ir::def::OpInfo;
use isopass_ir::limits::with_stack;
use isopass_ir::text::keyword_argument_spec;
use isopass_ir::{
    Attr, Block, Body, Diagnostic, Loc, NamedAttr, Op, Region, Use, Value, WalkOrder, is_upstream_dialect,
};
use smallvec::SmallVec;

use super::draft::{Draft, Kind};
use crate::format::{has, since};

/// The rank of an op that is in no block.
const DETACHED: u32 = u32::MAX;

pub(super) fn draft(bodies: &[&Body], version: u64) -> Result<Draft, Diagnostic> {
    let mut drafter = Drafter {
        body: bodies[0],
        version,
        draft: Draft::for_ops(bodies.iter().map(|body| body.op_slots()).sum()),
        scope: Vec::new(),
        value_numbers: Vec::new(),
        block_numbers: Vec::new(),
        ranks: Vec::new(),
    };
    bodies.iter().try_for_each(|body| drafter.body(body)).map(|()| drafter.draft)
}

struct Drafter<'b> {
    body: &'b Body,
    version: u64,
    draft: Draft,
    /// The values of the open regions, by their number.
    scope: Vec<Value>,
    // These are by the index of a handle.
    value_numbers: Vec<u32>,
    block_numbers: Vec<u32>,
    /// The place of each op in the file.
    ranks: Vec<u32>,
}

/// The number of a value among its op's results or its block's arguments, and the order of its uses.
type UseOrders = SmallVec<[(usize, Vec<usize>); 1]>;

impl<'b> Drafter<'b> {
    fn body(&mut self, body: &'b Body) -> Result<(), Diagnostic> {
        self.body = body;
        self.value_numbers.resize(body.value_slots(), 0);
        self.block_numbers.resize(body.block_slots(), 0);
        self.ranks.clear();
        self.ranks.resize(body.op_slots(), DETACHED);
        body.walk(body.root(), WalkOrder::Pre).zip(0..).for_each(|(op, rank)| self.ranks[op.index()] = rank);
        self.op(body.root())?;
        self.draft.push(Kind::EndOfBody, 0);
        Ok(())
    }

    fn op(&mut self, op: Op) -> Result<(), Diagnostic> {
        let body = self.body;
        if body.nested(op).is_some() {
            self.draft.push(Kind::Hole, 0);
            return Ok(());
        }
        let (info, results, operands) = (body.info(op), body.results(op), body.operands(op));
        let (successors, regions) = (body.successors(op), body.regions(op));
        let (dictionary, has_properties) = self.attributes(op, info)?;
        let use_orders = self.use_orders(results.clone());
        let parts = [
            (has::ATTRS, dictionary.is_some()),
            (has::PROPERTIES, has_properties),
            (has::RESULTS, !results.is_empty()),
            (has::OPERANDS, !operands.is_empty()),
            (has::SUCCESSORS, !successors.is_empty()),
            (has::USE_ORDERS, !use_orders.is_empty()),
            (has::REGIONS, !regions.is_empty()),
        ];
        self.draft.name(info.id());
        self.draft.push(
            Kind::Byte,
            parts.iter().fold(0, |all, &(bit, is_set)| all | (bit * u8::from(is_set))).into(),
        );
        self.draft.loc(body.ctx(), body.loc(op));
        dictionary.into_iter().for_each(|dictionary| self.draft.dictionary(dictionary));
        if has_properties {
            self.draft.properties(body, op, info.id());
        }
        if !results.is_empty() {
            self.draft.number(results.len());
            results.clone().for_each(|result| self.draft.ty(body.ty(result)));
        }
        if !operands.is_empty() {
            self.draft.number(operands.len());
            for value in operands {
                let number = self.value_numbers[value.index()] as usize;
                if self.scope.get(number) != Some(&value) {
                    return Err(body.op_error(op, "uses a value that is defined in no region around it"));
                }
                self.draft.number(number);
            }
        }
        if !successors.is_empty() {
            self.draft.number(successors.len());
            for block in successors {
                if body.block_region(block) != body.region_of(op) {
                    return Err(body.op_error(op, "branches to a block of another region"));
                }
                self.draft.number(self.block_numbers[block.index()] as usize);
            }
        }
        if !use_orders.is_empty() {
            self.write_use_orders(use_orders, results.len());
        }
        if regions.is_empty() { Ok(()) } else { self.regions(op, regions) }
    }

    /// The dictionary to store, and whether properties follow it.
    #[inline(always)]
    fn attributes(&self, op: Op, info: &OpInfo) -> Result<(Option<Attr>, bool), Diagnostic> {
        let (body, is_registered) = (self.body, info.is_registered());
        let has_properties =
            if is_registered { !info.props().is_empty() } else { body.prop(op, 0).is_some() };
        // A reader that knows an op takes its properties to be in the op's own encoding, whatever the file says. But
        // it also finds them among the other attributes.
        let is_known_upstream =
            || info.dialect_name() != "test" && is_upstream_dialect(info.dialect_name().as_bytes());
        if has_properties && (self.version < since::PROPERTIES || (!is_registered && is_known_upstream())) {
            return self.all_attributes(op).map(|dictionary| (dictionary, false));
        }
        Ok((body.discardable_dict(op), has_properties))
    }

    /// One dictionary of the properties and the discardable attributes.
    #[inline(never)]
    fn all_attributes(&self, op: Op) -> Result<Option<Attr>, Diagnostic> {
        let (body, ctx, info) = (self.body, self.body.ctx(), self.body.info(op));
        let mut entries: Vec<NamedAttr> = body.discardable_attrs(op).to_vec();
        for (slot, value) in body.props(op).enumerate().filter_map(|(slot, value)| Some((slot, value?))) {
            let Some(prop) = info.props().get(slot) else {
                let unnamed =
                    || body.op_error(op, "has properties that are no dictionary, and cannot be stored so");
                entries.extend_from_slice(ctx.as_dict(value).ok_or_else(unnamed)?);
                continue;
            };
            // MLIR would keep a native property as a discardable attribute, so it is stored only if it must be.
            let is_default = || prop.default.as_deref() == Some(&ctx.attr_to_string(value));
            if prop.native.is_none() || !is_default() {
                entries.push((ctx.ident(&*prop.name), value));
            }
        }
        let dictionary = ctx.dict_attr(&entries);
        if ctx.as_dict(dictionary).is_some_and(|kept| kept.len() < entries.len()) {
            return Err(
                body.op_error(op, "has a property and an attribute of one name, and cannot be stored so")
            );
        }
        Ok((!entries.is_empty()).then_some(dictionary))
    }

    #[inline(never)]
    fn regions(&mut self, op: Op, regions: &[Region]) -> Result<(), Diagnostic> {
        let is_root = op == self.body.root();
        self.draft.flagged(regions.len(), is_root);
        if is_root && self.version >= since::REGION_SECTIONS {
            self.draft.push(Kind::Contents, 0);
        }
        with_stack(|| regions.iter().try_for_each(|&region| self.region(region)))
    }

    fn region(&mut self, region: Region) -> Result<(), Diagnostic> {
        let (body, first_value) = (self.body, self.scope.len());
        let mut block_count = 0;
        for block in body.blocks(region) {
            self.block_numbers[block.index()] = block_count;
            block_count += 1;
            let mut number = |value: Value| {
                self.value_numbers[value.index()] = self.scope.len() as u32;
                self.scope.push(value);
            };
            body.args(block).iter().copied().for_each(&mut number);
            body.keyword_args(block).for_each(|(_, value)| number(value));
            body.ops(block).for_each(|op| body.results(op).for_each(&mut number));
        }
        self.draft.number(block_count as usize);
        if block_count > 0 {
            self.draft.number(self.scope.len() - first_value);
        }
        body.blocks(region).try_for_each(|block| self.block(block))?;
        self.scope.truncate(first_value);
        Ok(())
    }

    fn block(&mut self, block: Block) -> Result<(), Diagnostic> {
        let (body, ctx, arguments) = (self.body, self.body.ctx(), self.body.args(block));
        self.draft.flagged(body.keyword_args(block).len() + body.block_len(block), !arguments.is_empty());
        if !arguments.is_empty() {
            self.arguments(arguments);
        }
        for (name, value) in body.keyword_args(block) {
            let spec = keyword_argument_spec(body, name, value);
            self.draft.name(spec.name);
            self.draft.push(Kind::Byte, (has::ATTRS | has::RESULTS).into());
            self.draft.loc(ctx, spec.loc);
            self.draft.dictionary(ctx.dict_attr(&spec.attrs));
            self.draft.number(1);
            self.draft.ty(body.ty(value));
        }
        body.ops(block).try_for_each(|op| self.op(op))
    }

    fn arguments(&mut self, arguments: &[Value]) {
        self.draft.number(arguments.len());
        for &argument in arguments {
            let (ty, loc) = (self.body.ty(argument), self.body.value_loc(argument));
            let may_omit = self.version >= since::OPTIONAL_ARGUMENT_LOCATIONS;
            if may_omit {
                self.draft.flagged_type(ty, loc != Loc::UNKNOWN)
            } else {
                self.draft.ty(ty)
            }
            if !may_omit || loc != Loc::UNKNOWN {
                self.draft.loc(self.body.ctx(), loc);
            }
        }
        if self.version >= since::USE_ORDERS {
            let use_orders = self.use_orders(arguments.iter().copied());
            self.draft.push(Kind::Byte, if use_orders.is_empty() { 0 } else { has::USE_ORDERS.into() });
            if !use_orders.is_empty() {
                self.write_use_orders(use_orders, arguments.len());
            }
        }
    }
}

/// The orders of uses, which the reader's `use_orders` explains.
impl Drafter<'_> {
    /// Those that are not the usual one.
    #[inline(always)]
    fn use_orders(&self, values: impl Iterator<Item = Value>) -> UseOrders {
        let mut orders = UseOrders::new();
        for (number, value) in values.enumerate() {
            let is_usual = || self.places_in_file(value).is_sorted_by(|earlier, later| earlier > later);
            if !self.body.has_one_use(value) && self.version >= since::USE_ORDERS && !is_usual() {
                let mut uses: Vec<_> = self.places_in_file(value).enumerate().collect();
                uses.sort_unstable_by_key(|&(_, place_in_file)| Reverse(place_in_file));
                orders.push((number, uses.into_iter().map(|(place_in_list, _)| place_in_list).collect()));
            }
        }
        orders
    }

    #[inline(always)]
    fn places_in_file(&self, value: Value) -> impl Iterator<Item = (u32, usize)> {
        let places = self.body.uses(value).map(|Use { op, index }| (self.ranks[op.index()], index));
        places.filter(|&(rank, _)| rank != DETACHED)
    }

    #[inline(never)]
    fn write_use_orders(&mut self, orders: UseOrders, value_count: usize) {
        if value_count > 1 {
            self.draft.number(orders.len());
        }
        for (number, places) in orders {
            if value_count > 1 {
                self.draft.number(number);
            }
            self.draft.flagged(places.len(), false);
            places.into_iter().for_each(|place| self.draft.number(place));
        }
    }
}
