//! The state of one task, and the words that all LLVM IR is made of.

use std::fmt::Display;

use hashbrown::{HashMap, HashSet};
use isopass_ir::{Attr, Body, Context, Diagnostic, Ident, Loc, Op, Severity, Stretch, Type};
use isopass_runtime::{Failure, Task};

use super::metadata::Locations;
use super::module::Module;
use super::ops::ControlFlow;
use super::piece::Piece;
use super::values::Values;

/// Writes one piece. After an error it goes on, and [`finish`](Self::finish) reports the first.
pub(super) struct Writer<'a> {
    pub(super) module: &'a Module<'a>,
    pub(super) ctx: &'a Context,
    pub(super) body: &'a Body,
    /// The op that is being written, at which errors are reported.
    pub(super) op: Op,
    /// Where the node that is being written was first needed. Errors then go there.
    pub(super) node_user: Option<Loc>,
    pub(super) piece: Piece,
    pub(super) values: Values<'a>,
    pub(super) locations: Locations,
    /// The text of each struct that has been written.
    pub(super) struct_texts: HashMap<Type, Vec<u8>>,
    /// Indices into the piece's shared nodes.
    pub(super) node_indices: HashMap<Attr, u32>,
    pub(super) declared_intrinsics: HashSet<Vec<u8>>,
    /// The blocks of a large function, which are left to further tasks.
    pub(super) unwritten: Option<(ControlFlow, Vec<Stretch>)>,
    warnings: Vec<Diagnostic>,
    error: Option<Diagnostic>,
}

impl<'a> Writer<'a> {
    pub(super) fn new(module: &'a Module<'a>, body: &'a Body, op: Op) -> Self {
        Self {
            module,
            ctx: body.ctx(),
            body,
            op,
            node_user: None,
            piece: Piece::default(),
            values: Values::default(),
            locations: Locations::default(),
            struct_texts: HashMap::new(),
            node_indices: HashMap::new(),
            declared_intrinsics: HashSet::new(),
            unwritten: None,
            warnings: Vec::new(),
            error: None,
        }
    }

    pub(super) fn finish(mut self, task: &mut Task<'_>) -> Result<Piece, Failure> {
        self.define_locations();
        self.warnings.into_iter().for_each(|warning| task.emit(warning));
        self.error.map_or(Ok(self.piece), |error| Err(error.into()))
    }

    pub(super) fn loc(&self) -> Loc {
        self.node_user.unwrap_or_else(|| self.body.loc(self.op))
    }

    #[cold]
    pub(super) fn fail(&mut self, problem: impl Display) {
        let subject = match self.node_user {
            Some(_) => "metadata that is used here".into(),
            None => format!("'{}' op", self.body.op_name(self.op)),
        };
        let error =
            Diagnostic::error(self.loc(), format_args!("{subject} cannot be written as LLVM IR: {problem}"));
        self.error.get_or_insert(error);
    }

    pub(super) fn has_failed(&self) -> bool {
        self.error.is_some()
    }

    /// Says that a hint is left out. A task says so once in a row.
    #[cold]
    pub(super) fn warn(&mut self, message: &str) {
        if self.warnings.last().is_none_or(|last| last.message() != message) {
            self.warnings.push(Diagnostic::new(Severity::Warning, self.loc(), message));
        }
    }

    #[inline(always)]
    pub(super) fn put(&mut self, words: impl Words) {
        words.write(self);
    }

    #[inline(always)]
    pub(super) fn put_if(&mut self, condition: bool, words: impl Words) {
        if condition {
            words.write(self);
        }
    }

    /// Writes items with commas between them.
    pub(super) fn list<T>(
        &mut self,
        items: impl IntoIterator<Item = T>,
        mut write: impl FnMut(&mut Self, T),
    ) {
        for (index, item) in items.into_iter().enumerate() {
            self.put_if(index > 0, ", ");
            write(self, item);
        }
    }

