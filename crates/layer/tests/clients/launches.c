// Arguments, ranges, events and lifetimes.
#include <malloc.h>
#include <pthread.h>
#include <semaphore.h>

#include "host.h"

// On PoCL the layer maps an image, unless the host may not. Then it copies, as on other drivers.
static const cl_mem_flags BOTH_WAYS[] = {0, CL_MEM_HOST_NO_ACCESS};

static void wrong_arguments(void) {
    cl_kernel kernel = kernel_of(HEAD "layout(local_size_x = 1) in;\n"
                                      "layout(binding = 0) buffer Pair { uint first, second; };\n"
                                      "layout(binding = 1, rgba8) uniform readonly image2D source;\n"
                                      "layout(binding = 2, rgba8) uniform writeonly image2D target;\n"
                                      "layout(binding = 3) uniform sampler filtering;\n"
                                      "layout(push_constant) uniform Push { uvec2 wide; uint narrow; };\n"
                                      "void main() {\n"
                                      "    second = narrow;\n"
                                      "    imageStore(target, ivec2(0), imageLoad(source, ivec2(0)));\n"
                                      "}\n",
                                 NULL);
    cl_mem pair = zeros(2), source = image_of(CL_MEM_READ_ONLY, RGBA8, 2, 2, 5), released = zeros(2);
    cl_mem target = image_of(CL_MEM_WRITE_ONLY, RGBA8, 2, 2, 0), integers = image_of(0, R32UI, 2, 2, 0), small = zeros(1);
    cl_mem line = MAKE(clCreateImage, context, 0, &RGBA8, &(cl_image_desc){CL_MEM_OBJECT_IMAGE1D, 2}, NULL);
    cl_sampler sampler = MAKE(clCreateSampler, context, CL_TRUE, CL_ADDRESS_REPEAT, CL_FILTER_NEAREST);
    cl_context other = MAKE(clCreateContext, NULL, 1, &device, NULL, NULL);
    cl_mem foreign = MAKE(clCreateBuffer, other, 0, 8, NULL);
    OK(clReleaseMemObject(released));

    void *no_pairs[] = {source, small, sampler, released, NULL, (void *)0x1234};
    for (int i = 0; i < 6; i++) EXPECT(SET(kernel, 0, no_pairs[i]), CL_INVALID_MEM_OBJECT);
    void *no_sources[] = {pair, integers, line, NULL};
    for (int i = 0; i < 4; i++) EXPECT(SET(kernel, 1, no_sources[i]), CL_INVALID_MEM_OBJECT);
    EXPECT(SET(kernel, 0, foreign), CL_INVALID_CONTEXT);
    EXPECT(SET(kernel, 0, 1.0f), CL_INVALID_ARG_SIZE);
    EXPECT(SET(kernel, 1, target), CL_INVALID_ARG_VALUE);
    EXPECT(SET(kernel, 2, source), CL_INVALID_ARG_VALUE);
    EXPECT(SET(kernel, 3, pair), CL_INVALID_SAMPLER);
    EXPECT(SET(kernel, 4, pair), CL_INVALID_ARG_SIZE);
    EXPECT(clSetKernelArg(kernel, 4, 12, NULL), CL_INVALID_ARG_VALUE);
    EXPECT(clSetKernelArgSVMPointer(kernel, 0, text), CL_INVALID_ARG_VALUE);
    EXPECT(SET(kernel, 5, pair), CL_INVALID_ARG_INDEX);

    cl_uint push[4] = {0, 0, 7};
    OK(SET(kernel, 0, pair) | SET(kernel, 1, source) | SET(kernel, 2, target) | SET(kernel, 3, sampler));
    EXPECT(clEnqueueTask(queue, kernel, 0, NULL, NULL), CL_INVALID_KERNEL_ARGS);
    OK(clSetKernelArg(kernel, 4, 12, push) | clSetKernelArg(kernel, 4, 16, push));
    EXPECT(SET(kernel, 0, source), CL_INVALID_MEM_OBJECT);
    EXPECT(clEnqueueTask(queue, kernel, 1, NULL, NULL), CL_INVALID_EVENT_WAIT_LIST);
    EXPECT(clEnqueueTask(NULL, kernel, 0, NULL, NULL), CL_INVALID_COMMAND_QUEUE);
    EXPECT(clEnqueueTask(MAKE(clCreateCommandQueue, other, device, 0), kernel, 0, NULL, NULL), CL_INVALID_CONTEXT);
    OK(clEnqueueTask(queue, kernel, 0, NULL, NULL));
    HOLDS(word_of(pair, 1) == 7 && texel_of(target, 0, 0) == 5 && texel_of(target, 1, 1) == 0);
    OK(clReleaseMemObject(source));
    EXPECT(clEnqueueTask(queue, kernel, 0, NULL, NULL), CL_INVALID_KERNEL_ARGS);
}

