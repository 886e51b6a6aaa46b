use opencl_sys::CL_SUCCESS;

/// The code that the application gets, and the reason that the trace or a build log gives.
#[derive(Debug)]
pub struct Error {
    pub code: i32,
    pub reason: String,
}

pub type Result<T, E = Error> = std::result::Result<T, E>;

impl Error {
    pub fn new(code: i32, reason: impl Into<String>) -> Error {
        Error { code, reason: reason.into() }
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
