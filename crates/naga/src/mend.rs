//! Corrects what naga's reader makes of our SPIR-V, and turns the marks that the passes left into what they stand for.

use naga::{
    Arena, ArraySize, AtomicFunction, BinaryOperator, Binding, Block, Expression, Function, GlobalVariable, Handle,
    ImageClass, ImageQuery, Literal, Module, Sampling, ShaderStage, Span, Statement, StorageAccess, Type, TypeInner,
};
use texelc_ir::{self as ir, AtomicOp, Space};
use texelc_passes::adapt::{IMAGE_ATOMICS, VOTE};

/// A larger constant is written once, under a name.
const MAX_UNNAMED_BYTES: u32 = 256;

/// `module` is what the reader has made of `shader`.
pub fn mend(module: &mut Module, shader: &ir::Module, group_size_ids: [Option<u32>; 3]) {
    let mut functions = module.functions.take();
    for (_, function) in functions.iter_mut() {
        mend_expressions(function, module);
        let result = function.result.as_ref().map(|result| result.ty);
        mend_statements(&mut function.body, &mut function.expressions, result);
        if let Some(image) = make_image_atomic(function) {
            allow_atomics(module, image);
        }
        make_uniform_load(function);
    }
    module.functions = functions;
    pass_inputs(module);
    restore_sampling(module, shader);
    override_group_size(module, group_size_ids);
    name_tables(module);
}

/// naga writes a constant without a name out at each of its uses.
fn name_tables(module: &mut Module) {
    for (_, constant) in module.constants.iter_mut() {
        let bytes = match module.types[constant.ty].inner {
            TypeInner::Array { size: ArraySize::Constant(length), stride, .. } => length.get().saturating_mul(stride),
            TypeInner::Struct { span, .. } => span,
            _ => 0,
        };
        if bytes > MAX_UNNAMED_BYTES && matches!(module.global_expressions[constant.init], Expression::Compose { .. }) {
            constant.name = Some("table".into());
        }
    }
}

fn mend_expressions(function: &mut Function, module: &Module) {
    for position in function.expressions.range_from(0) {
        let all = &function.expressions;
        let mended = match all[position] {
            // For the reader's sake: `v.x` in place of `v[0i]`.
            Expression::Access { base, index } => {
                constant_index(&all[index], module).map(|index| Expression::AccessIndex { base, index })
            }
            Expression::ImageQuery { image, query: ImageQuery::NumSamples } if is_arrayed(&all[image], module) => {
                Some(Expression::ImageQuery { image, query: ImageQuery::NumLayers })
            }
            Expression::Select { condition, accept, reject } => match all[condition] {
                Expression::Splat { value, .. } => Some(Expression::Select { condition: value, accept, reject }),
                _ => None,
            },
            Expression::Binary { op: BinaryOperator::Equal, left, .. } => match all[left] {
                Expression::AccessIndex { base, .. } if matches!(all[base], Expression::AtomicResult { .. }) => {
                    Some(Expression::AccessIndex { base, index: 1 })
                }
                _ => None,
            },
            _ => None,
        };
        // naga writes a part out at each of its uses, and with it the whole that it is part of, unless that has a name.
        if let Expression::AccessIndex { base, .. } | Expression::Access { base, .. } = all[position]
            && is_computed(&all[base])
        {
            function.named_expressions.entry(base).or_insert_with(|| "whole".into());
        }
        if let Some(mended) = mended {
            function.expressions[position] = mended;
        }
    }
}

fn constant_index(index: &Expression, module: &Module) -> Option<u32> {
    let &Expression::Constant(constant) = index else { return None };
    match module.global_expressions[module.constants[constant].init] {
        Expression::Literal(Literal::U32(index)) => Some(index),
        Expression::Literal(Literal::I32(index)) => index.try_into().ok(),
        _ => None,
    }
}

fn is_arrayed(image: &Expression, module: &Module) -> bool {
    let &Expression::GlobalVariable(global) = image else { return false };
    matches!(module.types[module.global_variables[global].ty].inner, TypeInner::Image { arrayed: true, .. })
}

fn is_computed(expression: &Expression) -> bool {
    use Expression::*;
    matches!(
        expression,
        Compose { .. }
            | Splat { .. }
            | Swizzle { .. }
            | Unary { .. }
            | Binary { .. }
            | Select { .. }
            | Math { .. }
            | As { .. }
            | Bitcast { .. }
    )
}

fn mend_statements(block: &mut Block, expressions: &mut Arena<Expression>, result: Option<Handle<Type>>) {
    for statement in block.iter_mut() {
        match statement {
            Statement::If { accept, reject, .. } => {
                mend_statements(accept, expressions, result);
                mend_statements(reject, expressions, result);
            }
            Statement::Loop { body, continuing, .. } => {
                if let Some(Statement::Continue) = body.last() {
                    body.cull(body.len() - 1..);
                }
                mend_statements(body, expressions, result);
                mend_statements(continuing, expressions, result);
            }
            Statement::Switch { cases, .. } => {
                for case in cases {
                    // The reader takes a case for falling through whenever its last statement is no exit itself.
                    case.fall_through &= case.body.is_empty();
                    mend_statements(&mut case.body, expressions, result);
                }
            }
            // WGSL has no ballot without a condition.
            Statement::SubgroupBallot { predicate: predicate @ None, .. } => {
                *predicate = Some(expressions.append(Expression::Literal(Literal::Bool(true)), Span::UNDEFINED));
            }
            _ => {}
        }
    }
    // In all three languages the invocation goes on after a `discard`, as a helper.
    if let Some(Statement::Kill) = block.last() {
        let value = result.map(|ty| expressions.append(Expression::ZeroValue(ty), Span::UNDEFINED));
        block.push(Statement::Return { value }, Span::UNDEFINED);
    }
}

