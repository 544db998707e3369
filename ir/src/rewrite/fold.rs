//! Folding: simplifying an op without making another.

use smallvec::{SmallVec, smallvec};

use crate::definition::{OpInfo, Traits};
use crate::{Attr, Body, Op, Value};

/// What a result folds to.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Folded {
    /// A value that exists, of the same type.
    Value(Value),
    /// A constant, for which the op's dialect makes an op.
    Constant(Attr),
}

type Update = Box<dyn FnOnce(&mut Body, Op)>;

/// What a fold found. The hook only reads, so an analysis can ask it "what if", and a driver can skip the change.
#[derive(Default)]
#[non_exhaustive]
pub enum Fold {
    /// Nothing.
    #[default]
    Unchanged,
    /// These take over the results, and the op goes.
    Replace(SmallVec<[Folded; 2]>),
    /// The op gets simpler in place, by an edit that makes and erases no op.
    Update(Update),
}

impl Fold {
    /// The op's one result is this value.
    #[inline]
    pub fn value(value: Value) -> Self {
        Folded::Value(value).into()
    }

    /// The op's one result is this constant.
    #[inline]
    pub fn constant(value: Attr) -> Self {
        Folded::Constant(value).into()
    }

    /// The op gets simpler by this edit.
    pub fn update(edit: impl FnOnce(&mut Body, Op) + 'static) -> Self {
        Self::Update(Box::new(edit))
    }

    /// This, unless it is [`Self::Unchanged`]; then the other.
    #[inline]
    #[must_use]
    pub fn or_else(self, other: impl FnOnce() -> Fold) -> Fold {
        if matches!(self, Self::Unchanged) { other() } else { self }
    }
}

impl From<Folded> for Fold {
    #[inline]
    fn from(folded: Folded) -> Self {
        Self::Replace(SmallVec::from_buf_and_len([folded; 2], 1))
    }
}

impl From<Value> for Fold {
    #[inline]
    fn from(value: Value) -> Self {
        Self::value(value)
    }
}

impl From<Attr> for Fold {
    #[inline]
    fn from(value: Attr) -> Self {
        Self::constant(value)
    }
}

impl<T: Into<Fold>> From<Option<T>> for Fold {
    #[inline]
    fn from(found: Option<T>) -> Self {
        found.map_or(Self::Unchanged, Into::into)
    }
}

const FOLDING_TRAITS: Traits = Traits::COMMUTATIVE
    .union(Traits::IDEMPOTENT)
    .union(Traits::INVOLUTION)
    .union(Traits::CAST)
    .union(Traits::CONSTANT);

/// Most ops with such a trait are only commutative, and have no constant in front.
#[inline(always)]
fn may_fold_by_traits(traits: Traits, constants: &[Option<Attr>]) -> bool {
    traits.intersects(FOLDING_TRAITS - Traits::COMMUTATIVE)
        || (traits.contains(Traits::COMMUTATIVE) && !matches!(constants, [None, _]))
}

impl OpInfo {
    /// Whether [`Body::fold`] can ever find something for such an op.
    #[inline]
    pub fn can_fold(&self) -> bool {
        self.traits().intersects(FOLDING_TRAITS) || self.def.as_ref().is_some_and(|def| def.fold.is_some())
    }
}

impl Body {
    /// The value of a constant op that does not hold it as a property.
    #[inline(never)]
    pub(crate) fn constant_by_fold(&self, op: Op) -> Option<Attr> {
        match self.fold(op, &[]) {
            Fold::Replace(results) if let [Folded::Constant(value)] = results[..] => Some(value),
            _ => None,
        }
    }

    /// Whether an operand is a constant of another width than its type's, as `llvm.mlir.constant(4 : index) : i32` is.
    /// Only the arithmetic of the constant's own dialect knows what that means.
    fn has_misfit_constant(&self, op: Op, constants: &[Option<Attr>]) -> bool {
        let ctx = self.ctx();
        let width = |ty| ctx.storage_width(ctx.scalar_type(ty));
        let is_of_same_dialect = |maker| self.info(maker).dialect_name() == self.info(op).dialect_name();
        self.operands(op).zip(constants).any(|(operand, constant)| {
            let (ty, stored) = (self.ty(operand), constant.and_then(|attr| ctx.attr_type(attr)));
            stored.is_some_and(|stored| stored != ty && width(stored) != width(ty))
                && !self.defining_op(operand).is_some_and(is_of_same_dialect)
        })
    }

