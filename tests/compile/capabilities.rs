//! A module declares exactly the capabilities and extensions that it needs.

use texelc::Environment::{self, OpenGl4_5, Vulkan1_0, Vulkan1_1, Vulkan1_2, Vulkan1_3};
use texelc::{Code, Options};
use texelc_tests::spirv::{Spirv, options};

use crate::with_extensions;

#[track_caller]
fn needs(name: &str, environment: Environment, declarations: &str, body: &str, expected: &str) {
    let text = with_extensions(&format!("{declarations}\nvoid main() {{ {body} }}"));
    assert_eq!(Spirv::compile(name, &text, &options(environment)).requirements(), expected);
}

#[track_caller]
fn compute(environment: Environment, declarations: &str, body: &str, expected: &str) {
    needs("a.comp", environment, declarations, body, expected);
}

#[test]
fn enabling_an_extension_needs_nothing() {
    for name in ["a.comp", "a.vert", "a.frag"] {
        needs(name, Vulkan1_0, "", "", "");
    }
}

#[test]
fn a_function_that_is_never_called_needs_nothing() {
    compute(Vulkan1_0, "double idle(int64_t x) { return subgroupAdd(double(x)); }", "", "");
}

#[test]
fn narrow_types_that_are_only_stored_need_no_arithmetic() {
    let halves = "buffer B { float16_t h; f16vec2 v; float f; };";
    compute(Vulkan1_0, halves, "h = float16_t(f); f = float(h);", "StorageBuffer16BitAccess SPV_KHR_16bit_storage");
    compute(Vulkan1_1, halves, "h = float16_t(1.5); v = f16vec2(vec2(1, 2));", "StorageBuffer16BitAccess");
    compute(Vulkan1_1, halves, "f = float(v.y); v.x = h;", "StorageBuffer16BitAccess");
    let bytes = "buffer B { uint8_t u; int8_t s; int i; };";
    let body = "i = int(u) + int(s); u = uint8_t(i); s = int8_t(-3);";
    compute(Vulkan1_0, bytes, body, "UniformAndStorageBuffer8BitAccess SPV_KHR_8bit_storage");
    compute(Vulkan1_2, bytes, body, "StorageBuffer8BitAccess");
}

#[test]
fn each_space_has_its_own_narrow_storage() {
    compute(
        Vulkan1_2,
        "uniform U { int16_t s; uint8_t b; };",
        "",
        "UniformAndStorageBuffer16BitAccess UniformAndStorageBuffer8BitAccess",
    );
    compute(
        Vulkan1_2,
        "layout(push_constant) uniform P { int16_t s; uint8_t b; };",
        "",
        "StoragePushConstant16 StoragePushConstant8",
    );
    needs("a.vert", Vulkan1_2, "in f16vec2 a; out f16vec2 b;", "b = a;", "StorageInputOutput16");
    compute(Vulkan1_2, "shared int16_t s; int i;", "i = int(s);", "Int16");
}

#[test]
fn computing_on_narrow_types_needs_arithmetic() {
    compute(Vulkan1_2, "buffer B { float16_t h; };", "h += h;", "Float16 StorageBuffer16BitAccess");
    compute(Vulkan1_2, "buffer B { uint8_t u; float f; };", "f = float(u);", "Int8 StorageBuffer8BitAccess");
    compute(Vulkan1_2, "float f;", "f = float(float16_t(f));", "Float16");
}

#[test]
fn an_extension_goes_once_the_version_has_it() {
    let reference = "layout(buffer_reference) buffer R { int v; }; layout(push_constant) uniform P { R r; };";
    compute(Vulkan1_1, reference, "r.v = 1;", "PhysicalStorageBufferAddresses SPV_KHR_physical_storage_buffer");
    compute(Vulkan1_2, reference, "r.v = 1;", "PhysicalStorageBufferAddresses");
    compute(Vulkan1_2, "", "debugPrintfEXT(\"%d\", 1);", "SPV_KHR_non_semantic_info");
    compute(Vulkan1_3, "", "debugPrintfEXT(\"%d\", 1);", "");
    needs("a.frag", Vulkan1_2, "", "demote;", "DemoteToHelperInvocation SPV_EXT_demote_to_helper_invocation");
    needs("a.frag", Vulkan1_3, "", "demote;", "DemoteToHelperInvocation");
    needs("a.vert", Vulkan1_0, "int i;", "i = gl_DrawID;", "DrawParameters SPV_KHR_shader_draw_parameters");
}