static void ranges(void) {
    cl_kernel add = kernel_of(ADD_SHADER, NULL);
    cl_mem words = zeros(128);
    OK(SET(add, 0, words) | SET(add, 1, 1));
    EXPECT(launch(add, 0, NULL, SIZES(8), NULL), CL_INVALID_WORK_DIMENSION);
    EXPECT(launch(add, 4, NULL, SIZES(8), NULL), CL_INVALID_WORK_DIMENSION);
    EXPECT(launch(add, 1, NULL, SIZES(8), SIZES(4)), CL_INVALID_WORK_GROUP_SIZE);
    EXPECT(launch(add, 1, NULL, SIZES(9), SIZES(8)), CL_INVALID_WORK_GROUP_SIZE);
    EXPECT(launch(add, 1, NULL, SIZES((size_t)1 << 32), NULL), CL_INVALID_GLOBAL_WORK_SIZE);
    EXPECT(launch(add, 1, SIZES(-8), SIZES(8), NULL), CL_INVALID_GLOBAL_OFFSET);
    EXPECT(clEnqueueTask(queue, add, 0, NULL, NULL), CL_INVALID_WORK_GROUP_SIZE);
    OK(launch(add, 1, NULL, SIZES(0), NULL) | launch(add, 1, NULL, SIZES(16), SIZES(8)));
    OK(launch(add, 1, NULL, SIZES(5), NULL) | launch(add, 1, SIZES(3), SIZES(70), NULL));
    for (int i = 0; i < 128; i++) EXPECT(word_of(words, i), (i < 16) + (i < 5) + (i >= 3 && i < 73));

    // A clone keeps the arguments that it was made with, and a sub-buffer has bounds of its own.
    cl_kernel clone = MAKE(clCloneKernel, add);
    cl_mem part = MAKE(clCreateSubBuffer, words, 0, CL_BUFFER_CREATE_TYPE_REGION, &(cl_buffer_region){384, 16});
    OK(SET(add, 1, 100) | SET(clone, 0, part) | launch(clone, 1, NULL, SIZES(8), NULL));
    for (int i = 90; i < 110; i++) EXPECT(word_of(words, i), i >= 96 && i < 100);
    OK(SET(clone, 0, (cl_mem)NULL) | launch(clone, 1, NULL, SIZES(8), NULL));

    cl_kernel reverse = kernel_of(HEAD "layout(local_size_x = 8) in;\n"
                                       "layout(binding = 0) buffer Words { uint words[]; };\n"
                                       "shared uint ids[8];\n"
                                       "void main() {\n"
                                       "    uint own = gl_LocalInvocationID.x;\n"
                                       "    ids[own] = gl_GlobalInvocationID.x;\n"
                                       "    barrier();\n"
                                       "    words[8 * gl_WorkGroupID.x + own] = ids[7 - own];\n"
                                       "}\n",
                                  NULL);
    OK(SET(reverse, 0, words = zeros(40)));
    EXPECT(launch(reverse, 1, SIZES(3), SIZES(8), NULL), CL_INVALID_GLOBAL_OFFSET);
    OK(launch(reverse, 1, SIZES(16), SIZES(9), NULL));
    for (int i = 0; i < 40; i++) EXPECT(word_of(words, i), i >= 16 && i < 32 ? i ^ 7 : 0);
}

