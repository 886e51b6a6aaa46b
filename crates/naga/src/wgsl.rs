//! Writes WGSL, with the two things that naga's writer leaves out.

use naga::back::wgsl::{WriterFlags, write_string};
use naga::{Expression, ShaderStage};

use crate::{Text, Validated};

/// GLSL samples under any condition, and to WGSL every input is one that may differ between neighbours.
const ALLOW_DERIVATIVES: &str = "diagnostic(off, derivative_uniformity);\n\n";

pub fn write(Validated { module, info }: &Validated) -> Option<Text> {
    let mut source = write_string(module, info, WriterFlags::empty()).ok()?;
    let entry = &module.entry_points[0];
    if entry.stage == ShaderStage::Fragment {
        source.insert_str(0, ALLOW_DERIVATIVES);
    }
    if let Some(overrides) = entry.workgroup_size_overrides {
        let size = |axis: usize| match overrides[axis].map(|size| &module.global_expressions[size]) {
            Some(&Expression::Override(handle)) => {
                let name = name_after(&source, &format!("@id({}) override ", module.overrides[handle].id?))?;
                Some(name.to_owned())
            }
            _ => Some(entry.workgroup_size[axis].to_string()),
        };
        let attribute = |sizes: [String; 3]| format!("@workgroup_size({})", sizes.join(", "));
        let (fixed, settable) = (entry.workgroup_size.map(|size| size.to_string()), [size(0)?, size(1)?, size(2)?]);
        source = source.replace(&attribute(fixed), &attribute(settable));
    }
    // The entry point is the last function.
    let entry_point = name_after(&source[source.rfind("\nfn ")?..], "fn ")?.to_owned();
    Some(Text { source, entry_point, buffer_sizes: None })
}

fn name_after<'s>(source: &'s str, prefix: &str) -> Option<&'s str> {
    source.split_once(prefix)?.1.split([':', '(']).next()
}
