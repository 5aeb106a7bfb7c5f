//! Sessions that are recorded on one machine and run again on another, where things lie elsewhere.

use std::io::{Cursor, Write};

use fake::{AppWindow, Contents, Cue, EventKind, Widget};
use model::{Input, Point, Rect};
use serde_json::{Value, json};
use zip::ZipWriter;
use zip::write::SimpleFileOptions;

use crate::client::{Client, Response, list, text};
use crate::history::{export, found_in, last_step, lines_of, outcomes, session_info, unique, unzipped};
use crate::rig::{DRIVE_TOKEN, READ_TOKEN, Rig};
use crate::waiting::{eventually, eventually_some};

const SHOP_URL: &str = "http://shop.test/";
const NEW_PLACE: Rect = Rect { x: 160, y: 120, width: 150, height: 140 };

/// `banners` push the controls down.
fn serve_shop(rig: &Rig, banners: usize) {
    let controls = [
        Widget::checkbox("Add"),
        Widget::checkbox("Add"),
        Widget::button("Pay"),
        Widget::button("Help"),
        Widget::text("Name"),
        Widget::password("Word"),
    ];
    rig.world.serve(SHOP_URL, "Shop", vec![Widget::label("Sale"); banners].into_iter().chain(controls));
}

fn new_session(rig: &Rig) -> Client {
    rig.admin().in_new_session(json!({}))
}

fn recorded_session(rig: &Rig) -> Client {
    rig.admin().in_new_session(json!({"record": true}))
}

/// An editor, and a session that typed `a` into it.
fn typed_once(rig: &Rig) -> (AppWindow, Client) {
    let editor = rig.world.open_window("Editor", [Widget::text("Text")]);
    let session = new_session(rig);
    session.act(json!({"action": "type", "target": "desktop", "text": "a"}));
    (editor, session)
}

fn send_export(client: &Client, export: &[u8]) -> Response {
    let client = client.with_header("content-type", "application/zip");
    client.start_with_body("POST", "/v1/replay", export.to_vec().into()).wait()
}

/// As a form, with a new boundary each time.
fn send_form(client: &Client, export: &[u8], options: impl ToString) -> Response {
    let boundary = unique();
    let mut form = Vec::new();
    for (name, contents) in [("export", export), ("options", options.to_string().as_bytes())] {
        form.extend(format!("--{boundary}\r\nContent-Disposition: form-data; name=\"{name}\"\r\n\r\n").bytes());
        form.extend_from_slice(contents);
        form.extend(b"\r\n");
    }
    form.extend(format!("--{boundary}--\r\n").bytes());
    let client = client.with_header("content-type", &format!("multipart/form-data; boundary={boundary}"));
    client.start_with_body("POST", "/v1/replay", form.into()).wait()
}

#[track_caller]
fn passed(response: Response) -> Value {
    let replayed = response.body;
    assert!(
        replayed["ok"] == true && replayed["completed"] == replayed["total"] && replayed["total"] != 0,
        "{replayed}"
    );
    replayed
}

fn zipped(name: &str, contents: impl AsRef<[u8]>) -> Vec<u8> {
    let mut zip = ZipWriter::new(Cursor::new(Vec::new()));
    zip.start_file(name, SimpleFileOptions::default()).expect("a new file");
    zip.write_all(contents.as_ref()).expect("room in memory");
    zip.finish().expect("a zip").into_inner()
}

fn export_of(lines: &[impl ToString]) -> Vec<u8> {
    zipped("steps.jsonl", lines.iter().map(ToString::to_string).collect::<Vec<_>>().join("\n"))
}

fn find_all(client: &Client, target: &str, name: &str) -> Vec<Value> {
    list(&client.act(json!({"action": "find", "target": target, "element": {"name": name}}))["nodes"]).to_vec()
}

/// Which of the checkboxes with this name are checked, counted from the top.
fn checked(client: &Client, target: &str, name: &str) -> Vec<usize> {
    let is_checked = |node: &Value| node["states"].as_array().is_some_and(|states| states.contains(&json!("checked")));
    let mut nodes = find_all(client, target, name);
    nodes.sort_by_key(|node| node["bounds"]["y"].as_i64());
    nodes.iter().enumerate().filter(|(_, node)| is_checked(node)).map(|(at, _)| at).collect()
}

fn pixel(point: Point) -> Value {
    json!({"x": point.x, "y": point.y, "frame": "screen"})
}

