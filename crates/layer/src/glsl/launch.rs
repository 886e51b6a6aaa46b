//! One launch: the variant that its arguments call for, and the commands that run it.

use std::ptr;

use opencl_sys::*;
use texelc::ir::kernel::{ArgumentKind, ImageForm};
use texelc::passes::lower;

use super::argument::{Bound, fault};
use super::commands::{Commands, Enqueued, push};
use super::executable::{Choices, Executable, Origin, Variant};
use super::range::Range;
use super::signature::{Kind, Parameter};
use super::staging::Staging;
use super::turn::{Scope, Turn};
use crate::chain::next;
use crate::driver::Owned;
use crate::error::{Result, check};
use crate::handles::{Kernel, Mem, Queue};

struct Launch<'a> {
    executable: &'a Executable,
    parameters: &'a [Parameter],
    /// For each parameter.
    arguments: &'a [Bound],
    range: Range,
}

/// Adds the launch to the queue of `commands`. `arguments` has one for each parameter.
pub fn enqueue(executable: &Executable, arguments: &[Bound], range: Range, mut commands: Commands) -> Result<Enqueued> {
    if range.groups.contains(&0) {
        // SAFETY: it takes only the events.
        unsafe { push!(commands, clEnqueueMarkerWithWaitList()) }?;
        return Ok(commands.finish());
    }
    let launch = Launch { executable, parameters: &executable.unit.signature.parameters, arguments, range };
    // A launch has no error code for a failed build.
    let variant = executable.variant(launch.choices()).map_err(|error| error.with_code(CL_OUT_OF_RESOURCES))?;
    let _turn = launch.wait_for_turn(commands.queue);
    let mut staging = Staging::new(executable);
    let ran = variant.with_kernel(|kernel| launch.run(&variant, kernel, &mut staging, &mut commands));
    let restored = staging.finish(ran.is_ok(), &mut commands);
    ran.and(restored).map(|()| commands.finish())
}

impl<'a> Launch<'a> {
    /// A launch without images is one command, and needs none.
    fn wait_for_turn(&self, queue: Queue) -> Option<Turn> {
        let target = &self.executable.target;
        let scope = if target.maps_in_place { Scope::Context(target.context) } else { Scope::Queue(queue) };
        let has_images = self.arguments.iter().any(|argument| matches!(argument, Bound::Image(_)));
        if has_images { Turn::wait_for(scope) } else { None }
    }

    fn choices(&self) -> Choices {
        let mut choices = Choices::default();
        choices.has_window = self.range.window.is_some();
        choices.needs_native =
            self.arguments.iter().any(|it| matches!(it, Bound::Image(image) if image.format.is_none()));
        for (index, (parameter, argument)) in self.parameters.iter().zip(self.arguments).enumerate() {
            let mut bound = lower::Bound::default();
            match (argument, parameter.kind) {
                (Bound::Image(image), Kind::Image { ty, .. }) => {
                    bound.format = image.format.filter(|_| ty.format.is_none());
                    // An image that is written under one name and read under another is undefined in OpenCL.
                    let is_aliased = self.is_written(index) && self.aliases(index).count() > 1;
                    // Asking for native images overrides the caution that the others are due.
                    bound.force_buffer = is_aliased || choices.needs_native && image.format.is_some();
                }
                (&Bound::Sampler(sampler), _) => bound.sampler = Some(sampler).filter(|&it| it != Default::default()),
                _ => {}
            }
            choices.bind(parameter, bound);
        }
        choices
    }

    /// The parameters with the same memory as this one, which is among them.
    fn aliases(&self, index: usize) -> impl Iterator<Item = &Parameter> {
        let storage = self.arguments[index].storage();
        self.parameters.iter().zip(self.arguments).filter(move |(_, it)| it.storage() == storage).map(|(it, _)| it)
    }

    /// Under any name.
    fn is_written(&self, index: usize) -> bool {
        self.aliases(index).any(|parameter| parameter.usage.written)
    }

    fn run(&self, variant: &Variant, kernel: Kernel, staging: &mut Staging<'a>, commands: &mut Commands) -> Result<()> {
        let mut uniforms = Vec::new();
        for (position, (argument, &origin)) in variant.interface.arguments.iter().zip(&variant.origins).enumerate() {
            let set = Setter { kernel, position: position as u32 };
            let mut set_uniform = |bytes: &[u8]| {
                let (context, flags) = (self.executable.target.context, CL_MEM_READ_ONLY | CL_MEM_COPY_HOST_PTR);
                // SAFETY: the driver only copies the bytes.
                let buffer = unsafe { Owned::buffer(context, flags, bytes.len(), bytes.as_ptr().cast_mut().cast()) }?;
                set.to::<Mem>(&buffer).map(|()| uniforms.push(buffer))
            };
            let [x, y, z] = self.range.groups;
            match origin {
                Origin::Groups => set.to(&[x, y, z, 0]),
                Origin::Window => set_uniform(self.range.window.as_ref().expect("the variant is for this range")),
                Origin::Parameter(index) => match (&argument.kind, &self.arguments[index]) {
                    (ArgumentKind::Buffer { .. }, Bound::Buffer { memory, .. }) => set.to(memory),
                    (ArgumentKind::Buffer { .. }, Bound::Value(bytes)) => set_uniform(bytes),
                    (ArgumentKind::BufferSize, &Bound::Buffer { bytes, .. }) => set.to(&(bytes as u32)),
                    (&ArgumentKind::PushConstants { bytes }, Bound::Value(value)) => {
                        let mut padded = value.clone();
                        padded.resize(bytes as usize, 0);
                        set.to(&padded[..])
                    }
                    (ArgumentKind::ImageExtent, Bound::Image(image)) => set.to(&image.extent()),
                    (ArgumentKind::Image { form: ImageForm::Native(_), .. }, Bound::Image(image)) => {
                        set.to(&image.memory)
                    }
                    (ArgumentKind::Image { .. }, Bound::Image(image)) if image.format.is_none() => {
                        let wanted =
                            "a format of GLSL's, since the device cannot use an OpenCL image as the shader does";
                        Err(fault(CL_IMAGE_FORMAT_NOT_SUPPORTED, &self.parameters[index], wanted))
                    }
                    (ArgumentKind::Image { .. }, Bound::Image(image)) => {
                        set.to(&staging.buffer(image, index, self.is_written(index), commands)?)
                    }
                    (kind, _) => unreachable!("{kind:?} is not the kind of its parameter"),
                },
            }?;
        }
        let (global, local) = texelc_host::work_sizes(&variant.interface, self.range.groups);
        // SAFETY: all arguments are set, and the kernel checks every access against the sizes among them.
        unsafe { push!(commands, clEnqueueNDRangeKernel(kernel, 3, ptr::null(), global.as_ptr(), local.as_ptr())) }
    }
}

#[derive(Clone, Copy)]
struct Setter {
    kernel: Kernel,
    position: u32,
}

impl Setter {
    fn to<T: ?Sized>(self, value: &T) -> Result<()> {
        // SAFETY: the driver copies the value, which has the type that the kernel's interface gives.
        let code = unsafe {
            next().clSetKernelArg(self.kernel, self.position, size_of_val(value), ptr::from_ref(value).cast())
        };
        check("clSetKernelArg", code)
    }
}
