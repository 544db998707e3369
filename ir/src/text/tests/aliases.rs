//! Aliases, resources and the limits on them.

use std::fmt::Write;

use super::{assert_refused, reprint};
use crate::limits::{MAX_AFFINE_DEPTH, MAX_NESTING};
use crate::text::PrintOptions;

/// Compares lines without their indentation.
#[track_caller]
fn check(options: PrintOptions, input: &str, output: &str) {
    let lines = |text: &str| text.trim().lines().map(|line| line.trim().to_owned()).collect::<Vec<_>>();
    assert_eq!(lines(&reprint(input, &options).unwrap()), lines(output));
}

/// Defines `#a0` as `first`, and each further alias as `next` with the one before in place of `@`.
fn chain(first: &str, next: &str, length: usize) -> String {
    let mut text = format!("#a0 = {first}\n");
    for index in 0..length {
        writeln!(text, "#a{} = {}", index + 1, next.replace('@', &format!("#a{index}"))).unwrap();
    }
    text + &format!("use #a{length}")
}

#[test]
fn aliases_are_sorted_by_depth_and_deferred_if_only_ops_need_them() {
    check(
        PrintOptions { debug_info: true, ..PrintOptions::default() },
        r#"#shift = affine_map<(i) -> (i + 1)>
        use distinct[7]<memref<2xf32, #shift>> loc(#later)
        use loc("shared") loc(callsite("shared" at unknown))
        #later = loc("a":1:2)"#,
        r#"#loc1 = loc("shared")
        #map = affine_map<(d0) -> (d0 + 1)>
        #distinct = distinct[0]<memref<2xf32, #map>>
        use #distinct loc(#loc)
        use #loc1 loc(#loc3)
        #loc = loc("a":1:2)
        #loc2 = loc(unknown)
        #loc3 = loc(callsite(#loc1 at #loc2))"#,
    );
}

