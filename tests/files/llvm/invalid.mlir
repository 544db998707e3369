// RUN: --split-input-file --allow-unregistered-dialect
// Each chunk breaks one rule, so nothing is printed.
llvm.func @f(%i: i32) {
  llvm.zext %i : i32 to i32
  llvm.return
}
// -----
llvm.func @f(%v: vector<2xi32>) {
  llvm.sext %v : vector<2xi32> to i64
  llvm.return
}
// -----
llvm.func @f(%i: i32) {
  llvm.fpext %i : i32 to f64
  llvm.return
}
// -----
llvm.func @f(%p: !llvm.ptr) {
  llvm.bitcast %p : !llvm.ptr to i64
  llvm.return
}
// -----
llvm.func @f(%p: !llvm.ptr) {
  llvm.bitcast %p : !llvm.ptr to !llvm.ptr<1>
  llvm.return
}
// -----
llvm.func @f(%p: !llvm.ptr) {
  llvm.bitcast %p : !llvm.ptr to vector<1x!llvm.ptr>
  llvm.return
}
// -----
llvm.func @f(%v: vector<2xi32>) {
  llvm.inttoptr %v dereferenceable<bytes = 1> : vector<2xi32> to vector<2x!llvm.ptr>
  llvm.return
}
// -----
llvm.func @f(%i: i32) {
  llvm.icmp "oeq" %i, %i : i32
  llvm.return
}
// -----
llvm.func @f() {
  llvm.mlir.constant(1 : i32) : f32
  llvm.return
}
// -----
llvm.func @f() {
  llvm.mlir.constant(1.0 : f32) : f64
  llvm.return
}
// -----
llvm.func @f() {
  llvm.mlir.constant(1.0 : f32) : i8
  llvm.return
}
// -----
llvm.func @f() {
  llvm.mlir.constant("ab") : !llvm.array<3 x i8>
  llvm.return
}
// -----
llvm.func @f() {
  llvm.mlir.constant([1 : i32]) : !llvm.struct<(i32, i32)>
  llvm.return
}
// -----
llvm.func @f() {
  llvm.mlir.constant([1 : i8]) : !llvm.struct<(i32)>
  llvm.return
}
// -----
llvm.func @f() {
  llvm.mlir.constant([1 : i8]) : !llvm.array<1 x i8>
  llvm.return
}
// -----
llvm.func @f() {
  llvm.mlir.constant([[1 : i8, 2 : i8]]) : !llvm.array<1 x struct<(i8)>>
  llvm.return
}
// -----
llvm.func @f() {
  llvm.mlir.constant(dense<1> : vector<2xi8>) : vector<3xi8>
  llvm.return
}
// -----
llvm.func @f() {
  llvm.mlir.constant(dense<1> : vector<2xi8>) : vector<2xf32>
  llvm.return
}
// -----
llvm.func @f() {
  llvm.mlir.constant(dense<1> : vector<1xi8>) : i8
  llvm.return
}
// -----
llvm.func @f() {
  llvm.mlir.constant(dense<[1, 2]> : vector<2xi8>) : vector<[2]xi8>
  llvm.return
}
// -----
llvm.func @f() {
  llvm.mlir.constant(0) : !llvm.target<"t">
  llvm.return
}
// -----
llvm.func @f() {
  llvm.mlir.constant(unit) : i8
  llvm.return
}
// -----
llvm.func @f() {
  llvm.mlir.zero : !llvm.target<"t">
  llvm.return
}
// -----
llvm.func @f(%i: i32) {
  llvm.alloca %i x !llvm.target<"t"> : (i32) -> !llvm.ptr
  llvm.return
}
// -----
llvm.func @f(%i: i32, %p: !llvm.ptr) {
  llvm.getelementptr %p[0, %i] : (!llvm.ptr, i32) -> !llvm.ptr, !llvm.struct<(i8)>
  llvm.return
}
// -----
llvm.func @f(%p: !llvm.ptr) {
  llvm.getelementptr %p[0, 0] : (!llvm.ptr) -> !llvm.ptr, i8
  llvm.return
}
// -----
llvm.func @f(%p: !llvm.ptr) {
  llvm.getelementptr inbounds_flag %p[0] : (!llvm.ptr) -> !llvm.ptr, i8
  llvm.return
}
// -----
llvm.func @f(%i: i32, %p: !llvm.ptr) {
  "llvm.getelementptr"(%p, %i) <{elem_type = i8, rawConstantIndices = array<i32: 0>}> : (!llvm.ptr, i32) -> !llvm.ptr
  llvm.return
}
// -----
llvm.func @f(%s: !llvm.struct<(i32)>) {
  llvm.extractvalue %s[1] : !llvm.struct<(i32)>
  llvm.return
}
// -----
llvm.func @f(%f: f32, %s: !llvm.struct<(i32)>) {
  "llvm.insertvalue"(%s, %f) <{position = array<i64: 0>}> : (!llvm.struct<(i32)>, f32) -> !llvm.struct<(i32)>
  llvm.return
}
// -----
llvm.func @f(%w: vector<[2]xi32>) {
  llvm.shufflevector %w, %w [0, 1] : vector<[2]xi32>
  llvm.return
}
// -----
llvm.func @f(%p: !llvm.ptr) {
  llvm.load %p : !llvm.ptr -> !llvm.struct<"o", opaque>
  llvm.return
}
// -----
llvm.func @f(%p: !llvm.ptr) {
  llvm.load %p atomic release {alignment = 4} : !llvm.ptr -> i32
  llvm.return
}
// -----
llvm.func @f(%p: !llvm.ptr) {
  llvm.load %p atomic acquire : !llvm.ptr -> i32
  llvm.return
}
// -----
llvm.func @f(%p: !llvm.ptr) {
  llvm.load %p atomic acquire {alignment = 4} : !llvm.ptr -> i24
  llvm.return
}
// -----
llvm.func @f(%p: !llvm.ptr) {
  llvm.load %p {syncscope = "s"} : !llvm.ptr -> i32
  llvm.return
}
// -----
llvm.func @f(%p: !llvm.ptr) {
  llvm.load %p dereferenceable<bytes = 1> : !llvm.ptr -> i32
  llvm.return
}
// -----
llvm.func @f(%i: i32, %p: !llvm.ptr) {
  llvm.store %i, %p atomic acquire {alignment = 4} : i32, !llvm.ptr
  llvm.return
}
// -----
llvm.func @f(%i: i32, %p: !llvm.ptr) {
  llvm.store %i, %p {tbaa = [1]} : i32, !llvm.ptr
  llvm.return
}
// -----
llvm.func @f(%i: i32, %p: !llvm.ptr) {
  llvm.atomicrmw fadd %p, %i monotonic : !llvm.ptr, i32
  llvm.return
}
// -----
llvm.func @f(%f: f32, %p: !llvm.ptr) {
  llvm.atomicrmw add %p, %f monotonic : !llvm.ptr, f32
  llvm.return
}
// -----
llvm.func @f(%c: i1, %p: !llvm.ptr) {
  llvm.atomicrmw xchg %p, %c monotonic : !llvm.ptr, i1
  llvm.return
}
// -----
llvm.func @f(%i: i32, %p: !llvm.ptr) {
  llvm.atomicrmw add %p, %i unordered : !llvm.ptr, i32
  llvm.return
}
// -----
llvm.func @f(%c: i1, %p: !llvm.ptr) {
  llvm.cmpxchg %p, %c, %c monotonic monotonic : !llvm.ptr, i1
  llvm.return
}
// -----
llvm.func @f(%i: i32, %p: !llvm.ptr) {
  llvm.cmpxchg %p, %i, %i unordered monotonic : !llvm.ptr, i32
  llvm.return
}
// -----
llvm.func @f(%i: i32, %p: !llvm.ptr) {
  llvm.cmpxchg %p, %i, %i seq_cst release : !llvm.ptr, i32
  llvm.return
}
// -----
llvm.func @f() {
  llvm.fence monotonic
  llvm.return
}
// -----
llvm.func @f() {
  llvm.call @missing() : () -> ()
  llvm.return
}
// -----
llvm.func @f(%i: i32) {
  llvm.call @f(%i, %i) : (i32, i32) -> ()
  llvm.return
}
// -----
llvm.func @f() {
  llvm.call @f() : () -> i32
  llvm.return
}
// -----
llvm.func @f(%i: i32) {
  llvm.call %i() : i32, () -> ()
  llvm.return
}
// -----
llvm.func @f(%p: !llvm.ptr) {
  llvm.call %p() vararg(!llvm.func<void ()>) : !llvm.ptr, () -> ()
  llvm.return
}
// -----
llvm.func @f(%i: i32, %p: !llvm.ptr) {
  llvm.call %p(%i) vararg(!llvm.func<void (i8, ...)>) : !llvm.ptr, (i32) -> ()
  llvm.return
}
// -----
llvm.func @f() {
  llvm.call @f() {op_bundle_tags = ["t"]} : () -> ()
  llvm.return
}
// -----
llvm.func @f() {
  llvm.call_intrinsic "fabs"() : () -> ()
  llvm.return
}
// -----
llvm.func @f() {
  llvm.inline_asm tail_call_kind = <musttail> "", "" : () -> ()
  llvm.return
}
// -----
llvm.func @f() {
  llvm.invoke @f() to ^end unwind ^end : () -> ()
^end:
  llvm.return
}
// -----
llvm.func @f() {
  llvm.landingpad cleanup : i32
  llvm.return
}
// -----
llvm.func @f(%i: i32) {
  llvm.return %i : i32
^end:
  llvm.return
}
// -----
llvm.func @f(%c: i1) {
  llvm.cond_br %c weights([1]), ^end, ^end
^end:
  llvm.return
}
// -----
llvm.func @f(%i: i32) {
  llvm.switch %i : i32, ^end [1: ^end] {branch_weights = array<i32: 1>}
^end:
  llvm.return
}
// -----
llvm.func @f(%i: i32) {
  "llvm.switch"(%i)[^end, ^end] <{case_operand_segments = array<i32: 0>, operandSegmentSizes = array<i32: 1, 0, 0>}> : (i32) -> ()
^end:
  llvm.return
}
// -----
llvm.func @f(%i: i32) {
  "llvm.switch"(%i)[^end, ^end] <{case_operand_segments = array<i32: 0>, case_values = dense<1> : vector<1xi8>, operandSegmentSizes = array<i32: 1, 0, 0>}> : (i32) -> ()
^end:
  llvm.return
}
// -----
llvm.func @f() {
  llvm.blocktag <id = 1>
  llvm.blocktag <id = 1>
  llvm.return
}
// -----
llvm.func @f() {
  llvm.blockaddress <function = @f, tag = <id = 1>> : !llvm.ptr
  llvm.return
}
// -----
llvm.func @f() {
  llvm.mlir.addressof @missing : !llvm.ptr
  llvm.return
}
// -----
llvm.func @f() {
  llvm.linker_options []
  llvm.return
}
// -----
llvm.func @f(%f: f32) {
  llvm.intr.sincos(%f) : (f32) -> !llvm.struct<(f32, f64)>
  llvm.return
}
// -----
llvm.func @f(%i: i32, %c: i1) {
  "llvm.intr.sadd.with.overflow"(%i, %c) : (i32, i1) -> i32
  llvm.return
}
// -----
llvm.func @f(%v: vector<2xi32>) {
  "llvm.intr.vector.reduce.add"(%v) : (vector<2xi32>) -> i8
  llvm.return
}
// -----
llvm.func @f(%v: vector<2xi32>) {
  "llvm.intr.vector.interleave2"(%v, %v) : (vector<2xi32>, vector<2xi32>) -> vector<2xi32>
  llvm.return
}
// -----
llvm.func @f(%v: vector<2xi32>) {
  llvm.intr.vector.extract %v[0] : vector<[2]xi32> from vector<2xi32>
  llvm.return
}
// -----
llvm.func @f(%w: vector<[2]xi32>) {
  llvm.intr.vector.extract %w[0] : vector<8192xi32> from vector<[2]xi32>
  llvm.return
}
// -----
llvm.func @f(%ps: vector<4x!llvm.ptr>, %m: vector<2xi1>) {
  llvm.intr.masked.gather %ps, %m {alignment = 1 : i32} : (vector<4x!llvm.ptr>, vector<2xi1>) -> vector<2xi32>
  llvm.return
}
// -----
llvm.func @f(%v: vector<2xi32>, %ps: vector<4x!llvm.ptr>, %m: vector<2xi1>) {
  llvm.intr.masked.scatter %v, %ps, %m {alignment = 1 : i32} : vector<2xi32>, vector<2xi1> into vector<4x!llvm.ptr>
  llvm.return
}
// -----
llvm.func @f() attributes {personality = @f} {
  llvm.landingpad : i32
  llvm.return
}
// -----
llvm.func @f(%p: !llvm.ptr) attributes {personality = @f} {
  %0 = llvm.freeze %p : !llvm.ptr
  llvm.landingpad (catch %0 : !llvm.ptr) : i32
  llvm.return
}
// -----
llvm.func @f(%i: i32) attributes {personality = @f} {
  llvm.landingpad cleanup : i8
  llvm.resume %i : i32
^end:
  llvm.return
}
// -----
llvm.func @g(...)
llvm.func @f() {
  llvm.call @g() : () -> ()
  llvm.return
}
// -----
llvm.mlir.global @g() : i8
llvm.func @f() {
  llvm.mlir.addressof @g : !llvm.ptr<1>
  llvm.return
}
// -----
func.func private @g()
llvm.func @f() {
  llvm.mlir.addressof @g : !llvm.ptr
  llvm.return
}
// -----
llvm.func extern_weak @g()
llvm.func @f() {
  llvm.dso_local_equivalent @g : !llvm.ptr
  llvm.return
}
// -----
llvm.mlir.global @g() : i8
llvm.func @f() {
  llvm.dso_local_equivalent @g : !llvm.ptr
  llvm.return
}
// -----
#debug = loc(fused<#llvm.di_subprogram<name = "f">>["a.c":1:1])
llvm.func @f() {
  llvm.call @f() : () -> () loc(unknown)
  llvm.return
} loc(#debug)
// -----
llvm.func common @f()
// -----
llvm.func internal @f()
// -----
llvm.func @f(index)
// -----
llvm.func @f() -> (i8, i8)
// -----
llvm.func @f() comdat(@a::@b)
// -----
llvm.func @f() attributes {no_inline, always_inline} { llvm.return }
// -----
llvm.func @f() attributes {optimize_none} { llvm.return }
// -----
llvm.func @f(i8 {llvm.nonnull})
// -----
llvm.func @f(f32 {llvm.signext})
// -----
llvm.func @f(i8 {llvm.noundef = 1})
// -----
llvm.func @f(!llvm.ptr {llvm.byval})
// -----
llvm.func @f(!llvm.ptr {llvm.align})
// -----
llvm.func @f(i8 {plain})
// -----
llvm.func @f() -> (!llvm.ptr {llvm.readonly})
// -----
llvm.func @f(i8) attributes {res_attrs = [{}]}
// -----
llvm.mlir.global @g() : !llvm.token
// -----
llvm.mlir.global @g("ab") : !llvm.array<1 x i8>
// -----
llvm.mlir.global @g() : !llvm.target<"t">
// -----
llvm.mlir.global @g(0) : !llvm.target<"spirv.t">
// -----
llvm.mlir.global common @g(1 : i8) : i8
// -----
llvm.mlir.global appending @g() : i8
// -----
llvm.mlir.global @g() {alignment = 3} : i8
// -----
llvm.mlir.global @g() : i8 { llvm.return }
// -----
llvm.mlir.global @g() : i8 {
  %0 = llvm.mlir.zero : i1
  llvm.return %0 : i1
}
// -----
llvm.mlir.global @g(0 : i8) : i8 {
  %0 = llvm.mlir.zero : i8
  llvm.return %0 : i8
}
// -----
llvm.mlir.global @g() : i8 {
  llvm.intr.trap
  %0 = llvm.mlir.zero : i8
  llvm.return %0 : i8
}
// -----
llvm.mlir.alias @a : i8 {
  %0 = llvm.mlir.zero : i8
  llvm.return %0 : i8
}
// -----
llvm.mlir.alias common @a : i8 {
  %0 = llvm.mlir.zero : !llvm.ptr
  llvm.return %0 : !llvm.ptr
}
// -----
llvm.func @r() -> !llvm.ptr
llvm.mlir.ifunc external @f : !llvm.func<void ()>, !llvm.ptr @r
// -----
llvm.func @r() { llvm.return }
llvm.mlir.ifunc external @f : !llvm.func<void ()>, !llvm.ptr @r
// -----
llvm.func @f()
llvm.mlir.global_ctors ctors = [@f], priorities = [0 : i32], data = [#llvm.zero]
// -----
llvm.mlir.global_dtors dtors = [], priorities = [0 : i32], data = []
// -----
llvm.comdat @c { llvm.func @f() }
// -----
llvm.module_flags [1]
// -----
llvm.module_flags [#llvm.mlir.module_flag<error, "k", unit>]
// -----
module attributes {toy.a = !llvm.array<1 x void>} {}
// -----
module attributes {toy.a = !llvm.func<void (void)>} {}
// -----
module attributes {toy.a = !llvm.func<label ()>} {}
// -----
module attributes {toy.a = !llvm.struct<(token)>} {}
// -----
module attributes {toy.a = !llvm.struct<opaque>} {}
// -----
module attributes {toy.a = !llvm.struct<"n">} {}
// -----
module attributes {toy.a = [!llvm.struct<"m", (i1)>, !llvm.struct<"m", (i8)>]} {}
// -----
module attributes {toy.a = #llvm.target_features<["avx"]>} {}
// -----
module attributes {toy.a = #llvm.di_label<scope = 1>} {}
// -----
module attributes {toy.a = #llvm.alias_scope<id = 1, domain = <id = "d">>} {}
// -----
module attributes {toy.a = #llvm.loop_unroll<full = 2>} {}
// -----
module attributes {toy.a = memref<!llvm.array<1 x i8>>} {}
