//! What is checked when a step's turn has come, before it has looked at any window.

use std::time::Duration;

use model::text::quote;
use model::{Code, Result, Target};
use policy::rules::App;
use protocol::{Access, Action};

use super::context::ReadContext;
use super::ocr_search::is_pixels;
use crate::gate::captcha::Captcha;

const LOOK_LIMIT: Duration = Duration::from_secs(2);

/// `front_on_arrival` is the application that was in front before the wait for the input lock, if rules apply.
pub(crate) async fn check(read: &mut ReadContext<'_>, front_on_arrival: Option<&App>) -> Result<()> {
    let ReadContext { services, context, request, .. } = *read;
    read.call.check("its turn")?;
    services.restarts.check(&context.session, request, read.target()).await?;
    request.reference().map(|reference| services.refs.meaning(reference)).transpose()?;
    match request.spec.access {
        Access::Drive => services.control.await_the_person(&read.call).await?,
        Access::Interrupt => services.control.check_holder()?,
        Access::Read => {}
    }
    call_for_help_if_asked(read).await?;
    if read.gate().is_active() {
        check_rules(read, front_on_arrival).await?;
    }
    refuse_pixels_where_useless(read)
}

async fn check_rules(read: &ReadContext<'_>, front_on_arrival: Option<&App>) -> Result<()> {
    use Action::*;
    match &read.request.action {
        // These have gates of their own, or need none.
        ReadClipboard(_) | WriteClipboard(_) | Screenshot(_) | ReleaseAll(_) | Secrets(_) => return Ok(()),
        ReadText(wanted) if wanted.path.is_some() => return Ok(()),
        Wait(wait) if wait.until.as_ref().is_none_or(|until| until.is_only_of_a_person()) => return Ok(()),
        _ if read.target() == Target::Desktop => return check_same_app_in_front(read, front_on_arrival).await,
        _ => {}
    }
    // On the side, since the step may yet start the browser or choose another tab.
    let title = match read.aside().tab() {
        Ok(tab) => tab.info(&read.call).await.ok().map(|info| info.title),
        Err(_) => None,
    };
    if !matches!(read.request.action, NewTab(_) | SwitchTab(_) | CloseTab(_)) {
        read.gate().check_title(title.as_deref().unwrap_or_default())?;
    }
    read.gate().check_app(App::browser(), title.as_deref()).await
}

/// An act that names no window was meant for the application that was in front when it came.
async fn check_same_app_in_front(read: &ReadContext<'_>, front_on_arrival: Option<&App>) -> Result<()> {
    let request = read.request;
    let names_its_window = request.window.is_some()
        || request.reference().is_some()
        || matches!(request.action, Action::LaunchApp(_) | Action::FocusWindow(_));
    let Some(then) = front_on_arrival.filter(|_| !names_its_window) else { return Ok(()) };
    match read.services.access.app_in_front().await.filter(|now| !now.is(then)) {
        Some(now) => Err(Code::FocusChanged.error(format!(
            "The application {} came to the front while this action was queued.",
            quote(now.name().unwrap_or_default())
        ))),
        None => Ok(()),
    }
}

/// Pixels have no value, no contents and no focus of their own.
fn refuse_pixels_where_useless(read: &ReadContext) -> Result<()> {
    use Action::*;
    let wanted = match &read.request.action {
        ReadA11y(options) => options.root.clone(),
        Fill(_) | Focus(_) | SelectText(_) | Evaluate(_) | Upload(_) | ReadText(_) | ReadDom(_) | ReadCombined(_) => {
            read.request.aim.element.locator()
        }
        _ => None,
    };
    if wanted.is_some_and(|wanted| is_pixels(read, &wanted)) {
        let message = format!(
            "{} needs an element of the accessibility tree, but this one was found in pixels.",
            read.request.spec.name
        );
        return Err(Code::Unsupported.error(message).remedy("Use click, key and type, and read with read_scene."));
    }
    Ok(())
}

/// For the request's field `captcha`.
pub(crate) async fn call_for_help_if_asked(read: &mut ReadContext<'_>) -> Result<()> {
    if read.request.effect.captcha != Some(true) {
        return Ok(());
    }
    let tab = read.services.drivers.browser.running().and_then(|browser| browser.tab(read.request.tab.as_deref()));
    let tab = tab.ok().filter(|_| read.target() == Target::Chromium);
    refuse_captcha(read, Captcha { name: "A human check".into(), tab }).await
}

/// Calls for a person and fails, unless the machine only reports captchas.
pub(crate) async fn refuse_captcha(read: &mut ReadContext<'_>, Captcha { name, tab }: Captcha) -> Result<()> {
    let services = read.services;
    if !services.config.blocks_captchas {
        read.note(format!("{name} shows. This machine only reports that."));
        return Ok(());
    }
    let (app, title) = match tab {
        Some(tab) => (App::browser(), tab.info(&read.call).await.ok().map(|info| info.title)),
        None => match services.drivers.front_window(LOOK_LIMIT).await {
            Some(window) => (services.access.app_of(&window), Some(window.title)),
            None => (App::default(), None),
        },
    };
    let id = read.gate().call_for_help(&name, app, title.as_deref()).await?;
    Err(Code::Captcha.error(format!("{name} is in the way. A person has been asked to help.")).detail("approvalId", id))
}
