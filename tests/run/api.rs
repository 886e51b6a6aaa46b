//! The runtime's API: what it runs, and what it refuses.

use bytemuck::pod_collect_to_vec;
use texelc_runtime::{
    Api, Choice, Device, Dispatch, Error, Format, Hardware, ImageInfo, Images, Number, ProgramOptions, Region,
    Registry, Result, Tune,
};
use texelc_tests::run::{Run, device, shader, targets};

use crate::reference::{Noise, bytes_of};
use crate::shapes::{named, small};

/// Makes each texel of `dst` twice that of `src`, plus `add`.
pub const DOUBLE: &str = "#version 460
    layout(local_size_x = 8, local_size_y = 2) in;
    layout(binding = 0, r32ui) uniform readonly uimage2D src;
    layout(binding = 1, r32ui) uniform writeonly uimage2D dst;
    layout(push_constant) uniform Push { uint add; };
    void main() {
        ivec2 p = ivec2(gl_GlobalInvocationID.xy);
        imageStore(dst, p, 2 * imageLoad(src, p) + add);
    }";

#[track_caller]
fn refusal<T>(result: Result<T>) -> String {
    result.err().expect("an error").to_string()
}

#[test]
fn chained_dispatches_see_each_other_across_forms() -> Result<()> {
    for target in targets() {
        let (device, queue, info) = (&target.device, target.device.queue(), ImageInfo::d2(Format::R32ui, 9, 3));
        let (a, b) = (device.image_from(info, bytes_of(&[1_u32; 27]))?, device.image(info)?);
        let native = ProgramOptions { images: Images::Native, tune: Some(Tune::Portable), ..target.options };
        let call = |call: Dispatch, src, dst, add: u32| {
            call.covering(info.size).bind("src", src)?.bind("dst", dst)?.set("add", [add])
        };
        let there = call(target.program(&shader(DOUBLE))?.call(), &a, &b, 1)?;
        let back = call(device.program_with(&shader(DOUBLE), native)?.call(), &b, &a, 0)?;
        let nothing = back.clone().groups([0, 1, 1]);

        let times = queue.dispatch(&there).then(&back).then(&there).then(&nothing).run()?;
        assert_eq!(
            times.iter().map(|time| time.is_zero()).collect::<Vec<_>>(),
            [false, false, false, true],
            "{target}"
        );
        assert_eq!(queue.read_image(&b)?, bytes_of(&[13_u32; 27]), "{target}");

        // A write to part of an image keeps what a kernel left in the rest.
        queue.write_region(&a, Region { level: 0, origin: [0; 3], size: [1; 3] }, bytes_of(&[100_u32]))?;
        drop(a);
        queue.dispatch(&there).run()?;
        assert_eq!(pod_collect_to_vec::<u8, u32>(&queue.read_image(&b)?)[..2], [201, 13], "{target}");
    }
    Ok(())
}

#[test]
fn regions_of_every_shape_are_read_and_written() -> Result<()> {
    for (target, shape) in
        targets().iter().flat_map(|target| texelc_runtime::ImageShape::ALL.map(|shape| (target, shape)))
    {
        let (queue, info) = (target.device.queue(), small(shape, Format::Rg8, 5));
        let image = target.device.image(info)?;
        assert!(queue.read_image(&image)?.iter().all(|&byte| byte == 0));
        let region = Region {
            level: 0,
            origin: info.size.map(|length| length / 2),
            size: info.size.map(|length| length.div_ceil(3)),
        };
        let (mut whole, part) = (Noise(1).bytes(info.bytes()), Noise(2).bytes(info.region_bytes(region)));
        queue.write_image(&image, &whole)?;
        queue.write_region(&image, region, &part)?;

        let mut texels = part.chunks(2 * info.samples as usize);
        for (index, texel) in (0..).zip(whole.chunks_mut(2 * info.samples as usize)) {
            let at = [index % info.size[0], index / info.size[0] % info.size[1], index / info.size[0] / info.size[1]];
            if (0..3).all(|axis| at[axis].wrapping_sub(region.origin[axis]) < region.size[axis]) {
                texel.copy_from_slice(texels.next().unwrap());
            }
        }
        assert_eq!(queue.read_image(&image)?, whole, "{shape} on {target}");
        let mut again = vec![0; part.len()];
        queue.read_region(&image, region, &mut again)?;
        assert_eq!(again, part, "{shape} on {target}");
    }
    Ok(())
}

