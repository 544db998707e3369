//! Passes over what a job will read later.

use super::braces::Brace;
use super::{Argument, OpParser, Surroundings};
use crate::definition::{OpInfo, Traits};
use crate::limits::MAX_BODY_ENTITIES;
use crate::text::ParseResult;
use crate::text::parse::values::Cursor;
use crate::text::parse::values::lexer::{WORD_START, is};
use crate::{Block, Body, Diagnostic, Loc, Op, OpSpec, Region};

/// An isolated op that is still to be read.
pub(super) struct Waiting<'s> {
    pub(super) stub: Op,
    pub(super) unread: Unread<'s>,
}

pub(super) enum Unread<'s> {
    Function(Function<'s>),
    Regions(Box<Hollow<'s>>),
}

/// All that follows the name of a function. With many small ones, the signatures are a large share of the work.
pub(super) struct Function<'s> {
    pub(super) info: &'s OpInfo,
    /// That of its name, and the one that it ends up with.
    pub(super) loc: Loc,
    pub(super) final_loc: Loc,
    pub(super) start: Cursor,
    /// Just past the closing brace.
    pub(super) end: usize,
    pub(super) depth: usize,
    size: usize,
}

/// An op that has been read but for its regions.
pub(super) struct Hollow<'s> {
    pub(super) body: Body,
    /// Each with its number.
    pub(super) regions: Vec<(usize, Skipped<'s>)>,
}

pub(super) struct Skipped<'s> {
    /// The empty region that the op's parser got in its place.
    placeholder: Region,
    pub(super) arguments: Vec<Argument>,
    pub(super) start: Cursor,
    /// Just past the closing brace.
    pub(super) end: usize,
    size: usize,
    pub(super) depth: usize,
    pub(super) around: Surroundings<'s>,
}

impl Waiting<'_> {
    /// A guess at the number of its ops.
    pub(super) fn size(&self) -> usize {
        match &self.unread {
            Unread::Function(function) => function.size,
            Unread::Regions(hollow) => hollow.regions.iter().map(|(_, region)| region.size).sum(),
        }
    }
}

impl<'s> OpParser<'s> {
    /// Whether an isolated op can be left to a job. A use that came early may be defined in its regions.
    pub(super) fn may_skip(&self) -> bool {
        self.braces.is_some() && !self.values.awaits_definitions()
    }

    /// Skips the rest of a function whose body opens on this line. Otherwise it takes nothing.
    #[inline(never)]
    pub(super) fn skip_function(&mut self, block: Block, info: &'s OpInfo, loc: Loc) -> ParseResult<bool> {
        let has_usual_syntax = info.def.as_ref().is_some_and(|def| def.syntax.is_some());
        let (start, fits) = (self.cursor, has_usual_syntax && info.traits().contains(Traits::ISOLATED));
        let braces =
            self.braces.filter(|_| fits && self.may_skip() && self.misleading_line != Some(start.line));
        let Some(closing) =
            braces.and_then(|it| it.closing_of_line(start.offset, start.line, &mut self.passed_pairs))
        else {
            return Ok(false);
        };
        let size = self.skip_past(closing);
        let final_loc = self.trailing_loc()?.unwrap_or(loc);
        // Otherwise the braces were those of attributes in the signature.
        let next = self.peek();
        let op_has_ended = matches!(next, 0 | b'}' | b'%' | b'"' | b'^' | b'#' | b'!')
            || (is(WORD_START, next) && !self.at_keyword("attributes"))
            || self.text[self.cursor.offset..].starts_with(b"{-#");
        if !op_has_ended {
            (self.cursor, self.misleading_line) = (start, Some(start.line));
            return Ok(false);
        }
        self.check_room(0)?;
        let (stub, end, depth) = (self.body.create_stub(info.id()), closing.offset + 1, self.depth);
        self.body.append_quietly(block, stub);
        let function = Function { info, loc, final_loc, start, end, depth, size };
        self.waiting.push(Waiting { stub, unread: Unread::Function(function) });
        Ok(true)
    }

    pub(super) fn skip_region(&mut self, placeholder: Region, arguments: &[Argument]) -> ParseResult<()> {
        let (start, braces) = (self.cursor, self.braces.filter(|_| self.peek() == b'{'));
        let closing = braces.and_then(|braces| braces.closing(self.text, start.offset, start.line));
        let closing = closing.ok_or_else(|| self.expected("a region"))?;
        let (size, end, arguments) = (self.skip_past(closing), closing.offset + 1, arguments.to_vec());
        let (depth, around) = (self.depth, Surroundings { skips_regions: false, ..self.around });
        self.skipped.push(Skipped { placeholder, arguments, start, end, size, depth, around });
        Ok(())
    }

    /// Gives a guess at the number of ops on the way.
    fn skip_past(&mut self, closing: Brace) -> usize {
        let (start, end) = (self.cursor, closing.offset + 1);
        let (lines, bytes) = (closing.line.wrapping_sub(start.line) as usize, closing.offset - start.offset);
        self.expose_names();
        let newline = memchr::memrchr(b'\n', if lines == 0 { &[] } else { &self.text[..end] });
        self.cursor =
            Cursor { line: closing.line, line_start: newline.map_or(start.line_start, |at| at + 1), ..start };
        self.advance_to(end);
        lines.clamp(bytes / 256, bytes / 16).min(MAX_BODY_ENTITIES)
    }

    /// Makes the body of an op whose regions were skipped, and the op that will stand for it.
    pub(super) fn create_waiting(&mut self, spec: &mut OpSpec) -> ParseResult<Op> {
        if !(spec.operands.is_empty() && spec.results.is_empty() && spec.successors.is_empty()) {
            return Err(Diagnostic::error(spec.loc, "the op cannot have a body of its own"));
        }
        let placeholders = std::mem::take(&mut spec.regions);
        // A format may name the regions in any order, but the generic form, which may have very many, does not.
        let number = |place: usize, region| {
            (placeholders.get(place) == Some(&region))
                .then_some(place)
                .or_else(|| placeholders.iter().position(|&other| other == region))
        };
        let skipped = self.skipped.drain(..).enumerate();
        let regions = skipped.filter_map(|(place, it)| Some((number(place, it.placeholder)?, it))).collect();
        let hollow = Hollow { body: Body::new(self.parser.ctx, spec, placeholders.len()), regions };
        let stub = self.body.create_stub(spec.name);
        self.waiting.push(Waiting { stub, unread: Unread::Regions(Box::new(hollow)) });
        Ok(stub)
    }
}
