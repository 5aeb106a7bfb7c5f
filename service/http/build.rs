//! `include_dir` doesn't tell Cargo what it reads.

fn main() {
    println!("cargo::rerun-if-changed=page");
}
