//! What is known of memory: TBAA, alias scopes, access groups and dereferenceable bytes.

use isopass_dialects::llvm::{
    AccessGroup, AliasScope, AliasScopeDomain, AliasSlots, Dereferenceable, TbaaMember, TbaaRoot, TbaaTag,
    TbaaTypeDescriptor,
};
use isopass_ir::{Attr, Ident};

use super::Node;
use crate::llvm_ir::writer::Writer;

impl Writer<'_> {
    /// Attaches what the current op tells alias analysis.
    pub(in crate::llvm_ir) fn aliasing(&mut self) {
        let (body, ctx, op) = (self.body, self.ctx, self.op);
        let Some(slots) = AliasSlots::of(body, op) else { return };
        let list = |slot| body.prop(op, slot).and_then(|attr| ctx.as_array(attr)).unwrap_or_default();
        match *list(slots.tbaa) {
            [] => {}
            [tag] => self.attach("tbaa", Some(tag)),
            _ => self.warn("an instruction of LLVM has one TBAA tag at most, so these are left out"),
        }
        self.attach_list("alias.scope", list(slots.alias_scopes));
        self.attach_list("noalias", list(slots.noalias_scopes));
        match list(slots.access_groups) {
            &[group] => self.attach("llvm.access.group", Some(group)),
            groups => self.attach_list("llvm.access.group", groups),
        }
    }

    #[inline]
    fn attach_list(&mut self, kind: &str, nodes: &[Attr]) {
        if !nodes.is_empty() {
            self.put((", !", kind, " !{"));
            self.list(nodes, |w, &node| w.put(Node(node)));
            self.put("}");
        }
    }

    pub(in crate::llvm_ir) fn dereferenceable(&mut self, promise: Option<Attr>) {
        let ctx = self.ctx;
        if let Some(promise) = promise.and_then(|attr| Dereferenceable::of(ctx, attr)) {
            let or_null = promise.may_be_null().then_some("_or_null");
            self.put((", !dereferenceable", or_null, " !{i64 ", promise.bytes(), "}"));
        }
    }

    /// Gives whether the attribute is one of this kind.
    pub(super) fn aliasing_node(&mut self, attr: Attr, number: u32) -> bool {
        let ctx = self.ctx;
        let described = |description: Option<Ident>| description.map(|text| (", !", text));
        if AccessGroup::is(ctx, attr) {
            self.put("distinct !{");
        } else if let Some(domain) = AliasScopeDomain::of(ctx, attr) {
            self.open_identified(ctx.as_string(domain.id()), number);
            self.put(described(domain.description()));
        } else if let Some(scope) = AliasScope::of(ctx, attr) {
            self.open_identified(ctx.as_string(scope.id()), number);
            self.put((", ", Node(scope.domain()), described(scope.description())));
        } else if let Some(root) = TbaaRoot::of(ctx, attr) {
            self.open_identified(root.id(), number);
        } else if let Some(ty) = TbaaTypeDescriptor::of(ctx, attr) {
            self.put(("!{!", ty.id()));
            for member in ty.members().iter().filter_map(|&member| TbaaMember::of(ctx, member)) {
                self.put((", ", Node(member.type_desc()), ", i64 ", member.offset()));
            }
        } else if let Some(tag) = TbaaTag::of(ctx, attr) {
            self.put(("!{", Node(tag.base_type()), ", ", Node(tag.access_type()), ", i64 ", tag.offset()));
            self.put_if(tag.constant(), ", i64 1");
        } else {
            return false;
        }
        self.put("}");
        true
    }

    /// A node with no name is told from others by starting with itself.
    fn open_identified(&mut self, name: Option<Ident>, number: u32) {
        match name {
            Some(name) => self.put(("!{!", name)),
            None => self.put(("distinct !{!", number)),
        }
    }
}
