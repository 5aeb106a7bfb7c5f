//! Random bytes and ids from the kernel.

pub fn random<const N: usize>() -> [u8; N] {
    let mut bytes = [0; N];
    getrandom::fill(&mut bytes).expect("the kernel gives random bytes");
    bytes
}

/// An id that can't be guessed, such as `s_3fa9…`.
pub fn random_id(prefix: &str) -> String {
    format!("{prefix}{}", hex::encode(random::<10>()))
}
