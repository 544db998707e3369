//! Custom syntax that a declarative format describes.

use std::ops::Range;

use smallvec::SmallVec;

use super::{OpParser, OperandList};
use crate::definition::format::{Clause, Custom, CustomArg, Element, Format, Group, Step, Typed};
use crate::definition::layout::{Layout, Part};
use crate::definition::{Arity, AttrSyntax, OpInfo};
use crate::text::ParseResult;
use crate::text::ParsedArg;
use crate::{Attr, AttrKind, Diagnostic, OpSpec, Type, TypeList};

/// The operands and types of one op in the order of the text, and which of them belong to each group.
struct Pieces<'s> {
    info: &'s OpInfo,
    layout: &'s Layout,
    operands: OperandList,
    types: TypeList,
    /// For each group of operands, then for each group of results.
    groups: SmallVec<[Spans; 6]>,
    /// What `operands`, `type(operands)` and `type(results)` stood for.
    all: [Option<Span>; 3],
}

#[derive(Clone, Copy, Default)]
struct Spans {
    operands: Span,
    types: Span,
}

#[derive(Clone, Copy, Default)]
struct Span(u32, u32);

impl Span {
    #[inline(always)]
    fn new(start: usize, end: usize) -> Self {
        Self(start as u32, end as u32)
    }

    #[inline(always)]
    fn range(self) -> Range<usize> {
        self.0 as usize..self.1 as usize
    }
}

impl Pieces<'_> {
    #[inline(always)]
    fn set_types(&mut self, typed: Typed, start: usize) {
        let span = Span::new(start, self.types.len());
        match typed {
            Typed::Operands(Group::One(group)) => self.groups[group].types = span,
            Typed::Results(Group::One(group)) => self.groups[self.layout.operands.len() + group].types = span,
            Typed::Operands(Group::All) => self.all[1] = Some(span),
            Typed::Results(Group::All) => self.all[2] = Some(span),
        }
    }

    fn types_of(&self, typed: Typed) -> &[Type] {
        let span = match typed {
            Typed::Operands(Group::One(group)) => self.groups[group].types,
            Typed::Results(Group::One(group)) => self.groups[self.layout.operands.len() + group].types,
            Typed::Operands(Group::All) => self.all[1].unwrap_or_default(),
            Typed::Results(Group::All) => self.all[2].unwrap_or_default(),
        };
        &self.types[span.range()]
    }

    #[inline(always)]
    fn operand_span(&mut self, group: Group) -> &mut Span {
        match group {
            Group::One(group) => &mut self.groups[group].operands,
            Group::All => self.all[0].get_or_insert_default(),
        }
    }

    #[inline(always)]
    fn arity(&self, typed: Typed) -> Arity {
        match typed {
            Typed::Operands(Group::One(group)) => self.info.operands()[group].arity,
            Typed::Results(Group::One(group)) => self.info.results()[group].arity,
            _ => Arity::Variadic,
        }
    }

    /// The type of a part that holds exactly one value.
    #[inline(always)]
    fn type_of(&self, part: Part) -> Option<Type> {
        let (all, groups, group, base) = match part {
            Part::Operand(group) => (self.all[1], &self.info.operand_groups, group, 0),
            Part::Result(group) => (self.all[2], &self.info.result_groups, group, self.layout.operands.len()),
            Part::Prop(_) => return None,
        };
        match all {
            None => self.types[self.groups[base + group].types.range()].first().copied(),
            Some(all) => self.types[all.range()].get(groups.range(group, all.range().len()).start).copied(),
        }
    }
}

