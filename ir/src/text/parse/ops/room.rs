//! The limits on what one isolated op may hold.

use super::OpParser;
use crate::definition::Traits;
use crate::limits::{BODY_CAPACITY, MAX_BLOCKS, MAX_BODY_ENTITIES};
use crate::text::ParseResult;
use crate::{Body, Diagnostic, OpSpec};

const LIMITS: [(usize, &str); 4] = [
    (MAX_BODY_ENTITIES, "ops"),
    (MAX_BODY_ENTITIES, "values"),
    (MAX_BLOCKS, "blocks"),
    (MAX_BODY_ENTITIES, "regions"),
];

/// An op's parser may add a few things between two checks.
const HIGHEST_CEILING: usize = BODY_CAPACITY - 128;

/// Through an alias, a short line can give an op any number of results. More than this count towards the file's size.
const FEW_VALUES: usize = 16;
const BYTES_OF_VALUE: usize = 16;

/// How far each arena may grow, in the order of [`LIMITS`].
#[derive(Clone, Copy)]
pub(super) struct Room([usize; 4]);

impl Room {
    /// For an isolated op whose contents are about to be added to `body`.
    pub(super) fn in_body(body: &Body) -> Self {
        Self(LIMITS.map(|limit| limit.0)).raised_by(slots(body))
    }

    fn raised_by(self, more: [usize; 4]) -> Self {
        Self(std::array::from_fn(|arena| (self.0[arena] + more[arena]).min(HIGHEST_CEILING)))
    }
}

impl OpParser<'_> {
    /// Fails if the body is past a limit, or would be with this many more values.
    #[inline(always)]
    pub(super) fn check_room(&self, values: usize) -> ParseResult<()> {
        let mut used = slots(&self.body);
        used[1] += values;
        let room = &self.room.0;
        if used[0] > room[0] || used[1] > room[1] || used[2] > room[2] || used[3] > room[3] {
            return Err(self.no_room(used));
        }
        if values > FEW_VALUES { self.count_stored(values * BYTES_OF_VALUE, self.pos()) } else { Ok(()) }
    }

    /// Whether the op would have a body of its own. An unregistered one says so with a `sym_name`.
    pub(super) fn is_isolated(&self, spec: &OpSpec) -> bool {
        let (ctx, info) = (self.ctx, self.ctx.op_info(spec.name));
        if info.is_registered() {
            return info.traits().contains(Traits::ISOLATED);
        }
        spec.prop(0).and_then(|props| ctx.find_entry(ctx.as_dict(props)?, "sym_name")).is_some()
    }

    /// Reads a region of an isolated op into this body. It has the room that it would have in a job.
    pub(super) fn with_fresh_room(
        &mut self,
        read: impl FnOnce(&mut Self) -> ParseResult<()>,
    ) -> ParseResult<()> {
        let (outer, before) = (self.room, slots(&self.body));
        self.room = Room::in_body(&self.body);
        read(self)?;
        let after = slots(&self.body);
        self.room = outer.raised_by(std::array::from_fn(|arena| after[arena] - before[arena]));
        Ok(())
    }

    #[cold]
    fn no_room(&self, used: [usize; 4]) -> Diagnostic {
        let arena = used.iter().zip(&self.room.0).take_while(|(used, room)| used <= room).count();
        let (limit, what) = LIMITS[arena];
        if self.room.0[arena] == HIGHEST_CEILING {
            return self.error(format_args!(
                "the text cannot be read in parts, perhaps for an error further on, and has more than the limit of \
                 {HIGHEST_CEILING} {what} for reading it whole"
            ));
        }
        self.error(format_args!("one isolated op holds more than the limit of {limit} {what}"))
    }
}

#[inline(always)]
fn slots(body: &Body) -> [usize; 4] {
    [body.op_slots(), body.value_slots(), body.block_slots(), body.region_slots()]
}
