//! Checks of symbols, functions and symbol tables.

use std::cell::RefCell;

use hashbrown::HashMap;

use super::control_flow::list;
use crate::definition::{Known, Traits};
use crate::diagnostic::Verdict;
use crate::jobs::{self, Job};
use crate::limits::with_stack;
use crate::{Body, Diagnostic, FanOut, Op, Region, Symbols, Visibility};

const USERS_OF_A_JOB: usize = 128;
/// Each job may have to list the symbols of the same unregistered op, so their number is bounded.
const MOST_JOBS: usize = 64;

pub(super) fn check_symbol(body: &Body, op: Op) -> Verdict {
    let ctx = body.ctx();
    if body.declared_name(op).is_none() {
        let optional = body.has_traits(op, Traits::OPTIONAL_SYMBOL);
        return if optional { Ok(()) } else { Err(body.op_error(op, "needs a string as its 'sym_name'")) };
    }
    if body.visibility(op) != Visibility::Public {
        return Ok(());
    }
    let visibility =
        body.known_attr(op, Known::Visibility).map(|attr| ctx.as_string(attr).map(|text| ctx.bytes(text)));
    if !matches!(visibility, None | Some(Some(b"public"))) {
        return Err(body.op_error(op, r#"needs "public", "private" or "nested" as its visibility"#));
    }
    if body.is_declaration(op) && !body.has_traits(op, Traits::PUBLIC_DECLARATION) {
        return Err(body.op_error(op, "is a declaration, so it cannot be public"));
    }
    Ok(())
}

pub(super) fn check_function(body: &Body, op: Op) -> Verdict {
    let ctx = body.ctx();
    // A loaded dialect may have a function type of its own.
    let Some((inputs, results)) = body.function_type(op).and_then(|ty| ctx.signature(ty)) else {
        return Ok(());
    };
    for (known, count) in [(Known::ArgumentAttrs, inputs.len()), (Known::ResultAttrs, results.len())] {
        let Some(all) = body.known_attr(op, known).and_then(|all| ctx.as_array(all)) else { continue };
        let name = known.name();
        if all.len() != count {
            return Err(body.op_error(
                op,
                format_args!("has {} dictionaries in '{name}', but needs {count}", all.len()),
            ));
        }
        let mut names =
            all.iter().filter_map(|&dict| ctx.as_dict(dict)).flatten().map(|entry| ctx.text(entry.0));
        if let Some(plain) = names.find(|name| !name.contains('.')) {
            let message =
                format!("takes only attributes with a dialect's prefix in its signature, not '{plain}'");
            return Err(body.op_error(op, message));
        }
    }
    match body.regions(op).first().and_then(|&region| body.entry_block(region)) {
        Some(entry) if !body.arg_types(entry).eq(inputs.iter().copied()) => {
            let (found, wanted) = (list(body, body.arg_types(entry)), list(body, inputs.iter().copied()));
            Err(body.op_error(op, format_args!("takes ({wanted}), but its entry block takes ({found})")))
        }
        _ => Ok(()),
    }
}

/// Runs the checks of the dialects whose attributes a table carries.
pub(super) fn check_marks(body: &Body, table: Op) -> Verdict {
    let ctx = body.ctx();
    let prefixes = body
        .discardable_attrs(table)
        .iter()
        .filter_map(|entry| ctx.bytes(entry.0).split(|&byte| byte == b'.').next());
    let mut checks = prefixes.filter_map(|prefix| ctx.dialect(prefix)?.table_check.as_ref());
    checks.try_for_each(|check| check(body, table))
}

/// Checks that the table's names differ, and then its `users`: ops with a hook, and ops with a nested body.
pub(super) fn check_table(body: &Body, table: Op, users: &[Op], fan_out: &dyn FanOut) -> Verdict {
    let block = body
        .regions(table)
        .split_first()
        .filter(|(_, rest)| rest.is_empty())
        .and_then(|(&it, _)| body.only_block(it));
    let block = block
        .ok_or_else(|| body.op_error(table, "is a symbol table, so it needs one region with one block"))?;
    let symbols = Symbols::new(body, table);
    if symbols.own().len() != body.block_len(block) {
        for (name, op) in body.ops(block).filter_map(|op| Some((body.declared_name(op)?, op))) {
            if let Some(first) = symbols.own().get(name).filter(|&first| first != op) {
                let error = Diagnostic::error(
                    body.loc(op),
                    format_args!("the symbol '@{}' is defined twice", body.ctx().text(name)),
                );
                return Err(error.with_note(body.loc(first), "the first definition is here"));
            }
        }
    }
    let check_one = |holder: &Body, user| check_user(holder, user, &symbols);
    let check = |users: &[Op]| check_users(body, users, Order::Any, &check_one);
    let verdict = if users.len() <= USERS_OF_A_JOB {
        check(users)
    } else {
        let shares = users.chunks(USERS_OF_A_JOB.max(users.len() / MOST_JOBS));
        let shares = shares.map(|users| (users.len(), users));
        jobs::map(fan_out, "verify", shares, |_| Job::default(), check).collect()
    };
    verdict.map_err(|any| {
        check_users(body, &in_report_order(body, table, users), Order::Report, &check_one)
            .err()
            .unwrap_or(any)
    })
}

/// The order in which the users in a nested body are checked. It matters only once one of them is known to be bad.
#[derive(Clone, Copy)]
enum Order {
    Any,
    Report,
}

/// Sorts `users` as mlir-opt meets them: the ops of a region first, and then what those hold, from the last one back.
fn in_report_order(body: &Body, top: Op, users: &[Op]) -> Vec<Op> {
    enum Waiting {
        Region(Region),
        NestedBody(Op),
    }
    let regions = |op| body.regions(op).iter().copied().map(Waiting::Region);
    let (mut turns, mut waiting) = (HashMap::new(), Vec::from_iter(regions(top)));
    while let Some(next) = waiting.pop() {
        match next {
            Waiting::NestedBody(op) => _ = turns.insert(op, turns.len()),
            Waiting::Region(region) => {
                for op in body.blocks(region).flat_map(|block| body.ops(block)) {
                    if body.nested(op).is_some() {
                        waiting.push(Waiting::NestedBody(op));
                    } else {
                        turns.insert(op, turns.len());
                        waiting.extend(regions(op));
                    }
                }
            }
        }
    }
    let mut users = users.to_vec();
    users.sort_by_cached_key(|user| turns.get(user));
    users
}

/// `check` tries a user against the tables around `body`. An unregistered op on the way, such as `gpu.module`,
/// may be a table too, so a user that fails gets another try there.
fn check_users(body: &Body, users: &[Op], order: Order, check: &dyn Fn(&Body, Op) -> Verdict) -> Verdict {
    let possible_tables = RefCell::new(HashMap::new());
    let check_from = |place: Op, holder: &Body, user: Op| {
        with_stack(|| check(holder, user)).or_else(|error| {
            let mut known = possible_tables.borrow_mut();
            let mut tables = body.ancestors(place).skip(1).filter(|&op| !body.info(op).is_registered());
            let accepts = |table| {
                check_user(holder, user, known.entry(table).or_insert_with(|| Symbols::new(body, table)))
                    .is_ok()
            };
            if tables.any(accepts) { Ok(()) } else { Err(error) }
        })
    };
    users.iter().try_for_each(|&op| match body.nested(op) {
        Some(nested) => {
            let Some(users) = nested.verified.symbol_users() else { return Ok(()) };
            let check = |holder: &Body, user| check_from(op, holder, user);
            with_stack(|| match order {
                Order::Any => check_users(nested, &users, order, &check),
                Order::Report => {
                    check_users(nested, &in_report_order(nested, nested.root(), &users), order, &check)
                }
            })
        }
        None => check_from(op, body, op),
    })
}

fn check_user(body: &Body, op: Op, symbols: &Symbols<'_>) -> Verdict {
    let hook = body.info(op).def.as_ref().and_then(|def| def.verify_symbol_uses.as_ref());
    hook.map_or(Ok(()), |check| check(body, op, symbols))
}
