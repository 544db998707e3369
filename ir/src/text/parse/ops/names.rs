//! The names of values: definitions, uses, and uses that come first.

use std::sync::Arc;

use hashbrown::hash_map::Entry;
use hashbrown::{HashMap, HashSet};
use smallvec::SmallVec;

use super::OpParser;
use crate::UNREALIZED_CAST;
use crate::text::parse::values::lexer::{DIGIT, SUFFIX, is};
use crate::text::{ParseResult, Pos};
use crate::{Diagnostic, Loc, OpSpec, Type, Value};

/// A use such as `%x` or `%x#1`, before its type is known. [`OpParser::resolve`] gives the value.
#[derive(Clone, Copy, Debug)]
pub struct Operand {
    pos: Pos,
    number: u32,
    /// The value, if the name has been defined.
    value: Option<Value>,
}

/// A short list of uses.
pub type OperandList = SmallVec<[Operand; 4]>;

impl Operand {
    /// Where it stands, for errors.
    pub fn pos(&self) -> Pos {
        self.pos
    }
}

/// A name of up to eight bytes is its own key. A longer one gets a number, with the top bit set.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub(super) struct Key(u64);

impl Key {
    /// Fails for a long name, and at the very end of the text.
    #[inline(always)]
    fn of_short(text: &[u8], start: usize, end: usize) -> Option<Self> {
        let word = text[start..].first_chunk().filter(|_| end - start <= 8)?;
        Some(Self(u64::from_le_bytes(*word) & u64::MAX >> (64 - 8 * (end - start))))
    }
}

/// A name where it is defined or used.
#[derive(Clone, Copy, Debug)]
pub(super) struct Name {
    key: Key,
    pub(super) pos: Pos,
}

pub(super) struct ValueNames<'s> {
    /// The first of the values that a name stands for, and their number.
    bound: HashMap<Key, (Value, u32)>,
    long_names: HashMap<&'s [u8], Key>,
    /// The names in `bound`, oldest first.
    stack: Vec<Name>,
    /// Placeholders for what was used before its definition, by result number, with the first use.
    early: HashMap<Key, HashMap<u32, (Value, Pos)>>,
    outer: Option<Arc<OuterNames<'s>>>,
    /// The names that were visible to some region that was skipped, and how much of `stack` is among them.
    exposed: (HashSet<&'s [u8]>, usize),
}

/// The names that the regions around a job define.
pub(super) struct OuterNames<'s> {
    names: HashSet<&'s [u8]>,
    outer: Option<Arc<OuterNames<'s>>>,
}

impl<'s> ValueNames<'s> {
    pub(super) fn new(outer: Option<Arc<OuterNames<'s>>>, size: usize) -> Self {
        let (bound, stack) = (HashMap::with_capacity(size), Vec::with_capacity(size));
        Self {
            bound,
            long_names: HashMap::new(),
            stack,
            early: HashMap::new(),
            outer,
            exposed: Default::default(),
        }
    }

    pub(super) fn into_outer(self) -> Option<Arc<OuterNames<'s>>> {
        let (names, outer) = (self.exposed.0, self.outer);
        if names.is_empty() { outer } else { Some(Arc::new(OuterNames { names, outer })) }
    }

    /// The value that is defined with the text in `start..end` as its name.
    #[inline(always)]
    pub(super) fn named(&self, text: &[u8], start: usize, end: usize) -> Option<Value> {
        let key = match Key::of_short(text, start, end) {
            Some(short) => short,
            None => *self.long_names.get(&text[start..end])?,
        };
        Some(self.bound.get(&key)?.0)
    }

    pub(super) fn awaits_definitions(&self) -> bool {
        !self.early.is_empty()
    }

    pub(super) fn open_scope(&self) -> usize {
        self.stack.len()
    }

    pub(super) fn close_scope(&mut self, start: usize) {
        if start == 0 {
            self.bound.clear();
            self.stack.clear();
        }
        self.stack.drain(start..).for_each(|name| _ = self.bound.remove(&name.key));
        self.exposed.1 = self.exposed.1.min(start);
    }
}

/// Uses of values.
impl<'s> OpParser<'s> {
    /// Whether the next token names a value.
    #[inline]
    pub fn at_operand(&self) -> bool {
        self.peek() == b'%'
    }

    /// Like [`Self::at_operand`], but not for the results of the op on the next line.
    #[inline]
    pub(super) fn at_optional_operand(&self) -> bool {
        let names_results = || {
            let mut rest = self.text[self.cursor.offset..].windows(2);
            let is_in_list = |pair: &&[u8]| {
                is(SUFFIX, pair[0]) || matches!(pair, [b'%' | b',' | b' ', _] | [b':', b'0'..=b'9'])
            };
            rest.find(|pair| !is_in_list(pair)).is_some_and(|pair| pair[0] == b'=')
        };
        self.at_operand() && !(self.cursor.line_start > self.cursor.previous_end && names_results())
    }

