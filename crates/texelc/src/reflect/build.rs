//! Reads the declarations of a module.

use texelc_ir::layout::{self, Layout, Packing};
use texelc_ir::{self as ir, Coherence, GlobalData, Interface, Length, Module, Op, Space, TypeKind, Types, Value};

use super::usage::Survey;
use super::{
    ArrayLength, Global, Member, Number, Qualifiers, Reflection, Resource, ResourceKind, SpecConstant, StageVariable,
    Struct, Type, Workgroup,
};

/// The layout reported for what has none of its own.
const NATURAL: Layout = Layout { packing: Packing::Std430, row_major: false };

impl Reflection {
    /// Describes a module that has been specialised, and whose images have not been lowered.
    pub fn new(module: &Module) -> Reflection {
        let survey = Survey::new(module);
        let mut resources: Vec<_> = module.globals.keys().filter_map(|key| resource(module, key, &survey)).collect();
        resources.sort_by_key(|resource| (resource.binding.is_none(), resource.binding));
        Reflection {
            stage: module.stage,
            workgroup: module.modes.workgroup_size.map(|size| workgroup(module, size, &survey)),
            resources,
            spec_constants: module.spec_constants.iter().map(|constant| spec_constant(module, constant)).collect(),
            inputs: stage_variables(module, Space::Input, &survey),
            outputs: stage_variables(module, Space::Output, &survey),
            features: survey.features,
            kernel: None,
            entry_point: None,
            buffer_sizes: None,
        }
    }
}

/// The value of a scalar constant, or the default of a specialization constant.
fn default_of(module: &Module, value: Value) -> Number {
    module.number(module.default_of(value)).expect("a scalar constant")
}

fn spec_constant(module: &Module, constant: &ir::SpecConstant) -> SpecConstant {
    SpecConstant {
        id: constant.id,
        name: constant.name.to_string(),
        scalar: module[constant.value].ty.shape().scalar,
        default: default_of(module, constant.value),
    }
}

fn workgroup(module: &Module, size: [Value; 3], survey: &Survey) -> Workgroup {
    let id_of = |value: Value| {
        let mut settable = module.spec_constants.iter().filter(|_| module[value].op == Op::SpecConstant);
        settable.find(|constant| constant.value == value).map(|constant| constant.id)
    };
    let shared = module.globals.iter().filter(|&(key, data)| data.space == Space::Workgroup && survey.usage(key).used);
    let shared_bytes = shared.fold(0, |end, (_, data)| {
        let footprint = layout::footprint(&module.types, data.ty, NATURAL);
        layout::align_up(end, footprint.alignment).saturating_add(footprint.size)
    });
    Workgroup {
        size: size.map(|value| default_of(module, value).as_i64() as u32),
        size_ids: size.map(id_of),
        shared_bytes,
    }
}

fn resource(module: &Module, global: Global, survey: &Survey) -> Option<Resource> {
    let (types, data) = (&module.types, &module[global]);
    let kind = resource_kind(types, data)?;
    let is_descriptor = !matches!(kind, ResourceKind::Uniform { .. });
    Some(Resource {
        name: data.name.to_string(),
        binding: data.binding,
        array: types.as_array(data.ty).filter(|_| is_descriptor).map(|(_, length)| array_length(length)),
        kind,
        qualifiers: qualifiers(types, data),
        usage: survey.usage(global),
        added: None,
        depth: false,
        slot: None,
        global,
    })
}

fn resource_kind(types: &Types, data: &GlobalData) -> Option<ResourceKind> {
    let element = types.innermost(data.ty);
    let block = |handle| structure(types, element, handle, NATURAL);
    Some(match (data.space, types.kind(element)) {
        (_, TypeKind::Image(image)) => ResourceKind::Image { image, input_attachment: data.input_attachment },
        (_, TypeKind::Sampler { shadow }) => ResourceKind::Sampler { shadow },
        (_, TypeKind::AtomicCounter) => ResourceKind::AtomicCounter { offset: data.counter_offset.unwrap_or(0) },
        (Space::Uniform, TypeKind::Struct(handle)) => ResourceKind::UniformBuffer { block: block(handle) },
        (Space::Storage, TypeKind::Struct(handle)) => ResourceKind::StorageBuffer { block: block(handle) },
        (Space::PushConstant, TypeKind::Struct(handle)) => ResourceKind::PushConstants { block: block(handle) },
        (Space::Handle, _) => {
            let ty = if types.is_opaque(element) {
                Type::Opaque { name: types.display(data.ty).to_string() }
            } else {
                laid_out(types, data.ty, NATURAL)
            };
            ResourceKind::Uniform { location: data.interface.location, ty }
        }
        _ => return None,
    })
}