/// The tree behind a picture is read while an agent thinks. `None` if the click came before that was done.
fn click_what_is_seen(client: &Client, target: &str, point: Point) -> Option<()> {
    client.act(json!({"action": "screenshot", "target": target, "scale": 0.1}));
    client.act(json!({"action": "click", "target": target, "x": point.x, "y": point.y, "frame": "screen"}));
    last_step(client)["hits"][0]["name"].is_string().then_some(())
}

#[test]
fn refs_and_pixels_in_a_page_follow_a_new_layout() {
    let exported = eventually_some(|| {
        let rig = Rig::new();
        let recorded = recorded_session(&rig);
        serve_shop(&rig, 0);
        recorded.act(json!({"action": "navigate", "url": SHOP_URL}));
        let page = rig.world.front_tab().expect("a tab");
        recorded.act(json!({"action": "click", "ref": find_all(&recorded, "chromium", "Add")[1]["ref"]}));
        click_what_is_seen(&recorded, "chromium", page.point("Pay"))?;
        let fill = json!({"action": "fill", "ref": find_all(&recorded, "chromium", "Name")[0]["ref"], "value": "Zoë"});
        recorded.act(json!({"action": "batch", "steps": [fill]}));
        click_what_is_seen(&recorded, "chromium", page.point("Help"))?;
        recorded.refused("no_match", json!({"action": "click", "element": {"name": "Leave"}, "waitMs": 0}));
        recorded.refused("key_denied", json!({"action": "key", "key": "alt+f4"}));
        assert_eq!(page.clicks(), ["Add", "Pay", "Help"]);
        Some(export(&recorded))
    });

    let elsewhere = Rig::new();
    serve_shop(&elsewhere, 2);
    let replayed = passed(send_export(&elsewhere.admin(), &exported));
    let page = elsewhere.world.front_tab().expect("a tab");
    assert_eq!(page.clicks(), ["Add", "Pay", "Help"]);
    assert_eq!(checked(&elsewhere.admin(), "chromium", "Add"), [1]);
    assert_eq!(page.value("Name"), "Zoë");
    assert_eq!(replayed["skipped"], json!([]));
    let own = elsewhere.admin().in_session(text(&replayed["session"]));
    assert_eq!(session_info(&own)["outcome"], "passed");
    assert!(own.steps().iter().all(|step| step["door"] == "replay"));
}

#[test]
fn an_application_that_has_moved() {
    let open_form = |rig: &Rig, title: &str| {
        let rows = vec![Widget::checkbox("Keep"); 3];
        let form =
            rig.world.open_window("Form", [Widget::checkbox("Agree"), Widget::button("Go")].into_iter().chain(rows));
        form.set_title(title);
        form
    };
    let exported = eventually_some(|| {
        let rig = Rig::new();
        let then = open_form(&rig, "Monday");
        let recorded = recorded_session(&rig);
        recorded.act(json!({"action": "click", "ref": find_all(&recorded, "desktop", "Agree")[0]["ref"]}));
        click_what_is_seen(&recorded, "desktop", then.point("Go"))?;
        recorded.act(json!({"action": "click", "ref": find_all(&recorded, "desktop", "Keep")[2]["ref"]}));
        Some(export(&recorded))
    });

    let elsewhere = Rig::new();
    let now = open_form(&elsewhere, "Friday");
    now.move_to(NEW_PLACE);
    assert_eq!(send_export(&elsewhere.admin(), &exported)["ok"], false, "its title is another");
    assert!(now.events().is_empty());
    passed(send_form(&elsewhere.admin(), &exported, json!({"ignoreTitles": true})));
    assert_eq!(now.clicks(), ["Agree", "Go", "Keep"]);
    assert_eq!(checked(&elsewhere.admin(), "desktop", "Keep"), [2]);
}

/// Each press, release and turn of the wheel, with the pointer's place from the centre of the widget "Pad".
fn received(window: &Contents) -> Vec<(Input, Point)> {
    let centre = window.point("Pad");
    let mut pointer = Point::default();
    let mut inputs = Vec::new();
    for event in window.events() {
        match event.kind {
            EventKind::Input(Input::Move(to)) => pointer = Point::new(to.x - centre.x, to.y - centre.y),
            EventKind::Input(input) => inputs.push((input, pointer)),
            _ => {}
        }
    }
    inputs
}

