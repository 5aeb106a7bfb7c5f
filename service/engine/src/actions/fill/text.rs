//! Replacing a field's text. One short line is typed, so that handlers of keys and validators run.

use std::sync::Arc;

use model::driver::{Authorized, Element, NativeElement, PageElement};
use model::{Arrival, Caret, Code, Error, Expected, Keysym, Miss, Receiver, Result, TextStyle, keystrokes};
use protocol::report::Via;

use super::Control;
use super::keys::{self, Typist, press_in};
use super::read_back::{Filled, conclude, judge, read_back};
use crate::act::arrival::is_confirmed;
use crate::act::popups::close_popups;
use crate::act::ready::{self, FOR_KEYS};
use crate::act::{ActContext, Recipient};
use crate::actions::background::Pattern;
use crate::actions::focus::{chord, give_focus, thief_in_page};

/// A person would paste more than this.
const MAX_TYPED_CHARS: usize = 200;
const MAX_ATTEMPTS: usize = 3;
const SELECT_ALL: [Keysym; 2] = [Keysym::Control_L, Keysym::a];

fn is_typeable(text: &str) -> bool {
    text.chars().count() <= MAX_TYPED_CHARS && !text.contains(char::is_control)
}

fn is_like_a_date(text: &str) -> bool {
    text.split(|it: char| !it.is_ascii_digit()).filter(|digits| !digits.is_empty()).count() >= 2
}

pub(super) fn would_leave(control: &dyn Element) -> Error {
    Code::NotActionable
        .error(format!(
            "{control} can only be typed into, and a tab or a line break would send the rest to another control."
        ))
        .remedy("Send the value without them, or put it on the clipboard and paste it while editing.")
}

pub(super) async fn fill(act: &mut ActContext<'_>, control: &Control, text: &str) -> Result<Filled> {
    let Control { element, field } = control;
    let popups_before = if element.as_native().is_some() { act.stack().await?.menu_makers } else { Vec::new() };
    replace(act, element, field.text_style, text, true).await?;
    let Some(page) = element.as_page() else {
        act.settle().await;
        // A list of completions would take the next click or key.
        if act.call.has_sent() && !act.request.in_background {
            close_popups(act).await?;
            // A browser's takes no keys, but covers the next field.
            let is_in_browser = element.as_native().is_some_and(|native| native.is_in_web_page());
            if is_in_browser && act.stack().await?.menu_makers.iter().any(|menu| !popups_before.contains(menu)) {
                keys::send(act, &chord(&[Keysym::Escape])).await?;
            }
        }
        return read_back(act, control, text.into()).await;
    };
    match field.text_style {
        TextStyle::Code => return read_code_back(act, control, page, text).await,
        TextStyle::Number => commit(act, page).await?,
        TextStyle::Line if is_like_a_date(text) => close_calendar(act, element, page).await?,
        TextStyle::Line | TextStyle::Lines => {}
    }
    read_back(act, control, text.into()).await
}

/// It would cover the next field, and many pickers take a typed date only when they close.
async fn close_calendar(act: &mut ActContext<'_>, element: &Arc<dyn Element>, field: &dyn PageElement) -> Result<()> {
    // It may be slow to open.
    act.settle().await;
    if field.has_calendar(&act.call).await.unwrap_or(false) {
        let call = act.authorize(Recipient::Element(field, None)).await?;
        field.keep_focus_on_tab(&call).await?;
        press_in(act, element, &[Keysym::Tab]).await?;
        // Leaving is done if the page has replaced the field.
        field.blur(&call).await.or_else(|error| if error.code == Code::StaleRef { Ok(()) } else { Err(error) })?;
    }
    Ok(())
}

/// Leaves the field, which makes it check and store its value, and comes back.
async fn commit(act: &mut ActContext<'_>, field: &dyn PageElement) -> Result<()> {
    let call = act.authorize(Recipient::Element(field, None)).await?;
    match field.blur(&call).await.and(field.focus(&call, Caret::Keep).await) {
        Err(error) if error.code != Code::StaleRef => Err(error),
        _ => Ok(()),
    }
}

