//! Every format and every image type, in the IR and in SPIR-V.

use texelc::ir::{Format, ImageClass, ImageShape, ImageType, Scalar};
use texelc::{Environment, Shader, Source};
use texelc_tests::assert_snapshot;
use texelc_tests::spirv::{Spirv, options};

use crate::with_extensions;

/// A row for a shader whose one resource is an image: its IR, its `OpTypeImage`, and what the module requires.
fn row(image: ImageType, text: &str) -> String {
    let environment = if image.is_rect() { Environment::OpenGl4_5 } else { Environment::Vulkan1_0 };
    let mut shader = Shader::new(Source::new("a.frag", with_extensions(text)), &options(environment)).unwrap();
    let spirv = Spirv::new(shader.spirv().unwrap(), environment);
    let ir = shader.module.to_string();
    let declaration = ir.lines().find_map(|line| line.strip_prefix("handle @it: ")?.split(" [").next()).unwrap();
    let ty = spirv.operands("OpTypeImage").collect::<Vec<_>>().join("; ");
    format!("{declaration:32} | {ty:32} | {}", spirv.requirements()).trim_end().to_string() + "\n"
}

fn storage_row(format: Format, shape: ImageShape) -> String {
    let image = ImageType { class: ImageClass::Storage, texel: format.texel(), shape, format: Some(format) };
    let coordinate = ["0", "ivec2(0)", "ivec3(0)"][shape.texel_coordinates() as usize - 1];
    let texel = format!("it, {coordinate}{}", if shape.multisampled { ", 1" } else { "" });
    let main = format!("void main() {{ imageStore({texel}, imageLoad({texel})); }}");
    row(image, &format!("layout({}) uniform {image} it; {main}", format.name()))
}

#[test]
fn formats() {
    let flat = ImageShape::ALL.into_iter().find(|shape| shape.to_string() == "2D").unwrap();
    assert_snapshot("image_formats", &Format::ALL.iter().map(|&format| storage_row(format, flat)).collect::<String>());
}

#[test]
fn storage_types() {
    let formats = Format::ALL.iter().filter(|format| format.supports_atomics());
    let rows = formats.flat_map(|&format| ImageShape::ALL.map(|shape| storage_row(format, shape)));
    assert_snapshot("image_storage_types", &rows.collect::<String>());
}

#[test]
fn sampled_types() {
    let mut table = String::new();
    for class in [ImageClass::Combined, ImageClass::Shadow, ImageClass::Texture, ImageClass::Subpass] {
        for shape in ImageShape::ALL {
            let image = ImageType { class, texel: Scalar::F32, shape, format: None };
            let is_spelled = texelc_stdlib::lookup(&image.to_string()).is_some();
            let layout = match class {
                ImageClass::Texture if shape.is_rect() => continue,
                ImageClass::Subpass if !["2D", "2DMS"].contains(&shape.to_string().as_str()) => continue,
                ImageClass::Subpass => "layout(input_attachment_index = 0)",
                _ => "",
            };
            if is_spelled {
                table += &row(image, &format!("{layout} uniform {image} it; void main() {{}}"));
            }
        }
    }
    assert_snapshot("image_sampled_types", &table);
}
