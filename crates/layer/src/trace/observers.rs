//! What lies behind the pointers of the calls that matter most: builds, arguments and launches.

use std::ffi::c_void;
use std::slice;
use std::time::Instant;

use opencl_sys::*;

use super::kernels::{self, Launch};
use super::{note, queues};
use crate::boundary::{list, put};
use crate::chain::chain;
use crate::driver::{AsSeen, Query};
use crate::handles::*;
use crate::registry::{Held, LAUNCHES};
use crate::table::{Table, intercept};

const MOST_SHOWN_BYTES: usize = 256;

pub fn observe(mut table: Table) -> Table {
    queues::intercept(&mut table);
    intercept! { table; clBuildProgram clSetKernelArg clEnqueueNDRangeKernel clEnqueueTask }
    table
}

unsafe extern "system" fn clBuildProgram(
    program: Program,
    count: u32,
    devices: *const Device,
    options: Text,
    notify: Option<ProgramCallback>,
    data: *mut c_void,
) -> i32 {
    // SAFETY: the caller's own arguments.
    let code = unsafe { chain().glsl.clBuildProgram(program, count, devices, options, notify, data) };
    // A callback may have released the program.
    if code == CL_BUILD_PROGRAM_FAILURE && notify.is_none() {
        let devices: Vec<Device> = AsSeen(program).list(CL_PROGRAM_DEVICES).unwrap_or_default();
        let logs = devices.into_iter().filter_map(|device| AsSeen((program, device)).text(CL_PROGRAM_BUILD_LOG).ok());
        note("reason", || logs.collect::<String>());
    }
    code
}

unsafe extern "system" fn clSetKernelArg(kernel: Kernel, index: u32, size: usize, value: *const c_void) -> i32 {
    // SAFETY: the caller's own arguments.
    let code = unsafe { chain().glsl.clSetKernelArg(kernel, index, size, value) };
    if code == CL_SUCCESS && !value.is_null() {
        // SAFETY: the driver has just read as many.
        let bytes: &[u8] = unsafe { slice::from_raw_parts(value.cast(), size.min(MOST_SHOWN_BYTES)) };
        note("arg_value", || match bytes.try_into() {
            // Most likely a handle, and so as the other records show it.
            Ok(word) => format!("{:#x}", usize::from_ne_bytes(word)),
            Err(_) => bytes.iter().map(|byte| format!("{byte:02x}")).collect::<Vec<_>>().join(" "),
        });
    }
    code
}

unsafe extern "system" fn clEnqueueNDRangeKernel(
    queue: Queue,
    kernel: Kernel,
    axes: u32,
    offset: *const usize,
    global: *const usize,
    local: *const usize,
    count: u32,
    events: *const Event,
    event: *mut Event,
) -> i32 {
    let sizes = [("global_work_offset", offset), ("global_work_size", global), ("local_work_size", local)];
    // SAFETY: the caller's own arguments. Sizes that are not null have one number for each dimension.
    unsafe {
        for (name, sizes) in sizes.into_iter().filter(|_| (1..=3).contains(&axes)) {
            note(name, || list(axes, sizes).ok());
        }
        let enqueue =
            |own| chain().glsl.clEnqueueNDRangeKernel(queue, kernel, axes, offset, global, local, count, events, own);
        launch(queue, kernel, list(count, events).unwrap_or_default(), event, enqueue)
    }
}

unsafe extern "system" fn clEnqueueTask(
    queue: Queue,
    kernel: Kernel,
    count: u32,
    events: *const Event,
    event: *mut Event,
) -> i32 {
    // SAFETY: the caller's own arguments.
    unsafe {
        let enqueue = |own| chain().glsl.clEnqueueTask(queue, kernel, count, events, own);
        launch(queue, kernel, list(count, events).unwrap_or_default(), event, enqueue)
    }
}

/// Gets an event for the launch, whether the application wants one or not. `event` is its place for it, or null.
unsafe fn launch(
    queue: Queue,
    kernel: Kernel,
    wait_list: &[Event],
    event: *mut Event,
    enqueue: impl FnOnce(*mut Event) -> i32,
) -> i32 {
    let mut own = Event::default();
    let (code, enqueued) = (enqueue(&mut own), Instant::now());
    note("wait_list", || wait_list.iter().map(|event| format!("{:p}", *event)).collect::<Vec<_>>());
    if code == CL_SUCCESS {
        let name = AsSeen(kernel).text(CL_KERNEL_FUNCTION_NAME).unwrap_or_default();
        note("kernel_name", || &*name);
        note("event", || format!("{own:p}"));
        kernels::expect(queue, Launch { name, event: Held::new(&LAUNCHES, own), enqueued });
        // SAFETY: the reference that came with the event goes to the caller's place, or is given up.
        unsafe { if event.is_null() { _ = LAUNCHES.release(own) } else { put(event, own) } }
    }
    code
}
