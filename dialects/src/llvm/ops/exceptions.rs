//! Catching and rethrowing exceptions.

use isopass_ir::def::{OpDef, Traits, Verdict};
use isopass_ir::text::{OpParser, OpPrinter, ParseResult};
use isopass_ir::{OpSpec, Value, ops};

use super::{AddressOf, Bitcast, Func, Zero};
use crate::llvm::ArrayType;
use crate::llvm::constraints::LLVM_TYPE;

pub(super) fn definitions() -> Vec<OpDef> {
    vec![LandingPad::definition(), Resume::definition()]
}

ops! {
    /// Starts the block that an `llvm.invoke` unwinds to, and gives the exception.
    pub op LandingPad = "llvm.landingpad" {
        flag cleanup;
        variadic_operand clauses: LLVM_TYPE;
        result res: LLVM_TYPE;
        .syntax(parse, print)
        .verify(verify)
    }

    /// Goes on unwinding.
    pub op Resume = "llvm.resume" {
        operand value: LLVM_TYPE;
        .traits(Traits::TERMINATOR)
        .format("$value attr-dict `:` type($value)")
    }
}

impl LandingPad<'_> {
    /// Whether a clause is a `filter`, not a `catch`.
    pub fn is_filter(self, clause: Value) -> bool {
        ArrayType::is(self.ctx(), self.type_of(clause))
    }
}

fn verify(pad: LandingPad<'_>) -> Verdict {
    let body = pad.body;
    let has_personality = Func::around(body, pad.op).is_none_or(|function| function.personality().is_some());
    pad.require(has_personality, "must lie in a function that has a personality")?;
    pad.require(pad.cleanup() || !pad.clauses().is_empty(), "needs a clause or 'cleanup'")?;
    let is_address = |value| AddressOf::defining(body, value).is_some();
    let is_known = |clause| match Bitcast::defining(body, clause) {
        Some(cast) => is_address(cast.arg()),
        None => is_address(clause) || Zero::defining(body, clause).is_some(),
    };
    let are_sound = pad.clauses().all(|clause| pad.is_filter(clause) || is_known(clause));
    pad.require(are_sound, "can catch only the address of a global, or null")
}

/// `cleanup (catch %a : !llvm.ptr) (filter %b : !llvm.array<1 x ptr>) {attrs} : type`
fn parse(p: &mut OpParser<'_>, spec: &mut OpSpec) -> ParseResult<()> {
    spec.set(p.ctx(), LandingPad::CLEANUP, p.eat_keyword("cleanup"));
    while p.eat(b'(') {
        if !p.eat_keyword("filter") {
            p.expect_keyword("catch")?;
        }
        let clause = p.operand()?;
        p.expect(b':')?;
        let ty = p.ty()?;
        p.resolve_as(&[clause], ty, spec)?;
        p.expect(b')')?;
    }
    p.attr_dict(spec)?;
    p.expect(b':')?;
    p.ty().map(|ty| spec.results.push(ty))
}

fn print(p: &mut OpPrinter<'_>, pad: LandingPad<'_>) {
    p.text(if pad.cleanup() { " cleanup " } else { " " });
    for clause in pad.clauses() {
        p.text(if pad.is_filter(clause) { "(filter " } else { "(catch " });
        p.value(clause);
        p.text(" : ");
        p.ty(pad.type_of(clause));
        p.text(") ");
    }
    p.unspelled_attrs(" ", pad.op, [LandingPad::CLEANUP]);
    p.text(": ");
    p.ty(pad.type_of(pad.res()));
}
