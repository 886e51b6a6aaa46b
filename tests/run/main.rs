//! The tests that run shaders, on every device.

mod api;
mod barriers;
mod bench;
mod blocks;
mod builtins;
mod checking;
mod examples;
mod files;
mod foreign_files;
mod formats;
mod image_atomics;
mod lanes;
mod process;
mod random;
mod reference;
mod sampling;
mod semantics;
mod shapes;
mod subgroups;
mod waiting;
mod wild;
