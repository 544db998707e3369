//! The syntax of mixed lists, `[4, %n]`, and the directive `DynamicIndexList`.

use super::{OpParser, OpPrinter, OperandList, ParseResult};
use crate::def::{OpDirective, ParsedArg, PrintedArg};
use crate::{Attr, DYNAMIC, Mixed, MixedList, Shape};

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

/// `custom<DynamicIndexList>($values, $numbers)`, and the form whose last argument names the brackets.
pub(crate) fn directives() -> [OpDirective; 2] {
    let brackets = |delimiter: &str| if delimiter.ends_with("Paren") { *b"()" } else { *b"[]" };
    [
        OpDirective::new(
            "DynamicIndexList",
            |p, _, [values, numbers]| parse(p, values, numbers, *b"[]"),
            |p, _, [values, numbers]| print(p, values, numbers, *b"[]"),
        ),
        OpDirective::new(
            "DynamicIndexList",
            move |p, _, [values, numbers, _, delimiter]| parse(p, values, numbers, brackets(delimiter.text)),
            move |p, _, [values, numbers, _, delimiter]| print(p, values, numbers, brackets(delimiter.text)),
        ),
    ]
}

fn parse(
    p: &mut OpParser<'_>,
    values: &mut ParsedArg<'_>,
    numbers: &mut ParsedArg<'_>,
    brackets: [u8; 2],
) -> ParseResult<()> {
    let (array, operands) = p.mixed_list(brackets)?;
    (numbers.attr, values.operands) = (Some(array), operands);
    Ok(())
}

fn print(p: &mut OpPrinter<'_>, values: &PrintedArg<'_>, numbers: &PrintedArg<'_>, brackets: [u8; 2]) {
    let numbers = numbers.attr.and_then(|array| p.ctx().as_i64_array(array));
    let list = MixedList::new(numbers.into_iter().flatten(), values.operands.iter().copied());
    p.mixed_list(&list, brackets);
}