impl<'s> OpParser<'s> {
    #[inline(never)]
    pub(super) fn declared_form(
        &mut self,
        info: &'s OpInfo,
        layout: &'s Layout,
        format: &Format,
        spec: &mut OpSpec,
    ) -> ParseResult<()> {
        let count = layout.operands.len() + layout.results.len();
        let groups = match count {
            ..=6 => SmallVec::from_buf_and_len(Default::default(), count),
            _ => SmallVec::from_elem(Spans::default(), count),
        };
        let pieces = &mut Pieces {
            info,
            layout,
            operands: SmallVec::new(),
            types: SmallVec::new(),
            groups,
            all: [None; 3],
        };
        self.steps(&format.steps, pieces, spec)?;
        self.fill_absent_regions(info.regions().iter().filter(|slot| slot.arity == Arity::One).count(), spec);
        if let Some(all) = pieces.all[0] {
            for (group, spans) in pieces.groups[..layout.operands.len()].iter_mut().enumerate() {
                let range = info.operand_groups.range(group, all.range().len());
                let place = |index: usize| (all.0 as usize + index).min(all.1 as usize);
                spans.operands = Span::new(place(range.start), place(range.end));
            }
        }
        for (part, inference) in &format.inferred {
            let ty = inference.apply(self.ctx, |source| match source {
                Part::Prop(slot) => self.ctx.attr_type(spec.prop(slot)?),
                _ => pieces.type_of(source),
            });
            let (typed, count) = match *part {
                Part::Operand(group) => {
                    (Typed::Operands(Group::One(group)), pieces.groups[group].operands.range().len())
                }
                Part::Result(group) => (Typed::Results(Group::One(group)), 1),
                Part::Prop(_) => continue,
            };
            let start = pieces.types.len();
            for _ in 0..count {
                pieces
                    .types
                    .push(ty.ok_or_else(|| unfit(info, spec, "a type in its text is of the wrong kind"))?);
            }
            pieces.set_types(typed, start);
        }
        self.assemble(pieces, spec)?;
        if format.infers_results {
            let results = self.body.infer_result_types(spec);
            spec.results = results
                .ok_or_else(|| unfit(info, spec, "its operands and attributes give no result type"))?;
        }
        Ok(())
    }

    #[inline(always)]
    fn assemble(&mut self, pieces: &Pieces<'_>, spec: &mut OpSpec) -> ParseResult<()> {
        let (operands, results) = pieces.groups.split_at(pieces.layout.operands.len());
        if let Some(types) = pieces.all[1] {
            let ordered: OperandList = match pieces.all[0] {
                Some(all) => pieces.operands[all.range()].into(),
                None => operands
                    .iter()
                    .flat_map(|spans| &pieces.operands[spans.operands.range()])
                    .copied()
                    .collect(),
            };
            self.resolve_all(&ordered, &pieces.types[types.range()], spec)?;
        } else {
            for spans in operands {
                self.resolve_all(
                    &pieces.operands[spans.operands.range()],
                    &pieces.types[spans.types.range()],
                    spec,
                )?;
            }
            if pieces.all[0].is_some_and(|all| all.range().len() != spec.operands.len()) {
                return Err(unfit(pieces.info, spec, "it has too many operands"));
            }
        }
        for span in results.iter().map(|spans| spans.types).chain(pieces.all[2]) {
            pieces.types[span.range()].iter().for_each(|&ty| spec.results.push(ty));
        }
        if pieces.info.operand_groups.sizes_slot.is_some() && pieces.all[0].is_none() {
            spec.set_operand_groups(self.ctx, operands.iter().map(|spans| spans.operands.range().len()));
        }
        if let Some(slot) = pieces.info.result_groups.sizes_slot.filter(|_| pieces.all[2].is_none()) {
            let sizes: Vec<i32> = results.iter().map(|spans| spans.types.range().len() as i32).collect();
            spec.set_prop(slot, self.ctx.i32_array_attr(&sizes));
        }
        Ok(())
    }

    fn steps(&mut self, steps: &[Step], pieces: &mut Pieces<'s>, spec: &mut OpSpec) -> ParseResult<()> {
        for step in steps {
            match &step.element {
                Element::Byte(byte) => self.expect(*byte)?,
                Element::Keyword(keyword) => self.expect_keyword(keyword)?,
                Element::Space | Element::Newline => {}
                &Element::Operands(group) => {
                    let (start, arity) = (pieces.operands.len(), pieces.arity(Typed::Operands(group)));
                    if arity == Arity::One || self.at_optional_operand() {
                        pieces.operands.push(self.operand()?);
                        while arity == Arity::Variadic && self.eat(b',') {
                            pieces.operands.push(self.operand()?);
                        }
                    }
                    *pieces.operand_span(group) = Span::new(start, pieces.operands.len());
                }
                &Element::Types(typed) => {
                    let start = pieces.types.len();
                    match pieces.arity(typed) {
                        Arity::Variadic => self.types(&mut pieces.types)?,
                        Arity::Optional if !self.at_type() => {}
                        _ => pieces.types.push(self.ty()?),
                    }
                    pieces.set_types(typed, start);
                }
                &Element::Prop(slot) => {
                    spec.set_prop(slot, self.declared_prop(slot, pieces.info, pieces.layout)?)
                }
                Element::AttrDict { keyword: false } => self.attr_dict(spec)?,
                Element::Optional(clause, otherwise) => {
                    if !self.clause(clause, pieces, spec)? && !otherwise.is_empty() {
                        self.steps(otherwise, pieces, spec)?;
                    }
                }
                rare => self.rare_step(rare, pieces, spec)?,
            }
        }
        Ok(())
    }

