//! The one error type of the runtime.

use std::fmt::Display;
use std::path::{Path, PathBuf};

/// A result whose error is the runtime's, unless another is named.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Why the runtime refused a request, or failed at it. Its text is a message for users.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The shader has errors, or uses what the device's form cannot express.
    #[error(transparent)]
    Compile(#[from] texelc::Diagnostics),
    /// Checking found faults while the shader ran.
    #[error(transparent)]
    Faults(texelc::Diagnostics),
    /// A name stands for nothing.
    #[error("{place} has no {what} called `{name}`{}", list(known))]
    UnknownName {
        /// The shader or pipeline that was searched.
        place: String,
        /// The kind of thing that was looked for, such as "resource".
        what: &'static str,
        /// The name as it was given.
        name: String,
        /// The names that would have been found.
        known: Vec<String>,
    },
    /// An argument is missing, or does not fit its declaration.
    #[error("`{name}` wants {wants}, but got {got}")]
    Binding {
        /// The resource or value in the shader.
        name: String,
        /// What would fit, in words.
        wants: String,
        /// What was given, in words.
        got: String,
    },
    /// A request that makes no sense on any device.
    #[error("{0}")]
    Invalid(String),
    /// The device lacks the feature or the format that the text names.
    #[error("the device lacks {0}")]
    Unsupported(String),
    /// The work is past one of texelc's limits, or one of the device's.
    #[error("{what} needs {wanted} {unit}, and the limit is {limit}")]
    TooLarge {
        /// What is too large, such as "the group".
        what: String,
        /// How much it needs. The count stops at [`u64::MAX`].
        wanted: u64,
        /// What is counted, such as "bytes of shared memory".
        unit: &'static str,
        /// The most that there can be.
        limit: u64,
    },
    /// The host does not have the memory.
    #[error("{what} needs {bytes} bytes, which is more memory than is free")]
    OutOfMemory {
        /// What the memory was for.
        what: String,
        /// How much was asked for.
        bytes: u64,
    },
    /// No device that the [`Choice`](crate::Choice) allows would do.
    #[error("no device can run this{}", reasons.iter().map(|reason| format!("\n  {reason}")).collect::<String>())]
    NoDevice {
        /// Each device or API that was tried, with the reason.
        reasons: Vec<String>,
    },
    /// An OpenCL driver rejected the kernel's source.
    #[error("the driver could not build the kernel:\n{log}")]
    Build {
        /// The driver's own messages.
        log: String,
    },
    /// A call to the driver failed.
    #[error("the driver failed to {action}: {code}")]
    Driver {
        /// What the call was to do, such as "allocate memory".
        action: &'static str,
        /// The driver's error code, in words.
        code: String,
    },
    /// A file cannot be read or written, or its contents are at fault.
    #[error("{}: {reason}", path.display())]
    File {
        /// The path as it was given.
        path: PathBuf,
        /// What is wrong, in words.
        reason: String,
    },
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

    /// Refuses `what` if it wants more of `unit` than the limit.
    pub(crate) fn check_limit(
        what: impl Display,
        wanted: impl Into<u64>,
        unit: &'static str,
        limit: impl Into<u64>,
    ) -> Result<()> {
        let (wanted, limit) = (wanted.into(), limit.into());
        if wanted <= limit { Ok(()) } else { Err(Error::TooLarge { what: what.to_string(), wanted, unit, limit }) }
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
