// Angles, exponentials, common and geometric functions, matrices and vector relations (GLSL 4.60 §8.1 to §8.7).

define genS = vec<ShortFloat, N>;
genS radians(genS degrees) = Math::Radians;
genS degrees(genS radians) = Math::Degrees;
genS sin(genS angle) = Math::Sin;
genS cos(genS angle) = Math::Cos;
genS tan(genS angle) = Math::Tan;
genS asin(genS x) = Math::Asin;
genS acos(genS x) = Math::Acos;
genS atan(genS y, genS x) = Math::Atan2;
genS atan(genS slope) = Math::Atan;
genS sinh(genS x) = Math::Sinh;
genS cosh(genS x) = Math::Cosh;
genS tanh(genS x) = Math::Tanh;
genS asinh(genS x) = Math::Asinh;
genS acosh(genS x) = Math::Acosh;
genS atanh(genS x) = Math::Atanh;

genS pow(genS x, genS y) = Math::Pow;
genS exp(genS x) = Math::Exp;
genS log(genS x) = Math::Log;
genS exp2(genS x) = Math::Exp2;
genS log2(genS x) = Math::Log2;
genF sqrt(genF x) = Math::Sqrt;
genF inversesqrt(genF x) = Math::InverseSqrt;

define genN = vec<Number, N>;
define vecN = vec<Number, V>;
define vecF = vec<Float, V>;
vec<Signed, N> abs(vec<Signed, N> x) = Math::Abs;
vec<Signed, N> sign(vec<Signed, N> x) = Math::Sign;
genF floor(genF x) = Math::Floor;
genF trunc(genF x) = Math::Trunc;
genF round(genF x) = Math::Round;
genF roundEven(genF x) = Math::RoundEven;
genF ceil(genF x) = Math::Ceil;
genF fract(genF x) = Math::Fract;
genF mod(genF x, genF y) = Math::Mod;
vecF mod(vecF x, Float y) = Splat(Math::Mod);
genF modf(genF x, out genF whole) = Pair(Math::Fractional, Math::Trunc);
genN min(genN x, genN y) = Math::Min;
vecN min(vecN x, Number y) = Splat(Math::Min);
genN max(genN x, genN y) = Math::Max;
vecN max(vecN x, Number y) = Splat(Math::Max);
genN clamp(genN x, genN low, genN high) = Math::Clamp;
vecN clamp(vecN x, Number low, Number high) = Splat(Math::Clamp);
genF mix(genF x, genF y, genF a) = Math::Mix;
vecF mix(vecF x, vecF y, Float a) = Splat(Math::Mix);
vec<Any, N> mix(vec<Any, N> x, vec<Any, N> y, genB a) = Choose;
genF step(genF edge, genF x) = Math::Step;
vecF step(Float edge, vecF x) = Splat(Math::Step);
genF smoothstep(genF low, genF high, genF x) = Math::SmoothStep;
vecF smoothstep(Float low, Float high, vecF x) = Splat(Math::SmoothStep);
genB isnan(genF x) = Math::IsNan;
genB isinf(genF x) = Math::IsInf;
SHADER5 {
    genF fma(genF a, genF b, genF c) = Math::Fma;
    genF frexp(genF x, out genI exponent) = Pair(Math::Significand, Math::Exponent);
    genF ldexp(genF x, genI exponent) = Math::Ldexp;
}

Float length(genF x) = Math::Length;
Float distance(genF a, genF b) = Math::Distance;
Float dot(genF x, genF y) = Math::Dot;
vec<Float, 3> cross(vec<Float, 3> x, vec<Float, 3> y) = Math::Cross;
genF normalize(genF x) = Math::Normalize;
genF faceforward(genF normal, genF incident, genF reference) = Math::FaceForward;
genF reflect(genF incident, genF normal) = Math::Reflect;
genF refract(genF incident, genF normal, Float ratio) = Math::Refract;

define matF = mat<Float, C, R>;
define squareF = mat<Float, C, C>;
matF matrixCompMult(matF x, matF y) = Columns(Math::Mul);
matF outerProduct(vec<Float, R> column, vec<Float, C> row) = Math::OuterProduct;
mat<Float, R, C> transpose(matF m) = Math::Transpose;
Float determinant(squareF m) = Math::Determinant;
squareF inverse(squareF m) = Math::Inverse;

define bvec = vec<bool, V>;
bvec lessThan(vecN x, vecN y) = Math::Less;
bvec lessThanEqual(vecN x, vecN y) = Math::LessEqual;
bvec greaterThan(vecN x, vecN y) = Math::Greater;
bvec greaterThanEqual(vecN x, vecN y) = Math::GreaterEqual;
bvec equal(vec<Any, V> x, vec<Any, V> y) = Math::Equal;
bvec notEqual(vec<Any, V> x, vec<Any, V> y) = Math::NotEqual;
bool any(bvec x) = Math::Any;
bool all(bvec x) = Math::All;
bvec not(bvec x) = Math::Not;
