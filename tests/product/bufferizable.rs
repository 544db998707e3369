//! An embedder's ops take part in bufferization through its interface.

use isopass::lowering::bufferize::{Behavior, BufferRewriter, Bufferizable, Rewritten};
use isopass::prelude::*;

ops! {
    /// Sorts a tensor, or a buffer in place.
    op Sort = "list.sort" {
        operand list: TypeConstraint::ANY;
        optional_result sorted: TypeConstraint::ANY;
        .format("$list attr-dict `:` functional-type(operands, results)")
        .extension(Bufferizable { describe, rewrite: Some(sort_in_place) })
    }
}

fn describe(_: &Body, _: Op, behavior: &mut Behavior) {
    behavior.updates(Sort::LIST, 0);
}

fn sort_in_place(rewriter: &mut BufferRewriter<'_>, op: Op) -> Rewritten {
    let buffer = Sort::new(rewriter, op).list();
    Sort::build(rewriter, buffer).finish();
    Ok([buffer].into_iter().collect())
}

fn bufferized(returned: &str) -> String {
    let text = format!(
        "func.func @f(%list: tensor<4xi8>) -> (tensor<4xi8>, tensor<4xi8>) {{
           %sorted = list.sort %list : (tensor<4xi8>) -> tensor<4xi8>
           return %sorted, {returned} : tensor<4xi8>, tensor<4xi8>
         }}"
    );
    let compiler = Compiler::new().with_dialect(Dialect::new("list").op(Sort::definition())).unwrap();
    compiler.compile(&*text, "builtin.module(one-shot-bufferize{bufferize-function-boundaries})").unwrap().ir
}

#[test]
fn an_op_works_in_the_buffer_of_a_tensor_that_is_dead() {
    let ir = bufferized("%sorted");
    assert!(ir.contains("list.sort %arg0") && !ir.contains("memref.alloc"), "{ir}");
}

#[test]
fn an_op_works_in_a_copy_of_a_tensor_that_is_read_later() {
    let ir = bufferized("%list");
    assert!(ir.contains("memref.copy %arg0, %alloc") && ir.contains("list.sort %alloc"), "{ir}");
}
