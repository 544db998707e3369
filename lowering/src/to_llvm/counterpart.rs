//! Ops that become one `llvm` op with the same operands.

use std::sync::OnceLock;

use isopass_dialects::{arith, llvm};
use isopass_ir::def::{OpInfo, OpKey, OpName};
use isopass_ir::{Attr, Body, Context, FromProp, MatchResult, Op, OpSpec, Rewriter, Type, Value};
use isopass_passes::conversion::{ConversionPattern, Converter, Values};

use super::LlvmTypes;
use super::elementwise::{by_rows, ensure_computable, has_rows};

/// How the value of a property is carried over.
#[derive(Clone, Copy)]
enum Carry {
    AsItIs,
    /// An enumeration whose cases have the same numbers in both dialects.
    Number,
    /// The same for flags, which the new op lacks by default.
    Flags,
    FastMath,
}

/// The properties that change their name or their kind of attribute. Others go to the property of their own name.
const TRANSLATED: [(&str, &str, Carry); 3] = [
    ("fastmath", "fastmathFlags", Carry::FastMath),
    ("overflowFlags", "overflowFlags", Carry::Flags),
    ("pred", "predicate", Carry::Number),
];

/// The bit-counting intrinsics can be told to give poison for an edge case, which the `math` ops never do.
const ALWAYS_FALSE: [&str; 2] = ["is_zero_poison", "is_int_min_poison"];

/// The `llvm` op that stands for one kind of op of one context. It takes over that op's properties, such as flags and
/// predicates, and its discardable attributes.
pub struct Counterpart {
    key: OpKey,
    /// Made for the first op, so that a pass loads no dialect that its input lacks.
    plan: OnceLock<Plan>,
}

struct Plan {
    name: OpName,
    /// The old slot and the new.
    carried: Vec<(usize, usize, Carry)>,
    false_slots: Vec<usize>,
}

impl Plan {
    fn new(ctx: &Context, source: &OpInfo, key: OpKey) -> Self {
        let target = ctx.op_info(ctx.op_of(key));
        let slot_in = |info: &OpInfo, name: &str| info.prop_slot(name.as_bytes());
        let declared = source.props().iter().map(|prop| &*prop.name);
        let carried = declared.chain(["operandSegmentSizes"]).filter_map(|name| {
            let translated = TRANSLATED.into_iter().find(|&(old, ..)| old == name);
            let (_, new_name, carry) = translated.unwrap_or((name, name, Carry::AsItIs));
            Some((slot_in(source, name)?, slot_in(target, new_name)?, carry))
        });
        let false_slots = ALWAYS_FALSE.into_iter().filter_map(|name| slot_in(target, name)).collect();
        Self { name: target.id(), carried: carried.collect(), false_slots }
    }
}

impl Counterpart {
    /// The op of this name.
    pub fn new(key: OpKey) -> Self {
        Self { key, plan: OnceLock::new() }
    }

    /// The new op, without operands and results.
    #[inline]
    pub fn spec(&self, body: &Body, op: Op) -> OpSpec {
        let ctx = body.ctx();
        let plan = self.plan.get_or_init(|| Plan::new(ctx, body.info(op), self.key));
        let mut spec = OpSpec::new(plan.name, body.loc(op));
        for &(old_slot, slot, carry) in &plan.carried {
            let Some(value) = body.prop(op, old_slot) else { continue };
            let number = || u64::from_prop(ctx, value).unwrap_or_default();
            match carry {
                Carry::AsItIs => spec.set_prop(slot, value),
                Carry::Number => spec.set(ctx, slot, number()),
                Carry::Flags | Carry::FastMath if number() == 0 => {}
                Carry::Flags => spec.set(ctx, slot, number()),
                Carry::FastMath => spec.set(ctx, slot, fastmath_flags(number())),
            }
        }
        plan.false_slots.iter().for_each(|&slot| spec.set_prop(slot, Attr::FALSE));
        carry_attributes(body, op, &mut spec);
        spec
    }

