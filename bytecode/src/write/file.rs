//! Puts the sections together. The size of each is known before its first byte, so nothing large is held.

use std::io::{self, BufWriter, Read, Write};

use isopass_ir::limits::with_stack;
use isopass_ir::text::Blob;

use super::bytes::{Put, number_size};
use super::draft::{Batch, Cuts};
use super::resources::Plan;
use super::tables::{BUILTIN, Entries, Tables};
use crate::format::{MAGIC, OWN_PRODUCER, PADDING, section, since};

pub(super) fn write(
    mut tables: Tables<'_>,
    values: &[Entries; 2],
    batches: &[Batch],
    resources: &Plan<'_>,
    out: &mut dyn Write,
) -> io::Result<()> {
    let mut out = Output { out: BufWriter::with_capacity(1 << 16, out), offset: 0 };
    out.bytes(MAGIC)?;
    out.number(tables.version as usize)?;
    out.bytes(format!("{OWN_PRODUCER}{}\0", env!("CARGO_PKG_VERSION")).as_bytes())?;
    // This adds the last strings.
    out.section(section::DIALECTS, &dialects(&mut tables))?;
    out.section(section::STRINGS, &strings(&tables))?;
    out.values(values, batches)?;
    if tables.version >= since::PROPERTIES {
        out.section(section::PROPERTIES, &properties(&tables))?;
    }
    out.ops(batches)?;
    out.resources(resources)?;
    out.out.into_inner().map(drop).map_err(io::IntoInnerError::into_error)
}

fn dialects(tables: &mut Tables<'_>) -> Vec<u8> {
    let (ctx, version, mut bytes) = (tables.ctx, tables.version, Vec::new());
    let string = |bytes: &mut Vec<u8>, index, (since, flag)| {
        if version >= since { bytes.flagged(index, flag) } else { bytes.index(index) }
    };
    let mut names = Vec::new();
    for info in tables.names.items.iter().map(|&name| ctx.op_info(name)) {
        let mut halves = info.spelling().splitn(2, |&byte| byte == b'.').map(|half| ctx.ident(half));
        let (dialect, short) =
            (halves.next().unwrap_or(ctx.ident("")), halves.next().unwrap_or(ctx.ident("")));
        names.push((tables.dialects.index(dialect), tables.strings.index(short), info.is_registered()));
    }
    bytes.index(tables.dialects.len());
    for &dialect in &tables.dialects.items {
        string(&mut bytes, tables.strings.index(dialect), (since::DIALECT_VERSIONS, false));
    }
    if version >= since::COUNTED_OP_NAMES {
        bytes.index(names.len());
    }
    for run in names.chunk_by(|a, b| a.0 == b.0) {
        bytes.index(run[0].0);
        bytes.index(run.len());
        run.iter().for_each(|&(_, short, is_registered)| {
            string(&mut bytes, short, (since::PROPERTIES, is_registered))
        });
    }
    bytes
}

fn strings(tables: &Tables<'_>) -> Vec<u8> {
    let (strings, mut bytes) = (tables.strings.items.iter().map(|&text| tables.ctx.bytes(text)), Vec::new());
    bytes.index(strings.len());
    strings.clone().rev().for_each(|text| bytes.index(text.len() + 1));
    for text in strings {
        bytes.extend_from_slice(text);
        bytes.push(0);
    }
    bytes
}

fn properties(tables: &Tables<'_>) -> Vec<u8> {
    let mut bytes = Vec::new();
    bytes.index(tables.properties.len());
    for entry in &tables.properties.items {
        bytes.index(entry.len());
        bytes.extend_from_slice(entry);
    }
    bytes
}

/// Appends the sizes of entries, in runs of one dialect.
fn add_sizes(bytes: &mut Vec<u8>, entries: &Entries) {
    for run in entries.sizes.chunk_by(|a, b| a.0 == b.0) {
        bytes.index(run[0].0);
        bytes.index(run.len());
        run.iter().for_each(|&(_, size, is_encoded)| bytes.flagged(size, is_encoded));
    }
}

struct Output<'o> {
    out: BufWriter<&'o mut dyn Write>,
    offset: usize,
}

/// The bytes of a body's batch, its place there, and the size of its section with all the bodies in that.
type Placed<'b> = (&'b [u8], &'b Cuts, usize);

