//! Stack memory, loads and stores.

use isopass_ir::def::{AttrConstraint, Effect, Effects, OpDef, Resource, Traits, Verdict};
use isopass_ir::text::{OpParser, OpPrinter, ParseResult};
use isopass_ir::{Attr, Body, Ident, Op, OpRef, OpSpec, Type, TypeList, Value, interface, ops};

use super::atomics::{is_atomic_type, ordering_keyword};
use crate::llvm::constraints::{
    ACCESS_GROUP_LIST, INTEGER, LLVM_TYPE, LOADABLE, POINTER, SCOPE_LIST, TBAA_LIST,
};
use crate::llvm::slots;
use crate::llvm::{AtomicOrdering, Dereferenceable, PointerType, TargetType};

pub(super) fn definitions() -> Vec<OpDef> {
    vec![Alloca::definition(), Load::definition(), Store::definition(), VaArg::definition()]
}

/// An interface of the ops that touch memory: the slots of what they tell alias analysis. Each holds an array.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct AliasSlots {
    /// `access_groups`
    pub access_groups: usize,
    /// `alias_scopes`
    pub alias_scopes: usize,
    /// `noalias_scopes`
    pub noalias_scopes: usize,
    /// `tbaa`
    pub tbaa: usize,
}

interface!(AliasSlots);

impl AliasSlots {
    /// Those of an op, if it has them.
    #[inline]
    pub fn of(body: &Body, op: Op) -> Option<Self> {
        body.info(op).interface().copied()
    }

    /// For an op that declares the four in a row.
    pub(in crate::llvm) fn starting_at(first: usize) -> Self {
        Self { access_groups: first, alias_scopes: first + 1, noalias_scopes: first + 2, tbaa: first + 3 }
    }
}

ops! {
    /// Allocates memory on the stack, until the function returns.
    pub op Alloca = "llvm.alloca" {
        operand arraySize: INTEGER;
        optional_prop alignment as u64: AttrConstraint::I64;
        prop elem_type as Type: AttrConstraint::TYPE;
        flag inalloca;
        result res: POINTER;
        .extension(slots::ALLOCA)
        .effect_in(Resource::STACK, "res", Effects::ALLOCATE)
        .traits(Traits::STACK_ALLOCATION | Traits::SELF_CONTAINED)
        .syntax(parse_alloca, print_alloca)
        .verify(|alloca| {
            let target = TargetType::of(alloca.ctx(), alloca.elem_type());
            alloca.require(target.is_none_or(|it| it.fits_in_memory(alloca.ctx())), "cannot hold this type")
        })
    }

    /// Reads a value from memory.
    pub op Load = "llvm.load" {
        operand addr: POINTER;
        optional_prop alignment as u64: AttrConstraint::I64;
        flag volatile_;
        flag nontemporal;
        flag invariant;
        flag invariantGroup;
        prop ordering as AtomicOrdering: ordering_keyword() = "0 : i64";
        optional_prop syncscope as Ident: AttrConstraint::STRING;
        optional_prop dereferenceable: Dereferenceable::constraint();
        optional_prop access_groups as &'b [Attr]: ACCESS_GROUP_LIST;
        optional_prop alias_scopes as &'b [Attr]: SCOPE_LIST;
        optional_prop noalias_scopes as &'b [Attr]: SCOPE_LIST;
        optional_prop tbaa as &'b [Attr]: TBAA_LIST;
        result res: LOADABLE;
        .extension(slots::LOAD)
        .extension(AliasSlots::starting_at(Self::ACCESS_GROUPS))
        .effect_on("addr", Effects::READ)
        .effects_by(|load, report| report_ordering(load.volatile(), load.ordering(), report))
        .traits(Traits::SELF_CONTAINED)
        .format(
            "(`volatile` $volatile_^)? $addr (`atomic` (`syncscope` `(` $syncscope^ `)`)? $ordering^)? \
             (`invariant` $invariant^)? (`invariant_group` $invariantGroup^)? \
             (`dereferenceable` `` $dereferenceable^)? attr-dict `:` type($addr) `->` type($res)"
        )
        .verify(|load| {
            let is_sound = load.dereferenceable().is_none() || PointerType::is(load.ctx(), load.type_of(load.res()));
            load.require(is_sound, "can call only a pointer dereferenceable")?;
            match load.ordering() {
                AtomicOrdering::NotAtomic => load.require(load.syncscope().is_none(), SCOPE_WITHOUT_ORDERING),
                AtomicOrdering::Release | AtomicOrdering::AcqRel => Err(load.error("cannot release")),
                _ => verify_atomic_access(*load, load.res(), load.alignment()),
            }
        })
    }

    /// Writes a value to memory.
    pub op Store = "llvm.store" {
        operand value: LOADABLE;
        operand addr: POINTER;
        optional_prop alignment as u64: AttrConstraint::I64;
        flag volatile_;
        flag nontemporal;
        flag invariantGroup;
        prop ordering as AtomicOrdering: ordering_keyword() = "0 : i64";
        optional_prop syncscope as Ident: AttrConstraint::STRING;
        optional_prop access_groups as &'b [Attr]: ACCESS_GROUP_LIST;
        optional_prop alias_scopes as &'b [Attr]: SCOPE_LIST;
        optional_prop noalias_scopes as &'b [Attr]: SCOPE_LIST;
        optional_prop tbaa as &'b [Attr]: TBAA_LIST;
        .extension(slots::STORE)
        .extension(AliasSlots::starting_at(Self::ACCESS_GROUPS))
        .effect_on("addr", Effects::WRITE)
        .effects_by(|store, report| report_ordering(store.volatile(), store.ordering(), report))
        .traits(Traits::SELF_CONTAINED)
        .format(
            "(`volatile` $volatile_^)? $value `,` $addr (`atomic` (`syncscope` `(` $syncscope^ `)`)? $ordering^)? \
             (`invariant_group` $invariantGroup^)? attr-dict `:` type($value) `,` type($addr)"
        )
        .verify(|store| match store.ordering() {
            AtomicOrdering::NotAtomic => store.require(store.syncscope().is_none(), SCOPE_WITHOUT_ORDERING),
            AtomicOrdering::Acquire | AtomicOrdering::AcqRel => Err(store.error("cannot acquire")),
            _ => verify_atomic_access(*store, store.value(), store.alignment()),
        })
    }

    /// Takes the next argument from a `va_list`.
    pub op VaArg = "llvm.va_arg" {
        operand arg: POINTER;
        result res: LLVM_TYPE;
        .format("$arg attr-dict `:` functional-type($arg, $res)")
    }
}

