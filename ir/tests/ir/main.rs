//! The IR's public API, used as an embedder would.

mod blocks;
mod bodies;
mod declarations;
mod dominance;
mod edits;
mod formats;
mod layers;
mod limits;
mod listeners;
mod reading;
mod structured;

use isopass_ir::text::{PrintOptions, ReadOptions};
use isopass_ir::{
    Block, Body, Context, Diagnostic, FanOut, InOrder, Loc, Op, OpSpec, Type, Value, WalkOrder,
};
use proptest::test_runner::{Config, RngSeed};

fn try_parse_with(ctx: &Context, text: &str, fan_out: &dyn FanOut) -> Result<Body, Diagnostic> {
    let mut options = ReadOptions::default();
    options.allow_unregistered = true;
    isopass_ir::text::read(ctx, text.as_bytes(), &options, fan_out).map(|parsed| parsed.body)
}

fn parse(text: &str) -> Body {
    try_parse_with(&Context::new(), text, &InOrder).unwrap()
}

fn text_of(body: &Body) -> String {
    body.op_to_string(body.root(), &PrintOptions::default())
}

/// The op named `t.NAME`.
fn find(body: &Body, name: &str) -> Op {
    body.walk(body.root(), WalkOrder::Pre).find(|&op| body.op_name(op) == format!("t.{name}")).unwrap()
}

/// A detached op named `t.NAME`, with one result.
fn make(body: &mut Body, name: &str, operands: &[Value]) -> Op {
    let mut spec = OpSpec::new(body.ctx().op_name(format!("t.{name}")), Loc::UNKNOWN);
    spec.operands.extend_from_slice(operands);
    spec.results.push(Type::I32);
    body.create(&spec)
}

fn inner_block(body: &Body, op: Op) -> Block {
    body.entry_block(body.region(op, 0)).unwrap()
}

fn top_block(body: &Body) -> Block {
    inner_block(body, body.root())
}

fn short_name(body: &Body, op: Op) -> &str {
    body.op_name(op).split_once('.').unwrap().1
}

fn names(body: &Body, ops: impl Iterator<Item = Op>) -> String {
    ops.map(|op| short_name(body, op)).collect::<Vec<_>>().join(" ")
}

fn seeded(cases: u32) -> Config {
    Config { cases, rng_seed: RngSeed::Fixed(7), failure_persistence: None, ..Config::default() }
}
