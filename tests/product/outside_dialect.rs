//! A dialect that is defined through the facade alone. `.ci/outside` also builds this file in a crate of its own.

use isopass::dialects::scf::For;
use isopass::ir::def::OpDirective;
use isopass::ir::{Ident, TypeKind, define_type, interface};
use isopass::prelude::*;

define_type! {
    /// A record with a name, whose fields may hold the record itself.
    struct Node("graph.node") {
        name: Ident => names_type(),
        fields: Option<Vec<Type>>,
    }
    .format("`<` $name (`:` $fields^)? `>`")
}

ops! {
    /// Counts the edges in a tensor, which is a value, or in a memref, which it has to read.
    op Count = "graph.count" {
        operand edges: TypeConstraint::ANY;
        prop depth as i64: AttrConstraint::I64;
        result count: TypeConstraint::INDEX;
        .effects_by(|this, report| {
            if matches!(this.ctx().type_kind(this.type_of(this.edges())), TypeKind::MemRef { .. }) {
                report(Effect::on(this.edges(), Effects::READ));
            }
        })
        .format("$edges custom<Stars>($depth) attr-dict `:` type($edges)")
        .verify(|this| this.require((1..=8).contains(&this.depth()), "needs from 1 to 8 stars"))
        .extension(Cost(|body, op| Count::new(body, op).depth() as u64))
    }
}

/// How long an op takes.
struct Cost(fn(&Body, Op) -> u64);
interface!(Cost);

fn cost_of(body: &Body, op: Op) -> u64 {
    body.info(op).interface::<Cost>().map_or(0, |cost| cost.0(body, op))
}

fn cost_inside(body: &Body, op: Op) -> u64 {
    body.children(op).map(|inner| cost_of(body, inner)).sum()
}

/// A number as that many stars.
fn stars() -> OpDirective {
    OpDirective::new(
        "Stars",
        |p, _, [number]| {
            let mut count = 0;
            while p.eat(b'*') {
                count += 1;
            }
            number.attr = Some(p.ctx().i64_attr(Type::I64, count));
            Ok(())
        },
        |p, op, [number]| {
            let count = number.attr.and_then(|attr| op.ctx().as_i64(attr)).unwrap();
            p.text(&"*".repeat(count as usize));
        },
    )
}

fn compiler() -> Compiler {
    let graph =
        Dialect::new("graph").type_def(Node::definition()).op(Count::definition()).directives([stars()]);
    let price = PassDef::from_fn("price", "Notes what each function costs", |cx| {
        let (function, body) = (cx.anchor(), cx.body_mut());
        let cost = body.ctx().i64_attr(Type::I64, cost_inside(body, function) as i64);
        body.set_attr(function, "graph.cost", Some(cost));
        Ok(())
    });
    let compiler = Compiler::new().with_dialect(graph).unwrap().with_pass(price);
    assert_eq!(compiler.context().definition_problems("graph"), [""; 0]);
    compiler
}

#[test]
fn a_type_holds_itself() {
    let compiler = compiler();
    let (ctx, text) = (compiler.context(), r#"!graph.node<"list" : i32, !graph.node<"list">>"#);
    let list = ctx.parse_type(text).unwrap();
    assert_eq!(Node::of(ctx, list).unwrap().fields(), Some(&[Type::I32, list][..]));
    assert_eq!(ctx.type_to_string(list), text);
}

#[test]
fn a_directive_reads_and_prints_its_part() {
    let compile = |stars: &str| {
        let text =
            format!("func.func @f(%t: tensor<4xi8>) {{ graph.count %t {stars} : tensor<4xi8> return }}");
        compiler().compile(&*text, "builtin.module()")
    };
    assert!(compile("* * *").unwrap().ir.contains("graph.count %arg0 *** : tensor<4xi8>"));
    assert!(compile("").unwrap_err().to_string().contains("needs from 1 to 8 stars"));
}

#[test]
fn effects_depend_on_the_operand() {
    let counts_after_cse = |container: &str| {
        let text = format!(
            "func.func @f(%edges: {container}, %other: memref<i8>, %x: i8) -> (index, index) {{
              %before = graph.count %edges * : {container}
              memref.store %x, %other[] : memref<i8>
              %after = graph.count %edges * : {container}
              return %before, %after : index, index
            }}"
        );
        compiler().compile(&*text, "builtin.module(cse)").unwrap().ir.matches("graph.count").count()
    };
    assert_eq!([counts_after_cse("tensor<4xi8>"), counts_after_cse("memref<4xi8>")], [1, 2]);
}

#[test]
fn an_interface_is_attached_to_a_built_in_op() {
    let text = "func.func @f(%edges: tensor<4xi8>) {
      %two = arith.constant 2 : index
      %twelve = arith.constant 12 : index
      scf.for %i = %two to %twelve step %two {
        graph.count %edges *** : tensor<4xi8>
      }
      graph.count %edges * : tensor<4xi8>
      return
    }";
    let compiler = compiler();
    let priced = || compiler.compile(text, "builtin.module(func.func(price))").unwrap().ir;
    assert!(priced().contains("graph.cost = 1 "));

    let of_loop = || Cost(|body, op| For::new(body, op).trip_count().unwrap() * cost_inside(body, op));
    compiler.context().attach_interface(For::KEY, of_loop()).unwrap();
    assert!(priced().contains("graph.cost = 16 "));
    assert!(compiler.context().attach_interface(For::KEY, of_loop()).is_err());
}
