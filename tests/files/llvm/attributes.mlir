// RUN: --allow-unregistered-dialect --split-input-file
"toy.types"() {all = [
  !llvm.ptr<0>, !llvm.ptr<3>, !llvm.array<2 x !llvm.array<0 x ptr>>, !llvm.func<void (i32, ...)>, !llvm.func<ptr (...)>,
  !llvm.struct<()>, !llvm.struct<packed (ptr<1>, vector<2x!llvm.ptr>, ppc_fp128)>, !llvm.struct<"hidden", opaque>,
  !llvm.struct<"tree", (i32, array<2 x struct<"forest", (struct<"tree">)>>)>, !llvm.struct<(struct<(index)>)>,
  !llvm.target<"spirv.Image", i32, ptr, 1, 2>, !llvm.target<"plain">, !llvm.x86_amx, !llvm.label, !llvm.metadata, !llvm.token
]} : () -> ()
// -----
"toy.values"() {all = [
  #llvm.zero, #llvm.undef, #llvm.poison, #llvm.constant_range<i32, 0, -12>, #llvm.blockaddress<function = @f, tag = <id = 1>>,
  #llvm<dso_local_equivalent @f>, #llvm<comdat any>, #llvm.cconv<cc_10>, #llvm.framePointerKind<"non-leaf">, #llvm.linkage<weak_odr>,
  #llvm.fastmath<ninf, nnan>, #llvm.overflow<nuw, nsw>, #llvm.tailcallkind<tail>, #llvm.uwtableKind<async>, #llvm.address_space<2>,
  #llvm.target<triple = "x86_64", chip = "znver3", features = <["+avx", "-sse4a"]>>, #llvm.target_features<[]>,
  #llvm.vscale_range<minRange = 1 : i32, maxRange = 2 : i32>, #llvm.vec_type_hint<hint = i32, is_signed = true>,
  #llvm.mlir.workgroup_attribution<5 : i64, f32>, #llvm.dependent_libraries<"m", "c">, #llvm.mmra_tag<"as":"local">,
  #llvm.memory_effects<other = none, argMem = read, inaccessibleMem = write, errnoMem = readwrite, targetMem0 = none, targetMem1 = none>
]} : () -> ()
// -----
llvm.module_flags [
  #llvm.mlir.module_flag<error, "wchar_size", 4 : i32>,
  #llvm.mlir.module_flag<append, "CG Profile", [#llvm.cgprofile_entry<from = @a, to = @b, count = 3>]>,
  #llvm.mlir.module_flag<error, "ProfileSummary", #llvm.profile_summary<format = InstrProf, total_count = 9, max_count = 5,
    max_internal_count = 4, max_function_count = 5, num_counts = 2, num_functions = 1, is_partial_profile = 0,
    detailed_summary = <cut_off = 10, min_count = 5, num_counts = 1>, <cut_off = 20, min_count = 4, num_counts = 2>>>
]
// -----
#group = #llvm.access_group<id = distinct[4]<>>
#scope = #llvm.alias_scope<id = "s", domain = <id = distinct[2]<>, description = "d">>
#char = #llvm.tbaa_type_desc<id = "char", members = {<#llvm.tbaa_root<id = "C">, 0>}>
#next = #llvm.loop_annotation<mustProgress = true>
"toy.hints"() {all = [
  #scope, #llvm.tbaa_root, #llvm.tbaa_tag<base_type = #char, access_type = #char, offset = 0, constant = true>,
  #llvm.loop_annotation<vectorize = <width = 4 : i32, followupAll = #next>, interleave = <count = 2 : i32>,
    unroll = <full = true>, unrollAndJam = <disable = false>, licm = <disable = true>, distribute = <disable = true>,
    pipeline = <initiationinterval = 1 : i32>, peeled = <count = 1 : i32>, unswitch = <partialDisable = true>,
    startLoc = loc(fused<"m">["a.c":1:2]), parallelAccesses = #group>
]} : () -> ()
// -----
#file = #llvm.di_file<"a.c" in "/src">
#unit = #llvm.di_compile_unit<id = distinct[0]<>, sourceLanguage = DW_LANG_C11, file = #file, isOptimized = false, emissionKind = Full, nameTableKind = None>
#int = #llvm.di_basic_type<tag = DW_TAG_base_type, name = "int", sizeInBits = 32, encoding = DW_ATE_signed>
#self = #llvm.di_composite_type<recId = distinct[1]<>, isRecSelf = true>
#list = #llvm.di_composite_type<recId = distinct[1]<>, tag = DW_TAG_structure_type, name = "list", flags = "Vector|Public",
  elements = #llvm.di_derived_type<tag = DW_TAG_pointer_type, baseType = #self, dwarfAddressSpace = 0>, #llvm.di_subrange<count = 2>>
#main = #llvm.di_subprogram<id = distinct[2]<>, compileUnit = #unit, scope = #llvm.di_namespace<name = "n", exportSymbols = false>,
  name = "main", subprogramFlags = "Optimized|Definition", type = <callingConvention = DW_CC_normal, types = #llvm.di_null_type, #list>,
  annotations = #llvm.di_annotation<name = "k", value = "v">>
#block = #llvm.di_lexical_block_file<scope = #llvm.di_lexical_block<scope = #main, line = 2>, discriminator = 0>
#shared = #llvm.di_global_variable<name = "g", file = #file, line = 1, type = #int, isDefined = true>
"toy.debug"() {all = [
  #llvm.di_local_variable<scope = #block, name = "x", arg = 1, type = #int, flags = Artificial>, #llvm.di_label<scope = #main, name = "out">,
  #llvm.di_global_variable_expression<var = #shared, expr = <>>, #llvm.di_common_block<scope = #main, decl = #shared, name = "c">,
  #llvm.di_imported_entity<tag = DW_TAG_imported_module, scope = #main, entity = #llvm.di_module<name = "m", isDecl = true>>,
  #llvm.di_string_type<name = "s", stringLengthExp = <[DW_OP_push_object_address]>>, #llvm.di_generic_subrange<lowerBound = 1, stride = 2>,
  #llvm.di_expression<[DW_OP_deref, DW_OP_LLVM_convert(16, DW_ATE_signed), DW_OP_LLVM_fragment(0, 32)]>
]} : () -> ()
