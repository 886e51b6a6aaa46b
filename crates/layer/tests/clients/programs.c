// Making, building and describing programs and kernels.
#include <uchar.h>

#include "host.h"

#define VALUE_SHADER(before) \
    HEAD before "layout(local_size_x = 8) in;\n" \
                "layout(binding = 0) buffer Words { uint words[]; };\n" \
                "void main() { words[gl_GlobalInvocationID.x] = VALUE; }\n"

static cl_build_status status_of(cl_program program, cl_device_id device) {
    return ASK(cl_build_status, clGetProgramBuildInfo, program, device, CL_PROGRAM_BUILD_STATUS);
}

static cl_program_binary_type type_of(cl_program program) {
    return ASK(cl_program_binary_type, clGetProgramBuildInfo, program, device, CL_PROGRAM_BINARY_TYPE);
}

static void CL_CALLBACK note_status(cl_program program, void *status) {
    *(cl_build_status *)status = status_of(program, device);
}

static void sources(void) {
    const char *parts[] = {"\xEF\xBB\xBF// caf\xE9\r\n/* a */ #verXXX", "sion", VALUE_SHADER("") + 8};
    size_t lengths[] = {strlen(parts[0]) - 3, sizeof "sion", 0};
    cl_program program = MAKE(clCreateProgramWithSource, context, 3, parts, lengths);
    MENTIONS(ASK_TEXT(clGetProgramInfo, program, CL_PROGRAM_SOURCE), "caf\xE9\r\n/* a */ #version 450\n");
    EXPECT(first_word(main_of(built(program, "-D VALUE=7"))), 7);

    static const char16_t from_windows[] = u"\uFEFF// caf\u00E9\r\n" VALUE_SHADER("");
    const char *wide = (const char *)from_windows;
    program = MAKE(clCreateProgramWithSource, context, 1, &wide, SIZES(sizeof from_windows));
    EXPECT(first_word(main_of(built(program, "-D VALUE=8"))), 8);

    cl_program plain = built(program_of("// #version 450\nkernel void fill(global uint *p) { *p = 9; }"), NULL);
    EXPECT(first_word(MAKE(clCreateKernel, plain, "fill")), 9);
    EXPECT(REFUSAL(clCreateProgramWithSource, context, 0, NULL, NULL), CL_INVALID_VALUE);
    EXPECT(REFUSAL(clCreateProgramWithSource, NULL, 3, parts, lengths), CL_INVALID_CONTEXT);
}

static void options(void) {
    FILE *header = fopen("a folder/seven.glsl", "w");
    fputs("#define VALUE (6 + ONE)\n", header);
    fclose(header);
    const char *options = "-I \"a folder\" -DONE -cl-std=CL3.0 -cl-fast-relaxed-math";
    cl_program program = built(program_of(VALUE_SHADER("#include <seven.glsl>\n")), options);
    SAYS(ASK_TEXT(clGetProgramBuildInfo, program, device, CL_PROGRAM_BUILD_OPTIONS), options);
    cl_kernel kernel = MAKE(clCreateKernel, program, "main");
    EXPECT(first_word(kernel), 7);
    EXPECT(clBuildProgram(program, 0, NULL, options, NULL, NULL), CL_INVALID_OPERATION);
    OK(clReleaseKernel(kernel));
    EXPECT(first_word(main_of(built(program, "-I 'a folder' -D ONE=3"))), 9);

    program = program_of(VALUE_SHADER("layout(constant_id = 4) const uint VALUE = 1;\n"));
    const char *faulty[] = {"-cl-quick", "-D", "--set VALUE=-1", "--set OTHER=1", "--sampler Words=nearest"};
    for (int i = 0; i < 5; i++) EXPECT(clBuildProgram(program, 0, NULL, faulty[i], NULL, NULL), CL_INVALID_BUILD_OPTIONS);
    MENTIONS(log_of(program), "error: `Words`");
    EXPECT(first_word(main_of(built(program, "--set VALUE=7"))), 7);
}

