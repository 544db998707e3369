//! One op: its results, its name, and its generic or custom form.

use smallvec::SmallVec;

use super::lines::{KnownLines, at_most, bits};
use super::names::Name;
use super::{OpParser, Surroundings};
use crate::body::prefetch;
use crate::definition::{OpInfo, Traits};
use crate::limits::MAX_RESULTS;
use crate::text::{ParseResult, Pos};
use crate::{Attr, Block, Diagnostic, Loc, NamedAttr, Op, OpSpec, TypeList};

/// What a thread remembers from one body to the next.
pub(super) struct Recent<'s> {
    /// The ops that have been met, each with the bytes of its name as it was written, by a hash of those.
    names: Box<[Option<(u128, &'s OpInfo)>; 128]>,
    pub(super) lines: Box<KnownLines<'s>>,
}

impl Default for Recent<'_> {
    fn default() -> Self {
        Self { names: Box::new([None; 128]), lines: Box::default() }
    }
}

/// A name, and the number of results that it stands for.
type Group = (Name, u32);

impl<'s> OpParser<'s> {
    /// Parses the ops and definitions of a whole text into the root's region.
    pub(super) fn top_level(&mut self) -> ParseResult<()> {
        let block = self.body.add_block(self.body.region(self.body.root(), 0));
        self.skip_trivia();
        while !self.at_end() {
            if !self.eat_definition()? {
                self.operation(block)?;
            }
        }
        self.check_all_values_defined()?;
        self.check_all_blocks_defined()
    }

    /// Parses `{name = value, ...}` if it is next. Entries that name a property set it.
    #[inline]
    pub fn attr_dict(&mut self, spec: &mut OpSpec) -> ParseResult<()> {
        if self.peek() == b'{' { self.present_attr_dict(spec) } else { Ok(()) }
    }

    /// Parses `attributes {name = value, ...}` if it is next.
    #[inline]
    pub fn attr_dict_with_keyword(&mut self, spec: &mut OpSpec) -> ParseResult<()> {
        if self.eat_keyword("attributes") { self.present_attr_dict(spec) } else { Ok(()) }
    }

    fn present_attr_dict(&mut self, spec: &mut OpSpec) -> ParseResult<()> {
        let (info, mut entries) = (self.parser.ctx.op_info(spec.name), SmallVec::<[NamedAttr; 4]>::new());
        self.dict_entries(&mut entries)?;
        for (name, value) in entries {
            match info.prop_slot(self.ctx.bytes(name)).filter(|&slot| info.props()[slot].native.is_none()) {
                Some(slot) => spec.set_prop(slot, value),
                None => spec.attrs.push((name, value)),
            }
        }
        Ok(())
    }

    /// Parses `<{name = value, ...}>` if it is next.
    pub(super) fn prop_dict(&mut self, info: &OpInfo, spec: &mut OpSpec) -> ParseResult<()> {
        if !self.eat(b'<') {
            return Ok(());
        }
        let props = self.properties()?;
        self.expect(b'>')?;
        if !info.is_registered() {
            spec.set_prop(0, props);
            return Ok(());
        }
        let entries = self.ctx.as_dict(props).filter(|entries| entries.is_empty() || info.prop_slots() > 0);
        let unfit =
            || Diagnostic::error(spec.loc, format_args!("these are not the properties of '{}'", info.name()));
        for &(name, value) in entries.ok_or_else(unfit)? {
            if let Some(slot) = info.prop_slot(self.ctx.bytes(name)) {
                spec.set_prop(slot, value);
            }
        }
        Ok(())
    }

    pub(super) fn operation(&mut self, block: Block) -> ParseResult<()> {
        let start = self.pos();
        prefetch::text_after(self.text, start.0);
        let (first, more) = match self.usual_result() {
            Some(name) => (Some((name, 1)), Vec::new()),
            None if self.at_operand() => self.result_names()?,
            None => (None, Vec::new()),
        };
        let (loc, generic) = (self.here(), self.peek() == b'"');
        let has_shape = more.is_empty() && first.is_none_or(|(_, count)| count == 1) && self.split_line();
        if has_shape && let Some(op) = self.repeated_line(usize::from(first.is_some()), loc, block)? {
            return first.map_or(Ok(()), |(name, _)| self.define(name, self.body.result(op, 0), 1));
        }
        let info = if generic { self.quoted_name() } else { self.bare_name() }?;
        if first.is_none()
            && !generic
            && info.traits().contains(Traits::FUNCTION)
            && self.skip_function(block, info, loc)?
        {
            return Ok(());
        }
        self.any_op(block, (first, more), (start, loc), info, (generic, has_shape))
    }

