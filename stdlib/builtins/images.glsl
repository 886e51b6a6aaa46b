// Storage images (GLSL 4.60 §8.12, with the int64, float-atomic and memory-scope extensions).

set Shape = 2D, 3D, 2DArray, Cube, CubeArray, 1D, 1DArray, 2DRect, Buffer, 2DMS, 2DMSArray;
set Multisampled = 2DMS, 2DMSArray;
set ImageTexel = float, uint, int, uint64_t, int64_t;

define AT = vec<int, Shape.texel> P, int sample if Shape.multisampled;
define gimage = image<ImageTexel, Shape>;

vec<int, Shape.size> imageSize(readonly writeonly gimage image) = ImageSize;
@since(450, never, ArbShaderTextureImageSamples)
int imageSamples(readonly writeonly image<ImageTexel, Multisampled> image) = ImageSamples;
vec<ImageTexel, 4> imageLoad(readonly gimage image, AT) = ImageLoad;
void imageStore(writeonly gimage image, AT, vec<ImageTexel, 4> data) = ImageStore;

// The texel types that each atomic takes.
define INTEGERS = uint, int, uint64_t, int64_t;
set Bits = INTEGERS;
set Sum = INTEGERS, float @extension(ExtShaderAtomicFloat);
set Extreme = INTEGERS, float @extension(ExtShaderAtomicFloat2);
set Swap = INTEGERS, float;

@since(420, 320, ArbShaderImageLoadStore, OesShaderImageAtomic) {
    Sum imageAtomicAdd(image<Sum, Shape> image, AT, Sum data, [SCOPES ORDER]) = ImageAtomic(AtomicOp::Add);
    Extreme imageAtomicMin(image<Extreme, Shape> image, AT, Extreme data, [SCOPES ORDER]) = ImageAtomic(AtomicOp::Min);
    Extreme imageAtomicMax(image<Extreme, Shape> image, AT, Extreme data, [SCOPES ORDER]) = ImageAtomic(AtomicOp::Max);
    Bits imageAtomicAnd(image<Bits, Shape> image, AT, Bits data, [SCOPES ORDER]) = ImageAtomic(AtomicOp::And);
    Bits imageAtomicOr(image<Bits, Shape> image, AT, Bits data, [SCOPES ORDER]) = ImageAtomic(AtomicOp::Or);
    Bits imageAtomicXor(image<Bits, Shape> image, AT, Bits data, [SCOPES ORDER]) = ImageAtomic(AtomicOp::Xor);
    Swap imageAtomicExchange(image<Swap, Shape> image, AT, Swap data, [SCOPES ORDER]) = ImageAtomic(AtomicOp::Exchange);
    Bits imageAtomicCompSwap(image<Bits, Shape> image, AT, Bits expected, Bits data, [SCOPES ORDER, FAILURE_ORDER])
        = ImageAtomic(AtomicOp::CompareSwap);
}

SCOPES {
    Sum imageAtomicLoad(readonly image<Sum, Shape> image, AT, ORDER) = ImageAtomic(AtomicOp::Load);
    void imageAtomicStore(writeonly image<Sum, Shape> image, AT, Sum data, ORDER) = ImageAtomic(AtomicOp::Store);
}

@dialect(Vulkan) @stage(Fragment) {
    gvec4 subpassLoad(readonly subpass<Texel, 2D> input) = SubpassLoad;
    gvec4 subpassLoad(readonly subpass<Texel, 2DMS> input, int sample) = SubpassLoad;
}
