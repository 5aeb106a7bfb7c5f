//! An act is a success only if all of its input went out.

use fake::{Cue, Widget};
use model::Code;
use serde_json::json;

use crate::rig::Rig;

/// What the desktop's driver types between two looks at the focus.
const BURST: usize = 128;

#[tokio::test(start_paused = true)]
async fn a_repeated_key_that_a_dialog_cuts_short_fails() {
    let rig = Rig::new();
    let page = rig.world.open_tab("Form", [Widget::text("Name")]);
    page.on(Cue::nth_key("x", 2), |page| page.alert("Stop!"));

    let error = rig.fails(json!({"action": "key", "key": "x", "repeat": 5})).await;

    assert_eq!(error.code, Code::DialogOpen);
    assert!(error.has_sent());
    assert_eq!(page.keys(), ["x", "x"]);
}

#[tokio::test(start_paused = true)]
async fn a_repeated_key_whose_last_press_opens_a_dialog_succeeds() {
    let rig = Rig::new();
    let page = rig.world.open_tab("Form", [Widget::text("Name")]);
    page.on(Cue::nth_key("x", 5), |page| page.alert("Done."));

    let reply = rig.ok(json!({"action": "key", "key": "x", "repeat": 5})).await;

    assert_eq!(reply.report.dialog.unwrap().message, "Done.");
    assert_eq!(page.keys(), ["x"; 5]);
}

#[tokio::test(start_paused = true)]
async fn a_drag_that_a_dialog_cuts_short_fails_and_lets_go() {
    let rig = Rig::new();
    let page = rig.world.open_tab("Board", [Widget::button("Card"), Widget::button("Done")]);
    page.on(Cue::Inputs(4), |page| page.alert("Stop!"));

    let error = rig.fails(json!({"action": "drag", "from": {"selector": "#card"}, "to": {"selector": "#done"}})).await;

    assert_eq!(error.code, Code::DialogOpen);
    assert!(error.has_sent());
    assert_eq!(rig.world.held(), []);
}

#[tokio::test(start_paused = true)]
async fn a_button_that_is_down_gives_no_click_and_no_drag() {
    for action in [
        json!({"action": "click", "selector": "#card"}),
        json!({"action": "double_click", "selector": "#card"}),
        json!({"action": "drag", "from": {"selector": "#card"}, "to": {"selector": "#done"}}),
    ] {
        let rig = Rig::new();
        rig.world.open_tab("Board", [Widget::button("Card"), Widget::button("Done")]);
        rig.ok(json!({"action": "mouse_down", "selector": "#done"})).await;

        let error = rig.fails(action).await;

        assert_eq!(error.message, "The left button is already down. No input was sent.");
        assert!(!error.has_sent());
    }
}

#[tokio::test(start_paused = true)]
async fn a_click_that_opens_a_dialog_succeeds() {
    let rig = Rig::new();
    let page = rig.world.open_tab("Form", [Widget::button("Delete")]);
    page.on(Cue::click("Delete"), |page| page.alert("Deleted."));

    let reply = rig.ok(json!({"action": "click", "selector": "#delete"})).await;

    assert_eq!(reply.report.dialog.unwrap().message, "Deleted.");
    assert_eq!(page.clicks(), ["Delete"]);
}

#[tokio::test(start_paused = true)]
async fn a_background_click_says_pressed_only_if_its_press_was_sent() {
    let rig = Rig::new();
    let buttons = [Widget::button("Save"), Widget::button("Lost").losing_accessibility_calls()];
    let notes = rig.world.open_window("Notes", buttons);
    let click = |name| json!({"action": "click", "element": {"name": name}, "delivery": "background"});

    let saved = rig.ok(click("Save")).await;
    let lost = rig.act(click("Lost")).await;

    assert!(saved.account()[0].starts_with("Pressed"), "{:?}", saved.account());
    assert!(!lost.account().concat().contains("Pressed"), "{:?}", lost.account());
    assert!(!lost.error.unwrap().has_sent());
    assert_eq!(notes.clicks(), ["Save"]);
}

/// Types `text` into an editor, from which another application takes the focus after `count` characters.
/// Returns what the thief got.
async fn type_with_a_theft(text: &str, count: usize) -> String {
    let rig = Rig::new();
    let thief = rig.world.open_window("Shell", [Widget::terminal("Prompt")]);
    let editor = rig.world.open_window("Editor", [Widget::text("Text")]);
    let raised = thief.clone();
    editor.on(Cue::Characters(count), move |_| raised.raise());

    let error = rig.fails(json!({"action": "type", "target": "desktop", "text": text})).await;

    assert_eq!(error.code, Code::FocusChanged);
    assert_eq!(editor.typed(), text[..count]);
    assert_eq!(error.details["typed"], count + thief.typed().len());
    thief.typed()
}

#[tokio::test(start_paused = true)]
async fn a_repeated_key_stops_when_the_focus_is_stolen() {
    let rig = Rig::new();
    let thief = rig.world.open_window("Shell", [Widget::terminal("Prompt")]);
    let editor = rig.world.open_window("Editor", [Widget::text("Text")]);
    let raised = thief.clone();
    editor.on(Cue::nth_key("x", 2), move |_| raised.raise());

    let error = rig.fails(json!({"action": "key", "target": "desktop", "key": "x", "repeat": 5})).await;

    assert_eq!(error.code, Code::FocusChanged);
    assert_eq!(editor.keys(), ["x", "x"]);
    assert!(thief.keys().is_empty());
}

#[tokio::test(start_paused = true)]
async fn a_long_line_stops_at_the_burst_in_which_the_focus_was_stolen() {
    let line = "a".repeat(3 * BURST) + "\n";
    assert_eq!(type_with_a_theft(&line, 10).await, "a".repeat(BURST - 10));
}

#[tokio::test(start_paused = true)]
async fn a_theft_in_a_lines_last_burst_keeps_the_enter_back() {
    assert_eq!(type_with_a_theft("remove all\n", 6).await, " all");
}

#[tokio::test(start_paused = true)]
async fn a_theft_on_a_later_line_stops_the_typing_too() {
    let long_line = format!("first\n{}\n", "a".repeat(3 * BURST));
    assert_eq!(type_with_a_theft(&long_line, "first\n".len() + 10).await, "a".repeat(BURST - 10));
    assert_eq!(type_with_a_theft("first\nremove all\n", "first\nremove".len()).await, " all");
}

#[tokio::test(start_paused = true)]
async fn a_fill_that_has_to_type_stops_at_a_theft_and_is_not_stored() {
    let rig = Rig::new();
    let thief = rig.world.open_window("Login", [Widget::password("Password")]);
    let editor = rig.world.open_window("Editor", [Widget::text("Text").refusing_accessibility()]);
    let raised = thief.clone();
    editor.on(Cue::Characters(10), move |_| raised.raise());
    let value = "a".repeat(3 * BURST);

    let error =
        rig.fails(json!({"action": "fill", "window": "Editor", "element": {"name": "Text"}, "value": value})).await;

    assert_eq!(error.code, Code::FocusChanged);
    assert_eq!(thief.typed().len(), BURST - 10);
    assert_eq!(rig.journal.find(&value), None);
}
