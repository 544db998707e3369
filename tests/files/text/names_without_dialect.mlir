// RUN: --allow-unregistered-dialect --cse
// These are no ops of the dialects that they are named like.
"tensor"() : () -> ()
"llvm"() {note} : () -> ()
