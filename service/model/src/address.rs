//! The credentials in addresses: a login's password, and parameters such as `access_token`.

use std::ops::Range;

use crate::secrets::mask_spans;

/// A parameter with one of these in its name is a credential.
const SECRET_NAME_PARTS: &str = "password passwd pwd secret token apikey api_key api-key signature credential sessionid sessid authorization jwt saml";
const SECRET_NAMES: &str = "pass pw otp totp pin";
/// These also name harmless things, as in `code=DE`, so only a long value counts.
const AMBIGUOUS_NAMES: &str = "code key sig auth sid session ticket";
const MIN_AMBIGUOUS_VALUE_BYTES: usize = 16;
const MAX_NAME_BYTES: usize = 100;

/// `text` with the credentials of every address in it masked.
pub fn masked(text: &str) -> String {
    mask_spans(text, credentials_in(text))
}

/// For a reply, whose reader may need the parameters. The scheme may be left out.
pub fn without_password(address: &str) -> String {
    mask_spans(address, passwords_in(address).chain(password_of(address)).collect())
}

/// The scheme may be left out.
pub fn password_in(address: &str) -> Option<&str> {
    password_of(address).map(|password| &address[password])
}

/// Where the addresses in `text` have credentials.
pub fn credentials_in(text: &str) -> Vec<Range<usize>> {
    passwords_in(text).chain(parameters_in(text, "=")).chain(parameters_in(text, "%3D")).collect()
}

/// Whether a parameter, a header or a field of this name holds a credential.
pub(crate) fn is_credential(name: &str, value: &str) -> bool {
    min_credential_bytes(&name.to_ascii_lowercase()).is_some_and(|min_bytes| value.len() >= min_bytes)
}

/// `None` if `name`, which is in lower case, is never a credential's.
fn min_credential_bytes(name: &str) -> Option<usize> {
    let is_listed = |names: &str| names.split(' ').any(|listed| listed == name);
    if is_listed(SECRET_NAMES) || SECRET_NAME_PARTS.split(' ').any(|part| name.contains(part)) {
        Some(1)
    } else {
        is_listed(AMBIGUOUS_NAMES).then_some(MIN_AMBIGUOUS_VALUE_BYTES)
    }
}

fn password_of(address: &str) -> Option<Range<usize>> {
    let has_no_login = ["mailto:", "data:", "javascript:"].iter().any(|scheme| address.starts_with(scheme));
    let start = address.find("://").map_or(0, |at| at + 3);
    password_at(address, start, |it| "/?#".contains(it)).filter(|_| !has_no_login)
}

fn passwords_in(text: &str) -> impl Iterator<Item = Range<usize>> {
    let ends_authority = |it: char| "/?#\"<>".contains(it) || it.is_whitespace();
    text.match_indices("://").filter_map(move |(at, _)| password_at(text, at + 3, ends_authority))
}

/// The password of the `user:password@host` that begins at `start`.
fn password_at(text: &str, start: usize, ends_authority: impl Fn(char) -> bool) -> Option<Range<usize>> {
    let authority = text[start..].split(ends_authority).next()?;
    let end = authority.rfind('@')?;
    Some(start + authority[..end].find(':')? + 1..start + end).filter(|password| !password.is_empty())
}

/// It needs no scheme or host, since the title of a page without one of its own is its address without the scheme.
/// `equals` is `%3D` for an address inside another's parameter.
fn parameters_in(text: &str, equals: &str) -> Vec<Range<usize>> {
    let mut values: Vec<Range<usize>> = Vec::new();
    for (at, _) in text.match_indices(equals) {
        let start = at + equals.len();
        let Some(name) = name_before(&text[..at]).filter(|_| values.last().is_none_or(|last| last.end <= at)) else {
            continue;
        };
        let Some(min_bytes) = min_credential_bytes(&name) else { continue };
        let rest = &text[start..];
        let ends_value = |&(at, it): &(usize, char)| {
            "&#\"'`<>\\".contains(it) || it.is_whitespace() || (equals != "=" && rest[at..].starts_with("%26"))
        };
        let length = rest.char_indices().find(ends_value).map_or(rest.len(), |(at, _)| at);
        // In a command or a script, `$TOKEN` only names the secret.
        if length >= min_bytes && !rest.starts_with('$') {
            values.push(start..start + length);
        }
    }
    values
}

/// The parameter's name that `text` ends with, in lower case.
fn name_before(text: &str) -> Option<String> {
    let is_of_name = |byte: &u8| byte.is_ascii_alphanumeric() || b"_-.[]%".contains(byte);
    let length = text.bytes().rev().take(MAX_NAME_BYTES).take_while(is_of_name).count();
    let (before, name) = text.split_at(text.len() - length);
    let name = name.to_ascii_lowercase();
    if let Some(at) = ["%3f", "%26", "%23"].iter().filter_map(|separator| name.rfind(separator)).max() {
        return Some(name[at + 3..].into());
    }
    let follows_separator = (before.ends_with(['?', '#', '&']) && !before.ends_with("&&")) || before.ends_with("&amp;");
    (follows_separator || (before.ends_with(';') && name == "jsessionid")).then_some(name)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::MASK;

    #[test]
    fn credentials_are_masked_and_the_rest_is_kept() {
        for (text, expected) in [
            (
                "https://me:hunter2@a.test/p?q=1&access_token=abc&Password=x",
                "https://me:*@a.test/p?q=1&access_token=*&Password=*",
            ),
            (
                "git clone https://me:p@w@host/a:b@c http://host:80 me@host",
                "git clone https://me:*@host/a:b@c http://host:80 me@host",
            ),
            ("web:80/back#id_token=a.b-c&page=7 - Chromium", "web:80/back#id_token=*&page=7 - Chromium"),
            (r#"<a href="/a?b=1&amp;user[password]=é">"#, r#"<a href="/a?b=1&amp;user[password]=*">"#),
            ("/in?next=%2Fback%3Ftoken%3Dabc%26page%3D7&a=1", "/in?next=%2Fback%3Ftoken%3D*%26page%3D7&a=1"),
            ("/a?code=DE /b?code=0123456789abcdef&state=1", "/a?code=DE /b?code=*&state=1"),
            ("/a;jsessionid=1F", "/a;jsessionid=*"),
        ] {
            assert_eq!(masked(text).replace(MASK, "*"), expected);
        }
    }

    #[test]
    fn scripts_and_commands_without_a_credential_are_left_alone() {
        for text in
            ["curl \"http://a/?token=$TOKEN\"", "'?token=' + t", "a&&token==1", "token=1; x;token=2", "?passage=1"]
        {
            assert_eq!(masked(text), text);
        }
    }

    #[test]
    fn a_reply_loses_only_the_password() {
        assert_eq!(without_password("me:p w@web:80/?token=1"), format!("me:{MASK}@web:80/?token=1"));
        assert_eq!(["me:pw@web:80", "http://host:80/a@b", "mailto:a@b"].map(password_in), [Some("pw"), None, None]);
    }

    #[test]
    fn no_text_before_an_address_hides_its_credential() {
        let pieces = ["?", "&", "=", "%3D", "%26", "token", "code", "é", "://", ":", "@", "/", " ", "a"];
        let mut rng = fastrand::Rng::with_seed(5);
        for _ in 0..5000 {
            let text: String = (0..rng.usize(..14)).map(|_| pieces[rng.usize(..pieces.len())]).collect();
            assert!(!masked(&format!("{text} /?token=dummy")).contains("dummy"), "{text}");
        }
    }
}
