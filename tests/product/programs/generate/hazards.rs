//! Functions that tempt a rewrite to do wrong: a risky core under a few random layers of control flow.
//!
//! The core is defined only under its guard, or takes stack memory that must not pile up. The layers repeat it, scope
//! it, call it, or count near the ends of a type.

use std::fmt::Write;

use super::{ARGUMENTS, MEMORY, SIGNATURE, Writer};

const LAYERS: usize = 3;
/// Enough repetitions for small buffers to add up to more than a rewrite may add.
const MANY: i64 = 64;

/// What the next layer may be.
#[derive(Clone, Copy)]
struct Place {
    layers: usize,
    /// Whether it lies directly in a function, and so may have several blocks.
    takes_blocks: bool,
    /// Whether it runs `MANY` times already.
    is_hot: bool,
}

impl Place {
    fn in_region(self) -> Self {
        Self { takes_blocks: false, ..self }
    }

    fn hot(self) -> Self {
        Self { is_hot: true, ..self }
    }
}

impl Writer {
    pub(super) fn hazard(&mut self) {
        let (name, layers) = (self.fresh("@hazard"), self.below(LAYERS + 1));
        line!(self, "func.func {name}({ARGUMENTS}) -> (i64, f64) {{");
        self.layer(Place { layers, takes_blocks: true, is_hot: false });
        line!(self, "return %a, %x : i64, f64\n}}");
        let helpers = std::mem::take(&mut self.helpers);
        self.text.push_str(&helpers);
    }

    fn layer(&mut self, outer: Place) {
        let Some(layers) = outer.layers.checked_sub(1) else { return self.core() };
        let place = Place { layers, ..outer };
        match self.below(if place.is_hot { 6 } else { 10 }) {
            0 => self.loop_near_the_ends(place),
            1 | 2 => self.scope(place),
            3 => self.branch_on_fuel(place),
            4 | 5 => self.helper_calls(place),
            6 if place.takes_blocks => self.long_block_loop(place),
            6 | 7 => self.long_counted_loop(place),
            8 => self.long_while_loop(place),
            _ => self.recursion(place),
        }
    }

    fn core(&mut self) {
        match self.below(10) {
            0 | 1 => self.guarded_poison(),
            2 => self.guarded_trap(),
            3 => self.guarded_dim(),
            4 => self.guarded_buffer(),
            5 => self.scratch("", "memref<131072xi64>"),
            _ => self.scratch("", "memref<512xi64>"),
        }
    }

    /// A shift by `%a`, which steers a conditional only where `%a` is in range.
    fn guarded_poison(&mut self) {
        let (in_range, one) = (self.test_a("ult", 64), self.constant(1, "i64"));
        let bit = self.emit(format!("arith.shli {one}, %a : i64"));
        let is_high = self.emit(format!("arith.cmpi ugt, {bit}, %fuel : i64"));
        let has_result = self.below(2) == 0;
        self.guarded(&in_range, |it| {
            if has_result {
                let ways = "{ scf.yield %a : i64 } else { scf.yield %fuel : i64 }";
                let chosen = it.emit(format!("scf.if {is_high} -> i64 {ways}"));
                it.tally(&chosen);
            } else {
                line!(it, "scf.if {is_high} {{");
                it.tally(&bit);
                line!(it, "}}");
            }
        });
    }

    fn guarded_trap(&mut self) {
        let is_positive = self.test_a("sgt", 0);
        let name = self.choose(&["arith.divui", "arith.remui", "math.ipowi"]);
        self.guarded(&is_positive, |it| {
            let value = it.emit(format!("{name} %fuel, %a : i64"));
            it.tally(&value);
        });
    }

