//! Writes a function of any index `%x`, a positive one `%p`, and two memrefs.

use std::fmt::Write;

use super::hash;

const DYNAMIC_2D: &str = "memref<?x?xindex, strided<[?, ?], offset: ?>>";
const DYNAMIC_3D: &str = "memref<?x?x?xindex, strided<[?, ?, ?], offset: ?>>";
const DYNAMIC_1D: &str = "memref<?xindex, strided<[?], offset: ?>>";

pub(super) fn function(seed: u64) -> String {
    let symbols = vec!["%x".to_owned(), "%p".to_owned()];
    let mut writer = Writer { seed, draws: 0, names: 0, text: String::new(), dims: symbols.clone(), symbols };
    writer.block(0);
    format!(
        "func.func @f(%x: index, %p: index, %out: memref<?xindex>, %grid: {DYNAMIC_2D}) {{\n{}return\n}}",
        writer.text
    )
}

struct Writer {
    seed: u64,
    draws: u64,
    names: u32,
    text: String,
    /// The values in sight that may be dimensions, and those that may be symbols.
    dims: Vec<String>,
    symbols: Vec<String>,
}

impl Writer {
    fn below(&mut self, end: usize) -> usize {
        self.draws += 1;
        (hash((self.seed, self.draws)) % end as u64) as usize
    }

    fn pick<T: Copy>(&mut self, choices: &[T]) -> T {
        choices[self.below(choices.len())]
    }

    fn name(&mut self) -> String {
        self.names += 1;
        format!("%v{}", self.names)
    }

    /// One of the latest values, so that ops feed each other.
    fn dim(&mut self) -> String {
        let back = self.below(self.dims.len().min(5));
        self.dims[self.dims.len() - 1 - back].clone()
    }

    fn line(&mut self, line: &str) {
        writeln!(self.text, "{line}").unwrap();
    }

    fn define(&mut self, op: &str) -> String {
        let name = self.name();
        self.line(&format!("{name} = {op}"));
        name
    }

    /// An expression of `d0`, `d1`, `s0` and the positive `s1`.
    fn expr(&mut self, depth: u32) -> String {
        if depth == 0 {
            return self.pick(&["d0", "d0", "d1", "d1", "s0", "s1", "3", "-5"]).to_owned();
        }
        let (left, right) = (self.expr(depth - 1), self.pick(&["2", "3", "4", "8", "s1"]));
        match self.pick(&["+", "+", "-", "*", "floordiv", "ceildiv", "mod"]) {
            sign @ ("+" | "-") => format!("({left} {sign} {})", self.expr(depth - 1)),
            operator => format!("({left} {operator} {right})"),
        }
    }

    fn operands(&mut self) -> String {
        let symbol = self.below(self.symbols.len());
        format!("({}, {})[{}, %p]", self.dim(), self.dim(), self.symbols[symbol])
    }

    fn map(&mut self, results: &str) -> String {
        format!("affine_map<(d0, d1)[s0, s1] -> ({results})>{}", self.operands())
    }

    fn observe(&mut self, value: &str) {
        let (a, b) = (self.dim(), self.dim());
        self.line(&format!(
            "affine.store {value}, %out[({a} + {b}) floordiv 4 + {a} mod 8] : memref<?xindex>"
        ));
    }

    fn block(&mut self, depth: u32) {
        let (dims, symbols) = (self.dims.len(), self.symbols.len());
        for _ in 0..6 {
            match self.below(if depth < 2 { 12 } else { 8 }) {
                0..3 => self.apply(depth),
                3 => self.extreme(),
                4 | 5 => self.indices(),
                6 | 7 => self.views(),
                8 | 9 => self.counted_loop(depth),
                10 => self.parallel_loop(depth),
                _ => self.conditional(depth),
            }
        }
        let last = self.dim();
        self.observe(&last);
        self.dims.truncate(dims);
        self.symbols.truncate(symbols);
    }

    fn apply(&mut self, depth: u32) {
        let (expr, number) = (self.expr(2), self.pick(&[-9, 0, 1, 6]));
        let op = if self.below(5) == 0 {
            format!("arith.constant {number} : index")
        } else {
            format!("affine.apply {}", self.map(&expr))
        };
        let value = self.define(&op);
        self.symbols.extend((depth == 0).then(|| value.clone()));
        self.dims.push(value);
    }

    fn extreme(&mut self) {
        let (results, kind) = (format!("{}, {}", self.expr(1), self.expr(2)), self.pick(&["min", "max"]));
        let (map, other, outer) = (self.map(&results), self.dim(), self.pick(&["min", "max"]));
        let inner = self.define(&format!("affine.{kind} {map}"));
        let value =
            self.define(&format!("affine.{outer} affine_map<(d0, d1) -> (d1, d0, 7)>({inner}, {other})"));
        self.observe(&value);
    }