static cl_ulong time_of(cl_event event, cl_profiling_info name) {
    return ASK(cl_ulong, clGetEventProfilingInfo, event, name);
}

static void CL_CALLBACK on_complete(cl_event event, cl_int status, void *done) {
    EXPECT(status, CL_COMPLETE);
    EXPECT(ASK(cl_command_type, clGetEventInfo, event, CL_EVENT_COMMAND_TYPE), CL_COMMAND_NDRANGE_KERNEL);
    sem_post(done);
}

static void events(void) {
    cl_kernel sum = kernel_of(SUM_SHADER, NULL);
    cl_command_queue unordered =
        MAKE(clCreateCommandQueue, context, device, CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE | CL_QUEUE_PROFILING_ENABLE);
    for (int way = 0; way < 2; way++) {
        cl_mem a = image_of(BOTH_WAYS[way], R32UI, 64, 64, 0), b = image_of(BOTH_WAYS[way], R32UI, 64, 64, 1);
        cl_event gate = MAKE(clCreateUserEvent, context), steps[6];
        OK(clEnqueueFillImage(unordered, a, (cl_uint[4]){1}, SIZES(0), SIZES(64, 64, 1), 1, &gate, steps));
        for (int i = 1; i < 6; i++) {
            OK(SET(sum, 0, i % 2 ? a : b) | SET(sum, 1, i % 2 ? b : a));
            OK(clEnqueueNDRangeKernel(unordered, sum, 2, NULL, SIZES(64, 64), NULL, 1, steps + i - 1, steps + i));
        }
        OK(clReleaseMemObject(a) | clFlush(unordered));
        HOLDS(ASK(cl_int, clGetEventInfo, steps[1], CL_EVENT_COMMAND_EXECUTION_STATUS) > CL_RUNNING);
        EXPECT(clGetEventProfilingInfo(steps[1], CL_PROFILING_COMMAND_START, 8, text, NULL), CL_PROFILING_INFO_NOT_AVAILABLE);
        EXPECT(ASK(cl_command_queue, clGetEventInfo, steps[1], CL_EVENT_COMMAND_QUEUE), unordered);
        sem_t done;
        sem_init(&done, 0, 0);
        OK(clSetEventCallback(steps[5], CL_COMPLETE, on_complete, &done) | clReleaseEvent(steps[5]));
        OK(clSetUserEventStatus(gate, CL_COMPLETE) | sem_wait(&done));
        EXPECT(texel_of(b, 63, 63), 13);
        for (int i = 1; i < 5; i++) {
            cl_ulong start = time_of(steps[i], CL_PROFILING_COMMAND_START);
            HOLDS(time_of(steps[i], CL_PROFILING_COMMAND_QUEUED) <= start);
            HOLDS(time_of(steps[i - 1], CL_PROFILING_COMMAND_END) <= start);
            HOLDS(start < time_of(steps[i], CL_PROFILING_COMMAND_END));
        }
        OK(clFinish(unordered));
    }
}

// Past a few hundred waiting launches, the layer goes over from mapping to copying.
static void long_queue(void) {
    cl_kernel sum = kernel_of(SUM_SHADER, NULL);
    cl_mem total = image_of(0, R32UI, 8, 4, 0);
    cl_event gate = MAKE(clCreateUserEvent, context);
    OK(SET(sum, 0, image_of(0, R32UI, 8, 4, 1)) | SET(sum, 1, total));
    OK(clEnqueueBarrierWithWaitList(queue, 1, &gate, NULL));
    for (int i = 0; i < 1000; i++) OK(launch(sum, 2, NULL, SIZES(8, 4), NULL));
    HOLDS(ASK(cl_uint, clGetMemObjectInfo, total, CL_MEM_MAP_COUNT) < 500);
    OK(clSetUserEventStatus(gate, CL_COMPLETE));
    EXPECT(texel_of(total, 7, 3), 1000);
}

