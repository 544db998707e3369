//! Pipelines: passes and nested pipelines, in order.

mod anchors;
pub(crate) mod brackets;
mod error;
mod parse;
mod run;

use std::fmt;

use crate::{PassDef, PassInstance};
pub(crate) use anchors::fan_out_on_ops;
pub use error::PipelineError;

/// The anchor of a pipeline that runs on every isolated op that its passes accept.
const ANY: &str = "any";

/// The steps to run on one kind of op. It holds no state of a run, so many threads may run it at once.
///
/// It prints in the syntax that [`parse`](Self::parse) reads; `{:#}` puts each pass on a line of its own.
#[derive(Clone, Debug)]
pub struct Pipeline {
    anchor: String,
    steps: Vec<Step>,
}

/// One step of a [`Pipeline`].
#[derive(Clone, Debug)]
#[non_exhaustive]
pub enum Step {
    /// A pass on the pipeline's op.
    Pass(PassInstance),
    /// A pipeline on each matching op that lies directly in the regions of the pipeline's op.
    Nested(Pipeline),
}

impl Pipeline {
    /// An empty pipeline for the ops with this name, or for `any`.
    pub fn new(anchor: &str) -> Self {
        Self { anchor: anchor.into(), steps: Vec::new() }
    }

    /// Appends a pass. One that is tied to another op gets a nested pipeline.
    pub fn add_pass(&mut self, pass: PassInstance) {
        let step = match pass
            .def()
            .anchor()
            .filter(|&wanted| self.anchor().is_some_and(|anchor| anchor != wanted))
        {
            Some(wanted) => {
                Step::Nested(Self { anchor: wanted.into(), steps: vec![Step::Pass(pass.clone())] })
            }
            None => Step::Pass(pass),
        };
        self.steps.push(step);
    }

    /// Appends a nested pipeline.
    pub fn add_nested(&mut self, nested: Pipeline) {
        self.steps.push(Step::Nested(nested));
    }

    /// The name of the op that it runs on, or `None` for `any`.
    pub fn anchor(&self) -> Option<&str> {
        Some(&*self.anchor).filter(|&anchor| anchor != ANY)
    }

    /// Its steps.
    pub fn steps(&self) -> &[Step] {
        &self.steps
    }

    /// Whether one of its passes needs [`OuterSymbols`](crate::OuterSymbols).
    pub fn reads_outer_symbols(&self) -> bool {
        self.steps.iter().any(Step::reads_outer_symbols)
    }

    /// The first of its own passes that is tied to another op than this.
    fn pass_refusing(&self, op_name: &str) -> Option<&PassDef> {
        self.steps.iter().find_map(|step| match step {
            Step::Pass(pass) if pass.def().anchor().is_some_and(|wanted| wanted != op_name) => {
                Some(pass.def())
            }
            _ => None,
        })
    }

    fn write(&self, f: &mut fmt::Formatter<'_>, indent: usize) -> fmt::Result {
        let break_line = |f: &mut fmt::Formatter<'_>, indent| {
            if f.alternate() { write!(f, "\n{:indent$}", "") } else { Ok(()) }
        };
        write!(f, "{}(", self.anchor)?;
        for (index, step) in self.steps.iter().enumerate() {
            f.write_str(if index == 0 { "" } else { "," })?;
            break_line(f, indent + 2)?;
            match step {
                Step::Pass(pass) => write!(f, "{pass}")?,
                Step::Nested(nested) => nested.write(f, indent + 2)?,
            }
        }
        break_line(f, indent)?;
        f.write_str(")")
    }
}

impl fmt::Display for Pipeline {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.write(f, 0)
    }
}

impl Step {
    fn reads_outer_symbols(&self) -> bool {
        match self {
            Self::Pass(pass) => pass.def().reads_outer_symbols,
            Self::Nested(nested) => nested.reads_outer_symbols(),
        }
    }

    fn adds_symbols(&self) -> bool {
        match self {
            Self::Pass(pass) => pass.def().adds_symbols,
            Self::Nested(nested) => nested.steps.iter().any(Self::adds_symbols),
        }
    }

    /// Steps as text without options, which is what actions are called.
    fn label<'a>(steps: impl IntoIterator<Item = &'a Step>) -> String {
        let label = |step: &Step| match step {
            Self::Pass(pass) => pass.def().name().into(),
            Self::Nested(nested) => format!("{}({})", nested.anchor, Self::label(&nested.steps)),
        };
        steps.into_iter().map(label).collect::<Vec<String>>().join(",")
    }
}
