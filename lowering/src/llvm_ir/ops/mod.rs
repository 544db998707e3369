//! Instructions: one line for each op of a function that is no constant.

mod branches;
mod calls;
mod intrinsics;
mod kind;
mod memory;

use isopass_dialects::llvm::{self, VectorShape, fastmath, no_wrap, overflow};
use isopass_ir::{FromProp, Op, UNREALIZED_CAST, Value, WalkOrder};

pub(super) use self::branches::ControlFlow;
use self::kind::Flags;
pub(super) use self::kind::Kind;
use super::types::takes_fast_math;
use super::values::Typed;
use super::writer::Writer;

/// What stands around the operands: parentheses in a constant expression, and nothing in an instruction.
type Brackets = (&'static str, &'static str);

impl Writer<'_> {
    /// Writes the current op.
    pub(super) fn instruction(&mut self, kind: Kind, flow: &ControlFlow) {
        let (body, op) = (self.body, self.op);
        let result = body.results(op).next();
        match kind {
            _ if result.is_some_and(|result| self.values.constant(result).is_some()) => return,
            Kind::DbgDeclare | Kind::DbgValue | Kind::DbgLabel => return self.debug_record(kind),
            Kind::BlockTag => return,
            _ => {}
        }
        match result.filter(|&result| self.values.is_numbered(result)) {
            Some(result) => self.put(("  ", result, " = ")),
            None => self.put("  "),
        }
        self.operation(kind, flow);
        if body.discardable_dict(op).is_some() {
            self.discardable_attributes();
        }
        self.debug_location(kind);
        self.put("\n");
    }

    fn operation(&mut self, kind: Kind, flow: &ControlFlow) {
        let (body, op) = (self.body, self.op);
        let operand = |index| body.operand(op, index);
        let result_type = || body.ty(body.result(op, 0));
        match kind {
            Kind::Binary(opcode, flags) => {
                self.opcode(opcode, flags);
                self.put((" ", Typed(operand(0)), ", ", operand(1)));
            }
            Kind::Cast(opcode, flags) => {
                self.opcode(opcode, flags);
                self.put((" ", Typed(operand(0)), " to ", result_type()));
                self.dereferenceable(llvm::IntToPtr::of(body, op).and_then(|cast| cast.dereferenceable()));
            }
            Kind::FNeg => {
                self.opcode("fneg", Flags::FastMath(llvm::FNeg::FASTMATH_FLAGS));
                self.put((" ", Typed(operand(0))));
            }
            Kind::ICmp => {
                let predicate = llvm::ICmp::new(body, op).predicate().keyword();
                self.put(("icmp ", predicate, " ", Typed(operand(0)), ", ", operand(1)));
            }
            Kind::FCmp => {
                let predicate = llvm::FCmp::new(body, op).predicate().keyword().trim_start_matches('_');
                self.opcode("fcmp", Flags::FastMath(llvm::FCmp::FASTMATH_FLAGS));
                self.put((" ", predicate, " ", Typed(operand(0)), ", ", operand(1)));
            }
            Kind::Select => {
                self.put("select");
                self.fast_math_of_result(llvm::Select::new(body, op).fastmath_flags());
                self.all_operands(" ");
            }
            Kind::Freeze => self.all_operands("freeze "),
            Kind::GetElementPtr => self.element_address(("", "")),
            Kind::ExtractValue => {
                self.member_access("extractvalue ", &llvm::ExtractValue::new(body, op).position())
            }
            Kind::InsertValue => {
                self.member_access("insertvalue ", &llvm::InsertValue::new(body, op).position())
            }
            Kind::ExtractElement => self.all_operands("extractelement "),
            Kind::InsertElement => self.all_operands("insertelement "),
            Kind::ShuffleVector => self.shuffle(("", "")),
            Kind::Alloca => self.alloca(llvm::Alloca::new(body, op)),
            Kind::Load => self.load(llvm::Load::new(body, op)),
            Kind::Store => self.store(llvm::Store::new(body, op)),
            Kind::AtomicRmw => self.atomic_update(llvm::AtomicRmw::new(body, op)),
            Kind::CmpXchg => self.compare_exchange(llvm::AtomicCmpXchg::new(body, op)),
            Kind::Fence => self.fence(llvm::Fence::new(body, op)),
            Kind::VaArg => self.put(("va_arg ", Typed(operand(0)), ", ", result_type())),
            Kind::Call => self.call(llvm::Call::new(body, op)),
            Kind::Invoke => self.invoke(llvm::Invoke::new(body, op), flow),
            Kind::CallIntrinsic => self.call_by_name(llvm::CallIntrinsic::new(body, op)),
            Kind::InlineAsm => self.inline_assembly(llvm::InlineAsm::new(body, op)),
            Kind::Intrinsic => self.intrinsic(),
            Kind::Br | Kind::CondBr | Kind::Switch | Kind::IndirectBr => self.branch(kind, flow),
            Kind::Return if body.operands(op).is_empty() => self.put("ret void"),
            Kind::Return => self.all_operands("ret "),
            Kind::Unreachable => self.put("unreachable"),
            Kind::LandingPad => self.landing_pad(llvm::LandingPad::new(body, op)),
            Kind::Resume => self.all_operands("resume "),
            Kind::Foreign => self.refuse_foreign_op(),
            _ => self.fail("it cannot lie in a function"),
        }
    }

    pub(super) fn refuse_foreign_op(&mut self) {
        let body = self.body;
        if self.has_failed() {
            return;
        }
        // A cast is mostly there for an op that was not converted, and that op is what the user must hear of.
        if let Some(owner) = body.parent_op(self.op).filter(|_| body.is(self.op, UNREALIZED_CAST)) {
            let mut inside = body.walk(owner, WalkOrder::Pre).skip(1);
            let is_cause =
                |&op: &Op| self.module.kind(body, op) == Kind::Foreign && !body.is(op, UNREALIZED_CAST);
            self.op = inside.find(is_cause).unwrap_or(self.op);
        }
        self.fail(match body.op_name(self.op) {
            "builtin.unrealized_conversion_cast" => {
                "a conversion has left it; run --reconcile-unrealized-casts"
            }
            "builtin.module" => "LLVM has no nested modules",
            _ => "it is not of the llvm dialect, and must be lowered first",
        });
    }

    fn all_operands(&mut self, start: &str) {
        let operands = self.body.operands(self.op);
        self.put(start);
        self.typed_values(operands);
    }

    fn typed_values(&mut self, values: impl Iterator<Item = Value>) {
        self.list(values, |w, value| w.put(Typed(value)));
    }

    fn opcode(&mut self, opcode: &str, flags: Flags) {
        let (body, op) = (self.body, self.op);
        let bits = |slot| body.prop(op, slot).and_then(|attr| u64::from_prop(body.ctx(), attr)).unwrap_or(0);
        self.put(opcode);
        match flags {
            Flags::None => {}
            Flags::Keyword(slot, keyword) => self.put_if(body.prop(op, slot).is_some(), keyword),
            Flags::FastMath(slot) => self.fast_math(bits(slot)),
            Flags::Overflow(slot) => {
                self.flags(bits(slot), &[(overflow::NUW, " nuw"), (overflow::NSW, " nsw")])
            }
        }
    }

    fn flags(&mut self, bits: u64, keywords: &[(u64, &str)]) {
        keywords.iter().for_each(|&(flag, keyword)| self.put_if(bits & flag != 0, keyword));
    }

    fn fast_math(&mut self, bits: u64) {
        const KEYWORDS: [(u64, &str); 7] = [
            (fastmath::REASSOCIATE, " reassoc"),
            (fastmath::NO_NANS, " nnan"),
            (fastmath::NO_INFINITIES, " ninf"),
            (fastmath::NO_SIGNED_ZEROS, " nsz"),
            (fastmath::RECIPROCAL, " arcp"),
            (fastmath::CONTRACT, " contract"),
            (fastmath::APPROXIMATE, " afn"),
        ];
        if bits == fastmath::FAST { self.put(" fast") } else { self.flags(bits, &KEYWORDS) }
    }

    /// The flags of an op that may give any type. They mean nothing unless it gives floats.
    fn fast_math_of_result(&mut self, bits: u64) {
        if bits != 0 && self.body.result_types(self.op).any(|ty| takes_fast_math(self.ctx, ty)) {
            self.fast_math(bits);
        }
    }

    fn member_access(&mut self, start: &str, position: &[i64]) {
        if position.is_empty() || position.iter().any(|&index| u32::try_from(index).is_err()) {
            self.fail("LLVM needs a position of one or more indices of 32 bits");
        }
        self.all_operands(start);
        position.iter().for_each(|&index| self.put((", ", index)));
    }

    pub(super) fn element_address(&mut self, (open, close): Brackets) {
        let address = llvm::GetElementPtr::new(self.body, self.op);
        let bits = address.no_wrap_flags();
        // `inbounds` implies `nusw`.
        let signed = if bits & no_wrap::IN_BOUNDS_BIT != 0 { " inbounds" } else { " nusw" };
        self.put("getelementptr");
        self.flags(bits, &[(no_wrap::IN_BOUNDS, signed), (no_wrap::NUW, " nuw")]);
        self.put((" ", open, address.elem_type(), ", ", Typed(address.base())));
        for index in address.indices() {
            match index.value() {
                Some(value) => self.put((", ", Typed(value))),
                None => self.put((", i32 ", index.number())),
            }
        }
        self.put(close);
    }

    pub(super) fn shuffle(&mut self, (open, close): Brackets) {
        let shuffle = llvm::ShuffleVector::new(self.body, self.op);
        let mask = shuffle.mask();
        self.put(("shufflevector ", open, Typed(shuffle.v1()), ", ", Typed(shuffle.v2())));
        if VectorShape::of(self.ctx, self.body.ty(shuffle.v1())).is_some_and(|vector| vector.is_scalable) {
            let lanes = if mask.iter().all(|&lane| lane == 0) { "zeroinitializer" } else { "poison" };
            return self.put((", <vscale x ", mask.len(), " x i32> ", lanes, close));
        }
        self.put((", <", mask.len(), " x i32> <"));
        self.list(mask, |w, lane| if lane < 0 { w.put("i32 poison") } else { w.put(("i32 ", lane)) });
        self.put((">", close));
    }
}
