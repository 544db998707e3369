//! A dialect's own types and attributes, defined from outside the crate.

use isopass_ir::def::{Dialect, EnumDef, ParamParser, ParamPrinter, Replacer, Roles, TypeDef};
use isopass_ir::text::{ParseResult, PrintOptions};
use isopass_ir::{
    Attr, Context, Descend, Ident, InOrder, Param, Type, TypeOrAttr, define_attr, define_type, interface,
};

use crate::{find, text_of, try_parse_with};

define_type! {
    struct Pointer("z.ptr") {
        space: u32 => default(0),
    }
    .format("(`<` $space^ `>`)?")
    .roles(Roles::VECTOR_ELEMENT)
}

define_type! {
    struct Array("z.array") {
        len: u64,
        element: Type => unprefixed(),
    }
    .format("`<` $len `x` $element `>`")
    .verify(|_, array| if array.element() == Type::NONE { Err("an array holds values".into()) } else { Ok(()) })
}

define_type! {
    /// A recursive parametric type.
    struct Record("z.record") {
        name: Ident => names_type(),
        fields: Option<Vec<Type>> => unprefixed().delimited(b'(', b')'),
    }
    .format("`<` $name (`,` $fields^)? `>`")
    .alias_with(|ctx, record| ctx.bytes(record.name()).starts_with(b"long").then(|| "rec".into()))
}

define_type! {
    struct Grid("z.grid") {
        shape: Vec<i64>,
        element: Type,
    }
    .syntax(parse_grid, print_grid)
}

fn parse_grid(p: &mut dyn ParamParser<'_>) -> ParseResult<Vec<Param>> {
    p.expect(b'<')?;
    let (shape, element) = (p.dimensions()?, p.ty()?);
    p.expect(b'>')?;
    Ok(Grid::pack(&shape, element))
}

fn print_grid(p: &mut dyn ParamPrinter<'_>, grid: Grid<'_>) {
    p.text("<");
    p.dimensions(grid.shape());
    p.ty(grid.element());
    p.text(">");
}

define_attr! {
    struct File("z.file") {
        name: Ident,
        folder: Ident,
    }
    .format("`<` $name `in` $folder `>`")
    .alias("file")
}

define_attr! {
    struct Node("z.node") {
        id as "recId": Option<Attr> => recursion_id(),
        is_stub as "isRecSelf": bool => default(false).marks_self_reference(),
        file: Option<Attr> => attr(File::constraint()),
        flags: u64 => cases(EnumDef::new("flags", [("None", 0), ("A", 1), ("B", 2)]).flags("|")).default(0),
        parts: Vec<Attr> => default_empty(),
        line: Option<u32>,
    }
    .format("`<` struct(params) `>`")
    .alias("node")
}

define_attr! {
    struct Scaled("z.scaled") {
        factor: i64,
        ty: Type => own_type(),
    }
    .format("custom<Percent>($factor)")
    .directive(
        "Percent",
        |p, values| {
            values[0] = p.integer()?.into();
            p.expect(b'%')
        },
        |p, values| p.text(&format!("{}%", values[0].ints()[0])),
    )
}

fn context() -> Context {
    let dialect = Dialect::new("z")
        .type_defs([Pointer::definition(), Array::definition(), Record::definition(), Grid::definition()])
        .attr_defs([File::definition(), Node::definition(), Scaled::definition()]);
    let ctx = Context::new();
    ctx.register(dialect).unwrap();
    assert_eq!(ctx.definition_problems("z"), [""; 0]);
    ctx
}

fn respelled(text: &str) -> String {
    let ctx = context();
    ctx.parse_attr(text).map_or_else(|error| error.message().into(), |attr| ctx.attr_to_string(attr))
}

fn reprinted(text: &str) -> String {
    let (body, mut out) = (try_parse_with(&context(), text, &InOrder).unwrap(), Vec::new());
    isopass_ir::text::write(&body, None, &PrintOptions::default(), &InOrder, &mut out).unwrap();
    String::from_utf8(out).unwrap()
}

