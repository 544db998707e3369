//! Describes the change at fault.

use std::fmt;

use isopass_ir::Body;
use isopass_runtime::{Address, Event, Frame, Interest, Observer, Outcome, Tag};
use parking_lot::Mutex;

use crate::Change;

/// The change at fault. It prints as a line for each field, and then the diff.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Culprit {
    /// Its address, for [`ApplyUntil`](crate::ApplyUntil) or a breakpoint.
    pub address: Address,
    /// The innermost pass that it ran in.
    pub pass: Option<String>,
    /// Its tag.
    pub tag: String,
    /// The name of the pattern, the fold or the like.
    pub name: String,
    /// The name of its op.
    pub op: Option<String>,
    /// The nearest symbol.
    pub symbol: Option<String>,
    /// The op's `file:line:column`.
    pub location: Option<String>,
    /// The `file:line:column` of the innermost transform op that it ran in.
    pub script: Option<String>,
    /// The passes that ran whole in every trial, for [`ApplyUntil::keeping`](crate::ApplyUntil::keeping).
    pub kept: Vec<String>,
    /// The later passes that had to be skipped with it, though they are not declared optional. If its result is
    /// only judged bad for lack of them, the fault lies elsewhere.
    pub left_out: Vec<String>,
    /// What it did to the IR, as a unified diff.
    pub diff: String,
}

/// Describes the action at one address.
pub(super) struct Witness {
    address: Address,
    before: Mutex<Option<Body>>,
    found: Mutex<Option<Culprit>>,
}

impl Witness {
    pub(super) fn new(address: Address) -> Self {
        Self { address, before: Mutex::default(), found: Mutex::default() }
    }

    pub(super) fn take_culprit(&self) -> Option<Culprit> {
        self.found.lock().take()
    }
}

impl Observer for Witness {
    fn interest(&self) -> Interest {
        Interest::all().unmerged()
    }

    fn before_execute(&self, event: &mut Event<'_>, _: bool) {
        if event.frame().address() == self.address {
            *self.before.lock() = event.body().cloned();
        }
    }

    fn after_execute(&self, event: &mut Event<'_>, _: &Outcome<'_>) {
        let frame = event.frame();
        if frame.address() != self.address {
            return;
        }
        let bodies = self.before.lock().take().zip(event.body());
        let change = bodies.map(|(before, after)| Change::new(frame, before.into(), after.clone().into()));
        *self.found.lock() = Some(Culprit {
            address: self.address.clone(),
            pass: frame.stack().find_map(|frame| frame.action().pass()).map(|pass| pass.def().name().into()),
            tag: frame.action().tag().name().into(),
            name: frame.action().name().into(),
            op: frame.op_name().map(Into::into),
            symbol: frame.symbol().map(Into::into),
            location: frame.positions().next().map(|(file, line, column)| format!("{file}:{line}:{column}")),
            script: frame.stack().find_map(Frame::script_position),
            kept: Vec::new(),
            left_out: Vec::new(),
            diff: change.map(|change| change.diff()).unwrap_or_default(),
        });
    }
}

impl fmt::Display for Culprit {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let action = match Tag::new(&self.tag) {
            Tag::APPLY_PATTERN => ("pattern:", Some(self.name.clone())),
            Tag::FOLD => ("fold:", Some(self.name.clone())),
            _ => ("action:", Some(format!("`{}` {}", self.tag, self.name))),
        };
        let fields = [
            ("address:", Some(self.address.to_string())),
            ("pass:", self.pass.clone()),
            action,
            ("op:", self.op.clone()),
            ("function:", self.symbol.as_ref().map(|symbol| format!("@{symbol}"))),
            ("location:", self.location.clone()),
            ("script:", self.script.clone()),
            ("kept:", (!self.kept.is_empty()).then(|| self.kept.join(","))),
        ];
        for (label, value) in fields {
            value.map_or(Ok(()), |value| writeln!(f, "{label:9} {value}"))?;
        }
        f.write_str(&self.diff)
    }
}
