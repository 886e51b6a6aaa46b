//! What other programs put into EXR and KTX2 files, and texelc never writes.

use std::io::{Cursor, Read};

use exr::prelude::{AnyChannel, AnyChannels, FlatSamples, Image, IntegerBounds, WritableImage};
use ktx2::{Header, LevelIndex, SupercompressionScheme};
use texelc_runtime::files::{Picture, Wanted};
use texelc_runtime::{Format, ImageInfo};

use crate::files::{read, wanted, written};

/// A file whose data is one row at `position`, in a display window of `display` texels.
fn exr(channels: &[(&str, &[f32])], position: (i32, i32), display: (usize, usize)) -> Vec<u8> {
    let list = channels.iter().map(|&(name, values)| AnyChannel::new(name, FlatSamples::F32(values.to_vec())));
    let mut image = Image::from_channels((channels[0].1.len(), 1), AnyChannels::sort(list.collect()));
    image.layer_data.attributes.layer_position = position.into();
    image.attributes.display_window = IntegerBounds::from_dimensions(display);
    let mut file = Cursor::new(Vec::new());
    image.write().non_parallel().to_buffered(&mut file).unwrap();
    file.into_inner()
}

fn floats(file: &[u8], wanted: Wanted) -> Result<Vec<f32>, String> {
    let picture = read("a.exr", file, wanted).map_err(|error| error.to_string())?;
    Ok(bytemuck::pod_collect_to_vec(&picture.bytes))
}

#[test]
fn exr_channels_all_come_from_one_layer() {
    // The channels hold 2, 3, 4 and so on.
    let texel = |names: &str| {
        let values: Vec<f32> = (2..9_u8).map(f32::from).collect();
        let channels: Vec<_> = names.split(' ').zip(values.chunks(1)).collect();
        floats(&exr(&channels, (0, 0), (1, 1)), wanted("2D", Some(Format::Rgba32f)))
    };
    let cases = [
        ("R G B diffuse.A", [2.0, 3.0, 4.0, 1.0]),
        ("r g b a", [2.0, 3.0, 4.0, 5.0]),
        ("View.AO.R View.AO.G View.Combined.R View.Combined.A", [4.0, 0.0, 0.0, 5.0]),
        ("N.X N.Y N.Z Z", [2.0, 3.0, 4.0, 1.0]),
        ("Y A Z", [2.0, 2.0, 2.0, 3.0]),
        ("R Y", [2.0, 0.0, 0.0, 1.0]),
        ("Z", [2.0, 0.0, 0.0, 1.0]),
    ];
    for (names, expected) in cases {
        assert_eq!(texel(names).unwrap(), expected, "{names}");
    }
    let refused = [("Y RY BY", "luminance and chroma"), ("a.R b.R", "the layers a, b"), ("U V", "its channels, U, V,")];
    for (names, cause) in refused {
        assert!(texel(names).unwrap_err().contains(cause), "{names}");
    }
}

#[test]
fn the_size_chooses_between_an_exr_files_windows() {
    let row = |position, display, size| {
        floats(&exr(&[("R", &[1.0, 2.0, 3.0])], position, display), Wanted { size, ..wanted("2D", Some(Format::R32f)) })
    };
    assert_eq!(row((-7, 9), (3, 1), None).unwrap(), [1.0, 2.0, 3.0]);
    assert!(row((-1, 1), (4, 2), None).unwrap_err().contains("its display window 4x2"));
    assert_eq!(row((-1, 1), (4, 2), Some([3, 1, 1])).unwrap(), [1.0, 2.0, 3.0]);
    assert_eq!(row((-1, 1), (4, 2), Some([4, 2, 1])).unwrap(), [0.0, 0.0, 0.0, 0.0, 2.0, 3.0, 0.0, 0.0]);
    assert_eq!(row((9, 0), (2, 1), Some([2, 1, 1])).unwrap(), [0.0; 2]);
}

