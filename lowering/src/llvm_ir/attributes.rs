//! The attributes of functions, calls and parameters.

use isopass_dialects::llvm::{
    Call, CallingConvention, ConstantRange, Func, MemoryEffects, MmraTag, ModRef, UnwindTableKind,
};
use isopass_ir::{Attr, Context, Ident};

use super::writer::{Quoted, Writer};

/// The attributes of a function that LLVM knows and that take no value. It reads any other name as a string.
const KEYWORDS: &str = "alwaysinline builtin cold convergent coro_elide_safe coro_only_destroy_when_complete \
    disable_sanitizer_instrumentation fn_ret_thunk_extern hot hybrid_patchable inlinehint jumptable minsize \
    mustprogress naked nobuiltin nocallback nocf_check nocreateundeforpoison nodivergencesource noduplicate nofree \
    noimplicitfloat noinline nomerge nonlazybind noprofile norecurse noredzone noreturn nosanitize_bounds \
    nosanitize_coverage nosync nounwind null_pointer_is_valid optdebug optforfuzzing optnone optsize \
    presplitcoroutine returns_twice safestack sanitize_address sanitize_alloc_token sanitize_hwaddress \
    sanitize_memory sanitize_memtag sanitize_numerical_stability sanitize_realtime sanitize_realtime_blocking \
    sanitize_thread sanitize_type shadowcallstack skipprofile speculatable ssp sspreq sspstrong strictfp willreturn";
/// Those whose value `passthrough` gives as one number.
const NUMBERED: [&str; 6] = ["alignstack", "allockind", "allocsize", "memory", "uwtable", "vscale_range"];
/// The dialects whose attributes mean something in LLVM IR. Those of others are notes for MLIR's passes.
const TARGET_DIALECTS: [&str; 4] = ["nvvm.", "rocdl.", "xevm.", "omp."];

impl<'a> Writer<'a> {
    pub(super) fn calling_convention(&mut self, convention: CallingConvention) {
        match convention {
            CallingConvention::C => {}
            CallingConvention::Fast | CallingConvention::Cold => self.put((" ", convention.keyword())),
            // The two languages spell many of the others differently.
            _ => self.put((" cc ", convention as u64)),
        }
    }

    /// Those in the dictionary with this index, each behind a space.
    #[inline]
    pub(super) fn parameter_attributes(&mut self, dictionaries: Option<&[Attr]>, index: usize) {
        let ctx = self.ctx;
        let entries = dictionaries.and_then(|all| ctx.as_dict(*all.get(index)?)).unwrap_or_default();
        for &(name, value) in entries {
            let Some(name) = ctx.bytes(name).strip_prefix(b"llvm.") else {
                self.refuse_target_attribute(name);
                continue;
            };
            if self.parameter_attribute(name, value).is_none() {
                self.fail(format_args!("'llvm.{}' has a value of the wrong kind", name.escape_ascii()));
            }
        }
    }

    fn parameter_attribute(&mut self, name: &[u8], value: Attr) -> Option<()> {
        let ctx = self.ctx;
        let number = || ctx.as_int(value)?.to_u64();
        match name {
            b"noundef" | b"nonnull" | b"noalias" | b"signext" | b"zeroext" | b"inreg" | b"returned"
            | b"nest" | b"nofree" | b"readonly" | b"readnone" | b"writeonly" | b"allocalign"
            | b"allocptr" | b"immarg" | b"writable" | b"dead_on_unwind" | b"dead_on_return" => {
                self.put((" ", name))
            }
            b"nocapture" => self.put(" captures(none)"),
            b"align" => self.alignment(" align ", Some(number()?)),
            b"dereferenceable" | b"dereferenceable_or_null" | b"alignstack" => {
                self.put_if(number()? != 0, (" ", name, "(", number()?, ")"));
            }
            b"sret" | b"byval" | b"byref" | b"elementtype" | b"inalloca" | b"preallocated" => {
                self.put((" ", name, "(", ctx.as_type(value)?, ")"));
            }
            b"range" => {
                let range = ConstantRange::of(ctx, value)?;
                let (lower, upper) = (ctx.as_int(range.lower())?, ctx.as_int(range.upper())?);
                // Equal ends other than zero are the full range, which says nothing and has no spelling.
                if lower != upper || lower.is_zero() {
                    self.put((" range(i", lower.width(), " "));
                    self.list([lower, upper], |w, end| end.write_decimal(true, &mut w.piece.text));
                    self.put(")");
                }
            }
            // Notes for MLIR's own passes.
            b"name" | b"workgroup_attribution" => {}
            _ => self.warn(&format!(
                "LLVM has no attribute for 'llvm.{}', so it is left out",
                name.escape_ascii()
            )),
        }
        Some(())
    }

