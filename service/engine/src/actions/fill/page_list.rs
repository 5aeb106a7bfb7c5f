//! Choosing in a page's own combo box or list box: open it, filter or scroll, click the option, and close it.

use std::collections::BTreeSet;
use std::time::Duration;

use model::driver::{DrawnPart, ListOption, OptionList, PageElement};
use model::text::{comparable, counted, fold};
use model::{Caret, Code, Error, FieldKind, Key, Keysym, Result, TextStyle};
use protocol::args::FillValue;
use protocol::report::Via;
use serde_json::Value;

use super::keys::press_in;
use super::options::{disabled_option, discreet, names, no_such_option, position_of};
use super::read_back::{Filled, Verdict, conclude, read_back};
use super::{Control, text};
use crate::act::ready::{self, FOR_POINTER};
use crate::act::{ActContext, Recipient, Setup};
use crate::actions::click::click_on;

/// Options may come from a server, after a pause in the typing.
const OPTIONS_LIMIT: Duration = Duration::from_millis(1200);
/// For a list to close, to draw its next options, or to drop a chip.
const CHANGE_LIMIT: Duration = Duration::from_millis(400);
const MAX_PAGES: usize = 500;
const MAX_CHIPS: usize = 200;
const MAX_ATTEMPTS: usize = 3;

struct List<'a> {
    control: &'a Control,
    page: &'a dyn PageElement,
    /// Whether typing into it filters its options.
    is_editable: bool,
    /// Whether the click on an option completes the act.
    is_one_click: bool,
    /// Every label that it has shown.
    seen: BTreeSet<String>,
}

fn labels(list: &OptionList) -> Vec<&str> {
    list.options.iter().map(|option| option.label.as_str()).collect()
}

fn is_among(name: &str, names: &[String]) -> bool {
    names.iter().any(|other| comparable(other) == comparable(name))
}

fn all_contain(list: &OptionList, name: &str) -> bool {
    list.options.iter().all(|option| comparable(&option.label).contains(&*comparable(name)))
}

/// A list may draw its options anew at any time.
fn is_redrawn(error: &Error) -> bool {
    matches!(error.code, Code::StaleRef | Code::Missed)
}

fn no_longer_offered(chosen: usize) -> Error {
    Code::NotActionable
        .error(format!("After {}, the list stopped offering the next one.", counted(chosen, "choice")))
        .remedy("The list may limit the number of choices. Read what it holds now, and send fewer.")
}

/// Several choices may be one text, with commas between them.
fn shows(list: &OptionList, name: &str) -> bool {
    let name = comparable(name);
    list.shown
        .iter()
        .any(|text| comparable(text) == name || format!(", {}, ", fold(text)).contains(&format!(", {name}, ")))
}

pub(super) async fn fill(act: &mut ActContext<'_>, control: &Control, value: &FillValue) -> Result<Filled> {
    let page = control.element.as_page().ok_or_else(|| Error::internal("Not an element of a page."))?;
    let is_editable = control.field.kind == FieldKind::Text && !control.field.is_read_only;
    let mut list = List { control, page, is_editable, is_one_click: false, seen: BTreeSet::new() };
    let names = names(value, page, true)?;
    let is_a_list = matches!(value, FillValue::Options(_));
    // This also notes which other lists show before its own opens.
    let is_list_box = list.read(act).await?.is_list_box;
    let chosen =
        if is_list_box { list.choose_in_box(act, &names).await } else { list.choose(act, &names, is_a_list).await };
    let closed = list.close(act).await;
    match chosen {
        // Many search fields call themselves combo boxes, and take any text.
        Err(error) if error.code == Code::NoMatch && is_editable && !is_a_list => {
            list.keep_typed_text(act, &names[0], error).await
        }
        Err(error) => Err(error),
        Ok(_) => {
            match closed {
                Err(error) if error.code == Code::StaleRef => {
                    return read_back(act, control, names.concat().into()).await;
                }
                closed => closed?,
            }
            act.attach(Via::Pointer);
            list.read_back(act, &names, is_a_list).await
        }
    }
}

