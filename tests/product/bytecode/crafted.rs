//! Files that no writer makes: each gets an error quickly, and with little memory.

use super::read;

const STRINGS: [&str; 5] = ["builtin", "func", "return", "other", "call"];

fn numbers(values: &[u64]) -> Vec<u8> {
    let one = |&value: &u64| match value {
        ..128 => vec![(value << 1 | 1) as u8],
        _ => [&[0], &value.to_le_bytes()[..]].concat(),
    };
    values.iter().flat_map(one).collect()
}

fn section(id: u8, data: &[u8]) -> Vec<u8> {
    [&[id], &numbers(&[data.len() as u64])[..], data].concat()
}

/// A file of version 6. Its op names are `func.return`, `other.return` and `func.call`, and its first attribute is
/// the unknown location.
#[derive(Default)]
struct File {
    /// The further attributes, each with the index of its dialect.
    attrs: Vec<(u64, Vec<u64>)>,
    /// The only entry of its table.
    properties: Vec<u64>,
    /// The index of the only op's name, its mask, and what follows its location.
    op: (u64, u8, Vec<u64>),
}

impl File {
    fn error(&self) -> String {
        let sizes: Vec<u64> = STRINGS.iter().rev().map(|text| text.len() as u64 + 1).collect();
        let strings = [numbers(&[5]), numbers(&sizes), (STRINGS.join("\0") + "\0").into_bytes()].concat();
        let dialects =
            numbers(&[3, 0, 1 << 1, 3 << 1, 3, 1, 1, 2 << 1 | 1, 2, 1, 2 << 1 | 1, 1, 1, 4 << 1 | 1]);
        let (mut data, mut sizes) = (Vec::new(), numbers(&[self.attrs.len() as u64 + 1, 0]));
        for (dialect, entry) in [(0, vec![15])].iter().chain(&self.attrs) {
            sizes.extend(numbers(&[*dialect, 1, (numbers(entry).len() as u64) << 1 | 1]));
            data.extend(numbers(entry));
        }
        let properties = [numbers(&[1, self.properties.len() as u64]), numbers(&self.properties)].concat();
        let ops =
            [numbers(&[1 << 1, self.op.0]), vec![self.op.1], numbers(&[0]), numbers(&self.op.2)].concat();
        let sections = [(0, strings), (1, dialects), (2, data), (3, sizes), (4, ops), (8, properties)];
        let bytes =
            [b"ML\xEFR\x0DMLIR19.1.0\0".to_vec(), sections.map(|(id, data)| section(id, &data)).concat()]
                .concat();
        let error = read(&isopass::context(), &bytes).map(drop).unwrap_err();
        assert!(error.contains("from 'MLIR19.1.0'"), "{error}");
        error
    }
}

/// An op whose dictionary is the last of the attributes.
fn with_attrs(attrs: impl IntoIterator<Item = Vec<u64>>) -> File {
    let attrs: Vec<_> = attrs.into_iter().map(|entry| (0, entry)).collect();
    File { op: (0, 1, vec![attrs.len() as u64]), attrs, ..File::default() }
}

#[track_caller]
fn check(file: File, wanted: &str) {
    let error = file.error();
    assert!(error.contains(wanted), "{error}");
}

#[test]
fn attributes_that_hold_themselves() {
    check(with_attrs([vec![0, 1, 1]]), "holds itself");
    check(with_attrs([vec![0, 1, 3], vec![0, 1, 1], vec![0, 1, 2]]), "holds itself");
    check(with_attrs([vec![11, 1, 1, 1]]), "holds itself");
}

#[test]
fn attributes_that_nest_or_share_without_end() {
    check(with_attrs((0..5000).map(|below| vec![0, 1, below])), "nests deeper");
    check(with_attrs((0..100).map(|below| vec![0, 2, below, below])), "expands to more");
}

#[test]
fn counts_that_the_file_cannot_justify() {
    let huge = 1 << 40;
    check(with_attrs([vec![0, huge]]), "bytes are needed");
    check(File { op: (0, 2, vec![huge]), ..File::default() }, "bytes are needed");
    check(File { op: (0, 16, vec![huge]), ..File::default() }, "bytes are needed");
    check(File { op: (0, 16, vec![1 << 1, huge]), ..File::default() }, "blocks cannot fit");
    check(File { op: (0, 16, vec![1 << 1, 1, huge]), ..File::default() }, "values cannot fit");
    check(File { op: (0, 16, vec![1 << 1, 1, 1, 0]), ..File::default() }, "fewer values");
}

#[test]
fn encodings_of_other_dialects_name_the_way_out() {
    for file in [
        File { attrs: vec![(2, vec![0])], op: (0, 1, vec![1]), ..File::default() },
        File { op: (1, 64, vec![0]), ..File::default() },
    ] {
        let error = file.error();
        assert!(error.contains("dialect 'other'") && error.contains("--delegate-to"), "{error}");
    }
}

#[test]
fn properties_of_another_release_are_never_misread() {
    let call =
        |properties| File { attrs: vec![(0, vec![2, 3]), (0, vec![4, 1])], properties, op: (2, 64, vec![0]) };
    check(call(vec![2]), "'func.call' do not fit");
    check(call(vec![0, 1, 0, 0]), "'callee' must be");
    check(call(vec![0, 2, 0, 0, 0]), "left over");
}
