//! The shortest spelling of a [flat](crate::def::flat) op, which most lines of a program have.

use super::OpParser;
use crate::definition::OpInfo;
use crate::definition::flat::{Flat, POSITIONS, PROPS, Token};
use crate::{Block, Loc, Op, Type};

impl OpParser<'_> {
    /// Reads the rest of a flat op with one result into `block`. Otherwise it takes nothing.
    #[inline(never)]
    pub(super) fn flat_op(&mut self, info: &OpInfo, loc: Loc, block: Block) -> Option<Op> {
        let start = self.cursor;
        let result = self.try_flat_op(info, loc, block);
        if result.is_none() {
            self.cursor = start;
        }
        result
    }

    #[inline(always)]
    fn try_flat_op(&mut self, info: &OpInfo, mut loc: Loc, block: Block) -> Option<Op> {
        let layout = info.layout(self.parser.ctx)?;
        let flat @ Flat { syntax: Some(syntax), results: 1, .. } = layout.flat.as_ref()? else { return None };
        let (mut values, mut types, mut props) = ([None; POSITIONS], [Type::NONE; POSITIONS], [None; PROPS]);
        for (_, token) in &syntax.tokens {
            match *token {
                Token::Byte(byte) => self.eat(byte).then_some(())?,
                Token::Keyword(ref keyword) => self.eat_keyword(keyword).then_some(())?,
                Token::Operand(position) => values[position % POSITIONS] = Some(self.defined_value()?),
                Token::Type(position) => types[position % POSITIONS] = self.ty().ok()?,
                Token::Prop(slot) => {
                    *props.get_mut(slot)? = Some(self.declared_prop(slot, info, layout).ok()?)
                }
                Token::NoDictionary => (self.peek() != b'{').then_some(())?,
            }
        }
        for (position, source) in &syntax.inferred {
            types[position % POSITIONS] = source.ty(self.ctx, &types, |slot| *props.get(slot)?)?;
        }
        let operands = values.get(..flat.operands)?;
        for (value, ty) in operands.iter().zip(types) {
            (self.body.ty((*value)?) == ty).then_some(())?;
        }
        if self.peek() == b'l' {
            loc = self.trailing_loc().ok()?.unwrap_or(loc);
        }
        self.check_room(1).ok()?;
        Some(self.body.append_flat(block, info, loc, operands, types[flat.operands % POSITIONS], &props))
    }
}