    /// Turns the op into its counterpart in place.
    ///
    /// # Errors
    /// If one of its types cannot be converted.
    #[inline]
    pub fn redefine(&self, cx: &mut Converter<'_>, op: Op) -> MatchResult {
        let spec = self.spec(cx, op);
        cx.redefine_converted(op, &spec)
    }

    /// Like [`Self::redefine`], but if the first operand is a vector of several dimensions, each row gets an op.
    ///
    /// # Errors
    /// As that.
    #[inline]
    pub fn replace(&self, cx: &mut Converter<'_>, op: Op) -> MatchResult {
        replace_with_spec(cx, op, &self.spec(cx, op))
    }
}

/// [`Counterpart::replace`], with a spec that the caller has added to.
#[inline]
pub(super) fn replace_with_spec(cx: &mut Converter<'_>, op: Op, spec: &OpSpec) -> MatchResult {
    if !has_rows(cx.ctx(), cx.ty(cx.operand(op, 0))) {
        return cx.redefine_converted(op, spec);
    }
    by_rows(cx, op, |rewriter, operands, types| {
        Values::from_slice(&[instantiate(rewriter, spec, operands, types[0])])
    })
}

/// Builds the op of a [spec](Counterpart::spec).
pub(super) fn instantiate(rewriter: &mut Rewriter<'_>, spec: &OpSpec, operands: &[Value], ty: Type) -> Value {
    let mut spec = spec.clone();
    spec.operands.extend_from_slice(operands);
    spec.results.push(ty);
    let op = rewriter.add(&spec);
    rewriter.result(op, 0)
}

/// Gives the new op the discardable attributes of the old. One that is named like a property becomes that.
#[inline]
pub(super) fn carry_attributes(body: &Body, op: Op, spec: &mut OpSpec) {
    for &(name, value) in body.discardable_attrs(op) {
        spec.set_attr(body.ctx(), name, value);
    }
}

/// LLVM's bits for the fast-math flags of `arith`.
pub(super) fn fastmath_flags(bits: u64) -> u64 {
    const PAIRS: [(u64, u64); 7] = [
        (arith::flags::REASSOCIATE, llvm::fastmath::REASSOCIATE),
        (arith::flags::NO_NANS, llvm::fastmath::NO_NANS),
        (arith::flags::NO_INFINITIES, llvm::fastmath::NO_INFINITIES),
        (arith::flags::NO_SIGNED_ZEROS, llvm::fastmath::NO_SIGNED_ZEROS),
        (arith::flags::ALLOW_RECIPROCAL, llvm::fastmath::RECIPROCAL),
        (arith::flags::CONTRACT, llvm::fastmath::CONTRACT),
        (arith::flags::APPROXIMATE, llvm::fastmath::APPROXIMATE),
    ];
    PAIRS.into_iter().filter(|(old, _)| bits & old != 0).map(|(_, new)| new).sum()
}

impl LlvmTypes {
    /// The pattern for an op on numbers, or on vectors of them, that becomes its [`Counterpart`]. The op has at least
    /// one operand, and one result.
    pub fn one_to_one(&self, source: OpKey, target: OpKey) -> ConversionPattern {
        let counterpart = Counterpart::new(target);
        self.pattern(source, move |cx, _, op| {
            ensure_computable(cx, op)?;
            counterpart.replace(cx, op)
        })
    }

    /// [`Self::one_to_one`] for each pair of names.
    pub(super) fn each_one_to_one(&self, pairs: &[(&'static str, &'static str)]) -> Vec<ConversionPattern> {
        pairs
            .iter()
            .map(|&(source, target)| self.one_to_one(OpKey::new(source), OpKey::new(target)))
            .collect()
    }

    /// The pattern for an op that becomes its [`Counterpart`] whatever its types are, since it only hands values on.
    pub(super) fn renaming(&self, source: OpKey, target: OpKey) -> ConversionPattern {
        let counterpart = Counterpart::new(target);
        self.pattern(source, move |cx, _, op| counterpart.redefine(cx, op))
    }
}
