//! Why a file cannot be read or written.

use std::io;
use std::path::Path;

use crate::Error;

/// A cause, without the path of the file.
pub(super) type Fault = Box<dyn std::error::Error + Send + Sync>;

pub(super) const CUT_SHORT: &str = "it is cut short";

/// For `map_err`: puts the path before the cause.
pub(super) fn at<E: Into<Fault>>(path: &Path) -> impl Fn(E) -> Error {
    move |fault| match fault.into() {
        fault if is_cut_short(&fault) => Error::file(path, CUT_SHORT),
        fault => Error::file(path, fault),
    }
}

/// Each decoder has its own words for a file that ends too soon.
fn is_cut_short(fault: &Fault) -> bool {
    let is_end = |error: &io::Error| error.kind() == io::ErrorKind::UnexpectedEof;
    fault.downcast_ref().is_some_and(is_end)
        || matches!(fault.downcast_ref(), Some(image::ImageError::IoError(error)) if is_end(error))
        || matches!(fault.downcast_ref(), Some(image::ImageError::Decoding(error)) if error.to_string().contains("EOF"))
        || matches!(fault.downcast_ref(), Some(ktx2::ParseError::UnexpectedEnd))
        || matches!(fault.downcast_ref(), Some(exr::error::Error::Invalid(what)) if what.ends_with("missing bytes"))
}