    #[inline(never)]
    fn any_op(
        &mut self,
        block: Block,
        (first, more): (Option<Group>, Vec<Group>),
        (start, loc): (Pos, Loc),
        info: &'s OpInfo,
        (generic, has_shape): (bool, bool),
    ) -> ParseResult<()> {
        let (mut spec, outer) = (OpSpec::new(info.id(), loc), self.around);
        if generic {
            self.generic_form(info, &mut spec, first.is_none())
        } else {
            self.custom_form(info, &mut spec, true)
        }?;
        let skipped = !spec.regions.is_empty() && self.around.skips_regions;
        self.around = outer;
        let is_whole_line = has_shape && self.is_whole_line(&spec, loc);
        if self.peek() == b'l' {
            spec.loc = self.trailing_loc()?.unwrap_or(loc);
        }
        self.check_room(spec.results.len())?;
        if let (false, Some((name, 1)), []) = (spec.attrs.is_empty(), first, &more[..])
            && let Some(argument) = crate::text::keyword_arguments::read_back(&mut self.body, block, &spec)
        {
            return self.define(name, argument, 1);
        }
        let op = if skipped { self.create_waiting(&mut spec)? } else { self.create(&spec, start)? };
        self.body.append_quietly(block, op);
        if is_whole_line && spec.results.len() == usize::from(first.is_some()) {
            self.learn_line(info, op);
        }
        match first {
            None => Ok(()),
            Some((name, 1)) if more.is_empty() && spec.results.len() == 1 => {
                self.define(name, self.body.result(op, 0), 1)
            }
            Some(first) => self.name_results(op, &[&[first][..], &more].concat(), start),
        }
    }

    /// Parses `%a, %b:2 =`. The first name is kept apart, so that most ops allocate nothing.
    #[inline(never)]
    fn result_names(&mut self) -> ParseResult<(Option<Group>, Vec<Group>)> {
        let (first, mut more) = (self.result_group()?, Vec::new());
        while self.eat(b',') {
            more.push(self.result_group()?);
        }
        self.expect(b'=').map(|()| (Some(first), more))
    }

    #[inline(always)]
    fn result_group(&mut self) -> ParseResult<Group> {
        Ok((self.value_name()?, if self.eat(b':') { self.result_count()? } else { 1 }))
    }

    fn result_count(&mut self) -> ParseResult<u32> {
        let (pos, count) = (self.pos(), self.integer()?);
        u32::try_from(count)
            .ok()
            .filter(|&count| count > 0)
            .ok_or_else(|| self.error_at(pos, "expected a number of results"))
    }

    fn name_results(&mut self, op: Op, names: &[Group], start: Pos) -> ParseResult<()> {
        let (named, results) =
            (names.iter().map(|name| name.1 as usize).sum::<usize>(), self.body.results(op));
        if named != results.len() {
            return Err(self.error_at(
                start,
                format_args!("the op has {} results, but {named} are named", results.len()),
            ));
        }
        let mut first = 0;
        for &(name, count) in names {
            self.define(name, self.body.result(op, first), count)?;
            first += count as usize;
        }
        Ok(())
    }

    #[inline(always)]
    fn create(&mut self, spec: &OpSpec, start: Pos) -> ParseResult<Op> {
        if spec.results.len() > MAX_RESULTS {
            return Err(
                self.error_at(start, format_args!("the op has more than the limit of {MAX_RESULTS} results"))
            );
        }
        // The stand-in for a value that is used early goes once that value is defined.
        if !spec.regions.is_empty() && !spec.operands.iter().all(|&value| self.body.has_value(value)) {
            return Err(self.error_at(start, "the op uses a value that is defined in its own region"));
        }
        let op = self.body.create_unchecked(spec);
        self.holds_isolated_ops |= !spec.regions.is_empty() && self.body.can_isolate(op);
        Ok(op)
    }
}

