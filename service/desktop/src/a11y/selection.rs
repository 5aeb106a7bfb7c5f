//! Selecting text, which may be spread over many objects: Writer's paragraphs, or a page's links and boxes.

use std::ops::Range;
use std::sync::Arc;
use std::time::Duration;

use atspi::{Role, State};
use futures::FutureExt;
use futures::future::{BoxFuture, try_join_all};
use model::driver::Authorized;
use model::{Call, Code, Error, Input, Key, Keysym, Observed, Result};

use super::native::Native;
use super::object::Object;
use super::words::EMBEDDED;
use super::writer;

const MAX_OBJECTS: usize = 5000;
const MAX_NESTING: usize = 64;
const MAX_CHARS: usize = 1_000_000;
const SCROLL_ANYWHERE: u32 = 6;
const STILL: Duration = Duration::from_millis(120);
const MAX_ARROW_KEYS: usize = 2000;
/// A list's number and a letter's accent take no key, so the first count may overshoot.
const MAX_CORRECTIONS: usize = 6;

/// A stretch of one object's text.
struct Run {
    object: Object,
    text: String,
    /// Its start in the object, in the toolkit's units.
    offset: i32,
    /// Qt and LibreOffice count an emoji as two.
    is_utf16: bool,
    is_paragraph_start: bool,
}

impl Run {
    fn units(&self, character: char) -> i32 {
        if self.is_utf16 { character.len_utf16() as i32 } else { 1 }
    }

    /// The offset in the object that is this many characters into the run.
    fn offset_of(&self, characters: usize) -> i32 {
        self.offset + self.text.chars().take(characters).map(|character| self.units(character)).sum::<i32>()
    }

    /// The reverse. `None` if `offset` is outside the run.
    fn characters_to(&self, offset: i32) -> Option<usize> {
        let ends = self.text.chars().scan(self.offset, |at, character| {
            *at += self.units(character);
            Some(*at)
        });
        [self.offset].into_iter().chain(ends).position(|at| at == offset)
    }
}

/// All the text in an element.
#[derive(Default)]
pub(crate) struct Passage {
    /// Each with the number of characters before it.
    runs: Vec<(usize, Run)>,
    text: String,
    is_cut: bool,
}

impl Passage {
    async fn of(call: &Call, element: &Native) -> Result<Self> {
        let Native { object, kind, .. } = element;
        if kind.is(&[Role::PasswordText]) {
            let error = Code::Unsupported.error(format!("{element} hides its text."));
            return Err(error.remedy("Select all of it with the key ctrl+a."));
        }
        let parts =
            if kind.is(&[Role::DocumentText]) { writer::paragraphs(call, object).await? } else { vec![object.clone()] };
        let runs = try_join_all(parts.iter().map(|part| runs_in(call, part.clone(), 0))).await?;
        let passage = Self::joining(runs.into_iter().flatten());
        if passage.runs.is_empty() {
            let error = Code::Unsupported.error(format!("{element} offers no text that can be selected."));
            return Err(error.remedy("Drag between words that are found with ocr: true."));
        }
        Ok(passage)
    }

    fn joining(runs: impl IntoIterator<Item = Run>) -> Self {
        let mut passage = Self::default();
        let mut length = 0;
        for run in runs {
            if run.is_paragraph_start && !passage.runs.is_empty() {
                passage.text.push('\n');
                length += 1;
            }
            let start = length;
            length += run.text.chars().count();
            passage.text += &run.text;
            passage.runs.push((start, run));
        }
        Self { is_cut: length >= MAX_CHARS, ..passage }
    }

    /// The run that has the character at `place`, or else the one that ends there, and the offset in its object.
    fn locate(&self, place: usize, is_end: bool) -> (&Run, i32) {
        let after = self.runs.partition_point(|(start, _)| *start < place || (*start == place && !is_end));
        let (start, run) = &self.runs[after.saturating_sub(1)];
        (run, run.offset_of(place.saturating_sub(*start)))
    }

    /// What is selected, or else where the caret is.
    async fn selection(&self, call: &Call) -> Result<Option<Range<usize>>> {
        let each = self.runs.iter().map(async |(start, run)| {
            let own = run.offset..run.offset_of(usize::MAX);
            let place = |offset: i32| Some(start + run.characters_to(offset)?);
            let selected = run.object.selected(call).await?.map(|it| it.start.max(own.start)..it.end.min(own.end));
            Ok::<_, Error>(selected.filter(|it| !it.is_empty()).and_then(|it| Some(place(it.start)?..place(it.end)?)))
        });
        let selected = try_join_all(each).await?.into_iter().flatten().reduce(|first, last| first.start..last.end);
        let each = self.runs.iter().map(async |(start, run)| {
            let caret = run.object.property::<i32>(call, "Text.CaretOffset").await?;
            Ok::<_, Error>(caret.and_then(|caret| run.characters_to(caret)).map(|characters| start + characters))
        });
        let caret = try_join_all(each).await?.into_iter().flatten().next();
        // If Writer's caret is elsewhere, the selection runs on beyond what was in view.
        let runs_on = caret.is_none() && self.runs.iter().any(|(_, run)| run.object.app.is_libreoffice());
        Ok(selected.filter(|_| !runs_on).or(caret.map(|caret| caret..caret)))
    }

