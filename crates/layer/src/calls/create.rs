//! Making programs from GLSL, and from the layer's binaries.

use std::ffi::{CStr, c_char};
use std::slice;

use opencl_sys::*;

use super::ours_or_pass;
use crate::boundary::{list, object, put};
use crate::error::{Error, Result};
use crate::glsl::{self, Binary};
use crate::handles::*;
use crate::table::{Table, intercept};

pub fn intercept(table: &mut Table) {
    intercept! { table; clCreateProgramWithSource clCreateProgramWithBinary }
}

unsafe extern "system" fn clCreateProgramWithSource(
    context: Context,
    count: u32,
    strings: *const *const c_char,
    lengths: *const usize,
    errcode_ret: *mut i32,
) -> Program {
    // SAFETY: the application passes so many strings, and lengths unless they are null.
    let text = unsafe { source_strings(count, strings, lengths) }.and_then(|strings| glsl::join_if_glsl(&strings));
    let text = ours_or_pass!(text, clCreateProgramWithSource(context, count, strings, lengths, errcode_ret));
    // SAFETY: the caller's place for the code.
    unsafe { object(errcode_ret, || glsl::Program::from_source(context, text)) }
}

/// `None` if the driver will refuse them. The arguments must be the application's.
unsafe fn source_strings<'a>(
    count: u32,
    strings: *const *const c_char,
    lengths: *const usize,
) -> Option<Vec<&'a [u8]>> {
    // SAFETY: the caller's promise. A string without a length ends in a zero.
    unsafe {
        let lengths = list(count, lengths).unwrap_or_default();
        let bytes = |(index, &string): (usize, &*const c_char)| match lengths.get(index) {
            _ if string.is_null() => None,
            None | Some(0) => Some(CStr::from_ptr(string).to_bytes()),
            Some(&length) => Some(slice::from_raw_parts(string.cast(), length)),
        };
        list(count, strings).ok()?.iter().enumerate().map(bytes).collect()
    }
}

unsafe extern "system" fn clCreateProgramWithBinary(
    context: Context,
    count: u32,
    devices: *const Device,
    lengths: *const usize,
    binaries: *const *const u8,
    statuses: *mut i32,
    errcode_ret: *mut i32,
) -> Program {
    // SAFETY: the application passes so many binaries and lengths.
    let given = unsafe { binary_bytes(count, lengths, binaries) }.ok();
    let given = given.filter(|given| given.iter().any(|bytes| Binary::is_ours(bytes)));
    let given = ours_or_pass!(
        given,
        clCreateProgramWithBinary(context, count, devices, lengths, binaries, statuses, errcode_ret)
    );
    let load = |(index, bytes): (usize, &&[u8])| {
        let code = if bytes.is_empty() { CL_INVALID_VALUE } else { CL_INVALID_BINARY };
        let binary = Binary::from_bytes(bytes).ok_or_else(|| Error::new(code, "this is no whole binary of a shader"));
        if !statuses.is_null() {
            // SAFETY: there is a status for each binary.
            unsafe { put(statuses.add(index), if binary.is_ok() { CL_SUCCESS } else { code }) };
        }
        binary
    };
    // SAFETY: the caller's list and its place for the code.
    unsafe {
        object(errcode_ret, || {
            let loaded: Vec<Result<Binary>> = given.iter().enumerate().map(load).collect();
            glsl::Program::from_binaries(context, list(count, devices)?, loaded.into_iter().collect::<Result<_>>()?)
        })
    }
}

/// One that is null is empty.
unsafe fn binary_bytes<'a>(count: u32, lengths: *const usize, binaries: *const *const u8) -> Result<Vec<&'a [u8]>> {
    // SAFETY: the caller's promise.
    unsafe {
        let bytes = |(&first, &length): (&*const u8, _)| {
            if first.is_null() { &[][..] } else { slice::from_raw_parts(first, length) }
        };
        Ok(list(count, binaries)?.iter().zip(list(count, lengths)?).map(bytes).collect())
    }
}