async fn read_code_back(
    act: &mut ActContext<'_>,
    control: &Control,
    editor: &dyn PageElement,
    text: &str,
) -> Result<Filled> {
    act.settle().await;
    press_in(act, &control.element, &SELECT_ALL).await?;
    let mut now = editor.copy(&act.call).await?;
    press_in(act, &control.element, &[Keysym::Control_L, Keysym::End]).await?;
    // With nothing to select, an editor copies the caret's line.
    if text.is_empty() && now == "\n" {
        now.clear();
    }
    let verdict = judge(&text.into(), &control.field.value, &now.as_str().into(), false);
    conclude(act, control, now.into(), verdict)
}

/// `is_last` if it completes the act.
pub(super) async fn replace(
    act: &mut ActContext<'_>,
    element: &Arc<dyn Element>,
    style: TextStyle,
    text: &str,
    is_last: bool,
) -> Result<()> {
    act.attach(Via::Keyboard);
    // Until it is seen to arrive, or is read back, the text may have gone to a password field.
    let receiver = act.evidence().receiver;
    act.evidence().receiver = receiver.max(Receiver::Unknown);
    let is_secret = receiver == Receiver::Password || act.request.enters_a_secret();
    let entry = Entry { element, style, text, is_secret, is_last };
    let sends_before = act.call.sends();
    let arrival = match element.as_native() {
        Some(native) => entry.on_desktop(act, native).await,
        None => entry.in_page(act).await,
    };
    if matches!(arrival, Ok(Arrival::Seen)) || act.call.sends() == sends_before {
        act.evidence().receiver = receiver;
    }
    is_confirmed(arrival?, || format!("Some of the text for {element}")).map(drop)
}

struct Entry<'a> {
    element: &'a Arc<dyn Element>,
    style: TextStyle,
    text: &'a str,
    /// A page may echo what it has after each key, and no mask would find those beginnings.
    is_secret: bool,
    is_last: bool,
}

