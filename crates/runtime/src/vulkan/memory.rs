//! Device memory, buffers, and the staging buffers through which all bytes come and go.

use std::sync::Arc;

use ash::vk::{self, BufferUsageFlags as Usage, MemoryPropertyFlags as Property};

use super::driver::{Driver, Owned};
use crate::backend::BufferObject;
use crate::{Error, Result, host_memory};

pub(super) struct Allocation {
    pub raw: Owned<vk::DeviceMemory>,
    _counted: Arc<()>,
}

/// Memory with all of `required` and, if there is such, all of `preferred`.
pub(super) fn allocate(
    driver: &Arc<Driver>,
    needs: vk::MemoryRequirements,
    required: Property,
    preferred: Property,
) -> Result<Allocation> {
    let (counted, limit) = (driver.allocations.clone(), driver.abilities.properties.limits.max_memory_allocation_count);
    Error::check_limit("the work", Arc::strong_count(&counted) as u64 - 1, "buffers and images", limit)?;
    let memory = &driver.abilities.memory;
    let find = |flags| {
        let suits = |&index: &u32| {
            let ty = memory.memory_types[index as usize];
            let has_room = needs.size <= memory.memory_heaps[ty.heap_index as usize].size;
            needs.memory_type_bits >> index & 1 == 1 && ty.property_flags.contains(flags) && has_room
        };
        (0..memory.memory_type_count).find(suits)
    };
    let index = find(required | preferred)
        .or_else(|| find(required))
        .ok_or_else(|| Error::Unsupported(format!("a heap with room for {} bytes", needs.size)))?;
    let allocate = vk::MemoryAllocateInfo::default().allocation_size(needs.size).memory_type_index(index);
    // SAFETY: the type is one of the device's, and the size is neither zero nor more than its heap.
    let raw = driver.own("allocate memory", unsafe { driver.raw.allocate_memory(&allocate, None) })?;
    Ok(Allocation { raw, _counted: counted })
}

pub(super) struct Buffer {
    pub raw: Owned<vk::Buffer>,
    memory: Allocation,
}

impl Buffer {
    fn new(driver: &Arc<Driver>, bytes: u64, required: Property, preferred: Property) -> Result<Buffer> {
        let blocks = Usage::STORAGE_BUFFER | Usage::UNIFORM_BUFFER;
        let usage = Usage::TRANSFER_SRC
            | Usage::TRANSFER_DST
            | blocks
            | Usage::STORAGE_TEXEL_BUFFER
            | Usage::UNIFORM_TEXEL_BUFFER;
        let create = vk::BufferCreateInfo::default().size(bytes.max(1).next_multiple_of(4)).usage(usage);
        // SAFETY: the memory is made to the buffer's requirements, and bound once.
        unsafe {
            let raw = driver.own("make a buffer", driver.raw.create_buffer(&create, None))?;
            let memory = allocate(driver, driver.raw.get_buffer_memory_requirements(*raw), required, preferred)?;
            driver.raw.bind_buffer_memory(*raw, *memory.raw, 0).map_err(Error::driver("make a buffer"))?;
            Ok(Buffer { raw, memory })
        }
    }

    pub fn zeros(driver: &Arc<Driver>, bytes: u64) -> Result<Buffer> {
        let buffer = Buffer::new(driver, bytes, Property::empty(), Property::DEVICE_LOCAL)?;
        // SAFETY: the buffer is a whole number of words.
        driver.submit(|commands| unsafe { driver.raw.cmd_fill_buffer(commands, *buffer.raw, 0, vk::WHOLE_SIZE, 0) })?;
        Ok(buffer)
    }

    /// Runs `copy` with a buffer that holds `bytes`.
    pub fn upload(driver: &Arc<Driver>, bytes: &[u8], copy: impl FnOnce(vk::Buffer) -> Result<()>) -> Result<()> {
        let (staging, mapped) = Buffer::staging(driver, bytes.len())?;
        // SAFETY: the mapping is at least as long, and nothing else reaches it.
        unsafe { mapped.copy_from_nonoverlapping(bytes.as_ptr(), bytes.len()) };
        copy(*staging.raw)
    }

    /// Runs `copy`, which fills a buffer as long as `bytes`, and reads that.
    pub fn download(driver: &Arc<Driver>, bytes: &mut [u8], copy: impl FnOnce(vk::Buffer) -> Result<()>) -> Result<()> {
        let (staging, mapped) = Buffer::staging(driver, bytes.len())?;
        copy(*staging.raw)?;
        // SAFETY: the mapping is at least as long, and the device is done with it.
        unsafe { mapped.copy_to_nonoverlapping(bytes.as_mut_ptr(), bytes.len()) };
        Ok(())
    }

    /// A buffer, and its bytes in the host's address space until it is dropped.
    fn staging(driver: &Arc<Driver>, bytes: usize) -> Result<(Buffer, *mut u8)> {
        host_memory::check_room("a transfer", bytes as u64)?;
        let buffer =
            Buffer::new(driver, bytes as u64, Property::HOST_VISIBLE | Property::HOST_COHERENT, Property::HOST_CACHED)?;
        // SAFETY: the memory is visible to the host, and not mapped yet.
        let mapped =
            unsafe { driver.raw.map_memory(*buffer.memory.raw, 0, vk::WHOLE_SIZE, vk::MemoryMapFlags::empty()) };
        Ok((buffer, mapped.map_err(Error::driver("map memory"))?.cast()))
    }

    /// Copies runs of bytes between this buffer and `staging`.
    pub fn exchange(&self, staging: vk::Buffer, way: Way, runs: impl IntoIterator<Item = Run>) -> Result<()> {
        let copy = |Run { offset, staging_offset, length }| match way {
            Way::In => vk::BufferCopy { src_offset: staging_offset, dst_offset: offset, size: length },
            Way::Out => vk::BufferCopy { src_offset: offset, dst_offset: staging_offset, size: length },
        };
        let (copies, driver) = (runs.into_iter().map(copy).collect::<Vec<_>>(), &self.raw.driver);
        let (source, target) = if way == Way::In { (staging, *self.raw) } else { (*self.raw, staging) };
        // SAFETY: the public types have checked the ranges.
        driver.submit(|commands| unsafe { driver.raw.cmd_copy_buffer(commands, source, target, &copies) })
    }
}

/// Neighbouring bytes of a buffer, and their place in a staging buffer.
pub(super) struct Run {
    pub offset: u64,
    pub staging_offset: u64,
    pub length: u64,
}

/// Whether bytes go to the device or come from it.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Way {
    In,
    Out,
}

impl BufferObject for Buffer {
    fn read(&self, offset: u64, bytes: &mut [u8]) -> Result<()> {
        let run = Run { offset, staging_offset: 0, length: bytes.len() as u64 };
        Buffer::download(&self.raw.driver, bytes, |staging| self.exchange(staging, Way::Out, [run]))
    }

    fn write(&self, offset: u64, bytes: &[u8]) -> Result<()> {
        let run = Run { offset, staging_offset: 0, length: bytes.len() as u64 };
        Buffer::upload(&self.raw.driver, bytes, |staging| self.exchange(staging, Way::In, [run]))
    }
}
