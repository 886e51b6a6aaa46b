//! The file that an image or a buffer is saved to.

use std::path::{Path, PathBuf};

use super::fault::{Fault, at};
use super::{BufferLayout, FileType, Picture, StagedFile, ktx, numpy, openexr, photo};
use crate::{Error, Result};

/// A [`StagedFile`] for an image or a buffer.
pub(crate) struct Output<'a> {
    path: &'a Path,
    file: StagedFile,
}

impl<'a> Output<'a> {
    pub fn create(path: &'a Path) -> Result<Output<'a>> {
        Ok(Output { path, file: StagedFile::create(path).map_err(at(path))? })
    }

    pub fn write_picture(&mut self, picture: Picture) -> Result<()> {
        let file_type = FileType::of(self.path)?;
        picture.info.validate()?;
        file_type.check_holds(&picture.info, self.path)?;
        if picture.bytes.len() as u64 != picture.info.bytes() {
            return Err(Error::Invalid(format!("{} bytes are no {}", picture.bytes.len(), picture.info)));
        }
        self.write(match file_type {
            FileType::Png => photo::write_png(picture),
            FileType::Jpeg => photo::write_jpeg(picture),
            FileType::Hdr => photo::write_hdr(picture),
            FileType::Exr => openexr::write(picture),
            FileType::Ktx2 => ktx::write(&picture),
            FileType::Npy => numpy::write(picture),
            FileType::Raw => Ok(picture.bytes),
        })
    }

    pub fn write_buffer(&mut self, bytes: Vec<u8>, layout: &BufferLayout) -> Result<()> {
        self.write(match FileType::of_buffer(self.path)? {
            FileType::Npy => layout.to_array(bytes).into_file(),
            _ => Ok(bytes),
        })
    }

    /// The file that will be replaced, however the path spells it.
    pub fn target(&self) -> Result<PathBuf> {
        self.file.target().map_err(at(self.path))
    }

    fn write(&mut self, contents: Result<Vec<u8>, Fault>) -> Result<()> {
        self.file.write(&contents.map_err(at(self.path))?).map_err(at(self.path))
    }

    pub fn commit(self) -> Result<()> {
        self.file.commit().map_err(at(self.path))
    }
}
