//! The addresses of symbols and of blocks.

use isopass_ir::def::{AttrConstraint, OpDef, Traits, Verdict};
use isopass_ir::{Attr, Body, Diagnostic, Ident, Op, OpRef, Symbols, WalkOrder, ops};

use super::{Alias, Func, Global, IFunc};
use crate::llvm::constraints::POINTER;
use crate::llvm::{BlockAddressAttr, BlockTagAttr, DsoLocalEquivalentAttr, Linkage, PointerType};

pub(super) fn definitions() -> Vec<OpDef> {
    vec![
        AddressOf::definition(),
        DsoLocalEquivalent::definition(),
        BlockAddress::definition(),
        BlockTag::definition(),
    ]
}

ops! {
    /// The address of a global or a function.
    pub op AddressOf = "llvm.mlir.addressof" {
        prop global_name as Ident: AttrConstraint::FLAT_SYMBOL;
        result res: POINTER;
        .pure()
        .traits(Traits::CONSTANT)
        .format("$global_name attr-dict `:` type($res)")
        .verify_symbol_uses(verify_address)
    }

    /// The address of a function, as seen inside its shared object.
    pub op DsoLocalEquivalent = "llvm.dso_local_equivalent" {
        prop function_name: AttrConstraint::FLAT_SYMBOL;
        result res: POINTER;
        .pure()
        .traits(Traits::CONSTANT | Traits::CONSTANT_BY_FOLD)
        .format("$function_name attr-dict `:` type($res)")
        .verify_symbol_uses(verify_equivalent)
        .fold(|address, _| DsoLocalEquivalentAttr::get(address.ctx(), address.function_name()).into())
    }

    /// The address of a block that has an `llvm.blocktag`.
    pub op BlockAddress = "llvm.blockaddress" {
        prop block_addr as BlockAddressAttr<'b>: BlockAddressAttr::constraint();
        result res: POINTER;
        .pure()
        .traits(Traits::CONSTANT)
        .format("$block_addr attr-dict `:` type($res)")
        .verify_symbol_uses(verify_block_address)
    }

    /// Names its block, so that the block's address can be taken.
    pub op BlockTag = "llvm.blocktag" {
        prop tag: BlockTagAttr::constraint();
        .format("$tag attr-dict")
    }
}

fn find<'a>(user: OpRef<'_>, name: Attr, symbols: &Symbols<'a>) -> Result<(&'a Body, Op), Diagnostic> {
    let missing = || {
        user.error(format_args!("names '{}', but there is no such symbol", user.ctx().attr_to_string(name)))
    };
    symbols.lookup(name).ok_or_else(missing)
}

fn verify_address(address: AddressOf<'_>, symbols: &Symbols<'_>) -> Verdict {
    let (holder, target) = find(*address, address.required_prop(AddressOf::GLOBAL_NAME), symbols)?;
    let space_of =
        |body: &Body, value| PointerType::of(body.ctx(), body.ty(value)).map(|it| it.address_space().into());
    let wanted: Option<u64> = if let Some(global) = Global::of(holder, target) {
        Some(global.addr_space())
    } else if holder.is(target, Alias::KEY) {
        let (body, alias) = holder.resolve(target);
        body.children(alias).next_back().and_then(|last| space_of(body, body.operands(last).get(0)?))
    } else {
        let is_function = holder.is(target, Func::KEY) || holder.is(target, IFunc::KEY);
        return address
            .require(is_function, "must name a global, an alias or a function of the llvm dialect");
    };
    address.require(
        space_of(address.body, address.res()) == wanted,
        "must give a pointer in its symbol's address space",
    )
}

fn verify_equivalent(address: DsoLocalEquivalent<'_>, symbols: &Symbols<'_>) -> Verdict {
    let (holder, target) = find(*address, address.function_name(), symbols)?;
    let linkage = if let Some(alias) = Alias::of(holder, target) {
        let is_variable = |name| symbols.lookup(name).is_some_and(|(holder, it)| holder.is(it, Global::KEY));
        address
            .require(!alias.targets().any(is_variable), "names an alias of something that is no function")?;
        alias.linkage()
    } else {
        Func::of(holder, target).ok_or_else(|| address.error("must name a function or an alias"))?.linkage()
    };
    address.require(linkage != Linkage::ExternWeak, "cannot name an 'extern_weak' function")
}

fn verify_block_address(address: BlockAddress<'_>, symbols: &Symbols<'_>) -> Verdict {
    let wanted = address.block_addr();
    let (holder, target) = find(*address, wanted.function(), symbols)?;
    address.require(holder.is(target, Func::KEY), "must name an 'llvm.func'")?;
    let (body, function) = holder.resolve(target);
    let mut tags = body.walk(function, WalkOrder::Pre).filter_map(|op| BlockTag::of(body, op));
    address.require(tags.any(|it| it.tag() == wanted.tag()), "names a tag that no block of the function has")
}
