//! What the tests over every shape of image share.

use texelc_runtime::{Format, ImageInfo, ImageShape};

/// Makes a test of `$function` for each shape.
macro_rules! for_each_shape {
    ($function:ident) => {
        crate::shapes::for_each_shape! {
            $function;
            d1 "1D", d1_array "1DArray", d2 "2D", d2_array "2DArray", rect "2DRect", ms "2DMS", ms_array "2DMSArray",
            d3 "3D", cube "Cube", cube_array "CubeArray", buffer "Buffer"
        }
    };
    ($function:ident; $($test:ident $name:literal),*) => {
        mod $function {
            const _: () = assert!([$($name),*].len() == texelc_runtime::ImageShape::ALL.len());
            $(#[test]
            fn $test() {
                super::$function(crate::shapes::named($name));
            })*
        }
    };
}
pub(crate) use for_each_shape;

pub const EXTENSIONS: &str = "
    #extension GL_EXT_shader_image_int64 : require
    #extension GL_EXT_shader_explicit_arithmetic_types_int64 : require";

pub fn named(name: &str) -> ImageShape {
    ImageShape::ALL.into_iter().find(|shape| shape.to_string() == name).expect("a shape's name")
}

/// A small image whose lengths differ where they can.
pub fn small(shape: ImageShape, format: Format, width: u32) -> ImageInfo {
    let size = match shape.texel_coordinates() {
        _ if shape.is_cube() => [width, width, if shape.arrayed { 12 } else { 6 }],
        1 => [width, 1, 1],
        2 => [width, 3, 1],
        _ => [width, 3, 2],
    };
    ImageInfo { samples: if shape.multisampled { 4 } else { 1 }, ..ImageInfo::new(shape, format, size) }
}

pub fn declaration(info: ImageInfo, qualifiers: &str, name: &str) -> String {
    let (format, prefix, shape) = (info.format.name(), info.format.texel().prefix(), info.shape);
    format!("layout({format}) uniform {qualifiers} {prefix}image{shape} {name};\n")
}

/// The arguments that name the texel `ivec4 p`, whose last component is the sample.
pub fn texel_arguments(shape: ImageShape) -> String {
    format!("p.{}{}", &"xyz"[..shape.texel_coordinates() as usize], if shape.multisampled { ", p.w" } else { "" })
}

/// Where a texel lies among all of them, unless it is out of range.
pub fn texel_index(info: ImageInfo, [x, y, z, sample]: [i32; 4]) -> Option<usize> {
    let [width, height, depth] = info.size;
    let axes = [(z, depth), (y, height), (x, width), (sample, info.samples)];
    axes.into_iter()
        .try_fold(0, |index, (at, length)| ((at as u32) < length).then(|| index * length as usize + at as usize))
}
