//! Regions, blocks and their arguments.

use std::ops::Range;

use hashbrown::HashMap;

use super::OpParser;
use crate::definition::{Arity, RegionShape, Traits};
use crate::limits::{MAX_RESULTS, with_stack};
use crate::text::{ParseResult, Pos};
use crate::{Block, Body, Loc, OpSpec, Region, Type};

/// An argument of a region's entry block, which the op's own syntax declares.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Argument {
    /// Its type.
    pub ty: Type,
    /// Its location, which is that of its name unless one is given.
    pub loc: Loc,
    pos: Pos,
}

/// The blocks of one region that have been named, each with its first use until it is defined.
#[derive(Default)]
pub(super) struct BlockNames<'s>(HashMap<&'s [u8], (Block, Option<Pos>)>);

impl<'s> BlockNames<'s> {
    /// The block whose name is used at this place of the text. It is made at its first use.
    #[inline]
    pub(super) fn used_at(&mut self, text: &'s [u8], name: Range<usize>, body: &mut Body) -> Block {
        let pos = Pos(name.start);
        self.0.entry(&text[name]).or_insert_with(|| (body.new_block(), Some(pos))).0
    }

    pub(super) fn named(&self, name: &[u8]) -> Option<Block> {
        Some(self.0.get(name)?.0)
    }
}

impl<'s> OpParser<'s> {
    /// Parses `%name`, for an argument of this type. The type may be changed until the region is parsed.
    pub fn argument(&mut self, ty: Type) -> ParseResult<Argument> {
        let loc = self.here();
        Ok(Argument { ty, loc, pos: self.value_name()?.pos })
    }

    /// Parses `%name: type`.
    pub fn typed_argument(&mut self) -> ParseResult<Argument> {
        let argument = self.argument(Type::NONE)?;
        self.expect(b':')?;
        Ok(Argument { ty: self.ty()?, ..argument })
    }

    /// Parses the `loc(...)` behind an argument, if there is one.
    pub fn argument_loc(&mut self, argument: &mut Argument) -> ParseResult<()> {
        argument.loc = self.trailing_loc()?.unwrap_or(argument.loc);
        Ok(())
    }

    /// Parses `^name`.
    pub fn successor(&mut self) -> ParseResult<Block> {
        let (pos, name) = (self.pos(), self.block_name()?);
        self.check_room(0)?;
        Ok(self.blocks.used_at(self.parser.text, pos.0..pos.0 + name.len(), &mut self.body))
    }

    /// Parses `{...}` and adds it to the op's regions. With `arguments` it has an entry block that takes them.
    ///
    /// In custom syntax, an op with an implicit terminator gets that if the text leaves it out, and an op whose
    /// regions are a single block gets one if the braces are empty.
    pub fn region(&mut self, spec: &mut OpSpec, arguments: &[Argument]) -> ParseResult<Region> {
        self.check_room(arguments.len())?;
        let region = self.absent_region(spec);
        if self.around.skips_regions {
            self.skip_region(region, arguments)
        } else if self.is_isolated(spec) {
            self.with_fresh_room(|p| p.fill_region(region, arguments))
        } else {
            self.fill_region(region, arguments)
        }?;
        Ok(region)
    }

    /// Adds a region with no blocks to the op's regions, for one that the text leaves out.
    pub fn absent_region(&mut self, spec: &mut OpSpec) -> Region {
        let region = self.body.new_region();
        spec.regions.push(region);
        region
    }

    pub(super) fn fill_region(&mut self, region: Region, arguments: &[Argument]) -> ParseResult<()> {
        self.enter()?;
        self.expect(b'{')?;
        let (around, scope, outer_blocks) =
            (self.around, self.values.open_scope(), std::mem::take(&mut self.blocks));
        if !arguments.is_empty() || self.peek() != b'}' {
            with_stack(|| self.blocks_of(region, arguments))?;
        }
        self.check_all_blocks_defined()?;
        self.values.close_scope(scope);
        (self.around, self.blocks) = (around, outer_blocks);
        self.leave();
        self.expect(b'}')?;
        self.complete_region(region)
    }

