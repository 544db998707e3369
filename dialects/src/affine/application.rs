//! A map together with its operands, and how the two are composed and simplified.

use isopass_ir::{AffineExpr, AffineKind, AffineMap, Body, Mixed, Op, Value};
use smallvec::SmallVec;

use super::{Apply, Role, role};

/// Composing stops short of an expression with more operators. An input that is used twice doubles what feeds it.
const MAX_COMPOSED_SIZE: usize = 200;
/// How many `affine.apply` ops are composed in one go.
const MAX_COMPOSED_OPS: usize = 64;

type Values = SmallVec<[Value; 4]>;
type Exprs = SmallVec<[AffineExpr; 4]>;

/// A map with a value for each of its dimensions and then for each of its symbols.
#[derive(Clone, PartialEq, Eq, Debug)]
#[non_exhaustive]
pub struct Application {
    /// The map.
    pub map: AffineMap,
    /// Its operands.
    pub operands: SmallVec<[Value; 4]>,
}

impl Application {
    /// Pairs a map with its operands.
    ///
    /// # Panics
    /// If their number is not that of its inputs.
    #[track_caller]
    pub fn new(map: &AffineMap, operands: impl IntoIterator<Item = Value>) -> Self {
        let operands: Values = operands.into_iter().collect();
        assert_eq!(operands.len(), map.inputs(), "a map needs an operand for each input");
        Self { map: map.clone(), operands }
    }

    /// Pairs a map with operands of which some are numbers. Those become part of the map.
    ///
    /// # Panics
    /// If their number is not that of its inputs.
    #[track_caller]
    pub fn of_mixed(map: &AffineMap, entries: &[Mixed]) -> Self {
        assert_eq!(entries.len(), map.inputs(), "a map needs an operand for each input");
        let (dims, symbols) = entries.split_at(map.dims() as usize);
        let mut inputs = Inputs::default();
        let mut place = |entry: &Mixed, is_symbol| match *entry {
            Mixed::Static(number) => AffineExpr::constant(number),
            Mixed::Dynamic(value) => inputs.place(value, is_symbol),
        };
        let dims: Exprs = dims.iter().map(|entry| place(entry, false)).collect();
        let symbols: Exprs = symbols.iter().map(|entry| place(entry, true)).collect();
        inputs.apply_to(map.results().iter().map(|result| result.substitute(&dims, &symbols)).collect())
    }

    /// The map with one result, which is this number or this value as a symbol. Loops take such bounds.
    pub fn of_entry(entry: Mixed) -> Self {
        Self::of_mixed(&AffineMap::new(0, 1, vec![AffineExpr::symbol(0)]), &[entry])
    }

    /// The operands for the dimensions.
    pub fn dims(&self) -> &[Value] {
        &self.operands[..self.map.dims() as usize]
    }

    /// The operands for the symbols.
    pub fn symbols(&self) -> &[Value] {
        &self.operands[self.map.dims() as usize..]
    }

    /// The same operands for other results.
    #[must_use]
    pub fn with_results(&self, results: impl IntoIterator<Item = AffineExpr>) -> Self {
        Self { map: self.map.with_results(results), operands: self.operands.clone() }
    }

    /// The operand that an expression is, if it is just a dimension or a symbol.
    pub fn operand_for(&self, expr: &AffineExpr) -> Option<Value> {
        match expr.kind() {
            AffineKind::Dim(position) => Some(self.dims()[position as usize]),
            AffineKind::Symbol(position) => Some(self.symbols()[position as usize]),
            _ => None,
        }
    }

    /// With constants moved into the map, unused and repeated operands dropped, and each operand a symbol if it may
    /// be one, or a dimension if it must.
    #[must_use]
    pub fn canonical(&self, body: &Body) -> Self {
        if self.operands.is_empty() {
            return self.clone();
        }
        // Two symbols that are multiplied cannot both become dimensions.
        let attempts = [true, false].into_iter().map(|demotes| self.with_roles_settled(body, demotes));
        attempts
            .into_iter()
            .find(|new| new.map.results().iter().all(reads_back))
            .unwrap_or_else(|| self.clone())
    }

    fn with_roles_settled(&self, body: &Body, demotes: bool) -> Self {
        let dims = self.map.dims() as usize;
        let mut is_used = SmallVec::<[bool; 8]>::from_elem(false, self.operands.len());
        for result in self.map.results() {
            result.any_part(&mut |part| {
                match part.kind() {
                    AffineKind::Dim(position) => is_used[position as usize] = true,
                    AffineKind::Symbol(position) => is_used[dims + position as usize] = true,
                    _ => {}
                }
                false
            });
        }
        let mut inputs = Inputs::default();
        let mut replacements = Exprs::from_elem(AffineExpr::constant(0), self.operands.len());
        // Those that change their role go behind those that keep it.
        let mut moved = SmallVec::<[usize; 4]>::new();
        for (number, &value) in self.operands.iter().enumerate().filter(|&(number, _)| is_used[number]) {
            let was_symbol = number >= dims;
            if let Some(constant) = Mixed::Dynamic(value).constant(body) {
                replacements[number] = AffineExpr::constant(constant);
                continue;
            }
            match role(body, value) {
                Role::Symbol if !was_symbol => moved.push(number),
                Role::Dim if was_symbol && demotes => moved.push(number),
                _ => replacements[number] = inputs.place(value, was_symbol),
            }
        }
        for number in moved {
            replacements[number] = inputs.place(self.operands[number], number < dims);
        }
        let (dims, symbols) = replacements.split_at(dims);
        inputs.apply_to(self.map.results().iter().map(|result| result.substitute(dims, symbols)).collect())
    }

