//! Reading and editing the list, the uses and the arguments of a block.

use isopass_ir::{EditError, InsertPoint, Use};

use super::*;

const CHAIN: &str = r#"
    %a = "t.a"() : () -> i32
    %b = "t.b"(%a) : (i32) -> i32
    "t.c"() ({
      "t.d"(%b) : (i32) -> ()
      "t.e"() : () -> ()
    }) : () -> ()
    "t.f"() : () -> ()
"#;

const BRANCHES: &str = r#"
    "t.owner"() ({
      "t.fork"()[^left, ^left, ^right] : () -> ()
    ^left:
      "t.l"() : () -> ()
    ^right:
      "t.r"() : () -> ()
    }) : () -> ()
"#;

#[test]
fn a_block_knows_its_owners_once_it_is_placed() {
    let mut body = parse(CHAIN);
    let (c, block) = (find(&body, "c"), body.new_block());
    assert_eq!((body.block_op(block), body.block_region(block)), (None, None));
    body.move_block(block, body.region(c, 0), None).unwrap();
    assert_eq!((body.block_op(block), body.block_region(block)), (Some(c), Some(body.region(c, 0))));
}

#[test]
fn edits_keep_the_list_in_both_directions() {
    let mut body = parse(CHAIN);
    let (block, [x, y]) = (top_block(&body), ["x", "y"].map(|name| make(&mut body, name, &[])));
    body.insert(x, InsertPoint::Start(block)).unwrap();
    body.insert(y, InsertPoint::Before(find(&body, "c"))).unwrap();
    assert_eq!(body.erase(y), Ok(Some(find(&body, "c"))));
    assert_eq!(body.erase(find(&body, "f")), Ok(None));
    assert_eq!(names(&body, body.ops(block)), "x a b c");
    assert_eq!(names(&body, body.ops(block).rev()), "c b a x");
    assert!(!body.has_op(y));
    body.clear_block(block).unwrap();
    assert_eq!((body.block_len(block), body.first_op(block), body.op_count()), (0, None, 0));
}

#[test]
fn a_refused_edit_changes_nothing() {
    let mut body = parse(CHAIN);
    let ([a, b, c, d], block) = (["a", "b", "c", "d"].map(|name| find(&body, name)), top_block(&body));
    let before = text_of(&body);
    assert_eq!(body.insert(a, InsertPoint::End(block)), Err(EditError::AlreadyLinked));
    assert_eq!(body.move_op(c, InsertPoint::Before(d)), Err(EditError::InsideItself));
    assert_eq!(body.erase(b), Err(EditError::ValueInUse));
    assert_eq!(body.erase(body.root()), Err(EditError::Root));
    assert_eq!(text_of(&body), before);
}

#[test]
fn each_successor_slot_is_a_use() {
    let mut body = parse(BRANCHES);
    let fork = find(&body, "fork");
    let [left, right] = ["l", "r"].map(|name| body.block_of(find(&body, name)).unwrap());
    assert_eq!(body.block_uses(left).map(|found| found.index).collect::<Vec<_>>(), [1, 0]);
    assert_eq!(
        (body.only_block_use(left), body.only_block_use(right)),
        (None, Some(Use { op: fork, index: 2 }))
    );
    assert_eq!(body.erase_block(right), Err(EditError::BlockInUse));
    body.set_successor(fork, 2, left);
    assert_eq!(body.block_uses(left).count(), 3);
    body.erase_block(right).unwrap();
    body.erase(fork).unwrap();
    assert!(!body.is_block_used(left));
}

