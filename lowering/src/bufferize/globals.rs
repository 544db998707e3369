//! The globals that hold constant tensors.

use std::fmt::Write;

use hashbrown::{HashMap, HashSet};
use isopass_dialects::{arith, memref, tensor};
use isopass_ir::{Attr, Body, Context, Ident, InsertPoint, Loc, Op, OpSpec, SymbolPlace, Type};

use super::types::buffer_type;
use super::{Layout, Options};

/// The name of the global for each constant of one symbol table.
#[derive(Default)]
pub(super) struct Globals(HashMap<Attr, Ident>);

/// The value of an op that is a constant tensor.
pub(super) fn constant_tensor(body: &Body, op: Op) -> Option<Attr> {
    let constant = body.is(op, arith::Constant::KEY).then(|| arith::Constant::new(body, op))?;
    tensor::is_tensor(body.ctx(), body.ty(constant.result())).then(|| constant.value())
}

impl Globals {
    /// Adds a global to the table for each constant that has none. `constants` is in IR order.
    pub(super) fn new(body: &mut Body, table: Op, constants: &[(Attr, Loc)], options: &Options) -> Self {
        let (ctx, mut globals) = (body.ctx().clone(), HashMap::new());
        let Some(block) = body.entry_block(body.region(table, 0)).filter(|_| !constants.is_empty()) else {
            return Self::default();
        };
        for global in body.ops(block).filter(|&op| body.is(op, memref::GLOBAL)) {
            let global = memref::Global::new(body, global);
            let fits = |&value: &Attr| {
                global.constant()
                    && global.alignment() == alignment(options)
                    && type_of(&ctx, value) == Some(global.r#type())
            };
            if let Some(value) = global.initial_value().filter(fits) {
                globals.entry(value).or_insert(global.sym_name());
            }
        }
        let mut taken: HashSet<Ident> = body.ops(block).filter_map(|op| body.declared_name(op)).collect();
        let mut suffixes = HashMap::<String, usize>::new();
        for &(value, loc) in constants {
            let Some(ty) = type_of(&ctx, value).filter(|_| !globals.contains_key(&value)) else { continue };
            let stem = stem(&ctx, ty);
            let (mut name, suffix) = (ctx.ident(&stem), suffixes.entry(stem.clone()).or_default());
            while !taken.insert(name) {
                name = ctx.ident(format!("{stem}_{suffix}"));
                *suffix += 1;
            }
            let global = body.create(&definition(&ctx, name, ty, value, loc, options));
            body.insert(global, InsertPoint::Start(block)).expect("a detached op can go anywhere");
            globals.insert(value, name);
        }
        Self(globals)
    }

    /// The name and the type of the global with a constant. If the table is out of reach, the global is requested
    /// under a name that follows from its elements, since other threads may ask for theirs.
    pub(super) fn find(
        &self,
        body: &mut Body,
        user: Op,
        value: Attr,
        options: &Options,
    ) -> Option<(Ident, Type)> {
        let ctx = body.ctx().clone();
        let ty = type_of(&ctx, value)?;
        if let Some(&name) = self.0.get(&value) {
            return Some((name, ty));
        }
        let name = ctx.ident(format!("{}_{:032x}", stem(&ctx, ty), digest(&ctx.attr_to_string(value))));
        let spec = definition(&ctx, name, ty, value, body.loc(user), options);
        body.request_symbol(user, name, SymbolPlace::Start, |_| Body::new(&ctx, &spec, 0));
        Some((name, ty))
    }
}

pub(super) fn alignment(options: &Options) -> Option<i64> {
    i64::try_from(options.buffer_alignment).ok().filter(|&bytes| bytes != 0)
}

fn type_of(ctx: &Context, value: Attr) -> Option<Type> {
    let ty = ctx
        .attr_type(value)
        .filter(|&ty| tensor::Ranked::new(ctx, ty).is_some_and(tensor::Ranked::is_static))?;
    Some(buffer_type(ctx, ty, Layout::Identity, None))
}

/// As in `__constant_2x3xf32`.
fn stem(ctx: &Context, ty: Type) -> String {
    let (mut stem, shape) = (String::from("__constant_"), ctx.shape(ty).unwrap_or_default());
    shape.iter().for_each(|size| _ = write!(stem, "{size}x"));
    stem.push_str(if shape.is_empty() { "x" } else { "" });
    stem + &ctx.type_to_string(ctx.element_type(ty).unwrap_or(ty))
}

/// FNV-1a of 128 bits, which is the same in every process.
fn digest(text: &str) -> u128 {
    let (basis, prime) = (0x6c62_272e_07bb_0142_62b8_2175_6295_c58d, (1 << 88) + 0x13b);
    text.bytes().fold(basis, |hash: u128, byte| (hash ^ u128::from(byte)).wrapping_mul(prime))
}

fn definition(ctx: &Context, name: Ident, ty: Type, value: Attr, loc: Loc, options: &Options) -> OpSpec {
    let mut spec = OpSpec::new(ctx.op_of(memref::GLOBAL), loc);
    spec.set(ctx, memref::Global::SYM_NAME, name);
    spec.set_prop(memref::Global::SYM_VISIBILITY, ctx.string_attr("private"));
    spec.set(ctx, memref::Global::TYPE, ty);
    spec.set_prop(memref::Global::INITIAL_VALUE, value);
    spec.set_prop(memref::Global::CONSTANT, Attr::UNIT);
    if let Some(bytes) = alignment(options) {
        spec.set(ctx, memref::Global::ALIGNMENT, bytes);
    }
    spec
}
