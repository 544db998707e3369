//! Counts ops by name.

use std::collections::BTreeMap;
use std::ops::ControlFlow;

use hashbrown::HashMap;
use isopass_ir::WalkOrder;
use isopass_runtime::{Message, PassCx, PassDef, PassOption};

const JSON: PassOption<bool> = PassOption::new("json", "false", "Prints the counts as JSON");

pub(crate) fn pass() -> PassDef {
    let pass = PassDef::new("print-op-stats", "Prints how often each op occurs", |setup| {
        let render = if setup.get(&JSON)? { json } else { table };
        Ok(move |cx: &mut PassCx<'_>| {
            let mut by_id = HashMap::new();
            _ = cx.body().walk_deep::<()>(cx.anchor(), WalkOrder::Pre, &mut |body, op| {
                *by_id.entry(body.info(op).id()).or_insert(0) += 1;
                ControlFlow::Continue(())
            });
            let mut counts = BTreeMap::new();
            by_id
                .into_iter()
                .for_each(|(id, count)| *counts.entry(cx.ctx().op_info(id).name()).or_insert(0) += count);
            cx.emit(Message::Stderr(render(&counts)));
            Ok(())
        })
    });
    pass.with_class_name("PrintOpStats").optional().with_option(&JSON)
}

fn json(counts: &BTreeMap<&str, u64>) -> String {
    let lines: Vec<String> = counts
        .iter()
        .map(|(&name, count)| format!("  {} : {count}", serde_json::Value::from(name)))
        .collect();
    format!("{{\n{}\n}}\n", lines.join(",\n"))
}

fn table(counts: &BTreeMap<&str, u64>) -> String {
    let rows =
        || counts.iter().map(|(name, count)| (name.split_at(name.find('.').map_or(0, |dot| dot + 1)), count));
    let left = 2 + rows().map(|((dialect, _), _)| dialect.len()).max().unwrap_or(0).max(1);
    let right = rows().map(|((_, name), _)| name.len()).max().unwrap_or(0);
    let pad = |text: &str, width: usize| " ".repeat(width - text.len());
    let lines = rows().map(|((dialect, name), count)| {
        format!("{}{dialect}{name}{} , {count}\n", pad(dialect, left), pad(name, right))
    });
    format!("Operations encountered:\n-----------------------\n{}", lines.collect::<String>())
}
