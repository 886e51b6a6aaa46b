//! Runs translated shaders through wgpu, binding by reflection alone.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::sync::LazyLock;

use texelc::ir::Dimension;
use texelc::reflect::{Added, Format, ImageClass, Reflection, Resource, ResourceKind};
use texelc::{Language, Options, Source};
use texelc_runtime::ImageInfo;
use wgpu::util::{BufferInitDescriptor, DeviceExt, TextureDataOrder};
use wgpu::{BindingResource, BufferUsages, Features, TextureFormat, TextureUsages, TextureViewDimension};

pub struct Gpu {
    pub device: wgpu::Device,
    pub queue: wgpu::Queue,
}

/// A missing driver is a failure.
pub static GPU: LazyLock<Gpu> = LazyLock::new(|| {
    let instance = wgpu::Instance::new(wgpu::InstanceDescriptor::new_without_display_handle());
    let software = wgpu::RequestAdapterOptions { force_fallback_adapter: true, ..Default::default() };
    let adapter = pollster::block_on(instance.request_adapter(&software)).expect("lavapipe");
    let wanted = Features::SUBGROUP | Features::TEXTURE_ATOMIC | Features::SHADER_INT64 | Features::SHADER_F16;
    let descriptor =
        wgpu::DeviceDescriptor { required_features: wanted, required_limits: adapter.limits(), ..Default::default() };
    let (device, queue) = pollster::block_on(adapter.request_device(&descriptor)).unwrap();
    Gpu { device, queue }
});

/// How a shader gets to wgpu.
#[derive(Clone, Copy, Debug)]
pub enum Route {
    Wgsl,
    Module,
}

pub enum Memory {
    Buffer(wgpu::Buffer),
    Texture(wgpu::Texture),
}

/// What to bind, by the names in the shader.
pub type Bound<'n> = BTreeMap<&'n str, Memory>;

impl Gpu {
    #[track_caller]
    pub fn shader(&self, name: &str, text: &str, route: Route, options: &Options) -> (wgpu::ShaderModule, Reflection) {
        let (source, reflection) = match route {
            Route::Wgsl => {
                let translated = crate::translate(name, text, Language::Wgsl, options);
                (wgpu::ShaderSource::Wgsl(translated.source.into()), translated.reflection)
            }
            Route::Module => {
                let compiled = texelc::compile_naga(Source::new(name, text), options).unwrap().output;
                (wgpu::ShaderSource::Naga(Cow::Owned(compiled.module)), compiled.reflection)
            }
        };
        (self.device.create_shader_module(wgpu::ShaderModuleDescriptor { label: None, source }), reflection)
    }

    pub fn buffer(&self, contents: &[u8]) -> Memory {
        let usage = BufferUsages::STORAGE | BufferUsages::UNIFORM | BufferUsages::COPY_SRC;
        Memory::Buffer(self.device.create_buffer_init(&BufferInitDescriptor { label: None, contents, usage }))
    }

    pub fn image(&self, info: ImageInfo, texels: &[u8]) -> Memory {
        let (format, usage) = match info.format {
            Format::Rgba8 => (TextureFormat::Rgba8Unorm, TextureUsages::RENDER_ATTACHMENT),
            Format::R32ui => (TextureFormat::R32Uint, TextureUsages::STORAGE_ATOMIC),
            other => panic!("no test has needed {other:?}"),
        };
        let descriptor =
            descriptor(info.size, format, usage | TextureUsages::STORAGE_BINDING | TextureUsages::COPY_SRC);
        Memory::Texture(self.device.create_texture_with_data(
            &self.queue,
            &descriptor,
            TextureDataOrder::MipMajor,
            texels,
        ))
    }

    /// One texel of this depth.
    pub fn depth(&self, depth: u16) -> Memory {
        let descriptor = descriptor([1; 3], TextureFormat::Depth16Unorm, TextureUsages::empty());
        let order = TextureDataOrder::MipMajor;
        Memory::Texture(self.device.create_texture_with_data(&self.queue, &descriptor, order, &depth.to_le_bytes()))
    }

    /// The bind group of set 0. Samplers are linear and clamp, and compare by "less".
    pub fn bind(&self, layout: &wgpu::BindGroupLayout, reflection: &Reflection, bound: &Bound) -> wgpu::BindGroup {
        let used = || reflection.resources.iter().filter(|resource| resource.usage.used);
        let memory = |resource: &Resource| match &resource.added {
            Some(Added::Element { of, index }) => &bound[&*format!("{of}[{index}]")],
            Some(Added::Uncompared { of }) => &bound[&**of],
            _ => &bound[resource.display_name()],
        };
        let views: Vec<_> = used().map(|it| it.image().map(|image| view(memory(it), image))).collect();
        let samplers = [None, Some(wgpu::CompareFunction::Less)].map(|compare| {
            let (mag_filter, min_filter) = (wgpu::FilterMode::Linear, wgpu::FilterMode::Linear);
            self.device.create_sampler(&wgpu::SamplerDescriptor {
                mag_filter,
                min_filter,
                compare,
                ..Default::default()
            })
        });
        let entry = |(resource, view): (&Resource, _)| wgpu::BindGroupEntry {
            binding: resource.binding.expect("every resource has a binding").binding,
            resource: match (&resource.kind, view) {
                (_, Some(view)) => BindingResource::TextureView(view),
                (&ResourceKind::Sampler { shadow }, _) => BindingResource::Sampler(&samplers[usize::from(shadow)]),
                _ => match memory(resource) {
                    Memory::Buffer(buffer) => buffer.as_entire_binding(),
                    Memory::Texture(_) => panic!("`{}` is a block", resource.display_name()),
                },
            },
        };
        let entries: Vec<_> = used().zip(views.iter().map(Option::as_ref)).map(entry).collect();
        self.device.create_bind_group(&wgpu::BindGroupDescriptor { label: None, layout, entries: &entries })
    }

