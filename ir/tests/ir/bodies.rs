//! Nested bodies: copying, moving, counting and rolling back.

use isopass_ir::{EditError, InsertPoint, Mapping};

use super::*;

const TWO: &str = r#"
    module @one {
      %a = "t.a"(%b) : (i32) -> i32
      %b = "t.b"() ({
      ^entry(%x: i32):
        "t.use"(%x, %a)[^exit] : (i32, i32) -> ()
      ^exit:
        "t.end"() : () -> ()
      }) : () -> i32
    }
    module @two {
      %c = "t.c"() : () -> i32
    }
"#;

#[test]
fn a_stub_shows_the_attributes_of_its_nested_root() {
    let mut body = parse(TWO);
    let one = body.nested_ops(body.root())[0];
    let name = body.ctx().string_attr("renamed");
    body.set_attr(one, "sym_name", Some(name));
    let nested = body.nested(one).unwrap();
    assert_eq!((body.regions(one).len(), nested.attr(nested.root(), "sym_name")), (0, Some(name)));
}

#[test]
fn a_copy_maps_what_is_inside_and_needs_what_is_outside() {
    let mut body = parse(TWO);
    let stubs = body.nested_ops(body.root());
    let Ok([one, two]) = <[_; 2]>::try_from(body.nested_many_mut(&stubs)) else { panic!() };
    let (b, mut mapping) = (find(one, "b"), Mapping::new());
    assert_eq!(two.import_op(one, b, &mut mapping), Err(EditError::OutsideUse));
    mapping.map_value(one.result(find(one, "a"), 0), two.result(find(two, "c"), 0));
    assert_eq!(two.transfer_op(one, b, &mut mapping), Err(EditError::ValueInUse));
    let copy = two.import_op(one, b, &mut mapping).unwrap();
    two.insert(copy, InsertPoint::End(top_block(two))).unwrap();
    assert!(text_of(two).contains(r#""t.use"(%arg0, %0)[^bb1]"#), "{}", text_of(two));
    assert_eq!(body.verify(body.root()), Ok(()));
}

#[test]
fn the_counters_follow_nested_bodies_in_and_out() {
    let mut body = parse(TWO);
    let (one, start) = (body.nested_ops(body.root())[0], body.changes());
    assert_eq!(body.op_count(), 7);
    let copy = body.clone_op(one, &mut Mapping::new());
    body.erase(one).unwrap();
    body.insert(copy, InsertPoint::Start(top_block(&body))).unwrap();
    let changes = body.changes().since(start);
    assert_eq!((changes.added, changes.erased, body.op_count()), (5, 5, 7));
    assert_eq!(text_of(&body), text_of(&parse(TWO)));
}

#[test]
fn a_rollback_revives_old_handles_and_never_reissues_later_ones() {
    let mut body = parse(r#"%a = "t.a"() : () -> i32"#);
    let (a, before, snapshot) = (find(&body, "a"), text_of(&body), body.snapshot());
    body.erase(a).unwrap();
    let later = [make(&mut body, "x", &[]), make(&mut body, "y", &[])];
    let edits = body.changes();
    body.restore(snapshot);
    assert_eq!((text_of(&body), body.op_name(a)), (before, "t.a"));
    assert_ne!(body.changes(), edits);
    body.erase(a).unwrap();
    (0..4).for_each(|_| _ = make(&mut body, "z", &[]));
    assert!(later.iter().all(|&op| !body.has_op(op)));
}

#[test]
fn an_unknown_symbol_gets_a_body_unless_it_uses_outer_values() {
    let body = parse(
        r#"%v = "t.v"() : () -> i32
           "t.closed"() <{sym_name = "a"}> ({ "t.x"() : () -> () }) : () -> ()
           "t.open"() <{sym_name = "b"}> ({ "t.y"(%v) : (i32) -> () }) : () -> ()"#,
    );
    assert_eq!(names(&body, body.nested_ops(body.root()).into_iter()), "closed");
    assert_eq!(body.verify(body.root()), Ok(()));
}

#[test]
fn dissolving_a_body_keeps_the_text_and_brings_its_detached_ops() {
    let mut body = parse(TWO);
    let (before, one) = (text_of(&body), body.nested_ops(body.root())[0]);
    let inner = body.nested_mut(one).unwrap();
    let used = inner.result(find(inner, "a"), 0);
    let loose = make(inner, "loose", &[used]);

    let mut mapping = Mapping::new();
    let one = body.dissolve(one, &mut mapping).unwrap();
    assert!(body.nested(one).is_none());
    assert_eq!(text_of(&body), before);
    let loose = mapping.op(loose).unwrap();
    assert_eq!(body.detached_ops().collect::<Vec<_>>(), [loose]);
    assert_eq!(body.defining_op(body.operand(loose, 0)), Some(find(&body, "a")));
}

#[test]
fn detached_ops_that_use_each_other_move_together() {
    let mut source = parse("");
    let mut target = Body::module(source.ctx(), Loc::UNKNOWN);
    let first = make(&mut source, "first", &[]);
    let value = source.result(first, 0);
    let second = make(&mut source, "second", &[value]);

    let mut mapping = Mapping::new();
    target.transfer_detached(&mut source, &mut mapping).unwrap();
    assert_eq!((source.op_count(), target.op_count()), (0, 2));
    assert_eq!(Some(target.operand(mapping.op(second).unwrap(), 0)), mapping.value(value));
}

#[test]
fn a_module_sees_each_later_edit_of_a_nested_body() {
    let mut body = parse("module @a {\n module @b {\n }\n}\nmodule @c {\n}");
    let (ctx, outer) = (body.ctx().clone(), body.nested_ops(body.root())[0]);
    let (before, ops) = (body.changes(), body.op_count());
    let middle = body.nested_mut(outer).unwrap();
    let inner = middle.nested_ops(middle.root())[0];
    make(middle.nested_mut(inner).unwrap(), "new", &[]);
    assert_eq!((body.op_count(), body.changes().since(before).added), (ops + 1, 1));

    body.set_attr(outer, "sym_name", Some(ctx.string_attr("renamed")));
    body.set_visibility(outer, isopass_ir::Visibility::Private);
    assert_eq!(body.symbol_name(outer), Some(ctx.ident("renamed")));
    assert_eq!(body.visibility(outer), isopass_ir::Visibility::Private);
    assert_eq!(body.changes().since(before).edits, 2);
}
