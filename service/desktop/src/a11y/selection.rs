//! Selecting text, and reading what is selected.

use std::ops::Range;
use std::sync::Arc;

use atspi::{Role, State};
use model::driver::Authorized;
use model::{Call, Code, Input, Key, Keysym, Observed, Result};

use super::native::Native;
use super::object::Object;
use super::passage::{Passage, runs_in};
use super::roles::Kind;
use super::writer::{self, Screens};

const SCROLL_ANYWHERE: u32 = 6;
const MAX_ARROW_KEYS: usize = 2000;
/// A list's number and a letter's accent take no key, so the first count may overshoot.
const MAX_CORRECTIONS: usize = 6;

/// An element's text as it was last read, since in Writer the same numbers mean other words once it has scrolled.
#[derive(Clone, Default)]
pub(crate) struct KnownText {
    passage: Option<Arc<Passage>>,
    /// If it was read by scrolling.
    screens: Option<Arc<Screens>>,
}

impl Object {
    /// The offsets of its selected text, if it has any.
    pub async fn selected(&self, call: &Call) -> Result<Option<Range<i32>>> {
        // GTK 4 answers with whatever was in its variables if it has none.
        if self.ask::<i32>(call, "Text.GetNSelections", &()).await?.unwrap_or_default() < 1 {
            return Ok(None);
        }
        let ends: Option<(i32, i32)> = self.ask(call, "Text.GetSelection", &0).await?;
        Ok(ends.map(|(one, other)| one.min(other)..one.max(other)).filter(|it| it.start >= 0 && !it.is_empty()))
    }

    /// Toolkits take one call or the other, depending on whether something is selected.
    async fn select(&self, call: &Authorized, offsets: Range<i32>) -> Result<()> {
        let Range { start, end } = offsets;
        self.ask::<bool>(call, "Text.SetSelection", &(0, start, end)).await?;
        if self.selected(call).await? != Some(offsets) {
            self.ask::<bool>(call, "Text.AddSelection", &(start, end)).await?;
        }
        Ok(())
    }
}

impl Native {
    async fn read_passage(&self, call: &Call) -> Result<Arc<Passage>> {
        if self.kind.is(&[Role::PasswordText]) {
            let error = Code::Unsupported.error(format!("{self} is a password field, so its text can't be searched."));
            return Err(error.remedy("Select all of it with the key ctrl+a."));
        }
        let runs = if self.kind.is(&[Role::DocumentText]) {
            writer::runs_in_view(call, &self.object).await?
        } else {
            runs_in(call, self.object.clone(), 0).await?
        };
        if runs.is_empty() {
            let error = Code::Unsupported.error(format!("{self} offers no text that can be selected."));
            return Err(error.remedy("Drag between words that are found with ocr: true."));
        }
        Ok(self.known_text.lock().passage.insert(Arc::new(Passage::joining(runs))).clone())
    }

    async fn passage(&self, call: &Call) -> Result<Arc<Passage>> {
        let known = self.known_text.lock().passage.clone();
        match known {
            Some(passage) => Ok(passage),
            None => self.read_passage(call).await,
        }
    }

    fn screens(&self) -> Option<Arc<Screens>> {
        self.known_text.lock().screens.clone()
    }

    pub async fn selectable_text(&self, call: &Call) -> Result<Observed<String>> {
        let observed = |passage: &Passage| Observed { value: passage.text.clone(), gap: passage.gap.clone() };
        Ok(match self.screens() {
            Some(screens) => observed(&screens.whole),
            None => observed(&*self.read_passage(call).await?),
        })
    }

    pub async fn selection(&self, call: &Call) -> Result<Option<Range<usize>>> {
        self.passage(call).await?.selection(call).await
    }

    pub async fn look_for_words(&self, call: &Authorized, words: &str, nth: Option<usize>) -> Result<()> {
        if self.kind.is(&[Role::DocumentText]) {
            let screens = Screens::read(call, &self.object, words, nth).await?;
            *self.known_text.lock() = KnownText { passage: None, screens: screens.map(Arc::new) };
        }
        Ok(())
    }

