//! Global variables, and other names for them and for functions.

mod syntax;

use isopass_ir::def::{AttrConstraint, OpDef, RegionShape, Traits, Verdict};
use isopass_ir::{Attr, AttrKind, Context, Ident, OpRef, Region, Symbols, Type, Value, ops};

use super::constants::is_string_type;
use super::symbols::{
    linkage_attr, unnamed_addr_keyword, verify_comdat, verify_in_module, visibility_keyword,
};
use super::{AddressOf, Func, Return};
use crate::llvm::constraints::{ADDRESS_SPACE, is_array_of, is_pointer};
use crate::llvm::{
    ArrayType, DiGlobalVariableExpression, LabelType, Linkage, MetadataType, TargetType, TokenType,
    UnnamedAddr, Visibility, VoidType, is_compatible_outer_type,
};

pub(super) fn definitions() -> Vec<OpDef> {
    vec![Global::definition(), Alias::definition(), IFunc::definition()]
}

const STORED_TYPE: AttrConstraint =
    AttrConstraint::new("an LLVM type that a global can have", |ctx, attr| {
        ctx.as_type(attr).is_some_and(|ty| {
            let has_no_values = VoidType::is(ctx, ty)
                || TokenType::is(ctx, ty)
                || MetadataType::is(ctx, ty)
                || LabelType::is(ctx, ty);
            is_compatible_outer_type(ctx, ty) && !has_no_values
        })
    });
const DEBUG_EXPRESSIONS: AttrConstraint =
    AttrConstraint::new("an array of #llvm.di_global_variable_expression", |ctx, attr| {
        is_array_of(ctx, attr, |it| DiGlobalVariableExpression::is(ctx, it))
    });

ops! {
    /// A global variable or constant. Its first value is an attribute, or what its region returns.
    pub op Global = "llvm.mlir.global" {
        prop sym_name as Ident: AttrConstraint::STRING;
        prop global_type as Type: STORED_TYPE;
        prop linkage as Linkage: linkage_attr();
        flag constant;
        flag dso_local;
        flag thread_local_;
        flag externally_initialized;
        optional_prop value: AttrConstraint::ANY;
        optional_prop alignment as u64: AttrConstraint::I64;
        prop addr_space as u64: ADDRESS_SPACE = "0 : i32";
        optional_prop unnamed_addr as UnnamedAddr: unnamed_addr_keyword();
        optional_prop section as Ident: AttrConstraint::STRING;
        optional_prop comdat: AttrConstraint::SYMBOL;
        optional_prop dbg_exprs as &'b [Attr]: DEBUG_EXPRESSIONS;
        prop visibility_ as Visibility: visibility_keyword() = "0 : i64";
        optional_prop target_specific_attrs as &'b [Attr]: AttrConstraint::ARRAY;
        region initializer: RegionShape::Any;
        .traits(Traits::SYMBOL | Traits::ISOLATED)
        .implicit_terminator(Return::KEY)
        .syntax(syntax::parse_global, syntax::print_global)
        .verify(verify_global)
        .verify_regions(|global| {
            let Some(value) = verify_initializer(*global, global.initializer())? else { return Ok(()) };
            global.require(global.value().is_none(), "cannot have both a value and a region")?;
            global.require(global.type_of(value) == global.global_type(), "must be given a value of its type")
        })
        .verify_symbol_uses(|global, symbols| verify_comdat(*global, global.comdat(), symbols))
    }

    /// Another name for the address that its region returns.
    pub op Alias = "llvm.mlir.alias" {
        prop sym_name as Ident: AttrConstraint::STRING;
        prop alias_type as Type: STORED_TYPE;
        prop linkage as Linkage: linkage_attr();
        flag dso_local;
        flag thread_local_;
        optional_prop unnamed_addr as UnnamedAddr: unnamed_addr_keyword();
        prop visibility_ as Visibility: visibility_keyword() = "0 : i64";
        region initializer: RegionShape::OneBlock;
        .traits(Traits::SYMBOL | Traits::ISOLATED)
        .implicit_terminator(Return::KEY)
        .syntax(syntax::parse_alias, syntax::print_alias)
        .verify(|alias| {
            let fits = defines_here(alias.linkage()) || alias.linkage() == Linkage::AvailableExternally;
            alias.require(fits, format_args!("cannot have '{}' linkage", alias.linkage().keyword()))
        })
        .verify_regions(|alias| {
            let address = verify_initializer(*alias, alias.initializer())?;
            alias.require(address.is_some_and(|it| is_pointer(alias.ctx(), alias.type_of(it))), "must return a pointer")
        })
    }

    /// A function whose address another function picks when the program is loaded.
    pub op IFunc = "llvm.mlir.ifunc" {
        prop sym_name as Ident: AttrConstraint::SYMBOL_NAME;
        prop i_func_type as Type: AttrConstraint::TYPE;
        prop resolver as Ident: AttrConstraint::FLAT_SYMBOL;
        prop resolver_type as Type: AttrConstraint::TYPE;
        prop linkage as Linkage: linkage_attr();
        flag dso_local;
        prop address_space as u64: ADDRESS_SPACE = "0 : i32";
        prop unnamed_addr as UnnamedAddr: unnamed_addr_keyword() = "0 : i64";
        prop visibility_ as Visibility: visibility_keyword() = "0 : i64";
        .traits(Traits::SYMBOL)
        .syntax(syntax::parse_ifunc, syntax::print_ifunc)
        .verify(|it| it.require(defines_here(it.linkage()), format_args!("cannot have '{}' linkage", it.linkage().keyword())))
        .verify_symbol_uses(verify_resolver)
    }
}

