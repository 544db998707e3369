//! Patterns that see converted values.

use std::sync::Arc;

use isopass_ir::def::{Text, Traits};
use isopass_ir::{MatchResult, Op, OpSpec, Pattern, ensure};

use super::Converter;

type Apply = dyn Fn(&mut Converter<'_>, Op) -> MatchResult + Send + Sync;

/// A named way to convert one kind of op. An ordinary [`Pattern`] converts into one.
///
/// It gets the op as it was, with operands of the old types. Whatever it builds is converted in turn. If it fails,
/// it must have changed nothing, though it may have asked for converted values.
#[derive(Clone)]
pub struct ConversionPattern {
    name: Text,
    root: Option<Text>,
    benefit: u16,
    pub(super) splits_blocks: bool,
    pub(super) apply: Arc<Apply>,
}

impl ConversionPattern {
    /// A pattern of benefit 1 for the ops named `root`. The converter builds before the op, at its location.
    pub fn new(
        name: impl Into<Text>,
        root: impl Into<Text>,
        apply: impl Fn(&mut Converter<'_>, Op) -> MatchResult + Send + Sync + 'static,
    ) -> Self {
        Self {
            name: name.into(),
            root: Some(root.into()),
            benefit: 1,
            splits_blocks: false,
            apply: Arc::new(apply),
        }
    }

    /// A pattern that keeps the op and converts only types: of its operands and results, of the arguments of its
    /// blocks, and of a function's signature. It suits functions, calls, returns, branches and loops.
    pub fn retyping(root: impl Into<Text>) -> Self {
        Self::new("Retype", root, retype)
    }

    /// Sets its benefit. Of an op's patterns, those with a higher one are tried first.
    #[must_use]
    pub fn with_benefit(self, benefit: u16) -> Self {
        Self { benefit, ..self }
    }

    /// Says that it splits its op's block. Such ops are converted after all others, the last one first, so that no
    /// op is moved twice.
    #[must_use]
    pub fn splitting_blocks(self) -> Self {
        Self { splits_blocks: true, ..self }
    }

    /// Its name in traces, breakpoints and errors.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// The name of the ops that it is tried on, unless that is all.
    pub fn root_name(&self) -> Option<&str> {
        self.root.as_deref()
    }

    /// Its benefit.
    pub fn benefit(&self) -> u16 {
        self.benefit
    }
}

impl From<Pattern> for ConversionPattern {
    fn from(pattern: Pattern) -> Self {
        Self {
            name: pattern.name().to_owned().into(),
            root: pattern.root_name().map(|root| root.to_owned().into()),
            benefit: pattern.benefit(),
            splits_blocks: false,
            apply: Arc::new(move |cx, op| {
                ensure(pattern.is_worth_trying(cx, op), "its operand comes from another op")?;
                pattern.apply(cx, op)
            }),
        }
    }
}

fn retype(cx: &mut Converter<'_>, op: Op) -> MatchResult {
    const UNCONVERTIBLE: &str = "a type cannot be converted";
    ensure(cx.nested(op).is_none(), "its regions are in a body of their own")?;
    let (ctx, types) = (cx.ctx().clone(), cx.types());
    let blocks: Vec<_> = cx.regions(op).iter().flat_map(|&region| cx.blocks(region)).collect();
    let signature =
        cx.function_type(op).filter(|_| cx.has_traits(op, Traits::FUNCTION)).and_then(|ty| ctx.signature(ty));
    let declared = signature.into_iter().flat_map(|(inputs, results)| inputs.iter().chain(results)).copied();
    let arguments = blocks.iter().flat_map(|&block| cx.arg_types(block));
    let all: Vec<_> =
        cx.operand_types(op).chain(cx.result_types(op)).chain(arguments).chain(declared).collect();
    ensure(all.iter().all(|&ty| types.convert(&ctx, ty).is_some()), UNCONVERTIBLE)?;
    ensure(!all.iter().all(|&ty| types.is_legal(&ctx, ty)), "all its types are legal")?;

    blocks.iter().try_for_each(|&block| cx.convert_block(block))?;
    if let Some((inputs, results)) = signature {
        for (name, old) in [("arg_attrs", inputs), ("res_attrs", results)] {
            // Each new value gets the attributes of the one that it comes from.
            let Some(each) = cx.attr(op, name).and_then(|attrs| ctx.as_array(attrs)) else { continue };
            let count = |ty| types.convert(&ctx, ty).map_or(0, <[_]>::len);
            let spread: Vec<_> = each
                .iter()
                .zip(old)
                .flat_map(|(&attrs, &ty)| std::iter::repeat_n(attrs, count(ty)))
                .collect();
            cx.set_attr(op, name, Some(ctx.array_attr(&spread)));
        }
        let [inputs, results] =
            [inputs, results].map(|old| types.convert_all(&ctx, old.iter().copied()).unwrap_or_default());
        cx.set_attr(op, "function_type", Some(ctx.type_attr(ctx.function_type(&inputs, &results))));
        return Ok(());
    }

    let mut spec: OpSpec = cx.spec_of(op);
    spec.results = types.convert_all(&ctx, cx.result_types(op)).ok_or(UNCONVERTIBLE)?;
    let width = |value| types.convert(&ctx, cx.ty(value)).map_or(0, <[_]>::len);
    let groups = (0..cx.info(op).operands().len()).map(|group| cx.operand_group(op, group).map(width).sum());
    spec.set_operand_groups(&ctx, groups);
    spec.operands = cx.converted_operands(op)?;
    for region in cx.regions(op).to_vec() {
        let new = cx.new_region();
        cx.take_blocks(region, new);
        spec.regions.push(new);
    }
    let new = cx.add(&spec);
    cx.replace_converted(op, &cx.results(new).to_vec());
    Ok(())
}
