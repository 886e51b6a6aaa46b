//! What the application passes for a parameter, and whether that will do.

use opencl_sys::*;
use texelc::ir::kernel::{self, Address, Filter};
use texelc::limits;

use super::device::Target;
use super::image::Image;
use super::signature::{Kind, Parameter};
use crate::driver::{Plain, Query};
use crate::error::{Error, Result, ensure};
use crate::handles::{Context, Mem, Sampler};
use crate::registry::{MEMORY, SAMPLERS};

/// The bytes that `clSetKernelArg` got, of a size that suits the parameter.
#[derive(Clone)]
pub struct Given(Vec<u8>);

/// An argument, as the driver describes it.
pub enum Bound {
    Buffer {
        memory: Mem,
        bytes: usize,
    },
    Image(Image),
    Sampler(kernel::Sampler),
    Value(Vec<u8>),
    /// For a parameter that the shader does not use.
    Nothing,
}

impl Given {
    /// `value` is called only once `size` is known to be right.
    pub fn new(parameter: &Parameter, size: usize, value: impl FnOnce() -> Option<Vec<u8>>) -> Result<Given> {
        let (bytes, padded_bytes) = match parameter.kind {
            Kind::Value { bytes, padded_bytes } => (bytes, padded_bytes),
            _ => (size_of::<Mem>(), size_of::<Mem>()),
        };
        let fits = size == bytes || size == padded_bytes;
        ensure!(fits, CL_INVALID_ARG_SIZE, "`{}` takes {bytes} bytes, not {size}", parameter.full_name());
        match (value(), parameter.kind) {
            (Some(value), _) => Ok(Given(value)),
            (None, Kind::Value { .. }) => Err(fault(CL_INVALID_ARG_VALUE, parameter, "a value")),
            (None, _) => Ok(Given(vec![0; size])),
        }
    }

    fn handle<H: Plain>(&self) -> H {
        assert_eq!(self.0.len(), size_of::<H>());
        // SAFETY: these are as many bytes as a handle has, and any are one.
        unsafe { self.0.as_ptr().cast::<H>().read_unaligned() }
    }
}

impl Bound {
    /// Asks the driver what the argument is, and fails if that does not suit the parameter.
    pub fn new(parameter: &Parameter, given: &Given, target: &Target) -> Result<Bound> {
        match parameter.kind {
            Kind::Value { .. } => Ok(Bound::Value(given.0.clone())),
            Kind::Sampler => sampler(parameter, given.handle(), target.context).map(Bound::Sampler),
            Kind::Buffer { least_bytes, is_open } => {
                let memory = given.handle();
                let bytes = buffer_size(parameter, memory, target.context)?;
                if bytes < least_bytes && parameter.usage.used {
                    return Err(fault(CL_INVALID_MEM_OBJECT, parameter, &format!("at least {least_bytes} bytes")));
                }
                if bytes as u64 > limits::RESOURCE_BYTES && is_open {
                    return Err(fault(CL_MAX_SIZE_RESTRICTION_EXCEEDED, parameter, "less than 2 GiB"));
                }
                Ok(Bound::Buffer { memory, bytes })
            }
            Kind::Image { .. } if given.handle::<Mem>() == Mem::default() && !parameter.usage.used => {
                Ok(Bound::Nothing)
            }
            Kind::Image { ty, samples, .. } => {
                check_memory(parameter, given.handle(), target.context)?;
                Image::new(given.handle(), parameter, ty, samples, &target.answers.formats).map(Bound::Image)
            }
        }
    }

    /// The object that holds its bytes.
    pub fn storage(&self) -> Option<Mem> {
        match self {
            Bound::Buffer { memory, .. } => Some(*memory),
            Bound::Image(image) => Some(image.buffer.unwrap_or(image.memory)),
            _ => None,
        }
    }
}

/// The error for an argument that is not what its parameter wants.
pub fn fault(code: i32, parameter: &Parameter, wanted: &str) -> Error {
    Error::new(code, format!("`{}` needs {wanted}", parameter.full_name()))
}

fn check_memory(parameter: &Parameter, memory: Mem, context: Context) -> Result<()> {
    MEMORY
        .get(memory)
        .ok_or_else(|| fault(CL_INVALID_MEM_OBJECT, parameter, "a memory object that is not released"))?;
    check_context(parameter, memory.get(CL_MEM_CONTEXT)?, context)
}

fn check_context(parameter: &Parameter, owner: Context, context: Context) -> Result<()> {
    ensure!(owner == context, CL_INVALID_CONTEXT, "what `{}` got belongs to another context", parameter.full_name());
    Ok(())
}

/// OpenCL lets a buffer be null. That one is empty.
fn buffer_size(parameter: &Parameter, memory: Mem, context: Context) -> Result<usize> {
    if memory == Mem::default() {
        return Ok(0);
    }
    check_memory(parameter, memory, context)?;
    match memory.get(CL_MEM_TYPE)? {
        CL_MEM_OBJECT_BUFFER => memory.get(CL_MEM_SIZE),
        _ => Err(fault(CL_INVALID_MEM_OBJECT, parameter, "a buffer")),
    }
}

/// The texture's type says whether coordinates are normalised, so the sampler does not.
fn sampler(parameter: &Parameter, sampler: Sampler, context: Context) -> Result<kernel::Sampler> {
    SAMPLERS.get(sampler).ok_or_else(|| fault(CL_INVALID_SAMPLER, parameter, "a sampler that is not released"))?;
    check_context(parameter, sampler.get(CL_SAMPLER_CONTEXT)?, context)?;
    let filter = match sampler.get(CL_SAMPLER_FILTER_MODE)? {
        CL_FILTER_LINEAR => Filter::Linear,
        _ => Filter::Nearest,
    };
    let address = match sampler.get(CL_SAMPLER_ADDRESSING_MODE)? {
        CL_ADDRESS_CLAMP => Address::Border,
        CL_ADDRESS_REPEAT => Address::Repeat,
        CL_ADDRESS_MIRRORED_REPEAT => Address::Mirror,
        _ => Address::Clamp,
    };
    Ok(kernel::Sampler { filter, address })
}
