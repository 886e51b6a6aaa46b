//! Replacing a file in one step.

use std::fs::File;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use tempfile::NamedTempFile;

/// A file that takes its name only when it is committed, so that a reader sees the old contents or the new.
pub struct StagedFile {
    path: PathBuf,
    file: NamedTempFile,
}

impl StagedFile {
    /// Starts a temporary file beside `path`. Dropping it uncommitted removes it again.
    pub fn create(path: &Path) -> io::Result<StagedFile> {
        // A link stays a link, and what it points to is replaced.
        let path = if path.is_symlink() { path.canonicalize()? } else { path.to_owned() };
        let older = path.metadata().ok();
        if let Some(older) = &older {
            if !older.is_file() {
                return Err(io::Error::other("it is not a regular file"));
            }
            // Renaming asks only the folder, and would replace a file that is protected from writing.
            File::options().write(true).open(&path)?;
        }
        // Opened as any new file is, so that it gets the usual permissions and not a temporary file's.
        let folder = path.parent().unwrap_or(&path);
        let file = tempfile::Builder::new().prefix(".texelc-").make_in(folder, |path| File::create_new(path))?;
        if let Some(older) = older {
            file.as_file().set_permissions(older.permissions())?;
        }
        Ok(StagedFile { path, file })
    }

    /// Appends to the new contents.
    pub fn write(&mut self, bytes: &[u8]) -> io::Result<()> {
        self.file.as_file_mut().write_all(bytes)
    }

    /// The path without links and dots, which is the same for all spellings of one file.
    pub(super) fn target(&self) -> io::Result<PathBuf> {
        Ok(self.file.path().canonicalize()?.with_file_name(self.path.file_name().unwrap_or_default()))
    }

    /// Gives the new contents their name, in place of any older file.
    pub fn commit(self) -> io::Result<()> {
        self.file.persist(self.path)?;
        Ok(())
    }
}
