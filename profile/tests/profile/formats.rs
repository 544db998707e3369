use isopass_profile::{Diff, Format, Page, Stacks};
use serde_json::json;

use crate::support::*;

fn rendered(symbol: &str, format: Format) -> String {
    profile(text(&two_threads(symbol))).report().render(format)
}

#[test]
fn the_summary_is_findings_and_three_short_tables() {
    let summary = profile(text(&two_threads("big"))).summary();
    assert!(summary.starts_with("1. `big` ran for 50.0 us after"), "{summary}");
    let functions = "
Functions
  function     work  share  ops   per op
  big       80.0 us  61.5%  100   800 ns
  a         20.0 us  15.4%   20  1.00 us
  b         10.0 us   7.7%   10  1.00 us
";
    assert!(summary.ends_with(functions), "{summary}");
}

#[test]
fn csv_is_one_sheet_in_which_formulas_are_text() {
    let sheet = rendered("=1+1,\"x\"", Format::Csv);
    let mut reader = csv::Reader::from_reader(sheet.as_bytes());
    let column = reader.headers().unwrap().iter().position(|name| name == "function").unwrap();
    let records: Vec<_> = reader.records().map(Result::unwrap).collect();
    let names: Vec<_> = records.iter().filter(|row| &row[0] == "functions").map(|row| &row[column]).collect();
    assert_eq!(names, ["'=1+1,\"x\"", "a", "b"]);
}

#[test]
fn names_stay_text_in_markdown_terminals_and_stacks() {
    assert!(rendered("a|`b`<i>", Format::Markdown).contains("| `` a\\|`b`<i> `` | 80.0 us |"));
    assert!(rendered("\x1b[2J\n", Format::Text).contains(r"\u{1b}[2J\n"));
    let trace = text(&[pass("a;b\nc", 0, 0, 1, json!({}))]);
    assert_eq!(Stacks::from_reader(trace.as_bytes()).unwrap().folded(), "a,b\\nc 1000\n");
}

#[test]
fn no_name_can_end_the_pages_script() {
    let html = Page::from_reader(text(&two_threads("</script><!--/*STYLE*/")).as_bytes()).unwrap().html();
    assert_eq!(html.matches("</script>").count(), 2);
    assert!(html.contains(r"\u003c/script>\u003c!--/*STYLE*/"));
}

#[test]
fn the_manual_lists_every_table_and_column() {
    let manual =
        std::fs::read_to_string(concat!(env!("CARGO_MANIFEST_DIR"), "/../docs/report-format.md")).unwrap();
    let runs = [profile(text(&two_threads("big")))];
    for report in [runs[0].report(), Diff::new(&runs, &runs, None).unwrap().report()] {
        for table in report.tables() {
            let columns: Vec<_> = table.columns().iter().map(|column| format!("`{}`", column.name)).collect();
            let lists_it = |line: &str| {
                line.contains(&format!("`{}`", table.name())) && line.contains(&columns.join(", "))
            };
            assert!(manual.lines().any(lists_it), "{}: {}", table.name(), columns.join(", "));
        }
    }
}
