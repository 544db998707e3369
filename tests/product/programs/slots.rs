//! Random programs that use stack memory in every way print the same before and after sroa and mem2reg.

use std::fmt::Write;

use super::hash;
use crate::to_llvm::{lower, run_main};

const PIPELINES: [&str; 3] = ["mem2reg", "sroa", "sroa,mem2reg,canonicalize,cse"];
const FUNCTIONS: u64 = 60;
const BLOCKS: u64 = 9;
/// The types of the slots, and their sizes. The second has padding.
const SLOTS: [(&str, u64); 8] = [
    ("!llvm.struct<(i32, i16, i16, ptr)>", 16),
    ("!llvm.struct<(i8, i32, i64)>", 16),
    ("!llvm.array<4 x i32>", 16),
    ("!llvm.struct<(array<2 x i16>, i32)>", 8),
    ("i64", 8),
    ("i32", 4),
    ("!llvm.ptr", 8),
    ("vector<2xi32>", 8),
];
const LAYOUT: &str = "#dlti.dl_spec<i8 = dense<8> : vector<2xi64>, i16 = dense<16> : vector<2xi64>, \
    i32 = dense<32> : vector<2xi64>, i64 = dense<64> : vector<2xi64>>";

#[test]
fn most_slots_go_and_the_result_is_valid() {
    let source = module(0);
    let slots = |text: &str| text.matches("llvm.alloca").count();
    let left = PIPELINES.map(|passes| slots(&lower(&source, passes)));
    assert!(left[0] < slots(&source) && left[2] < left[0], "{left:?} of {}", slots(&source));
}

#[test]
#[ignore = "needs mlir-runner"]
fn programs_print_the_same() {
    for seed in 0..std::env::var("ISOPASS_SEEDS").map_or(1, |count| count.parse().unwrap()) {
        let source = module(seed);
        let wanted = printed(&lower(&source, "symbol-dce"));
        assert!(wanted.lines().count() as u64 > 10 * FUNCTIONS);
        for passes in PIPELINES {
            assert!(printed(&lower(&source, passes)) == wanted, "seed {seed}: {passes} miscompiles");
        }
    }
}

/// The runner cannot read a data layout, and takes that of the host.
fn printed(module: &str) -> String {
    let (_, functions) = module.split_once('\n').unwrap();
    run_main(&format!("module {{ {functions}"))
}

fn module(seed: u64) -> String {
    let mut program = Program { seed, names: 0, text: String::new() };
    (0..FUNCTIONS).for_each(|number| program.function(number));
    let calls: String = (0..FUNCTIONS).map(|number| format!("llvm.call @f{number}() : () -> ()\n")).collect();
    format!(
        "module attributes {{dlti.dl_spec = {LAYOUT}}} {{
        llvm.func @printU64(i64)
        llvm.func @printNewline()
        llvm.func @show(%number: i64) {{
          llvm.call @printU64(%number) : (i64) -> ()
          llvm.call @printNewline() : () -> ()
          llvm.return
        }}
        {}
        llvm.func @main() {{ {calls} llvm.return }} }}",
        program.text
    )
}

struct Program {
    seed: u64,
    names: u64,
    text: String,
}

impl Program {
    fn below(&mut self, bound: u64) -> u64 {
        self.seed = hash(self.seed);
        self.seed % bound
    }

    fn line(&mut self, op: &str) {
        writeln!(self.text, "{op}").unwrap();
    }

    fn value(&mut self, op: &str) -> String {
        self.names += 1;
        self.line(&format!("%v{} = {op}", self.names));
        format!("%v{}", self.names)
    }

    fn constant(&mut self, number: u64, ty: &str) -> String {
        self.value(&format!("llvm.mlir.constant({number} : {ty}) : {ty}"))
    }

