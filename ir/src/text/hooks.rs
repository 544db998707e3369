//! The hooks through which a definition has syntax of its own.

use std::sync::Arc;

use super::{OpDirective, OpParser, OpPrinter, ParseResult};
use crate::definition::{Dialect, OpDef};
use crate::forward::{self, Forward};
use crate::{Body, Op, OpSpec};

type ParseHook = Arc<dyn Fn(&mut OpParser<'_>, &mut OpSpec) -> ParseResult<()> + Send + Sync>;
type PrintHook = Arc<dyn Fn(&mut OpPrinter<'_>, &Body, Op) + Send + Sync>;

impl Forward for forward::Syntax {
    type Type = (ParseHook, PrintHook);
}

impl Forward for forward::NameHook {
    type Type = Arc<dyn Fn(&Body, Op, usize, &mut Vec<u8>) + Send + Sync>;
}

impl Forward for forward::Directive {
    type Type = OpDirective;
}

/// An interface of an op that names the arguments of its entry blocks. The function gets an argument's number.
#[derive(Clone, Copy, Debug)]
pub struct ArgumentNames(pub fn(&Body, Op, usize) -> &'static str);

crate::interface!(ArgumentNames);

impl OpDef {
    /// Gives hand-written syntax for all that follows the op's name. `print` gets only verified ops.
    #[must_use]
    pub fn syntax(
        mut self,
        parse: impl Fn(&mut OpParser<'_>, &mut OpSpec) -> ParseResult<()> + Send + Sync + 'static,
        print: impl Fn(&mut OpPrinter<'_>, &Body, Op) + Send + Sync + 'static,
    ) -> Self {
        self.syntax = Some((Arc::new(parse), Arc::new(print)));
        self
    }

    /// Names results: the hook appends the name of the result with the given number, or nothing.
    #[must_use]
    pub fn result_names(
        mut self,
        name: impl Fn(&Body, Op, usize, &mut Vec<u8>) + Send + Sync + 'static,
    ) -> Self {
        self.result_names = Some(Arc::new(name));
        self
    }

    /// Names the first results with fixed words.
    #[must_use]
    pub fn named_results(self, names: &'static [&'static str]) -> Self {
        self.result_names(|_, _, number, out| {
            out.extend(names.get(number).map_or(&[][..], |name| name.as_bytes()))
        })
    }
}

impl Dialect {
    /// Adds custom directives for the formats of its ops.
    #[must_use]
    pub fn directives(mut self, directives: impl IntoIterator<Item = OpDirective>) -> Self {
        let keyed = directives.into_iter().map(|it| (it.signature.clone(), it));
        self.op_directives.extend(keyed);
        self
    }
}
