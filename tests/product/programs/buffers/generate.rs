//! Random programs that allocate buffers, pass them through all kinds of control flow, and never free them.
//!
//! A buffer is written only when it is made, so a clone cannot be told from its original. All that is read is mixed
//! into `%state[0]`, which also steers the branches. `%state[1]` is fuel: once it is spent, no loop repeats.

use std::fmt::Write;

const VIEW: &str = "memref<2xi64, strided<[1], offset: ?>>";
const STATE: &str = "memref<4xi64>";
const CONSTANTS: &str = "%c0 = arith.constant 0 : index
    %c1 = arith.constant 1 : index
    %c2 = arith.constant 2 : index";
const HELPERS: usize = 4;
const PUBLIC_FUNCTIONS: usize = 4;

pub(super) fn module(seed: u64) -> String {
    let random = fastrand::Rng::with_seed(seed);
    let mut writer = Writer {
        text: library(),
        random,
        views: Vec::new(),
        names: 0,
        helpers: Vec::new(),
        may_use_stack: false,
    };
    (0..HELPERS).for_each(|_| writer.helper());
    (0..PUBLIC_FUNCTIONS).for_each(|number| writer.public_function(number));
    writer.text
}

/// `@mix` stirs a number into the state, and `@flip` gives a random bit while there is fuel.
fn library() -> String {
    format!(
        "func.func private @mix(%state: {STATE}, %number: i64) -> i64 {{
          {CONSTANTS}
          %factor = arith.constant 6364136223846793005 : i64
          %old = memref.load %state[%c0] : {STATE}
          %scaled = arith.muli %old, %factor : i64
          %new = arith.addi %scaled, %number : i64
          memref.store %new, %state[%c0] : {STATE}
          return %new : i64
        }}
        func.func private @flip(%state: {STATE}) -> i1 {{
          {CONSTANTS}
          %zero = arith.constant 0 : i64
          %one = arith.constant 1 : i64
          %random = call @mix(%state, %one) : ({STATE}, i64) -> i64
          %fuel = memref.load %state[%c1] : {STATE}
          %left = arith.subi %fuel, %one : i64
          memref.store %left, %state[%c1] : {STATE}
          %heads = arith.cmpi sgt, %random, %zero : i64
          %has_fuel = arith.cmpi sgt, %left, %zero : i64
          %bit = arith.andi %heads, %has_fuel : i1
          return %bit : i1
        }}\n"
    )
}

struct Writer {
    text: String,
    random: fastrand::Rng,
    /// The names of the views in scope.
    views: Vec<String>,
    names: usize,
    /// How many views each private function so far returns.
    helpers: Vec<usize>,
    /// A function that returns views must not return its stack.
    may_use_stack: bool,
}

macro_rules! emit {
    ($writer:expr, $($text:tt)*) => { writeln!($writer.text, $($text)*).unwrap() };
}

impl Writer {
    fn helper(&mut self) {
        let (number, count) = (self.helpers.len(), self.width().max(1));
        let results = types(count);
        emit!(
            self,
            "func.func private @helper{number}(%state: {STATE}, %a: {VIEW}, %b: {VIEW}) -> ({results}) {{"
        );
        emit!(self, "{CONSTANTS}");
        self.views = vec!["%a".into(), "%b".into()];
        self.blocks("return", count, 1);
        emit!(self, "}}");
        self.helpers.push(count);
    }

    fn public_function(&mut self, number: usize) {
        emit!(
            self,
            "func.func @f{number}(%p: i1, %x: i64, %y: i64, %z: f64, %state: {STATE}) -> (i64, f64) {{
              {CONSTANTS}
              %fuel = arith.constant 150 : i64
              memref.store %fuel, %state[%c1] : {STATE}
              memref.store %x, %state[%c0] : {STATE}
              %given = memref.subview %state[%c2] [2] [1] : {STATE} to {VIEW}"
        );
        (self.views, self.may_use_stack) = (vec!["%given".into()], true);
        self.statements(14, 2);
        self.views.clone().iter().for_each(|view| self.read(view));
        emit!(self, "return %y, %z : i64, f64\n}}");
    }

