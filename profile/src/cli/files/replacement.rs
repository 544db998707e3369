//! A file's new content, which takes the place of the old only when it is whole.
//!
//! The content goes to a draft, which is renamed over the file. Where that is impossible (a bind mount, a read-only
//! folder) or would change the file's owner, the draft is copied into the file.

use std::fs::{self, File, Metadata, OpenOptions};
use std::io::{self, Read, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};

use tempfile::NamedTempFile;

use super::link_chain;

const DRAFT_PREFIX: &str = ".isopass-";

/// A writer for a path. Unless it is [committed](Self::commit), a regular file stays as it was.
pub struct Replacement(Target);

enum Target {
    /// A device or a pipe.
    Stream(File),
    Drafted {
        draft: NamedTempFile,
        file: PathBuf,
        may_rename: bool,
        has_old_file: bool,
    },
}

impl Replacement {
    /// A symbolic link is followed. This blocks if `path` is a pipe with no reader.
    ///
    /// # Errors
    /// If the file cannot be written.
    pub fn open(path: &Path) -> io::Result<Self> {
        let links: Vec<PathBuf> = link_chain(path).collect();
        // `/dev/stdout` and the like name a stream that is open already, even when it leads to a regular file.
        let is_stream = links.iter().any(|link| link.starts_with("/dev/fd") || link.starts_with("/proc"));
        // Opening the old file first refuses one that is read-only, which renaming over it would not.
        let old = match OpenOptions::new().append(true).open(path) {
            Ok(old) if is_stream || !old.metadata()?.is_file() => return Ok(Self(Target::Stream(old))),
            Ok(old) => Some(old.metadata()?),
            Err(error) if error.kind() == io::ErrorKind::NotFound => None,
            Err(error) => return Err(error),
        };
        let file = std::path::absolute(links.last().map_or(path, PathBuf::as_path))?;
        let folder = file.parent().unwrap_or(&file);
        let mut builder = tempfile::Builder::new();
        builder.prefix(DRAFT_PREFIX);
        let has_old_file = old.is_some();
        let (draft, may_rename) = match old {
            // Made as any new file is, so that it gets the usual permissions.
            None => (builder.make_in(folder, |draft| File::create_new(draft))?, true),
            Some(old) => match builder.tempfile_in(folder) {
                Ok(draft) => {
                    let is_alike = make_alike(draft.as_file(), &old).is_ok();
                    (draft, is_alike)
                }
                Err(_) => (builder.tempfile()?, false),
            },
        };
        Ok(Self(Target::Drafted { draft, file, may_rename, has_old_file }))
    }

    /// The temporary file, unless the path is a device or a pipe. Another process may fill it.
    pub fn draft(&self) -> Option<&Path> {
        match &self.0 {
            Target::Stream(_) => None,
            Target::Drafted { draft, .. } => Some(draft.path()),
        }
    }

    /// The temporary file, if it is going to be renamed over an older one.
    pub fn draft_over_old_file(&self) -> Option<&File> {
        match &self.0 {
            Target::Drafted { draft, may_rename: true, has_old_file: true, .. } => Some(draft.as_file()),
            _ => None,
        }
    }

    /// Makes what was written the file's content.
    ///
    /// # Errors
    /// If that fails. The file is then as it was, or else the error names a file with the new content.
    pub fn commit(self) -> io::Result<()> {
        self.finish(false)
    }

    /// Like [`commit`](Self::commit), for a file that cannot be made again: the new content is on the disk before
    /// the old is given up.
    ///
    /// # Errors
    /// As `commit`.
    pub fn commit_durably(self) -> io::Result<()> {
        self.finish(true)
    }

    fn finish(self, is_durable: bool) -> io::Result<()> {
        let Target::Drafted { mut draft, file, may_rename, .. } = self.0 else { return Ok(()) };
        if is_durable {
            draft.as_file().sync_all()?;
        }
        if may_rename {
            match draft.persist(&file) {
                Ok(_) => return Ok(()),
                Err(failure) if file.is_file() => draft = failure.file,
                Err(failure) => return Err(failure.error),
            }
        }
        copy_into(draft, &file, is_durable)
    }

    fn writer(&mut self) -> &mut File {
        match &mut self.0 {
            Target::Stream(file) => file,
            Target::Drafted { draft, .. } => draft.as_file_mut(),
        }
    }
}

impl Write for Replacement {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.writer().write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.writer().flush()
    }
}

/// Gives `draft` the owner, the group and the permissions of the old file.
fn make_alike(draft: &File, old: &Metadata) -> io::Result<()> {
    #[cfg(unix)]
    {
        use std::os::unix::fs::{MetadataExt, fchown};
        let new = draft.metadata()?;
        if (new.uid(), new.gid()) != (old.uid(), old.gid()) {
            fchown(draft, Some(old.uid()), Some(old.gid()))?;
        }
    }
    draft.set_permissions(old.permissions())
}

fn copy_into(draft: NamedTempFile, path: &Path, is_durable: bool) -> io::Result<()> {
    let (mut source, mut file) = (File::open(draft.path())?, OpenOptions::new().write(true).open(path)?);
    let (new_len, old_len) = (source.metadata()?.len(), fs::metadata(path)?.len());
    let mut copy = |file: &mut File, start: u64, end: u64| {
        source.seek(SeekFrom::Start(start))?;
        file.seek(SeekFrom::Start(start))?;
        io::copy(&mut (&mut source).take(end - start), file).map(drop)
    };
    // The part that needs new room goes first, so that a full disk is met while the old content is still whole.
    let overlap = old_len.min(new_len);
    if let Err(error) = copy(&mut file, overlap, new_len) {
        return file.set_len(old_len).and(Err(error));
    }
    let overwritten = copy(&mut file, 0, overlap).and_then(|()| file.set_len(new_len));
    let synced = overwritten.and_then(|()| if is_durable { file.sync_all() } else { Ok(()) });
    synced.map_err(|error| match draft.keep() {
        Ok((_, kept)) => {
            io::Error::new(error.kind(), format!("{error}; the new content is in '{}'", kept.display()))
        }
        Err(_) => error,
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_copied_draft_replaces_longer_and_shorter_content() {
        for (old, new) in
            [("a longer old text", "new"), ("old", "a longer new text"), ("", "new"), ("old", "")]
        {
            let (file, draft) = (NamedTempFile::new().unwrap(), NamedTempFile::new().unwrap());
            fs::write(&file, old).and_then(|()| fs::write(&draft, new)).unwrap();
            copy_into(draft, file.path(), true).unwrap();
            assert_eq!(fs::read_to_string(&file).unwrap(), new);
        }
    }
}
