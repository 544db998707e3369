//! The sizes and alignments of types.

use std::cell::RefCell;

use hashbrown::HashMap;
use isopass_ir::limits::with_stack;
use isopass_ir::{Attr, Context, Type, TypeKind};
use smallvec::SmallVec;

use super::{LayoutSpec, pairs};
use crate::llvm::{ArrayType, PointerType, PpcFp128Type, StructType};

/// Answers how builtin and llvm types lie in memory. Sizes and alignments are in bytes, unless the name says bits.
///
/// Each answer is `None` for a type with no fixed size, such as `void`, an opaque struct or a scalable vector.
/// What the spec does not say is as in MLIR: pointers and `index` have 64 bits, and `i64` needs only 4 bytes of
/// alignment. It remembers its answers, so each thread makes its own.
pub struct DataLayout<'c> {
    ctx: &'c Context,
    entries: &'c [Attr],
    known: RefCell<HashMap<Type, Option<Measures>>>,
}

#[derive(Clone, Copy)]
struct Measures {
    bits: u64,
    alignment: u64,
    preferred_alignment: u64,
}

impl Measures {
    fn bytes(self) -> u64 {
        self.bits.div_ceil(8)
    }

    fn stride(self) -> Option<u64> {
        self.bytes().checked_next_multiple_of(self.alignment)
    }
}

/// The numbers of an entry such as `dense<[32, 64]> : vector<2xi64>`.
pub(super) fn numbers_of(ctx: &Context, value: Attr) -> Option<SmallVec<[u64; 4]>> {
    let dense = ctx.as_dense(value).filter(|dense| ctx.element_type(dense.ty()) == Some(Type::I64))?;
    let count = ctx.element_count(dense.ty()).filter(|&count| count <= 4)?;
    dense.ints(ctx)?.iter().cycle().take(count as usize).map(|number| number.to_u64()).collect()
}

/// What most targets have, and the default layout does not: each integer is aligned to its size.
pub(crate) fn natural_spec(ctx: &Context) -> Option<Attr> {
    const SPEC: &str = "#dlti.dl_spec<i8 = dense<8> : vector<2xi64>, i16 = dense<16> : vector<2xi64>, \
        i32 = dense<32> : vector<2xi64>, i64 = dense<64> : vector<2xi64>, i128 = dense<128> : vector<2xi64>>";
    ctx.parse_attr(SPEC).ok()
}

impl<'c> DataLayout<'c> {
    /// The layout that a `#dlti.dl_spec` describes, or else the default one.
    pub fn new(ctx: &'c Context, spec: Option<Attr>) -> Self {
        let entries = spec.and_then(|spec| LayoutSpec::of(ctx, spec)).map_or(&[][..], LayoutSpec::entries);
        Self { ctx, entries, known: RefCell::default() }
    }

    /// How many bits hold the value.
    pub fn size_in_bits(&self, ty: Type) -> Option<u64> {
        self.measures(ty).map(|it| it.bits)
    }

    /// How many bytes a store writes.
    pub fn size(&self, ty: Type) -> Option<u64> {
        self.measures(ty).map(Measures::bytes)
    }

    /// The distance between two elements of an array.
    pub fn stride(&self, ty: Type) -> Option<u64> {
        self.measures(ty)?.stride()
    }

    /// The alignment that the ABI asks for.
    pub fn alignment(&self, ty: Type) -> Option<u64> {
        self.measures(ty).map(|it| it.alignment)
    }

    /// The alignment that the target likes best.
    pub fn preferred_alignment(&self, ty: Type) -> Option<u64> {
        self.measures(ty).map(|it| it.preferred_alignment)
    }

    /// Where each field of a struct starts.
    pub fn field_offsets(&self, ty: Type) -> Option<Vec<u64>> {
        let mut offsets = Vec::new();
        self.place_fields(StructType::of(self.ctx, ty)?, |offset| offsets.push(offset)).map(|_| offsets)
    }

    /// The bits of `index`.
    pub fn index_width(&self) -> u32 {
        let width = self.type_entry(Type::INDEX).and_then(|value| self.ctx.as_i64(value));
        width
            .and_then(|width| u32::try_from(width).ok())
            .filter(|&width| (1..1 << 16).contains(&width))
            .unwrap_or(64)
    }

