//! The tables that hold symbols, and the references to them.

use hashbrown::HashMap;
use parking_lot::Mutex;

use crate::definition::{Known, Traits};
use crate::intern::Marks;
use crate::{Attr, AttrKind, Body, BodyId, Context, Descend, Ident, Op, Type, TypeKind, TypeOrAttr};

/// The symbols that lie directly in one op, as they were when this was made.
#[derive(Clone, Debug, Default)]
pub struct SymbolTable(HashMap<Ident, Op>);

impl SymbolTable {
    /// Lists the symbols of `op`. The handles are those of the body that holds its region.
    pub fn new(body: &Body, op: Op) -> Self {
        let (body, op) = body.resolve(op);
        let mut table = HashMap::with_capacity(
            body.regions(op).iter().flat_map(|&it| body.blocks(it)).map(|it| body.block_len(it)).sum(),
        );
        table.extend(body.children(op).rev().filter_map(|op| Some((body.declared_name(op)?, op))));
        Self(table)
    }

    /// The symbol of this name.
    #[inline]
    pub fn get(&self, name: Ident) -> Option<Op> {
        self.0.get(&name).copied()
    }

    pub(crate) fn len(&self) -> usize {
        self.0.len()
    }

    /// Notes a symbol that was added.
    pub fn insert(&mut self, name: Ident, op: Op) {
        self.0.insert(name, op);
    }

    /// Forgets a symbol that was erased.
    pub fn remove(&mut self, name: Ident) {
        self.0.remove(&name);
    }
}

/// Resolves references from inside one symbol table.
pub struct Symbols<'a> {
    body: &'a Body,
    owner: Op,
    table: SymbolTable,
    inner: Mutex<HashMap<(BodyId, Op), SymbolTable>>,
}

impl<'a> Symbols<'a> {
    /// For the ops whose nearest symbol table is `op`.
    pub fn new(body: &'a Body, op: Op) -> Self {
        let (body, owner) = body.resolve(op);
        Self { body, owner, table: SymbolTable::new(body, owner), inner: Mutex::default() }
    }

    /// The symbol table itself, and the body that holds its region.
    pub fn owner(&self) -> (&'a Body, Op) {
        (self.body, self.owner)
    }

    /// The symbols that lie directly in the table.
    pub(crate) fn own(&self) -> &SymbolTable {
        &self.table
    }

    /// The op that `@name` or `@outer::@name` names, and the body whose list it is in.
    pub fn lookup(&self, reference: Attr) -> Option<(&'a Body, Op)> {
        let AttrKind::SymbolRef { root, nested } = self.body.ctx().attr_kind(reference) else { return None };
        nested.iter().try_fold((self.body, self.table.get(*root)?), |(body, op), &name| {
            let (body, table) =
                Some(body.resolve(op)).filter(|_| body.has_traits(op, Traits::SYMBOL_TABLE))?;
            let mut inner = self.inner.lock();
            Some((
                body,
                inner.entry((body.id(), table)).or_insert_with(|| SymbolTable::new(body, table)).get(name)?,
            ))
        })
    }
}

/// Symbols and functions.
impl Body {
    /// The type of a function.
    pub fn function_type(&self, op: Op) -> Option<Type> {
        self.ctx().as_type(self.known_attr(op, Known::FunctionType)?)
    }

    /// Whether the op is a function with no body.
    pub fn is_declaration(&self, op: Op) -> bool {
        let (body, op) = self.resolve(op);
        body.has_traits(op, Traits::FUNCTION)
            && body.regions(op).iter().all(|&region| body.entry_block(region).is_none())
    }

    /// Gives each symbol reference in the op's attributes and in the types of the values that it defines, at any
    /// depth. In a type or an attribute that is kept as text, each `@name` counts as one.
    #[inline]
    pub fn symbol_references(&self, op: Op, mut found: impl FnMut(Attr)) {
        let ctx = self.ctx();
        let mut search = |holder: TypeOrAttr| {
            if holder.marks().contains(Marks::REFERRING) {
                references_inside(ctx, holder, &mut found);
            }
        };
        self.results(op).for_each(|result| search(self.ty(result).into()));
        let (body, op) = self.resolve(op);
        for block in body.regions(op).iter().flat_map(|&region| body.blocks(region)) {
            body.args(block).iter().for_each(|&argument| search(body.ty(argument).into()));
        }
        if !body.plainly_refers_to_nothing(op) {
            body.props(op).flatten().chain(body.discardable_dict(op)).for_each(|attr| search(attr.into()));
        }
    }
}

fn references_inside(ctx: &Context, root: TypeOrAttr, found: &mut dyn FnMut(Attr)) {
    if let TypeOrAttr::Attr(attr) = root
        && matches!(ctx.attr_kind(attr), AttrKind::SymbolRef { .. })
    {
        return found(attr);
    }
    ctx.walk_parts(root, |part| {
        let opaque = match part {
            _ if !part.marks().contains(Marks::REFERRING) => return Descend::Past,
            TypeOrAttr::Attr(attr) => match ctx.attr_kind(attr) {
                AttrKind::SymbolRef { .. } => {
                    found(attr);
                    return Descend::Past;
                }
                AttrKind::Opaque { opaque, .. } => opaque,
                _ => return Descend::Into,
            },
            TypeOrAttr::Type(ty) => match ctx.type_kind(ty) {
                TypeKind::Opaque(opaque) => opaque,
                _ => return Descend::Into,
            },
        };
        let starts = memchr::memchr_iter(b'@', opaque.data());
        starts.filter_map(|start| ctx.parse_leading_symbol(&opaque.data()[start..])).for_each(&mut *found);
        Descend::Into
    });
}
