//! Writes modules whose tensors are reused at random, so that most writes have a reason to be copied.
//!
//! A tensor has 8 or 4 elements. Each function takes a number of `%fuel` that bounds recursion, and `%bits` that
//! steer its choices and loops.

use std::fmt::Write;

use fastrand::Rng;

const FUNCTIONS: usize = 3;
const MAX_DEPTH: usize = 3;
const SIZES: [usize; 3] = [8, 8, 4];
const TENSORS: &str = "tensor<8xindex>, tensor<8xindex>, tensor<4xindex>";

#[derive(Clone)]
struct Tensor {
    name: String,
    size: usize,
}

struct Writer {
    rng: Rng,
    text: String,
    names: usize,
    /// Those in scope, oldest first.
    tensors: Vec<Tensor>,
    scalars: Vec<String>,
    function: usize,
    has_foralls: bool,
}

/// Adds an op with one result, and gives its name.
macro_rules! op {
    ($writer:ident, $($text:tt)*) => {{
        let (text, name) = (format!($($text)*), $writer.name());
        writeln!($writer.text, "{name} = {text}").unwrap();
        name
    }};
}

fn ty(size: usize) -> String {
    format!("tensor<{size}xindex>")
}

fn names(tensors: &[Tensor]) -> String {
    tensors.iter().map(|it| it.name.clone()).collect::<Vec<_>>().join(", ")
}

fn types(sizes: &[usize]) -> String {
    sizes.iter().map(|&size| ty(size)).collect::<Vec<_>>().join(", ")
}

pub(super) fn module(seed: u64, has_foralls: bool) -> String {
    let (rng, text) = (Rng::with_seed(seed), String::new());
    let mut writer =
        Writer { rng, text, names: 0, tensors: vec![], scalars: vec![], function: 0, has_foralls };
    for function in 0..FUNCTIONS {
        writer.function = function;
        writer.function();
    }
    writer.text
}

impl Writer {
    fn name(&mut self) -> String {
        self.names += 1;
        format!("%v{}", self.names)
    }

    fn line(&mut self, line: &str) {
        writeln!(self.text, "{line}").unwrap();
    }

    fn function(&mut self) {
        let arguments = self.fresh(&SIZES);
        let frozen = if self.rng.u8(..5) == 0 { "{bufferization.writable = false}" } else { "" };
        let ([a, b, c], number) = ([0, 1, 2].map(|at| &arguments[at].name), self.function);
        self.line(&format!(
            "func.func @f{number}(%fuel: index, %bits: index, {a}: tensor<8xindex>, {b}: tensor<8xindex> {frozen}, \
             {c}: tensor<4xindex>) -> ({TENSORS}) {{"
        ));
        (0..8).for_each(|number| self.line(&format!("%c{number} = arith.constant {number} : index")));
        for size in [4, 8] {
            self.line(&format!("%empty{size} = tensor.empty() : {}", ty(size)));
        }
        self.scalars = vec!["%bits".into()];
        let steps = self.rng.usize(2..12);
        let results = self.block(arguments, steps, 0, &SIZES);
        self.line(&format!("return {} : {TENSORS}\n}}", names(&results)));
    }

    fn fresh(&mut self, sizes: &[usize]) -> Vec<Tensor> {
        sizes.iter().map(|&size| Tensor { name: self.name(), size }).collect()
    }

    /// Writes some steps, and picks tensors to leave the block with.
    fn block(&mut self, arguments: Vec<Tensor>, steps: usize, depth: usize, sizes: &[usize]) -> Vec<Tensor> {
        let outer = (self.tensors.len(), self.scalars.len());
        self.tensors.extend(arguments);
        (0..steps).for_each(|_| self.step(depth));
        let results = self.pick_all(sizes);
        self.tensors.truncate(outer.0);
        self.scalars.truncate(outer.1);
        results
    }

    /// Mostly a recent one.
    fn pick(&mut self, size: usize) -> String {
        let fitting: Vec<&Tensor> = self.tensors.iter().rev().filter(|it| it.size == size).collect();
        let reach = [1, 2, 3, fitting.len()][self.rng.usize(..4)].min(fitting.len());
        fitting[self.rng.usize(..reach)].name.clone()
    }

