//! The tags of the actions that these passes run.

use isopass_runtime::Tag;

/// One sweep of the greedy rewrite driver.
pub const GREEDY_ITERATION: Tag = Tag::new("GreedyPatternRewriteIteration");
/// Replacing an op with an equal one.
pub const CSE: Tag = Tag::new("cse");
/// Erasing an op that nothing needs.
pub const ERASE_DEAD: Tag = Tag::new("erase-dead");
/// Moving an op out of a region.
pub const HOIST: Tag = Tag::new("hoist");
/// Replacing a value with the constant that it always has.
pub const PROPAGATE_CONSTANT: Tag = Tag::new("propagate-constant");
/// Replacing a call with its callee's body.
pub const INLINE_CALL: Tag = Tag::new("inline-call");
/// Erasing or merging blocks, or dropping their arguments.
pub const SIMPLIFY_REGION: Tag = Tag::new("simplify-region");
/// Turning the memory that one region allocates into values.
pub const PROMOTE_SLOTS: Tag = Tag::new("promote-slots");
/// Splitting an allocation into its parts.
pub const SPLIT_SLOT: Tag = Tag::new("split-slot");

/// All that a pass which calls [`apply_greedily`](crate::apply_greedily) has to declare.
pub const GREEDY_DRIVER: [Tag; 7] =
    [GREEDY_ITERATION, Tag::APPLY_PATTERN, Tag::FOLD, CSE, ERASE_DEAD, HOIST, SIMPLIFY_REGION];
