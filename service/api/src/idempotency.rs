//! `Idempotency-Key`: a call that is sent again gets its first answer, and never acts twice.
//!
//! Answers can hold secrets, so each is stored encrypted with a key that only its token and its `Idempotency-Key` give.

use std::collections::HashMap;
use std::sync::{Arc, Weak};

use axum::body::{Bytes, to_bytes};
use axum::http::StatusCode;
use axum::http::header::CONTENT_TYPE;
use axum::response::{IntoResponse, Response};
use chacha20poly1305::aead::{Aead, AeadInPlace};
use chacha20poly1305::{ChaCha20Poly1305, KeyInit};
use http::answer::{DidNothing, refusal_by};
use http::body::{Chunks, has_export, header, is_a_form};
use http::tokens::{Hash, hash, secret_in};
use journal::Claim;
use model::{Code, Error, Result};
use parking_lot::Mutex;
use protocol::Route;
use sha2::{Digest, Sha256};

use crate::handlers::Call;

const LONGEST_KEY_BYTES: usize = 255;
const NONCE_BYTES: usize = 12;
const LARGEST_TEXT_ANSWER_BYTES: usize = 4 << 20;

/// A lock for each key that is in use. Whoever holds it is bounded by the call's own deadline.
#[derive(Default)]
pub(crate) struct Keys(Mutex<HashMap<Hash, Weak<tokio::sync::Mutex<()>>>>);

impl Keys {
    fn lock_of(&self, id: Hash) -> Arc<tokio::sync::Mutex<()>> {
        let mut locks = self.0.lock();
        locks.retain(|_, lock| lock.strong_count() > 0);
        let lock = locks.get(&id).and_then(Weak::upgrade).unwrap_or_default();
        locks.insert(id, Arc::downgrade(&lock));
        lock
    }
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
        let nonce = host::random::<NONCE_BYTES>();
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

impl Call {
    /// If `entered` is a refusal, only a repeat is answered.
    pub async fn handle_once(mut self, key: &str, entered: Result<()>, mut body: Chunks) -> Response {
        let (route, started, revoked) = (self.route, self.started, self.bearer.revoked.clone());
        let seed = hash(&[&hash(secret_in(&self.parts.headers).unwrap_or_default()), key.as_bytes()].concat());
        let (id, cipher) =
            (hash(&[&seed[..], b"id"].concat()), ChaCha20Poly1305::new(&hash(&[&seed[..], b"key"].concat()).into()));
        let session = header(&self.parts, "x-deskhand-session").unwrap_or_default();
        let digest = body.digest(Sha256::new_with_prefix(format!("{} {} {session}\n", route.method(), self.parts.uri)));
        // Once it has all arrived, a dropped connection can't stop the call.
        if !route.takes_a_file() && !has_export(&self.parts) {
            match body.buffer().await {
                Ok(sent) => self.sent = Some(sent),
                Err(error) => return self.turn_away(error).await,
            }
        }
        if key.len() > LONGEST_KEY_BYTES {
            return self
                .turn_away(Error::invalid("Idempotency-Key", format!("must have at most {LONGEST_KEY_BYTES} bytes")))
                .await;
        }
        let turn = self.api.keys.lock_of(id).lock_owned().await;
        let call = async move {
            let (_turn, journal) = (turn, self.engine().journal.clone());
            let fingerprint = || Hash::from(digest.lock().clone().finalize());
            match journal.claim_key(&id).await {
                Ok(Claim::New) if let Err(refusal) = entered => {
                    journal.release_key(&id).await?;
                    return Ok(self.turn_away(refusal).await);
                }
                // That is how a gateway finds the machine that a call first ran on.
                Ok(Claim::New) if header(&self.parts, "prefer").is_some_and(|wish| wish.contains("only-if-keyed")) => {
                    journal.release_key(&id).await?;
                    return Err(Code::NotFound.error("This machine has had no call with that Idempotency-Key."));
                }
                Ok(Claim::New) => {}
                Ok(Claim::Unanswered) => {
                    let message = "The service stopped during the first call with this Idempotency-Key.";
                    return Ok(self.turn_away(Code::Interrupted.error(message)).await);
                }
                Ok(Claim::Answered(sealed)) => {
                    let repeated = async {
                        if route == Route::RunReplay && is_a_form(&self.parts) {
                            self.read_form(body).await?;
                        } else {
                            while body.next().await?.is_some() {}
                        }
                        // A large answer is large with pictures, a third larger in base64.
                        let bytes = sealed.as_ref().map_or(0, Vec::len);
                        self.context.pictures.take(bytes.saturating_sub(LARGEST_TEXT_ANSWER_BYTES) / 4 * 3).map_err(
                            |error| error.also("The first call with this key was done, and its answer is kept."),
                        )?;
                        again(sealed.and_then(|sealed| Answer::unseal(&sealed, &cipher)), fingerprint())
                    };
                    return Ok(match repeated.await {
                        Ok(response) => response,
                        Err(error) => self.turn_away(error).await,
                    });
                }
                Err(error) => return Ok(self.turn_away(error.also("Nothing was done.")).await),
            }
            let (parts, answer) = self.handle(body).await.into_parts();
            let (is_json, body) = (
                parts.headers.contains_key(CONTENT_TYPE),
                to_bytes(answer, usize::MAX).await.map_err(Error::internal)?,
            );
            let answer = Answer { fingerprint: fingerprint(), status: parts.status, is_json, body };
            let kept = match parts.extensions.get::<DidNothing>() {
                Some(_) => journal.release_key(&id).await,
                None => journal.answer_key(&id, answer.seal(&cipher)?).await,
            };
            kept.inspect_err(|error| tracing::warn!(%error, "could not keep a keyed call's answer")).ok();
            Ok(Response::from_parts(parts, answer.body.into()))
        };
        let answered = tokio::spawn(revoked.run_until_cancelled_owned(call)).await.map_err(Error::internal);
        let answered = answered
            .and_then(|answered| answered.unwrap_or_else(|| Err(Code::Unauthorized.error("The token was revoked."))));
        answered.unwrap_or_else(|error| refusal_by(route, error, started))
    }
}

fn again(answer: Option<Answer>, fingerprint: Hash) -> Result<Response> {
    let gone = || Code::Conflict.error("A call with this Idempotency-Key was done, and its answer is no longer kept.");
    let answer = answer.ok_or_else(gone)?;
    if answer.fingerprint != fingerprint {
        return Err(Code::Conflict
            .error("This Idempotency-Key was used for another request.")
            .remedy("Use a new key for each request."));
    }
    let kind = if answer.is_json { "application/json" } else { "text/plain" };
    Ok((answer.status, [("content-type", kind), ("idempotent-replayed", "true")], answer.body).into_response())
}
