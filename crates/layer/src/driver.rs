//! The layer's own use of the driver: queries, and objects that it owns.

use std::ffi::c_void;
use std::mem::{ManuallyDrop, MaybeUninit};
use std::ops::Deref;
use std::ptr;

use opencl_sys::{CL_SUCCESS, cl_image_format};

use crate::chain::{chain, next};
use crate::error::{Result, check};
use crate::handles::*;

/// What a driver may write an answer to.
///
/// # Safety
///
/// Any bytes of its size must be a value of the type.
pub unsafe trait Plain: Copy {}

macro_rules! plain {
    ($($ty:ty),*) => {$(
        // SAFETY: it consists of integers or pointers, with no padding.
        unsafe impl Plain for $ty {}
    )*};
}

plain! { u8, i32, u32, u64, usize, cl_image_format, Platform, Device, Context, Queue, Mem, Sampler }

/// What a `clGet…Info` function answers for.
pub trait Query: Copy {
    /// That function's name.
    const FUNCTION: &str;

    /// Calls it. The last three arguments must meet its rules.
    unsafe fn ask(self, name: u32, size: usize, value: *mut c_void, size_ret: *mut usize) -> i32;

    /// `T` is the type that the specification gives.
    fn get<T: Plain>(self, name: u32) -> Result<T> {
        let mut value = MaybeUninit::<T>::zeroed();
        // SAFETY: there is room for a `T`, and any bytes are one.
        unsafe {
            check(Self::FUNCTION, self.ask(name, size_of::<T>(), value.as_mut_ptr().cast(), ptr::null_mut()))?;
            Ok(value.assume_init())
        }
    }

    fn list<T: Plain + Default>(self, name: u32) -> Result<Vec<T>> {
        let mut bytes = 0;
        // SAFETY: the first call writes only the size, and the second has the room that it is told of.
        unsafe {
            check(Self::FUNCTION, self.ask(name, 0, ptr::null_mut(), &mut bytes))?;
            let mut items = vec![T::default(); bytes.div_ceil(size_of::<T>())];
            check(Self::FUNCTION, self.ask(name, bytes, items.as_mut_ptr().cast(), ptr::null_mut()))?;
            Ok(items)
        }
    }

    fn text(self, name: u32) -> Result<String> {
        Ok(String::from_utf8_lossy(&self.list(name)?).trim_end_matches('\0').to_owned())
    }
}

/// Asks about an image, and not the memory object that it also is.
#[derive(Clone, Copy)]
pub struct AsImage(pub Mem);

/// Asks what the application would be told, which for GLSL is the layer's answer.
#[derive(Clone, Copy)]
pub struct AsSeen<H>(pub H);

macro_rules! queries {
    ($($subject:pat, $ty:ty => $table:ident.$function:ident($($argument:ident),*);)*) => {$(
        impl Query for $ty {
            const FUNCTION: &str = stringify!($function);

            unsafe fn ask(self, name: u32, size: usize, value: *mut c_void, size_ret: *mut usize) -> i32 {
                let $subject = self;
                // SAFETY: the caller's room for an answer.
                unsafe { chain().$table.$function($($argument,)* name, size, value, size_ret) }
            }
        }
    )*};
}

queries! {
    platform, Platform => next.clGetPlatformInfo(platform);
    device, Device => next.clGetDeviceInfo(device);
    queue, Queue => next.clGetCommandQueueInfo(queue);
    memory, Mem => next.clGetMemObjectInfo(memory);
    AsImage(image), AsImage => next.clGetImageInfo(image);
    sampler, Sampler => next.clGetSamplerInfo(sampler);
    program, Program => next.clGetProgramInfo(program);
    (program, device), (Program, Device) => next.clGetProgramBuildInfo(program, device);
    (kernel, device), (Kernel, Device) => next.clGetKernelWorkGroupInfo(kernel, device);
    event, Event => next.clGetEventInfo(event);
    AsSeen(program), AsSeen<Program> => glsl.clGetProgramInfo(program);
    AsSeen((program, device)), AsSeen<(Program, Device)> => glsl.clGetProgramBuildInfo(program, device);
    AsSeen(kernel), AsSeen<Kernel> => glsl.clGetKernelInfo(kernel);
    // Its times, which is all that is asked this way.
    AsSeen(event), AsSeen<Event> => glsl.clGetEventProfilingInfo(event);
}

/// An object with a reference count.
pub trait Counted: Copy {
    fn retain(self) -> i32;
    /// Gives up a reference that the caller has.
    unsafe fn release(self) -> i32;
}

macro_rules! counted {
    ($($ty:ty: $retain:ident $release:ident;)*) => {$(
        impl Counted for $ty {
            fn retain(self) -> i32 {
                // SAFETY: it takes only the handle.
                unsafe { next().$retain(self) }
            }

            unsafe fn release(self) -> i32 {
                // SAFETY: the caller's promise.
                unsafe { next().$release(self) }
            }
        }
    )*};
}

counted! {
    Mem: clRetainMemObject clReleaseMemObject;
    Sampler: clRetainSampler clReleaseSampler;
    Program: clRetainProgram clReleaseProgram;
    Kernel: clRetainKernel clReleaseKernel;
    Event: clRetainEvent clReleaseEvent;
}

/// A reference that the layer holds.
pub struct Owned<H: Counted>(H);

impl<H: Counted> Owned<H> {
    /// `make` calls a function of the driver that returns a new object, and gives it the place for its error code.
    pub fn create(function: &str, make: impl FnOnce(*mut i32) -> H) -> Result<Owned<H>> {
        let mut code = CL_SUCCESS;
        let handle = make(&mut code);
        check(function, code).map(|()| Owned(handle))
    }

    /// Takes over a reference that the caller has.
    pub unsafe fn adopt(handle: H) -> Owned<H> {
        Owned(handle)
    }

    /// Hands the reference to the caller.
    pub fn into_handle(self) -> H {
        ManuallyDrop::new(self).0
    }
}

impl<H: Counted> Deref for Owned<H> {
    type Target = H;

    fn deref(&self) -> &H {
        &self.0
    }
}

impl<H: Counted> Drop for Owned<H> {
    fn drop(&mut self) {
        // SAFETY: the reference is ours.
        unsafe { self.0.release() };
    }
}

impl Owned<Program> {
    pub fn from_source(context: Context, source: &[u8]) -> Result<Owned<Program>> {
        let (text, length) = (source.as_ptr().cast(), source.len());
        // SAFETY: one string, with its length.
        let make = |code| unsafe { next().clCreateProgramWithSource(context, 1, &text, &length, code) };
        Owned::create("clCreateProgramWithSource", make)
    }
}

impl Owned<Mem> {
    /// `host` is null, or is what `flags` say and has so many bytes.
    pub unsafe fn buffer(context: Context, flags: u64, bytes: usize, host: *mut c_void) -> Result<Owned<Mem>> {
        // SAFETY: the caller's promise.
        Owned::create("clCreateBuffer", |code| unsafe { next().clCreateBuffer(context, flags, bytes, host, code) })
    }
}
