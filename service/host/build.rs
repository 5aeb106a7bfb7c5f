fn main() {
    // `include_dir!` doesn't tell cargo what it read.
    println!("cargo::rerun-if-changed=template");
    println!("cargo::rerun-if-changed=share");
}
