//! `print`.

use isopass_ir::def::{AttrConstraint, Effects, TypeConstraint, Verdict};
use isopass_ir::{Ident, ops};

use super::kinds::{PUNCTUATION, Punctuation};
use super::types::{is_number, is_vector};

const PRINTABLE: TypeConstraint =
    TypeConstraint::new("a number or a vector", |ctx, ty| is_number(ctx, ty) || is_vector(ctx, ty));

ops! {
    /// Writes a number, a vector, a string or punctuation to the standard output.
    pub op Print = "vector.print" {
        optional_operand source: PRINTABLE;
        prop punctuation as Punctuation: AttrConstraint::dialect_enum(PUNCTUATION) = "#vector.punctuation<newline>";
        optional_prop stringLiteral as Ident: AttrConstraint::STRING;
        .effects(Effects::WRITE)
        .format("($source^ `:` type($source))? oilist(`str` $stringLiteral | `punctuation` $punctuation) attr-dict")
        .verify(verify)
    }
}

fn verify(print: Print<'_>) -> Verdict {
    let has_more = print.source().is_some() || print.punctuation() != Punctuation::Newline;
    print.require(
        print.string_literal().is_none() || !has_more,
        "takes no value or punctuation beside a string",
    )
}
