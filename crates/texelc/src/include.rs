//! Where source text comes from.

use std::collections::hash_map::Entry;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::{fmt, fs, io};

use rustc_hash::FxHashMap;
use texelc_grammar::Resolver;

use crate::limits::SOURCE_BYTES;
use crate::{IncludeRequest, Source};

/// Turns the bytes of a file into text: UTF-8, or UTF-16 after a byte order mark.
///
/// Bytes of other encodings become U+FFFD, which does no harm in a comment and is an error elsewhere.
///
/// ```
/// assert_eq!(&*texelc::decode(b"\xff\xfei\0f\0"), "if");
/// ```
pub fn decode(bytes: &[u8]) -> Arc<str> {
    encoding_rs::UTF_8.decode(bytes).0.into()
}

/// Reads and decodes a file. Its path becomes its name.
pub fn read_source(path: impl AsRef<Path>) -> io::Result<Source> {
    let path = path.as_ref();
    read_source_from(&path.to_string_lossy(), fs::File::open(path)?)
}

/// Reads and decodes a stream, but no more of it than can be compiled.
pub fn read_source_from(name: &str, stream: impl io::Read) -> io::Result<Source> {
    let mut bytes = Vec::with_capacity(16 << 10);
    // UTF-16 takes two bytes for each of ASCII. The preprocessor applies the exact limit.
    let room = 2 * SOURCE_BYTES + 3;
    if io::Read::read_to_end(&mut stream.take(room as u64), &mut bytes)? == room {
        let message = format!("it is larger than the limit of {} MiB", SOURCE_BYTES >> 20);
        return Err(io::Error::new(io::ErrorKind::FileTooLarge, message));
    }
    Ok(Source::new(name, decode(&bytes)))
}

type Callback = dyn Fn(IncludeRequest<'_>) -> Result<Source, String> + Send + Sync;

/// How `#include` finds a file.
///
/// ```
/// use texelc::{Includes, Options, Source};
///
/// let includes = Includes::callback(|request| match request.path {
///     "main.glsl" => Ok(Source::new("main.glsl", "void main() {}")),
///     _ => Err("it is not in the asset pack".into()),
/// });
/// let source = Source::new("a.comp", "#version 450\n#include <main.glsl>");
/// texelc::compile_spirv(source, &Options { includes, ..Options::default() })?;
/// # Ok::<(), texelc::Diagnostics>(())
/// ```
#[derive(Clone, Default)]
pub enum Includes {
    /// It finds none, so the shader cannot make the compiler read anything.
    #[default]
    None,
    /// In these folders, in order. A path in quotes is tried beside the including file first.
    Folders(Vec<PathBuf>),
    /// Whatever this function gives: see [`Includes::callback`].
    Callback(Arc<Callback>),
}

impl Includes {
    /// `find` gives the file that a request means, or the reason why there is none.
    pub fn callback(find: impl Fn(IncludeRequest<'_>) -> Result<Source, String> + Send + Sync + 'static) -> Includes {
        Includes::Callback(Arc::new(find))
    }

    /// A resolver for one compilation. It reads each file once.
    pub fn resolver(&self) -> impl Resolver {
        let mut files = Files::default();
        move |request: IncludeRequest<'_>| match self {
            Includes::None => Err("the options give no folders or callback for includes".into()),
            Includes::Folders(folders) => files.find(request, folders),
            Includes::Callback(find) => find(request),
        }
    }
}

impl fmt::Debug for Includes {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Includes::None => f.write_str("None"),
            Includes::Folders(folders) => f.debug_tuple("Folders").field(folders).finish(),
            Includes::Callback(_) => f.write_str("Callback"),
        }
    }
}

#[derive(Default)]
struct Files {
    /// What is at each path that was tried.
    by_path: FxHashMap<PathBuf, Option<Source>>,
    /// `#pragma once` goes by name, so a file keeps the name under which it was first read.
    by_real_path: FxHashMap<PathBuf, Source>,
}

impl Files {
    fn find(&mut self, request: IncludeRequest<'_>, folders: &[PathBuf]) -> Result<Source, String> {
        let beside = Path::new(request.includer).parent().filter(|_| request.relative);
        // An absolute path replaces whatever it is joined to, and needs no folder to be found.
        let first = beside.or(Path::new(request.path).is_absolute().then_some(Path::new("")));
        let folders = || first.into_iter().chain(folders.iter().map(PathBuf::as_path));
        for folder in folders() {
            let path = folder.join(request.path);
            if let Some(source) = self.read(&path).map_err(|error| format!("{}: {error}", path.display()))? {
                return Ok(source);
            }
        }
        let show = |folder: &Path| if folder == "" { "`.`".into() } else { format!("`{}`", folder.display()) };
        let tried: Vec<String> = folders().map(show).collect();
        Err(if tried.is_empty() {
            "no folder is given to look in: name one with `-I`".into()
        } else {
            format!("it is not in {}: name its folder with `-I`", tried.join(" or "))
        })
    }

    fn read(&mut self, path: &Path) -> io::Result<Option<Source>> {
        if let Some(known) = self.by_path.get(path) {
            return Ok(known.clone());
        }
        let source = if path.is_file() { Some(self.read_once(path)?) } else { None };
        self.by_path.insert(path.to_owned(), source.clone());
        Ok(source)
    }

    fn read_once(&mut self, path: &Path) -> io::Result<Source> {
        Ok(match self.by_real_path.entry(path.canonicalize()?) {
            Entry::Occupied(known) => known.get().clone(),
            Entry::Vacant(new) => new.insert(read_source(path)?).clone(),
        })
    }
}
