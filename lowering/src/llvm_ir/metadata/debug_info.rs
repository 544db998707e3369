//! The nodes of debug information.

use std::sync::LazyLock;

use hashbrown::HashMap;
use isopass_dialects::llvm::*;
use isopass_ir::def::EnumDef;
use isopass_ir::{Attr, Context, Ident};

use super::Node;
use crate::llvm_ir::module::Module;
use crate::llvm_ir::writer::{Words, Writer};

static TAGS: LazyLock<EnumDef> = LazyLock::new(dwarf_tags);
static ENCODINGS: LazyLock<EnumDef> = LazyLock::new(dwarf_encodings);
static LANGUAGES: LazyLock<EnumDef> = LazyLock::new(dwarf_languages);
static OPERATIONS: LazyLock<EnumDef> = LazyLock::new(dwarf_operations);

/// The bit of `subprogramFlags`.
const DEFINITION: u64 = 1 << 3;
/// `DW_TAG_variable`
const VARIABLE_TAG: u64 = 0x34;
/// The types that stay apart from others of the same content.
const NOMINAL_TAGS: [&str; 4] =
    ["DW_TAG_structure_type", "DW_TAG_class_type", "DW_TAG_union_type", "DW_TAG_enumeration_type"];

pub(in crate::llvm_ir) fn is_definition(ctx: &Context, subprogram: Attr) -> bool {
    DiSubprogram::of(ctx, subprogram).is_some_and(|it| it.subprogram_flags() & DEFINITION != 0)
}

/// LLVM keeps 16 bits of a column, and zero stands for an unknown one.
pub(super) fn column_or_zero(column: u32) -> u32 {
    if column <= u16::MAX.into() { column } else { 0 }
}

/// A scope and those around it, up to the compile unit.
pub(super) fn scopes_outward(ctx: &Context, innermost: Attr) -> impl Iterator<Item = Attr> {
    std::iter::successors(Some(innermost), move |&scope| {
        None.or_else(|| DiSubprogram::of(ctx, scope).and_then(|it| it.compile_unit().or(it.scope())))
            .or_else(|| DiLexicalBlock::of(ctx, scope).map(|it| it.scope()))
            .or_else(|| DiLexicalBlockFile::of(ctx, scope).map(|it| it.scope()))
            .or_else(|| DiCommonBlock::of(ctx, scope).map(|it| it.scope()))
            .or_else(|| DiModule::of(ctx, scope)?.scope())
            .or_else(|| DiNamespace::of(ctx, scope)?.scope())
    })
}

/// The variables of the module's globals, by the id of the compile unit that must list them.
pub(in crate::llvm_ir) fn variables_of_units(module: &Module<'_>) -> HashMap<Attr, Vec<Attr>> {
    let (body, ctx) = (module.body, module.body.ctx());
    let unit_of = |expression| {
        let variable = DiGlobalVariable::of(ctx, DiGlobalVariableExpression::of(ctx, expression)?.var())?;
        scopes_outward(ctx, variable.scope()?).find_map(|scope| DiCompileUnit::of(ctx, scope))
    };
    let mut variables: HashMap<_, Vec<_>> = HashMap::new();
    for &expression in module.ops().filter_map(|op| Global::of(body, op)?.dbg_exprs()).flatten() {
        if let Some(unit) = unit_of(expression) {
            variables.entry(unit.id()).or_default().push(expression);
        }
    }
    variables
}