    /// Whether the most significant byte comes first.
    pub fn is_big_endian(&self) -> bool {
        let order = self.setting("dlti.endianness").and_then(|value| self.ctx.as_string(value));
        order.is_some_and(|order| self.ctx.bytes(order) == b"big")
    }

    /// The alignment that the stack has anyway, if the spec says.
    pub fn stack_alignment(&self) -> Option<u64> {
        let bits = self.ctx.as_int(self.setting("dlti.stack_alignment")?)?.to_u64()?;
        Some(bits / 8).filter(|&bytes| bytes > 0)
    }

    /// The value of an entry such as `dlti.alloca_memory_space`.
    pub fn setting(&self, name: &str) -> Option<Attr> {
        let is_named =
            |key| self.ctx.as_string(key).is_some_and(|key| self.ctx.bytes(key) == name.as_bytes());
        pairs(self.ctx, self.entries).find(|&(key, _)| is_named(key)).map(|(_, value)| value)
    }

    fn type_entries(&self) -> impl Iterator<Item = (Type, Attr)> {
        pairs(self.ctx, self.entries).filter_map(|(key, value)| Some((self.ctx.as_type(key)?, value)))
    }

    fn type_entry(&self, ty: Type) -> Option<Attr> {
        self.type_entries().find(|&(key, _)| key == ty).map(|(_, value)| value)
    }

    /// The needed and the preferred alignment in an entry's numbers, which are in bits.
    fn alignments_in(numbers: &[u64]) -> Option<(u64, u64)> {
        let bytes = |bits: &u64| (bits / 8).max(1);
        Some((bytes(numbers.first()?), bytes(numbers.get(1).or(numbers.first())?)))
    }

    fn alignments_of(&self, entry: Option<Attr>) -> Option<(u64, u64)> {
        Self::alignments_in(&numbers_of(self.ctx, entry?)?)
    }

    fn measures(&self, ty: Type) -> Option<Measures> {
        // While a type is measured it has no size, so neither has a struct that holds itself.
        match self.known.borrow_mut().entry(ty) {
            hashbrown::hash_map::Entry::Occupied(known) => return *known.get(),
            hashbrown::hash_map::Entry::Vacant(new) => _ = new.insert(None),
        }
        let measures = with_stack(|| self.measure(ty));
        self.known.borrow_mut().insert(ty, measures);
        measures
    }

    fn measure(&self, ty: Type) -> Option<Measures> {
        let ctx = self.ctx;
        let natural = |bits: u64| bits.div_ceil(8).checked_next_power_of_two().map(|bytes| (bytes, bytes));
        let (bits, (alignment, preferred_alignment)) = match *ctx.type_kind(ty) {
            TypeKind::Integer { width, .. } => (width.into(), self.integer_alignments(width)),
            TypeKind::Index => (self.index_width().into(), self.integer_alignments(self.index_width())),
            TypeKind::Float(format) => {
                let bits = format.width().into();
                (bits, self.alignments_of(self.type_entry(ty)).or_else(|| natural(bits))?)
            }
            TypeKind::Complex(part) => {
                let part = self.measures(part)?;
                let second_starts =
                    part.bits.checked_next_multiple_of(part.preferred_alignment.checked_mul(8)?)?;
                (second_starts.checked_add(part.bits)?, (part.alignment, part.preferred_alignment))
            }
            TypeKind::Vector { ref shape, ref scalable, element } if !scalable.contains(&true) => {
                let innermost = shape.last().map_or(1, |&len| len.cast_unsigned());
                let rows = ctx.element_count(ty)?.checked_div(innermost)?;
                let lanes = rows.checked_mul(innermost.checked_next_power_of_two()?)?;
                let bits = lanes.checked_mul(self.size(element)?)?.checked_mul(8)?;
                (bits, natural(bits)?)
            }
            _ if PointerType::is(ctx, ty) => self.measure_pointer(ty).unwrap_or((64, (8, 8))),
            _ if PpcFp128Type::is(ctx, ty) => (128, (16, 16)),
            _ if let Some(array) = ArrayType::of(ctx, ty) => {
                let element = self.measures(array.element())?;
                let bits = element.stride()?.checked_mul(array.len())?.checked_mul(8)?;
                (bits, (element.alignment, element.preferred_alignment))
            }
            _ => self.measure_struct(StructType::of(ctx, ty)?)?,
        };
        Some(Measures { bits, alignment, preferred_alignment })
    }