impl Alias<'_> {
    /// The symbols whose addresses its region takes.
    pub(super) fn targets(self) -> impl Iterator<Item = Attr> {
        let (body, op) = self.body.resolve(self.op);
        body.children(op).filter_map(|op| body.prop(AddressOf::of(body, op)?.op, AddressOf::GLOBAL_NAME))
    }
}

fn defines_here(linkage: Linkage) -> bool {
    !matches!(
        linkage,
        Linkage::AvailableExternally | Linkage::Appending | Linkage::ExternWeak | Linkage::Common
    )
}

fn verify_global(global: Global<'_>) -> Verdict {
    let (ctx, ty, value) = (global.ctx(), global.global_type(), global.value());
    verify_in_module(*global)?;
    if let Some(text) = value.and_then(|value| ctx.as_string(value)) {
        let fits = is_string_type(ctx, ty, ctx.bytes(text).len());
        global.require(fits, "holds a string, so it must be an array of as many i8")?;
    }
    if let Some(target) = TargetType::of(ctx, ty) {
        global.require(target.can_be_global(ctx), "cannot have this type of the target")?;
        global.require(value.is_none(), "has a type of the target, so only a region can give its value")?;
    }
    match global.linkage() {
        Linkage::Common => {
            global.require(value.is_none_or(|it| is_zero(ctx, it)), "is 'common', so it must be zero")?
        }
        Linkage::Appending => {
            global.require(ArrayType::is(ctx, ty), "is 'appending', so it must be an array")?
        }
        _ => {}
    }
    global
        .require(global.alignment().is_none_or(u64::is_power_of_two), "needs a power of two as its alignment")
}

fn is_zero(ctx: &Context, attr: Attr) -> bool {
    let mut are_zero = true;
    ctx.walk_parts(attr, |part| {
        let isopass_ir::TypeOrAttr::Attr(part) = part else { return isopass_ir::Descend::Past };
        are_zero &= match ctx.attr_kind(part) {
            AttrKind::Int { value, .. } => value.is_zero(),
            AttrKind::Float { value, .. } => value.is_zero(),
            AttrKind::Dense(dense) => dense.bytes().is_some_and(|bytes| bytes.iter().all(|&byte| byte == 0)),
            kind => matches!(kind, AttrKind::Array(_)),
        };
        isopass_ir::Descend::Into
    });
    are_zero
}

/// Checks that a region only computes a value, and gives that. A region with no block gives none.
fn verify_initializer(owner: OpRef<'_>, region: Region) -> Result<Option<Value>, isopass_ir::Diagnostic> {
    let body = owner.body;
    let Some(block) = body.entry_block(region) else { return Ok(None) };
    if let Some(op) = body.ops(block).find(|&op| !body.own_effects(op).is_some_and(|all| all.is_empty())) {
        return Err(body.op_error(op, "may have effects, so it cannot help to initialize a global"));
    }
    let value = body.last_op(block).and_then(|last| Return::of(body, last)?.arg());
    value.map(Some).ok_or_else(|| owner.error("needs a region that returns a value"))
}

fn verify_resolver(indirect: IFunc<'_>, symbols: &Symbols<'_>) -> Verdict {
    let ctx = indirect.ctx();
    let (mut name, mut seen) = (ctx.symbol_attr(indirect.resolver()), hashbrown::HashSet::new());
    while let Some(alias) = symbols.lookup(name).and_then(|(holder, op)| Alias::of(holder, op))
        && seen.insert(name)
    {
        // Only LLVM can tell what a computed address is.
        let Some(target) = alias.targets().next() else { return Ok(()) };
        name = target;
    }
    let resolver = symbols.lookup(name).and_then(|(holder, op)| Func::of(holder, op));
    let resolver = resolver.ok_or_else(|| indirect.error("needs a function as its resolver"))?;
    let is_defined =
        !resolver.body.is_declaration(resolver.op) && resolver.linkage() != Linkage::AvailableExternally;
    indirect.require(is_defined, "needs a resolver that is defined here")?;
    indirect.require(
        is_pointer(ctx, resolver.signature().return_type()),
        "needs a resolver that returns a pointer",
    )?;
    let space =
        crate::llvm::PointerType::of(ctx, indirect.resolver_type()).map(|it| u64::from(it.address_space()));
    indirect.require(
        space == Some(indirect.address_space()),
        "needs a pointer in its address space as the resolver's type",
    )
}
