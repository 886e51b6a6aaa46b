"""Images of every kind through pyopencl. It runs the functions that its arguments name."""

import sys

import numpy as np
import pyopencl as cl
from numpy.testing import assert_allclose, assert_array_equal

context = cl.create_some_context(interactive=False)
queue = cl.CommandQueue(context)
Order, Type, Shape, Flags = cl.channel_order, cl.channel_type, cl.mem_object_type, cl.mem_flags
RGBA8, R32UI = cl.ImageFormat(Order.RGBA, Type.UNORM_INT8), cl.ImageFormat(Order.R, Type.UNSIGNED_INT32)
R32F = cl.ImageFormat(Order.R, Type.FLOAT)
random = np.random.default_rng(1)


def kernel(source, options="", size="local_size_x = 4, local_size_y = 4"):
    head = f"#version 450\nlayout({size}) in;\n#define P ivec2(gl_GlobalInvocationID)\n"
    return cl.Program(context, head + source).build(options).main


def image(texels, image_format, size, shape=Shape.IMAGE2D, flags=Flags.COPY_HOST_PTR, row_bytes=0):
    description = cl.ImageDescriptor()
    description.image_type, description.shape, description.pitches = shape, size, (row_bytes,)
    description.array_size = size[-1]
    return cl.Image(context, flags, image_format, hostbuf=texels, desc=description)


def buffer(array):
    return cl.Buffer(context, Flags.COPY_HOST_PTR, hostbuf=array)


def read(memory, like, region=None):
    array = np.empty_like(like)
    if region is None:
        cl.enqueue_copy(queue, array, memory)
    else:
        # `enqueue_copy` refuses images of one dimension.
        cl._cl._enqueue_read_image(queue, memory, (0,), region, array)
    return array


INVERT = """
layout(binding = 0, rgba8) uniform readonly image2D source;
layout(binding = 1, rgba8) uniform writeonly image2D target;
void main() { imageStore(target, P, vec4(1.0 - imageLoad(source, P).r, imageLoad(source, P).gba)); }
"""
PHOTO = random.integers(0, 256, (7, 13, 4), np.uint8)
INVERTED = PHOTO ^ np.array([255, 0, 0, 0], np.uint8)


def invert(options=""):
    run, target = kernel(INVERT, options), image(0 * PHOTO, RGBA8, (13, 7))
    run(queue, (16, 8), (4, 4), image(PHOTO, RGBA8, (13, 7)), target)
    assert_array_equal(read(target, PHOTO, (13, 7)), INVERTED)
    run(queue, (16, 8), None, target, target)
    assert_array_equal(read(target, PHOTO, (13, 7)), PHOTO)
    return run


def forms():
    invert("--images native")
    invert("--images buffer --tune portable")
    run = invert()

    target, expected = image(PHOTO, RGBA8, (13, 7)), PHOTO.copy()
    source = image(PHOTO, RGBA8, (13, 7))
    run(queue, (5, 3), None, source, target, global_offset=(2, 1))
    expected[1:4, 2:7] = INVERTED[1:4, 2:7]
    assert_array_equal(read(target, PHOTO, (13, 7)), expected)

    padded = np.full((7, 16, 4), 9, np.uint8)
    target = image(padded, RGBA8, (13, 7), flags=Flags.USE_HOST_PTR, row_bytes=64)
    run(queue, (16, 8), None, source, target)
    assert_array_equal(read(target, PHOTO, (13, 7)), INVERTED)
    assert (padded[:, 13:] == 9).all()

    target = image(0 * PHOTO, cl.ImageFormat(Order.BGRA, Type.UNORM_INT8), (13, 7))
    run(queue, (16, 8), None, source, target)
    assert_array_equal(read(target, PHOTO, (13, 7)), INVERTED[..., [2, 1, 0, 3]])
    run(queue, (16, 8), None, target, source)
    assert_array_equal(read(source, PHOTO, (13, 7)), PHOTO)


