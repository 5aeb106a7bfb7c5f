//! Typing text, on either target.

use std::sync::Arc;
use std::time::Duration;

use model::driver::{Checkpoint, Element};
use model::text::{counted, quote};
use model::{Call, Caret, Code, Expected, Field, FieldKind, MASK, Receiver, Result, TextStyle, Window, keystrokes};
use protocol::report::Via;

use super::background::{Pattern, authorize_in_background};
use super::fill::ReadBack;
use super::focus::{FocusGuard, KeyTarget, aim_keys, authorize_more_keys};
use crate::act::arrival::is_confirmed;
use crate::act::receivers::{ReceiverTracker, keep_word_around_secret};
use crate::act::{ActContext, Done, Typed, ready};
use crate::surface::AnySurface;

/// Text with more lines and tabs than this is no form, and asking after each would slow it.
const MAX_FOLLOWED_PARTS: usize = 16;
const MAX_QUOTED_CHARS: usize = 200;
const READ_BACK_LIMIT: Duration = Duration::from_millis(300);

pub(super) async fn type_text(
    act: &mut ActContext<'_>,
    text: &str,
    delay_ms: Option<u64>,
) -> Result<Done<(Typed, (Via, String))>> {
    let text = keystrokes(text)?;
    let amount = match act.request.secret_name() {
        Some(name) => format!("the secret {}", quote(name)),
        None => counted(text.len(), "character"),
    };
    if act.request.in_background
        && act.request.aim.element.is_given()
        && let Some(field) = append_through_accessibility(act, &text).await?
    {
        return Ok(Done::confirmed((Typed(text.len()), (Via::A11y, format!("Added {amount} to {field}")))));
    }
    let target = aim_keys(act, Caret::End).await?;
    let before = match &target.element {
        Some(element) => text_field(act, element).await?,
        None => None,
    };
    if target.element.as_ref().and_then(|element| element.as_native()).is_some_and(|native| native.is_grid_cell()) {
        act.note("Text that is typed into a cell replaces what it held.");
    }
    let check = target.expect(text.len(), Expected::Text(text.clone())).await?;
    let mut tracker = if act.request.enters_a_secret() {
        None
    } else {
        Some(ReceiverTracker::start(act, &target.surface, target.window.as_ref(), &text).await)
    };
    let mut typist = Typist::new(&target, &text, Duration::from_millis(delay_ms.unwrap_or(0)));
    let last = act.begin_last_input(Some(text.len()));
    let sent = type_parts(act, &mut typist, tracker.as_mut(), &text).await;
    if let Some(tracker) = tracker {
        tracker.finish(act, &text).await;
    }
    act.end_last_input(last, sent)?;
    let name = &target.name;
    let is_confirmed = is_confirmed(check.finish(&act.call).await, || format!("Some of the text for {name}"))?;
    let mut summary =
        if is_confirmed { format!("Typed {amount} into {name}.") } else { format!("Sent {amount} to {name}.") };
    if let Some((control, before)) = before {
        summary += &what_it_holds(act, &*control, &before, &text).await?;
    }
    Ok(Done::arrived(is_confirmed, (Typed(text.len()), (Via::Keyboard, summary))))
}

/// The field that `element` stands for, if its text can be read back. A read-only one is refused.
async fn text_field(act: &ActContext<'_>, element: &Arc<dyn Element>) -> Result<Option<(Arc<dyn Element>, Field)>> {
    let (control, field) = match (element.as_page(), element.as_native()) {
        (Some(element), _) => element.control(&act.call).await?,
        (_, Some(native)) if native.role() == "textbox" => (element.clone(), element.field(&act.call).await?),
        _ => return Ok(None),
    };
    // A combo box that is read-only jumps to the option that is typed.
    if field.kind == FieldKind::Text && field.is_read_only && !field.has_list {
        return Err(Code::NotActionable.error(format!("{control} is read-only.")).remedy(ready::READ_ONLY_REMEDY));
    }
    Ok((field.kind == FieldKind::Text && field.text_style != TextStyle::Code).then_some((control, field)))
}

/// A sentence, with a space before it. It is empty if the field has gone, as after an Enter that sent its form.
async fn what_it_holds(
    act: &mut ActContext<'_>,
    control: &dyn Element,
    before: &Field,
    typed: &[char],
) -> Result<String> {
    act.settle().await;
    let Ok(now) = control.field(&act.call.within(READ_BACK_LIMIT)).await else { return Ok(String::new()) };
    let text = now.value.as_str().unwrap_or_default();
    let earlier = before.value.as_str().unwrap_or_default();
    // A secret is masked only as a whole word, which it no longer is once more has been typed after it.
    let had_a_secret = act.services.journal.masked(&act.context.caller, earlier) != earlier;
    if now.takes_secrets || before.takes_secrets || had_a_secret || act.request.enters_a_secret() {
        act.attach(ReadBack(MASK.into()));
        return Ok(if text.is_empty() {
            String::new()
        } else {
            format!(" It holds {}.", counted(text.chars().count(), "character"))
        });
    }
    // Text that may have gone to a password field is not stored, and so neither is a part of it.
    if act.evidence().receiver != Receiver::Plain && text != earlier && !text.contains(&String::from_iter(typed)) {
        return Ok(String::new());
    }
    let skipped = text.chars().count().saturating_sub(MAX_QUOTED_CHARS);
    if skipped > 0 {
        return Ok(format!(" It ends with {}.", quote(&text.chars().skip(skipped).collect::<String>())));
    }
    act.attach(ReadBack(text.into()));
    Ok(format!(" It {}holds {}.", if text == earlier { "still " } else { "" }, quote(text)))
}

