//! Patterns, indexed by op.

use std::cmp::Reverse;

use hashbrown::HashMap;
use isopass_ir::def::{OpInfo, Traits};
use isopass_ir::{Context, OnceTable, Pattern};
use isopass_runtime::{Rewrite, Tag};

/// Patterns for the ops of one context. Build it once; all threads share it.
pub struct PatternSet {
    ctx: Context,
    source: Source,
    /// By the index of the op's name. Each is made when its op is first met, so no dialect is built for the set.
    plans: OnceTable<Plan, 256>,
}

enum Source {
    Listed { by_root: HashMap<String, Vec<Pattern>>, for_any_op: Vec<Pattern> },
    ByOp(Box<PatternsOf>),
}

type PatternsOf = dyn Fn(&Context, &OpInfo) -> Vec<Pattern> + Send + Sync;

/// What to try on one kind of op.
pub(super) struct Plan {
    /// Names its fold, if it has one.
    pub(super) fold: Option<Rewrite>,
    /// The highest benefit first.
    pub(super) patterns: Vec<(Pattern, Rewrite)>,
}

impl PatternSet {
    /// A set of these patterns. Those of equal benefit are tried in this order.
    pub fn new(ctx: &Context, patterns: impl IntoIterator<Item = Pattern>) -> Self {
        let (mut by_root, mut for_any_op) = (HashMap::<String, Vec<Pattern>>::new(), Vec::new());
        for pattern in patterns {
            match pattern.root_name() {
                Some(root) => by_root.entry(root.to_owned()).or_default().push(pattern),
                None => for_any_op.push(pattern),
            }
        }
        Self { ctx: ctx.clone(), source: Source::Listed { by_root, for_any_op }, plans: OnceTable::default() }
    }

    /// The canonicalization patterns of all the context's ops.
    pub fn canonical(ctx: &Context) -> Self {
        Self::canonical_where(ctx, |_| true)
    }

    /// The canonicalization patterns that pass a test.
    pub fn canonical_where(
        ctx: &Context,
        is_chosen: impl Fn(&Pattern) -> bool + Send + Sync + 'static,
    ) -> Self {
        Self::by_op(ctx, move |ctx, info| {
            ctx.canonical_patterns(info).filter(|pattern| is_chosen(pattern)).cloned().collect()
        })
    }

    /// The patterns that a function gives for each kind of op, when that is first met. Their roots are ignored, so
    /// this suits patterns for all ops that have an interface.
    pub fn by_op(
        ctx: &Context,
        patterns_of: impl Fn(&Context, &OpInfo) -> Vec<Pattern> + Send + Sync + 'static,
    ) -> Self {
        Self { ctx: ctx.clone(), source: Source::ByOp(Box::new(patterns_of)), plans: OnceTable::default() }
    }

    #[inline(always)]
    pub(super) fn plan(&self, info: &OpInfo) -> &Plan {
        self.plans.get_or_init(info.id().index(), || self.make_plan(info))
    }

    #[cold]
    fn make_plan(&self, info: &OpInfo) -> Plan {
        let mut patterns: Vec<Pattern> = match &self.source {
            Source::Listed { by_root, for_any_op } => {
                by_root.get(info.name()).into_iter().flatten().chain(for_any_op).cloned().collect()
            }
            Source::ByOp(patterns_of) => patterns_of(&self.ctx, info),
        };
        patterns.sort_by_key(|pattern| Reverse(pattern.benefit()));
        let named = |pattern: &Pattern| (pattern.clone(), Rewrite::named(Tag::APPLY_PATTERN, pattern.name()));
        let folds = info.can_fold() && !info.traits().contains(Traits::CONSTANT);
        Plan {
            fold: folds.then(|| Rewrite::named(Tag::FOLD, info.name())),
            patterns: patterns.iter().map(named).collect(),
        }
    }
}
