//! The nodes of debug information.

use isopass_ir::def::{AttrConstraint, AttrDef, EnumDef};
use isopass_ir::{Attr, Context, Ident, define_attr};

use super::{DISTINCT, DiExpression, dwarf_conventions, dwarf_encodings, dwarf_languages, dwarf_tags};

pub(super) fn definitions() -> Vec<AttrDef> {
    vec![
        DiFile::definition(),
        DiCompileUnit::definition(),
        DiSubprogram::definition(),
        DiLexicalBlock::definition(),
        DiLexicalBlockFile::definition(),
        DiNamespace::definition(),
        DiModule::definition(),
        DiCommonBlock::definition(),
        DiNullType::definition(),
        DiBasicType::definition(),
        DiDerivedType::definition(),
        DiCompositeType::definition(),
        DiStringType::definition(),
        DiSubroutineType::definition(),
        DiSubrange::definition(),
        DiGenericSubrange::definition(),
        DiLocalVariable::definition(),
        DiGlobalVariable::definition(),
        DiGlobalVariableExpression::definition(),
        DiLabel::definition(),
        DiImportedEntity::definition(),
        DiAnnotation::definition(),
    ]
}

const SCOPE: AttrConstraint = AttrConstraint::new("a debug scope", is_di_scope);
const TYPE: AttrConstraint = AttrConstraint::new("a debug type", is_di_type);
const VARIABLE: AttrConstraint = AttrConstraint::new("a debug variable", is_di_variable);
const NODE: AttrConstraint = AttrConstraint::new("a debug node", is_di_node);

/// Whether it is a function or a block in one, which the location of an op can have as its scope.
pub fn is_di_local_scope(ctx: &Context, attr: Attr) -> bool {
    DiSubprogram::is(ctx, attr) || DiLexicalBlock::is(ctx, attr) || DiLexicalBlockFile::is(ctx, attr)
}

/// Whether debug nodes can lie in it.
pub fn is_di_scope(ctx: &Context, attr: Attr) -> bool {
    is_di_local_scope(ctx, attr)
        || DiFile::is(ctx, attr)
        || DiCompileUnit::is(ctx, attr)
        || DiCompositeType::is(ctx, attr)
        || DiNamespace::is(ctx, attr)
        || DiModule::is(ctx, attr)
        || DiCommonBlock::is(ctx, attr)
}

fn is_di_type(ctx: &Context, attr: Attr) -> bool {
    DiDerivedType::is(ctx, attr)
        || DiBasicType::is(ctx, attr)
        || DiCompositeType::is(ctx, attr)
        || DiSubroutineType::is(ctx, attr)
        || DiNullType::is(ctx, attr)
        || DiStringType::is(ctx, attr)
}

fn is_di_variable(ctx: &Context, attr: Attr) -> bool {
    DiLocalVariable::is(ctx, attr) || DiGlobalVariable::is(ctx, attr)
}

fn is_di_node(ctx: &Context, attr: Attr) -> bool {
    is_di_type(ctx, attr)
        || is_di_variable(ctx, attr)
        || is_di_scope(ctx, attr)
        || DiSubrange::is(ctx, attr)
        || DiGenericSubrange::is(ctx, attr)
        || DiImportedEntity::is(ctx, attr)
        || DiLabel::is(ctx, attr)
        || DiAnnotation::is(ctx, attr)
}

define_attr! {
    /// A source file.
    pub struct DiFile("llvm.di_file") {
        name: Ident,
        directory: Ident,
    }
    .format("`<` $name `in` $directory `>`")
    .alias("di_file")
}

define_attr! {
    /// One run of a compiler.
    pub struct DiCompileUnit("llvm.di_compile_unit") {
        id: Attr => attr(DISTINCT),
        source_language as "sourceLanguage": u64 => cases(dwarf_languages()),
        file: Attr => attr(DiFile::constraint()),
        producer: Option<Ident>,
        is_optimized as "isOptimized": bool,
        emission_kind as "emissionKind": u64 => cases(di_emission_kinds()),
        name_table_kind as "nameTableKind": u64 => cases(di_name_table_kinds()).default(0),
        split_debug_filename as "splitDebugFilename": Option<Ident>,
    }
    .format("`<` struct(params) `>`")
    .alias("di_compile_unit")
}