    fn guarded_dim(&mut self) {
        let shape = self.emit("memref.alloca() : memref<2xindex>".into());
        for (dimension, size) in [(0, 1), (1, 4)] {
            let (dimension, size) = (self.constant(dimension, "index"), self.constant(size, "index"));
            line!(self, "memref.store {size}, {shape}[{dimension}] : memref<2xindex>");
        }
        let (in_range, index) =
            (self.test_a("ult", 2), self.emit("arith.index_cast %a : i64 to index".into()));
        let types = format!("({MEMORY}, memref<2xindex>) -> memref<*xi64>");
        let reshaped = self.emit(format!("memref.reshape %memory({shape}) : {types}"));
        self.guarded(&in_range, |it| {
            let size = it.emit(format!("memref.dim {reshaped}, {index} : memref<*xi64>"));
            let size = it.emit(format!("arith.index_cast {size} : index to i64"));
            it.tally(&size);
        });
    }

    /// A buffer of `%a` elements, where that is a small number.
    fn guarded_buffer(&mut self) {
        let (is_positive, size) =
            (self.test_a("sgt", 0), self.emit("arith.index_cast %a : i64 to index".into()));
        self.guarded(&is_positive, |it| {
            line!(it, "memref.alloca_scope {{");
            it.scratch(&size, "memref<?xi64>");
            line!(it, "memref.alloca_scope.return }}");
        });
    }

    fn scratch(&mut self, size: &str, ty: &str) {
        let (buffer, first) = (self.emit(format!("memref.alloca({size}) : {ty}")), self.constant(0, "index"));
        line!(self, "memref.store %a, {buffer}[{first}] : {ty}");
        let value = self.emit(format!("memref.load {buffer}[{first}] : {ty}"));
        self.tally(&value);
    }

    /// Writes ops that run only if the condition holds: in a conditional, or in a loop that is otherwise empty.
    fn guarded(&mut self, condition: &str, write: impl FnOnce(&mut Self)) {
        if self.below(2) == 0 {
            line!(self, "scf.if {condition} {{");
        } else {
            let [zero, one, two] = [0, 1, 2].map(|number| self.constant(number, "index"));
            let trips = self.emit(format!("arith.select {condition}, {two}, {zero} : index"));
            let counter = self.fresh("%v");
            line!(self, "scf.for {counter} = {zero} to {trips} step {one} {{");
        }
        write(self);
        line!(self, "}}");
    }

    /// A loop that is empty or has a few trips, whose distance or whose multiplied step may not fit its type.
    fn loop_near_the_ends(&mut self, place: Place) {
        let (width, is_unsigned) = (self.choose(&[8, 32, 64]), self.below(2) == 0);
        let (ty, sixteenth) = (format!("i{width}"), 1i128 << (width - 4));
        let least = if is_unsigned { 0 } else { -8 * sixteenth };
        let range = match self.below(3) {
            0 => [least + 16 * sixteenth - 2, least + 5, self.choose(&[1, 3])],
            1 => [least + 1, least + 12 * sixteenth, self.choose(&[3, 4]) * sixteenth - 1],
            _ => [least + 16 * sixteenth - 9, least + 16 * sixteenth - 3, 2],
        };
        let [lower, upper, step] = range.map(|number| self.perhaps_hidden(number, &ty));
        let (counter, unsigned) = (self.fresh("%v"), if is_unsigned { "unsigned" } else { "" });
        line!(self, "scf.for {unsigned} {counter} = {lower} to {upper} step {step} : {ty} {{");
        let wide =
            if width == 64 { counter } else { self.emit(format!("arith.extui {counter} : {ty} to i64")) };
        self.tally(&wide);
        self.layer(place.in_region());
        line!(self, "}}");
    }

    /// The number, as a constant or in a way that no fold sees through.
    fn perhaps_hidden(&mut self, number: i128, ty: &str) -> String {
        let constant = self.emit(format!("arith.constant {number} : {ty}"));
        if self.below(3) == 0 {
            return constant;
        }
        let (limit, zero) = (self.constant(1000, "i64"), self.constant(0, ty));
        let always = self.emit(format!("arith.cmpi slt, %fuel, {limit} : i64"));
        self.emit(format!("arith.select {always}, {constant}, {zero} : {ty}"))
    }

    fn scope(&mut self, place: Place) {
        line!(self, "memref.alloca_scope {{");
        self.layer(place.in_region());
        line!(self, "memref.alloca_scope.return }}");
        if self.below(3) == 0 {
            self.tally("%a");
        }
    }