#[test]
fn one_level_is_written_from_another() -> Result<()> {
    for target in targets() {
        let (queue, info) = (target.device.queue(), ImageInfo { levels: 3, ..ImageInfo::d2(Format::R32ui, 4, 2) });
        let image = target.device.image(info)?;
        queue.write_image(&image.level(0)?, bytes_of(&[1_u32, 2, 3, 4, 5, 6, 7, 8]))?;
        let call = target.program(&shader(DOUBLE))?.call().set("add", [0])?;
        let step = |level| call.clone().bind("src", &image.level(level)?)?.bind("dst", &image.level(level + 1)?);
        queue.dispatch(&step(0)?).then(&step(1)?).run()?;
        assert_eq!(queue.read_image(&image)?, bytes_of(&[1_u32, 2, 3, 4, 5, 6, 7, 8, 2, 4, 4]), "{target}");
    }
    Ok(())
}

#[test]
fn parts_of_buffers_are_read_and_written() -> Result<()> {
    for target in targets() {
        let (queue, buffer, mut part) = (target.device.queue(), target.device.buffer(7)?, [0; 2]);
        queue.write_buffer(&buffer, 3, &[1, 2, 3])?;
        queue.read_buffer_at(&buffer, 4, &mut part)?;
        assert_eq!((queue.read_buffer(&buffer)?, part), (vec![0, 0, 0, 1, 2, 3, 0], [2, 3]));
        assert_eq!(queue.read_buffer(&target.device.buffer(0)?)?, [0_u8; 0]);
        assert_eq!(refusal(queue.write_buffer(&buffer, 5, &[0; 3])), "3 bytes at 5 are no part of a buffer of 7");
    }
    Ok(())
}

#[test]
fn values_are_set_by_path() {
    let text = "#version 460
        layout(local_size_x = 1) in;
        struct Light { vec3 colour; bool on; };
        layout(set = 1, binding = 0, std140, row_major) uniform Scene { float gain; mat2x3 turn; Light lights[2]; } scene;
        layout(push_constant) uniform Push { float gain; int offset; };
        layout(set = 3, binding = 5) buffer Out { float result[6]; };
        void main() {
            Light lit = scene.lights[1];
            result = float[](scene.gain, gain, offset, scene.turn[1][0], lit.colour.y, float(lit.on));
        }";
    let run =
        Run::new(text).buffer("3.5", &[0_f32; 6]).set("scene.gain", [0.5]).set("push.gain", [2]).set("offset", [-3]);
    let run = run.set("turn", 1..=6).set("Scene.lights[1].colour", [7, 8, 9]).set("lights[1].on", [true]);
    run.expect("3.5", &[0.5_f32, 2.0, -3.0, 4.0, 8.0, 1.0]);
}

#[test]
fn the_opengl_dialect_runs_everywhere() {
    // Each kind of resource counts its own bindings.
    let text = "#version 460
        layout(local_size_x = 4) in;
        uniform vec2 scale = vec2(2, 3);
        uniform int offsets[2];
        layout(binding = 0) uniform sampler2DRect table;
        layout(binding = 0, offset = 4) uniform atomic_uint visits;
        layout(binding = 0, offset = 8) uniform atomic_uint others[2];
        layout(binding = 0) buffer Out { float result[]; };
        void main() {
            atomicCounterIncrement(visits);
            atomicCounterAdd(others[1], 2u);
            float between = texture(table, vec2(1.0, 0.5)).r + texelFetch(table, ivec2(1, 0)).r * textureSize(table).x;
            result[gl_GlobalInvocationID.x] = scale.y * offsets[1] + between;
        }";
    let table = ImageInfo::new(named("2DRect"), Format::R32f, [2, 1, 1]);
    let run =
        Run::new(text).image("table", table, &[10_f32, 20.0]).buffer("visits", &[1_u32; 4]).buffer("Out", &[0_f32; 4]);
    for (target, outputs) in run.set("offsets[1]", [100]).everywhere() {
        assert_eq!(outputs.get::<f32>("Out"), [355.0; 4], "{target}");
        assert_eq!(outputs.get::<u32>("visits"), [1, 5, 1, 9], "{target}");
    }
}

