//! Writes a function in which each step makes a vector of the one before, or of an earlier one.

mod memory;
mod rearrange;

use std::fmt::{self, Display, Write};

use fastrand::Rng;

use super::{INDICES, VSCALE};

const STEPS: usize = 9;
const MAX_ELEMENTS: usize = 48;

#[derive(Clone, Copy, PartialEq)]
struct Dim {
    size: usize,
    is_scalable: bool,
}

const UNIT: Dim = Dim::fixed(1);

impl Dim {
    const fn fixed(size: usize) -> Self {
        Self { size, is_scalable: false }
    }

    /// Its size at run time.
    fn length(self) -> usize {
        if self.is_scalable { self.size * VSCALE } else { self.size }
    }
}

/// A vector, or a scalar if it has no dimensions. It shows as its name.
#[derive(Clone)]
struct Vector {
    name: String,
    dims: Vec<Dim>,
    element: &'static str,
}

impl Vector {
    fn ty(&self) -> String {
        let dim =
            |dim: &Dim| if dim.is_scalable { format!("[{}]x", dim.size) } else { format!("{}x", dim.size) };
        match self.dims.iter().map(dim).collect::<String>() {
            dims if dims.is_empty() => self.element.into(),
            dims => format!("vector<{dims}{}>", self.element),
        }
    }
}

impl Display for Vector {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.name)
    }
}

fn count(dims: &[Dim]) -> usize {
    dims.iter().map(|dim| dim.length()).product()
}

fn is_fixed(dims: &[Dim]) -> bool {
    !dims.iter().any(|dim| dim.is_scalable)
}

fn list(items: impl IntoIterator<Item = impl ToString>) -> String {
    items.into_iter().map(|item| item.to_string()).collect::<Vec<_>>().join(", ")
}

pub(super) fn function(seed: u64) -> String {
    let arguments = (0..INDICES).map(|number| format!("%n{number}: index")).collect();
    let mut writer =
        Writer { rng: Rng::with_seed(seed), text: String::new(), names: 0, arguments, results: Vec::new() };
    let (element, scales) = (if writer.rng.u8(..4) == 0 { "i1" } else { "i32" }, writer.rng.u8(..3) == 0);
    let mut dims: Vec<Dim> = (0..writer.rng.usize(1..=3)).map(|_| writer.dim()).collect();
    let scaled = writer.rng.usize(..dims.len());
    dims[scaled].is_scalable = scales;
    let mut made = vec![writer.fresh(&dims, element)];
    for _ in 0..STEPS {
        let back = if writer.rng.u8(..5) == 0 { writer.rng.usize(..made.len()) } else { 0 };
        let vector = made[made.len() - 1 - back].clone();
        let next = match writer.rng.u8(..10) {
            0 if element == "i32" => writer.reduce(&vector),
            1 | 2 if element == "i32" => writer.through_memory(&vector),
            _ => writer.rearrange(&vector),
        };
        if next.dims.is_empty() || writer.rng.u8(..4) == 0 {
            writer.observe(&next);
        }
        made.extend(Some(next).filter(|next| !next.dims.is_empty()));
    }
    writer.observe(made.last().unwrap());
    let (names, types): (Vec<_>, Vec<_>) = writer.results.into_iter().unzip();
    let (arguments, names, types) = (list(writer.arguments), list(names), list(types));
    format!("func.func @main({arguments}) -> ({types}) {{\n{}return {names} : {types}\n}}\n", writer.text)
}

struct Writer {
    rng: Rng,
    text: String,
    names: usize,
    arguments: Vec<String>,
    /// The name and the type of each value to return.
    results: Vec<(String, String)>,
}

impl Writer {
    fn line(&mut self, text: &str) {
        writeln!(self.text, "{text}").unwrap();
    }

    fn name(&mut self) -> String {
        self.names += 1;
        format!("%{}", self.names)
    }

    fn define(&mut self, op: &str) -> String {
        let name = self.name();
        self.line(&format!("{name} = {op}"));
        name
    }

    /// Defines a vector by an op in whose text `TYPE` stands for its type.
    fn vector(&mut self, dims: &[Dim], element: &'static str, op: &str) -> Vector {
        let mut vector = Vector { name: String::new(), dims: dims.into(), element };
        vector.name = self.define(&op.replace("TYPE", &vector.ty()));
        vector
    }

    fn argument(&mut self, ty: &str) -> String {
        let name = self.name();
        self.arguments.push(format!("{name}: {ty}"));
        name
    }

    fn observe(&mut self, vector: &Vector) {
        self.results.push((vector.name.clone(), vector.ty()));
    }

    fn dim(&mut self) -> Dim {
        Dim::fixed([1, 1, 2, 2, 3, 4][self.rng.usize(..6)])
    }

    /// The number as a constant, or as a value that no pass can know.
    fn index(&mut self, number: usize) -> String {
        match self.rng.u8(..3) {
            0 if number < INDICES => format!("%n{number}"),
            _ => self.define(&format!("arith.constant {number} : index")),
        }
    }

