// RUN:
module attributes {
  dlti.dl_spec = #dlti.dl_spec<
    #dlti.dl_entry<i64, dense<64> : vector<2xi64>>, index = 32 : i32, !llvm.ptr<1> = dense<32> : vector<4xi64>,
    "dlti.endianness" = "big", "dlti.function_pointer_alignment" = #dlti.function_pointer_alignment<32, function_dependent = true>>,
  dlti.target_system_spec = #dlti.target_system_spec<"CPU" = #dlti.target_device_spec<"cores" = 8>>,
  dlti.map = #dlti.map<"caches" = #dlti.map<"L1" = 32768>, f32 = "fast">,
  toy.entry = #dlti.dl_entry<"alone", unit>
} {}
