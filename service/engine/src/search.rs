//! Finding the one element that a selector, a ref or an `element` means, at this moment.

use std::ops::Range;

use model::text::{counted, quote};
use model::{Code, Error, Presence, Reach, Result};
use protocol::args::{AtElement, Locator};
use protocol::report::NodeInfo;
use serde_json::json;

use crate::handle::Handle;
use crate::sight::is_doubtful;
use crate::step::Step;
use crate::tree::matching::{best, describe, matches, nearest};
use crate::tree::refs::{Identity, Source};
use crate::tree::{descendants, outline};
use crate::view::{Look, View};
use crate::witness::hit_on;

const MOST_CANDIDATES: usize = 8;
const NEAREST: usize = 3;

/// Either what was looked for, or the error to give if it never comes.
pub(crate) type Sought<T> = Result<T, Error>;

fn ambiguous(wanted: &str, count: usize, candidates: Vec<(String, serde_json::Value)>) -> Error {
    let list: Vec<_> = (1..).zip(&candidates).map(|(nth, (line, _))| format!("{nth}. {line}")).collect();
    let numbered = (1..).zip(candidates).map(|(nth, (line, mut fields))| {
        (fields["nth"], fields["description"]) = (nth.into(), line.into());
        fields
    });
    let message = format!("{wanted} matches {}:\n{}\n", counted(count, "element"), list.join("\n"));
    Code::Ambiguous.error(message).detail("candidates", numbered.collect::<Vec<_>>())
}