#[test]
fn each_spelling_gives_the_canonical_one() {
    for (text, canonical) in [
        ("!z.ptr<0>", "!z.ptr"),
        ("!z<ptr<0x3>>", "!z.ptr<3>"),
        ("[!z.ptr, vector<2x!z.ptr>]", "[!z.ptr, vector<2x!z.ptr>]"),
        ("!z.array< 2 x !z.array<3 x ptr<1> > >", "!z.array<2 x array<3 x ptr<1>>>"),
        ("!z.array<18446744073709551615 x i8>", "!z.array<18446744073709551615 x i8>"),
        ("!z.grid<2 x ?x!z.ptr>", "!z.grid<2x?x!z.ptr>"),
        ("#z.node<line = 0, flags = None, isRecSelf = false>", "#z.node<line = 0>"),
        (
            r#"#z.node<flags = "B|A", file = #z.file<"a" in "b">>"#,
            r#"#z.node<file = <"a" in "b">, flags = "A|B">"#,
        ),
        ("#z.node<line = 1, parts = @f, unit>", "#z.node<parts = @f, unit, line = 1>"),
        ("#z.node<>", "#z.node<>"),
        ("#z<scaled -5 %> : f32", "#z<scaled -5%> : f32"),
    ] {
        assert_eq!((respelled(text), respelled(canonical)), (canonical.into(), canonical.into()));
    }
}

