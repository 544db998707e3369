//! Passes: their definitions, their instances and what they run with.

mod analysis;
mod cx;
mod options;
mod registry;
mod symbols;

use std::borrow::Cow;
use std::fmt;
use std::sync::Arc;

use crate::action::Role;
use crate::{Action, Failure, PipelineError, Tag};
pub(crate) use analysis::Analyses;
pub use analysis::Analysis;
pub use cx::PassCx;
use options::OptionValues;
pub use options::{OptionDef, OptionValue, PassOption};
pub use registry::{PassRegistry, PassSetup};
pub use symbols::{OuterSymbol, OuterSymbols};

/// A transformation of one op and everything under it. A closure is one too.
///
/// One instance runs on many functions at once, so the compiler lets its tasks share only what is safe between
/// threads. This pass counts its runs:
///
/// ```
/// # use std::sync::atomic::{AtomicU32, Ordering};
/// # use isopass_runtime::PassDef;
/// let runs = AtomicU32::new(0);
/// PassDef::from_fn("count", "Counts its runs", move |_| Ok(_ = runs.fetch_add(1, Ordering::Relaxed)));
/// ```
///
/// It cannot do so in a plain variable, nor in a cell:
///
/// ```compile_fail,E0594
/// # use isopass_runtime::PassDef;
/// let mut runs = 0_u32;
/// PassDef::from_fn("count", "Counts its runs", move |_| Ok(runs += 1));
/// ```
///
/// ```compile_fail,E0277
/// # use std::cell::Cell;
/// # use isopass_runtime::PassDef;
/// let runs = Cell::new(0_u32);
/// PassDef::from_fn("count", "Counts its runs", move |_| Ok(runs.set(runs.get() + 1)));
/// ```
pub trait Pass: Send + Sync {
    /// Runs the pass on one anchor op. One instance runs on many anchors at once, on any threads.
    ///
    /// # Errors
    /// A failure ends the pipeline. The IR need not be valid then.
    fn run(&self, cx: &mut PassCx<'_>) -> Result<(), Failure>;
}

impl<F: Fn(&mut PassCx<'_>) -> Result<(), Failure> + Send + Sync> Pass for F {
    fn run(&self, cx: &mut PassCx<'_>) -> Result<(), Failure> {
        self(cx)
    }
}

type Text = Cow<'static, str>;
type Factory = dyn Fn(&PassSetup<'_>) -> Result<Arc<dyn Pass>, PipelineError> + Send + Sync;

/// A pass as the registry knows it: its names, its options and how to make it.
///
/// ```
/// # use isopass_runtime::{PassCx, PassDef, PassOption, Statistic};
/// const FACTOR: PassOption<u32> = PassOption::new("factor", "4", "How many copies of the body to make");
/// const UNROLLED: Statistic = Statistic::new("num-unrolled", "Loops that were unrolled");
///
/// let unroll = PassDef::new("unroll", "Unrolls loops", |setup| {
///     let factor = setup.get(&FACTOR)?;
///     Ok(move |cx: &mut PassCx<'_>| {
///         cx.count(UNROLLED, u64::from(factor > 1));
///         Ok(())
///     })
/// });
/// let unroll = unroll.anchored_on("func.func").with_option(&FACTOR).with_statistic(UNROLLED);
/// ```
pub struct PassDef {
    name: Text,
    summary: Text,
    class_name: Option<Text>,
    anchor: Option<Text>,
    written_as: Option<Text>,
    preparer: Option<Text>,
    pub(crate) is_body_local: bool,
    pub(crate) reads_outer_symbols: bool,
    pub(crate) adds_symbols: bool,
    is_optional: bool,
    tags: Vec<Tag<'static>>,
    options: Vec<OptionDef>,
    statistics: Vec<Statistic>,
    factory: Box<Factory>,
}

impl PassDef {
    /// `make` runs once for each place where a pipeline names the pass. It reads the options and prepares
    /// whatever all runs share, such as a set of patterns.
    pub fn new<P: Pass + 'static>(
        name: impl Into<Text>,
        summary: impl Into<Text>,
        make: impl Fn(&PassSetup<'_>) -> Result<P, PipelineError> + Send + Sync + 'static,
    ) -> Self {
        Self {
            name: name.into(),
            summary: summary.into(),
            class_name: None,
            anchor: None,
            written_as: None,
            preparer: None,
            is_body_local: false,
            reads_outer_symbols: false,
            adds_symbols: false,
            is_optional: false,
            tags: Vec::new(),
            options: Vec::new(),
            statistics: Vec::new(),
            factory: Box::new(move |setup| Ok(Arc::new(make(setup)?))),
        }
    }

    /// A pass that needs no preparation.
    pub fn from_fn(
        name: impl Into<Text>,
        summary: impl Into<Text>,
        run: impl Fn(&mut PassCx<'_>) -> Result<(), Failure> + Send + Sync + 'static,
    ) -> Self {
        let run = Arc::new(run);
        Self::new(name, summary, move |_| {
            let run = Arc::clone(&run);
            Ok(move |cx: &mut PassCx<'_>| run(cx))
        })
    }

    /// Sets the name that timing reports and IR dumps show, such as `Canonicalizer`.
    #[must_use]
    pub fn with_class_name(self, class_name: impl Into<Text>) -> Self {
        Self { class_name: Some(class_name.into()), ..self }
    }

    /// Sets the text that stands for the pass and its options when a pipeline is printed.
    #[must_use]
    pub fn written_as(self, text: impl Into<Text>) -> Self {
        Self { written_as: Some(text.into()), ..self }
    }

    /// Lets the pass run only on ops with this name.
    #[must_use]
    pub fn anchored_on(self, op_name: impl Into<Text>) -> Self {
        Self { anchor: Some(op_name.into()), ..self }
    }

    /// Says that the pass treats each body by itself, and never enters a nested one. The runtime then runs it on
    /// the anchor's nested bodies in parallel, whatever their ops, and last on the anchor.
    #[must_use]
    pub fn body_local(self) -> Self {
        Self { is_body_local: true, ..self }
    }

    /// Says that its tasks [request symbols](isopass_ir::Body::request_symbol) or redefine their functions. The
    /// next pass then waits for the join, so that it meets the outcome.
    #[must_use]
    pub fn adding_symbols(self) -> Self {
        Self { adds_symbols: true, ..self }
    }

    /// Has [`PassCx::outer_symbols`] prepared, for this pass and for the pipelines that it runs.
    #[must_use]
    pub fn reading_outer_symbols(self) -> Self {
        Self { reads_outer_symbols: true, ..self }
    }

    /// Names a pass that leaves something in the context for this one. A local reproducer keeps that pass too.
    #[must_use]
    pub fn prepared_by(self, pass: impl Into<Text>) -> Self {
        Self { preparer: Some(pass.into()), ..self }
    }

    /// Says that the pass only improves the IR, so that whatever comes later works as well without it, or with a
    /// part of its changes. Bisection skips such passes freely, and keeps running the others for as long as it can.
    #[must_use]
    pub fn optional(self) -> Self {
        Self { is_optional: true, ..self }
    }

    /// Declares the tags of the actions that the pass runs, so that lists and completions have them.
    #[must_use]
    pub fn with_tags(mut self, tags: impl IntoIterator<Item = Tag<'static>>) -> Self {
        self.tags.extend(tags);
        self
    }

    /// Declares an option.
    #[must_use]
    pub fn with_option<T: OptionValue>(mut self, option: &PassOption<T>) -> Self {
        let option = option.def();
        let place = self.options.partition_point(|known| known.name() < option.name());
        self.options.insert(place, option);
        self
    }

    /// Declares a statistic, so that reports list it even when it is zero.
    #[must_use]
    pub fn with_statistic(mut self, statistic: Statistic) -> Self {
        self.statistics.push(statistic);
        self
    }

    /// Its name in pipelines and on the command line.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// What it does, in a line.
    pub fn summary(&self) -> &str {
        &self.summary
    }

    /// Its name in timing reports and IR dumps.
    pub fn class_name(&self) -> &str {
        self.class_name.as_deref().unwrap_or(&self.name)
    }

    /// The only op that it runs on, if it is tied to one.
    pub fn anchor(&self) -> Option<&str> {
        self.anchor.as_deref()
    }

    /// The pass that it is [prepared by](Self::prepared_by).
    pub fn preparer(&self) -> Option<&str> {
        self.preparer.as_deref()
    }

    /// Whether it was declared [optional](Self::optional).
    pub fn is_optional(&self) -> bool {
        self.is_optional
    }

    /// The tags that it declared.
    pub fn tags(&self) -> &[Tag<'static>] {
        &self.tags
    }

    /// Its options, sorted by name.
    pub fn options(&self) -> &[OptionDef] {
        &self.options
    }

    /// Its statistics.
    pub fn statistics(&self) -> &[Statistic] {
        &self.statistics
    }
}

/// A pass with its options, ready to run. It prints as `name{option=value ...}`, with the defaults filled in.
///
/// Clones are the same instance, and only they are equal.
#[derive(Clone)]
pub struct PassInstance(Arc<Instance>);

struct Instance {
    def: Arc<PassDef>,
    options: OptionValues,
    given_options: String,
    pass: Arc<dyn Pass>,
    /// The handles that the pass prepared mean nothing in another context.
    ctx: isopass_ir::Context,
}

impl PassInstance {
    /// Its definition.
    pub fn def(&self) -> &PassDef {
        &self.0.def
    }

    /// The text of its options as the pipeline gave it, with no defaults filled in.
    pub fn given_options(&self) -> &str {
        &self.0.given_options
    }

    /// The action for one task of a [`Task::fan_out`](crate::Task::fan_out) that this pass starts.
    pub fn part(&self) -> Action<'_> {
        Action::new(Tag::PASS, self.def().name()).with_role(Role::PartOfPass(self))
    }

    pub(crate) fn whole(&self) -> Action<'_> {
        self.part().with_role(Role::Pass(self))
    }
}

impl PartialEq for PassInstance {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
    }
}

impl Eq for PassInstance {}

impl fmt::Display for PassInstance {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.def().written_as {
            Some(text) => f.write_str(text),
            None => write!(f, "{}{}", self.def().name(), self.0.options),
        }
    }
}

impl fmt::Debug for PassInstance {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

/// Something that a pass counts. Observers get the counts in [`Outcome::statistics`](crate::Outcome::statistics).
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub struct Statistic {
    name: &'static str,
    description: &'static str,
}

impl Statistic {
    /// A statistic with a short name, such as `num-erased`, and a line that explains it.
    pub const fn new(name: &'static str, description: &'static str) -> Self {
        Self { name, description }
    }

    /// Its name.
    pub fn name(self) -> &'static str {
        self.name
    }

    /// What it counts.
    pub fn description(self) -> &'static str {
        self.description
    }
}