static void cancelled(void) {
    cl_kernel sum = kernel_of(SUM_SHADER, NULL);
    for (int way = 0; way < 2; way++) {
        cl_mem term = image_of(BOTH_WAYS[way], R32UI, 8, 4, 7), total = image_of(BOTH_WAYS[way], R32UI, 8, 4, 0);
        cl_event gate = MAKE(clCreateUserEvent, context), event;
        OK(SET(sum, 0, term) | SET(sum, 1, total));
        OK(clEnqueueNDRangeKernel(queue, sum, 2, NULL, SIZES(8, 4), NULL, 1, &gate, &event));
        OK(clSetUserEventStatus(gate, -1));
        EXPECT(clWaitForEvents(1, &event), CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST);
        OK(launch(sum, 2, NULL, SIZES(8, 4), NULL));
        EXPECT(texel_of(total, 7, 3), 7);
        OK(clReleaseEvent(event) | clReleaseMemObject(term) | clReleaseMemObject(total));
    }
}

static void *add_often(void *program) {
    for (cl_uint round = 1; round <= 20; round++) {
        cl_command_queue own = MAKE(clCreateCommandQueue, context, device, 0);
        cl_kernel sum = MAKE(clCreateKernel, program, "main");
        cl_mem term = image_of(BOTH_WAYS[round % 2], R32UI, 16, 8, round), total = image_of(0, R32UI, 16, 8, 0);
        OK(SET(sum, 0, term) | SET(sum, 1, total));
        cl_event event;
        for (int i = 0; i < 5; i++) {
            OK(clEnqueueNDRangeKernel(own, sum, 2, NULL, SIZES(16, 8 - i % 2), NULL, 0, NULL, &event));
            OK(clRetainEvent(event) | clReleaseEvent(event) | clReleaseEvent(event));
        }
        OK(clReleaseKernel(sum) | clFinish(own) | clReleaseCommandQueue(own));
        HOLDS(texel_of(total, 15, 6) == 5 * round && texel_of(total, 15, 7) == 3 * round);
        OK(clReleaseMemObject(term) | clReleaseMemObject(total));
    }
    return NULL;
}

// Runs `work` on four threads at once.
static void in_parallel(void *(*work)(void *), void *argument) {
    pthread_t threads[4];
    for (int i = 0; i < 4; i++) OK(pthread_create(threads + i, NULL, work, argument));
    for (int i = 0; i < 4; i++) OK(pthread_join(threads[i], NULL));
}

static void threads(void) {
    cl_program program = built(program_of(SUM_SHADER), NULL);
    in_parallel(add_often, program);
    OK(clReleaseProgram(program));
}

static void *launch_often(void *kernel) {
    for (int i = 0; i < 500; i++) OK(launch(kernel, 2, NULL, SIZES(8, 4), NULL));
    return NULL;
}

// A queue that runs in order runs each launch whole, whichever thread it comes from.
static void shared_queue(void) {
    cl_kernel sum = kernel_of(SUM_SHADER, NULL);
    cl_mem total = image_of(CL_MEM_HOST_NO_ACCESS, R32UI, 8, 4, 0);
    OK(SET(sum, 0, image_of(0, R32UI, 8, 4, 1)) | SET(sum, 1, total));
    in_parallel(launch_often, sum);
    EXPECT(texel_of(total, 7, 3), 2000);
}

