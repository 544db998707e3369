//! The layouts that follow from expanding and collapsing dimensions.

use std::ops::Range;

use isopass_ir::{Context, DYNAMIC, Shape, Type};

use super::{Geometry, Ranked};
use crate::shaped::{Groups, are_natural, compatible, times};

/// The type of `source` expanded to a shape that fits, unless it is not strided.
pub fn expanded_type(ctx: &Context, groups: &Groups, source: Ranked<'_>, shape: &[i64]) -> Option<Type> {
    if source.is_plain(ctx) {
        return Some(Ranked { shape, layout: None, ..source }.intern(ctx));
    }
    let (from, mut strides) = (source.geometry(ctx)?, Shape::from_elem(1, shape.len()));
    for (group, mut stride) in groups.iter().zip(from.strides) {
        for at in group.clone().rev() {
            (strides[at], stride) = (stride, times(stride, shape[at]));
        }
    }
    Some(Geometry { offset: from.offset, sizes: shape.into(), strides }.to_type(ctx, source))
}

/// The type of `source` collapsed, unless a group is known to have gaps.
pub fn collapsed_type(ctx: &Context, groups: &Groups, source: Ranked<'_>) -> Option<Type> {
    let sizes = groups.collapse(source.shape);
    if !are_natural(&sizes) {
        return None;
    }
    if source.is_plain(ctx) {
        return Some(Ranked { shape: &sizes, layout: None, ..source }.intern(ctx));
    }
    let from = source.geometry(ctx)?;
    let stride =
        |group: &Range<usize>| joint_stride(&from.sizes[group.clone()], &from.strides[group.clone()]);
    let strides = groups.iter().map(stride).collect::<Option<_>>()?;
    Some(Geometry { offset: from.offset, sizes, strides }.to_type(ctx, source))
}

/// The stride of a group of dimensions as one, unless they are known not to be contiguous.
fn joint_stride(sizes: &[i64], strides: &[i64]) -> Option<i64> {
    // A dimension of size 1 may have any stride, and a dynamic one may turn out to be of size 1.
    let innermost = sizes.iter().rposition(|&size| size != 1).unwrap_or(0);
    let joint =
        if innermost > 0 && sizes[innermost] == DYNAMIC { DYNAMIC } else { *strides.get(innermost)? };
    let mut expected = joint;
    for at in (1..sizes.len()).rev() {
        expected = times(expected, sizes[at]);
        (sizes[at - 1] == 1 || compatible(expected, strides[at - 1])).then_some(())?;
    }
    Some(joint)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::shaped::groupings;

    /// The address of each element, in row-major order of the indices.
    fn addresses(ctx: &Context, ty: Type) -> Vec<i64> {
        let Geometry { offset, sizes, strides } = Geometry::of(ctx, ty).unwrap();
        sizes.into_iter().zip(strides).fold(vec![offset], |outer, (size, stride)| {
            outer.iter().flat_map(|start| (0..size).map(move |index| start + index * stride)).collect()
        })
    }

    #[test]
    fn regrouping_moves_no_element() {
        let ctx = Context::new();
        let like = Ranked { shape: &[], element: Type::I8, layout: None, memory_space: None };
        for (shape, groups) in groupings([1, 2, 3, 4]) {
            let sizes = groups.collapse(&shape);
            let strides = [1000, 300, 70, 2][..sizes.len()].into();
            let collapsed = Geometry { offset: 5, sizes, strides }.to_type(&ctx, like);
            let expanded =
                expanded_type(&ctx, &groups, Ranked::new(&ctx, collapsed).unwrap(), &shape).unwrap();
            let back = collapsed_type(&ctx, &groups, Ranked::new(&ctx, expanded).unwrap()).unwrap();
            assert_eq!(addresses(&ctx, expanded), addresses(&ctx, collapsed));
            assert_eq!(addresses(&ctx, back), addresses(&ctx, collapsed));
        }
    }
}
