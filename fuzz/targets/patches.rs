#![no_main]

libfuzzer_sys::fuzz_target!(
    init: rtype::Type::set_run_time_limit(usize::MAX),
    |bytes: &[u8]| rtype_fuzz::patches(bytes)
);
