//! The functions of OpenCL's dispatch table, apart from those for Direct3D, which the layer never sees.

/// Calls the macro `$generate` with every signature. A last parameter for the error code stands after a `;`.
macro_rules! for_each_function {
    ($generate:ident) => {
        $generate! {
            clGetPlatformIDs(num_entries: u32, platforms: *mut Platform, num_platforms: *mut u32) -> i32;
            clGetPlatformInfo(platform: Platform, param_name: u32, size: usize, value: *mut c_void,
                size_ret: *mut usize) -> i32;
            clGetDeviceIDs(platform: Platform, device_type: u64, num_entries: u32, devices: *mut Device,
                num_devices: *mut u32) -> i32;
            clGetDeviceInfo(device: Device, param_name: u32, size: usize, value: *mut c_void,
                size_ret: *mut usize) -> i32;
            clCreateContext(properties: *const isize, num_devices: u32, devices: *const Device,
                pfn_notify: *const c_void, user_data: *mut c_void; errcode_ret) -> Context;
            clCreateContextFromType(properties: *const isize, device_type: u64, pfn_notify: *const c_void,
                user_data: *mut c_void; errcode_ret) -> Context;
            clRetainContext(context: Context) -> i32;
            clReleaseContext(context: Context) -> i32;
            clGetContextInfo(context: Context, param_name: u32, size: usize, value: *mut c_void,
                size_ret: *mut usize) -> i32;
            clCreateCommandQueue(context: Context, device: Device, properties: u64; errcode_ret) -> Queue;
            clRetainCommandQueue(queue: Queue) -> i32;
            clReleaseCommandQueue(queue: Queue) -> i32;
            clGetCommandQueueInfo(queue: Queue, param_name: u32, size: usize, value: *mut c_void,
                size_ret: *mut usize) -> i32;
            clSetCommandQueueProperty(queue: Queue, properties: u64, enable: u32, old_properties: *mut u64) -> i32;
            clCreateBuffer(context: Context, flags: u64, size: usize, host_ptr: *mut c_void; errcode_ret) -> Mem;
            clCreateImage2D(context: Context, flags: u64, image_format: *const cl_image_format, image_width: usize,
                image_height: usize, image_row_pitch: usize, host_ptr: *mut c_void; errcode_ret) -> Mem;
            clCreateImage3D(context: Context, flags: u64, image_format: *const cl_image_format, image_width: usize,
                image_height: usize, image_depth: usize, image_row_pitch: usize, image_slice_pitch: usize,
                host_ptr: *mut c_void; errcode_ret) -> Mem;
            clRetainMemObject(memobj: Mem) -> i32;
            clReleaseMemObject(memobj: Mem) -> i32;
            clGetSupportedImageFormats(context: Context, flags: u64, image_type: u32, num_entries: u32,
                image_formats: *mut cl_image_format, num_image_formats: *mut u32) -> i32;
            clGetMemObjectInfo(memobj: Mem, param_name: u32, size: usize, value: *mut c_void,
                size_ret: *mut usize) -> i32;
            clGetImageInfo(image: Mem, param_name: u32, size: usize, value: *mut c_void, size_ret: *mut usize) -> i32;
            clCreateSampler(context: Context, normalized_coords: u32, addressing_mode: u32, filter_mode: u32;
                errcode_ret) -> Sampler;
            clRetainSampler(sampler: Sampler) -> i32;
            clReleaseSampler(sampler: Sampler) -> i32;
            clGetSamplerInfo(sampler: Sampler, param_name: u32, size: usize, value: *mut c_void,
                size_ret: *mut usize) -> i32;
            clCreateProgramWithSource(context: Context, count: u32, strings: *const *const c_char,
                lengths: *const usize; errcode_ret) -> Program;
            clCreateProgramWithBinary(context: Context, num_devices: u32, device_list: *const Device,
                lengths: *const usize, binaries: *const *const u8, binary_status: *mut i32; errcode_ret) -> Program;
            clRetainProgram(program: Program) -> i32;
            clReleaseProgram(program: Program) -> i32;
            clBuildProgram(program: Program, num_devices: u32, device_list: *const Device, options: Text,
                pfn_notify: Option<ProgramCallback>, user_data: *mut c_void) -> i32;
            clUnloadCompiler() -> i32;
            clGetProgramInfo(program: Program, param_name: u32, size: usize, value: *mut c_void,
                size_ret: *mut usize) -> i32;
            clGetProgramBuildInfo(program: Program, device: Device, param_name: u32, size: usize, value: *mut c_void,
                size_ret: *mut usize) -> i32;
            clCreateKernel(program: Program, kernel_name: Text; errcode_ret) -> Kernel;
            clCreateKernelsInProgram(program: Program, num_kernels: u32, kernels: *mut Kernel,
                num_kernels_ret: *mut u32) -> i32;
            clRetainKernel(kernel: Kernel) -> i32;
            clReleaseKernel(kernel: Kernel) -> i32;
            clSetKernelArg(kernel: Kernel, arg_index: u32, arg_size: usize, arg_value: *const c_void) -> i32;
            clGetKernelInfo(kernel: Kernel, param_name: u32, size: usize, value: *mut c_void,
                size_ret: *mut usize) -> i32;
            clGetKernelWorkGroupInfo(kernel: Kernel, device: Device, param_name: u32, size: usize, value: *mut c_void,
                size_ret: *mut usize) -> i32;
            clWaitForEvents(num_events: u32, event_list: *const Event) -> i32;
            clGetEventInfo(event: Event, param_name: u32, size: usize, value: *mut c_void, size_ret: *mut usize) -> i32;
            clRetainEvent(event: Event) -> i32;
            clReleaseEvent(event: Event) -> i32;
            clGetEventProfilingInfo(event: Event, param_name: u32, size: usize, value: *mut c_void,
                size_ret: *mut usize) -> i32;
            clFlush(queue: Queue) -> i32;
            clFinish(queue: Queue) -> i32;
            clEnqueueReadBuffer(queue: Queue, buffer: Mem, blocking_read: u32, offset: usize, size: usize,
                ptr: *mut c_void, num_events: u32, wait_list: *const Event, event: *mut Event) -> i32;
            clEnqueueWriteBuffer(queue: Queue, buffer: Mem, blocking_write: u32, offset: usize, size: usize,
                ptr: *const c_void, num_events: u32, wait_list: *const Event, event: *mut Event) -> i32;
            clEnqueueCopyBuffer(queue: Queue, src_buffer: Mem, dst_buffer: Mem, src_offset: usize, dst_offset: usize,
                size: usize, num_events: u32, wait_list: *const Event, event: *mut Event) -> i32;
            clEnqueueReadImage(queue: Queue, image: Mem, blocking_read: u32, origin: *const usize, region: *const usize,
                row_pitch: usize, slice_pitch: usize, ptr: *mut c_void, num_events: u32, wait_list: *const Event,
                event: *mut Event) -> i32;
            clEnqueueWriteImage(queue: Queue, image: Mem, blocking_write: u32, origin: *const usize,
                region: *const usize, input_row_pitch: usize, input_slice_pitch: usize, ptr: *const c_void,
                num_events: u32, wait_list: *const Event, event: *mut Event) -> i32;
            clEnqueueCopyImage(queue: Queue, src_image: Mem, dst_image: Mem, src_origin: *const usize,
                dst_origin: *const usize, region: *const usize, num_events: u32, wait_list: *const Event,
                event: *mut Event) -> i32;
            clEnqueueCopyImageToBuffer(queue: Queue, src_image: Mem, dst_buffer: Mem, src_origin: *const usize,
                region: *const usize, dst_offset: usize, num_events: u32, wait_list: *const Event,
                event: *mut Event) -> i32;
            clEnqueueCopyBufferToImage(queue: Queue, src_buffer: Mem, dst_image: Mem, src_offset: usize,
                dst_origin: *const usize, region: *const usize, num_events: u32, wait_list: *const Event,
                event: *mut Event) -> i32;
            clEnqueueMapBuffer(queue: Queue, buffer: Mem, blocking_map: u32, map_flags: u64, offset: usize, size: usize,
                num_events: u32, wait_list: *const Event, event: *mut Event; errcode_ret) -> *mut c_void;
            clEnqueueMapImage(queue: Queue, image: Mem, blocking_map: u32, map_flags: u64, origin: *const usize,
                region: *const usize, image_row_pitch: *mut usize, image_slice_pitch: *mut usize, num_events: u32,
                wait_list: *const Event, event: *mut Event; errcode_ret) -> *mut c_void;
            clEnqueueUnmapMemObject(queue: Queue, memobj: Mem, mapped_ptr: *mut c_void, num_events: u32,
                wait_list: *const Event, event: *mut Event) -> i32;
            clEnqueueNDRangeKernel(queue: Queue, kernel: Kernel, work_dim: u32, global_work_offset: *const usize,
                global_work_size: *const usize, local_work_size: *const usize, num_events: u32, wait_list: *const Event,
                event: *mut Event) -> i32;
            clEnqueueTask(queue: Queue, kernel: Kernel, num_events: u32, wait_list: *const Event,
                event: *mut Event) -> i32;
            clEnqueueNativeKernel(queue: Queue, user_func: *const c_void, args: *mut c_void, cb_args: usize,
                num_mem_objects: u32, mem_list: *const Mem, args_mem_loc: *const *const c_void, num_events: u32,
                wait_list: *const Event, event: *mut Event) -> i32;
            clEnqueueMarker(queue: Queue, event: *mut Event) -> i32;
            clEnqueueWaitForEvents(queue: Queue, num_events: u32, event_list: *const Event) -> i32;
            clEnqueueBarrier(queue: Queue) -> i32;
            clGetExtensionFunctionAddress(func_name: Text) -> *mut c_void;
            clCreateFromGLBuffer(context: Context, flags: u64, bufobj: u32; errcode_ret) -> Mem;
            clCreateFromGLTexture2D(context: Context, flags: u64, target: u32, miplevel: i32, texture: u32;
                errcode_ret) -> Mem;
            clCreateFromGLTexture3D(context: Context, flags: u64, target: u32, miplevel: i32, texture: u32;
                errcode_ret) -> Mem;
            clCreateFromGLRenderbuffer(context: Context, flags: u64, renderbuffer: u32; errcode_ret) -> Mem;
            clGetGLObjectInfo(memobj: Mem, gl_object_type: *mut u32, gl_object_name: *mut u32) -> i32;
            clGetGLTextureInfo(memobj: Mem, param_name: u32, size: usize, value: *mut c_void,
                size_ret: *mut usize) -> i32;
            clEnqueueAcquireGLObjects(queue: Queue, num_objects: u32, mem_objects: *const Mem, num_events: u32,
                wait_list: *const Event, event: *mut Event) -> i32;
            clEnqueueReleaseGLObjects(queue: Queue, num_objects: u32, mem_objects: *const Mem, num_events: u32,
                wait_list: *const Event, event: *mut Event) -> i32;
            clGetGLContextInfoKHR(properties: *const isize, param_name: u32, size: usize, value: *mut c_void,
                size_ret: *mut usize) -> i32;
            clSetEventCallback(event: Event, command_exec_callback_type: i32, pfn_notify: Option<EventCallback>,
                user_data: *mut c_void) -> i32;
            clCreateSubBuffer(buffer: Mem, flags: u64, buffer_create_type: u32, buffer_create_info: *const c_void;
                errcode_ret) -> Mem;
            clSetMemObjectDestructorCallback(memobj: Mem, pfn_notify: *const c_void, user_data: *mut c_void) -> i32;
            clCreateUserEvent(context: Context; errcode_ret) -> Event;
            clSetUserEventStatus(event: Event, execution_status: i32) -> i32;
            clEnqueueReadBufferRect(queue: Queue, buffer: Mem, blocking_read: u32, buffer_origin: *const usize,
                host_origin: *const usize, region: *const usize, buffer_row_pitch: usize, buffer_slice_pitch: usize,
                host_row_pitch: usize, host_slice_pitch: usize, ptr: *mut c_void, num_events: u32,
                wait_list: *const Event, event: *mut Event) -> i32;
            clEnqueueWriteBufferRect(queue: Queue, buffer: Mem, blocking_write: u32, buffer_origin: *const usize,
                host_origin: *const usize, region: *const usize, buffer_row_pitch: usize, buffer_slice_pitch: usize,
                host_row_pitch: usize, host_slice_pitch: usize, ptr: *const c_void, num_events: u32,
                wait_list: *const Event, event: *mut Event) -> i32;
            clEnqueueCopyBufferRect(queue: Queue, src_buffer: Mem, dst_buffer: Mem, src_origin: *const usize,
                dst_origin: *const usize, region: *const usize, src_row_pitch: usize, src_slice_pitch: usize,
                dst_row_pitch: usize, dst_slice_pitch: usize, num_events: u32, wait_list: *const Event,
                event: *mut Event) -> i32;
            clCreateSubDevicesEXT(in_device: Device, properties: *const u64, num_entries: u32, out_devices: *mut Device,
                num_devices: *mut u32) -> i32;
            clRetainDeviceEXT(device: Device) -> i32;
            clReleaseDeviceEXT(device: Device) -> i32;
            clCreateEventFromGLsyncKHR(context: Context, sync: *mut c_void; errcode_ret) -> Event;
            clCreateSubDevices(in_device: Device, properties: *const isize, num_devices: u32, out_devices: *mut Device,
                num_devices_ret: *mut u32) -> i32;
            clRetainDevice(device: Device) -> i32;
            clReleaseDevice(device: Device) -> i32;
            clCreateImage(context: Context, flags: u64, image_format: *const cl_image_format,
                image_desc: *const cl_image_desc, host_ptr: *mut c_void; errcode_ret) -> Mem;
            clCreateProgramWithBuiltInKernels(context: Context, num_devices: u32, device_list: *const Device,
                kernel_names: Text; errcode_ret) -> Program;
            clCompileProgram(program: Program, num_devices: u32, device_list: *const Device, options: Text,
                num_input_headers: u32, input_headers: *const Program, header_include_names: *const Text,
                pfn_notify: Option<ProgramCallback>, user_data: *mut c_void) -> i32;
            clLinkProgram(context: Context, num_devices: u32, device_list: *const Device, options: Text,
                num_input_programs: u32, input_programs: *const Program, pfn_notify: Option<ProgramCallback>,
                user_data: *mut c_void; errcode_ret) -> Program;
            clUnloadPlatformCompiler(platform: Platform) -> i32;
            clGetKernelArgInfo(kernel: Kernel, arg_indx: u32, param_name: u32, size: usize, value: *mut c_void,
                size_ret: *mut usize) -> i32;
            clEnqueueFillBuffer(queue: Queue, buffer: Mem, pattern: *const c_void, pattern_size: usize, offset: usize,
                size: usize, num_events: u32, wait_list: *const Event, event: *mut Event) -> i32;
            clEnqueueFillImage(queue: Queue, image: Mem, fill_color: *const c_void, origin: *const usize,
                region: *const usize, num_events: u32, wait_list: *const Event, event: *mut Event) -> i32;
            clEnqueueMigrateMemObjects(queue: Queue, num_mem_objects: u32, mem_objects: *const Mem, flags: u64,
                num_events: u32, wait_list: *const Event, event: *mut Event) -> i32;
            clEnqueueMarkerWithWaitList(queue: Queue, num_events: u32, wait_list: *const Event,
                event: *mut Event) -> i32;
            clEnqueueBarrierWithWaitList(queue: Queue, num_events: u32, wait_list: *const Event,
                event: *mut Event) -> i32;
            clGetExtensionFunctionAddressForPlatform(platform: Platform, func_name: Text) -> *mut c_void;
            clCreateFromGLTexture(context: Context, flags: u64, target: u32, miplevel: i32, texture: u32;
                errcode_ret) -> Mem;
            clCreateFromEGLImageKHR(context: Context, egldisplay: *mut c_void, eglimage: *mut c_void, flags: u64,
                properties: *const isize; errcode_ret) -> Mem;
            clEnqueueAcquireEGLObjectsKHR(queue: Queue, num_objects: u32, mem_objects: *const Mem, num_events: u32,
                wait_list: *const Event, event: *mut Event) -> i32;
            clEnqueueReleaseEGLObjectsKHR(queue: Queue, num_objects: u32, mem_objects: *const Mem, num_events: u32,
                wait_list: *const Event, event: *mut Event) -> i32;
            clCreateEventFromEGLSyncKHR(context: Context, sync: *mut c_void, display: *mut c_void;
                errcode_ret) -> Event;
            clCreateCommandQueueWithProperties(context: Context, device: Device, properties: *const u64;
                errcode_ret) -> Queue;
            clCreatePipe(context: Context, flags: u64, pipe_packet_size: u32, pipe_max_packets: u32,
                properties: *const isize; errcode_ret) -> Mem;
            clGetPipeInfo(pipe: Mem, param_name: u32, size: usize, value: *mut c_void, size_ret: *mut usize) -> i32;
            clSVMAlloc(context: Context, flags: u64, size: usize, alignment: u32) -> *mut c_void;
            clSVMFree(context: Context, svm_pointer: *mut c_void) -> ();
            clEnqueueSVMFree(queue: Queue, num_svm_pointers: u32, svm_pointers: *mut *mut c_void,
                pfn_free_func: *const c_void, user_data: *mut c_void, num_events: u32, wait_list: *const Event,
                event: *mut Event) -> i32;
            clEnqueueSVMMemcpy(queue: Queue, blocking_copy: u32, dst_ptr: *mut c_void, src_ptr: *const c_void,
                size: usize, num_events: u32, wait_list: *const Event, event: *mut Event) -> i32;
            clEnqueueSVMMemFill(queue: Queue, svm_ptr: *mut c_void, pattern: *const c_void, pattern_size: usize,
                size: usize, num_events: u32, wait_list: *const Event, event: *mut Event) -> i32;
            clEnqueueSVMMap(queue: Queue, blocking_map: u32, flags: u64, svm_ptr: *mut c_void, size: usize,
                num_events: u32, wait_list: *const Event, event: *mut Event) -> i32;
            clEnqueueSVMUnmap(queue: Queue, svm_ptr: *mut c_void, num_events: u32, wait_list: *const Event,
                event: *mut Event) -> i32;
            clCreateSamplerWithProperties(context: Context, sampler_properties: *const u64; errcode_ret) -> Sampler;
            clSetKernelArgSVMPointer(kernel: Kernel, arg_index: u32, arg_value: *const c_void) -> i32;
            clSetKernelExecInfo(kernel: Kernel, param_name: u32, size: usize, value: *const c_void) -> i32;
            clGetKernelSubGroupInfoKHR(in_kernel: Kernel, in_device: Device, param_name: u32, input_value_size: usize,
                input_value: *const c_void, size: usize, value: *mut c_void, size_ret: *mut usize) -> i32;
            clCloneKernel(source_kernel: Kernel; errcode_ret) -> Kernel;
            clCreateProgramWithIL(context: Context, il: *const c_void, length: usize; errcode_ret) -> Program;
            clEnqueueSVMMigrateMem(queue: Queue, num_svm_pointers: u32, svm_pointers: *const *const c_void,
                sizes: *const usize, flags: u64, num_events: u32, wait_list: *const Event, event: *mut Event) -> i32;
            clGetDeviceAndHostTimer(device: Device, device_timestamp: *mut u64, host_timestamp: *mut u64) -> i32;
            clGetHostTimer(device: Device, host_timestamp: *mut u64) -> i32;
            clGetKernelSubGroupInfo(kernel: Kernel, device: Device, param_name: u32, input_value_size: usize,
                input_value: *const c_void, size: usize, value: *mut c_void, size_ret: *mut usize) -> i32;
            clSetDefaultDeviceCommandQueue(context: Context, device: Device, queue: Queue) -> i32;
            clSetProgramReleaseCallback(program: Program, pfn_notify: Option<ProgramCallback>,
                user_data: *mut c_void) -> i32;
            clSetProgramSpecializationConstant(program: Program, spec_id: u32, spec_size: usize,
                spec_value: *const c_void) -> i32;
            clCreateBufferWithProperties(context: Context, properties: *const u64, flags: u64, size: usize,
                host_ptr: *mut c_void; errcode_ret) -> Mem;
            clCreateImageWithProperties(context: Context, properties: *const u64, flags: u64,
                image_format: *const cl_image_format, image_desc: *const cl_image_desc, host_ptr: *mut c_void;
                errcode_ret) -> Mem;
            clSetContextDestructorCallback(context: Context, pfn_notify: *const c_void, user_data: *mut c_void) -> i32;
        }
    };
}

pub(crate) use for_each_function;
