//! Infers the result types of an op that is about to be made.

use smallvec::SmallVec;

use super::{Body, OpSpec};
use crate::definition::Arity;
use crate::definition::layout::Part;
use crate::{Type, TypeList};

impl Body {
    /// The result types that the definition's type rules give an op with these operands and properties.
    pub fn infer_result_types(&self, spec: &OpSpec) -> Option<TypeList> {
        let (ctx, info) = (self.ctx(), self.ctx().op_info(spec.name));
        if let Some(infer) = &info.def.as_ref()?.infer_results {
            return infer(self, spec);
        }
        let layout = info.layout(ctx)?;
        let mut types = SmallVec::<[Option<Type>; 4]>::from_elem(None, info.results().len());
        for _ in 0..types.len() {
            for group in 0..types.len() {
                let type_of = |part| match part {
                    Part::Operand(group) => self.first_of_group(spec, group),
                    Part::Result(group) => types[group],
                    Part::Prop(slot) => ctx.attr_type(spec.prop(slot)?),
                };
                if types[group].is_none() && info.results()[group].arity == Arity::One {
                    let inference = layout.inference(Part::Result(group), |part| type_of(part).is_some());
                    types[group] = inference.and_then(|inference| inference.apply(ctx, type_of));
                }
            }
        }
        types.into_iter().collect()
    }

    fn first_of_group(&self, spec: &OpSpec, group: usize) -> Option<Type> {
        let groups = &self.ctx().op_info(spec.name).operand_groups;
        let start = match groups.sizes_slot {
            None => groups.range(group, spec.operands.len()).next()?,
            Some(slot) => {
                let mut sizes = self.ctx().as_i32_array(spec.prop(slot)?)?.map(|size| size.max(0) as usize);
                let start = sizes.by_ref().take(group).sum();
                sizes.next().filter(|&size| size > 0).map(|_| start)?
            }
        };
        Some(self.ty(*spec.operands.get(start)?))
    }
}
