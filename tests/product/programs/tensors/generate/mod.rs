//! Writes a function of tensor ops. It knows each shape, and tells the types and operands only a part of that.

pub(super) mod linalg;

use std::fmt::Write;

use fastrand::Rng;

use super::ARGUMENTS;

const STEPS: usize = 10;
const MAX_RANK: usize = 4;
const MAX_ELEMENTS: usize = 200;

#[derive(Clone)]
struct Tensor {
    name: String,
    shape: Vec<usize>,
    /// Which sizes its type has.
    is_static: Vec<bool>,
}

impl Tensor {
    fn ty(&self) -> String {
        let size =
            |(size, &is_static): (&usize, &bool)| if is_static { format!("{size}x") } else { "?x".into() };
        format!("tensor<{}index>", self.shape.iter().zip(&self.is_static).map(size).collect::<String>())
    }
}

pub(super) fn function(seed: u64) -> String {
    let mut writer = Writer::new(seed);
    let shape: Vec<usize> = (0..writer.rng.usize(1..=3)).map(|_| writer.size()).collect();
    let mut tensor = writer.fresh(&shape);
    for _ in 0..STEPS {
        let is_small = tensor.shape.iter().product::<usize>() < MAX_ELEMENTS;
        tensor = match writer.rng.u8(..12) {
            0..=2 => writer.cast(&tensor),
            3 | 4 if tensor.shape.len() < MAX_RANK => writer.expand(&tensor),
            3..=5 => writer.collapse(&tensor),
            6 | 7 if is_small => writer.pad(&tensor),
            8 if is_small => writer.concat(&tensor),
            9 => writer.insert_slice(&tensor),
            10 => writer.insert_in_loop(&tensor),
            _ => writer.extract_slice(&tensor),
        };
        writer.observe(&tensor);
    }
    writer.finish(&tensor)
}

fn list(items: impl IntoIterator<Item = impl ToString>) -> String {
    items.into_iter().map(|item| item.to_string()).collect::<Vec<_>>().join(", ")
}

/// The head of a block that takes the indices of an element.
fn indexed_block(rank: usize) -> String {
    format!("^bb0({}):", list((0..rank).map(|dimension| format!("%i{dimension}: index"))))
}

struct Writer {
    rng: Rng,
    text: String,
    names: usize,
    /// The name and the type of each value to return.
    results: Vec<(String, String)>,
}

impl Writer {
    fn new(seed: u64) -> Self {
        Self { rng: Rng::with_seed(seed), text: String::new(), names: 0, results: Vec::new() }
    }

    /// The function, which returns this tensor last.
    fn finish(mut self, tensor: &Tensor) -> String {
        self.results.push((tensor.name.clone(), tensor.ty()));
        let arguments = list((0..ARGUMENTS).map(|number| format!("%n{number}: index")));
        let (names, types): (Vec<_>, Vec<_>) = self.results.into_iter().unzip();
        let (names, types) = (list(names), list(types));
        format!("func.func @main({arguments}) -> ({types}) {{\n{}return {names} : {types}\n}}\n", self.text)
    }

    fn define(&mut self, op: &str) -> String {
        self.names += 1;
        writeln!(self.text, "%{} = {op}", self.names).unwrap();
        format!("%{}", self.names)
    }

    /// Defines a tensor by an op in whose text `TYPE` stands for its type.
    fn tensor(&mut self, shape: Vec<usize>, is_static: Vec<bool>, op: &str) -> Tensor {
        let mut tensor = Tensor { name: String::new(), shape, is_static };
        tensor.name = self.define(&op.replace("TYPE", &tensor.ty()));
        tensor
    }

    fn size(&mut self) -> usize {
        if self.rng.u8(..25) == 0 { 0 } else { [1, 2, 3, 4, 6][self.rng.usize(..5)] }
    }

    fn flags(&mut self, count: usize) -> Vec<bool> {
        (0..count).map(|_| self.rng.u8(..3) > 0).collect()
    }

    /// The number as a constant, or as a value that no pass can know.
    fn value(&mut self, number: usize) -> String {
        match self.rng.bool() {
            true if number < ARGUMENTS => format!("%n{number}"),
            _ => self.define(&format!("arith.constant {number} : index")),
        }
    }

    fn values(&mut self, numbers: &[usize]) -> String {
        self.mixed(numbers, &vec![false; numbers.len()])
    }

    fn mixed(&mut self, numbers: &[usize], is_static: &[bool]) -> String {
        let entry = |(&number, &is_static): (&usize, &bool)| {
            if is_static { number.to_string() } else { self.value(number) }
        };
        list(numbers.iter().zip(is_static).map(entry))
    }

    fn any_mixed(&mut self, numbers: &[usize]) -> String {
        let is_static = self.flags(numbers.len());
        self.mixed(numbers, &is_static)
    }