static void failures(void) {
    cl_program program = program_of(VALUE_SHADER("#warning mind this\n"));
    cl_build_status seen = status_of(program, device);
    EXPECT(seen, CL_BUILD_NONE);
    EXPECT(REFUSAL(clCreateKernel, program, "main"), CL_INVALID_PROGRAM_EXECUTABLE);
    EXPECT(clBuildProgram(program, 0, NULL, NULL, note_status, &seen), CL_BUILD_PROGRAM_FAILURE);
    EXPECT(seen, CL_BUILD_ERROR);
    MENTIONS(log_of(program), "<source>:5:48: error");
    EXPECT(clGetProgramInfo(program, CL_PROGRAM_NUM_KERNELS, 0, NULL, NULL), CL_INVALID_PROGRAM_EXECUTABLE);
    EXPECT(clCreateKernelsInProgram(program, 0, NULL, NULL), CL_INVALID_PROGRAM_EXECUTABLE);
    EXPECT(clBuildProgram(program, 1, NULL, NULL, NULL, NULL), CL_INVALID_VALUE);
    EXPECT(clBuildProgram(program, 0, NULL, NULL, NULL, &seen), CL_INVALID_VALUE);
    EXPECT(clBuildProgram(program, 0, NULL, "-DVALUE=7 -Werror", NULL, NULL), CL_BUILD_PROGRAM_FAILURE);
    OK(clBuildProgram(program, 1, &device, "-DVALUE=7", note_status, &seen));
    EXPECT(seen, CL_BUILD_SUCCESS);
    MENTIONS(log_of(program), "warning: mind this");
    SAYS(log_of(built(program, "-DVALUE=7 -w")), "");
    EXPECT(REFUSAL(clCreateKernel, program, "main_kernel"), CL_INVALID_KERNEL_NAME);
    EXPECT(REFUSAL(clCreateKernel, program, NULL), CL_INVALID_VALUE);

    const char *refused[][2] = {
        {HEAD "layout(local_size_x = 1024, local_size_y = 64) in; void main() {}", "the local size is"},
        {HEAD "layout(r32f) uniform image2DMS m; void main() {}", "--samples m=N"},
        {HEAD "out vec4 colour; void main() { colour = gl_FragCoord; }", "<source>:2:"},
    };
    for (int i = 0; i < 3; i++) {
        program = program_of(refused[i][0]);
        EXPECT(clBuildProgram(program, 0, NULL, NULL, NULL, NULL), CL_BUILD_PROGRAM_FAILURE);
        MENTIONS(log_of(program), refused[i][1]);
    }
}

static cl_program through_binary(cl_program program) {
    size_t size = ASK(size_t, clGetProgramInfo, program, CL_PROGRAM_BINARY_SIZES), part = size - 1;
    const unsigned char *binary = malloc(size);
    OK(clGetProgramInfo(program, CL_PROGRAM_BINARIES, sizeof binary, &binary, NULL));
    cl_int status;
    EXPECT(REFUSAL(clCreateProgramWithBinary, context, 1, &device, &part, &binary, &status), CL_INVALID_BINARY);
    EXPECT(status, CL_INVALID_BINARY);
    cl_program loaded = MAKE(clCreateProgramWithBinary, context, 1, &device, &size, &binary, &status);
    OK(status);
    EXPECT(type_of(loaded), type_of(program));
    SAYS(ASK_TEXT(clGetProgramInfo, loaded, CL_PROGRAM_SOURCE), "");
    return loaded;
}

