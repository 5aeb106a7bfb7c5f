//! `Idempotency-Key`: a call that is sent again gets its first answer, and never acts twice.
//!
//! Answers can hold secrets, so each is stored encrypted with a key that only its token and its `Idempotency-Key` give.

use std::sync::Arc;

use axum::body::{Bytes, to_bytes};
use axum::http::StatusCode;
use axum::http::header::CONTENT_TYPE;
use axum::response::{IntoResponse, Response};
use chacha20poly1305::aead::{Aead, AeadInPlace};
use chacha20poly1305::{ChaCha20Poly1305, KeyInit};
use http::answer::{DidNothing, refusal_by};
use http::body::{Chunks, has_export, is_a_form};
use http::tokens::{Hash, hash, secret_in};
use machine::{Claim, LockedKey};
use model::{Code, Error, Result};
use parking_lot::Mutex;
use protocol::Route;
use sha2::{Digest, Sha256};

use crate::handlers::{handle, turn_away};
use crate::replay::read_form;
use crate::request::ApiRequest;

const MAX_KEY_BYTES: usize = 255;
const NONCE_BYTES: usize = 12;
const MAX_TEXT_ANSWER_BYTES: usize = 4 << 20;

/// A call with a key, which no other call with that key overlaps.
struct KeyedCall {
    key: LockedKey,
    cipher: ChaCha20Poly1305,
    /// Of the request, as far as its body has been read.
    digest: Arc<Mutex<Sha256>>,
}

struct Answer {
    /// Of the request that got it.
    fingerprint: Hash,
    status: StatusCode,
    is_json: bool,
    body: Bytes,
}

impl Answer {
    fn seal(&self, cipher: &ChaCha20Poly1305) -> Result<Vec<u8>> {
        let nonce = model::random::<NONCE_BYTES>();
        // In place, since the answer may be large with pictures.
        let head =
            [&nonce[..], &self.fingerprint, &self.status.as_u16().to_be_bytes(), &[self.is_json.into()]].concat();
        let mut sealed = [&head[..], &self.body].concat();
        let tag = cipher.encrypt_in_place_detached(&nonce.into(), b"", &mut sealed[NONCE_BYTES..]);
        sealed.extend(tag.map_err(Error::internal)?);
        Ok(sealed)
    }

    fn unseal(sealed: &[u8], cipher: &ChaCha20Poly1305) -> Option<Self> {
        let (nonce, sealed) = sealed.split_first_chunk::<NONCE_BYTES>()?;
        let plain = cipher.decrypt(nonce.into(), sealed).ok()?;
        let (fingerprint, rest) = plain.split_first_chunk()?;
        let ([high, low, is_json], body) = rest.split_first_chunk()?;
        let status = StatusCode::from_u16(u16::from_be_bytes([*high, *low])).ok()?;
        Some(Self { fingerprint: *fingerprint, status, is_json: *is_json == 1, body: Bytes::copy_from_slice(body) })
    }
}

/// `entered` is the outcome of entering the request's session. If that failed, only a repeat is answered.
pub(crate) async fn handle_once(mut request: ApiRequest, key: &str, entered: Result<()>, mut body: Chunks) -> Response {
    let route = request.route;
    let session = request.header("x-deskhand-session").unwrap_or_default();
    let digest = body.digest(Sha256::new_with_prefix(format!("{} {} {session}\n", route.method(), request.parts.uri)));
    // Once it has all arrived, a dropped connection can't stop the call.
    if !route.takes_a_file() && !has_export(&request.parts) {
        match body.buffer().await {
            Ok(bytes) => request.buffered_body = Some(bytes),
            Err(error) => return turn_away(request, error).await,
        }
    }
    if key.len() > MAX_KEY_BYTES {
        let error = Error::invalid("Idempotency-Key", format!("must have at most {MAX_KEY_BYTES} bytes"));
        return turn_away(request, error).await;
    }

    let seed = hash(&[&hash(secret_in(&request.parts.headers).unwrap_or_default()), key.as_bytes()].concat());
    let derive = |purpose: &[u8]| hash(&[&seed[..], purpose].concat());
    let key = request.machine().idempotency_keys.lock(derive(b"id")).await;
    let call = KeyedCall { key, cipher: ChaCha20Poly1305::new(&derive(b"key").into()), digest };
    let started = request.started;
    let bearer = request.bearer.clone();
    let revoked = bearer.revoked.clone();
    let answered = match tokio::spawn(revoked.run_until_cancelled_owned(call.answer(request, entered, body))).await {
        Ok(Some(answered)) => answered,
        Ok(None) => Err(bearer.refusal()),
        Err(panic) => Err(Error::internal(panic)),
    };
    answered.unwrap_or_else(|error| refusal_by(route, error, started))
}

