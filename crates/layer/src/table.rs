//! A dispatch table of any length, with typed access to the entries that this build knows.

use std::ffi::{c_char, c_void};
use std::marker::PhantomData;
use std::mem::{offset_of, transmute_copy};

use opencl_sys::cl_icd::cl_icd_dispatch;
use opencl_sys::{CL_INVALID_OPERATION, cl_image_desc, cl_image_format};

use crate::api::for_each_function;
use crate::boundary::{Returned, put};
use crate::handles::*;

pub type Function = Option<unsafe extern "system" fn()>;

/// In the order of `cl_icd_dispatch`.
#[derive(Clone)]
pub struct Table(pub Box<[Function]>);

/// The place in a table of a function whose pointer has the type `F`.
#[derive(Clone, Copy)]
pub struct Entry<F> {
    pub index: usize,
    signature: PhantomData<F>,
}

impl Table {
    fn get<F>(&self, entry: Entry<F>) -> Option<F> {
        let function = (*self.0.get(entry.index)?)?;
        // SAFETY: `F` is the type of the function in this place.
        Some(unsafe { transmute_copy(&function) })
    }

    /// Puts `function` in the place of another. What the table lacks stays absent.
    pub fn replace<F>(&mut self, entry: Entry<F>, function: F) {
        if let Some(Some(place)) = self.0.get_mut(entry.index) {
            // SAFETY: `F` is a pointer to a function, and only `get` calls it, or C.
            *place = unsafe { transmute_copy(&function) };
        }
    }
}

macro_rules! define_entries {
    ($($name:ident($($parameter:ident: $ty:ty),* $(; $errcode:ident)?) -> $result:ty;)*) => {
        #[allow(clippy::type_complexity, clippy::unused_unit)]
        pub mod entry {
            use super::*;

            $(pub const $name: Entry<unsafe extern "system" fn($($ty,)* $($errcode: *mut i32)?) -> $result> =
                Entry { index: offset_of!(cl_icd_dispatch, $name) / size_of::<Function>(), signature: PhantomData };)*
        }

        /// Each calls the table's function, whose rules its arguments must meet, or fails if there is none.
        #[allow(clippy::unused_unit)]
        impl Table {
            $(pub unsafe fn $name(&self, $($parameter: $ty,)* $($errcode: *mut i32)?) -> $result {
                // SAFETY: the caller's promise.
                unsafe {
                    let Some(function) = self.get(entry::$name) else {
                        $(put($errcode, CL_INVALID_OPERATION);)?
                        return Returned::failure(CL_INVALID_OPERATION);
                    };
                    function($($parameter,)* $($errcode)?)
                }
            })*
        }
    };
}

for_each_function!(define_entries);

/// Replaces entries of a table by the functions of the same names.
macro_rules! intercept {
    ($table:expr; $($name:ident)*) => {
        $($table.replace($crate::table::entry::$name, $name);)*
    };
}

pub(crate) use intercept;
