//! Making a GLSL program's kernel, setting its arguments, and questions about it.

use std::ffi::c_void;
use std::slice;

use opencl_sys::*;
use texelc::ir::kernel;

use super::ours_or_pass;
use super::program::check_built;
use crate::boundary::{Reply, object, put, status, unknown_query};
use crate::chain::next;
use crate::driver::Query;
use crate::error::{Error, Result, check, ensure};
use crate::glsl::{self, KERNEL_NAME};
use crate::handles::*;
use crate::registry::{KERNELS, PROGRAMS};
use crate::table::{Table, intercept};

pub fn intercept(table: &mut Table) {
    intercept! { table;
        clCreateKernel clCreateKernelsInProgram clCloneKernel clSetKernelArg clSetKernelArgSVMPointer
        clGetKernelInfo clGetKernelArgInfo clGetKernelWorkGroupInfo clGetKernelSubGroupInfo clGetKernelSubGroupInfoKHR
    }
}

unsafe extern "system" fn clCreateKernel(handle: Program, name: Text, errcode_ret: *mut i32) -> Kernel {
    let program = ours_or_pass!(PROGRAMS.get(handle), clCreateKernel(handle, name, errcode_ret));
    let create = || {
        let name = name.get().ok_or_else(|| Error::new(CL_INVALID_VALUE, "the name is null"))?;
        let kernel = glsl::Kernel::new(handle, program)?;
        ensure!(name == KERNEL_NAME, CL_INVALID_KERNEL_NAME, "a shader's kernel is called `{KERNEL_NAME}`");
        kernel.register()
    };
    // SAFETY: the caller's place for the code.
    unsafe { object(errcode_ret, create) }
}

unsafe extern "system" fn clCreateKernelsInProgram(
    handle: Program,
    room: u32,
    kernels: *mut Kernel,
    count_ret: *mut u32,
) -> i32 {
    let program = ours_or_pass!(PROGRAMS.get(handle), clCreateKernelsInProgram(handle, room, kernels, count_ret));
    status(|| {
        check_built(&program)?;
        ensure!(kernels.is_null() || room > 0, CL_INVALID_VALUE, "there is no room for the kernel");
        // There is none if it differs between the devices.
        let kernel = glsl::Kernel::new(handle, program).ok();
        // SAFETY: the caller's place for the count.
        unsafe { put(count_ret, kernel.is_some().into()) };
        if let Some(kernel) = kernel.filter(|_| !kernels.is_null()) {
            let handle = kernel.register()?;
            // SAFETY: the caller has room for a kernel.
            unsafe { put(kernels, handle) };
        }
        Ok(())
    })
}

unsafe extern "system" fn clCloneKernel(handle: Kernel, errcode_ret: *mut i32) -> Kernel {
    let kernel = ours_or_pass!(KERNELS.get(handle), clCloneKernel(handle, errcode_ret));
    // SAFETY: the caller's place for the code.
    unsafe { object(errcode_ret, || kernel.duplicate()?.register()) }
}

unsafe extern "system" fn clSetKernelArg(handle: Kernel, index: u32, size: usize, value: *const c_void) -> i32 {
    let kernel = ours_or_pass!(KERNELS.get(handle), clSetKernelArg(handle, index, size, value));
    // SAFETY: the application passes so many bytes.
    let bytes = || (!value.is_null()).then(|| unsafe { slice::from_raw_parts(value.cast(), size) }.to_vec());
    status(|| kernel.set_argument(index, size, bytes))
}

unsafe extern "system" fn clSetKernelArgSVMPointer(handle: Kernel, index: u32, pointer: *const c_void) -> i32 {
    let kernel = ours_or_pass!(KERNELS.get(handle), clSetKernelArgSVMPointer(handle, index, pointer));
    let reason = "a shader must know the size of its memory: make a buffer over it with CL_MEM_USE_HOST_PTR";
    status(|| kernel.parameter(index).and(Err(Error::new(CL_INVALID_ARG_VALUE, reason))))
}

unsafe extern "system" fn clGetKernelInfo(
    handle: Kernel,
    name: u32,
    size: usize,
    value: *mut c_void,
    size_ret: *mut usize,
) -> i32 {
    let kernel = ours_or_pass!(KERNELS.get(handle), clGetKernelInfo(handle, name, size, value, size_ret));
    // SAFETY: the caller's room for an answer.
    let reply = unsafe { Reply::new(size, value, size_ret) };
    let [x, y, z] = kernel.signature().group_size();
    status(|| match name {
        CL_KERNEL_FUNCTION_NAME => reply.text(KERNEL_NAME),
        CL_KERNEL_NUM_ARGS => reply.value(kernel.signature().parameters.len() as u32),
        CL_KERNEL_PROGRAM => reply.value(kernel.program()),
        CL_KERNEL_ATTRIBUTES => reply.text(format!("reqd_work_group_size({x},{y},{z})")),
        // SAFETY: the caller's own arguments.
        _ => check("clGetKernelInfo", unsafe { next().clGetKernelInfo(handle, name, size, value, size_ret) }),
    })
}