    /// Parses `%name` or `%name#number`.
    #[inline]
    pub fn operand(&mut self) -> ParseResult<Operand> {
        let Name { key, pos } = self.value_name()?;
        let number = if self.peek() == b'#' { self.result_number()? } else { 0 };
        let value = match self.values.bound.get(&key) {
            Some(&(first, _)) if number == 0 => Some(first),
            Some(&(first, count)) if number < count => self.body.sibling_result(first, number as usize),
            _ => None,
        };
        Ok(Operand { pos, number, value })
    }

    /// Parses any number of operands between commas.
    #[inline]
    pub fn operands(&mut self) -> ParseResult<OperandList> {
        let mut operands = OperandList::new();
        while if operands.is_empty() { self.at_operand() } else { self.eat(b',') } {
            operands.push(self.operand()?);
        }
        Ok(operands)
    }

    /// Parses `open`, any number of operands between commas, and `close`.
    #[inline]
    pub fn delimited_operands(&mut self, open: u8, close: u8) -> ParseResult<OperandList> {
        self.expect(open)?;
        let operands = self.operands()?;
        self.expect(close).map(|()| operands)
    }

    /// The value that an operand of this type names.
    #[inline]
    pub fn resolve(&mut self, operand: Operand, ty: Type) -> ParseResult<Value> {
        match operand.value {
            Some(value) if self.body.ty(value) == ty => Ok(value),
            _ => self.resolve_slowly(operand, ty),
        }
    }

    /// Appends operands to the op, each with its type.
    #[inline]
    pub fn resolve_all(
        &mut self,
        operands: &[Operand],
        types: &[Type],
        spec: &mut OpSpec,
    ) -> ParseResult<()> {
        if operands.len() != types.len() {
            let (pos, counts) = (operands.first().map(|operand| operand.pos), (operands.len(), types.len()));
            let loc = pos.map_or(spec.loc, |pos| self.loc_at(pos));
            return Err(Diagnostic::error(
                loc,
                format_args!("there are {} operands but {} types", counts.0, counts.1),
            ));
        }
        for (&operand, &ty) in operands.iter().zip(types) {
            spec.operands.push(self.resolve(operand, ty)?);
        }
        Ok(())
    }

    /// Appends operands to the op that all have one type.
    #[inline]
    pub fn resolve_as(&mut self, operands: &[Operand], ty: Type, spec: &mut OpSpec) -> ParseResult<()> {
        for &operand in operands {
            spec.operands.push(self.resolve(operand, ty)?);
        }
        Ok(())
    }

    /// Parses `item`s between commas: at least one.
    #[inline]
    pub fn list(&mut self, mut item: impl FnMut(&mut Self) -> ParseResult<()>) -> ParseResult<()> {
        item(self)?;
        while self.eat(b',') {
            item(self)?;
        }
        Ok(())
    }

    /// Parses `open`, any number of `item`s between commas, and `close`.
    #[inline]
    pub fn delimited(
        &mut self,
        open: u8,
        close: u8,
        item: impl FnMut(&mut Self) -> ParseResult<()>,
    ) -> ParseResult<()> {
        self.expect(open)?;
        if self.peek() != close {
            self.list(item)?;
        }
        self.expect(close)
    }

    #[inline(always)]
    pub(super) fn value_name(&mut self) -> ParseResult<Name> {
        if !self.at_operand() {
            return Err(self.expected("a value, such as %0"));
        }
        let (pos, end) = (self.pos(), self.suffix_end()?);
        let key = self.key(pos.0 + 1, end);
        self.advance_to(end);
        Ok(Name { key, pos })
    }

    #[inline(always)]
    fn key(&mut self, start: usize, end: usize) -> Key {
        Key::of_short(self.text, start, end).unwrap_or_else(|| self.key_slowly(start, end))
    }

    fn key_slowly(&mut self, start: usize, end: usize) -> Key {
        let name = &self.parser.text[start..end];
        if name.len() <= 8 {
            return Key(name.iter().rev().fold(0, |word, &byte| word << 8 | u64::from(byte)));
        }
        let fresh = Key(1 << 63 | self.values.long_names.len() as u64);
        *self.values.long_names.entry(name).or_insert(fresh)
    }