    /// With the maps of the `affine.apply` ops that feed it in place of their results. It is then
    /// [canonical](Self::canonical), and like terms are gathered.
    #[must_use]
    pub fn composed(&self, body: &Body) -> Self {
        let mut composed = self.clone();
        let mut refused = Values::new();
        for _ in 0..MAX_COMPOSED_OPS {
            let feeder =
                composed.operands.iter().enumerate().filter(|(_, value)| !refused.contains(value)).find_map(
                    |(number, &value)| {
                        Some((number, Apply::defining(body, value).filter(|it| is_acyclic(body, it.op))?))
                    },
                );
            let Some((number, feeder)) = feeder else { break };
            let inner = feeder.application().canonical(body);
            match composed.with_operand_replaced(number, &inner) {
                Some(wider) => composed = wider,
                None => refused.push(composed.operands[number]),
            }
        }
        let canonical = composed.canonical(body);
        let map = canonical.map.simplified();
        if map.results().iter().all(reads_back) { Self { map, ..canonical } } else { canonical }
    }

    /// With the one result of `inner` in place of an operand, unless that is too large or no longer affine.
    pub(super) fn with_operand_replaced(&self, number: usize, inner: &Self) -> Option<Self> {
        let dims = self.map.dims() as usize;
        let mut inputs = Inputs::default();
        let mut place = |(at, &value): (usize, &Value)| {
            if at == number { AffineExpr::constant(0) } else { inputs.append(value, at >= dims) }
        };
        let mut replacements: Exprs = self.operands.iter().enumerate().map(&mut place).collect();
        replacements[number] = inputs.take_in(inner).pop()?;
        let (dims, symbols) = replacements.split_at(dims);
        let results: Vec<_> =
            self.map.results().iter().map(|result| result.substitute(dims, symbols)).collect();
        let fits = |result: &AffineExpr| result.size() <= MAX_COMPOSED_SIZE && reads_back(result);
        results.iter().all(fits).then(|| inputs.apply_to(results))
    }

    /// The results of this one and then of the other, over the operands of both.
    #[must_use]
    pub fn joined(&self, other: &Self) -> Self {
        let mut inputs = Inputs::default();
        let mut results = inputs.take_in(self);
        results.append(&mut inputs.take_in(other));
        inputs.apply_to(results)
    }

    /// Without the results that repeat an earlier one.
    #[must_use]
    pub fn deduplicated(&self) -> Self {
        let mut seen = hashbrown::HashSet::new();
        self.with_results(self.map.results().iter().filter(|&result| seen.insert(result)).cloned())
    }

    /// Makes it the map in a property of an op, and a group of the op's operands.
    pub fn store_in(&self, body: &mut Body, op: Op, slot: usize, group: usize) {
        body.set(op, slot, &self.map);
        body.set_operand_group(op, group, &self.operands);
    }
}

/// Whether the parser takes the text of the expression. It has no way to spell the least number.
pub(super) fn reads_back(expr: &AffineExpr) -> bool {
    expr.is_well_formed() && !expr.any_part(&mut |part| part.as_constant() == Some(i64::MIN))
}

/// Whether the op follows those of its block that feed it. In a graph region it may feed itself.
pub(super) fn is_acyclic(body: &Body, op: Op) -> bool {
    let mut feeders = body.operands(op).filter_map(|value| body.defining_op(value));
    feeders.all(|feeder| {
        feeder != op && (body.block_of(feeder) != body.block_of(op) || body.is_before(feeder, op))
    })
}

/// The operands of a map that is being put together.
#[derive(Default)]
struct Inputs {
    dims: Values,
    symbols: Values,
}

impl Inputs {
    /// The input for a value. It is new unless the value has one in this role.
    fn place(&mut self, value: Value, is_symbol: bool) -> AffineExpr {
        let known = if is_symbol { &self.symbols } else { &self.dims };
        match known.iter().position(|&other| other == value) {
            Some(position) if is_symbol => AffineExpr::symbol(position as u32),
            Some(position) => AffineExpr::dim(position as u32),
            None => self.append(value, is_symbol),
        }
    }

    fn append(&mut self, value: Value, is_symbol: bool) -> AffineExpr {
        let list = if is_symbol { &mut self.symbols } else { &mut self.dims };
        let position = list.len() as u32;
        list.push(value);
        if is_symbol { AffineExpr::symbol(position) } else { AffineExpr::dim(position) }
    }

    /// Appends the operands of an application, and gives its results in terms of them.
    fn take_in(&mut self, other: &Application) -> Vec<AffineExpr> {
        let dims: Exprs = other.dims().iter().map(|&value| self.append(value, false)).collect();
        let symbols: Exprs = other.symbols().iter().map(|&value| self.append(value, true)).collect();
        other.map.results().iter().map(|result| result.substitute(&dims, &symbols)).collect()
    }

    fn apply_to(self, results: Vec<AffineExpr>) -> Application {
        let map = AffineMap::new(self.dims.len() as u32, self.symbols.len() as u32, results);
        Application { map, operands: self.dims.into_iter().chain(self.symbols).collect() }
    }
}
