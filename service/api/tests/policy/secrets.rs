//! Who may set and use named secrets, and that none is given out or stored.

use fake::Widget;
use serde_json::{Value, json};

use crate::client::{Client, list, text};
use crate::rig::{ADMIN_TOKEN, DRIVE_TOKEN, LEASE_TOKEN, READ_TOKEN, Rig};

const VALUE: &str = "dummy-s3cret";

fn secret() -> Value {
    json!({"value": VALUE, "origins": ["https://shop.test"], "apps": ["Vault"]})
}

fn names(client: &Client) -> Vec<String> {
    list(&client.get("/v1/secrets")["secrets"]).iter().map(|secret| text(&secret["name"]).into()).collect()
}

fn fill(name: &str) -> Value {
    json!({"action": "fill", "element": {"name": "Password"}, "secretName": name})
}

#[test]
fn only_an_admin_or_the_leases_maker_sets_one() {
    let rig = Rig::new();
    let maker = rig.client(LEASE_TOKEN);
    for token in [DRIVE_TOKEN, READ_TOKEN, LEASE_TOKEN] {
        rig.client(token).request("PUT", "/v1/secrets/own", secret()).failed("feature_required");
    }
    rig.client(READ_TOKEN).request("GET", "/v1/secrets", Value::Null).failed("feature_required");
    rig.admin().json("PUT", "/v1/secrets/shared", secret());

    let lease = maker.post("/v1/leases", json!({}));
    let holder = rig.client(text(&lease["token"]));
    maker.json("PUT", "/v1/secrets/own", secret());
    holder.request("PUT", "/v1/secrets/own", secret()).failed("feature_required");
    maker.request("PUT", "/v1/secrets/shared", secret()).failed("conflict");
    maker.request("DELETE", "/v1/secrets/shared", Value::Null).failed("conflict");
    maker.request("PUT", "/v1/secrets/own", json!({"file": "token", "apps": ["A"]})).failed("feature_required");
    assert_eq!(
        (names(&holder), names(&rig.client(DRIVE_TOKEN))),
        (vec!["own".into(), "shared".into()], vec!["shared".into()])
    );

    maker.json("DELETE", &format!("/v1/leases/{}", text(&lease["id"])), Value::Null);
    assert_eq!(names(&rig.admin()), ["shared"]);
    assert_eq!(rig.admin().refused("invalid_request", fill("own")).details()["field"], "secretName");
}

#[test]
fn a_file_gives_no_token_and_nothing_from_outside_its_folder() {
    let outer = tempfile::tempdir().unwrap();
    let folder = outer.path().join("secrets");
    std::fs::create_dir(&folder).unwrap();
    for (path, content) in [("outside", VALUE), ("secrets/token", ADMIN_TOKEN), ("secrets/fine", VALUE)] {
        std::fs::write(outer.path().join(path), content).unwrap();
    }
    let rig = Rig::with(|settings| settings.secrets_folder = folder);
    let put = |file| rig.admin().request("PUT", "/v1/secrets/a", json!({"file": file, "apps": ["A"]}));
    for file in ["../outside", "token", "missing"] {
        assert_eq!(put(file).failed("invalid_request").details()["field"], "file");
    }
    assert_eq!(put("fine").status, 200);
}

#[test]
fn it_goes_only_where_it_is_listed_and_a_replay_uses_its_name() {
    let rig = Rig::new();
    let admin = rig.admin().with_header("idempotency-key", "a");
    let described = admin.json("PUT", "/v1/secrets/shop", secret());
    let agent = rig.client(DRIVE_TOKEN).in_new_session(json!({}));
    for host in ["shop.test", "shop.test.evil.test"] {
        rig.world.serve(&format!("https://{host}/"), "Shop", [Widget::text("Password")]);
    }
    agent.act(json!({"action": "navigate", "url": "https://shop.test.evil.test/"}));
    let events = rig.world.event_count();
    assert_eq!(agent.refused("secret_denied", fill("shop")).details()["origin"], "https://shop.test.evil.test");
    assert_eq!(rig.world.event_count(), events);

    agent.act(json!({"action": "navigate", "url": "https://shop.test/"}));
    let replies = [agent.act(fill("shop")).body, agent.act(json!({"action": "read_a11y"})).body, described];
    assert_eq!(rig.world.front_tab().unwrap().value("Password"), VALUE);
    assert!(!json!([replies, agent.steps()]).to_string().contains(VALUE));
    for file in
        std::fs::read_dir(rig.data.path()).unwrap().filter_map(|entry| std::fs::read(entry.unwrap().path()).ok())
    {
        assert!(!String::from_utf8_lossy(&file).contains(VALUE));
    }

    rig.admin().json("PUT", "/v1/secrets/shop", json!({"value": "a-new-value", "origins": ["https://shop.test"]}));
    assert!(!agent.act(json!({"action": "read_a11y"})).text().contains(VALUE), "the old value is still on the page");
    assert_eq!(rig.admin().post("/v1/replay", json!({"session": agent.session()}))["ok"], true);
    assert_eq!(rig.world.front_tab().unwrap().value("Password"), "a-new-value");
}

#[test]
fn an_application_that_is_not_listed_gets_no_key() {
    let rig = Rig::new();
    rig.admin().json("PUT", "/v1/secrets/shop", secret());
    let typing = json!({"action": "type", "target": "desktop", "secretName": "shop"});
    let listed = rig.world.open_window("Vault", [Widget::text("Password")]);
    let other = rig.world.open_window("Notes", [Widget::text("Password")]);
    rig.admin().refused("secret_denied", typing.clone());
    listed.raise();
    rig.admin().act(typing);
    assert_eq!((listed.typed(), other.typed()), (VALUE.into(), String::new()));
}
