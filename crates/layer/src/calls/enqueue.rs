//! Launching a GLSL kernel, and making the launch's last event speak for all its commands.

use std::ffi::c_void;
use std::slice;

use opencl_sys::*;

use super::ours_or_pass;
use crate::boundary::{Reply, list, put, status};
use crate::chain::next;
use crate::driver::Query;
use crate::error::{Result, check, ensure};
use crate::glsl::{self, Commands, Enqueued, Request};
use crate::handles::*;
use crate::registry::{EarlierEvents, Held, KERNELS, LAUNCHES};
use crate::table::{Table, intercept};

pub fn intercept(table: &mut Table) {
    intercept! { table; clEnqueueNDRangeKernel clEnqueueTask clGetEventInfo clGetEventProfilingInfo clSetEventCallback }
}

unsafe extern "system" fn clEnqueueNDRangeKernel(
    queue: Queue,
    handle: Kernel,
    axes: u32,
    offset: *const usize,
    global: *const usize,
    local: *const usize,
    count: u32,
    events: *const Event,
    event: *mut Event,
) -> i32 {
    let kernel = ours_or_pass!(
        KERNELS.get(handle),
        clEnqueueNDRangeKernel(queue, handle, axes, offset, global, local, count, events, event)
    );
    status(|| {
        ensure!((1..=3).contains(&axes), CL_INVALID_WORK_DIMENSION, "a shader has one to three dimensions");
        let padded = |sizes: *const usize, padding| {
            // SAFETY: the application passes a size for each dimension.
            let sizes = (!sizes.is_null()).then(|| unsafe { slice::from_raw_parts(sizes, axes as usize) })?;
            Some(std::array::from_fn(|axis| sizes.get(axis).copied().unwrap_or(padding)))
        };
        let (offset, global) = (padded(offset, 0).unwrap_or_default(), padded(global, 1).unwrap_or_default());
        // SAFETY: the caller's own arguments.
        unsafe { enqueue(&kernel, &Request { offset, global, local: padded(local, 1) }, queue, count, events, event) }
    })
}

unsafe extern "system" fn clEnqueueTask(
    queue: Queue,
    handle: Kernel,
    count: u32,
    events: *const Event,
    event: *mut Event,
) -> i32 {
    let kernel = ours_or_pass!(KERNELS.get(handle), clEnqueueTask(queue, handle, count, events, event));
    let request = Request { offset: [0; 3], global: [1; 3], local: Some([1; 3]) };
    // SAFETY: the caller's own arguments.
    status(|| unsafe { enqueue(&kernel, &request, queue, count, events, event) })
}

/// The last three arguments must be the application's.
unsafe fn enqueue(
    kernel: &glsl::Kernel,
    request: &Request,
    queue: Queue,
    count: u32,
    events: *const Event,
    event: *mut Event,
) -> Result<()> {
    // SAFETY: the caller's promise.
    let wait_list = unsafe { list(count, events) }.map_err(|error| error.with_code(CL_INVALID_EVENT_WAIT_LIST))?;
    let Enqueued { last, earlier } = kernel.enqueue(request, Commands::new(queue, wait_list))?;
    if !event.is_null() {
        // An empty range has a marker in the place of its kernel.
        let is_kernel_alone = earlier.is_empty() && !request.global.contains(&0);
        let last = last.into_handle();
        // SAFETY: the caller's promise.
        unsafe { put(event, if is_kernel_alone { last } else { LAUNCHES.add(last, earlier.into()) }) };
    }
    Ok(())
}

unsafe extern "system" fn clGetEventInfo(
    event: Event,
    name: u32,
    size: usize,
    value: *mut c_void,
    size_ret: *mut usize,
) -> i32 {
    let launch = (name == CL_EVENT_COMMAND_TYPE).then(|| LAUNCHES.get(event)).flatten();
    ours_or_pass!(launch, clGetEventInfo(event, name, size, value, size_ret));
    // SAFETY: the caller's room for an answer.
    status(|| unsafe { Reply::new(size, value, size_ret) }.value(CL_COMMAND_NDRANGE_KERNEL))
}

/// A launch starts with its first command and ends with its last. Until then it has no times at all.
unsafe extern "system" fn clGetEventProfilingInfo(
    event: Event,
    name: u32,
    size: usize,
    value: *mut c_void,
    size_ret: *mut usize,
) -> i32 {
    let earlier = ours_or_pass!(LAUNCHES.get(event), clGetEventProfilingInfo(event, name, size, value, size_ret));
    status(|| {
        // NVIDIA's driver has times for a command that has not ended, although the specification forbids it.
        let has_ended = event.get::<i32>(CL_EVENT_COMMAND_EXECUTION_STATUS)? == CL_COMPLETE;
        ensure!(has_ended, CL_PROFILING_INFO_NOT_AVAILABLE, "the launch has not completed");
        let is_early =
            matches!(name, CL_PROFILING_COMMAND_QUEUED | CL_PROFILING_COMMAND_SUBMIT | CL_PROFILING_COMMAND_START);
        let timed = earlier.first().filter(|_| is_early).map_or(event, |first| **first);
        // SAFETY: the caller's room for an answer.
        check("clGetEventProfilingInfo", unsafe { next().clGetEventProfilingInfo(timed, name, size, value, size_ret) })
    })
}

/// A callback for a launch. The application may release the event and still ask about it in there.
struct Listener {
    notify: EventCallback,
    data: *mut c_void,
    _launch: Held<Event, EarlierEvents>,
}

unsafe extern "system" fn clSetEventCallback(
    event: Event,
    state: i32,
    notify: Option<EventCallback>,
    data: *mut c_void,
) -> i32 {
    unsafe extern "system" fn relay(event: Event, state: i32, listener: *mut c_void) {
        // SAFETY: the driver calls once, with the box below, which holds the application's callback and its data.
        unsafe {
            let listener = Box::from_raw(listener.cast::<Listener>());
            (listener.notify)(event, state, listener.data);
        }
    }
    let notify = ours_or_pass!(LAUNCHES.get(event).and(notify), clSetEventCallback(event, state, notify, data));
    let listener = Box::into_raw(Box::new(Listener { notify, data, _launch: Held::new(&LAUNCHES, event) }));
    // SAFETY: the box is the driver's to pass to `relay`, unless it refuses.
    unsafe {
        let code = next().clSetEventCallback(event, state, Some(relay), listener.cast());
        if code != CL_SUCCESS {
            drop(Box::from_raw(listener));
        }
        code
    }
}
