//! Writes a report in each format. Names come from users' files, so every format escapes them.

use serde_json::json;

use super::{Column, Finding, Report, Table, Unit, Value};

/// Raised when a table or column is removed or changes its meaning.
const JSON_VERSION: u32 = 1;
/// Text tables cut longer names, such as those of C++ templates.
const WIDEST_NAME: usize = 60;

pub(super) fn text(report: &Report) -> String {
    let mut out = String::new();
    for (index, finding) in report.findings.iter().enumerate() {
        out += &format!("{}. {}\n", index + 1, printable(&finding.text));
    }
    for (table, columns) in shown(report) {
        let mut lines = vec![columns.iter().map(|&(_, column)| heading(column)).collect::<Vec<_>>()];
        for row in table.rows() {
            lines
                .push(columns.iter().map(|&(at, column)| shorten(readable(&row[at], column.unit))).collect());
        }
        let width = |at: usize| lines.iter().map(|line| line[at].chars().count()).max().unwrap_or(0);
        let widths: Vec<usize> = (0..columns.len()).map(width).collect();
        out += &format!("\n{}\n", table.title());
        for line in &lines {
            for ((cell, width), (_, column)) in line.iter().zip(&widths).zip(&columns) {
                out += &match column.unit {
                    Unit::Text => format!("  {cell:<width$}"),
                    _ => format!("  {cell:>width$}"),
                };
            }
            out.truncate(out.trim_end_matches(' ').len());
            out.push('\n');
        }
        if table.omitted() > 0 {
            out += &format!("  and {} more\n", count(table.omitted() as u64));
        }
    }
    out
}

pub(super) fn markdown(report: &Report) -> String {
    let mut out = String::new();
    for (index, finding) in report.findings.iter().enumerate() {
        // Findings put names in backticks, so the odd pieces are names.
        let pieces = finding.text.split('`').enumerate();
        let text: String =
            pieces.map(|(at, it)| if at % 2 == 1 { code(it) } else { markdown_text(it) }).collect();
        out += &format!("{}. {text}\n", index + 1);
    }
    for (table, columns) in shown(report) {
        let line = |cell: &dyn Fn(usize, &Column) -> String| {
            let cells: Vec<String> = columns.iter().map(|&(at, column)| cell(at, column)).collect();
            format!("| {} |\n", cells.join(" | "))
        };
        out += &format!("\n### {}\n\n", table.title());
        out += &line(&|_, column| heading(column));
        out += &line(&|_, column| if column.unit == Unit::Text { "---" } else { "--:" }.to_owned());
        for row in table.rows() {
            out += &line(&|at, column| match &row[at] {
                Value::Text(text) => code(text).replace('|', "\\|"),
                value => readable(value, column.unit),
            });
        }
        if table.omitted() > 0 {
            out += &format!("\nAnd {} more.\n", count(table.omitted() as u64));
        }
    }
    out
}

pub(crate) fn json(report: &Report) -> serde_json::Value {
    let records = |table: &Table| -> Vec<serde_json::Value> {
        let names = || table.columns().iter().map(|column| column.name);
        table.rows().map(|row| names().zip(row.iter().map(json_value)).collect()).collect()
    };
    let each_table = |value: &dyn Fn(&Table) -> serde_json::Value| -> serde_json::Value {
        report.tables.iter().map(|table| (table.name(), value(table))).collect()
    };
    let finding = |it: &Finding| {
        let subjects: Vec<_> =
            it.subjects.iter().map(|it| json!({"kind": it.kind, "name": it.name})).collect();
        json!({"kind": it.kind, "subject": it.subject, "text": it.text, "subjects": subjects})
    };
    json!({
        "format": report.format_name,
        "version": JSON_VERSION,
        "warnings": report.warnings,
        "findings": report.findings.iter().map(finding).collect::<Vec<_>>(),
        "tables": each_table(&|table| records(table).into()),
        "omitted": each_table(&|table| table.omitted().into()),
    })
}

pub(crate) fn json_value(value: &Value) -> serde_json::Value {
    match value {
        Value::Unknown => serde_json::Value::Null,
        Value::Text(text) => (**text).into(),
        Value::Integer(number) => (*number).into(),
        Value::Float(number) => (*number).into(),
    }
}