impl Output<'_> {
    fn bytes(&mut self, bytes: &[u8]) -> io::Result<()> {
        self.offset += bytes.len();
        self.out.write_all(bytes)
    }

    fn number(&mut self, value: usize) -> io::Result<()> {
        let mut bytes = Vec::new();
        bytes.index(value);
        self.bytes(&bytes)
    }

    fn blob(&mut self, blob: &Blob) -> io::Result<()> {
        blob.stream(&mut |piece| self.bytes(piece))
    }

    fn padding(&mut self, count: usize) -> io::Result<()> {
        self.offset += count;
        io::copy(&mut io::repeat(PADDING).take(count as u64), &mut self.out).map(drop)
    }

    fn start_section(&mut self, id: u8, size: usize) -> io::Result<()> {
        self.bytes(&[id]).and_then(|()| self.number(size))
    }

    fn section(&mut self, id: u8, data: &[u8]) -> io::Result<()> {
        self.start_section(id, data.len()).and_then(|()| self.bytes(data))
    }

    fn values(&mut self, [attrs, types]: &[Entries; 2], batches: &[Batch]) -> io::Result<()> {
        let (positions, mut sizes) =
            (batches.iter().map(|batch| batch.position_count).sum::<usize>(), Vec::new());
        sizes.index(attrs.sizes.len() + positions);
        sizes.index(types.sizes.len());
        add_sizes(&mut sizes, attrs);
        if positions > 0 {
            sizes.index(BUILTIN);
            sizes.index(positions);
            batches.iter().for_each(|batch| sizes.extend_from_slice(&batch.position_sizes));
        }
        add_sizes(&mut sizes, types);
        self.section(section::VALUE_SIZES, &sizes)?;

        let shared = attrs.sizes.iter().chain(&types.sizes).map(|&(_, size, _)| size);
        self.start_section(
            section::VALUES,
            shared.chain(batches.iter().map(|it| it.position_data.len())).sum(),
        )?;
        self.entries(attrs)?;
        batches.iter().try_for_each(|batch| self.bytes(&batch.position_data))?;
        self.entries(types)
    }

    fn entries(&mut self, entries: &Entries) -> io::Result<()> {
        let mut written = 0;
        for (place, blob) in &entries.bulk {
            self.bytes(&entries.data[std::mem::replace(&mut written, *place)..*place])?;
            self.blob(blob)?;
        }
        self.bytes(&entries.data[written..])
    }

    fn ops(&mut self, batches: &[Batch]) -> io::Result<()> {
        let bodies =
            batches.iter().flat_map(|batch| batch.bodies.iter().map(|cuts| (&batch.bytes[..], cuts, 0)));
        let (mut bodies, mut sizes): (Vec<Placed<'_>>, Vec<usize>) = (bodies.collect(), Vec::new());
        // From the end, so that the sizes of the bodies in one are on top of the stack.
        for (_, cuts, section_size) in bodies.iter_mut().rev() {
            let inner: usize = sizes.drain(sizes.len() - cuts.holes.len()..).sum();
            *section_size = cuts.contents.map_or(0, |start| cuts.whole.end - start + inner);
            let header = cuts.contents.map_or(0, |_| 1 + number_size(*section_size as u64));
            sizes.push(cuts.whole.len() + inner + header);
        }
        let mut top_block = Vec::new();
        top_block.flagged(1, false);
        self.start_section(section::OPS, top_block.len() + sizes.iter().sum::<usize>())?;
        self.bytes(&top_block)?;
        self.next_body(&mut bodies.into_iter())
    }

    fn next_body<'b>(&mut self, bodies: &mut impl Iterator<Item = Placed<'b>>) -> io::Result<()> {
        let (bytes, cuts, section_size) = bodies.next().expect("each hole has a body");
        let mut written = cuts.whole.start;
        let mut up_to = |place| &bytes[std::mem::replace(&mut written, place)..place];
        if let Some(contents) = cuts.contents {
            self.bytes(up_to(contents))?;
            self.start_section(section::OPS, section_size)?;
        }
        for &hole in &cuts.holes {
            self.bytes(up_to(hole))?;
            with_stack(|| self.next_body(bodies))?;
        }
        self.bytes(up_to(cuts.whole.end))
    }

    fn resources(&mut self, plan: &Plan<'_>) -> io::Result<()> {
        self.section(section::RESOURCE_SIZES, &plan.sizes)?;
        if plan.alignment == 1 {
            self.start_section(section::RESOURCES, plan.size)?;
        } else {
            self.start_section(section::RESOURCES | section::IS_ALIGNED, plan.size)?;
            self.number(plan.alignment)?;
            self.padding(self.offset.wrapping_neg() % plan.alignment)?;
        }
        for entry in &plan.entries {
            self.bytes(&entry.head)?;
            self.padding(entry.padding)?;
            entry.blob.map_or(Ok(()), |blob| self.blob(blob))?;
        }
        Ok(())
    }
}
