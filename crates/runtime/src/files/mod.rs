//! Images and buffers in files: PNG, JPEG, Radiance HDR, OpenEXR, KTX2, NumPy and raw bytes.
//!
//! Values convert numerically, with no colour transform and no premultiplying.

mod ktx;
mod numpy;
mod openexr;
mod photo;
mod staged;

use std::io;
use std::path::Path;

use texelc_ir::{Dimension, Encoding, Format, ImageShape, Scalar};

pub use staged::StagedFile;

use crate::extent::display_size;
use crate::{Error, ImageInfo, Packing, Result, host};

/// Why a file's contents cannot be read or written. The caller adds the path.
type Fault = Box<dyn std::error::Error + Send + Sync>;

/// A type of file, which its extension tells.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FileType {
    Png,
    Jpeg,
    Hdr,
    Exr,
    Ktx2,
    Npy,
    /// Little-endian bytes, laid out as [`ImageInfo`] or the block says.
    Raw,
}

impl FileType {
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

    /// Refuses an image that this type of file cannot hold, before any work is spent on it.
    pub(crate) fn check(self, info: &ImageInfo, path: &Path) -> Result<()> {
        let fault = match self {
            FileType::Raw | FileType::Npy => return Ok(()),
            _ if info.samples > 1 => "only .bin and .npy files hold several samples",
            FileType::Jpeg if flat_size(info).iter().any(|&length| length > 65535) => "too large for a JPEG",
            _ => return Ok(()),
        };
        Err(at(path)(fault))
    }
}

/// An image in the host's memory.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Picture {
    pub info: ImageInfo,
    pub bytes: Vec<u8>,
}

/// The image that a file should become. The file decides what is left open.
#[derive(Clone, Copy, Debug)]
pub struct Wanted {
    pub shape: ImageShape,
    /// The component type that the shader sees.
    pub texel: Scalar,
    pub format: Option<Format>,
    pub size: Option<[u32; 3]>,
    pub samples: u32,
}

/// Texels as a file has them.
struct Raster {
    packing: Packing,
    size: [u32; 3],
    levels: u32,
    bytes: Vec<u8>,
}

impl Picture {
    /// Reads a two-dimensional picture, in the format nearest to the file's.
    pub fn open(path: impl AsRef<Path>) -> Result<Picture> {
        let shape = ImageShape { dimension: Dimension::D2, arrayed: false, multisampled: false };
        Picture::read(path.as_ref(), Wanted { shape, texel: Scalar::F32, format: None, size: None, samples: 1 })
    }

    pub fn read(path: &Path, wanted: Wanted) -> Result<Picture> {
        let (file_type, file) = (FileType::of(path)?, read_file(path)?);
        let raster = match file_type {
            FileType::Png | FileType::Jpeg | FileType::Hdr => photo::read(&file, file_type, wanted),
            FileType::Exr => openexr::read(&file),
            FileType::Ktx2 => ktx::read(&file, wanted),
            FileType::Npy => numpy::read(&file, wanted),
            FileType::Raw => raw(file, wanted),
        };
        raster.and_then(|raster| raster.into_picture(wanted)).map_err(at(path))
    }

    /// Writes the file whole or not at all.
    pub fn save(self, path: impl AsRef<Path>) -> Result<()> {
        let mut file = Output::create(path.as_ref())?;
        file.write_picture(self)?;
        file.commit()
    }

    /// The same numbers in another format.
    pub fn convert(self, format: Format) -> Picture {
        let bytes = Packing::from(self.info.format).convert(self.bytes, format.into());
        Picture { info: ImageInfo { format, ..self.info }, bytes }
    }

    /// The first level's texels in another packing.
    fn into_texels(mut self, packing: Packing) -> Result<Vec<u8>> {
        self.bytes.truncate(self.info.level_offset(1) as usize);
        let texels = self.bytes.len() as u64 / u64::from(self.info.format.texel_bytes());
        // They, an encoder's own copy, and the file.
        host::check_room("encoding the picture", 3 * texels * packing.texel_bytes() as u64)?;
        Ok(Packing::from(self.info.format).convert(self.bytes, packing))
    }
}

impl Raster {
    fn into_picture(self, wanted: Wanted) -> Result<Picture, Fault> {
        let format = wanted.format.unwrap_or_else(|| nearest_format(self.packing, wanted.texel));
        let size = self.size_as(wanted)?;
        let levels = if wanted.shape.has_levels() && size == self.size { self.levels } else { 1 };
        let info = ImageInfo { shape: wanted.shape, format, size, samples: wanted.samples, levels };
        info.validate()?;
        host::check_room("the image", info.bytes())?;

        let mut bytes = self.packing.convert(self.bytes, format.into());
        if (bytes.len() as u64) < info.bytes() {
            return Err(format!("it has too few texels for a {info}").into());
        }
        bytes.truncate(info.bytes() as usize);
        Ok(Picture { info, bytes })
    }

