//! C's conventions: results through pointers, error codes, and no unwinding.

use std::any::Any;
use std::ffi::c_void;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::{ptr, slice};

use opencl_sys::{CL_INVALID_VALUE, CL_OUT_OF_HOST_MEMORY, CL_SUCCESS};

use crate::error::{Error, Result, ensure};
use crate::handles::*;
use crate::trace;

/// Runs the body of a function that returns an error code.
pub fn status(body: impl FnOnce() -> Result<()>) -> i32 {
    guard(body).err().unwrap_or(CL_SUCCESS)
}

/// Runs the body of a function that returns an object. `errcode_ret` is null or points to room for the code.
pub unsafe fn object<H: Default>(errcode_ret: *mut i32, body: impl FnOnce() -> Result<H>) -> H {
    let result = guard(body);
    // SAFETY: the caller's promise.
    unsafe { put(errcode_ret, result.as_ref().err().copied().unwrap_or(CL_SUCCESS)) };
    result.unwrap_or_default()
}

/// A panic becomes the one error that every function of OpenCL may give.
pub fn guard<T>(body: impl FnOnce() -> Result<T>) -> Result<T, i32> {
    let result = catch_unwind(AssertUnwindSafe(body));
    result.unwrap_or_else(|panic| Err(internal_error(CL_OUT_OF_HOST_MEMORY, &*panic))).map_err(|error| {
        trace::note("reason", || error.reason);
        error.code
    })
}

/// The error that reports a panic.
pub fn internal_error(code: i32, panic: &(dyn Any + Send)) -> Error {
    let message = panic.downcast_ref::<String>().map(String::as_str).or(panic.downcast_ref().copied());
    Error::new(code, format!("internal error in texelc: {}", message.unwrap_or("a panic")))
}

/// Writes a result, unless `place` is null.
pub unsafe fn put<T>(place: *mut T, value: T) {
    if !place.is_null() {
        // SAFETY: the caller has room there.
        unsafe { place.write_unaligned(value) };
    }
}

/// A list that is empty exactly if it is null. Otherwise `first` must point to so many items.
pub unsafe fn list<'a, T>(count: u32, first: *const T) -> Result<&'a [T]> {
    ensure!((count == 0) == first.is_null(), CL_INVALID_VALUE, "a list must be null exactly if its count is 0");
    // SAFETY: the caller's promise.
    Ok(if count == 0 { &[] } else { unsafe { slice::from_raw_parts(first, count as usize) } })
}

/// What a function of OpenCL returns.
pub trait Returned: Default {
    /// What it returns if it fails with this code.
    fn failure(_code: i32) -> Self {
        Self::default()
    }

    /// The error code, if that is what it is.
    fn code(&self) -> Option<i32> {
        None
    }
}

impl Returned for i32 {
    fn failure(code: i32) -> i32 {
        code
    }

    fn code(&self) -> Option<i32> {
        Some(*self)
    }
}

macro_rules! returned {
    ($($ty:ty),*) => { $(impl Returned for $ty {})* };
}

returned! { (), *mut c_void, Context, Queue, Mem, Sampler, Program, Kernel, Event }

/// Where the answer to a `clGet…Info` goes.
#[derive(Clone, Copy)]
pub struct Reply {
    size: usize,
    value: *mut c_void,
    size_ret: *mut usize,
}

impl Reply {
    /// `value` is null or has room for `size` bytes, and `size_ret` is null or has room for a size.
    pub unsafe fn new(size: usize, value: *mut c_void, size_ret: *mut usize) -> Reply {
        Reply { size, value, size_ret }
    }

    /// How many items the caller has room for, if it wants any.
    pub fn room<T>(self) -> Option<usize> {
        (!self.value.is_null()).then_some(self.size / size_of::<T>())
    }

    /// Announces an answer of `count` items, and gives their place if the caller wants them.
    pub fn reserve<T>(self, count: usize) -> Result<Option<*mut T>> {
        let (bytes, is_wanted) = (count * size_of::<T>(), !self.value.is_null());
        ensure!(!is_wanted || bytes <= self.size, CL_INVALID_VALUE, "the answer needs {bytes} bytes");
        // SAFETY: the promise of `new`.
        unsafe { put(self.size_ret, bytes) };
        Ok(is_wanted.then_some(self.value.cast()))
    }

    pub fn list<T: Copy>(self, items: &[T]) -> Result<()> {
        if let Some(place) = self.reserve::<T>(items.len())? {
            // SAFETY: there is room for these bytes, at any alignment.
            unsafe { ptr::copy_nonoverlapping(items.as_ptr().cast::<u8>(), place.cast(), size_of_val(items)) };
        }
        Ok(())
    }

    pub fn value<T: Copy>(self, value: T) -> Result<()> {
        self.list(&[value])
    }

    /// Answers with a C string.
    pub fn text(self, text: impl AsRef<[u8]>) -> Result<()> {
        self.list(&[text.as_ref(), b"\0"].concat())
    }
}

pub fn unknown_query(name: u32) -> Result<()> {
    Err(Error::new(CL_INVALID_VALUE, format!("there is no query {name:#x}")))
}

#[test]
fn a_panic_becomes_an_error_code() {
    assert_eq!(status(|| panic!("on purpose")), CL_OUT_OF_HOST_MEMORY);
    let mut code = CL_SUCCESS;
    // SAFETY: `code` is there.
    let kernel: Kernel = unsafe { object(&mut code, || panic!("on purpose")) };
    assert!(kernel == Kernel::default() && code == CL_OUT_OF_HOST_MEMORY);
}
