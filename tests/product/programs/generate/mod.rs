//! Writes random programs that end, and have no undefined behaviour.

use std::fmt::Write;

/// Families of functions that call each other. Together they are large enough for a fan-out to use threads.
const FAMILIES: usize = 6;
const FAMILY_SIZE: usize = 4;
const HAZARDS: usize = 60;
const MEMORY: &str = "memref<4xi64>";
/// The first argument bounds the depth of recursion.
const ARGUMENTS: &str = "%fuel: i64, %a: i64, %b: i8, %x: f64, %memory: memref<4xi64>";
const SIGNATURE: &str = "(i64, i64, i8, f64, memref<4xi64>) -> (i64, f64)";
const TYPES: [&str; 5] = ["i64", "i64", "i8", "i1", "f64"];

pub(super) fn module(seed: u64) -> String {
    let mut writer = Writer { state: seed, ..Writer::default() };
    (0..FAMILIES * FAMILY_SIZE).for_each(|number| writer.function(number));
    (0..HAZARDS).for_each(|_| writer.hazard());
    writer.text
}

#[derive(Default)]
struct Writer {
    state: u64,
    text: String,
    /// Functions that go behind the one that is being written.
    helpers: String,
    names: usize,
    /// The values in scope, with their types.
    values: Vec<(String, &'static str)>,
    function: usize,
    calls_left: usize,
    /// How many regions deep it is.
    depth: usize,
}

macro_rules! line {
    ($writer:ident, $($text:tt)*) => {{
        let text = format!($($text)*);
        writeln!($writer.text, "{text}").unwrap()
    }};
}

mod hazards;

impl Writer {
    fn function(&mut self, number: usize) {
        let visibility = if number % FAMILY_SIZE == FAMILY_SIZE - 1 { "" } else { "private" };
        line!(self, "func.func {visibility} @f{number}({ARGUMENTS}) -> (i64, f64) {{");
        self.values = [("%a", "i64"), ("%b", "i8"), ("%x", "f64")].map(|(name, ty)| (name.into(), ty)).into();
        (self.function, self.calls_left) = (number, 2);
        self.statements(6);
        self.call();
        self.statements(2);
        self.leave();
        line!(self, "}}");
    }

    fn leave(&mut self) {
        let (outer, integer, float) = (self.values.len(), self.pick("i64"), self.pick("f64"));
        self.values.truncate(outer);
        line!(self, "return {integer}, {float} : i64, f64");
    }

    fn statements(&mut self, count: usize) {
        for _ in 0..count {
            match self.below(if self.depth < 2 { 18 } else { 11 }) {
                0..=3 => self.integer_op(),
                4 => self.float_op(),
                5 => self.cast(),
                6 => self.select(),
                7..=9 => self.memory_op(),
                10 => self.call(),
                11 | 12 => self.conditional(),
                13 => self.counted_loop(),
                14 => self.while_loop(),
                _ if self.depth > 0 => self.integer_op(),
                15 | 16 => self.diamond(),
                _ => self.block_loop(),
            }
        }
    }

    fn integer_op(&mut self) {
        let ty = self.choose(&["i64", "i64", "i8"]);
        let (lhs, mut rhs) = (self.pick(ty), self.pick(ty));
        let name = self.choose(&[
            "addi", "addi", "subi", "muli", "andi", "ori", "xori", "minsi", "maxui", "divui", "remui",
            "shli", "shrsi",
        ]);
        if let Some((guard, mask)) = match name {
            "divui" | "remui" => Some(("ori", 1)),
            "shli" | "shrsi" => Some(("andi", 7)),
            _ => None,
        } {
            let mask = self.constant(mask, ty);
            rhs = self.emit(format!("arith.{guard} {rhs}, {mask} : {ty}"));
        }
        for _ in 0..1 + self.below(4) / 3 {
            self.define(ty, format!("arith.{name} {lhs}, {rhs} : {ty}"));
        }
    }

    fn float_op(&mut self) {
        let (name, lhs, rhs) =
            (self.choose(&["addf", "subf", "mulf", "divf"]), self.pick("f64"), self.pick("f64"));
        self.define("f64", format!("arith.{name} {lhs}, {rhs} : f64"));
    }

    fn cast(&mut self) {
        let (name, from, to) = self.choose(&[
            ("extsi", "i8", "i64"),
            ("extui", "i8", "i64"),
            ("extui", "i1", "i64"),
            ("trunci", "i64", "i8"),
            ("sitofp", "i64", "f64"),
        ]);
        let value = self.pick(from);
        self.define(to, format!("arith.{name} {value} : {from} to {to}"));
    }

