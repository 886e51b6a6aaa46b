//! Building, compiling and linking. Each is done when its call returns, and has called its callback by then.

use std::ffi::c_void;

use opencl_sys::*;
use texelc::Source;

use super::ours_or_pass;
use crate::boundary::{list, put, status};
use crate::driver::{AsSeen, Query};
use crate::error::{Error, Result, ensure};
use crate::glsl::{self, LinkOptions, Step};
use crate::handles::*;
use crate::registry::PROGRAMS;
use crate::table::{Table, intercept};

pub fn intercept(table: &mut Table) {
    intercept! { table; clBuildProgram clCompileProgram clLinkProgram }
}

/// The arguments that all three have.
struct Call<'a> {
    devices: &'a [Device],
    options: String,
    notify: Option<ProgramCallback>,
    data: *mut c_void,
}

impl Call<'_> {
    /// They must be the application's.
    unsafe fn new(
        count: u32,
        devices: *const Device,
        options: Text,
        notify: Option<ProgramCallback>,
        data: *mut c_void,
    ) -> Result<Self> {
        ensure!(notify.is_some() || data.is_null(), CL_INVALID_VALUE, "there is user data, but no callback");
        // SAFETY: the caller's promise.
        let devices = unsafe { list(count, devices) }?;
        Ok(Call { devices, options: options.get().unwrap_or_default().into_owned(), notify, data })
    }

    fn run(&self, handle: Program, program: &glsl::Program, step: Step) -> Result<()> {
        let outcome = program.run(step, self.devices, &self.options)?;
        self.notify(handle);
        outcome
    }

    fn notify(&self, program: Program) {
        if let Some(notify) = self.notify {
            // SAFETY: the application's callback, with its own data.
            unsafe { notify(program, self.data) };
        }
    }
}

unsafe extern "system" fn clBuildProgram(
    handle: Program,
    count: u32,
    devices: *const Device,
    options: Text,
    notify: Option<ProgramCallback>,
    data: *mut c_void,
) -> i32 {
    let program = ours_or_pass!(PROGRAMS.get(handle), clBuildProgram(handle, count, devices, options, notify, data));
    // SAFETY: the caller's own arguments.
    status(|| unsafe { Call::new(count, devices, options, notify, data) }?.run(handle, &program, Step::Build))
}

unsafe extern "system" fn clCompileProgram(
    handle: Program,
    count: u32,
    devices: *const Device,
    options: Text,
    header_count: u32,
    headers: *const Program,
    names: *const Text,
    notify: Option<ProgramCallback>,
    data: *mut c_void,
) -> i32 {
    let program = ours_or_pass!(
        PROGRAMS.get(handle),
        clCompileProgram(handle, count, devices, options, header_count, headers, names, notify, data)
    );
    status(|| {
        // SAFETY: the caller's own arguments.
        let (call, headers, names) = unsafe {
            (
                Call::new(count, devices, options, notify, data)?,
                list(header_count, headers)?,
                list(header_count, names)?,
            )
        };
        let read = |(&header, name): (&Program, &Text)| {
            let is_ours = header.get::<Context>(CL_PROGRAM_CONTEXT)? == program.context;
            ensure!(is_ours, CL_INVALID_CONTEXT, "a header belongs to another context");
            let name = name.get().ok_or_else(|| Error::new(CL_INVALID_VALUE, "a header has no name"))?;
            Ok(Source::new(name, texelc::decode(AsSeen(header).text(CL_PROGRAM_SOURCE)?.as_bytes())))
        };
        let headers: Vec<Source> = headers.iter().zip(names).map(read).collect::<Result<_>>()?;
        call.run(handle, &program, Step::Compile { headers: &headers })
    })
}

unsafe extern "system" fn clLinkProgram(
    context: Context,
    count: u32,
    devices: *const Device,
    options: Text,
    input_count: u32,
    inputs: *const Program,
    notify: Option<ProgramCallback>,
    data: *mut c_void,
    errcode_ret: *mut i32,
) -> Program {
    // SAFETY: the application passes so many programs.
    let shader = unsafe { list(input_count, inputs) }.unwrap_or_default().iter().find_map(|&input| PROGRAMS.get(input));
    let shader = ours_or_pass!(
        shader,
        clLinkProgram(context, count, devices, options, input_count, inputs, notify, data, errcode_ret)
    );
    // A link that fails still gives a program, for its log.
    let mut linked = Program::default();
    let code = status(|| {
        // SAFETY: the caller's own arguments.
        let call = unsafe { Call::new(count, devices, options, notify, data) }?;
        let LinkOptions { creates_library } =
            LinkOptions::parse(&call.options).map_err(|fault| Error::new(CL_INVALID_LINKER_OPTIONS, fault))?;
        linked = glsl::Program::for_link(context, call.devices, &shader)?;
        let program = PROGRAMS.get(linked).expect("it is new");
        if input_count == 1 {
            return call.run(linked, &program, Step::Link { creates_library });
        }
        let error =
            Error::new(CL_LINK_PROGRAM_FAILURE, "a shader links with no other program: share code by `#include`");
        program.fail(&error, &call.options);
        call.notify(linked);
        Err(error)
    });
    // SAFETY: the caller's place for the code.
    unsafe { put(errcode_ret, code) };
    linked
}