    fn statements(&mut self, count: usize, depth: usize) {
        for _ in 0..count {
            match self.random.usize(..if depth > 0 { 16 } else { 10 }) {
                0..4 => self.allocation(),
                4 => {
                    let (condition, choices, new) = (self.flip(), self.pick(2), self.name());
                    emit!(self, "{new} = arith.select {condition}, {choices} : {VIEW}");
                    self.views.push(new);
                }
                5 if !self.helpers.is_empty() => self.call(),
                5..10 => {
                    let view = self.pick(1);
                    self.read(&view);
                }
                10..12 => self.conditional(depth - 1),
                12..14 => self.counted_loop(depth - 1),
                14 => self.while_loop(depth - 1),
                _ => {
                    let results = self.some_names();
                    emit!(self, "{}scf.execute_region -> ({}) {{", assigned(&results), types(results.len()));
                    self.blocks("scf.yield", results.len(), depth - 1);
                    self.close(results);
                }
            }
        }
    }

    fn allocation(&mut self) {
        let [buffer, view, number, old] = [(); 4].map(|()| self.name());
        let op = if self.may_use_stack && self.random.usize(..6) == 0 { "alloca" } else { "alloc" };
        let offset = self.random.usize(..3);
        emit!(
            self,
            "{buffer} = memref.{op}() : {STATE}
            {view} = memref.subview {buffer}[%c{offset}] [2] [1] : {STATE} to {VIEW}
            {old} = memref.load %state[%c0] : {STATE}
            {number} = func.call @mix(%state, {old}) : ({STATE}, i64) -> i64
            memref.store {number}, {view}[%c1] : {VIEW}"
        );
        self.views.push(view);
    }

    fn read(&mut self, view: &str) {
        let number = self.name();
        emit!(self, "{number} = memref.load {view}[%c1] : {VIEW}");
        emit!(self, "func.call @mix(%state, {number}) : ({STATE}, i64) -> i64");
    }

    fn call(&mut self) {
        let callee = self.random.usize(..self.helpers.len());
        let (arguments, results) = (self.pick(2), self.names(self.helpers[callee]));
        let (assigned, signature) =
            (assigned(&results), format!("({STATE}, {VIEW}, {VIEW}) -> ({})", types(results.len())));
        emit!(self, "{assigned}func.call @helper{callee}(%state, {arguments}) : {signature}");
        self.views.extend(results);
    }

    fn conditional(&mut self, depth: usize) {
        let (condition, results) = (self.flip(), self.some_names());
        emit!(self, "{}scf.if {condition} -> ({}) {{", assigned(&results), types(results.len()));
        self.block(&[], "scf.yield", results.len(), depth);
        emit!(self, "}} else {{");
        self.block(&[], "scf.yield", results.len(), depth);
        self.close(results);
    }

    fn counted_loop(&mut self, depth: usize) {
        let results = self.some_names();
        let (carried, counter, trips) = (self.names(results.len()), self.name(), self.name());
        let (condition, inits) = (self.flip(), self.inits(&carried));
        let carries = match results.len() {
            0 => String::new(),
            count => format!("iter_args({inits}) -> ({})", types(count)),
        };
        emit!(self, "{trips} = arith.select {condition}, %c0, %c2 : index");
        emit!(self, "{}scf.for {counter} = %c0 to {trips} step %c1 {carries} {{", assigned(&results));
        self.block(&carried, "scf.yield", results.len(), depth);
        self.close(results);
    }

    fn while_loop(&mut self, depth: usize) {
        let (results, carried) = (self.some_names(), self.some_names());
        let (tested, inits, condition) = (self.names(results.len()), self.inits(&carried), self.name());
        let signature = format!("({}) -> ({})", types(carried.len()), types(results.len()));
        emit!(self, "{}scf.while ({inits}) : {signature} {{", assigned(&results));
        emit!(self, "{condition} = func.call @flip(%state) : ({STATE}) -> i1");
        self.block(&carried, &format!("scf.condition({condition})"), results.len(), depth);
        emit!(self, "}} do {{\n^bb0({}):", declared(&tested));
        self.block(&tested, "scf.yield", carried.len(), depth);
        self.close(results);
    }

    /// Writes a block that ends by passing `count` views to `terminator`.
    fn block(&mut self, arguments: &[String], terminator: &str, count: usize, depth: usize) {
        let outer = self.views.len();
        self.views.extend_from_slice(arguments);
        let length = self.random.usize(..6);
        self.statements(length, depth);
        let passed = self.passed(count);
        emit!(self, "{terminator} {passed}");
        self.views.truncate(outer);
    }

