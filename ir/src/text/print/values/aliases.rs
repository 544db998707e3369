//! The second phase of printing: naming aliases and numbering `distinct` attributes, in mlir-opt's order.
//!
//! The mentioned values and their parts form a graph, listed in order of first visit. An aliased value with no
//! alias inside has depth 1, and each level around it adds one. Aliases are sorted by depth, so each is defined
//! before its use, then types before attributes, then by name. For `loc(fused<#map>["a"])`:
//!
//! ```text
//! #loc = loc("a")                    depth 1
//! #map = affine_map<...>             depth 1
//! #loc1 = loc(fused<#map>[#loc])     depth 2
//! ```

use hashbrown::{HashMap, HashSet};
use smallvec::SmallVec;

use super::mentions::{Item, PartFinder};
use super::{Mentions, PrintOptions, Writer};
use crate::builtin::{LONGEST_INLINE_TUPLE, Reference, is_upstream_dialect};
use crate::{Attr, AttrKind, Context, Ident, LocKind, Opaque, Resources, Structured, TypeKind};

/// Locations and dialects' attributes may share parts exponentially often. One that grows by more parts than this
/// when written out keeps its alias even in local scope.
const MOST_INLINED_PARTS: usize = 1 << 20;

/// The names of a module's aliases, its `distinct` ids and the resources it uses.
#[derive(Default)]
pub(crate) struct Aliases {
    positions: HashMap<Item, usize>,
    nodes: Vec<Node>,
    /// The nodes that have an alias, in the order of their definitions.
    defined: Vec<usize>,
    /// The names of all aliases, end to end.
    names: Vec<u8>,
    distinct_ids: HashMap<Attr, usize>,
    resources: Vec<Ident>,
}

struct Node {
    item: Item,
    parts: SmallVec<[usize; 2]>,
    depth: usize,
    /// How many nodes it has when written out.
    size: usize,
    deferrable: bool,
    /// Where its alias is in `names`. Empty if it has none.
    name: std::ops::Range<usize>,
    /// Its place in `defined`, if it has an alias.
    rank: usize,
}

impl Node {
    fn may_have_parts(&self, ctx: &Context) -> bool {
        !matches!(self.item, Item::Loc(loc) if matches!(*ctx.loc_kind(loc), LocKind::File(_)))
    }
}

enum Step {
    Visit {
        whole: usize,
        part: Item,
    },
    /// The part's own parts are done.
    Link {
        whole: usize,
        part: usize,
    },
}

impl Aliases {
    pub(crate) fn assign(ctx: &Context, mentions: Mentions, options: &PrintOptions) -> Self {
        let (mut aliases, no_aliases) = (Self::default(), Self::default());
        let mut finder = PartFinder::new(ctx, options, &no_aliases);
        let roots: Vec<usize> = mentions
            .list
            .iter()
            .map(|&(item, deferrable)| aliases.visit(ctx, &mut finder, item, deferrable))
            .collect();
        aliases.name(ctx, options);
        aliases.number(ctx, &roots);
        aliases
    }

    /// Writes the definitions that go before the top op.
    pub(crate) fn write_header(&self, writer: &mut Writer<'_>) {
        self.write_definitions(writer, false);
    }

    /// Writes the definitions and the resources that go behind the top op and its line break.
    pub(crate) fn write_footer(&self, writer: &mut Writer<'_>, resources: Option<&Resources>) {
        self.write_definitions(writer, true);
        if let Some(resources) = resources.filter(|_| !writer.options.local_scope) {
            writer.resources(resources, &self.resources);
        }
    }

    /// An item's alias, if that is among the first `usable` ones. Otherwise it is empty.
    #[inline]
    pub(super) fn name_of(&self, item: Item, usable: usize) -> &[u8] {
        let node = self.positions.get(&item).map(|&node| &self.nodes[node]);
        node.filter(|node| node.rank < usable).map_or(&[], |node| &self.names[node.name.clone()])
    }

    /// The number of a `distinct` attribute, if it was mentioned.
    pub(super) fn distinct_id(&self, attr: Attr) -> Option<usize> {
        self.distinct_ids.get(&attr).copied()
    }

