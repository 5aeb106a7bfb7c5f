//! What is never stored is in no byte of the data folder, the log or an export.

use fake::{Contents, Cue, Page, Widget};
use serde_json::{Value, json};

use crate::client::{Client, text};
use crate::history::{
    capture_log, export, files_in, found_in, last_step, log, session_info, session_path, unique, unzipped,
};
use crate::rig::{ADMIN_TOKEN, READ_TOKEN, Rig};

const NOTHING: [&str; 0] = [];

/// A machine with a recorded session.
struct Recorded {
    rig: Rig,
    client: Client,
}

impl Recorded {
    fn new() -> Self {
        capture_log();
        let rig = Rig::new();
        let client = rig.admin().in_new_session(json!({"record": true}));
        Self { rig, client }
    }

    /// Those of `words` that can be found.
    fn stored<'a>(&self, words: &[&'a str]) -> Vec<&'a str> {
        let files = [unzipped(&export(&self.client)), files_in(self.rig.data.path()), vec![log()]].concat();
        found_in(&files, words)
    }

    fn open_login_page(&self) -> Page {
        let page = self.rig.world.open_tab("Log in", login_form());
        page.focus("User");
        page
    }

    /// Puts `words` into a later step's request and result.
    fn echo(&self, words: &str) {
        if self.rig.world.front_tab().is_none() {
            self.rig.world.open_tab("Empty", []);
        }
        let echoed = self.client.act(json!({"action": "evaluate", "expression": json!(words).to_string()}));
        assert_eq!(echoed["value"], words);
    }

    fn type_text(&self, target: &str, text: &str) {
        self.client.act(json!({"action": "type", "target": target, "text": text}));
    }
}

fn login_form() -> [Widget; 3] {
    [Widget::text("User"), Widget::password("Word"), Widget::button("Go")]
}

/// Runs `test` on a login form in each place that takes keys, with the target that sends them there.
fn in_each_login_form(test: impl Fn(&Recorded, &Contents, &str)) {
    for target in ["chromium", "desktop"] {
        let recorded = Recorded::new();
        test(&recorded, &recorded.open_login_page(), target);
    }
    let recorded = Recorded::new();
    test(&recorded, &recorded.rig.world.open_window("Log in", login_form()), "desktop");
}

#[test]
fn secret_text_is_masked_wherever_it_shows_up_later() {
    let recorded = Recorded::new();
    let client = &recorded.client;
    let [plain, one, other] = [(); 3].map(|()| unique());
    let secret = format!("{one} \"é&<{other}");
    let long: String = (0..30).map(|_| unique()).collect();
    let pin = 73_915_824_605_u64;
    let page = recorded.rig.world.open_tab("Form", ["A", "B", "C", "D"].map(Widget::text));
    client.act(json!({"action": "type", "selector": "#a", "text": secret, "secret": true, "verify": true}));
    client.act(
        json!({"action": "batch", "steps": [{"action": "fill", "selector": "#b", "value": long, "secret": true}]}),
    );
    client.act(json!({"action": "fill", "selector": "#c", "value": pin, "secret": true}));
    client.act(json!({"action": "type", "selector": "#d", "text": plain}));
    assert_eq!(["A", "B", "C"].map(|name| page.value(name)), [secret.clone(), long.clone(), pin.to_string()]);

    let url = format!("http://form.test/?a={one}+%22%C3%A9%26%3C{other}");
    recorded.rig.world.serve(&url, &secret, [Widget::label(&secret), Widget::text("B").with_value(&long)]);
    page.go_to(&url);
    recorded.echo(&secret);
    let object = json!({&secret: pin, "code": long});
    assert_eq!(client.act(json!({"action": "evaluate", "expression": object.to_string()}))["value"], object);
    client.refused("script_error", json!({"action": "evaluate", "expression": format!("throw {secret}")}));
    for read in ["read_text", "read_a11y", "tabs", "windows"] {
        assert!(client.act(json!({"action": read})).body.to_string().contains(&one), "{read}");
    }
    client.act(json!({"action": "evaluate", "expression": json!(long).to_string(), "maxChars": 100}));
    client.act(json!({"action": "wait_for_text", "text": secret}));
    let words = [&plain, &one, &other, &long[..24], &long[long.len() - 24..], &pin.to_string()];
    assert_eq!(recorded.stored(&words), [&plain]);
}