    #[inline(never)]
    fn rare_step(
        &mut self,
        element: &Element,
        pieces: &mut Pieces<'s>,
        spec: &mut OpSpec,
    ) -> ParseResult<()> {
        match *element {
            Element::Punctuation(ref token) if !self.eat_punctuation(token) => {
                return Err(self.expected(format_args!("'{token}'")));
            }
            Element::Regions { first, variadic } if !variadic || self.peek() == b'{' => {
                // A format may name the regions in another order than the definition does.
                self.fill_absent_regions(first, spec);
                let later: SmallVec<[_; 2]> = spec.regions.drain(first..).skip(1).collect();
                self.region(spec, &[])?;
                while variadic && self.eat(b',') {
                    self.region(spec, &[])?;
                }
                spec.regions.extend(later);
            }
            Element::Successors { variadic, .. } if !variadic || self.peek() == b'^' => {
                spec.successors.push(self.successor()?);
                while variadic && self.eat(b',') {
                    spec.successors.push(self.successor()?);
                }
            }
            Element::FunctionalType(inputs, results) => {
                let (start, mut outputs) = (pieces.types.len(), TypeList::new());
                self.signature(&mut pieces.types, &mut outputs)?;
                pieces.set_types(inputs, start);
                let start = pieces.types.len();
                pieces.types.extend(outputs);
                pieces.set_types(results, start);
            }
            Element::StrippedType(typed, ref name) => {
                let start = pieces.types.len();
                pieces.types.push(self.stripped_type(name)?);
                pieces.set_types(typed, start);
            }
            Element::QualifiedProp(slot) => spec.set_prop(slot, self.attr()?),
            Element::Custom(ref custom) => self.custom(custom, pieces, spec)?,
            Element::AttrDict { .. } => self.attr_dict_with_keyword(spec)?,
            Element::PropDict => self.prop_dict(pieces.info, spec)?,
            Element::AnyOrder(ref clauses) => {
                let mut open: Vec<&Clause> = clauses.iter().collect();
                while let Some(next) = open.iter().position(|clause| self.starts(clause, pieces)) {
                    self.clause(open.remove(next), pieces, spec)?;
                }
            }
            _ => {}
        }
        Ok(())
    }