#[test]
fn a_program_is_rebuilt_for_what_is_bound() -> Result<()> {
    let generic = shader(
        "#version 460
        layout(local_size_x_id = 7) in;
        layout(constant_id = 0) const float VALUE = 0.0;
        layout(binding = 0) uniform writeonly image2D dst;
        void main() { imageStore(dst, ivec2(gl_GlobalInvocationID.xy), vec4(VALUE)); }",
    );
    let fixed = generic.specialize([("VALUE", Number::Float(1.0)), ("7", Number::Unsigned(2))])?;
    assert_eq!(fixed.workgroup().size, [2, 1, 1]);
    assert_eq!(
        refusal(generic.specialize([("VALUE", true.into())])),
        "`VALUE` wants a value of type float, but got true"
    );
    for target in targets() {
        let (queue, program) = (target.device.queue(), target.program(&fixed)?);
        for (format, expected) in [(Format::R8, &[255_u8, 255, 0][..]), (Format::R16f, &[0, 0x3c, 0, 0x3c, 0, 0])] {
            let image = target.device.image(ImageInfo::d2(format, 3, 1))?;
            queue.dispatch(&program.call().bind("dst", &image)?).run()?;
            assert_eq!(queue.read_image(&image)?, expected, "{target}");
        }
    }
    Ok(())
}

#[test]
fn arrays_of_resources_take_one_for_each_element() {
    let text = "#version 460
        #extension GL_EXT_nonuniform_qualifier : require
        layout(local_size_x = 3) in;
        layout(binding = 0, r32ui) uniform readonly uimage2D images[];
        layout(binding = 1) buffer Out { uint result[3]; } outputs[2];
        layout(binding = 2) uniform sampler2D never_used;
        void main() {
            uint id = gl_LocalInvocationIndex;
            outputs[1].result[id] = imageLoad(images[nonuniformEXT(id)], ivec2(0)).x;
        }";
    let run = Run::new(text).buffer("outputs[0]", &[0_u32; 3]).buffer("Out[1]", &[0_u32; 3]);
    let run = (0..3).fold(run, |run, index| {
        run.image(&format!("images[{index}]"), ImageInfo::d2(Format::R32ui, 1, 1), &[index + 5])
    });
    run.expect("Out[1]", &[5_u32, 6, 7]);
}

#[test]
fn blind_atomics_from_many_threads_all_arrive() {
    // Few elements and many groups, so that the `cpu` device's threads tally apart.
    let text = "#version 460
        #extension GL_EXT_shader_explicit_arithmetic_types_int64 : require
        #extension GL_EXT_shader_atomic_int64 : require
        layout(local_size_x = 64) in;
        layout(binding = 0) buffer Sums { uint64_t sums[2]; };
        layout(binding = 1) buffer Least { int least[2]; };
        layout(binding = 2) buffer Most { int most[2]; };
        layout(binding = 3) buffer Common { uint common_bits[2]; };
        void main() {
            int id = int(gl_GlobalInvocationID.x);
            atomicAdd(sums[id % 2], 1ul << 30);
            atomicMin(least[0], id + 5);
            atomicMax(most[0], -5 - id);
            atomicAnd(common_bits[0], uint(id) | 0x10000u);
        }";
    let run = Run::new(text).buffer("Sums", &[1_u64, 2]).buffer("Least", &[9, 9]).buffer("Most", &[-9, -9]);
    for (target, outputs) in run.buffer("Common", &[u32::MAX, 7]).groups([64, 1, 1]).everywhere() {
        assert_eq!(outputs.get::<u64>("Sums"), [(1 << 41) + 1, (1 << 41) + 2], "{target}");
        assert_eq!([outputs.get::<i32>("Least"), outputs.get("Most")], [[5, 9], [-5, -9]], "{target}");
        assert_eq!(outputs.get::<u32>("Common"), [0x10000, 7], "{target}");
    }
}

