//! Each cause of a failure gets a remedy of its own.

use std::collections::BTreeSet;

use fake::Widget;
use model::{Code, Error, Obstacle};
use serde_json::json;

use crate::rig::Rig;

#[track_caller]
fn assert_not_actionable(error: &Error, cause: &str, remedy: &str) {
    assert_eq!(error.code, Code::NotActionable, "{error:?}");
    assert!(error.message.contains(cause), "{error:?}");
    assert!(error.remedy.contains(remedy), "{error:?}");
}

#[test]
fn no_two_obstacles_share_a_remedy() {
    let obstacles = [
        Obstacle::Hidden,
        Obstacle::Disabled,
        Obstacle::OutOfView,
        Obstacle::Moving,
        Obstacle::Covered(Some("a banner".into())),
        Obstacle::Covered(None),
    ];

    let remedies: BTreeSet<_> = obstacles.iter().map(Obstacle::remedy).collect();

    assert_eq!(remedies.len(), obstacles.len());
    assert!(!remedies.contains(Code::NotActionable.default_remedy()));
}

#[tokio::test(start_paused = true)]
async fn a_disabled_button_has_to_be_enabled() {
    let rig = Rig::new();
    rig.world.open_window("Notes", [Widget::text("Body"), Widget::button("Save").disabled()]);

    let by_pointer = rig.fails(json!({"action": "click", "target": "desktop", "element": {"name": "Save"}})).await;
    let in_background =
        rig.fails(json!({"action": "click", "element": {"name": "Save"}, "delivery": "background"})).await;

    assert_not_actionable(&by_pointer, "is disabled", "Do what enables it");
    assert_not_actionable(&in_background, "is disabled", "Do what enables it");
}

#[tokio::test(start_paused = true)]
async fn a_modal_dialog_has_to_be_closed() {
    let rig = Rig::new();
    let notes = rig.world.open_window("Notes", [Widget::button("Save")]);
    notes.open_dialog("Question", [Widget::button("Cancel")]);

    let by_pointer = rig.fails(json!({"action": "click", "target": "desktop", "element": {"name": "Save"}})).await;
    let in_background =
        rig.fails(json!({"action": "click", "element": {"name": "Save"}, "delivery": "background"})).await;

    assert_not_actionable(&by_pointer, "covered by the modal dialog", "Close or move what covers it");
    assert_not_actionable(&in_background, "blocked by the modal dialog", "close that dialog");
}

#[tokio::test(start_paused = true)]
async fn a_button_that_is_down_has_to_be_released() {
    let rig = Rig::new();
    rig.world.open_tab("Board", [Widget::button("Card"), Widget::button("Done")]);
    rig.ok(json!({"action": "mouse_down", "selector": "#done"})).await;

    let error = rig.fails(json!({"action": "click", "selector": "#card"})).await;

    assert_not_actionable(&error, "already down", "mouse_up");
}

#[tokio::test(start_paused = true)]
async fn text_needs_a_window_with_the_focus() {
    let rig = Rig::new();

    let error = rig.fails(json!({"action": "type", "target": "desktop", "text": "a"})).await;

    assert_not_actionable(&error, "No window has the focus", "launch_app");
}

#[tokio::test(start_paused = true)]
async fn an_item_that_is_out_of_view_has_to_be_scrolled_to() {
    let rig = Rig::new();
    rig.world.open_window("Files", (0..50).map(|number| Widget::list_item(&format!("file-{number}"))));

    let error = rig.fails(json!({"action": "click", "target": "desktop", "element": {"name": "file-49"}})).await;

    assert_eq!(error.code, Code::TreeIncomplete);
    assert!(error.remedy.starts_with("Scroll the item into view"), "{error:?}");
}

#[tokio::test(start_paused = true)]
async fn a_wait_that_times_out_says_what_did_not_appear() {
    let rig = Rig::new();
    rig.world.open_tab("Shop", [Widget::button("Add")]);

    let error = rig.fails(json!({"action": "wait_for_text", "text": "Total", "timeoutMs": 3000})).await;

    assert_eq!(error.code, Code::Timeout);
    assert!(error.message.starts_with("The text \"Total\" did not appear within "), "{error:?}");
    assert!(error.remedy.contains("timeoutMs"), "{error:?}");
}
