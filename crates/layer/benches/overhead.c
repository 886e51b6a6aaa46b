// The time of single calls, in nanoseconds. Run it with and without the layer; docs/layer.md has the commands.
#include <time.h>

#include "../tests/clients/host.h"

// The best of many short batches, which other processes are unlikely to disturb.
#define TIME(name, batch, body) \
    do { \
        double best = 1e30; \
        for (int round = 0; round < 300; round++) { \
            double start = now(); \
            for (int i = 0; i < batch; i++) body; \
            double each = (now() - start) / batch; \
            best = each < best ? each : best; \
        } \
        printf("%-44s %8.1f\n", name, best); \
    } while (0)

static double now(void) {
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return 1e9 * time.tv_sec + time.tv_nsec;
}

static void passing(void) {
    cl_kernel kernel = MAKE(clCreateKernel, built(program_of("kernel void k(global int *p) {}"), NULL), "k");
    cl_mem buffer = zeros(8);
    cl_event event = MAKE(clCreateUserEvent, context);
    TIME("clGetDeviceInfo", 2000, ASK(cl_uint, clGetDeviceInfo, device, CL_DEVICE_MAX_COMPUTE_UNITS));
    TIME("clSetKernelArg", 2000, SET(kernel, 0, buffer));
    TIME("clGetKernelInfo", 2000, ASK(cl_uint, clGetKernelInfo, kernel, CL_KERNEL_NUM_ARGS));
    TIME("clEnqueueNDRangeKernel, refused", 2000, launch(kernel, 0, NULL, SIZES(1), NULL));
    TIME("clRetainEvent and clReleaseEvent", 2000, clRetainEvent(event) | clReleaseEvent(event));
    TIME("clRetainMemObject and clReleaseMemObject", 2000, clRetainMemObject(buffer) | clReleaseMemObject(buffer));
    TIME("clCreateBuffer and clReleaseMemObject", 2000, clReleaseMemObject(MAKE(clCreateBuffer, context, 0, 64, NULL)));
    TIME("launch and clFinish, OpenCL C", 10, launch(kernel, 1, NULL, SIZES(8), NULL) | clFinish(queue));
}

static void shaders(void) {
    cl_kernel add = kernel_of(ADD_SHADER, NULL), sum = kernel_of(SUM_SHADER, NULL);
    OK(SET(add, 0, zeros(8)) | SET(add, 1, 1));
    TIME("launch and clFinish, a buffer", 10, launch(add, 1, NULL, SIZES(8), NULL) | clFinish(queue));
    OK(SET(sum, 0, image_of(0, R32UI, 2048, 2048, 0)) | SET(sum, 1, image_of(0, R32UI, 2048, 2048, 0)));
    TIME("the same, one group in two 2048x2048 images", 10, launch(sum, 2, NULL, SIZES(8, 4), NULL) | clFinish(queue));
}

SCENARIOS(passing, shaders)
