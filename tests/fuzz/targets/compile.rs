#![no_main]

texelc_fuzz::target!(texelc_tests::fuzz::compile, bytes_in_one_of = 10);