#[test]
fn drags_and_held_keys_follow_their_window() {
    let rig = Rig::new();
    let then = rig.world.open_window("Canvas", [Widget::label("Pad")]);
    let centre = then.point("Pad");
    let at = |x, y| pixel(Point::new(centre.x + x, centre.y + y));
    let pointing =
        |action: &str, x, y| json!({"action": action, "x": centre.x + x, "y": centre.y + y, "frame": "screen"});
    let recorded = rig.admin().in_new_session(json!({"record": true, "defaults": {"target": "desktop"}}));
    recorded.act(json!({"action": "focus_window", "window": then.id()}));
    recorded.act(json!({"action": "drag", "from": at(-20, 0), "to": at(50, 30), "waypoints": [at(0, 60)]}));
    recorded
        .act(json!({"action": "batch", "steps": [{"action": "key_down", "key": "shift"}, pointing("click", 9, 9)]}));
    let mut scroll = pointing("scroll", -5, -5);
    scroll["direction"] = "down".into();
    scroll["amount"] = 1.into();
    recorded.act(scroll);

    let elsewhere = Rig::new();
    // The ids are others too.
    elsewhere.world.open_window("Other", []).close();
    let now = elsewhere.world.open_window("Canvas", [Widget::label("Pad")]);
    now.move_to(NEW_PLACE);
    passed(send_export(&elsewhere.admin(), &export(&recorded)));
    assert_eq!(received(&now), received(&then));
    let [_, _, (shift, _), (_, clicked_at), _, (release, _), _] = received(&now)[..] else {
        panic!("{:?}", received(&now))
    };
    assert!(matches!((shift, release), (Input::Down(down), Input::Up(up)) if down == up));
    assert_eq!(clicked_at, Point::new(9, 9));
}

#[test]
fn a_drag_by_refs_and_a_namesake_out_of_view() {
    let serve_board = |rig: &Rig, banners: usize| {
        let row = [vec![Widget::label("Text"); 4], vec![Widget::checkbox("Open")]].concat();
        let top = [vec![Widget::label("Sale"); banners], vec![Widget::button("Card"), Widget::button("Done")]].concat();
        rig.world.serve("http://board.test/", "Board", [top, vec![row; 9].concat()].concat());
    };
    let rig = Rig::new();
    serve_board(&rig, 0);
    let recorded = recorded_session(&rig);
    recorded.act(json!({"action": "navigate", "url": "http://board.test/"}));
    let by_ref = |name: &str, index: usize| json!({"ref": find_all(&recorded, "chromium", name)[index]["ref"]});
    recorded.act(json!({"action": "drag", "from": by_ref("Card", 0), "to": by_ref("Done", 0)}));
    let rows = find_all(&recorded, "chromium", "Open");
    for row in [7, 6, 1] {
        recorded.act(json!({"action": "click", "ref": rows[row]["ref"]}));
    }

    let elsewhere = Rig::new();
    serve_board(&elsewhere, 3);
    passed(send_export(&elsewhere.admin(), &export(&recorded)));
    let mut buttons = elsewhere.world.events();
    buttons.retain(|event| matches!(event.kind, EventKind::Input(Input::Down(_) | Input::Up(_))));
    assert_eq!([buttons[0].widget.as_deref(), buttons[1].widget.as_deref()], [Some("Card"), Some("Done")]);
    assert_eq!(checked(&elsewhere.admin(), "chromium", "Open"), [1, 6, 7]);
}

#[test]
fn tabs_have_other_ids() {
    let with_sites = || {
        let rig = Rig::new();
        rig.world.serve("http://first.test/", "First", [Widget::button("Open")]);
        rig.world.serve("http://third.test/", "Third", []);
        let tab = rig.world.open_tab("Start", []);
        tab.on(Cue::click("Open"), |tab| drop(tab.open_tab("Shop", [Widget::button("Pay")])));
        (rig, tab)
    };
    let (rig, first) = with_sites();
    let recorded = recorded_session(&rig);
    recorded.act(json!({"action": "navigate", "url": "http://first.test/"}));
    let opened = recorded.act(json!({"action": "click", "element": {"name": "Open"}}))["newTab"]["id"].clone();
    let third = recorded.act(json!({"action": "new_tab", "url": "http://third.test/"}))["tab"]["id"].clone();
    recorded.act(json!({"action": "click", "tab": text(&opened), "selector": "#pay"}));
    recorded.act(json!({"action": "close_tab", "tab": text(&third)}));
    recorded.act(json!({"action": "switch_tab", "tab": first.id()}));

    let (elsewhere, _) = with_sites();
    elsewhere.world.open_tab("Closed", []).close();
    passed(send_export(&elsewhere.admin(), &export(&recorded)));
    let tabs = elsewhere.admin().act(json!({"action": "tabs"}));
    let titles: Value = list(&tabs["tabs"]).iter().map(|tab| json!([tab["title"], tab["active"]])).collect();
    assert_eq!(titles, json!([["First", true], ["Shop", false]]));
    assert_ne!(tabs["tabs"][1]["id"], opened);
    let clicks = elsewhere.world.events().into_iter().filter(|event| matches!(event.kind, EventKind::Clicked));
    assert_eq!(clicks.map(|click| click.place).collect::<Vec<_>>(), ["First", "Shop"]);
}

