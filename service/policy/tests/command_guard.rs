//! The guard only reads these scripts; none is run.

#[path = "../../../tests/fuzzing/fuzzer.rs"]
mod fuzzer;

use deskhand_policy::command_guard::check;

const SAMPLES: [&str; 8] = [
    "mount",
    "A='b c' /sbin/fdisk -l",
    "(nft)",
    "# note\nffmpeg -i \"a b\"",
    "echo mount; ls",
    "mkfs.x|cat",
    "a\\\nb",
    "B=",
];

#[test]
fn fuzz_scripts() {
    fuzzer::fuzz("command guard", 5000, |fuzzer| {
        let script = fuzzer.text(&SAMPLES);
        let verdict = |script: String| check(&script).map_err(|error| error.message);
        for start in ["  ", "\n", "# a comment\n", "NAME='a b' "] {
            assert_eq!(verdict(format!("{start}{script}")), verdict(script.clone()), "{start:?}");
        }
        assert!(verdict(format!("echo {script}")).is_ok() && verdict(format!("mount {script}")).is_err());
        let Err(error) = check(&script) else { return true };
        let program = error.details["command"].as_str().unwrap();
        assert!(script.replace("\\\n", "").replace(['\'', '"', '\\'], "").contains(&program[..program.len().min(3)]));
        false
    });
}
