//! Writer's document, whose children are only what is in view.
//!
//! A paragraph names its neighbours as relatives, but nobody may ask for those: an object that is made for a paragraph out
//! of view goes on saying so after it has been scrolled in.

use std::collections::HashMap;
use std::ops::Range;
use std::time::Instant;

use atspi::Role;
use futures::future::try_join_all;
use model::driver::Authorized;
use model::text::count_whole_words;
use model::{Call, Code, Error, Gap, GapKind, Node, Rect, Result, Tree};

use super::native::Native;
use super::object::Object;
use super::office_bar::{Bar, MAX_STEPS};
use super::passage::{Passage, Run, runs_in};

const MAX_NESTING: usize = 16;
/// If the text ends further above the view's edge than this, none follows.
const MAX_PARAGRAPH_GAP: i32 = 60;
/// Fewer may well be empty paragraphs with an indent.
const MIN_WITHHELD: usize = 3;

/// Those in view, in the order of the document.
async fn paragraphs(call: &Call, document: &Object) -> Result<Vec<Object>> {
    let mut parts = vec![(document.clone(), false)];
    for _ in 0..MAX_NESTING {
        let each = parts.into_iter().map(async |(object, is_paragraph)| {
            if is_paragraph {
                return Ok(vec![(object, true)]);
            }
            let each = object.children(call).await?.into_iter().map(async |child| {
                child.role(call).await.map(|kind| (child, kind.is(&[Role::Paragraph, Role::Heading])))
            });
            try_join_all(each).await
        });
        parts = try_join_all(each).await?.concat();
    }
    Ok(parts.into_iter().map(|(object, _)| object).collect())
}

pub(super) async fn runs_in_view(call: &Call, document: &Object) -> Result<Vec<Run>> {
    let each = paragraphs(call, document).await?.into_iter().map(|paragraph| runs_in(call, paragraph, 0));
    Ok(try_join_all(each).await?.into_iter().flatten().collect())
}

/// A document's text, read by scrolling from its start one screen at a time.
pub(crate) struct Screens {
    pub whole: Passage,
    /// For each screen, where its runs are in `whole`.
    places: Vec<Vec<Range<usize>>>,
    document: Object,
    bar: Bar,
}

impl Screens {
    /// It goes as far as the `nth` occurrence of `words`, and scrolls back. `None` if what is in view will do.
    pub(super) async fn read(
        call: &Authorized,
        document: &Object,
        words: &str,
        nth: Option<usize>,
    ) -> Result<Option<Self>> {
        let in_view = Passage::joining(runs_in_view(call, document).await?);
        let will_do = nth.is_none() && count_whole_words(&in_view.text, words) == 1;
        let Some(bar) = Bar::vertical_beside(call, document).await?.filter(|_| !will_do) else { return Ok(None) };
        let mut screens = Self { whole: Passage::default(), places: Vec::new(), document: document.clone(), bar };
        let outcome = screens.read_up_to(call, words, nth).await;
        screens.bar.move_to(call, screens.bar.start).await?;
        let is_all_in_view = screens.bar.start == 0 && screens.places.len() == 1 && screens.whole.gap.is_none();
        outcome.map(|()| (!is_all_in_view).then_some(screens))
    }

    async fn read_up_to(&mut self, call: &Authorized, words: &str, nth: Option<usize>) -> Result<()> {
        // The other half is for scrolling back, and to the words.
        let deadline = Instant::now() + call.remaining() / 2;
        self.bar.move_to(call, 0).await?;
        if let Some(last) = paragraphs(call, &self.document).await?.last() {
            self.bar.measure_page(call, last).await?;
        }
        // The first screen has to leave the view once: see `has_withheld_text`.
        self.bar.next_page(call).await?;
        self.bar.next_page(call).await?;
        self.bar.move_to(call, 0).await?;
        // A paragraph that stays in view stays the same object.
        let mut last_screen = HashMap::new();
        loop {
            let runs = runs_in_view(call, &self.document).await?;
            let keys: Vec<_> = runs.iter().map(|run| (run.object.path.clone(), run.offset)).collect();
            let each = runs.into_iter().zip(&keys);
            let places: Vec<Range<usize>> =
                each.map(|(run, key)| last_screen.remove(key).unwrap_or_else(|| self.whole.push(run))).collect();
            last_screen = keys.into_iter().zip(places.clone()).collect();
            self.places.push(places);
            let has_enough = nth.is_some_and(|nth| count_whole_words(&self.whole.text, words) >= nth);
            if has_enough || self.whole.gap.is_some() || !self.bar.next_page(call).await? {
                return Ok(());
            }
            let count = self.places.len();
            if count >= MAX_STEPS || Instant::now() > deadline {
                let more_time = if count < MAX_STEPS { " A larger timeoutMs reads more." } else { "" };
                let advice = "With nth, the first matches are enough.";
                self.whole.gap =
                    Some(format!("Only the document's first {count} screens were read. {advice}{more_time}"));
                return Ok(());
            }
        }
    }

