#![no_main]

texelc_fuzz::target!(texelc_tests::fuzz::preprocess, bytes_in_one_of = 2);
