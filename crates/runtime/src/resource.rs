//! Buffers and images. They are handles: a clone is the same memory, which is freed with the last.

use std::ops::Range;
use std::sync::Arc;

use crate::backend::{BufferObject, ImageObject};
use crate::device::Reservation;
use crate::{Device, Error, ImageInfo, Result};

/// A backend's object, and its share of the device's memory.
struct Memory<Object: ?Sized> {
    object: Box<Object>,
    reservation: Reservation,
}

/// Bytes on a device. [`Device::buffer`] makes one, and a [`Queue`](crate::Queue) reads and writes it.
#[derive(Clone)]
pub struct Buffer {
    memory: Arc<Memory<dyn BufferObject>>,
    pub(crate) writable: bool,
}

impl Buffer {
    pub(crate) fn new(device: &Device, bytes: u64) -> Result<Buffer> {
        let reservation = device.reserve("a buffer", bytes)?;
        Ok(Buffer { memory: Arc::new(Memory { object: device.backend().buffer(bytes)?, reservation }), writable: true })
    }

    /// Its length.
    pub fn bytes(&self) -> u64 {
        self.memory.reservation.bytes
    }

    /// The device that holds it.
    pub fn device(&self) -> &Device {
        &self.memory.reservation.device
    }

    /// The same memory, as a handle that no shader may write through.
    pub fn read_only(&self) -> Buffer {
        Buffer { writable: false, ..self.clone() }
    }

    pub(crate) fn object(&self) -> &dyn BufferObject {
        &*self.memory.object
    }

    pub(crate) fn overlaps(&self, other: &Buffer) -> bool {
        Arc::ptr_eq(&self.memory, &other.memory)
    }
}

/// An image on a device, or one level of one. [`Device::image`] makes it.
#[derive(Clone)]
pub struct Image {
    memory: Arc<Memory<dyn ImageObject>>,
    info: ImageInfo,
    first_level: u32,
    pub(crate) writable: bool,
}

impl Image {
    pub(crate) fn new(device: &Device, info: ImageInfo) -> Result<Image> {
        info.validate()?;
        let reservation = device.reserve(&format!("a {info}"), info.bytes())?;
        Ok(Image {
            memory: Arc::new(Memory { object: device.backend().image(info)?, reservation }),
            info,
            first_level: 0,
            writable: true,
        })
    }

    /// Its shape, format and size. Those of a level describe that level alone.
    pub fn info(&self) -> ImageInfo {
        self.info
    }

    /// The device that holds it.
    pub fn device(&self) -> &Device {
        &self.memory.reservation.device
    }

    /// The same memory, as a handle that no shader may write through.
    pub fn read_only(&self) -> Image {
        Image { writable: false, ..self.clone() }
    }

    /// One level, as an image of its own in the same memory. Bound whole, a storage image is its first level.
    pub fn level(&self, level: u32) -> Result<Image> {
        if level >= self.info.levels {
            return Err(Error::Invalid(format!("this {} has no level {level}, only {}", self.info, self.info.levels)));
        }
        Ok(Image { info: self.info.level(level), first_level: self.first_level + level, ..self.clone() })
    }

    pub(crate) fn object(&self) -> &dyn ImageObject {
        &*self.memory.object
    }

    /// Which of the object's levels it is: all or one.
    pub(crate) fn levels(&self) -> Range<u32> {
        self.first_level..self.first_level + self.info.levels
    }

    pub(crate) fn overlaps(&self, other: &Image) -> bool {
        let (ours, theirs) = (self.levels(), other.levels());
        Arc::ptr_eq(&self.memory, &other.memory) && ours.start < theirs.end && theirs.start < ours.end
    }
}
