//! A hook starts this program twice for each tool call, so on Linux it is linked to start quickly.

use std::env::var;

fn main() {
    let is = |name, value: &str| var(name).is_ok_and(|set| set.split(',').any(|one| one == value));
    let linux = is("CARGO_CFG_TARGET_OS", "linux") && is("CARGO_CFG_TARGET_ENV", "gnu");
    if linux && !is("CARGO_CFG_TARGET_FEATURE", "crt-static") {
        // At a random address, the loader patches 36,000 pointers, which takes longer than the
        // hook's own work. The libraries, heap and stack are still placed at random.
        println!("cargo:rustc-link-arg-bins=-no-pie");
        // With the unwinder inside the program, there is one library fewer to load.
        println!("cargo:rustc-link-lib=static:-bundle=gcc_eh");
    }
    println!("cargo:rerun-if-changed=build.rs");
}