#[test]
fn two_names_for_one_binding_are_one_image() {
    let text = "#version 460
        layout(local_size_x = 1) in;
        layout(binding = 0, r32ui) uniform readonly uimage2D before;
        layout(binding = 0, r32ui) uniform writeonly uimage2D after;
        void main() { imageStore(after, ivec2(0), imageLoad(before, ivec2(0)) + 1); }";
    Run::new(text).image("0.0", ImageInfo::d2(Format::R32ui, 1, 1), &[4_u32]).expect("0.0", &[5_u32]);
}

#[test]
fn wrong_arguments_are_refused_by_name() -> Result<()> {
    let text = "#version 460
        layout(local_size_x = 1) in;
        layout(binding = 0, r32f) uniform restrict readonly image2D src;
        layout(binding = 1) uniform restrict writeonly image2D dst;
        layout(binding = 2) buffer Data { vec4 head; float tail[]; } data;
        layout(binding = 3) uniform Settings { uint count; vec2 pair; };
        void main() { imageStore(dst, ivec2(count), imageLoad(src, ivec2(pair)) + data.head); }";
    let device = device(Api::OpenCl);
    let program = device.program(&shader(text))?;
    let image = |format| device.image(ImageInfo::d2(format, 4, 2));
    let (call, good, buffer) = (|| program.call(), image(Format::R32f)?, device.buffer(16)?);
    let all = call().bind("src", &good)?.bind("data", &buffer)?.set("count", [1])?;
    let cases = [
        (
            call().bind("source", &good),
            "test.comp has no resource called `source`; there are `src`, `dst`, `data`, `Settings`",
        ),
        (call().bind("src[1]", &good), "`src` is not an array of resources"),
        (call().bind("src", &buffer), "`src` wants a r32f 2D image, but got a buffer of 16 bytes"),
        (call().bind("0.0", &image(Format::R8)?), "`src` wants a r32f 2D image, but got a r8 2D image of 4x2 texels"),
        (
            call().bind("src", &device.image(small(named("2DRect"), Format::R32f, 4))?),
            "`src` wants a r32f 2D image, but got a r32f 2DRect image of 4x3 texels",
        ),
        (
            call().bind("dst", &image(Format::R8ui)?),
            "`dst` wants a 2D image of float texels, but got a r8ui 2D image of 4x2 texels",
        ),
        (call().bind("dst", &good.read_only()), "`dst` wants something that it can write, but got a read-only handle"),
        (
            call().bind("Data", &device.buffer(15)?),
            "`data` wants a buffer of at least 16 bytes, but got a buffer of 15 bytes",
        ),
        (call().sampler("src", Default::default()), "`src` wants a r32f 2D image, but got a sampler"),
        (call().set("count", [-1]), "`count` wants a value of type uint, but got -1"),
        (call().set("count", [1.5]), "`count` wants a value of type uint, but got 1.5"),
        (call().set("pair", [1e40, 0.0]), "`pair` wants a value of type float, but got 1e40"),
        (call().set("pair", [1.0]), "`pair` wants 2 values, but got 1 value"),
        (call().set("head", [0.0; 4]), "test.comp has no value called `head`; there are `count`, `pair`"),
        (
            call().set_bytes("Settings", &[0; 8]),
            "`Settings` wants values, or a buffer of at least 16 bytes, but got 8 bytes",
        ),
        (Ok(all.clone()), "`dst` wants a 2D image of float texels, but got nothing"),
        (
            all.clone().bind("dst", &good),
            "`src` wants memory of its own, since it is `restrict`, but got the same as `dst`",
        ),
    ];
    for (call, message) in cases {
        assert_eq!(refusal(call.and_then(|call| device.queue().dispatch(&call).run())), message);
    }
    let foreign = Device::open(&Choice::Api(Api::OpenCl))?.buffer(16)?;
    assert!(refusal(all.bind("data", &foreign)).starts_with("what `data` got was made by another device"));
    Ok(())
}

