//! Text that may be spread over many objects: Writer's paragraphs, or a page's links and boxes.

use std::ops::Range;
use std::time::Duration;

use atspi::Role;
use futures::FutureExt;
use futures::future::{BoxFuture, try_join_all};
use model::{Call, Error, Result};

use super::object::Object;
use super::words::EMBEDDED;

const MAX_OBJECTS: usize = 5000;
const MAX_NESTING: usize = 64;
const MAX_CHARS: usize = 1_000_000;
const STILL: Duration = Duration::from_millis(120);

/// A stretch of one object's text.
pub(super) struct Run {
    pub object: Object,
    pub text: String,
    /// Its start in the object, in the toolkit's units.
    pub offset: i32,
    /// Qt and LibreOffice count an emoji as two.
    is_utf16: bool,
    is_paragraph_start: bool,
}

impl Run {
    fn units(&self, character: char) -> i32 {
        if self.is_utf16 { character.len_utf16() as i32 } else { 1 }
    }

    /// The offset in the object that is this many characters into the run.
    pub fn offset_of(&self, characters: usize) -> i32 {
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

/// The text in an element.
#[derive(Default)]
pub(crate) struct Passage {
    /// Each with the number of characters before it.
    runs: Vec<(usize, Run)>,
    pub text: String,
    /// A sentence that says why the text stops short of its end.
    pub gap: Option<String>,
    length: usize,
}

impl Passage {
    pub(super) fn joining(runs: impl IntoIterator<Item = Run>) -> Self {
        let mut passage = Self::default();
        for run in runs {
            passage.push(run);
        }
        passage
    }

    /// For runs whose places in a longer text are known. It has no text of its own.
    pub(super) fn placing(runs: impl IntoIterator<Item = (usize, Run)>) -> Self {
        let mut runs = Vec::from_iter(runs);
        runs.sort_by_key(|(start, _)| *start);
        Self { runs, ..Self::default() }
    }

    /// Returns the characters that it takes.
    pub(super) fn push(&mut self, run: Run) -> Range<usize> {
        if run.is_paragraph_start && !self.runs.is_empty() {
            self.text.push('\n');
            self.length += 1;
        }
        let start = self.length;
        self.length += run.text.chars().count();
        self.text += &run.text;
        self.runs.push((start, run));
        if self.length >= MAX_CHARS {
            self.gap = Some(format!("The text has more than {MAX_CHARS} characters."));
        }
        start..self.length
    }

    /// The run that has the character at `place`, or else the one that ends there, and the offset in its object.
    pub(super) fn locate(&self, place: usize, is_end: bool) -> (&Run, i32) {
        let after = self.runs.partition_point(|(start, _)| *start < place || (*start == place && !is_end));
        let (start, run) = &self.runs[after.saturating_sub(1)];
        (run, run.offset_of(place.saturating_sub(*start)))
    }

    /// What is selected, or else where the caret is.
    pub(super) async fn selection(&self, call: &Call) -> Result<Option<Range<usize>>> {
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
    pub(super) async fn settled_selection(&self, call: &Call) -> Result<Option<Range<usize>>> {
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
pub(super) fn runs_in(call: &Call, object: Object, nesting: usize) -> BoxFuture<'_, Result<Vec<Run>>> {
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
}
