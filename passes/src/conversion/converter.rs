//! What a conversion pattern works with.

use std::ops::{Deref, DerefMut};

use isopass_ir::def::Traits;
use isopass_ir::{
    Attr, Block, Body, Ident, InsertPoint, MatchResult, NoMatch, Op, OpSpec, Region, Rewriter, SymbolTable,
    Type, UNREALIZED_CAST, Value,
};
use isopass_runtime::OuterSymbols;
use smallvec::SmallVec;

use super::TypeConverter;
use super::casts::Casts;

/// A short list of values.
pub type Values = SmallVec<[Value; 4]>;

/// A [`Rewriter`], to which it derefs, that also knows the converted form of each value.
pub struct Converter<'a> {
    rewriter: Rewriter<'a>,
    types: &'a TypeConverter,
    casts: &'a mut Casts,
    outer_symbols: Option<&'a OuterSymbols>,
}

/// Types and values.
impl<'a> Converter<'a> {
    #[inline]
    pub(super) fn before(
        body: &'a mut Body,
        op: Op,
        types: &'a TypeConverter,
        casts: &'a mut Casts,
        outer_symbols: Option<&'a OuterSymbols>,
    ) -> Self {
        Self { rewriter: Rewriter::before(body, op), types, casts, outer_symbols }
    }

    /// The conversion's type converter.
    #[inline]
    pub fn types(&self) -> &'a TypeConverter {
        self.types
    }

    /// The symbols beside the function, if the pass [asked for them](isopass_runtime::PassDef::reading_outer_symbols).
    pub fn outer_symbols(&self) -> Option<&'a OuterSymbols> {
        self.outer_symbols
    }

    /// A property or attribute of the symbol that `user` means by this name. One outside the function is seen as it
    /// was before the pass, and only if the pass [asked for that](isopass_runtime::PassDef::reading_outer_symbols).
    pub fn symbol_attr(&mut self, user: Op, symbol: Ident, name: &str) -> Option<Attr> {
        let body: &Body = &self.rewriter;
        let is_table = |&op: &Op| op != user && body.has_traits(op, Traits::SYMBOL_TABLE);
        let Some(table) = body.ancestors(user).find(is_table) else {
            return body.ctx().find_entry(&self.outer_symbols?.get(symbol)?.attrs, name);
        };
        let table = self.casts.tables.entry(table).or_insert_with(|| SymbolTable::new(body, table));
        body.attr(table.get(symbol).filter(|&op| body.has_op(op))?, name)
    }

    /// The one type that a type becomes.
    ///
    /// # Errors
    /// If it cannot be converted, or becomes several.
    #[inline]
    pub fn converted_type(&self, ty: Type) -> Result<Type, NoMatch> {
        self.types.convert_one(self.ctx(), ty).ok_or_else(|| self.unconvertible(ty))
    }

    /// The one value that a value has become, or will become.
    ///
    /// # Errors
    /// As [`Self::converted_type`].
    #[inline]
    pub fn converted(&mut self, value: Value) -> Result<Value, NoMatch> {
        let ty = self.converted_type(self.ty(value))?;
        Ok(if ty == self.ty(value) {
            value
        } else {
            self.casts.as_types(&mut self.rewriter, value, &[ty])[0]
        })
    }

    /// What several values have become, one after another. Each may have become any number of others.
    ///
    /// # Errors
    /// If the type of one cannot be converted.
    pub fn converted_all(&mut self, values: &[Value]) -> Result<Values, NoMatch> {
        let mut all = Values::new();
        for &value in values {
            let old = self.ty(value);
            match self.types.convert(self.ctx(), old).ok_or_else(|| self.unconvertible(old))? {
                &[new] if new == old => all.push(value),
                new => all.extend(self.casts.as_types(&mut self.rewriter, value, new)),
            }
        }
        Ok(all)
    }

    /// [`Self::converted_all`] of an op's operands.
    ///
    /// # Errors
    /// As that.
    #[inline]
    pub fn converted_operands(&mut self, op: Op) -> Result<Values, NoMatch> {
        self.converted_all(&self.operands(op).to_vec())
    }

    /// The attribute of the constant that a value is, also if that constant has been converted. It may then be
    /// of the new type.
    pub fn constant_behind(&self, value: Value) -> Option<Attr> {
        let cast = self.defined_by(value, UNREALIZED_CAST).filter(|&cast| self.operands(cast).len() == 1);
        self.constant(cast.map_or(value, |cast| self.operand(cast, 0)))
    }

    #[cold]
    fn unconvertible(&self, ty: Type) -> NoMatch {
        format!("the type '{}' cannot be converted", self.ctx().type_to_string(ty)).into()
    }
}

