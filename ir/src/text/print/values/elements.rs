//! Dense arrays, and dense and sparse elements.

use super::Writer;
use super::bulk::PIECE;
use crate::builtin::{ElementLayout, Scalar, Stored};
use crate::num::Int;
use crate::text::Blob;
use crate::{Attr, DenseArray, DenseElements, Shape, Signedness};

/// Unless an option says otherwise, more numbers than this are written in hex.
const MOST_DECIMAL_ELEMENTS: u64 = 100;
const ELIDED: &str = "dense_resource<__elided__>";

impl Writer<'_> {
    pub(super) fn dense_array(&mut self, array: &DenseArray) {
        self.text("array<");
        self.ty(array.element);
        if let Some(scalar) = Scalar::of(self.ctx, array.element).filter(|_| !array.bytes.is_empty()) {
            self.text(": ");
            self.commas(array.bytes.chunks(scalar.size()), |writer, bytes| writer.scalar(scalar, bytes));
        }
        self.text(">");
    }

    pub(super) fn dense(&mut self, attr: Attr, elements: &DenseElements) {
        if self.exceeds(elements, self.options.elide_elements_above) {
            return self.text(ELIDED);
        }
        self.text("dense<");
        self.elements(elements, Some(attr));
        self.text(">");
    }

    pub(super) fn sparse(&mut self, indices: Attr, values_attr: Attr) {
        let [indices, values] =
            [indices, values_attr].map(|part| self.ctx.as_dense(part).expect("a sparse part is dense"));
        if [indices, values].into_iter().any(|part| self.exceeds(part, self.options.elide_elements_above)) {
            return self.text(ELIDED);
        }
        self.text("sparse<");
        if self.ctx.element_count(indices.ty()) != Some(0) {
            match (indices.is_splat() && !values.is_splat())
                .then(|| indices.ints(self.ctx)?.first()?.to_i64())
                .flatten()
            {
                // One number would read back as one index, too few for the values.
                Some(same) => {
                    let shape = self.ctx.shape(indices.ty()).unwrap_or_default();
                    let count = shape.iter().product::<i64>() as usize;
                    let all = std::iter::repeat_n(same, count);
                    self.nested_lists(shape, all, |writer, index| writer.integer(index));
                }
                None => self.elements(indices, None),
            }
            self.text(", ");
            self.elements(values, Some(values_attr));
        }
        self.text(">");
    }

    /// Whether more elements are stored than an option allows.
    fn exceeds(&mut self, elements: &DenseElements, limit: Option<u64>) -> bool {
        if elements.is_splat() {
            return false;
        }
        self.options_consulted += 1;
        limit.is_some_and(|limit| self.ctx.element_count(elements.ty()).is_some_and(|count| count > limit))
    }

    /// They may be written in hex if `attr`, which holds them, is given.
    fn elements(&mut self, elements: &DenseElements, attr: Option<Attr>) {
        if self.mentions.is_some() {
            return;
        }
        let ctx = self.ctx;
        let shape = if elements.is_splat() { &[] } else { ctx.shape(elements.ty()).unwrap_or_default() };
        let bytes = match &elements.stored {
            Stored::Numbers(bytes) => bytes,
            Stored::Strings(strings) => {
                return self
                    .nested_lists(shape, strings.iter(), |writer, string| writer.string(ctx.bytes(*string)));
            }
        };
        let layout = ElementLayout::of(ctx, elements.ty()).expect("stored numbers have a layout");
        if let Some(attr) = attr
            && self.exceeds(elements, self.options.hex_elements_above.or(Some(MOST_DECIMAL_ELEMENTS)))
        {
            return self.hex_elements(attr, layout, bytes);
        }
        self.nested_lists(shape, bytes.chunks(layout.size()), |writer, element| {
            if !layout.complex {
                return writer.scalar(layout.scalar, element);
            }
            let (real, imaginary) = element.split_at(layout.scalar.size());
            writer.text("(");
            writer.scalar(layout.scalar, real);
            writer.text(",");
            writer.scalar(layout.scalar, imaginary);
            writer.text(")");
        });
    }

    fn hex_elements(&mut self, attr: Attr, layout: ElementLayout, bytes: &[u8]) {
        self.text("\"0x");
        if layout.packs_bits() {
            let pack = |bits: &[u8]| bits.iter().rev().fold(0, |byte, bit| byte << 1 | bit);
            self.hex(&bytes.chunks(8).map(pack).collect::<Vec<u8>>());
        } else if bytes.len() < PIECE {
            self.hex(bytes);
        } else {
            self.bulk_hex(Blob::of_elements(self.ctx, attr));
        }
        self.text("\"");
    }

    /// Writes items in row-major order, with brackets for each dimension.
    fn nested_lists<T>(
        &mut self,
        shape: &[i64],
        items: impl Iterator<Item = T>,
        write: impl Fn(&mut Self, T),
    ) {
        let mut index = Shape::from_elem(0, shape.len());
        // How many lists the previous item ended, and so the next one starts.
        let mut ended = shape.len();
        self.commas(items, |writer, item| {
            writer.out.extend(std::iter::repeat_n(b'[', ended));
            write(writer, item);
            ended = 0;
            for (position, &size) in index.iter_mut().zip(shape).rev() {
                *position += 1;
                if *position < size {
                    break;
                }
                *position = 0;
                ended += 1;
            }
            writer.out.extend(std::iter::repeat_n(b']', ended));
        });
    }

    fn scalar(&mut self, scalar: Scalar, bytes: &[u8]) {
        match scalar {
            Scalar::Int { width: 1, .. } => self.text(if bytes[0] == 0 { "false" } else { "true" }),
            Scalar::Int { width, signedness } => {
                Int::from_le_bytes(width, bytes)
                    .write_decimal(signedness != Signedness::Unsigned, &mut self.out);
            }
            Scalar::Float(format) => drop(Scalar::load_float(format, bytes).write(&mut self.out)),
        }
    }
}
