//! Transformations from IR to IR. Each can run alone.

mod specialise;

pub use specialise::specialise;