const SCOPE_WITHOUT_ORDERING: &str = "has a 'syncscope', but is not atomic";

/// A volatile access can be seen from outside, and an ordered one makes the writes of other threads visible.
#[inline]
fn report_ordering(is_volatile: bool, ordering: AtomicOrdering, report: &mut dyn FnMut(Effect)) {
    if is_volatile || !matches!(ordering, AtomicOrdering::NotAtomic | AtomicOrdering::Unordered) {
        report(Effect::anywhere(Effects::READ | Effects::WRITE));
    }
}

fn verify_atomic_access(access: OpRef<'_>, value: Value, alignment: Option<u64>) -> Verdict {
    access
        .require(is_atomic_type(access.ctx(), access.type_of(value)), "cannot move this type atomically")?;
    access.require(alignment.is_some(), "is atomic, so it needs an alignment")
}

/// `inalloca %size x type {attrs} : (i32) -> !llvm.ptr`
fn parse_alloca(p: &mut OpParser<'_>, spec: &mut OpSpec) -> ParseResult<()> {
    let ctx = p.ctx();
    spec.set(ctx, Alloca::INALLOCA, p.eat_keyword("inalloca"));
    let size = p.operand()?;
    p.expect_keyword("x")?;
    spec.set(ctx, Alloca::ELEM_TYPE, p.ty()?);
    p.attr_dict(spec)?;
    if spec.prop(Alloca::ALIGNMENT).is_some_and(|alignment| ctx.as_i64(alignment) == Some(0)) {
        spec.set(ctx, Alloca::ALIGNMENT, None::<u64>);
    }
    p.expect(b':')?;
    let mut inputs = TypeList::new();
    p.signature(&mut inputs, &mut spec.results)?;
    p.resolve_all(&[size], &inputs, spec)
}

fn print_alloca(p: &mut OpPrinter<'_>, alloca: Alloca<'_>) {
    p.text(if alloca.inalloca() { " inalloca " } else { " " });
    p.value(alloca.array_size());
    p.text(" x ");
    p.ty(alloca.elem_type());
    let silent_alignment = (alloca.alignment() == Some(0)).then_some(Alloca::ALIGNMENT);
    p.unspelled_attrs(
        " ",
        alloca.op,
        [Alloca::ELEM_TYPE, Alloca::INALLOCA].into_iter().chain(silent_alignment),
    );
    p.text(" : ");
    p.functional_type(alloca.body.operand_types(alloca.op), alloca.body.result_types(alloca.op));
}
