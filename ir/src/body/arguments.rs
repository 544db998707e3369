//! The positional and the keyword arguments of blocks.

use super::error::require;
use super::storage::{COUNT_SHIFT, KEYWORD, KeywordArg, MARK};
use super::{Block, Body, EditError, Value, ValueDef};
use crate::limits::{Exhausted, RESULT_CAPACITY};
use crate::{Ident, Loc, Type};

/// Positional arguments.
impl Body {
    /// The block's arguments.
    #[inline(always)]
    #[track_caller]
    pub fn args(&self, block: Block) -> &[Value] {
        &self.block_data(block).args
    }

    /// The types of the block's arguments.
    #[inline]
    #[track_caller]
    pub fn arg_types(&self, block: Block) -> impl ExactSizeIterator<Item = Type> + Clone {
        self.args(block).iter().map(|&value| self.ty(value))
    }

    /// One argument.
    pub fn arg(&self, block: Block, index: usize) -> Result<Value, EditError> {
        require(self.has_block(block), EditError::Stale)?;
        self.args(block).get(index).copied().ok_or(EditError::OutOfRange)
    }

    /// Appends an argument.
    #[inline]
    #[track_caller]
    pub fn add_arg(&mut self, block: Block, ty: Type, loc: Loc) -> Value {
        let number = self.args(block).len();
        if number >= RESULT_CAPACITY {
            Exhausted::List.raise();
        }
        let value = self.new_value(ty, block.0, MARK | (number as u32) << COUNT_SHIFT, true);
        let data = self.block_data_mut(block);
        data.args.push(value);
        data.arg_locs.push(loc);
        self.count_edit();
        value
    }

    /// Appends several arguments, and gives them.
    #[track_caller]
    pub fn add_args(&mut self, block: Block, types: &[Type], loc: Loc) -> &[Value] {
        let first = self.args(block).len();
        types.iter().for_each(|&ty| _ = self.add_arg(block, ty, loc));
        &self.args(block)[first..]
    }

    /// Erases the arguments whose numbers are `chosen`, which must be unused.
    pub fn erase_args(&mut self, block: Block, chosen: impl Fn(usize) -> bool) -> Result<(), EditError> {
        require(self.has_block(block), EditError::Stale)?;
        let used =
            self.args(block).iter().enumerate().any(|(index, &value)| chosen(index) && self.is_used(value));
        require(!used, EditError::ValueInUse)?;
        let data = self.block_data_mut(block);
        let (args, locs) = (std::mem::take(&mut data.args), std::mem::take(&mut data.arg_locs));
        for (index, (value, loc)) in args.into_iter().zip(locs).enumerate() {
            if chosen(index) {
                self.free_value(value);
                self.count_edit();
                continue;
            }
            let data = &mut self.blocks[block.index()];
            self.values[value.index()].tag =
                u32::from(value.generation()) | MARK | (data.args.len() as u32) << COUNT_SHIFT;
            data.args.push(value);
            data.arg_locs.push(loc);
        }
        Ok(())
    }

    /// Changes where a value came from. For a result, that is its op's location.
    #[track_caller]
    pub fn set_value_loc(&mut self, value: Value, loc: Loc) {
        if self.value_loc(value) == loc {
            return;
        }
        match self.value_def(value) {
            ValueDef::Result(op, _) => return self.set_loc(op, loc),
            ValueDef::Argument(block, number) => self.block_data_mut(block).arg_locs[number] = loc,
            ValueDef::Keyword(block) => {
                let args = self.keyword_args.get_mut(&block).into_iter().flatten();
                args.filter(|arg| arg.value == value).for_each(|arg| arg.loc = loc);
            }
        }
        self.count_edit();
    }
}

/// Keyword arguments: a second set of a block's arguments, named and not numbered. Branches do not pass them.
///
/// MLIR has no such arguments, so each prints as an op at the start of its block. mlir-opt takes that op for a value
/// from nowhere, and our parser makes it an argument again:
///
/// ```text
/// %width = "builtin.unrealized_conversion_cast"() {isopass.keyword_argument = "width"} : () -> i32
/// ```
impl Body {
    /// The block's keyword arguments, in the order in which they were added.
    #[inline]
    #[track_caller]
    pub fn keyword_args(&self, block: Block) -> impl ExactSizeIterator<Item = (Ident, Value)> {
        self.keyword_list(block).iter().map(|arg| (arg.name, arg.value))
    }

    /// The keyword argument of this name.
    pub fn keyword_arg(&self, block: Block, name: &str) -> Result<Value, EditError> {
        require(self.has_block(block), EditError::Stale)?;
        let found = self.keyword_args(block).find(|arg| self.ctx.bytes(arg.0) == name.as_bytes());
        found.map(|arg| arg.1).ok_or(EditError::UnknownKeyword)
    }

    /// Adds a keyword argument, unless the block has one of this name.
    pub fn add_keyword_arg(
        &mut self,
        block: Block,
        name: &str,
        ty: Type,
        loc: Loc,
    ) -> Result<Value, EditError> {
        match self.keyword_arg(block, name) {
            Ok(_) => Err(EditError::RepeatedKeyword),
            Err(EditError::UnknownKeyword) => Ok(self.push_keyword_arg(block, self.ctx.ident(name), ty, loc)),
            Err(other) => Err(other),
        }
    }

    /// Erases an unused keyword argument.
    pub fn erase_keyword_arg(&mut self, block: Block, name: &str) -> Result<(), EditError> {
        let value = self.keyword_arg(block, name)?;
        require(!self.is_used(value), EditError::ValueInUse)?;
        self.keyword_args.entry(block).or_default().retain(|arg| arg.value != value);
        self.free_value(value);
        self.count_edit();
        Ok(())
    }

    pub(crate) fn push_keyword_arg(&mut self, block: Block, name: Ident, ty: Type, loc: Loc) -> Value {
        let value = self.new_value(ty, block.0, MARK | KEYWORD << COUNT_SHIFT, true);
        self.keyword_args.entry(block).or_default().push(KeywordArg { name, value, loc });
        self.count_edit();
        value
    }

    #[inline]
    #[track_caller]
    pub(super) fn keyword_list(&self, block: Block) -> &[KeywordArg] {
        self.block_data(block);
        if self.keyword_args.is_empty() {
            &[]
        } else {
            self.keyword_args.get(&block).map_or(&[], Vec::as_slice)
        }
    }

    /// The block's positional arguments, then its keyword arguments.
    #[inline]
    pub(crate) fn all_args(&self, block: Block) -> impl Iterator<Item = Value> {
        self.args(block).iter().copied().chain(self.keyword_args(block).map(|arg| arg.1))
    }
}