    /// Those of the narrowest entry that is wide enough, or else of the widest.
    fn integer_alignments(&self, width: u32) -> (u64, u64) {
        let entries = self.type_entries().filter_map(|(ty, value)| Some((self.ctx.int_width(ty)?, value)));
        let nearest = entries.min_by_key(|&(other, _)| (other < width, other.abs_diff(width)));
        let natural = u64::from(width.div_ceil(8)).next_power_of_two();
        self.alignments_of(nearest.map(|(_, value)| value))
            .unwrap_or((if width < 64 { natural } else { 4 }, natural))
    }

    /// An address space with no entry is like the default one.
    fn measure_pointer(&self, ty: Type) -> Option<(u64, (u64, u64))> {
        let entry = self.type_entry(ty).or_else(|| self.type_entry(PointerType::get(self.ctx, 0)))?;
        let numbers = numbers_of(self.ctx, entry)?;
        let (&bits, alignments) = numbers.split_first()?;
        Some((bits, Self::alignments_in(alignments)?))
    }

    fn measure_struct(&self, record: StructType<'_>) -> Option<(u64, (u64, u64))> {
        let (end, alignment) = self.place_fields(record, |_| {})?;
        let bits = end.checked_next_multiple_of(alignment)?.checked_mul(8)?;
        let entry =
            self.type_entries().find(|&(key, _)| StructType::is(self.ctx, key)).map(|(_, value)| value);
        let (least, preferred) = self.alignments_of(entry).unwrap_or((1, 1));
        Some((bits, (if record.packed() { 1 } else { alignment.max(least) }, alignment.max(preferred))))
    }

    /// Reports each field's offset. It gives the end of the last field, and the greatest alignment of any.
    fn place_fields(&self, record: StructType<'_>, mut report: impl FnMut(u64)) -> Option<(u64, u64)> {
        record.body()?.iter().try_fold((0_u64, 1), |(end, greatest), &field| {
            let field = self.measures(field)?;
            let alignment = if record.packed() { 1 } else { field.alignment };
            let offset = end.checked_next_multiple_of(alignment)?;
            report(offset);
            Some((offset.checked_add(field.stride()?)?, alignment.max(greatest)))
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The size and the alignment of a type under a spec with these entries.
    fn measured(entries: &str, ty: &str) -> Option<(u64, u64)> {
        let ctx = Context::new();
        crate::register_all(&ctx);
        let layout =
            DataLayout::new(&ctx, Some(ctx.parse_attr(&format!("#dlti.dl_spec<{entries}>")).unwrap()));
        let ty = ctx.parse_type(ty).unwrap();
        layout.size(ty).zip(layout.alignment(ty))
    }

    #[test]
    fn aggregates_are_padded_as_the_spec_says() {
        let wide = "i8 = dense<8> : vector<2xi64>, i64 = dense<64> : vector<2xi64>, f80 = dense<128> : vector<2xi64>";
        assert_eq!(measured("", "!llvm.struct<(i8, i64)>"), Some((12, 4)));
        assert_eq!(measured(wide, "!llvm.struct<(i8, i64, i8)>"), Some((24, 8)));
        assert_eq!(measured(wide, "!llvm.struct<packed (i8, i64)>"), Some((9, 1)));
        assert_eq!(measured(wide, "!llvm.array<3 x f80>"), Some((48, 16)));
        assert_eq!(measured(wide, "i128"), Some((16, 8)));
        assert_eq!(measured("", "vector<3xf32>"), Some((16, 16)));
    }

    #[test]
    fn pointers_and_indices_have_the_width_of_the_target() {
        assert_eq!(measured("!llvm.ptr = dense<32> : vector<4xi64>", "!llvm.ptr<1>"), Some((4, 4)));
        assert_eq!(measured("index = 16 : i32", "index"), Some((2, 2)));
    }

    #[test]
    fn some_types_have_no_size() {
        let endless = r#"!llvm.struct<"s", (struct<"s">)>"#;
        for ty in [endless, "!llvm.void", "vector<[2]xi8>", "!llvm.array<18446744073709551615 x i16>"] {
            assert_eq!(measured("", ty), None, "{ty}");
        }
    }
}
