//! The forms of the output, and writing it whole or not at all.

use std::fs;
use std::io::{self, Write};
use std::path::Path;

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
    pub fn format(&self, words: &[u32]) -> Vec<u8> {
        let numbers = |per_line: usize, line_break: &str| {
            let mut text = String::new();
            for (index, word) in words.iter().enumerate() {
                text.push_str(if index == 0 {
                    ""
                } else if index % per_line == 0 {
                    line_break
                } else {
                    ","
                });
                text.push_str("0x");
                text.extend((0..8).rev().filter_map(|digit| char::from_digit(word >> (4 * digit) & 0xf, 16)));
            }
            text
        };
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
pub fn make_rule<'a>(target: &str, files: impl Iterator<Item = &'a str>) -> String {
    let prerequisites: String = files.map(|file| format!(" {}", escape_for_make(file))).collect();
    format!("{target}:{prerequisites}\n")
}

pub fn escape_for_make(path: &str) -> String {
    path.replace('$', "$$").replace(' ', r"\ ").replace('#', r"\#")
}

/// Whether this is a device, a pipe or the like, which can be written to but not replaced.
pub fn is_special(path: &Path) -> bool {
    path.metadata().is_ok_and(|metadata| !metadata.is_file())
}

pub fn write_stdout(bytes: &[u8]) -> Result<(), String> {
    let mut stdout = io::stdout().lock();
    match stdout.write_all(bytes).and_then(|()| stdout.flush()) {
        Err(error) if error.kind() != io::ErrorKind::BrokenPipe => {
            Err(format!("cannot write to standard output: {error}"))
        }
        _ => Ok(()),
    }
}

/// Writes a file so that a reader sees the old contents or the new, and never a part.
pub fn write_file(path: &Path, bytes: &[u8]) -> Result<(), String> {
    // Replacing a link would break it, and `/dev/stdout` is one.
    let outcome = if path.is_symlink() || is_special(path) { fs::write(path, bytes) } else { replace(path, bytes) };
    outcome.map_err(|error| format!("cannot write `{}`: {error}", path.display()))
}

fn replace(path: &Path, bytes: &[u8]) -> io::Result<()> {
    // Opened as any new file is, so that it gets the usual permissions and not a temporary file's.
    let create = |path: &Path| fs::File::create_new(path);
    let mut file = tempfile::Builder::new().make_in(path.parent().unwrap_or(path), create)?;
    file.write_all(bytes)?;
    file.persist(path)?;
    Ok(())
}
