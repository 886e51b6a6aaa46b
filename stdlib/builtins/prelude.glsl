// The notation of this folder, and the names that the other files share.
//
//   set Name = a, b @attribute;     A variable. A declaration stands for every choice of the variables that it names.
//   define Name = words;            An abbreviation.
//   arithmetic scalar;              What is needed to compute with a scalar type. Every function that takes it inherits this.
//   type T;   sized type T;         A type's name; the same with its width spelled out (`f32vec2`).
//   T name(parameters) = Operation; A function. See `Operation` in src/function.rs; `Math::Sin` is short for `Math(Math::Sin)`.
//   in T name = BuiltIn;            A variable, by SPIR-V's name for it. `out` likewise. Without one, it is at location 0.
//   const T name = values;          A constant.
//
// Types: a scalar, vec<scalar, size>, mat<scalar, columns, rows>, and image, sampler, texture, shadow and subpass
// <texel, shape>. A size may be a property of a shape, such as `Shape.axes`: see `property` in build/expand.rs.
//
// Parameters: `out`; `const` for a constant expression; `ref` for memory that is used in place; `readonly` and
// `writeonly`, which mean what they do on a shader's own functions. `if Shape.property` drops a parameter where the
// property is zero, and `[...]` holds optional ones. In a texture function, a parameter's name says what it is.
//
// Attributes apply to the next declaration, or to all in the next `{ ... }`:
//   @since(desktop, es, extensions...)   From these versions on (`never` for none), or with one of the extensions.
//   @extension(extensions...)            With one of them.
//   @stage(stages...)   @dialect(name)

set N = 1, 2, 3, 4;
set V = 2, 3, 4;
set C = 2, 3, 4;
set R = 2, 3, 4;

define FLOAT16 = ExtShaderExplicitArithmeticTypesFloat16;
define FLOAT32 = ExtShaderExplicitArithmeticTypesFloat32;
define FLOAT64 = ExtShaderExplicitArithmeticTypesFloat64;
define INT8 = ExtShaderExplicitArithmeticTypesInt8;
define INT16 = ExtShaderExplicitArithmeticTypesInt16;
define INT32 = ExtShaderExplicitArithmeticTypesInt32;
define INT64 = ExtShaderExplicitArithmeticTypesInt64, ArbGpuShaderInt64;
define DOUBLES = @since(400, never, ArbGpuShaderFp64, FLOAT64);
define SHADER5 = @since(400, 310, ArbGpuShader5);

DOUBLES arithmetic double;
@extension(FLOAT16) arithmetic float16_t;
@extension(INT8) { arithmetic int8_t; arithmetic uint8_t; }
@extension(INT16) { arithmetic int16_t; arithmetic uint16_t; }
@extension(INT64) { arithmetic int64_t; arithmetic uint64_t; }

// The commonest member of a set comes first, since calls are matched in this order.
define SIGNED = int, int64_t, int16_t, int8_t;
define UNSIGNED = uint, uint64_t, uint16_t, uint8_t;
set Float = float, double, float16_t;
set ShortFloat = float, float16_t;
set Integer = SIGNED, UNSIGNED;
set Int32 = int, uint;
set Signed = float, double, float16_t, SIGNED;
set Number = float, double, float16_t, SIGNED, UNSIGNED;
set Any = float, double, float16_t, SIGNED, UNSIGNED, bool;
set Texel = float, int, uint;

define genF = vec<Float, N>;
define genB = vec<bool, N>;
define genI = vec<int, N>;
define genU = vec<uint, N>;
define gvec4 = vec<Texel, 4>;

define SCOPES = @extension(KhrMemoryScopeSemantics);
define ORDER = const int scope, const int storage, const int semantics;
define FAILURE_ORDER = const int storageUnequal, const int semanticsUnequal;
