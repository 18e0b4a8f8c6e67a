#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| rtype_fuzz::cbor(bytes));
