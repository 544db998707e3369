//! Finds each pass's place in the pipeline of one process, and the ops before and after it.
//!
//! Body-local passes in a row, as in `builtin.module(canonicalize,cse)`, run as a *group*: each function goes
//! through all of them, and then each has a *closing run* on the module's own ops. A closing run counts all ops
//! under the module, with the functions as the last pass left them. The two make one stage:
//!
//! ```text
//!                 functions     closing run    stage
//! canonicalize    130 -> 85     77 -> 76       133 -> 87     (functions + closing run - 74)
//! cse              85 -> 74     76 -> 76        87 -> 76
//! ```

use std::cmp::Reverse;

use hashbrown::HashMap;

use super::totals::{SpanKey, Stage, StageKey, Totals};
use crate::trace::names::{Name, Names};
use crate::trace::{Kind, Span};

/// A pass or a nested pipeline, until the pipeline around it ends.
pub(super) struct PassRun {
    key: SpanKey,
    start: i64,
    role: Role,
}

enum Role {
    Pass(Stage),
    /// It only takes up a position.
    NestedPipeline,
    /// With the id of its fan-out.
    Group(u64),
}

/// The fan-out whose tasks ran a list of passes, if any, and the name of their pipeline.
type Owner = (Option<u64>, Name);

#[derive(Default)]
pub(super) struct Stages {
    outermost: Vec<PassRun>,
    /// By owner, and then by position and pass.
    placed: HashMap<Owner, HashMap<(usize, Name), Placed>>,
    groups: Vec<Group>,
}

struct Placed {
    key: SpanKey,
    /// The start of one of its runs.
    start: i64,
    stage: Stage,
}

struct Group {
    tasks: Owner,
    start: i64,
    /// Where its first closing run is.
    owner: Owner,
    position: usize,
}

const OUTERMOST: Owner = (None, Name::NONE);

impl PassRun {
    /// The run that a span of a pass or pipeline is in the pipeline around it.
    pub(super) fn of(span: &Span<'_>, names: &Names) -> Option<PassRun> {
        let role = match (span.kind, span.id) {
            _ if span.parent.is_some() => return None,
            (Kind::Pipeline, Some(id)) if is_group(&names[span.name]) => Role::Group(id),
            (Kind::Pipeline, _) => Role::NestedPipeline,
            _ => {
                let (before, after) = span.ops?;
                Role::Pass(Stage {
                    runs: 1,
                    total: span.duration,
                    ops_before: before.into(),
                    ops_after: after.into(),
                })
            }
        };
        Some(PassRun { key: SpanKey::of(span), start: span.start, role })
    }
}

/// A group is named `canonicalize,cse`, where a nested pipeline has an anchor: `func.func(canonicalize,cse)`.
fn is_group(name: &str) -> bool {
    name.find([',', '(', '{', '<']).is_some_and(|at| matches!(name.as_bytes()[at], b',' | b'{'))
}

impl Stages {
    /// Places the runs that lie directly in `span`.
    pub(super) fn add_inside(&mut self, span: &Span<'_>, runs: Vec<PassRun>) {
        self.place((span.parent, span.name), runs);
    }

    pub(super) fn add_outermost(&mut self, runs: Vec<PassRun>) {
        self.outermost.extend(runs);
    }

    fn place(&mut self, owner: Owner, runs: Vec<PassRun>) {
        let mut position = 0;
        for PassRun { key, start, role } in runs {
            match role {
                Role::Group(id) => {
                    self.groups.push(Group { tasks: (Some(id), key.name), start, owner, position });
                    continue;
                }
                Role::Pass(stage) => {
                    let placed = self.placed.entry(owner).or_default().entry((position, key.name));
                    placed.or_insert(Placed { key, start, stage: Stage::default() }).stage += stage;
                }
                Role::NestedPipeline => {}
            }
            position += 1;
        }
    }

    pub(super) fn move_into(mut self, totals: &mut Totals) {
        let mut outermost = std::mem::take(&mut self.outermost);
        outermost.sort_by_key(|run| run.start);
        let takes_a_position = |run: &&PassRun| !matches!(run.role, Role::Group(_));
        let starts: Vec<i64> = outermost.iter().filter(takes_a_position).map(|run| run.start).collect();
        self.place(OUTERMOST, outermost);

        // A group in a nested module starts later than the group around it, and is a part of that.
        let mut groups = std::mem::take(&mut self.groups);
        groups.sort_by_key(|group| Reverse(group.start));
        groups.iter().for_each(|group| _ = self.join_closing_runs(group, totals));

        for (owner, stages) in self.placed {
            let pipeline = owner.1;
            for ((position, pass), Placed { start, stage, .. }) in stages {
                let key = if owner == OUTERMOST {
                    StageKey { outer_position: position, pipeline, position: 0, pass }
                } else {
                    let outer_position = starts.partition_point(|&outer| outer <= start).saturating_sub(1);
                    StageKey { outer_position, pipeline, position, pass }
                };
                *totals.stages.entry(key).or_default() += stage;
            }
        }
    }

    /// Does nothing if a closing run is missing, as after a failure.
    fn join_closing_runs(&mut self, group: &Group, totals: &mut Totals) -> Option<()> {
        let closing_place = |&(position, pass): &(usize, Name)| (group.position + position, pass);
        let (parts, closing_runs) = (self.placed.get(&group.tasks)?, self.placed.get(&group.owner)?);
        parts.keys().all(|place| closing_runs.contains_key(&closing_place(place))).then_some(())?;
        let (_, last) = parts.iter().max_by_key(|(place, _)| place.0)?;
        let counted_again = last.stage.ops_after;
        let uncount = |ops: [&mut u64; 2]| ops.map(|ops| *ops = ops.saturating_sub(counted_again));
        for (place, part) in self.placed.remove(&group.tasks)? {
            let whole = &mut self.placed.get_mut(&group.owner)?.get_mut(&closing_place(&place))?.stage;
            *whole += Stage { runs: 0, ..part.stage };
            uncount([&mut whole.ops_before, &mut whole.ops_after]);
            let sums = totals.spans.get_mut(&part.key)?;
            uncount([&mut sums.ops_before, &mut sums.ops_after]);
        }
        Some(())
    }
}
