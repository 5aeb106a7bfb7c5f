//! The desktop's windows and monitors.

use desktop::Stack;
use model::text::{counted, fold, quote, ranked};
use model::{Code, Error, Result, Surface, Target, Window};
use protocol::args::FocusWindow;

use crate::step::Step;

/// By id, else by whole title, else by part of a title.
pub(crate) fn window_named(stack: &Stack, name: &str) -> Result<Window> {
    let (folded, hexadecimal) =
        (fold(name), name.strip_prefix("0x").and_then(|digits| u32::from_str_radix(digits, 16).ok()));
    let tiers: [&dyn Fn(&Window) -> bool; 4] = [
        &|window| window.id == name || Some(window.xid) == hexadecimal,
        &|window| window.title == name,
        &|window| fold(&window.title) == folded,
        &|window| fold(&window.title).contains(&folded),
    ];
    let fitting = tiers.iter().map(|fits| stack.windows().filter(|window| fits(window)).collect::<Vec<_>>());
    match fitting.into_iter().find(|windows| !windows.is_empty()).as_deref() {
        Some([only]) => Ok((*only).clone()),
        Some(several) => {
            let shown = &several[..several.len().min(8)];
            let message =
                format!("window: {} fits {}: {}.", quote(name), counted(several.len(), "window"), list(shown));
            Err(Code::Ambiguous
                .error(message)
                .remedy("Name the window by its id.")
                .detail("field", "window")
                .detail("candidates", shown))
        }
        None => Err(no_such_window("window", name, stack)),
    }
}

fn no_such_window(field: &str, name: &str, stack: &Stack) -> Error {
    let nearest = ranked(name, stack.windows(), |window| &window.title, 3);
    let others =
        if nearest.is_empty() { "No window is open.".into() } else { format!("The nearest are: {}.", list(&nearest)) };
    Code::NoMatch
        .error(format!("{field}: no window fits {}. {others}", quote(name)))
        .detail("field", field)
        .detail("nearest", nearest)
}

fn list(windows: &[&Window]) -> String {
    windows.iter().map(|window| format!("{} (id {})", quote(&window.title), window.id)).collect::<Vec<_>>().join(", ")
}

fn row(window: &Window) -> String {
    let states = [("focused", window.focused), ("minimized", window.minimized), ("maximized", window.maximized)];
    let states: String = states.iter().filter(|(_, holds)| *holds).map(|(state, _)| format!(", {state}")).collect();
    format!("{} {} (app {}, {}{states})", window.id, quote(&window.title), quote(&window.app), window.bounds)
}

impl Step<'_> {
    /// Without a window manager the list of windows is a dead one's.
    pub(crate) async fn managed_stack(&self) -> Result<Stack> {
        let stack = self.screen().await?.stack(&self.call).await?;
        if stack.has_manager { Ok(stack) } else { Err(Error::unavailable("windowManager")) }
    }

    pub(crate) async fn windows(&mut self) -> Result<()> {
        let windows: Vec<Window> = self.managed_stack().await?.windows().cloned().collect();
        self.reply.say(format!("{}, front first.", counted(windows.len(), "window")));
        windows.iter().for_each(|window| self.reply.say(row(window)));
        self.reply.report.windows = Some(windows);
        Ok(())
    }

    pub(crate) async fn screens(&mut self) -> Result<()> {
        let mut monitors = self.screen().await?.stack(&self.call).await?.monitors;
        let frame = self.context.session.current_frame(Target::Desktop);
        for monitor in &mut monitors {
            monitor.captured = frame.as_ref().map_or(monitor.primary, |frame| monitor.bounds.overlaps(frame.area));
            let primary = if monitor.primary { ", primary" } else { "" };
            self.reply.say(format!("{}. {} ({}{primary})", monitor.rank, quote(&monitor.name), monitor.bounds));
        }
        self.reply.report.screens = Some(monitors);
        Ok(())
    }

    pub(crate) async fn cursor_position(&mut self) -> Result<()> {
        let on_screen = self.screen().await?.pointer(&self.call).await?;
        let in_frame = self.in_last_frame(Target::Desktop, on_screen);
        self.reply.say(match in_frame {
            Some(point) => format!("The pointer is at {point} in the last picture, and at {on_screen} on the screen."),
            None => format!("The pointer is at {on_screen} on the screen. This session has no picture yet."),
        });
        let (report, point) = (&mut self.reply.report, in_frame.unwrap_or(on_screen));
        (report.x, report.y, report.screen) = (Some(point.x), Some(point.y), Some(on_screen));
        Ok(())
    }

    pub(crate) async fn focus_window(&mut self, by: &FocusWindow) -> Result<()> {
        let stack = self.managed_stack().await?;
        let window = match (&self.request.window, &by.app) {
            (Some(name), _) => window_named(&stack, name)?,
            (None, app) => {
                let entry = match app {
                    Some(app) => self.installed_app(app).await.ok(),
                    None => None,
                };
                let is_of_app = |window: &Window, app: &str| {
                    window.app.eq_ignore_ascii_case(app)
                        || entry.as_ref().is_some_and(|entry| super::apps::owns(entry, window))
                };
                let fits = |window: &&Window| {
                    by.pid.is_none_or(|pid| window.pid == Some(pid))
                        && app.as_ref().is_none_or(|app| is_of_app(window, app))
                };
                let (field, name) =
                    app.clone().map_or(("pid", by.pid.unwrap_or_default().to_string()), |app| ("app", app));
                stack.windows().find(fits).cloned().ok_or_else(|| no_such_window(field, &name, &stack))?
            }
        };
        self.gate_window(&stack, &window).await?;
        self.begin(None).await?;
        let front = self.screen().await?.activate(&self.call, &window).await?;
        if front.xid != window.xid {
            self.reply.note(format!("The {window} is blocked by its dialog, which has the focus."));
        }
        self.reply.say(format!("Focused {front}."));
        self.reply.report.window = Some(front);
        Ok(())
    }
}
