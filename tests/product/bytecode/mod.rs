//! Bytecode keeps all that text does, in every version and at any thread count.

mod crafted;
mod peer;

use std::fmt::Write;
use std::num::NonZeroUsize;

use isopass::bytecode::{self, NEWEST_VERSION, WriteError, WriteOptions};
use isopass::ir::text::{self, Blob, Parsed, PrintOptions, ReadOptions, Resource, ResourceSection};
use isopass::ir::{Body, Context, InOrder, Loc, Op, Type, WalkOrder};
use isopass::runtime::Runtime;
use isopass::{Compiler, Input};

/// A little of every table, and of each way to store an op.
pub(crate) const SAMPLER: &str = include_str!("sampler.mlir");

fn read_options() -> ReadOptions {
    let mut options = ReadOptions::default();
    options.allow_unregistered = true;
    options
}

pub(crate) fn parse(ctx: &Context, source: &str) -> Parsed {
    text::read(ctx, source.as_bytes(), &read_options(), &InOrder).unwrap()
}

pub(crate) fn write(parsed: &Parsed, version: u64) -> Result<Vec<u8>, WriteError> {
    let (mut options, mut bytes) = (WriteOptions::default(), Vec::new());
    options.version = version;
    bytecode::write(&parsed.body, Some(&parsed.resources), &options, &InOrder, &mut bytes).map(|()| bytes)
}

pub(crate) fn read(ctx: &Context, bytes: &[u8]) -> Result<Parsed, String> {
    bytecode::read(ctx, bytes, &read_options(), &InOrder).map_err(|error| error.message().to_owned())
}

/// With locations, and with the users of each value in the order of its list.
pub(crate) fn print(parsed: &Parsed, value_users: bool) -> String {
    let (mut options, mut out) = (PrintOptions::default(), Vec::new());
    (options.generic, options.debug_info, options.value_users) = (true, true, value_users);
    text::write(&parsed.body, Some(&parsed.resources), &options, &InOrder, &mut out).unwrap();
    String::from_utf8_lossy(&out).into_owned()
}

fn ops_named<'b>(body: &'b Body, name: &'b str) -> impl Iterator<Item = Op> {
    body.walk(body.root(), WalkOrder::Pre).filter(move |&op| body.op_name(op) == name)
}

#[test]
fn every_version_keeps_the_ir() {
    let parsed = parse(&isopass::context(), SAMPLER);
    parsed.body.verify(parsed.body.root()).unwrap();
    for version in 0..=NEWEST_VERSION {
        let again = read(&isopass::context(), &write(&parsed, version).unwrap()).unwrap();
        let keeps_use_orders = version >= 3;
        assert_eq!(print(&again, keeps_use_orders), print(&parsed, keeps_use_orders), "version {version}");
        let has_bodies = |parsed: &Parsed| parsed.body.nested_ops(parsed.body.root()).len();
        assert_eq!(has_bodies(&again), has_bodies(&parsed), "version {version}");
    }
}

#[test]
fn the_cases_of_the_file_tests_come_back_the_same() {
    let ctx = isopass::context();
    for seed in &crate::fuzz::valid_cases(&ctx) {
        // Such properties are stored among the other attributes, where a reader that knows the op finds them.
        let original = print(seed, true);
        let is_foreign = |line: &str| ["\"gpu.", "\"omp."].iter().any(|dialect| line.contains(dialect));
        let moves_properties = original.lines().any(|line| is_foreign(line) && line.contains("<{"));
        let again =
            read(&ctx, &write(seed, NEWEST_VERSION).unwrap()).unwrap_or_else(|it| panic!("{it}\n{original}"));
        assert!(moves_properties || print(&again, true) == original, "{original}\n{}", print(&again, true));
    }
}

#[test]
fn the_bytes_are_the_same_at_any_thread_count() {
    let mut source = String::new();
    for function in 0..40 {
        writeln!(source, "func.func @f{function}(%v0: i32) -> i32 {{").unwrap();
        for op in 0..500 {
            writeln!(source, "%v{} = arith.addi %v{op}, %v0 {{n = {}}} : i32", op + 1, op * function % 97)
                .unwrap();
        }
        writeln!(source, "return %v500 : i32\n}}").unwrap();
    }
    let [one, four] = [1, 4].map(|threads| {
        let compiler =
            Compiler::new().with_runtime(Runtime::with_threads(NonZeroUsize::new(threads).unwrap()));
        let to_bytecode = |input: Input<'_>| {
            compiler
                .compile(input.written_as_bytecode(WriteOptions::default()), "builtin.module()")
                .unwrap()
                .bytecode
        };
        let bytes = to_bytecode(Input::new("-", &source));
        assert_eq!(to_bytecode(Input::from_bytes("-", &bytes)), bytes);
        bytes
    });
    assert_eq!(one, four);
}

