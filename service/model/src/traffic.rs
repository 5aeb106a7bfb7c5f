//! One request of a page with its answer, and the credentials in them.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::address::{self, is_credential};
use crate::{MASK, NetworkEntry};

/// A shorter value, such as a cookie's `dark`, is no credential and would be masked all over a body.
const MIN_REPEATED_BYTES: usize = 12;
const MAX_WORDS: usize = 500;

#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct Exchange {
    #[serde(flatten)]
    pub entry: NetworkEntry,
    pub request: Message,
    /// Absent if no answer has come.
    pub response: Option<Message>,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
pub struct Message {
    pub headers: Vec<Header>,
    /// Absent if it has none, or if `omitted` says why not.
    pub body: Option<String>,
    /// Why the body is not given.
    pub omitted: Option<String>,
    /// Whether the body is only a part.
    pub truncated: bool,
}

#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct Header {
    pub name: String,
    pub value: String,
}

impl Exchange {
    /// Each that may hold a secret.
    pub fn texts_mut(&mut self) -> impl Iterator<Item = &mut String> {
        let messages = [&mut self.request].into_iter().chain(&mut self.response);
        [&mut self.entry.url].into_iter().chain(messages.flat_map(Message::texts_mut))
    }

    /// Of its headers and bodies.
    pub fn bytes(&self) -> usize {
        let of_message = |message: &Message| {
            let of_headers: usize = message.headers.iter().map(|header| header.name.len() + header.value.len()).sum();
            of_headers + message.body.as_ref().map_or(0, String::len)
        };
        [&self.request].into_iter().chain(&self.response).map(of_message).sum()
    }

    pub fn leave_out_messages(&mut self, why: &str) {
        for message in [&mut self.request].into_iter().chain(&mut self.response) {
            *message = Message { omitted: Some(why.into()), ..Message::default() };
        }
    }
}

impl Header {
    /// With its credentials masked. A cookie keeps its name, and a login its scheme.
    pub fn masked(name: &str, value: &str) -> Self {
        let without_value = |cookie: &str| match cookie.split_once('=') {
            Some((name, _)) => format!("{name}={MASK}"),
            None => MASK.into(),
        };
        let name = name.to_ascii_lowercase();
        let value = match name.as_str() {
            "cookie" => value.split(';').map(without_value).collect::<Vec<_>>().join(";"),
            "set-cookie" => {
                let (cookie, attributes) = value.split_at(value.find(';').unwrap_or(value.len()));
                without_value(cookie) + attributes
            }
            "authorization" | "proxy-authorization" => match value.split_once(' ') {
                Some((scheme, _)) => format!("{scheme} {MASK}"),
                None => MASK.into(),
            },
            _ if name.starts_with("access-control-") => value.into(),
            _ if is_credential(&name, value) || name.split('-').any(|word| is_credential(word, value)) => MASK.into(),
            _ => address::masked(value),
        };
        Self { name, value }
    }
}

impl Message {
    /// Takes a whole body, and masks the fields of a form or of JSON whose names say that they are credentials.
    pub fn set_body(&mut self, body: &str) {
        let kind = self.headers.iter().find(|header| header.name == "content-type");
        let kind = kind.map_or("", |header| &header.value);
        let masked = if kind.starts_with("application/x-www-form-urlencoded") && !body.starts_with(['{', '[']) {
            address::masked(&format!("?{body}"))[1..].into()
        } else if let Some((_, boundary)) = kind.split_once("boundary=") {
            let boundary = format!("--{}", boundary.trim_matches('"'));
            body.split(&boundary).map(masked_part).collect::<Vec<_>>().join(&boundary)
        } else {
            masked_json(body).unwrap_or_else(|| body.split_inclusive('\n').map(masked_line).collect())
        };
        self.body = Some(address::masked(&masked));
    }

    /// It ends between words, since half of a secret would not be masked.
    pub fn cut_body(&mut self, max_bytes: usize) {
        if let Some(body) = self.body.as_mut().filter(|body| body.len() > max_bytes) {
            let start = &body[..body.floor_char_boundary(max_bytes)];
            body.truncate(start.rfind([' ', '\n', '"', '&']).filter(|end| *end > max_bytes / 2).unwrap_or(start.len()));
            self.truncated = true;
        }
    }

    pub fn texts_mut(&mut self) -> impl Iterator<Item = &mut String> {
        self.headers.iter_mut().map(|header| &mut header.value).chain(&mut self.body)
    }
}

