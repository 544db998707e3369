//! A damaged file of bytecode is refused, or it is IR that can be verified, printed and written again.

use fastrand::Rng;
use isopass::bytecode::NEWEST_VERSION;
use isopass::ir::Context;

use super::{Verdict, fuzz_with, refusal, valid_cases};
use crate::bytecode::{SAMPLER, parse, print, read, write};

#[test]
fn bytecode() {
    let ctx = isopass::context();
    let (sampler, cases) = (parse(&ctx, SAMPLER), valid_cases(&ctx));
    let versions = || (0..=NEWEST_VERSION).chain([NEWEST_VERSION; 7]);
    let files = std::iter::repeat_n(&sampler, cases.len() / 4).chain(&cases).zip(versions().cycle());
    let seeds = files.filter_map(|(parsed, version)| write(parsed, version).ok()).collect();
    fuzz_with("bytecode", 4000, seeds, mutant, move |input| check(&ctx, input));
}

fn check(ctx: &Context, input: &[u8]) -> Verdict {
    let parsed = match read(ctx, input) {
        Ok(parsed) => parsed,
        Err(message) => return refusal(&message),
    };
    let is_valid = parsed.body.verify(parsed.body.root()).is_ok();
    print(&parsed, false);
    if is_valid && let Ok(first) = write(&parsed, NEWEST_VERSION) {
        let again = read(ctx, &first).map_err(|message| format!("unreadable output: {message}"))?;
        if again.body.op_count() != parsed.body.op_count() {
            return Err("ops were lost or added".into());
        }
    }
    Ok(is_valid)
}

/// Most edits keep the size, since any other upsets the sections before anything in them is read.
fn mutant(rng: &mut Rng, pool: &[Vec<u8>]) -> Vec<u8> {
    let mut bytes = pool[rng.usize(..pool.len())].clone();
    for _ in 0..rng.choice([1, 1, 1, 2, 2, 4, 8]).unwrap() {
        let (at, other) = (rng.usize(..bytes.len()), rng.usize(..bytes.len()));
        match rng.u8(..20) {
            0..6 => bytes[at] = rng.u8(..24) << 1 | 1,
            6..9 => bytes[at] = bytes[at].wrapping_add_signed(rng.choice([-2, 2]).unwrap()),
            9..12 => bytes[at] ^= 1 << rng.u8(..8),
            12..14 => bytes[at] = rng.u8(..),
            14..16 => bytes.swap(at, other),
            16 => bytes[at..]
                .iter_mut()
                .take(9)
                .zip([0].into_iter().chain(rng.u64(..).to_le_bytes()))
                .for_each(|(old, new)| *old = new),
            17 => bytes.insert(at, rng.u8(..)),
            18 => bytes.truncate(at + 1),
            _ => {
                let length = rng.usize(..8).min(bytes.len() - at.max(other));
                bytes.copy_within(other..other + length, at);
            }
        }
    }
    bytes
}
