//! A record of every call: its arguments, its result and its time.

use std::ffi::{c_char, c_void};
use std::time::Instant;

use opencl_sys::{CL_SUCCESS, cl_image_desc, cl_image_format};
use serde_json::Value;

use super::{Arguments, Slice, Track, file, kernels, replace_notes};
use crate::api::for_each_function;
use crate::boundary::{Returned, guard, put};
use crate::chain::chain;
use crate::error;
use crate::handles::*;
use crate::table::{Table, intercept};

/// How an argument or a result appears in the trace.
trait Shown {
    fn show(&self) -> Value;
}

macro_rules! shown {
    ($($($ty:ty),* => |$value:ident| $shown:expr;)*) => {$($(
        impl Shown for $ty {
            fn show(&self) -> Value {
                let $value = *self;
                $shown.into()
            }
        }
    )*)*};
}

shown! {
    (), i32, u32, u64, usize => |value| value;
    Platform, Device, Context, Queue, Mem, Sampler, Program, Kernel, Event => |handle| format!("{handle:p}");
    Option<ProgramCallback>, Option<EventCallback> => |callback| callback.map(|function| format!("{function:p}"));
    Text => |text| text.get();
}

impl<T> Shown for *const T {
    fn show(&self) -> Value {
        (!self.is_null()).then(|| format!("{:p}", *self)).into()
    }
}

impl<T> Shown for *mut T {
    fn show(&self) -> Value {
        self.cast_const().show()
    }
}

/// Records a call that has just returned. `notes` replace the plain form of an argument.
fn write(name: &str, start: Instant, plain: &[(&str, &dyn Shown)], result: Value, code: Option<i32>, notes: Arguments) {
    let duration = start.elapsed();
    let show = |&(name, argument): &(&str, &dyn Shown)| match argument.show() {
        // As the headers spell them.
        Value::Number(number) if name == "param_name" || name.ends_with("flags") => {
            (name.to_owned(), format!("{:#x}", number.as_u64().unwrap_or_default()).into())
        }
        shown => (name.to_owned(), shown),
    };
    let mut arguments: Arguments = plain.iter().map(show).chain([("result".to_owned(), result)]).chain(notes).collect();
    arguments
        .extend(code.filter(|&code| code != CL_SUCCESS).map(|code| ("error".to_owned(), error::name(code).into())));
    file().inspect(|file| file.write(Track::of_thread(), Slice { name, category: "call", start, duration, arguments }));
    kernels::record_finished();
}

macro_rules! record_calls {
    ($($name:ident($($parameter:ident: $ty:ty),* $(; $errcode:ident)?) -> $result:ty;)*) => {
        pub fn record(mut table: Table) -> Table {
            intercept! { table; $($name)* }
            table
        }

        $(#[allow(clippy::unused_unit, clippy::let_unit_value, unused_mut, unused_assignments)]
        unsafe extern "system" fn $name($($parameter: $ty,)* $($errcode: *mut i32)?) -> $result {
            // A callback makes calls inside a call.
            let (outer_notes, start) = (replace_notes(Arguments::new()), Instant::now());
            $(let (place, mut $errcode) = ($errcode, CL_SUCCESS);)?
            // SAFETY: the caller's own arguments, and a place for the code even if it has none.
            let result = unsafe { chain().observed.$name($($parameter,)* $(&mut $errcode)?) };
            let mut code = result.code();
            $(
                code = Some($errcode);
                // SAFETY: the caller's place for the code.
                unsafe { put(place, $errcode) };
            )?
            _ = guard(|| {
                let plain: &[(&str, &dyn Shown)] = &[$((stringify!($parameter), &$parameter)),*];
                write(stringify!($name), start, plain, result.show(), code, replace_notes(outer_notes));
                Ok(())
            });
            result
        })*
    };
}

for_each_function!(record_calls);
