//! One edit of a watched op, and its description.

use isopass_ir::text::PrintOptions;
use isopass_ir::{Body, BodyId, Op, Value};
use isopass_runtime::Breakpoint;

use crate::snapshots::op_without_regions;

/// Something that happened to a watched op.
#[derive(Clone, PartialEq, Debug)]
pub struct OpEdit {
    breakpoint: Breakpoint,
    body: BodyId,
    op: Op,
    op_name: String,
    kind: Kind,
}

#[derive(Clone, PartialEq, Debug)]
pub(super) enum Kind {
    Created,
    Moved,
    Changed,
    Replaced(Vec<Value>),
    Erased,
}

impl OpEdit {
    pub(super) fn new(breakpoint: Breakpoint, body: &Body, op: Op, kind: Kind) -> Self {
        Self { breakpoint, body: body.id(), op, op_name: body.op_name(op).into(), kind }
    }

    /// The watchpoint that it hit.
    pub fn breakpoint(&self) -> &Breakpoint {
        &self.breakpoint
    }

    /// A line such as `'arith.addi' was replaced by %arg0`. Given the body as the action left it, the line shows
    /// what the op became.
    pub fn describe(&self, body: Option<&Body>) -> String {
        let body = body.filter(|body| body.id() == self.body);
        let now = || {
            let body = body.filter(|body| body.has_op(self.op));
            body.map(|body| format!(": {}", op_without_regions(body, self.op))).unwrap_or_default()
        };
        let what = match &self.kind {
            Kind::Created => format!("created{}", now()),
            Kind::Moved => format!("moved{}", now()),
            Kind::Changed => format!("changed{}", now()),
            Kind::Erased => "erased".into(),
            Kind::Replaced(values) => {
                let texts: Option<Vec<_>> = values.iter().map(|&value| definition(body?, value)).collect();
                let texts = texts.filter(|texts| !texts.is_empty());
                texts.map_or("replaced".into(), |texts| format!("replaced by {}", texts.join("; ")))
            }
        };
        format!("'{}' was {what}", self.op_name)
    }
}

fn definition(body: &Body, value: Value) -> Option<String> {
    body.has_value(value).then(|| match body.defining_op(value) {
        Some(op) => op_without_regions(body, op),
        None => body.value_to_string(value, &PrintOptions::default()),
    })
}
