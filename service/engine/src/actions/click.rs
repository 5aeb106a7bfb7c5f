//! Clicking, on either target. A click that would go to another element is stopped, and aimed again.

use std::sync::Arc;

use model::driver::Element;
use model::text::{counted, quote};
use model::{Arrival, Button, Code, Control, Expected, Field, Input, Key, Link, Miss, Obstacle, Point, Result};
use protocol::args::{Click, Modifiers};
use protocol::report::Via;

use super::background;
use super::pointer::send_at;
use crate::act::arrival::{is_confirmed, missed};
use crate::act::popups::close_popups_before_a_click;
use crate::act::ready::{self, FOR_POINTER, Spot, Unready};
use crate::act::{ActContext, Done, Recipient};
use crate::read::{Output, ReadContext};
use crate::reply::Reply;

pub(super) const MAX_AIMS: usize = 4;

/// The address of the link that is clicked.
struct Href(String);

impl Output for Href {
    fn write(self, reply: &mut Reply) {
        reply.report.href = Some(self.0);
    }
}

#[derive(Clone, Copy)]
struct Clicks<'a> {
    button: Button,
    count: u8,
    keys: &'a [Key],
}

impl Clicks<'_> {
    fn is_plain(self) -> bool {
        self.button == Button::Left && self.count == 1 && self.keys.is_empty()
    }

    async fn send(
        self,
        act: &mut ActContext<'_>,
        point: Point,
        element: Option<&dyn Element>,
        is_last: bool,
    ) -> Result<Arrival> {
        // A menu bar's items and a combo box's own list answer a click outside the pop-up.
        if let Some(native) = element.and_then(|element| element.as_native())
            && !(native.is_in_popup() || native.role().starts_with("menuitem") || native.role() == "combobox")
            && act.stack().await?.menu_at(point).is_none()
        {
            close_popups_before_a_click(act).await?;
        }
        // Another button's press may open a menu of the browser's, which takes the release.
        let expected = if self.button == Button::Left { Expected::Clicks(self.count) } else { Expected::Press };
        send_at(act, point, element, expected, &Input::clicking(point, self.button, self.count, self.keys), is_last)
            .await
    }

    /// Without `has_arrived` it says only what was sent.
    fn sentence(self, name: &str, has_arrived: bool) -> String {
        let (verb, noun) = match (self.button, self.count) {
            (Button::Left, 1) => ("Clicked", "a click"),
            (Button::Left, 2) => ("Double-clicked", "a double click"),
            (Button::Right, 1) => ("Right-clicked", "a right click"),
            (button, count) => {
                let verb = if has_arrived { "Gave" } else { "Sent" };
                return format!(
                    "{verb} {} of the {} to {name}.",
                    counted(count.into(), "click"),
                    Control::Button(button)
                );
            }
        };
        if has_arrived { format!("{verb} {name}.") } else { format!("Sent {noun} to {name}.") }
    }
}

pub(super) async fn click(
    act: &mut ActContext<'_>,
    click: &Click,
    default_button: Button,
    default_count: u8,
) -> Result<Done<(Via, String)>> {
    let aim = &act.request.aim;
    let clicks = Clicks {
        button: click.button.unwrap_or(default_button),
        count: click.count.unwrap_or(default_count),
        keys: Modifiers::keys(&click.modifiers),
    };
    if act.request.in_background {
        let element = ready::element(act, &aim.element).await?;
        refuse_to_click_a_range(act, &*element).await?;
        if let Some(native) = element.as_native().filter(|_| clicks.is_plain())
            && background::press(act, native).await?
        {
            return Ok(Done::confirmed((Via::A11y, format!("Pressed {element} through accessibility."))));
        }
        act.note("Accessibility can't do this, so it got a real click, and the pointer was put back.");
        act.save_layout().await?;
    }
    let mut spot = match ready::try_spot(act, aim, FOR_POINTER, "").await? {
        Ok(spot) => spot,
        Err(unready) if clicks.is_plain() => return follow_link(act, unready).await,
        Err(unready) => return Err(unready.into()),
    };
    if let Some(element) = &spot.element {
        let (field, link) = tokio::try_join!(refuse_to_click_a_range(act, &**element), link_of(act, &**element))?;
        if let Some(option) = field.and_then(|field| field.option) {
            return choose_option(act, &**element, option, clicks).await;
        }
        act.attach(link.map(|link| Href(link.href)));
    }
    let mut aims = 1;
    loop {
        let Spot { point, element, name } = spot;
        let what = || format!("The click on {name}");
        match clicks.send(act, point, element.as_deref(), true).await {
            Ok(Arrival::Missed(miss @ Miss { was_stopped: true, .. })) if aims < MAX_AIMS => {
                spot = aimed_again(ready::spot(act, aim, FOR_POINTER, "").await, &what(), miss)?;
            }
            // The page has just drawn it anew.
            Err(error) if error.code == Code::StaleRef && aims < MAX_AIMS => {
                spot = ready::spot(act, aim, FOR_POINTER, "").await?
            }
            arrival => {
                let is_confirmed = is_confirmed(arrival?, what)?;
                return Ok(Done::arrived(is_confirmed, (Via::Pointer, clicks.sentence(&name, is_confirmed))));
            }
        }
        aims += 1;
    }
}

