//! The whole product, through the facade's public API.

mod bufferizable;
mod bytecode;
mod conversion;
mod dataflow;
mod embedding;
mod findings;
mod fuzz;
mod greedy;
mod growth;
mod model;
mod observed;
mod outside_dialect;
mod programs;
mod reading;
mod to_llvm;
