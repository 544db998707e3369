//! One self-contained HTML page. Rust gathers the data, and the scripts in `assets` draw it.

mod timeline;

use std::io::Read;
use std::path::Path;

use serde_json::{Value as Json, json};

use crate::analysis::collector::Collector;
use crate::analysis::stacks::Trees;
use crate::report::render::{heading, json_value};
use crate::trace::input::Input;
use crate::trace::{files, reader};
use crate::{Error, Finding, Profile, Stacks, Table};
use timeline::Timeline;

/// The most rows of a table that the page holds. The timeline and the charts hold everything.
const TABLE_ROWS: usize = 5000;

const TEMPLATE: &str = include_str!("assets/page.html");
const STYLE: &str = include_str!("assets/page.css");
const SCRIPT: &str = concat!(
    include_str!("assets/common.js"),
    include_str!("assets/spans.js"),
    include_str!("assets/search.js"),
    include_str!("assets/address.js"),
    include_str!("assets/overview.js"),
    include_str!("assets/lanes.js"),
    include_str!("assets/timeline.js"),
    include_str!("assets/minimap.js"),
    include_str!("assets/details.js"),
    include_str!("assets/flame.js"),
    include_str!("assets/pipelines.js"),
    include_str!("assets/charts.js"),
    include_str!("assets/tables.js"),
    include_str!("assets/main.js"),
);

/// A trace, ready to be shown in a browser. Unlike a [`Profile`], it holds every span.
pub struct Page {
    title: String,
    profile: Profile,
    stacks: Stacks,
    /// As JSON.
    timeline: String,
}

impl Page {
    /// Reads one trace file, whose name becomes the page's title.
    pub fn open(path: impl AsRef<Path>) -> Result<Page, Error> {
        let path = path.as_ref();
        let page = files::with_file(path, Page::read)?;
        let title = path.file_name().unwrap_or_default().to_string_lossy().into_owned();
        Ok(Page { title, profile: page.profile.found_in(path), ..page })
    }

    /// Reads one trace, which may be gzipped.
    pub fn from_reader(input: impl Read) -> Result<Page, Error> {
        Page::read(&mut Input::stream(input))
    }

    fn read(input: &mut Input<'_>) -> Result<Page, Error> {
        let (((collector, trees), timeline), trace) = reader::read::<((Collector, Trees), Timeline)>(input)?;
        let timeline = timeline.into_json(&trace);
        let (profile, waits) = collector.finish(trace);
        let stacks = trees.finish(&profile.names, &waits)?;
        Ok(Page { title: "Profile".to_owned(), profile, stacks, timeline })
    }

    /// The whole page. It loads nothing from the network.
    pub fn html(&self) -> String {
        let report = self.profile.report_top(TABLE_ROWS);
        let data = json!({
            "title": self.title,
            "names": self.profile.names.texts().iter().map(|text| &**text).collect::<Json>(),
            "findings": report.findings().iter().map(finding_json).collect::<Json>(),
            "warnings": report.warnings(),
            "tables": report.tables().iter().map(table_json).collect::<Json>(),
            "stacks": self.stacks.work.iter().map(|(stack, work)| json!([stack, work])).collect::<Json>(),
        });
        // `<` occurs only inside JSON strings, and without it no name can end the script element.
        let data = format!(r#"{{"report":{data},"timeline":{}}}"#, self.timeline).replace('<', "\\u003c");
        // The data goes in last, so that a name that looks like a placeholder is left alone.
        TEMPLATE
            .replacen("/*STYLE*/", STYLE, 1)
            .replacen("/*SCRIPT*/", SCRIPT, 1)
            .replacen("/*DATA*/", &data, 1)
    }

    /// What was wrong with the input, though it could be read.
    pub fn warnings(&self) -> &[String] {
        self.profile.warnings()
    }
}

fn finding_json(finding: &Finding) -> Json {
    let subjects = finding.subjects.iter().map(|it| json!({"kind": it.kind, "name": it.name}));
    json!({"text": finding.text, "subjects": subjects.collect::<Json>()})
}

fn table_json(table: &Table) -> Json {
    let columns = table
        .columns()
        .iter()
        .map(|it| json!({"name": it.name, "heading": heading(it), "unit": format!("{:?}", it.unit)}));
    json!({
        "name": table.name(),
        "title": table.title(),
        "columns": columns.collect::<Json>(),
        "rows": table.rows().map(|row| row.iter().map(json_value).collect::<Json>()).collect::<Json>(),
        "omitted": table.omitted(),
    })
}