    /// Gives what `write` writes, and leaves it out of the piece. It must not refer to metadata.
    pub(super) fn aside(&mut self, write: impl FnOnce(&mut Self)) -> Vec<u8> {
        let start = self.piece.text.len();
        write(self);
        let text = self.piece.text[start..].to_vec();
        self.piece.text.truncate(start);
        text
    }
}

/// Whatever has a spelling in LLVM IR. A tuple is its parts in a row, and `None` is nothing.
pub(super) trait Words {
    fn write(self, w: &mut Writer<'_>);
}

impl Words for &[u8] {
    #[inline(always)]
    fn write(self, w: &mut Writer<'_>) {
        w.piece.text.extend_from_slice(self);
    }
}

impl Words for &str {
    #[inline(always)]
    fn write(self, w: &mut Writer<'_>) {
        w.put(self.as_bytes());
    }
}

impl Words for bool {
    fn write(self, w: &mut Writer<'_>) {
        w.put(if self { "true" } else { "false" });
    }
}

impl<T: Words> Words for Option<T> {
    #[inline(always)]
    fn write(self, w: &mut Writer<'_>) {
        if let Some(words) = self {
            words.write(w);
        }
    }
}

macro_rules! numbers {
    ($($ty:ty),*) => {$(
        impl Words for $ty {
            #[inline]
            fn write(self, w: &mut Writer<'_>) {
                w.put(itoa::Buffer::new().format(self));
            }
        }
    )*};
}

numbers!(u32, u64, usize, i64);

macro_rules! tuples {
    ($(($($ty:ident $index:tt),*))*) => {$(
        impl<$($ty: Words),*> Words for ($($ty,)*) {
            #[inline(always)]
            fn write(self, w: &mut Writer<'_>) {
                $(self.$index.write(w);)*
            }
        }
    )*};
}

tuples! {
    (A 0, B 1)
    (A 0, B 1, C 2)
    (A 0, B 1, C 2, D 3)
    (A 0, B 1, C 2, D 3, E 4)
    (A 0, B 1, C 2, D 3, E 4, F 5)
    (A 0, B 1, C 2, D 3, E 4, F 5, G 6)
}

/// Bytes as a string literal.
pub(super) struct Quoted<'t>(pub &'t [u8]);

impl Words for Quoted<'_> {
    fn write(self, w: &mut Writer<'_>) {
        const HEX: &[u8; 16] = b"0123456789ABCDEF";
        let text = &mut w.piece.text;
        text.push(b'"');
        for &byte in self.0 {
            if matches!(byte, b' '..=b'~') && byte != b'"' && byte != b'\\' {
                text.push(byte);
            } else {
                text.extend([b'\\', HEX[usize::from(byte >> 4)], HEX[usize::from(byte & 15)]]);
            }
        }
        text.push(b'"');
    }
}

/// A string of the IR is a string literal.
impl Words for Ident {
    fn write(self, w: &mut Writer<'_>) {
        let ctx = w.ctx;
        w.put(Quoted(ctx.bytes(self)));
    }
}

/// A name behind its sigil, in quotes if it needs them.
#[derive(Clone, Copy)]
pub(super) struct Name(pub &'static str, pub Ident);

/// The name of a function or a global.
pub(super) fn symbol(name: Ident) -> Name {
    Name("@", name)
}

impl Words for Name {
    fn write(self, w: &mut Writer<'_>) {
        let ctx = w.ctx;
        let name = ctx.bytes(self.1);
        let is_plain = |byte: &u8| byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'.' | b'-');
        if name.first().is_some_and(|first| !first.is_ascii_digit()) && name.iter().all(is_plain) {
            w.put((self.0, name));
        } else if name.is_empty() || name.contains(&0) {
            w.fail("a name is empty or holds a zero byte");
        } else {
            w.put((self.0, Quoted(name)));
        }
    }
}