    pub(super) fn call_attributes(&mut self, call: Call<'_>) {
        self.keywords([
            (call.convergent(), " convergent"),
            (call.no_unwind(), " nounwind"),
            (call.will_return(), " willreturn"),
            (call.no_inline(), " noinline"),
            (call.always_inline(), " alwaysinline"),
            (call.inline_hint(), " inlinehint"),
        ]);
        self.memory_effects(call.memory_effects());
    }

    pub(super) fn function_attributes(&mut self, function: Func<'a>) {
        let ctx = self.ctx;
        self.keywords([
            (function.convergent(), " convergent"),
            (function.no_unwind(), " nounwind"),
            (function.will_return(), " willreturn"),
            (function.no_inline(), " noinline"),
            (function.always_inline(), " alwaysinline"),
            (function.inline_hint(), " inlinehint"),
            (function.optimize_none(), " optnone"),
            (function.uwtable_kind() == Some(UnwindTableKind::Sync), " uwtable(sync)"),
            (function.uwtable_kind() == Some(UnwindTableKind::Async), " uwtable"),
        ]);
        self.memory_effects(function.memory_effects());
        if let Some(range) = function.vscale_range() {
            self.put((
                " vscale_range(",
                ctx.as_i64(range.min_range()),
                ",",
                ctx.as_i64(range.max_range()),
                ")",
            ));
        }
        self.passthrough(function.passthrough().unwrap_or_default());
        self.settings(function);
        self.arm_state(function);
    }

    fn keywords<const N: usize>(&mut self, keywords: [(bool, &str); N]) {
        keywords.into_iter().for_each(|(is_set, keyword)| self.put_if(is_set, keyword));
    }

    /// The attributes of the form `"key"="value"`.
    fn settings(&mut self, function: Func<'a>) {
        let ctx = self.ctx;
        let text = |value: Option<Ident>| value.map(|value| ctx.bytes(value));
        let truth = |value: Option<bool>| value.map(|value| if value { "true" } else { "false" }.as_bytes());
        let features = function.target_features().map(|list| {
            list.features().iter().map(|&feature| ctx.bytes(feature)).collect::<Vec<_>>().join(&b',')
        });
        let settings = [
            ("frame-pointer", function.frame_pointer().map(|kind| kind.keyword().as_bytes())),
            ("target-cpu", text(function.target_cpu())),
            ("tune-cpu", text(function.tune_cpu())),
            ("target-features", features.as_deref()),
            ("reciprocal-estimates", text(function.reciprocal_estimates())),
            ("prefer-vector-width", text(function.prefer_vector_width())),
            ("denormal-fp-math", text(function.denormal_fp_math())),
            ("denormal-fp-math-f32", text(function.denormal_fp_math_f32())),
            ("fp-contract", text(function.fp_contract())),
            ("instrument-function-entry", text(function.instrument_function_entry())),
            ("instrument-function-exit", text(function.instrument_function_exit())),
            ("no-infs-fp-math", truth(function.no_infs_fp_math())),
            ("no-nans-fp-math", truth(function.no_nans_fp_math())),
            ("no-signed-zeros-fp-math", truth(function.no_signed_zeros_fp_math())),
        ];
        for (key, value) in settings {
            self.put(value.map(|value| (" \"", key, "\"=", Quoted(value))));
        }
    }

    /// Those of one group exclude each other, and the first counts.
    fn arm_state(&mut self, function: Func<'a>) {
        let streaming = [
            (function.arm_streaming(), "pstate_sm_enabled"),
            (function.arm_locally_streaming(), "pstate_sm_body"),
            (function.arm_streaming_compatible(), "pstate_sm_compatible"),
        ];
        let storage = [
            (function.arm_new_za(), "new_za"),
            (function.arm_in_za(), "in_za"),
            (function.arm_out_za(), "out_za"),
            (function.arm_inout_za(), "inout_za"),
            (function.arm_preserves_za(), "preserves_za"),
        ];
        for group in [&streaming[..], &storage[..]] {
            self.put(group.iter().find(|(is_set, _)| *is_set).map(|&(_, name)| (" \"aarch64_", name, "\"")));
        }
    }

    fn memory_effects(&mut self, effects: Option<MemoryEffects<'_>>) {
        if let Some(it) = effects {
            let (target0, target1) = (it.target_mem0(), it.target_mem1());
            self.memory([it.arg_mem(), it.inaccessible_mem(), it.errno_mem(), it.other(), target0, target1]);
        }
    }

    /// The kinds of memory are in the order in which LLVM packs them.
    fn memory(&mut self, [arguments, inaccessible, errno, other, target0, target1]: [u64; 6]) {
        let keyword = |access| ModRef::from_number(access).map(ModRef::keyword);
        self.put((" memory(", keyword(other)));
        let kinds = [
            ("argmem", arguments),
            ("inaccessiblemem", inaccessible),
            ("errnomem", errno),
            ("target_mem0", target0),
            ("target_mem1", target1),
        ];
        for (kind, access) in kinds {
            self.put_if(access != other, (", ", kind, ": ", keyword(access)));
        }
        self.put(")");
    }