#[test]
fn properties_of_unknown_ops_survive() {
    let ctx = isopass::context();
    let parsed = parse(&ctx, r#""t.a"() <{p = 1}> {q} : () -> ()  "t.b"() <7> : () -> ()"#);
    assert_eq!(print(&read(&ctx, &write(&parsed, 6).unwrap()).unwrap(), false), print(&parsed, false));
    assert!(write(&parsed, 4).unwrap_err().to_string().contains("no dictionary"));
}

#[test]
fn distinct_attributes_inside_text_keep_their_identity() {
    let source = r#"
        #domain = #llvm.alias_scope_domain<id = distinct[0]<>>
        #other = #llvm.alias_scope_domain<id = distinct[1]<>>
        "t.op"() {a = #llvm.alias_scope<id = distinct[2]<>, domain = #domain>, b = #domain, c = #other,
                  d = distinct[0]<>} : () -> ()"#;
    let parsed = parse(&isopass::context(), source);
    assert_eq!(
        print(&read(&isopass::context(), &write(&parsed, 6).unwrap()).unwrap(), false),
        print(&parsed, false)
    );
}

#[test]
fn a_struct_may_have_another_body_than_in_an_earlier_file() {
    let file = |body| format!(r#""t.op"() : () -> !llvm.struct<"s", ({body})>"#);
    let (ctx, second) = (isopass::context(), parse(&isopass::context(), &file("f32")));
    parse(&ctx, &file("i8"));
    assert_eq!(print(&read(&ctx, &write(&second, 6).unwrap()).unwrap(), false), print(&second, false));
}

#[test]
fn keyword_arguments_survive() {
    let ctx = isopass::context();
    let mut parsed = parse(&ctx, r#""t.op"() ({ "t.use"() : () -> () }) : () -> ()"#);
    let body = &mut parsed.body;
    let user = ops_named(body, "t.use").next().unwrap();
    let value = body.add_keyword_arg(body.block_of(user).unwrap(), "k", Type::I8, Loc::UNKNOWN).unwrap();
    body.set_operands(user, &[value]);
    let again = read(&ctx, &write(&parsed, 6).unwrap()).unwrap().body;
    let user = ops_named(&again, "t.use").next().unwrap();
    assert_eq!(again.keyword_arg(again.block_of(user).unwrap(), "k"), Ok(again.operand(user, 0)));
}

#[test]
fn a_large_blob_stays_in_the_input_and_keeps_its_alignment() {
    let ctx = isopass::context();
    let mut parsed = parse(&ctx, r#""t.op"() {w = dense_resource<w> : tensor<5000xi8>} : () -> ()"#);
    let weights =
        Resource::Blob { alignment: 256, data: (0..5000).map(|n| n as u8).collect::<Vec<_>>().into() };
    parsed.resources.insert(ResourceSection::Dialect, "builtin", "w", weights.clone());
    let (file, mut options) = (Blob::from(write(&parsed, 6).unwrap()), read_options());
    options.source = Some(file.clone());
    let again = bytecode::read(&ctx, &file, &options, &InOrder).unwrap();
    let found = again.resources.get(ResourceSection::Dialect, "builtin", "w").unwrap();
    assert_eq!(found, &weights);
    let Resource::Blob { data, .. } = found else { unreachable!() };
    assert!(file.as_ptr_range().contains(&data.as_ptr()));
    assert_eq!((data.as_ptr().addr() - file.as_ptr().addr()) % 256, 0);
}

#[test]
fn ir_that_cannot_be_stored_is_refused() {
    let ctx = isopass::context();
    let mut parsed =
        parse(&ctx, r#"%a = arith.constant 1 : i8  "t.r"() ({ %b = "t.def"() : () -> i8 }) : () -> ()"#);
    assert!(write(&parsed, 7).unwrap_err().to_string().contains("the newest version"));
    let [constant, holder, definition] =
        ["arith.constant", "t.r", "t.def"].map(|name| ops_named(&parsed.body, name).next().unwrap());
    parsed.body.set_attr(constant, "value", None);
    assert!(write(&parsed, 6).unwrap_err().to_string().contains("its 'value' is missing"));
    parsed.body.set_operands(holder, &[parsed.body.result(definition, 0)]);
    assert!(write(&parsed, 6).unwrap_err().to_string().contains("no region around it"));
}

#[test]
fn a_file_that_is_cut_short_anywhere_gets_an_error_with_an_offset() {
    let ctx = isopass::context();
    let bytes = write(&parse(&ctx, SAMPLER), 6).unwrap();
    for length in 4..bytes.len() {
        let error = read(&ctx, &bytes[..length]).map(drop).expect_err(&length.to_string());
        assert!(error.starts_with("at byte "), "{error}");
    }
}
