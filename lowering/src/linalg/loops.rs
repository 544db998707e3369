//! `convert-linalg-to-loops` and its two siblings: from structured ops on memrefs to loops, loads and stores.

use hashbrown::HashMap;
use isopass_dialects::affine::{self, Application, Role};
use isopass_dialects::linalg::{self, IteratorType, Structured, element_type};
use isopass_dialects::{arith, memref, scf, tensor};
use isopass_ir::def::Traits;
use isopass_ir::{
    AffineExpr, AffineMap, Block, Body, InsertPoint, MatchResult, Mixed, MixedList, Op, Rewriter, Type,
    TypeList, Value,
};
use isopass_passes::tags;
use isopass_runtime::{PassCx, PassDef, Rewrite, Tag};
use smallvec::SmallVec;

use super::Tidying;

static LOWER: Rewrite = Rewrite::new(Tag::APPLY_PATTERN, "LinalgRewritePattern");

type Values = SmallVec<[Value; 8]>;

/// Which ops the loops become.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Style {
    For,
    /// One `scf.parallel` for each run of parallel loops, and an `scf.for` for each reduction.
    Parallel,
    Affine,
}

pub(super) fn passes() -> [PassDef; 3] {
    [
        pass("convert-linalg-to-loops", "Turns linalg ops on memrefs into scf.for loops", Style::For)
            .with_class_name("ConvertLinalgToLoopsPass"),
        pass(
            "convert-linalg-to-parallel-loops",
            "Turns linalg ops on memrefs into scf.parallel loops",
            Style::Parallel,
        )
        .with_class_name("ConvertLinalgToParallelLoopsPass"),
        pass(
            "convert-linalg-to-affine-loops",
            "Turns linalg ops on memrefs into affine loops",
            Style::Affine,
        )
        .with_class_name("ConvertLinalgToAffineLoopsPass"),
    ]
}

fn pass(name: &'static str, summary: &'static str, style: Style) -> PassDef {
    let pass = PassDef::new(name, summary, move |setup| {
        let tidying = Tidying::new(setup.ctx(), &[memref::DIM, tensor::Dim::KEY, affine::Apply::KEY]);
        Ok(move |cx: &mut PassCx<'_>| {
            let (anchor, mut constants) = (cx.anchor(), HashMap::new());
            super::rewrite_each(cx, &LOWER, is_on_memrefs, |rewriter, op| {
                let home = home_of_constants(rewriter, op, anchor).ok_or("the op is in no block")?;
                Nest { style, home, constants: &mut constants, counters: Values::new() }.lower(rewriter, op)
            })?;
            tidying.run(cx)
        })
    });
    pass.with_tags(tags::GREEDY_DRIVER).body_local()
}

fn is_on_memrefs(body: &Body, op: Op) -> bool {
    !body.is_plain(op) && Structured::of(body, op).is_some_and(Structured::is_on_memrefs)
}

/// The outermost entry block whose values the op is sure to see.
fn home_of_constants(body: &Body, op: Op, anchor: Op) -> Option<Block> {
    let is_barrier = |parent: Op| parent == anchor || body.info(parent).might_have(Traits::ISOLATED);
    let outermost = body.ancestors(op).find(|&op| body.parent_op(op).is_none_or(is_barrier))?;
    body.entry_block(body.region_of(outermost)?)
}

/// The loops for one op.
struct Nest<'c> {
    style: Style,
    home: Block,
    /// The `index` constants that earlier nests have put at the start of their homes.
    constants: &'c mut HashMap<(Block, i64), Value>,
    /// Those of the loops that have been opened.
    counters: Values,
}

