//! Directives that spell regions.

use crate::Shape;
use crate::definition::format::Sort::{Prop, Regions};
use crate::text::{OpDirective, RegionStyle};

pub(super) fn all() -> Vec<OpDirective> {
    vec![switch_cases().taking(&[Prop, Regions]), single_block_region().taking(&[Regions])]
}

/// `case 4 {...}` for each number and region, on a line of its own.
fn switch_cases() -> OpDirective {
    OpDirective::new(
        "SwitchCases",
        |p, spec, [cases, _]| {
            let mut numbers = Shape::new();
            while p.eat_keyword("case") {
                numbers.push(p.integer()?);
                p.region(spec, &[])?;
            }
            cases.attr = Some(p.ctx().i64_array_attr(&numbers));
            Ok(())
        },
        |p, op, [cases, regions]| {
            let numbers = cases.attr.and_then(|array| p.ctx().as_i64_array(array));
            let regions = op.body.regions(op.op).iter().skip(regions.first_region);
            for (number, &region) in numbers.into_iter().flatten().zip(regions) {
                p.newline();
                p.text("case ");
                p.integer(number);
                p.text(" ");
                p.region(region, RegionStyle::empty());
            }
        },
    )
}

/// A region that always has a block, and is left out if that is empty.
fn single_block_region() -> OpDirective {
    OpDirective::new(
        "SingleBlockRegion",
        |p, spec, [_]| {
            if p.peek() == b'{' {
                // Ops with such a region say that it is a single block, so empty braces give it one.
                return p.region(spec, &[]).map(drop);
            }
            let region = p.absent_region(spec);
            p.body().add_block(region);
            Ok(())
        },
        |p, op, [argument]| {
            let body = op.body;
            let region = body.region(op.op, argument.first_region);
            if body.blocks(region).any(|block| body.block_len(block) > 0 || !body.args(block).is_empty()) {
                p.region(region, RegionStyle::ENTRY_ARGUMENTS);
            }
        },
    )
}