    /// The name that starts at `pos`, with its `%`.
    fn spelling(&self, Pos(start): Pos) -> &'s [u8] {
        &self.parser.text
            [start..self.end_of(if is(DIGIT, self.byte_at(start + 1)) { DIGIT } else { SUFFIX }, start + 1)]
    }

    pub(super) fn name_at(&mut self, pos: Pos) -> Name {
        self.name_between(pos.0, pos.0 + self.spelling(pos).len())
    }

    /// The name whose `%` is at `start`.
    #[inline(always)]
    pub(super) fn name_between(&mut self, start: usize, end: usize) -> Name {
        Name { key: self.key(start + 1, end), pos: Pos(start) }
    }

    fn result_number(&mut self) -> ParseResult<u32> {
        let end = self.suffix_end()?;
        let digits = str::from_utf8(&self.text[self.cursor.offset + 1..end]).ok();
        let number = digits
            .and_then(|digits| digits.parse().ok())
            .ok_or_else(|| self.error("expected a result's number"))?;
        self.advance_to(end);
        Ok(number)
    }

    #[inline(never)]
    fn resolve_slowly(&mut self, Operand { pos, number, value }: Operand, ty: Type) -> ParseResult<Value> {
        let (key, name) = (self.name_at(pos).key, self.spelling(pos).escape_ascii());
        let early = self.values.early.get(&key).and_then(|uses| uses.get(&number)).copied();
        let Some(known) = value.or(early.map(|early| early.0)) else {
            if self.values.bound.contains_key(&key) {
                return Err(self.error_at(pos, format_args!("'{name}' has no result #{number}")));
            }
            self.check_room(1)?;
            let mut spec = OpSpec::new(self.ctx.op_of(UNREALIZED_CAST), Loc::UNKNOWN);
            spec.results.push(ty);
            let placeholder = self.body.create_unchecked(&spec);
            let placeholder = self.body.result(placeholder, 0);
            self.values.early.entry(key).or_default().insert(number, (placeholder, pos));
            return Ok(placeholder);
        };
        if self.body.ty(known) == ty {
            return Ok(known);
        }
        let (wanted, found) = (self.ctx.type_to_string(ty), self.ctx.type_to_string(self.body.ty(known)));
        let error =
            self.error_at(pos, format_args!("'{name}' is used as '{wanted}', but its type is '{found}'"));
        let first = early.map(|early| early.1).or_else(|| self.definition_of(key));
        Err(error.with_note(self.loc_at(first.unwrap_or(pos)), "it got that type here"))
    }

    fn definition_of(&self, key: Key) -> Option<Pos> {
        self.values.stack.iter().find(|name| name.key == key).map(|name| name.pos)
    }
}

/// Definitions of values.
impl OpParser<'_> {
    /// Gives a name to `count` values in a row.
    #[inline(always)]
    pub(super) fn define(&mut self, name: Name, first: Value, count: u32) -> ParseResult<()> {
        match self.values.bound.entry(name.key) {
            Entry::Vacant(entry) => entry.insert((first, count)),
            Entry::Occupied(_) => return Err(self.defined_twice(name)),
        };
        self.values.stack.push(name);
        if self.values.outer.is_some() || self.values.awaits_definitions() {
            return self.settle(name, first, count);
        }
        Ok(())
    }

    /// Fails if an entry block's argument takes a name that is in use.
    pub(super) fn check_unused(&self, name: Name) -> ParseResult<()> {
        match self.values.early.get(&name.key).and_then(|uses| uses.values().map(|early| early.1).min()) {
            Some(used) => Err(self.name_taken(name, used, "it is used here")),
            None => Ok(()),
        }
    }

    #[cold]
    fn defined_twice(&self, name: Name) -> Diagnostic {
        self.name_taken(name, self.definition_of(name.key).unwrap_or(name.pos), "it is defined here")
    }

    fn name_taken(&self, name: Name, other: Pos, note: &str) -> Diagnostic {
        let message = format!("the name '{}' is taken", self.spelling(name.pos).escape_ascii());
        self.error_at(name.pos, message).with_note(self.loc_at(other), note)
    }

    /// Checks a new name against those around the job, and hands it the uses that came before it.
    #[inline(never)]
    fn settle(&mut self, name: Name, first: Value, count: u32) -> ParseResult<()> {
        let mut scopes = std::iter::successors(self.values.outer.as_deref(), |scope| scope.outer.as_deref());
        if scopes.any(|scope| scope.names.contains(self.spelling(name.pos))) {
            return Err(self.defined_twice(name));
        }
        for number in 0..count {
            let Entry::Occupied(mut uses) = self.values.early.entry(name.key) else { break };
            let Some((placeholder, used)) = uses.get_mut().remove(&number) else { continue };
            if uses.get().is_empty() {
                uses.remove();
            }
            let value = self.body.sibling_result(first, number as usize).unwrap_or(first);
            let [wanted, found] = [placeholder, value].map(|value| self.body.ty(value));
            if wanted != found {
                let [wanted, found] = [wanted, found].map(|ty| self.ctx.type_to_string(ty));
                let message = format!("'{}' is defined as '{found}'", self.spelling(name.pos).escape_ascii());
                return Err(self
                    .error_at(name.pos, message)
                    .with_note(self.loc_at(used), format!("it is used as '{wanted}' here")));
            }
            if let Some(op) = self.body.defining_op(placeholder) {
                self.body.replace(op, &[value]).map_err(|error| self.error_at(used, error))?;
            }
        }
        Ok(())
    }

    /// Notes the names that a skipped region can see.
    pub(super) fn expose_names(&mut self) {
        for place in
            std::mem::replace(&mut self.values.exposed.1, self.values.stack.len())..self.values.stack.len()
        {
            let name = self.spelling(self.values.stack[place].pos);
            self.values.exposed.0.insert(name);
        }
    }

    pub(super) fn check_all_values_defined(&self) -> ParseResult<()> {
        match self.values.early.values().flat_map(HashMap::values).map(|early| early.1).min() {
            Some(pos) => {
                Err(self
                    .error_at(pos, format_args!("'{}' is never defined", self.spelling(pos).escape_ascii())))
            }
            None => Ok(()),
        }
    }
}