/// A file of 2x2 texels and one level, which is stored as `level`.
fn ktx(format: ktx2::Format, scheme: Option<SupercompressionScheme>, metadata: &str, level: &[u8]) -> Vec<u8> {
    let mut file = written("a.ktx2", &Picture { info: ImageInfo::d2(Format::R8, 2, 2), bytes: vec![0; 4] });
    let mut header = Header::from_bytes(file.first_chunk().unwrap()).unwrap();
    (header.format, header.supercompression_scheme) = (Some(format), scheme);
    (header.index.kvd_byte_offset, header.index.kvd_byte_length) = (file.len() as u32, 4 + metadata.len() as u32);
    file.extend((metadata.len() as u32).to_le_bytes());
    file.extend(metadata.as_bytes());
    let entry =
        LevelIndex { byte_offset: file.len() as u64, byte_length: level.len() as u64, uncompressed_byte_length: 4 };
    file.extend(level);
    file[..Header::LENGTH].copy_from_slice(&header.as_bytes());
    file[Header::LENGTH..][..LevelIndex::LENGTH].copy_from_slice(&entry.as_bytes());
    file
}

fn texels(file: &[u8]) -> Result<Vec<u8>, String> {
    read("a.ktx2", file, wanted("2D", None)).map(|picture| picture.bytes).map_err(|error| error.to_string())
}

#[test]
fn ktx2_levels_are_inflated() {
    let grey = |scheme, level: &[u8]| texels(&ktx(ktx2::Format::R8_UNORM, Some(scheme), "", level));
    let zstd = |bytes: &[u8]| ruzstd::encoding::compress_to_vec(bytes, ruzstd::encoding::CompressionLevel::Fastest);
    assert_eq!(grey(SupercompressionScheme::Zstandard, &zstd(&[1, 2, 3, 4])).unwrap(), [1, 2, 3, 4]);
    assert!(grey(SupercompressionScheme::Zstandard, &zstd(&[1; 5])).unwrap_err().contains("does not have the 4 bytes"));

    let mut zlib = Vec::new();
    flate2::read::ZlibEncoder::new(&[1, 2, 3, 4][..], Default::default()).read_to_end(&mut zlib).unwrap();
    assert_eq!(grey(SupercompressionScheme::ZLIB, &zlib).unwrap(), [1, 2, 3, 4]);
    assert!(grey(SupercompressionScheme::BasisLZ, &[0; 4]).unwrap_err().contains("BasisLZ"));
}

#[test]
fn ktx2_orientations_and_swizzles_are_applied() {
    let pairs = |metadata| texels(&ktx(ktx2::Format::R8G8_UNORM, None, metadata, &[1, 2, 3, 4, 5, 6, 7, 8]));
    assert_eq!(pairs("KTXorientation\0rd\0").unwrap(), [1, 2, 3, 4, 5, 6, 7, 8]);
    assert_eq!(pairs("KTXorientation\0ru\0").unwrap(), [5, 6, 7, 8, 1, 2, 3, 4]);
    assert_eq!(pairs("KTXorientation\0ld\0").unwrap(), [3, 4, 1, 2, 7, 8, 5, 6]);
    assert_eq!(pairs("KTXswizzle\0r01g\0").unwrap()[..8], [1, 0, 255, 2, 3, 0, 255, 4]);
    assert!(pairs("KTXswizzle\0rgx\0").unwrap_err().contains("its KTXswizzle, `rgx`,"));

    let blue_first = texels(&ktx(ktx2::Format::B8G8R8_SRGB, None, "", &[1, 2, 3].repeat(4)));
    assert_eq!(blue_first.unwrap(), [3, 2, 1, 255].repeat(4));
    assert!(texels(&ktx(ktx2::Format::BC7_SRGB_BLOCK, None, "", &[0; 16])).unwrap_err().contains("BC7_SRGB_BLOCK"));
}
