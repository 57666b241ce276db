//! Builds the UI before the app embeds it, so that `cargo build` and `cargo install` need no other
//! step.

use std::fs;
use std::process::Command;

fn main() {
    for input in [
        "src",
        "pages",
        "package-lock.json",
        "svelte.config.js",
        "vite.config.ts",
    ] {
        println!("cargo:rerun-if-changed=ui/{input}");
    }
    println!("cargo:rerun-if-changed=src-tauri/capabilities");

    let modified = |path| fs::metadata(path).and_then(|file| file.modified()).ok();
    if modified("ui/node_modules/.package-lock.json") < modified("ui/package-lock.json") {
        npm(&[
            "ci",
            "--include=dev",
            "--ignore-scripts",
            "--no-audit",
            "--no-fund",
        ]);
    }
    npm(&["run", "build"]);

    let attributes =
        tauri_build::Attributes::new().capabilities_path_pattern("src-tauri/capabilities/*.json");
    tauri_build::try_build(attributes).expect("tauri.conf.json and the capabilities are valid");
}

fn npm(args: &[&str]) {
    let program = if cfg!(windows) { "npm.cmd" } else { "npm" };
    let status = Command::new(program).args(args).current_dir("ui").status();
    let status = status.unwrap_or_else(|error| {
        panic!("the tray app needs Node.js 20 or later to build: npm: {error}")
    });
    assert!(status.success(), "`npm {}` failed in ui/", args.join(" "));
}
