//! Joins a property of `texelc_tests::fuzz` to libFuzzer.

/// Declares a target that checks `$property`, and changes bytes in one of `$rarity` mutations and tokens in the rest.
#[macro_export]
macro_rules! target {
    ($property:path, bytes_in_one_of = $rarity:literal) => {
        libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
            $property(&texelc::decode(bytes));
        });
        libfuzzer_sys::fuzz_mutator!(|buffer: &mut [u8], length: usize, room: usize, seed: u32| {
            $crate::mutate(buffer, length, room, seed, $rarity)
        });
    };
}

/// Changes the first `length` bytes of `buffer`, and gives their new length.
pub fn mutate(buffer: &mut [u8], length: usize, room: usize, seed: u32, rarity: u8) -> usize {
    let mut rng = fastrand::Rng::with_seed(seed.into());
    if rng.u8(..rarity) == 0 {
        return libfuzzer_sys::fuzzer_mutate(buffer, length, room);
    }
    let text = texelc::decode(&buffer[..length]);
    let changed = texelc_tests::fuzz::mutate(&text, &text, &mut rng);
    let length = changed.len().min(room);
    buffer[..length].copy_from_slice(&changed.as_bytes()[..length]);
    length
}
