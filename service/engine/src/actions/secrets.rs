//! Entering a secret by its name, and listing the names.

use std::sync::Arc;
use std::time::{Duration, UNIX_EPOCH};

use model::driver::Element;
use model::text::{counted, quote};
use model::{Caret, Code, Error, FieldKind, Point, Receiver, Result, Target, Window};
use policy::secret::Secret;
use protocol::args::FillValue;
use protocol::report::Via;
use protocol::secrets::{SecretInfo, SecretKind, SecretList};
use protocol::{Action, Feature};

use super::focus::aim_keys;
use super::{fill, typing};
use crate::act::ready::{self, FOR_KEYS, FOR_POINTER};
use crate::act::{ActContext, Done, Recipient};
use crate::read::{Output, ReadContext};
use crate::reply::Reply;

/// An agent needs a turn of its own to send the form, so a code with less time left is waited out.
const MIN_CODE_TIME: Duration = Duration::from_secs(3);

impl Output for SecretList {
    fn write(self, reply: &mut Reply) {
        reply.say(format!("{}. Enter one with fill or type, and secretName.", counted(self.secrets.len(), "secret")));
        for SecretInfo { name, kind, username, origins, apps, .. } in &self.secrets {
            let kind = if *kind == SecretKind::Totp { "a one-time code" } else { "a value" };
            let user = username.as_ref().map(|user| format!(" of the user {}", quote(user))).unwrap_or_default();
            reply.say(format!("{name}: {kind}{user}, for {}", [&origins[..], apps].concat().join(", ")));
        }
        reply.report.secrets = Some(self.secrets);
    }
}

pub(super) fn list(read: &ReadContext) -> Result<SecretList> {
    read.context.caller.require(Feature::Drive)?;
    Ok(SecretList { secrets: read.services.vault.list() })
}

/// For `fill` and `type`, each of which it finishes.
pub(super) async fn enter(act: &mut ActContext<'_>, name: &str) -> Result<()> {
    let secret = act.services.vault.get(name)?;
    act.evidence().receiver = Receiver::Password;
    let caret = if matches!(act.request.action, Action::Fill(_)) { Caret::All } else { Caret::End };
    if act.target() == Target::Desktop {
        let window = window_aimed_at(act).await?.ok_or_else(|| secret.refusal("the desktop, outside any window"))?;
        if act.services.drivers.browser_of(&window).is_none() {
            return enter_in_application(act, secret, &window).await;
        }
    }
    let (element, point) = field_in_page(act, &secret, caret).await?;
    let entered = enter_in_page(act, &secret, &element, point, caret).await;
    act.finish(entered)
}

async fn current_text(act: &ActContext<'_>, secret: &Secret) -> Result<String> {
    let now = || UNIX_EPOCH.elapsed().unwrap_or_default();
    let Some(left) = secret.time_left_at(now()) else { return Ok(secret.text_at(now())) };
    if left < MIN_CODE_TIME {
        act.call.pause(left).await?;
    }
    let code = secret.text_at(now());
    act.services.vault.mask_from_now_on(&code);
    Ok(code)
}

/// It sends no input.
async fn window_aimed_at(act: &mut ActContext<'_>) -> Result<Option<Window>> {
    let aim = &act.request.aim;
    if !aim.is_given() {
        ready::surface_in_front(act).await?;
        let stack = act.stack().await?;
        return match &act.request.window {
            Some(name) => crate::read::windows::window_named(&stack, name).map(Some),
            None => Ok(stack.front().cloned()),
        };
    }
    if aim.element.is_given()
        && let Some(native) = ready::element(act, &aim.element).await?.as_native()
    {
        return Ok(act.stack().await?.window(native.window()).cloned());
    }
    let point = ready::spot(act, aim, FOR_POINTER, "").await?.point;
    Ok(act.stack().await?.at(point).cloned())
}

async fn enter_in_application(act: &mut ActContext<'_>, secret: Arc<Secret>, window: &Window) -> Result<()> {
    secret.check_app(&act.services.access.app_of(window))?;
    let text = current_text(act, &secret).await?;
    act.keep_to_apps_of(secret);
    if let Action::Type(options) = &act.request.action {
        let typed = typing::type_text(act, &text, options.delay_ms).await;
        return act.finish(typed);
    }
    let filled = fill::fill(act, &FillValue::Text(text)).await;
    act.finish(filled)
}

async fn field_in_page(
    act: &mut ActContext<'_>,
    secret: &Secret,
    caret: Caret,
) -> Result<(Arc<dyn Element>, Option<Point>)> {
    let tab = if act.target() == Target::Desktop {
        // The desktop's tree doesn't say whose frame a field is in, and the page knows which field has the focus.
        aim_keys(act, caret).await?.surface.catch_up(&act.call).await?;
        act.settle().await;
        let tab = act.services.drivers.browser.running()?.tab(None)?;
        if !tab.has_focus(&act.call).await? {
            return Err(secret.refusal("the browser's own interface, not a page"));
        }
        tab
    } else if act.request.aim.is_given() {
        return ready::aimed_element(act, FOR_KEYS).await.map(|(element, point)| (element, Some(point)));
    } else {
        ready::surface_in_front(act).await?;
        act.tab()?
    };
    let no_field = || Code::NotActionable.error("No field has the focus.").remedy("Name the field with element.");
    Ok((tab.focused(&act.call).await?.ok_or_else(no_field)?, None))
}

async fn enter_in_page(
    act: &mut ActContext<'_>,
    secret: &Secret,
    named: &Arc<dyn Element>,
    point: Option<Point>,
    caret: Caret,
) -> Result<Done<(Via, String)>> {
    let not_in_page = || Error::internal("Not an element of a page.");
    let (element, field) = named.as_page().ok_or_else(not_in_page)?.control(&act.call).await?;
    let control = element.as_page().ok_or_else(not_in_page)?;
    secret.check_origin(&control.origin(&act.call).await?)?;
    if field.kind != FieldKind::Text || field.is_read_only {
        let error = Code::NotActionable.error(format!("{element} is not an editable text field."));
        return Err(error.remedy("Name the input field itself, with element, ref or selector."));
    }
    let text = current_text(act, secret).await?;
    let call = act.authorize(Recipient::Element(control, point)).await?;
    let what = format!("the secret {}", quote(&secret.info().name));
    let was_taken = match act.deliver(control.enter_secret(&call, &text, caret)).await {
        // A page may send its form at a code's last digit.
        Err(error) if error.code == Code::StaleRef => return Err(error.also("The secret may have been entered first.")),
        taken => taken?,
    };
    let Some(was_taken) = was_taken else { return Ok(Done::sent((Via::Dom, format!("Sent {what} to {element}.")))) };
    act.settle().await;
    match control.holds_secret(&act.call, &text, caret).await.ok() {
        Some(true) => {}
        None if was_taken => {}
        Some(false) if was_taken => {
            let said = format!("Sent {what} to {element}, which the page has since emptied or changed.");
            return Ok(Done::sent((Via::Dom, said)));
        }
        _ => {
            let error = Code::NotActionable.error(format!("{element} did not accept all of {what}."));
            return Err(error.remedy(
                "Check that it is the right field, that it is long enough, and that no dialog is in its way.",
            ));
        }
    }
    Ok(Done::confirmed((Via::Dom, format!("Entered {what} in {element}."))))
}
