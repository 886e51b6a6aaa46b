//! Turns profiling on in every queue, and hides that from an application that did not ask for it.

use std::ffi::c_void;
use std::ptr;
use std::sync::LazyLock;

use dashmap::DashMap;
use opencl_sys::*;

use super::kernels;
use crate::boundary::{Reply, status};
use crate::chain::chain;
use crate::driver::Query;
use crate::error::Error;
use crate::handles::*;
use crate::table::{Table, intercept};

/// The list of properties that the application gave. An entry lasts until its handle means another queue, since an
/// event may outlive the application's hold on its queue.
static SECRETLY_PROFILED: LazyLock<DashMap<Queue, Vec<u64>>> = LazyLock::new(DashMap::new);

pub fn intercept(table: &mut Table) {
    intercept! { table;
        clCreateCommandQueue clCreateCommandQueueWithProperties clGetCommandQueueInfo clGetEventProfilingInfo
    }
}

fn remember(queue: Queue, flags: u64, list: Vec<u64>) -> Queue {
    kernels::forget(queue);
    if flags & CL_QUEUE_PROFILING_ENABLE == 0 && queue != Queue::default() {
        SECRETLY_PROFILED.insert(queue, list);
    } else {
        SECRETLY_PROFILED.remove(&queue);
    }
    queue
}

unsafe extern "system" fn clCreateCommandQueue(context: Context, device: Device, flags: u64, code: *mut i32) -> Queue {
    // SAFETY: the caller's own arguments.
    let queue = unsafe { chain().glsl.clCreateCommandQueue(context, device, flags | CL_QUEUE_PROFILING_ENABLE, code) };
    remember(queue, flags, Vec::new())
}

unsafe extern "system" fn clCreateCommandQueueWithProperties(
    context: Context,
    device: Device,
    properties: *const u64,
    code: *mut i32,
) -> Queue {
    // SAFETY: the list is null, or pairs and then a zero.
    let mut pairs: Vec<[u64; 2]> = unsafe {
        let places = (0..).step_by(2).take_while(|&at| !properties.is_null() && *properties.add(at) != 0);
        places.map(|at| [*properties.add(at), *properties.add(at + 1)]).collect()
    };
    let terminated = |pairs: &[[u64; 2]]| [pairs.as_flattened(), &[0]].concat();
    let given = if properties.is_null() { Vec::new() } else { terminated(&pairs) };
    let position = pairs.iter().position(|&[name, _]| name == u64::from(CL_QUEUE_PROPERTIES));
    let flags = position.map_or(0, |position| pairs.remove(position)[1]);
    pairs.push([CL_QUEUE_PROPERTIES.into(), flags | CL_QUEUE_PROFILING_ENABLE]);
    // SAFETY: the caller's own arguments, and a list like its own.
    let queue =
        unsafe { chain().glsl.clCreateCommandQueueWithProperties(context, device, terminated(&pairs).as_ptr(), code) };
    remember(queue, flags, given)
}

unsafe extern "system" fn clGetCommandQueueInfo(
    queue: Queue,
    name: u32,
    size: usize,
    value: *mut c_void,
    size_ret: *mut usize,
) -> i32 {
    // SAFETY: the caller's own arguments. The first question only learns whether the driver knows the name.
    unsafe {
        let reply = Reply::new(size, value, size_ret);
        match (name, SECRETLY_PROFILED.get(&queue).map(|list| list.clone())) {
            (CL_QUEUE_PROPERTIES, Some(_)) => {
                status(|| reply.value(queue.get::<u64>(name)? & !CL_QUEUE_PROFILING_ENABLE))
            }
            (CL_QUEUE_PROPERTIES_ARRAY, Some(list)) if queue.ask(name, 0, ptr::null_mut(), &mut 0) == CL_SUCCESS => {
                status(|| reply.list(&list))
            }
            _ => chain().glsl.clGetCommandQueueInfo(queue, name, size, value, size_ret),
        }
    }
}

unsafe extern "system" fn clGetEventProfilingInfo(
    event: Event,
    name: u32,
    size: usize,
    value: *mut c_void,
    size_ret: *mut usize,
) -> i32 {
    if event.get(CL_EVENT_COMMAND_QUEUE).is_ok_and(|queue: Queue| SECRETLY_PROFILED.contains_key(&queue)) {
        return status(|| Err(Error::new(CL_PROFILING_INFO_NOT_AVAILABLE, "the queue was made without profiling")));
    }
    // SAFETY: the caller's own arguments.
    unsafe { chain().glsl.clGetEventProfilingInfo(event, name, size, value, size_ret) }
}
