//! The types of file, and how to tell them.

use std::path::Path;

use super::fault::{CUT_SHORT, Fault, at};
use super::picture::flat_size;
use crate::{ImageInfo, Result};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum FileType {
    Png,
    Jpeg,
    Hdr,
    Exr,
    Ktx2,
    Npy,
    /// Little-endian bytes, laid out as [`ImageInfo`] or the block says.
    Raw,
}

/// What each type of file starts with.
const SIGNATURES: [(FileType, &[u8]); 6] = [
    (FileType::Png, b"\x89PNG\r\n\x1a\n"),
    (FileType::Jpeg, b"\xff\xd8\xff"),
    (FileType::Hdr, b"#?"),
    (FileType::Exr, b"\x76\x2f\x31\x01"),
    (FileType::Ktx2, &ktx2::MAGIC),
    (FileType::Npy, b"\x93NUMPY"),
];

const LONGEST_JPEG_SIDE: u32 = 65535;

impl FileType {
    /// The type that a path's extension tells, in either case.
    pub fn of(path: &Path) -> Result<FileType> {
        let extension = path.extension().unwrap_or_default().to_ascii_lowercase();
        Ok(match extension.to_str() {
            Some("png") => FileType::Png,
            Some("jpg" | "jpeg") => FileType::Jpeg,
            Some("hdr") => FileType::Hdr,
            Some("exr") => FileType::Exr,
            Some("ktx2") => FileType::Ktx2,
            Some("npy") => FileType::Npy,
            Some("bin") => FileType::Raw,
            _ => return Err(at(path)("the name must end in .png, .jpg, .hdr, .exr, .ktx2, .npy or .bin")),
        })
    }

    /// The type of a buffer's file.
    pub fn of_buffer(path: &Path) -> Result<FileType> {
        match FileType::of(path) {
            Ok(file_type @ (FileType::Raw | FileType::Npy)) => Ok(file_type),
            _ => Err(at(path)("a buffer takes a .bin or .npy file")),
        }
    }

    /// The type that a file's first bytes tell. Downloads often have the extension of another.
    pub(super) fn of_contents(file: &[u8]) -> Result<FileType, Fault> {
        if let Some(&(file_type, _)) = SIGNATURES.iter().find(|(_, signature)| file.starts_with(signature)) {
            return Ok(file_type);
        }
        let other = match file {
            [] => return Err("it is empty".into()),
            _ if SIGNATURES.iter().any(|(_, signature)| signature.starts_with(file)) => return Err(CUT_SHORT.into()),
            _ if file.starts_with(b"\xabKTX 11") => "KTX 1".to_owned(),
            _ if file.starts_with(b"PK") => "ZIP or .npz".to_owned(),
            _ => match image::guess_format(file) {
                Ok(format) => format!("{format:?}").to_uppercase(),
                Err(_) => return Err("it does not start as a PNG, JPEG, HDR, EXR, KTX2 or NPY file does".into()),
            },
        };
        Err(format!("it is really a {other} file, which texelc does not read").into())
    }

    /// Refuses an image that this type of file cannot hold, before any work is spent on it.
    pub fn check_holds(self, info: &ImageInfo, path: &Path) -> Result<()> {
        let fault = match self {
            FileType::Raw | FileType::Npy => return Ok(()),
            _ if info.samples > 1 => "only .bin and .npy files hold several samples",
            FileType::Jpeg if flat_size(info).iter().any(|&side| side > LONGEST_JPEG_SIDE) => {
                "a JPEG has at most 65535 rows and columns"
            }
            _ => return Ok(()),
        };
        Err(at(path)(fault))
    }
}