#[test]
fn a_refused_secret_is_masked_in_the_rest_of_its_request() {
    let recorded = Recorded::new();
    for (client, flag, code) in [
        (recorded.client.with_header("x-deskhand-machine", "elsewhere"), "secret", "unknown_machine"),
        (recorded.rig.client(READ_TOKEN), "secret", "feature_required"),
        (recorded.client.clone(), "secrit", "invalid_request"),
    ] {
        let plain = unique();
        let secret = unique();
        let label = format!("{plain} {secret}");
        client.refused(
            code,
            json!({"action": "type", "text": secret, flag: true, "label": label, "element": {"name": secret}}),
        );
        assert_eq!(recorded.stored(&[&plain, &secret]), [&plain], "{code}");
        recorded.echo(&secret);
        assert_eq!(recorded.stored(&[&secret]), [&secret], "what was never typed blots out no later step: {code}");
    }
}

#[test]
fn what_is_refused_at_the_door_is_stored_as_it_was_sent_less_its_secrets() {
    let recorded = Recorded::new();
    let [password, variable, input] = [(); 3].map(|()| unique());
    let misdirected = recorded.client.with_header("x-deskhand-machine", "elsewhere");
    for (path, body) in [
        ("/v1/actions", json!({"action": "navigate", "url": format!("http://bob:{password}@site.test/")})),
        ("/v1/exec", json!({"command": "touch never", "env": {"A": variable}, "stdin": input})),
    ] {
        assert_eq!(misdirected.request("POST", path, body).status, 404);
    }
    let [navigation, command] = &recorded.client.steps()[..] else { panic!("not two steps") };
    assert!(text(&navigation["request"]["url"]["masked"]).ends_with("@site.test/"));
    assert_eq!(command["request"]["command"], "touch never");
    assert_eq!(command["error"]["code"], "unknown_machine");
    assert_eq!(recorded.stored(&[&password, &variable, &input]), NOTHING);
    assert_eq!(recorded.rig.world.event_count(), 0);
}

/// `steps` gives the actions that enter a user's name and a password, for a target.
fn check_login(steps: impl Fn(&str, &str, &str) -> Vec<Value>) {
    in_each_login_form(|recorded, form, target| {
        let user = unique();
        let word = unique();
        for step in steps(target, &user, &word) {
            recorded.client.act(step);
        }
        assert_eq!([form.value("User"), form.value("Word")], [user.as_str(), &word]);
        recorded.echo(&word);
        assert_eq!(recorded.stored(&[&user, &word]), [&user], "{target}");
    });
}

fn typing_steps(target: &str, user: &str, word: &str) -> Vec<Value> {
    vec![
        json!({"action": "type", "target": target, "text": user}),
        json!({"action": "key", "target": target, "key": "tab"}),
        json!({"action": "type", "target": target, "text": format!("{word}\n")}),
    ]
}

#[test]
fn a_password_that_is_typed() {
    check_login(typing_steps);
}

#[test]
fn a_password_in_a_batch() {
    check_login(|target, user, word| vec![json!({"action": "batch", "steps": typing_steps(target, user, word)})]);
}

#[test]
fn a_password_in_one_call_with_the_users_name() {
    in_each_login_form(|recorded, form, target| {
        let user = unique();
        let word = unique();
        recorded.type_text(target, &format!("{user}\t{word}\n"));
        assert_eq!([form.value("User"), form.value("Word")], [user.as_str(), &word]);
        recorded.echo(&format!("{user} {word}"));
        assert_eq!(recorded.stored(&[&user, &word]), [&user], "{target}");
    });
}

#[test]
fn a_password_in_a_field_that_is_named() {
    for target in ["chromium", "desktop"] {
        let recorded = Recorded::new();
        let client = &recorded.client;
        let form = if target == "desktop" {
            Contents::clone(&recorded.rig.world.open_window("Log in", login_form()))
        } else {
            Contents::clone(&recorded.open_login_page())
        };
        let [user, filled, typed, added] = [(); 4].map(|()| unique());
        let field = json!({"name": "Word"});
        client.act(json!({"action": "fill", "target": target, "element": field, "value": filled, "verify": true}));
        client.act(json!({"action": "type", "target": target, "element": field, "text": typed}));
        recorded.type_text(target, &added);
        assert_eq!(form.value("Word"), format!("{filled}{typed}{added}"));
        client.act(json!({"action": "type", "target": target, "element": {"name": "User"}, "text": user}));
        client.act(json!({"action": "read_a11y", "target": target}));
        recorded.echo(&format!("{filled} {typed} {added}"));
        assert_eq!(recorded.stored(&[&user, &filled, &typed, &added]), [&user], "{target}");
    }
}