    /// Whether anything has an alias.
    pub(crate) fn defines_any(&self) -> bool {
        !self.defined.is_empty()
    }

    /// The resources that are named, in the order of the text.
    pub(crate) fn resources(&self) -> &[Ident] {
        &self.resources
    }

    /// Gives the `distinct` attributes other numbers. It asks in the order of the text.
    pub(crate) fn renumber(&mut self, mut id_of: impl FnMut(Attr) -> usize) {
        let mut ids: Vec<(&Attr, &mut usize)> = self.distinct_ids.iter_mut().collect();
        ids.sort_unstable_by_key(|(_, id)| **id);
        ids.into_iter().for_each(|(&attr, id)| *id = id_of(attr));
    }

    fn write_definitions(&self, writer: &mut Writer<'_>, deferred: bool) {
        for node in self.definitions(deferred).map(|node| &self.nodes[node]) {
            writer.out.extend_from_slice(&self.names[node.name.clone()]);
            writer.text(" = ");
            writer.usable_aliases = node.rank;
            writer.definition(node.item);
            writer.text("\n");
        }
        writer.usable_aliases = usize::MAX;
    }

    fn definitions(&self, deferred: bool) -> impl Iterator<Item = usize> {
        self.defined.iter().copied().filter(move |&node| self.nodes[node].deferrable == deferred)
    }

    /// Adds an item and its parts, depth first. Gives its node.
    fn visit(&mut self, ctx: &Context, finder: &mut PartFinder<'_>, root: Item, deferrable: bool) -> usize {
        let (root_node, is_new) = self.node_of(ctx, root, deferrable);
        let mut steps = SmallVec::<[Step; 16]>::new();
        let mut opened = is_new.then_some(root_node);
        loop {
            if let Some(whole) = opened.take().filter(|&whole| self.nodes[whole].may_have_parts(ctx)) {
                steps.extend(
                    finder.parts(self.nodes[whole].item).rev().map(|part| Step::Visit { whole, part }),
                );
            }
            match steps.pop() {
                None => return root_node,
                Some(Step::Visit { whole, part }) => {
                    let (part, is_new) = self.node_of(ctx, part, deferrable);
                    steps.push(Step::Link { whole, part });
                    opened = is_new.then_some(part);
                }
                Some(Step::Link { whole, part }) => self.link(whole, part),
            }
        }
    }

    /// The node of an item, and whether it is new.
    fn node_of(&mut self, ctx: &Context, item: Item, deferrable: bool) -> (usize, bool) {
        let next = self.nodes.len();
        let node = *self.positions.entry(item).or_insert(next);
        if node == next {
            let depth = usize::from(stem(ctx, item).is_some());
            self.nodes.push(Node {
                item,
                parts: SmallVec::new(),
                depth,
                size: 1,
                deferrable,
                name: 0..0,
                rank: 0,
            });
        } else if !deferrable {
            self.require_early(node);
        }
        (node, node == next)
    }

    fn link(&mut self, whole: usize, part: usize) {
        let Node { depth, size, .. } = self.nodes[part];
        let whole = &mut self.nodes[whole];
        whole.parts.push(part);
        whole.size = whole.size.saturating_add(size);
        if depth > 0 {
            whole.depth = whole.depth.max(depth + 1);
        }
    }

    fn require_early(&mut self, node: usize) {
        let mut pending = SmallVec::<[usize; 16]>::from_slice(&[node]);
        while let Some(node) = pending.pop() {
            if std::mem::take(&mut self.nodes[node].deferrable) {
                pending.extend_from_slice(&self.nodes[node].parts);
            }
        }
    }

