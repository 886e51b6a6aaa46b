//! OpenCL's objects and strings, each with a type of its own.

use std::borrow::Cow;
use std::ffi::{CStr, c_char, c_void};
use std::{fmt, ptr};

macro_rules! handles {
    ($($name:ident)*) => {$(
        /// It goes to the driver only while the application or the layer holds a reference to it.
        #[derive(Clone, Copy, PartialEq, Eq, Hash)]
        #[repr(transparent)]
        pub struct $name(*mut c_void);

        // SAFETY: the layer never follows a handle, and OpenCL's objects may be used from any thread.
        unsafe impl Send for $name {}
        // SAFETY: likewise.
        unsafe impl Sync for $name {}

        impl Default for $name {
            fn default() -> $name {
                $name(ptr::null_mut())
            }
        }

        impl fmt::Pointer for $name {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                self.0.fmt(f)
            }
        }
    )*};
}

handles! { Platform Device Context Queue Mem Sampler Program Kernel Event }

pub type ProgramCallback = unsafe extern "system" fn(Program, *mut c_void);
pub type EventCallback = unsafe extern "system" fn(Event, i32, *mut c_void);

/// Null, or a C string that lasts as long as the call that it is an argument of.
#[derive(Clone, Copy)]
#[repr(transparent)]
pub struct Text(*const c_char);

impl Text {
    /// The string must outlive the text.
    pub unsafe fn new(text: &CStr) -> Text {
        Text(text.as_ptr())
    }

    pub fn get(&self) -> Option<Cow<'_, str>> {
        // SAFETY: the type's own promise.
        (!self.0.is_null()).then(|| unsafe { CStr::from_ptr(self.0) }.to_string_lossy())
    }
}