/// The custom form.
impl<'s> OpParser<'s> {
    #[inline(never)]
    fn bare_name(&mut self) -> ParseResult<&'s OpInfo> {
        // A file repeats few names, and nearly all have a blank behind them.
        let start = self.cursor.offset;
        let Some(&bytes) = self.text[start..].first_chunk::<16>() else { return self.look_up_name() };
        let length = (bits(at_most(wide::u8x16::new(bytes), b' ')) | 1 << 16).trailing_zeros() as usize;
        let key = u128::from_le_bytes(bytes) & !u128::MAX.checked_shl(8 * length as u32).unwrap_or(0);
        let slot = ((key as u64 ^ (key >> 61) as u64).wrapping_mul(0x9e37_79b9_7f4a_7c15) >> 57) as usize;
        if let Some((_, info)) = self.recent.names[slot].filter(|(known, info)| {
            *known == key && length < 16 && (info.bytes.len() == length || self.is_short_name(info, length))
        }) {
            self.advance_to(start + length);
            return Ok(info);
        }
        let info = self.look_up_name()?;
        if self.cursor.previous_end == start + length {
            self.recent.names[slot] = Some((key, info));
        }
        Ok(info)
    }

    /// Whether the last `length` bytes of the op's name are enough here.
    #[inline(never)]
    fn is_short_name(&self, info: &OpInfo, length: usize) -> bool {
        let dialect = self.around.default_dialect.as_bytes();
        info.bytes.len() == dialect.len() + 1 + length && info.bytes.starts_with(dialect)
    }

    #[inline(never)]
    fn look_up_name(&mut self) -> ParseResult<&'s OpInfo> {
        let (ctx, word) = (self.parser.ctx, self.peek_word());
        let info = ctx.find_op(word).or_else(|| {
            let prefix = self.around.default_dialect.as_bytes();
            let mut full = SmallVec::<[u8; 64]>::from_slice(prefix);
            full.push(b'.');
            full.extend_from_slice(word);
            ctx.find_op(&full).filter(|_| !word.contains(&b'.'))
        });
        let info = info.ok_or_else(|| self.unknown_custom_op(word))?;
        self.parser.advance_to(self.parser.cursor.offset + word.len());
        Ok(info)
    }

    #[cold]
    fn unknown_custom_op(&self, word: &[u8]) -> Diagnostic {
        let name = String::from_utf8_lossy(word);
        match name.split_once('.') {
            _ if word.is_empty() => self.expected("an op"),
            Some((dialect, _)) if self.ctx.dialect(dialect).is_none() => self.error(format_args!(
                "the dialect '{dialect}' is not registered, so the custom syntax of '{name}' cannot be read; {}",
                self.conversion_advice()
            )),
            Some((dialect, _)) => self.error(format_args!("the dialect '{dialect}' has no op '{name}'")),
            None => self.error(format_args!("there is no op '{name}' here; give its name with the dialect's")),
        }
    }

    fn conversion_advice(&self) -> String {
        format!(
            "add --delegate-to=mlir-opt, or convert the file with `mlir-opt --mlir-print-op-generic {}` and read that \
             with --allow-unregistered-dialect",
            super::as_argument(&self.ctx.text(self.file))
        )
    }

    #[inline(always)]
    pub(super) fn custom_form(
        &mut self,
        info: &'s OpInfo,
        spec: &mut OpSpec,
        may_skip: bool,
    ) -> ParseResult<()> {
        let (Some(def), Some(layout)) = (&info.def, info.layout(self.parser.ctx)) else { return Ok(()) };
        if !def.regions.is_empty() {
            let bare = def.operands.is_empty() && def.results.is_empty() && def.successors.is_empty();
            let skips_regions =
                may_skip && bare && info.traits().contains(Traits::ISOLATED) && self.may_skip();
            let default_dialect = def.default_dialect.as_deref().unwrap_or_default();
            self.around = Surroundings { default_dialect, custom: Some(info), loc: spec.loc, skips_regions };
        }
        match (&def.syntax, &layout.format) {
            (Some((parse, _)), _) => parse(self, spec),
            (None, Some(format)) => self.declared_form(info, layout, format, spec),
            (None, None) => {
                let message =
                    format!("'{}' has only the generic form here; {}", info.name(), self.conversion_advice());
                Err(Diagnostic::error(spec.loc, message))
            }
        }
    }
}