    fn literal(&mut self, dims: &[Dim], element: &str) -> String {
        match dims {
            [] if element == "i1" => self.rng.bool().to_string(),
            [] => self.rng.i32(-3..9).to_string(),
            [first, rest @ ..] => format!("[{}]", list((0..first.size).map(|_| self.literal(rest, element)))),
        }
    }

    /// A value that comes from one of the ops which rewrites look through, or else from an argument.
    fn fresh(&mut self, dims: &[Dim], element: &'static str) -> Vector {
        let op = match self.rng.u8(..if element == "i1" { 12 } else { 7 }) {
            0..=3 if dims.is_empty() && element == "i1" => format!("arith.constant {}", self.rng.bool()),
            0..=3 if dims.is_empty() => format!("arith.constant {} : TYPE", self.literal(&[], element)),
            _ if dims.is_empty() => return self.unknown(dims, element),
            0 => format!("arith.constant dense<{}> : TYPE", self.literal(&[], element)),
            1 if is_fixed(dims) => format!("arith.constant dense<{}> : TYPE", self.literal(dims, element)),
            2 if is_fixed(dims) && count(dims) <= 8 => {
                format!(
                    "vector.from_elements {} : TYPE",
                    list((0..count(dims)).map(|_| self.fresh(&[], element)))
                )
            }
            3 | 4 => {
                let last = &dims[self.rng.usize(..=dims.len())..];
                let kept: Vec<Dim> =
                    last.iter().map(|&dim| if self.rng.u8(..3) == 0 { UNIT } else { dim }).collect();
                let source = self.fresh(&kept, element);
                format!("vector.broadcast {source} : {} to TYPE", source.ty())
            }
            7..=9 => format!("vector.create_mask {} : TYPE", list(dims.iter().map(|&dim| self.bound(dim)))),
            10 | 11 => {
                let bound = |dim: &Dim| {
                    if dim.is_scalable || self.rng.bool() { dim.size } else { self.rng.usize(1..=dim.size) }
                };
                format!("vector.constant_mask [{}] : TYPE", list(dims.iter().map(bound)))
            }
            _ => return self.unknown(dims, element),
        };
        self.vector(dims, element, &op)
    }

    fn unknown(&mut self, dims: &[Dim], element: &'static str) -> Vector {
        let mut vector = Vector { name: String::new(), dims: dims.into(), element };
        vector.name = self.argument(&vector.ty());
        vector
    }

    fn bound(&mut self, dim: Dim) -> String {
        match self.rng.u8(..10) {
            0 => self.define("arith.constant -2 : index"),
            1 | 2 => {
                let factor = self.rng.usize(1..=dim.size);
                let (factor, vscale) = (self.index(factor), self.define("vector.vscale"));
                self.define(&format!("arith.muli {vscale}, {factor} : index"))
            }
            3..=5 => self.index(dim.size),
            _ => {
                let bound = self.rng.usize(..=dim.length() + 1);
                self.index(bound)
            }
        }
    }

    /// Reduces some dimensions, and perhaps once more under a mask, which the same op then does not equal.
    fn reduce(&mut self, source: &Vector) -> Vector {
        let (rank, ty, kind) = (source.dims.len(), source.ty(), ["add", "mul", "maxsi"][self.rng.usize(..3)]);
        let contracts = self.rng.u8(..4) == 0;
        let mut is_reduced = |at: &usize| match contracts {
            true => at + 1 == rank,
            false => rank == 1 || self.rng.u8(..4) < if source.dims[*at] == UNIT { 3 } else { 1 },
        };
        let (reduced, kept): (Vec<usize>, Vec<usize>) = (0..rank).partition(&mut is_reduced);
        let dims: Vec<Dim> = kept.iter().map(|&at| source.dims[at]).collect();
        let acc = self.fresh(&dims, "i32");
        let op = if contracts {
            let map = |count| {
                let names = |count| list((0..count).map(|at| format!("d{at}")));
                format!("affine_map<({}) -> ({})>", names(rank), names(count))
            };
            let (maps, parallel) = (list([rank, rank, rank - 1].map(map)), "\"parallel\", ".repeat(rank - 1));
            let zero = self.vector(
                &dims,
                "i32",
                if rank == 1 { "arith.constant 0 : i32" } else { "arith.constant dense<0> : TYPE" },
            );
            format!(
                "vector.contract {{indexing_maps = [{maps}], iterator_types = [{parallel}\"reduction\"]}} \
                 {source}, {source}, {zero} : {ty}, {ty} into TYPE"
            )
        } else if rank == 1 {
            format!("vector.reduction <{kind}>, {source}, {acc} : {ty} into TYPE")
        } else {
            format!("vector.multi_reduction <{kind}>, {source}, {acc} [{}] : {ty} to TYPE", list(reduced))
        };
        let mut result = self.vector(&dims, "i32", &op);
        if self.rng.bool() {
            self.observe(&result);
            let mask = self.fresh(&source.dims, "i1");
            result =
                self.vector(&dims, "i32", &format!("vector.mask {mask} {{ {op} }} : {} -> TYPE", mask.ty()));
        }
        if contracts {
            self.vector(&dims, "i32", &format!("arith.addi {result}, {acc} : TYPE"))
        } else {
            result
        }
    }
}
