//! `linearize_index` and `delinearize_index`: between the indices of an element and its place in row-major order.

use std::ops::{Deref, DerefMut};

use isopass_ir::def::{AttrConstraint, Native, TypeConstraint, Verdict};
use isopass_ir::text::{OpParser, OpPrinter, ParseResult};
use isopass_ir::{Attr, Mixed, MixedList, NeedsGuard, OpRef, OpSpec, Type, ops};
use smallvec::SmallVec;

use super::patterns::indices;

const FLAG: AttrConstraint = AttrConstraint::new("a unit or a boolean", |_, attr| {
    [Attr::UNIT, Attr::FALSE, Attr::TRUE].contains(&attr)
});

ops! {
    /// The indices of the element at a place in row-major order.
    pub op DelinearizeIndex = "affine.delinearize_index" {
        operand linear_index: TypeConstraint::INDEX;
        mixed dynamic_basis: static_basis;
        variadic_result multi_index: TypeConstraint::INDEX;
        .pure()
        .extension(NeedsGuard(|body, op| {
            let basis = DelinearizeIndex::new(body, op).basis();
            basis.inner().any(|size| size.constant(body).is_none_or(|size| size <= 0))
        }))
        .format("$linear_index `into` custom<DynamicIndexList>($dynamic_basis, $static_basis, \"{}\", \"Paren\") \
                 attr-dict `:` type($multi_index)")
        .verify(|this| {
            let sizes = this.dynamic_basis();
            check_basis(&this, this.multi_index().len(), &sizes)?;
            this.require(!sizes.iter().any(|size| matches!(size, Mixed::Static(..=0))), "needs positive sizes")
        })
        .fold(indices::fold_delinearize)
        .patterns(indices::of_delinearize())
    }

    /// The place in row-major order of the element at some indices.
    ///
    /// If it is `disjoint`, each index is known to lie below its size.
    pub op LinearizeIndex = "affine.linearize_index" {
        variadic_operand multi_index: TypeConstraint::INDEX;
        mixed dynamic_basis: static_basis;
        prop disjoint as bool: FLAG = "false";
        result linear_index: TypeConstraint::INDEX;
        .pure()
        .native("disjoint", Native::Unit)
        .syntax(parse_linearize, print_linearize)
        .verify(|this| check_basis(&this, this.multi_index().len(), &this.dynamic_basis()))
        .fold(indices::fold_linearize)
        .patterns(indices::of_linearize())
    }
}

/// A size for each index. The first may be unknown, since no arithmetic needs it.
#[derive(Clone, PartialEq, Eq, Debug, Default)]
pub struct Basis(SmallVec<[Option<Mixed>; 4]>);

impl Basis {
    /// The basis for `rank` indices. There are as many sizes, or one fewer.
    pub fn new(rank: usize, sizes: &[Mixed]) -> Self {
        let unknown = (sizes.len() < rank).then_some(None);
        unknown.into_iter().chain(sizes.iter().copied().map(Some)).collect()
    }

    /// The sizes that are known.
    pub fn known(&self) -> MixedList {
        self.iter().flatten().copied().collect()
    }

    /// All sizes but the first.
    pub fn inner(&self) -> impl DoubleEndedIterator<Item = Mixed> {
        self.get(1..).unwrap_or_default().iter().flatten().copied()
    }
}

impl FromIterator<Option<Mixed>> for Basis {
    fn from_iter<I: IntoIterator<Item = Option<Mixed>>>(sizes: I) -> Self {
        Self(sizes.into_iter().collect())
    }
}

impl Deref for Basis {
    type Target = SmallVec<[Option<Mixed>; 4]>;

    fn deref(&self) -> &Self::Target {
        &self.0
    }
}

impl DerefMut for Basis {
    fn deref_mut(&mut self) -> &mut Self::Target {
        &mut self.0
    }
}

impl DelinearizeIndex<'_> {
    /// The size for each result.
    pub fn basis(self) -> Basis {
        Basis::new(self.multi_index().len(), &self.dynamic_basis())
    }
}

impl LinearizeIndex<'_> {
    /// The size for each index.
    pub fn basis(self) -> Basis {
        Basis::new(self.multi_index().len(), &self.dynamic_basis())
    }
}

fn check_basis(op: &OpRef<'_>, rank: usize, sizes: &MixedList) -> Verdict {
    let given = sizes.len();
    op.require(rank == given || rank == given + 1, format_args!("has {given} sizes for {rank} indices"))
}

/// `disjoint [%i, %j] by (%n, 4) {attrs} : index`
fn parse_linearize(p: &mut OpParser<'_>, spec: &mut OpSpec) -> ParseResult<()> {
    if p.eat_keyword("disjoint") {
        spec.set_prop(LinearizeIndex::DISJOINT, Attr::UNIT);
    }
    let indices = p.delimited_operands(b'[', b']')?;
    p.expect_keyword("by")?;
    let (numbers, sizes) = p.mixed_list(*b"()")?;
    spec.set_prop(LinearizeIndex::STATIC_BASIS, numbers);
    p.resolve_as(&indices, Type::INDEX, spec)?;
    p.resolve_as(&sizes, Type::INDEX, spec)?;
    spec.set_operand_groups(p.ctx(), [indices.len(), sizes.len()]);
    p.attr_dict(spec)?;
    p.expect(b':')?;
    p.ty().map(|ty| spec.results.push(ty))
}

fn print_linearize(p: &mut OpPrinter<'_>, this: LinearizeIndex<'_>) {
    p.text(if this.disjoint() { " disjoint [" } else { " [" });
    p.values(this.multi_index());
    p.text("] by ");
    p.mixed_list(&this.dynamic_basis(), *b"()");
    p.attr_dict(this.op, &["disjoint", "static_basis", "operandSegmentSizes"]);
    p.text(" : index");
}
