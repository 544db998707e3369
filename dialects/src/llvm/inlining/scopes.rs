//! Alias scopes and access groups. What a scope promises holds for one run of the function that uses it.

use hashbrown::{HashMap, HashSet};
use isopass_ir::{Attr, Body, Context, InlinedCall, InsertPoint, Op, Rewriter, Use, Value, WalkOrder};
use smallvec::{SmallVec, smallvec};

use super::callee_of;
use crate::llvm::{
    AddrSpaceCast, AliasScope, AliasScopeDomain, AliasSlots, Alloca, AtomicCmpXchg, AtomicRmw, Br, Call,
    CondBr, DbgValue, GetElementPtr, Load, MemIntrinsic, NoAliasScopeDecl, PointerType, Select, Store,
};

/// How many values are looked at to find what an address is based on.
const MOST_STEPS: usize = 64;

/// Gives the copy scopes of its own, so that the promises of two copies are not mixed up.
pub(super) fn renew(body: &mut Body, copies: &[Op]) {
    let (ctx, mut renewed) = (body.ctx().clone(), HashMap::new());
    for &op in copies {
        if let Some(scope) = NoAliasScopeDecl::of(body, op).map(NoAliasScopeDecl::scope) {
            body.set(op, NoAliasScopeDecl::SCOPE, renew_scope(&ctx, scope, &mut renewed));
        }
        for slot in AliasSlots::of(body, op).into_iter().flat_map(|it| [it.alias_scopes, it.noalias_scopes]) {
            let Some(old) = body.prop(op, slot).and_then(|list| ctx.as_array(list)) else { continue };
            let new: Vec<Attr> = old.iter().map(|&scope| renew_scope(&ctx, scope, &mut renewed)).collect();
            body.set(op, slot, &new[..]);
        }
    }
}

fn renew_scope(ctx: &Context, old: Attr, renewed: &mut HashMap<Attr, Attr>) -> Attr {
    let Some(scope) = AliasScope::of(ctx, old) else { return old };
    let domain = *renewed.entry(scope.domain()).or_insert_with(|| {
        let description = AliasScopeDomain::of(ctx, scope.domain()).and_then(AliasScopeDomain::description);
        AliasScopeDomain::get(ctx, ctx.distinct_attr(Attr::UNIT), description)
    });
    *renewed
        .entry(old)
        .or_insert_with(|| AliasScope::get(ctx, ctx.distinct_attr(Attr::UNIT), domain, scope.description()))
}

/// What the call promised of all its accesses holds for each.
pub(super) fn inherit_from_call(body: &mut Body, call: Op, copies: &[Op]) {
    let ctx = body.ctx().clone();
    let slots = |it: AliasSlots| [it.access_groups, it.alias_scopes, it.noalias_scopes];
    let Some(of_call) = AliasSlots::of(body, call).map(slots) else { return };
    let lists =
        of_call.map(|slot| body.prop(call, slot).and_then(|list| ctx.as_array(list)).unwrap_or_default());
    for &op in copies {
        for (slot, added) in AliasSlots::of(body, op).into_iter().flat_map(slots).zip(lists) {
            append(body, op, slot, added);
        }
    }
}

fn append(body: &mut Body, op: Op, slot: usize, added: &[Attr]) {
    if !added.is_empty() {
        let old = body.prop(op, slot).and_then(|list| body.ctx().as_array(list)).unwrap_or_default();
        let all = [old, added].concat();
        body.set(op, slot, &all[..]);
    }
}

/// Keeps what `llvm.noalias` said of parameters, as a scope for each.
pub(super) fn describe_noalias_parameters(rewriter: &mut Rewriter<'_>, site: InlinedCall<'_>, copies: &[Op]) {
    let (source, callee, ctx) = (site.callee, callee_of(site), site.callee.ctx());
    let parameters = source.entry_block(callee.body()).map_or(&[][..], |entry| source.args(entry));
    let is_noalias = |&number: &usize| callee.parameter_attr(number, "llvm.noalias").is_some();
    let mut unaliased = (0..parameters.len()).filter(is_noalias).map(|number| parameters[number]).peekable();
    if unaliased.peek().is_none() {
        return;
    }
    let domain = AliasScopeDomain::get(ctx, ctx.distinct_attr(Attr::UNIT), Some(callee.sym_name()));
    let new_scope =
        |parameter| (parameter, AliasScope::get(ctx, ctx.distinct_attr(Attr::UNIT), domain, None));
    let scopes: Vec<(Value, Attr)> = unaliased.map(new_scope).collect();
    for &(_, scope) in &scopes {
        NoAliasScopeDecl::build(&mut rewriter.at(InsertPoint::Before(copies[0])), scope).finish();
    }
    // A call may reach a parameter's memory through a pointer that was stored or passed on.
    let hidden_from_calls: Vec<Attr> =
        scopes.iter().filter(|(parameter, _)| !may_escape(source, *parameter)).map(|it| it.1).collect();
    for (original, &copy) in source.walk_region(callee.body(), WalkOrder::Pre).zip(copies) {
        let Some(slots) = AliasSlots::of(source, original) else { continue };
        let Some(objects) = accessed_objects(source, original, parameters) else { continue };
        if source.is(original, Call::KEY) {
            append(rewriter, copy, slots.noalias_scopes, &hidden_from_calls);
            continue;
        }
        let with = |is_touched: bool| -> Vec<Attr> {
            scopes
                .iter()
                .filter(|(parameter, _)| objects.contains(parameter) == is_touched)
                .map(|it| it.1)
                .collect()
        };
        let (touched, untouched) = (with(true), with(false));
        append(rewriter, copy, slots.noalias_scopes, &untouched);
        if touched.len() == objects.len() {
            append(rewriter, copy, slots.alias_scopes, &touched);
        }
    }
}

