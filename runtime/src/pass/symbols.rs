//! What a nested pass may know of the symbols beside its anchor.

use hashbrown::HashMap;
use isopass_ir::def::{OpName, Traits};
use isopass_ir::{Body, Ident, NamedAttr, Op, Type, Visibility};

/// The symbols of the nearest table around an anchor, as they were before the fan-out that reached it.
///
/// Other threads are editing those ops, so their bodies cannot be read.
#[derive(Debug)]
pub struct OuterSymbols {
    symbols: HashMap<Ident, OuterSymbol>,
    table_attrs: Vec<NamedAttr>,
}

/// One symbol of [`OuterSymbols`].
#[derive(Debug)]
#[non_exhaustive]
pub struct OuterSymbol {
    /// The name of the op that defines it.
    pub op_name: OpName,
    /// Who may refer to it.
    pub visibility: Visibility,
    /// Its type, if it is a function.
    pub function_type: Option<Type>,
    /// Whether it is a function with no body.
    pub is_declaration: bool,
    /// Its properties and attributes.
    pub attrs: Vec<NamedAttr>,
}

impl OuterSymbols {
    /// The symbol of this name.
    pub fn get(&self, name: Ident) -> Option<&OuterSymbol> {
        self.symbols.get(&name)
    }

    /// The discardable attributes of the table itself, such as a module's data layout.
    pub fn table_attrs(&self) -> &[NamedAttr] {
        &self.table_attrs
    }

    /// Summarises `table`, if it is a symbol table.
    pub fn of(body: &Body, table: Op) -> Option<Self> {
        let summarize = |op| {
            let name = body.declared_name(op)?;
            let symbol = OuterSymbol {
                op_name: body.info(op).id(),
                visibility: body.visibility(op),
                function_type: body.function_type(op),
                is_declaration: body.is_declaration(op),
                attrs: body.attrs(op).into_vec(),
            };
            Some((name, symbol))
        };
        let symbols = body.children(table).filter_map(summarize);
        body.has_traits(table, Traits::SYMBOL_TABLE)
            .then(|| Self { symbols: symbols.collect(), table_attrs: body.discardable_attrs(table).to_vec() })
    }
}
