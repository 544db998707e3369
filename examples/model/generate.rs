//! Writes a model as a front end would: one linalg op for each step, each with a new tensor to fill.
//!
//! A layer is attention with several heads and then a gated feed-forward network, each behind a normalization and
//! added to its input. Weights are sines of their indices, so the text stays small and every layer differs.

use std::fmt::{self, Display, Write};

const TOKENS: usize = 8;
const HEADS: usize = 2;
const HEAD_WIDTH: usize = 8;
const WIDTH: usize = HEADS * HEAD_WIDTH;
const HIDDEN_WIDTH: usize = 40;

/// How the layers are spread over functions.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub(crate) enum Layout {
    FunctionForEachLayer,
    OneFunction,
}

/// The text of a module whose `@main` returns an `f32` checksum of the model's output.
pub(crate) fn model(layers: usize, layout: Layout) -> String {
    let mut text =
        format!("// A transformer-like model of {layers} layers, from `cargo run --example model`.\n");
    let mut main = Function::default();
    let mut state = main.weights(&[TOKENS, WIDTH], 0);
    let ty = state.ty();
    for number in 0..layers {
        state = match layout {
            Layout::OneFunction => main.layer(&state, number),
            Layout::FunctionForEachLayer => {
                let mut function = Function::default();
                let output = function.layer(&Tensor { name: "%input".into(), ..state.clone() }, number);
                text += &function.finish(&format!("private @layer{number}(%input: {ty})"), &output.name, &ty);
                main.op(&state.shape, format!("call @layer{number}({}) : ({ty}) -> {ty}", state.name))
            }
        };
    }
    let probe = main.weights(&state.shape, 1);
    let sum = main.reduce(&[(&state, "tw"), (&probe, "tw")], "", "%zero", MULTIPLY_ADD);
    let checksum = main.op(&[], format!("tensor.extract {}[] : {}", sum.name, sum.ty()));
    text + &main.finish("@main()", &checksum.name, "f32")
}

/// What a `linalg.generic` computes: lines that make `%y` of the inputs `%a` and `%b`, and of the old output `%out`.
type Payload<'a> = &'a [&'a str];

const MULTIPLY_ADD: Payload = &["%p = arith.mulf %a, %b : f32", "%y = arith.addf %out, %p : f32"];

#[derive(Clone)]
struct Tensor {
    name: String,
    shape: Vec<usize>,
}

impl Tensor {
    fn ty(&self) -> String {
        tensor_type(&self.shape)
    }
}

impl Display for Tensor {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} : {}", self.name, self.ty())
    }
}

/// A tensor with a letter for each dimension, as in Einstein's notation.
type Indexed<'a> = (&'a Tensor, &'a str);

#[derive(Default)]
struct Function {
    ops: String,
    values: usize,
}

/// The model.
impl Function {
    fn layer(&mut self, input: &Tensor, number: usize) -> Tensor {
        let seed = 2 + 5 * number;
        let normal = self.normalize(input);
        let attended = self.attention(&normal, seed);
        let middle = self.zip("addf", input, &attended);
        let normal = self.normalize(&middle);
        let fed = self.feed_forward(&normal, seed + 2);
        self.zip("addf", &middle, &fed)
    }

    /// Scales each token to a root mean square of 1.
    fn normalize(&mut self, x: &Tensor) -> Tensor {
        let squares = self.reduce(&[(x, "tw"), (x, "tw")], "t", "%zero", MULTIPLY_ADD);
        let mean = self.with_constant("divf", &squares, WIDTH as f64);
        let positive = self.with_constant("addf", &mean, 1e-5);
        let scale = self.each("math.rsqrt", &positive);
        self.map(&[(x, "tw"), (&scale, "t")], "tw", &["%y = arith.mulf %a, %b : f32"])
    }

