//! How the dimensions of an expanded shape group into those of a collapsed one.

use std::ops::Range;

use isopass_ir::def::AttrConstraint;
use isopass_ir::{Attr, Context, Diagnostic, OpRef, Shape, Type};
use smallvec::SmallVec;

use super::{count_dynamic, product, settle_each_other};

/// The search for a grouping takes cubic time, so it is not tried on more dimensions than this.
const MAX_SEARCHED_RANK: usize = 64;

/// For each collapsed dimension, its expanded ones. They follow each other from 0.
#[derive(Clone, PartialEq, Eq, Default, Debug)]
pub struct Groups(SmallVec<[Range<usize>; 4]>);

impl std::ops::Deref for Groups {
    type Target = [Range<usize>];

    fn deref(&self) -> &Self::Target {
        &self.0
    }
}

/// The property that holds [`Groups`], such as `[[0, 1], [2]]`.
pub const REASSOCIATION: AttrConstraint = AttrConstraint::new("an array of arrays of i64", |ctx, attr| {
    let is_i64 = |&number: &Attr| ctx.as_i64(number).is_some() && ctx.attr_type(number) == Some(Type::I64);
    let is_group = |&group: &Attr| ctx.as_array(group).is_some_and(|numbers| numbers.iter().all(is_i64));
    ctx.as_array(attr).is_some_and(|groups| groups.iter().all(is_group))
});

impl Groups {
    /// The groups in a property, unless they skip or repeat a dimension.
    pub fn from_attr(ctx: &Context, attr: Attr) -> Option<Self> {
        let mut groups = Self::default();
        for group in ctx.as_array(attr)? {
            let group = ctx.as_array(*group)?;
            let dimensions = group.iter().map(|&number| usize::try_from(ctx.as_i64(number)?).ok());
            let expected = groups.push(group.len());
            if !dimensions.eq(expected.map(Some)) {
                return None;
            }
        }
        Some(groups)
    }

    /// The groups in an op's property, if they lead from one shape to the other. Otherwise its verifier's error.
    pub fn checked(
        op: &OpRef<'_>,
        attr: Attr,
        expanded: &[i64],
        collapsed: &[i64],
    ) -> Result<Self, Diagnostic> {
        let groups =
            Self::from_attr(op.ctx(), attr).ok_or_else(|| op.error("needs groups that count up from 0"))?;
        groups.misfit(expanded, collapsed).map_or(Ok(groups), |problem| Err(op.error(problem)))
    }

    /// The groups of two collapses in a row, `fine` and then `self`, or of the two expansions that undo them.
    ///
    /// `[[0, 1], [2]]` after `[[0], [1, 2], [3]]` is `[[0, 1, 2], [3]]`.
    #[must_use]
    pub fn after(&self, fine: &Self) -> Self {
        let mut joint = Self::default();
        for group in self.iter() {
            joint.push(fine[group.clone()].iter().map(ExactSizeIterator::len).sum());
        }
        joint
    }

    /// How the groups of `fine` make up these, where both group one shape. Each of these must end where one of
    /// those does.
    ///
    /// `[[0, 1, 2], [3]]` in terms of `[[0], [1, 2], [3]]` is `[[0, 1], [2]]`.
    pub fn in_terms_of(&self, fine: &Self) -> Option<Self> {
        let mut joint = Self::default();
        let mut fine_ends = fine.iter().map(|group| group.end);
        for group in self.iter() {
            joint.push(fine_ends.position(|end| end == group.end)? + 1);
        }
        Some(joint)
    }

