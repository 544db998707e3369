//! Makes symbols private.

use isopass_ir::def::Traits;
use isopass_ir::{Ident, Op, Visibility};
use isopass_runtime::{PassCx, PassDef, PassOption, Rewrite, Tag};

const EXCLUDE: PassOption<Vec<String>> =
    PassOption::new("exclude", "", "The symbols that keep their visibility");
static PRIVATIZE: Rewrite = Rewrite::new(Tag::new("privatize"), "privatize");

pub(crate) fn pass() -> PassDef {
    let pass = PassDef::new("symbol-privatize", "Makes the symbols directly in an op private", |setup| {
        let excluded: hashbrown::HashSet<Ident> =
            setup.get(&EXCLUDE)?.iter().map(|name| setup.ctx().ident(name)).collect();
        Ok(move |cx: &mut PassCx<'_>| {
            let body = cx.body();
            let is_chosen = |&op: &Op| {
                body.has_traits(op, Traits::SYMBOL)
                    && body.visibility(op) != Visibility::Private
                    && body.declared_name(op).is_some_and(|name| !excluded.contains(&name))
            };
            for op in body.children(cx.anchor()).filter(is_chosen).collect::<Vec<_>>() {
                cx.rewrite(&PRIVATIZE, op, |body| body.set_visibility(op, Visibility::Private));
            }
            Ok(())
        })
    });
    pass.with_class_name("SymbolPrivatize").optional().with_tags([PRIVATIZE.tag()]).with_option(&EXCLUDE)
}