    /// Asks the op's fold hook, and then its traits. `constants` has what is known of each operand.
    #[inline(always)]
    pub fn fold(&self, op: Op, constants: &[Option<Attr>]) -> Fold {
        let info = self.info(op);
        let Some(def) = &info.def else { return Fold::Unchanged };
        let computes = info.traits().contains(Traits::ELEMENTWISE) && constants.iter().any(Option::is_some);
        if computes && self.has_misfit_constant(op, constants) {
            return Fold::Unchanged;
        }
        let found = def.fold.as_ref().map_or(Fold::Unchanged, |fold| fold(self, op, constants));
        match &found {
            // In a graph region an op may use itself.
            Fold::Replace(all)
                if all
                    .iter()
                    .any(|new| matches!(new, Folded::Value(v) if self.defining_op(*v) == Some(op))) =>
            {
                Fold::Unchanged
            }
            Fold::Unchanged if may_fold_by_traits(info.traits(), constants) => {
                self.fold_by_traits(op, info, constants)
            }
            _ => found,
        }
    }

    #[inline(never)]
    fn fold_by_traits(&self, op: Op, info: &OpInfo, constants: &[Option<Attr>]) -> Fold {
        let (traits, operands) = (info.traits(), self.operands(op));
        if traits.contains(Traits::CONSTANT) {
            return self.prop(op, 0).into();
        }
        if traits.contains(Traits::COMMUTATIVE)
            && constants.windows(2).any(|pair| pair[0].is_some() && pair[1].is_none())
            && !self.has_mixed_operands(op)
        {
            let mut sorted: SmallVec<[(Value, bool); 2]> =
                operands.zip(constants.iter().map(Option::is_some)).collect();
            sorted.sort_by_key(|&(_, is_constant)| is_constant);
            let sorted: SmallVec<[Value; 2]> = sorted.into_iter().map(|(value, _)| value).collect();
            return Fold::update(move |body, op| body.set_operands(op, &sorted));
        }
        if traits == traits - (FOLDING_TRAITS - Traits::COMMUTATIVE) {
            return Fold::Unchanged;
        }
        let Some(first) =
            operands.get(0).filter(|_| operands.clone().all(|v| self.defining_op(v) != Some(op)))
        else {
            return Fold::Unchanged;
        };
        let repeated = self
            .defining_op(first)
            .filter(|&inner| operands.len() == 1 && self.info(inner).id() == info.id());
        match repeated {
            Some(inner)
                if traits.contains(Traits::INVOLUTION)
                    && self.defining_op(self.operand(inner, 0)) != Some(op) =>
            {
                Fold::value(self.operand(inner, 0))
            }
            _ if traits.contains(Traits::IDEMPOTENT)
                && (repeated.is_some() || operands.get(1) == Some(first)) =>
            {
                Fold::Replace(smallvec![Folded::Value(first)])
            }
            _ if traits.contains(Traits::CAST) && self.operand_types(op).eq(self.result_types(op)) => {
                Fold::Replace(operands.map(Folded::Value).collect())
            }
            _ => Fold::Unchanged,
        }
    }

    /// Whether the op makes use of [`Traits::COMPATIBLE_OPERANDS`], so that only its first operand has its type.
    #[inline(always)]
    pub fn has_mixed_operands(&self, op: Op) -> bool {
        let mut types = self.operand_types(op);
        self.has_traits(op, Traits::COMPATIBLE_OPERANDS)
            && types.next().is_some_and(|first| types.any(|ty| ty != first))
    }

    /// What is known of each operand: the attribute of the constant op that defines it.
    #[inline]
    pub fn constant_operands(&self, op: Op) -> SmallVec<[Option<Attr>; 4]> {
        crate::body::short_list(self.operands(op).map(|value| self.constant(value)))
    }
}
