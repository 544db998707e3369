//! What all tasks share, and the lines that belong to the module as a whole.

use std::sync::OnceLock;

use hashbrown::{HashMap, HashSet};
use isopass_dialects::llvm::{Comdat, ComdatSelector, Func, GlobalCtors, GlobalDtors};
use isopass_ir::{Attr, Body, Ident, OnceTable, Op, Resources};

use super::data_layout::layout_string;
use super::metadata::variables_of_units;
use super::ops::Kind;
use super::piece::Piece;
use super::writer::{Name, Quoted, Writer, symbol};

pub(super) struct Module<'a> {
    pub(super) body: &'a Body,
    pub(super) resources: Option<&'a Resources>,
    pub(super) has_data_layout: bool,
    /// By the index of an op's name.
    kinds: OnceTable<Kind, 1024>,
    functions_with_debug_info: OnceLock<HashSet<Ident>>,
    unit_variables: OnceLock<HashMap<Attr, Vec<Attr>>>,
}

impl<'a> Module<'a> {
    pub(super) fn new(body: &'a Body, resources: Option<&'a Resources>) -> Self {
        let has = |name| body.attr(body.root(), name).is_some();
        Self {
            body,
            resources,
            has_data_layout: has("llvm.data_layout") || has("dlti.dl_spec"),
            kinds: OnceTable::default(),
            functions_with_debug_info: OnceLock::new(),
            unit_variables: OnceLock::new(),
        }
    }

    /// The ops that lie directly in it.
    pub(super) fn ops(&self) -> impl Iterator<Item = Op> + use<'a> {
        self.body.children(self.body.root())
    }

    #[inline]
    pub(super) fn kind(&self, body: &Body, op: Op) -> Kind {
        *self.kinds.get_or_init(body.info(op).id().index(), || Kind::of(body, op))
    }

    pub(super) fn has_debug_info(&self, function: Ident) -> bool {
        let find_all = || {
            let functions = self.ops().filter_map(|op| Func::of(self.body, op));
            functions.filter(|it| it.subprogram().is_some()).map(|it| it.sym_name()).collect()
        };
        self.functions_with_debug_info.get_or_init(find_all).contains(&function)
    }

    /// The global variables of the compile unit with this id.
    pub(super) fn variables_of(&self, unit: Attr) -> &[Attr] {
        self.unit_variables.get_or_init(|| variables_of_units(self)).get(&unit).map_or(&[], Vec::as_slice)
    }
}

impl Writer<'_> {
    /// What LLVM must have read before any of the pieces.
    pub(super) fn module_head(&mut self, pieces: &[Piece]) {
        let ctx = self.ctx;
        self.refuse_target_attributes();
        self.put("source_filename = \"LLVMDialectModule\"\n");
        if let Some(layout) = self.module_string("llvm.data_layout") {
            self.put(("target datalayout = ", layout, "\n"));
        } else if let Some(spec) = self.body.attr(self.op, "dlti.dl_spec") {
            match layout_string(ctx, spec) {
                Ok(layout) => self.put(("target datalayout = ", Quoted(layout.as_bytes()), "\n")),
                Err(problem) => self.fail(problem),
            }
        }
        let triple = self.module_string("llvm.target_triple");
        self.put(triple.map(|triple| ("target triple = ", triple, "\n")));
        for line in self.module_strings("llvm.module_asm") {
            self.put(("module asm ", line, "\n"));
        }
        self.put("\n");
        self.define_structs(pieces.iter().flat_map(|piece| piece.structs.iter().copied()));
        self.comdats();
    }

    /// What follows the pieces.
    pub(super) fn module_tail(&mut self, pieces: &[Piece], compile_units: &[u32]) {
        let (body, module) = (self.body, self.module);
        self.put("\n");
        let constructors = module.ops().filter_map(|op| GlobalCtors::of(body, op));
        self.function_table(
            "llvm.global_ctors",
            constructors.map(|it| (it.ctors(), it.priorities(), it.data())),
        );
        let destructors = module.ops().filter_map(|op| GlobalDtors::of(body, op));
        self.function_table(
            "llvm.global_dtors",
            destructors.map(|it| (it.dtors(), it.priorities(), it.data())),
        );
        self.intrinsic_declarations(pieces);
        self.named_metadata(compile_units);
    }

    /// An attribute of the module that is a string.
    pub(super) fn module_string(&mut self, name: &str) -> Option<Ident> {
        let text = self.ctx.as_string(self.body.attr(self.body.root(), name)?);
        if text.is_none() {
            self.fail(format_args!("'{name}' must be a string"));
        }
        text
    }

    /// An attribute of the module that is an array of strings.
    pub(super) fn module_strings(&mut self, name: &str) -> Vec<Ident> {
        let ctx = self.ctx;
        let Some(attr) = self.body.attr(self.body.root(), name) else { return Vec::new() };
        let texts = ctx.as_array(attr).and_then(|all| all.iter().map(|&it| ctx.as_string(it)).collect());
        texts.unwrap_or_else(|| {
            self.fail(format_args!("'{name}' must be an array of strings"));
            Vec::new()
        })
    }

    fn comdats(&mut self) {
        let (top, mut names) = (self.body, HashSet::new());
        for table in self.module.ops().filter(|&op| top.is(op, Comdat::KEY)) {
            self.op = table;
            let (body, table) = top.resolve(table);
            for selector in body.children(table).filter_map(|op| ComdatSelector::of(body, op)) {
                self.put((Name("$", selector.sym_name()), " = comdat ", selector.comdat().keyword(), "\n"));
                if !names.insert(selector.sym_name()) {
                    self.fail(format_args!(
                        "another comdat is named '{}'",
                        top.ctx().text(selector.sym_name())
                    ));
                }
            }
        }
        self.op = top.root();
    }

    /// Joins lists of functions, priorities and data into the one array that LLVM runs at the start or at the end.
    fn function_table<'t>(
        &mut self,
        name: &str,
        lists: impl Iterator<Item = (&'t [Attr], isopass_ir::Shape, &'t [Attr])>,
    ) {
        const ENTRY: &str = "{ i32, ptr, ptr }";
        let ctx = self.ctx;
        let entries: Vec<_> = lists
            .flat_map(|(functions, priorities, data)| functions.iter().zip(priorities).zip(data))
            .collect();
        if entries.is_empty() {
            return;
        }
        self.put(("@", name, " = appending global [", entries.len(), " x ", ENTRY, "] ["));
        self.list(entries, |w, ((&function, priority), &data)| {
            w.put((ENTRY, " { i32 ", priority, ", ptr ", ctx.as_flat_symbol(function).map(symbol)));
            match ctx.as_flat_symbol(data) {
                Some(global) => w.put((", ptr ", symbol(global), " }")),
                None => w.put(", ptr null }"),
            }
        });
        self.put("]\n");
    }

    fn intrinsic_declarations(&mut self, pieces: &[Piece]) {
        let (body, ctx) = (self.body, self.ctx);
        if pieces.iter().all(|piece| piece.intrinsics.is_empty()) {
            return;
        }
        let names = self.module.ops().filter_map(|op| body.symbol_name(op)).map(|name| ctx.bytes(name));
        let mut declared: HashSet<&[u8]> = names.filter(|name| name.starts_with(b"llvm.")).collect();
        for (name, declaration) in pieces.iter().flat_map(|piece| &piece.intrinsics) {
            self.put_if(declared.insert(name), &declaration[..]);
        }
    }
}