    pub fn dispatch(
        &self,
        (module, reflection): &(wgpu::ShaderModule, Reflection),
        bound: &Bound,
        constants: &[(&str, f64)],
        [x, y, z]: [u32; 3],
    ) {
        let pipeline = self.device.create_compute_pipeline(&wgpu::ComputePipelineDescriptor {
            label: None,
            layout: None,
            module,
            entry_point: reflection.entry_point.as_deref(),
            compilation_options: wgpu::PipelineCompilationOptions { constants, ..Default::default() },
            cache: None,
        });
        self.submit(|encoder| {
            let mut pass = encoder.begin_compute_pass(&Default::default());
            pass.set_pipeline(&pipeline);
            pass.set_bind_group(0, &self.bind(&pipeline.get_bind_group_layout(0), reflection, bound), &[]);
            pass.dispatch_workgroups(x, y, z);
        });
    }

    pub fn submit(&self, record: impl FnOnce(&mut wgpu::CommandEncoder)) {
        let mut encoder = self.device.create_command_encoder(&Default::default());
        record(&mut encoder);
        self.queue.submit([encoder.finish()]);
    }

    /// The bytes of a buffer, or the texels of an image with four bytes to each.
    pub fn read(&self, memory: &Memory) -> Vec<u8> {
        let (row, pitch, rows) = match memory {
            Memory::Buffer(buffer) => (buffer.size() as u32, buffer.size() as u32, 1),
            Memory::Texture(it) => {
                let row = 4 * it.width();
                (
                    row,
                    row.next_multiple_of(wgpu::COPY_BYTES_PER_ROW_ALIGNMENT),
                    it.height() * it.depth_or_array_layers(),
                )
            }
        };
        let (size, usage) = (u64::from(pitch * rows), BufferUsages::MAP_READ | BufferUsages::COPY_DST);
        let buffer =
            &self.device.create_buffer(&wgpu::BufferDescriptor { label: None, size, usage, mapped_at_creation: false });
        self.submit(|encoder| match memory {
            Memory::Buffer(source) => encoder.copy_buffer_to_buffer(source, 0, buffer, 0, size),
            Memory::Texture(source) => {
                let layout = wgpu::TexelCopyBufferLayout {
                    offset: 0,
                    bytes_per_row: Some(pitch),
                    rows_per_image: Some(source.height()),
                };
                encoder.copy_texture_to_buffer(
                    source.as_image_copy(),
                    wgpu::TexelCopyBufferInfo { buffer, layout },
                    source.size(),
                );
            }
        });
        let (sender, mapped) = std::sync::mpsc::channel();
        buffer.map_async(wgpu::MapMode::Read, .., move |result| sender.send(result).unwrap());
        self.device.poll(wgpu::PollType::wait_indefinitely()).unwrap();
        mapped.recv().unwrap().unwrap();
        buffer
            .get_mapped_range(..)
            .unwrap()
            .chunks(pitch as usize)
            .flat_map(|it| &it[..row as usize])
            .copied()
            .collect()
    }
}

fn descriptor(size: [u32; 3], format: TextureFormat, usage: TextureUsages) -> wgpu::TextureDescriptor<'static> {
    wgpu::TextureDescriptor {
        label: None,
        size: wgpu::Extent3d { width: size[0], height: size[1], depth_or_array_layers: size[2] },
        mip_level_count: 1,
        sample_count: 1,
        dimension: wgpu::TextureDimension::D2,
        format,
        usage: usage | TextureUsages::TEXTURE_BINDING,
        view_formats: &[],
        texture_binding_view_dimension: None,
    }
}

fn view(memory: &Memory, image: texelc::reflect::ImageType) -> wgpu::TextureView {
    let Memory::Texture(texture) = memory else { panic!("`{image}` needs a texture") };
    assert!(matches!(image.class, ImageClass::Storage | ImageClass::Texture), "`{image}` has not been split");
    let dimension = match (image.shape.dimension, image.shape.arrayed) {
        (Dimension::Cube, false) => TextureViewDimension::Cube,
        (Dimension::Cube, true) => TextureViewDimension::CubeArray,
        (_, true) => TextureViewDimension::D2Array,
        (_, false) => TextureViewDimension::D2,
    };
    texture.create_view(&wgpu::TextureViewDescriptor { dimension: Some(dimension), ..Default::default() })
}
