//! What a task leaves for the body around its own, which it cannot edit: new symbols, and a new name for its root.

use hashbrown::{HashMap, HashSet};

use super::{Body, InsertPoint, Op};
use crate::Ident;
use crate::definition::Traits;

/// Where a requested symbol goes in its table.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
#[non_exhaustive]
pub enum SymbolPlace {
    /// Before the ops that are there, as suits a declaration.
    Start,
    /// Behind the function that asks for it.
    AfterUser,
    /// Behind all other ops.
    End,
}

#[derive(Clone, Default)]
pub(super) struct News {
    pub(super) root_is_redefined: bool,
    requests: Vec<Request>,
    /// The table and the name of each request.
    requested: HashSet<(Option<Op>, Ident)>,
}

#[derive(Clone)]
struct Request {
    name: Ident,
    symbol: Body,
    place: SymbolPlace,
    /// The symbol table and its child that asks, unless the table lies outside this body.
    site: Option<(Op, Op)>,
}

impl Body {
    /// Asks for a symbol in the nearest table around `user`, unless that has one of this name.
    ///
    /// Other threads may be editing that table's functions, so the symbol appears only when their tasks are joined.
    /// Requests count in IR order, which makes the outcome the same at any thread count. If the table is in this
    /// body, [`Self::place_requested_symbols`] adds the symbol.
    pub fn request_symbol(
        &mut self,
        user: Op,
        name: Ident,
        place: SymbolPlace,
        make: impl FnOnce(&Body) -> Body,
    ) {
        let site = self.table_around(user);
        if self.news.get_or_insert_default().requested.insert((site.map(|(table, _)| table), name)) {
            let symbol = make(self);
            self.news.get_or_insert_default().requests.push(Request { name, symbol, place, site });
        }
    }

    /// Adds the requested symbols whose tables are in this body. The others go on waiting.
    pub fn place_requested_symbols(&mut self) {
        let Some(news) = &mut self.news else { return };
        news.requested.retain(|(table, _)| table.is_none());
        let ready: Vec<Request> = news.requests.extract_if(.., |request| request.site.is_some()).collect();
        let mut names_in = HashMap::<Op, HashSet<Ident>>::new();
        // Symbols that go to one place keep the order of their requests.
        let mut latest_at = HashMap::<InsertKey, Op>::new();
        for Request { name, symbol, place, site } in ready {
            let Some((table, user)) = site.filter(|&(table, _)| self.has_op(table)) else { continue };
            let names = names_in
                .entry(table)
                .or_insert_with(|| self.children(table).filter_map(|op| self.declared_name(op)).collect());
            let Some(block) = self.entry_block(self.region(table, 0)).filter(|_| names.insert(name)) else {
                continue;
            };
            let (key, first_point) = match place {
                SymbolPlace::Start => (InsertKey::Start(table), InsertPoint::Start(block)),
                SymbolPlace::AfterUser if self.has_op(user) => {
                    (InsertKey::After(user), InsertPoint::After(user))
                }
                _ => {
                    let terminator =
                        self.last_op(block).filter(|&op| self.has_traits(op, Traits::TERMINATOR));
                    (InsertKey::End(table), terminator.map_or(InsertPoint::End(block), InsertPoint::Before))
                }
            };
            let op = self.take_in_symbol(symbol);
            let point = latest_at.insert(key, op).map_or(first_point, InsertPoint::After);
            self.move_op(op, point).expect("a detached op can go anywhere");
        }
    }

    /// A symbol that is not isolated, such as a `memref.global`, lives in its table's body.
    fn take_in_symbol(&mut self, symbol: Body) -> Op {
        let taken = match symbol.has_traits(symbol.root(), Traits::ISOLATED) {
            true => self.adopt(symbol),
            false => self.import_op(&symbol, symbol.root(), &mut super::Mapping::new()),
        };
        taken.expect("a symbol has no results, and is of its user's context")
    }

    /// Takes over what the tasks of the nested bodies have left.
    pub(super) fn collect_news(&mut self) {
        if !self.nested.any(|body| body.news.is_some()) {
            return;
        }
        for stub in self.nested_ops(self.root()) {
            let Some(news) = self.nested_unwatched(stub).and_then(|body| body.news.take()) else { continue };
            if news.root_is_redefined {
                self.refresh_stub(stub);
            }
            for Request { name, symbol, place, .. } in news.requests {
                self.request_symbol(stub, name, place, |_| symbol);
            }
        }
        self.place_requested_symbols();
    }

    fn table_around(&self, user: Op) -> Option<(Op, Op)> {
        let mut with_parents = self.ancestors(user).filter_map(|op| Some((self.parent_op(op)?, op)));
        with_parents.find(|&(parent, _)| self.has_traits(parent, Traits::SYMBOL_TABLE))
    }
}

#[derive(PartialEq, Eq, Hash)]
enum InsertKey {
    Start(Op),
    After(Op),
    End(Op),
}
