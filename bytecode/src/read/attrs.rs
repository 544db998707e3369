//! The builtin attributes and locations.

use isopass_ir::num::{Float, Int};
use isopass_ir::{
    Attr, AttrKind, DenseArray, DenseElements, FilePosition, Ident, Loc, LocKind, NamedAttr, Type,
};
use smallvec::SmallVec;

use super::cursor::Outcome;
use super::values::{Decoded, Decoder};
use crate::format::{attr_code as code, element_width};

/// Large elements are copied in pieces of this size, so that a mapped file can let go of each.
const PIECE: usize = 1 << 20;

impl Decoder<'_, '_> {
    /// Reads the entry that has this index.
    pub(super) fn builtin_attr(&mut self, index: usize) -> Outcome<Decoded> {
        let kind = match self.cursor.number()? {
            code::ARRAY => AttrKind::Array(self.list(Self::attr)?),
            code::DICTIONARY => return self.dictionary().map(Decoded::Attr),
            code::STRING => AttrKind::String { value: self.string()?, ty: None },
            code::TYPED_STRING => AttrKind::String {
                value: self.string()?,
                ty: Some(self.ty()?).filter(|&ty| ty != Type::NONE),
            },
            code::FLAT_SYMBOL => AttrKind::SymbolRef { root: self.string_attr()?, nested: SmallVec::new() },
            code::NESTED_SYMBOL => {
                AttrKind::SymbolRef { root: self.string_attr()?, nested: self.list(Self::flat_symbol)? }
            }
            code::TYPE => AttrKind::Type(self.ty()?),
            code::UNIT => AttrKind::Unit,
            code::INTEGER => {
                let ty = self.ty()?;
                let width =
                    self.ctx.storage_width(ty).ok_or_else(|| self.fault("expected an integer type"))?;
                AttrKind::Int { ty, value: self.int(width)? }
            }
            code::FLOAT => {
                let ty = self.ty()?;
                let format = self.ctx.float_format(ty).ok_or_else(|| self.fault("expected a float type"))?;
                let bits = self.int(format.width())?.to_u128().unwrap_or_default();
                AttrKind::Float { ty, value: Float::from_bits(format, bits) }
            }
            code::DENSE_RESOURCE => {
                AttrKind::DenseResource { ty: self.shaped_type()?, name: self.blob_key()? }
            }
            code::DENSE_ARRAY => AttrKind::DenseArray(self.dense_array()?),
            code::DENSE_NUMBERS => AttrKind::Dense(self.dense_numbers()?),
            code::DENSE_STRINGS => AttrKind::Dense(self.dense_strings()?),
            code::SPARSE => self.sparse()?,
            code::DISTINCT => {
                let referenced = self.attr()?;
                return Ok(Decoded::Attr(self.values.fragments.distinct(index as u64, referenced)));
            }
            other => return self.location(other).map(Decoded::Loc),
        };
        Ok(Decoded::Attr(self.ctx.intern_attr(kind)))
    }

    fn dictionary(&mut self) -> Outcome<Attr> {
        let entries: SmallVec<[NamedAttr; 8]> = self.list(|this| Ok((this.string_attr()?, this.attr()?)))?;
        let dictionary = self.ctx.dict_attr(&entries);
        let has_all = self.ctx.as_dict(dictionary).is_some_and(|kept| kept.len() == entries.len());
        if !has_all || entries.iter().any(|entry| entry.0 == Ident::EMPTY) {
            return Err(self.fault("a name in a dictionary is empty or comes twice"));
        }
        Ok(dictionary)
    }

    fn flat_symbol(&mut self) -> Outcome<Ident> {
        let attr = self.attr()?;
        self.ctx.as_flat_symbol(attr).ok_or_else(|| self.fault("expected a symbol reference with one name"))
    }

    /// One byte, one word, or a list of words from the lowest up.
    fn int(&mut self, width: u32) -> Outcome<Int> {
        Ok(match width {
            ..=8 => Int::from_u64(width, self.cursor.byte()?.into()),
            9..=64 => Int::from_u64(width, self.cursor.signed()?.cast_unsigned()),
            _ => {
                let words: Vec<[u8; 8]> = self.list(|this| Ok(this.cursor.signed()?.to_le_bytes()))?;
                Int::from_le_bytes(width, words.as_flattened())
            }
        })
    }
}

/// Elements.
impl Decoder<'_, '_> {
    fn shaped_type(&mut self) -> Outcome<Type> {
        let ty = self.ty()?;
        self.ctx
            .element_type(ty)
            .map(|_| ty)
            .ok_or_else(|| self.fault("expected a vector, tensor or memref type"))
    }

    /// A type and the number of its elements, which is `u64::MAX` if it does not fit.
    fn static_type(&mut self) -> Outcome<(Type, u64)> {
        let ty = self.shaped_type()?;
        match self.ctx.shape(ty) {
            Some(shape) if shape.iter().all(|&size| size >= 0) => {
                Ok((ty, self.ctx.element_count(ty).unwrap_or(u64::MAX)))
            }
            _ => Err(self.fault("elements need a type whose shape is static")),
        }
    }

    fn blob_key(&mut self) -> Outcome<Ident> {
        let key = self.cursor.entry(self.values.handles, "resource")?;
        Ok(self.ctx.ident(key.ok_or_else(|| self.fault("expected a resource of the builtin dialect"))?))
    }