define_attr! {
    /// A function. It may hold itself, through `recId`.
    pub struct DiSubprogram("llvm.di_subprogram") {
        rec_id as "recId": Option<Attr> => attr(DISTINCT).recursion_id(),
        is_rec_self as "isRecSelf": bool => default(false).marks_self_reference(),
        id: Option<Attr> => attr(DISTINCT),
        compile_unit as "compileUnit": Option<Attr> => attr(DiCompileUnit::constraint()),
        scope: Option<Attr> => attr(SCOPE),
        name: Option<Ident>,
        linkage_name as "linkageName": Option<Ident>,
        file: Option<Attr> => attr(DiFile::constraint()),
        line: u32 => default(0),
        scope_line as "scopeLine": u32 => default(0),
        subprogram_flags as "subprogramFlags": u64 => cases(di_subprogram_flags()).default(0),
        ty as "type": Option<Attr> => attr(DiSubroutineType::constraint()),
        retained_nodes as "retainedNodes": Vec<Attr> => attr(NODE).default_empty(),
        annotations: Vec<Attr> => attr(NODE).default_empty(),
    }
    .format("`<` struct(params) `>`")
    .alias("di_subprogram")
}

define_attr! {
    /// A block of statements.
    pub struct DiLexicalBlock("llvm.di_lexical_block") {
        scope: Attr => attr(SCOPE),
        file: Option<Attr> => attr(DiFile::constraint()),
        line: u32 => default(0),
        column: u32 => default(0),
    }
    .format("`<` struct(params) `>`")
    .alias("di_lexical_block")
}

define_attr! {
    /// The part of a scope that lies in another file, or has a discriminator.
    pub struct DiLexicalBlockFile("llvm.di_lexical_block_file") {
        scope: Attr => attr(SCOPE),
        file: Option<Attr> => attr(DiFile::constraint()),
        discriminator: u32,
    }
    .format("`<` struct(params) `>`")
    .alias("di_lexical_block_file")
}

define_attr! {
    /// A namespace.
    pub struct DiNamespace("llvm.di_namespace") {
        name: Option<Ident>,
        scope: Option<Attr> => attr(SCOPE),
        export_symbols as "exportSymbols": bool,
    }
    .format("`<` struct(params) `>`")
    .alias("di_namespace")
}

define_attr! {
    /// A module of the source language.
    pub struct DiModule("llvm.di_module") {
        file: Option<Attr> => attr(DiFile::constraint()),
        scope: Option<Attr> => attr(SCOPE),
        name: Option<Ident>,
        config_macros as "configMacros": Option<Ident>,
        include_path as "includePath": Option<Ident>,
        apinotes: Option<Ident>,
        line: u32 => default(0),
        is_decl as "isDecl": bool => default(false),
    }
    .format("`<` struct(params) `>`")
    .alias("di_module")
}

define_attr! {
    /// A common block of Fortran.
    pub struct DiCommonBlock("llvm.di_common_block") {
        scope: Attr => attr(SCOPE),
        decl: Option<Attr> => attr(DiGlobalVariable::constraint()),
        name: Ident,
        file: Option<Attr> => attr(DiFile::constraint()),
        line: u32 => default(0),
    }
    .format("`<` struct(params) `>`")
    .alias("di_common_block")
}

define_attr! {
    /// `void`, in the list of a subroutine type.
    pub struct DiNullType("llvm.di_null_type") {}
    .alias("di_null_type")
}

define_attr! {
    /// A type such as `int`.
    pub struct DiBasicType("llvm.di_basic_type") {
        tag: u64 => cases(dwarf_tags()).default(0),
        name: Ident,
        size_in_bits as "sizeInBits": u64 => default(0),
        encoding: u64 => cases(dwarf_encodings()).default(0),
    }
    .format("`<` struct(params) `>`")
    .alias("di_basic_type")
}

define_attr! {
    /// A pointer, a qualified type, a typedef or a member.
    pub struct DiDerivedType("llvm.di_derived_type") {
        tag: u64 => cases(dwarf_tags()).default(0),
        name: Option<Ident>,
        base_type as "baseType": Option<Attr> => attr(TYPE),
        size_in_bits as "sizeInBits": u64 => default(0),
        align_in_bits as "alignInBits": u32 => default(0),
        offset_in_bits as "offsetInBits": u64 => default(0),
        dwarf_address_space as "dwarfAddressSpace": Option<u32>,
        extra_data as "extraData": Option<Attr> => attr(NODE),
    }
    .format("`<` struct(params) `>`")
    .alias("di_derived_type")
}

