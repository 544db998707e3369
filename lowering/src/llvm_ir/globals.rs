//! Globals, aliases and ifuncs, and the words that all symbols share.

use isopass_dialects::llvm::{Alias, Func, Global, IFunc, Linkage, UnnamedAddr, Visibility};
use isopass_ir::{Attr, AttrKind, Region, Value};

use super::constants::{Constant, Place};
use super::ops::Kind;
use super::types::address_space;
use super::values::{Typed, Values};
use super::writer::{Name, Writer, symbol};

impl<'a> Writer<'a> {
    /// Writes the current op, which lies directly in the module.
    pub(super) fn symbol(&mut self) {
        let (body, op) = (self.body, self.op);
        self.refuse_target_attributes();
        match self.module.kind(body, op) {
            Kind::Func => self.function(Func::new(body, op)),
            Kind::Global => self.global(Global::new(body, op)),
            Kind::Alias => self.alias(Alias::new(body, op)),
            Kind::IFunc => self.indirect_function(IFunc::new(body, op)),
            // No function can use these.
            Kind::Constant | Kind::Zero | Kind::Undef | Kind::Poison | Kind::AddressOf => {}
            Kind::Foreign => self.refuse_foreign_op(),
            _ => self.fail("it must lie in a function"),
        }
    }

    fn global(&mut self, global: Global<'a>) {
        let (ty, linkage) = (global.global_type(), global.linkage());
        let computed = self.initializer(global.initializer());
        let given = match global.value() {
            Some(value) => Some(self.constant_of(value, ty)),
            None => computed.and_then(|value| self.values.constant(value).cloned()),
        };
        let value = match (linkage, given) {
            (Linkage::External, None) | (Linkage::ExternWeak, _) => None,
            (Linkage::Common, None) => Some(Constant::Zero),
            (_, given) => Some(given.unwrap_or(Constant::Undef)),
        };
        self.put((symbol(global.sym_name()), " ="));
        self.put_if(linkage == Linkage::External && value.is_none(), " external");
        self.linkage(linkage, global.dso_local(), global.visibility());
        self.put_if(global.thread_local(), " thread_local");
        self.unnamed_address(global.unnamed_addr());
        self.put(address_space(global.addr_space()));
        self.put_if(global.externally_initialized(), " externally_initialized");
        self.put((if global.constant() { " constant " } else { " global " }, ty));
        if let Some(value) = &value {
            self.put(" ");
            self.constant(value, ty);
        }
        self.put(global.section().map(|section| (", section ", section)));
        self.comdat(", comdat(", global.comdat().filter(|_| value.is_some()));
        self.alignment(", align ", global.alignment());
        for &variable in global.dbg_exprs().unwrap_or_default() {
            self.attach("dbg", Some(variable));
        }
        self.passthrough(global.target_specific_attrs().unwrap_or_default());
        self.put("\n");
    }

    fn alias(&mut self, alias: Alias<'a>) {
        let target = self.initializer(alias.initializer());
        self.put((symbol(alias.sym_name()), " ="));
        self.linkage(alias.linkage(), alias.dso_local(), alias.visibility());
        self.put_if(alias.thread_local(), " thread_local");
        self.unnamed_address(alias.unnamed_addr());
        self.put((" alias ", alias.alias_type(), ", ", target.map(Typed), "\n"));
    }

    fn indirect_function(&mut self, function: IFunc<'a>) {
        self.put((symbol(function.sym_name()), " ="));
        self.linkage(function.linkage(), function.dso_local(), function.visibility());
        self.unnamed_address(Some(function.unnamed_addr()));
        self.put((" ifunc ", function.i_func_type(), ", ptr", address_space(function.address_space())));
        self.put((" ", symbol(function.resolver()), "\n"));
    }

    /// Folds the ops of a region, and gives the value that it returns.
    fn initializer(&mut self, region: Region) -> Option<Value> {
        let (body, owner) = (self.body, self.op);
        let block = body.entry_block(region)?;
        let mut returned = None;
        self.values = Values::of(body);
        for op in body.ops(block) {
            self.op = op;
            let (kind, result) = (self.module.kind(body, op), body.results(op).next());
            match (
                kind,
                result.and_then(|result| Some((result, self.fold(kind, result, Place::Initializer)?))),
            ) {
                (_, Some((result, constant))) => self.values.set_constant(result, constant),
                (Kind::Return, _) => returned = body.operands(op).next(),
                (Kind::Foreign, _) => self.refuse_foreign_op(),
                _ => self.fail("it lies in an initializer, and comes to no constant that LLVM has"),
            }
        }
        self.op = owner;
        returned
    }

    pub(super) fn linkage(&mut self, linkage: Linkage, is_dso_local: bool, visibility: Visibility) {
        self.put_if(linkage != Linkage::External, (" ", linkage.keyword()));
        self.put_if(is_dso_local, " dso_local");
        // A symbol that the linker does not see can have no visibility.
        let is_local = matches!(linkage, Linkage::Internal | Linkage::Private);
        self.put_if(visibility != Visibility::Default && !is_local, (" ", visibility.keyword()));
    }

    pub(super) fn unnamed_address(&mut self, kind: Option<UnnamedAddr>) {
        self.put(kind.filter(|&kind| kind != UnnamedAddr::None).map(|kind| (" ", kind.keyword())));
    }

    pub(super) fn comdat(&mut self, start: &str, selector: Option<Attr>) {
        let ctx = self.ctx;
        if let Some(AttrKind::SymbolRef { root, nested }) = selector.map(|selector| ctx.attr_kind(selector)) {
            self.put((start, Name("$", *nested.last().unwrap_or(root)), ")"));
        }
    }
}
