//! The syntax of mixed lists, `[4, %n]`.

use super::{OpParser, OpPrinter, OperandList, ParseResult};
use crate::{Attr, DYNAMIC, Mixed, Shape};

impl OpParser<'_> {
    /// Parses numbers and operands between these brackets. It gives the `array<i64>` and the operands.
    pub fn mixed_list(&mut self, [open, close]: [u8; 2]) -> ParseResult<(Attr, OperandList)> {
        let (mut numbers, mut operands) = (Shape::new(), OperandList::new());
        self.delimited(open, close, |p| {
            if p.at_operand() {
                operands.push(p.operand()?);
                numbers.push(DYNAMIC);
            } else {
                numbers.push(p.integer()?);
            }
            Ok(())
        })?;
        Ok((self.ctx().i64_array_attr(&numbers), operands))
    }
}

impl OpPrinter<'_> {
    /// Writes numbers and values between these brackets.
    pub fn mixed_list(&mut self, entries: &[Mixed], [open, close]: [u8; 2]) {
        self.text(char::from(open).encode_utf8(&mut [0; 4]));
        self.separated(entries, |p, entry| match *entry {
            Mixed::Static(number) => p.integer(number),
            Mixed::Dynamic(value) => p.value(value),
        });
        self.text(char::from(close).encode_utf8(&mut [0; 4]));
    }
}
