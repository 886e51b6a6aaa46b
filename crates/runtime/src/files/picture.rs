//! An image in the host's memory, from a file or for one.

use std::path::Path;

use texelc_ir::{Dimension, Format, ImageShape, Scalar};

use super::fault::{Fault, at};
use super::raster::Raster;
use super::{FileType, Output, ktx, numpy, openexr, photo, read_file};
use crate::{ImageInfo, Packing, Result, host_memory};

/// An image in the host's memory.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Picture {
    /// Its shape, format and size.
    pub info: ImageInfo,
    /// The texels of all levels, laid out as [`ImageInfo`] says.
    pub bytes: Vec<u8>,
}

/// The image that a file should become. The file decides what is left open.
#[derive(Clone, Copy, Debug)]
pub struct Wanted {
    /// The shape that the shader declares.
    pub shape: ImageShape,
    /// The component type that the shader sees.
    pub texel: Scalar,
    /// Without one, it is the smallest format that holds the file's values. Raw bytes need one.
    pub format: Option<Format>,
    /// A file of another size is refused, unless it is flat and holds these layers one under another.
    pub size: Option<[u32; 3]>,
    /// 1 unless the shape is multisampled.
    pub samples: u32,
}

impl Picture {
    /// Reads a two-dimensional picture, in the format nearest to the file's.
    ///
    /// ```no_run
    /// use texelc_runtime::{Device, Shader, files::Picture};
    ///
    /// let shader = Shader::open("examples/blur.comp")?;
    /// let device = Device::for_shader(&shader)?;
    /// let photo = Picture::open("examples/photo.png")?;
    /// let (src, dst) = (device.image_from(photo.info, &photo.bytes)?, device.image(photo.info)?);
    /// let blur = device.program(&shader)?.call().bind("src", &src)?.bind("dst", &dst)?.covering(photo.info.size);
    /// let queue = device.queue();
    /// queue.dispatch(&blur).run()?;
    /// Picture { info: dst.info(), bytes: queue.read_image(&dst)? }.save("blurred.png")?;
    /// # Ok::<(), texelc_runtime::Error>(())
    /// ```
    pub fn open(path: impl AsRef<Path>) -> Result<Picture> {
        let shape = ImageShape { dimension: Dimension::D2, arrayed: false, multisampled: false };
        Picture::read(path.as_ref(), Wanted { shape, texel: Scalar::F32, format: None, size: None, samples: 1 })
    }

    /// Reads a file as an image of any shape. The name must end in one of the extensions that [`Picture::save`] takes.
    pub fn read(path: &Path, wanted: Wanted) -> Result<Picture> {
        let (named_type, file) = (FileType::of(path)?, read_file(path)?);
        decode(file, named_type, wanted).and_then(|raster| raster.into_picture(wanted)).map_err(at(path))
    }

    /// Writes a `.png`, `.jpg`, `.hdr`, `.exr`, `.ktx2`, `.npy` or `.bin` file, whole or not at all.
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
    pub(super) fn into_texels(mut self, packing: Packing) -> Result<Vec<u8>> {
        self.bytes.truncate(self.info.level_offset(1) as usize);
        let texels = self.bytes.len() as u64 / u64::from(self.info.format.texel_bytes());
        // They, an encoder's own copy, and the file.
        host_memory::check_room("encoding the picture", 3 * texels * packing.texel_bytes() as u64)?;
        Ok(Packing::from(self.info.format).convert(self.bytes, packing))
    }
}

/// The width and height of an image in a flat file.
pub(super) fn flat_size(info: &ImageInfo) -> [u32; 2] {
    [info.size[0], info.size[1].saturating_mul(info.size[2])]
}

fn decode(file: Vec<u8>, named_type: FileType, wanted: Wanted) -> Result<Raster, Fault> {
    let file_type = if named_type == FileType::Raw { named_type } else { FileType::of_contents(&file)? };
    match file_type {
        FileType::Png | FileType::Jpeg | FileType::Hdr => photo::read(&file, file_type, wanted),
        FileType::Exr => openexr::read(&file, wanted),
        FileType::Ktx2 => ktx::read(&file, wanted),
        FileType::Npy => numpy::read(file, wanted),
        FileType::Raw => raw(file, wanted),
    }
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
