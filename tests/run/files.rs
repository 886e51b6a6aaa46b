//! Every type of file, against bytes that are written out here or that another library makes.

use std::fs;

use tempfile::TempDir;
use texelc_runtime::files::{Picture, Wanted};
use texelc_runtime::{Encoding, Format, ImageInfo, ImageShape, Result, Scalar};

use crate::reference::{Noise, assert_close, bytes_of, reals};
use crate::shapes::{named, small};

pub fn wanted(shape: &str, format: Option<Format>) -> Wanted {
    Wanted { shape: named(shape), texel: format.map_or(Scalar::F32, Format::texel), format, size: None, samples: 1 }
}

pub fn read(name: &str, contents: &[u8], wanted: Wanted) -> Result<Picture> {
    let folder = TempDir::new().unwrap();
    fs::write(folder.path().join(name), contents).unwrap();
    Picture::read(&folder.path().join(name), wanted)
}

pub fn written(name: &str, picture: &Picture) -> Vec<u8> {
    let folder = TempDir::new().unwrap();
    picture.clone().save(folder.path().join(name)).unwrap();
    fs::read(folder.path().join(name)).unwrap()
}

#[track_caller]
fn round_trip(name: &str, picture: &Picture) -> Picture {
    let ImageInfo { shape, format, size, samples, .. } = picture.info;
    read(
        name,
        &written(name, picture),
        Wanted { shape, texel: format.texel(), format: Some(format), size: Some(size), samples },
    )
    .unwrap()
}

/// Random texels. Floats are finite, and there is no second code for -1.
fn noise(info: ImageInfo) -> Picture {
    Picture { info, bytes: Noise(5).bytes(info.bytes()).into_iter().map(|byte| byte & 0xbb | 1).collect() }
}

fn png(color: png::ColorType, depth: png::BitDepth, data: &[u8]) -> Vec<u8> {
    let mut file = Vec::new();
    let mut encoder = png::Encoder::new(&mut file, 2, 1);
    encoder.set_color(color);
    encoder.set_depth(depth);
    if color == png::ColorType::Indexed {
        encoder.set_palette([1, 2, 3, 4, 5, 6].as_slice());
        encoder.set_trns([7].as_slice());
    }
    encoder.write_header().unwrap().write_image_data(data).unwrap();
    file
}

fn npy(header: &str, data: &[u8]) -> Vec<u8> {
    [b"\x93NUMPY\x01\x00\x76\x00", format!("{header:117}\n").as_bytes(), data].concat()
}

#[test]
fn every_kind_of_png_reads_as_rgba() -> Result<()> {
    use png::BitDepth::*;
    use png::ColorType::*;
    let cases: [(_, _, &[u8], &[u8]); 6] = [
        (Grayscale, One, &[0x80], &[255, 255, 255, 255, 0, 0, 0, 255]),
        (GrayscaleAlpha, Eight, &[1, 2, 3, 4], &[1, 1, 1, 2, 3, 3, 3, 4]),
        (Indexed, Four, &[0x10], &[4, 5, 6, 255, 1, 2, 3, 7]),
        (Rgb, Eight, &[1, 2, 3, 4, 5, 6], &[1, 2, 3, 255, 4, 5, 6, 255]),
        (Rgba, Eight, &[9, 8, 7, 0, 4, 5, 6, 1], &[9, 8, 7, 0, 4, 5, 6, 1]),
        (Grayscale, Sixteen, &[1, 2, 3, 4], bytes_of(&[0x102_u16, 0x102, 0x102, 0xffff, 0x304, 0x304, 0x304, 0xffff])),
    ];
    for (color, depth, data, expected) in cases {
        assert_eq!(read("a.PNG", &png(color, depth, data), wanted("2D", None))?.bytes, expected, "{color:?}");
    }
    let grey = png(Grayscale, Eight, &[51, 255]);
    assert_eq!(read("a.png", &grey, wanted("2D", Some(Format::R32f)))?.bytes, bytes_of(&[0.2_f32, 1.0]));
    assert_eq!(read("a.png", &grey, wanted("2D", Some(Format::R32ui)))?.bytes, bytes_of(&[51_u32, 255]));
    Ok(())
}

