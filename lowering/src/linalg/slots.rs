//! Editing the operands of a `linalg.generic` together with their maps and the payload's arguments.

use isopass_dialects::linalg::{self, Generic, InsOuts, Structured, operand_shape};
use isopass_ir::{AffineMap, Attr, Block, Body, Context, Op, Rewriter, Type, Value};
use smallvec::SmallVec;

/// One operand of a `generic`.
#[derive(Clone, Copy)]
pub(super) struct Slot {
    pub(super) operand: Value,
    pub(super) map: Attr,
    /// What stands for its element in the payload.
    pub(super) element: Value,
}

pub(super) type Slots = SmallVec<[Slot; 8]>;

impl Slot {
    pub(super) fn map(self, ctx: &Context) -> &AffineMap {
        ctx.as_affine_map(self.map).expect("a verified op has a map for each operand")
    }
}

/// The inputs and the inits that a `generic` has, or is to get.
#[derive(Clone)]
pub(super) struct Signature {
    pub(super) inputs: Slots,
    pub(super) inits: Slots,
    pub(super) loops: usize,
}

impl Signature {
    pub(super) fn of(body: &Body, generic: Op) -> Self {
        let (this, view) = (Structured::new(body, generic), Generic::new(body, generic));
        let maps = body.ctx().as_array(view.indexing_maps()).unwrap_or_default();
        let mut slots = (this.operands().zip(maps).zip(body.args(this.payload())))
            .map(|((operand, &map), &element)| Slot { operand, map, element });
        let inputs = slots.by_ref().take(this.init_numbers().start).collect();
        Self { inputs, inits: slots.collect(), loops: view.iterator_types().len() }
    }

    pub(super) fn slots(&self) -> impl Iterator<Item = Slot> {
        self.inputs.iter().chain(&self.inits).copied()
    }

    /// Whether an op with these operands would verify. Above all, each loop needs an operand that gives its size.
    pub(super) fn is_valid(&self, body: &Body) -> bool {
        let ctx = body.ctx();
        let maps: SmallVec<[_; 8]> = self.slots().map(|slot| slot.map(ctx)).collect();
        let shapes: SmallVec<[_; 8]> =
            self.slots().map(|slot| operand_shape(ctx, body.ty(slot.operand))).collect();
        self.slots().any(|slot| body.ty(slot.operand) != body.ty(slot.element))
            && linalg::sizes_fit(&maps, self.loops, &shapes)
    }

    /// Gives these operands to a `generic` whose results suit the inits. The uses of each slot's element go to the
    /// payload's argument for that slot. The other arguments must be unused.
    pub(super) fn install(&self, rewriter: &mut Rewriter<'_>, generic: Op) {
        let payload = Structured::new(rewriter, generic).payload();
        self.arrange_arguments(rewriter, payload);
        for (group, slots) in [(InsOuts::INPUTS, &self.inputs), (InsOuts::OUTPUTS, &self.inits)] {
            let operands: SmallVec<[Value; 8]> = slots.iter().map(|slot| slot.operand).collect();
            if !rewriter.operand_group(generic, group).eq(operands.iter().copied()) {
                rewriter.set_operand_group(generic, group, &operands);
            }
        }
        let maps: SmallVec<[Attr; 8]> = self.slots().map(|slot| slot.map).collect();
        let maps = rewriter.ctx().array_attr(&maps);
        rewriter.set_prop(generic, Generic::INDEXING_MAPS, Some(maps));
    }

    /// Arguments can only be appended, so all after the first one that is out of order are made anew.
    fn arrange_arguments(&self, rewriter: &mut Rewriter<'_>, payload: Block) {
        let mut is_kept = SmallVec::<[bool; 16]>::new();
        let mut slots = self.slots().peekable();
        for &argument in rewriter.args(payload) {
            is_kept.push(slots.next_if(|slot| slot.element == argument).is_some());
        }
        for slot in slots {
            let (ty, loc) = (rewriter.ty(slot.element), rewriter.value_loc(slot.element));
            let argument = rewriter.add_arg(payload, ty, loc);
            rewriter.replace_uses(slot.element, argument);
        }
        rewriter.drop_args(payload, |number| is_kept.get(number) == Some(&false));
    }
}

/// The `linalg.index` ops of a structured op, with the loop that each counts.
pub(super) fn counters(body: &Body, op: Op) -> SmallVec<[(Op, usize); 4]> {
    let payload = body.ops(Structured::new(body, op).payload());
    payload.filter_map(|inner| Some((inner, linalg::Index::of(body, inner)?.dim() as usize))).collect()
}

/// Builds the counter of a loop.
pub(super) fn counter(rewriter: &mut Rewriter<'_>, position: usize) -> Value {
    linalg::Index::build(rewriter, position as i64).result(Type::INDEX).value()
}

/// Gives a result another type. Its users get what `restore` makes of it, which has the old type.
pub(super) fn retype_result(
    rewriter: &mut Rewriter<'_>,
    result: Value,
    ty: Type,
    restore: impl FnOnce(&mut Rewriter<'_>) -> Value,
) {
    if rewriter.ty(result) == ty {
        return;
    }
    let uses: SmallVec<[_; 4]> = rewriter.uses(result).collect();
    rewriter.set_type(result, ty);
    let as_before = restore(rewriter);
    uses.iter().rev().for_each(|used| rewriter.set_operand(used.op, used.index, as_before));
}
