// RUN: --split-input-file
// The dictionary does not set a native property.
llvm.func @flags(%x: i32) {
  %0 = llvm.add %x, %x {overflowFlags = #llvm.overflow<nsw>} : i32
  %1 = llvm.mul %x, %x overflow<nuw> {overflowFlags = 1 : i32} : i32
  %2 = "llvm.sub"(%x, %x) {overflowFlags = 1 : i32} : (i32, i32) -> i32
  llvm.return
}
// -----
llvm.func @strings() attributes {frame_pointer = "all", target_cpu = "znver3", target_features = "+avx"}
