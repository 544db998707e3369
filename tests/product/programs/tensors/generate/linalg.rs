//! Writes a function of linalg ops, with reshapes, pads and casts between them.

use std::fmt::Write;

use super::{MAX_ELEMENTS, MAX_RANK, Tensor, Writer, list};

const STEPS: usize = 8;

pub(in super::super) fn function(seed: u64) -> String {
    let mut writer = Writer::new(seed);
    let shape: Vec<usize> = (0..writer.rng.usize(1..=3)).map(|_| writer.size()).collect();
    let mut tensor = writer.operand(&shape);
    for _ in 0..STEPS {
        let may_grow =
            tensor.shape.iter().product::<usize>() < MAX_ELEMENTS / 4 && tensor.shape.len() < MAX_RANK;
        tensor = match writer.rng.u8(..22) {
            0 => writer.cast(&tensor),
            1..=3 if tensor.shape.len() < MAX_RANK => writer.expand(&tensor),
            1..=6 => writer.collapse(&tensor),
            7 | 8 if may_grow => writer.pad(&tensor),
            9 if may_grow => writer.broadcast(&tensor),
            10 => writer.transpose(&tensor),
            11 => writer.elementwise(&tensor),
            12 if writer.rng.bool() => writer.extract_slice(&tensor),
            12 => writer.insert_slice(&tensor),
            _ => writer.generic(&tensor, may_grow),
        };
        // A second use stops a fusion, so it is rare.
        if writer.rng.u8(..3) == 0 {
            writer.observe(&tensor);
        }
    }
    writer.finish(&tensor)
}

/// The loops of a `linalg.generic`, and its operands with their indices.
#[derive(Default)]
struct Generic {
    trips: Vec<usize>,
    reduction: Option<usize>,
    inputs: Vec<(Tensor, Vec<String>)>,
    inits: Vec<(Tensor, Vec<String>)>,
}

impl Generic {
    fn add_loop(&mut self, trips: usize) -> usize {
        self.trips.push(trips);
        self.trips.len() - 1
    }

    fn shape(&self, loops: &[usize]) -> Vec<usize> {
        loops.iter().map(|&position| self.trips[position]).collect()
    }

    fn head(&self) -> String {
        let counters = list((0..self.trips.len()).map(|position| format!("d{position}")));
        let maps = self
            .inputs
            .iter()
            .chain(&self.inits)
            .map(|(_, indices)| format!("affine_map<({counters}) -> ({})>", list(indices)));
        let kind = |position| if self.reduction == Some(position) { "\"reduction\"" } else { "\"parallel\"" };
        let group = |operands: &[(Tensor, Vec<String>)]| {
            typed(&operands.iter().map(|(tensor, _)| tensor).collect::<Vec<_>>())
        };
        format!(
            "linalg.generic {{indexing_maps = [{}], iterator_types = [{}]}} ins({}) outs({})",
            list(maps),
            list((0..self.trips.len()).map(kind)),
            group(&self.inputs),
            group(&self.inits)
        )
    }
}

fn typed(tensors: &[&Tensor]) -> String {
    format!(
        "{} : {}",
        list(tensors.iter().map(|tensor| &tensor.name)),
        list(tensors.iter().map(|tensor| tensor.ty()))
    )
}

fn counters(loops: &[usize]) -> Vec<String> {
    loops.iter().map(|position| format!("d{position}")).collect()
}

impl Writer {
    fn empty(&mut self, shape: &[usize], is_static: Vec<bool>) -> Tensor {
        let dynamic: Vec<usize> = (0..shape.len()).filter(|&at| !is_static[at]).map(|at| shape[at]).collect();
        let sizes = self.values(&dynamic);
        self.tensor(shape.into(), is_static, &format!("tensor.empty({sizes}) : TYPE"))
    }

