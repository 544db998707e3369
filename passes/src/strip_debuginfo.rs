//! Forgets all locations.

use isopass_ir::{Loc, Op, Value, WalkOrder};
use isopass_runtime::{PassDef, Rewrite, Tag};

static STRIP: Rewrite = Rewrite::new(Tag::new("strip-locations"), "strip-locations");

pub(crate) fn pass() -> PassDef {
    let pass = PassDef::from_fn("strip-debuginfo", "Makes every location unknown", |cx| {
        let anchor = cx.anchor();
        cx.rewrite(&STRIP, anchor, |body| {
            let ops: Vec<Op> = body.walk(anchor, WalkOrder::Pre).collect();
            let blocks = ops.iter().flat_map(|&op| body.regions(op)).flat_map(|&region| body.blocks(region));
            let args = blocks.flat_map(|block| {
                body.args(block).iter().copied().chain(body.keyword_args(block).map(|arg| arg.1))
            });
            args.collect::<Vec<Value>>()
                .into_iter()
                .for_each(|value| body.set_value_loc(value, Loc::UNKNOWN));
            ops.into_iter().for_each(|op| body.set_loc(op, Loc::UNKNOWN));
        });
        Ok(())
    });
    pass.with_class_name("StripDebugInfo").optional().with_tags([STRIP.tag()]).body_local()
}
