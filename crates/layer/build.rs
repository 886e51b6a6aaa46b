fn main() {
    // A loader closes its layers at exit, when a driver's thread may still be about to call one of our callbacks.
    if std::env::var("CARGO_CFG_TARGET_OS").is_ok_and(|system| system == "linux") {
        println!("cargo::rustc-cdylib-link-arg=-Wl,-z,nodelete");
    }
}
