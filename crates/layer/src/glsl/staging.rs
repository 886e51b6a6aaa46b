//! The application's images as buffers, for the length of one launch.

use std::ffi::c_void;
use std::ptr;

use opencl_sys::*;
use parking_lot::Mutex;
use rustc_hash::FxHashMap;
use texelc::ir::kernel::Kernel;
use texelc::limits;

use super::commands::{Commands, push};
use super::device::Target;
use super::executable::Executable;
use super::image::Image;
use crate::chain::next;
use crate::driver::{AsImage, Owned, Query};
use crate::error::{Result, ensure};
use crate::handles::{Mem, Queue};

const ORIGIN: [usize; 3] = [0; 3];
/// To unmap, PoCL searches the mappings of all launches that still wait. Each costs as much as copying this many bytes.
const BYTES_PER_MAPPING: usize = 64;
/// So few are searched at no cost worth saving.
const FEW_MAPPINGS: usize = 256;

/// For each parameter, the buffer that its last image was copied to. A queue that runs in order can use it again at
/// once, so that a thousand launches in it need no more memory than one.
#[derive(Default)]
pub struct Scratch(Mutex<FxHashMap<usize, Spare>>);

struct Spare {
    buffer: Owned<Mem>,
    queue: Queue,
}

/// The images that one launch has turned into buffers so far.
pub struct Staging<'a> {
    executable: &'a Executable,
    staged: Vec<Staged<'a>>,
}

struct Staged<'a> {
    image: &'a Image,
    parameter: usize,
    is_written: bool,
    /// Where the image is mapped, if it is not copied.
    mapping: Option<*mut c_void>,
    buffer: Option<Owned<Mem>>,
}

impl<'a> Staging<'a> {
    pub fn new(executable: &'a Executable) -> Staging<'a> {
        Staging { executable, staged: Vec::new() }
    }

    /// A buffer with the image's texels, from the next command on. An image that is bound twice gets the same one.
    pub fn buffer(
        &mut self,
        image: &'a Image,
        parameter: usize,
        is_written: bool,
        commands: &mut Commands,
    ) -> Result<Mem> {
        let fits = image.bytes() as u64 <= limits::RESOURCE_BYTES;
        ensure!(fits, CL_INVALID_IMAGE_SIZE, "an image in buffer form must be smaller than 2 GiB");
        let earlier = self.staged.iter().find(|staged| staged.image.memory == image.memory);
        if let Some(buffer) = image.buffer.or_else(|| earlier?.buffer.as_deref().copied()) {
            return Ok(buffer);
        }
        let mut staged = Staged { image, parameter, is_written, mapping: None, buffer: None };
        let result = match can_map(&self.executable.target, image)? && is_mapping_cheaper(image)? {
            true => staged.map(&self.executable.target, commands),
            false => staged.copy(self.executable, commands),
        };
        self.staged.push(staged);
        result
    }

    /// Gives the images back. It must be called after a failure too, when nothing is written but all is unmapped.
    pub fn finish(self, has_run: bool, commands: &mut Commands) -> Result<()> {
        let scratch = &self.executable.scratch;
        self.staged.into_iter().map(|staged| staged.finish(has_run, scratch, commands)).fold(Ok(()), Result::and)
    }
}

impl Staged<'_> {
    /// Lays a buffer over the image's own memory, at a cost that does not depend on its size.
    fn map(&mut self, target: &Target, commands: &mut Commands) -> Result<Mem> {
        let (image, flags) = (self.image, if self.is_written { CL_MAP_WRITE } else { CL_MAP_READ });
        let (mut row_pitch, mut slice_pitch, mut texels) = (0, 0, ptr::null_mut());
        commands.push("clEnqueueMapImage", |queue, order| {
            let (origin, region, mut code) = (ORIGIN.as_ptr(), image.region.as_ptr(), CL_SUCCESS);
            let (row, slice, count, events) = (&mut row_pitch, &mut slice_pitch, order.count, order.events);
            // SAFETY: the region is the whole image, and the results have their places.
            texels = unsafe {
                let (memory, event) = (image.memory, order.event);
                next().clEnqueueMapImage(
                    queue, memory, 0, flags, origin, region, row, slice, count, events, event, &mut code,
                )
            };
            code
        })?;
        self.mapping = Some(texels);
        // SAFETY: the mapping has these bytes, and is undone only by a command after the kernel.
        let buffer = unsafe { Owned::buffer(target.context, CL_MEM_USE_HOST_PTR, image.bytes(), texels) }?;
        Ok(**self.buffer.insert(buffer))
    }

