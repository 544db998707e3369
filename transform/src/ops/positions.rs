//! `get_operand` and `get_result`, which choose values by position.

use isopass_ir::def::{AttrConstraint, OpDef, OpDirective, Verdict};
use isopass_ir::text::OpParser;
use isopass_ir::{Attr, Body, Op, Shape, Value, ops};
use smallvec::SmallVec;

use super::query;
use crate::{Item, OP_HANDLE, Outcome, PayloadValue, Semantics, TransformCx, TransformError, VALUE_HANDLE};

ops! {
    /// An op that chooses values of each op by their position.
    pub family Positional {
        operand target: OP_HANDLE;
        result result: VALUE_HANDLE;
        prop raw_position_list as Shape: AttrConstraint::I64_ARRAY;
        flag is_inverted;
        flag is_all;
        .format(
            "$target `[` custom<Positions>($raw_position_list, $is_inverted, $is_all) `]` \
             attr-dict `:` functional-type(operands, results)",
        )
        .verify(verify)
    }

    /// The operands of each op at some positions.
    pub op GetOperand = "transform.get_operand": Positional {
        .with(query(Semantics::reading(|cx| choose(cx, |body, op| body.operands(op).to_vec())).matcher()))
    }

    /// The results of each op at some positions.
    pub op GetResult = "transform.get_result": Positional {
        .with(query(Semantics::reading(|cx| choose(cx, |body, op| body.results(op).to_vec()))))
    }
}

pub(super) fn definitions() -> Vec<OpDef> {
    vec![GetOperand::definition(), GetResult::definition()]
}

fn choose(cx: &mut TransformCx<'_, '_, '_>, values: fn(&Body, Op) -> SmallVec<[Value; 4]>) -> Outcome {
    let this = cx.view(Positional::new);
    let (written, takes_others) = (this.raw_position_list(), this.is_inverted() || this.is_all());
    let mut found = Vec::new();
    for target in cx.ops(Positional::TARGET) {
        let (body, op) = cx.payload.op(target);
        let values = values(body, op);
        let (mut positions, mut is_listed) = (Vec::new(), vec![false; values.len()]);
        for &number in &written {
            let position = if number < 0 { number + values.len() as i64 } else { number };
            let fault = match usize::try_from(position).ok().filter(|&position| position < values.len()) {
                None => "is out of range",
                Some(position) if std::mem::replace(&mut is_listed[position], true) => "repeats another",
                Some(position) => {
                    positions.push(position);
                    continue;
                }
            };
            let error = cx.error_about(target, format_args!("lists position {number}, which {fault}"));
            return Err(TransformError::silenceable(error));
        }
        if takes_others {
            positions = (0..values.len()).filter(|&position| !is_listed[position]).collect();
        }
        found.extend(
            positions.into_iter().map(|position| Item::Value(PayloadValue::new(body, values[position]))),
        );
    }
    cx.set_result(Positional::RESULT, found);
    Ok(())
}

fn verify(this: Positional<'_>) -> Verdict {
    let list = this.raw_position_list();
    let is_clear = if this.is_all() { list.is_empty() && !this.is_inverted() } else { !list.is_empty() };
    this.require(is_clear, "needs either 'all' alone, or some positions")?;
    match list.windows(2).find(|pair| pair[0] == pair[1]) {
        Some(pair) => Err(this.error(format_args!("lists position {} twice", pair[0]))),
        None => Ok(()),
    }
}

/// `all`, `0, -1` or `except(0)`.
pub(crate) fn positions_directive() -> OpDirective {
    OpDirective::new(
        "Positions",
        |p, _, [list, inverted, all]| {
            let mut numbers = Vec::new();
            let mut position = |p: &mut OpParser<'_>| p.integer().map(|number| numbers.push(number));
            if p.eat_keyword("all") {
                all.attr = Some(Attr::UNIT);
            } else if p.eat_keyword("except") {
                inverted.attr = Some(Attr::UNIT);
                p.delimited(b'(', b')', position)?;
            } else {
                p.list(&mut position)?;
            }
            list.attr = Some(p.ctx().i64_array_attr(&numbers));
            Ok(())
        },
        |p, op, [list, inverted, all]| {
            if all.attr.is_some() {
                return p.text("all");
            }
            let (open, close) = if inverted.attr.is_some() { ("except(", ")") } else { ("", "") };
            let numbers = list.attr.and_then(|list| op.ctx().as_i64_array(list));
            p.text(open);
            p.separated(numbers.into_iter().flatten(), |p, number| p.integer(number));
            p.text(close);
        },
    )
}
