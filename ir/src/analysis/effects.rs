//! What an op may do, counting the ops in its regions. What is not known is never assumed absent.

use std::ops::ControlFlow;

use crate::body::Effect;
use crate::definition::layout::Part;
use crate::definition::{Effects, Traits};
use crate::{Body, Op};

impl Body {
    /// What the op itself may do, without the ops in its regions, or `None` if that is not known.
    #[inline(always)]
    pub fn own_effects(&self, op: Op) -> Option<Effects> {
        self.info(op).effects().or_else(|| self.asked_effects(op))
    }

    #[inline(never)]
    fn asked_effects(&self, op: Op) -> Option<Effects> {
        let mut all = Effects::empty();
        self.each_own_effect(op, &mut |effect| all |= effect.kind).then_some(all)
    }

    /// Reports each of the op's own effects, with what it touches. It says `false` if they are not known.
    pub fn each_own_effect(&self, op: Op, report: &mut dyn FnMut(Effect)) -> bool {
        let info = self.info(op);
        let Some((def, anywhere)) = info.def.as_ref().and_then(|def| Some((def, def.effects?))) else {
            return false;
        };
        if !anywhere.is_empty() {
            report(Effect::anywhere(anywhere));
        }
        for effect in info.layout(self.ctx()).into_iter().flat_map(|layout| &layout.group_effects) {
            let on = |value| Effect::on(value, effect.kind).in_resource(effect.resource);
            match effect.group {
                Part::Operand(group) => self.operand_group(op, group).map(on).for_each(&mut *report),
                Part::Result(group) => self.result_group(op, group).map(on).for_each(&mut *report),
                Part::Prop(_) => report(Effect::anywhere(effect.kind).in_resource(effect.resource)),
            }
        }
        if let Some(list) = &def.effects_by {
            list(self, op, report);
        }
        true
    }

    /// All that the op may do to memory, or `None` if that is not known.
    #[inline]
    pub fn effects(&self, op: Op) -> Option<Effects> {
        let info = self.info(op);
        if !info.traits().contains(Traits::RECURSIVE_EFFECTS) {
            return self.own_effects(op);
        }
        let mut all = Effects::empty();
        let known = self.all_reached(op, |op| {
            let info = self.info(op);
            self.own_effects(op).map_or(ControlFlow::Break(()), |effects| {
                all |= effects;
                ControlFlow::Continue(info.traits().contains(Traits::RECURSIVE_EFFECTS))
            })
        });
        known.then_some(all)
    }

    /// Whether the op is known to have no effect.
    #[inline]
    pub fn is_effect_free(&self, op: Op) -> bool {
        self.has_only_effects(op, Effects::empty())
    }

    /// Whether the op is known to have no effects but these. It stops at the first other one.
    #[inline]
    pub(crate) fn has_only_effects(&self, op: Op, allowed: Effects) -> bool {
        self.all_reached(op, |op| match self.info(op) {
            info if self.own_effects(op).is_some_and(|effects| allowed.contains(effects)) => {
                ControlFlow::Continue(info.traits().contains(Traits::RECURSIVE_EFFECTS))
            }
            _ => ControlFlow::Break(()),
        })
    }

    /// Whether the op may be run where the program would not have run it.
    pub fn is_speculatable(&self, op: Op) -> bool {
        self.may_run_early(op) && !self.needs_guard(op)
    }

    /// Whether the op may be run ahead of its place, provided that the program is sure to get there.
    pub fn may_run_early(&self, op: Op) -> bool {
        self.all_reached(op, |op| {
            let info = self.info(op);
            let recursive = info.traits().contains(Traits::RECURSIVELY_SPECULATABLE);
            let speculatable = match info.def.as_ref().and_then(|def| def.speculatable_if.as_ref()) {
                Some(test) => test(self, op),
                None => recursive || info.traits().contains(Traits::SPECULATABLE),
            };
            if speculatable { ControlFlow::Continue(recursive) } else { ControlFlow::Break(()) }
        })
    }

    /// Whether the op could be erased if its results were unused.
    #[inline(always)]
    pub fn is_removable(&self, op: Op) -> bool {
        let (info, allowed) = (self.info(op), Effects::READ | Effects::ALLOCATE);
        !info.traits().intersects(Traits::TERMINATOR | Traits::SYMBOL)
            && self.own_effects(op).is_some_and(|effects| allowed.contains(effects))
            && (self.is_plain(op) || self.has_only_effects(op, allowed))
    }

    /// Whether the op can be erased.
    #[inline(always)]
    pub fn is_dead(&self, op: Op) -> bool {
        !self.has_used_result(op) && self.is_removable(op)
    }

    /// Whether `visit` accepts the op and, where it answers "go in", the ops in its regions.
    #[inline(always)]
    fn all_reached(&self, root: Op, mut visit: impl FnMut(Op) -> ControlFlow<(), bool>) -> bool {
        let mut next = Some(root);
        while let Some(op) = next {
            next = match visit(op) {
                ControlFlow::Break(()) => return false,
                ControlFlow::Continue(true) if self.nested(op).is_some() => return false,
                ControlFlow::Continue(true) => self.first_inside(op).or_else(|| self.next_outside(op, root)),
                ControlFlow::Continue(false) => self.next_outside(op, root),
            };
        }
        true
    }
}