/// If the next aim fails, the miss before it is the error.
pub(super) fn aimed_again<T>(aim: Result<T>, what: &str, miss: Miss) -> Result<T> {
    aim.map_err(|error| if error.code == Code::Aborted { error } else { missed(what, miss).also(error) })
}

/// One real click on an element that is already in hand, as a part of another act. `is_last` if it completes that.
pub(super) async fn click_on(
    act: &mut ActContext<'_>,
    element: &Arc<dyn Element>,
    keys: &[Key],
    is_last: bool,
) -> Result<()> {
    act.save_layout().await?;
    let what = || format!("The click on {element}");
    let mut point = ready::point_of(act, element, FOR_POINTER).await?;
    for aims in 1.. {
        match (Clicks { button: Button::Left, count: 1, keys }).send(act, point, Some(&**element), is_last).await? {
            Arrival::Missed(miss @ Miss { was_stopped: true, .. }) if aims < MAX_AIMS => {
                point = aimed_again(ready::point_of(act, element, FOR_POINTER).await, &what(), miss)?;
            }
            arrival => {
                is_confirmed(arrival, what)?;
                break;
            }
        }
    }
    act.surface().await?.catch_up(&act.call).await
}

/// A click in a slider's middle would set a value that nobody chose. Returns the field, if this had to read it.
async fn refuse_to_click_a_range(read: &ReadContext<'_>, element: &dyn Element) -> Result<Option<Field>> {
    if element.as_native().is_some_and(|native| !["slider", "spinbutton"].contains(&native.role())) {
        return Ok(None);
    }
    let field = element.field(&read.call).await?;
    let Some((least, most)) = field.range else { return Ok(Some(field)) };
    let message =
        format!("{element} holds a number from {least} to {most}, now {}. A click can't choose one.", field.value);
    Err(Code::NotActionable
        .error(message)
        .remedy("Set it with fill.")
        .detail("range", [least, most])
        .detail("value", field.value))
}

/// The list of a page's `select` is a window of the browser's, which the page's pointer doesn't reach.
async fn choose_option(
    act: &mut ActContext<'_>,
    element: &dyn Element,
    option: usize,
    clicks: Clicks<'_>,
) -> Result<Done<(Via, String)>> {
    if !clicks.is_plain() {
        return Err(Code::Unsupported
            .error(format!("{element} is in a drop-down list, and takes only a plain click."))
            .remedy("Use click without button, count or modifiers, or set the list with fill."));
    }
    let call = act.authorize(Recipient::Element(element, None)).await?;
    if act.deliver(element.choose(&call, &[option])).await?.is_none() {
        return Ok(Done::arrived(false, (Via::Dom, format!("Sent the choice of {element}."))));
    }
    act.settle().await;
    match element.field(&act.call).await {
        Ok(field) if field.options.get(option).is_none_or(|(label, ..)| field.value != *label) => {
            Err(Code::NotActionable
                .error(format!("{element} was chosen, but the list now shows {}.", field.value))
                .remedy("The page changed the choice. Look for its reason on the page, or choose another option."))
        }
        // A list that leads to another page, or is drawn anew, can't be read back.
        read_back => Ok(Done::arrived(read_back.is_ok(), (Via::Dom, format!("Chose {element}.")))),
    }
}

async fn link_of(read: &ReadContext<'_>, element: &dyn Element) -> Result<Option<Link>> {
    match element.as_page() {
        Some(element) => element.link(&read.call).await,
        None => Ok(None),
    }
}

/// Follows a link that can't be clicked, unless a modal dialog keeps a person from it. Anything else stays unready.
async fn follow_link(act: &mut ActContext<'_>, unready: Unready) -> Result<Done<(Via, String)>> {
    let Unready { element, obstacle, .. } = &unready;
    let link = link_of(act, &**element).await?.filter(|link| link.can_be_followed && *obstacle != Obstacle::Disabled);
    let (Some(link), Some(element)) = (link, element.as_page()) else { return Err(unready.into()) };
    if element.is_behind_modal(&act.call).await? {
        return Err(unready.into());
    }
    let call = act.authorize(Recipient::Page).await?;
    let summary = format!(
        "{element} is {obstacle}, so it was clicked without the pointer. Its address is {}.",
        quote(&link.href)
    );
    act.attach(Href(link.href));
    act.deliver(element.follow_link(&call)).await?;
    Ok(Done::confirmed((Via::Href, summary)))
}