    /// A tensor with known elements.
    fn operand(&mut self, shape: &[usize]) -> Tensor {
        let (count, all_static) = (shape.iter().product::<usize>(), vec![true; shape.len()]);
        match self.rng.u8(..6) {
            0 => self.tensor(shape.into(), all_static, "arith.constant dense<3> : TYPE"),
            1 if count > 1 => {
                let bytes: String =
                    (0..count).map(|number| format!("{:02X}00000000000000", number % 251)).collect();
                self.tensor(shape.into(), all_static, &format!("arith.constant dense<\"0x{bytes}\"> : TYPE"))
            }
            2 => {
                let (is_static, value) = (self.flags(shape.len()), self.value(5));
                let init = self.empty(shape, is_static);
                let op = format!("linalg.fill ins({value} : index) outs({}) -> TYPE", typed(&[&init]));
                self.tensor(init.shape, init.is_static, &op)
            }
            _ => self.fresh(shape),
        }
    }

    fn shuffled(&mut self, count: usize) -> Vec<usize> {
        let mut order: Vec<usize> = (0..count).collect();
        if self.rng.bool() {
            self.rng.shuffle(&mut order);
        }
        order
    }

    fn transpose(&mut self, source: &Tensor) -> Tensor {
        let order = self.shuffled(source.shape.len());
        let (shape, is_static): (Vec<_>, _) =
            order.iter().map(|&at| (source.shape[at], source.is_static[at])).unzip();
        let init = self.empty(&shape, is_static);
        let op = format!(
            "linalg.transpose ins({}) outs({}) permutation = [{}]",
            typed(&[source]),
            typed(&[&init]),
            list(order)
        );
        self.tensor(shape, init.is_static, &op)
    }

    fn broadcast(&mut self, source: &Tensor) -> Tensor {
        let (mut shape, mut is_static) = (source.shape.clone(), source.is_static.clone());
        let added = self.rng.usize(..=shape.len());
        shape.insert(added, self.size());
        is_static.insert(added, self.rng.bool());
        let init = self.empty(&shape, is_static);
        let op = format!(
            "linalg.broadcast ins({}) outs({}) dimensions = [{added}]",
            typed(&[source]),
            typed(&[&init])
        );
        self.tensor(shape, init.is_static, &op)
    }

    fn elementwise(&mut self, source: &Tensor) -> Tensor {
        let other = self.operand(&source.shape);
        let other = self.cast_to(&other, source.is_static.clone());
        let op = match self.rng.u8(..3) {
            0 => format!("arith.addi {}, {} : TYPE", source.name, other.name),
            1 => format!("linalg.copy ins({}) outs({}) -> TYPE", typed(&[source]), typed(&[&other])),
            _ => format!(
                "linalg.map {{ arith.muli }} ins({}) outs({})",
                typed(&[source, &other]),
                typed(&[source])
            ),
        };
        self.tensor(other.shape, other.is_static, &op)
    }

    fn generic(&mut self, source: &Tensor, may_grow: bool) -> Tensor {
        let mut generic = self.loops_over(source);
        if may_grow && self.rng.u8(..5) == 0 {
            generic.add_loop(self.size());
        }
        if generic.reduction.is_none() && generic.trips.len() > 1 && self.rng.u8(..4) == 0 {
            generic.reduction = Some(self.rng.usize(..generic.trips.len()));
        }
        for _ in 0..self.rng.usize(..3) {
            let mut loops = self.shuffled(generic.trips.len());
            loops.truncate(self.rng.usize(1..=loops.len()));
            let input = match self.rng.u8(..5) {
                0 => generic.inputs[0].clone(),
                _ => (self.operand(&generic.shape(&loops)), counters(&loops)),
            };
            generic.inputs.push(input);
        }
        if !generic
            .inputs
            .iter()
            .any(|(_, indices)| generic.reduction.is_none_or(|at| indices.contains(&format!("d{at}"))))
        {
            let loops = [generic.reduction.unwrap()];
            generic.inputs.push((self.operand(&generic.shape(&loops)), counters(&loops)));
        }
        self.rng.shuffle(&mut generic.inputs);
        let mut are_read = Vec::new();
        for _ in 0..1 + usize::from(self.rng.u8(..5) == 0) {
            are_read.push(self.add_init(&mut generic, may_grow));
        }
        self.write(&generic, &are_read)
    }

