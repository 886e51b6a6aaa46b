//! What `cl_loader_layers` asks of a layer.

use std::ffi::c_void;
use std::slice;

use opencl_sys::cl_layer::*;
use opencl_sys::{CL_INVALID_PROPERTY, CL_INVALID_VALUE};

use crate::boundary::{Reply, put, status, unknown_query};
use crate::error::ensure;
use crate::table::{Function, Table};
use crate::{chain, trace};

#[unsafe(no_mangle)]
unsafe extern "system" fn clGetLayerInfo(name: u32, size: usize, value: *mut c_void, size_ret: *mut usize) -> i32 {
    // SAFETY: the caller's room for an answer.
    let reply = unsafe { Reply::new(size, value, size_ret) };
    status(|| match name {
        CL_LAYER_API_VERSION => reply.value(CL_LAYER_API_VERSION_100),
        CL_LAYER_NAME => reply.text("texelc"),
        _ => unknown_query(name),
    })
}

#[unsafe(no_mangle)]
unsafe extern "system" fn clInitLayer(
    num_entries: u32,
    target: *const Function,
    num_entries_ret: *mut u32,
    dispatch_ret: *mut *const Function,
) -> i32 {
    // SAFETY: the caller's own arguments.
    unsafe { initialise(num_entries, target, num_entries_ret, dispatch_ret, None) }
}

#[unsafe(no_mangle)]
unsafe extern "system" fn clInitLayerWithProperties(
    num_entries: u32,
    target: *const Function,
    num_entries_ret: *mut u32,
    dispatch_ret: *mut *const Function,
    properties: *const cl_layer_properties,
) -> i32 {
    // SAFETY: the caller's own arguments. A list of properties has at least its end.
    unsafe { initialise(num_entries, target, num_entries_ret, dispatch_ret, properties.as_ref().copied()) }
}

/// What the application has not released stays, as it would without the layer: its driver may be half gone by now.
#[unsafe(no_mangle)]
extern "system" fn clDeinitLayer() -> i32 {
    status(|| {
        trace::finish();
        Ok(())
    })
}

/// Not exported, since the dynamic linker might bind a call of `clInitLayer` to another layer's.
unsafe fn initialise(
    num_entries: u32,
    target: *const Function,
    num_entries_ret: *mut u32,
    dispatch_ret: *mut *const Function,
    first_property: Option<cl_layer_properties>,
) -> i32 {
    status(|| {
        let has_null = target.is_null() || num_entries_ret.is_null() || dispatch_ret.is_null();
        ensure!(!has_null, CL_INVALID_VALUE, "a pointer is null");
        let is_empty = first_property.is_none_or(|name| name == CL_LAYER_PROPERTIES_LIST_END);
        ensure!(is_empty, CL_INVALID_PROPERTY, "a layer has no properties");
        #[cfg(target_os = "linux")]
        crate::preload::stand_aside();
        // SAFETY: the loader's table has so many entries, and the other two pointers are for results.
        unsafe {
            let chain = chain::install(Table(slice::from_raw_parts(target, num_entries as usize).into()));
            put(num_entries_ret, num_entries);
            put(dispatch_ret, chain.top.0.as_ptr());
        }
        Ok(())
    })
}