    /// Attributes that are given by LLVM's own names: `"cold"` or `["key", "value"]`.
    pub(super) fn passthrough(&mut self, entries: &[Attr]) {
        let ctx = self.ctx;
        for &entry in entries {
            let Some((key, value)) = key_and_value(ctx, entry) else {
                return self.fail("an attribute for LLVM must be a string, or a pair of strings");
            };
            let (name, value) = (ctx.text(key), value.filter(|&value| value != Ident::EMPTY));
            if NUMBERED.contains(&&*name) {
                match value.and_then(|value| ctx.text(value).parse().ok()) {
                    Some(number) => self.numbered_attribute(&name, number),
                    None => self.fail(format_args!("LLVM's attribute '{name}' needs a number")),
                }
            } else if !KEYWORDS.split(' ').any(|keyword| keyword == name) {
                self.put((" ", key, value.map(|value| ("=", value))));
            } else if value.is_none() {
                self.put((" ", &*name));
            } else {
                self.fail(format_args!("LLVM's attribute '{name}' takes no value"));
            }
        }
    }

    /// Unpacks the number that LLVM keeps for an attribute.
    fn numbered_attribute(&mut self, name: &str, number: u64) {
        let (high, low) = (number >> 32, number as u32);
        match name {
            "allocsize" => self.put((" allocsize(", high, (low != u32::MAX).then_some((",", low)), ")")),
            "vscale_range" => self.put((" vscale_range(", high, ",", low, ")")),
            "uwtable" => self.keywords([(number == 1, " uwtable(sync)"), (number == 2, " uwtable")]),
            "memory" => self.memory(std::array::from_fn(|kind| (number >> (2 * kind)) & 3)),
            "allockind" => {
                let kinds = ["alloc", "realloc", "free", "uninitialized", "zeroed", "aligned"];
                let set = kinds.into_iter().enumerate().filter(|(bit, _)| number & (1 << bit) != 0);
                let list = set.map(|(_, kind)| kind).collect::<Vec<_>>().join(",");
                self.put((" allockind(\"", list.as_str(), "\")"));
            }
            _ => self.put((" ", name, "(", number, ")")),
        }
    }

    /// The metadata of an OpenCL kernel.
    pub(super) fn kernel_metadata(&mut self, function: Func<'a>) {
        if let Some(hint) = function.vec_type_hint() {
            let ty = self.ctx.as_type(hint.hint());
            self.put((" !vec_type_hint !{", ty, " undef, i32 ", u32::from(hint.is_signed()), "}"));
        }
        let sub_group = function.intel_reqd_sub_group_size().map(|size| [i64::from(size)][..].into());
        let lists = [
            ("work_group_size_hint", function.work_group_size_hint()),
            ("reqd_work_group_size", function.reqd_work_group_size()),
            ("intel_reqd_sub_group_size", sub_group),
        ];
        for (name, sizes) in lists {
            let Some(sizes) = sizes else { continue };
            self.put((" !", name, " !{"));
            self.list(sizes, |w, size| w.put(("i32 ", size)));
            self.put("}");
        }
    }

    /// Writes what the discardable attributes of an instruction say.
    pub(super) fn discardable_attributes(&mut self) {
        let ctx = self.ctx;
        self.refuse_target_attributes();
        let Some(given) = ctx.find_entry(self.body.discardable_attrs(self.op), "llvm.mmra") else { return };
        let tags = ctx.as_array(given).unwrap_or(std::slice::from_ref(&given));
        let is_list = tags.len() != 1;
        self.put((", !mmra ", is_list.then_some("!{")));
        self.list(tags, |w, &tag| match MmraTag::of(ctx, tag) {
            Some(tag) => w.put(("!{!", tag.prefix(), ", !", tag.suffix(), "}")),
            None => w.fail("'llvm.mmra' must be a #llvm.mmra_tag, or an array of them"),
        });
        self.put_if(is_list, "}");
    }

    pub(super) fn refuse_target_attributes(&mut self) {
        let body = self.body;
        body.discardable_attrs(self.op).iter().for_each(|&(name, _)| self.refuse_target_attribute(name));
    }

    fn refuse_target_attribute(&mut self, name: Ident) {
        let ctx = self.ctx;
        if TARGET_DIALECTS.iter().any(|prefix| ctx.bytes(name).starts_with(prefix.as_bytes())) {
            self.fail(format_args!(
                "its attribute '{}' belongs to a dialect that is not exported",
                ctx.text(name)
            ));
        }
    }
}

fn key_and_value(ctx: &Context, entry: Attr) -> Option<(Ident, Option<Ident>)> {
    match ctx.as_array(entry) {
        Some(&[key, value]) => Some((ctx.as_string(key)?, Some(ctx.as_string(value)?))),
        _ => Some((ctx.as_string(entry)?, None)),
    }
}
