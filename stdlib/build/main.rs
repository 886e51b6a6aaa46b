//! Expands the declarations in `builtins/` into static tables. A fault in them stops the build with a panic.

mod expand;
mod parse;
mod tables;

use std::path::Path;
use std::{env, fs};

/// A file may use the sets and abbreviations of those before it.
const FILES: [&str; 10] =
    ["prelude", "types", "math", "bits", "images", "textures", "memory", "subgroups", "stages", "limits"];

fn main() -> std::io::Result<()> {
    println!("cargo::rerun-if-changed=builtins");
    let mut library = parse::Library::default();
    for file in FILES {
        library.read(&fs::read_to_string(format!("builtins/{file}.glsl"))?);
    }
    let out_dir = env::var_os("OUT_DIR").expect("Cargo sets OUT_DIR");
    fs::write(Path::new(&out_dir).join("tables.rs"), tables::generate(&library))
}
