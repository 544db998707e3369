//! Locations.

use super::Writer;
use super::mentions::Item;
use crate::limits::with_stack;
use crate::{FilePosition, Loc, LocKind};

impl Writer<'_> {
    /// Writes ` loc(...)` behind an op, if locations are printed. Its alias may be defined behind the top op.
    #[inline]
    pub(crate) fn op_loc(&mut self, loc: Loc) {
        if self.options.debug_info {
            self.trailing_loc(loc, true);
        }
    }

    /// Writes ` loc(...)` behind a block argument, if locations are printed.
    #[inline]
    pub(crate) fn argument_loc(&mut self, loc: Loc) {
        if self.options.debug_info {
            self.trailing_loc(loc, false);
        }
    }

    fn trailing_loc(&mut self, loc: Loc, of_op: bool) {
        if let Some(mentions) = &mut self.mentions {
            return mentions.note(Item::Loc(loc), of_op);
        }
        self.text(" ");
        if of_op && !self.options.pretty_debug_info {
            self.text("loc(");
            self.inner_loc(loc);
            self.text(")");
        } else {
            self.wrapped_loc(loc);
        }
    }

    /// Writes `loc(...)`, with aliases only for the location's parts.
    pub(super) fn wrapped_loc(&mut self, loc: Loc) {
        self.unless_pretty("loc(");
        self.bare_loc(loc);
        self.unless_pretty(")");
    }

    fn inner_loc(&mut self, loc: Loc) {
        if !self.note_or_write_alias(Item::Loc(loc)) {
            with_stack(|| self.bare_loc(loc));
        }
    }

    fn bare_loc(&mut self, loc: Loc) {
        let (ctx, pretty) = (self.ctx, self.options.pretty_debug_info);
        match *ctx.loc_kind(loc) {
            LocKind::Unknown => self.text(if pretty { "[unknown]" } else { "unknown" }),
            LocKind::File(position) => self.file_position(position),
            LocKind::Range { start, end_line, end_column } => {
                self.file_position(start);
                self.text(" to ");
                if end_line != start.line {
                    self.integer(end_line.into());
                }
                self.text(":");
                self.integer(end_column.into());
            }
            LocKind::Name { name, child } => {
                self.string(ctx.bytes(name));
                if child != Loc::UNKNOWN {
                    self.text("(");
                    self.inner_loc(child);
                    self.text(")");
                }
            }
            LocKind::CallSite { callee, caller } => {
                let fits_one_line = matches!(*ctx.loc_kind(callee), LocKind::Name { .. })
                    && matches!(*ctx.loc_kind(caller), LocKind::File(_));
                self.unless_pretty("callsite(");
                self.inner_loc(callee);
                self.text(if pretty && !fits_one_line { "\n at " } else { " at " });
                self.inner_loc(caller);
                self.unless_pretty(")");
            }
            LocKind::Fused { ref parts, metadata } => {
                self.unless_pretty("fused");
                if let Some(metadata) = metadata {
                    self.text("<");
                    self.attr(metadata);
                    self.text(">");
                }
                self.text("[");
                self.commas(parts.iter().copied(), Self::inner_loc);
                self.text("]");
            }
        }
    }

    fn file_position(&mut self, FilePosition { file, line, column }: FilePosition) {
        let file = self.ctx.bytes(file);
        if self.options.pretty_debug_info {
            self.out.extend_from_slice(file)
        } else {
            self.string(file)
        }
        for number in [line, column] {
            self.text(":");
            self.integer(number.into());
        }
    }

    fn unless_pretty(&mut self, text: &str) {
        if !self.options.pretty_debug_info {
            self.text(text);
        }
    }
}