    fn name(&mut self, ctx: &Context, options: &PrintOptions) {
        let links: usize = self.nodes.iter().map(|node| node.parts.len()).sum();
        let wanted = self
            .nodes
            .iter()
            .enumerate()
            .filter(|(_, node)| !options.local_scope || node.size > links + MOST_INLINED_PARTS);
        let mut order: Vec<_> =
            wanted.filter_map(|(index, node)| Some((node.depth, stem(ctx, node.item)?, index))).collect();
        order.sort_unstable();
        // Two stems can give one name only if one ends in a digit, as `map1` does beside `map`.
        let ends_in_digit = |stem: &[u8]| stem.last().is_some_and(u8::is_ascii_digit);
        let may_clash = order.iter().any(|(_, (_, stem), _)| ends_in_digit(stem));
        let (mut counts, mut taken) = (HashMap::<&[u8], usize>::new(), HashSet::new());
        for (_, (sigil, stem), node) in order {
            let (start, count) = (self.names.len(), counts.entry(stem).or_default());
            loop {
                self.names.push(sigil);
                self.names.extend_from_slice(stem);
                if *count > 0 {
                    self.names.extend(ends_in_digit(stem).then_some(b'_'));
                    self.names.extend_from_slice(itoa::Buffer::new().format(*count).as_bytes());
                }
                *count += 1;
                if !may_clash || taken.insert(self.names[start..].to_vec()) {
                    break;
                }
                self.names.truncate(start);
            }
            self.nodes[node].rank = self.defined.len();
            self.nodes[node].name = start..self.names.len();
            self.defined.push(node);
        }
    }

    /// Numbers `distinct` attributes and lists resources in the order in which their text will appear.
    fn number(&mut self, ctx: &Context, roots: &[usize]) {
        let inline = |node: &usize| self.nodes[*node].name.is_empty();
        let mut pending: Vec<usize> = self
            .definitions(false)
            .chain(roots.iter().copied().filter(inline))
            .chain(self.definitions(true))
            .collect();
        pending.reverse();
        let mut written = vec![false; self.nodes.len()];
        while let Some(node) = pending.pop() {
            if std::mem::replace(&mut written[node], true) {
                continue;
            }
            match self.nodes[node].item {
                Item::Attr(attr) if matches!(ctx.attr_kind(attr), AttrKind::Distinct { .. }) => {
                    self.distinct_ids.insert(attr, self.distinct_ids.len());
                }
                Item::Resource(name) => self.resources.push(name),
                _ => {}
            }
            pending.extend(self.nodes[node].parts.iter().rev().copied().filter(inline));
        }
    }
}

/// The sigil and the stem of an item's alias, if it gets one. `!` sorts before `#`.
pub(super) fn stem(ctx: &Context, item: Item) -> Option<(u8, &[u8])> {
    let refers_to_attr =
        |opaque: &Opaque| opaque.references.iter().any(|(_, to)| matches!(to, Reference::Attr(_)));
    Some(match item {
        Item::Loc(_) => (b'#', b"loc"),
        Item::Type(ty) | Item::EmbeddedType(ty) => match ctx.type_kind(ty) {
            TypeKind::Tuple(types) if types.len() > LONGEST_INLINE_TUPLE => (b'!', b"tuple"),
            &TypeKind::Structured(Structured { alias: Some(stem), .. }) => (b'!', ctx.bytes(stem)),
            _ if item == Item::Type(ty) => return None,
            _ => (b'!', b"type"),
        },
        Item::Attr(attr) | Item::EmbeddedAttr(attr) => match ctx.attr_kind(attr) {
            AttrKind::AffineMap(_) => (b'#', b"map"),
            AttrKind::IntegerSet(_) => (b'#', b"set"),
            AttrKind::Distinct { referenced, .. } if *referenced != Attr::UNIT => (b'#', b"distinct"),
            &AttrKind::Structured(Structured { alias: Some(stem), .. }) => (b'#', ctx.bytes(stem)),
            AttrKind::Opaque { opaque, .. }
                if refers_to_attr(opaque) && is_upstream_dialect(ctx.bytes(opaque.dialect())) =>
            {
                (b'#', mnemonic(opaque))
            }
            _ if item == Item::Attr(attr) => return None,
            AttrKind::Opaque { opaque, .. } => (b'#', mnemonic(opaque)),
            _ => (b'#', b"attr"),
        },
        Item::Untyped(_) | Item::Resource(_) => return None,
    })
}

/// The letters that a dialect's attribute starts with, such as `di_file`. A digit could clash with a count.
fn mnemonic(opaque: &Opaque) -> &[u8] {
    let length = opaque.data().iter().take_while(|byte| byte.is_ascii_alphabetic() || **byte == b'_').count();
    if length == 0 { b"attr" } else { &opaque.data()[..length] }
}
