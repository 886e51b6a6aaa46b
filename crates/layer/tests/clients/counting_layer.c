// Another layer. It prints how each source starts, and at exit how many references are left.
// Like NVIDIA's driver, it gives times for a command that has not ended.
#define CL_TARGET_OPENCL_VERSION 300
#include <CL/cl_layer.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static cl_icd_dispatch own;
static const cl_icd_dispatch *next;
static atomic_long references, mappings;

#define COUNT(result, name, change, parameters, ...) \
    static result name##_counted parameters { \
        result made = next->name(__VA_ARGS__); \
        change; \
        return made; \
    } \
    __attribute__((constructor)) static void name##_install(void) { own.name = name##_counted; }
#define CREATES(result, name, parameters, ...) COUNT(result, name, references += made != NULL, parameters, __VA_ARGS__)
#define COUNTED(type, kind) \
    COUNT(cl_int, clRetain##kind, references++, (type object), object) \
    COUNT(cl_int, clRelease##kind, references--, (type object), object)
#define ORDER cl_uint n, const cl_event *waits, cl_event *event
#define ENQUEUES(name, change, parameters, ...) \
    COUNT(cl_int, name, references += event != NULL; change, parameters, __VA_ARGS__, n, waits, event)
typedef const size_t *Sizes;

COUNTED(cl_program, Program)
COUNTED(cl_kernel, Kernel)
COUNTED(cl_mem, MemObject)
COUNTED(cl_event, Event)
COUNT(cl_program, clCreateProgramWithSource, if (made) (references++, printf("source: %.8s\n", *texts)),
      (cl_context c, cl_uint n, const char **texts, Sizes lengths, cl_int *code), c, n, texts, lengths, code)
CREATES(cl_kernel, clCreateKernel, (cl_program p, const char *name, cl_int *code), p, name, code)
CREATES(cl_mem, clCreateBuffer, (cl_context c, cl_mem_flags f, size_t n, void *host, cl_int *code), c, f, n, host, code)
CREATES(cl_mem, clCreateImage,
        (cl_context c, cl_mem_flags f, const cl_image_format *format, const cl_image_desc *shape, void *host, cl_int *code),
        c, f, format, shape, host, code)
COUNT(void *, clEnqueueMapImage, references += event != NULL; mappings++,
      (cl_command_queue q, cl_mem m, cl_bool b, cl_map_flags f, Sizes o, Sizes r, size_t *row, size_t *slice, ORDER,
       cl_int *code),
      q, m, b, f, o, r, row, slice, n, waits, event, code)
ENQUEUES(clEnqueueUnmapMemObject, mappings--, (cl_command_queue q, cl_mem m, void *p, ORDER), q, m, p)
ENQUEUES(clEnqueueNDRangeKernel, , (cl_command_queue q, cl_kernel k, cl_uint d, Sizes o, Sizes g, Sizes l, ORDER),
         q, k, d, o, g, l)
ENQUEUES(clEnqueueCopyImageToBuffer, , (cl_command_queue q, cl_mem i, cl_mem b, Sizes o, Sizes r, size_t at, ORDER),
         q, i, b, o, r, at)
ENQUEUES(clEnqueueCopyBufferToImage, , (cl_command_queue q, cl_mem b, cl_mem i, size_t at, Sizes o, Sizes r, ORDER),
         q, b, i, at, o, r)

COUNT(cl_int, clGetEventProfilingInfo, if (made == CL_PROFILING_INFO_NOT_AVAILABLE) made = CL_SUCCESS,
      (cl_event e, cl_profiling_info name, size_t n, void *value, size_t *size), e, name, n, value, size)

static void report(void) { printf("left: %ld references, %ld mappings\n", references, mappings); }

cl_int clGetLayerInfo(cl_layer_info name, size_t size, void *value, size_t *size_ret) {
    if (name != CL_LAYER_API_VERSION || size < sizeof(cl_layer_api_version)) return CL_INVALID_VALUE;
    *(cl_layer_api_version *)value = CL_LAYER_API_VERSION_100;
    return CL_SUCCESS;
}

cl_int clInitLayer(cl_uint count, const cl_icd_dispatch *target, cl_uint *count_ret, const cl_icd_dispatch **table) {
    next = target;
    *count_ret = sizeof own / sizeof(void *);
    *table = &own;
    return atexit(report);
}
