//! OpenCL's functions under their own names, for `LD_PRELOAD`. A loader that opens the layer never sees them.

use std::ffi::{CStr, CString, c_char, c_int, c_void};
use std::sync::LazyLock;
use std::sync::atomic::{AtomicBool, Ordering};

use opencl_sys::cl_icd::cl_icd_dispatch;
use opencl_sys::{cl_image_desc, cl_image_format};

use crate::api::for_each_function;
use crate::chain::{self, Chain};
use crate::handles::*;
use crate::table::{Function, Table, entry};

static IS_LAYER: AtomicBool = AtomicBool::new(false);

/// Makes these functions call the loader directly, which will pass their calls through the layer itself.
pub fn stand_aside() {
    IS_LAYER.store(true, Ordering::Relaxed);
}

fn table() -> &'static Table {
    static LOADER: LazyLock<Table> = LazyLock::new(loader_table);
    static CHAIN: LazyLock<&Chain> = LazyLock::new(|| chain::install(LOADER.clone()));
    if IS_LAYER.load(Ordering::Relaxed) { &LOADER } else { &CHAIN.top }
}

fn loader_table() -> Table {
    // `RTLD_NEXT` misses a loader that came in with a plug-in, such as a Python module.
    let name = loaded_loader().unwrap_or_else(|| c"libOpenCL.so.1".into());
    // SAFETY: the name is a C string, and the library is never closed.
    let library = unsafe { libc::dlopen(name.as_ptr(), libc::RTLD_LAZY) };
    let libraries = [libc::RTLD_NEXT].into_iter().chain((!library.is_null()).then_some(library));
    let mut functions = vec![None; size_of::<cl_icd_dispatch>() / size_of::<Function>()];
    for &(index, name) in SYMBOLS {
        // SAFETY: the name ends in a zero, and a symbol of that name is a function.
        let find = |library| unsafe { std::mem::transmute::<_, Function>(libc::dlsym(library, name.as_ptr().cast())) };
        functions[index] = libraries.clone().find_map(find);
    }
    Table(functions.into())
}

/// The path of a loader that is in the process. Python's wheels rename theirs to `libOpenCL-HASH.so`.
fn loaded_loader() -> Option<CString> {
    unsafe extern "C" fn visit(library: *mut libc::dl_phdr_info, _: usize, found: *mut c_void) -> c_int {
        // SAFETY: the dynamic linker describes a library, and passes on our pointer.
        let (path, found) = unsafe { (CStr::from_ptr((*library).dlpi_name), &mut *found.cast::<Option<CString>>()) };
        let name = path.to_bytes().rsplit(|&byte| byte == b'/').next().unwrap_or_default();
        *found = name.starts_with(b"libOpenCL").then(|| path.into());
        found.is_some().into()
    }
    let mut found = None::<CString>;
    // SAFETY: `visit` gets the type that it expects.
    unsafe { libc::dl_iterate_phdr(Some(visit), (&raw mut found).cast()) };
    found
}

macro_rules! export {
    ($($name:ident($($parameter:ident: $ty:ty),* $(; $errcode:ident)?) -> $result:ty;)*) => {
        const SYMBOLS: &[(usize, &str)] = &[$((entry::$name.index, concat!(stringify!($name), "\0")),)*];

        $(#[unsafe(no_mangle)]
        #[allow(clippy::unused_unit)]
        unsafe extern "system" fn $name($($parameter: $ty,)* $($errcode: *mut i32)?) -> $result {
            // SAFETY: the caller's own arguments.
            unsafe { table().$name($($parameter,)* $($errcode)?) }
        })*
    };
}

for_each_function!(export);
