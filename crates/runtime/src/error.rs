use std::fmt::Display;
use std::path::{Path, PathBuf};

pub type Result<T, E = Error> = std::result::Result<T, E>;

#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The shader has errors, or uses what the device's form cannot express.
    #[error(transparent)]
    Compile(#[from] texelc::Diagnostics),
    /// Checking found faults while the shader ran.
    #[error(transparent)]
    Faults(texelc::Diagnostics),
    #[error("{place} has no {what} called `{name}`{}", list(known))]
    UnknownName { place: String, what: &'static str, name: String, known: Vec<String> },
    #[error("`{name}` wants {wants}, but got {got}")]
    Binding { name: String, wants: String, got: String },
    /// A request that makes no sense on any device.
    #[error("{0}")]
    Invalid(String),
    #[error("the device lacks {0}")]
    Unsupported(String),
    #[error("{what} needs {wanted}, and the limit is {limit}")]
    TooLarge { what: String, wanted: u64, limit: u64 },
    #[error("{what} needs {bytes} bytes, which the system refuses")]
    OutOfMemory { what: String, bytes: u64 },
    /// With each device that was tried, why it would not do.
    #[error("no device can run this{}", reasons.iter().map(|reason| format!("\n  {reason}")).collect::<String>())]
    NoDevice { reasons: Vec<String> },
    #[error("the driver could not build the kernel:\n{log}")]
    Build { log: String },
    #[error("the driver failed to {action}: {code}")]
    Driver { action: &'static str, code: String },
    #[error("{}: {reason}", path.display())]
    File { path: PathBuf, reason: String },
}

impl Error {
    /// Whether another device might succeed.
    pub fn depends_on_device(&self) -> bool {
        use Error::*;
        matches!(
            self,
            Compile(_) | Unsupported(_) | TooLarge { .. } | OutOfMemory { .. } | Build { .. } | Driver { .. }
        )
    }

    pub(crate) fn check_limit(what: impl Display, wanted: impl Into<u64>, limit: impl Into<u64>) -> Result<()> {
        let (wanted, limit) = (wanted.into(), limit.into());
        if wanted <= limit { Ok(()) } else { Err(Error::TooLarge { what: what.to_string(), wanted, limit }) }
    }

    pub(crate) fn file(path: &Path, reason: impl Display) -> Error {
        Error::File { path: path.to_owned(), reason: reason.to_string() }
    }

    /// For `map_err` on a driver's result.
    pub(crate) fn driver<E: Display>(action: &'static str) -> impl Fn(E) -> Error {
        move |code| Error::Driver { action, code: code.to_string() }
    }
}

fn list(known: &[String]) -> String {
    if known.is_empty() { String::new() } else { format!("; there are `{}`", known.join("`, `")) }
}