    /// Any block may go to any other, so loops have several entries and some blocks are never reached.
    fn function(&mut self, number: u64) {
        self.line(&format!("llvm.func @f{number}() {{\n%one = llvm.mlir.constant(1 : i64) : i64"));
        self.line(
            "%clock = llvm.alloca %one x i64 : (i64) -> !llvm.ptr\nllvm.store %one, %clock : i64, !llvm.ptr",
        );
        for (slot, (ty, size)) in (0..).zip(SLOTS) {
            self.line(&format!("%s{slot} = llvm.alloca %one x {ty} : (i64) -> !llvm.ptr"));
            self.fill(&format!("%s{slot}"), size);
        }
        self.line("llvm.br ^b0");
        for block in 0..BLOCKS {
            self.line(&format!("^b{block}:\n%now{block} = llvm.load %clock : !llvm.ptr -> i64"));
            let later = self.value(&format!("llvm.add %now{block}, %one : i64"));
            self.line(&format!("llvm.store {later}, %clock : i64, !llvm.ptr"));
            (0..self.below(4)).for_each(|_| self.statement(&later));
            let [a, b, c] = [(); 3].map(|()| self.below(BLOCKS));
            let (limit, three) = (self.constant(60, "i64"), self.constant(3, "i64"));
            let is_done = self.value(&format!("llvm.icmp \"ugt\" {later}, {limit} : i64"));
            let way = self.value(&format!("llvm.urem {later}, {three} : i64"));
            self.line(&format!("llvm.cond_br {is_done}, ^end, ^on{block}\n^on{block}:"));
            let branch = match self.below(3) {
                0 => format!("llvm.br ^b{a}"),
                _ => format!("llvm.switch {way} : i64, ^b{a} [0: ^b{b}, 1: ^b{c}]"),
            };
            self.line(&branch);
        }
        self.line("^end:");
        (0..6).for_each(|_| self.load());
        self.line("llvm.return }");
    }

    fn statement(&mut self, time: &str) {
        match self.below(8) {
            0..3 => self.store(time),
            3..5 => self.load(),
            5 => {
                let len = 2 << self.below(4);
                let address = self.address(len);
                self.fill(&address, len);
            }
            _ => {
                let len = 4 << self.below(3);
                let (to, from, len) = (self.address(len), self.address(len), self.constant(len, "i64"));
                self.line(&format!(
                    "\"llvm.intr.memmove\"({to}, {from}, {len}) <{{isVolatile = false}}> : (!llvm.ptr, !llvm.ptr, i64) -> ()"
                ));
            }
        }
    }

    /// A place in some slot at which there is room for `len` bytes. It may be read back from another slot.
    fn address(&mut self, len: u64) -> String {
        let (slot, size) = loop {
            let slot = self.below(SLOTS.len() as u64);
            if let (_, size) = SLOTS[slot as usize]
                && size >= len
            {
                break (slot, size);
            }
        };
        let offset = if size > 8 || slot == 3 { self.below(size / len) * len } else { 0 };
        let address =
            self.value(&format!("llvm.getelementptr %s{slot}[{offset}] : (!llvm.ptr) -> !llvm.ptr, i8"));
        if self.below(8) > 0 {
            return address;
        }
        let cell = self.value("llvm.alloca %one x !llvm.ptr : (i64) -> !llvm.ptr");
        self.line(&format!("llvm.store {address}, {cell} : !llvm.ptr, !llvm.ptr"));
        self.value(&format!("llvm.load {cell} : !llvm.ptr -> !llvm.ptr"))
    }

    fn fill(&mut self, address: &str, len: u64) {
        let byte = self.below(3) * 51;
        let (byte, len) = (self.constant(byte, "i8"), self.constant(len, "i64"));
        self.line(&format!(
            "\"llvm.intr.memset\"({address}, {byte}, {len}) <{{isVolatile = false}}> : (!llvm.ptr, i8, i64) -> ()"
        ));
    }

    fn store(&mut self, time: &str) {
        let (len, factor) = (1 << self.below(4), self.below(1 << 62));
        let (address, factor) = (self.address(len), self.constant(factor, "i64"));
        let mut value = self.value(&format!("llvm.mul {time}, {factor} : i64"));
        if len < 8 {
            value = self.value(&format!("llvm.trunc {value} : i64 to i{}", 8 * len));
        }
        self.line(&format!("llvm.store {value}, {address} {{alignment = 1}} : i{}, !llvm.ptr", 8 * len));
    }

    fn load(&mut self) {
        let len = 1 << self.below(4);
        let address = self.address(len);
        let mut value =
            self.value(&format!("llvm.load {address} {{alignment = 1}} : !llvm.ptr -> i{}", 8 * len));
        if len < 8 {
            value = self.value(&format!("llvm.zext {value} : i{} to i64", 8 * len));
        }
        self.line(&format!("llvm.call @show({value}) : (i64) -> ()"));
    }
}