/// A constant of DWARF, by its name if it has one.
struct Dwarf(&'static EnumDef, u64);

impl Words for Dwarf {
    fn write(self, w: &mut Writer<'_>) {
        match self.0.case_of(self.1) {
            Some(name) => w.put(name),
            None => w.put(self.1),
        }
    }
}

/// The fields of one node. Each method leaves out a field that has its default value, unless it says otherwise.
struct Fields<'w, 'a> {
    w: &'w mut Writer<'a>,
    is_first: bool,
}

impl Fields<'_, '_> {
    /// Writes the field in any case.
    fn field(mut self, name: &str, value: impl Words) -> Self {
        self.w.put(((!self.is_first).then_some(", "), name, ": ", value));
        self.is_first = false;
        self
    }

    fn optional(self, name: &str, value: Option<impl Words>) -> Self {
        if value.is_some() { self.field(name, value) } else { self }
    }

    fn text(self, name: &str, text: impl Into<Option<Ident>>) -> Self {
        self.optional(name, text.into().filter(|&text| text != Ident::EMPTY))
    }

    fn number(self, name: &str, number: impl Into<u64>) -> Self {
        self.optional(name, Some(number.into()).filter(|&number| number != 0))
    }

    fn dwarf(self, name: &str, constants: &'static EnumDef, number: u64) -> Self {
        self.optional(name, (number != 0).then_some(Dwarf(constants, number)))
    }

    fn node(self, name: &str, attr: impl Into<Option<Attr>>) -> Self {
        attr.into().into_iter().fold(self, |fields, attr| fields.node_or_null(name, Some(attr)))
    }

    /// Writes the field in any case.
    fn node_or_null(self, name: &str, attr: Option<Attr>) -> Self {
        let fields = self.field(name, attr.is_none().then_some("null"));
        attr.into_iter().for_each(|attr| fields.w.debug_operand(attr));
        fields
    }

    fn nodes(self, name: &str, attrs: &[Attr]) -> Self {
        if attrs.is_empty() { self } else { self.tuple(name, attrs) }
    }

    /// Writes the field in any case.
    fn tuple(self, name: &str, attrs: &[Attr]) -> Self {
        let fields = self.field(name, "!{");
        fields.w.list(attrs, |w, &attr| w.debug_operand(attr));
        fields.w.put("}");
        fields
    }

    fn place(self, file: impl Into<Option<Attr>>, line: u32) -> Self {
        self.node("file", file).number("line", line)
    }
}

impl<'a> Writer<'a> {
    /// A field's value: a node, a number or an expression.
    pub(super) fn debug_operand(&mut self, attr: Attr) {
        let ctx = self.ctx;
        if let Some(expression) = DiExpression::of(ctx, attr) {
            let steps = expression.operations().iter().filter_map(|&step| DiExpressionStep::of(ctx, step));
            self.put("!DIExpression(");
            self.list(steps, |w, step| {
                w.put(Dwarf(&OPERATIONS, step.opcode()));
                step.arguments().iter().for_each(|&argument| w.put((", ", argument)));
            });
            self.put(")");
        } else if let Some(number) = ctx.as_i64(attr) {
            self.put(number);
        } else if DiNullType::is(ctx, attr) {
            self.put("null");
        } else {
            self.put(Node(attr));
        }
    }

    /// Gives whether the attribute is one of this kind.
    pub(super) fn debug_node(&mut self, attr: Attr) -> bool {
        if let Some(annotation) = DiAnnotation::of(self.ctx, attr) {
            self.put(("!{!", annotation.name(), ", !", annotation.value(), "}"));
            return true;
        }
        let is_known = self.type_node(attr).is_some()
            || self.scope_node(attr).is_some()
            || self.entity_node(attr).is_some();
        self.put_if(is_known, ")");
        is_known
    }

    fn open(&mut self, is_distinct: bool, kind: &str) -> Fields<'_, 'a> {
        self.put((is_distinct.then_some("distinct "), "!", kind, "("));
        Fields { w: self, is_first: true }
    }

    fn type_node(&mut self, attr: Attr) -> Option<Fields<'_, 'a>> {
        let ctx = self.ctx;
        Some(if let Some(it) = DiDerivedType::of(ctx, attr) {
            // The attribute has no flags, and LLVM takes this tag only for a static member of a class.
            let is_static_member = it.tag() == VARIABLE_TAG;
            self.open(false, "DIDerivedType")
                .field("tag", Dwarf(&TAGS, it.tag()))
                .text("name", it.name())
                .node_or_null("baseType", it.base_type())
                .number("size", it.size_in_bits())
                .number("align", it.align_in_bits())
                .number("offset", it.offset_in_bits())
                .optional("flags", is_static_member.then_some("DIFlagStaticMember"))
                .optional("dwarfAddressSpace", it.dwarf_address_space())
                .node("extraData", it.extra_data())
        } else if let Some(it) = DiCompositeType::of(ctx, attr) {
            self.open(
                TAGS.case_of(it.tag()).is_some_and(|tag| NOMINAL_TAGS.contains(&tag)),
                "DICompositeType",
            )
            .field("tag", Dwarf(&TAGS, it.tag()))
            .text("name", it.name())
            .node("scope", it.scope())
            .place(it.file(), it.line())
            .node("baseType", it.base_type())
            .number("size", it.size_in_bits())
            .number("align", it.align_in_bits())
            .number("flags", it.flags())
            .nodes("elements", it.elements())
            .node("dataLocation", it.data_location())
            .node("associated", it.associated())
            .node("allocated", it.allocated())
            .node("rank", it.rank())
        } else if let Some(it) = DiBasicType::of(ctx, attr) {
            self.open(false, "DIBasicType")
                .dwarf("tag", &TAGS, it.tag())
                .text("name", it.name())
                .number("size", it.size_in_bits())
                .dwarf("encoding", &ENCODINGS, it.encoding())
        } else if let Some(it) = DiSubroutineType::of(ctx, attr) {
            self.open(false, "DISubroutineType")
                .number("cc", it.calling_convention())
                .tuple("types", it.types())
        } else if let Some(it) = DiStringType::of(ctx, attr) {
            self.open(false, "DIStringType")
                .dwarf("tag", &TAGS, it.tag())
                .text("name", it.name())
                .node("stringLength", it.string_length())
                .node("stringLengthExpression", it.string_length_exp())
                .node("stringLocationExpression", it.string_location_exp())
                .number("size", it.size_in_bits())
                .number("align", it.align_in_bits())
                .dwarf("encoding", &ENCODINGS, it.encoding())
        } else if let Some(it) = DiSubrange::of(ctx, attr) {
            self.open(false, "DISubrange")
                .node("count", it.count())
                .node("lowerBound", it.lower_bound())
                .node("upperBound", it.upper_bound())
                .node("stride", it.stride())
        } else {
            let it = DiGenericSubrange::of(ctx, attr)?;
            self.open(false, "DIGenericSubrange")
                .node("count", it.count())
                .node("lowerBound", it.lower_bound())
                .node("upperBound", it.upper_bound())
                .node("stride", it.stride())
        })
    }

    fn scope_node(&mut self, attr: Attr) -> Option<Fields<'_, 'a>> {
        let (ctx, module) = (self.ctx, self.module);
        Some(if let Some(it) = DiLexicalBlock::of(ctx, attr) {
            self.open(true, "DILexicalBlock")
                .node("scope", it.scope())
                .place(it.file(), it.line())
                .number("column", column_or_zero(it.column()))
        } else if let Some(it) = DiSubprogram::of(ctx, attr) {
            self.open(is_definition(ctx, attr), "DISubprogram")
                .text("name", it.name())
                .text("linkageName", it.linkage_name())
                .node("scope", it.scope())
                .place(it.file(), it.line())
                .node("type", it.ty())
                .number("scopeLine", it.scope_line())
                .field("spFlags", it.subprogram_flags())
                .node("unit", it.compile_unit())
                .nodes("retainedNodes", it.retained_nodes())
                .nodes("annotations", it.annotations())
        } else if let Some(it) = DiLexicalBlockFile::of(ctx, attr) {
            self.open(true, "DILexicalBlockFile")
                .node("scope", it.scope())
                .node("file", it.file())
                .field("discriminator", it.discriminator())
        } else if let Some(it) = DiFile::of(ctx, attr) {
            self.open(false, "DIFile").field("filename", it.name()).field("directory", it.directory())
        } else if let Some(it) = DiCompileUnit::of(ctx, attr) {
            self.open(true, "DICompileUnit")
                .field("language", Dwarf(&LANGUAGES, it.source_language()))
                .node("file", it.file())
                .text("producer", it.producer())
                .field("isOptimized", it.is_optimized())
                .text("splitDebugFilename", it.split_debug_filename())
                .number("emissionKind", it.emission_kind())
                .number("nameTableKind", it.name_table_kind())
                .nodes("globals", module.variables_of(it.id()))
        } else if let Some(it) = DiNamespace::of(ctx, attr) {
            self.open(false, "DINamespace")
                .text("name", it.name())
                .node_or_null("scope", it.scope())
                .field("exportSymbols", it.export_symbols())
        } else if let Some(it) = DiModule::of(ctx, attr) {
            self.open(false, "DIModule")
                .node_or_null("scope", it.scope())
                .field("name", it.name().unwrap_or(Ident::EMPTY))
                .text("configMacros", it.config_macros())
                .text("includePath", it.include_path())
                .text("apinotes", it.apinotes())
                .place(it.file(), it.line())
                .field("isDecl", it.is_decl())
        } else {
            let it = DiCommonBlock::of(ctx, attr)?;
            self.open(false, "DICommonBlock")
                .node("scope", it.scope())
                .node("declaration", it.decl())
                .text("name", it.name())
                .place(it.file(), it.line())
        })
    }

    fn entity_node(&mut self, attr: Attr) -> Option<Fields<'_, 'a>> {
        let ctx = self.ctx;
        Some(if let Some(it) = DiLocalVariable::of(ctx, attr) {
            self.open(false, "DILocalVariable")
                .text("name", it.name())
                .number("arg", it.arg())
                .node("scope", it.scope())
                .place(it.file(), it.line())
                .node("type", it.ty())
                .number("flags", it.flags())
                .number("align", it.align_in_bits())
        } else if let Some(it) = DiGlobalVariable::of(ctx, attr) {
            self.open(true, "DIGlobalVariable")
                .text("name", it.name())
                .text("linkageName", it.linkage_name())
                .node("scope", it.scope())
                .place(it.file(), it.line())
                .node("type", it.ty())
                .field("isLocal", it.is_local_to_unit())
                .field("isDefinition", it.is_defined())
                .number("align", it.align_in_bits())
        } else if let Some(it) = DiGlobalVariableExpression::of(ctx, attr) {
            let fields = self.open(false, "DIGlobalVariableExpression").node("var", it.var());
            fields.node("expr", it.expr()).optional("expr", it.expr().is_none().then_some("!DIExpression()"))
        } else if let Some(it) = DiLabel::of(ctx, attr) {
            self.open(false, "DILabel")
                .node("scope", it.scope())
                .field("name", it.name().unwrap_or(Ident::EMPTY))
                .node_or_null("file", it.file())
                .field("line", it.line())
        } else {
            let it = DiImportedEntity::of(ctx, attr)?;
            self.open(false, "DIImportedEntity")
                .field("tag", Dwarf(&TAGS, it.tag()))
                .node("scope", it.scope())
                .node("entity", it.entity())
                .place(it.file(), it.line())
                .text("name", it.name())
                .nodes("elements", it.elements())
        })
    }
}
