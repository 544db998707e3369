//! Building index arithmetic that is composed with what feeds it, and folded. No op is built for a result that is a
//! number or one of the operands.

use isopass_ir::def::OpKey;
use isopass_ir::{AffineExpr, AffineMap, Attr, Body, Mixed, MixedList, Rewriter, Type, Value};
use smallvec::SmallVec;

use super::application::reads_back;
use super::{Application, Basis, DelinearizeIndex, LinearizeIndex, Max, Min, OfMap, Role, role};
use super::{Apply, Expander, expand_extreme, materialize};
use crate::arith;

/// The value of an expression whose symbols `s0`, `s1` and so on are the operands.
pub fn apply(rewriter: &mut Rewriter<'_>, expr: &AffineExpr, operands: &[Mixed]) -> Mixed {
    over_symbols(std::slice::from_ref(expr), operands).build_apply(rewriter)
}

/// The value of each result of a map. The operands are its dimensions and then its symbols.
pub fn apply_map(rewriter: &mut Rewriter<'_>, map: &AffineMap, operands: &[Mixed]) -> MixedList {
    let all = Application::of_mixed(map, operands);
    all.map.results().iter().map(|result| all.with_results([result.clone()]).build_apply(rewriter)).collect()
}

/// The least of one or more expressions, whose symbols are the operands.
pub fn min(rewriter: &mut Rewriter<'_>, exprs: &[AffineExpr], operands: &[Mixed]) -> Mixed {
    over_symbols(exprs, operands).build_min(rewriter)
}

/// The greatest of one or more expressions, whose symbols are the operands.
pub fn max(rewriter: &mut Rewriter<'_>, exprs: &[AffineExpr], operands: &[Mixed]) -> Mixed {
    over_symbols(exprs, operands).build_max(rewriter)
}

/// The place of an element among those of a shape, in row-major order. The sizes may lack the first.
pub fn linearize(
    rewriter: &mut Rewriter<'_>,
    indices: &[Value],
    sizes: &[Mixed],
    is_disjoint: bool,
) -> Value {
    match *indices {
        [] => arith::index_constant(rewriter, 0),
        [only] => only,
        _ => {
            let builder = LinearizeIndex::build(rewriter, indices, sizes).result(Type::INDEX);
            builder.prop(LinearizeIndex::DISJOINT, is_disjoint.then_some(Attr::UNIT)).value()
        }
    }
}

/// The indices of the element at a place among those of a shape, in row-major order.
pub fn delinearize(rewriter: &mut Rewriter<'_>, place: Value, basis: &Basis) -> SmallVec<[Value; 4]> {
    if basis.len() <= 1 {
        return std::iter::repeat_n(place, basis.len()).collect();
    }
    // A static size must be positive. With any other there are no elements, and the op's results are never used.
    let size = |rewriter: &mut Rewriter<'_>, size: Mixed| match size {
        Mixed::Static(..=0) => Mixed::Dynamic(materialize(rewriter, size)),
        _ => size,
    };
    let sizes: MixedList = basis.known().iter().map(|&known| size(rewriter, known)).collect();
    let types = std::iter::repeat_n(Type::INDEX, basis.len());
    let op = DelinearizeIndex::build(rewriter, place, &sizes).results(types).finish();
    rewriter.results(op).collect()
}

fn over_symbols(exprs: &[AffineExpr], operands: &[Mixed]) -> Application {
    Application::of_mixed(&AffineMap::new(0, operands.len() as u32, exprs.to_vec()), operands)
}

impl Application {
    /// Builds the value of its first result.
    pub fn build_apply(&self, rewriter: &mut Rewriter<'_>) -> Mixed {
        let settled = self.with_results([self.map.results()[0].clone()]).settled(rewriter);
        let result = &settled.map.results()[0];
        if let Some(number) = result.as_constant().filter(|_| reads_back(result)) {
            return Mixed::Static(number);
        }
        let value = match settled.operand_for(result) {
            Some(operand) => operand,
            None if settled.suits_apply(rewriter) => settled.build_op(rewriter, Apply::KEY),
            None => Expander::new(rewriter, settled.map.dims(), &settled.operands).value(result),
        };
        Mixed::Dynamic(value)
    }

    /// Builds the least of its results, of which there must be one.
    pub fn build_min(&self, rewriter: &mut Rewriter<'_>) -> Mixed {
        self.build_extreme(rewriter, false)
    }

    /// Builds the greatest of its results, of which there must be one.
    pub fn build_max(&self, rewriter: &mut Rewriter<'_>) -> Mixed {
        self.build_extreme(rewriter, true)
    }

    fn build_extreme(&self, rewriter: &mut Rewriter<'_>, seeks_greatest: bool) -> Mixed {
        let settled = self.settled(rewriter).deduplicated();
        if let Some(number) = settled.constant_extreme(rewriter, seeks_greatest) {
            return settled.with_results([AffineExpr::constant(number)]).build_apply(rewriter);
        }
        let (op, combine) = if seeks_greatest { (Max::KEY, arith::MAXSI) } else { (Min::KEY, arith::MINSI) };
        match settled.map.results() {
            [_] => settled.build_apply(rewriter),
            all if all.iter().all(reads_back) => Mixed::Dynamic(settled.build_op(rewriter, op)),
            _ => Mixed::Dynamic(expand_extreme(rewriter, combine, &settled.map, &settled.operands)),
        }
    }

    /// The greatest or else the least of its results, if constants decide them all.
    pub(super) fn constant_extreme(&self, body: &Body, seeks_greatest: bool) -> Option<i64> {
        let constants: SmallVec<[_; 4]> = self.operands.iter().map(|&value| body.constant(value)).collect();
        super::patterns::maps::extreme(body.ctx(), &self.map, &constants, seeks_greatest)
    }

    /// Terms may cancel in composing, which leaves operands unused.
    fn settled(&self, body: &Body) -> Self {
        self.composed(body).canonical(body)
    }

    /// Whether an `affine.apply` of it would verify.
    pub(super) fn suits_apply(&self, body: &Body) -> bool {
        self.map.results().iter().all(reads_back)
            && self.symbols().iter().all(|&value| role(body, value) != Role::Dim)
    }

    pub(super) fn build_op(&self, rewriter: &mut Rewriter<'_>, op: OpKey) -> Value {
        let builder = rewriter.build(op).set(OfMap::MAP, &self.map).operands(self.operands.iter().copied());
        builder.result(Type::INDEX).value()
    }
}