/// Replacing.
impl Converter<'_> {
    /// Replaces an op with values that may have the converted types. If their number is not that of its results,
    /// each result takes as many as its type becomes.
    ///
    /// # Panics
    /// If the values do not add up.
    #[track_caller]
    pub fn replace_converted(&mut self, op: Op, mut values: &[Value]) {
        if self.result_types(op).eq(values.iter().map(|&value| self.ty(value))) {
            return self.replace_op(op, values);
        }
        let results = self.results(op);
        let is_one_each = results.len() == values.len()
            && self
                .result_types(op)
                .all(|ty| self.types.convert(self.ctx(), ty).is_none_or(|new| new.len() == 1));
        self.note_replaced(op, values);
        for old in results {
            let count = if is_one_each {
                1
            } else {
                self.types.convert(self.ctx(), self.ty(old)).map_or(1, <[_]>::len)
            };
            let (new, rest) = values.split_at_checked(count).expect("a result lacks its replacement");
            self.casts.replace(&mut self.rewriter, old, new, InsertPoint::Before(op));
            values = rest;
        }
        assert!(values.is_empty(), "there are more values than the results become");
        self.erase_op(op);
    }

    /// [Redefines](Body::redefine) an op, and converts its operands and results in place. This is the quickest way
    /// to turn one op into another.
    ///
    /// # Errors
    /// If one of their types does not become exactly one type. Nothing has changed then.
    pub fn redefine_converted(&mut self, op: Op, spec: &OpSpec) -> MatchResult {
        let mut changes_types = false;
        for ty in self.operand_types(op).chain(self.result_types(op)) {
            changes_types |= self.converted_type(ty)? != ty;
        }
        if changes_types {
            for number in 0..self.operands(op).len() {
                let operand = self.converted(self.operand(op, number))?;
                self.set_operand(op, number, operand);
            }
            for result in self.results(op) {
                self.retype(result, InsertPoint::After(op))?;
            }
        }
        self.redefine(op, spec);
        Ok(())
    }

    fn retype(&mut self, value: Value, point: InsertPoint) -> MatchResult {
        let ty = self.converted_type(self.ty(value))?;
        if ty != self.ty(value) {
            self.casts.retype(&mut self.rewriter, value, ty, point);
        }
        Ok(())
    }

    /// Gives the uses of one value to its converted form. A cast, if one is needed, is built at the converter's place.
    pub fn replace_value(&mut self, old: Value, new: &[Value]) {
        let point = self.point();
        self.casts.replace(&mut self.rewriter, old, new, point);
    }

    /// Gives a block arguments of the converted types. Branches to it that stay unconverted are mended at the end.
    ///
    /// # Errors
    /// If a type cannot be converted. Nothing has changed then.
    pub fn convert_block(&mut self, block: Block) -> MatchResult {
        if self.arg_types(block).all(|ty| self.types.is_legal(self.ctx(), ty)) {
            return Ok(());
        }
        let (old_arguments, types) = (self.args(block).to_vec(), self.types);
        let convert = |&old: &Value| {
            types.convert(self.ctx(), self.ty(old)).ok_or_else(|| self.unconvertible(self.ty(old)))
        };
        let new_types: Vec<&[Type]> = old_arguments.iter().map(convert).collect::<Result<_, _>>()?;
        self.casts.converted_blocks.push(block);
        if new_types.iter().all(|new| new.len() == 1) {
            return old_arguments
                .iter()
                .rev()
                .try_for_each(|&old| self.retype(old, InsertPoint::Start(block)));
        }
        let mut replacements = Vec::with_capacity(old_arguments.len());
        for (&old, new_types) in old_arguments.iter().zip(new_types) {
            let loc = self.value_loc(old);
            replacements.push(new_types.iter().map(|&ty| self.add_arg(block, ty, loc)).collect::<Values>());
        }
        // Each cast goes to the start, so the last argument's is made first.
        for (&old, new) in old_arguments.iter().zip(replacements).rev() {
            self.casts.replace(&mut self.rewriter, old, &new, InsertPoint::Start(block));
        }
        self.drop_args(block, |number| number < old_arguments.len());
        Ok(())
    }

    /// [`Self::convert_block`] for each block of a region.
    ///
    /// # Errors
    /// If a type cannot be converted. Nothing has changed then.
    pub fn convert_region(&mut self, region: Region) -> MatchResult {
        let blocks: Vec<Block> = self.blocks(region).collect();
        let mut types = blocks.iter().flat_map(|&block| self.arg_types(block));
        if let Some(ty) = types.find(|&ty| self.types.convert(self.ctx(), ty).is_none()) {
            return Err(self.unconvertible(ty));
        }
        drop(types);
        blocks.into_iter().try_for_each(|block| self.convert_block(block))
    }
}

impl<'a> Deref for Converter<'a> {
    type Target = Rewriter<'a>;

    #[inline(always)]
    fn deref(&self) -> &Rewriter<'a> {
        &self.rewriter
    }
}

impl<'a> DerefMut for Converter<'a> {
    #[inline(always)]
    fn deref_mut(&mut self) -> &mut Rewriter<'a> {
        &mut self.rewriter
    }
}