#[test]
fn wrong_text_gets_a_reason() {
    for (text, message) in [
        ("!z.array", "!z.array lacks its parameters"),
        ("!z.array<2 x none>", "an array holds values"),
        ("!z.array<2 x float>", "the dialect 'z' has no type 'float'"),
        ("!z.ptr<4294967296>", "'space' in !z.ptr must be an integer from 0 to 4294967295"),
        ("memref<!z.ptr>", "'!z.ptr' cannot be the element type of a memref"),
        ("#z.node<line = 1, line = 2>", "the parameter 'line' is given twice"),
        ("#z.node<column = 1>", "#z.node has no parameter 'column'"),
        ("#z.node<file = #z.node<>>", "'file' in #z.node must be a #z.file"),
        (r#"!z.record<"n">"#, r#"the !z.record named "n" may lack its body only inside that body"#),
        (
            r#"[!z.record<"n", ()>, !z.record<"n", (i1)>]"#,
            r#"the !z.record named "n" already has another body"#,
        ),
    ] {
        assert_eq!(respelled(text), message);
    }
}

#[test]
fn a_named_type_holds_itself() {
    let ctx = context();
    let tree = Record::get(&ctx, ctx.ident("tree"), None);
    let forest = Record::get(&ctx, ctx.ident("forest"), Some(&[Array::get(&ctx, 2, tree)]));
    assert_eq!(Record::get(&ctx, ctx.ident("tree"), Some(&[Type::I32, forest])), tree);
    assert_eq!(Record::of(&ctx, tree).unwrap().fields(), Some(&[Type::I32, forest][..]));

    let text = r#"!z.record<"forest", (array<2 x record<"tree", (i32, record<"forest">)>>)>"#;
    assert_eq!(ctx.type_to_string(forest), text);
    assert_eq!(ctx.parse_type(text), Ok(forest));
    assert_eq!(respelled(text), text);

    let mut visited = Vec::new();
    ctx.walk_parts(tree, |part| {
        visited.push(part);
        Descend::Into
    });
    assert_eq!(visited, [tree, Type::I32, forest, Array::get(&ctx, 2, tree)].map(TypeOrAttr::Type));
}

#[test]
fn aliases_are_defined_before_their_uses() {
    let printed = reprinted(
        r#"#stub = #z.node<recId = distinct[7]<>, isRecSelf = true>
        "t.a"() {a = #z.node<recId = distinct[7]<>, parts = #stub, #z.node<file = <"a" in "b">>>}
          : () -> !z.record<"long a", (record<"long b", (record<"long a">)>)>"#,
    );
    let expected = r#"#file = #z.file<"a" in "b">
#node = #z.node<recId = distinct[0]<>, isRecSelf = true>
!rec = !z.record<"long b", (record<"long a", (record<"long b">)>)>
#node1 = #z.node<file = #file>
!rec1 = !z.record<"long a", (!rec)>
#node2 = #z.node<recId = distinct[0]<>, parts = #node, #node1>
module {
  %0 = "t.a"() {a = #node2} : () -> !rec1
}
"#;
    assert_eq!(printed, expected);
    assert_eq!(reprinted(expected), expected);
}

#[test]
fn a_long_chain_of_shared_attributes_is_not_expanded() {
    let mut text = String::from("#node = #z.node<>\n#node1 = #z.node<parts = #node, #node>\n");
    text.extend((1..6000).map(|n| format!("#node{} = #z.node<parts = #node{n}, #node{n}>\n", n + 1)));
    text += "module attributes {t.a = #node6000} {\n}\n";
    assert!(reprinted(&text) == text);
}

#[test]
fn a_stub_stands_for_the_attribute_with_its_id() {
    let ctx = context();
    let id = Some(ctx.distinct_attr(Attr::UNIT));
    let stub = Node::get(&ctx, id, true, None, 0, &[], None);
    let whole = Node::get(&ctx, id, false, None, 0, &[stub], None);
    assert_eq!(ctx.resolve_self_reference(ctx.array_attr(&[stub, whole]), stub), Some(whole));
}

#[test]
fn parts_are_replaced_and_checked() {
    let ctx = context();
    let text = r#"#z.node<parts = !z.array<2 x index>, loc(fused<index>["a":1:2, "b"])>"#;
    let attr = ctx.parse_attr(text).unwrap();
    let index_as = |new| Replacer::new(&ctx).types(move |ty| (ty == Type::INDEX).then_some(new)).attr(attr);
    assert_eq!(ctx.attr_to_string(index_as(Type::I64).unwrap()), text.replace("index", "i64"));
    assert_eq!(index_as(Type::NONE), Err("an array holds values".into()));
}

#[test]
fn an_interface_is_attached_after_registration() {
    struct Size(fn(&Context, Type) -> Option<u64>);
    interface!(Size);

    let ctx = context();
    let size = Size(|ctx, ty| Array::of(ctx, ty).map(Array::len));
    assert!(Array::KEY.definition(&ctx).unwrap().interfaces().attach(size));
    let array = Array::get(&ctx, 5, Type::I8);
    assert_eq!(ctx.type_interface::<Size>(array).and_then(|size| size.0(&ctx, array)), Some(5));
    assert!(ctx.type_interface::<Size>(Pointer::get(&ctx, 0)).is_none());
}

#[test]
fn faulty_definitions_are_reported() {
    let ctx = context();
    let again = ctx.register(Dialect::new("z").type_def(Pointer::definition()));
    assert_eq!(again.unwrap_err().to_string(), "the type 'z.ptr' is registered already");
    ctx.register(Dialect::new("z").type_def(TypeDef::new("z.odd").format("`<` $what `>`"))).unwrap();
    assert_eq!(ctx.definition_problems("z"), ["z.odd: its format names 'what', which is not a parameter"]);
}

#[test]
fn each_file_may_give_a_name_its_own_body() {
    let ctx = context();
    let op = |field: &str| format!("\"t.a\"() : () -> !z.record<\"n\", ({field}, record<\"n\">)>\n");
    for field in ["i1", "i8", "i1"] {
        assert!(text_of(&try_parse_with(&ctx, &op(field), &InOrder).unwrap()).contains(&op(field)));
    }
    // The context knows the second body, yet that is the one to blame.
    let error = try_parse_with(&ctx, &(op("i8") + &op("i1")), &InOrder).unwrap_err();
    assert_eq!(ctx.file_positions(error.loc()).next().unwrap().line, 2);
}

#[test]
fn symbols_are_found_in_parameters_and_in_text() {
    let text = r#""t.a"() ({ ^bb0(%a: !my.ref<@argument>): "t.b"() : () -> () })
        {a = #z.node<parts = @param>, b = #my.attr<@text::@inner, @class::field>} : () -> tensor<!my.ref<@result>>"#;
    let body = try_parse_with(&context(), text, &InOrder).unwrap();
    let mut found = Vec::new();
    body.symbol_references(find(&body, "a"), |symbol| found.push(body.ctx().attr_to_string(symbol)));
    assert_eq!(found, ["@result", "@argument", "@param", "@text::@inner", "@inner", "@class"]);
}