    fn select(&mut self) {
        let ty = self.choose(&TYPES);
        let (condition, yes, no) = (self.condition(), self.pick(ty), self.pick(ty));
        self.define(ty, format!("arith.select {condition}, {yes}, {no} : {ty}"));
    }

    fn condition(&mut self) -> String {
        let (test, ty) = match self.below(6) {
            0 | 1 => return self.pick("i1"),
            2 => (self.choose(&["cmpf oeq", "cmpf olt", "cmpf une", "cmpf uge"]), "f64"),
            _ => (self.choose(&["cmpi eq", "cmpi ne", "cmpi slt", "cmpi uge"]), self.choose(&["i64", "i8"])),
        };
        let (lhs, rhs) = (self.pick(ty), self.pick(ty));
        self.define("i1", format!("arith.{test}, {lhs}, {rhs} : {ty}"))
    }

    fn memory_op(&mut self) {
        let place = self.below(3) as i64;
        let place = self.constant(place, "index");
        let loaded = self.define("i64", format!("memref.load %memory[{place}] : {MEMORY}"));
        if self.below(3) > 0 {
            let value = self.pick("i64");
            let sum = self.emit(format!("arith.addi {loaded}, {value} : i64"));
            line!(self, "memref.store {sum}, %memory[{place}] : {MEMORY}");
        }
    }

    /// Calls an earlier function of the family, or any of them if there is fuel left.
    fn call(&mut self) {
        let Some(left) = self.calls_left.checked_sub(1) else { return };
        self.calls_left = left;
        let callee = self.function - self.function % FAMILY_SIZE + self.below(FAMILY_SIZE);
        let rest = [self.pick("i64"), self.pick("i8"), self.pick("f64")].join(", ");
        let results = self.fresh("%v");
        if callee < self.function {
            line!(self, "{results}:2 = func.call @f{callee}(%fuel, {rest}, %memory) : {SIGNATURE}");
        } else if self.below(2) == 0 {
            let (one, inner) = (self.constant(1, "i64"), self.fresh("%v"));
            let goes_on = self.emit(format!("arith.cmpi sge, %fuel, {one} : i64"));
            let less = self.emit(format!("arith.subi %fuel, {one} : i64"));
            line!(self, "{results}:2 = scf.if {goes_on} -> (i64, f64) {{");
            line!(self, "{inner}:2 = func.call @f{callee}({less}, {rest}, %memory) : {SIGNATURE}");
            line!(
                self,
                "scf.yield {inner}#0, {inner}#1 : i64, f64\n}} else {{\nscf.yield %a, %x : i64, f64\n}}"
            );
        } else {
            return;
        }
        self.values.extend([(format!("{results}#0"), "i64"), (format!("{results}#1"), "f64")]);
    }

    fn conditional(&mut self) {
        let (condition, ty, result) = (self.condition(), self.choose(&TYPES), self.fresh("%v"));
        line!(self, "{result} = scf.if {condition} -> {ty} {{");
        for end in ["} else {", "}"] {
            let value = self.region(&[], ty);
            line!(self, "scf.yield {value} : {ty}\n{end}");
        }
        self.values.push((result, ty));
    }

    fn counted_loop(&mut self) {
        let bounds = [self.below(2), self.below(4), 1 + self.below(2)];
        let [lower, upper, step] = bounds.map(|bound| self.constant(bound as i64, "index"));
        let (ty, [result, index, carried, count]) = (self.choose(&TYPES), ["%v"; 4].map(|it| self.fresh(it)));
        let first = self.pick(ty);
        let range = format!("{index} = {lower} to {upper} step {step}");
        line!(self, "{result} = scf.for {range} iter_args({carried} = {first}) -> {ty} {{");
        line!(self, "{count} = arith.index_cast {index} : index to i64");
        let next = self.region(&[(carried, ty), (count, "i64")], ty);
        line!(self, "scf.yield {next} : {ty}\n}}");
        self.values.push((result, ty));
    }