impl List<'_> {
    async fn read(&mut self, act: &ActContext<'_>) -> Result<OptionList> {
        let list = self.page.list(&act.call).await?;
        self.seen.extend(list.options.iter().map(|option| option.label.clone()));
        Ok(list)
    }

    /// The list once `is_ready` holds, or else as it is after `limit`.
    async fn read_when(
        &mut self,
        act: &mut ActContext<'_>,
        limit: Duration,
        is_ready: impl Fn(&OptionList) -> bool,
    ) -> Result<OptionList> {
        let mut waiter = act.waiter(limit).await?;
        loop {
            let list = self.read(act).await?;
            if is_ready(&list) || !waiter.again().await? {
                return Ok(list);
            }
        }
    }

    async fn press(&self, act: &mut ActContext<'_>, keys: &[Keysym]) -> Result<()> {
        press_in(act, &self.control.element, keys).await
    }

    /// By a click, or by Down where the control is too small or too hidden for one.
    async fn open(&mut self, act: &mut ActContext<'_>) -> Result<OptionList> {
        let list = self.read(act).await?;
        let has_options = |list: &OptionList| list.is_open && !list.options.is_empty();
        if list.is_list_box || list.is_open {
            return Ok(list);
        }
        if self.page.inspect(&act.call, FOR_POINTER).await?.is_ok() {
            click_on(act, &self.control.element, &[], false).await?;
            let list =
                self.read_when(act, if self.is_editable { CHANGE_LIMIT } else { OPTIONS_LIMIT }, has_options).await?;
            if list.is_open || self.is_editable {
                return Ok(list);
            }
        }
        self.press(act, &[Keysym::Down]).await?;
        self.read_when(act, OPTIONS_LIMIT, has_options).await
    }

    async fn close(&mut self, act: &mut ActContext<'_>) -> Result<()> {
        // An Escape that comes while the list closes by itself would go to the dialog around it.
        let list = self.read(act).await?;
        let patience = if list.takes_several { Duration::ZERO } else { CHANGE_LIMIT };
        if !self.read_when(act, patience, |list| !list.is_open).await?.is_open {
            return Ok(());
        }
        // Escape also empties many fields that hold typed text, so those are left first.
        let ways = if self.is_editable { [false, true] } else { [true, false] };
        for is_by_escape in ways {
            if is_by_escape {
                self.press(act, &[Keysym::Escape]).await?;
            } else {
                self.page.blur(&act.authorize(Recipient::Element(self.page, None)).await?).await?;
            }
            if !self.read_when(act, CHANGE_LIMIT, |list| !list.is_open).await?.is_open {
                return Ok(());
            }
        }
        act.note("Its list is still open: neither Escape nor leaving the field closes it.");
        Ok(())
    }

    /// Pages through a list that draws only the options near its view, until `pick` gives one. At its end, it goes on
    /// from the top to where it began.
    async fn scan(
        &mut self,
        act: &mut ActContext<'_>,
        mut list: OptionList,
        pick: impl Fn(&OptionList) -> Result<Option<ListOption>>,
    ) -> Result<Option<ListOption>> {
        let mut seen_before_wrapping = BTreeSet::new();
        let mut has_wrapped = false;
        for _ in 0..MAX_PAGES {
            if let Some(option) = pick(&list)? {
                return Ok(Some(option));
            }
            if !has_wrapped {
                seen_before_wrapping.extend(labels(&list).into_iter().map(String::from));
            }
            let is_back = has_wrapped && labels(&list).into_iter().all(|label| seen_before_wrapping.contains(label));
            let DrawnPart { bottom, has_more_above, has_more_below, .. } = list.drawn;
            if is_back || !(has_more_below || (has_more_above && !has_wrapped)) {
                return Ok(None);
            }
            has_wrapped |= !has_more_below;
            list = self.page_from(act, if has_more_below { bottom } else { 0.0 }).await?;
        }
        Err(Code::TreeIncomplete
            .error("The list is too long to search by scrolling.")
            .remedy("Filter the list by typing, or scroll to the option and click it."))
    }

    /// The list once it has drawn the options that follow `offset`. It may scroll by itself meanwhile, as to its choice.
    async fn page_from(&mut self, act: &mut ActContext<'_>, offset: f64) -> Result<OptionList> {
        let mut list = OptionList::default();
        // While it draws its last options, a list can be shorter for a moment, and seem to end before them.
        let goes_on = |now: &OptionList| now.drawn.continues_from(offset) && now.drawn.reaches_past(offset);
        for _ in 0..MAX_ATTEMPTS {
            let call = act.authorize_setup(Setup::Scroll(self.page)).await?;
            self.page.scroll_list(&call, offset).await?;
            list = self.read_when(act, CHANGE_LIMIT, goes_on).await?;
            if list.drawn.continues_from(offset) {
                return Ok(list);
            }
            // The waits give up a moment before the call does.
            call.within(call.remaining().saturating_sub(CHANGE_LIMIT)).check("the list to scroll to the option")?;
        }
        // What it scrolls through there is a heading or a footer.
        list.drawn.has_more_below &= list.drawn.reaches_past(offset);
        Ok(list)
    }

    async fn find(&mut self, act: &mut ActContext<'_>, name: &str) -> Result<ListOption> {
        let pick =
            |list: &OptionList| Ok(position_of(name, labels(list).into_iter())?.map(|at| list.options[at].clone()));
        let mut list = self.open(act).await?;
        if self.is_editable {
            text::replace(act, &self.control.element, TextStyle::Line, name, false).await?;
            self.page.let_it_move(&act.call).await?;
            // A filter that runs after the choice would open the list again.
            let is_filtered = |now: &OptionList| labels(now) != labels(&list) || all_contain(now, name);
            list = self.read_when(act, OPTIONS_LIMIT, |now| is_filtered(now) && !matches!(pick(now), Ok(None))).await?;
        }
        let option = self.scan(act, list, pick).await?;
        match option {
            Some(option) if option.is_enabled => Ok(option),
            Some(_) => Err(disabled_option(name)),
            None => Err(no_such_option(name, self.seen.iter().map(String::as_str)).remedy(
                "Use an option's exact label. If the list takes new entries, click it and enter one with type.",
            )),
        }
    }

    /// Clicks the option unless it is one of several that are chosen already.
    async fn pick(&mut self, act: &mut ActContext<'_>, name: &str, keys: &[Key], may_toggle: bool) -> Result<()> {
        let mut attempts = 0;
        loop {
            attempts += 1;
            let option = self.find(act, name).await?;
            if option.is_selected && may_toggle {
                return Ok(());
            }
            match self.click(act, &option, keys).await {
                Err(error) if is_redrawn(&error) && attempts < MAX_ATTEMPTS => {}
                clicked => return clicked,
            }
        }
    }

    async fn click(&mut self, act: &mut ActContext<'_>, option: &ListOption, keys: &[Key]) -> Result<()> {
        let element = discreet(act, option.element.clone());
        // A long list reuses its elements for other options as it scrolls.
        ready::point_of(act, &element, FOR_POINTER).await?;
        let is_it = |other: &ListOption| other.element.key() == element.key() && other.label == option.label;
        if !self.read(act).await?.options.iter().any(is_it) {
            return Err(Code::StaleRef
                .error("The list kept changing its options.")
                .remedy("Wait until the list has loaded, then try again."));
        }
        click_on(act, &element, keys, self.is_one_click).await
    }

    async fn choose(&mut self, act: &mut ActContext<'_>, names: &[String], is_a_list: bool) -> Result<()> {
        if self.is_editable && !is_a_list && names[0].is_empty() {
            return Err(no_such_option("", self.seen.iter().map(String::as_str)));
        }
        let list = self.open(act).await?;
        if !list.takes_several && names.len() == 1 {
            self.is_one_click = true;
            return self.pick(act, &names[0], &[], false).await;
        }
        if self.is_editable {
            // Nothing is removed until it is known that all can be added.
            for name in names.iter().filter(|name| !shows(&list, name)) {
                self.find(act, name).await?;
            }
            self.remove_chips(act).await?;
        }
        for (chosen, name) in names.iter().enumerate() {
            match self.pick(act, name, &[], true).await {
                Err(error) if error.code == Code::NoMatch && chosen > 0 && self.seen.contains(name) => {
                    return Err(no_longer_offered(chosen));
                }
                picked => picked?,
            }
        }
        if self.is_editable
            && self.read(act).await?.shown.iter().all(|text| is_among(text, names) || !self.seen.contains(text))
        {
            return Ok(());
        }
        self.deselect_others(act, names, &[]).await
    }

    async fn remove_chips(&mut self, act: &mut ActContext<'_>) -> Result<()> {
        if self.page.field(&act.call).await?.value != "" {
            text::replace(act, &self.control.element, TextStyle::Line, "", false).await?;
        }
        for _ in 0..MAX_CHIPS {
            let before = self.read(act).await?.shown;
            self.press(act, &[Keysym::BackSpace]).await?;
            if self.read_when(act, CHANGE_LIMIT, |list| list.shown != before).await?.shown == before {
                break;
            }
        }
        Ok(())
    }

    async fn deselect_others(&mut self, act: &mut ActContext<'_>, names: &[String], keys: &[Key]) -> Result<()> {
        let mut tried: Vec<String> = names.into();
        let mut attempts = 0;
        loop {
            let list = self.open(act).await?;
            let is_other = |option: &&ListOption| option.is_selected && !is_among(&option.label, &tried);
            let other = self.scan(act, list, |list| Ok(list.options.iter().find(is_other).cloned())).await?;
            let Some(other) = other else { return Ok(()) };
            attempts += 1;
            match self.click(act, &other, keys).await {
                Err(error) if is_redrawn(&error) && attempts < MAX_ATTEMPTS => continue,
                clicked => clicked?,
            }
            tried.push(other.label);
            attempts = 0;
        }
    }

    /// A click with Ctrl toggles one option, whether or not a plain click would clear the others.
    async fn choose_in_box(&mut self, act: &mut ActContext<'_>, names: &[String]) -> Result<()> {
        if !self.read(act).await?.takes_several && names.len() == 1 {
            self.is_one_click = true;
            return self.pick(act, &names[0], &[], true).await;
        }
        let keys = [Key(Keysym::Control_L)];
        for name in names {
            self.find(act, name).await?;
        }
        for name in names {
            self.pick(act, name, &keys, true).await?;
        }
        self.deselect_others(act, names, &keys).await
    }

    /// Text that is no option counts only if the field still has it after it has been left.
    async fn keep_typed_text(&mut self, act: &mut ActContext<'_>, name: &str, no_option: Error) -> Result<Filled> {
        if name.is_empty() {
            text::replace(act, &self.control.element, TextStyle::Line, name, false).await?;
        }
        let call = act.authorize(Recipient::Element(self.page, None)).await?;
        self.page.blur(&call).await?;
        act.settle().await;
        let list = self.read_when(act, CHANGE_LIMIT, |list| !shows(list, name)).await?;
        let is_cleared = name.is_empty() && !list.shown.iter().any(|text| self.seen.contains(text));
        if self.page.field(&call).await?.value != name || (name.is_empty() && !is_cleared) || list.takes_several {
            return Err(no_option);
        }
        // An Enter may follow, unless the focus would open the list again.
        self.page.focus(&act.authorize(Recipient::Element(self.page, None)).await?, Caret::Keep).await?;
        self.page.let_it_move(&call).await?;
        self.close(act).await?;
        if !name.is_empty() {
            act.note("No option has that text, so it was only typed.");
        }
        read_back(act, self.control, name.into()).await
    }

    async fn read_back(&mut self, act: &mut ActContext<'_>, names: &[String], is_a_list: bool) -> Result<Filled> {
        act.settle().await;
        let shows_all = |list: &OptionList| list.is_list_box || names.iter().all(|name| shows(list, name));
        let mut list = self.read_when(act, CHANGE_LIMIT, shows_all).await?;
        let shown: Vec<String> = self.seen.iter().chain(names).filter(|label| shows(&list, label)).cloned().collect();
        let mut held: BTreeSet<String> = shown.into_iter().collect();
        // It may show a choice in short, or only a count of them.
        if list.is_list_box || !shows_all(&list) {
            list = self.open(act).await?;
            // Some lists mark no option, and then what the control shows is all there is.
            if list.is_list_box || list.options.iter().any(|option| option.is_selected) {
                held = list.options.into_iter().filter(|it| it.is_selected).map(|option| option.label).collect();
            }
            self.close(act).await?;
        }
        let mut chosen: Vec<String> = names
            .iter()
            .filter_map(|name| held.iter().find(|label| is_among(label, std::slice::from_ref(name))))
            .cloned()
            .collect();
        let has_all = chosen.len() == names.len();
        let others: Vec<_> =
            held.into_iter().filter(|label| !is_among(label, names) && (is_a_list || !has_all)).collect();
        let verdict = if has_all && others.is_empty() {
            Verdict::Exact
        } else {
            Verdict::Refused("the control has another choice")
        };
        chosen.extend(others);
        let now =
            if is_a_list || chosen.len() > 1 { Value::from(chosen) } else { chosen.pop().unwrap_or_default().into() };
        conclude(act, self.control, now, verdict)
    }
}
