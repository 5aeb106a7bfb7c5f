//! Finding what a locator means when some of it is about pixels.

use model::text::{quote, ranked, similarity};
use model::{Code, Error, Result};
use protocol::Action;
use protocol::args::Locator;
use scene::{reads_as, spelling};

use super::{Patch, Traits, rows_of};
use crate::handle::Handle;
use crate::search::Sought;
use crate::step::Step;
use crate::tree::matching::{describe, matches};
use crate::tree::{Row, outline};
use crate::view::{Look, View};

const NEAREST: usize = 3;
/// Doubtful text that is this like a label may be that label.
const NEAR_MISS: f64 = 0.88;

fn chain(wanted: &Locator) -> impl Iterator<Item = &Locator> {
    std::iter::successors(Some(wanted), |inner| inner.within.as_deref())
}

/// The texts that OCR has to find.
pub(super) fn ocr_parts(wanted: &Locator) -> Vec<&str> {
    let mut parts: Vec<_> = chain(wanted).filter_map(Locator::ocr_words).collect();
    parts.dedup_by_key(|part| spelling(part));
    parts
}

fn text_traits(row: &Row) -> Option<&Traits> {
    row.seen.as_ref().map(|seen| &seen.traits).filter(|traits| traits.shape.is_none())
}

pub(crate) fn is_doubtful(row: &Row) -> bool {
    text_traits(row).is_some_and(|traits| traits.is_doubtful)
}

/// Whole labels if there are any, else parts of longer ones. Doubtful text is a rival, but never a match by itself.
fn text_matches(rows: &[Row], scope: &[usize], wanted: &Locator) -> Vec<usize> {
    let words = wanted.ocr_words().unwrap_or_default();
    let label = spelling(words);
    let fitting = |fits: &dyn Fn(&Row, &Traits) -> bool| -> Vec<usize> {
        let fits = |row: &Row| text_traits(row).is_some_and(|traits| fits(row, traits));
        scope.iter().copied().filter(|index| fits(&rows[*index])).collect()
    };
    let mut found = fitting(&|row, traits| {
        let own = spelling(&row.node.name);
        let is_near = || own.len().abs_diff(label.len()) <= 1 && similarity(&own, &label) >= NEAR_MISS;
        traits.part.is_none() && (reads_as(&row.node.name, words) || (traits.is_doubtful && is_near()))
    });
    if found.is_empty() && wanted.name.is_none() {
        found = fitting(&|_, traits| traits.part.as_ref() == Some(&label));
    }
    if found.iter().all(|index| is_doubtful(&rows[*index])) {
        found.clear();
    }
    found.sort_by_key(|index| rows[*index].is_blocked);
    found
}

