//! Refuses commands that are nearly always accidents. It is no boundary: only the first word counts.

use model::{Code, Result};

const DENIED: [&str; 14] = [
    "shutdown",
    "reboot",
    "halt",
    "poweroff",
    "ufw",
    "iptables",
    "nft",
    "nftables",
    "mkfs",
    "fdisk",
    "mount",
    "umount",
    "ffmpeg",
    "gst-launch-1.0",
];

pub fn check(script: &str) -> Result<()> {
    let is_assignment = |word: &str| word.split_once('=').is_some_and(|(name, _)| !name.contains('/'));
    let word = shlex::Shlex::new(script).find(|word| !is_assignment(word)).unwrap_or_default();
    let word = word.trim_start_matches('(').split([';', '&', '|', '<', '>', ')']).next().unwrap_or_default();
    let program = word.rsplit('/').next().unwrap_or_default();
    if DENIED.contains(&program) || program.starts_with("mkfs.") {
        return Err(Code::CommandDenied
            .error(format!("{program} is on the command denylist."))
            .detail("command", program));
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::check;

    #[test]
    fn the_first_word_decides() {
        for denied in [
            "reboot",
            "  /sbin/reboot -f",
            "'reboot'",
            "A='b c' reboot",
            "reboot;ls",
            "mkfs.ext4 x",
            "(halt)",
            "# x\nhalt",
        ] {
            assert!(check(denied).is_err(), "{denied}");
        }
        for allowed in ["echo reboot", "rebooted", "mountpoint /", "cat /proc/mounts", "", "'open quote"] {
            assert!(check(allowed).is_ok(), "{allowed}");
        }
    }
}