    fn custom(&mut self, custom: &Custom, pieces: &mut Pieces<'s>, spec: &mut OpSpec) -> ParseResult<()> {
        let mut arguments = SmallVec::<[ParsedArg<'_>; 4]>::new();
        let mut first_region = None;
        for (argument, is_reference) in &custom.arguments {
            let mut given = ParsedArg::default();
            match (argument, is_reference) {
                (&CustomArg::Operands(group), true) => {
                    let span = pieces.operand_span(group).range();
                    given.operands = pieces.operands[span].into();
                }
                (&CustomArg::Types(typed), true) => given.types = pieces.types_of(typed).into(),
                (&CustomArg::Prop(slot), true) => {
                    given.attr = spec.prop(slot).or(pieces.layout.props[slot].default)
                }
                (CustomArg::Text(text), _) => given.text = text,
                (&CustomArg::Regions(first), false) => first_region = first_region.or(Some(first)),
                _ => {}
            }
            arguments.push(given);
        }
        // Its regions go to their place in the definition, as those of a plain step do.
        let later_regions: SmallVec<[_; 2]> = first_region.map_or_else(SmallVec::new, |first| {
            self.fill_absent_regions(first, spec);
            spec.regions.drain(first..).skip(1).collect()
        });
        (custom.directive.parse)(self, spec, &mut arguments)?;
        spec.regions.extend(later_regions);
        let filled = custom.arguments.iter().zip(arguments).filter(|((_, is_reference), _)| !is_reference);
        for ((argument, _), parsed) in filled {
            match (argument, parsed.attr) {
                (&CustomArg::Operands(group), _) => {
                    let start = pieces.operands.len();
                    pieces.operands.extend(parsed.operands);
                    *pieces.operand_span(group) = Span::new(start, pieces.operands.len());
                }
                (&CustomArg::Types(typed), _) => {
                    let start = pieces.types.len();
                    pieces.types.extend(parsed.types);
                    pieces.set_types(typed, start);
                }
                (&CustomArg::Prop(slot), Some(attr)) => spec.set_prop(slot, attr),
                _ => {}
            }
        }
        Ok(())
    }

    /// A clause that starts with a directive is there if the directive takes anything.
    #[inline(never)]
    fn directive_clause(
        &mut self,
        clause: &Clause,
        pieces: &mut Pieces<'s>,
        spec: &mut OpSpec,
    ) -> ParseResult<bool> {
        let (start, (directive, rest)) = (self.pos(), clause.steps.split_at(1));
        self.steps(directive, pieces, spec)?;
        if self.pos() == start {
            return Ok(false);
        }
        if let Some(slot) = clause.unit {
            spec.set_prop(slot, Attr::UNIT);
        }
        self.steps(rest, pieces, spec).map(|()| true)
    }

    #[inline(always)]
    fn fill_absent_regions(&mut self, count: usize, spec: &mut OpSpec) {
        while spec.regions.len() < count {
            self.absent_region(spec);
        }
    }

    /// Parses the clause if it is next.
    #[inline(always)]
    fn clause(&mut self, clause: &Clause, pieces: &mut Pieces<'s>, spec: &mut OpSpec) -> ParseResult<bool> {
        if !self.starts(clause, pieces) {
            let by_directive = matches!(clause.steps[0].element, Element::Custom(_));
            return if by_directive { self.directive_clause(clause, pieces, spec) } else { Ok(false) };
        }
        if let Some(slot) = clause.unit {
            spec.set_prop(slot, Attr::UNIT);
        }
        self.steps(&clause.steps, pieces, spec).map(|()| true)
    }

    #[inline(always)]
    fn starts(&self, clause: &Clause, pieces: &Pieces<'_>) -> bool {
        let mut elements = clause.steps.iter().map(|step| &step.element);
        match elements.find(|element| !matches!(element, Element::Space | Element::Newline)) {
            Some(Element::Keyword(keyword)) => self.at_keyword(keyword),
            Some(Element::Byte(byte)) => self.peek() == *byte,
            Some(Element::Punctuation(token)) => {
                self.text[self.cursor.offset..].starts_with(token.as_bytes())
            }
            Some(Element::Operands(_)) => self.at_optional_operand(),
            Some(Element::Types(_)) => self.at_type(),
            Some(Element::QualifiedProp(_)) => self.at_attr() && self.peek() != b'{',
            Some(Element::Regions { .. }) => self.peek() == b'{',
            Some(Element::Successors { .. }) => self.peek() == b'^',
            Some(&Element::Prop(slot)) => match pieces.info.props()[slot].constraint.syntax() {
                AttrSyntax::SymbolName => self.peek() == b'@',
                AttrSyntax::Keyword(cases, _) => {
                    cases.value_of(self.peek_word()).is_some() || self.peek() == b'"'
                }
                AttrSyntax::Enum(_) | AttrSyntax::Stripped(_) => {
                    let cases = pieces.layout.props[slot].dialect_enum.map(|id| self.ctx.enum_def(id));
                    match cases.filter(|cases| cases.bare) {
                        Some(cases) => cases.value_of(self.peek_word()).is_some() || self.peek() == b'#',
                        None => matches!(self.peek(), b'<' | b'#'),
                    }
                }
                AttrSyntax::Array(_) => self.peek() == b'[',
                AttrSyntax::OfType(_) => self.at_attr() && self.peek() != b'{',
                AttrSyntax::Full | AttrSyntax::Unit => self.at_attr(),
            },
            _ => false,
        }
    }

    #[inline(never)]
    pub(super) fn declared_prop(&mut self, slot: usize, info: &OpInfo, layout: &Layout) -> ParseResult<Attr> {
        let (prop, known, pos) = (&info.props()[slot], &layout.props[slot], self.pos());
        let value = match (prop.constraint.syntax(), known.ty, known.dialect_enum) {
            (_, Some(ty), _) => self.attr_of_type(ty)?,
            (_, _, Some(id)) => self.enum_attr(id)?,
            (AttrSyntax::SymbolName, ..) => {
                let value = self.symbol_name()?;
                self.ctx.intern_attr(AttrKind::String { value, ty: None })
            }
            (AttrSyntax::Keyword(cases, ty), ..) => {
                let value = if cases.bare { self.enum_cases(cases)? } else { self.keyword_value(cases)? };
                return Ok(self.ctx.i64_attr(*ty, value as i64));
            }
            (&AttrSyntax::Array(element), ..) if self.peek() == b'[' => self.bare_array(element)?,
            (AttrSyntax::Stripped(name), ..) => self.stripped_attr(name)?,
            _ => self.attr()?,
        };
        if !prop.constraint.accepts(self.ctx, value) {
            return Err(
                self.error_at(pos, format_args!("'{}' must be {}", prop.name, prop.constraint.description()))
            );
        }
        Ok(value)
    }
}

#[cold]
fn unfit(info: &OpInfo, spec: &OpSpec, why: &str) -> Diagnostic {
    Diagnostic::error(spec.loc, format_args!("'{}' cannot be read: {why}", info.name()))
}
