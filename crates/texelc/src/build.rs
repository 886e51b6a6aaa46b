//! Compiling a folder of shaders from a build script.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::{fmt, fs, io};

use walkdir::WalkDir;

use crate::{Diagnostics, Includes, Options, compile_spirv, read_source, stage};

/// What [`compile_folder`] wrote and read.
#[derive(Debug, Default)]
pub struct Built {
    /// The `.spv` files, in order of their shaders' paths.
    pub outputs: Vec<PathBuf>,
    /// The folder, and every file that a shader includes.
    pub inputs: BTreeSet<PathBuf>,
    /// The rendered warnings of all shaders.
    pub warnings: String,
}

impl Built {
    /// The lines that tell Cargo what to watch and which warnings to show. The build script prints them.
    pub fn cargo_directives(&self) -> String {
        // What follows a line break in a name would be read as another directive.
        let paths = self.inputs.iter().map(|path| path.to_string_lossy()).filter(|path| !path.contains('\n'));
        let inputs = paths.map(|path| format!("cargo::rerun-if-changed={path}\n"));
        inputs.chain(self.warnings.lines().map(|line| format!("cargo::warning={line}\n"))).collect()
    }
}

/// Why [`compile_folder`] failed.
#[derive(thiserror::Error)]
pub enum Error {
    /// A file or folder could not be read or written.
    #[error("{}: {source}", path.display())]
    File {
        /// Which one.
        path: PathBuf,
        /// What the system said.
        source: io::Error,
    },
    /// The diagnostics of each shader that failed.
    #[error("shaders failed to compile\n{}", .0.iter().map(ToString::to_string).collect::<String>())]
    Compile(Vec<Diagnostics>),
}

/// `main` shows its error through `Debug`.
impl fmt::Debug for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

/// Compiles each shader in `folder` and below it to SPIR-V: `folder/a/b.comp` gives `out/a/b.comp.spv`.
///
/// Files whose names give no stage are left for the others to include. Unless the options say otherwise, includes are
/// found beside the including file and in `folder`.
///
/// ```no_run
/// let built = texelc::build::compile_folder("shaders", std::env::var("OUT_DIR")?, &Default::default())?;
/// print!("{}", built.cargo_directives());
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub fn compile_folder(folder: impl AsRef<Path>, out: impl AsRef<Path>, options: &Options) -> Result<Built, Error> {
    let folder = folder.as_ref();
    let mut options = options.clone();
    if let Includes::None = options.includes {
        options.includes = Includes::Folders(vec![folder.to_owned()]);
    }
    let (mut built, mut failures) = (Built::default(), Vec::new());
    built.inputs.insert(folder.to_owned());
    for entry in WalkDir::new(folder).follow_links(true).sort_by_file_name() {
        let entry = entry.map_err(|error| file_error(folder)(error.into()))?;
        let path = entry.path();
        if !entry.file_type().is_file() || !stage::is_shader(&path.to_string_lossy()) {
            continue;
        }
        match compile_spirv(read_source(path).map_err(file_error(path))?, &options) {
            Ok(compiled) => {
                let output = out.as_ref().join(path.strip_prefix(folder).unwrap_or(path)).with_added_extension("spv");
                write_words(&output, &compiled.output).map_err(file_error(&output))?;
                built.outputs.push(output);
                // A callback's names need not be files, and Cargo always reruns a script that watches a missing one.
                built.inputs.extend(compiled.warnings.files().map(PathBuf::from).filter(|file| file.exists()));
                built.warnings += &compiled.warnings.to_string();
            }
            Err(diagnostics) => failures.push(diagnostics),
        }
    }
    if failures.is_empty() { Ok(built) } else { Err(Error::Compile(failures)) }
}

fn file_error(path: &Path) -> impl FnOnce(io::Error) -> Error {
    |source| Error::File { path: path.to_owned(), source }
}

/// Leaves an older file whole if it fails.
fn write_words(path: &Path, words: &[u32]) -> io::Result<()> {
    path.parent().map_or(Ok(()), fs::create_dir_all)?;
    let partial = path.with_added_extension("part");
    fs::write(&partial, crate::spirv_bytes(words))?;
    fs::rename(partial, path)
}
