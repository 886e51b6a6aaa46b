#version 460
#extension GL_KHR_memory_scope_semantics : require
layout(binding = 0, rgba8) uniform readonly image2D source;
layout(binding = 1) uniform writeonly image2D target;
layout(binding = 2, r32ui) uniform coherent uimage2D counts;
layout(binding = 3, rgba8ui) uniform uimage2D colours;
layout(binding = 4, r32ui) uniform restrict uimage2D alone;
layout(binding = 5, r32f) uniform readonly writeonly image2D sizeOnly;
layout(binding = 6) readonly buffer In { int given; };
layout(binding = 7) buffer Out { writeonly int made; int both; };
layout(binding = 8, r32i) uniform image2D wrongKind; // error: FormatMismatch
layout(binding = 9) uniform image2D formatless; // error: MissingFormat
layout(binding = 10, rgba8) uniform image2DRect rectangle; // error: RectUnderVulkan
layout(binding = 11) uniform sampler2DRect sampledRectangle; // error: RectUnderVulkan
layout(binding = 12, rgba8) uniform sampler2D sampled; // error: Qualifier
layout(binding = 13, r64ui) uniform u64image2D wide; // error: Unavailable
image2D global; // error: MisplacedType
const ivec2 P = ivec2(0);

void put(writeonly image2D image) { imageStore(image, P, vec4(1)); }
void putAnywhere(image2D image) { put(image); }
void putReadonly(readonly image2D image) { imageStore(image, P, vec4(1)); } // error: WriteToReadonly
void passOn(readonly image2D image) { put(image); } // error: DroppedQualifier
vec4 get(readonly image2D image) { return imageLoad(image, P); } // warning: Portability
void bump(uimage2D image) { imageAtomicAdd(image, P, 1u); } // warning: Portability
void bumpTwice(uimage2D image) { bump(image); bump(image); }
void result(out image2D image) {} // error: Qualifier

void main() {
    put(target); get(source); bumpTwice(alone); imageSize(sizeOnly);
    putAnywhere(target); // error: DroppedQualifier
    get(target); // error: DroppedQualifier
    bump(counts); // error: DroppedQualifier
    bumpTwice(colours); // error: AtomicFormat
    imageAtomicOr(colours, P, 1u); // error: AtomicFormat
    imageStore(source, P, vec4(1)); // error: WriteToReadonly
    imageLoad(target, P); // error: ReadFromWriteonly
    imageLoad(sizeOnly, P); // error: ReadFromWriteonly
    imageLoad(source, vec2(0)); // error: NoOverload
    imageSamples(source); // error: NoOverload
    source == source; // error: MisplacedType
    given = 1; // error: WriteToReadonly
    atomicAdd(given, 1); // error: WriteToReadonly
    both = made; // error: ReadFromWriteonly
    made += 1; // warning: ReadFromWriteonly
    int local;
    atomicAdd(local, 1); // error: AtomicTarget
    atomicAdd(both, 1, local, 0, 0); // error: NotConstant
    atomicAdd(both, 1, 9, 0, 0); // error: Semantics
    atomicAdd(both, 1, gl_ScopeDevice, gl_SemanticsAcquire, 0); // error: Semantics
    atomicAdd(both, 1, gl_ScopeDevice, 0, gl_SemanticsAcquire | gl_SemanticsRelease); // error: Semantics
    atomicAdd(both, 1, gl_ScopeDevice, 0, gl_SemanticsMakeVisible); // error: Semantics
    atomicLoad(both, gl_ScopeDevice, gl_StorageSemanticsBuffer, gl_SemanticsRelease); // error: Semantics
    imageAtomicStore(counts, P, 1u, gl_ScopeDevice, gl_StorageSemanticsImage, gl_SemanticsAcquire); // error: Semantics
    memoryBarrier(gl_ScopeDevice, 0, gl_SemanticsAcquire); // error: Semantics
    controlBarrier(gl_ScopeDevice, gl_ScopeDevice, 0, 0); // error: Semantics
}