    /// The groups that lead from a wide shape straight to a narrow one, given how each collapses to one middle shape.
    pub fn between(
        (wide, wide_groups): (&[i64], &Self),
        (narrow, narrow_groups): (&[i64], &Self),
    ) -> Result<Self, &'static str> {
        const NO_GROUPING: &str = "the shapes do not regroup";
        if wide_groups.is_empty() && !narrow.is_empty() {
            return Self::find(wide, narrow).ok_or(NO_GROUPING);
        }
        let mut joint = Self::default();
        // Each dimension in the middle has a group on either side.
        for (wide_group, narrow_group) in wide_groups.iter().zip(narrow_groups.iter()) {
            let (wide, narrow) = (&wide[wide_group.clone()], &narrow[narrow_group.clone()]);
            if count_dynamic(wide) > 0 && !settle_each_other(narrow) {
                return Err("dynamic sizes may be shared out anew");
            }
            if wide == narrow {
                for _ in wide {
                    joint.push(1);
                }
            } else {
                for group in Self::find(wide, narrow).ok_or(NO_GROUPING)?.iter() {
                    joint.push(group.len());
                }
            }
        }
        Ok(joint)
    }

    /// Appends a group of the next dimensions.
    pub fn push(&mut self, length: usize) -> Range<usize> {
        let group = self.end()..self.end() + length;
        self.0.push(group.clone());
        group
    }

    fn end(&self) -> usize {
        self.0.last().map_or(0, |group| group.end)
    }

    /// The value of the property.
    pub fn attr(&self, ctx: &Context) -> Attr {
        let group = |group: &Range<usize>| {
            ctx.array_attr(&group.clone().map(|at| ctx.i64_attr(Type::I64, at as i64)).collect::<Vec<_>>())
        };
        ctx.array_attr(&self.0.iter().map(group).collect::<Vec<_>>())
    }

    /// Why the groups do not lead from one shape to the other.
    pub fn misfit(&self, expanded: &[i64], collapsed: &[i64]) -> Option<&'static str> {
        if self.0.len() != collapsed.len() {
            Some("needs a group for each dimension of the collapsed type")
        } else if expanded.len() < collapsed.len() {
            Some("has an expanded type of lower rank than its collapsed type")
        } else if collapsed.is_empty() {
            expanded.iter().any(|&size| size != 1).then_some("can pair rank 0 only with dimensions of size 1")
        } else if self.end() != expanded.len() {
            Some("needs each dimension of the expanded type in a group")
        } else {
            (*self.collapse(expanded) != *collapsed).then_some(
                "needs each collapsed size to be the product of its group, and dynamic just if one of those is",
            )
        }
    }

    /// The shape with one size for each group.
    pub fn collapse(&self, expanded: &[i64]) -> Shape {
        self.0.iter().map(|group| product(&expanded[group.clone()])).collect()
    }

    /// The grouping that collapses one shape to another of lower rank, if only dimensions of size 1 are in doubt.
    ///
    /// For `2x1x3x4` and `2x12`, a backward pass finds that the second group can start at dimension 1 or 2. The
    /// forward pass then takes the earliest end of each group, `[[0], [1, 2, 3]]`, as only a 1 lies between that and
    /// the latest. For `?x2x?` and `?x?` a 2 lies between them, so there is no answer.
    pub fn find(expanded: &[i64], collapsed: &[i64]) -> Option<Self> {
        if expanded.len() <= collapsed.len() || expanded.len() > MAX_SEARCHED_RANK {
            return None;
        }
        let fits =
            |group: usize, start: usize, end: usize| product(&expanded[start..end]) == collapsed[group];
        // For each group, the dimensions at which it can start so that all later groups work out.
        let mut starts = vec![Vec::new(); collapsed.len()];
        starts.push(vec![expanded.len()]);
        for group in (0..collapsed.len()).rev() {
            let works =
                |&start: &usize| starts[group + 1].iter().any(|&end| end > start && fits(group, start, end));
            starts[group] = (0..expanded.len()).filter(works).collect();
        }
        let (mut groups, mut latest) = (Self::default(), 0);
        for (group, ends) in starts[1..].iter().enumerate() {
            let ends_from =
                |start| ends.iter().copied().filter(move |&end| end > start && fits(group, start, end));
            let earliest = ends_from(groups.end()).next()?;
            latest = ends_from(latest).next_back()?;
            expanded.get(earliest..latest)?.iter().all(|&size| size == 1).then_some(())?;
            groups.push(earliest - groups.end());
        }
        Some(groups)
    }
}

/// Each shape of rank 4 with these sizes, and each way to group it.
#[cfg(test)]
pub(crate) fn groupings(sizes: [i64; 4]) -> impl Iterator<Item = (Shape, Groups)> {
    (0..256 * 8).map(move |case: usize| {
        let (mut groups, cuts) = (Groups::default(), case >> 8 | 8);
        for end in (1..=4).filter(|end| cuts >> (end - 1) & 1 == 1) {
            groups.push(end - groups.end());
        }
        ((0..4).map(|at| sizes[case >> (2 * at) & 3]).collect(), groups)
    })
}

#[cfg(test)]
mod tests {
    use isopass_ir::DYNAMIC;

    use super::*;

    #[test]
    fn a_found_grouping_fits_and_static_shapes_always_have_one() {
        for (shape, groups) in groupings([1, 2, 3, DYNAMIC]).filter(|(_, groups)| groups.0.len() < 4) {
            let collapsed = groups.collapse(&shape);
            match Groups::find(&shape, &collapsed) {
                Some(found) => assert_eq!(found.misfit(&shape, &collapsed), None),
                None => assert!(shape.contains(&DYNAMIC), "{shape:?} to {collapsed:?}"),
            }
        }
        assert!(Groups::find(&[DYNAMIC, 2, DYNAMIC], &[DYNAMIC, DYNAMIC]).is_none());
    }
}
