//! Linker flags for a quick start on Linux, and for enough stack on Windows.

fn main() {
    println!("cargo::rerun-if-changed=build.rs");
    let is = |key: &str, value: &str| std::env::var(key).is_ok_and(|found| found.split(',').any(|it| it == value));
    if is("CARGO_CFG_TARGET_OS", "linux")
        && is("CARGO_CFG_TARGET_ENV", "gnu")
        && !is("CARGO_CFG_TARGET_FEATURE", "crt-static")
    {
        // Starting is half of a run on a shader. At a fixed address, the loader need not rewrite forty pages.
        println!("cargo::rustc-link-arg-bins=-no-pie");
        // With the unwinder linked in, it has one library less to find and map.
        println!("cargo::rustc-link-arg-bins=-Wl,--whole-archive,-l:libgcc_eh.a,--no-whole-archive");
    }
    if is("CARGO_CFG_TARGET_OS", "windows") {
        // The main thread's usual 1 MiB is too little for the deepest nesting that the readers accept.
        let flag = if is("CARGO_CFG_TARGET_ENV", "msvc") { "/STACK:" } else { "-Wl,--stack," };
        println!("cargo::rustc-link-arg={flag}{}", 8 << 20);
    }
}
