//! Waiting for the one element that a selector, a ref or an `element` means.

use std::sync::Arc;

use model::driver::Element;
use model::text::quote;
use model::{Code, Error, Reach, Result, Target, role};
use protocol::args::AtElement;
use protocol::history::Hit;
use serde_json::json;
use tree::matching::is_whole_text;
use tree::refs::Source;

use super::context::ReadContext;
use super::evidence::{hit_in, note_element};
use super::search::{MAX_CANDIDATES, MAX_NEAREST, Sought, ambiguous, incomplete, no_match, search};
use super::twins::mention_twins;
use super::view::ViewOptions;
use crate::waiter::Waiter;

pub(crate) struct Found {
    pub element: Arc<dyn Element>,
    pub source: Source,
    /// Its row. One that a selector found has none.
    pub hit: Option<Hit>,
}

/// Looks an element up anew each time, since applications replace their nodes.
pub(crate) struct Lookup<'r> {
    at: &'r AtElement,
    waiter: Waiter,
    attempts: usize,
    is_last: bool,
}

impl<'r> Lookup<'r> {
    pub async fn start(read: &mut ReadContext<'_>, at: &'r AtElement) -> Result<Self> {
        let limit = read.element_wait(at.wait_ms);
        Ok(Self { at, waiter: read.waiter(limit).await?, attempts: 0, is_last: false })
    }

    /// Whether the latest look began after the time was up, so that no other follows.
    pub fn is_last(&self) -> bool {
        self.is_last
    }

    pub fn waited_ms(&self) -> u128 {
        self.waiter.waited_ms()
    }

    /// Whether `error` only says that the application is busy, and there is time left to ask again.
    pub fn can_outwait(&self, error: &Error) -> bool {
        error.is_of_a_busy_app() && !self.waiter.is_over()
    }

    /// The next time that the element is there. `window` pins the search to one.
    pub async fn next(&mut self, read: &mut ReadContext<'_>, window: Option<u32>) -> Result<Found> {
        // What a ref stood for doesn't come by waiting, so all of the tree is searched at once.
        let is_ref = self.at.locator().is_some_and(|locator| locator.reference.is_some());
        // The options of a page's `select` are hidden, and yet can be clicked.
        let role = self.at.locator().and_then(|locator| locator.role);
        let is_option =
            read.target() == Target::Chromium && role.is_some_and(|role| role::canonical(&role) == "option");
        loop {
            if self.attempts > 0 {
                self.waiter.next_change().await?;
                self.is_last = self.waiter.is_over();
            }
            let reach = if self.is_last || is_ref || is_option { Reach::Everything } else { Reach::Rendered };
            let options =
                ViewOptions { thorough: self.attempts == 1 || self.is_last, window, ..ViewOptions::reaching(reach) };
            self.attempts += 1;
            match look_up(read, self.at, &options).await {
                Ok(Ok(found)) => return Ok(found),
                Ok(Err(missing)) if missing.code == Code::StaleRef => return Err(missing),
                Ok(Err(missing)) if self.is_last => {
                    return Err(missing.also(format!("Waited {}.", model::text::duration(self.waited_ms()))));
                }
                Err(error) if !self.can_outwait(&error) => return Err(error),
                Ok(Err(_)) | Err(_) => {}
            }
        }
    }

    /// The element, whether or not it is ready for input.
    pub async fn finish(mut self, read: &mut ReadContext<'_>, window: Option<u32>) -> Result<Arc<dyn Element>> {
        let found = self.next(read, window).await?;
        note_element(read, self.at, &found, None).await;
        Ok(found.element)
    }
}

/// Waits until the element is there.
pub(crate) async fn await_element(read: &mut ReadContext<'_>, at: &AtElement) -> Result<Arc<dyn Element>> {
    Lookup::start(read, at).await?.finish(read, None).await
}

async fn look_up(read: &mut ReadContext<'_>, at: &AtElement, options: &ViewOptions) -> Result<Sought<Found>> {
    if let Some(selector) = &at.selector {
        return look_up_selector(read, selector, options).await;
    }
    let wanted = at.locator().unwrap_or_default();
    let (view, index) = match search(read, &wanted, &options.clone().seeking(read, &wanted)).await? {
        Ok(found) => found,
        Err(missing) => return Ok(Err(missing)),
    };
    if read.is_acting() {
        mention_twins(read, &wanted, &view, index, options.window).await;
    }
    let row = &view.rows[index];
    let element = view.element(index);
    // In a text the place matters. A page's button may be a box with several texts.
    let may_be_a_box = row.node.role == "button" && element.as_page().is_some();
    let is_prose = !role::is_control(&row.node.role) || row.node.role == "textbox" || may_be_a_box;
    let words = wanted.text.as_deref().filter(|_| is_prose && !is_whole_text(&view.rows, index, &wanted));
    let element = words.and_then(|words| element.at_words(words)).unwrap_or(element);
    Ok(Ok(Found { element, hit: Some(hit_in(&view, index)), source: view.source }))
}

async fn look_up_selector(read: &mut ReadContext<'_>, selector: &str, options: &ViewOptions) -> Result<Sought<Found>> {
    let tab = read.tab()?;
    let matches = tab.query(&read.call, selector, options.thorough).await?;
    let best = matches.value.iter().map(|(_, presence)| *presence).max();
    let found: Vec<_> = matches.value.into_iter().filter(|(_, presence)| Some(*presence) == best).collect();
    match (&found[..], matches.gap) {
        ([(element, _)], _) => {
            Ok(Ok(Found { element: element.clone(), source: Source::Tab(tab.id().into()), hit: None }))
        }
        ([], Some(gap)) => {
            Ok(Err(incomplete(&quote(selector), &gap).remedy("Wait for the frame to load, then try again.")))
        }
        ([], None) => {
            // They cost a pass over the page, so only the look whose error is given has them.
            let nearest = if options.reach == Reach::Everything {
                tab.similar_selectors(&read.call, selector, MAX_NEAREST).await.unwrap_or_default()
            } else {
                Vec::new()
            };
            let error = no_match(&quote(selector), &nearest);
            Ok(Err(error
                .remedy("Check the selector with read_dom. If the element comes late, raise waitMs.")
                .detail("nearest", nearest)))
        }
        (several, _) => {
            let each = (1..)
                .zip(several)
                .take(MAX_CANDIDATES)
                .map(|(nth, (element, _))| (nth, element.to_string(), json!({})));
            let error = ambiguous(&quote(selector), several.len(), each.collect());
            Err(error.remedy("Use a more specific selector, or a ref from find."))
        }
    }
}