    /// The letters are `t` for a token, `s` for one that it looks at, `h` for a head and `d` within a head.
    fn attention(&mut self, x: &Tensor, seed: usize) -> Tensor {
        let all = self.project(x, 3 * WIDTH, seed);
        let [query, key, value] = [0, 1, 2].map(|part| self.heads(&all, part * WIDTH));
        let scores = self.reduce(&[(&query, "thd"), (&key, "shd")], "hts", "%zero", MULTIPLY_ADD);
        let scores = self.with_constant("divf", &scores, (HEAD_WIDTH as f64).sqrt());
        let shares = self.softmax(&scores);
        let mixed = self.reduce(&[(&shares, "hts"), (&value, "shd")], "thd", "%zero", MULTIPLY_ADD);
        let collapse = format!("{} [[0], [1, 2]] : {} into {}", mixed.name, mixed.ty(), x.ty());
        let joined = self.op(&x.shape, format!("tensor.collapse_shape {collapse}"));
        self.project(&joined, WIDTH, seed + 1)
    }

    fn softmax(&mut self, x: &Tensor) -> Tensor {
        let largest = self.reduce(&[(x, "hts")], "ht", "%lowest", &["%y = arith.maximumf %out, %a : f32"]);
        let shifted = self.map(&[(x, "hts"), (&largest, "ht")], "hts", &["%y = arith.subf %a, %b : f32"]);
        let powers = self.each("math.exp", &shifted);
        let sums = self.reduce(&[(&powers, "hts")], "ht", "%zero", &["%y = arith.addf %out, %a : f32"]);
        self.map(&[(&powers, "hts"), (&sums, "ht")], "hts", &["%y = arith.divf %a, %b : f32"])
    }

    fn feed_forward(&mut self, x: &Tensor, seed: usize) -> Tensor {
        let [gate, up] = [seed, seed + 1].map(|seed| self.project(x, HIDDEN_WIDTH, seed));
        let negated = self.each("arith.negf", &gate);
        let power = self.each("math.exp", &negated);
        let divisor = self.with_constant("addf", &power, 1.0);
        let opening = self.zip("divf", &gate, &divisor);
        let gated = self.zip("mulf", &opening, &up);
        self.project(&gated, WIDTH, seed + 2)
    }

    /// `WIDTH` columns of `x` from `first` on, split into heads.
    fn heads(&mut self, x: &Tensor, first: usize) -> Tensor {
        let (flat, split) = ([TOKENS, WIDTH], [TOKENS, HEADS, HEAD_WIDTH]);
        let slice = format!("{}[0, {first}] {flat:?} [1, 1] : {} to {}", x.name, x.ty(), tensor_type(&flat));
        let part = self.op(&flat, format!("tensor.extract_slice {slice}"));
        let types = format!("{} into {}", part.ty(), tensor_type(&split));
        self.op(
            &split,
            format!("tensor.expand_shape {} [[0], [1, 2]] output_shape {split:?} : {types}", part.name),
        )
    }

    fn project(&mut self, x: &Tensor, width: usize, seed: usize) -> Tensor {
        let weights = self.weights(&[x.shape[1], width], seed);
        let sums = self.filled(&[TOKENS, width], "%zero");
        let inputs = format!("{}, {} : {}, {}", x.name, weights.name, x.ty(), weights.ty());
        self.op(&sums.shape, format!("linalg.matmul ins({inputs}) outs({sums}) -> {}", sums.ty()))
    }

    /// A matrix with `sin((row + seed + 1) * (column + 3)) / 4` in each place.
    fn weights(&mut self, shape: &[usize], seed: usize) -> Tensor {
        let empty = self.empty(shape);
        let payload = [
            "%row = linalg.index 0 : index",
            "%column = linalg.index 1 : index",
            &format!("%seed = arith.constant {} : index", seed + 1),
            "%three = arith.constant 3 : index",
            "%i = arith.addi %row, %seed : index",
            "%j = arith.addi %column, %three : index",
            "%product = arith.muli %i, %j : index",
            "%whole = arith.index_cast %product : index to i32",
            "%angle = arith.sitofp %whole : i32 to f32",
            "%y = math.sin %angle : f32",
        ];
        let sines = self.generic(&[], (&empty, "rc"), &payload);
        self.with_constant("mulf", &sines, 0.25)
    }
}

/// The ops.
impl Function {
    fn each(&mut self, op: &str, x: &Tensor) -> Tensor {
        let letters = &"ijk"[..x.shape.len()];
        self.map(&[(x, letters)], letters, &[&format!("%y = {op} %a : f32")])
    }

