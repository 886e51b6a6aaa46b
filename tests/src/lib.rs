//! What the end-to-end tests share.

pub mod fuzz;
#[cfg(feature = "run")]
pub mod glslc;
pub mod opencl;
#[cfg(feature = "run")]
pub mod random;
#[cfg(feature = "run")]
pub mod run;
pub mod spirv;

/// Compares `text` with the golden file `snapshots/<name>.snap`. `cargo insta review` shows a difference.
#[cfg(feature = "run")]
#[track_caller]
pub fn assert_snapshot(name: &str, text: &str) {
    insta::with_settings!({ snapshot_path => "../../snapshots", prepend_module_to_snapshot => false, omit_expression => true }, {
        insta::assert_snapshot!(name, text);
    });
}
