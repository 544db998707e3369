//! Text that would take too much memory is refused.

use isopass_ir::limits::{MAX_BLOCKS, MAX_BODY_ENTITIES, MAX_RESULTS};

use super::*;

/// The message, if the text is refused.
fn refusal(text: &str) -> String {
    try_parse_with(&Context::new(), text, &InOrder)
        .err()
        .map(|error| error.message().into())
        .unwrap_or_default()
}

fn modules(count: usize, contents: impl Fn(usize) -> String) -> String {
    (1..=count).map(|number| format!("module {{\n{}\n}}\n", contents(number))).collect()
}

fn with_results(count: usize) -> String {
    format!("() -> (i1{})", ",i1".repeat(count - 1))
}

#[test]
fn wide_integers_add_up_over_the_file_but_equal_ones_count_once() {
    for form in ["-N : i16000000", "dense<-N> : tensor<2xi16000000>"] {
        let op = |number: usize| {
            format!("\"t.x\"() {{v = {}}} : () -> ()", form.replace('N', &number.to_string()))
        };
        assert!(refusal(&modules(70, op)).contains("wide integers"), "{form}");
        assert_eq!(refusal(&modules(70, |_| op(1))), "", "{form}");
    }
}

#[test]
#[ignore = "slow without optimisation"]
fn results_that_come_from_an_alias_add_up_over_the_file() {
    let text =
        |uses| format!("!f = {}\n{}", with_results(100_000), modules(uses, |_| "\"t.x\"() : !f".into()));
    assert_eq!(refusal(&text(10)), "");
    // A location that is defined later has the outermost ops read twice.
    let early = "\"t.x\"() : !f loc(#later)\n".repeat(40);
    assert_eq!(refusal(&format!("{}{early}#later = loc(unknown)", text(30))), "");
    assert!(refusal(&text(100)).contains("long lists of values"));
}

#[test]
#[ignore = "slow without optimisation"]
fn an_op_has_results_up_to_the_limit() {
    let op = |count| format!("\"t.x\"() : {}", with_results(count));
    assert_eq!(refusal(&op(MAX_RESULTS)), "");
    assert_eq!(
        refusal(&op(MAX_RESULTS + 1)),
        format!("the op has more than the limit of {MAX_RESULTS} results")
    );
}

#[test]
#[ignore = "slow without optimisation"]
fn blocks_are_limited_in_each_isolated_op() {
    let labels = |count| (0..count).map(|number| format!("^{number}:")).collect::<String>();
    let op = |count| format!("\"t.x\"() ({{{}}}) : () -> ()", labels(count));
    let too_many = format!("one isolated op holds more than the limit of {MAX_BLOCKS} blocks");
    assert_eq!(refusal(&op(MAX_BLOCKS + 2)), too_many);
    // The error at the end has the text read again in order, into one body.
    let halves = modules(2, |_| op(MAX_BLOCKS / 2 + 2));
    assert!(refusal(&format!("{halves} oops")).contains("oops"));
}

#[test]
#[ignore = "slow without optimisation"]
fn values_are_limited_in_each_isolated_op() {
    let ops = "\"t.x\"() : !f\n".repeat(MAX_BODY_ENTITIES / MAX_RESULTS + 1);
    let too_many = format!("one isolated op holds more than the limit of {MAX_BODY_ENTITIES} values");
    assert_eq!(refusal(&format!("!f = {}\n{ops}", with_results(MAX_RESULTS))), too_many);
}
