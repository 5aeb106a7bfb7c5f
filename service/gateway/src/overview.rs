//! The machines as last polled, for people and for Prometheus.

use axum::http::header::CONTENT_TYPE;
use axum::response::{IntoResponse, Response};
use http::answer::plain;
use protocol::Caller;
use protocol::cluster::OwnToken;
use serde_json::json;

use crate::fleet::Fleet;
use crate::headers::MACHINE_HEADER;
use crate::machine::Status;

pub(crate) fn metrics(fleet: &Fleet) -> Response {
    let state = |status: &Status| match &status.info {
        _ if !status.answers() => "unreachable",
        info if info.leased => "leased",
        info if info.ok && !info.draining => "free",
        _ => "unready",
    };
    let states: Vec<_> = fleet.all().iter().map(|machine| machine.status(state)).collect();
    let lines = ["free", "leased", "unready", "unreachable"].map(|name| {
        let count = states.iter().filter(|state| **state == name).count();
        format!("deskhand_gateway_machines{{state=\"{name}\"}} {count}\n")
    });
    let machines = format!("# TYPE deskhand_gateway_machines gauge\n{}", lines.concat());
    let waiting = "deskhand_gateway_leases_waiting";
    let text = format!("{machines}# TYPE {waiting} gauge\n{waiting} {}\n", fleet.queue.waiting());
    ([(CONTENT_TYPE, "text/plain; version=0.0.4")], text).into_response()
}

pub(crate) fn list_machines(fleet: &Fleet) -> Response {
    let describe = |status: &Status| {
        let mut info = json!(status.info);
        if let Some(problem) = &status.problem {
            info["problem"] = json!(problem);
        }
        info
    };
    plain(json!({"machines": fleet.all().iter().map(|it| it.status(describe)).collect::<Vec<_>>()}))
}

/// For a gateway that has only its archive.
pub(crate) fn own_token(caller: &Caller) -> Response {
    let machine = "the archive";
    let token = OwnToken { name: caller.name.clone(), features: caller.all_features(), machine: machine.into() };
    ([(MACHINE_HEADER, machine)], plain(token)).into_response()
}