/// Adds plain text to a field, and returns the field's name and what it holds. `None`, with nothing done, if that takes real keys.
async fn append_through_accessibility(act: &mut ActContext<'_>, text: &[char]) -> Result<Option<String>> {
    let element = ready::element(act, &act.request.aim.element).await?;
    let field = element.field(&act.call).await?;
    let Some(native) = element.as_native() else { return Ok(None) };
    let is_plain =
        field.kind == FieldKind::Text && !field.takes_secrets && !field.is_read_only && !native.is_in_web_page();
    if !is_plain || text.iter().any(|character| character.is_control()) || native.is_disabled(&act.call).await? {
        return Ok(None);
    }
    let call = authorize_in_background(act, native).await?;
    let whole: String = field.value.as_str().unwrap_or_default().chars().chain(text.iter().copied()).collect();
    match act.deliver(element.set_text(&call, &whole)).await {
        Err(error) if error.code == Code::Unsupported => return Ok(None),
        set => set?,
    };
    act.attach(Pattern("EditableText".into()));
    act.evidence().receiver = Receiver::Plain;
    Ok(Some(format!("{element}.{}", what_it_holds(act, &*element, &field, text).await?)))
}

/// After a Tab or an Enter the rest may go to another field, so the text goes in parts. A secret has no `tracker`.
async fn type_parts(
    act: &mut ActContext<'_>,
    typist: &mut Typist<'_>,
    mut tracker: Option<&mut ReceiverTracker>,
    text: &[char],
) -> Result<()> {
    let parts: Vec<_> = text.split_inclusive(|character| character.is_control()).collect();
    for part in if parts.len() <= MAX_FOLLOWED_PARTS { parts } else { vec![text] } {
        // What a closing Tab or Enter does to the focus says nothing about where the text went.
        let length = part.iter().rposition(|character| !character.is_control()).map_or(0, |last| last + 1);
        let (words, ending) = part.split_at(length);
        if !words.is_empty() {
            if let Some(tracker) = &mut tracker {
                tracker.before_part(act, words).await;
            }
            let sent = typist.send(act, words).await;
            match &mut tracker {
                Some(tracker) => tracker.after_part(act, words).await,
                None => keep_word_around_secret(act, &typist.target.surface, words).await,
            }
            sent?;
        }
        typist.send(act, ending).await?;
    }
    Ok(())
}

/// Sends text, and stops when another application takes the focus, which keys would follow.
struct Typist<'a> {
    target: &'a KeyTarget,
    delay: Duration,
    /// One character is a command as often as not, and may well open another application.
    guards_the_focus: bool,
    /// The window that the current line is for. An Enter or a Tab may rightly move the focus, and so ends that.
    window: Option<Window>,
}

impl<'a> Typist<'a> {
    fn new(target: &'a KeyTarget, text: &[char], delay: Duration) -> Self {
        let guards_the_focus = text.len() > 1;
        Self { target, delay, guards_the_focus, window: target.window.clone().filter(|_| guards_the_focus) }
    }

    async fn send(&mut self, act: &mut ActContext<'_>, text: &[char]) -> Result<()> {
        let surface = &self.target.surface;
        // Under rules each line is authorized anew.
        let has_gates = act.gate().is_active() && matches!(surface, AnySurface::Desktop(_));
        let lines = text.split_inclusive(|character| has_gates && character.is_control());
        let piece_length = if self.delay.is_zero() { usize::MAX } else { 1 };
        for piece in lines.flat_map(|line| line.chunks(piece_length)) {
            let mut call = self.target.call.clone();
            if call.typed() > 0 {
                call.pause(self.delay).await?;
                call = authorize_more_keys(act, surface).await?;
                self.follow_the_focus(&call).await?;
            }
            surface.type_text(&call, piece, &FocusGuard { call: &call, surface, window: self.window.as_ref() }).await?;
            if piece.last().is_some_and(|last| last.is_control()) {
                self.window = None;
            }
            FocusGuard { call: &call, surface, window: self.window.as_ref() }.check().await?;
        }
        Ok(())
    }

    /// Within a line the focus has to stay. A new line is for the window that has the focus now.
    async fn follow_the_focus(&mut self, call: &Call) -> Result<()> {
        let surface = &self.target.surface;
        if let (AnySurface::Desktop(screen), None, true) = (surface, &self.window, self.guards_the_focus) {
            self.window = screen.stack(call).await?.front().cloned();
            return Ok(());
        }
        FocusGuard { call, surface, window: self.window.as_ref() }.check().await
    }
}