#[test]
fn secrets_are_asked_for_before_anything_is_done() {
    let rig = Rig::new();
    let word = unique();
    serve_shop(&rig, 0);
    let session = new_session(&rig);
    session.act(json!({"action": "navigate", "url": SHOP_URL}));
    session.act(json!({"action": "type", "element": {"name": "Word"}, "text": word, "label": "log in"}));
    session.act(json!({"action": "evaluate", "expression": json!(word).to_string()}));
    let steps = session.steps();
    let typed = text(&steps[1]["id"]);

    let elsewhere = Rig::new();
    serve_shop(&elsewhere, 0);
    let refusal = send_export(&elsewhere.admin(), &export(&session)).failed("invalid_request");
    let needed: Vec<_> = list(&refusal.details()["needed"]).iter().map(|each| text(&each["name"])).collect();
    assert_eq!(needed, [typed, &format!("{}.expression", text(&steps[2]["id"]))]);
    assert_eq!(elsewhere.world.event_count(), 0);

    let replayed = passed(send_form(&elsewhere.admin(), &export(&session), json!({"secrets": {typed: word}})));
    let page = elsewhere.world.front_tab().expect("a tab");
    assert_eq!(page.value("Word"), word);
    assert!(page.events().iter().any(|event| matches!(&event.kind, EventKind::Evaluated(it) if it.contains(&word))));
    let again = export(&elsewhere.admin().in_session(text(&replayed["session"])));
    assert_eq!(found_in(&unzipped(&again), &["log in", &word]), ["log in"]);
}

#[test]
fn it_stops_at_the_first_difference() {
    for (title, button, field, completed, actual) in
        [("Shop", "Buy", "outcome", 1, "no_match"), ("Closed", "Pay", "title", 0, "Closed")]
    {
        let rig = Rig::new();
        serve_shop(&rig, 0);
        let session = new_session(&rig);
        session.act(json!({"action": "navigate", "url": SHOP_URL, "settleMs": 5000}));
        session.act(json!({"action": "click", "element": {"role": "button", "name": "Pay"}, "waitMs": 0}));
        session.act(json!({"action": "key", "key": "a"}));

        rig.world.serve(SHOP_URL, title, [Widget::button(button)]);
        let replayed = rig.admin().post("/v1/replay", json!({"session": session.session()}));
        assert_eq!(json!([replayed["ok"], replayed["completed"], replayed["total"]]), json!([false, completed, 3]));
        let difference = ["step", "field", "actual"].map(|name| text(&replayed["difference"][name]));
        assert_eq!(difference, [text(&session.steps()[completed]["id"]), field, actual]);
        assert_eq!(rig.world.front_tab().expect("a tab").keys(), ["a"]);
    }
}

#[test]
fn it_runs_in_a_named_session_with_that_tokens_features() {
    let rig = Rig::new();
    let (editor, session) = typed_once(&rig);
    let exported = export(&session);
    let mut lines = lines_of(&exported);
    let mut command = lines[1].clone();
    command["kind"] = "command".into();
    command["action"] = "exec".into();
    command["request"] = json!({"command": "true"});
    lines.push(command);
    assert_eq!(send_export(&rig.client(DRIVE_TOKEN), &export_of(&lines)).failed("feature_required").status, 403);
    send_export(&rig.client(READ_TOKEN), &exported).failed("feature_required");
    assert_eq!(editor.typed(), "a");

    let own = new_session(&rig);
    passed(own.request("POST", "/v1/replay", json!({"session": session.session()})));
    assert_eq!(outcomes(&own), ["type ok"]);
    assert!(session_info(&own)["endedAt"].is_null());
}

#[test]
fn a_keyed_replay_runs_once() {
    let rig = Rig::new();
    let (editor, session) = typed_once(&rig);
    let exported = export(&session);
    let keyed = rig.admin().with_header("idempotency-key", "first");
    assert_eq!(passed(send_export(&keyed, &exported)), passed(send_export(&keyed, &exported)));
    assert_eq!(editor.typed(), "aa");
}