    fn blocks_of(&mut self, region: Region, arguments: &[Argument]) -> ParseResult<()> {
        let mut block = if self.peek() != b'^' {
            self.body.add_block(region)
        } else if arguments.is_empty() {
            self.block_header(region)?
        } else {
            return Err(
                self.error("the op names the arguments of this region, so its entry block has no label")
            );
        };
        arguments.iter().try_for_each(|&argument| {
            let name = self.name_at(argument.pos);
            self.check_unused(name)?;
            self.add_argument(block, argument)
        })?;
        loop {
            match self.peek() {
                b'}' => return Ok(()),
                b'^' => block = self.block_header(region)?,
                _ => self.operation(block)?,
            }
        }
    }

    /// Parses `^name(%a: type, ...):`.
    fn block_header(&mut self, region: Region) -> ParseResult<Block> {
        let (pos, name) = (self.pos(), self.block_name()?);
        self.check_room(0)?;
        let (block, awaited) =
            self.blocks.0.entry(name).or_insert_with(|| (self.body.new_block(), Some(pos)));
        let block = *block;
        if awaited.take().is_none() {
            return Err(
                self.error_at(pos, format_args!("the block '{}' is defined twice", name.escape_ascii()))
            );
        }
        self.body.link_block(block, region, None);
        if self.peek() == b'(' {
            self.delimited(b'(', b')', |p| {
                let mut argument = p.typed_argument()?;
                p.argument_loc(&mut argument)?;
                p.add_argument(block, argument)
            })?;
        }
        self.expect(b':').map(|()| block)
    }

    fn add_argument(&mut self, block: Block, argument: Argument) -> ParseResult<()> {
        if self.body.args(block).len() == MAX_RESULTS {
            return Err(
                self.error(format_args!("a block has more than the limit of {MAX_RESULTS} arguments"))
            );
        }
        self.check_room(1)?;
        let (name, value) = (self.name_at(argument.pos), self.body.add_arg(block, argument.ty, argument.loc));
        self.define(name, value, 1)
    }

    fn block_name(&mut self) -> ParseResult<&'s [u8]> {
        if self.peek() != b'^' {
            return Err(self.expected("a block, such as ^bb1"));
        }
        let (start, end) = (self.cursor.offset, self.suffix_end()?);
        self.advance_to(end);
        Ok(&self.parser.text[start..end])
    }

    pub(super) fn check_all_blocks_defined(&self) -> ParseResult<()> {
        match self.blocks.0.iter().filter_map(|(name, (_, awaited))| Some(((*awaited)?, name))).min() {
            Some((pos, name)) => {
                Err(self.error_at(pos, format_args!("this region has no block '{}'", name.escape_ascii())))
            }
            None => Ok(()),
        }
    }

    /// Adds the block and the terminator that custom syntax may leave out.
    fn complete_region(&mut self, region: Region) -> ParseResult<()> {
        let Some(info) = self.around.custom.filter(|info| info.traits().contains(Traits::SINGLE_BLOCK))
        else {
            return Ok(());
        };
        self.check_room(0)?;
        let block = self.body.blocks(region).next_back().unwrap_or_else(|| self.body.add_block(region));
        let ended = self.body.last_op(block).is_some_and(|op| self.body.has_traits(op, Traits::TERMINATOR));
        if let Some(name) =
            info.layout(self.ctx).and_then(|layout| layout.implicit_terminator).filter(|_| !ended)
        {
            let mut spec = OpSpec::new(name, self.around.loc);
            for slot in self.parser.ctx.op_info(name).regions().iter().filter(|slot| slot.arity == Arity::One)
            {
                let inner = self.absent_region(&mut spec);
                if slot.constraint == RegionShape::OneBlock {
                    self.body.add_block(inner);
                }
            }
            let terminator = self.body.create_unchecked(&spec);
            self.body.append_quietly(block, terminator);
        }
        Ok(())
    }
}
