//! Where an input arrives, and what it does there. `tab` is the form of the tab that it was sent to, or `None` for the screen.

use model::{Button, Caret, Control, Direction, Input, Key, Keysym, Receiver, Rect, Target};

use crate::events::EventKind;
use crate::state::{Seat, State};
use crate::widget::Widget;

fn target_of(tab: Option<u32>) -> Target {
    if tab.is_some() { Target::Chromium } else { Target::Desktop }
}

fn seat(state: &mut State, tab: Option<u32>) -> &mut Seat {
    state.seats.entry(tab).or_default()
}

pub(crate) fn deliver(state: &mut State, tab: Option<u32>, input: Input) {
    let seat = seat(state, tab);
    match input {
        Input::Move(point) => seat.pointer = point,
        Input::Down(control) => seat.down.push(control),
        Input::Up(control) => seat.down.retain(|down| *down != control),
        Input::Wheel(_) => {}
    }
    match input {
        Input::Down(Control::Key(key)) => deliver_key(state, tab, EventKind::Input(input), Some(key)),
        Input::Up(Control::Key(_)) => deliver_key(state, tab, EventKind::Input(input), None),
        _ => deliver_to_pointer(state, tab, input),
    }
}

pub(crate) fn deliver_character(state: &mut State, tab: Option<u32>, character: char) {
    deliver_key(state, tab, EventKind::Typed(character), Some(Key::typing(character)));
}

/// A page's dialog takes the screen's input. What DevTools sent before the dialog opened still reaches the page.
fn is_behind_alert(state: &State, tab: Option<u32>, form: u32) -> bool {
    tab.is_none() && state.tab(form).is_some_and(|shown| shown.dialog.is_some())
}

fn deliver_key(state: &mut State, tab: Option<u32>, kind: EventKind, pressed: Option<Key>) {
    let target = target_of(tab);
    let Some(form) = tab.or_else(|| Some(state.form_in(state.windows.focused()?.xid))) else {
        return state.log(kind, target, None, None);
    };
    if is_behind_alert(state, tab, form) {
        state.log(kind, target, Some(form), None);
        if let (Some(Key(Keysym::Return | Keysym::Escape)), Some(shown)) = (pressed, state.tab_mut(form)) {
            shown.dialog = None;
        }
        return;
    }
    let focused = state.form(form).focused();
    let receiver = focused.map_or(Receiver::Unknown, Widget::receiver);
    let widget = focused.map(|widget| widget.id);
    state.log(kind, target, Some(form), widget);

    let Some(key) = pressed else { return };
    if key.character().is_some()
        && state.tab(form).is_some()
        && let Some(browser) = &mut state.browser
    {
        browser.note_keystroke(receiver);
    }
    let modifier = |control: &Control| match control {
        Control::Key(key) => key.modifier(),
        Control::Button(_) => None,
    };
    let modifiers: Vec<_> = seat(state, tab).down.iter().filter_map(modifier).collect();
    let clicked = state.forms.get_mut(&form).and_then(|form| form.press(key, &modifiers, &mut state.clipboard));
    if let Some(widget) = clicked {
        state.click(target, form, widget);
    }
}

/// The form under the pointer, and where it is shown. That is `None` if a dialog keeps input from it.
fn under_pointer(state: &State, tab: Option<u32>) -> Option<(u32, Option<Rect>)> {
    if let Some(form) = tab {
        return Some((form, state.view_of(form)));
    }
    let window = state.windows.at(state.seats[&tab].pointer)?;
    let form = state.form_in(window.xid);
    let is_blocked = state.windows.modal_over(window.xid).is_some() || is_behind_alert(state, tab, form);
    Some((form, (!is_blocked).then(|| window.client())))
}

fn deliver_to_pointer(state: &mut State, tab: Option<u32>, input: Input) {
    let target = target_of(tab);
    let pointer = seat(state, tab).pointer;
    let Some((form, view)) = under_pointer(state, tab) else {
        return state.log(EventKind::Input(input), target, None, None);
    };
    let widget = view.and_then(|view| state.form(form).widget_at(pointer, view)).map(|widget| widget.id);
    state.log(EventKind::Input(input), target, Some(form), widget);

    match (input, view) {
        (Input::Down(Control::Button(button)), _) => {
            if let Some(window) = state.windows.at(pointer).filter(|_| tab.is_none()) {
                state.windows.activate(window.xid);
            }
            if let Some(widget) = widget {
                state.form(form).focus(widget, Caret::Keep);
            }
            seat(state, tab).pressed = widget.filter(|_| button == Button::Left);
        }
        (Input::Up(Control::Button(Button::Left)), _) => {
            if let Some(widget) = seat(state, tab).pressed.take().filter(|pressed| Some(*pressed) == widget) {
                state.click(target, form, widget);
            }
        }
        (Input::Wheel(Direction::Down), Some(view)) => state.form(form).scroll_by_rows(1, view),
        (Input::Wheel(Direction::Up), Some(view)) => state.form(form).scroll_by_rows(-1, view),
        _ => {}
    }
}