unsafe extern "system" fn clGetKernelArgInfo(
    handle: Kernel,
    index: u32,
    name: u32,
    size: usize,
    value: *mut c_void,
    size_ret: *mut usize,
) -> i32 {
    let kernel = ours_or_pass!(KERNELS.get(handle), clGetKernelArgInfo(handle, index, name, size, value, size_ret));
    // SAFETY: the caller's room for an answer.
    let reply = unsafe { Reply::new(size, value, size_ret) };
    status(|| {
        let parameter = kernel.parameter(index)?;
        match name {
            CL_KERNEL_ARG_ADDRESS_QUALIFIER => reply.value(parameter.address_qualifier()),
            CL_KERNEL_ARG_ACCESS_QUALIFIER => reply.value(parameter.access_qualifier()),
            CL_KERNEL_ARG_TYPE_NAME => reply.text(&parameter.type_name),
            CL_KERNEL_ARG_TYPE_QUALIFIER => reply.value(parameter.type_qualifier()),
            CL_KERNEL_ARG_NAME => reply.text(parameter.full_name()),
            _ => unknown_query(name),
        }
    })
}

unsafe extern "system" fn clGetKernelWorkGroupInfo(
    handle: Kernel,
    device: Device,
    name: u32,
    size: usize,
    value: *mut c_void,
    size_ret: *mut usize,
) -> i32 {
    let kernel =
        ours_or_pass!(KERNELS.get(handle), clGetKernelWorkGroupInfo(handle, device, name, size, value, size_ret));
    // SAFETY: the caller's room for an answer.
    let reply = unsafe { Reply::new(size, value, size_ret) };
    status(|| {
        let (executable, signature) = (kernel.executable_for_query(device)?, kernel.signature());
        let ask_driver = || executable.usual.with_kernel(|own| (own, executable.target.device).get::<u64>(name));
        match name {
            CL_KERNEL_COMPILE_WORK_GROUP_SIZE => reply.value(signature.group_size()),
            // No other size can be launched.
            CL_KERNEL_WORK_GROUP_SIZE | CL_KERNEL_PREFERRED_WORK_GROUP_SIZE_MULTIPLE => {
                reply.value(signature.invocations())
            }
            CL_KERNEL_LOCAL_MEM_SIZE => reply.value(ask_driver()?.max(signature.group.shared_bytes.into())),
            CL_KERNEL_PRIVATE_MEM_SIZE => reply.value(ask_driver()?),
            _ => unknown_query(name),
        }
    })
}

macro_rules! sub_group_queries {
    ($($function:ident)*) => {$(
        unsafe extern "system" fn $function(
            handle: Kernel,
            device: Device,
            name: u32,
            input_size: usize,
            input: *const c_void,
            size: usize,
            value: *mut c_void,
            size_ret: *mut usize,
        ) -> i32 {
            let kernel = ours_or_pass!(
                KERNELS.get(handle),
                $function(handle, device, name, input_size, input, size, value, size_ret)
            );
            // SAFETY: the caller's room for an answer, and its input of so many bytes.
            let (reply, input) = unsafe { (Reply::new(size, value, size_ret), read_sizes(input_size, input)) };
            status(|| {
                kernel.executable_for_query(device)?;
                sub_groups(&kernel, name, &input, reply)
            })
        }
    )*};
}

sub_group_queries! { clGetKernelSubGroupInfo clGetKernelSubGroupInfoKHR }

/// Empty unless `bytes` is what one to three sizes take. `first` is null or has so many bytes.
unsafe fn read_sizes(bytes: usize, first: *const c_void) -> Vec<usize> {
    let count = (1..=3).find(|count| count * size_of::<usize>() == bytes && !first.is_null()).unwrap_or(0);
    // SAFETY: the caller's promise.
    (0..count).map(|index| unsafe { first.cast::<usize>().add(index).read_unaligned() }).collect()
}

/// A shader's subgroups are its kernel's own, and not the driver's.
fn sub_groups(kernel: &glsl::Kernel, name: u32, input: &[usize], reply: Reply) -> Result<()> {
    let (signature, width) = (kernel.signature(), kernel::Kernel::SUBGROUP_SIZE as usize);
    let count = signature.invocations().div_ceil(width);
    match (name, input) {
        (CL_KERNEL_MAX_SUB_GROUP_SIZE_FOR_NDRANGE, [_, ..]) => reply.value(width),
        (CL_KERNEL_SUB_GROUP_COUNT_FOR_NDRANGE, [_, ..]) | (CL_KERNEL_MAX_NUM_SUB_GROUPS, _) => reply.value(count),
        (CL_KERNEL_COMPILE_NUM_SUB_GROUPS, _) => reply.value(0_usize),
        (CL_KERNEL_LOCAL_SIZE_FOR_SUB_GROUP_COUNT, &[wanted]) => {
            // The room for the answer says how many dimensions it has.
            let axes = reply.room::<usize>().map_or(3, |room| room.clamp(1, 3));
            let size = signature.group_size();
            let exists = wanted == count && size[axes..].iter().all(|&length| length == 1);
            reply.list(&if exists { size } else { [0; 3] }[..axes])
        }
        _ => Err(Error::new(CL_INVALID_VALUE, format!("there is no query {name:#x} with {} sizes", input.len()))),
    }
}
