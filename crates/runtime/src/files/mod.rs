//! Images and buffers in files: PNG, JPEG, Radiance HDR, OpenEXR, KTX2, NumPy and raw bytes.
//!
//! Values convert numerically, with no colour transform and no premultiplying.
//!
//! ```
//! use texelc_runtime::files::Picture;
//! use texelc_runtime::{Format, ImageInfo};
//!
//! # let folder = tempfile::tempdir().unwrap();
//! # let path = folder.path().join("ramp.png");
//! Picture { info: ImageInfo::d2(Format::R8, 2, 1), bytes: vec![0, 128] }.save(&path)?;
//!
//! let ramp = Picture::open(&path)?;
//! assert_eq!(ramp.info.format, Format::Rgba8);
//! assert_eq!(ramp.bytes, [0, 0, 0, 255, 128, 128, 128, 255]);
//! # Ok::<(), texelc_runtime::Error>(())
//! ```

mod buffer;
mod fault;
mod file_type;
mod ktx;
mod numpy;
mod openexr;
mod output;
mod photo;
mod picture;
mod raster;
mod staged;

use std::path::Path;

pub(crate) use buffer::{BufferLayout, read_buffer};
pub(crate) use file_type::FileType;
pub(crate) use output::Output;
pub use picture::{Picture, Wanted};
pub(crate) use raster::nearest_format;
pub use staged::StagedFile;

use crate::{Result, host_memory};
use fault::at;

fn read_file(path: &Path) -> Result<Vec<u8>> {
    let length = path.metadata().map_err(at(path))?.len();
    host_memory::check_room("reading it", length).map_err(at(path))?;
    std::fs::read(path).map_err(at(path))
}