impl Entry<'_> {
    /// Sends the text itself, which is `typed` keys or else one insertion.
    async fn send(
        &self,
        act: &mut ActContext<'_>,
        typed: usize,
        input: impl Future<Output = Result<()>>,
    ) -> Result<()> {
        if !self.is_last {
            return input.await;
        }
        let last = act.begin_last_input((typed > 0).then(|| act.call.typed() + typed));
        let sent = input.await;
        act.end_last_input(last, sent).map(drop)
    }

    /// A page stops whatever would go astray, so it is safe to start again.
    async fn in_page(&self, act: &mut ActContext<'_>) -> Result<Arrival> {
        for _ in 1..MAX_ATTEMPTS {
            let arrival = self.once_in_page(act).await?;
            if !matches!(arrival, Arrival::Missed(_)) {
                return Ok(arrival);
            }
        }
        self.once_in_page(act).await
    }

    async fn once_in_page(&self, act: &mut ActContext<'_>) -> Result<Arrival> {
        let Self { element, style, text, .. } = *self;
        let call = act.authorize(Recipient::Element(&**element, None)).await?;
        let field = element.as_page().ok_or_else(|| Error::internal("Not an element of a page."))?;
        // An editor has a selection of its own, which only its shortcut sets.
        let caret = if style == TextStyle::Code { Caret::Keep } else { Caret::All };
        // A page answers in order, so the second question is about the focus that the first has moved.
        let (has_focus, hears_keys) = tokio::try_join!(biased; element.focus(&call, caret), field.hears_keys(&call))?;
        if !has_focus {
            return Err(Code::NotActionable
                .error(format!("{element} does not take the focus."))
                .remedy("A modal dialog may be in the way. Close it, or click the field and use type."));
        }
        // Keys cost a few milliseconds each, and do nothing more than an insertion where no script listens for them.
        let is_typed =
            hears_keys && matches!(style, TextStyle::Line | TextStyle::Number) && is_typeable(text) && !self.is_secret;
        if !is_typed && style != TextStyle::Code && !text.is_empty() {
            return self.insert(act, &call, hears_keys).await;
        }
        let surface = act.surface().await?;
        let keys: Vec<char> = text.chars().filter(|_| is_typed).collect();
        let count = 1 + keys.len() + usize::from(text.is_empty());
        let check = element.expect(&call, Expected::Keys { count, guarded: count }).await?;
        surface.send(&call, &chord(&SELECT_ALL)).await?;
        let input = async {
            match style {
                _ if text.is_empty() => surface.send(&call, &chord(&[Keysym::BackSpace])).await,
                _ if is_typed => surface.type_text(&call, &keys, &()).await,
                TextStyle::Code if field.paste(&call, text).await? => Ok(()),
                _ => element.set_text(&call, text).await,
            }
        };
        self.send(act, keys.len(), input).await?;
        let arrival = check.finish(&call).await;
        if !is_typed && arrival == Arrival::Seen {
            keys::let_key_handlers_run(act).await?;
        }
        Ok(arrival)
    }

    /// Puts the text into a page's field in one piece, with a key before and after it for a page that `hears_keys`.
    async fn insert(&self, act: &mut ActContext<'_>, call: &Authorized, hears_keys: bool) -> Result<Arrival> {
        let check = self.element.expect(call, Expected::Insertion).await?;
        if hears_keys {
            act.surface().await?.send(call, &chord(&SELECT_ALL)).await?;
        }
        self.send(act, 0, self.element.set_text(call, self.text)).await?;
        let arrival = check.finish(call).await;
        // If the focus has gone to something that takes no text, the page gets no event at all.
        if arrival == Arrival::Unobserved
            && let Some(thief) = thief_in_page(act, &**self.element).await?
        {
            return Ok(Arrival::Missed(Miss { received_by: Some(thief), was_stopped: false }));
        }
        if hears_keys && !matches!(arrival, Arrival::Missed(_)) {
            keys::let_key_handlers_run(act).await?;
        }
        Ok(arrival)
    }

    async fn on_desktop(&self, act: &mut ActContext<'_>, native: &dyn NativeElement) -> Result<Arrival> {
        let Self { element, style, text, .. } = *self;
        // A word processor would correct typed text, and an editor would indent it.
        let prefers_keys = style != TextStyle::Lines && is_typeable(text) && !act.request.in_background;
        if !prefers_keys && !native.is_in_web_page() {
            // A change without that click would leave the application half in its editing mode.
            if !act.request.in_background && native.paragraph_to_enter(&act.call, 0).await?.is_some() {
                give_focus(act, element, None, Caret::Keep).await?;
            }
            let call = act.authorize(Recipient::Element(native, None)).await?;
            match self.send(act, 0, element.set_text(&call, text)).await {
                Err(error) if error.code == Code::Unsupported => {}
                set => return set.map(|()| act.attach(Pattern("EditableText".into()))).map(|()| Arrival::Seen),
            }
        }
        let keys = keystrokes(text)?;
        if keys.contains(&'\t') || (keys.contains(&'\n') && style != TextStyle::Lines) {
            return Err(would_leave(native));
        }
        act.save_layout().await?;
        ready::point_of(act, element, FOR_KEYS).await?;
        give_focus(act, element, None, Caret::All).await?;
        let call = act.authorize(Recipient::Focus).await?;
        let check = element.expect(&call, Expected::Text(keys.clone())).await?;
        let typist = Typist::for_control(act, &call, native).await?;
        let erase = if keys.is_empty() { chord(&[Keysym::Delete]) } else { Vec::new() };
        self.send(act, keys.len(), typist.send(&[chord(&SELECT_ALL), erase].concat(), &keys)).await?;
        let arrival = check.finish(&call).await;
        // A field that offers to complete the text has selected its addition.
        let now = element.field(&call).await.map(|field| field.value).unwrap_or_default();
        let is_completed = now
            .as_str()
            .is_some_and(|now| now.len() > text.len() && now.to_lowercase().starts_with(&text.to_lowercase()));
        if is_completed && arrival == Arrival::Seen {
            typist.send(&chord(&[Keysym::Delete]), &[]).await?;
        }
        Ok(arrival)
    }
}