static void *add_in_own_queue(void *kernel) {
    cl_command_queue own = MAKE(clCreateCommandQueue, context, device, 0);
    cl_kernel sum = MAKE(clCloneKernel, kernel);
    cl_mem total = image_of(0, R32UI, 8, 4, 0);
    OK(SET(sum, 1, total));
    for (int i = 0; i < 500; i++) OK(clEnqueueNDRangeKernel(own, sum, 2, NULL, SIZES(8, 4), NULL, 0, NULL, NULL));
    OK(clFinish(own));
    EXPECT(texel_of(total, 7, 3), 500);
    return NULL;
}

// All read one image, which the layer maps for each launch.
static void shared_image(void) {
    cl_kernel sum = kernel_of(SUM_SHADER, NULL);
    OK(SET(sum, 0, image_of(0, R32UI, 8, 4, 1)));
    in_parallel(add_in_own_queue, sum);
}

static void use_and_release(cl_program program) {
    add_often(program);
    for (int i = 0; i < 20; i++) {
        cl_program other = program_of(i % 2 ? ADD_SHADER : HEAD "oops");
        EXPECT(clCompileProgram(other, 0, NULL, NULL, 0, NULL, NULL, NULL, NULL), i % 2 ? 0 : CL_COMPILE_PROGRAM_FAILURE);
        cl_kernel kernel = MAKE(clCreateKernel, program, "main"), clone = MAKE(clCloneKernel, kernel);
        OK(clRetainProgram(other) | clRetainKernel(clone));
        OK(clReleaseProgram(other) | clReleaseProgram(other));
        OK(clReleaseKernel(kernel) | clReleaseKernel(clone) | clReleaseKernel(clone));
    }
}

// The layer below counts the driver's objects. This watches the heap, of which the driver's threads keep a little.
static void lifetimes(void) {
    cl_program program = built(program_of(SUM_SHADER), NULL);
    long size = 0, growth = 1;
    for (int attempt = 0; attempt < 50 && growth > 0; attempt++) {
        use_and_release(program);
        growth = mallinfo2().uordblks - size;
        size += growth;
    }
    HOLDS(growth <= 0);
    OK(clReleaseProgram(program));
}

static void traced(void) {
    cl_kernel add = kernel_of(ADD_SHADER, "-D UNUSED=\"a \\\"quote\\\"\"");
    EXPECT(SET(add, 1, 1.0), CL_INVALID_ARG_SIZE);
    OK(SET(add, 1, 0x01020304));
    EXPECT(first_word(add), 0x01020304);
    cl_program plain = built(program_of("kernel void fill(global uint *p) { *p = 9; }"), NULL);
    cl_kernel fill = MAKE(clCreateKernel, plain, "fill");
    EXPECT(first_word(fill), 9);
    HOLDS(!clCreateBuffer(context, 0, 0, NULL, NULL));
    EXPECT(clBuildProgram(program_of(HEAD "oops"), 0, NULL, NULL, NULL, NULL), CL_BUILD_PROGRAM_FAILURE);

    // The trace needs profiling, which this program has not asked for.
    cl_event event;
    OK(clReleaseCommandQueue(queue));
    queue = MAKE(clCreateCommandQueueWithProperties, context, device, NULL);
    OK(SET(fill, 0, zeros(1)) | clEnqueueTask(queue, fill, 0, NULL, &event));
    OK(clWaitForEvents(1, &event));
    EXPECT(ASK(cl_command_queue_properties, clGetCommandQueueInfo, queue, CL_QUEUE_PROPERTIES), 0);
    EXPECT(clGetEventProfilingInfo(event, CL_PROFILING_COMMAND_END, 8, text, NULL), CL_PROFILING_INFO_NOT_AVAILABLE);
    // No handler runs, and still the trace must be whole.
    _Exit(0);
}

SCENARIOS(wrong_arguments, ranges, events, long_queue, cancelled, threads, shared_queue, shared_image, lifetimes, traced)
