// RUN: --allow-unregistered-dialect --inline --symbol-dce
// NO-PEER: mlir-opt erases what only a type or the text of an attribute names
func.func private @in_attribute() { return }
func.func private @in_result() { return }
func.func private @in_argument() { return }
func.func private @unused() { return }
func.func @main(%a: !my.class<@in_argument>) {
  %0 = "my.use"() {ref = #my.ref<@in_attribute>} : () -> !my.class<@in_result>
  return
}