define_attr! {
    /// A struct, a union, an enumeration or an array. It may hold itself, through `recId`.
    pub struct DiCompositeType("llvm.di_composite_type") {
        rec_id as "recId": Option<Attr> => attr(DISTINCT).recursion_id(),
        is_rec_self as "isRecSelf": bool => default(false).marks_self_reference(),
        tag: u64 => cases(dwarf_tags()).default(0),
        name: Option<Ident>,
        file: Option<Attr> => attr(DiFile::constraint()),
        line: u32 => default(0),
        scope: Option<Attr> => attr(SCOPE),
        base_type as "baseType": Option<Attr> => attr(TYPE),
        flags: u64 => cases(di_flags()).default(0),
        size_in_bits as "sizeInBits": u64 => default(0),
        align_in_bits as "alignInBits": u64 => default(0),
        data_location as "dataLocation": Option<Attr> => attr(DiExpression::constraint()),
        rank: Option<Attr> => attr(DiExpression::constraint()),
        allocated: Option<Attr> => attr(DiExpression::constraint()),
        associated: Option<Attr> => attr(DiExpression::constraint()),
        elements: Vec<Attr> => attr(NODE).default_empty(),
    }
    .format("`<` struct(params) `>`")
    .alias("di_composite_type")
}

define_attr! {
    /// A string of Fortran.
    pub struct DiStringType("llvm.di_string_type") {
        tag: u64 => cases(dwarf_tags()).default(0),
        name: Ident,
        size_in_bits as "sizeInBits": u64 => default(0),
        align_in_bits as "alignInBits": u32 => default(0),
        string_length as "stringLength": Option<Attr> => attr(VARIABLE),
        string_length_exp as "stringLengthExp": Option<Attr> => attr(DiExpression::constraint()),
        string_location_exp as "stringLocationExp": Option<Attr> => attr(DiExpression::constraint()),
        encoding: u64 => cases(dwarf_encodings()).default(0),
    }
    .format("`<` struct(params) `>`")
    .alias("di_string_type")
}

define_attr! {
    /// The type of a function: that of its result, and then those of its parameters.
    pub struct DiSubroutineType("llvm.di_subroutine_type") {
        calling_convention as "callingConvention": u64 => cases(dwarf_conventions()).default(0),
        types: Vec<Attr> => attr(TYPE).default_empty(),
    }
    .format("`<` struct(params) `>`")
    .alias("di_subroutine_type")
}

define_attr! {
    /// One dimension of an array.
    pub struct DiSubrange("llvm.di_subrange") {
        count: Option<Attr>,
        lower_bound as "lowerBound": Option<Attr>,
        upper_bound as "upperBound": Option<Attr>,
        stride: Option<Attr>,
    }
    .format("`<` struct(params) `>`")
}

define_attr! {
    /// The dimensions of an array whose rank is not known.
    pub struct DiGenericSubrange("llvm.di_generic_subrange") {
        count: Option<Attr>,
        lower_bound as "lowerBound": Attr,
        upper_bound as "upperBound": Option<Attr>,
        stride: Attr,
    }
    .format("`<` struct(params) `>`")
}

define_attr! {
    /// A local variable or a parameter.
    pub struct DiLocalVariable("llvm.di_local_variable") {
        scope: Attr => attr(SCOPE),
        name: Option<Ident>,
        file: Option<Attr> => attr(DiFile::constraint()),
        line: u32 => default(0),
        arg: u32 => default(0),
        align_in_bits as "alignInBits": u32 => default(0),
        ty as "type": Option<Attr> => attr(TYPE),
        flags: u64 => cases(di_flags()).default(0),
    }
    .format("`<` struct(params) `>`")
    .alias("di_local_variable")
}

define_attr! {
    /// A global variable.
    pub struct DiGlobalVariable("llvm.di_global_variable") {
        scope: Option<Attr> => attr(SCOPE),
        name: Option<Ident>,
        linkage_name as "linkageName": Option<Ident>,
        file: Attr => attr(DiFile::constraint()),
        line: u32,
        ty as "type": Attr => attr(TYPE),
        is_local_to_unit as "isLocalToUnit": bool => default(false),
        is_defined as "isDefined": bool => default(false),
        align_in_bits as "alignInBits": u32 => default(0),
    }
    .format("`<` struct(params) `>`")
    .alias("di_global_variable")
}

