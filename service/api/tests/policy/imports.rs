//! An export that another machine takes in.

use std::io::{Cursor, Read, Write};

use fake::Widget;
use serde_json::{Value, json};
use zip::write::SimpleFileOptions;
use zip::{ZipArchive, ZipWriter};

use crate::client::{Client, Response, list, text};
use crate::history::{export, lines_of, run_sql, session_path};
use crate::people::column;
use crate::rig::Rig;

fn import(rig: &Rig, zip: &[u8]) -> Response {
    rig.admin().start_with_body("POST", "/v1/sessions/import", zip.to_vec().into()).wait()
}

/// `change` gives each file's new name and contents.
fn repacked(export: &[u8], change: impl Fn(String, Vec<u8>) -> (String, Vec<u8>)) -> Vec<u8> {
    let mut old = ZipArchive::new(Cursor::new(export)).unwrap();
    let mut new = ZipWriter::new(Cursor::new(Vec::new()));
    for index in 0..old.len() {
        let mut file = old.by_index(index).unwrap();
        let mut contents = Vec::new();
        file.read_to_end(&mut contents).unwrap();
        let (name, contents) = change(file.name().unwrap().into(), contents);
        new.start_file(name, SimpleFileOptions::default()).unwrap();
        new.write_all(&contents).unwrap();
    }
    new.finish().unwrap().into_inner()
}

fn with_steps(export: &[u8], change: impl Fn(String) -> String) -> Vec<u8> {
    repacked(export, |name, contents| {
        let contents =
            if name == "steps.jsonl" { change(String::from_utf8(contents).unwrap()).into() } else { contents };
        (name, contents)
    })
}

fn failed_run(rig: &Rig) -> Client {
    rig.world.open_tab("Shop", [Widget::button("Add")]);
    let session = rig.admin().in_new_session(json!({"record": true, "label": "shop", "run": "1"}));
    let click = |name| json!({"action": "click", "element": {"name": name}, "waitMs": 0});
    session.refused("no_match", json!({"action": "batch", "steps": [click("Add"), click("Pay")]}));
    let note = json!({"kind": "failure", "text": "no", "attachment": {"name": "log", "text": "the log"}});
    session.post(&session_path(&session, "/notes"), note);
    session.post(&session_path(&session, "/end"), json!({"outcome": "failed", "score": 0.5}));
    session
}

#[test]
fn it_arrives_whole_under_new_names_even_if_it_was_zipped_again() {
    let (here, there) = (Rig::new(), Rig::new());
    let original = failed_run(&here);
    let zip = export(&original);
    let before = &lines_of(&zip)[0]["session"];
    for zip in [zip.to_vec(), repacked(&zip, |name, contents| (format!("run/{name}"), contents))] {
        let info = import(&there, &zip).succeeded().body;
        for field in ["label", "run", "score", "outcome", "startedAt", "endedAt", "stepCount", "failureCount"] {
            assert_eq!(info[field], before[field], "{field}");
        }
        assert_eq!((&info["importedFrom"], list(&info["videos"]).len()), (&before["id"], 1));
        let copy = there.admin().in_session(text(&info["id"]));
        let steps = copy.steps();
        assert_eq!(column(&steps, "text"), column(&original.steps(), "text"));
        assert_eq!(steps[2]["parent"], steps[0]["id"]);
        assert_eq!(lines_of(&export(&copy))[0]["missing"], json!([]));
        let attachment = session_path(&copy, &format!("/attachments/{}", text(&steps[3]["attachment"]["file"])));
        assert_eq!(copy.open("GET", &attachment, Value::Null).read(), "the log");
    }
}

#[test]
fn a_name_in_it_never_reaches_a_file_of_this_machine() {
    let rig = Rig::new();
    let session = failed_run(&rig);
    let picture = text(&session.steps()[1]["after"]).to_owned();
    let zip = with_steps(&export(&session), |steps| steps.replace(&picture, "../journal.sqlite"));

    let copy = rig.admin().in_session(text(&import(&rig, &zip).succeeded().body["id"]));
    assert_eq!(lines_of(&export(&copy))[0]["missing"], json!([copy.steps()[1]["after"]]));
}

#[test]
fn nothing_is_left_of_one_that_breaks_off() {
    let (here, there) = (Rig::new(), Rig::new());
    let zip = with_steps(&export(&failed_run(&here)), |steps| steps + "{");

    assert!(text(&import(&there, &zip).failed("invalid_request").error()["message"]).contains("line 6"));
    import(&there, b"no zip").failed("invalid_request");
    assert_eq!(run_sql(&there, "SELECT count(*) FROM steps WHERE session != ?", ""), [0]);
    assert_eq!(there.admin().get("/v1/sessions")["sessions"], json!([]));
}
