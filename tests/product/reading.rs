//! The reader's shortcuts give what its general way does.

use isopass::ir::text::{PrintOptions, ReadOptions, read};
use isopass::ir::{Context, InOrder};

/// The last op with its locations, or the first error with its place.
fn last_op(ctx: &Context, text: &str) -> String {
    let mut options = PrintOptions::default();
    (options.generic, options.debug_info) = (true, true);
    let verified = |body: isopass::ir::Body| match body.verify(body.root()) {
        Ok(()) => Ok(body),
        Err(mut errors) => Err(errors.remove(0)),
    };
    match read(ctx, text.as_bytes(), &ReadOptions::default(), &InOrder).and_then(|it| verified(it.body)) {
        Ok(body) => body.op_to_string(body.children(body.root()).last().unwrap(), &options),
        Err(error) => format!("error at {}: {}", ctx.loc_to_string(error.loc()), error.message()),
    }
}

const SIGNATURE: &str = "(%a: i32, %second_argument: i32, %c: i1, %v: vector<4xf32>)";
const SHAPES: [&str; 9] = [
    "arith.constant 7 : i32",
    "arith.constant 7",
    "arith.constant true",
    "arith.constant -9223372036854775808 : i64",
    "arith.subi %a, %second_argument : i32",
    "arith.cmpi slt, %second_argument, %a : i32",
    "arith.select %c, %a, %second_argument : i32",
    "arith.extsi %a : i32 to i64",
    "arith.negf %v : vector<4xf32>",
];
const PIECES: [&str; 20] = [
    "",
    " ",
    "\t",
    "\n",
    "\r\n",
    "\n: i32",
    "\nloc(unknown)",
    " loc(unknown)",
    "\n{x}",
    "// %a\n",
    "%a",
    "%c",
    "%later",
    ", %a",
    "#0",
    "#1",
    "0",
    "x",
    "é",
    "\n%later = arith.constant 7 : i32\n",
];

#[test]
fn a_line_means_the_same_after_many_like_it() {
    let (ctx, mut random) = (isopass::context(), fastrand::Rng::with_seed(1));
    let lines = |count| {
        (0..count)
            .map(|n| format!("  %{}{n} = {}\n", ["", "x_"][n % 2], SHAPES[n % SHAPES.len()]))
            .collect::<String>()
    };
    let many = format!("func.func @many{SIGNATURE} {{\n{}return\n}}\n", lines(280));
    let blank = "\n".repeat(many.lines().count());
    let mut accepted = 0;
    for _ in 0..600 {
        let mut few = lines(SHAPES.len());
        let start = random.usize(..few.len());
        let start = if random.bool() { start } else { start + few[start..].find('\n').unwrap() };
        few.replace_range(
            start..few.len().min(start + random.usize(..3)),
            PIECES[random.usize(..PIECES.len())],
        );
        let few = format!("func.func @few{SIGNATURE} {{\n{few}return\n}}\n// {:64}", "");
        let alone = last_op(&ctx, &format!("{blank}{few}"));
        assert_eq!(last_op(&ctx, &format!("{many}{few}")), alone, "{few}");
        assert_eq!(last_op(&ctx, &format!("{blank}{}", few.replace(" = ", "\t= "))), alone, "{few}");
        accepted += usize::from(!alone.starts_with("error"));
    }
    assert!((50..550).contains(&accepted), "{accepted}");
}

#[test]
fn a_type_that_touches_an_operand_does_not_pass_to_a_later_line() {
    let ctx = isopass::context();
    let many: String = (0..280).map(|n| format!("%{n} = arith.constant 7 : i32\n")).collect();
    let after = |earlier: &str, line: &str| {
        let lines = format!("{many}%x = arith.addi %a, {earlier}\n%y = arith.addi %x, {line}\n");
        last_op(&ctx, &format!("func.func @f{SIGNATURE} {{\n{lines}return\n}}\n// {:64}", ""))
    };
    for (line, is_valid) in [("%a", false), ("%a\noverflow<nsw> : i32", true)] {
        let outcome = after("%a:i32", line);
        assert_eq!((!outcome.starts_with("error"), &outcome), (is_valid, &after("%a : i32", line)));
    }
}

#[test]
fn a_short_name_holds_only_where_its_dialect_is_the_default() {
    let text = "func.func @f() {\n  return\n}\nfunc.func @g() {\n  scf.execute_region {\n  return\n  }\n  return\n}\n";
    let found = last_op(&isopass::context(), &format!("{text}// {:64}", ""));
    assert!(found.starts_with(r#"error at loc("-":6:3): there is no op 'return' here"#), "{found}");
}

#[test]
fn a_signature_may_open_braces_on_its_first_line() {
    let ctx = isopass::context();
    for function in [
        "func.func @f(%a: i32 {|t.x = 1|}) {|return|}",
        "func.func @f(%a: i32) -> (i32 {|t.x|}) {|return %a : i32|}",
        "func.func @f() attributes {|x = {|y|}|} {|return|}",
        "func.func private @f() attributes {|x|}",
        "func.func @f() {|return|} loc(#later)|#later = loc(\"far\":1:2)",
    ] {
        let text = |blank| {
            let parsed =
                read(&ctx, function.replace('|', blank).as_bytes(), &ReadOptions::default(), &InOrder);
            let body = parsed.unwrap().body;
            let op = body.children(body.root()).next().unwrap();
            (body.op_to_string(op, &PrintOptions::default()), ctx.loc_to_string(body.loc(op)))
        };
        assert_eq!(text("\n"), text(" "));
    }
}

#[test]
fn of_many_wrong_calls_the_one_in_the_last_function_is_reported() {
    let function = |n| {
        format!(
            "func.func @f{n}() {{ call @{}{n}() : () -> ()\n return }}\n",
            if n % 300 == 299 { "g" } else { "f" }
        )
    };
    let found = last_op(&isopass::context(), &(0..900).map(function).collect::<String>());
    assert!(found.starts_with(r#"error at loc("-":1799:"#) && found.contains("@g899"), "{found}");
}
