//! Shortens the start of the process on Linux, which is half the time of a run on a shader.

fn main() {
    println!("cargo::rerun-if-changed=build.rs");
    let is = |key: &str, value: &str| std::env::var(key).is_ok_and(|found| found.split(',').any(|it| it == value));
    if is("CARGO_CFG_TARGET_OS", "linux")
        && is("CARGO_CFG_TARGET_ENV", "gnu")
        && !is("CARGO_CFG_TARGET_FEATURE", "crt-static")
    {
        // At a fixed address, the loader need not rewrite forty pages of pointers.
        println!("cargo::rustc-link-arg-bins=-no-pie");
    }
}