    pub async fn paragraph_to_enter(&self, call: &Call, place: usize) -> Result<Option<Self>> {
        let may_be_on_a_slide = [Role::Paragraph, Role::Panel, Role::DocumentPresentation, Role::DocumentFrame];
        if !self.object.app.is_libreoffice() || !self.kind.is(&may_be_on_a_slide) {
            return Ok(None);
        }
        let object = self.passage(call).await?.locate(place, false).0.object.clone();
        let needs_a_click = object.is_text_on_a_slide(call).await? && !object.has(call, State::Focused).await?;
        let paragraph = Self { object, kind: Kind::Known(Role::Paragraph), role: "textbox", ..self.clone() };
        Ok(needs_a_click.then_some(paragraph))
    }

    pub async fn select(&self, call: &Authorized, characters: Range<usize>) -> Result<()> {
        if let Some(screens) = self.screens() {
            let shown = screens.scroll_to(call, &characters).await?;
            self.known_text.lock().passage = Some(Arc::new(shown));
        }
        let passage = self.passage(call).await?;
        let (first, start) = passage.locate(characters.start, false);
        let (last, end) = passage.locate(characters.end, true);
        let object = &first.object;
        if !object.has(call, State::Focused).await? || object.app.is_libreoffice() {
            object.ask::<bool>(call, "Component.GrabFocus", &()).await?;
        }
        call.note_sent();
        if object.app.is_libreoffice() {
            // Moving the caret alone would extend a selection that began in another paragraph.
            object.ask::<bool>(call, "Text.SetSelection", &(0, start, start)).await?;
            // Writer now takes a selection to be under way, so shift with an arrow would begin none. A plain key ends that.
            let is_writer = self.kind.is(&[Role::DocumentText, Role::Paragraph, Role::Heading]);
            if characters.is_empty() && is_writer && self.has_the_keys(call).await? {
                self.screen.send(call, &Input::holding(&[Key(Keysym::End)], [])).await?;
                self.screen.catch_up(call).await?;
                passage.settled_selection(call).await?;
            }
        } else if object.selected(call).await?.is_some() {
            object.ask::<bool>(call, "Text.RemoveSelection", &0).await?;
        }
        object.ask::<bool>(call, "Text.SetCaretOffset", &start).await?;
        if !characters.is_empty() && object.path == last.object.path {
            object.select(call, start..end).await?;
        } else if !characters.is_empty() {
            object.select(call, start..first.offset_of(usize::MAX)).await?;
            self.extend_by_keys(call, &passage, characters.end).await?;
        }
        // Early GTK 4 has no such call, and scrolls to its caret by itself.
        if !object.app.is_gtk4 {
            object.ask::<bool>(call, "Text.ScrollSubstringTo", &(start, start + 1, SCROLL_ANYWHERE)).await?;
        }
        Ok(())
    }

    async fn has_the_keys(&self, call: &Call) -> Result<bool> {
        Ok(self.screen.stack(call).await?.focused().is_some_and(|it| it.xid == self.around.window))
    }

    /// Accessibility selects within one object only.
    async fn extend_by_keys(&self, call: &Authorized, passage: &Passage, end: usize) -> Result<()> {
        for _ in 0..MAX_CORRECTIONS {
            self.screen.catch_up(call).await?;
            let has_focus = self.has_the_keys(call).await?;
            let now = passage.settled_selection(call).await?.filter(|now| has_focus && now.end != end);
            let Some(now) = now.filter(|now| now.end.abs_diff(end) <= MAX_ARROW_KEYS) else { break };
            let arrow = Input::holding(&[Key(if now.end < end { Keysym::Right } else { Keysym::Left })], []);
            self.screen
                .send(call, &Input::holding(&[Key(Keysym::Shift_L)], arrow.repeat(now.end.abs_diff(end))))
                .await?;
        }
        Ok(())
    }
}
