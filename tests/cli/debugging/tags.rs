//! The tags that passes declare.

use std::collections::BTreeSet;

use super::*;

#[test]
fn each_pass_declares_the_tags_of_its_actions() {
    let input = functions(1, 0)
        + "func.func private @unused() { return }
func.func @caller(%a: i32, %n: index) -> i32 {
  %two = arith.constant 2 : i32
  %four = arith.addi %two, %two : i32
  %sum = scf.for %i = %n to %n step %n iter_args(%s = %a) -> i32 {
    %invariant = arith.muli %a, %four : i32
    scf.yield %invariant : i32
  }
  %r = call @f0(%sum, %a) : (i32, i32) -> i32
  return %r : i32
^unreachable:
  return %a : i32
}";
    let (passes, mut all_seen) = (isopass::pass_registry(), BTreeSet::new());
    for pass in passes.iter() {
        let log = opt(&[&format!("--{}", pass.name()), "--log-actions-to=-"], &input).1;
        let seen = log.lines().filter_map(|line| line.split_once("] completed `")?.1.strip_suffix('`'));
        // The inliner runs canonicalize on each function.
        let inner = passes.get("canonicalize").filter(|_| pass.name() == "inline");
        let declared = [pass].into_iter().chain(inner).flat_map(PassDef::tags).copied();
        let known: Vec<_> = declared.chain(isopass::runtime::Tag::built_in()).map(|tag| tag.name()).collect();
        for tag in seen {
            assert!(known.contains(&tag), "{} does not declare '{tag}'", pass.name());
            all_seen.insert(tag.to_owned());
        }
    }
    assert!(all_seen.len() >= 12, "{all_seen:?}");
}
