//! The tests that run shaders, on every device.

mod barriers;
mod bench;
mod blocks;
mod formats;
mod image_atomics;
mod random;
mod reference;
mod sampling;
mod semantics;
mod shapes;
mod subgroups;
