//! Running dispatches, and moving bytes to and from a device.

use std::sync::Arc;
use std::time::Duration;

use crate::backend::Job;
use crate::{Buffer, Device, Dispatch, Error, Image, Region, Result, host_memory};

/// Runs dispatches and moves bytes. All the queues of a device share one order, and each call is complete on return.
#[derive(Clone)]
pub struct Queue {
    device: Device,
}

/// Dispatches that run one after another, without the host between them. Each sees what those before it wrote.
#[must_use = "a chain does nothing until it is run"]
pub struct Chain<'a> {
    device: &'a Device,
    dispatches: Vec<&'a Dispatch>,
}

impl Queue {
    pub(crate) fn new(device: &Device) -> Queue {
        Queue { device: device.clone() }
    }

    /// Starts a chain with one dispatch.
    pub fn dispatch<'a>(&'a self, first: &'a Dispatch) -> Chain<'a> {
        self.chain([first])
    }

    /// A chain of these dispatches, in order.
    pub fn chain<'a>(&'a self, dispatches: impl IntoIterator<Item = &'a Dispatch>) -> Chain<'a> {
        Chain { device: &self.device, dispatches: dispatches.into_iter().collect() }
    }

    /// All of a buffer's bytes.
    pub fn read_buffer(&self, buffer: &Buffer) -> Result<Vec<u8>> {
        let mut bytes = zeros(buffer.bytes())?;
        self.read_buffer_at(buffer, 0, &mut bytes)?;
        Ok(bytes)
    }

    /// Fills `bytes` from `offset` on. The range must lie inside the buffer.
    pub fn read_buffer_at(&self, buffer: &Buffer, offset: u64, bytes: &mut [u8]) -> Result<()> {
        self.check_range(buffer, offset, bytes)?;
        if bytes.is_empty() { Ok(()) } else { buffer.object().read(offset, bytes) }
    }

    /// Stores `bytes` from `offset` on. The range must lie inside the buffer.
    pub fn write_buffer(&self, buffer: &Buffer, offset: u64, bytes: &[u8]) -> Result<()> {
        self.check_range(buffer, offset, bytes)?;
        if bytes.is_empty() { Ok(()) } else { buffer.object().write(offset, bytes) }
    }

    /// The bytes of all levels, laid out as [`crate::ImageInfo`] says.
    pub fn read_image(&self, image: &Image) -> Result<Vec<u8>> {
        let mut bytes = zeros(image.info().bytes())?;
        for (region, range) in levels(image) {
            self.read_region(image, region, &mut bytes[range])?;
        }
        Ok(bytes)
    }

    /// Replaces all levels. `bytes` is laid out as [`crate::ImageInfo`] says.
    pub fn write_image(&self, image: &Image, bytes: &[u8]) -> Result<()> {
        check_length(bytes, image.info().bytes(), image)?;
        levels(image).try_for_each(|(region, range)| self.write_region(image, region, &bytes[range]))
    }

    /// Fills `bytes` with the texels of a region, laid out as an image of the region's size would be.
    pub fn read_region(&self, image: &Image, region: Region, bytes: &mut [u8]) -> Result<()> {
        image.object().read(self.check_region(image, region, bytes)?, bytes)
    }

    /// Replaces the texels of a region. `bytes` is laid out as for [`Queue::read_region`].
    pub fn write_region(&self, image: &Image, region: Region, bytes: &[u8]) -> Result<()> {
        image.object().write(self.check_region(image, region, bytes)?, bytes)
    }

    fn check_range(&self, buffer: &Buffer, offset: u64, bytes: &[u8]) -> Result<()> {
        self.device.check_owns(buffer.device(), "the buffer")?;
        if offset.saturating_add(bytes.len() as u64) > buffer.bytes() {
            let (length, size) = (bytes.len(), buffer.bytes());
            return Err(Error::Invalid(format!("{length} bytes at {offset} are no part of a buffer of {size}")));
        }
        Ok(())
    }

    /// Gives the region as the image's object counts its levels.
    fn check_region(&self, image: &Image, region: Region, bytes: &[u8]) -> Result<Region> {
        self.device.check_owns(image.device(), "the image")?;
        image.info().check_region(region)?;
        check_length(bytes, image.info().region_bytes(region), image)?;
        Ok(Region { level: image.levels().start + region.level, ..region })
    }
}

impl<'a> Chain<'a> {
    /// Adds a dispatch at the end.
    pub fn then(mut self, next: &'a Dispatch) -> Chain<'a> {
        self.dispatches.push(next);
        self
    }

    /// Gives the time in each kernel, without building and transfers. If a dispatch is at fault, none runs.
    pub fn run(self) -> Result<Vec<Duration>> {
        let job = |dispatch: &&Dispatch| {
            self.device.check_owns(dispatch.program().device(), "the program")?;
            dispatch.job()
        };
        let jobs: Vec<Arc<Job>> = self.dispatches.iter().map(job).collect::<Result<_>>()?;
        let working: Vec<usize> = (0..jobs.len()).filter(|&index| !jobs[index].groups.contains(&0)).collect();
        let mut times = vec![Duration::ZERO; jobs.len()];
        if !working.is_empty() {
            let work: Vec<&Job> = working.iter().map(|&index| &*jobs[index]).collect();
            for (index, time) in working.into_iter().zip(self.device.backend().run(&work)?) {
                times[index] = time;
            }
        }
        Ok(times)
    }
}

fn zeros(bytes: u64) -> Result<Vec<u8>> {
    host_memory::check_room("a copy on the host", bytes)?;
    Ok(vec![0; bytes as usize])
}

fn levels(image: &Image) -> impl Iterator<Item = (Region, std::ops::Range<usize>)> {
    let info = image.info();
    let offset = move |level| info.level_offset(level) as usize;
    (0..info.levels).map(move |level| (info.whole(level), offset(level)..offset(level + 1)))
}

fn check_length(bytes: &[u8], expected: u64, image: &Image) -> Result<()> {
    if bytes.len() as u64 == expected {
        return Ok(());
    }
    Err(Error::Invalid(format!("these texels of a {} take {expected} bytes, not {}", image.info(), bytes.len())))
}
