//! What is known of the memory that ops touch.

use isopass_ir::def::{AttrConstraint, AttrDef};
use isopass_ir::{Attr, Ident, define_attr};

use super::{DISTINCT, ModRef};

pub(super) fn definitions() -> Vec<AttrDef> {
    vec![
        AccessGroup::definition(),
        AliasScopeDomain::definition(),
        AliasScope::definition(),
        TbaaRoot::definition(),
        TbaaTypeDescriptor::definition(),
        TbaaMember::definition(),
        TbaaTag::definition(),
        MemoryEffects::definition(),
        Dereferenceable::definition(),
        MmraTag::definition(),
        AddressSpace::definition(),
    ]
}

const SCOPE_ID: AttrConstraint = AttrConstraint::new("a string or a distinct attribute", |ctx, attr| {
    ctx.as_string(attr).is_some() || DISTINCT.accepts(ctx, attr)
});
const TBAA_NODE: AttrConstraint = AttrConstraint::new("a TBAA root or type", |ctx, attr| {
    TbaaRoot::is(ctx, attr) || TbaaTypeDescriptor::is(ctx, attr)
});

define_attr! {
    /// A set of accesses that a loop can declare independent.
    pub struct AccessGroup("llvm.access_group") {
        id: Attr => attr(DISTINCT),
    }
    .format("`<` struct(params) `>`")
    .alias("access_group")
}

define_attr! {
    /// A set of alias scopes.
    pub struct AliasScopeDomain("llvm.alias_scope_domain") {
        id: Attr,
        description: Option<Ident>,
    }
    .format("`<` struct(params) `>`")
    .alias("alias_scope_domain")
}

define_attr! {
    /// A set of accesses, which other accesses can promise not to alias.
    pub struct AliasScope("llvm.alias_scope") {
        id: Attr => attr(SCOPE_ID),
        domain: Attr => attr(AliasScopeDomain::constraint()),
        description: Option<Ident>,
    }
    .format("`<` struct(params) `>`")
    .alias("alias_scope")
}

define_attr! {
    /// The root of a tree of types, for type-based alias analysis.
    pub struct TbaaRoot("llvm.tbaa_root") {
        id: Option<Ident>,
    }
    .format("(`<` struct(params)^ `>`)?")
    .alias("tbaa_root")
}

define_attr! {
    /// A type in such a tree.
    pub struct TbaaTypeDescriptor("llvm.tbaa_type_desc") {
        id: Ident,
        members: Vec<Attr> => attr(TbaaMember::constraint()).delimited(b'{', b'}'),
    }
    .format("`<` struct(params) `>`")
    .alias("tbaa_type_desc")
}

define_attr! {
    /// A field of such a type, or the parent of a scalar type.
    pub struct TbaaMember("llvm.tbaa_member") {
        type_desc as "typeDesc": Attr => attr(TBAA_NODE),
        offset: i64,
    }
    .format("`<` params `>`")
}

define_attr! {
    /// Which field of which type an access touches.
    pub struct TbaaTag("llvm.tbaa_tag") {
        base_type: Attr => attr(TbaaTypeDescriptor::constraint()),
        access_type: Attr => attr(TbaaTypeDescriptor::constraint()),
        offset: i64,
        constant: bool => default(false),
    }
    .format("`<` struct(params) `>`")
    .alias("tbaa_tag")
}

define_attr! {
    /// What a function or a call may do to each kind of memory.
    pub struct MemoryEffects("llvm.memory_effects") {
        other: u64 => cases(ModRef::cases("access")),
        arg_mem as "argMem": u64 => cases(ModRef::cases("access")),
        inaccessible_mem as "inaccessibleMem": u64 => cases(ModRef::cases("access")),
        errno_mem as "errnoMem": u64 => cases(ModRef::cases("access")),
        target_mem0 as "targetMem0": u64 => cases(ModRef::cases("access")),
        target_mem1 as "targetMem1": u64 => cases(ModRef::cases("access")),
    }
    .format("`<` struct(params) `>`")
}

define_attr! {
    /// How many bytes can be read through a pointer.
    pub struct Dereferenceable("llvm.dereferenceable") {
        bytes: u64,
        may_be_null as "mayBeNull": bool => default(false),
    }
    .format("`<` struct(params) `>`")
}

define_attr! {
    /// A tag that relaxes the memory model.
    pub struct MmraTag("llvm.mmra_tag") {
        prefix: Ident,
        suffix: Ident,
    }
    .format("`<` $prefix `` `:` `` $suffix `>`")
    .alias("mmra_tag")
}

define_attr! {
    /// An address space, as the memory space of a type.
    pub struct AddressSpace("llvm.address_space") {
        address_space as "addressSpace": u32,
    }
    .format("`<` $addressSpace `>`")
}
