//! The `transform.readonly` and `transform.consumed` marks on the arguments of named sequences.

use hashbrown::HashMap;
use isopass_ir::def::Verdict;
use isopass_ir::{Body, Diagnostic, Op, Severity, Symbols, Value, WalkOrder};

use super::{Lookup, is_consumed, visit_sequences};

#[derive(Clone, Copy, PartialEq, Eq, Default)]
pub(crate) struct Marks {
    pub(crate) consumed: bool,
    pub(crate) readonly: bool,
}

impl Marks {
    pub(crate) fn of(body: &Body, sequence: Op, argument: usize) -> Self {
        let ctx = body.ctx();
        let all = body.attr(sequence, "arg_attrs").and_then(|all| ctx.as_array(all));
        let entries = all.and_then(|all| ctx.as_dict(*all.get(argument)?)).unwrap_or_default();
        let has = |name| ctx.find_entry(entries, name).is_some();
        Self { consumed: has("transform.consumed"), readonly: has("transform.readonly") }
    }

    /// The marks of each argument.
    pub(crate) fn all(body: &Body, sequence: Op) -> impl Iterator<Item = Self> {
        let signature = body.function_type(sequence).and_then(|ty| body.ctx().signature(ty));
        (0..signature.unwrap_or_default().0.len()).map(move |argument| Self::of(body, sequence, argument))
    }
}

/// Checks that the marks of a sequence agree with each other and with its body.
pub(crate) fn check_marks(body: &Body, sequence: Op, lookup: Lookup<'_, '_>) -> Verdict {
    for (number, marks) in Marks::all(body, sequence).enumerate().filter(|(_, marks)| marks.readonly) {
        let fault = match arguments(body, sequence).get(number) {
            _ if marks.consumed => "and as consumed",
            Some(&argument) if is_consumed(body, argument, lookup) => "but consumes it",
            _ => continue,
        };
        return Err(body.op_error(sequence, format_args!("marks argument #{number} as read-only {fault}")));
    }
    if body.is_declaration(sequence) { check_called(body, sequence) } else { Ok(()) }
}

/// Checks that a sequence tells its callers what becomes of each argument.
pub(crate) fn check_called(body: &Body, sequence: Op) -> Verdict {
    let Some(number) = Marks::all(body, sequence).position(|marks| marks == Marks::default()) else {
        return Ok(());
    };
    let message =
        "is called or declared, so it needs {transform.readonly} or {transform.consumed} on argument";
    Err(body.op_error(sequence, format_args!("{message} #{number}")))
}

fn arguments(body: &Body, sequence: Op) -> &[Value] {
    let entry = body.regions(sequence).first().and_then(|&region| body.entry_block(region));
    entry.map_or(&[], |entry| body.args(entry))
}

/// What is legal but probably wrong in the scripts under a verified op: needless `transform.consumed` marks, and
/// matchers that can never be reached.
pub fn warnings(body: &Body, op: Op) -> Vec<Diagnostic> {
    let (mut found, mut tables) = (Vec::new(), HashMap::new());
    visit_sequences(body, op, &mut |holder, sequence| {
        let Some(table) = holder.parent_op(sequence) else { return };
        let symbols = tables.entry((holder.id(), table)).or_insert_with(|| Symbols::new(holder, table));
        let (body, sequence) = holder.resolve(sequence);
        let mut warn = |op, message| found.push(Diagnostic::new(Severity::Warning, body.loc(op), message));
        for (number, &argument) in arguments(body, sequence).iter().enumerate() {
            if Marks::of(body, sequence, number).consumed
                && !is_consumed(body, argument, &|name| symbols.lookup(name))
                && body.users(argument).all(|user| body.info(user).is_registered())
            {
                warn(sequence, format!("argument #{number} is marked as consumed, but nothing consumes it"));
            }
        }
        for op in body.walk(sequence, WalkOrder::Pre).filter(|&op| body.is(op, crate::ops::FOREACH_MATCH)) {
            let matchers =
                body.prop(op, crate::ops::ForeachMatch::MATCHERS).and_then(|all| body.ctx().as_array(all));
            let mut seen = hashbrown::HashSet::new();
            for &matcher in matchers.unwrap_or_default().iter().filter(|&&matcher| !seen.insert(matcher)) {
                let name = body.ctx().attr_to_string(matcher);
                warn(op, format!("the matcher {name} is listed again, but only its first action can run"));
            }
        }
    });
    found
}
