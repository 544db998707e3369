// RUN: --symbol-dce --allow-unregistered-dialect --split-input-file

func.func private @in_encoding()
func.func private @in_array()
func.func private @in_location()
func.func private @only_in_own_location()
"t.user"() {place = loc(callsite("f" at "g"(fused<[@in_location]>["h"])))} : () -> () loc(fused<@only_in_own_location>["h"])
func.func private @dead() {
  call @only_used_by_dead() : () -> ()
  return
}
func.func private @only_used_by_dead()
"t.user"() {type = tuple<tensor<1xf32, @in_encoding>>, list = [{key = @in_array}]} : () -> ()

// -----

module @inner attributes {sym_visibility = "private"} {
  func.func nested @reached()
  func.func nested @unreached()
}
module @unreached attributes {sym_visibility = "private"} {}
"t.user"() {symbol = @inner::@reached} : () -> ()