    fn pick_all(&mut self, sizes: &[usize]) -> Vec<Tensor> {
        sizes.iter().map(|&size| Tensor { name: self.pick(size), size }).collect()
    }

    fn destination(&mut self, size: usize) -> String {
        if self.rng.bool() { format!("%empty{size}") } else { self.pick(size) }
    }

    fn scalar(&mut self) -> String {
        self.scalars[self.scalars.len() - 1 - self.rng.usize(..self.scalars.len().min(3))].clone()
    }

    /// A number below `limit` that no pass knows.
    fn unknown(&mut self, limit: usize) -> String {
        let (scalar, shift) = (self.scalar(), self.rng.usize(..8));
        let shifted = op!(self, "arith.shrui {scalar}, %c{shift} : index");
        op!(self, "arith.remui {shifted}, %c{limit} : index")
    }

    fn condition(&mut self) -> String {
        let bit = self.unknown(2);
        op!(self, "arith.cmpi ne, {bit}, %c0 : index")
    }

    /// Four of eight elements.
    fn slice(&mut self) -> String {
        match self.rng.usize(..6) {
            0 => format!("[{}] [4] [1]", self.unknown(5)),
            1 => "[1] [4] [2]".into(),
            number => format!("[{}] [4] [1]", [0, 0, 2, 4][number - 2]),
        }
    }

    fn step(&mut self, depth: usize) {
        let size = SIZES[self.rng.usize(..3)];
        let kinds = if depth < MAX_DEPTH { 22 } else { 16 };
        let name = match self.rng.usize(..kinds) {
            0..=4 => {
                let target = self.pick(size);
                self.update(&target, size)
            }
            5 | 6 => {
                let (tensor, index, scalar) = (self.pick(size), self.unknown(4), self.scalar());
                let element = op!(self, "tensor.extract {tensor}[{index}] : {}", ty(size));
                let sum = op!(self, "arith.addi {element}, {scalar} : index");
                return self.scalars.push(sum);
            }
            7 | 8 => {
                let (whole, slice) = (self.pick(8), self.slice());
                let name = op!(self, "tensor.extract_slice {whole}{slice} : {} to {}", ty(8), ty(4));
                return self.tensors.push(Tensor { name, size: 4 });
            }
            9..=11 => {
                let name = self.insert_slice(depth);
                return self.tensors.push(Tensor { name, size: 8 });
            }
            12 => self.view(size),
            13 => op!(self, "arith.constant dense<{:?}> : {}", (10..10 + size).collect::<Vec<_>>(), ty(size)),
            14 => {
                let (condition, a, b) = (self.condition(), self.pick(size), self.pick(size));
                op!(self, "arith.select {condition}, {a}, {b} : {}", ty(size))
            }
            15 => {
                let target = format!("%empty{size}");
                self.overwrite(&target, size)
            }
            16 if depth < 2 => return self.call(),
            17 if self.has_foralls => return self.forall(depth),
            16..=18 => return self.choice(depth),
            19 => return self.while_loop(depth),
            _ => return self.for_loop(depth),
        };
        self.tensors.push(Tensor { name, size });
    }

    fn update(&mut self, target: &str, size: usize) -> String {
        let (scalar, index) = (self.scalar(), self.rng.usize(..size));
        match self.rng.usize(..3) {
            0 => op!(self, "tensor.insert {scalar} into {target}[%c{index}] : {}", ty(size)),
            1 => self.generic(target, size, "%old"),
            _ => self.overwrite(target, size),
        }
    }

    fn overwrite(&mut self, target: &str, size: usize) -> String {
        let scalar = self.scalar();
        self.generic(target, size, &scalar)
    }

