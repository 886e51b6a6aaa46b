//! The tests that run shaders, on every device.

mod bench;
mod formats;
mod image_atomics;
mod reference;
mod shapes;