#[test]
fn a_signed_texture_has_room_for_all_of_a_files_codes() -> Result<()> {
    let grey = png(png::ColorType::Grayscale, png::BitDepth::Eight, &[1, 200]);
    let picture = read("a.png", &grey, Wanted { texel: Scalar::I32, ..wanted("2D", None) })?;
    assert_eq!(picture.bytes, bytes_of(&[1_i16, 1, 1, 255, 200, 200, 200, 255]));
    Ok(())
}

#[test]
fn a_png_keeps_sixteen_bits_of_what_has_more_than_eight() {
    let picture = Picture { info: ImageInfo::d2(Format::R32f, 3, 1), bytes: bytes_of(&[-1_f32, 0.25, 7.0]).into() };
    let mut reader = png::Decoder::new(std::io::Cursor::new(written("a.png", &picture))).read_info().unwrap();
    let mut data = [0; 6];
    assert_eq!(reader.next_frame(&mut data).unwrap().color_type, png::ColorType::Grayscale);
    assert_eq!(data, [0, 0, 0x40, 0, 0xff, 0xff]);
}

#[test]
fn lossless_files_give_back_every_format_that_they_hold() {
    for (&format, shape) in Format::ALL.iter().zip(ImageShape::ALL.into_iter().cycle()) {
        let (info, encoding, depth) = (small(shape, format, 4), format.info().encoding, format.info().bits[0]);
        let holds = [
            ("a.bin", true),
            ("a.npy", true),
            ("a.ktx2", info.samples == 1),
            ("a.exr", info.samples == 1 && (depth <= 16 || depth == 32 && encoding != Encoding::Int)),
            ("a.png", info.samples == 1 && depth <= 16 && matches!(encoding, Encoding::Unorm | Encoding::Uint)),
        ];
        for (name, _) in holds.into_iter().filter(|&(_, holds)| holds) {
            assert_eq!(round_trip(name, &noise(info)), noise(info), "{name}");
        }
    }
}

#[test]
fn ktx2_tells_its_own_format_size_and_levels() -> Result<()> {
    for shape in ImageShape::ALL.into_iter().filter(|shape| shape.has_levels()) {
        let picture = noise(ImageInfo { levels: 3, ..small(shape, Format::Rg16f, 5) });
        assert_eq!(read("a.ktx2", &written("a.ktx2", &picture), wanted(&shape.to_string(), None))?, picture);
    }
    let file = written("a.ktx2", &noise(small(named("CubeArray"), Format::Rgba8, 4)));
    // The format, the type's size, the width, height and depth, the layers, faces and levels.
    assert_eq!(&file[12..44], bytes_of(&[37, 1, 4, 4, 0, 2, 6, 1]));
    Ok(())
}

#[test]
fn lossy_files_come_close() {
    let values: Vec<f32> = (0..64).flat_map(|index| [0.3 + index as f32 / 200.0, 0.5, 0.25, 1.0]).collect();
    let picture = Picture { info: ImageInfo::d2(Format::Rgba32f, 8, 8), bytes: bytes_of(&values).into() };
    for name in ["a.jpg", "a.hdr"] {
        assert_close(
            &reals(Format::Rgba32f, &round_trip(name, &picture).bytes),
            &reals(Format::Rgba32f, &picture.bytes),
            0.02,
            name,
        );
    }
    let bright = [b"#?RGBE\nFORMAT=32-bit_rle_rgbe\n\n-Y 1 +X 1\n".as_slice(), &[128, 64, 32, 133]].concat();
    assert_eq!(read("a.hdr", &bright, wanted("2D", None)).unwrap().bytes, bytes_of(&[16_f32, 8.0, 4.0, 1.0]));
}

#[test]
fn radiance_files_saturate_what_they_cannot_hold() {
    let values = [f32::INFINITY, f32::MAX, 1e-40, f32::NAN, -1.0];
    let picture = Picture { info: ImageInfo::d2(Format::R32f, 5, 1), bytes: bytes_of(&values).into() };
    let saved: Vec<f32> = bytemuck::pod_collect_to_vec(&round_trip("a.hdr", &picture).bytes);
    assert!(matches!(saved[..], [9e37..2e38, 9e37..2e38, 0.0, 0.0, 0.0]), "{saved:?}");
}

