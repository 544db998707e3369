//! What two ops share if they differ only in their values, their blocks and their place.
//!
//! A program repeats few kinds of op: 100,000 loads may have ten likenesses. The verifier and the printer do their
//! work once for each.

use super::prop_pool::bits_of;
use super::{Body, Op, Value};
use crate::intern::{Marks, Words};

/// So that each count fits a byte.
const MOST_PARTS: usize = 32;

impl Body {
    /// Puts in `words` the op's name, attributes and types, the arguments' types of its successors and entry blocks,
    /// and whether each region has no, one or more blocks. It fails if those are very many, or the op has a nested body.
    #[inline(always)]
    pub(crate) fn likeness(&self, op: Op, words: &mut Words) -> Option<()> {
        let data = self.op_data(op);
        let info = data.info.get();
        let (operands, results) = (data.operands.len as usize, data.result_count());
        if (operands | results | info.prop_slots()) >= MOST_PARTS {
            return None;
        }
        words.clear();
        words.push(info.id().index() as u32);
        // Each list follows its length, so ops that are not alike never give the same words.
        words.push((operands << 8 | results) as u32);
        let type_of = |value: Value| self.values[value.index()].ty.0.to_bits();
        words.extend(&self.links[data.operands.range()], |link| type_of(Value(link.target)));
        match data.first_result {
            Some(only) if results == 1 => words.push(type_of(only)),
            Some(_) => self.results(op).for_each(|result| words.push(type_of(result))),
            None => {}
        }
        match (data.props, info.prop_slots()) {
            (run @ 1.., slots @ 2..) => words.extend(self.prop_pool.run(run, slots), |&prop| bits_of(prop)),
            (_, slots @ 2..) => words.extend(&[0; MOST_PARTS][..slots], |&empty| empty),
            (only, _) => words.push(only),
        }
        if data.extra != 0 {
            self.likeness_of_extras(op, words)?;
        }
        words.finish()
    }

    fn likeness_of_extras(&self, op: Op, words: &mut Words) -> Option<()> {
        let extra = self.extra(self.op_data(op)).filter(|extra| extra.nested == 0)?;
        let (successors, regions) = (extra.successors.len as usize, extra.regions.len());
        ((successors | regions) < MOST_PARTS).then_some(())?;
        words.push((successors << 8 | regions) as u32);
        words.push(bits_of(extra.attrs));
        let push_arguments = |block, words: &mut Words| {
            let arguments = Some(self.args(block)).filter(|arguments| arguments.len() < MOST_PARTS)?;
            words.push(arguments.len() as u32);
            arguments.iter().for_each(|&argument| words.push(self.ty(argument).0.to_bits()));
            Some(())
        };
        self.successors(op).try_for_each(|block| push_arguments(block, words))?;
        for &region in &extra.regions {
            let data = self.region_data(region);
            words.push(u32::from(data.first.is_some()) + u32::from(data.first != data.last));
            data.first.into_iter().try_for_each(|entry| push_arguments(entry, words))?;
        }
        Some(())
    }

    /// Whether the text of one of the op's own types or attributes may depend on the rest of the module.
    #[inline]
    pub(crate) fn has_contextual_parts(&self, op: Op) -> bool {
        let data = self.op_data(op);
        let types = self.operands(op).chain(self.results(op)).map(|value| self.values[value.index()].ty.0);
        let mut bits = types.fold(0, |bits, ty| bits | ty.to_bits());
        bits |= match (data.props, data.info.get().prop_slots()) {
            (run @ 1.., slots @ 2..) => {
                self.prop_pool.run(run, slots).iter().fold(0, |bits, &prop| bits | bits_of(prop))
            }
            _ => data.props,
        };
        bits |= bits_of(self.extra(data).and_then(|extra| extra.attrs));
        Marks::from_bits_truncate(bits).contains(Marks::CONTEXTUAL)
    }
}
