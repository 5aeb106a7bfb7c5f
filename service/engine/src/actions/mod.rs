//! What each action does, between the pipeline's gates and its settling.

mod apps;
mod arrange;
pub(crate) mod background;
mod choose;
mod enter_text;
mod fill;
pub(crate) mod keyboard;
mod outline;
mod page;
mod pointer;
mod read;
mod scene;
mod screenshot;
pub(crate) mod wait;
pub(crate) mod windows;

use chromium::Reading;
use model::{Button, Error, Result, Target};
use protocol::Action;

use crate::step::Step;

impl Step<'_> {
    pub(crate) async fn perform(&mut self) -> Result<()> {
        self.gate_restarts().await?;
        self.request.reference().map(|reference| self.meaning_of(reference)).transpose()?;
        self.gate_step().await?;
        self.refuse_pixels_where_useless()?;
        match &self.request.action {
            Action::Screenshot(_) => self.screenshot(&self.request.shot().unwrap_or_default(), "").await,
            Action::ReadA11y(read) => self.read_tree(read).await,
            Action::ReadScene(read) => self.read_scene(read).await,
            Action::Find(find) => self.find(find).await,
            Action::ReadText(_) if self.target == Target::Desktop => self.read_window_text().await,
            Action::ReadText(_) => self.read(&[Reading::Text]).await,
            Action::ReadDom(_) => self.read(&[Reading::Html]).await,
            Action::ReadCombined(_) => self.read(&[Reading::Text, Reading::Html]).await,
            Action::Windows(_) => self.windows().await,
            Action::Screens(_) => self.screens().await,
            Action::Apps(_) => self.apps().await,
            Action::CursorPosition(_) => self.cursor_position().await,
            Action::Tabs(_) => self.tabs().await,
            Action::Downloads(_) => self.downloads(),
            Action::ReadConsole(log) => self.read_console(log),
            Action::ReadNetwork(log) => self.read_network(log),
            Action::Wait(wait) => self.wait(wait).await,
            Action::WaitForText(wait) => self.wait_for_text(wait).await,
            Action::WaitForSelector(wait) => self.wait_for_selector(wait).await,
            Action::Record(record) => self.record(record).await,
            Action::Click(click) => self.click(click, Button::Left, 1).await,
            Action::DoubleClick(click) => self.click(click, Button::Left, 2).await,
            Action::RightClick(click) => self.click(click, Button::Right, 1).await,
            Action::Move(glide) => self.hover(glide).await,
            Action::Drag(drag) => self.drag(drag).await,
            Action::Scroll(scroll) => self.scroll(scroll).await,
            Action::MouseDown(press) => self.mouse_button(press, true).await,
            Action::MouseUp(press) => self.mouse_button(press, false).await,
            Action::ReleaseAll(_) => self.release_all().await,
            Action::Type(typing) => self.type_text(typing).await,
            Action::Key(press) => self.press(press).await,
            Action::KeyDown(change) => self.change_keys(change, true).await,
            Action::KeyUp(change) => self.change_keys(change, false).await,
            Action::Fill(fill) => self.fill(fill).await,
            Action::Focus(_) => self.focus().await,
            Action::LaunchApp(launch) => self.launch_app(launch).await,
            Action::FocusWindow(by) => self.focus_window(by).await,
            Action::InvokeMenu(menu) => self.invoke_menu(menu).await,
            Action::MinimizeWindow(_) => self.minimize_window().await,
            Action::MaximizeWindow(_) => self.maximize_window().await,
            Action::RestoreWindow(_) => self.restore_window().await,
            Action::MoveWindow(to) => self.move_window(to).await,
            Action::CloseWindow(_) => self.close_window().await,
            Action::ReadClipboard(_) => self.read_clipboard().await,
            Action::WriteClipboard(write) => self.write_clipboard(write).await,
            Action::Navigate(to) => self.navigate(to).await,
            Action::NewTab(tab) => self.new_tab(tab).await,
            Action::SwitchTab(_) => self.switch_tab().await,
            Action::CloseTab(_) => self.close_tab().await,
            Action::Evaluate(script) => self.evaluate(script).await,
            Action::Dialog(answer) => self.answer_dialog(answer).await,
            Action::Upload(upload) => self.upload(upload).await,
            Action::Batch(_) | Action::Sequence(_) => Err(Error::internal("A batch is no step.")),
        }
    }
}
