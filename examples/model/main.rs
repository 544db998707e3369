//! Prints a transformer-like model in linalg on tensors, of any depth.
//!
//! `cargo run --example model -- 48` gives 48 layers with a function each, and `-- 48 --one-function` puts them in one.

mod generate;

use std::process::ExitCode;

use generate::Layout;

fn main() -> ExitCode {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    let request = match &arguments[..] {
        [layers] => layers.parse().ok().zip(Some(Layout::FunctionForEachLayer)),
        [layers, flag] if flag == "--one-function" => layers.parse().ok().zip(Some(Layout::OneFunction)),
        _ => None,
    };
    let Some((layers, layout)) = request else {
        eprintln!("usage: model LAYERS [--one-function]");
        return ExitCode::FAILURE;
    };
    print!("{}", generate::model(layers, layout));
    ExitCode::SUCCESS
}
