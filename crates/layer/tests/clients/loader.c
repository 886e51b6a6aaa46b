// Plays the loader, with tables of several lengths that each end where readable memory does.
#include <dlfcn.h>
#include <stddef.h>
#include <sys/mman.h>
#include <unistd.h>

#include "host.h"

#include <CL/cl_layer.h>

#define INDEX(name) (offsetof(cl_icd_dispatch, name) / sizeof(void *))

static cl_int answer(void) { return 42; }

int main(int count, char **arguments) {
    void *layer = dlopen(arguments[1], RTLD_NOW);
    cl_int (*info)(cl_uint, size_t, void *, size_t *) = dlsym(layer, "clGetLayerInfo");
    cl_int (*init)(cl_uint, void *, cl_uint *, void ***) = dlsym(layer, "clInitLayer");
    cl_int (*init_with)(cl_uint, void *, cl_uint *, void ***, cl_ulong *) = dlsym(layer, "clInitLayerWithProperties");
    cl_int (*deinit)(void) = dlsym(layer, "clDeinitLayer");

    size_t size;
    EXPECT(ASK(cl_uint, info, CL_LAYER_API_VERSION), 100);
    SAYS(ASK_TEXT(info, CL_LAYER_NAME), "texelc");
    OK(info(CL_LAYER_NAME, 0, NULL, &size));
    EXPECT(size, sizeof "texelc");
    EXPECT(info(CL_LAYER_NAME, size - 1, text, NULL), CL_INVALID_VALUE);
    EXPECT(info(0, sizeof text, text, NULL), CL_INVALID_VALUE);

    size_t page = getpagesize();
    char *pages = mmap(NULL, 2 * page, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    OK(mprotect(pages + page, page, PROT_NONE));
    cl_uint lengths[] = {1, INDEX(clSetKernelArg) + 1, sizeof(cl_icd_dispatch) / sizeof(void *), 400}, length;
    void **table;
    for (int i = 0; i < 4; i++) {
        void **target = (void **)(pages + page) - lengths[i];
        for (cl_uint at = 0; at < lengths[i]; at++) target[at] = at == INDEX(clRetainKernel) ? NULL : answer;
        OK(i % 2 ? init(lengths[i], target, &length, &table) : init_with(lengths[i], target, &length, &table, NULL));
        EXPECT(length, lengths[i]);
        EXPECT(((cl_icd_dispatch *)table)->clGetPlatformIDs(0, NULL, NULL), 42);
        if (length > INDEX(clSetKernelArg)) {
            EXPECT(((cl_icd_dispatch *)table)->clSetKernelArg(NULL, 0, 0, NULL), 42);
            HOLDS(table[INDEX(clRetainKernel)] == NULL);
        }
        HOLDS(length < 400 || table[399] == answer);
        OK(deinit());
    }
    EXPECT(init(1, NULL, &length, &table), CL_INVALID_VALUE);
    EXPECT(init(1, pages, NULL, &table), CL_INVALID_VALUE);
    EXPECT(init_with(1, pages, &length, NULL, NULL), CL_INVALID_VALUE);
    EXPECT(init_with(1, pages, &length, &table, (cl_ulong[]){1, 1, 0}), CL_INVALID_PROPERTY);
    OK(init_with(1, pages, &length, &table, (cl_ulong[]){0}));
    return dlclose(layer);
}