/// The long words that masking took out of `whole`. A server's error page often repeats them.
pub fn masked_words<'a>(whole: &'a str, masked: &str) -> Vec<&'a str> {
    if !masked.contains(MASK) {
        return Vec::new();
    }
    let words = whole.split(|it: char| it.is_whitespace() || ";=&\",:{}[]".contains(it));
    let long_words = words.filter(|word| word.len() >= MIN_REPEATED_BYTES).take(MAX_WORDS);
    long_words.filter(|word| !masked.contains(word)).collect()
}

/// One part of `multipart/form-data`.
fn masked_part(part: &str) -> String {
    let Some((head, value)) = part.split_once("\r\n\r\n") else { return part.into() };
    let name = head.split_once(" name=\"").and_then(|(_, rest)| rest.split('"').next()).unwrap_or_default();
    if is_credential(name, value.trim_end()) { format!("{head}\r\n\r\n{MASK}\r\n") } else { part.into() }
}

/// A line may end in JSON, as in a stream of events or behind a guard against inclusion.
fn masked_line(line: &str) -> String {
    let (before, rest) = line.split_at(line.find(['{', '[']).unwrap_or(line.len()));
    let json = rest.trim_end();
    masked_json(json).map_or(line.into(), |masked| format!("{before}{masked}{}", &rest[json.len()..]))
}

/// `None` if it is no JSON. JSON without credentials keeps its spelling.
fn masked_json(text: &str) -> Option<String> {
    let mut value: Value = serde_json::from_str(text).ok()?;
    Some(if mask_fields(&mut value, "") { value.to_string() } else { text.into() })
}

/// Returns whether it masked anything. `name` is that of the field that holds `value`.
fn mask_fields(value: &mut Value, name: &str) -> bool {
    let is_secret = match value {
        Value::Array(items) => {
            return items.iter_mut().filter_map(|it| mask_fields(it, name).then_some(())).count() > 0;
        }
        Value::Object(fields) => {
            return fields.iter_mut().filter_map(|(name, it)| mask_fields(it, name).then_some(())).count() > 0;
        }
        // `code` is far more often that of an error here than that of a sign-in.
        Value::String(text) => is_credential(name, text) && (name != "code" || text.contains(char::is_numeric)),
        // As in `maxTokens`, a number under such a name is mostly a count.
        Value::Number(number) => is_credential(name, &number.to_string()) && !name.to_lowercase().contains("token"),
        Value::Bool(_) | Value::Null => false,
    };
    if is_secret {
        *value = MASK.into();
    }
    is_secret
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn credentials_leave_the_headers() {
        for (name, value, expected) in [
            ("Cookie", "a=1; b=2=3", "a=*; b=*"),
            ("Set-Cookie", "sid=abc; Path=/; HttpOnly", "sid=*; Path=/; HttpOnly"),
            ("Authorization", "Bearer abc", "Bearer *"),
            ("X-CSRFToken", "abc", "*"),
            ("X-Auth-Key", "0123456789abcdef", "*"),
            ("Location", "/in?token=abc&page=2", "/in?token=*&page=2"),
            ("Access-Control-Allow-Credentials", "true", "true"),
        ] {
            assert_eq!(Header::masked(name, value).value.replace(MASK, "*"), expected);
        }
    }

    #[test]
    fn credentials_leave_the_bodies() {
        let part = |name, value| format!("--b\r\nContent-Disposition: form-data; name=\"{name}\"\r\n\r\n{value}\r\n");
        let form = |password| part("user", "ann") + &part("password", password) + "--b--";
        for (kind, body, expected) in [
            ("application/x-www-form-urlencoded", "password=a+b&user=ann&otp=1", "password=*&user=ann&otp=*"),
            ("text/plain", r#"{"a": [{"accessToken": "x"}], "pin": 1}"#, r#"{"a":[{"accessToken":"*"}],"pin":"*"}"#),
            ("application/json", r#"{"code": "CURRENCY_NOT_SUPPORTED"}"#, r#"{"code": "CURRENCY_NOT_SUPPORTED"}"#),
            ("text/event-stream", "id: 1\ndata: {\"secret\":\"x\"}\n\n", "id: 1\ndata: {\"secret\":\"*\"}\n\n"),
            ("multipart/form-data; boundary=b", &form("x"), &form("*")),
        ] {
            let mut message = Message { headers: vec![Header::masked("Content-Type", kind)], ..Message::default() };
            message.set_body(body);
            assert_eq!(message.body.unwrap().replace(MASK, "*"), expected);
        }
    }
}
