//! What one task has written, and what it needs from the rest of the module.

use std::io::{self, Write};

use isopass_ir::{Attr, Loc, Type};

/// Text, with holes where the numbers of metadata nodes go.
#[derive(Default)]
pub(super) struct Piece {
    pub(super) text: Vec<u8>,
    /// In the order of the text.
    pub(super) holes: Vec<(usize, Hole)>,
    /// How many nodes it defines for its own use, such as locations.
    pub(super) own_nodes: u32,
    /// The attributes whose nodes it refers to, each with the place that first did.
    pub(super) shared_nodes: Vec<(Attr, Loc)>,
    /// The number of its first own node. The join sets it.
    pub(super) first_number: u32,
    /// The number of each shared node. The join sets them.
    pub(super) shared_numbers: Vec<u32>,
    /// The named structs that it mentions.
    pub(super) structs: Vec<Type>,
    /// The name and the declaration of each intrinsic that it calls.
    pub(super) intrinsics: Vec<(Vec<u8>, Vec<u8>)>,
}

/// A metadata node, by its index among the piece's own or shared nodes.
#[derive(Clone, Copy)]
pub(super) enum Hole {
    Own(u32),
    Shared(u32),
}

impl Piece {
    pub(super) fn write_to(&self, out: &mut impl Write) -> io::Result<()> {
        let (mut written, mut digits) = (0, itoa::Buffer::new());
        for &(offset, hole) in &self.holes {
            let number = match hole {
                Hole::Own(index) => self.first_number + index,
                Hole::Shared(index) => self.shared_numbers[index as usize],
            };
            out.write_all(&self.text[written..offset])?;
            out.write_all(digits.format(number).as_bytes())?;
            written = offset;
        }
        out.write_all(&self.text[written..])
    }
}