#[test]
fn indexing_descriptors_needs_what_the_index_does() {
    let kinds = [
        ("uniform sampler2D a[2];", "texelFetch(a[INDEX], ivec2(0), 0)", "", "SampledImage"),
        ("layout(rgba8) uniform image2D a[2];", "imageLoad(a[INDEX], ivec2(0))", "", "StorageImage"),
        ("uniform U { vec4 v; } a[2];", "a[INDEX].v", "", "UniformBuffer"),
        ("buffer B { vec4 v; } a[2];", "a[INDEX].v", "", "StorageBuffer"),
        ("uniform samplerBuffer a[2];", "texelFetch(a[INDEX], 0)", "SampledBuffer", "UniformTexelBuffer"),
        ("layout(rgba8) uniform imageBuffer a[2];", "imageLoad(a[INDEX], 0)", "ImageBuffer", "StorageTexelBuffer"),
    ];
    for (declaration, read, own, kind) in kinds {
        let dynamic = format!("{kind}ArrayDynamicIndexing");
        let non_uniform = format!("{dynamic} ShaderNonUniform {kind}ArrayNonUniformIndexing");
        for (index, expected) in [("1", ""), ("K", ""), ("i", &dynamic), ("nonuniformEXT(i)", &non_uniform)] {
            let read = read.replace("INDEX", index);
            let text = format!(
                "layout(constant_id = 0) const int K = 0; int i; vec4 o; {declaration} void main() {{ o = {read}; }}"
            );
            let found = Spirv::compile("a.comp", &with_extensions(&text), &options(Vulkan1_2)).requirements();
            let sorted =
                |words: &str| words.split_whitespace().map(String::from).collect::<std::collections::BTreeSet<_>>();
            assert_eq!(sorted(&found), sorted(&format!("{own} {expected}")), "{read}");
        }
    }
}

#[test]
fn each_kind_of_subgroup_operation_has_its_capability() {
    let calls = [
        ("uint(subgroupElect())", "GroupNonUniform"),
        ("uint(subgroupAny(u > 0))", "GroupNonUniformVote"),
        ("subgroupAdd(u)", "GroupNonUniformArithmetic"),
        ("subgroupBallot(u > 0).x", "GroupNonUniformBallot"),
        ("subgroupShuffle(u, u)", "GroupNonUniformShuffle"),
        ("subgroupShuffleUp(u, u)", "GroupNonUniformShuffleRelative"),
        ("subgroupClusteredAdd(u, 4)", "GroupNonUniformClustered"),
        ("subgroupQuadSwapVertical(u)", "GroupNonUniformQuad"),
    ];
    for (call, capability) in calls {
        compute(Vulkan1_1, "uint u;", &format!("u = {call};"), capability);
    }
    compute(OpenGl4_5, "bool b;", "b = anyInvocation(b);", "SubgroupVoteKHR SPV_KHR_subgroup_vote");
}

#[test]
fn atomics_need_what_their_type_and_operation_do() {
    let memory = "buffer B { float f; double d; };";
    compute(Vulkan1_2, memory, "atomicExchange(f, 1.0);", "Float64");
    compute(Vulkan1_2, memory, "atomicAdd(d, 1.0);", "Float64 AtomicFloat64AddEXT SPV_EXT_shader_atomic_float_add");
    compute(Vulkan1_2, "shared uint64_t u;", "atomicOr(u, 1ul);", "Int64 Int64Atomics");
    let counter = "layout(binding = 0) uniform atomic_uint c;";
    compute(OpenGl4_5, counter, "atomicCounterIncrement(c); atomicCounterDecrement(c);", "AtomicStorage");
    compute(
        OpenGl4_5,
        counter,
        "atomicCounterAdd(c, 2u);",
        "AtomicStorage AtomicStorageOps SPV_KHR_shader_atomic_counter_ops",
    );
}

#[test]
fn device_scope_needs_its_capability_only_under_the_vulkan_model() {
    let body = "atomicAdd(i, 1, gl_ScopeDevice, 0, 0);";
    compute(Vulkan1_2, "buffer B { int i; };", body, "");
    let memory = "#pragma use_vulkan_memory_model\ncoherent buffer B { int i; };";
    compute(Vulkan1_2, memory, "i = atomicAdd(i, 1); memoryBarrier();", "VulkanMemoryModel");
    compute(Vulkan1_2, memory, body, "VulkanMemoryModel VulkanMemoryModelDeviceScope");
}

#[test]
fn only_a_varying_or_fourfold_gather_offset_is_extended() {
    let inputs = "uniform sampler2D s; ivec2 offset; vec4 o;";
    compute(Vulkan1_0, inputs, "o = textureGatherOffset(s, o.xy, ivec2(1));", "");
    compute(Vulkan1_0, inputs, "o = textureGatherOffset(s, o.xy, offset);", "ImageGatherExtended");
}

#[test]
fn what_the_target_lacks_is_an_error_at_its_line() {
    let either = Options { either_dialect: true, ..options(Vulkan1_0) };
    let cases = [
        ("uint u; void main() {\nu = subgroupAdd(u); }", "a subgroup operation or variable needs SPIR-V 1.3"),
        ("uint u; void main() {\nu = gl_SubgroupSize; }", "a subgroup operation or variable needs SPIR-V 1.3"),
        ("#pragma use_vulkan_memory_model\nvoid main() {}", "the Vulkan memory model needs SPIR-V 1.3"),
        ("\nuniform sampler2DRect s;\nvoid main() {}", "Vulkan has no `sampler2DRect`"),
        ("\nuniform float gain;\nvoid main() {}", "Vulkan has no `float` uniform outside a block"),
    ];
    for (text, message) in cases {
        let errors = Spirv::try_compile("a.comp", &with_extensions(text), &either).err().expect(message);
        let error = errors.iter().find(|it| it.is_error()).unwrap();
        assert!(error.message.starts_with(message) && error.help.is_some(), "{errors}");
        assert_eq!((error.code, errors.location(error.span).line), (Code::Target, 2), "{errors}");
    }
}
