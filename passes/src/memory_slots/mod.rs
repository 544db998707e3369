//! mem2reg turns memory that never escapes into values, and sroa splits it so that more of it can be.
//!
//! Both ask the interfaces [`SlotAllocation`] and [`SlotUser`](isopass_ir::SlotUser).

mod promote;
mod split;

use isopass_ir::def::Traits;
use isopass_ir::{Body, NamedAttr, Op, Rewriter, SlotAllocation, SlotScope, Use, WalkOrder};
use isopass_runtime::{PassCx, PassDef, PassOption, Statistic};

use crate::tags;

const REGION_SIMPLIFY: PassOption<bool> =
    PassOption::new("region-simplify", "true", "Has no effect, as in mlir-opt: no block is ever changed");
const PROMOTED: Statistic = Statistic::new("promoted slots", "Allocations that became values");
const ARGUMENTS: Statistic = Statistic::new("new block args", "Block arguments that were added");
const SPLIT: Statistic = Statistic::new("destructured slots", "Allocations that were split");

pub(crate) fn mem2reg_pass() -> PassDef {
    let pass = PassDef::new("mem2reg", "Turns stack memory that never escapes into values", |setup| {
        setup.get(&REGION_SIMPLIFY)?;
        Ok(|cx: &mut PassCx<'_>| {
            let (slots, attrs) = (allocations(cx), table_attrs(cx));
            let (task, body) = cx.split();
            let counts = promote::promote_all(task, body, &slots, &SlotScope::new(&attrs));
            cx.count(PROMOTED, counts.slots);
            cx.count(ARGUMENTS, counts.arguments);
            Ok(())
        })
    });
    let pass = pass.with_class_name("Mem2Reg").with_option(&REGION_SIMPLIFY).with_tags([tags::PROMOTE_SLOTS]);
    pass.with_statistic(PROMOTED).with_statistic(ARGUMENTS).optional().body_local().reading_outer_symbols()
}

pub(crate) fn sroa_pass() -> PassDef {
    let pass =
        PassDef::from_fn("sroa", "Splits aggregates on the stack into the parts that are used", |cx| {
            let (slots, attrs) = (allocations(cx), table_attrs(cx));
            let (task, body) = cx.split();
            let count = split::split_all(task, body, &slots, &SlotScope::new(&attrs));
            cx.count(SPLIT, count);
            Ok(())
        });
    let pass = pass.with_class_name("SROA").with_tags([tags::SPLIT_SLOT]).with_statistic(SPLIT);
    pass.optional().body_local().reading_outer_symbols()
}

/// The allocations under the anchor, but for those in graph regions, whose ops run in no known order.
fn allocations(cx: &PassCx<'_>) -> Vec<Op> {
    let (body, anchor) = (cx.body(), cx.anchor());
    let is_ordered = |op| body.region_of(op).is_some_and(|region| !body.is_graph_region(region));
    let ops = body.walk(anchor, WalkOrder::Pre);
    ops.filter(|&op| allocation(body, op).is_some() && op != anchor && is_ordered(op)).collect()
}

#[inline]
fn allocation(body: &Body, op: Op) -> Option<SlotAllocation> {
    body.info(op).interface().copied()
}

fn table_attrs(cx: &PassCx<'_>) -> Vec<NamedAttr> {
    let body = cx.body();
    let table = body.ancestors(cx.anchor()).find(|&op| body.has_traits(op, Traits::SYMBOL_TABLE));
    let attrs = table.map(|table| body.discardable_attrs(table));
    attrs.or_else(|| Some(cx.outer_symbols()?.table_attrs())).unwrap_or_default().to_vec()
}

/// The users of a slot that do not touch its memory.
#[derive(Default)]
struct Bystanders {
    markers: Vec<Op>,
    mentions: Vec<Use>,
    /// The ops that derive an address, each behind the one that it derives it from.
    aliases: Vec<Op>,
}

impl Bystanders {
    fn clear(&mut self) {
        self.markers.clear();
        self.mentions.clear();
        self.aliases.clear();
    }

    /// Erases them and the slot, which must have no other users left.
    fn erase_with(&self, body: &mut Body, slot: Op, hooks: SlotAllocation) {
        for &Use { op, index } in &self.mentions {
            let ty = body.ty(body.operand(op, index));
            let undefined = (hooks.undefined)(&mut Rewriter::before(body, op), ty);
            body.set_operand(op, index, undefined);
        }
        for &op in self.markers.iter().chain(self.aliases.iter().rev()).chain([&slot]) {
            // A marker with two operands is listed twice.
            if body.has_op(op) {
                body.erase(op).expect("its users are gone");
            }
        }
    }
}
