//! glslc and glslangValidator have long flags with one dash. Clap wants two, so they are respelled on the way in.

use std::ffi::OsString;

use texelc::Stage;

const ONE_DASH_FLAGS: &[&str] = &[
    "-fauto-bind-uniforms",
    "-fauto-map-locations",
    "-fentry-point",
    "-fpreserve-bindings",
    "-fshader-stage",
    "-mfmt",
    "-std",
    "-Werror",
    "-MD",
    "-MF",
    "-MT",
    "-O0",
];

/// Other spellings of a flag.
const SYNONYMS: &[(&str, &str)] = &[("-MM", "-M"), ("-Os", "-O"), ("-Od", "-O0"), ("-V100", "-V"), ("-G100", "-G")];

/// Flags whose value may follow at once, as in `-Iinclude`, or as the next argument.
const JOINED_FLAGS: &[&str] = &["-D", "-I", "-o", "-x", "-MF", "-MT"];

/// Subcommands whose flags are all of clap's kind.
const PLAIN_COMMANDS: &[&str] = &["run", "devices", "explain", "completions", "help"];

pub fn normalise(mut arguments: Vec<OsString>) -> Result<Vec<OsString>, String> {
    if arguments.get(1).is_some_and(|first| PLAIN_COMMANDS.iter().any(|command| first == command)) {
        return Ok(arguments);
    }
    respell_validator_stage(&mut arguments);
    let mut is_value = false;
    for argument in arguments.iter_mut().skip(1).take_while(|argument| *argument != "--") {
        let Some(flag) = argument.to_str().filter(|_| !std::mem::take(&mut is_value)) else { continue };
        is_value = JOINED_FLAGS.contains(&flag);
        if flag.len() > 2 && flag.starts_with('-') && !flag.starts_with("--") {
            *argument = respell(flag)?.into();
        }
    }
    Ok(arguments)
}

fn respell(flag: &str) -> Result<String, String> {
    let flag = SYNONYMS.iter().find(|(synonym, _)| *synonym == flag).map_or(flag, |(_, meaning)| meaning);
    if ONE_DASH_FLAGS.contains(&flag.split('=').next().unwrap_or(flag)) {
        return Ok(format!("-{flag}"));
    }
    match JOINED_FLAGS.iter().find_map(|&name| Some((name, flag.strip_prefix(name)?))) {
        Some((name, value)) if name.len() > 2 => Ok(format!("-{name}={value}")),
        None if flag.len() > 2 => Err(format!("unknown flag `{flag}`: `texelc --help` lists the flags")),
        _ => Ok(flag.into()),
    }
}

/// Beside `-V` or `-G`, `-S comp` names a stage, and holds for the files before it too.
fn respell_validator_stage(arguments: &mut [OsString]) {
    let is_stage = |name: &OsString| name.to_str().and_then(Stage::from_name).is_some();
    if arguments.iter().any(|argument| ["-V", "-G", "-V100", "-G100"].iter().any(|flag| argument == flag))
        && let Some(index) = arguments.windows(2).position(|pair| pair[0] == "-S" && is_stage(&pair[1]))
    {
        let first_flag = if arguments[1] == "check" { 2 } else { 1 };
        arguments[index] = "--fshader-stage".into();
        arguments[first_flag.min(index)..index + 2].rotate_right(2);
    }
}

/// Puts the one-dash spellings back in clap's help and errors.
pub fn restore(text: String) -> String {
    // In a list of flags, a space takes the dash's place so that the columns stay aligned.
    ONE_DASH_FLAGS.iter().fold(text, |text, flag| {
        text.replace(&format!("  -{flag}"), &format!("   {flag}")).replace(&format!("-{flag}"), flag)
    })
}