#[test]
fn impossible_images_and_regions_are_refused() -> Result<()> {
    let (device, flat) = (device(Api::OpenCl), ImageInfo::d2(Format::R8, 4, 4));
    let cases = [
        (ImageInfo { size: [4, 0, 1], ..flat }, "it has no texels"),
        (ImageInfo { size: [4, 4, 2], ..flat }, "its size has only two numbers"),
        (ImageInfo { samples: 4, ..flat }, "only a multisample image has 4 samples"),
        (ImageInfo { levels: 4, ..flat }, "it has from 1 to 3 levels, not 4"),
        (ImageInfo::new(named("Cube"), Format::R8, [4, 2, 6]), "a cube's faces are square"),
        (ImageInfo::new(named("CubeArray"), Format::R8, [4, 4, 2]), "the last number counts faces, six for each cube"),
    ];
    for (info, reason) in cases {
        assert!(refusal(device.image(info)).ends_with(reason), "{reason}");
    }
    let (image, outside) = (device.image(flat)?, Region { level: 0, origin: [u32::MAX, 0, 0], size: [2, 1, 1] });
    assert!(refusal(device.queue().write_region(&image, outside, &[0; 2])).contains("are no part of"));
    assert!(refusal(device.queue().write_image(&image, &[0; 15])).ends_with("take 16 bytes, not 15"));
    Ok(())
}

#[test]
fn work_too_large_is_refused_with_its_sizes() -> Result<()> {
    for target in targets() {
        let huge = ImageInfo::new(named("3D"), Format::Rgba32f, [u32::MAX; 3]);
        assert!(matches!(target.device.image(huge), Err(Error::TooLarge { wanted: u64::MAX, .. })));
        assert!(matches!(target.device.buffer(1 << 50), Err(Error::TooLarge { wanted: 0x4_0000_0000_0000, .. })));
        let call = target.program(&shader(DOUBLE))?.call().groups([u32::MAX, 1, 1]);
        assert!(refusal(call.prepare()).starts_with("the dispatch needs 4294967295 groups along x"));
    }
    Ok(())
}

#[test]
fn variables_that_would_overflow_a_drivers_stack_are_refused() {
    let text = "#version 460
        layout(local_size_x = 256) in;
        buffer Data { uint data[256]; };
        void main() {
            uint own[60000], id = gl_LocalInvocationIndex;
            own[data[id]] = 7;
            barrier();
            data[id] = own[id];
        }";
    let (run, mut expected) = (Run::new(text).buffer("Data", &[0_u32; 256]), [0_u32; 256]);
    expected[0] = 7;
    for target in targets().iter().filter(|target| target.device.info().hardware == Hardware::Cpu) {
        match target.device.info().api {
            Api::Cpu => assert_eq!(run.on(target).get::<u32>("Data"), expected),
            Api::OpenCl | Api::Vulkan => assert!(refusal(run.try_on(target)).contains("bytes"), "{target}"),
        }
    }

    let text = "#version 460
        layout(push_constant) uniform Push { uint many[3000000]; };
        buffer Data { uint data; };
        void main() { data = many[data]; }";
    for target in targets() {
        assert!(refusal(Run::new(text).buffer("Data", &[0_u32]).try_on(target)).contains("bytes"), "{target}");
    }
}

