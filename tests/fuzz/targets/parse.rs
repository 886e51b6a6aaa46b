#![no_main]

texelc_fuzz::target!(texelc_tests::fuzz::parse, bytes_in_one_of = 2);
