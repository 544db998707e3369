//! What listeners hear, and when.

use std::sync::{Arc, Mutex};

use isopass_ir::{BodyId, InsertPoint, Listener, Mapping, OpEventRecord, Scope};

use super::*;

#[derive(Default)]
struct Log(Mutex<Vec<String>>);

impl Log {
    fn on(body: &mut Body, op: Op, scope: Scope) -> Arc<Self> {
        let log = Arc::new(Self::default());
        body.listen(op, scope, log.clone());
        log
    }

    fn note(&self, event: &str, body: &Body, op: Op) {
        self.0.lock().unwrap().push(format!("{event} {}", short_name(body, op)));
    }

    fn take(&self) -> String {
        std::mem::take(&mut *self.0.lock().unwrap()).join(", ")
    }
}

impl Listener for Log {
    fn inserted(&self, body: &Body, op: Op, from: Option<(BodyId, Block)>, to: Block) {
        assert_eq!(body.block_of(op), Some(to));
        self.note(
            from.map_or("new", |(source, _)| if source == body.id() { "moved" } else { "arrived" }),
            body,
            op,
        );
    }

    fn removed(&self, body: &Body, op: Op) {
        assert!(body.block_of(op).is_some());
        self.note("removed", body, op);
    }

    fn destroyed(&self, body: &Body, op: Op) {
        self.note("destroyed", body, op);
    }

    fn modified(&self, body: &Body, op: Op) {
        self.note("modified", body, op);
    }

    fn replaced(&self, body: &Body, op: Op, _: &[Value]) {
        assert!(body.has_used_result(op));
        self.note("replaced", body, op);
    }

    fn recorded(&self, record: &OpEventRecord) {
        self.0.lock().unwrap().push(format!(
            "{:?}{}",
            record.event,
            record.symbol.map_or("", |_| " in a symbol")
        ));
    }
}

const NEST: &str = r#"
    %a = "t.a"() : () -> i32
    %b = "t.b"() : () -> i32
    "t.outer"() ({ "t.inner"(%a) : (i32) -> () }) : () -> ()
    module @one { "t.x"() : () -> () }
    module @two { "t.y"() : () -> () }
"#;

#[test]
fn one_op_is_followed_from_creation_to_erasure() {
    let mut body = parse(NEST);
    let op = make(&mut body, "op", &[]);
    let log = Log::on(&mut body, op, Scope::Op);
    body.insert(op, InsertPoint::Start(top_block(&body))).unwrap();
    body.take(op).unwrap();
    body.insert(op, InsertPoint::After(find(&body, "inner"))).unwrap();
    body.set_type(body.result(op, 0), Type::I1);
    let copy = body.clone_op(op, &mut Mapping::new());
    body.erase(copy).unwrap();
    body.erase(op).unwrap();
    assert_eq!(log.take(), "new op, removed op, moved op, modified op, removed op, destroyed op");
    assert_eq!(Arc::strong_count(&log), 1);
}

#[test]
fn a_subtree_listener_hears_of_a_replacement_before_the_uses_move() {
    let mut body = parse(NEST);
    let root = body.root();
    let log = Log::on(&mut body, root, Scope::Subtree);
    body.replace(find(&body, "a"), &[body.result(find(&body, "b"), 0)]).unwrap();
    assert_eq!(log.take(), "replaced a, modified inner, removed a, destroyed a");
    body.erase(find(&body, "outer")).unwrap();
    body.erase(body.nested_ops(root)[0]).unwrap();
    assert_eq!(
        log.take(),
        "removed outer, destroyed inner, destroyed outer, removed module, destroyed x, destroyed module"
    );
}

#[test]
fn dropping_a_body_destroys_each_op_once() {
    let mut body = parse(NEST);
    let (inner, one) = (find(&body, "inner"), body.nested_ops(body.root())[0]);
    let log = Log::on(&mut body, inner, Scope::Op);
    let nested = body.nested_mut(one).unwrap();
    nested.listen(find(nested, "x"), Scope::Op, log.clone());
    drop(body);
    assert_eq!(log.take(), "destroyed inner, destroyed x");
}

#[test]
fn a_fan_out_is_told_at_the_join_in_ir_order() {
    let mut body = parse(NEST);
    let (root, stubs) = (body.root(), body.nested_ops(body.root()));
    let (outer, inner) =
        (Log::on(&mut body, root, Scope::Subtree), Log::on(&mut body, stubs[1], Scope::Subtree));
    let Ok([one, two]) = <[_; 2]>::try_from(body.nested_many_mut(&stubs)) else { panic!() };
    two.erase(find(two, "y")).unwrap();
    one.set_attr(find(one, "x"), "flag", Some(isopass_ir::Attr::UNIT));
    assert_eq!((outer.take().as_str(), inner.take().as_str()), ("", "removed y, destroyed y"));
    body.join_nested();
    assert_eq!(outer.take(), "Modified in a symbol, Removed in a symbol, Destroyed in a symbol");
    let one = body.nested_mut(stubs[0]).unwrap();
    one.erase(find(one, "x")).unwrap();
    assert_eq!(outer.take(), "removed x, destroyed x");
}

#[test]
fn a_listener_follows_its_op_to_another_body() {
    let mut body = parse(NEST);
    let stubs = body.nested_ops(body.root());
    let Ok([one, two]) = <[_; 2]>::try_from(body.nested_many_mut(&stubs)) else { panic!() };
    let x = find(one, "x");
    let log = Log::on(one, x, Scope::Op);
    let moved = two.transfer_op(one, x, &mut Mapping::new()).unwrap();
    two.insert(moved, InsertPoint::Start(top_block(two))).unwrap();
    two.erase(moved).unwrap();
    assert_eq!(log.take(), "removed x, arrived x, removed x, destroyed x");
}
