//! The ways to make IR smaller.
//!
//! They name no dialect, and so work on unregistered ops too. An edit only has to be valid often: the verifier sees
//! each candidate before the command does. One that meets an obstacle stops where it is, and gives `None`.

mod attributes;
mod blocks;
mod functions;
mod ops;
mod values;

use std::collections::HashSet;
use std::ops::ControlFlow;

use crate::ir::def::Traits;
use crate::ir::{AttrKind, Body, Ident, Op, WalkOrder};
use values::{Preference, StandIns};

#[derive(Clone, Copy)]
pub(super) enum Edit {
    /// Erases a function or another symbol, and the ops that refer to it.
    EraseSymbol,
    /// Erases an op that lies this deep and ends no block. Values that exist take the place of its results.
    EraseOp {
        depth: usize,
    },
    /// Erases any op. New arguments take the place of its results, so that the other values stay distinct.
    ReplaceByArgument,
    /// Puts the ops of a region in the place of the op that has it.
    Unwrap,
    /// Erases all in a region. A function becomes a declaration.
    EmptyRegion,
    /// Erases the blocks of a region that nothing reaches.
    EraseUnreachable,
    /// Puts the ops of one successor in the place of a branch.
    TakeBranch,
    /// Leaves the region in the place of a branch.
    LeaveEarly,
    /// Drops a result, with the operands and the arguments that carry it through the op's regions.
    DropResult,
    /// Drops a result of a function, at its calls too.
    DropFunctionResult,
    /// Drops an unused argument of a block, and what calls and branches pass to it.
    DropArgument,
    DropOperand,
    /// Drops an empty region.
    DropRegion,
    DropAttribute,
}

/// The edits to try once whole symbols and ops have gone, in order.
pub(super) const FINE_EDITS: [Edit; 12] = [
    Edit::EraseUnreachable,
    Edit::TakeBranch,
    Edit::LeaveEarly,
    Edit::Unwrap,
    Edit::EmptyRegion,
    Edit::ReplaceByArgument,
    Edit::DropFunctionResult,
    Edit::DropResult,
    Edit::DropOperand,
    Edit::DropArgument,
    Edit::DropRegion,
    Edit::DropAttribute,
];

/// A place for an edit. A copy of a body has the handles of its original, so this holds in copies too.
#[derive(Clone)]
pub(super) struct Site {
    /// The ops that lead from the top body to the one that lists `op`.
    path: Vec<Op>,
    op: Op,
    /// Which of the op's regions, operands or the like.
    index: usize,
}

impl Edit {
    /// In the order of the text.
    pub(super) fn sites(self, top: &Body) -> Vec<Site> {
        let mut sites = Vec::new();
        visit(top, &mut |path, body, op, depth| {
            let site = |index| Site { path: path.into(), op, index };
            sites.extend((0..self.site_count(body, op, depth)).map(site));
        });
        sites
    }

    fn site_count(self, body: &Body, op: Op, depth: usize) -> usize {
        let (inner, inner_op) = body.resolve(op);
        let regions = inner.regions(inner_op).len();
        match self {
            Self::DropAttribute => attributes::droppable(body, op).len(),
            _ if depth == 0 => 0,
            Self::EraseSymbol => body.symbol_name(op).is_some().into(),
            Self::EraseOp { depth: wanted } => (depth == wanted && !blocks::may_end_block(body, op)).into(),
            Self::ReplaceByArgument => (!body.has_traits(op, Traits::TERMINATOR)).into(),
            Self::Unwrap | Self::EmptyRegion | Self::EraseUnreachable | Self::DropRegion => regions,
            Self::TakeBranch => body.successors(op).len(),
            Self::LeaveEarly => body.successors(op).len().min(1),
            Self::DropResult => body.results(op).len(),
            Self::DropFunctionResult => functions::signature(body, op).map_or(0, |it| it.results.len()),
            Self::DropArgument => blocks::arguments(inner, inner_op).count(),
            Self::DropOperand => body.operands(op).len(),
        }
    }

    /// Goes from the last site to the first, so that users go before their values and no index moves too soon.
    pub(super) fn apply(self, top: &mut Body, sites: &[Site]) {
        let preference = match self {
            Self::ReplaceByArgument => Preference::NewArgument,
            _ => Preference::ExistingValue,
        };
        let stand_ins = &StandIns::new(top, preference);
        if let Self::EraseSymbol = self {
            return erase_symbols(top, sites, stand_ins);
        }
        for site in sites.iter().rev() {
            self.apply_at(top, site, stand_ins);
        }
    }

