//! The comments that name the users of each value.

use hashbrown::HashSet;

use super::OpPrinter;
use crate::{Op, Value};

impl OpPrinter<'_> {
    pub(super) fn users_comment(&mut self, op: Op) {
        let (body, results) = (self.body, self.body.results(op));
        if results.is_empty() {
            if !body.operands(op).is_empty() {
                self.text(" // id: ");
                self.user(op);
            }
            return;
        }
        let users: HashSet<Op> = results.clone().flat_map(|value| body.users(value)).collect();
        let names: usize = users.iter().map(|&user| body.results(user).len().max(1)).sum();
        self.text([" // unused", " // user: ", " // users: "][(names * results.len()).min(2)]);
        let (open, close) = if results.len() > 1 { ("(", ")") } else { ("", "") };
        self.separated(results.filter(|_| names > 0), |p, value| {
            p.text(open);
            p.users_of(value);
            p.text(close);
        });
    }

    pub(super) fn argument_users_comment(&mut self, value: Value) {
        self.newline();
        self.text("// ");
        self.value(value);
        let used = self.body.is_used(value);
        self.text(if used { " is used by " } else { " is " });
        self.users_of(value);
    }

    fn users_of(&mut self, value: Value) {
        let (body, mut seen) = (self.body, HashSet::new());
        if !body.is_used(value) {
            self.text("unused");
        }
        self.separated(body.users(value).filter(|&user| seen.insert(user)), Self::user);
    }

    fn user(&mut self, op: Op) {
        if let Some(number) = self.names.and_then(|names| names.op(op)) {
            self.text("%");
            self.integer(number.into());
        }
        self.values(self.body.results(op));
    }
}