#[test]
fn a_password_that_follows_ordinary_text_when_the_application_moves_the_focus() {
    in_each_login_form(|recorded, form, target| {
        let word = unique();
        let moved = form.clone();
        recorded.rig.world.on(Cue::Characters(4), move || moved.focus("Word"));
        recorded.type_text(target, &format!("1234{word}"));
        assert_eq!(form.value("Word"), word);
        assert_eq!(last_step(&recorded.client)["request"]["text"], json!({"withheld": 4 + word.len()}));
        assert_eq!(recorded.stored(&[&word]), NOTHING, "{target}");
    });
}

#[test]
fn a_password_among_many_fields() {
    in_each_login_form(|recorded, form, target| {
        let word = unique();
        // Enter does nothing in these fields, and makes the text too long to be followed part by part.
        let text = format!("a{}\t{word}\t", "\n".repeat(20));
        recorded.type_text(target, &text);
        assert_eq!(form.value("Word"), word);
        assert_eq!(last_step(&recorded.client)["request"]["text"], json!({"withheld": text.len()}));
        recorded.echo(&word);
        assert_eq!(recorded.stored(&[&word]), NOTHING, "{target}");
    });
}

#[test]
fn single_keys_for_a_password_field_are_not_stored() {
    let recorded = Recorded::new();
    let page = recorded.open_login_page();
    let keys = ["q", "shift+z", "End"].map(|key| json!({"action": "key", "key": key}));
    for selector in ["#word", "#user"] {
        recorded.client.act(json!({"action": "focus", "selector": selector}));
        recorded.client.act(json!({"action": "batch", "steps": keys}));
    }
    assert_eq!([page.value("Word"), page.value("User")], ["qZ"; 2]);
    let steps: Vec<_> = recorded.client.steps().into_iter().filter(|step| step["action"] == "key").collect();
    let stored: Value = steps.iter().map(|step| step["request"]["key"].clone()).collect();
    assert_eq!(stored, json!([{"withheld": 1}, {"withheld": 7}, "End", "q", "shift+z", "End"]));
    assert!(text(&steps[0]["text"]).starts_with("Sent a character's key"));
}

#[test]
fn a_remembered_secret_is_a_whole_word_of_one_token_until_a_reset() {
    let rig = Rig::new();
    // The command is journalled, though this platform can't run it.
    let stored_command = |client: &Client| {
        client.request("POST", "/v1/exec", json!({"command": "echo pass compass", "label": "first pass"}));
        last_step(client)["request"]["command"].take()
    };
    rig.world.open_tab("Log in", login_form());
    let first = rig.admin().in_new_session(json!({}));
    first.act(json!({"action": "fill", "selector": "#word", "value": "pass"}));

    let second = rig.admin().in_new_session(json!({"label": "pass", "metadata": {"expected": "pass"}}));
    assert_eq!(stored_command(&second)["masked"], "echo •••••••• compass");
    assert_eq!(last_step(&second)["label"], "first pass");
    second.post(&session_path(&second, "/end"), json!({"outcome": "pass"}));
    let info = session_info(&second);
    assert_eq!([&info["label"], &info["metadata"]["expected"], &info["outcome"]], ["pass"; 3]);

    let other = rig.admin().post("/v1/tokens", json!({"name": "other", "features": ["machine.read", "exec.machine"]}));
    assert_eq!(stored_command(&rig.client(text(&other["token"])).in_new_session(json!({}))), "echo pass compass");
    first.post("/v1/reset", Value::Null);
    assert_eq!(stored_command(&first), "echo pass compass");
}

#[test]
fn a_secret_that_is_too_short_to_be_searched_for_is_not_in_its_reply() {
    let recorded = Recorded::new();
    let page = recorded.rig.world.open_tab("Form", [Widget::checkbox("Agree")]);
    let filled = recorded.client.act(json!({"action": "fill", "selector": "input", "value": true, "secret": true}));
    assert!(page.is_checked("Agree"));
    assert_eq!(filled["value"], "•".repeat(8));
    assert_eq!(last_step(&recorded.client)["request"]["value"], json!({"withheld": 4}));
}

#[test]
fn text_for_ordinary_fields_is_stored() {
    in_each_login_form(|recorded, form, target| {
        form.remove("Word");
        form.remove("Go");
        form.add(Widget::text("Notes"));
        for text in ["first\tsecond", "one\ntwo\n", &"line\n".repeat(20), "Grüße, 世界 🙂"] {
            recorded.type_text(target, text);
            assert_eq!(last_step(&recorded.client)["request"]["text"], text, "{target}");
        }
    });
}

