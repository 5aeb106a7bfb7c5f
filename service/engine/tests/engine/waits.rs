//! Only a complete read shows that something is absent, and a wait lasts as long as it was asked to.

use std::time::Duration;

use fake::Widget;
use model::Code;
use protocol::resources::Defaults;
use serde_json::{Value, json};
use tokio::time::Instant;

use crate::rig::{Rig, full_access};

fn waits_for_no_spinner(target: &str) -> Vec<Value> {
    vec![
        json!({"action": "wait", "target": target, "until": {"name": "Spinner", "gone": true}}),
        json!({"action": "wait", "target": target, "until": {"name": "Spinner", "count": 0}}),
        json!({"action": "wait_for_text", "target": target, "text": "Spinner", "gone": true, "ocr": false}),
    ]
}

#[tokio::test(start_paused = true)]
async fn nothing_is_gone_while_a_frame_cannot_be_read() {
    let by_selector = json!({"action": "wait_for_selector", "selector": "#spinner", "gone": true});
    for wait in waits_for_no_spinner("chromium").into_iter().chain([by_selector]) {
        let rig = Rig::new();
        let page = rig.world.open_tab("Report", [Widget::button("Back"), Widget::label("Spinner").in_frame()]);
        page.set_frame_readable(false);

        let error = rig.fails(wait.clone()).await;
        assert!(error.message.contains("A frame did not answer."), "{wait}: {error:?}");

        page.remove("Spinner");
        rig.world.after(Duration::from_millis(500), move || page.set_frame_readable(true));
        let started = Instant::now();
        rig.ok(wait).await;
        assert!(started.elapsed() >= Duration::from_millis(500));
    }
}

#[tokio::test(start_paused = true)]
async fn nothing_is_gone_while_a_window_cannot_be_read() {
    for wait in waits_for_no_spinner("desktop") {
        // The only window, and then one of two.
        for is_dialog in [false, true] {
            let rig = Rig::new();
            let mut window = rig.world.open_window("Files", [Widget::button("Back")]);
            if is_dialog {
                window = window.open_dialog("Copying", [Widget::button("Cancel")]);
            }
            window.add(Widget::label("Spinner"));
            window.set_readable(false);

            let error = rig.fails(wait.clone()).await;
            assert!(error.message.contains("offers no accessibility tree"), "{wait}: {error:?}");

            window.remove("Spinner");
            window.set_readable(true);
            rig.ok(wait.clone()).await;
        }
    }
}

#[tokio::test(start_paused = true)]
async fn a_search_in_a_partly_read_list_does_not_say_that_there_is_no_match() {
    let rig = Rig::new();
    let files = rig.world.open_window("Files", (0..50).map(|number| Widget::list_item(&format!("file-{number}"))));
    let click = |element| json!({"action": "click", "target": "desktop", "element": element});

    assert_eq!(rig.fails(click(json!({"name": "file-49"}))).await.code, Code::TreeIncomplete);
    // No row of a list is a button.
    assert_eq!(rig.fails(click(json!({"role": "button", "name": "file-49"}))).await.code, Code::NoMatch);
    assert!(files.events().is_empty());
}

#[tokio::test(start_paused = true)]
async fn a_sessions_default_wait_of_20_seconds_is_not_cut_short() {
    let rig = Rig::with(full_access(), Defaults { wait_ms: Some(20_000), ..Defaults::default() });
    let page = rig.world.open_tab("Slow", []);
    let loading = page.clone();
    rig.world.after(Duration::from_secs(19), move || loading.add(Widget::button("Late")));

    rig.ok(json!({"action": "click", "element": {"name": "Late"}})).await;
    assert_eq!(page.clicks(), ["Late"]);

    let started = Instant::now();
    let error = rig.fails(json!({"action": "click", "selector": "#never"})).await;
    assert_eq!(error.code, Code::NoMatch);
    assert_eq!(started.elapsed().as_secs(), 20);
}
