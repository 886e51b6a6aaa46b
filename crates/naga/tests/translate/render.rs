//! A vertex and a fragment shader, translated apart, draw together.

use texelc::Options;
use texelc_runtime::{Format, ImageInfo};

use crate::gpu::{GPU, Memory, Route};

pub const VERTEX: &str = include_str!("../shaders/corner.vert");
pub const FRAGMENT: &str = include_str!("../shaders/corner.frag");

/// The four texels of a 2x2 picture, from the top left.
fn draw(route: Route, options: &Options) -> Vec<[u8; 4]> {
    let [vertex, fragment] =
        [("a.vert", VERTEX), ("a.frag", FRAGMENT)].map(|(name, text)| GPU.shader(name, text, route, options).0);
    let pipeline = GPU.device.create_render_pipeline(&wgpu::RenderPipelineDescriptor {
        label: None,
        layout: None,
        vertex: wgpu::VertexState {
            module: &vertex,
            entry_point: None,
            compilation_options: Default::default(),
            buffers: &[],
        },
        fragment: Some(wgpu::FragmentState {
            module: &fragment,
            entry_point: None,
            compilation_options: Default::default(),
            targets: &[Some(wgpu::TextureFormat::Rgba8Unorm.into())],
        }),
        primitive: Default::default(),
        depth_stencil: None,
        multisample: Default::default(),
        multiview_mask: None,
        cache: None,
    });
    let picture = GPU.image(ImageInfo::d2(Format::Rgba8, 2, 2), &[0; 16]);
    let Memory::Texture(texture) = &picture else { unreachable!() };
    let view = &texture.create_view(&Default::default());
    GPU.submit(|encoder| {
        let attachment =
            wgpu::RenderPassColorAttachment { view, depth_slice: None, resolve_target: None, ops: Default::default() };
        let mut pass = encoder.begin_render_pass(&wgpu::RenderPassDescriptor {
            color_attachments: &[Some(attachment)],
            ..Default::default()
        });
        pass.set_pipeline(&pipeline);
        pass.draw(0..3, 0..1);
    });
    GPU.read(&picture).as_chunks().0.to_vec()
}

#[test]
fn stages_meet_and_y_is_flipped_only_on_request() {
    let (drawn, clear) = ([10, 23, 30, 45], [0; 4]);
    for route in [Route::Wgsl, Route::Module] {
        assert_eq!(draw(route, &Options::default()), [drawn, clear, clear, clear]);
        let flipped = Options { flip_y: true, optimise: true, ..Options::default() };
        assert_eq!(draw(route, &flipped), [clear, clear, drawn, clear]);
    }
}