    /// A flat file holds layers, faces and slices one under another.
    fn size_as(&self, wanted: Wanted) -> Result<[u32; 3], Fault> {
        let [width, height, depth] = self.size;
        let rows = |[_, height, depth]: [u32; 3]| u64::from(height) * u64::from(depth);
        match wanted.size {
            None if wanted.shape.is_cube() && depth == 1 && height.is_multiple_of(width.saturating_mul(6)) => {
                Ok([width, width, height / width.max(1)])
            }
            None => Ok(self.size),
            Some(size) if size == self.size || depth == 1 && size[0] == width && rows(size) == u64::from(height) => {
                Ok(size)
            }
            Some(size) => Err(format!("it has {} texels, not {}", display_size(self.size), display_size(size)).into()),
        }
    }
}

/// The width and height of an image in a flat file.
fn flat_size(info: &ImageInfo) -> [u32; 2] {
    [info.size[0], info.size[1].saturating_mul(info.size[2])]
}

fn raw(bytes: Vec<u8>, wanted: Wanted) -> Result<Raster, Fault> {
    let format = wanted.format.ok_or("raw bytes do not tell their format")?;
    let size = match wanted.size {
        Some(size) => size,
        None if wanted.shape.texel_coordinates() == 1 => {
            [u32::try_from(bytes.len() / format.texel_bytes() as usize)?, 1, 1]
        }
        None => return Err("raw bytes do not tell their size".into()),
    };
    let info = ImageInfo { samples: wanted.samples, ..ImageInfo::new(wanted.shape, format, size) };
    info.validate()?;
    let levels = (1..=info.most_levels()).find(|&levels| info.level_offset(levels) == bytes.len() as u64);
    let levels = levels.ok_or_else(|| format!("it has {} bytes, but a {info} has {}", bytes.len(), info.bytes()))?;
    Ok(Raster { packing: format.into(), size, levels, bytes })
}

/// The smallest format that a shader sees as `texel` and that holds such texels, as far as any does.
pub(crate) fn nearest_format(packing: Packing, texel: Scalar) -> Format {
    let candidates = || Format::ALL.iter().copied().filter(|format| format.texel() == texel);
    let holds = |format: &Format| {
        let candidate = Packing::from(*format);
        let is_plain = candidate.depth().is_multiple_of(8);
        let same_meaning =
            candidate.encoding() == packing.encoding() || texel.is_integer() && packing.encoding() != Encoding::Float;
        candidate == packing
            || is_plain
                && same_meaning
                && candidate.channels() >= packing.channels()
                && candidate.depth() >= packing.depth()
    };
    let widest = candidates().max_by_key(|format| format.texel_bytes()).unwrap_or(Format::Rgba32f);
    candidates().filter(holds).min_by_key(|format| format.texel_bytes()).unwrap_or(widest)
}

/// The bytes of a buffer, from a raw file or a NumPy array.
pub fn read_buffer(path: &Path) -> Result<Vec<u8>> {
    match buffer_file_type(path)? {
        FileType::Npy => numpy::read_bytes(&read_file(path)?).map_err(at(path)),
        _ => read_file(path),
    }
}

pub(crate) fn buffer_file_type(path: &Path) -> Result<FileType> {
    match FileType::of(path)? {
        file_type @ (FileType::Raw | FileType::Npy) => Ok(file_type),
        _ => Err(at(path)("a buffer takes a .bin or .npy file")),
    }
}

fn read_file(path: &Path) -> Result<Vec<u8>> {
    host::check_room("the file", path.metadata().map_err(at(path))?.len()).map_err(at(path))?;
    std::fs::read(path).map_err(at(path))
}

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
        file_type.check(&picture.info, self.path)?;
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

    /// A NumPy array gets the type `scalar`.
    pub fn write_buffer(&mut self, bytes: Vec<u8>, scalar: Scalar) -> Result<()> {
        self.write(if buffer_file_type(self.path)? == FileType::Npy {
            numpy::write_bytes(&bytes, scalar)
        } else {
            Ok(bytes)
        })
    }

    fn write(&mut self, contents: Result<Vec<u8>, Fault>) -> Result<()> {
        self.file.write(&contents.map_err(at(self.path))?).map_err(at(self.path))
    }

    pub fn commit(self) -> Result<()> {
        self.file.commit().map_err(at(self.path))
    }
}

fn at<E: Into<Fault>>(path: &Path) -> impl Fn(E) -> Error {
    move |fault| {
        let fault: Fault = fault.into();
        let mut causes = std::iter::successors(Some(&*fault as &dyn std::error::Error), |cause| cause.source());
        let is_cut_short = |cause: &io::Error| cause.kind() == io::ErrorKind::UnexpectedEof;
        match causes.any(|cause| cause.downcast_ref().is_some_and(is_cut_short)) {
            true => Error::file(path, "it is cut short"),
            false => Error::file(path, fault),
        }
    }
}