    /// Writes a random graph of blocks, which may be irreducible or have dead parts. Only an edge that is taken on a
    /// `true` leads back. The entry block has begun.
    fn blocks(&mut self, exit: &str, count: usize, depth: usize) {
        let size = self.random.usize(1..7);
        let successors: Vec<Vec<usize>> = (0..size)
            .map(|block| match self.random.usize(..8) {
                _ if block + 1 == size => vec![],
                0 if block > 0 => vec![],
                0..3 => vec![self.random.usize(block + 1..size)],
                _ => vec![self.random.usize(1..size), self.random.usize(block + 1..size)],
            })
            .collect();
        let arguments: Vec<_> =
            (0..size).map(|block| if block > 0 { self.some_names() } else { vec![] }).collect();
        let (outer, mut defined) = (self.views.len(), Vec::<Vec<String>>::new());
        for block in 0..size {
            if block > 0 {
                emit!(self, "^b{block}({}):", declared(&arguments[block]));
            }
            let dominates =
                |&it: &usize| reaches(&successors, block, None) && !reaches(&successors, block, Some(it));
            self.views.extend((0..block).filter(dominates).flat_map(|dominator| defined[dominator].clone()));
            let (inherited, length) = (self.views.len(), self.random.usize(..5));
            self.views.extend_from_slice(&arguments[block]);
            self.statements(length, depth);
            let edge = |writer: &mut Self, to: usize| match arguments[to].len() {
                0 => format!("^b{to}"),
                count => format!("^b{to}({})", writer.passed(count)),
            };
            let last = match successors[block][..] {
                [to] => format!("cf.br {}", edge(self, to)),
                [yes, no] => format!("cf.cond_br {}, {}, {}", self.flip(), edge(self, yes), edge(self, no)),
                _ => format!("{exit} {}", self.passed(count)),
            };
            emit!(self, "{last}");
            defined.push(self.views.split_off(inherited));
            self.views.truncate(outer);
        }
    }

    fn close(&mut self, results: Vec<String>) {
        emit!(self, "}}");
        self.views.extend(results);
    }

    fn flip(&mut self) -> String {
        let bit = self.name();
        emit!(self, "{bit} = func.call @flip(%state) : ({STATE}) -> i1");
        bit
    }

    /// Mostly recent views, with repeats.
    fn pick(&mut self, count: usize) -> String {
        let one = |_| {
            let reach = if self.random.usize(..4) > 0 { self.views.len().min(3) } else { self.views.len() };
            self.views[self.views.len() - 1 - self.random.usize(..reach)].clone()
        };
        (0..count).map(one).collect::<Vec<_>>().join(", ")
    }

    fn passed(&mut self, count: usize) -> String {
        if count == 0 { String::new() } else { format!("{} : {}", self.pick(count), types(count)) }
    }

    fn inits(&mut self, carried: &[String]) -> String {
        carried.iter().map(|name| format!("{name} = {}", self.pick(1))).collect::<Vec<_>>().join(", ")
    }

    /// How many views go along an edge. Now and then they are so many that their addresses are compared in loops.
    fn width(&mut self) -> usize {
        if self.random.usize(..16) == 0 { 12 } else { self.random.usize(..4) }
    }

    fn some_names(&mut self) -> Vec<String> {
        let count = self.width();
        self.names(count)
    }

    fn names(&mut self, count: usize) -> Vec<String> {
        (0..count).map(|_| self.name()).collect()
    }

    fn name(&mut self) -> String {
        self.names += 1;
        format!("%v{}", self.names)
    }
}

/// Whether a path leads from the entry to `goal` that does not go on from `avoided`.
fn reaches(successors: &[Vec<usize>], goal: usize, avoided: Option<usize>) -> bool {
    let (mut seen, mut pending) = (vec![false; successors.len()], vec![0]);
    while let Some(block) = pending.pop() {
        if !std::mem::replace(&mut seen[block], true) && Some(block) != avoided {
            pending.extend(&successors[block]);
        }
    }
    seen[goal]
}

fn types(count: usize) -> String {
    vec![VIEW; count].join(", ")
}

fn declared(names: &[String]) -> String {
    names.iter().map(|name| format!("{name}: {VIEW}")).collect::<Vec<_>>().join(", ")
}

fn assigned(names: &[String]) -> String {
    if names.is_empty() { String::new() } else { names.join(", ") + " = " }
}