    fn indices(&mut self) {
        let sizes = ["1", "2", "3", "4", "%p"];
        let (place, parts, [a, b, c]) = (self.dim(), self.name(), [(); 3].map(|()| self.pick(&sizes)));
        self.line(&format!(
            "{parts}:3 = affine.delinearize_index {place} into ({a}, {b}) : index, index, index"
        ));
        let first = if self.below(2) == 0 { format!("{parts}#0") } else { self.dim() };
        let middle = self.pick(&[a, a, c]);
        let joined = self.define(&format!(
            "affine.linearize_index [{first}, {parts}#1, {parts}#2] by ({middle}, {b}) : index"
        ));
        let disjoint =
            self.define(&format!("affine.linearize_index disjoint [{first}, {parts}#2] by ({b}) : index"));
        let (again, last) = (self.name(), self.pick(&[b, "2"]));
        self.line(&format!(
            "{again}:3 = affine.delinearize_index {disjoint} into (2, {last}) : index, index, index"
        ));
        let sum = self.define(&format!(
            "affine.apply affine_map<(d0, d1, d2) -> (d0 * 4 + d1 * 2 + d2)>({again}#0, {again}#1, {again}#2)"
        ));
        [&joined, &sum].into_iter().for_each(|value| self.observe(value));
        self.dims.extend([format!("{parts}#1"), joined]);
    }

    /// Stores through a chain of views. The addresses may lie anywhere, since nothing is ever read.
    fn views(&mut self) {
        let (a, b, stride) = (self.dim(), self.dim(), self.pick(&["1", "2", "%p"]));
        let [one, six] = [1, 6].map(|number| self.define(&format!("arith.constant {number} : index")));
        let tile = self.define(&format!(
            "memref.subview %grid[{a}, 2] [%p, {six}] [{stride}, 3] : {DYNAMIC_2D} to {DYNAMIC_2D}"
        ));
        let [two, three] = [2, 3].map(|number| self.define(&format!("arith.constant {number} : index")));
        let split =
            format!("[[0], [1, 2]] output_shape [%p, {two}, {three}] : {DYNAMIC_2D} into {DYNAMIC_3D}");
        let cube = self.define(&format!("memref.expand_shape {tile} {split}"));
        self.line(&format!("memref.store {b}, {cube}[{b}, {one}, {two}] : {DYNAMIC_3D}"));
        // A column has one element in each row, so the stride between its columns must not count.
        let column = self.define(&format!(
            "memref.subview {tile}[0, {b}] [%p, {one}] [1, 1] : {DYNAMIC_2D} to {DYNAMIC_2D}"
        ));
        let flat =
            self.define(&format!("memref.collapse_shape {column} [[0, 1]] : {DYNAMIC_2D} into {DYNAMIC_1D}"));
        let last = self.define("affine.apply affine_map<()[s0] -> (s0 - 1)>()[%p]");
        self.line(&format!("memref.store {a}, {flat}[{last}] : {DYNAMIC_1D}"));
        let row = self.define(&format!(
            "memref.subview {tile}[{b}, 1] [1, {two}] [1, 2] : {DYNAMIC_2D} to {DYNAMIC_1D}"
        ));
        self.line(&format!("memref.store {a}, {row}[{one}] : {DYNAMIC_1D}"));
    }

    fn counted_loop(&mut self, depth: u32) {
        let (lower, upper) = (format!("{} mod 4 - 2, -1", self.expr(1)), format!("{}, 5", self.expr(1)));
        let bounds = match self.below(3) {
            0 => format!("max {} to min {}", self.map(&lower), self.map(&upper)),
            _ => format!("{} to {}", self.pick(&[0, 0, -4, 4]), self.pick(&[0, 3, 4, 8])),
        };
        let ([total, counter, carried], step) = ([(); 3].map(|()| self.name()), self.pick(&[1, 1, 2, 4]));
        self.line(&format!(
            "{total} = affine.for {counter} = {bounds} step {step} iter_args({carried} = %x) -> index {{"
        ));
        self.dims.push(counter.clone());
        self.block(depth + 1);
        self.dims.pop();
        let sum = self.define(&format!("arith.addi {carried}, {counter} : index"));
        self.line(&format!("affine.yield {sum} : index\n}}"));
        self.observe(&total);
    }

    fn parallel_loop(&mut self, depth: u32) {
        let ([total, i, j], start) = ([(); 3].map(|()| self.name()), self.dim());
        let bounds = format!("(max({start} mod 3, 1), -1) to (3, min(symbol(%p), 2)) step (1, 2)");
        self.line(&format!("{total} = affine.parallel ({i}, {j}) = {bounds} reduce (\"addi\") -> i64 {{"));
        self.dims.extend([i.clone(), j]);
        self.block(depth + 1);
        self.dims.truncate(self.dims.len() - 2);
        let term = self.define(&format!("arith.index_cast {i} : index to i64"));
        self.line(&format!("affine.yield {term} : i64\n}}"));
        let sum = self.define(&format!("arith.index_cast {total} : i64 to index"));
        self.observe(&sum);
    }

    fn conditional(&mut self, depth: u32) {
        let constraints = format!("{} >= 0, {} mod 2 == 0", self.expr(2), self.expr(1));
        let operands = self.operands();
        self.line(&format!("affine.if affine_set<(d0, d1)[s0, s1] : ({constraints})>{operands} {{"));
        self.block(depth + 1);
        self.line("} else {");
        self.block(depth + 1);
        self.line("}");
    }
}