    fn while_loop(&mut self) {
        let (ty, [result, count, carried]) = (self.choose(&TYPES), ["%v"; 3].map(|it| self.fresh(it)));
        let (first, start) = (self.pick(ty), self.constant(0, "i64"));
        let types = format!("(i64, {ty}) -> (i64, {ty})");
        line!(self, "{result}:2 = scf.while ({count} = {start}, {carried} = {first}) : {types} {{");
        let (goes_on, next_count) = self.count_on(&count);
        line!(self, "scf.condition({goes_on}) {next_count}, {carried} : i64, {ty}");
        line!(self, "}} do {{\n^body({count}: i64, {carried}: {ty}):");
        let next = self.region(&[(carried, ty), (count.clone(), "i64")], ty);
        line!(self, "scf.yield {count}, {next} : i64, {ty}\n}}");
        self.values.push((format!("{result}#1"), ty));
    }

    /// Whether a loop goes round again, and its next count.
    fn count_on(&mut self, count: &str) -> (String, String) {
        let limit = self.below(3) as i64;
        self.count_up_to(count, limit)
    }

    fn count_up_to(&mut self, count: &str, limit: i64) -> (String, String) {
        let (limit, one) = (self.constant(limit, "i64"), self.constant(1, "i64"));
        let goes_on = self.emit(format!("arith.cmpi slt, {count}, {limit} : i64"));
        (goes_on, self.emit(format!("arith.addi {count}, {one} : i64")))
    }

    /// Two ways that meet again, unless the second returns.
    fn diamond(&mut self) {
        let (condition, ty) = (self.condition(), self.choose(&TYPES));
        let ([yes, no, end], result) = (["^b"; 3].map(|it| self.fresh(it)), self.fresh("%v"));
        line!(self, "cf.cond_br {condition}, {yes}, {no}");
        for (block, returns) in [(yes, false), (no, self.below(5) == 0)] {
            line!(self, "{block}:");
            let value = self.region(&[], ty);
            if returns { self.leave() } else { line!(self, "cf.br {end}({value} : {ty})") }
        }
        line!(self, "{end}({result}: {ty}):");
        self.values.push((result, ty));
    }

    fn block_loop(&mut self) {
        let (ty, [count, carried]) = (self.choose(&TYPES), ["%v"; 2].map(|it| self.fresh(it)));
        let ([head, end], first, start) =
            (["^b"; 2].map(|it| self.fresh(it)), self.pick(ty), self.constant(0, "i64"));
        line!(self, "cf.br {head}({start}, {first} : i64, {ty})\n{head}({count}: i64, {carried}: {ty}):");
        self.values.push((carried, ty));
        let (next, (goes_on, next_count)) =
            (self.region(&[(count.clone(), "i64")], ty), self.count_on(&count));
        line!(self, "cf.cond_br {goes_on}, {head}({next_count}, {next} : i64, {ty}), {end}\n{end}:");
    }

    /// Writes a few statements in a scope of their own, and gives a value of this type from it.
    fn region(&mut self, arguments: &[(String, &'static str)], ty: &'static str) -> String {
        let (outer, count) = (self.values.len(), self.below(4));
        self.values.extend_from_slice(arguments);
        self.depth += 1;
        self.statements(count);
        self.depth -= 1;
        let value = self.pick(ty);
        self.values.truncate(outer);
        value
    }

    /// A recent value, or else a new constant.
    fn pick(&mut self, ty: &'static str) -> String {
        let skipped = self.below(4);
        let known = self.values.iter().rev().filter(|value| value.1 == ty).nth(skipped).cloned();
        let literal = match (known, ty) {
            (Some((name, _)), _) if self.below(5) > 0 => return name,
            (_, "i1") => self.choose(&["0", "1"]),
            (_, "f64") => self.choose(&["0.0", "-0.0", "1.0", "-2.5", "1.0e308", "0x7FF8000000000000"]),
            _ => self.choose(&["0", "1", "1", "-1", "2", "7", "127", "-128"]),
        };
        self.define(ty, format!("arith.constant {literal} : {ty}"))
    }

    fn constant(&mut self, value: i64, ty: &str) -> String {
        self.emit(format!("arith.constant {value} : {ty}"))
    }

    fn define(&mut self, ty: &'static str, op: String) -> String {
        let name = self.emit(op);
        self.values.push((name.clone(), ty));
        name
    }

    fn emit(&mut self, op: String) -> String {
        let name = self.fresh("%v");
        line!(self, "{name} = {op}");
        name
    }

    fn fresh(&mut self, prefix: &str) -> String {
        self.names += 1;
        format!("{prefix}{}", self.names)
    }

    fn choose<T: Copy>(&mut self, choices: &[T]) -> T {
        choices[self.below(choices.len())]
    }

    fn below(&mut self, limit: usize) -> usize {
        self.state = self.state.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1);
        (self.state >> 33) as usize % limit
    }
}
