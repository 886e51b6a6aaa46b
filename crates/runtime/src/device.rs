//! An open device, which makes every other object and counts their memory.

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use crate::backend::{Adapter, Backend};
use crate::{
    Api, Buffer, Choice, DeviceInfo, Error, Hardware, Image, ImageInfo, Program, ProgramOptions, Queue, Result, Shader,
    host_memory,
};

/// Drivers crash where one of their own allocations fails, so none is opened with less room than this.
const DRIVER_BYTES: u64 = 128 << 20;

/// An open device. Its clones, and all that it makes, keep it open.
#[derive(Clone)]
pub struct Device(Arc<Shared>);

struct Shared {
    info: DeviceInfo,
    backend: Box<dyn Backend>,
    allocated: AtomicU64,
}

/// What [`Device::first_that`] found.
pub struct Chosen<T> {
    /// The first device on which the attempt succeeded.
    pub device: Device,
    /// What the attempt gave.
    pub value: T,
    /// The faster devices that would not do, each with the reason.
    pub passed_over: Vec<String>,
}

impl Device {
    /// The fastest device that `choice` allows.
    pub fn open(choice: &Choice) -> Result<Device> {
        Ok(Device::first_that(choice, |_| Ok(()))?.device)
    }

    /// The fastest device that has what the shader needs.
    pub fn for_shader(shader: &Shader) -> Result<Device> {
        Ok(Device::first_that(&Choice::Auto, |device| device.program(shader))?.device)
    }

    /// Tries the devices that `choice` allows, fastest first, until `attempt` succeeds or fails for a reason that no
    /// device would mend.
    ///
    /// ```
    /// use texelc_runtime::{Choice, Device};
    ///
    /// let chosen = Device::first_that(&Choice::Auto, |device| device.buffer(1 << 20))?;
    /// println!("running on {}, and not on {:?}", chosen.device.info(), chosen.passed_over);
    /// assert_eq!(chosen.value.bytes(), 1 << 20);
    /// # Ok::<(), texelc_runtime::Error>(())
    /// ```
    pub fn first_that<T>(choice: &Choice, mut attempt: impl FnMut(&Device) -> Result<T>) -> Result<Chosen<T>> {
        let (adapters, absent) = choice.adapters();
        let is_only_one = adapters.len() == 1 && absent.is_empty();
        let mut passed_over = Vec::new();
        for adapter in adapters {
            let name = adapter.info.to_string();
            match Device::open_adapter(adapter).and_then(|device| Ok((attempt(&device)?, device))) {
                Ok((value, device)) => return Ok(Chosen { device, value, passed_over }),
                Err(error @ Error::Compile(_)) if is_only_one => return Err(error),
                Err(error) if error.depends_on_device() => passed_over.push(format!("{name}: {error}")),
                Err(error) => return Err(error),
            }
        }
        Err(Error::NoDevice { reasons: [passed_over, absent].concat() })
    }

    fn open_adapter(Adapter { info, open }: Adapter) -> Result<Device> {
        if info.api != Api::Cpu {
            host_memory::check_address_space("the driver", DRIVER_BYTES)?;
        }
        Ok(Device(Arc::new(Shared { info, backend: open()?, allocated: AtomicU64::new(0) })))
    }

    /// Its name, its limits and what it lacks.
    pub fn info(&self) -> &DeviceInfo {
        &self.0.info
    }

    /// The bytes in the buffers and images that are alive.
    pub fn allocated_bytes(&self) -> u64 {
        self.0.allocated.load(Ordering::Relaxed)
    }

    /// A buffer of zeros.
    pub fn buffer(&self, bytes: u64) -> Result<Buffer> {
        Buffer::new(self, bytes)
    }

    /// A buffer with these contents.
    pub fn buffer_from(&self, bytes: &[u8]) -> Result<Buffer> {
        let buffer = self.buffer(bytes.len() as u64)?;
        self.queue().write_buffer(&buffer, 0, bytes)?;
        Ok(buffer)
    }

    /// An image whose bytes are zeros.
    pub fn image(&self, info: ImageInfo) -> Result<Image> {
        Image::new(self, info)
    }

    /// An image with these contents.
    pub fn image_from(&self, info: ImageInfo, bytes: &[u8]) -> Result<Image> {
        let image = self.image(info)?;
        self.queue().write_image(&image, bytes)?;
        Ok(image)
    }

    /// The shader in the form that suits this device best.
    pub fn program(&self, shader: &Shader) -> Result<Program> {
        self.program_with(shader, ProgramOptions::default())
    }

    /// The shader in the form that `options` asks for.
    pub fn program_with(&self, shader: &Shader, options: ProgramOptions) -> Result<Program> {
        Program::new(self, shader, options)
    }

    /// A handle that runs dispatches and moves bytes on this device.
    pub fn queue(&self) -> Queue {
        Queue::new(self)
    }

    pub(crate) fn backend(&self) -> &dyn Backend {
        &*self.0.backend
    }

    /// Refuses what belongs to `owner`, unless that is this device.
    pub(crate) fn check_owns(&self, owner: &Device, what: &str) -> Result<()> {
        if Arc::ptr_eq(&self.0, &owner.0) {
            return Ok(());
        }
        Err(Error::Invalid(format!("{what} was made by another device: {}, opened separately", owner.info())))
    }

    /// Counts `bytes` against the device's memory until the result is dropped.
    pub(crate) fn reserve(&self, what: &str, bytes: u64) -> Result<Reservation> {
        let DeviceInfo { limits, hardware, .. } = self.info();
        Error::check_limit(what, bytes, "bytes", limits.resource_bytes)?;
        if *hardware != Hardware::DiscreteGpu {
            host_memory::check_room(what, bytes)?;
        }
        let total = self.0.allocated.fetch_add(bytes, Ordering::Relaxed) + bytes;
        let reservation = Reservation { device: self.clone(), bytes };
        Error::check_limit(format_args!("{what}, with all others,"), total, "bytes", limits.memory_bytes)?;
        Ok(reservation)
    }
}

/// A resource's share of its device's memory.
pub(crate) struct Reservation {
    pub device: Device,
    pub bytes: u64,
}

impl Drop for Reservation {
    fn drop(&mut self) {
        self.device.0.allocated.fetch_sub(self.bytes, Ordering::Relaxed);
    }
}