/// The generic form.
impl<'s> OpParser<'s> {
    fn quoted_name(&mut self) -> ParseResult<&'s OpInfo> {
        let (pos, name) = (self.pos(), self.string()?);
        let info = self.parser.ctx.intern_op(&name);
        if !info.is_registered() && self.admitted != Some(info.dialect_name()) {
            self.ctx
                .admit_unregistered(info, self.allow_unregistered)
                .map_err(|message| self.error_at(pos, message))?;
            self.admitted = Some(info.dialect_name());
        }
        Ok(info)
    }

    fn generic_form(
        &mut self,
        info: &'s OpInfo,
        spec: &mut OpSpec,
        names_no_result: bool,
    ) -> ParseResult<()> {
        let operands = self.delimited_operands(b'(', b')')?;
        if self.peek() == b'[' {
            if !info.might_have(Traits::TERMINATOR) {
                return Err(self.error("only a terminator has successors"));
            }
            self.expect(b'[')?;
            self.list(|p| p.successor().map(|block| spec.successors.push(block)))?;
            self.expect(b']')?;
        }
        self.prop_dict(info, spec)?;
        if self.eat(b'(') {
            let isolated = info.traits().contains(Traits::ISOLATED)
                || (!info.is_registered() && self.names_symbol(spec.prop(0)));
            let bare = operands.is_empty() && spec.successors.is_empty() && names_no_result;
            self.around = Surroundings {
                custom: None,
                skips_regions: isolated && bare && self.may_skip(),
                ..self.around
            };
            self.list(|p| p.region(spec, &[]).map(drop))?;
            self.expect(b')')?;
        }
        if self.peek() == b'{' {
            let from_props = spec.props.clone();
            self.attr_dict(spec)?;
            from_props
                .into_iter()
                .enumerate()
                .for_each(|(slot, value)| spec.props[slot] = value.or(spec.props[slot]));
        }
        self.expect(b':')?;
        let (pos, mut inputs) = (self.pos(), TypeList::new());
        self.final_signature(&mut inputs, &mut spec.results)?;
        if inputs.len() != operands.len() {
            return Err(self.error_at(
                pos,
                format_args!("there are {} operands but {} types", operands.len(), inputs.len()),
            ));
        }
        self.resolve_all(&operands, &inputs, spec)
    }

    fn names_symbol(&self, props: Option<Attr>) -> bool {
        props
            .and_then(|props| self.ctx.as_dict(props))
            .is_some_and(|props| self.ctx.find_entry(props, "sym_name").is_some())
    }
}

impl crate::Context {
    /// Says why a file may not hold an op that has no definition, if it may not.
    ///
    /// # Errors
    /// The reason.
    pub fn admit_unregistered(&self, info: &OpInfo, allow_unregistered: bool) -> Result<(), String> {
        let (name, dialect) = (info.name(), info.dialect_name());
        // A name with no dot belongs to no dialect, even if it is that of one.
        match self.dialect(dialect).filter(|_| name.contains('.')) {
            _ if name.is_empty() => Err("an op's name cannot be empty".into()),
            Some(known) if known.partial && allow_unregistered => Ok(()),
            Some(known) if known.partial => Err(format!(
                "what was loaded of the dialect '{dialect}' has no op '{name}'; load its definition too, or let it \
                 pass through with --allow-unregistered-dialect"
            )),
            Some(known) if !known.allows_unknown_ops => {
                Err(format!("the dialect '{dialect}' has no op '{name}'"))
            }
            None if !allow_unregistered => Err(format!(
                "the dialect of '{name}' is not registered; --allow-unregistered-dialect lets such ops pass through"
            )),
            _ => Ok(()),
        }
    }
}
