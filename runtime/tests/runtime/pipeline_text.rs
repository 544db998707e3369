//! Pipelines and options as text.

use proptest::prelude::*;

use super::*;

fn passes() -> PassRegistry {
    let tune = PassDef::from_fn("tune", "", |_| Ok(()))
        .with_option(&PassOption::<u32>::new("size", "4", ""))
        .with_option(&PassOption::<bool>::new("fast", "false", ""))
        .with_option(&PassOption::<String>::new("title", "", ""))
        .with_option(&PassOption::<Vec<String>>::new("names", "", ""));
    let mut passes = registry();
    passes.register(tune.anchored_on("k.unit"));
    passes
}

fn reread(text: &str) -> Result<String, PipelineError> {
    static CTX: std::sync::LazyLock<Context> = std::sync::LazyLock::new(Context::new);
    Pipeline::parse(text, &passes(), &CTX).map(|pipeline| pipeline.to_string())
}

#[test]
fn options_print_sorted_with_their_defaults() {
    for (options, printed) in [
        ("", "fast=false  size=4 title="),
        ("{size=0x1f}", "fast=false  size=31 title="),
        ("{size=017}", "fast=false  size=15 title="),
        ("{ size=7  fast }", "fast=true  size=7 title="),
        ("{names=a,f(x,y),'b,c' title=\"a b\"}", "fast=false names={a,f(x,y),{b,c}} size=4 title={a b}"),
        ("{names={a, b} title='}' size={1}}", "fast=false names={a,b} size=1 title=\"}\""),
        ("{names=a size=1 names={b,c} size=2 names= names=a}", "fast=false names={a,b,c,a} size=2 title="),
    ] {
        let expected = format!("any(k.unit(tune{{{printed}}}),erase-a)");
        assert_eq!(reread(&format!(" any( k.unit (tune{options}) ,\n erase-a ) ")), Ok(expected.clone()));
        assert_eq!(reread(&expected), Ok(expected));
    }
}

#[test]
fn a_tied_pass_is_nested_and_the_long_form_is_indented() {
    let (mut pipeline, ctx) = (Pipeline::new("builtin.module"), Context::new());
    ["erase-a", "tune"]
        .into_iter()
        .for_each(|name| pipeline.add_pass(passes().create(name, "", &ctx).unwrap()));
    let expected = "builtin.module(\n  erase-a,\n  k.unit(\n    tune{fast=false  size=4 title=}\n  )\n)";
    assert_eq!(format!("{pipeline:#}"), expected);
}

#[test]
fn faults_are_named() {
    for (text, message) in [
        ("erase-a", "a pipeline starts with the op that it runs on, as in 'builtin.module(cse)'"),
        ("any(erase-a", "expected ',' or ')'"),
        ("any(erase-a,)", "expected a pass or a nested pipeline"),
        ("any(),any()", "expected the end of the pipeline"),
        ("any(tune{size=(})", "these options have an unmatched bracket or quote"),
        ("any(tune{szie=1})", "pass 'tune' has no option 'szie'; did you mean 'size'?"),
        ("any(tune{fast=2})", "option 'fast' of 'tune' must be true or false, but is '2'"),
        (
            "builtin.module(tune)",
            "pass 'tune' runs on 'k.unit', not on 'builtin.module'; write 'k.unit(tune)'",
        ),
        (&"any(".repeat(100_000), "pipelines nest more than 256 deep"),
    ] {
        assert_eq!(reread(text).unwrap_err().message(), message);
    }
    let unknown = reread("any(tun)").unwrap_err();
    assert_eq!(unknown.to_string(), "there is no pass named 'tun'; did you mean 'tune'?\nany(tun)\n    ^");
    assert_eq!(unknown.unknown_pass_name(), Some("tun"));
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 2000, failure_persistence: None, rng_seed: proptest::test_runner::RngSeed::Fixed(1), ..ProptestConfig::default() })]

    #[test]
    fn whatever_is_read_prints_as_text_that_reads_the_same(options in r#"( (title|names)=[aé ,{}()'"]{0,6}){1,2}"#) {
        if let Ok(printed) = reread(&format!("any(tune{{{options}}})")) {
            prop_assert_eq!(reread(&printed), Ok(printed));
        }
    }
}
