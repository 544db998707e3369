//! The writer, as the hooks of types and attributes see it.

use super::Writer;
use crate::definition::{EnumDef, ParamPrinter};
use crate::{Attr, Context, Ident, Type};

/// Implements methods of the trait by the writer's own of the same names.
macro_rules! forward {
    ($(fn $name:ident($($argument:ident: $ty:ty),*);)*) => {
        $(fn $name(&mut self, $($argument: $ty),*) {
            Writer::$name(self, $($argument),*)
        })*
    };
}

impl<'a> ParamPrinter<'a> for Writer<'a> {
    forward! {
        fn text(text: &str);
        fn integer(value: i64);
        fn unsigned(value: u64);
        fn symbol_name(name: Ident);
        fn enum_value(cases: &EnumDef, value: u64);
        fn dimensions(shape: &[i64]);
        fn ty(ty: Type);
        fn unprefixed_type(ty: Type, dialect: &str);
        fn stripped_type(ty: Type, name: &str);
        fn attr(attr: Attr);
        fn attr_without_type(attr: Attr);
        fn stripped_attr(attr: Attr, name: &str);
    }

    fn ctx(&self) -> &'a Context {
        self.ctx
    }

    fn string(&mut self, contents: Ident) {
        Writer::string(self, self.ctx.bytes(contents));
    }
}