    /// The same once it has stopped changing. Writer answers a ping while it scrolls, with keys still unread, and a
    /// browser tells of its page's selection a moment later.
    async fn settled_selection(&self, call: &Call) -> Result<Option<Range<usize>>> {
        let mut last = self.selection(call).await?;
        loop {
            call.pause(STILL).await?;
            let now = self.selection(call).await?;
            if std::mem::replace(&mut last, now) == last {
                return Ok(last);
            }
        }
    }
}

/// The runs of `object` and of what is embedded in it, in reading order.
fn runs_in(call: &Call, object: Object, nesting: usize) -> BoxFuture<'_, Result<Vec<Run>>> {
    let read = async move {
        let (length, text, count) = futures::try_join!(
            object.property::<i32>(call, "Text.CharacterCount"),
            object.text(call, MAX_CHARS, false),
            object.property::<i32>(call, "Accessible.ChildCount"),
        )?;
        let has_parts = text.as_ref().is_none_or(|text| text.contains(EMBEDDED))
            && (1..=MAX_OBJECTS as i32).contains(&count.unwrap_or_default())
            && nesting < MAX_NESTING;
        let children = if has_parts { object.children(call).await? } else { Vec::new() };
        let each = children.into_iter().map(async |child| {
            let kind = child.role(call).await?;
            let mut runs =
                if kind.is(&[Role::PasswordText]) { Vec::new() } else { runs_in(call, child, nesting + 1).await? };
            let is_inline = kind.is(&[Role::Link, Role::Static, Role::Subscript, Role::Superscript, Role::Image]);
            runs.iter_mut().take(1).for_each(|first| first.is_paragraph_start = !is_inline);
            Ok::<_, Error>((runs, is_inline))
        });
        let mut inner = try_join_all(each).await?.into_iter();
        let Some(text) = text else { return Ok(inner.flat_map(|(runs, _)| runs).collect()) };
        let is_utf16 = length.is_some_and(|length| length as usize != text.chars().count());
        let (mut runs, mut offset, mut is_paragraph_start) = (Vec::new(), 0, true);
        for piece in text.split(EMBEDDED) {
            let run = Run { object: object.clone(), text: piece.into(), offset, is_utf16, is_paragraph_start };
            offset = run.offset_of(usize::MAX) + 1;
            runs.extend((!piece.is_empty() || text.is_empty()).then_some(run));
            let (embedded, is_inline) = inner.next().unwrap_or((Vec::new(), true));
            runs.extend(embedded);
            is_paragraph_start = !is_inline;
        }
        Ok(runs)
    };
    read.boxed()
}

impl Object {
    /// Its text, with that of what is embedded in it.
    pub async fn whole_text(&self, call: &Call) -> Result<String> {
        Ok(Passage::joining(runs_in(call, self.clone(), 0).await?).text)
    }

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
        let passage = Arc::new(Passage::of(call, self).await?);
        *self.passage.lock() = Some(passage.clone());
        Ok(passage)
    }

    /// The one that was read last, since in Writer the same numbers mean other words once it has scrolled.
    async fn passage(&self, call: &Call) -> Result<Arc<Passage>> {
        let known = self.passage.lock().clone();
        match known {
            Some(passage) => Ok(passage),
            None => self.read_passage(call).await,
        }
    }

    pub async fn selectable_text(&self, call: &Call) -> Result<Observed<String>> {
        let passage = self.read_passage(call).await?;
        let gap = passage.is_cut.then(|| format!("The text has more than {MAX_CHARS} characters."));
        Ok(Observed { value: passage.text.clone(), gap })
    }

    pub async fn selection(&self, call: &Call) -> Result<Option<Range<usize>>> {
        self.passage(call).await?.selection(call).await
    }

    pub async fn scroll_to_words(&self, call: &Authorized, words: &str) -> Result<()> {
        if self.kind.is(&[Role::DocumentText]) {
            writer::scroll_to_words(call, &self.object, words).await?;
        }
        Ok(())
    }

    pub async fn select(&self, call: &Authorized, characters: Range<usize>) -> Result<()> {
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

    /// Accessibility selects within one object only.
    async fn extend_by_keys(&self, call: &Authorized, passage: &Passage, end: usize) -> Result<()> {
        for _ in 0..MAX_CORRECTIONS {
            self.screen.catch_up(call).await?;
            let has_focus = self.screen.stack(call).await?.focused().is_some_and(|it| it.xid == self.around.window);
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