#[test]
fn a_constant_table_is_not_an_invocations_own() {
    let rows: Vec<_> = (0..300)
        .map(|row| format!("{{ {} }}", (0..250).map(|at| format!("{},", row * at)).collect::<String>()))
        .collect();
    let text = format!(
        "#version 460
        const uint table[300][250] = {{ {} }};
        layout(local_size_x = 2) in;
        buffer Data {{ uint data[2]; }};
        void main() {{ uint id = gl_LocalInvocationIndex; data[id] = table[data[id]][249 - id]; }}",
        rows.join(",")
    );
    let run = Run::new(&text).buffer("Data", &[299_u32, 7]);
    for target in targets().iter().filter(|target| target.device.info().api != Api::Vulkan) {
        assert_eq!(run.on(target).get::<u32>("Data"), [299 * 249, 7 * 248], "{target}");
    }
}

#[test]
fn many_early_exits_give_the_right_value_or_are_refused_by_lavapipe() {
    let shapes = [
        ("", "if (x == K) return K;", ""),
        ("", "if (x == K) return K; else ", "{}"),
        ("switch (x) {", "case K: return K;", "}"),
        ("for (uint i = 0; i <= x / 1000; i++) {", "if (x == K) { y = K; continue; } y = 0;", "}"),
    ];
    for ((before, each, after), count) in shapes.into_iter().flat_map(|shape| [(shape, 70_u32), (shape, 90)]) {
        let exits: String = (0..count).map(|k| each.replace('K', &format!("{k}u"))).collect();
        let text = format!(
            "#version 460
            layout(local_size_x = {count}) in;
            buffer Data {{ uint data[]; }};
            uint same(uint x) {{ uint y = 0; {before} {exits} {after} return y; }}
            void main() {{ data[gl_LocalInvocationIndex] = same(gl_LocalInvocationIndex); }}"
        );
        let run = Run::new(&text).buffer("Data", &vec![0_u32; count as usize]);
        for target in targets() {
            match run.try_on(target) {
                Ok(ran) => assert_eq!(ran.get::<u32>("Data"), Vec::from_iter(0..count), "{target}: {each}"),
                Err(error) => {
                    assert!(count > 80 && target.device.info().api == Api::Vulkan, "{target}: {error}");
                    assert!(error.depends_on_device() && error.to_string().contains("early exit"));
                }
            }
        }
    }
}

#[test]
fn the_choice_falls_back_and_says_why() -> Result<()> {
    let fastest = Device::open(&Choice::Auto)?.info().to_string();
    let refuse_fastest = |device: &Device| {
        if device.info().to_string() == fastest { Err(Error::Unsupported("wings".into())) } else { Ok(()) }
    };
    let chosen = Device::first_that(&Choice::Auto, refuse_fastest)?;
    assert_eq!(chosen.passed_over, [format!("{fastest}: the device lacks wings")]);
    assert!(refusal(Device::open(&"opencl:no such name".parse()?)).contains("not the one asked for"));

    let mut info = device(Api::Vulkan).info().clone();
    let doubles = shader(
        "#version 460\nlayout(local_size_x = 64) in; buffer B { double d; }; shared float s[100]; void main() { d += s[1]; }",
    );
    info.limits.shared_bytes = 399;
    assert_eq!(refusal(info.check(&doubles)), "the group needs 400 bytes of shared memory, and the limit is 399");
    info.lacks.insert(texelc::reflect::Feature::Float64);
    assert_eq!(refusal(info.check(&doubles)), "the device lacks Float64");
    Ok(())
}

#[test]
fn the_registry_makes_each_program_once() -> Result<()> {
    let registry = Registry::new(device(Api::OpenCl));
    assert!(registry.get("double").is_none());
    registry.get_or_insert("double", || Ok(shader(DOUBLE)))?;
    let again = registry.get_or_insert("double", || panic!("compiled twice"))?;
    assert_eq!(again.shader().workgroup().size, [8, 2, 1]);
    Ok(())
}