#[test]
fn text_for_a_terminal_or_for_nothing_is_not_stored() {
    let recorded = Recorded::new();
    let [in_page, in_window, missed, refused] = [(); 4].map(|()| unique());
    let page = recorded.rig.world.open_tab("Console", [Widget::terminal("Shell")]);
    page.focus("Shell");
    recorded.type_text("chromium", &in_page);
    let window = recorded.rig.world.open_window("Asking", [Widget::terminal("Shell")]);
    recorded.client.act(json!({"action": "type", "window": "Asking", "text": format!("{in_window}\n")}));
    assert_eq!([page.typed(), window.typed()], [in_page.clone(), format!("{in_window}\n")]);

    // A terminal of the fake shows all that it gets, which a prompt for a password does not.
    window.remove("Shell");
    let nowhere = json!({"name": "Nothing"});
    let fill = json!({"action": "fill", "target": "desktop", "element": nowhere, "waitMs": 0, "value": missed});
    recorded.client.refused("no_match", fill);
    let secret = json!({"action": "type", "text": refused, "secret": true, "label": refused[..5]});
    recorded.rig.client(READ_TOKEN).refused("feature_required", secret);
    assert_eq!(recorded.stored(&[&in_page, &in_window, &missed, &refused]), NOTHING);
}

#[test]
fn a_value_that_fill_could_not_place_is_not_stored() {
    let recorded = Recorded::new();
    let word = unique();
    recorded.open_login_page();
    recorded.client.refused("not_actionable", json!({"action": "fill", "selector": "#go", "value": word}));
    assert_eq!(recorded.stored(&[&word]), NOTHING);
}

#[test]
fn a_token_that_cannot_type_blots_out_nothing() {
    let recorded = Recorded::new();
    let word = unique();
    recorded
        .rig
        .client(READ_TOKEN)
        .refused("feature_required", json!({"action": "type", "text": word, "secret": true}));
    recorded.echo(&word);
    assert_eq!(recorded.stored(&[&word]), [&word]);
}

#[test]
fn tokens_and_tickets() {
    let recorded = Recorded::new();
    let client = &recorded.client;
    let ticket = client.with_header("idempotency-key", "first").post("/v1/live/tickets", Value::Null);
    let secrets = [text(&ticket["ticket"]), ADMIN_TOKEN, READ_TOKEN];
    for secret in secrets {
        recorded.echo(secret);
        client.request("POST", "/v1/exec", json!({"command": format!("echo {secret}")}));
        client.act(json!({"action": "write_clipboard", "text": secret, "label": secret}));
        client.request("GET", &format!("/v1/files?token={secret}"), Value::Null);
        let session = client.in_new_session(json!({"label": secret, "metadata": {"env": [secret]}}));
        session.post(&session_path(&session, "/end"), json!({"outcome": secret}));
    }
    assert_eq!(recorded.stored(&secrets), NOTHING);
    assert_eq!(found_in(&[log()], &["/v1/live/tickets"]), ["/v1/live/tickets"], "the log is among what is searched");
}

#[test]
fn a_request_that_is_not_understood() {
    let recorded = Recorded::new();
    let client = &recorded.client;
    let word = unique();
    let number = 91_827_364_550_u64;
    for action in [
        json!({"action": "type", "txt": word}),
        json!({"action": "tpye", "text": word}),
        json!({"action": "type", "text": word, "secret": "yes"}),
        json!({"action": "type", "text": "a", "secret": word}),
        json!({"action": "type", "text": [word]}),
        json!({"action": "type", "text": number}),
        json!({"action": "fill", "selector": "#a", "valeu": number}),
        json!({"action": "click", "button": word}),
        json!({"action": "batch", "steps": [{"action": "fill", "value": {"name": word}}]}),
        json!({"action": "navigate", "ulr": format!("http://me:{word}@site.test/")}),
    ] {
        client.refused("invalid_request", action);
    }
    for (field, value) in [
        ("env", json!({"key": word, "PIN": number})),
        ("env", json!(word)),
        ("evn", json!({"A": word})),
        ("stdin", json!([word])),
    ] {
        client.request("POST", "/v1/exec", json!({"command": "true", field: value})).failed("invalid_request");
    }
    let cut_off = format!(r#"{{"action": "type", "text": "{word}"#);
    client.start_with_body("POST", "/v1/actions", cut_off.into()).wait().failed("invalid_request");
    assert_eq!(client.steps().len(), 15);
    assert_eq!(recorded.stored(&[&word, &number.to_string()]), NOTHING);
}
