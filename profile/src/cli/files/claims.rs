//! Finds two names for one file among all that a run reads and writes.

use std::ffi::OsString;
use std::path::Path;
use std::{fmt, fs, io};

use super::link_chain;

/// The files of one run. Only regular files count, since any number of writers may share a device or a pipe.
#[derive(Default)]
pub struct Claims(Vec<Claim>);

/// A standard stream of this process, which may have been redirected to a file.
#[derive(Clone, Copy)]
pub enum Stream {
    /// The standard input, which is read.
    Input,
    /// The standard output, which is written.
    Output,
}

/// A file that would be written over another. It prints as a message for the user.
#[derive(Debug)]
pub struct Clash(String);

struct Claim {
    /// What the file is to the run, such as `trace`.
    role: &'static str,
    description: String,
    identity: Identity,
    is_written: bool,
}

#[derive(PartialEq)]
enum Identity {
    Existing(Node),
    /// The folder and the name that the file would get.
    New(Node, OsString),
}

/// The device and the inode.
#[cfg(unix)]
type Node = (u64, u64);
#[cfg(not(unix))]
type Node = std::path::PathBuf;

impl Claims {
    /// Notes a file that is read.
    pub fn reads(&mut self, role: &'static str, path: &Path) {
        self.add_path(role, path, false);
    }

    /// Notes a file that is written.
    pub fn writes(&mut self, role: &'static str, path: &Path) {
        self.add_path(role, path, true);
    }

    /// Notes the file behind a standard stream.
    pub fn uses(&mut self, role: &'static str, stream: Stream) {
        let (name, is_written) = match stream {
            Stream::Input => ("the standard input", false),
            Stream::Output => ("the standard output", true),
        };
        let description = format!("the {role} ({name})");
        let claim = |node| Claim { role, description, identity: Identity::Existing(node), is_written };
        self.0.extend(stream_node(stream).map(claim));
    }

    /// Whether one file has both roles.
    pub fn share_a_file(&self, role: &str, other_role: &str) -> bool {
        let having = |role| self.0.iter().filter(move |claim| claim.role == role);
        having(role).any(|claim| having(other_role).any(|other| claim.identity == other.identity))
    }

    /// `allowed` lists the roles that may be written over others, as in `("output", "input")`.
    ///
    /// # Errors
    /// If a file that is written also has another role.
    pub fn check(&self, allowed: &[(&str, &str)]) -> Result<(), Clash> {
        for writer in self.0.iter().rev().filter(|claim| claim.is_written) {
            let is_harmed = |other: &&Claim| {
                other.identity == writer.identity
                    && other.role != writer.role
                    && !allowed.contains(&(writer.role, other.role))
            };
            if let Some(other) = self.0.iter().find(is_harmed) {
                let (writer, other) = (&writer.description, &other.description);
                return Err(Clash(format!("{writer} would overwrite {other}: they are one file")));
            }
        }
        Ok(())
    }

    fn add_path(&mut self, role: &'static str, path: &Path, is_written: bool) {
        // What is missing cannot be harmed, and reading it gives a better message.
        let identity = Identity::of(path).filter(|it| is_written || matches!(it, Identity::Existing(_)));
        let description = format!("the {role} '{}'", path.display());
        self.0.extend(identity.map(|identity| Claim { role, description, identity, is_written }));
    }
}

impl Identity {
    fn of(path: &Path) -> Option<Self> {
        match fs::metadata(path) {
            Ok(metadata) if metadata.is_file() => node(path).map(Self::Existing),
            Err(error) if error.kind() == io::ErrorKind::NotFound => {
                let file = std::path::absolute(link_chain(path).last()?).ok()?;
                Some(Self::New(node(file.parent()?)?, file.file_name()?.into()))
            }
            _ => None,
        }
    }
}

#[cfg(unix)]
fn node(path: &Path) -> Option<Node> {
    use std::os::unix::fs::MetadataExt;
    fs::metadata(path).ok().map(|metadata| (metadata.dev(), metadata.ino()))
}

#[cfg(not(unix))]
fn node(path: &Path) -> Option<Node> {
    path.canonicalize().ok()
}

#[cfg(unix)]
fn stream_node(stream: Stream) -> Option<Node> {
    use std::os::fd::AsFd;
    use std::os::unix::fs::MetadataExt;
    let descriptor = match stream {
        Stream::Input => io::stdin().as_fd().try_clone_to_owned(),
        Stream::Output => io::stdout().as_fd().try_clone_to_owned(),
    };
    let metadata = fs::File::from(descriptor.ok()?).metadata().ok()?;
    metadata.is_file().then(|| (metadata.dev(), metadata.ino()))
}

#[cfg(not(unix))]
fn stream_node(_: Stream) -> Option<Node> {
    None
}

impl fmt::Display for Clash {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

impl std::error::Error for Clash {}

impl From<Clash> for crate::Error {
    fn from(clash: Clash) -> Self {
        Self::new(clash.0)
    }
}
