use opencl_sys::{CL_BUILD_PROGRAM_FAILURE, CL_SUCCESS};
use texelc::Diagnostics;

/// The code that the application gets, and the reason that the trace or a build log gives.
#[derive(Debug)]
pub struct Error {
    pub code: i32,
    pub reason: String,
    /// Whether the reason is the compiler's own messages, and not a phrase.
    is_diagnostics: bool,
}

pub type Result<T, E = Error> = std::result::Result<T, E>;

impl Error {
    pub fn new(code: i32, reason: impl Into<String>) -> Error {
        Error { code, reason: reason.into(), is_diagnostics: false }
    }

    pub fn with_code(self, code: i32) -> Error {
        Error { code, ..self }
    }

    pub fn build_log(&self) -> String {
        if self.is_diagnostics { self.reason.clone() } else { format!("error: {}\n", self.reason) }
    }
}

impl From<Diagnostics> for Error {
    fn from(diagnostics: Diagnostics) -> Error {
        Error { code: CL_BUILD_PROGRAM_FAILURE, reason: diagnostics.to_string(), is_diagnostics: true }
    }
}

/// Returns an [`Error`] with this code and formatted reason, unless the condition holds.
macro_rules! ensure {
    ($condition:expr, $code:expr, $($reason:tt)*) => {
        if !$condition {
            return Err($crate::error::Error::new($code, format!($($reason)*)));
        }
    };
}

pub(crate) use ensure;

/// The outcome of one of the layer's own calls to the driver.
pub fn check(function: &str, code: i32) -> Result<()> {
    ensure!(code == CL_SUCCESS, code, "the driver's {function} gave {}", name(code));
    Ok(())
}

pub fn name(code: i32) -> &'static str {
    cl3::error_codes::error_text(code)
}
