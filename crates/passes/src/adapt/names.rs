//! Renames what would clash with a name that naga does not know to be taken.
//!
//! naga keeps clear of each language's keywords and functions, but not of all that its own writers add.

use texelc_ir::{Module, Name};

const RENAMED_PREFIX: &str = "user_";

const TAKEN_PREFIXES: &[&str] = &[
    // naga's helpers and temporaries. C++, and so MSL, reserves many more names with an underscore first.
    "_",
    "Construct",
    "GetMat",
    "Naga",
    "SetMat",
    "ZeroValue",
    "naga",
    "ret_Construct",
    "ret_ZeroValue",
    // WGSL
    "textureAtomic",
    // MSL
    "METAL_",
    // HLSL
    "CANDIDATE_",
    "COMMITTED_",
    "HIT_KIND_",
    "RAYTRACING_PIPELINE_FLAG_",
    "RAY_FLAG",
    "SAMPLER_FEEDBACK_",
    "STATE_OBJECT_FLAG_",
    "SubpassInput",
];

const TAKEN: &[&str] = &[
    // MSL
    "NULL",
    "intptr_t",
    "offsetof",
    "simd",
    "typeof",
    "uintptr_t",
    "ulong",
    // HLSL
    "BuiltInTriangleIntersectionAttributes",
    "GlobalRootSignature",
    "LocalRootSignature",
    "ProceduralPrimitiveHitGroup",
    "RaytracingPipelineConfig",
    "RaytracingShaderConfig",
    "ResourceDescriptorHeap",
    "SamplerDescriptorHeap",
    "StateObjectConfig",
    "SubobjectToExportsAssociation",
    "TriangleHitGroup",
    "ext_result_id",
    "ext_type",
    "std",
    "vk",
];

pub fn avoid_clashes(module: &mut Module) {
    module.names.values_mut().for_each(avoid_clash);
    module.functions.values_mut().for_each(|function| avoid_clash(&mut function.name));
    module.globals.values_mut().for_each(|global| avoid_clash(&mut global.name));
    module.spec_constants.iter_mut().for_each(|constant| avoid_clash(&mut constant.name));
    for data in module.types.structs.values_mut() {
        // In HLSL, a constructor has a variable `ret`, and that of an array is called `Constructarray…`.
        if stem(&data.name) == "ret" || data.name.starts_with("array") {
            rename(&mut data.name);
        }
        avoid_clash(&mut data.name);
        data.members.iter_mut().for_each(|member| avoid_clash(&mut member.name));
    }
}

fn avoid_clash(name: &mut Name) {
    if TAKEN.contains(&stem(name)) || TAKEN_PREFIXES.iter().any(|prefix| name.starts_with(prefix)) {
        rename(name);
    }
}

/// naga drops the underscores at the end of a name.
fn stem(name: &str) -> &str {
    name.trim_end_matches('_')
}

fn rename(name: &mut Name) {
    *name = format!("{RENAMED_PREFIX}{name}").into();
}
