//! Lists of numbers and operands, such as `[4, %n]`.

use smallvec::SmallVec;

use crate::definition::format::Sort::{Operands, Prop, Text, Types};
use crate::text::{OpDirective, OpParser, OpPrinter, ParseResult, ParsedArg, PrintedArg};
use crate::{AttrKind, DYNAMIC, DenseArray, Shape, Type};

pub(super) fn all() -> Vec<OpDirective> {
    const LIST: &str = "DynamicIndexList";
    vec![
        list::<2>(LIST, Parts::PLAIN).taking(&[Operands, Prop]),
        list::<3>(LIST, Parts::SCALABLE).taking(&[Operands, Prop, Prop]),
        list::<3>(LIST, Parts { types: Some(2), ..Parts::PLAIN }).taking(&[Operands, Prop, Types]),
        list::<4>(LIST, Parts { types: Some(3), ..Parts::SCALABLE }).taking(&[Operands, Prop, Prop, Types]),
        // The text "{}" stands for no types.
        list::<4>(LIST, Parts { delimiter: Some(3), ..Parts::PLAIN }).taking(&[Operands, Prop, Text, Text]),
        list::<4>(LIST, Parts { types: Some(2), delimiter: Some(3), ..Parts::PLAIN })
            .taking(&[Operands, Prop, Types, Text]),
        list::<5>(LIST, Parts { delimiter: Some(4), ..Parts::SCALABLE })
            .taking(&[Operands, Prop, Prop, Text, Text]),
        list::<5>(LIST, Parts { types: Some(3), delimiter: Some(4), ..Parts::SCALABLE })
            .taking(&[Operands, Prop, Prop, Types, Text]),
        optional_list().taking(&[Operands, Prop]),
        packed_or_list::<3>(None, Parts { values: 1, numbers: 2, ..Parts::PLAIN })
            .taking(&[Operands, Operands, Prop]),
        packed_or_list::<5>(Some(1), Parts { values: 2, types: Some(3), numbers: 4, ..Parts::PLAIN })
            .taking(&[Operands, Types, Operands, Types, Prop]),
    ]
}

fn list<const N: usize>(name: &'static str, parts: Parts) -> OpDirective {
    OpDirective::new::<N>(
        name,
        move |p, _, arguments| parts.parse(p, arguments),
        move |p, _, arguments| parts.print(p, arguments),
    )
}

/// A list that may be left out.
fn optional_list() -> OpDirective {
    OpDirective::new::<2>(
        "OptionalDynamicIndexList",
        |p, _, arguments| if p.peek() == b'[' { Parts::PLAIN.parse(p, arguments) } else { Ok(()) },
        |p, _, arguments| {
            let numbers = arguments[1].attr.and_then(|array| p.ctx().as_i64_array(array));
            if numbers.is_some_and(|numbers| numbers.len() > 0) {
                Parts::PLAIN.print(p, arguments);
            }
        },
    )
}

/// A list, or `*(%all)` for one operand that holds all entries. That operand is the first argument.
fn packed_or_list<const N: usize>(packed_type: Option<usize>, parts: Parts) -> OpDirective {
    OpDirective::new::<N>(
        "PackedOrDynamicIndexList",
        move |p, _, arguments| {
            if !p.eat(b'*') {
                return parts.parse(p, arguments);
            }
            p.expect(b'(')?;
            arguments[0].operands.push(p.operand()?);
            if let Some(place) = packed_type {
                p.expect(b':')?;
                arguments[place].types.push(p.ty()?);
            }
            arguments[parts.numbers].attr = Some(p.ctx().i64_array_attr(&[]));
            p.expect(b')')
        },
        move |p, _, arguments| {
            let Some(&packed) = arguments[0].operands.first() else { return parts.print(p, arguments) };
            p.text("*(");
            p.value(packed);
            if let Some(place) = packed_type {
                p.text(" : ");
                p.types(arguments[place].types.iter().copied());
            }
            p.text(")");
        },
    )
}

/// Which argument of a directive holds each part of a list. With all of them, one reads `[4, [%n : index]]`.
#[derive(Clone, Copy)]
struct Parts {
    values: usize,
    /// An `array<i64>`, with [`DYNAMIC`] in the place of each value.
    numbers: usize,
    /// An `array<i1>` that marks the entries which have brackets of their own.
    scalable: Option<usize>,
    /// The type of each value.
    types: Option<usize>,
    /// The C++ name of the brackets.
    delimiter: Option<usize>,
}

impl Parts {
    const PLAIN: Self = Self { values: 0, numbers: 1, scalable: None, types: None, delimiter: None };
    const SCALABLE: Self = Self { scalable: Some(2), ..Self::PLAIN };

    fn parse(self, p: &mut OpParser<'_>, arguments: &mut [ParsedArg<'_>]) -> ParseResult<()> {
        let brackets = brackets(self.delimiter.map(|place| arguments[place].text));
        let (mut numbers, mut flags) = (Shape::new(), SmallVec::<[u8; 8]>::new());
        p.delimited(brackets.as_bytes()[0], brackets.as_bytes()[1], |p| {
            let is_scalable = self.scalable.is_some() && p.eat(b'[');
            flags.push(is_scalable.into());
            if p.at_operand() {
                numbers.push(DYNAMIC);
                arguments[self.values].operands.push(p.operand()?);
                if let Some(place) = self.types {
                    p.expect(b':')?;
                    arguments[place].types.push(p.ty()?);
                }
            } else {
                numbers.push(p.integer()?);
            }
            if is_scalable { p.expect(b']') } else { Ok(()) }
        })?;
        let ctx = p.ctx();
        arguments[self.numbers].attr = Some(ctx.i64_array_attr(&numbers));
        if let Some(place) = self.scalable {
            let flags = DenseArray::from_bytes(ctx, Type::I1, &flags).expect("each flag is one byte");
            arguments[place].attr = Some(ctx.intern_attr(AttrKind::DenseArray(flags)));
        }
        Ok(())
    }

    fn print(self, p: &mut OpPrinter<'_>, arguments: &[PrintedArg<'_>]) {
        let ctx = p.ctx();
        let numbers = arguments[self.numbers].attr.and_then(|array| ctx.as_i64_array(array));
        let flags = match self.scalable.and_then(|place| arguments[place].attr).map(|it| ctx.attr_kind(it)) {
            Some(AttrKind::DenseArray(flags)) => flags.bytes(),
            _ => &[],
        };
        let mut values = arguments[self.values].operands.iter();
        let mut types = self.types.into_iter().flat_map(|place| &arguments[place].types);
        let (open, close) = brackets(self.delimiter.map(|place| arguments[place].text)).split_at(1);
        p.text(open);
        p.separated(numbers.into_iter().flatten().enumerate(), |p, (entry, number)| {
            let is_scalable = flags.get(entry).is_some_and(|&flag| flag != 0);
            if is_scalable {
                p.text("[");
            }
            match if number == DYNAMIC { values.next() } else { None } {
                None => p.integer(number),
                Some(&value) => {
                    p.value(value);
                    if let Some(&ty) = types.next() {
                        p.text(" : ");
                        p.ty(ty);
                    }
                }
            }
            if is_scalable {
                p.text("]");
            }
        });
        p.text(close);
    }
}

fn brackets(delimiter: Option<&str>) -> &'static str {
    match delimiter.and_then(|name| name.rsplit("::").next()) {
        Some("Paren") => "()",
        Some("Braces") => "{}",
        Some("LessGreater") => "<>",
        _ => "[]",
    }
}