define_attr! {
    /// A global variable, and how to find it from the address of a global.
    pub struct DiGlobalVariableExpression("llvm.di_global_variable_expression") {
        var: Attr => attr(DiGlobalVariable::constraint()),
        expr: Option<Attr> => attr(DiExpression::constraint()),
    }
    .format("`<` struct(params) `>`")
    .alias("di_global_variable_expression")
}

define_attr! {
    /// A label in the source.
    pub struct DiLabel("llvm.di_label") {
        scope: Attr => attr(SCOPE),
        name: Option<Ident>,
        file: Option<Attr> => attr(DiFile::constraint()),
        line: u32 => default(0),
    }
    .format("`<` struct(params) `>`")
    .alias("di_label")
}

define_attr! {
    /// What a `using` or an `import` brings into a scope.
    pub struct DiImportedEntity("llvm.di_imported_entity") {
        tag: u64 => cases(dwarf_tags()).default(0),
        scope: Attr => attr(SCOPE),
        entity: Attr => attr(NODE),
        file: Option<Attr> => attr(DiFile::constraint()),
        line: u32 => default(0),
        name: Option<Ident>,
        elements: Vec<Attr> => attr(NODE).default_empty(),
    }
    .format("`<` struct(params) `>`")
    .alias("di_imported_entity")
}

define_attr! {
    /// A named string on a function.
    pub struct DiAnnotation("llvm.di_annotation") {
        name: Ident,
        value: Ident,
    }
    .format("`<` struct(params) `>`")
}

/// How much debug information a compile unit asks for.
pub fn di_emission_kinds() -> EnumDef {
    EnumDef::new(
        "emissionKind",
        [("None", 0), ("Full", 1), ("LineTablesOnly", 2), ("DebugDirectivesOnly", 3)],
    )
}

/// Which index of names a compile unit asks for.
pub fn di_name_table_kinds() -> EnumDef {
    EnumDef::new("nameTableKind", [("Default", 0), ("GNU", 1), ("None", 2), ("Apple", 3)])
}

/// The `subprogramFlags` of a function.
pub fn di_subprogram_flags() -> EnumDef {
    let cases = [
        ("Virtual", 1),
        ("PureVirtual", 2),
        ("LocalToUnit", 1 << 2),
        ("Definition", 1 << 3),
        ("Optimized", 1 << 4),
        ("Pure", 1 << 5),
        ("Elemental", 1 << 6),
        ("Recursive", 1 << 7),
        ("MainSubprogram", 1 << 8),
        ("Deleted", 1 << 9),
        ("ObjCDirect", 1 << 11),
    ];
    EnumDef::new("subprogramFlags", cases).flags("|")
}

/// The `flags` of a type or a variable. Of several names for one bit, the first is printed.
pub fn di_flags() -> EnumDef {
    let cases = [
        ("Zero", 0),
        ("Private", 1),
        ("Protected", 2),
        ("Public", 3),
        ("Bit0", 1),
        ("Bit1", 2),
        ("FwdDecl", 1 << 2),
        ("AppleBlock", 1 << 3),
        ("ReservedBit4", 1 << 4),
        ("Virtual", 1 << 5),
        ("Artificial", 1 << 6),
        ("Explicit", 1 << 7),
        ("Prototyped", 1 << 8),
        ("ObjcClassComplete", 1 << 9),
        ("ObjectPointer", 1 << 10),
        ("Vector", 1 << 11),
        ("StaticMember", 1 << 12),
        ("LValueReference", 1 << 13),
        ("RValueReference", 1 << 14),
        ("ExportSymbols", 1 << 15),
        ("SingleInheritance", 1 << 16),
        ("MultipleInheritance", 1 << 16),
        ("VirtualInheritance", 1 << 16),
        ("IntroducedVirtual", 1 << 18),
        ("BitField", 1 << 19),
        ("NoReturn", 1 << 20),
        ("TypePassByValue", 1 << 22),
        ("TypePassByReference", 1 << 23),
        ("EnumClass", 1 << 24),
        ("Thunk", 1 << 25),
        ("NonTrivial", 1 << 26),
        ("BigEndian", 1 << 27),
        ("LittleEndian", 1 << 28),
        ("AllCallsDescribed", 1 << 29),
    ];
    EnumDef::new("flags", cases).flags("|")
}