#[test]
fn reordering_needs_each_op_once_and_definitions_first() {
    let mut body = parse(CHAIN);
    let ([a, b, c, f], block) = (["a", "b", "c", "f"].map(|name| find(&body, name)), top_block(&body));
    assert_eq!(body.reorder(block, &[a, b, c]), Err(EditError::NotAPermutation));
    assert_eq!(body.reorder(block, &[a, b, c, c]), Err(EditError::NotAPermutation));
    assert_eq!(body.reorder(block, &[a, c, b, f]), Err(EditError::UseBeforeDefinition));
    assert_eq!(names(&body, body.ops(block)), "a b c f");
    body.reorder(block, &[a, f, b, c]).unwrap();
    assert_eq!(names(&body, body.ops(block)), "a f b c");
    assert!(body.is_before(f, b) && !body.is_before(c, f));
}

#[test]
fn erasing_a_positional_argument_renumbers_the_later_ones() {
    let mut body = parse(CHAIN);
    let block = inner_block(&body, find(&body, "c"));
    let args = body.add_args(block, &[Type::I1, Type::I8, Type::F32], Loc::UNKNOWN).to_vec();
    body.set_operand(find(&body, "d"), 0, args[2]);
    assert_eq!(body.arg(block, 3), Err(EditError::OutOfRange));
    assert_eq!(body.erase_args(block, |number| number == 2), Err(EditError::ValueInUse));
    body.erase_args(block, |number| number == 0).unwrap();
    assert_eq!(body.arg_types(block).collect::<Vec<_>>(), [Type::I8, Type::F32]);
    assert_eq!(body.value_def(args[2]), isopass_ir::ValueDef::Argument(block, 1));
}

#[test]
fn keyword_arguments_survive_printing_and_reading() {
    let mut body = parse(CHAIN);
    let block = inner_block(&body, find(&body, "c"));
    for (name, ty) in [("width", Type::I32), ("unused", Type::I1), ("größe 2", Type::F32)] {
        body.add_keyword_arg(block, name, ty, Loc::UNKNOWN).unwrap();
    }
    body.add_arg(block, Type::I8, Loc::UNKNOWN);
    assert_eq!(body.add_keyword_arg(block, "width", Type::I1, Loc::UNKNOWN), Err(EditError::RepeatedKeyword));
    body.set_operand(find(&body, "d"), 0, body.keyword_arg(block, "width").unwrap());
    assert_eq!(body.erase_keyword_arg(block, "width"), Err(EditError::ValueInUse));
    assert_eq!(body.erase_keyword_arg(block, "height"), Err(EditError::UnknownKeyword));
    body.erase_keyword_arg(block, "unused").unwrap();
    assert_eq!(body.verify(body.root()), Ok(()));

    let read = parse(&text_of(&body));
    let block = inner_block(&read, find(&read, "c"));
    let keywords: Vec<_> =
        read.keyword_args(block).map(|(name, value)| (read.ctx().text(name), read.ty(value))).collect();
    assert_eq!(keywords, [("width".into(), Type::I32), ("größe 2".into(), Type::F32)]);
    assert_eq!((read.args(block).len(), names(&read, read.ops(block))), (1, "d e".into()));
    assert_eq!(read.keyword_arg(block, "width"), Ok(read.operand(find(&read, "d"), 0)));
    assert_eq!(text_of(&read), text_of(&body));
}

#[test]
fn walks_cover_a_block_or_a_half_open_range() {
    let body = parse(CHAIN);
    let ([b, d, f], block) = (["b", "d", "f"].map(|name| find(&body, name)), top_block(&body));
    let range = |start, end, order| body.walk_range(block, start, end, order).map(|walk| names(&body, walk));
    assert_eq!(names(&body, body.walk_block(block, WalkOrder::default())), "a b d e c f");
    assert_eq!(range(Some(b), Some(f), WalkOrder::Pre).unwrap(), "b c d e");
    assert_eq!(range(Some(b), None, WalkOrder::Post).unwrap(), "b d e c f");
    assert_eq!(range(Some(b), Some(b), WalkOrder::Pre).unwrap(), "");
    assert_eq!(range(Some(f), Some(b), WalkOrder::Pre), Err(EditError::OutOfRange));
    assert_eq!(range(Some(d), None, WalkOrder::Pre), Err(EditError::WrongBlock));
}
