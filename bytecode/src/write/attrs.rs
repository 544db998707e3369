//! The builtin attributes and locations.

use isopass_ir::num::Int;
use isopass_ir::text::Blob;
use isopass_ir::{Attr, AttrKind, DenseElements, FilePosition, Loc, LocKind, TypeKind};

use super::bytes::Put;
use super::tables::{BUILTIN, Encoder, Written};
use crate::format::{attr_code as code, element_width};

/// Elements of more bytes than this go from the context to the output.
const LARGEST_COPIED: usize = 4096;

impl Encoder<'_, '_> {
    /// Writes nothing if the attribute has no encoding.
    pub(super) fn attr_entry(&mut self, attr: Attr) -> Option<Written> {
        let ctx = self.ctx;
        match ctx.attr_kind(attr) {
            AttrKind::Unit => self.out.number(code::UNIT),
            AttrKind::Int { ty, value } => {
                self.out.number(code::INTEGER);
                self.ty(*ty);
                self.int(value);
            }
            AttrKind::Float { ty, value } => {
                self.out.number(code::FLOAT);
                self.ty(*ty);
                self.int(&Int::from_u128(value.format().width(), value.bits()));
            }
            AttrKind::String { value, ty } => {
                self.out.number(if ty.is_some() { code::TYPED_STRING } else { code::STRING });
                self.string(*value);
                ty.iter().for_each(|&ty| self.ty(ty));
            }
            AttrKind::Type(ty) => {
                self.out.number(code::TYPE);
                self.ty(*ty);
            }
            AttrKind::Array(elements) => {
                self.out.number(code::ARRAY);
                self.list(elements, Self::attr);
            }
            AttrKind::Dictionary(entries) => {
                self.out.number(code::DICTIONARY);
                self.list(entries, |this, (name, value)| {
                    this.string_attr(name);
                    this.attr(value);
                });
            }
            AttrKind::SymbolRef { root, nested } => {
                self.out.number(if nested.is_empty() { code::FLAT_SYMBOL } else { code::NESTED_SYMBOL });
                self.string_attr(*root);
                if !nested.is_empty() {
                    self.list(nested, |this, name| this.attr(ctx.symbol_attr(name)));
                }
            }
            AttrKind::DenseArray(array) => {
                let (element, bytes) = (array.element_type(), array.bytes());
                let width = ctx.int_width(element).or_else(|| Some(ctx.float_format(element)?.width()))?;
                let count = bytes.len().checked_div(width.div_ceil(8) as usize)?;
                self.out.number(code::DENSE_ARRAY);
                self.ty(element);
                self.out.index(count);
                self.bytes(bytes);
            }
            AttrKind::Dense(elements) => self.dense(attr, elements)?,
            AttrKind::Sparse { ty, indices, values } => {
                self.out.number(code::SPARSE);
                self.ty(*ty);
                self.attr(*indices);
                self.attr(*values);
            }
            AttrKind::DenseResource { ty, name } => {
                self.out.number(code::DENSE_RESOURCE);
                self.ty(*ty);
                self.out.index(self.tables.blobs.index(*name));
            }
            AttrKind::Distinct { referenced, .. } => {
                self.out.number(code::DISTINCT);
                self.attr(*referenced);
            }
            AttrKind::Structured(value) => return self.structured_attr(value),
            _ => return None,
        }
        Some(Written::Encoded(BUILTIN))
    }

    fn bytes(&mut self, bytes: &[u8]) {
        self.out.index(bytes.len());
        self.out.extend_from_slice(bytes);
    }

    /// One byte, one word, or a list of words from the lowest up.
    fn int(&mut self, value: &Int) {
        let word = value.to_u64().unwrap_or_default();
        match value.width() {
            ..=8 => self.out.push(word as u8),
            9..=64 => self.out.signed(word.cast_signed()),
            _ => {
                let (words, mut bytes) = (value.active_bits().div_ceil(64).max(1), Vec::new());
                value.zext_or_trunc(words * 64).write_le_bytes(&mut bytes);
                self.list(bytes.as_chunks().0, |this, word| this.out.signed(i64::from_le_bytes(word)));
            }
        }
    }

    fn dense(&mut self, attr: Attr, elements: &DenseElements) -> Option<()> {
        let (ctx, ty) = (self.ctx, elements.ty());
        if let Some(strings) = elements.strings() {
            self.out.number(code::DENSE_STRINGS);
            self.ty(ty);
            self.out.number(elements.is_splat().into());
            strings.iter().for_each(|&text| self.string(text));
            return Some(());
        }
        // An `i0` takes a byte here and none in MLIR.
        let part = match *ctx.type_kind(ctx.element_type(ty)?) {
            TypeKind::Complex(part) => ctx.int_width(part),
            _ => element_width(ctx, ty),
        };
        let bytes = elements.bytes().filter(|_| part != Some(0) && ctx.element_count(ty).is_some())?;
        self.out.number(code::DENSE_NUMBERS);
        self.ty(ty);
        match element_width(ctx, ty) {
            Some(1) if elements.is_splat() => self.bytes(&[bytes[0].wrapping_neg()]),
            Some(1) => {
                let pack = |bits: &[u8]| bits.iter().rev().fold(0, |byte, bit| byte << 1 | bit);
                self.bytes(&bytes.chunks(8).map(pack).collect::<Vec<u8>>());
            }
            _ if bytes.len() <= LARGEST_COPIED => self.bytes(bytes),
            _ => {
                self.out.index(bytes.len());
                self.tail = Some(Blob::of_elements(ctx, attr));
            }
        }
        Some(())
    }

    pub(super) fn location(&mut self, loc: Loc) -> Written {
        match &*self.ctx.loc_kind(loc) {
            &LocKind::File(FilePosition { file, line, column }) => {
                let file = self.tables.attr_index(super::tables::string_attr(self.ctx, file));
                file_position(self.out, file, line, column);
            }
            &LocKind::Range { start: FilePosition { file, line, column }, end_line, end_column } => {
                self.out.number(code::FILE_RANGE);
                self.string_attr(file);
                let (short, long) = ([line, column, end_column], [line, column, end_line, end_column]);
                self.list(if line == end_line { &short } else { &long }, |this, it| {
                    this.out.number(it.into())
                });
            }
            LocKind::Name { name, child } => {
                self.out.number(code::NAMED_LOCATION);
                self.string_attr(*name);
                self.loc(*child);
            }
            LocKind::CallSite { callee, caller } => {
                self.out.number(code::CALL_SITE);
                self.loc(*callee);
                self.loc(*caller);
            }
            LocKind::Fused { parts, metadata } => {
                self.out.number(if metadata.is_some() { code::FUSED_WITH_METADATA } else { code::FUSED });
                self.list(parts, Self::loc);
                metadata.iter().for_each(|&metadata| self.attr(metadata));
            }
            _ => self.out.number(code::UNKNOWN_LOCATION),
        }
        Written::Encoded(BUILTIN)
    }
}

/// Writes a `file:line:col`, given the index of the file's name among the attributes.
#[inline]
pub(super) fn file_position(out: &mut Vec<u8>, file: usize, line: u32, column: u32) {
    out.number(code::FILE_POSITION);
    out.index(file);
    out.number(line.into());
    out.number(column.into());
}