def shapes():
    cases = [
        ("1D", Shape.IMAGE1D, (5,), "3"),
        ("1DArray", Shape.IMAGE1D_ARRAY, (5, 3), "ivec2(3, 2)"),
        ("2DRect", Shape.IMAGE2D, (5, 3), "ivec2(3, 2)"),
        ("2DArray", Shape.IMAGE2D_ARRAY, (5, 3, 2), "ivec3(3, 2, 1)"),
        ("3D", Shape.IMAGE3D, (5, 3, 2), "ivec3(3, 2, 1)"),
        ("CubeArray", Shape.IMAGE2D_ARRAY, (4, 4, 12), "ivec3(3, 2, 1)"),
        ("2DMS", Shape.IMAGE2D, (8, 3), "ivec2(1, 2), 1"),
        ("Buffer", None, (5,), "3"),
    ]
    source = "".join(f"layout(r32ui) uniform uimage{name} i{name};\n" for name, *_ in cases)
    body = "".join(f"imageAtomicAdd(i{name}, {at}, 100u);\n" for name, _, _, at in cases)
    run = kernel(f"{source}void main() {{\n{body}}}", "--samples i2DMS=2", "local_size_x = 2")
    for flags in (Flags.COPY_HOST_PTR, Flags.COPY_HOST_PTR | Flags.HOST_READ_ONLY):
        texels = [np.arange(np.prod(size), dtype=np.uint32).reshape(size[::-1]) for _, _, size, _ in cases]
        memory = [image(it, R32UI, size, shape, flags) for it, (_, shape, size, _) in zip(texels, cases[:-1])]
        memory.append(buffer(texels[-1]))
        run(queue, (2,), None, *memory[:-1], view := cl.create_image(context, 0, R32UI, (5,), buffer=memory[-1]))
        for before, after, (name, shape, size, _) in zip(texels, memory, cases):
            expected = before.copy()
            expected[(3, 2, 1)[: len(size)][::-1]] += 200
            assert_array_equal(read(after, before, shape and size), expected, name)
        view.release()


def formats():
    run = kernel("""
        layout(binding = 0, rgb10_a2ui) uniform uimage2D packed_bits;
        layout(binding = 1) uniform writeonly image2D any_format;
        void main() { imageStore(packed_bits, P, uvec4(1, 2, 3, 1)); imageStore(any_format, P, vec4(0.2)); }""")
    carrier = image(np.zeros(1, np.uint32), R32UI, (1, 1))
    for image_format, expected in ((RGBA8, np.full(4, 51, np.uint8)), (R32F, np.full(1, 0.2, np.float32))):
        target = image(0 * expected, image_format, (1, 1))
        run(queue, (4, 4), None, carrier, target)
        assert_array_equal(read(target, expected, (1, 1)), expected)
    assert read(carrier, np.zeros(1, np.uint32), (1, 1)) == 1 | 2 << 10 | 3 << 20 | 1 << 30


def samplers():
    run = kernel(
        """
        layout(binding = 0) uniform sampler2D usual;
        layout(binding = 1) uniform sampler2D tiled;
        layout(binding = 2) uniform texture2D apart;
        layout(binding = 3) uniform sampler state;
        layout(binding = 4) buffer Out { float values[3]; };
        void main() {
            values[0] = texture(usual, vec2(0.5)).r;
            values[1] = texture(tiled, vec2(1.1)).r;
            values[2] = texture(sampler2D(apart, state), vec2(1.0, 0.5)).r;
        }""",
        "--sampler tiled=nearest,repeat",
        "local_size_x = 1",
    )
    ramp, values = image(np.array([2, 4], np.float32), R32F, (2, 1)), np.zeros(3, np.float32)
    for addressing, at_edge in ((cl.addressing_mode.REPEAT, 3), (cl.addressing_mode.CLAMP, 2)):
        state, out = cl.Sampler(context, True, addressing, cl.filter_mode.LINEAR), buffer(values)
        run(queue, (1,), None, ramp, ramp, ramp, state, out)
        assert_allclose(read(out, values), [3, 2, at_edge])


def blocks():
    run = kernel(
        """
        layout(binding = 0) buffer Floats { vec4 floats[]; };
        layout(binding = 0) buffer Bits { uvec4 bits[]; };
        layout(binding = 1) uniform Settings { float gain; };
        layout(binding = 2) uniform atomic_uint count;
        uniform vec3 bias;
        void main() {
            floats[P.x] = floats[P.x] * gain + bias.xyzz * float(bits.length());
            atomicCounterIncrement(count);
        }""",
        size="local_size_x = 2",
    )
    # Host memory that is aligned for its floats, and no more.
    storage = np.ones(12, np.float32)
    floats = storage[1 + -storage.ctypes.data % 16 // 4 :][:8]
    lent, count = cl.Buffer(context, Flags.USE_HOST_PTR, hostbuf=floats), buffer(np.zeros(1, np.uint32))
    run(queue, (2,), None, lent, buffer(np.float32(3)), count, np.array([1, 2, 3], np.float32))
    assert_array_equal(read(lent, floats), [5, 7, 9, 9] * 2)
    assert read(count, np.zeros(1, np.uint32)) == 2


def cache():
    """pyopencl keeps binaries for the drivers that it does not know to have a cache of their own."""
    from pyopencl.cache import create_built_program_from_source_cached as build

    source = "#version 450\nbuffer Out { int value; };\nvoid main() { value = VALUE; }"
    for is_expected in (False, True):
        program, was_cached = build(context, source, b"-DVALUE=7", cache_dir="binaries")
        cl.Kernel(program, "main")(queue, (1,), None, out := buffer(np.zeros(1, np.int32)))
        assert (was_cached, read(out, np.zeros(1, np.int32))) == (is_expected, 7)


for name in sys.argv[1:]:
    globals()[name]()
