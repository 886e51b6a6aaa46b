//! What `CL_PROGRAM_BINARIES` gives.

use serde::{Deserialize, Serialize};

const MAGIC: &[u8] = b"texelc GLSL program\n";

/// The driver's own binary would not do, since the kernel depends on what is bound to it. This one serves any device.
#[derive(Clone, Deserialize, Serialize)]
pub struct Binary {
    /// A `cl_program_binary_type`.
    pub kind: u32,
    /// The shader, after the preprocessor.
    pub text: String,
    /// What it was compiled with.
    pub options: String,
}

impl Binary {
    /// Whether the bytes are meant for the layer, and not for the driver.
    pub fn is_ours(bytes: &[u8]) -> bool {
        bytes.starts_with(MAGIC)
    }

    pub fn from_bytes(bytes: &[u8]) -> Option<Binary> {
        serde_json::from_slice(bytes.strip_prefix(MAGIC)?).ok()
    }

    pub fn to_bytes(&self) -> Vec<u8> {
        [MAGIC, &serde_json::to_vec(self).expect("plain data")].concat()
    }
}
