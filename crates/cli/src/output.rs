//! The forms of the output, and writing it whole or not at all.

use std::fs::File;
use std::io::{self, Write};
use std::path::Path;

use texelc_runtime::files::StagedFile;

/// The name of standard input and of standard output.
pub const STANDARD_STREAM: &str = "-";

/// How the words of a SPIR-V module are written.
pub enum Words {
    Binary,
    Numbers,
    Initialiser,
    /// A C header that defines an array of this name.
    Header(String),
}

impl Words {
    /// The bytes of the output file.
    pub fn format(&self, words: &[u32]) -> Vec<u8> {
        let line = |words: &[u32]| words.iter().map(|word| format!("{word:#010x}")).collect::<Vec<_>>().join(",");
        let numbers = |per_line, line_break| words.chunks(per_line).map(line).collect::<Vec<_>>().join(line_break);
        match self {
            Words::Binary => texelc::spirv_bytes(words),
            Words::Numbers => format!("{}\n", numbers(4, ",\n")).into(),
            Words::Initialiser => format!("{{{}}}\n", numbers(4, ",\n")).into(),
            Words::Header(name) => {
                format!("#pragma once\nconst uint32_t {name}[] = {{\n\t{}\n}};\n", numbers(8, ",\n\t")).into()
            }
        }
    }
}

/// A rule that Make and Ninja read. `target` is taken as it is.
pub fn make_rule<'a>(target: &str, files: impl Iterator<Item = &'a str>) -> Result<String, String> {
    let prerequisites = files.map(|file| Ok(format!(" {}", escape_for_make(file)?)));
    Ok(format!("{target}:{}\n", prerequisites.collect::<Result<String, String>>()?))
}

/// `path` as one word of a rule, unless it holds what no escape makes safe.
pub fn escape_for_make(path: &str) -> Result<String, String> {
    // Make would run what follows `;` or `!=` as a command, and a last backslash would join the next name on.
    if path.contains(char::is_control) || path.contains(';') || path.contains("!=") || path.ends_with('\\') {
        return Err(format!("a Make rule cannot name {path:?}: Make would take part of it for its own syntax"));
    }
    let mut escaped = String::new();
    for character in path.chars() {
        match character {
            '$' => escaped.push('$'),
            // On Windows it follows a drive's letter, where Make expects it.
            ':' if cfg!(windows) => {}
            ' ' | '#' | ':' => {
                let backslashes = escaped.len() - escaped.trim_end_matches('\\').len();
                escaped += &r"\".repeat(backslashes + 1);
            }
            _ => {}
        }
        escaped.push(character);
    }
    Ok(escaped)
}

/// Whether this is a device, a pipe or the like, which can be written to but not replaced.
pub fn is_special(path: &Path) -> bool {
    path.metadata().is_ok_and(|metadata| !metadata.is_file())
}

/// A reader that has gone, as `head` does, is no fault.
pub fn write_stdout(bytes: &[u8]) -> Result<(), String> {
    let mut stdout = io::stdout().lock();
    match stdout.write_all(bytes).and_then(|()| stdout.flush()) {
        Err(error) if error.kind() != io::ErrorKind::BrokenPipe => {
            Err(format!("cannot write to standard output: {error}"))
        }
        _ => Ok(()),
    }
}

/// Writes the files in order. A failure leaves all older ones as they were, and a reader never sees a part of one.
pub fn write_files(files: &[(&Path, &[u8])]) -> Result<(), String> {
    let complain = |path: &Path, error: io::Error| format!("cannot write `{}`: {error}", path.display());
    let mut staged = Vec::new();
    for &(path, bytes) in files {
        staged.extend(stage(path, bytes).map_err(|error| complain(path, error))?.map(|file| (path, file)));
    }
    staged.into_iter().try_for_each(|(path, file)| file.commit().map_err(|error| complain(path, error)))
}

/// What cannot be replaced is written at once: a device, a link to nothing, or a link such as `/dev/stdout`.
fn stage(path: &Path, bytes: &[u8]) -> io::Result<Option<StagedFile>> {
    let leads_to_stream = || path.starts_with("/dev") || path.starts_with("/proc");
    if is_special(path) || path.is_symlink() && (leads_to_stream() || !path.exists()) {
        // Behind such a link may lie a log that others write to, which must not be truncated.
        return File::options().create(true).append(true).open(path)?.write_all(bytes).map(|()| None);
    }
    let mut file = StagedFile::create(path)?;
    file.write(bytes).map(|()| Some(file))
}