    /// Loops that read the source: all of it, a dimension of it through a window, or every second element.
    fn loops_over(&mut self, source: &Tensor) -> Generic {
        let order = self.shuffled(source.shape.len());
        let (mut generic, mut indices) =
            (Generic { trips: vec![0; order.len()], ..Generic::default() }, counters(&order));
        order.iter().zip(&source.shape).for_each(|(&position, &size)| generic.trips[position] = size);
        match self.rng.u8(..10) {
            _ if source.shape.contains(&0) => {}
            0 => {
                let window = self.rng.usize(1..=source.shape[0].min(2));
                generic.trips[order[0]] = self.rng.usize(1..=source.shape[0] - window + 1);
                let position = generic.add_loop(window);
                generic.reduction = Some(position);
                write!(indices[0], " + d{position}").unwrap();
            }
            1 => {
                generic.trips[order[0]] = source.shape[0].div_ceil(2);
                indices[0].push_str(" * 2");
            }
            _ => {}
        }
        generic.inputs.push((source.clone(), indices));
        generic
    }

    /// Says whether the payload is to read the init.
    fn add_init(&mut self, generic: &mut Generic, may_grow: bool) -> bool {
        let mut loops = self.shuffled(generic.trips.len());
        loops.retain(|&position| Some(position) != generic.reduction);
        let is_diagonal = may_grow && self.rng.u8(..12) == 0;
        if is_diagonal {
            loops.push(loops[0]);
        }
        let is_read = self.rng.u8(..5) < if generic.reduction.is_some() { 4 } else { 1 };
        let shape = generic.shape(&loops);
        let init = if is_read || is_diagonal || generic.reduction.is_some() || self.rng.u8(..4) == 0 {
            self.operand(&shape)
        } else {
            let is_static = self.flags(shape.len());
            self.empty(&shape, is_static)
        };
        generic.inits.push((init, counters(&loops)));
        is_read
    }

    /// Writes the op with a payload that weighs each term differently, and gives one of its results.
    fn write(&mut self, generic: &Generic, are_read: &[bool]) -> Tensor {
        let inputs = (0..generic.inputs.len()).map(|number| format!("%in{number}"));
        let inits = (0..generic.inits.len()).map(|number| format!("%out{number}"));
        let mut payload =
            format!("^bb0({}):\n", list(inputs.clone().chain(inits).map(|name| name + ": index")));
        let mut terms: Vec<String> = inputs.filter(|_| self.rng.u8(..8) > 0).collect();
        if terms.is_empty() || self.rng.u8(..3) == 0 {
            writeln!(payload, "%counter = linalg.index {} : index", self.rng.usize(..generic.trips.len()))
                .unwrap();
            terms.push("%counter".into());
        }
        let mut sum = terms.remove(0);
        for (number, term) in terms.iter().enumerate() {
            writeln!(payload, "%p{number} = arith.muli {sum}, %n7 : index\n%s{number} = arith.addi %p{number}, {term} : index").unwrap();
            sum = format!("%s{number}");
        }
        let mut yielded = vec![sum.clone(); are_read.len()];
        for number in (0..are_read.len()).filter(|&number| are_read[number]) {
            writeln!(payload, "%y{number} = arith.addi %out{number}, {sum} : index").unwrap();
            yielded[number] = format!("%y{number}");
        }
        let mut results: Vec<Tensor> = generic.inits.iter().map(|(init, _)| init.clone()).collect();
        for result in &mut results {
            self.names += 1;
            result.name = format!("%{}", self.names);
        }
        writeln!(
            self.text,
            "{} = {} {{\n{payload}linalg.yield {} : {}\n}} -> ({})",
            list(results.iter().map(|result| &result.name)),
            generic.head(),
            list(&yielded),
            list(yielded.iter().map(|_| "index")),
            list(results.iter().map(Tensor::ty))
        )
        .unwrap();
        let chosen = results.swap_remove(self.rng.usize(..results.len()));
        if self.rng.bool() {
            self.results.extend(results.iter().map(|other| (other.name.clone(), other.ty())));
        }
        chosen
    }
}