static void linking(void) {
    cl_program object = program_of(VALUE_SHADER("#include \"lib/a.glsl\"\n"));
    cl_program headers[] = {program_of("#include \"b.glsl\"\n"), program_of("#define VALUE (3 + FOUR)\n")};
    const char *names[] = {"lib/a.glsl", "lib/b.glsl"};
    EXPECT(ASK(size_t, clGetProgramInfo, object, CL_PROGRAM_BINARY_SIZES), 0);
    EXPECT(REFUSAL(clLinkProgram, context, 0, NULL, NULL, 1, &object, NULL, NULL), CL_INVALID_OPERATION);
    EXPECT(clCompileProgram(object, 0, NULL, NULL, 0, NULL, NULL, NULL, NULL), CL_COMPILE_PROGRAM_FAILURE);
    EXPECT(clCompileProgram(object, 0, NULL, "-x", 0, NULL, NULL, NULL, NULL), CL_INVALID_COMPILER_OPTIONS);
    EXPECT(clCompileProgram(object, 0, NULL, NULL, 2, headers, NULL, NULL, NULL), CL_INVALID_VALUE);
    OK(clCompileProgram(object, 0, NULL, "-D FOUR=4", 2, headers, names, NULL, NULL));
    EXPECT(type_of(object), CL_PROGRAM_BINARY_TYPE_COMPILED_OBJECT);
    EXPECT(REFUSAL(clCreateKernel, object, "main"), CL_INVALID_PROGRAM_EXECUTABLE);

    object = through_binary(object);
    EXPECT(REFUSAL(clLinkProgram, context, 0, NULL, "-x", 1, &object, NULL, NULL), CL_INVALID_LINKER_OPTIONS);
    cl_program library = MAKE(clLinkProgram, context, 0, NULL, "-create-library", 1, &object, NULL, NULL);
    EXPECT(type_of(library), CL_PROGRAM_BINARY_TYPE_LIBRARY);
    cl_build_status seen = CL_BUILD_NONE;
    cl_program linked = MAKE(clLinkProgram, context, 1, &device, NULL, 1, &library, note_status, &seen);
    EXPECT(seen, CL_BUILD_SUCCESS);
    EXPECT(clBuildProgram(linked, 0, NULL, NULL, NULL, NULL), CL_INVALID_OPERATION);
    EXPECT(first_word(main_of(built(through_binary(linked), NULL))), 7);
    EXPECT(first_word(main_of(linked)), 7);

    cl_int code;
    cl_program failed = clLinkProgram(context, 0, NULL, NULL, 2, (cl_program[]){object, library}, NULL, NULL, &code);
    EXPECT(code, CL_LINK_PROGRAM_FAILURE);
    MENTIONS(log_of(failed), "#include");
}

