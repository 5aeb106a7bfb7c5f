//! The desktop's windows and monitors.

use model::text::{counted, quote};
use model::{Monitor, Point, Result, Stack, Target, Window};
use protocol::args::FocusWindow;

use super::apps::{installed_app, owns};
use crate::act::{ActContext, Done, Recipient};
use crate::read::windows::{no_such_window, window_named};
use crate::read::{Output, ReadContext};
use crate::reply::Reply;

fn row(window: &Window) -> String {
    let states = [("focused", window.focused), ("minimized", window.minimized), ("maximized", window.maximized)];
    let states: String = states.iter().filter(|(_, holds)| *holds).map(|(state, _)| format!(", {state}")).collect();
    format!("{} {} (app {}, {}{states})", window.id, quote(&window.title), quote(&window.app), window.bounds)
}

impl Output for Vec<Window> {
    fn write(self, reply: &mut Reply) {
        reply.say(format!("{}, front first.", counted(self.len(), "window")));
        self.iter().for_each(|window| reply.say(row(window)));
        reply.report.windows = Some(self);
    }
}

pub(super) async fn windows(read: &ReadContext<'_>) -> Result<Vec<Window>> {
    Ok(read.stack().await?.windows().cloned().collect())
}

impl Output for Vec<Monitor> {
    fn write(self, reply: &mut Reply) {
        for monitor in &self {
            let primary = if monitor.primary { ", primary" } else { "" };
            reply.say(format!("{}. {} ({}{primary})", monitor.rank, quote(&monitor.name), monitor.bounds));
        }
        reply.report.screens = Some(self);
    }
}

pub(super) async fn screens(read: &ReadContext<'_>) -> Result<Vec<Monitor>> {
    let mut monitors = read.screen().await?.stack(&read.call).await?.monitors;
    let frame = read.context.session.current_frame(Target::Desktop);
    for monitor in &mut monitors {
        monitor.captured = frame.as_ref().map_or(monitor.primary, |frame| monitor.bounds.overlaps(frame.area));
    }
    Ok(monitors)
}

pub(super) struct PointerPosition {
    on_screen: Point,
    /// `None` before the session's first picture.
    in_picture: Option<Point>,
}

impl Output for PointerPosition {
    fn write(self, reply: &mut Reply) {
        let Self { on_screen, in_picture } = self;
        reply.say(match in_picture {
            Some(point) => format!("The pointer is at {point} in the last picture, and at {on_screen} on the screen."),
            None => format!("The pointer is at {on_screen} on the screen. This session has no picture yet."),
        });
        let point = in_picture.unwrap_or(on_screen);
        reply.report.x = Some(point.x);
        reply.report.y = Some(point.y);
        reply.report.screen = Some(on_screen);
    }
}

pub(super) async fn cursor_position(read: &ReadContext<'_>) -> Result<PointerPosition> {
    let on_screen = read.screen().await?.pointer(&read.call).await?;
    let frame = read.context.session.current_frame(Target::Desktop);
    Ok(PointerPosition { on_screen, in_picture: frame.map(|frame| frame.point_in_picture(on_screen)) })
}

/// The foremost window of the application or process.
async fn window_of(read: &ReadContext<'_>, stack: &Stack, by: &FocusWindow) -> Result<Window> {
    let installed = match &by.app {
        Some(app) => installed_app(read, app).await.ok(),
        None => None,
    };
    let is_of_app = |window: &Window, app: &str| {
        window.app.eq_ignore_ascii_case(app) || installed.as_deref().is_some_and(|installed| owns(installed, window))
    };
    let fits = |window: &&Window| {
        by.pid.is_none_or(|pid| window.pid == Some(pid)) && by.app.as_ref().is_none_or(|app| is_of_app(window, app))
    };
    stack.windows().find(fits).cloned().ok_or_else(|| match &by.app {
        Some(app) => no_such_window("app", app, stack),
        None => no_such_window("pid", &by.pid.unwrap_or_default().to_string(), stack),
    })
}

pub(super) async fn focus_window(act: &mut ActContext<'_>, by: &FocusWindow) -> Result<Done<(String, Window)>> {
    let stack = act.stack().await?;
    let window = match &act.request.window {
        Some(name) => window_named(&stack, name)?,
        None => window_of(act, &stack, by).await?,
    };
    let call = act.authorize(Recipient::Window(&stack, &window)).await?;
    let front = act.screen().await?.activate(&call, &window).await?;
    if front.xid != window.xid {
        act.note(format!("The {window} is blocked by its dialog, which has the focus."));
    }
    Ok(Done::confirmed((format!("Focused {front}."), front)))
}
