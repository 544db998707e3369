//! The `DILocation` of each instruction, and the records that tie values to variables.
//!
//! A fused location whose metadata is a scope puts its parts into that scope, and a call site says where its callee
//! was inlined. So `callsite(fused<#g>["a.c":2:3] at "a.c":9:1)` in `#f` is line 2 of `#g`, inlined at line 9 of `#f`.

use hashbrown::{HashMap, HashSet};
use isopass_dialects::llvm::{self, DiLabel, DiLocalVariable, DiSubprogram, is_di_local_scope};
use isopass_ir::limits::with_stack;
use isopass_ir::{Attr, Context, Loc, LocKind};

use super::Node;
use super::debug_info::{column_or_zero, scopes_outward};
use crate::llvm_ir::ops::Kind;
use crate::llvm_ir::piece::Hole;
use crate::llvm_ir::values::Typed;
use crate::llvm_ir::writer::Writer;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Position {
    line: u32,
    column: u32,
    scope: Attr,
    /// An index into the positions.
    inlined_at: Option<usize>,
}

/// A location, the scope around it and the position at which that is inlined.
type Query = (Loc, Option<Attr>, Option<usize>);

/// The locations of one piece.
#[derive(Default)]
pub(in crate::llvm_ir) struct Locations {
    /// That of the function. Without one, its instructions have no locations.
    pub(in crate::llvm_ir) subprogram: Option<Attr>,
    positions: Vec<(Position, Hole)>,
    indices: HashMap<Position, usize>,
    /// Locations share their parts, so without this the work could double at each level.
    answers: HashMap<Query, Option<usize>>,
}

fn function_of(ctx: &Context, scope: Attr) -> Option<Attr> {
    let function = scopes_outward(ctx, scope).find_map(|scope| DiSubprogram::of(ctx, scope))?;
    function.id().or(function.rec_id())
}

