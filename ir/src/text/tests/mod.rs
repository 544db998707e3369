//! Types, attributes and locations through the parser and the printer, without ops.

mod aliases;
mod properties;
mod spellings;

use super::{Parser, PrintOptions, Writer};
use crate::text::parse::values::Definitions;
use crate::text::print::values::{Aliases, Mentions};
use crate::{Attr, Context, Loc};

/// Reads definitions and lines of the form `use ATTRIBUTE [loc(...)]`, which stand in for ops, and prints them
/// again. An error comes as `line: message`.
fn reprint(text: &str, options: &PrintOptions) -> Result<String, String> {
    let (ctx, definitions) = (Context::new(), Definitions::default());
    let read = || {
        let mut parser = Parser::new(&ctx, text.as_bytes(), (ctx.ident("in"), 1), true, &definitions);
        let mut uses = Vec::<(Attr, Loc)>::new();
        while !parser.at_end() {
            if !parser.eat_definition()? {
                parser.expect_keyword("use")?;
                uses.push((parser.attr()?, parser.trailing_loc()?.unwrap_or_default()));
            }
        }
        definitions.seal();
        Ok(uses)
    };
    let uses = read().and_then(|uses| if definitions.met_forward_location() { read() } else { Ok(uses) });
    let uses = uses.map_err(|error: crate::Diagnostic| {
        format!("{}: {}", ctx.file_positions(error.loc()).next().unwrap().line, error.message())
    })?;
    let write = |writer: &mut Writer<'_>| {
        for &(attr, loc) in &uses {
            writer.text("use ");
            writer.attr(attr);
            writer.op_loc(loc);
            writer.text("\n");
        }
    };
    let none = Aliases::default();
    let mut collector = Writer::new(&ctx, options, &none);
    collector.mentions = Some(Mentions::default());
    write(&mut collector);
    let aliases = Aliases::assign(&ctx, collector.mentions.unwrap(), options);
    let mut writer = Writer::new(&ctx, options, &aliases);
    aliases.write_header(&mut writer);
    write(&mut writer);
    aliases.write_footer(&mut writer, Some(&definitions.take_resources()));
    Ok(String::from_utf8(writer.out).unwrap())
}

#[track_caller]
fn assert_refused(text: &str, line: u32, phrase: &str) {
    let error = reprint(text, &PrintOptions::default()).expect_err(text);
    assert!(error.starts_with(&format!("{line}: ")) && error.contains(phrase), "{text:.200} gave {error}");
}
