//! From OpenCL's range of work-items to GLSL's grid of whole groups.
//!
//! A range may start anywhere and end inside a group. Such a launch gets a variant of the shader that is told where.

use opencl_sys::*;
use texelc::ir::{Builder, BuiltIn, Global, Length, Math, Module, Op, Replacements, Scalar, Space, Span, Type, Value};
use texelc::ir::{Values, rewrite};
use texelc::reflect::Reflection;

use super::signature::Signature;
use crate::error::{Result, ensure};

/// The sizes that the application gave, padded to three dimensions.
pub struct Request {
    pub offset: [usize; 3],
    pub global: [usize; 3],
    pub local: Option<[usize; 3]>,
}

/// A request that suits its shader.
pub struct Range {
    pub groups: [u32; 3],
    /// The bytes of the uniform that [`confine`] adds, if the launch needs it.
    pub window: Option<Vec<u8>>,
}

/// The elements of that uniform, each a `uvec3`.
#[derive(Clone, Copy)]
enum Window {
    FirstInvocation,
    FirstGroup,
    Size,
}

impl Range {
    pub fn new(request: &Request, signature: &Signature) -> Result<Range> {
        let (&Request { offset, global, local }, group) = (request, signature.group_size());
        let is_whole = |sizes: [usize; 3]| (0..3).all(|axis| sizes[axis].is_multiple_of(group[axis]));
        if let Some(local) = local {
            ensure!(local == group, CL_INVALID_WORK_GROUP_SIZE, "the shader's local size is {group:?}");
            ensure!(is_whole(global), CL_INVALID_WORK_GROUP_SIZE, "the global size is no multiple of the local size");
        }
        let can_start = is_whole(offset) || !signature.sees_groups;
        ensure!(can_start, CL_INVALID_GLOBAL_OFFSET, "the shader works in groups, and the offset lies inside one");

        let groups: [usize; 3] = std::array::from_fn(|axis| global[axis].div_ceil(group[axis]));
        for axis in 0..3 {
            let size = groups[axis].checked_mul(group[axis]).and_then(|size| u32::try_from(size).ok());
            ensure!(size.is_some(), CL_INVALID_GLOBAL_WORK_SIZE, "GLSL counts invocations in 32 bits");
            let room = size.map_or(0, |size| u32::MAX - size);
            ensure!(offset[axis] <= room as usize, CL_INVALID_GLOBAL_OFFSET, "GLSL counts invocations in 32 bits");
        }
        let is_plain = offset == [0; 3] && (is_whole(global) || signature.sees_groups);
        let window = (!is_plain).then(|| {
            let first_group = std::array::from_fn(|axis| offset[axis] / group[axis]);
            let words = [offset, first_group, global].into_iter().flat_map(|[x, y, z]| [x, y, z, 0]);
            words.flat_map(|word| (word as u32).to_ne_bytes()).collect()
        });
        Ok(Range { groups: groups.map(|count| count as u32), window })
    }
}

/// Whether the shader could tell that part of its group is missing: a tile in shared memory would have holes.
pub fn sees_groups(module: &Module, reflection: &Reflection) -> bool {
    let mut sees = reflection.workgroup.is_some_and(|group| group.shared_bytes > 0);
    module.walk_all(|instruction| {
        sees |= matches!(module[instruction].op, Op::Barrier { .. } | Op::Subgroup(_))
            || loaded_builtin(module, instruction).is_some_and(|builtin| builtin != BuiltIn::GlobalInvocationId);
    });
    sees
}

fn loaded_builtin(module: &Module, instruction: Value) -> Option<BuiltIn> {
    let Op::Load(_) = module[instruction].op else { return None };
    module[module.root_global(module.operands(instruction)[0])?].interface.builtin
}

/// Moves the shader's ids by a new uniform, which it returns. Unless the shader sees groups, the invocations past the
/// range's end do nothing.
pub fn confine(module: &mut Module, sees_groups: bool) -> Global {
    let triple = Type::vector(Scalar::U32, 3);
    let ty = module.types.array(triple, Length::Fixed(3));
    let window = module.add_global("window".into(), ty, Space::Handle, Span::NONE);

    let mut replacements = Replacements::default();
    for function in module.reachable_functions() {
        rewrite(module, module[function].body, &mut replacements, &mut |builder, instruction| {
            let first = match loaded_builtin(builder.module, instruction)? {
                BuiltIn::GlobalInvocationId => Window::FirstInvocation,
                BuiltIn::WorkgroupId => Window::FirstGroup,
                _ => return None,
            };
            let pointer = builder.module.operands(instruction)[0];
            let component: Values = builder.module.root(pointer).1.into();
            let terms = [builder.load(pointer), read(builder, window, first, &component)];
            Some(builder.math(Math::Add, &terms))
        });
    }

    if !sees_groups {
        let id = module.add_global("invocation".into(), triple, Space::Input, Span::NONE);
        module[id].interface.builtin = Some(BuiltIn::GlobalInvocationId);
        let (id, body) = (module[id].pointer, module[module.entry].body);
        let rest = std::mem::take(&mut module[body].body);
        let mut builder = Builder::new(module, body);
        let operands = [builder.load(id), read(&mut builder, window, Window::Size, &[])];
        let past = builder.math(Math::GreaterEqual, &operands);
        let is_outside = builder.math(Math::Any, &[past]);
        builder.if_then(is_outside, |builder| _ = builder.effect(Op::Return, &[]));
        module[body].body.extend(rest);
    }
    window
}

fn read(builder: &mut Builder, window: Global, element: Window, component: &[Value]) -> Value {
    let indices = [&[builder.constant(Type::U32, element as u32)], component].concat();
    let pointer = builder.access(builder.module[window].pointer, &indices, false);
    builder.load(pointer)
}
