//! SPIR-V with Rect images, which only OpenGL has, on a real OpenGL driver: Mesa's, through EGL.
#![allow(unsafe_code)]

use std::ffi::{c_char, c_void};
use std::ptr::null;

use texelc::Environment;
use texelc_tests::spirv::{Spirv, options};

const SHADER: &str = "#version 450
    layout(local_size_x = 3, local_size_y = 2) in;
    layout(binding = 0) uniform sampler2DRect table;
    layout(binding = 0, r32f) uniform readonly image2DRect src;
    layout(binding = 1, r32f) uniform writeonly image2DRect dst;
    float load(readonly image2DRect image, ivec2 p) { return imageLoad(image, p).r; }
    void main() {
        ivec2 p = ivec2(gl_GlobalInvocationID.xy);
        float sampled = texture(table, vec2(p) + vec2(1, 0.5)).r + 100 * texelFetch(table, p).r;
        imageStore(dst, p, vec4(sampled + 1000 * load(src, imageSize(src) - 1 - p) + 10000 * textureSize(table).x));
    }";

const EGL_PLATFORM_SURFACELESS: u32 = 0x31dd;
const EGL_OPENGL_API: u32 = 0x30a2;
/// Version 4.5, as a list of attributes.
const EGL_CONTEXT: [i32; 5] = [0x3098, 4, 0x30fb, 5, 0x3038];
const COMPUTE_SHADER: u32 = 0x91b9;
const SPIR_V: u32 = 0x9551;
const LINK_STATUS: u32 = 0x8b82;
const TEXTURE_RECTANGLE: u32 = 0x84f5;
const R32F: u32 = 0x822e;
const RED: u32 = 0x1903;
const FLOAT: u32 = 0x1406;
const READ_WRITE: u32 = 0x88ba;

#[test]
fn rect_images_run_on_mesa() {
    let words = Spirv::compile("rect.comp", SHADER, &options(Environment::OpenGl4_5)).words;
    let expected = [36101.5, 35202.5, 34303.0, 33404.5, 32505.5, 31606.0];
    // SAFETY: the words are valid, and use just what the function binds.
    assert_eq!(unsafe { run(&words, [1.0, 2.0, 3.0, 4.0, 5.0, 6.0]) }, expected);
}

/// Runs one group with 3x2 `texels` in texture unit 0 and image unit 0, and gives what it leaves in image unit 1.
unsafe fn run(words: &[u32], texels: [f32; 6]) -> [f32; 6] {
    type Handle = *const c_void;
    // SAFETY: each call has the types that the specifications give, and each pointer has room for what is asked.
    unsafe {
        // Drivers do not survive being unloaded.
        let egl = libloading::Library::new("libEGL.so.1").expect("EGL is missing: run `cargo xtask test`");
        let egl = Box::leak(Box::new(egl));
        let find = egl.get::<extern "system" fn(*const c_char) -> Handle>(b"eglGetProcAddress").unwrap();
        macro_rules! call {
            (@infer $argument:expr) => { _ };
            ($name:ident($($argument:expr),*) $(-> $result:ty)?) => {
                std::mem::transmute::<Handle, Option<extern "system" fn($(call!(@infer $argument)),*) $(-> $result)?>>(
                    find(concat!(stringify!($name), "\0").as_ptr().cast()),
                ).expect(stringify!($name))($($argument),*)
            };
        }
        let none: Handle = null();
        let display = call!(eglGetPlatformDisplay(EGL_PLATFORM_SURFACELESS, none, none) -> Handle);
        call!(eglInitialize(display, none, none));
        call!(eglBindAPI(EGL_OPENGL_API));
        let context = call!(eglCreateContext(display, none, none, EGL_CONTEXT.as_ptr()) -> Handle);
        assert!(!context.is_null(), "Mesa offers no OpenGL 4.5");
        call!(eglMakeCurrent(display, none, none, context));

        let (shader, program) = (call!(glCreateShader(COMPUTE_SHADER) -> u32), call!(glCreateProgram() -> u32));
        call!(glShaderBinary(1, &raw const shader, SPIR_V, words.as_ptr(), size_of_val(words) as i32));
        call!(glSpecializeShaderARB(shader, c"main".as_ptr(), 0, none, none));
        call!(glAttachShader(program, shader));
        call!(glLinkProgram(program));
        let mut is_linked = 0;
        call!(glGetProgramiv(program, LINK_STATUS, &raw mut is_linked));
        assert_eq!(is_linked, 1, "the driver refuses the module");

        let mut textures = [0_u32; 2];
        call!(glCreateTextures(TEXTURE_RECTANGLE, 2, textures.as_mut_ptr()));
        for (unit, texture) in (0_u32..).zip(textures) {
            call!(glTextureStorage2D(texture, 1, R32F, 3, 2));
            call!(glBindImageTexture(unit, texture, 0, 0_u8, 0, READ_WRITE, R32F));
        }
        call!(glTextureSubImage2D(textures[0], 0, 0, 0, 3, 2, RED, FLOAT, texels.as_ptr()));
        call!(glBindTextureUnit(0, textures[0]));
        call!(glUseProgram(program));
        call!(glDispatchCompute(1, 1, 1));
        call!(glMemoryBarrier(u32::MAX));
        let mut result = [0.0; 6];
        call!(glGetTextureImage(textures[1], 0, RED, FLOAT, size_of_val(&result) as i32, result.as_mut_ptr()));
        assert_eq!(call!(glGetError() -> u32), 0);
        result
    }
}