    fn apply_at(self, top: &mut Body, site: &Site, stand_ins: &StandIns) -> Option<()> {
        let (body, op, index) = (site.body(top)?, site.op, site.index);
        match self {
            Self::EraseSymbol | Self::EraseOp { .. } | Self::ReplaceByArgument => {
                ops::erase(body, op, stand_ins)
            }
            Self::Unwrap => blocks::unwrap(body, op, index, stand_ins),
            Self::EmptyRegion => blocks::empty_region(body, op, index),
            Self::EraseUnreachable => {
                let (body, op) = body.resolve_mut(op);
                blocks::erase_unreachable(body, body.region(op, index))
            }
            Self::TakeBranch => blocks::take_branch(body, op, index, stand_ins),
            Self::LeaveEarly => blocks::leave_early(body, op, stand_ins),
            Self::DropResult => ops::drop_result(body, op, index, stand_ins),
            Self::DropFunctionResult => functions::drop_result(top, site, stand_ins),
            Self::DropArgument => functions::drop_argument(top, site),
            Self::DropOperand => ops::drop_operand(body, op, index),
            Self::DropRegion => ops::drop_region(body, op, index),
            Self::DropAttribute => attributes::drop(body, op, index),
        }
    }
}

impl Site {
    /// The body that lists its op, unless an earlier edit has erased that.
    fn body<'a>(&self, top: &'a mut Body) -> Option<&'a mut Body> {
        let enter = |body: &'a mut Body, &op| if body.has_op(op) { body.nested_mut(op) } else { None };
        self.path.iter().try_fold(top, enter).filter(|body| body.has_op(self.op))
    }
}

pub(super) fn greatest_depth(top: &Body) -> usize {
    let mut greatest = 0;
    visit(top, &mut |_, _, _, depth| greatest = greatest.max(depth));
    greatest
}

fn erase_symbols(top: &mut Body, sites: &[Site], stand_ins: &StandIns) {
    let names: HashSet<Ident> =
        sites.iter().filter_map(|site| site.body(top)?.symbol_name(site.op)).collect();
    for site in sites.iter().rev() {
        Edit::EraseSymbol.apply_at(top, site, stand_ins);
    }
    for user in users_of_symbols(top, &names).iter().rev() {
        Edit::EraseSymbol.apply_at(top, user, stand_ins);
    }
}

/// The ops that refer to one of these names, and are no symbols themselves.
fn users_of_symbols(top: &Body, names: &HashSet<Ident>) -> Vec<Site> {
    let mut users = Vec::new();
    visit(top, &mut |path, body, op, depth| {
        let mut is_user = false;
        referenced_names(body, op, |name| is_user |= names.contains(&name));
        if is_user && depth > 0 && body.symbol_name(op).is_none() {
            users.push(Site { path: path.into(), op, index: 0 });
        }
    });
    users
}

fn all_referenced_names(top: &Body) -> HashSet<Ident> {
    let mut names = HashSet::new();
    _ = top.walk_deep::<()>(top.root(), WalkOrder::Pre, &mut |body, op| {
        referenced_names(body, op, |name| _ = names.insert(name));
        ControlFlow::Continue(())
    });
    names
}

fn referenced_names(body: &Body, op: Op, mut found: impl FnMut(Ident)) {
    body.symbol_references(op, |reference| {
        if let AttrKind::SymbolRef { root, nested } = body.ctx().attr_kind(reference) {
            std::iter::once(root).chain(nested).for_each(|&name| found(name));
        }
    });
}

/// Gives each op in the order of the text, with its [path](Site::path), the body that lists it and its depth.
fn visit(top: &Body, found: &mut impl FnMut(&[Op], &Body, Op, usize)) {
    let mut path = Vec::new();
    let mut pending = vec![(top, top.root(), 0, 0)];
    while let Some((body, op, depth, path_len)) = pending.pop() {
        path.truncate(path_len);
        found(&path, body, op, depth);
        if body.nested(op).is_some() {
            path.push(op);
        }
        let (body, op) = body.resolve(op);
        pending.extend(body.children(op).rev().map(|child| (body, child, depth + 1, path.len())));
    }
}
