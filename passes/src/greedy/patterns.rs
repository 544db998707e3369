//! Patterns, indexed by op.

use std::cmp::Reverse;

use isopass_ir::def::{OpInfo, OpName, Traits};
use isopass_ir::{Context, Pattern};
use isopass_runtime::{Rewrite, Tag};

/// Patterns for the ops of one context. Build it once; all threads share it.
pub struct PatternSet {
    /// By [`OpName::index`].
    plans: Vec<Plan>,
    /// For ops that no pattern names and that were not registered when the set was built.
    other: Plan,
}

/// What to try on one kind of op.
#[derive(Clone, Default)]
pub(super) struct Plan {
    /// Names its fold, if it has one.
    pub(super) fold: Option<Rewrite>,
    /// The highest benefit first.
    pub(super) patterns: Vec<(Pattern, Rewrite)>,
}

impl PatternSet {
    /// A set of these patterns. Those of equal benefit are tried in this order.
    pub fn new(ctx: &Context, patterns: impl IntoIterator<Item = Pattern>) -> Self {
        let (mut plans, mut other) = (Vec::with_capacity(ctx.registered_ops().count()), Plan::default());
        let mut general = Vec::new();
        for info in
            ctx.registered_ops().filter(|info| info.can_fold() && !info.traits().contains(Traits::CONSTANT))
        {
            plan_of(&mut plans, info.id()).fold = Some(Rewrite::named(Tag::FOLD, info.name()));
        }
        for pattern in patterns {
            let root = pattern.root_name().map(|root| ctx.op_name(root));
            let rewrite = Rewrite::named(Tag::APPLY_PATTERN, pattern.name());
            let list = root.map_or(&mut general, |root| &mut plan_of(&mut plans, root).patterns);
            list.push((pattern, rewrite));
        }
        for plan in plans.iter_mut().chain([&mut other]) {
            plan.patterns.extend_from_slice(&general);
            plan.patterns.sort_by_key(|(pattern, _)| Reverse(pattern.benefit()));
        }
        Self { plans, other }
    }

    /// The canonicalization patterns of all the context's ops.
    pub fn canonical(ctx: &Context) -> Self {
        Self::new(ctx, ctx.registered_ops().flat_map(OpInfo::patterns).cloned())
    }

    #[inline(always)]
    pub(super) fn plan(&self, info: &OpInfo) -> &Plan {
        self.plans.get(info.id().index()).unwrap_or(&self.other)
    }
}

fn plan_of(plans: &mut Vec<Plan>, name: OpName) -> &mut Plan {
    plans.resize_with(plans.len().max(name.index() + 1), Plan::default);
    &mut plans[name.index()]
}
