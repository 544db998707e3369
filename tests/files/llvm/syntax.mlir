// RUN: --split-input-file
llvm.comdat @groups { llvm.comdat_selector @one largest }
llvm.mlir.global private hidden thread_local unnamed_addr constant @text("ab") comdat(@groups::@one) {alignment = 1 : i64}
llvm.mlir.global @outside() {addr_space = 2 : i32, toy.note} : i32
llvm.mlir.global common @zeros(dense<0> : tensor<2xi8>) : !llvm.array<2 x i8>
llvm.mlir.global internal @computed() : !llvm.ptr {
  %0 = llvm.mlir.addressof @text : !llvm.ptr
  llvm.return %0 : !llvm.ptr
}
llvm.mlir.alias weak protected @other {dso_local} : !llvm.func<ptr ()> {
  %0 = llvm.mlir.addressof @pick : !llvm.ptr
  llvm.return %0 : !llvm.ptr
}
llvm.mlir.ifunc external @picked : !llvm.func<f32 (i64)>, !llvm.ptr @other {dso_local}
llvm.func internal local_unnamed_addr fastcc @pick() -> !llvm.ptr vscale_range(1, 2) comdat(@groups::@one) attributes {no_unwind} {
  %0 = llvm.dso_local_equivalent @pick : !llvm.ptr
  llvm.return %0 : !llvm.ptr
}
llvm.func @braces() {}
llvm.mlir.global_ctors ctors = [@pick], priorities = [7 : i32], data = [#llvm.zero]
llvm.mlir.global_dtors dtors = [@pick], priorities = [7 : i32], data = [@text]
llvm.linker_options ["-lm"]
// -----
llvm.func @values(%i: i32, %f: f32, %v: vector<2xf32>, %s: !llvm.struct<(i32, array<2 x f32>)>, %p: !llvm.ptr) {
  llvm.add %i, %i overflow<nuw, nsw> : i32
  llvm.sub %i, %i overflow<none> : i32
  llvm.mul %i, %i : i32
  llvm.shl %i, %i overflow<nuw> : i32
  llvm.udiv exact %i, %i : i32
  llvm.sdiv %i, %i : i32
  llvm.lshr %i, %i : i32
  llvm.ashr exact %i, %i : i32
  llvm.urem %i, %i : i32
  llvm.srem %i, %i : i32
  llvm.and %i, %i : i32
  llvm.or disjoint %i, %i : i32
  llvm.xor %i, %i : i32
  llvm.fadd %v, %v {fastmathFlags = #llvm.fastmath<fast>} : vector<2xf32>
  llvm.fsub %f, %f : f32
  llvm.fmul %f, %f : f32
  llvm.fdiv %f, %f : f32
  llvm.frem %f, %f : f32
  llvm.fneg %f : f32
  %c = llvm.icmp "ule" %p, %p : !llvm.ptr
  llvm.fcmp "_true" %v, %v : vector<2xf32>
  llvm.select %c, %i, %i : i1, i32
  llvm.freeze %i : i32
  llvm.bitcast %v : vector<2xf32> to i64
  llvm.addrspacecast %p : !llvm.ptr to !llvm.ptr<1>
  llvm.inttoptr %i dereferenceable<bytes = 4, mayBeNull = true> : i32 to !llvm.ptr
  llvm.ptrtoint %p : !llvm.ptr to i8
  llvm.sext %i : i32 to i33
  llvm.zext nneg %i : i32 to i64
  llvm.trunc %i overflow<nsw> : i32 to i8
  llvm.sitofp %i : i32 to f16
  llvm.uitofp nneg %i : i32 to f80
  llvm.fptosi %f : f32 to i8
  llvm.fptoui %f : f32 to i8
  llvm.fpext %f : f32 to f64
  llvm.fptrunc %f : f32 to bf16
  llvm.extractelement %v[%i : i32] : vector<2xf32>
  llvm.insertelement %f, %v[%i : i32] : vector<2xf32>
  llvm.shufflevector %v, %v [0, -1, 3] : vector<2xf32>
  llvm.extractvalue %s[1, 0] : !llvm.struct<(i32, array<2 x f32>)>
  llvm.insertvalue %i, %s[0] : !llvm.struct<(i32, array<2 x f32>)>
  llvm.mlir.constant(1 : index) : i32
  llvm.mlir.constant([1 : i8, 2.0 : f32]) : !llvm.struct<(i8, f32)>
  llvm.mlir.constant([[1 : i8], #llvm.zero]) : !llvm.array<2 x struct<(i8)>>
  llvm.mlir.constant(dense<1.0> : vector<2xf32>) : vector<[2]xf32>
  llvm.mlir.undef : i8
  llvm.mlir.poison : i8
  llvm.mlir.none : !llvm.token
  llvm.return
}
// -----
llvm.func @memory(%i: i32, %p: !llvm.ptr {llvm.noalias, llvm.align = 8}) {
  llvm.alloca inalloca %i x i32 {alignment = 0} : (i32) -> !llvm.ptr
  llvm.alloca %i x !llvm.array<2 x i8> {alignment = 16} : (i32) -> !llvm.ptr<5>
  llvm.getelementptr inbounds|nuw %p[%i, 0] : (!llvm.ptr, i32) -> !llvm.ptr, !llvm.struct<(i32)>
  llvm.getelementptr nusw %p[-1] : (!llvm.ptr) -> !llvm.ptr, i8
  llvm.load volatile %p atomic syncscope("agent") acquire invariant invariant_group dereferenceable<bytes = 4> {alignment = 8} : !llvm.ptr -> !llvm.ptr
  llvm.store volatile %i, %p atomic release {alignment = 4, nontemporal} : i32, !llvm.ptr
  llvm.atomicrmw volatile _xor %p, %i acq_rel : !llvm.ptr, i32
  llvm.cmpxchg weak %p, %i, %i syncscope("agent") seq_cst monotonic : !llvm.ptr, i32
  llvm.fence syncscope("agent") release
  llvm.va_arg %p : (!llvm.ptr) -> i32
  llvm.return
}
// -----
llvm.func @print(i32, ...) -> (i32 {llvm.noundef})
llvm.func @control(%i: i32, %c: i1, %p: !llvm.ptr) attributes {personality = @print} {
  %null = llvm.mlir.zero : !llvm.ptr
  %list = llvm.mlir.undef : !llvm.array<1 x ptr>
  llvm.call fastcc tail @print(%i, %c) vararg(!llvm.func<i32 (i32, ...)>) ["a"(%i, %c : i32, i1), "b"()] {no_unwind} : (i32 {llvm.noundef}, i1) -> (i32 {llvm.noundef})
  llvm.call %p(%i) : !llvm.ptr, (i32) -> ()
  llvm.call_intrinsic "llvm.bswap"(%i) ["a"()] : (i32) -> i32
  llvm.inline_asm has_side_effects tail_call_kind = <tail> asm_dialect = intel "nop", "r" %i : (i32) -> ()
  llvm.switch %i : i32, ^empty [-1: ^jump(%i : i32), 2: ^try] {branch_weights = array<i32: 1, 2, 3>}
^empty:
  llvm.switch %i : i32, ^test []
^test:
  llvm.cond_br %c weights([1, 9]), ^jump(%i : i32), ^try
^jump(%x: i32):
  %there = llvm.blockaddress <function = @control, tag = <id = 1>> : !llvm.ptr
  llvm.indirectbr %there : !llvm.ptr, [^jump(%x : i32), ^end]
^try:
  llvm.invoke %p(%i) to ^jump(%i : i32) unwind ^pad : !llvm.ptr, (i32) -> ()
^pad:
  %thrown = llvm.landingpad cleanup (catch %null : !llvm.ptr) (filter %list : !llvm.array<1 x ptr>) : i32
  llvm.resume %thrown : i32
^end:
  llvm.blocktag <id = 1>
  llvm.br ^never
^never:
  llvm.unreachable
}
