//! Locations.

use smallvec::SmallVec;

use super::Writer;
use super::mentions::Item;
use crate::{FilePosition, Loc, LocKind};

enum Piece {
    Text(&'static str),
    Inner(Loc),
}

/// What is still to be written, last first.
type Pending = SmallVec<[Piece; 8]>;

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
            self.bare_loc(loc);
        }
    }

    /// Inlining makes chains of any length, so this does not recurse.
    fn bare_loc(&mut self, loc: Loc) {
        let mut pending = Pending::new();
        self.start_loc(loc, &mut pending);
        while let Some(piece) = pending.pop() {
            match piece {
                Piece::Text(text) => self.text(text),
                Piece::Inner(loc) if self.note_or_write_alias(Item::Loc(loc)) => {}
                Piece::Inner(loc) => self.start_loc(loc, &mut pending),
            }
        }
    }

    /// Writes a location up to the first one inside it, and adds the rest to `pending`.
    fn start_loc(&mut self, loc: Loc, pending: &mut Pending) {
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
                    pending.extend([Piece::Text(")"), Piece::Inner(child)]);
                }
            }
            LocKind::CallSite { callee, caller } => {
                let fits_one_line = matches!(*ctx.loc_kind(callee), LocKind::Name { .. })
                    && matches!(*ctx.loc_kind(caller), LocKind::File(_));
                self.unless_pretty("callsite(");
                let at = if pretty && !fits_one_line { "\n at " } else { " at " };
                let close = if pretty { "" } else { ")" };
                pending.extend([
                    Piece::Text(close),
                    Piece::Inner(caller),
                    Piece::Text(at),
                    Piece::Inner(callee),
                ]);
            }
            LocKind::Fused { ref parts, metadata } => {
                self.unless_pretty("fused");
                if let Some(metadata) = metadata {
                    self.text("<");
                    self.attr(metadata);
                    self.text(">");
                }
                self.text("[");
                pending.push(Piece::Text("]"));
                for (index, &part) in parts.iter().enumerate().rev() {
                    pending.push(Piece::Inner(part));
                    pending.extend((index > 0).then_some(Piece::Text(", ")));
                }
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
