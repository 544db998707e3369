//! How both programs keep their users' files whole.

mod claims;
mod replacement;

pub use claims::{Claims, Clash, Stream};
pub use replacement::Replacement;

use std::fs;
use std::path::{Path, PathBuf};

/// As many as Linux follows.
const MOST_LINKS: usize = 40;

/// `path`, and then each symbolic link's target in turn. The last need not exist.
fn link_chain(path: &Path) -> impl Iterator<Item = PathBuf> {
    let target = |link: &PathBuf| Some(link.parent()?.join(fs::read_link(link).ok()?));
    std::iter::successors(Some(path.to_owned()), target).take(MOST_LINKS)
}
