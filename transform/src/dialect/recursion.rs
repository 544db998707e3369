//! Refuses named sequences that include themselves.

use hashbrown::HashMap;
use isopass_ir::def::Verdict;
use isopass_ir::{Body, Op, SymbolTable, WalkOrder};

use super::{INCLUDE, NAMED_SEQUENCE};

/// Searches the calls among the sequences of a table, which are not yet verified, depth first.
/// A reference with several names leads into an inner table, from which none leads back.
pub(super) fn check(body: &Body, table: Op) -> Verdict {
    let symbols = SymbolTable::new(body, table);
    let callees = |sequence| {
        let (inner, root) = body.resolve(sequence);
        let calls = inner.walk(root, WalkOrder::Pre).filter(|&op| inner.is(op, INCLUDE));
        let named = calls.filter_map(|op| {
            symbols.get(body.ctx().as_flat_symbol(inner.prop(op, crate::ops::Include::TARGET)?)?)
        });
        named.collect::<Vec<_>>().into_iter()
    };
    let mut is_open = HashMap::new();
    for start in body.children(table).filter(|&op| body.is(op, NAMED_SEQUENCE)) {
        if is_open.try_insert(start, true).is_err() {
            continue;
        }
        let mut path = vec![(start, callees(start))];
        while let Some((caller, rest)) = path.last_mut() {
            let Some(callee) = rest.next() else {
                is_open.insert(*caller, false);
                path.pop();
                continue;
            };
            match is_open.get(&callee) {
                Some(true) => {
                    let error = body.op_error(*caller, "includes itself, but sequences cannot be recursive");
                    return Err(error.with_note(body.loc(callee), "the cycle starts here"));
                }
                Some(false) => {}
                None => {
                    is_open.insert(callee, true);
                    path.push((callee, callees(callee)));
                }
            }
        }
    }
    Ok(())
}
