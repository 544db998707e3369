//! The module's named lists of metadata, its flags among them.

use isopass_dialects::llvm::{
    CallGraphProfileEntry, LinkerOptions, ModuleFlag, ModuleFlags, ProfileSummary, ProfileSummaryDetail,
    profile_formats,
};
use isopass_ir::num::{Float, FloatFormat};
use isopass_ir::{Attr, Ident};

use crate::llvm_ir::piece::Hole;
use crate::llvm_ir::writer::{Writer, symbol};

/// LLVM drops the debug info of a module that lacks this flag.
const VERSION_KEY: &str = "Debug Info Version";

impl Writer<'_> {
    pub(in crate::llvm_ir) fn named_metadata(&mut self, compile_units: &[u32]) {
        let (body, ctx) = (self.body, self.ctx);
        if !compile_units.is_empty() {
            self.put("!llvm.dbg.cu = !{");
            self.list(compile_units, |w, &number| w.put(("!", number)));
            self.put("}\n");
        }
        for name in ["llvm.ident", "llvm.commandline"] {
            let text = self.module_string(name);
            self.string_lists(name, text.into_iter().map(|text| vec![text]));
        }
        let libraries = self.module_strings("llvm.dependent_libraries");
        self.string_lists("llvm.dependent-libraries", libraries.into_iter().map(|library| vec![library]));
        let options = self.module.ops().filter_map(|op| LinkerOptions::of(body, op));
        let strings =
            |it: LinkerOptions<'_>| it.options().iter().filter_map(|&it| ctx.as_string(it)).collect();
        self.string_lists("llvm.linker.options", options.map(strings));
        self.module_flags(!compile_units.is_empty());
    }

    fn own_tuple(&mut self, write: impl FnOnce(&mut Self)) -> Hole {
        let node = self.new_own_node();
        self.put((node, " = !{"));
        write(self);
        self.put("}\n");
        node
    }

    fn named_list(&mut self, name: &str, nodes: Vec<Hole>) {
        if !nodes.is_empty() {
            self.put(("!", name, " = !{"));
            self.list(nodes, |w, node| w.put(node));
            self.put("}\n");
        }
    }

    fn string_lists(&mut self, name: &str, lists: impl Iterator<Item = Vec<Ident>>) {
        let nodes =
            lists.map(|texts| self.own_tuple(|w| w.list(texts, |w, text| w.put(("!", text))))).collect();
        self.named_list(name, nodes);
    }

    fn module_flags(&mut self, has_debug_info: bool) {
        let (body, ctx) = (self.body, self.ctx);
        let lists = self.module.ops().filter_map(|op| ModuleFlags::of(body, op));
        let flags: Vec<_> =
            lists.flat_map(|it| it.flags()).filter_map(|&it| ModuleFlag::of(ctx, it)).collect();
        let mut nodes = Vec::new();
        for flag in &flags {
            nodes.push(self.own_tuple(|w| {
                w.put(("i32 ", flag.behavior(), ", !", flag.key(), ", "));
                w.flag_value(flag.value());
            }));
        }
        let triple = self.module_string("llvm.target_triple").map(|triple| ctx.text(triple));
        let is_for_msvc =
            triple.is_some_and(|triple| triple.contains("windows-msvc") || triple.ends_with("windows"));
        for (key, value, is_needed) in
            [(VERSION_KEY, 3_u32, true), ("CodeView", 1, has_debug_info && is_for_msvc)]
        {
            if is_needed && flags.iter().all(|flag| ctx.bytes(flag.key()) != key.as_bytes()) {
                nodes.push(self.own_tuple(|w| w.put(("i32 2, !\"", key, "\", i32 ", value))));
            }
        }
        self.named_list("llvm.module.flags", nodes);
    }

    fn flag_value(&mut self, value: Attr) {
        let ctx = self.ctx;
        if let Some(number) = ctx.as_int(value) {
            let width = if number.width() > 32 && number.active_bits() > 32 { number.width() } else { 32 };
            self.put(("i", width, " ", &number.zext_or_trunc(width)));
        } else if let Some(text) = ctx.as_string(value) {
            self.put(("!", text));
        } else if let Some(summary) = ProfileSummary::of(ctx, value) {
            self.profile_summary(summary);
        } else {
            let entries = ctx.as_array(value).unwrap_or_default().iter();
            self.put("!{");
            self.list(entries.filter_map(|&entry| CallGraphProfileEntry::of(ctx, entry)), |w, entry| {
                w.put("!{");
                for function in [entry.from(), entry.to()] {
                    match function.and_then(|function| ctx.as_flat_symbol(function)) {
                        Some(name) => w.put(("ptr ", symbol(name), ", ")),
                        None => w.put("null, "),
                    }
                }
                w.put(("i64 ", entry.count(), "}"));
            });
            self.put("}");
        }
    }

    fn profile_summary(&mut self, summary: ProfileSummary<'_>) {
        let ctx = self.ctx;
        self.put(("!{!{!\"ProfileFormat\", !\"", profile_formats().case_of(summary.format()), "\"}"));
        let counts = [
            ("TotalCount", Some(summary.total_count())),
            ("MaxCount", Some(summary.max_count())),
            ("MaxInternalCount", Some(summary.max_internal_count())),
            ("MaxFunctionCount", Some(summary.max_function_count())),
            ("NumCounts", Some(summary.num_counts())),
            ("NumFunctions", Some(summary.num_functions())),
            ("IsPartialProfile", summary.is_partial_profile()),
        ];
        for (key, count) in counts {
            self.put(count.map(|count| (", !{!\"", key, "\", i64 ", count, "}")));
        }
        if let Some(ratio) = summary.partial_profile_ratio().and_then(|ratio| ctx.as_float(ratio)) {
            let ratio = Float::from_f64(FloatFormat::F64, ratio.to_f64());
            self.put((", !{!\"PartialProfileRatio\", double ", ratio, "}"));
        }
        self.put(", !{!\"DetailedSummary\", !{");
        let details = summary.detailed_summary().iter().filter_map(|&it| ProfileSummaryDetail::of(ctx, it));
        self.list(details, |w, it| {
            w.put(("!{i64 ", it.cut_off(), ", i64 ", it.min_count(), ", i64 ", it.num_counts(), "}"));
        });
        self.put("}}}");
    }
}
