//! What each action does, between the pipeline's gates and its settling.
//!
//! A read is a function of a `ReadContext`, and returns an `Output`. An act is a function of an `ActContext`, and
//! returns its output as a `Done`.

mod apps;
mod arrange;
mod background;
mod click;
mod clipboard;
mod conditions;
mod drag;
mod early_picture;
mod exchange;
mod fill;
mod find;
mod focus;
mod keys;
mod marks;
mod menu;
mod outline;
mod page;
mod page_reads;
mod paging;
mod pdf;
mod picture_size;
mod pointer;
mod record;
mod resize;
mod scene;
mod screenshot;
mod scroll;
mod secrets;
mod select_text;
mod sheet;
mod typing;
mod upload;
mod wait;
mod windows;

use model::{Button, Error, Reading, Result, Target};
use protocol::Action;
use protocol::args::{Fill, ReadNetwork, ReadText, Type};

pub(crate) use self::early_picture::settle_with_early_picture;
pub use self::picture_size::MAX_MCP_PICTURE_SIDE;
pub(crate) use self::screenshot::capture_if_asked;
use crate::act::{ActContext, Done};
use crate::read::{Output, ReadContext};

fn answer(outcome: Result<impl Output>, read: &mut ReadContext) -> Result<()> {
    outcome.map(|output| read.attach(output))
}

fn finish(outcome: Result<Done<impl Output>>, act: &mut ActContext) -> Result<()> {
    act.finish(outcome)
}

pub(crate) async fn read(read: &mut ReadContext<'_>) -> Result<()> {
    match &read.request.action {
        Action::Screenshot(_) => {
            answer(screenshot::screenshot(read, &read.request.shot().unwrap_or_default(), "", None).await, read)
        }
        Action::ReadA11y(options) => answer(outline::read_tree(read, options).await, read),
        Action::ReadScene(options) => answer(scene::read_scene(read, options).await, read),
        Action::Find(options) => answer(find::find(read, options).await, read),
        Action::ReadText(ReadText { path: Some(path), .. }) => answer(pdf::read_pdf(read, path).await, read),
        Action::ReadText(_) if read.target() == Target::Desktop => answer(outline::read_text(read).await, read),
        Action::ReadText(_) => answer(page_reads::read_page(read, &[Reading::Text]).await, read),
        Action::ReadDom(_) => answer(page_reads::read_page(read, &[Reading::Html]).await, read),
        Action::ReadCombined(_) => answer(page_reads::read_page(read, &[Reading::Text, Reading::Html]).await, read),
        Action::Windows(_) => answer(windows::windows(read).await, read),
        Action::Screens(_) => answer(windows::screens(read).await, read),
        Action::Apps(_) => answer(apps::apps(read).await, read),
        Action::CursorPosition(_) => answer(windows::cursor_position(read).await, read),
        Action::Tabs(_) => answer(page_reads::tabs(read).await, read),
        Action::Downloads(_) => answer(page_reads::downloads(read), read),
        Action::ReadConsole(log) => answer(page_reads::read_console(read, log.limit), read),
        Action::ReadNetwork(ReadNetwork { request: Some(id), .. }) => {
            answer(exchange::read_exchange(read, id).await, read)
        }
        Action::ReadNetwork(log) => answer(page_reads::read_network(read, log.limit), read),
        Action::Secrets(_) => answer(secrets::list(read), read),
        Action::Wait(wait) => answer(wait::wait(read, wait).await, read),
        Action::WaitForText(wait) => answer(wait::wait_for_text(read, wait).await, read),
        Action::WaitForSelector(wait) => answer(wait::wait_for_selector(read, wait).await, read),
        Action::Record(record) => answer(record::record(read, record).await, read),
        _ => Err(Error::internal(format!("{} is not among the reads.", read.request.spec.name))),
    }
}

pub(crate) async fn act(act: &mut ActContext<'_>) -> Result<()> {
    match &act.request.action {
        Action::Click(click) => finish(click::click(act, click, Button::Left, 1).await, act),
        Action::DoubleClick(click) => finish(click::click(act, click, Button::Left, 2).await, act),
        Action::RightClick(click) => finish(click::click(act, click, Button::Right, 1).await, act),
        Action::Move(glide) => finish(pointer::hover(act, glide).await, act),
        Action::Drag(drag) => finish(drag::drag(act, drag).await, act),
        Action::Scroll(scroll) => match scroll.direction {
            Some(direction) => finish(scroll::turn_wheel(act, scroll, direction).await, act),
            None => finish(scroll::scroll_into_view(act).await, act),
        },
        Action::MouseDown(press) => finish(pointer::mouse_button(act, press, true).await, act),
        Action::MouseUp(press) => finish(pointer::mouse_button(act, press, false).await, act),
        Action::ReleaseAll(_) => finish(keys::release_all(act).await, act),
        Action::Type(Type { secret_name: Some(name), .. }) | Action::Fill(Fill { secret_name: Some(name), .. }) => {
            secrets::enter(act, name).await
        }
        Action::Type(Type { text: Some(text), delay_ms, .. }) => {
            finish(typing::type_text(act, text, *delay_ms).await, act)
        }
        Action::Key(press) => finish(keys::press(act, press).await, act),
        Action::KeyDown(change) => finish(keys::change_keys(act, change, true).await, act),
        Action::KeyUp(change) => finish(keys::change_keys(act, change, false).await, act),
        Action::Fill(Fill { value: Some(value), .. }) => finish(fill::fill(act, value).await, act),
        Action::Focus(_) => finish(focus::focus(act).await, act),
        Action::SelectText(wanted) => finish(select_text::select_text(act, wanted).await, act),
        Action::SelectCells(wanted) => finish(sheet::select_cells(act, &wanted.range).await, act),
        Action::ReadText(ReadText { range: Some(range), formulas, .. }) => {
            finish(sheet::read_cells(act, range, *formulas == Some(true)).await, act)
        }
        Action::LaunchApp(launch) => finish(apps::launch_app(act, launch).await, act),
        Action::FocusWindow(by) => finish(windows::focus_window(act, by).await, act),
        Action::InvokeMenu(menu) => finish(menu::invoke_menu(act, menu).await, act),
        Action::MinimizeWindow(_) => finish(arrange::minimize_window(act).await, act),
        Action::MaximizeWindow(_) => finish(arrange::maximize_window(act).await, act),
        Action::RestoreWindow(_) => finish(arrange::restore_window(act).await, act),
        Action::MoveWindow(to) => finish(arrange::move_window(act, to).await, act),
        Action::CloseWindow(_) => finish(arrange::close_window(act).await, act),
        Action::Resize(to) => finish(resize::resize(act, to).await, act),
        Action::ReadClipboard(_) => finish(clipboard::read_clipboard(act).await, act),
        Action::WriteClipboard(write) => finish(clipboard::write_clipboard(act, write).await, act),
        Action::Navigate(to) => finish(page::navigate(act, to).await, act),
        Action::NewTab(tab) => finish(page::new_tab(act, tab).await, act),
        Action::SwitchTab(_) => finish(page::switch_tab(act).await, act),
        Action::CloseTab(_) => finish(page::close_tab(act).await, act),
        Action::Evaluate(script) => finish(page::evaluate(act, script).await, act),
        Action::Dialog(answer) => finish(page::answer_dialog(act, answer).await, act),
        Action::Upload(upload) => finish(upload::upload(act, upload).await, act),
        _ => Err(Error::internal(format!("{} is not among the acts.", act.request.spec.name))),
    }
}