impl Step<'_> {
    pub(crate) fn meaning_of(&self, reference: u64) -> Result<(Identity, Source)> {
        let unknown = || {
            Code::StaleRef
                .error(format!("[{reference}] is not from a read since the last start or reset, or is too old."))
        };
        self.engine.refs.lock().meaning(reference).ok_or_else(unknown)
    }

    /// A look at the window that `locator`'s ref is in, if it has one.
    pub(crate) fn look_for(&self, locator: Option<&Locator>, look: Look) -> Result<Look> {
        let look = Look { by_sight: locator.filter(|wanted| self.is_by_sight(wanted)).cloned(), ..look };
        let Some(reference) = locator.and_then(Locator::anchor) else { return Ok(look) };
        match (self.meaning_of(reference)?.1, self.target) {
            (Source::Window(xid), model::Target::Desktop) => Ok(Look { window: Some(xid), whole_app: true, ..look }),
            (Source::Tab(_), model::Target::Chromium) => Ok(look),
            _ => Err(Code::Unsupported
                .error(format!("ref: [{reference}] is from the other target."))
                .detail("field", "ref")),
        }
    }

    /// The rows that `within` leaves to search.
    pub(crate) fn scope(&self, view: &View, within: Option<&Locator>) -> Result<Sought<Range<usize>>> {
        Ok(match within {
            Some(within) => self.pick(view, within)?.map(|index| descendants(&view.rows, index)),
            None => Ok(0..view.rows.len()),
        })
    }

    /// Every match, best first.
    pub(crate) fn all_matches(&self, view: &View, wanted: &Locator) -> Result<Sought<Vec<usize>>> {
        if let Some(reference) = wanted.reference {
            let identity = self.meaning_of(reference)?.0;
            return Ok(Ok(view.rows.iter().position(|row| Identity::of(row) == identity).into_iter().collect()));
        }
        if view.is_by_sight {
            return self.sight_matches(view, wanted);
        }
        Ok(self.scope(view, wanted.within.as_deref())?.map(|scope| matches(&view.rows, scope, wanted)))
    }

    /// The one row that `wanted` means.
    pub(crate) fn pick(&self, view: &View, wanted: &Locator) -> Result<Sought<usize>> {
        let found = match self.all_matches(view, wanted)? {
            Ok(found) => found,
            Err(missing) => return Ok(Err(missing)),
        };
        let is_certain = wanted.reference.is_some() || wanted.nth.is_some() || wanted.within.is_some();
        match (best(&view.rows, &found, wanted.nth), &view.gap) {
            ([only], _) if wanted.ocr == Some(true) && is_doubtful(&view.rows[*only]) => {
                self.missing(view, wanted).map(Err)
            }
            ([only], gap) if gap.is_none() || is_certain => Ok(Ok(*only)),
            (several @ [_, _, ..], _) => {
                let shown = self.numbered(view, several.iter().copied().take(MOST_CANDIDATES), 0)?;
                let each = shown.iter().zip(several).map(|(node, index)| {
                    (format!("{}{}", outline::line(node), whereabouts(view, *index)), json!(node))
                });
                Err(ambiguous(&describe(wanted), several.len(), each.collect())
                    .remedy("Use one's ref, or add nth or within."))
            }
            (_, Some(gap)) => {
                Ok(Err(Code::TreeIncomplete.error(format!("The search for {} can't be sure. {gap}", describe(wanted)))))
            }
            _ => self.missing(view, wanted).map(Err),
        }
    }

    fn missing(&self, view: &View, wanted: &Locator) -> Result<Error> {
        if let Some(error) = self.missing_from_sight(view, wanted)? {
            return Ok(error);
        }
        if let Some(reference) = wanted.reference {
            let identity = self.meaning_of(reference)?.0;
            let cause = match view.rows.iter().find(|row| Identity::of(row).is_same_element(identity)) {
                Some(row) => {
                    format!("its role, its name or the list row around it has changed, and it is now {}", row.label())
                }
                None => "it is no longer there".into(),
            };
            return Ok(Code::StaleRef.error(format!("[{reference}] is stale: {cause}.")));
        }
        let error = Code::NoMatch.error(format!("Nothing matches {}.", describe(wanted)));
        if let Some(absence) = &view.absence {
            return Ok(error
                .also(absence)
                .remedy("Use read_scene, or point with element: {text, ocr: true}.")
                .detail("nearest", [(); 0]));
        }
        let scope = self.scope(view, wanted.within.as_deref())?.unwrap_or_default();
        let nearest: Vec<NodeInfo> = self.numbered(view, nearest(&view.rows, scope, wanted, NEAREST), 0)?;
        let lines: Vec<_> = nearest.iter().map(outline::line).collect();
        Ok(if lines.is_empty() { error } else { error.also(format!("The nearest are: {}.", lines.join(", "))) }
            .detail("nearest", nearest))
    }

    /// Reads no more of the tree than it takes to find `wanted`, up to `look.reach`.
    pub(crate) async fn search(&mut self, wanted: &Locator, look: &Look) -> Result<Sought<(View, usize)>> {
        let look = self.look_for(Some(wanted), look.clone())?;
        let mut outcome = Err(Error::internal("no reach"));
        for reach in
            [Reach::InView, Reach::Rendered, Reach::Everything].into_iter().filter(|reach| *reach <= look.reach)
        {
            let view = match self.view(&Look { reach, ..look.clone() }).await {
                Err(error) if error.code == Code::NoMatch => return Ok(Err(error)),
                view => view?,
            };
            let is_all = view.unread == 0;
            outcome = self.pick(&view, wanted)?.map(|index| (view, index));
            // A row that came along with one in view may have rivals that were not read.
            let is_sure = |(view, index): &(View, usize)| {
                view.rows[*index].node.presence == Presence::InView || reach > Reach::InView
            };
            if is_all || outcome.as_ref().is_ok_and(is_sure) {
                break;
            }
        }
        Ok(outcome)
    }

    /// The element that `at` means now, and where it was found.
    pub(crate) async fn look_up(&mut self, at: &AtElement, look: &Look) -> Result<Sought<(Handle, Source)>> {
        let Some(selector) = &at.selector else {
            let found = self.search(&at.locator().unwrap_or_default(), look).await?;
            self.last_found = found.as_ref().ok().map(|(view, index)| hit_on(&view.rows, *index));
            return Ok(found.map(|(view, index)| (view.handle(index), view.source)));
        };
        let tab = self.tab()?;
        let mut found = tab.query(&self.call, selector, look.thorough).await?;
        let best = found.iter().map(|(_, presence)| *presence).max();
        found.retain(|(_, presence)| Some(*presence) == best);
        if found.len() > 1 {
            let each = found.iter().take(MOST_CANDIDATES).map(|(element, _)| (element.to_string(), json!({})));
            return Err(ambiguous(&quote(selector), found.len(), each.collect()));
        }
        let Some((element, _)) = found.pop() else {
            let is_last = look.reach == Reach::Everything;
            let nearest = if is_last {
                tab.similar_selectors(&self.call, selector, NEAREST).await.unwrap_or_default()
            } else {
                Vec::new()
            };
            let error = Code::NoMatch.error(format!("Nothing matches {}.", quote(selector)));
            let error = if nearest.is_empty() {
                error
            } else {
                error.also(format!("The nearest are: {}.", nearest.join(", ")))
            };
            return Ok(Err(error.detail("nearest", nearest)));
        };
        Ok(Ok((Handle::Page(element), Source::Tab(tab.id))))
    }
}

/// Tells equal candidates apart: by the first text of their row, or else by what they are in.
fn whereabouts(view: &View, index: usize) -> String {
    let (rows, own) = (&view.rows, &view.rows[index]);
    if own.seen.is_some() {
        return format!(" at {}", own.node.bounds.centre());
    }
    let row_mates = rows[index.saturating_sub(12)..rows.len().min(index + 12)]
        .iter()
        .filter(|row| own.list_row != 0 && row.list_row == own.list_row);
    let mut named = row_mates.filter(|row| !row.node.name.is_empty() && row.node.name != own.node.name);
    let mut above =
        (0..index).rev().filter(|at| rows[*at].node.depth < own.node.depth && !rows[*at].node.name.is_empty());
    match (named.next(), above.find(|at| descendants(rows, *at).contains(&index))) {
        (Some(mate), _) => format!(" beside {}", mate.label()),
        (None, Some(parent)) => format!(" in {}", rows[parent].label()),
        (None, None) => String::new(),
    }
}