    fn fresh(&mut self, shape: &[usize]) -> Tensor {
        let (count, all_static) = (shape.iter().product::<usize>(), vec![true; shape.len()]);
        let is_static = self.flags(shape.len());
        let dynamic: Vec<usize> = (0..shape.len()).filter(|&at| !is_static[at]).map(|at| shape[at]).collect();
        let (sizes, first) = (self.values(&dynamic), self.rng.usize(..100));
        let first = self.value(first % (2 * ARGUMENTS));
        match self.rng.u8(..4) {
            0 if count <= 24 => {
                let elements: Vec<usize> = (0..count).map(|number| number + ARGUMENTS - 1).collect();
                let elements = self.values(&elements);
                self.tensor(shape.into(), all_static, &format!("tensor.from_elements {elements} : TYPE"))
            }
            1 if dynamic.is_empty() => {
                self.tensor(shape.into(), is_static, &format!("tensor.splat {first} : TYPE"))
            }
            1 => self.tensor(shape.into(), is_static, &format!("tensor.splat {first}[{sizes}] : TYPE")),
            _ => {
                // The element's number in base 8, so that neighbours differ.
                let mut region =
                    format!("{}\n%e0 = arith.addi {first}, %n0 : index\n", indexed_block(shape.len()));
                for at in 0..shape.len() {
                    writeln!(region, "%s{at} = arith.muli %e{at}, %n8 : index").unwrap();
                    writeln!(region, "%e{} = arith.addi %s{at}, %i{at} : index", at + 1).unwrap();
                }
                let op = format!(
                    "tensor.generate {sizes} {{ {region} tensor.yield %e{} : index }} : TYPE",
                    shape.len()
                );
                self.tensor(shape.into(), is_static, &op)
            }
        }
    }

    fn cast_to(&mut self, source: &Tensor, is_static: Vec<bool>) -> Tensor {
        self.tensor(
            source.shape.clone(),
            is_static,
            &format!("tensor.cast {} : {} to TYPE", source.name, source.ty()),
        )
    }

    fn cast(&mut self, source: &Tensor) -> Tensor {
        let forgets = self.rng.bool();
        let is_static =
            source.is_static.iter().map(|&known| if self.rng.bool() { known } else { !forgets }).collect();
        self.cast_to(source, is_static)
    }

    /// Splits one dimension in two.
    fn expand(&mut self, source: &Tensor) -> Tensor {
        let split = self.rng.usize(..source.shape.len());
        let whole = source.shape[split];
        let divisors: Vec<usize> = (1..=6).filter(|&divisor| whole.is_multiple_of(divisor)).collect();
        let inner = divisors[self.rng.usize(..divisors.len())];
        let mut parts = [whole / inner, inner];
        self.rng.shuffle(&mut parts);
        let known = if source.is_static[split] {
            [true; 2]
        } else {
            [[false; 2], [true, false], [false, true]][self.rng.usize(..3)]
        };
        let (mut shape, mut is_static) = (source.shape.clone(), source.is_static.clone());
        shape.splice(split..=split, parts);
        is_static.splice(split..=split, known);
        let (groups, sizes) = (groups(source.shape.len(), split), self.mixed(&shape, &is_static));
        let op = format!(
            "tensor.expand_shape {} {groups} output_shape [{sizes}] : {} into TYPE",
            source.name,
            source.ty()
        );
        self.tensor(shape, is_static, &op)
    }

    /// Joins two neighbouring dimensions.
    fn collapse(&mut self, source: &Tensor) -> Tensor {
        if source.shape.len() == 1 {
            return self.expand(source);
        }
        let joined = self.rng.usize(..source.shape.len() - 1);
        let (mut shape, mut is_static) = (source.shape.clone(), source.is_static.clone());
        let (size, known) = (shape.remove(joined), is_static.remove(joined));
        shape[joined] *= size;
        is_static[joined] &= known;
        let op = format!(
            "tensor.collapse_shape {} {} : {} into TYPE",
            source.name,
            groups(shape.len(), joined),
            source.ty()
        );
        self.tensor(shape, is_static, &op)
    }

    fn pad(&mut self, source: &Tensor) -> Tensor {
        let rank = source.shape.len();
        let [low, high] =
            [6, 3].map(|odds| (0..rank).map(|_| usize::from(self.rng.u8(..odds) == 0)).collect::<Vec<_>>());
        let are_static = self.flags(rank);
        let shape = (0..rank).map(|at| low[at] + source.shape[at] + high[at]).collect();
        let is_static =
            (0..rank).map(|at| (are_static[at] && source.is_static[at]) || self.rng.u8(..4) == 0).collect();
        let (low, high, filler) =
            (self.mixed(&low, &are_static), self.mixed(&high, &are_static), self.value(7));
        let region = format!("{{ {} tensor.yield {filler} : index }}", indexed_block(rank));
        let op =
            format!("tensor.pad {} low[{low}] high[{high}] {region} : {} to TYPE", source.name, source.ty());
        self.tensor(shape, is_static, &op)
    }