/// If `function` stands for an image atomic, makes it do that, and gives the image.
fn make_image_atomic(function: &mut Function) -> Option<Handle<GlobalVariable>> {
    let &(name, op) = IMAGE_ATOMICS.iter().find(|(name, _)| function.name.as_deref() == Some(name))?;
    function.name = Some(name.trim_start_matches("gl_").into());
    let fun = match op {
        AtomicOp::Min => AtomicFunction::Min,
        AtomicOp::Max => AtomicFunction::Max,
        AtomicOp::And => AtomicFunction::And,
        AtomicOp::Or => AtomicFunction::InclusiveOr,
        AtomicOp::Xor => AtomicFunction::ExclusiveOr,
        _ => AtomicFunction::Add,
    };
    let value = function.expressions.append(Expression::FunctionArgument(1), Span::UNDEFINED);
    function.body.iter_mut().find_map(|statement| {
        let Statement::ImageStore { image, coordinate, array_index, .. } = *statement else { return None };
        *statement = Statement::ImageAtomic { image, coordinate, array_index, fun, value };
        if let Expression::GlobalVariable(global) = function.expressions[image] { Some(global) } else { None }
    })
}

fn allow_atomics(module: &mut Module, image: Handle<GlobalVariable>) {
    let mut ty = module.types[module.global_variables[image].ty].clone();
    if let TypeInner::Image { class: ImageClass::Storage { access, .. }, .. } = &mut ty.inner {
        *access = StorageAccess::all();
    }
    module.global_variables[image].ty = module.types.insert(ty, Span::UNDEFINED);
}

/// If `function` is the group's vote, makes it load the outcome in the one way that WGSL takes for uniform.
fn make_uniform_load(function: &mut Function) -> Option<()> {
    function.name.as_deref().filter(|&name| name == VOTE)?;
    function.name = Some(VOTE.trim_start_matches("gl_").into());
    let &Statement::Return { value: Some(loaded) } = function.body.last()? else { return None };
    let Expression::Load { pointer } = function.expressions[loaded] else { return None };
    let ty = function.result.as_ref()?.ty;
    let result = function.expressions.append(Expression::WorkGroupUniformLoadResult { ty }, Span::UNDEFINED);
    *function.body.last_mut()? = Statement::WorkGroupUniformLoad { pointer, result };
    function.body.push(Statement::Return { value: Some(result) }, Span::UNDEFINED);
    Some(())
}

/// Gives `main` the inputs that its parameters are named after.
fn pass_inputs(module: &mut Module) {
    let entry = &mut module.entry_points[0].function;
    for statement in entry.body.iter_mut() {
        let Statement::Call { function, arguments, .. } = statement else { continue };
        for param in &module.functions[*function].arguments {
            let input = entry.arguments.iter().position(|input| input.name == param.name);
            let input = input.map(|index| Expression::FunctionArgument(index as u32));
            arguments.extend(input.map(|input| entry.expressions.append(input, Span::UNDEFINED)));
        }
    }
}

/// The reader forgets `centroid` and `sample`, unless `noperspective` stands with them.
fn restore_sampling(module: &mut Module, shader: &ir::Module) {
    let restore = |binding: &mut Option<Binding>, space: Space| {
        let Some(Binding::Location { location, sampling, .. }) = binding else { return };
        let is_there = |data: &&ir::GlobalData| data.space == space && data.interface.location == Some(*location);
        match shader.globals.values().find(is_there).map(|data| data.interface.sampling) {
            Some(ir::Sampling::Centroid) => *sampling = Some(Sampling::Centroid),
            Some(ir::Sampling::Sample) => *sampling = Some(Sampling::Sample),
            Some(ir::Sampling::Center) | None => {}
        }
    };
    let entry = &mut module.entry_points[0];
    match (entry.stage, &mut entry.function.result) {
        (ShaderStage::Fragment, _) => {
            entry.function.arguments.iter_mut().for_each(|input| restore(&mut input.binding, Space::Input));
        }
        (ShaderStage::Vertex, Some(outputs)) => {
            let mut ty = module.types[outputs.ty].clone();
            if let TypeInner::Struct { members, .. } = &mut ty.inner {
                members.iter_mut().for_each(|output| restore(&mut output.binding, Space::Output));
            }
            if ty != module.types[outputs.ty] {
                module.types.replace(outputs.ty, ty);
            }
        }
        _ => {}
    }
}

/// The reader takes only the default of `local_size_x_id`.
fn override_group_size(module: &mut Module, ids: [Option<u32>; 3]) {
    let mut expression = |id: u32| {
        let (handle, _) = module.overrides.iter().find(|(_, it)| it.id.map(u32::from) == Some(id))?;
        Some(module.global_expressions.append(Expression::Override(handle), Span::UNDEFINED))
    };
    let sizes = ids.map(|id| expression(id?));
    module.entry_points[0].workgroup_size_overrides = sizes.iter().any(Option::is_some).then_some(sizes);
}