static void queries(void) {
    cl_program program = built(
        program_of(HEAD "layout(local_size_x = 16, local_size_y = 4) in;\n"
                        "layout(push_constant) uniform Push { vec2 scale; } push;\n"
                        "layout(set = 1, binding = 0, rgba8) uniform writeonly image3D volumes[2];\n"
                        "layout(binding = 7) uniform sampler2D unused;\n"
                        "layout(binding = 2) restrict readonly buffer Data { float data[]; };\n"
                        "shared float tile[64];\n"
                        "void main() {\n"
                        "    tile[gl_LocalInvocationIndex] = data[0];\n"
                        "    barrier();\n"
                        "    imageStore(volumes[1], ivec3(0), vec4(tile[3]) * push.scale.x);\n"
                        "}\n"),
        NULL);
    EXPECT(ASK(size_t, clGetProgramInfo, program, CL_PROGRAM_NUM_KERNELS), 1);
    SAYS(ASK_TEXT(clGetProgramInfo, program, CL_PROGRAM_KERNEL_NAMES), "main");
    EXPECT(ASK(cl_context, clGetProgramInfo, program, CL_PROGRAM_CONTEXT), context);
    EXPECT(ASK(cl_device_id, clGetProgramInfo, program, CL_PROGRAM_DEVICES), device);
    EXPECT(ASK(cl_uint, clGetProgramInfo, program, CL_PROGRAM_REFERENCE_COUNT), 1);
    EXPECT(type_of(program), CL_PROGRAM_BINARY_TYPE_EXECUTABLE);
    EXPECT(clGetProgramInfo(program, CL_PROGRAM_KERNEL_NAMES, 4, text, NULL), CL_INVALID_VALUE);
    EXPECT(clGetProgramInfo(program, 0, sizeof text, text, NULL), CL_INVALID_VALUE);

    cl_kernel kernel;
    cl_uint count;
    EXPECT(clCreateKernelsInProgram(program, 0, &kernel, NULL), CL_INVALID_VALUE);
    OK(clCreateKernelsInProgram(program, 1, &kernel, &count));
    EXPECT(count, 1);
    OK(clReleaseProgram(program));
    EXPECT(ASK(cl_program, clGetKernelInfo, kernel, CL_KERNEL_PROGRAM), program);
    MENTIONS(ASK_TEXT(clGetProgramInfo, program, CL_PROGRAM_SOURCE), "shared float tile");
    SAYS(ASK_TEXT(clGetKernelInfo, kernel, CL_KERNEL_FUNCTION_NAME), "main");
    SAYS(ASK_TEXT(clGetKernelInfo, kernel, CL_KERNEL_ATTRIBUTES), "reqd_work_group_size(16,4,1)");
    EXPECT(ASK(cl_uint, clGetKernelInfo, kernel, CL_KERNEL_NUM_ARGS), 5);
    OK(clRetainKernel(kernel));
    EXPECT(ASK(cl_uint, clGetKernelInfo, kernel, CL_KERNEL_REFERENCE_COUNT), 2);

    struct { const char *name, *type; cl_uint address, access, qualifiers; } expected[] = {
        {"Data", "Data*", CL_KERNEL_ARG_ADDRESS_GLOBAL, CL_KERNEL_ARG_ACCESS_NONE,
         CL_KERNEL_ARG_TYPE_CONST | CL_KERNEL_ARG_TYPE_RESTRICT},
        {"unused", "image2d_t", CL_KERNEL_ARG_ADDRESS_GLOBAL, CL_KERNEL_ARG_ACCESS_READ_ONLY},
        {"volumes[0]", "image3d_t", CL_KERNEL_ARG_ADDRESS_GLOBAL, CL_KERNEL_ARG_ACCESS_WRITE_ONLY},
        {"volumes[1]", "image3d_t", CL_KERNEL_ARG_ADDRESS_GLOBAL, CL_KERNEL_ARG_ACCESS_WRITE_ONLY},
        {"push", "Push", CL_KERNEL_ARG_ADDRESS_PRIVATE, CL_KERNEL_ARG_ACCESS_NONE},
    };
    for (int i = 0; i < 5; i++) {
        SAYS(ASK_TEXT(clGetKernelArgInfo, kernel, i, CL_KERNEL_ARG_NAME), expected[i].name);
        SAYS(ASK_TEXT(clGetKernelArgInfo, kernel, i, CL_KERNEL_ARG_TYPE_NAME), expected[i].type);
        EXPECT(ASK(cl_uint, clGetKernelArgInfo, kernel, i, CL_KERNEL_ARG_ADDRESS_QUALIFIER), expected[i].address);
        EXPECT(ASK(cl_uint, clGetKernelArgInfo, kernel, i, CL_KERNEL_ARG_ACCESS_QUALIFIER), expected[i].access);
        EXPECT(ASK(cl_ulong, clGetKernelArgInfo, kernel, i, CL_KERNEL_ARG_TYPE_QUALIFIER), expected[i].qualifiers);
    }
    EXPECT(clGetKernelArgInfo(kernel, 5, CL_KERNEL_ARG_NAME, sizeof text, text, NULL), CL_INVALID_ARG_INDEX);

    size_t size[3];
    OK(clGetKernelWorkGroupInfo(kernel, NULL, CL_KERNEL_COMPILE_WORK_GROUP_SIZE, sizeof size, size, NULL));
    HOLDS(size[0] == 16 && size[1] == 4 && size[2] == 1);
    EXPECT(ASK(size_t, clGetKernelWorkGroupInfo, kernel, device, CL_KERNEL_WORK_GROUP_SIZE), 64);
    // It includes what the driver needs for itself, which is 16 bytes on NVIDIA's.
    cl_ulong local_bytes = ASK(cl_ulong, clGetKernelWorkGroupInfo, kernel, device, CL_KERNEL_LOCAL_MEM_SIZE);
    HOLDS(local_bytes >= 256 && local_bytes < 512);

    kernel = kernel_of(VALUE_SHADER("#extension GL_KHR_shader_subgroup_basic : require\n"), "-DVALUE=gl_SubgroupSize");
    cl_kernel_sub_group_info width = CL_KERNEL_MAX_SUB_GROUP_SIZE_FOR_NDRANGE;
    EXPECT(ASK(size_t, clGetKernelSubGroupInfo, kernel, device, width, sizeof(size_t), SIZES(8)), first_word(kernel));
    EXPECT(clGetKernelSubGroupInfo(kernel, device, width, 12, SIZES(8), 0, NULL, NULL), CL_INVALID_VALUE);
    cl_kernel_sub_group_info fitting = CL_KERNEL_LOCAL_SIZE_FOR_SUB_GROUP_COUNT;
    EXPECT(ASK(size_t, clGetKernelSubGroupInfo, kernel, device, fitting, sizeof(size_t), SIZES(1)), 8);
}