/// One sheet with every table's columns, so that any CSV reader takes it.
pub(super) fn csv(report: &Report) -> String {
    let mut header = vec!["table"];
    for column in report.tables.iter().flat_map(Table::columns) {
        if !header.contains(&column.name) {
            header.push(column.name);
        }
    }
    let mut writer = csv::Writer::from_writer(Vec::new());
    let infallible = "records of one length are written to memory";
    writer.write_record(&header).expect(infallible);
    for table in &report.tables {
        let place = |name: &&str| table.columns().iter().position(|column| column.name == *name);
        let places: Vec<Option<usize>> = header[1..].iter().map(place).collect();
        for row in table.rows() {
            let cells = places.iter().map(|place| place.map_or_else(String::new, |at| csv_cell(&row[at])));
            writer.write_record([table.name().to_owned()].into_iter().chain(cells)).expect(infallible);
        }
    }
    String::from_utf8_lossy(&writer.into_inner().expect(infallible)).into_owned()
}

fn csv_cell(value: &Value) -> String {
    match value {
        Value::Unknown => String::new(),
        // A spreadsheet would run these as formulas.
        Value::Text(text) if text.starts_with(['=', '+', '-', '@', '\t', '\r', '\n']) => format!("'{text}"),
        Value::Text(text) => text.to_string(),
        number => json_value(number).to_string(),
    }
}

/// The tables that have rows, each with the columns that hold anything, and their places.
fn shown(report: &Report) -> impl Iterator<Item = (&Table, Vec<(usize, &Column)>)> {
    report.tables.iter().filter(|table| table.rows().len() > 0).map(|table| {
        let is_blank =
            |value: &Value| *value == Value::Unknown || matches!(value, Value::Text(it) if it.is_empty());
        let columns = table.columns().iter().enumerate();
        (table, columns.filter(|&(at, _)| !table.rows().all(|row| is_blank(&row[at]))).collect())
    })
}

pub(crate) fn heading(column: &Column) -> String {
    match column.name {
        "unchanged_ns" => "unchanged time".to_owned(),
        "analysis_ns" => "analyses".to_owned(),
        name if name.ends_with("_mb") => name.replace("_mb", " MB").replace('_', " "),
        name => name.trim_end_matches("_ns").replace('_', " "),
    }
}

fn readable(value: &Value, unit: Unit) -> String {
    match (value, unit) {
        (Value::Unknown, _) => "-".to_owned(),
        (Value::Text(text), _) => printable(text),
        (Value::Integer(time), Unit::Nanoseconds) => duration(*time),
        (Value::Integer(number), _) => count(*number),
        (Value::Float(share), Unit::Share) => percent(*share),
        (Value::Float(change), Unit::Change) => signed_percent(*change),
        (Value::Float(factor), Unit::Factor) => format!("{factor:.2}x"),
        (Value::Float(number), _) if number.fract() == 0.0 && *number >= 0.0 => count(*number as u64),
        (Value::Float(number), _) => format!("{number:.1}"),
    }
}

/// Three significant digits.
pub(crate) fn duration(nanoseconds: u64) -> String {
    let (scale, unit) = match nanoseconds {
        0..1_000 => return format!("{nanoseconds} ns"),
        1_000..999_500 => (1e3, "us"),
        999_500..999_500_000 => (1e6, "ms"),
        _ => (1e9, "s"),
    };
    let time = nanoseconds as f64 / scale;
    let decimals = usize::from(time < 9.995) + usize::from(time < 99.95);
    format!("{time:.decimals$} {unit}")
}

pub(crate) fn count(number: u64) -> String {
    match number {
        0..1000 => number.to_string(),
        _ => format!("{},{:03}", count(number / 1000), number % 1000),
    }
}

pub(crate) fn percent(share: f64) -> String {
    format!("{:.1}%", 100.0 * share)
}

pub(crate) fn signed_percent(change: f64) -> String {
    // The interval of very few runs can reach past any figure that would mean something.
    if change > 1000.0 { "over +100,000%".into() } else { format!("{:+.1}%", 100.0 * change) }
}

/// Spells out control characters, which would break a line or drive the terminal.
pub(crate) fn printable(text: &str) -> String {
    let mut out = String::with_capacity(text.len());
    for character in text.chars() {
        if character.is_control() { out.extend(character.escape_default()) } else { out.push(character) }
    }
    out
}

fn shorten(text: String) -> String {
    if text.chars().count() <= WIDEST_NAME {
        return text;
    }
    text.chars().take(WIDEST_NAME - 3).chain("...".chars()).collect()
}

/// A code span, in which `@name` mentions nobody and `<b>` is not HTML.
fn code(text: &str) -> String {
    let fence = "`".repeat(1 + text.split(|c| c != '`').map(str::len).max().unwrap_or(0));
    let pad = if fence.len() > 1 { " " } else { "" };
    if text.is_empty() { String::new() } else { format!("{fence}{pad}{}{pad}{fence}", printable(text)) }
}

fn markdown_text(text: &str) -> String {
    let escape = |c: char| ["\\*_[]<>&~@#!".contains(c).then_some('\\'), Some(c)];
    printable(text).chars().flat_map(escape).flatten().collect()
}
