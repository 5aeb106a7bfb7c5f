//! What a wait can be for, and whether it holds now.

use std::fmt;

use model::address::without_password;
use model::text::{fold, quote};
use model::{Code, Finding, Observed, Presence, Reach, Reading, Result, State, Target, Window};
use protocol::args::{FillValue, Locator, Until};
use protocol::people::Holder;
use tree::matching::describe;
use tree::{Row, outline};

use crate::read::ReadContext;
use crate::read::search::{all_matches, doubt_about, options_for};
use crate::read::view::{View, ViewOptions, view};
use crate::read::windows::front_tab_url;
use crate::surface::AnySurface;

pub(super) enum Condition<'a> {
    Text(&'a str),
    Selector(&'a str),
    Element(&'a Until),
    Title(&'a str),
    Url(&'a str),
    Holder(Holder),
    Approval(&'a str),
}

impl<'a> Condition<'a> {
    pub fn all_of(until: &'a Until) -> Vec<Self> {
        let conditions = [
            until.element.is_given().then_some(Self::Element(until)),
            until.title.as_deref().map(Self::Title),
            until.url.as_deref().map(Self::Url),
            until.holder.map(Self::Holder),
            until.approval.as_deref().map(Self::Approval),
        ];
        conditions.into_iter().flatten().collect()
    }

    /// The name of the request's field.
    pub fn field(&self) -> &'static str {
        match self {
            Self::Text(_) => "text",
            Self::Selector(_) => "selector",
            Self::Element(_) => "element",
            Self::Title(_) => "title",
            Self::Url(_) => "url",
            Self::Holder(_) => "holder",
            Self::Approval(_) => "approval",
        }
    }

    /// The foremost window that has the title, if that is what it is about.
    pub async fn matching_window(&self, read: &ReadContext<'_>) -> Option<Window> {
        let (Self::Title(title), Target::Desktop) = (self, read.target()) else { return None };
        read.stack().await.ok()?.windows().find(|window| fold(&window.title).contains(&fold(title))).cloned()
    }

    pub async fn evaluate(&self, read: &mut ReadContext<'_>) -> Result<Finding> {
        let services = read.services;
        let session = read.context.session.id();
        let surface = read.surface().await?;
        if let AnySurface::Page(tab) = &surface {
            tab.touch();
        }
        let has = |whole: &str, part: &str| fold(whole).contains(&fold(part));
        Ok(match (self, &surface) {
            (Self::Approval(id), _) => services.access.is_answered(session, id)?.into(),
            (Self::Holder(holder), _) => {
                let awaits_help = *holder == Holder::Agent && services.access.awaits_help(session);
                (services.control.holder() == *holder && !awaits_help).into()
            }
            (Self::Text(text), AnySurface::Page(tab)) => {
                let enough = ViewOptions::for_text(read).max_value_chars;
                tab.contents(&read.call, Reading::PlainText, enough).await?.has(|page| has(page, text))
            }
            (Self::Text(text), AnySurface::Desktop(_)) => {
                let Some(view) = view_if_open(read, &ViewOptions::for_text(read)).await? else {
                    return Ok(Finding::False);
                };
                let gap = view.gap_for(&Locator { text: Some(text.to_string()), ..Locator::default() });
                Observed { value: outline::prose(&view.rows), gap }.has(|prose| has(prose, text))
            }
            (Self::Element(until), _) => compare_count(count_matches(read, until).await?, until.count),
            (Self::Selector(selector), _) => {
                let matches = read.tab()?.query(&read.call, selector, true).await?;
                matches.has(|matches| matches.iter().any(|(_, presence)| *presence != Presence::Hidden))
            }
            (Self::Title(title), AnySurface::Desktop(_)) => {
                read.stack().await?.windows().any(|window| has(&window.title, title)).into()
            }
            (Self::Title(title), AnySurface::Page(tab)) => has(&tab.info(&read.call).await?.title, title).into(),
            (Self::Url(url), AnySurface::Page(tab)) => {
                tab.info(&read.call).await?.url.contains(&without_password(url)).into()
            }
            (Self::Url(url), AnySurface::Desktop(_)) => front_tab_url(read, &read.call)
                .await
                .is_some_and(|address| address.contains(&without_password(url)))
                .into(),
        })
    }
}

/// The subject of "… did not appear".
impl fmt::Display for Condition<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Text(text) => write!(f, "the text {}", quote(text)),
            Self::Selector(selector) => write!(f, "an element matching {}", quote(selector)),
            Self::Element(until) => {
                let count = until.count.map(|count| format!("{count} of ")).unwrap_or_default();
                let value = if until.value.is_some() { " with that value" } else { "" };
                write!(f, "{count}{}{value}", describe(&until.element))
            }
            Self::Title(title) => write!(f, "a title with {}", quote(title)),
            Self::Url(url) => write!(f, "an address with {}", quote(&without_password(url))),
            Self::Holder(Holder::Agent) => f.write_str("the agent's control"),
            Self::Holder(Holder::Human) => f.write_str("a person's control"),
            Self::Approval(id) => write!(f, "an answer to {}", quote(id)),
        }
    }
}

/// `None` if the window is not there, and so has nothing in it.
async fn view_if_open(read: &mut ReadContext<'_>, options: &ViewOptions) -> Result<Option<View>> {
    match view(read, options).await {
        Err(error) if read.target() == Target::Desktop && matches!(error.code, Code::NoMatch | Code::StaleRef) => {
            Ok(None)
        }
        view => view.map(Some),
    }
}

async fn count_matches(read: &mut ReadContext<'_>, until: &Until) -> Result<Observed<usize>> {
    let wanted = &until.element;
    let options = ViewOptions { thorough: true, ..ViewOptions::reaching(Reach::Rendered) }.seeking(read, wanted);
    let options = options_for(read, Some(wanted), options)?;
    let Some(view) = view_if_open(read, &options).await? else { return Ok(Observed::complete(0)) };
    let (found, gap) = match (all_matches(read, &view, wanted)?, wanted.within.as_deref()) {
        (Ok(found), _) => {
            let doubt = doubt_about(read, &view, wanted, &found)?;
            (found, doubt)
        }
        // What it is to be within is not there, unless a gap hides that.
        (Err(missing), _) if missing.code == Code::TreeIncomplete => (Vec::new(), Some(missing.message)),
        (Err(_), within) => (Vec::new(), doubt_about(read, &view, within.unwrap_or(wanted), &[])?),
    };
    let shown = found.iter().map(|index| &view.rows[*index]).filter(|row| row.node.presence != Presence::Hidden);
    let nth = wanted.nth.map_or(0..usize::MAX, |nth| nth as usize - 1..nth as usize);
    let has_its_value = |row: &&Row| until.value.as_ref().is_none_or(|value| has_value(row, value));
    Ok(Observed { value: shown.skip(nth.start).take(nth.len()).filter(has_its_value).count(), gap })
}

/// Whether there are exactly `wanted`, or else any. A gap may hide more, but can't make them fewer.
fn compare_count(count: Observed<usize>, wanted: Option<u32>) -> Finding {
    match (wanted.map(|wanted| wanted as usize), &count.gap) {
        (None, _) => count.has(|count| *count > 0),
        (Some(wanted), Some(gap)) if count.value <= wanted => Finding::Unknown(gap.clone()),
        (Some(wanted), _) => (count.value == wanted).into(),
    }
}

fn has_value(row: &Row, wanted: &FillValue) -> bool {
    let value = row.node.value.as_deref().unwrap_or_default();
    match wanted {
        FillValue::Text(text) => value == text,
        FillValue::Number(number) => value.trim().parse().ok() == number.as_f64(),
        FillValue::Checked(is_on) => {
            row.node.states.iter().any(|state| matches!(state, State::Checked | State::Pressed)) == *is_on
        }
        FillValue::Options(options) => value == options.join(","),
    }
}
