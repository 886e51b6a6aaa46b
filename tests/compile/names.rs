//! Names that are free in GLSL, but mean something in what it becomes.

use texelc::{Options, Source, Tune};
use texelc_tests::opencl::assert_compiles;

const NAMES: &str = "kernel global local constant private generic auto register signed pipe \
    read_only read_imagef write_imageui get_global_id float4 uchar half8 size_t image2d_t sampler_t event_t \
    convert_int as_float vload4 mad select printf native_sin M_PI INFINITY NULL CLK_ADDRESS_CLAMP FLT_MAX \
    cl_khr_fp64 main_kernel at t1 any_uint typeof _Bool _x linux";

#[test]
fn any_name_serves_for_anything_in_opencl_c() {
    let uses = [
        "void main() { int @ = n; for (; @ < 9; @++) n += @; }",
        "int @ = 1; void main() { n += @++; }",
        "shared int @; void main() { @ = n; barrier(); n = @; }",
        "int @(int a) { return a * n; } void main() { n = @(n) + @(2); }",
        "int f(inout int @) { return @++; } void main() { n = f(n) + f(n); }",
        "struct @ { int a[2]; }; void main() { @ s; s.a[n] = 1; n = s.a[0]; }",
        "struct S { int @; }; void main() { S s[2]; s[n].@ = 1; n = s[0].@; }",
        "layout(r32i) uniform readonly iimage2D @; void main() { n = imageLoad(@, ivec2(n)).x; }",
    ];
    for template in uses {
        // One shader holds all names, each in a function of its own, so that Clang starts only once.
        let part = |(index, name): (usize, &str)| {
            let template = template.replace("main", &format!("part{index}")).replace('@', name);
            template.replace("S ", &format!("S{index} ")).replace(" f(", &format!(" f{index}("))
        };
        let parts: Vec<String> = NAMES.split_whitespace().enumerate().map(part).collect();
        let calls: String = (0..parts.len()).map(|index| format!("part{index}();")).collect();
        let text = format!("#version 450\nbuffer B {{ int n; }};\n{}\nvoid main() {{ {calls} }}", parts.join("\n"));
        for tune in [Tune::Portable, Tune::Cpu] {
            let options = Options { tune, ..Options::default() };
            assert_compiles(&texelc::compile_opencl(Source::new("a.comp", &*text), &options).unwrap().output);
        }
    }
}