#[test]
fn a_keyed_form_is_the_same_call_with_another_boundary() {
    let rig = Rig::new();
    let (editor, session) = typed_once(&rig);
    let exported = export(&session);
    let keyed = rig.admin().with_header("idempotency-key", "first");
    assert_eq!(passed(send_form(&keyed, &exported, "{}")), send_form(&keyed, &exported, "{}").body);
    assert_eq!(send_form(&keyed, &exported, json!({"ignoreTitles": true})).failed("conflict").status, 409);
    assert_eq!(editor.typed(), "aa");
}

#[test]
fn it_stops_when_its_client_leaves() {
    let rig = Rig::new();
    let editor = rig.world.open_window("Ready", [Widget::text("Text")]);
    let session = rig.admin().in_new_session(json!({"defaults": {"target": "desktop"}}));
    session.act(json!({"action": "wait", "until": {"title": "Ready"}, "durationMs": 30_000}));
    session.act(json!({"action": "type", "text": "a"}));

    editor.set_title("Loading");
    let call = rig.admin().start_request("POST", "/v1/replay", json!({"session": session.session()}));
    let newest = || rig.admin().get("/v1/sessions")["sessions"][0].take();
    eventually(|| newest()["stepCount"] == 1);
    call.hang_up();
    eventually(|| newest()["outcome"] == "aborted");
    assert_eq!(editor.typed(), "a");
}

#[test]
fn broken_and_oversized_exports_do_nothing() {
    let rig = Rig::with(|settings| settings.limits.max_file_bytes = 1 << 20);
    let admin = rig.admin();
    let (editor, session) = typed_once(&rig);
    let whole = export(&session).to_vec();
    let [header, step] = &lines_of(&whole)[..] else { panic!("not one step") };
    let mut newer = header.clone();
    newer["version"] = 2.into();
    let huge_step = format!(r#"{{"label": "{}"}}"#, "x".repeat(17 << 20));
    let mut small_step = step.clone();
    small_step["result"].take();
    let too_many = [vec![header.to_string()], vec![small_step.to_string(); 20_001]].concat();
    let too_large = vec![0; 2 << 20];
    for (contents, code, cause) in [
        (Vec::new(), "invalid_request", "not a zip"),
        (whole[..whole.len() / 2].to_vec(), "invalid_request", "not a zip"),
        (zipped("other.txt", ""), "invalid_request", "no steps.jsonl"),
        (zipped("steps.jsonl", ""), "invalid_request", "line 1"),
        (zipped("steps.jsonl", b"\xff\xfe"), "invalid_request", "line 1"),
        (export_of(&[&newer, step]), "invalid_request", "newer"),
        (export_of(&[header, step, &json!({"id": 1})]), "invalid_request", "line 3"),
        (export_of(&[header.to_string(), step.to_string(), huge_step]), "too_large", "line 3"),
        (export_of(&too_many), "too_large", "20000"),
        (too_large.clone(), "too_large", "cap"),
    ] {
        let refusal = send_export(&admin, &contents).failed(code);
        assert!(text(&refusal.error()["message"]).contains(cause), "{cause}: {}", refusal.body);
    }
    assert_eq!(send_form(&admin, &too_large, "{}").failed("too_large").status, 413);
    for refusal in [
        send_form(&admin, &whole, json!({"session": "s_1"})),
        send_form(&admin, &whole, json!({"secret": {}})),
        admin.request("POST", "/v1/replay", Value::Null),
    ] {
        assert_eq!(refusal.failed("invalid_request").status, 400);
    }
    assert_eq!(editor.typed(), "a");
}

#[test]
fn an_edited_export_passes_the_same_gates() {
    let rig = Rig::new();
    let session = new_session(&rig);
    session.act(json!({"action": "key", "target": "desktop", "key": "shift"}));
    let mut lines = lines_of(&export(&session));
    lines[1]["request"] = json!({"action": "key", "key": "alt+f4"});
    lines[1]["newField"] = 1.into();
    rig.world.take_events();
    assert_eq!(send_export(&rig.admin(), &export_of(&lines))["difference"]["actual"], "key_denied");
    assert_eq!(rig.world.event_count(), 0);
}

#[test]
fn bad_options_in_a_form_are_named() {
    let rig = Rig::new();
    for (options, status) in [("{not json", 400), ("[1]", 400), (&" ".repeat(2_200_000), 413)] {
        let refusal = send_form(&rig.admin(), b"", options);
        assert_eq!((refusal.status, text(&refusal.details()["field"])), (status, "options"));
    }
}