fn qualifiers(types: &Types, data: &GlobalData) -> Qualifiers {
    let members = types.as_struct(types.innermost(data.ty)).map_or(&[][..], |block| &block.members);
    let has = |test: fn(ir::Qualifiers) -> bool| {
        test(data.qualifiers) || !members.is_empty() && members.iter().all(|member| test(member.qualifiers))
    };
    Qualifiers {
        readonly: has(|qualifiers| qualifiers.readonly),
        writeonly: has(|qualifiers| qualifiers.writeonly),
        coherent: has(|qualifiers| matches!(qualifiers.memory.coherence, Coherence::Coherent(_))),
        volatile: has(|qualifiers| qualifiers.memory.volatile),
        restrict: has(|qualifiers| qualifiers.restrict),
    }
}

fn array_length(length: Length) -> ArrayLength {
    length.count().map_or(ArrayLength::Runtime, ArrayLength::Fixed)
}

fn structure(types: &Types, ty: ir::Type, handle: ir::Struct, layout: Layout) -> Struct {
    let data = &types[handle];
    let layout = data.block.and_then(|block| block.layout).unwrap_or(layout);
    let members = data.members.iter().zip(layout::members(types, handle, layout)).map(|(member, placement)| Member {
        name: member.name.to_string(),
        offset: placement.offset,
        size: placement.footprint.size,
        ty: laid_out(types, member.ty, placement.layout),
    });
    let members: Vec<Member> = members.collect();
    // A block needs no padding after its last member, since nothing follows it.
    let size = match data.block {
        Some(_) => members.iter().map(|member| member.offset.saturating_add(member.size)).max().unwrap_or(0),
        None => layout::footprint(types, ty, layout).size,
    };
    Struct { name: data.name.to_string(), size, members }
}

fn laid_out(types: &Types, ty: ir::Type, layout: Layout) -> Type {
    match types.kind(ty) {
        TypeKind::Numeric(shape) if shape.is_scalar() => Type::Scalar { scalar: shape.scalar },
        TypeKind::Numeric(shape) if shape.is_vector() => Type::Vector { scalar: shape.scalar, size: shape.rows },
        TypeKind::Numeric(shape @ ir::Numeric { scalar, columns, rows }) => {
            let strides = layout::matrix_strides(shape, layout);
            Type::Matrix { scalar, columns, rows, column_stride: strides.column, row_stride: strides.row }
        }
        TypeKind::Array { element, length } => Type::Array {
            length: array_length(length),
            stride: layout::array_stride(types, element, layout),
            element: Box::new(laid_out(types, element, layout)),
        },
        TypeKind::Struct(handle) => Type::Struct(structure(types, ty, handle, layout)),
        TypeKind::Reference(handle) => Type::Reference { block: types[handle].name.to_string() },
        kind => unreachable!("{kind:?} cannot be in a block"),
    }
}

fn stage_variables(module: &Module, space: Space, survey: &Survey) -> Vec<StageVariable> {
    let types = &module.types;
    let mut variables = Vec::new();
    for (global, data) in module.globals.iter().filter(|(_, data)| data.space == space) {
        let variable = |name: String, ty: ir::Type, interface: Interface| StageVariable {
            name,
            ty: types.display(ty).to_string(),
            builtin: interface.builtin.map(|builtin| format!("{builtin:?}")),
            location: interface.location,
            component: interface.component,
            index: interface.index,
            used: survey.usage(global).used,
        };
        match types.as_struct(data.ty) {
            Some(block) if block.block.is_some() && data.interface.location.is_none() => {
                let name = |member: &ir::Member| format!("{}.{}", block.name, member.name);
                variables
                    .extend(block.members.iter().map(|member| variable(name(member), member.ty, member.interface)));
            }
            Some(block) if data.name.is_empty() => {
                variables.push(variable(block.name.to_string(), data.ty, data.interface));
            }
            _ => variables.push(variable(data.name.to_string(), data.ty, data.interface)),
        }
    }
    variables
}