    fn branch_on_fuel(&mut self, place: Place) {
        let zero = self.constant(0, "i64");
        let has_fuel = self.emit(format!("arith.cmpi ne, %fuel, {zero} : i64"));
        line!(self, "scf.if {has_fuel} {{");
        self.layer(place.in_region());
        line!(self, "}}");
    }

    fn helper_calls(&mut self, place: Place) {
        let name = self.helper(|it, _| it.layer(Place { takes_blocks: true, ..place }));
        for _ in 0..1 + self.below(2) {
            self.call_helper(&name, "%fuel");
        }
    }

    fn recursion(&mut self, place: Place) {
        let name = self.helper(|it, name| {
            it.helper_calls(place.hot());
            let one = it.constant(1, "i64");
            let goes_on = it.emit(format!("arith.cmpi sge, %fuel, {one} : i64"));
            let less = it.emit(format!("arith.subi %fuel, {one} : i64"));
            line!(it, "scf.if {goes_on} {{");
            it.call_helper(name, &less);
            line!(it, "}}");
        });
        let depth = self.constant(MANY, "i64");
        self.call_helper(&name, &depth);
    }

    /// Writes a private function out of line, and gives its name.
    fn helper(&mut self, write: impl FnOnce(&mut Self, &str)) -> String {
        let (name, interrupted) = (self.fresh("@helper"), std::mem::take(&mut self.text));
        line!(self, "func.func private {name}({ARGUMENTS}) -> (i64, f64) {{");
        write(self, &name);
        line!(self, "return %a, %x : i64, f64\n}}");
        let function = std::mem::replace(&mut self.text, interrupted);
        self.helpers.push_str(&function);
        name
    }

    fn call_helper(&mut self, name: &str, fuel: &str) {
        line!(self, "func.call {name}({fuel}, %a, %b, %x, %memory) : {SIGNATURE}");
    }

    fn long_counted_loop(&mut self, place: Place) {
        let ([zero, one, many], counter) =
            ([0, 1, MANY].map(|it| self.constant(it, "index")), self.fresh("%v"));
        line!(self, "scf.for {counter} = {zero} to {many} step {one} {{");
        self.layer(place.in_region().hot());
        line!(self, "}}");
    }

    fn long_while_loop(&mut self, place: Place) {
        let (zero, count) = (self.constant(0, "i64"), self.fresh("%v"));
        line!(self, "scf.while ({count} = {zero}) : (i64) -> i64 {{");
        let (goes_on, next) = self.count_up_to(&count, MANY);
        line!(self, "scf.condition({goes_on}) {next} : i64\n}} do {{\n^body({count}: i64):");
        self.layer(place.in_region().hot());
        line!(self, "scf.yield {count} : i64\n}}");
    }

    fn long_block_loop(&mut self, place: Place) {
        let ([head, end], count) = (["^b"; 2].map(|it| self.fresh(it)), self.fresh("%v"));
        let zero = self.constant(0, "i64");
        line!(self, "cf.br {head}({zero} : i64)\n{head}({count}: i64):");
        self.layer(place.hot());
        let (goes_on, next) = self.count_up_to(&count, MANY);
        line!(self, "cf.cond_br {goes_on}, {head}({next} : i64), {end}\n{end}:");
    }

    fn test_a(&mut self, predicate: &str, bound: i64) -> String {
        let bound = self.constant(bound, "i64");
        self.emit(format!("arith.cmpi {predicate}, %a, {bound} : i64"))
    }

    /// Mixes a value into the memory, so that each run of the op and their order show in the result.
    fn tally(&mut self, value: &str) {
        let (place, three) = (self.constant(3, "index"), self.constant(3, "i64"));
        let old = self.emit(format!("memref.load %memory[{place}] : {MEMORY}"));
        let scaled = self.emit(format!("arith.muli {old}, {three} : i64"));
        let new = self.emit(format!("arith.addi {scaled}, {value} : i64"));
        line!(self, "memref.store {new}, %memory[{place}] : {MEMORY}");
    }
}
