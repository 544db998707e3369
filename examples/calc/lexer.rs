//! Cuts the source into words, numbers and single signs.

use isopass::prelude::*;

#[derive(Clone, Copy)]
pub(crate) struct Token<'a> {
    pub text: &'a str,
    pub loc: Loc,
}

pub(crate) fn tokens<'a>(ctx: &Context, file: &str, text: &'a str) -> Vec<Token<'a>> {
    let (file, mut tokens) = (ctx.ident(file), Vec::new());
    for (line, number) in text.trim_start_matches('\u{feff}').lines().zip(1..) {
        let mut rest = line.trim_start();
        while let Some(first) = rest.chars().next().filter(|&first| first != '#') {
            let word = rest.find(|c: char| !c.is_alphanumeric() && c != '_').unwrap_or(rest.len());
            let (text, after) = rest.split_at(word.max(first.len_utf8()));
            tokens
                .push(Token { text, loc: ctx.file_loc(file, number, (line.len() - rest.len()) as u32 + 1) });
            rest = after.trim_start();
        }
    }
    tokens
}
