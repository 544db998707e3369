//! Metadata: the nodes that attributes become, and their numbers.
//!
//! A node that has an identity or may be large is *shared*: it is numbered at the join and written once. Locations
//! belong to their piece, and short lists are written where they are used.

mod aliasing;
mod debug_info;
mod locations;
mod loops;
mod named;

use hashbrown::HashMap;
use isopass_dialects::llvm::{DiCompileUnit, DiSubprogram, LoopAnnotation};
use isopass_ir::{Attr, Context, Diagnostic, Loc};

pub(super) use self::debug_info::{is_definition, variables_of_units};
pub(super) use self::locations::Locations;
use super::piece::{Hole, Piece};
use super::writer::{Words, Writer};

/// A reference to the shared node of an attribute.
#[derive(Clone, Copy)]
pub(super) struct Node(pub Attr);

impl Words for Node {
    fn write(self, w: &mut Writer<'_>) {
        let next = w.piece.shared_nodes.len() as u32;
        let index = *w.node_indices.entry(self.0).or_insert(next);
        if index == next {
            let user = w.loc();
            w.piece.shared_nodes.push((self.0, user));
        }
        w.put(Hole::Shared(index));
    }
}

impl Words for Hole {
    #[inline]
    fn write(self, w: &mut Writer<'_>) {
        w.put("!");
        w.piece.holes.push((w.piece.text.len(), self));
    }
}

/// A shared node that has its number, and is still to be written.
pub(super) struct NewNode {
    attr: Attr,
    number: u32,
    user: Loc,
}

/// Gives the numbers, in the order of the pieces.
#[derive(Default)]
pub(super) struct Numbering {
    next: u32,
    /// By what identifies the node.
    numbers: HashMap<Attr, u32>,
    /// What the stubs with each recursion id stand for. A stub lies inside its node, and so is met later.
    recursive: HashMap<Attr, u32>,
    compile_units: Vec<u32>,
}

impl Numbering {
    /// Numbers the nodes of the pieces, and gives those that no earlier piece has asked for.
    pub(super) fn number<'p>(
        &mut self,
        ctx: &Context,
        pieces: impl Iterator<Item = &'p mut Piece>,
    ) -> Result<Vec<NewNode>, Diagnostic> {
        let mut new_nodes = Vec::new();
        for piece in pieces {
            piece.first_number = self.next;
            self.next += piece.own_nodes;
            for (attr, user) in std::mem::take(&mut piece.shared_nodes) {
                let next = self.next;
                let number = self.number_of(ctx, attr).ok_or_else(|| {
                    Diagnostic::error(
                        user,
                        "debug info that is used here has an 'isRecSelf' outside of its node",
                    )
                })?;
                piece.shared_numbers.push(number);
                new_nodes.extend((number == next).then_some(NewNode { attr, number, user }));
            }
        }
        Ok(new_nodes)
    }

    /// A recursive type can be spelled from any point of its cycle. All spellings are one node.
    fn number_of(&mut self, ctx: &Context, attr: Attr) -> Option<u32> {
        let recursion_id = ctx.recursion_id(attr);
        if recursion_id.is_some() && ctx.is_self_reference(attr) {
            return self.recursive.get(&recursion_id?).copied();
        }
        let unit_id = DiCompileUnit::of(ctx, attr).map(|unit| unit.id());
        let function_id = DiSubprogram::of(ctx, attr).and_then(|function| function.id());
        let identity = unit_id.or(function_id).or(recursion_id).unwrap_or(attr);
        let number = *self.numbers.entry(identity).or_insert(self.next);
        if let Some(id) = recursion_id {
            self.recursive.entry(id).or_insert(number);
        }
        if number == self.next {
            self.next += 1;
            self.compile_units.extend(unit_id.map(|_| number));
        }
        Some(number)
    }

    pub(super) fn compile_units(&self) -> &[u32] {
        &self.compile_units
    }
}

impl Writer<'_> {
    /// Attaches a node to an instruction or a global.
    #[inline]
    pub(super) fn attach(&mut self, kind: &str, node: Option<Attr>) {
        self.put(node.map(|attr| (", !", kind, " ", Node(attr))));
    }

    fn new_own_node(&mut self) -> Hole {
        self.piece.own_nodes += 1;
        Hole::Own(self.piece.own_nodes - 1)
    }

    pub(super) fn define_node(&mut self, &NewNode { attr, number, user }: &NewNode) {
        let ctx = self.ctx;
        self.node_user = Some(user);
        self.put(("!", number, " = "));
        if let Some(annotation) = LoopAnnotation::of(ctx, attr) {
            self.loop_node(annotation, number);
        } else if !self.debug_node(attr) && !self.aliasing_node(attr, number) {
            self.fail(format_args!("LLVM has no node for {}", ctx.attr_to_string(attr)));
        }
        self.put("\n");
    }
}