static void several_devices(void) {
    EXPECT(device_count, 2);
    cl_command_queue first = queue, second = MAKE(clCreateCommandQueue, context, devices[1], 0);
    cl_program program = program_of(VALUE_SHADER("#ifdef MORE\nlayout(binding = 1) buffer More { int more; };\n#endif\n"));
    OK(clBuildProgram(program, 1, &devices[1], "-DVALUE=9", NULL, NULL));
    HOLDS(status_of(program, devices[0]) == CL_BUILD_NONE && status_of(program, devices[1]) == CL_BUILD_SUCCESS);
    cl_kernel kernel = MAKE(clCreateKernel, program, "main");
    EXPECT(launch(kernel, 1, NULL, SIZES(8), NULL), CL_INVALID_PROGRAM_EXECUTABLE);
    EXPECT(clGetKernelWorkGroupInfo(kernel, NULL, CL_KERNEL_WORK_GROUP_SIZE, 0, NULL, NULL), CL_INVALID_DEVICE);
    OK(clReleaseKernel(kernel));

    OK(clBuildProgram(program, 1, &devices[0], "-DVALUE=7 -DMORE", NULL, NULL));
    EXPECT(REFUSAL(clCreateKernel, program, "main"), CL_INVALID_KERNEL_DEFINITION);
    OK(clBuildProgram(program, 1, &devices[0], "-DVALUE=7", NULL, NULL));
    kernel = main_of(program);
    EXPECT(first_word(kernel), 7);
    queue = second;
    EXPECT(first_word(kernel), 9);

    context = MAKE(clCreateContext, NULL, 1, devices, NULL, NULL);
    EXPECT(clBuildProgram(program_of(ADD_SHADER), 1, &devices[1], NULL, NULL, NULL), CL_INVALID_DEVICE);
    queue = first;
}

static void sub_device(void) {
    cl_device_partition_property one_unit[] = {CL_DEVICE_PARTITION_BY_COUNTS, 1, 0, 0};
    OK(clCreateSubDevices(devices[0], one_unit, 1, &device, NULL));
    context = MAKE(clCreateContext, NULL, 1, &device, NULL, NULL);
    queue = MAKE(clCreateCommandQueue, context, device, 0);
    cl_program program = program_of(VALUE_SHADER(""));
    OK(clBuildProgram(program, 1, &device, "-DVALUE=7", NULL, NULL));
    EXPECT(first_word(main_of(program)), 7);
}

SCENARIOS(sources, options, failures, linking, queries, several_devices, sub_device)