#[test]
fn the_text_of_upstream_dialects_keeps_what_it_refers_to() {
    check(
        PrintOptions::default(),
        r##"#file = #llvm.di_file<"#file" in "">
        !word = i32
        #unit = #llvm.di_compile_unit<id = distinct[8]<>, file = #file>
        use [#unit, distinct[8]<>, !llvm.array<2 x !word>]"##,
        r##"#di_file = #llvm.di_file<"#file" in "">
        #di_compile_unit = #llvm.di_compile_unit<id = distinct[0]<>, file = #di_file>
        use [#di_compile_unit, distinct[0]<>, !llvm.array<2 x i32>]"##,
    );
}

#[test]
fn the_text_of_unknown_dialects_keeps_what_it_refers_to() {
    check(
        PrintOptions::default(),
        r#"use #my.early<#map1, distinct[x], dense_resource<?>>
        #map = affine_map<(d0) -> (0)>
        #map1 = affine_map<(d0) -> (1)>
        #tiles = #my.tiling<8>
        !word = i32
        use [#my.early<#map1, distinct[x], dense_resource<?>>, distinct[5]<>]
        use !my.box<!word, {by = #tiles}, distinct[9]<>, distinct[5]<>, dense_resource<w>>
        {-# dialect_resources: { builtin: { w: "0x0100000007" } } #-}"#,
        r#"#map = affine_map<(d0) -> (1)>
        #tiling = #my.tiling<8>
        use #my.early<#map1, distinct[x], dense_resource<?>>
        use [#my.early<#map, distinct[x], dense_resource<?>>, distinct[0]<>]
        use !my.box<i32, {by = #tiling}, distinct[1]<>, distinct[0]<>, dense_resource<w>>

        {-#
          dialect_resources: {
            builtin: {
              w: "0x0100000007"
            }
          }
        #-}"#,
    );
}

#[test]
fn locations_nest_to_any_depth() {
    const DEPTH: usize = 5 * MAX_NESTING;
    let local = PrintOptions { local_scope: true, ..PrintOptions::default() };
    for (open, close) in [
        ("callsite(unknown at ", ")"),
        ("callsite(", " at unknown)"),
        ("\"n\"(", ")"),
        ("\"n\"(fused<1 : i8>[", "])"),
    ] {
        let inline = format!("use loc({}\"f\":1:2{})\n", open.repeat(DEPTH), close.repeat(DEPTH));
        let aliased = reprint(&inline, &PrintOptions::default()).unwrap();
        assert!(aliased.lines().count() > DEPTH);
        assert!(reprint(&aliased, &local).unwrap() == inline);
    }
}

#[test]
fn a_chain_of_fused_locations_stays_linear() {
    let links = (0..2000).map(|line| format!("#a{} = loc(fused[#a{line}, \"f\":{line}:1])\n", line + 1));
    let text = format!("#a0 = loc(unknown)\n{}use #a2000", links.collect::<String>());
    let printed = reprint(&text, &PrintOptions::default()).unwrap();
    assert_eq!(printed.matches("\"f\":").count(), 2000);
    assert!(printed.lines().all(|line| line.matches(',').count() <= 64));
}

#[test]
fn only_used_builtin_resources_are_printed() {
    check(
        PrintOptions::default(),
        r#"use dense_resource<b> : tensor<1xi8>
        {-# external_resources: { tool: { on: true, "a key": "text" } },
            dialect_resources: { builtin: { a: "0x0100000001", b: "0x04000000ab" } } #-}"#,
        r#"use dense_resource<b> : tensor<1xi8>

        {-#
          dialect_resources: {
            builtin: {
              b: "0x04000000AB"
            }
          },
          external_resources: {
            tool: {
              on: true,
              "a key": "text"
            }
          }
        #-}"#,
    );
    assert_refused("{-# dialect_resources: { builtin: {\na: \"0x03000000\" } } #-}", 2, "alignment");
    assert_refused("{-# dialect_resources: { builtin: {\na: \"0x0000000001\" } } #-}", 2, "alignment");
}

#[test]
fn an_alias_is_defined_once_and_before_its_use() {
    assert_refused("#a = 1\n#a = 1", 2, "already defined");
    assert_refused("use #llvm.list<\n#a>\n#a = 1", 2, "not defined");
    assert_refused("!a.b = i1", 1, "'.'");
}

#[test]
fn exponential_aliases_are_refused_or_stay_aliases() {
    assert_refused(&chain("1", "[@, @]", 80), 21, "expands");
    let types = chain("i1", "!llvm.struct<(@, @)>", 80).replace('#', "!");
    assert!(reprint(&types, &PrintOptions::default()).unwrap().len() < 1 << 16);
    let local = PrintOptions { local_scope: true, ..PrintOptions::default() };
    for text in [chain("loc(\"f\")", "loc(callsite(@ at @))", 80), chain("1", "#llvm.pair<@, @>", 80)] {
        assert!(reprint(&text, &PrintOptions::default()).unwrap().len() < 2 * text.len());
    }
    assert!(reprint(&chain("loc(unknown)", "loc(callsite(@ at @))", 80), &local).unwrap().len() < 32 << 20);
}

#[test]
fn nesting_works_up_to_the_limit() {
    let nest = |open: &str, core: &str, close: &str, depth| {
        format!("use {}{core}{}\n", open.repeat(depth), close.repeat(depth))
    };
    for (open, core, close) in
        [("[", "1", "]"), ("tuple<", "i1", ">"), ("{a = ", "i1", "}"), ("(", "i1", ") -> i1")]
    {
        let text = nest(open, core, close, MAX_NESTING);
        assert!(reprint(&text, &PrintOptions::default()).unwrap() == text);
        assert_refused(&nest(open, core, close, MAX_NESTING + 1), 1, "deeper");
    }
    assert_refused(&chain("1", "[@]", 2 * MAX_NESTING), MAX_NESTING as u32 + 1, "deeper");
    let sum = |terms: usize| format!("use affine_map<(d0, d1) -> (d0{})>", " + d1 + d0".repeat(terms / 2));
    assert!(reprint(&sum(MAX_AFFINE_DEPTH), &PrintOptions::default()).is_ok());
    assert_refused(&sum(MAX_AFFINE_DEPTH + 2), 1, "deeper");
}