impl Step<'_> {
    fn is_pixels(&self, wanted: &Locator) -> bool {
        wanted.ocr == Some(true) || wanted.reference.is_some_and(|it| self.engine.refs.lock().marks.get(it).is_some())
    }

    /// Whether it, or something that it is within, is found in pixels.
    pub(crate) fn is_by_sight(&self, wanted: &Locator) -> bool {
        chain(wanted).any(|link| self.is_pixels(link))
    }

    /// Pixels have no value, no contents and no focus of their own.
    pub(crate) fn refuse_pixels_where_useless(&self) -> Result<()> {
        use Action::*;
        let wanted = match &self.request.action {
            ReadA11y(read) => read.root.clone(),
            Fill(_) | Focus(_) | Upload(_) | ReadText(_) | ReadDom(_) | ReadCombined(_) => {
                self.request.aim.element.locator()
            }
            _ => None,
        };
        if wanted.is_some_and(|wanted| self.is_pixels(&wanted)) {
            let message =
                format!("{} needs an element of the tree, and this one is only pixels.", self.request.spec.name);
            return Err(Code::Unsupported.error(message).remedy("Use click, key and type, and read with read_scene."));
        }
        Ok(())
    }

    /// The rows that finding `wanted` takes: the tree's, those of its refs, and what OCR reads.
    pub(crate) async fn sight_view(&mut self, wanted: &Locator, look: &Look) -> Result<View> {
        let parts = ocr_parts(wanted);
        let (layers, mut rows) = if parts.is_empty() {
            (self.layers(look.window, None).await?, Vec::new())
        } else {
            let (layers, reading) = self.start_reading(look.window, None).await?;
            let mut rows = rows_of(&layers, &reading.await?, &parts);
            rows.retain(|row| text_traits(row).is_some());
            (layers, rows)
        };
        if let Some(mark) = wanted.anchor().and_then(|reference| self.engine.refs.lock().marks.get(reference))
            && let Some(row) = mark.find_in(&layers)?
            && rows.iter().all(|other| other.node.key != row.node.key)
        {
            rows.push(row);
        }
        let mut view = match chain(wanted).all(|link| self.is_pixels(link)) {
            true => View::of(model::Tree::default(), layers.source, None),
            false => self.tree_view(look).await?,
        };
        let stage = self.stage().await?;
        for (seen, row) in rows.into_iter().filter_map(|row| Some((row.seen.clone()?, row))) {
            let (stage, bounds, key) = (stage.clone(), row.node.bounds, row.node.key.clone());
            view.add(row, Handle::Seen(Patch { stage, seen, bounds, key, description: String::new() }));
        }
        view.is_by_sight = true;
        Ok(view)
    }

    /// Pixels have no children, so `within` goes by place.
    fn lying_within(&self, view: &View, within: Option<&Locator>) -> Result<Sought<Vec<usize>>> {
        let Some(within) = within else { return Ok(Ok((0..view.rows.len()).collect())) };
        Ok(self.pick(view, within)?.map(|outer| {
            let layer = |row: &Row| row.seen.as_ref().map(|seen| seen.layer.area);
            let is_inside = |row: &Row| {
                let outer = &view.rows[outer];
                outer.node.bounds.contains(row.node.bounds.centre())
                    && layer(outer).zip(layer(row)).is_none_or(|(outer, own)| outer == own)
            };
            (0..view.rows.len()).filter(|index| is_inside(&view.rows[*index])).collect()
        }))
    }

    pub(crate) fn sight_matches(&self, view: &View, wanted: &Locator) -> Result<Sought<Vec<usize>>> {
        Ok(self.lying_within(view, wanted.within.as_deref())?.map(|scope| {
            if wanted.ocr == Some(true) {
                return text_matches(&view.rows, &scope, wanted);
            }
            let mut found = matches(&view.rows, 0..view.rows.partition_point(|row| row.seen.is_none()), wanted);
            found.retain(|index| scope.contains(index));
            found
        }))
    }

    /// Why there is no such row, if it was to come from pixels.
    pub(crate) fn missing_from_sight(&self, view: &View, wanted: &Locator) -> Result<Option<Error>> {
        if let Some(reference) = wanted.reference.filter(|_| self.is_pixels(wanted)) {
            let error = Code::StaleRef.error(format!("[{reference}] is stale: its pixels have changed."));
            return Ok(Some(error.remedy("Call read_scene again, or point with element: {text, ocr: true}.")));
        }
        let Some(words) = wanted.ocr_words() else { return Ok(None) };
        let mut scope = self.lying_within(view, wanted.within.as_deref())?.unwrap_or_default();
        scope.retain(|index| text_traits(&view.rows[*index]).is_some());
        let named = scope.into_iter().map(|index| (index, &view.rows[index].node.name));
        let ranked = ranked(words, named, |(_, name)| name, NEAREST);
        let nearest = self.numbered(view, ranked.into_iter().map(|(index, _)| index), 0)?;
        let lines: Vec<_> = nearest.iter().map(outline::line).collect();
        let error = Code::NoMatch.error(format!("Nothing matches {}.", describe(wanted)));
        let error = match nearest.first() {
            None => error,
            Some(first) if first.scene.uncertain.is_some() && reads_as(&first.name, words) => error
                .also(format!("Some text may be {}, but reads too badly to act on: {}.", quote(words), lines[0]))
                .remedy("Check it in a screenshot, and then use its ref."),
            Some(_) => error.also(format!("The nearest are: {}.", lines.join(", "))),
        };
        Ok(Some(error.detail("nearest", nearest)))
    }
}
