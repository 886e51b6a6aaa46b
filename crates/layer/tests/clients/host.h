// What the C clients share. Each runs the scenario that its argument names, and fails at the first wrong answer.
#define CL_TARGET_OPENCL_VERSION 300
#define CL_USE_DEPRECATED_OPENCL_1_2_APIS
#include <CL/cl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define EXPECT(actual, expected) expect((long long)(actual), (long long)(expected), #actual, __FILE__, __LINE__)
#define OK(call) EXPECT(call, CL_SUCCESS)
#define HOLDS(condition) EXPECT(!!(condition), 1)
// The answer of a clGet...Info function, as a value or as text.
#define ASK(type, function, ...) ({ type answer; OK(function(__VA_ARGS__, sizeof answer, &answer, NULL)); answer; })
#define ASK_TEXT(function, ...) ({ OK(function(__VA_ARGS__, sizeof text, text, NULL)); text; })
#define SAYS(actual, expected) HOLDS(strcmp(actual, expected) == 0 || !fprintf(stderr, "it says `%s`\n", text))
#define MENTIONS(actual, part) HOLDS(strstr(actual, part) || !fprintf(stderr, "it says `%s`\n", text))
// The object that a clCreate... function makes, and the code with which one refuses.
#define MAKE(function, ...) ({ cl_int code; __auto_type made = function(__VA_ARGS__, &code); OK(code); made; })
#define REFUSAL(function, ...) ({ cl_int code; HOLDS(!function(__VA_ARGS__, &code)); code; })
#define SET(kernel, index, value) ({ __auto_type copy = (value); clSetKernelArg(kernel, index, sizeof copy, &copy); })
#define SIZES(...) ((size_t[3]){__VA_ARGS__})
#define SCENARIOS(...) \
    int main(int count, char **arguments) { \
        void (*scenarios[])(void) = {__VA_ARGS__}; \
        return run_scenario(count > 1 ? arguments[1] : "", #__VA_ARGS__, scenarios); \
    }

#define HEAD "#version 450\n"
// Each invocation adds `step` to its own word.
#define ADD_SHADER \
    HEAD "layout(local_size_x = 8) in;\n" \
         "layout(binding = 0) buffer Words { uint words[]; };\n" \
         "layout(push_constant) uniform Push { uint step; };\n" \
         "void main() { words[gl_GlobalInvocationID.x] += step; }\n"
// Each invocation adds its texel of one image to that of another.
#define SUM_SHADER \
    HEAD "layout(local_size_x = 8, local_size_y = 4) in;\n" \
         "layout(binding = 1, r32ui) uniform uimage2D total;\n" \
         "layout(binding = 0, r32ui) uniform readonly uimage2D term;\n" \
         "void main() { ivec2 p = ivec2(gl_GlobalInvocationID); imageAtomicAdd(total, p, imageLoad(term, p).x); }\n"

static cl_device_id devices[2], device;
static cl_uint device_count;
static cl_context context;
static cl_command_queue queue;
static char text[1 << 14];
static const cl_image_format R32UI = {CL_R, CL_UNSIGNED_INT32}, RGBA8 = {CL_RGBA, CL_UNORM_INT8};

static inline void expect(long long actual, long long expected, const char *what, const char *file, int line) {
    if (actual != expected) {
        fprintf(stderr, "%s:%d: %s is %lld, not %lld\n", file, line, what, actual, expected);
        _Exit(1);
    }
}

static inline cl_program program_of(const char *source) {
    return MAKE(clCreateProgramWithSource, context, 1, &source, NULL);
}

static inline const char *log_of(cl_program program) {
    return ASK_TEXT(clGetProgramBuildInfo, program, device, CL_PROGRAM_BUILD_LOG);
}

static inline cl_program built(cl_program program, const char *options) {
    cl_int code = clBuildProgram(program, 0, NULL, options, NULL, NULL);
    if (code != CL_SUCCESS) fputs(log_of(program), stderr);
    OK(code);
    return program;
}

// It takes over the program.
static inline cl_kernel main_of(cl_program program) {
    cl_kernel kernel = MAKE(clCreateKernel, program, "main");
    OK(clReleaseProgram(program));
    return kernel;
}

static inline cl_kernel kernel_of(const char *source, const char *options) {
    return main_of(built(program_of(source), options));
}

static inline cl_mem zeros(size_t words) {
    void *bytes = calloc(words, 4);
    cl_mem buffer = MAKE(clCreateBuffer, context, CL_MEM_COPY_HOST_PTR, 4 * words, bytes);
    free(bytes);
    return buffer;
}

static inline cl_uint word_of(cl_mem buffer, size_t index) {
    cl_uint word;
    OK(clEnqueueReadBuffer(queue, buffer, CL_TRUE, 4 * index, 4, &word, 0, NULL, NULL));
    return word;
}

// An image of four-byte texels that all have these bits.
static inline cl_mem image_of(cl_mem_flags flags, cl_image_format format, size_t width, size_t height, cl_uint bits) {
    cl_uint *texels = malloc(4 * width * height);
    for (size_t i = 0; i < width * height; i++) texels[i] = bits;
    cl_image_desc shape = {CL_MEM_OBJECT_IMAGE2D, width, height};
    cl_mem image = MAKE(clCreateImage, context, flags | CL_MEM_COPY_HOST_PTR, &format, &shape, texels);
    free(texels);
    return image;
}

// Through a buffer, since the host may have no access to the image.
static inline cl_uint texel_of(cl_mem image, size_t x, size_t y) {
    cl_mem buffer = zeros(1);
    OK(clEnqueueCopyImageToBuffer(queue, image, buffer, SIZES(x, y, 0), SIZES(1, 1, 1), 0, 0, NULL, NULL));
    cl_uint bits = word_of(buffer, 0);
    OK(clReleaseMemObject(buffer));
    return bits;
}

static inline cl_int launch(cl_kernel kernel, cl_uint axes, size_t *offset, size_t *global, size_t *local) {
    return clEnqueueNDRangeKernel(queue, kernel, axes, offset, global, local, 0, NULL, NULL);
}

// Runs a kernel whose first argument is a buffer, for one group of eight, and gives the buffer's first word.
static inline cl_uint first_word(cl_kernel kernel) {
    cl_mem words = zeros(8);
    OK(SET(kernel, 0, words));
    OK(launch(kernel, 1, NULL, SIZES(8), NULL));
    cl_uint word = word_of(words, 0);
    OK(clReleaseMemObject(words));
    return word;
}

static inline int run_scenario(const char *wanted, const char *list, void (**scenarios)(void)) {
    cl_platform_id platform;
    OK(clGetPlatformIDs(1, &platform, NULL));
    OK(clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 2, devices, &device_count));
    device = devices[0];
    context = MAKE(clCreateContext, NULL, device_count > 1 ? 2 : 1, devices, NULL, NULL);
    queue = MAKE(clCreateCommandQueue, context, device, 0);
    char names[1024];
    for (char *name = strtok(strcpy(names, list), ", "); name; name = strtok(NULL, ", "), scenarios++) {
        if (strcmp(name, wanted) == 0) {
            (*scenarios)();
            OK(clFinish(queue));
            OK(clReleaseCommandQueue(queue));
            return clReleaseContext(context);
        }
    }
    return 2;
}
