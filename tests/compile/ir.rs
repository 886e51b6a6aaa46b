//! The IR's text form, and its verifier.

use texelc::ir::{Builder, Case, ControlKind, Math, Module, Op, Stage, Type, Values, verify};
use texelc::{Options, Shader, Source};
use texelc_tests::assert_snapshot;

use crate::TOURS;

#[test]
fn text() {
    for (name, text) in TOURS {
        let shader = Shader::new(Source::new(name, text), &Options::default()).unwrap();
        assert_snapshot(&format!("ir_{}", name.replace('.', "_")), &shader.module.to_string());
    }
}

/// What the verifier says of a `main` that `build` writes, before its `return`.
fn verdict(build: impl FnOnce(&mut Builder)) -> String {
    let mut module = Module::new(Stage::Compute);
    let body = module[module.entry].body;
    let mut builder = Builder::new(&mut module, body);
    build(&mut builder);
    builder.effect(Op::Return, &[]);
    verify(&module).map_or_else(|error| error.to_string(), |()| "valid".into())
}

#[track_caller]
fn breaks(rule: &str, build: impl FnOnce(&mut Builder)) {
    let verdict = verdict(build);
    assert!(verdict.lines().next().unwrap().ends_with(rule), "{verdict}");
}

fn unknown(builder: &mut Builder, ty: Type) -> texelc::ir::Value {
    let local = builder.local(ty);
    builder.load(local)
}

#[test]
fn the_verifier_shows_the_instruction_at_fault() {
    assert_eq!(verdict(|builder| _ = unknown(builder, Type::F32)), "valid");
    let verdict = verdict(|builder| {
        let operands = [unknown(builder, Type::F32), builder.constant(Type::I32, 1)];
        builder.push(Op::math(Math::Add), Type::F32, &operands);
    });
    assert!(verdict.contains("    vvv\n    %2: float = add %1, 1\n"), "{verdict}");
}

#[test]
fn the_verifier_checks_scopes() {
    breaks("an operand is in scope and has a result", |builder| {
        let (condition, mut inner) = (unknown(builder, Type::BOOL), None);
        builder.if_then(condition, |builder| inner = Some(unknown(builder, Type::F32)));
        builder.math(Math::Neg, &[inner.unwrap()]);
    });
    breaks("a value is defined once", |builder| {
        let local = builder.local(Type::F32);
        builder.module[builder.block].body.push(local);
    });
    breaks("calls form no cycle", |builder| _ = builder.effect(Op::Call(builder.module.entry), &[]));
}

#[test]
fn the_verifier_checks_exits() {
    breaks("a block ends in an exit, and holds no other", |builder| _ = builder.effect(Op::Return, &[]));
    breaks("this exit may not stand here", |builder| {
        let condition = unknown(builder, Type::BOOL);
        builder.if_then(condition, |builder| _ = builder.effect(Op::Break, &[]));
    });
    breaks("values have the types of what they are passed to", |builder| {
        let (condition, number) = (unknown(builder, Type::BOOL), unknown(builder, Type::F32));
        builder.if_else(condition, |_| Values::from_slice(&[number]), |_| Values::from_slice(&[condition]));
    });
    breaks("no pointer is passed on", |builder| {
        let (condition, local) = (unknown(builder, Type::BOOL), builder.local(Type::F32));
        builder.if_else(condition, |_| Values::from_slice(&[local]), |_| Values::from_slice(&[local]));
    });
    breaks("a `switch` has one default", |builder| {
        let (selector, arm) = (unknown(builder, Type::I32), builder.module.add_block());
        builder.within(arm, |builder| builder.effect(Op::Break, &[]));
        builder.control(ControlKind::Switch(vec![Case { labels: vec![1], default: false }]), &[selector], &[arm]);
    });
}

#[test]
fn the_verifier_checks_types() {
    breaks("the type is the one that the operation gives", |builder| {
        let number = unknown(builder, Type::F32);
        builder.push(Op::math(Math::Less), Type::F32, &[number, number]);
    });
    breaks("the operands are those that the operation takes", |builder| {
        let (local, number) = (builder.local(Type::U32), builder.constant(Type::I32, 1));
        builder.store(local, number);
    });
}