    fn with_constant(&mut self, op: &str, x: &Tensor, number: f64) -> Tensor {
        let letters = &"ijk"[..x.shape.len()];
        let payload =
            [format!("%b = arith.constant {number:.6e} : f32"), format!("%y = arith.{op} %a, %b : f32")];
        self.map(&[(x, letters)], letters, &[&payload[0], &payload[1]])
    }

    fn zip(&mut self, op: &str, a: &Tensor, b: &Tensor) -> Tensor {
        self.map(&[(a, "ij"), (b, "ij")], "ij", &[&format!("%y = arith.{op} %a, %b : f32")])
    }

    fn map(&mut self, inputs: &[Indexed<'_>], letters: &str, payload: Payload<'_>) -> Tensor {
        let output = self.empty(&shape_of(letters, inputs));
        self.generic(inputs, (&output, letters), payload)
    }

    /// Combines, from `start` on, along the dimensions that are not among `letters`.
    fn reduce(&mut self, inputs: &[Indexed<'_>], letters: &str, start: &str, payload: Payload<'_>) -> Tensor {
        let output = self.filled(&shape_of(letters, inputs), start);
        self.generic(inputs, (&output, letters), payload)
    }

    fn generic(&mut self, inputs: &[Indexed<'_>], output: Indexed<'_>, payload: Payload<'_>) -> Tensor {
        let mut loops: Vec<char> = output.1.chars().collect();
        for letter in inputs.iter().flat_map(|(_, letters)| letters.chars()) {
            if !loops.contains(&letter) {
                loops.push(letter);
            }
        }
        let map = |(_, letters): &Indexed<'_>| {
            format!("affine_map<({}) -> ({})>", list(&loops), list(letters.chars()))
        };
        let maps = list(inputs.iter().chain([&output]).map(map));
        let kind = |&letter: &char| if output.1.contains(letter) { "\"parallel\"" } else { "\"reduction\"" };
        let kinds = list(loops.iter().map(kind));
        let (names, types) =
            (list(inputs.iter().map(|it| &it.0.name)), list(inputs.iter().map(|it| it.0.ty())));
        let ins = if inputs.is_empty() { String::new() } else { format!("ins({names} : {types}) ") };
        let arguments = list(["%a: f32", "%b: f32"][..inputs.len()].iter().chain(&["%out: f32"]));
        let (output, payload) = (output.0, payload.join("\n    "));
        let text = format!(
            "linalg.generic {{indexing_maps = [{maps}], iterator_types = [{kinds}]}}\n      {ins}outs({output}) {{\n  \
             ^bb0({arguments}):\n    {payload}\n    linalg.yield %y : f32\n  }} -> {}",
            output.ty()
        );
        self.op(&output.shape, text)
    }

    fn filled(&mut self, shape: &[usize], value: &str) -> Tensor {
        let empty = self.empty(shape);
        self.op(shape, format!("linalg.fill ins({value} : f32) outs({empty}) -> {}", empty.ty()))
    }

    fn empty(&mut self, shape: &[usize]) -> Tensor {
        self.op(shape, format!("tensor.empty() : {}", tensor_type(shape)))
    }

    fn op(&mut self, shape: &[usize], text: String) -> Tensor {
        let name = format!("%{}", self.values);
        self.values += 1;
        writeln!(self.ops, "  {name} = {text}").expect("a string takes any text");
        Tensor { name, shape: shape.into() }
    }

    fn finish(self, head: &str, result: &str, ty: &str) -> String {
        let constants = "  %zero = arith.constant 0.0 : f32\n  %lowest = arith.constant 0xFF800000 : f32";
        format!("\nfunc.func {head} -> {ty} {{\n{constants}\n{}  return {result} : {ty}\n}}\n", self.ops)
    }
}

fn shape_of(letters: &str, inputs: &[Indexed<'_>]) -> Vec<usize> {
    let size = |letter| inputs.iter().find_map(|(input, its)| Some(input.shape[its.find(letter)?]));
    letters.chars().map(|letter| size(letter).expect("an input has each dimension")).collect()
}

fn tensor_type(shape: &[usize]) -> String {
    format!("tensor<{}f32>", shape.iter().map(|size| format!("{size}x")).collect::<String>())
}

fn list(items: impl IntoIterator<Item = impl Display>) -> String {
    items.into_iter().map(|item| item.to_string()).collect::<Vec<_>>().join(", ")
}