impl Writer<'_> {
    /// Ends an instruction with its location.
    #[inline]
    pub(in crate::llvm_ir) fn debug_location(&mut self, kind: Kind) {
        let Some(subprogram) = self.locations.subprogram else { return };
        let mut position = self.position((self.body.loc(self.op), Some(subprogram), None));
        // LLVM needs a location on each call that it could inline with debug info.
        if position.is_none() && self.callee(kind).is_some_and(|name| self.module.has_debug_info(name)) {
            position = Some(self.line_zero(subprogram, None));
        }
        self.put(position.map(|index| (", !dbg ", self.locations.positions[index].1)));
    }

    fn callee(&self, kind: Kind) -> Option<isopass_ir::Ident> {
        matches!(kind, Kind::Call | Kind::Invoke)
            .then(|| llvm::FunctionCall::new(self.body, self.op).callee())?
    }

    /// The node for a location that names its own scope.
    pub(super) fn free_standing_location(&mut self, loc: Loc) -> Option<Hole> {
        self.position((loc, None, None)).map(|index| self.locations.positions[index].1)
    }

    pub(in crate::llvm_ir) fn debug_record(&mut self, kind: Kind) {
        let (body, ctx, op) = (self.body, self.ctx, self.op);
        let Some(subprogram) = self.locations.subprogram else {
            return self.warn("the function has no #llvm.di_subprogram, so its debug records are left out");
        };
        let (keyword, subject, expression) = match kind {
            Kind::DbgDeclare => {
                let declare = llvm::DbgDeclare::new(body, op);
                ("declare", declare.var_info(), Some(declare.location_expr()))
            }
            Kind::DbgValue => {
                let value = llvm::DbgValue::new(body, op);
                ("value", value.var_info(), Some(value.location_expr()))
            }
            _ => ("label", llvm::DbgLabel::new(body, op).label(), None),
        };
        let of_variable = DiLocalVariable::of(ctx, subject).map(|variable| variable.scope());
        let scope = of_variable.or_else(|| Some(DiLabel::of(ctx, subject)?.scope()));
        let Some(scope) = scope.filter(|&scope| is_di_local_scope(ctx, scope)) else {
            return self.fail("its variable or label must lie in a function");
        };
        let position = self.record_position(subprogram, scope);
        self.put(("    #dbg_", keyword, "(", body.operands(op).next().map(|value| (Typed(value), ", "))));
        self.put(Node(subject));
        if let Some(expression) = expression {
            self.put(", ");
            self.debug_operand(expression);
        }
        self.put((", ", self.locations.positions[position].1, ")\n"));
    }

    /// A record must have a location, in the same function as the `scope` of its variable.
    fn record_position(&mut self, subprogram: Attr, scope: Attr) -> usize {
        let (ctx, function) = (self.ctx, function_of(self.ctx, scope));
        let given = self.position((self.body.loc(self.op), Some(subprogram), None));
        match given.filter(|&index| function_of(ctx, self.locations.positions[index].0.scope) == function) {
            Some(index) => index,
            None if function_of(ctx, subprogram) == function => self.line_zero(scope, None),
            None => {
                let call = given.unwrap_or_else(|| self.line_zero(subprogram, None));
                self.line_zero(scope, Some(call))
            }
        }
    }

    fn position(&mut self, query: Query) -> Option<usize> {
        let (ctx, (loc, scope, inlined_at)) = (self.ctx, query);
        match *ctx.loc_kind(loc) {
            LocKind::Unknown => None,
            LocKind::File(start) | LocKind::Range { start, .. } => {
                let column = column_or_zero(start.column);
                Some(self.intern(Position { line: start.line, column, scope: scope?, inlined_at }))
            }
            ref compound => {
                if let Some(&answer) = self.locations.answers.get(&query) {
                    return answer;
                }
                let answer = with_stack(|| self.compound_position(compound, scope, inlined_at));
                self.locations.answers.insert(query, answer);
                answer
            }
        }
    }

    fn compound_position(
        &mut self,
        loc: &LocKind,
        scope: Option<Attr>,
        inlined_at: Option<usize>,
    ) -> Option<usize> {
        match loc {
            LocKind::Name { child, .. } => self.position((*child, scope, inlined_at)),
            LocKind::CallSite { callee, caller } => {
                let call = self.position((*caller, scope, inlined_at)).or(inlined_at)?;
                self.position((*callee, None, Some(call))).or(Some(call))
            }
            LocKind::Fused { parts, metadata } => {
                let scope = metadata.filter(|&attr| is_di_local_scope(self.ctx, attr)).or(scope);
                let mut merged = self.position((*parts.first()?, scope, inlined_at))?;
                for &part in &parts[1..] {
                    let next = self.position((part, scope, inlined_at))?;
                    merged = self.merge(merged, next)?;
                }
                Some(merged)
            }
            _ => None,
        }
    }

    /// What two positions have in common. If they were inlined by different calls, that is sought in their callers.
    fn merge(&mut self, first: usize, second: usize) -> Option<usize> {
        let (ctx, positions) = (self.ctx, &self.locations.positions);
        let frames = |index: usize| {
            std::iter::successors(Some(positions[index].0), |inner| Some(positions[inner.inlined_at?].0))
        };
        let frame_of = |position: &Position| (function_of(ctx, position.scope), position.inlined_at);
        let of_first: HashMap<_, _> = frames(first).map(|position| (frame_of(&position), position)).collect();
        let (a, b) = frames(second).find_map(|b| Some((*of_first.get(&frame_of(&b))?, b)))?;
        let around_a: HashSet<Attr> = scopes_outward(ctx, a.scope).collect();
        let scope = scopes_outward(ctx, b.scope).find(|scope| around_a.contains(scope));
        let scope = scope.filter(|&scope| is_di_local_scope(ctx, scope)).unwrap_or(a.scope);
        let line = if a.line == b.line { a.line } else { 0 };
        let column = if (a.line, a.column) == (b.line, b.column) { a.column } else { 0 };
        Some(self.intern(Position { line, column, scope, inlined_at: a.inlined_at }))
    }

    /// The position of code that belongs to no line.
    fn line_zero(&mut self, scope: Attr, inlined_at: Option<usize>) -> usize {
        self.intern(Position { line: 0, column: 0, scope, inlined_at })
    }

    fn intern(&mut self, position: Position) -> usize {
        let next = self.locations.positions.len();
        let index = *self.locations.indices.entry(position).or_insert(next);
        if index == next {
            let node = self.new_own_node();
            self.locations.positions.push((position, node));
        }
        index
    }

    pub(in crate::llvm_ir) fn define_locations(&mut self) {
        let positions = std::mem::take(&mut self.locations.positions);
        for &(Position { line, column, scope, inlined_at }, node) in &positions {
            self.put((node, " = !DILocation(line: ", line, ", column: ", column, ", scope: ", Node(scope)));
            self.put((inlined_at.map(|call| (", inlinedAt: ", positions[call].1)), ")\n"));
        }
    }
}