#[test]
fn numpy_arrays_are_read_in_any_order_and_width() -> Result<()> {
    let doubles =
        npy("{'descr': '<f8', 'fortran_order': False, 'shape': (1, 1, 3), }", bytes_of(&[1.5_f64, -2.0, 300.0]));
    assert_eq!(read("a.npy", &doubles, wanted("2D", None))?.bytes, bytes_of(&[1.5_f32, -2.0, 300.0, 1.0]));

    let columns =
        npy("{'descr': '>i2', 'fortran_order': True, 'shape': (2, 3), }", &[0, 1, 0, 4, 0, 2, 0, 5, 0, 3, 255, 250]);
    let picture = read("a.npy", &columns, wanted("2D", Some(Format::R32f)))?;
    assert_eq!(
        (picture.info.size, picture.bytes.as_slice()),
        ([3, 2, 1], bytes_of(&[1_f32, 2.0, 3.0, 4.0, 5.0, -6.0]))
    );

    let mask = npy("{'descr': '|b1', 'fortran_order': False, 'shape': (1, 2), }", &[0, 1]);
    assert_eq!(read("a.npy", &mask, wanted("2D", Some(Format::R8)))?.bytes, [0, 255]);

    let file = written("a.npy", &noise(small(named("2DMSArray"), Format::Rg16f, 5)));
    let header = String::from_utf8_lossy(&file[..128]).replace(' ', "");
    assert!(header.contains("'<f2'") && header.contains("(2,3,5,4,2"), "{header}");
    Ok(())
}

#[test]
fn a_flat_file_holds_faces_one_under_another() -> Result<()> {
    let cube = noise(small(named("Cube"), Format::Rgba8, 2));
    let file = written("a.png", &cube);
    assert_eq!(read("a.png", &file, wanted("2D", None))?.info.size, [2, 12, 1]);
    assert_eq!(read("a.png", &file, wanted("Cube", None))?, cube);
    Ok(())
}

#[test]
fn files_that_do_not_fit_are_errors() {
    let picture = noise(ImageInfo::d2(Format::Rgba8, 9, 7));
    for name in ["a.png", "a.jpg", "a.hdr", "a.exr", "a.ktx2", "a.npy", "a.bin"] {
        let (file, fits) =
            (written(name, &picture), Wanted { size: Some([9, 7, 1]), ..wanted("2D", Some(Format::Rgba8)) });
        for length in [0, 20, file.len() / 2, file.len() - 20] {
            let cause = match (name, length) {
                ("a.bin", _) => format!("it has {length} bytes"),
                (_, 0) => "it is empty".into(),
                _ => "it is cut short".into(),
            };
            let error = read(name, &file[..length], fits).unwrap_err().to_string();
            assert!(error.contains(&format!("{name}: {cause}")), "at {length} bytes: {error}");
        }
        assert!(read(name, &file, Wanted { size: Some([9, 8, 1]), ..fits }).is_err(), "{name}");
    }
}

#[test]
fn a_file_is_what_its_contents_say() {
    let picture = noise(ImageInfo::d2(Format::Rgba8, 2, 2));
    assert_eq!(read("a.jpg", &written("a.png", &picture), wanted("2D", None)).unwrap(), picture);

    let brackets = format!("{{'descr': {}{}}}", "[".repeat(50), "]".repeat(50));
    let cases: [(&[u8], _); 7] = [
        (b"GIF89a and more", "it is really a GIF file"),
        (b"PK\x03\x04", "it is really a ZIP or .npz file"),
        (b"<html>Not found</html>", "it does not start as a PNG"),
        (b"#?RADIANCE\nFORMAT=32-bit_rle_rgbe\n\n-Y 60000 +X 60000\n", "60000x60000 texels needs 57600000000 bytes"),
        (b"\x93NUMPY\x02\x00\xff\xff\xff\xff{", "its header has 4294967295 bytes"),
        (&npy(&brackets, &[]), "its elements are records"),
        (&npy("{'descr': '<f4', 'fortran_order': False, 'shape': (4000000000, 4000000000), }", &[0; 4]), "cut short"),
    ];
    for (file, cause) in cases {
        let error = read("a.npy", file, wanted("2D", None)).unwrap_err().to_string();
        assert!(error.contains(cause), "{error}");
    }
}
