//! The JSON of an OpenCL kernel's arguments and sizes.

use serde::{Serialize, Serializer};
use texelc_ir::kernel::{self, ArgumentKind, ImageForm, Kernel};

use super::Format;

#[derive(Serialize)]
struct Call<'a> {
    name: &'static str,
    build_options: &'static str,
    extensions: Vec<&'static str>,
    local_size: [u32; 3],
    groups_per_work_group: [u32; 3],
    arguments: Vec<Argument<'a>>,
}

#[derive(Serialize)]
struct Argument<'a> {
    #[serde(flatten)]
    kind: Kind,
    #[serde(flatten)]
    resource: Option<Resource<'a>>,
}

#[derive(Serialize)]
struct Resource<'a> {
    resource: &'a str,
    set: Option<u32>,
    binding: Option<u32>,
    element: Option<u32>,
}

#[derive(Serialize)]
#[serde(tag = "kind", rename_all = "snake_case")]
enum Kind {
    Buffer { min_bytes: u32, read: bool, written: bool },
    Image { form: &'static str, shape: String, format: Option<&'static str>, read: bool, written: bool },
    PushConstants { bytes: u32 },
    BufferSize,
    ImageExtent,
    GroupCount,
}

pub(super) fn serialize<S: Serializer>(kernel: &Option<Kernel>, serializer: S) -> Result<S::Ok, S::Error> {
    let call = kernel.as_ref().map(|kernel| Call {
        name: Kernel::NAME,
        build_options: kernel.needs.build_options(),
        extensions: kernel.needs.extensions().collect(),
        local_size: kernel.local_size,
        groups_per_work_group: kernel.groups_per_work_group,
        arguments: kernel.arguments.iter().map(argument).collect(),
    });
    call.serialize(serializer)
}

fn argument(argument: &kernel::Argument) -> Argument<'_> {
    let kind = match argument.kind {
        ArgumentKind::Buffer { min_bytes, usage } => {
            Kind::Buffer { min_bytes, read: usage.reads, written: usage.writes }
        }
        ArgumentKind::Image { form, shape, usage, .. } => {
            let (form, format) = match form {
                ImageForm::Native(format) => ("native", format),
                ImageForm::Buffer(format) => ("buffer", Some(format)),
            };
            let (shape, format) = (shape.to_string(), format.map(Format::name));
            Kind::Image { form, shape, format, read: usage.reads, written: usage.writes }
        }
        ArgumentKind::PushConstants { bytes } => Kind::PushConstants { bytes },
        ArgumentKind::BufferSize => Kind::BufferSize,
        ArgumentKind::ImageExtent => Kind::ImageExtent,
        ArgumentKind::GroupCount => Kind::GroupCount,
    };
    let resource = argument.resource.as_ref().map(|resource| Resource {
        resource: &resource.name,
        set: resource.binding.map(|binding| binding.set),
        binding: resource.binding.map(|binding| binding.binding),
        element: resource.element,
    });
    Argument { kind, resource }
}
