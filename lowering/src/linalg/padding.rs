//! A `tensor.pad` with one value, taken apart so that it can be built again at another rank.

use isopass_dialects::arith;
use isopass_dialects::tensor::{self, Pad};
use isopass_ir::{Attr, Body, InsertPoint, MixedList, NoMatch, Op, Rewriter, Type, TypeList, Value, ensure};

pub(super) struct Padding {
    pub(super) low: MixedList,
    pub(super) high: MixedList,
    filler: Filler,
    nofold: bool,
}

enum Filler {
    Outer(Value),
    /// The value of an `arith.constant` in the pad's region.
    Inner(Attr),
}

impl Padding {
    pub(super) fn of(body: &Body, op: Op) -> Result<Self, NoMatch> {
        let pad = Pad::new(body, op);
        let value = pad.constant_padding().ok_or("the padding is not one value")?;
        ensure(body.is_effect_free(op), "the pad has effects")?;
        let filler = if body.is_defined_within(value, op) {
            let constant = body.defined_by(value, arith::CONSTANT).and_then(|_| body.constant(value));
            Filler::Inner(constant.ok_or("the padding is a constant of another dialect")?)
        } else {
            Filler::Outer(value)
        };
        Ok(Self { low: pad.low(), high: pad.high(), filler, nofold: pad.nofold() })
    }

    pub(super) fn build(&self, rewriter: &mut Rewriter<'_>, source: Value, ty: Type) -> Value {
        let value = match self.filler {
            Filler::Outer(value) => value,
            Filler::Inner(constant) => arith::constant(rewriter, constant),
        };
        let op = Pad::build(rewriter, source, &self.low, &self.high)
            .set(Pad::NOFOLD, self.nofold)
            .result(ty)
            .finish();
        let pad = Pad::new(rewriter, op);
        let (region, result) = (pad.region(), pad.result());
        let block = rewriter.add_block_with(region, &TypeList::from_elem(Type::INDEX, self.low.len()));
        tensor::Yield::build(&mut rewriter.at(InsertPoint::End(block)), value).finish();
        result
    }
}
