// RUN: --split-input-file --allow-unregistered-dialect
// Each chunk breaks one rule, so nothing is printed.
func.func @f(%i: i8) {
  index.casts %i : i8 to i16
  return
}
// -----
func.func @f(%i: index) {
  index.casts %i : index to index
  return
}