/// Whether anything but the function's own accesses may get an address that is based on this one.
fn may_escape(body: &Body, pointer: Value) -> bool {
    let (mut waiting, mut seen) = (vec![pointer], HashSet::new());
    while let Some(value) = waiting.pop() {
        for usage in body.uses(value).filter(|&usage| !only_accesses(body, usage)) {
            let Some(derived) = derived_by(body, usage) else { return true };
            waiting.extend(seen.insert(derived).then_some(derived));
        }
    }
    false
}

fn only_accesses(body: &Body, Use { op, index }: Use) -> bool {
    body.is(op, Load::KEY)
        || body.is(op, DbgValue::KEY)
        || MemIntrinsic::of(body, op).is_some()
        || body.is(op, Store::KEY) && index == Store::ADDR
        || body.is(op, AtomicRmw::KEY) && index == AtomicRmw::PTR
        || body.is(op, AtomicCmpXchg::KEY) && index == AtomicCmpXchg::PTR
}

/// The pointer that a use computes, chooses or hands to another block.
fn derived_by(body: &Body, Use { op, index }: Use) -> Option<Value> {
    if body.is(op, Br::KEY) || body.is(op, CondBr::KEY) {
        return body.successors(op).enumerate().find_map(|(number, block)| {
            let passed = body.info(op).branch()?.forwarded(body, op, number);
            passed.contains(&index).then(|| body.args(block)[index - passed.start])
        });
    }
    let derives =
        [GetElementPtr::KEY, AddrSpaceCast::KEY, Select::KEY].into_iter().any(|key| body.is(op, key));
    body.results(op).next().filter(|_| derives)
}

/// The parameters, allocations and constants that the op's addresses are based on, if there is nothing else.
fn accessed_objects(body: &Body, op: Op, parameters: &[Value]) -> Option<SmallVec<[Value; 4]>> {
    let mut seen = addresses_of(body, op);
    let (mut objects, mut next) = (smallvec![], 0);
    while let Some(&value) = seen.get(next) {
        next += 1;
        if parameters.contains(&value)
            || body.constant(value).is_some()
            || Alloca::defining(body, value).is_some()
        {
            objects.push(value);
            continue;
        }
        for source in sources_of(body, value)? {
            if !seen.contains(&source) {
                seen.push(source);
            }
        }
        if seen.len() > MOST_STEPS {
            return None;
        }
    }
    Some(objects)
}

fn addresses_of(body: &Body, op: Op) -> SmallVec<[Value; 4]> {
    if let Some(call) = Call::of(body, op) {
        return call.arguments().filter(|&value| PointerType::is(body.ctx(), body.ty(value))).collect();
    }
    let is_address =
        |group: &usize| matches!(&*body.info(op).operands()[*group].name, "addr" | "ptr" | "dst" | "src");
    let groups = (0..body.info(op).operands().len()).filter(is_address);
    let mut addresses: SmallVec<[Value; 4]> =
        groups.flat_map(|group| body.operand_group(op, group)).collect();
    addresses.dedup();
    addresses
}

/// The pointers that a pointer is computed or chosen from.
fn sources_of(body: &Body, pointer: Value) -> Option<SmallVec<[Value; 2]>> {
    let Some(op) = body.defining_op(pointer) else {
        let block = body.value_block(pointer).filter(|&block| body.is_block_used(block))?;
        let number = body.args(block).iter().position(|&argument| argument == pointer)?;
        let passed = |edge: isopass_ir::Use| {
            let range = body.info(edge.op).branch()?.forwarded(body, edge.op, edge.index);
            body.operands(edge.op).slice(range).get(number)
        };
        return body
            .block_uses(block)
            .take(MOST_STEPS + 1)
            .enumerate()
            .map(|(count, edge)| passed(edge).filter(|_| count < MOST_STEPS))
            .collect();
    };
    (GetElementPtr::of(body, op).map(|address| smallvec![address.base()]))
        .or_else(|| AddrSpaceCast::of(body, op).map(|cast| smallvec![cast.arg()]))
        .or_else(|| Select::of(body, op).map(|select| smallvec![select.true_value(), select.false_value()]))
}
