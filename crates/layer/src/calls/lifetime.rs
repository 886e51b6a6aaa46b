//! Keeping the registries in step with the application's references.

use std::ffi::c_void;

use opencl_sys::{CL_SUCCESS, cl_image_desc, cl_image_format};

use crate::boundary::guard;
use crate::chain::next;
use crate::driver::Counted;
use crate::handles::*;
use crate::registry::{KERNELS, LAUNCHES, MEMORY, PROGRAMS, SAMPLERS};
use crate::table::{Table, intercept};

pub fn intercept(table: &mut Table) {
    intercept_creation(table);
    intercept! { table;
        clRetainProgram clReleaseProgram clRetainKernel clReleaseKernel clRetainEvent clReleaseEvent
        clRetainMemObject clReleaseMemObject clRetainSampler clReleaseSampler
    }
}

macro_rules! releases {
    ($($name:ident($ty:ty) in $registry:ident;)*) => {$(
        unsafe extern "system" fn $name(handle: $ty) -> i32 {
            // SAFETY: the application gives up a reference.
            guard(|| Ok(unsafe { $registry.release(handle) })).unwrap_or_else(|code| code)
        }
    )*};
}

releases! {
    clReleaseProgram(Program) in PROGRAMS;
    clReleaseKernel(Kernel) in KERNELS;
    clReleaseEvent(Event) in LAUNCHES;
    clReleaseMemObject(Mem) in MEMORY;
    clReleaseSampler(Sampler) in SAMPLERS;
}

extern "system" fn clRetainProgram(program: Program) -> i32 {
    PROGRAMS.retain(program)
}

extern "system" fn clRetainKernel(kernel: Kernel) -> i32 {
    KERNELS.retain(kernel)
}

extern "system" fn clRetainEvent(event: Event) -> i32 {
    LAUNCHES.retain(event)
}

/// This may be the first that the layer hears of the object: a vendor's extension made it, or a sub-buffer kept it.
extern "system" fn clRetainMemObject(memory: Mem) -> i32 {
    let code = memory.retain();
    if code == CL_SUCCESS {
        MEMORY.add(memory, ());
    }
    code
}

extern "system" fn clRetainSampler(sampler: Sampler) -> i32 {
    SAMPLERS.retain(sampler)
}

macro_rules! creations {
    ($($registry:ident: $result:ty { $($name:ident($($parameter:ident: $ty:ty),*);)* })*) => {
        fn intercept_creation(table: &mut Table) {
            $(intercept! { table; $($name)* })*
        }

        $($(unsafe extern "system" fn $name($($parameter: $ty,)* errcode_ret: *mut i32) -> $result {
            // SAFETY: the caller's own arguments.
            let handle = unsafe { next().$name($($parameter,)* errcode_ret) };
            if handle == <$result>::default() { handle } else { $registry.add(handle, ()) }
        })*)*
    };
}

type Host = *mut c_void;
type ImageFormat = *const cl_image_format;
type Description = *const cl_image_desc;

creations! {
    MEMORY: Mem {
        clCreateBuffer(context: Context, flags: u64, size: usize, host: Host);
        clCreateBufferWithProperties(context: Context, properties: *const u64, flags: u64, size: usize, host: Host);
        clCreateSubBuffer(buffer: Mem, flags: u64, kind: u32, region: *const c_void);
        clCreateImage(context: Context, flags: u64, format: ImageFormat, description: Description, host: Host);
        clCreateImageWithProperties(context: Context, properties: *const u64, flags: u64, format: ImageFormat,
            description: Description, host: Host);
        clCreateImage2D(context: Context, flags: u64, format: ImageFormat, width: usize, height: usize, row: usize,
            host: Host);
        clCreateImage3D(context: Context, flags: u64, format: ImageFormat, width: usize, height: usize, depth: usize,
            row: usize, slice: usize, host: Host);
        clCreateFromGLBuffer(context: Context, flags: u64, buffer: u32);
        clCreateFromGLRenderbuffer(context: Context, flags: u64, renderbuffer: u32);
        clCreateFromGLTexture(context: Context, flags: u64, target: u32, level: i32, texture: u32);
        clCreateFromGLTexture2D(context: Context, flags: u64, target: u32, level: i32, texture: u32);
        clCreateFromGLTexture3D(context: Context, flags: u64, target: u32, level: i32, texture: u32);
        clCreateFromEGLImageKHR(context: Context, display: Host, image: Host, flags: u64, properties: *const isize);
    }
    SAMPLERS: Sampler {
        clCreateSampler(context: Context, is_normalised: u32, addressing: u32, filter: u32);
        clCreateSamplerWithProperties(context: Context, properties: *const u64);
    }
}