impl KeyedCall {
    async fn answer(self, request: ApiRequest, entered: Result<()>, body: Chunks) -> Result<Response> {
        let error = match self.key.claim().await {
            Ok(Claim::New) if let Err(ended) = entered => {
                self.key.release().await?;
                ended
            }
            // That is how a gateway finds the machine that a call first ran on.
            Ok(Claim::New) if request.prefers("only-if-keyed") => {
                self.key.release().await?;
                return Err(Code::NotFound.error("This machine has had no call with that Idempotency-Key."));
            }
            Ok(Claim::New) => return self.run_and_keep_answer(request, body).await,
            Ok(Claim::Answered(sealed)) => match self.repeat_answer(&request, body, sealed).await {
                Ok(response) => return Ok(response),
                Err(error) => error,
            },
            Ok(Claim::Unanswered) => {
                Code::Interrupted.error("The service stopped during the first call with this Idempotency-Key.")
            }
            Err(error) => error.also("Nothing was done."),
        };
        Ok(turn_away(request, error).await)
    }

    async fn run_and_keep_answer(&self, request: ApiRequest, body: Chunks) -> Result<Response> {
        let (parts, body) = handle(request, body).await.into_parts();
        let body = to_bytes(body, usize::MAX).await.map_err(Error::internal)?;
        let is_json = parts.headers.contains_key(CONTENT_TYPE);
        let answer = Answer { fingerprint: self.fingerprint(), status: parts.status, is_json, body };
        let kept = match parts.extensions.get::<DidNothing>() {
            Some(_) => self.key.release().await,
            None => self.key.keep_answer(answer.seal(&self.cipher)?).await,
        };
        if let Err(error) = kept {
            tracing::warn!(%error, "could not keep a keyed call's answer");
        }
        Ok(Response::from_parts(parts, answer.body.into()))
    }

    async fn repeat_answer(&self, request: &ApiRequest, mut body: Chunks, sealed: Option<Vec<u8>>) -> Result<Response> {
        // The body is read only for its fingerprint.
        if request.route == Route::RunReplay && is_a_form(&request.parts) {
            read_form(request, body).await?;
        } else {
            while body.next().await?.is_some() {}
        }
        // What makes an answer large is its pictures, which are a third larger in base64.
        let picture_bytes = sealed.as_ref().map_or(0, Vec::len).saturating_sub(MAX_TEXT_ANSWER_BYTES) / 4 * 3;
        let is_kept = |error: Error| error.also("The first call with this key already ran, and its reply is stored.");
        request.context.pictures.take(picture_bytes).map_err(is_kept)?;
        response_again(sealed.and_then(|sealed| Answer::unseal(&sealed, &self.cipher)), self.fingerprint())
    }

    fn fingerprint(&self) -> Hash {
        self.digest.lock().clone().finalize().into()
    }
}

fn response_again(answer: Option<Answer>, fingerprint: Hash) -> Result<Response> {
    let gone = || {
        Code::Conflict
            .error("A call with this Idempotency-Key already ran, and its reply is no longer stored.")
            .remedy("Check what that call did. To run it again, use a new key.")
    };
    let answer = answer.ok_or_else(gone)?;
    if answer.fingerprint != fingerprint {
        return Err(Code::Conflict
            .error("This Idempotency-Key was used for another request.")
            .remedy("Use a new key for each request."));
    }
    let kind = if answer.is_json { "application/json" } else { "text/plain" };
    Ok((answer.status, [("content-type", kind), ("idempotent-replayed", "true")], answer.body).into_response())
}