    /// Adds `term` to the elements of some tensor, which may be read backwards.
    fn generic(&mut self, target: &str, size: usize, term: &str) -> String {
        let (input, ty) = (self.pick(size), ty(size));
        let index = if self.rng.u8(..3) == 0 { format!("{} - i", size - 1) } else { "i".into() };
        op!(
            self,
            "linalg.generic {{indexing_maps = [affine_map<(i) -> ({index})>, affine_map<(i) -> (i)>], \
             iterator_types = [\"parallel\"]}} ins({input} : {ty}) outs({target} : {ty}) {{
             ^bb0(%in: index, %old: index):
               %scaled = arith.muli %in, %c3 : index
               %new = arith.addi %scaled, {term} : index
               linalg.yield %new : index
             }} -> {ty}"
        )
    }

    /// Often of an update of the same slice, with other steps in between.
    fn insert_slice(&mut self, depth: usize) -> String {
        let (whole, slice) = (self.pick(8), self.slice());
        let part = match self.rng.usize(..4) {
            0 => self.pick(4),
            1 => {
                let target = self.destination(4);
                self.overwrite(&target, 4)
            }
            _ => {
                let name = op!(self, "tensor.extract_slice {whole}{slice} : {} to {}", ty(8), ty(4));
                self.tensors.push(Tensor { name, size: 4 });
                (0..self.rng.usize(..2)).for_each(|_| self.step((depth + 1).max(2)));
                let latest = self.tensors.iter().rfind(|it| it.size == 4).unwrap().name.clone();
                self.update(&latest, 4)
            }
        };
        op!(self, "tensor.insert_slice {part} into {whole}{slice} : {} into {}", ty(4), ty(8))
    }

    /// A round trip through another type, with a write on the way.
    fn view(&mut self, size: usize) -> String {
        let (source, scalar, flat) = (self.pick(size), self.scalar(), ty(size));
        if self.rng.bool() {
            let unknown = op!(self, "tensor.cast {source} : {flat} to tensor<?xindex>");
            let written = op!(self, "tensor.insert {scalar} into {unknown}[%c1] : tensor<?xindex>");
            return op!(self, "tensor.cast {written} : tensor<?xindex> to {flat}");
        }
        let (half, rows) = (size / 2, format!("tensor<2x{}xindex>", size / 2));
        let mut name =
            op!(self, "tensor.expand_shape {source} [[0, 1]] output_shape [2, {half}] : {flat} into {rows}");
        if self.rng.bool() {
            name = op!(self, "tensor.insert {scalar} into {name}[%c1, %c0] : {rows}");
        }
        op!(self, "tensor.collapse_shape {name} [[0, 1]] : {rows} into {flat}")
    }

    fn sizes(&mut self) -> Vec<usize> {
        (0..self.rng.usize(1..=3)).map(|_| SIZES[self.rng.usize(..3)]).collect()
    }

    fn yielding_block(&mut self, arguments: Vec<Tensor>, depth: usize, sizes: &[usize], terminator: &str) {
        let steps = self.rng.usize(..4);
        let results = self.block(arguments, steps, depth + 1, sizes);
        self.line(&format!("{terminator} {} : {}", names(&results), types(sizes)));
    }

    fn choice(&mut self, depth: usize) {
        let sizes = self.sizes();
        let (results, types) = (self.fresh(&sizes), types(&sizes));
        let openings = match self.rng.usize(..5) {
            0 => vec![format!("scf.execute_region -> ({types}) {{")],
            1 => {
                let first = format!("scf.index_switch {} -> {types} case 0 {{", self.unknown(3));
                vec![first, "} case 1 {".into(), "} default {".into()]
            }
            _ => vec![format!("scf.if {} -> ({types}) {{", self.condition()), "} else {".into()],
        };
        write!(self.text, "{} = ", names(&results)).unwrap();
        for opening in openings {
            self.line(&opening);
            self.yielding_block(Vec::new(), depth, &sizes, "scf.yield");
        }
        self.line("}");
        self.tensors.extend(results);
    }

    fn carried(&mut self, arguments: &[Tensor]) -> String {
        let pairs = arguments.iter().map(|it| format!("{} = {}", it.name, self.pick(it.size)));
        pairs.collect::<Vec<_>>().join(", ")
    }

    fn for_loop(&mut self, depth: usize) {
        let sizes = self.sizes();
        let (results, arguments, counter) = (self.fresh(&sizes), self.fresh(&sizes), self.name());
        let (carried, types) = (self.carried(&arguments), types(&sizes));
        let trips = if self.rng.bool() { self.unknown(4) } else { "%c3".into() };
        self.line(&format!(
            "{} = scf.for {counter} = %c0 to {trips} step %c1 iter_args({carried}) -> ({types}) {{",
            names(&results)
        ));
        self.scalars.push(counter);
        self.yielding_block(arguments, depth, &sizes, "scf.yield");
        self.scalars.pop();
        self.line("}");
        self.tensors.extend(results);
    }

    fn while_loop(&mut self, depth: usize) {
        let (sizes, forwarded_sizes) = (self.sizes(), self.sizes());
        let (tested, forwarded, results) =
            (self.fresh(&sizes), self.fresh(&forwarded_sizes), self.fresh(&forwarded_sizes));
        let ([last, left, count], trips) = ([(); 3].map(|()| self.name()), self.unknown(3));
        let (carried, inputs, outputs) = (self.carried(&tested), types(&sizes), types(&forwarded_sizes));
        self.line(&format!(
            "{last}, {} = scf.while ({left} = {trips}, {carried}) : (index, {inputs}) -> (index, {outputs}) {{",
            names(&results)
        ));
        let (goes_on, steps) = (op!(self, "arith.cmpi ne, {left}, %c0 : index"), self.rng.usize(..2));
        let passed = names(&self.block(tested, steps, depth + 1, &forwarded_sizes));
        let arguments: String =
            forwarded.iter().map(|it| format!(", {}: {}", it.name, ty(it.size))).collect();
        self.line(&format!("scf.condition({goes_on}) {left}, {passed} : index, {outputs}"));
        self.line(&format!("}} do {{\n^bb0({count}: index{arguments}):"));
        let (fewer, steps) = (op!(self, "arith.subi {count}, %c1 : index"), self.rng.usize(..4));
        let yielded = names(&self.block(forwarded, steps, depth + 1, &sizes));
        self.line(&format!("scf.yield {fewer}, {yielded} : index, {inputs}\n}}"));
        self.tensors.extend(results);
    }

    /// Two threads that each fill a half.
    fn forall(&mut self, depth: usize) {
        let ([name, thread, shared], init) = ([(); 3].map(|()| self.name()), self.destination(8));
        self.line(&format!(
            "{name} = scf.forall ({thread}) in (2) shared_outs({shared} = {init}) -> ({}) {{",
            ty(8)
        ));
        let slice = format!("[{}] [4] [1]", op!(self, "arith.muli {thread}, %c4 : index"));
        let mut half = op!(self, "tensor.extract_slice {shared}{slice} : {} to {}", ty(8), ty(4));
        if init.starts_with("%empty") {
            half = self.overwrite(&half, 4);
        }
        let steps = self.rng.usize(..3);
        let part = names(&self.block(vec![Tensor { name: half, size: 4 }], steps, depth + 1, &[4]));
        self.line(&format!(
            "scf.forall.in_parallel {{ tensor.parallel_insert_slice {part} into {shared}{slice} : {} into {} }}\n}}",
            ty(4),
            ty(8)
        ));
        self.tensors.push(Tensor { name, size: 8 });
    }

    /// Of a later function, or of any while there is fuel.
    fn call(&mut self) {
        let (arguments, results, bits) = (names(&self.pick_all(&SIZES)), self.fresh(&SIZES), self.scalar());
        let signature = format!("(index, index, {TENSORS}) -> ({TENSORS})");
        if self.function + 1 < FUNCTIONS && self.rng.u8(..5) > 0 {
            let callee = self.rng.usize(self.function + 1..FUNCTIONS);
            self.line(&format!(
                "{} = func.call @f{callee}(%fuel, {bits}, {arguments}) : {signature}",
                names(&results)
            ));
        } else {
            let (callee, inner) =
                (self.rng.usize(self.function.saturating_sub(1)..=self.function), names(&self.fresh(&SIZES)));
            let (has_fuel, less) =
                (op!(self, "arith.cmpi ne, %fuel, %c0 : index"), op!(self, "arith.subi %fuel, %c1 : index"));
            self.line(&format!(
                "{} = scf.if {has_fuel} -> ({TENSORS}) {{
                   {inner} = func.call @f{callee}({less}, {bits}, {arguments}) : {signature}
                   scf.yield {inner} : {TENSORS}
                 }} else {{
                   scf.yield {arguments} : {TENSORS}
                 }}",
                names(&results)
            ));
        }
        self.tensors.extend(results);
    }
}