impl Nest<'_> {
    fn lower(mut self, rewriter: &mut Rewriter<'_>, op: Op) -> MatchResult {
        let sizes = Structured::loop_sizes(rewriter, op);
        if self.style == Style::Affine
            && !sizes.values().all(|size| affine::role(rewriter, size) == Role::Symbol)
        {
            self.style = Style::For;
        }
        let types = Structured::new(rewriter, op).iterator_types();
        let is_shared = self.style == Style::Parallel;
        for run in types.chunk_by(|&a, &b| is_shared && a == IteratorType::Parallel && a == b) {
            let sizes = &sizes[self.counters.len()..][..run.len()];
            let block = match (self.style, run[0]) {
                (Style::Parallel, IteratorType::Parallel) => self.open_parallel(rewriter, sizes),
                (Style::Affine, _) => open_affine(rewriter, sizes[0]),
                _ => self.open_for(rewriter, sizes[0]),
            };
            self.counters.extend_from_slice(rewriter.args(block));
            let end = rewriter.last_op(block).expect("a new loop has its terminator");
            rewriter.set_point(InsertPoint::Before(end));
        }
        self.run_payload(rewriter, op);
        rewriter.erase_op(op);
        Ok(())
    }

    fn value(&mut self, rewriter: &mut Rewriter<'_>, entry: Mixed) -> Value {
        match entry {
            Mixed::Dynamic(value) => value,
            Mixed::Static(number) => *self.constants.entry((self.home, number)).or_insert_with(|| {
                arith::index_constant(&mut rewriter.at(InsertPoint::Start(self.home)), number)
            }),
        }
    }

    fn open_for(&mut self, rewriter: &mut Rewriter<'_>, size: Mixed) -> Block {
        let bounds = [Mixed::Static(0), size, Mixed::Static(1)].map(|bound| self.value(rewriter, bound));
        let op = scf::For::build_with_block(rewriter, bounds, &[]);
        only_block(rewriter, op)
    }

    fn open_parallel(&mut self, rewriter: &mut Rewriter<'_>, sizes: &[Mixed]) -> Block {
        let [zeros, ones] =
            [0, 1].map(|number| Values::from_elem(self.value(rewriter, number.into()), sizes.len()));
        let ends: Values = sizes.iter().map(|&size| self.value(rewriter, size)).collect();
        let op = scf::Parallel::build(rewriter, &zeros, &ends, &ones, &[]).finish();
        let region = rewriter.region(op, 0);
        let block = rewriter.add_block_with(region, &TypeList::from_elem(Type::INDEX, sizes.len()));
        scf::Reduce::build(&mut rewriter.at(InsertPoint::End(block)), &[]).finish();
        block
    }

    /// Loads the elements that the payload uses, moves it here, and stores what it yields.
    fn run_payload(&mut self, rewriter: &mut Rewriter<'_>, op: Op) {
        let this = Structured::new(rewriter, op);
        let (operands, inits, payload, end) =
            (this.operands().to_vec(), this.init_numbers(), this.payload(), this.terminator());
        let maps: SmallVec<[AffineMap; 4]> = this.indexing_maps().into_iter().cloned().collect();

        for (number, (&operand, map)) in operands.iter().zip(&maps).enumerate() {
            let argument = rewriter.args(payload)[number];
            if rewriter.is_used(argument) {
                let is_scalar = rewriter.ty(argument) == rewriter.ty(operand);
                let element = if is_scalar { operand } else { self.load(rewriter, operand, map) };
                rewriter.replace_uses(argument, element);
            }
        }
        while let Some(inner) = rewriter.first_op(payload).filter(|&inner| inner != end) {
            match linalg::Index::of(rewriter, inner).map(|index| self.counters[index.dim() as usize]) {
                Some(counter) => rewriter.replace_op(inner, &[counter]),
                None => _ = rewriter.place(inner),
            }
        }
        for (element, init) in rewriter.operands(end).to_vec().into_iter().zip(inits) {
            self.store(rewriter, element, operands[init], &maps[init]);
        }
    }

    fn indices(&mut self, rewriter: &mut Rewriter<'_>, map: &AffineMap) -> Values {
        let index = |expr: &AffineExpr| match expr.as_dim() {
            Some(position) => self.counters[position as usize],
            None => {
                let point: MixedList = self.counters.iter().copied().collect();
                let index =
                    Application::of_mixed(&map.with_results([expr.clone()]), &point).build_apply(rewriter);
                self.value(rewriter, index)
            }
        };
        map.results().iter().map(index).collect()
    }

    fn load(&mut self, rewriter: &mut Rewriter<'_>, memref: Value, map: &AffineMap) -> Value {
        let (indices, ty) = (self.indices(rewriter, map), element_type(rewriter.ctx(), rewriter.ty(memref)));
        let builder = match self.style {
            Style::Affine => {
                affine::Load::build(rewriter, memref, &indices, &AffineMap::identity(indices.len() as u32))
            }
            _ => memref::Load::build(rewriter, memref, &indices),
        };
        builder.result(ty).value()
    }

    fn store(&mut self, rewriter: &mut Rewriter<'_>, element: Value, memref: Value, map: &AffineMap) {
        let indices = self.indices(rewriter, map);
        let builder = match self.style {
            Style::Affine => affine::Store::build(
                rewriter,
                element,
                memref,
                &indices,
                &AffineMap::identity(indices.len() as u32),
            ),
            _ => memref::Store::build(rewriter, element, memref, &indices),
        };
        builder.finish();
    }
}

fn open_affine(rewriter: &mut Rewriter<'_>, size: Mixed) -> Block {
    let [start, end] = [Mixed::Static(0), size].map(Application::of_entry);
    let op = affine::For::build_with_block(rewriter, [&start, &end], 1, &[]);
    only_block(rewriter, op)
}

fn only_block(body: &Body, op: Op) -> Block {
    body.entry_block(body.region(op, 0)).expect("a new loop has its block")
}
