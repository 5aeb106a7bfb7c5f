//! Keeping a step's secrets out of its own reply.

use model::text::{comparable, quote};
use model::{MASK, Secrets};
use serde_json::Value;

use crate::step::Step;

impl Step<'_> {
    /// Remembers text that has turned out to be secret, such as a password or the label of a secret choice.
    pub(crate) fn keep_secret(&mut self, text: &str) {
        self.engine.ledger.remember(&self.context.caller, text);
        self.reply.trace.secrets.push(text.into());
    }

    /// A control's value as a reply may show it.
    pub(crate) fn shown_value(&mut self, value: Value, is_secret: bool) -> Value {
        if !is_secret {
            return value;
        }
        // The application may spell it in another way than the request did.
        model::secrets::texts_in(&value).iter().for_each(|text| self.keep_secret(text));
        MASK.into()
    }

    /// With `secret: true`, masks it in all that the reply quotes from the application.
    pub(crate) fn mask_secret_in_reply(&mut self) {
        let Some(given) = self.request.secret() else { return };
        let texts = [model::secrets::texts_in(given), self.reply.trace.secrets.clone()].concat();
        let mut secrets = Secrets::default();
        texts.iter().for_each(|text| secrets.add(text));
        // A secret that is too short to be searched for is still masked where it is all that is quoted.
        let mask = |text: &mut String| {
            *text = secrets.masked(text);
            for secret in texts.iter().filter(|secret| !secret.trim().is_empty()) {
                let is_all = comparable(text) == comparable(secret);
                *text = if is_all { MASK.into() } else { text.replace(&quote(secret), &quote(MASK)) };
            }
        };
        self.reply.change_quoted_texts(&mask);
    }
}
