//! Loop annotations. Each becomes a list of hints, such as `!{!"llvm.loop.unroll.count", i32 4}`.

use isopass_dialects::llvm::{
    LoopAnnotation, LoopDistribute, LoopInterleave, LoopLicm, LoopPeeled, LoopPipeline, LoopUnroll,
    LoopUnrollAndJam, LoopUnswitch, LoopVectorize,
};
use isopass_ir::Attr;

use super::Node;
use crate::llvm_ir::writer::{Words, Writer};

fn truth(attr: Option<Attr>) -> Option<bool> {
    attr.map(|attr| attr != Attr::FALSE)
}

impl Writer<'_> {
    pub(super) fn loop_node(&mut self, it: LoopAnnotation<'_>, number: u32) {
        let ctx = self.ctx;
        self.put(("distinct !{!", number));
        for end in [it.start_loc(), it.end_loc()].into_iter().filter_map(|end| ctx.as_loc(end?)) {
            let node = self.free_standing_location(end);
            self.put(node.map(|node| (", ", node)));
        }
        self.marker("loop.disable_nonforced", it.disable_nonforced());
        self.marker("loop.mustprogress", it.must_progress());
        self.hint("loop.isvectorized", truth(it.is_vectorized()).map(|is| (", i32 ", u32::from(is))));
        self.vectorization(it);
        self.unrolling(it);
        if let Some(licm) = it.licm().and_then(|attr| LoopLicm::of(ctx, attr)) {
            self.marker("licm.disable", licm.disable());
            self.marker("loop.licm_versioning.disable", licm.versioning_disable());
        }
        if let Some(split) = it.distribute().and_then(|attr| LoopDistribute::of(ctx, attr)) {
            self.switch("loop.distribute.enable", truth(split.disable()).map(|is_off| !is_off));
            self.followup("loop.distribute.followup_coincident", split.followup_coincident());
            self.followup("loop.distribute.followup_sequential", split.followup_sequential());
            self.followup("loop.distribute.followup_fallback", split.followup_fallback());
            self.followup("loop.distribute.followup_all", split.followup_all());
        }
        if let Some(pipeline) = it.pipeline().and_then(|attr| LoopPipeline::of(ctx, attr)) {
            self.switch("loop.pipeline.disable", truth(pipeline.disable()));
            self.count("loop.pipeline.initiationinterval", pipeline.initiationinterval());
        }
        self.count("loop.peeled.count", it.peeled().and_then(|attr| LoopPeeled::of(ctx, attr)?.count()));
        let unswitch = it.unswitch().and_then(|attr| LoopUnswitch::of(ctx, attr));
        self.marker("loop.unswitch.partial.disable", unswitch.and_then(|it| it.partial_disable()));
        if !it.parallel_accesses().is_empty() {
            self.put(", !{!\"llvm.loop.parallel_accesses\"");
            it.parallel_accesses().iter().for_each(|&group| self.put((", ", Node(group))));
            self.put("}");
        }
        self.put("}");
    }

    fn vectorization(&mut self, annotation: LoopAnnotation<'_>) {
        let ctx = self.ctx;
        if let Some(it) = annotation.vectorize().and_then(|attr| LoopVectorize::of(ctx, attr)) {
            self.switch("loop.vectorize.enable", truth(it.disable()).map(|is_off| !is_off));
            self.switch("loop.vectorize.predicate.enable", truth(it.predicate_enable()));
            self.switch("loop.vectorize.scalable.enable", truth(it.scalable_enable()));
            self.count("loop.vectorize.width", it.width());
            self.followup("loop.vectorize.followup_vectorized", it.followup_vectorized());
            self.followup("loop.vectorize.followup_epilogue", it.followup_epilogue());
            self.followup("loop.vectorize.followup_all", it.followup_all());
        }
        let interleave = annotation.interleave().and_then(|attr| LoopInterleave::of(ctx, attr));
        self.count("loop.interleave.count", interleave.map(|it| it.count()));
    }

    fn unrolling(&mut self, annotation: LoopAnnotation<'_>) {
        let ctx = self.ctx;
        if let Some(it) = annotation.unroll().and_then(|attr| LoopUnroll::of(ctx, attr)) {
            self.on_or_off("loop.unroll.", it.disable());
            self.count("loop.unroll.count", it.count());
            self.switch("loop.unroll.runtime.disable", truth(it.runtime_disable()));
            self.marker("loop.unroll.full", it.full());
            self.followup("loop.unroll.followup_unrolled", it.followup_unrolled());
            self.followup("loop.unroll.followup_remainder", it.followup_remainder());
            self.followup("loop.unroll.followup_all", it.followup_all());
        }
        if let Some(it) = annotation.unroll_and_jam().and_then(|attr| LoopUnrollAndJam::of(ctx, attr)) {
            self.on_or_off("loop.unroll_and_jam.", it.disable());
            self.count("loop.unroll_and_jam.count", it.count());
            self.followup("loop.unroll_and_jam.followup_outer", it.followup_outer());
            self.followup("loop.unroll_and_jam.followup_inner", it.followup_inner());
            self.followup("loop.unroll_and_jam.followup_remainder_outer", it.followup_remainder_outer());
            self.followup("loop.unroll_and_jam.followup_remainder_inner", it.followup_remainder_inner());
            self.followup("loop.unroll_and_jam.followup_all", it.followup_all());
        }
    }

    /// Writes the hint if there is something to follow its name.
    fn hint(&mut self, name: impl Words, value: Option<impl Words>) {
        self.put(value.map(|value| (", !{!\"llvm.", name, "\"", value, "}")));
    }

    fn marker(&mut self, name: &str, flag: Option<Attr>) {
        self.hint(name, (truth(flag) == Some(true)).then_some(""));
    }

    fn on_or_off(&mut self, prefix: &str, disable: Option<Attr>) {
        let state = truth(disable).map(|is_off| if is_off { "disable" } else { "enable" });
        self.hint((prefix, state), state.map(|_| ""));
    }

    fn switch(&mut self, name: &str, value: Option<bool>) {
        self.hint(name, value.map(|value| (", i1 ", value)));
    }

    fn count(&mut self, name: &str, count: Option<Attr>) {
        self.hint(name, count.and_then(|count| self.ctx.as_i64(count)).map(|count| (", i32 ", count)));
    }

    fn followup(&mut self, name: &str, annotation: Option<Attr>) {
        self.hint(name, annotation.map(|annotation| (", ", Node(annotation))));
    }
}
