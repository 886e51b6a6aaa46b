//! Questions about a GLSL program.

use std::ffi::c_void;

use opencl_sys::*;

use super::ours_or_pass;
use crate::boundary::{Reply, status, unknown_query};
use crate::driver::Query;
use crate::error::{Result, check, ensure};
use crate::glsl::{self, Build, KERNEL_NAME};
use crate::handles::*;
use crate::registry::PROGRAMS;
use crate::table::{Table, intercept};

pub fn intercept(table: &mut Table) {
    intercept! { table; clGetProgramInfo clGetProgramBuildInfo }
}

unsafe extern "system" fn clGetProgramInfo(
    handle: Program,
    name: u32,
    size: usize,
    value: *mut c_void,
    size_ret: *mut usize,
) -> i32 {
    let program = ours_or_pass!(PROGRAMS.get(handle), clGetProgramInfo(handle, name, size, value, size_ret));
    // SAFETY: the caller's room for an answer.
    let reply = unsafe { Reply::new(size, value, size_ret) };
    let binaries = || program.builds().into_iter().map(|build| build.binary.map_or(Vec::new(), |it| it.to_bytes()));
    status(|| match name {
        CL_PROGRAM_NUM_DEVICES => reply.value(program.devices.len() as u32),
        CL_PROGRAM_DEVICES => reply.list(&program.devices),
        CL_PROGRAM_SOURCE => reply.text(program.source()),
        CL_PROGRAM_IL => reply.list::<u8>(&[]),
        CL_PROGRAM_BINARY_SIZES => reply.list(&binaries().map(|bytes| bytes.len()).collect::<Vec<_>>()),
        CL_PROGRAM_BINARIES => {
            let Some(places) = reply.reserve::<*mut u8>(program.devices.len())? else { return Ok(()) };
            // SAFETY: the application has put a pointer there for each device: null, or with room for its binary.
            binaries().enumerate().try_for_each(|(index, bytes)| unsafe {
                Reply::new(bytes.len(), places.add(index).read_unaligned().cast(), std::ptr::null_mut()).list(&bytes)
            })
        }
        CL_PROGRAM_NUM_KERNELS => check_built(&program).and_then(|()| reply.value(1_usize)),
        CL_PROGRAM_KERNEL_NAMES => check_built(&program).and_then(|()| reply.text(KERNEL_NAME)),
        CL_PROGRAM_SCOPE_GLOBAL_CTORS_PRESENT | CL_PROGRAM_SCOPE_GLOBAL_DTORS_PRESENT => {
            check_built(&program).and_then(|()| reply.value(CL_FALSE))
        }
        // SAFETY: the caller's own arguments.
        _ => check(Program::FUNCTION, unsafe { handle.ask(name, size, value, size_ret) }),
    })
}

pub fn check_built(program: &glsl::Program) -> Result<()> {
    ensure!(program.is_executable(), CL_INVALID_PROGRAM_EXECUTABLE, "the program is not built");
    Ok(())
}

unsafe extern "system" fn clGetProgramBuildInfo(
    handle: Program,
    device: Device,
    name: u32,
    size: usize,
    value: *mut c_void,
    size_ret: *mut usize,
) -> i32 {
    let program =
        ours_or_pass!(PROGRAMS.get(handle), clGetProgramBuildInfo(handle, device, name, size, value, size_ret));
    // SAFETY: the caller's room for an answer.
    let reply = unsafe { Reply::new(size, value, size_ret) };
    status(|| {
        let Build { status, options, log, binary, .. } = program.build_for(device)?;
        match name {
            CL_PROGRAM_BUILD_STATUS => reply.value(status),
            CL_PROGRAM_BUILD_OPTIONS => reply.text(options),
            CL_PROGRAM_BUILD_LOG => reply.text(log),
            CL_PROGRAM_BINARY_TYPE => reply.value(binary.map_or(CL_PROGRAM_BINARY_TYPE_NONE, |binary| binary.kind)),
            CL_PROGRAM_BUILD_GLOBAL_VARIABLE_TOTAL_SIZE => reply.value(0_usize),
            _ => unknown_query(name),
        }
    })
}