    fn concat(&mut self, first: &Tensor) -> Tensor {
        let (joined, mut shape) = (self.rng.usize(..first.shape.len()), first.shape.clone());
        shape[joined] = self.rng.usize(..3);
        let second = self.fresh(&shape);
        shape[joined] += first.shape[joined];
        let is_static = self.flags(shape.len());
        let types = format!("({}, {}) -> TYPE", first.ty(), second.ty());
        self.tensor(
            shape,
            is_static,
            &format!("tensor.concat dim({joined}) {}, {} : {types}", first.name, second.name),
        )
    }

    /// The text of a slice of a tensor that has elements, and its shape and static sizes with perhaps a 1 dropped.
    fn slice(&mut self, whole: &Tensor) -> (String, Vec<usize>, Vec<bool>) {
        let (mut offsets, mut shape, mut strides) = (Vec::new(), Vec::new(), Vec::new());
        for &size in &whole.shape {
            let (offset, stride) =
                if self.rng.bool() { (0, 1) } else { (self.rng.usize(..size), self.rng.usize(1..=2)) };
            let most = (size - offset).div_ceil(stride);
            shape.push(if self.rng.bool() { most } else { self.rng.usize(1..=most) });
            offsets.push(offset);
            strides.push(stride);
        }
        let mut is_static = self.flags(shape.len());
        let text = format!(
            "[{}] [{}] [{}]",
            self.any_mixed(&offsets),
            self.mixed(&shape, &is_static),
            self.any_mixed(&strides)
        );
        let dropped = self.rng.usize(..shape.len());
        if shape.len() > 1 && shape[dropped] == 1 && is_static[dropped] {
            shape.remove(dropped);
            is_static.remove(dropped);
        }
        (text, shape, is_static)
    }

    fn extract_slice(&mut self, source: &Tensor) -> Tensor {
        if source.shape.contains(&0) {
            return self.collapse(source);
        }
        let (slice, shape, is_static) = self.slice(source);
        self.tensor(
            shape,
            is_static,
            &format!("tensor.extract_slice {}{slice} : {} to TYPE", source.name, source.ty()),
        )
    }

    /// Inserts a part, and sometimes reads it back or overwrites it.
    fn insert_slice(&mut self, dest: &Tensor) -> Tensor {
        if dest.shape.contains(&0) {
            return self.collapse(dest);
        }
        let (slice, shape, is_static) = self.slice(dest);
        let mut tensor = dest.clone();
        for _ in 0..self.rng.usize(1..=2) {
            let part = self.fresh(&shape);
            let part = self.cast_to(&part, is_static.clone());
            let op = format!(
                "tensor.insert_slice {} into {}{slice} : {} into TYPE",
                part.name,
                tensor.name,
                part.ty()
            );
            tensor = self.tensor(tensor.shape, tensor.is_static, &op);
        }
        if self.rng.bool() {
            let op = format!("tensor.extract_slice {}{slice} : {} to TYPE", tensor.name, tensor.ty());
            let part = self.tensor(shape, is_static, &op);
            self.results.push((part.name.clone(), part.ty()));
        }
        tensor
    }

    fn indices(&mut self, tensor: &Tensor) -> String {
        let indices: Vec<usize> = tensor.shape.iter().map(|&size| self.rng.usize(..size.max(1))).collect();
        self.values(&indices)
    }

    /// The loop does not run if the tensor has no elements.
    fn insert_in_loop(&mut self, dest: &Tensor) -> Tensor {
        let (trips, indices) = (if dest.shape.contains(&0) { 0 } else { 2 }, self.indices(dest));
        let op = format!(
            "scf.for %i = %n0 to %n{trips} step %n1 iter_args(%so_far = {name}) -> TYPE {{\n\
             %old = tensor.extract {name}[{indices}] : TYPE\n\
             %sum = arith.addi %old, %i : index\n\
             %next = tensor.insert %sum into %so_far[{indices}] : TYPE\n\
             scf.yield %next : TYPE }}",
            name = dest.name
        );
        self.tensor(dest.shape.clone(), dest.is_static.clone(), &op)
    }

    /// Sometimes returns a size or an element.
    fn observe(&mut self, tensor: &Tensor) {
        let op = match self.rng.u8(..5) {
            0 => {
                let dimension = self.rng.usize(..tensor.shape.len());
                format!("tensor.dim {}, {} : {}", tensor.name, self.value(dimension), tensor.ty())
            }
            1 if !tensor.shape.contains(&0) => {
                format!("tensor.extract {}[{}] : {}", tensor.name, self.indices(tensor), tensor.ty())
            }
            _ => return,
        };
        let name = self.define(&op);
        self.results.push((name, "index".into()));
    }
}

/// So many groups of one dimension each, but for one of two.
fn groups(count: usize, pair: usize) -> String {
    let group = |at: usize| match at.cmp(&pair) {
        std::cmp::Ordering::Less => format!("[{at}]"),
        std::cmp::Ordering::Equal => format!("[{at}, {}]", at + 1),
        std::cmp::Ordering::Greater => format!("[{}]", at + 1),
    };
    format!("[{}]", list((0..count).map(group)))
}
