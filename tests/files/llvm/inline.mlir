// RUN: --inline --split-input-file
// A fixed allocation leaves the loop, and a variable one is freed in each iteration.
llvm.func @use(!llvm.ptr)
llvm.func @scratch(%n: i32) {
  %one = llvm.mlir.constant(1 : i32) : i32
  %fixed = llvm.alloca %one x i64 : (i32) -> !llvm.ptr
  %variable = llvm.alloca %n x i8 : (i32) -> !llvm.ptr
  llvm.call @use(%fixed) : (!llvm.ptr) -> ()
  llvm.call @use(%variable) : (!llvm.ptr) -> ()
  llvm.return
}
llvm.func @forever(%n: i32) {
  llvm.br ^loop
^loop:
  llvm.call @scratch(%n) : (i32) -> ()
  llvm.br ^loop
}
// -----
llvm.func @spoil(%p: !llvm.ptr {llvm.byval = f64, llvm.align = 16}, %c: i1, %x: f64) -> f64 {
  llvm.cond_br %c, ^write, ^leave
^write:
  llvm.store %x, %p : f64, !llvm.ptr
  %0 = llvm.load %p : !llvm.ptr -> f64
  llvm.return %0 : f64
^leave:
  llvm.return %x : f64
}
llvm.func @keeps_its_own(%p: !llvm.ptr, %c: i1, %x: f64) -> f64 {
  %0 = llvm.call @spoil(%p, %c, %x) : (!llvm.ptr, i1, f64) -> f64
  llvm.return %0 : f64
}
// -----
// Each copy gets scopes of its own.
#scope = #llvm.alias_scope<id = distinct[0]<>, domain = <id = distinct[1]<>>>
#group = #llvm.access_group<id = distinct[2]<>>
llvm.func @scoped(%p: !llvm.ptr, %x: i8) {
  llvm.intr.experimental.noalias.scope.decl #scope
  llvm.store %x, %p {alias_scopes = [#scope]} : i8, !llvm.ptr
  llvm.return
}
llvm.func @twice(%p: !llvm.ptr, %x: i8) {
  llvm.call @scoped(%p, %x) {access_groups = [#group]} : (!llvm.ptr, i8) -> ()
  llvm.call @scoped(%p, %x) : (!llvm.ptr, i8) -> ()
  llvm.return
}
// -----
llvm.func @copy(%to: !llvm.ptr {llvm.noalias}, %from: !llvm.ptr) {
  %next = llvm.getelementptr %to[1] : (!llvm.ptr) -> !llvm.ptr, i8
  %0 = llvm.load %from : !llvm.ptr -> i8
  llvm.store %0, %next : i8, !llvm.ptr
  llvm.return
}
llvm.func @keeps_the_promise(%p: !llvm.ptr, %q: !llvm.ptr) {
  llvm.call @copy(%p, %q) : (!llvm.ptr, !llvm.ptr) -> ()
  llvm.return
}
// -----
llvm.func @plain() { llvm.return }
llvm.func @unwilling() attributes {no_inline} { llvm.return }
llvm.func @variadic(...) { llvm.return }
llvm.func @catching() attributes {personality = @plain} { llvm.return }
llvm.func @twice() attributes {passthrough = ["returns_twice"]} { llvm.return }
llvm.func @in_place(%p: !llvm.ptr {llvm.inalloca = i8}) { llvm.return }
llvm.func @tagged() {
  llvm.blocktag <id = 0>
  llvm.return
}
llvm.func @all_stay(%p: !llvm.ptr) {
  llvm.call @plain() {no_inline} : () -> ()
  llvm.call @unwilling() : () -> ()
  llvm.call @variadic() vararg(!llvm.func<void (...)>) : () -> ()
  llvm.call @catching() : () -> ()
  llvm.call @twice() : () -> ()
  llvm.call @in_place(%p) : (!llvm.ptr) -> ()
  llvm.call @tagged() : () -> ()
  llvm.return
}
// -----
// A call cannot reach memory whose address it has no way to learn.
llvm.func @log(i32)
llvm.func @logs(%p: !llvm.ptr {llvm.noalias}, %n: i64) {
  %q = llvm.getelementptr %p[%n] : (!llvm.ptr, i64) -> !llvm.ptr, i32
  %x = llvm.load %q : !llvm.ptr -> i32
  llvm.call @log(%x) : (i32) -> ()
  llvm.return
}
llvm.func @calls_logs(%p: !llvm.ptr, %n: i64) {
  llvm.call @logs(%p, %n) : (!llvm.ptr, i64) -> ()
  llvm.return
}
// -----
// A function that only reads needs no copy of memory that is aligned, or can be.
llvm.func @peek(%p: !llvm.ptr {llvm.byval = i32, llvm.align = 32}) -> i32 attributes {
    memory_effects = #llvm.memory_effects<other = none, argMem = read, inaccessibleMem = none, errnoMem = none,
                                          targetMem0 = none, targetMem1 = none>} {
  %x = llvm.load %p : !llvm.ptr -> i32
  llvm.return %x : i32
}
llvm.func @shares(%p: !llvm.ptr {llvm.align = 64}, %n: i32) -> i32 {
  %slot = llvm.alloca %n x i32 {alignment = 4} : (i32) -> !llvm.ptr
  %x = llvm.call @peek(%p) : (!llvm.ptr) -> i32
  llvm.store %x, %slot : i32, !llvm.ptr
  %y = llvm.call @peek(%slot) : (!llvm.ptr) -> i32
  llvm.return %y : i32
}