    /// Even an image that is only written is copied in, since the shader need not write all of it.
    fn copy(&mut self, executable: &Executable, commands: &mut Commands) -> Result<Mem> {
        let (image, context) = (self.image, executable.target.context);
        // SAFETY: no host memory is lent.
        let allocate = || unsafe { Owned::buffer(context, CL_MEM_READ_WRITE, image.bytes(), ptr::null_mut()) };
        let buffer =
            executable.scratch.take(self.parameter, commands.queue, image.bytes()).map_or_else(allocate, Ok)?;
        // SAFETY: the region is the whole image, and the buffer has room for it.
        unsafe {
            push!(
                commands,
                clEnqueueCopyImageToBuffer(image.memory, *buffer, ORIGIN.as_ptr(), image.region.as_ptr(), 0)
            )
        }?;
        Ok(**self.buffer.insert(buffer))
    }

    fn finish(self, has_run: bool, scratch: &Scratch, commands: &mut Commands) -> Result<()> {
        let (memory, origin, region) = (self.image.memory, ORIGIN.as_ptr(), self.image.region.as_ptr());
        if let Some(texels) = self.mapping {
            // SAFETY: `map` got the pointer for this image.
            return unsafe { push!(commands, clEnqueueUnmapMemObject(memory, texels)) };
        }
        let Some(buffer) = self.buffer else { return Ok(()) };
        if self.is_written && has_run {
            // SAFETY: as in `copy`.
            unsafe { push!(commands, clEnqueueCopyBufferToImage(*buffer, memory, 0, origin, region)) }?;
        }
        let _earlier = scratch.0.lock().insert(self.parameter, Spare { buffer, queue: commands.queue });
        Ok(())
    }
}

impl Scratch {
    fn take(&self, parameter: usize, queue: Queue, bytes: usize) -> Option<Owned<Mem>> {
        let spare = self.0.lock().remove(&parameter)?;
        let is_in_order = queue.get::<u64>(CL_QUEUE_PROPERTIES).ok()? & CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE == 0;
        let has_room = spare.buffer.get::<usize>(CL_MEM_SIZE).ok()? >= bytes;
        (spare.queue == queue && is_in_order && has_room).then_some(spare.buffer)
    }
}

/// Whether the host may map the image, and its texels then lie as a kernel expects them in a buffer.
fn can_map(target: &Target, image: &Image) -> Result<bool> {
    if !target.maps_in_place
        || image.flags & (CL_MEM_HOST_NO_ACCESS | CL_MEM_HOST_READ_ONLY | CL_MEM_HOST_WRITE_ONLY) != 0
    {
        return Ok(false);
    }
    let is_packed = image.memory.get::<usize>(CL_MEM_SIZE)? == image.bytes()
        && AsImage(image.memory).get::<usize>(CL_IMAGE_ROW_PITCH)? == image.region[0] * image.texel_bytes;
    let lent: usize = if image.flags & CL_MEM_USE_HOST_PTR != 0 { image.memory.get(CL_MEM_HOST_PTR)? } else { 0 };
    Ok(is_packed && lent.is_multiple_of(Kernel::ALIGNMENT as usize))
}

fn is_mapping_cheaper(image: &Image) -> Result<bool> {
    let mappings = image.memory.get::<u32>(CL_MEM_MAP_COUNT)? as usize;
    Ok(mappings < FEW_MAPPINGS.max(image.bytes() / BYTES_PER_MAPPING))
}
