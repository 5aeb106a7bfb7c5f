//! Acts on the desktop that leave the pointer, the focus and the stacking as they were.

use desktop::Native;
use model::text::{comparable, quote};
use model::{Code, Input, Presence, Reach, Result, Surface, Window};
use protocol::args::{InvokeMenu, Locator};
use protocol::report::Via;

use super::windows::window_named;
use crate::step::Step;
use crate::tree::descendants;
use crate::tree::matching::nearest;
use crate::view::{Look, View};

/// What real input has to put back.
pub(crate) struct Scene {
    pointer: model::Point,
    /// Front first.
    windows: Vec<Window>,
}

impl Step<'_> {
    /// Call it before real input that stands in for an accessibility call.
    pub(crate) async fn remember_scene(&mut self) -> Result<()> {
        if self.request.in_background && self.scene.is_none() {
            let screen = self.screen().await?;
            let windows =
                screen.stack(&self.call).await?.windows().filter(|window| !window.minimized).cloned().collect();
            self.scene = Some(Scene { pointer: screen.pointer(&self.call).await?, windows });
        }
        Ok(())
    }

    pub(crate) async fn restore_scene(&mut self) -> Result<()> {
        let (Some(scene), call) = (self.scene.take(), model::Call::detached(std::time::Duration::from_secs(3))) else {
            return Ok(());
        };
        let screen = self.engine.desktop.screen(&call).await?;
        screen.catch_up(&call).await.ok();
        if screen.pointer(&call).await? != scene.pointer {
            screen.send(&call, &[Input::Move(scene.pointer)]).await?;
        }
        let stack = screen.stack(&call).await?;
        let before: Vec<_> = scene.windows.iter().filter(|window| stack.window(window.xid).is_some()).collect();
        let now: Vec<_> = stack.windows().filter(|window| !window.minimized).collect();
        // Raising, back to front, all that lay above the deepest misplaced window puts everything back.
        let in_place = before.iter().rev().zip(now.iter().rev()).take_while(|(then, now)| then.xid == now.xid).count();
        let is_covered = now.first().map(|window| window.xid) != before.first().map(|window| window.xid);
        for window in before.iter().take((before.len() - in_place).max(is_covered.into())).rev() {
            screen.activate(&call, window).await?;
        }
        match before.iter().find(|window| window.focused).map(|window| stack.modal_over(window.xid).unwrap_or(window)) {
            Some(focused) => screen.focus_without_raising(&call, focused).await,
            None => Ok(()),
        }
    }

    /// Watches the element's own window, which need not be the one in front.
    pub(crate) async fn begin_at(&mut self, native: &Native) -> Result<()> {
        (self.acted_on, self.compared) = (Some(native.window()), Some(native.window()));
        self.begin(None).await
    }

    /// Does through accessibility what a click would. False if the element refuses.
    pub(crate) async fn press_natively(&mut self, native: &Native) -> Result<bool> {
        if native.is_disabled(&self.call).await? {
            return Err(Code::NotActionable.error(format!("{native} is disabled.")).detail("waitingFor", "disabled"));
        }
        if let Some(modal) = self.screen().await?.stack(&self.call).await?.modal_over(native.window()) {
            return Err(
                Code::NotActionable.error(format!("{native} is blocked by the modal dialog {}.", quote(&modal.title)))
            );
        }
        self.begin_at(native).await?;
        let Some(pattern) = native.press(&self.call, &self.engine.desktop.accessibles).await? else { return Ok(false) };
        self.note_pattern(&pattern);
        Ok(true)
    }

    pub(crate) fn note_pattern(&mut self, pattern: &str) {
        (self.reply.report.via, self.reply.report.pattern) = (Some(Via::A11y), Some(pattern.into()));
    }

    /// Gives the keys to the request's window without raising it.
    pub(crate) async fn lend_focus(&mut self) -> Result<()> {
        let (screen, stack) = (self.screen().await?, self.managed_stack().await?);
        let Some(name) = &self.request.window else { return Ok(()) };
        let window = window_named(&stack, name)?;
        let window = stack.modal_over(window.xid).unwrap_or(&window);
        if !stack.is_showing(window.xid) {
            return Err(Code::NotActionable
                .error(format!("The {window} is minimized, so it can't take keys in the background.")));
        }
        self.gate_window(&stack, window).await?;
        self.remember_scene().await?;
        (self.acted_on, self.compared) = (Some(window.xid), Some(window.xid));
        screen.focus_without_raising(&self.call, window).await
    }

    pub(crate) async fn invoke_menu(&mut self, menu: &InvokeMenu) -> Result<()> {
        let look = Look {
            menu_path: Some(menu.path.iter().map(|name| comparable(name)).collect()),
            ..Look::reaching(Reach::Everything)
        };
        let mut view = self.patient_view(&look).await?;
        let bar = view.rows.iter().position(|row| row.node.role == "menubar").ok_or_else(|| {
            let error =
                Code::NoMatch.error("The window has no menu bar.").remedy("Click its menu button, then the item.");
            view.absence.as_ref().map_or(error.clone(), |absence| error.also(absence))
        })?;
        let mut at = bar;
        for (level, name) in menu.path.iter().enumerate() {
            let mut items = items_of(&view, at);
            if items.is_empty() && level > 0 {
                (view, items) = self.open_to_fill(&view, at, &look).await?;
            }
            let is_named = |index: &usize| comparable(&view.rows[*index].node.name) == comparable(name);
            // Applications keep hidden twins of items that come and go.
            let is_enabled = |index: &usize| !view.rows[*index].node.states.contains(&model::State::Disabled);
            at = match items.iter().copied().filter(is_named).rev().max_by_key(is_enabled) {
                Some(item) => item,
                None => return Err(self.no_such_item(&view, &items, level, name)?),
            };
        }
        let (item, path) = (view.handle(at), menu.path.iter().map(|name| quote(name)).collect::<Vec<_>>().join(" > "));
        let inside = items_of(&view, at);
        if !inside.is_empty() {
            let names: Vec<_> = inside.iter().map(|index| quote(&view.rows[*index].node.name)).collect();
            return Err(Code::NotActionable
                .error(format!("{path} is a menu, with {}.", names.join(", ")))
                .remedy("Add one of them to path."));
        }
        match item.native() {
            Some(native) if self.press_natively(native).await? => self.reply.say(format!("Chose {path}.")),
            _ => {
                return Err(Code::NotActionable
                    .error(format!("{item} can't be chosen through accessibility."))
                    .remedy("Click through the menus."));
            }
        }
        Ok(())
    }

    /// Some applications make a menu's items only when it opens.
    async fn open_to_fill(&mut self, view: &View, at: usize, look: &Look) -> Result<(View, Vec<usize>)> {
        let (menu, key) = (view.handle(at), &view.rows[at].node.key);
        let is_menu = view.rows[at].node.depth <= 2 || view.rows[at].node.states.contains(&model::State::Collapsed);
        let Some(native) = menu.native().filter(|_| is_menu) else {
            return Err(Code::NoMatch.error(format!("path: {menu} is no menu.")).detail("field", "path"));
        };
        if self.press_natively(native).await? {
            self.reply
                .note(format!("{menu} had to be opened to list its items. Escape closes it, if it is still open."));
        }
        let (stage, until) = (self.stage().await?, self.give_up_at(std::time::Duration::from_secs(2)));
        loop {
            let change = stage.next_change();
            let now = self.view(look).await?;
            let own =
                now.rows.iter().position(|row| row.node.key == *key).map(|at| items_of(&now, at)).unwrap_or_default();
            let is_new = |index: &usize| {
                now.rows[*index].node.presence == Presence::InView
                    && view.rows.iter().all(|old| old.node.key != now.rows[*index].node.key)
            };
            let items: Vec<_> = if own.is_empty() { (0..now.rows.len()).filter(is_new).collect() } else { own };
            if !items.is_empty() || tokio::time::Instant::now() >= until {
                return Ok((now, items));
            }
            self.await_change(change, until).await?;
        }
    }

    fn no_such_item(&self, view: &View, items: &[usize], level: usize, name: &str) -> Result<model::Error> {
        let rows: Vec<_> = items.iter().map(|index| view.rows[*index].clone()).collect();
        let wanted = Locator { name: Some(name.into()), ..Locator::default() };
        let closest =
            self.numbered(view, nearest(&rows, 0..rows.len(), &wanted, 3).into_iter().map(|at| items[at]), usize::MAX)?;
        let names: Vec<_> = closest.iter().map(|node| quote(&node.name)).collect();
        let message =
            format!("path[{level}]: the menu has no item {}. The nearest are: {}.", quote(name), names.join(", "));
        Ok(Code::NoMatch.error(message).detail("field", format!("path[{level}]")).detail("nearest", closest))
    }
}

/// The items of the menu at `index`, without those of its submenus.
fn items_of(view: &View, index: usize) -> Vec<usize> {
    let (inside, mut items) = (descendants(&view.rows, index), Vec::new());
    let mut at = inside.start;
    while at < inside.end {
        let is_item = view.rows[at].node.role.starts_with("menuitem");
        items.extend(is_item.then_some(at));
        at = if is_item { descendants(&view.rows, at).end } else { at + 1 };
    }
    items
}
