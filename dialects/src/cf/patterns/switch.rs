//! The patterns of `cf.switch`.

use hashbrown::HashSet;
use isopass_ir::num::Int;
use isopass_ir::{Body, MatchResult, Op, OpSpec, Pattern, Rewriter, ensure};

use super::{Target, earlier_test, forwarding};
use crate::arith;
use crate::cf::Switch;
use crate::cf::switch::set_cases;

pub(in crate::cf) fn all() -> [Pattern; 6] {
    [
        Pattern::new("SimplifySwitchWithOnlyDefault", only_default),
        Pattern::new("DropSwitchCasesThatMatchDefault", drop_cases_like_default),
        Pattern::new("SimplifyConstSwitchValue", constant_flag),
        Pattern::new("SimplifyPassThroughSwitch", pass_through),
        Pattern::new("SimplifySwitchFromSwitchOnSameCondition", from_case),
        Pattern::new("SimplifySwitchFromDefaultSwitchOnSameCondition", from_default),
    ]
}

/// A switch taken apart.
struct Cases {
    default: Target,
    cases: Vec<(Int, Target)>,
}

impl Cases {
    fn of(body: &Body, op: Op) -> Self {
        let switch = Switch::new(body, op);
        let targets = (body.successors(op).zip(switch.forwarded_ranges()))
            .map(|(block, range)| Target { block, operands: body.operands(op).slice(range).to_vec() });
        let cases = switch.cases().into_iter().zip(targets.skip(1)).collect();
        Self { default: Target::of(body, op, Switch::DEFAULT_DESTINATION), cases }
    }

    fn replace(self, rewriter: &mut Rewriter<'_>, op: Op) -> MatchResult {
        let flag = Switch::new(rewriter, op).flag();
        let mut spec = OpSpec::new(rewriter.info(op).id(), rewriter.loc(op));
        let (values, targets): (Vec<_>, Vec<_>) = self.cases.into_iter().unzip();
        let sizes: Vec<_> = targets.iter().map(|target| target.operands.len() as i32).collect();
        spec.operands.push(flag);
        for target in std::iter::once(self.default).chain(targets) {
            spec.operands.extend(target.operands);
            spec.successors.push(target.block);
        }
        set_cases(rewriter.ctx(), &mut spec, rewriter.ty(flag), &values, &sizes);
        rewriter.add(&spec);
        rewriter.erase_op(op);
        Ok(())
    }
}

fn only_default(rewriter: &mut Rewriter<'_>, op: Op) -> MatchResult {
    ensure(rewriter.successors(op).len() == 1, "it has cases")?;
    Target::of(rewriter, op, Switch::DEFAULT_DESTINATION).jump_instead_of(rewriter, op)
}

fn drop_cases_like_default(rewriter: &mut Rewriter<'_>, op: Op) -> MatchResult {
    let switch = Switch::new(rewriter, op);
    let is_like_default = |(block, range)| {
        block == switch.default_destination()
            && rewriter.operands(op).slice(range).eq(switch.default_operands())
    };
    let found = switch.case_destinations().zip(switch.forwarded_ranges().skip(1)).any(is_like_default);
    ensure(found, "no case does what the default does")?;
    // A repeated value never matched, and must not start to when the case before it goes.
    let (mut all, mut seen) = (Cases::of(rewriter, op), HashSet::new());
    all.cases.retain(|(value, target)| seen.insert(value.clone()) && *target != all.default);
    all.replace(rewriter, op)
}

fn constant_flag(rewriter: &mut Rewriter<'_>, op: Op) -> MatchResult {
    let flag =
        arith::constant_int(rewriter, Switch::new(rewriter, op).flag()).ok_or("the flag is not constant")?;
    Target::of(rewriter, op, Switch::new(rewriter, op).successor_for(flag)).jump_instead_of(rewriter, op)
}

fn pass_through(rewriter: &mut Rewriter<'_>, op: Op) -> MatchResult {
    let found = rewriter.successors(op).any(|block| forwarding::can_skip(rewriter, block));
    ensure(found, "all successors do more than branch on")?;
    let mut all = Cases::of(rewriter, op);
    for target in all.cases.iter_mut().map(|(_, target)| target).chain([&mut all.default]) {
        if forwarding::can_skip(rewriter, target.block) {
            *target = forwarding::skip(rewriter, target.clone());
        }
    }
    all.replace(rewriter, op)
}

/// Behind one case of a switch on the same flag, the flag is known.
fn from_case(rewriter: &mut Rewriter<'_>, op: Op) -> MatchResult {
    let way = earlier_test(rewriter, op, Switch::FLAG)
        .filter(|way| way.index != Switch::DEFAULT_DESTINATION)
        .ok_or("no case of the flag leads here")?;
    let flag = &Switch::new(rewriter, way.op).cases()[way.index - Switch::CASE_DESTINATIONS];
    Target::of(rewriter, op, Switch::new(rewriter, op).successor_for(flag)).jump_instead_of(rewriter, op)
}

/// Behind the default of a switch on the same flag, the flag is none of its cases.
fn from_default(rewriter: &mut Rewriter<'_>, op: Op) -> MatchResult {
    let way = earlier_test(rewriter, op, Switch::FLAG)
        .filter(|way| way.index == Switch::DEFAULT_DESTINATION)
        .ok_or("no default of the flag leads here")?;
    let excluded: HashSet<Int> = Switch::new(rewriter, way.op).cases().into_iter().collect();
    let mut all = Cases::of(rewriter, op);
    all.cases.retain(|(value, _)| !excluded.contains(value));
    ensure(all.cases.len() + 1 < rewriter.successors(op).len(), "the two switches share no case")?;
    all.replace(rewriter, op)
}