    /// Returns the runs that are then in view, at their places in the whole.
    pub(super) async fn scroll_to(&self, call: &Authorized, characters: &Range<usize>) -> Result<Passage> {
        let shows = |places: &[Range<usize>], at: usize| places.iter().any(|it| (it.start..=it.end).contains(&at));
        let screen = self.places.iter().position(|it| shows(it, characters.start) && shows(it, characters.end));
        let screen = screen.ok_or_else(|| {
            let error = Code::NotActionable
                .error("Writer exposes only the text in view, and those words do not fit on one screen.");
            error.remedy("Put the caret before them, and extend the selection with shift and the arrow keys.")
        })?;
        // Only the same steps are sure to lead to the same view.
        self.bar.move_to(call, 0).await?;
        for _ in 0..screen {
            self.bar.next_page(call).await?;
        }
        let (runs, places) = (runs_in_view(call, &self.document).await?, &self.places[screen]);
        let letters: Vec<char> = self.whole.text.chars().collect();
        let is_as_read =
            |(run, place): (&Run, &Range<usize>)| run.text.chars().eq(letters[place.clone()].iter().copied());
        if runs.len() != places.len() || !runs.iter().zip(places).all(is_as_read) {
            return Err(Code::NotActionable
                .error("The document changed while it was searched.")
                .remedy("Wait until it stops changing, then try again."));
        }
        Ok(Passage::placing(places.iter().map(|place| place.start).zip(runs)))
    }
}

/// After a far jump of the caret in a long document, Writer says that the paragraphs that came into view are empty, until
/// they have left it. Their first letter is then placed at the end of their text, and not at their left edge.
async fn has_withheld_text(call: &Call, in_view: &Tree<Native>) -> Result<bool> {
    let is_empty = |(node, native): &&(Node, Native)| {
        native.kind.is(&[Role::Paragraph]) && node.value.as_deref().is_none_or(str::is_empty)
    };
    let each = in_view.nodes.iter().filter(is_empty).map(async |(node, native)| {
        let letter = native.object.bounds_of_character(call, 0).await?;
        let is_aligned = |x: i32| [node.bounds.x, node.bounds.centre().x].iter().any(|at| x.abs_diff(*at) <= 2);
        Ok::<_, Error>(letter.is_some_and(|letter| !is_aligned(letter.x)))
    });
    Ok(try_join_all(each).await?.into_iter().filter(|is_withheld| *is_withheld).count() >= MIN_WITHHELD)
}

/// `in_view` is the tree below the document, which lies at `area`.
pub(super) async fn gap_beyond_view(
    call: &Call,
    document: &Object,
    area: Rect,
    in_view: &Tree<Native>,
) -> Result<Option<Gap>> {
    let (attributes, bar) = futures::try_join!(document.attributes(call), Bar::vertical_beside(call, document))?;
    let has_more = attributes.get("total-pages").is_some_and(|pages| pages != "1")
        || bar.is_some_and(|bar| bar.start > 0)
        || in_view.nodes.iter().any(|(node, _)| node.bounds.bottom() + MAX_PARAGRAPH_GAP > area.bottom());
    if has_more && has_withheld_text(call, in_view).await? {
        let reason = "Writer offers only the text in view, and seems to give some of that as empty. \
            Scroll a screen away and back, or use select_text.";
        return Ok(Some(GapKind::Pages.because(reason)));
    }
    Ok(has_more
        .then(|| GapKind::Pages.because("Writer offers only the text in view. select_text scrolls to any words.")))
}
