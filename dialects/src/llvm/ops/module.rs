//! What a module tells the linker and the loader.

use isopass_ir::def::{AttrConstraint, OpDef, RegionShape, Traits, Verdict};
use isopass_ir::{Attr, Ident, OpRef, Shape, Symbols, Type, ops};

use super::Func;
use super::symbols::verify_in_module;
use crate::llvm::constraints::{STRINGS, is_array_of};
use crate::llvm::{ComdatKind, ModuleFlag, ZeroAttr};

pub(super) fn definitions() -> Vec<OpDef> {
    vec![
        Comdat::definition(),
        ComdatSelector::definition(),
        GlobalCtors::definition(),
        GlobalDtors::definition(),
        LinkerOptions::definition(),
        ModuleFlags::definition(),
    ]
}

const FUNCTIONS: AttrConstraint = AttrConstraint::new("an array of symbol references", |ctx, attr| {
    is_array_of(ctx, attr, |it| ctx.as_flat_symbol(it).is_some())
});
const PRIORITY_LIST: AttrConstraint = AttrConstraint::new("an array of i32", |ctx, attr| {
    is_array_of(ctx, attr, |it| AttrConstraint::I32.accepts(ctx, it))
});
const DATA_LIST: AttrConstraint =
    AttrConstraint::new("an array of symbol references and #llvm.zero", |ctx, attr| {
        is_array_of(ctx, attr, |it| ctx.as_flat_symbol(it).is_some() || ZeroAttr::is(ctx, it))
    });
const FLAG_LIST: AttrConstraint = AttrConstraint::new("an array of module flags", |ctx, attr| {
    is_array_of(ctx, attr, |it| ModuleFlag::is(ctx, it))
});

ops! {
    /// A table of the groups of symbols that the linker keeps or drops together.
    pub op Comdat = "llvm.comdat" {
        prop sym_name as Ident: AttrConstraint::SYMBOL_NAME;
        region body: RegionShape::OneBlock;
        .traits(Traits::SYMBOL | Traits::SYMBOL_TABLE | Traits::NO_TERMINATOR | Traits::NO_REGION_ARGUMENTS)
        .format("$sym_name $body attr-dict")
        .verify_regions(|table| match table.body.children(table.op).find(|&op| !table.body.is(op, ComdatSelector::KEY)) {
            Some(other) => Err(table.body.op_error(other, "cannot lie in an 'llvm.comdat'")),
            None => Ok(()),
        })
    }

    /// One such group.
    pub op ComdatSelector = "llvm.comdat_selector" {
        prop sym_name as Ident: AttrConstraint::SYMBOL_NAME;
        prop comdat as ComdatKind: AttrConstraint::keyword(ComdatKind::cases("comdat"), Type::I64);
        .traits(Traits::SYMBOL)
        .format("$sym_name $comdat attr-dict")
    }

    /// Lists functions that run before `main`.
    pub op GlobalCtors = "llvm.mlir.global_ctors" {
        prop ctors as &'b [Attr]: FUNCTIONS;
        prop priorities as Shape: PRIORITY_LIST;
        prop data as &'b [Attr]: DATA_LIST;
        .format("`ctors` `=` $ctors `,` `priorities` `=` $priorities `,` `data` `=` $data attr-dict")
        .verify(|list| verify_lengths(*list, [list.ctors().len(), list.priorities().len(), list.data().len()]))
        .verify_symbol_uses(|list, symbols| verify_defined(*list, list.ctors(), symbols))
    }

    /// Lists functions that run when the program ends.
    pub op GlobalDtors = "llvm.mlir.global_dtors" {
        prop dtors as &'b [Attr]: FUNCTIONS;
        prop priorities as Shape: PRIORITY_LIST;
        prop data as &'b [Attr]: DATA_LIST;
        .format("`dtors` `=` $dtors `,` `priorities` `=` $priorities `,` `data` `=` $data attr-dict")
        .verify(|list| verify_lengths(*list, [list.dtors().len(), list.priorities().len(), list.data().len()]))
        .verify_symbol_uses(|list, symbols| verify_defined(*list, list.dtors(), symbols))
    }

    /// Passes options to the linker.
    pub op LinkerOptions = "llvm.linker_options" {
        prop options as &'b [Attr]: STRINGS;
        .format("$options attr-dict")
        .verify(|options| verify_in_module(*options))
    }

    /// Facts about the module that must agree with those of the modules that it is linked with.
    pub op ModuleFlags = "llvm.module_flags" {
        prop flags as &'b [Attr]: FLAG_LIST;
        .format("$flags attr-dict")
        .verify(|flags| verify_in_module(*flags))
    }
}

fn verify_lengths(list: OpRef<'_>, [functions, priorities, data]: [usize; 3]) -> Verdict {
    list.require(
        functions == priorities && functions == data,
        "needs one priority and one datum for each function",
    )
}

fn verify_defined(list: OpRef<'_>, names: &[Attr], symbols: &Symbols<'_>) -> Verdict {
    let is_defined = |name| {
        symbols
            .lookup(name)
            .is_some_and(|(holder, it)| holder.is(it, Func::KEY) && !holder.is_declaration(it))
    };
    match names.iter().find(|&&name| !is_defined(name)) {
        Some(&name) => Err(list.error(format_args!(
            "names '{}', which is no 'llvm.func' with a body",
            list.ctx().attr_to_string(name)
        ))),
        None => Ok(()),
    }
}