    fn dense_array(&mut self) -> Outcome<DenseArray> {
        let (element, count, bytes) = (self.ty()?, self.cursor.number()?, self.cursor.blob()?);
        let width = self.ctx.int_width(element).or_else(|| Some(self.ctx.float_format(element)?.width()));
        let size = width.filter(|width| *width == 1 || width % 8 == 0).map(|width| width.div_ceil(8));
        let fits = size.and_then(|size| count.checked_mul(size.into())) == Some(bytes.len() as u64);
        let array = DenseArray::from_bytes(self.ctx, element, bytes).filter(|_| fits);
        array.ok_or_else(|| self.fault("the data of a dense array does not fit its type and its length"))
    }

    fn dense_numbers(&mut self) -> Outcome<DenseElements> {
        let ((ty, count), stored) = (self.static_type()?, self.cursor.blob()?);
        let bytes = match (element_width(self.ctx, ty), stored) {
            (Some(0), []) => Some(if count == 0 { Vec::new() } else { vec![0] }),
            (Some(1), _) if stored.len() as u64 == count.div_ceil(8) => {
                Some((0..count as usize).map(|bit| stored[bit / 8] >> (bit % 8)).collect())
            }
            (Some(1), [0 | 0xFF]) => Some(stored.to_vec()),
            (Some(1), _) => None,
            _ => Some(self.copy(stored)),
        };
        let elements = bytes.and_then(|bytes| DenseElements::from_bytes(self.ctx, ty, bytes));
        elements.ok_or_else(|| {
            let (length, ty) = (stored.len(), self.ctx.type_to_string(ty));
            self.fault(format_args!("{length} bytes are neither one element of '{ty}' nor all"))
        })
    }

    fn copy(&self, stored: &[u8]) -> Vec<u8> {
        let mut bytes = Vec::with_capacity(stored.len());
        for piece in stored.chunks(PIECE) {
            bytes.extend_from_slice(piece);
            self.values.progress.inspect(|progress| progress.parsed(piece.len()));
        }
        bytes
    }

    fn dense_strings(&mut self) -> Outcome<DenseElements> {
        let ((ty, count), is_splat) = (self.static_type()?, self.cursor.number()? != 0);
        let count = self.cursor.fit(if is_splat { 1 } else { count })?;
        let strings = (0..count).map(|_| self.string()).collect::<Outcome<_>>()?;
        DenseElements::from_strings(self.ctx, ty, strings)
            .ok_or_else(|| self.fault("the elements are no strings"))
    }

    fn sparse(&mut self) -> Outcome<AttrKind> {
        let (ctx, (ty, _), indices, values) = (self.ctx, self.static_type()?, self.attr()?, self.attr()?);
        let is_sound = || {
            let (shape, indices, values) = (ctx.shape(ty)?, ctx.as_dense(indices)?, ctx.as_dense(values)?);
            let &[count] = ctx.shape(values.ty())? else { return None };
            let has_one_list_each = match *ctx.shape(indices.ty())? {
                [lists] => shape.len() == 1 && lists == count,
                [lists, rank] => shape.len() as i64 == rank && lists == count,
                _ => false,
            };
            let stored = indices.ints(ctx)?;
            let mut pairs =
                stored.iter().cycle().zip(shape.iter().cycle()).take(stored.len().max(shape.len()));
            Some(
                has_one_list_each
                    && ctx.element_type(indices.ty())? == Type::I64
                    && ctx.element_type(values.ty()) == ctx.element_type(ty)
                    && pairs
                        .all(|(index, &size)| index.to_i64().is_some_and(|index| (0..size).contains(&index))),
            )
        };
        match is_sound() {
            Some(true) => Ok(AttrKind::Sparse { ty, indices, values }),
            _ => Err(self.fault("the indices and values of sparse elements do not fit their type")),
        }
    }
}

/// Locations.
impl Decoder<'_, '_> {
    fn location(&mut self, code: u64) -> Outcome<Loc> {
        let kind = match code {
            code::UNKNOWN_LOCATION => LocKind::Unknown,
            code::FILE_POSITION => return self.file_position(),
            code::FILE_RANGE => self.file_range()?,
            code::NAMED_LOCATION => LocKind::Name { name: self.string_attr()?, child: self.loc()? },
            code::CALL_SITE => LocKind::CallSite { callee: self.loc()?, caller: self.loc()? },
            code::FUSED => LocKind::Fused { parts: self.list(Self::loc)?, metadata: None },
            code::FUSED_WITH_METADATA => {
                LocKind::Fused { parts: self.list(Self::loc)?, metadata: Some(self.attr()?) }
            }
            _ => return Err(self.fault(format_args!("{code} is not the code of a builtin attribute"))),
        };
        Ok(self.ctx.intern_loc(kind))
    }

    #[inline(always)]
    pub(super) fn file_position(&mut self) -> Outcome<Loc> {
        Ok(self.ctx.file_loc(self.string_attr()?, self.coordinate()?, self.coordinate()?))
    }

    #[inline(always)]
    fn coordinate(&mut self) -> Outcome<u32> {
        u32::try_from(self.cursor.number()?).map_err(|_| self.fault("a line or a column has over 32 bits"))
    }

    fn file_range(&mut self) -> Outcome<LocKind> {
        let (file, numbers): (_, SmallVec<[u32; 4]>) = (self.string_attr()?, self.list(Self::coordinate)?);
        let [line, column, end_line, end_column] = match numbers[..] {
            [] => [0; 4],
            [line] => [line, 0, line, 0],
            [line, column] => [line, column, line, column],
            [line, column, end_column] => [line, column, line, end_column],
            [line, column, end_line, end_column] => [line, column, end_line, end_column],
            _ => return Err(self.fault("a range in a file has at most four numbers")),
        };
        let start = FilePosition { file, line, column };
        Ok(match (end_line, end_column) == (line, column) {
            true => LocKind::File(start),
            false => LocKind::Range { start, end_line, end_column },
        })
    }
}
