//! The instructions that touch memory.

use isopass_dialects::llvm::{Alloca, AtomicCmpXchg, AtomicOrdering, AtomicRmw, Fence, Load, Store};
use isopass_ir::{Ident, Type};

use crate::llvm_ir::types::{address_space, address_space_of};
use crate::llvm_ir::values::Typed;
use crate::llvm_ir::writer::Writer;

impl Writer<'_> {
    pub(super) fn alloca(&mut self, alloca: Alloca<'_>) {
        let in_argument = alloca.inalloca().then_some("inalloca ");
        self.put(("alloca ", in_argument, alloca.elem_type(), ", ", Typed(alloca.array_size())));
        self.alignment(", align ", alloca.alignment());
        let space = address_space(address_space_of(self.ctx, self.body.ty(alloca.res())));
        self.put(space.map(|space| (",", space)));
    }

    pub(super) fn load(&mut self, load: Load<'_>) {
        let ty = self.body.ty(load.res());
        self.access("load ", load.ordering(), load.volatile());
        self.put((ty, ", ", Typed(load.addr())));
        self.ordering(load.syncscope(), load.ordering());
        self.access_alignment(load.alignment(), ty);
        self.put_if(load.invariant(), ", !invariant.load !{}");
        self.access_hints(load.nontemporal(), load.invariant_group());
        self.dereferenceable(load.dereferenceable());
    }

    pub(super) fn store(&mut self, store: Store<'_>) {
        self.access("store ", store.ordering(), store.volatile());
        self.put((Typed(store.value()), ", ", Typed(store.addr())));
        self.ordering(store.syncscope(), store.ordering());
        self.access_alignment(store.alignment(), self.body.ty(store.value()));
        self.access_hints(store.nontemporal(), store.invariant_group());
    }

    pub(super) fn atomic_update(&mut self, update: AtomicRmw<'_>) {
        let operation = update.bin_op().keyword().trim_start_matches('_');
        self.put(("atomicrmw ", update.volatile().then_some("volatile "), operation));
        self.all_operands(" ");
        self.ordering(update.syncscope(), update.ordering());
        self.alignment(", align ", update.alignment());
        self.aliasing();
    }

    pub(super) fn compare_exchange(&mut self, exchange: AtomicCmpXchg<'_>) {
        self.put(("cmpxchg", exchange.weak().then_some(" weak"), exchange.volatile().then_some(" volatile")));
        self.all_operands(" ");
        self.ordering(exchange.syncscope(), exchange.success_ordering());
        self.ordering(None, exchange.failure_ordering());
        self.alignment(", align ", exchange.alignment());
        self.aliasing();
    }

    pub(super) fn fence(&mut self, fence: Fence<'_>) {
        self.put("fence");
        self.ordering(fence.syncscope(), fence.ordering());
    }

    fn access(&mut self, opcode: &str, ordering: AtomicOrdering, is_volatile: bool) {
        self.put(opcode);
        self.put_if(ordering != AtomicOrdering::NotAtomic, "atomic ");
        self.put_if(is_volatile, "volatile ");
    }

    fn ordering(&mut self, scope: Option<Ident>, ordering: AtomicOrdering) {
        if ordering != AtomicOrdering::NotAtomic {
            let scope = scope.filter(|&scope| scope != Ident::EMPTY).map(|scope| (" syncscope(", scope, ")"));
            self.put((scope, " ", ordering.keyword()));
        }
    }

    /// With no alignment, LLVM takes that of the type. If the module has no data layout, it would take it from
    /// whichever target reads the text, and so promise more than the 4 bytes of a wide integer in the default layout.
    fn access_alignment(&mut self, given: Option<u64>, ty: Type) {
        let is_wide =
            || !self.module.has_data_layout && self.ctx.int_width(ty).is_some_and(|width| width > 32);
        self.alignment(", align ", given.or_else(|| is_wide().then_some(4)));
    }

    /// An alignment of zero is none.
    pub(in crate::llvm_ir) fn alignment(&mut self, start: &str, bytes: Option<u64>) {
        match bytes {
            None | Some(0) => {}
            Some(bytes) if bytes.is_power_of_two() && bytes <= 1 << 32 => self.put((start, bytes)),
            Some(bytes) => self.fail(format_args!("the alignment {bytes} is no power of two up to 2^32")),
        }
    }

    fn access_hints(&mut self, is_nontemporal: bool, has_invariant_group: bool) {
        self.put_if(is_nontemporal, ", !nontemporal !{i32 1}");
        self.put_if(has_invariant_group, ", !invariant.group !{}");
        self.aliasing();
    }
}
