//! Reading in jobs gives what reading in order would.

use isopass_ir::Jobs;
use isopass_ir::limits::MAX_NESTING;

use super::*;

struct Backwards;

impl FanOut for Backwards {
    fn run(&self, jobs: &Jobs<'_>) {
        (0..jobs.weights().len()).rev().for_each(|index| jobs.run(index));
    }
}

fn error(text: &str) -> (u32, String) {
    let ctx = Context::new();
    let parsed = try_parse_with(&ctx, text, &Backwards);
    let error =
        parsed.and_then(|body| body.verify(body.root()).map_err(|mut errors| errors.remove(0))).unwrap_err();
    (ctx.file_positions(error.loc()).next().unwrap().line, error.message().into())
}

#[test]
fn braces_in_strings_comments_and_opaque_text_do_not_mislead() {
    for attr in [r#""}""#, r#""\"}\\""#, "#t.url<a//b>", "1 // }\n"] {
        let body = parse(&format!("module @a {{\n \"t.x\"() {{v = {attr}}} : () -> ()\n}}\nmodule @b {{}}"));
        let ops = body.nested_ops(body.root()).into_iter().map(|op| body.nested(op).unwrap().op_count());
        assert_eq!(ops.collect::<Vec<_>>(), [1, 0], "{attr}");
    }
}

#[test]
fn the_first_error_in_the_text_is_reported() {
    assert_eq!(error("module {\n oops1\n}\nmodule {\n oops2\n}\n oops3").0, 2);
    assert_eq!(error("module attributes {no_prefix} {\n}\nmodule {\n oops\n}").0, 4);
}

#[test]
fn an_isolated_op_sees_outer_names_but_may_not_use_or_reuse_them() {
    let around = |inner: &str| error(&format!("%v = \"t.v\"() : () -> i32\nmodule {{\n{inner}\n}}"));
    assert_eq!(around(r#"%v = "t.w"() : () -> i32"#), (3, "the name '%v' is taken".into()));
    assert!(around(r#""t.w"(%v) : (i32) -> ()"#).1.contains("outside the isolated op"));
}

#[test]
fn locations_may_name_later_aliases() {
    let body = parse("module {\n \"t.x\"() : () -> () loc(#far)\n} loc(#far)\n#far = loc(\"f\":7:8)");
    for op in [body.root(), find(&body, "x")] {
        assert_eq!(body.ctx().loc_to_string(body.loc(op)), r#"loc("f":7:8)"#);
    }
}

#[test]
fn line_ends_and_a_byte_order_mark_change_nothing() {
    let clean = "module {\n  // note\n  \"t.x\"() : () -> ()\n}\nmodule {\n}\n";
    let mut options = PrintOptions::default();
    options.debug_info = true;
    let [plain, saved] =
        [clean.into(), format!("\u{feff}{}", clean.replace('\n', "\r\n"))].map(|text: String| parse(&text));
    assert_eq!(plain.op_to_string(plain.root(), &options), saved.op_to_string(saved.root(), &options));
}

#[test]
fn nesting_works_up_to_the_limit_and_is_refused_past_it() {
    for (open, close) in [("module {\n", "}\n"), ("\"t.x\"() ({\n", "}) : () -> ()\n")] {
        let nest = |depth| open.repeat(depth) + &close.repeat(depth);
        assert!(parse(&nest(MAX_NESTING)).clone().op_count() >= MAX_NESTING - 1);
        assert!(text_of(&parse(&nest(600))).lines().count() >= 1200);
        assert!(error(&nest(MAX_NESTING + 1)).1.contains("limit"));
    }
}
