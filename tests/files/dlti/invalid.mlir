// RUN: --split-input-file --allow-unregistered-dialect
// Each chunk breaks one rule, so nothing is printed.
module attributes {dlti.dl_spec = 1} {}
// -----
module attributes {dlti.other} {}
// -----
module attributes {dlti.map = #dlti.map<"" = 1>} {}
// -----
module attributes {dlti.map = #dlti.map<i8 = 1, i8 = 2>} {}
// -----
module attributes {toy.a = #dlti.target_device_spec<i8 = 1>} {}
// -----
module attributes {toy.a = #dlti.target_system_spec<"CPU" = 1>} {}
// -----
module attributes {dlti.dl_spec = #dlti.dl_spec<"dlti.endianness" = "middle">} {}
// -----
module attributes {dlti.dl_spec = #dlti.dl_spec<"dlti.colour" = 1>} {}
// -----
module attributes {dlti.dl_spec = #dlti.dl_spec<index = "wide">} {}
// -----
module attributes {dlti.dl_spec = #dlti.dl_spec<i8 = 8>} {}
// -----
module attributes {dlti.dl_spec = #dlti.dl_spec<i8 = dense<[16, 8]> : vector<2xi64>>} {}
// -----
module attributes {dlti.dl_spec = #dlti.dl_spec<!llvm.ptr = dense<64> : vector<2xi64>>} {}
// -----
module attributes {dlti.dl_spec = #dlti.dl_spec<vector<2xi8> = dense<8> : vector<2xi64>>} {}
