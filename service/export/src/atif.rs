//! What the agent did, in Harbor's Agent Trajectory Interchange Format.

use std::collections::BTreeSet;
use std::io::{self, Seek, Write};

use protocol::cluster::agent_name;
use protocol::history::{SessionInfo, Status, Step, StepKind};
use serde_json::{Value, json};
use zip::ZipWriter;

use crate::{Source, add_file, each_step, start_text};

const SCHEMA_VERSION: &str = "ATIF-v1.8";
const PICTURES: &str = "pictures";

pub(crate) fn write(source: &impl Source, zip: &mut ZipWriter<impl Write + Seek>) -> io::Result<()> {
    let session = source.session();
    let mut pictures = BTreeSet::new();
    let count = each_step(source, session.step_count, |step| {
        for name in step.pictures.iter().flatten().filter(|_| is_call(&step) && is_the_agents(session, &step)) {
            if !pictures.contains(name) && add_file(source, zip, PICTURES, name)? {
                pictures.insert(name.clone());
            }
        }
        Ok(())
    })?;

    // Steps are written as they come, since they need not fit in memory.
    start_text(zip, "trajectory.json")?;
    write!(zip, "{{\"steps\": [\n{}", instruction(session))?;
    let mut total = 1;
    let mut add = |mut entry: Value| {
        total += 1;
        entry["step_id"] = total.into();
        entry["source"] = "agent".into();
        write!(zip, ",\n{entry}")
    };
    let mut thought: Option<Step> = None;
    let mut of_others = 0;
    each_step(source, count, |step| {
        if step.kind == StepKind::Thought {
            thought.replace(step).map_or(Ok(()), |earlier| add(said(&earlier)))
        } else if is_call(&step) && is_the_agents(session, &step) {
            add(call(&step, thought.take(), &pictures))
        } else {
            of_others += u64::from(is_call(&step));
            Ok(())
        }
    })?;
    thought.map_or(Ok(()), |last| add(said(&last)))?;
    write!(zip, "\n]")?;
    for (field, value) in summary(session, total, of_others).as_object().into_iter().flatten() {
        write!(zip, ",\n\"{field}\": {value}")?;
    }
    writeln!(zip, "}}")
}

/// A batch is one call, whose reply tells of its steps.
fn is_call(step: &Step) -> bool {
    step.parent.is_none()
        && matches!(step.kind, StepKind::Action | StepKind::Command | StepKind::File | StepKind::Browser)
}

/// In a lease, the other calls are the set-up's and the grader's.
fn is_the_agents(session: &SessionInfo, step: &Step) -> bool {
    session.lease.as_ref().is_none_or(|lease| step.token == agent_name(lease))
}

fn metadata<'a>(session: &'a SessionInfo, key: &str) -> Option<&'a str> {
    session.metadata.get(key)?.as_str()
}

fn instruction(session: &SessionInfo) -> Value {
    let message = metadata(session, "instruction").or(session.task.as_deref()).or(session.label.as_deref());
    json!({"step_id": 1, "source": "user", "timestamp": session.started_at, "message": message.unwrap_or_default()})
}

/// For a thought that no call follows.
fn said(thought: &Step) -> Value {
    json!({"timestamp": thought.started_at, "message": thought.text.as_deref().unwrap_or_default()})
}

fn call(step: &Step, thought: Option<Step>, kept_pictures: &BTreeSet<String>) -> Value {
    let mut arguments = step.request.as_object().cloned().unwrap_or_default();
    arguments.shift_remove("action");
    let text = step.text.clone().or(step.error.as_ref().map(|error| error.message.clone()));
    let text = text.or(step.result.as_ref().map(Value::to_string)).unwrap_or_default();
    let pictures = step.pictures.iter().flatten().filter(|name| kept_pictures.contains(*name)).map(|name| {
        let media_type = if name.ends_with(".png") { "image/png" } else { "image/jpeg" };
        json!({"type": "image", "source": {"media_type": media_type, "path": format!("{PICTURES}/{name}")}})
    });
    let content: Vec<_> = [json!({"type": "text", "text": text})].into_iter().chain(pictures).collect();
    let extra = json!({"ok": step.status == Status::Ok, "error": step.error, "duration_ms": step.duration_ms});
    json!({
        "timestamp": step.started_at,
        "message": "",
        "reasoning_content": thought.and_then(|thought| thought.text),
        "tool_calls": [{"tool_call_id": step.id, "function_name": step.action, "arguments": arguments}],
        "observation": {"results": [{"source_call_id": step.id, "content": content, "extra": extra}]},
    })
}

fn summary(session: &SessionInfo, total_steps: u64, of_others: u64) -> Value {
    let left_out = format!("Calls of the lease's own token, and not of its agentToken, are left out: {of_others}.");
    json!({
        "schema_version": SCHEMA_VERSION,
        "session_id": session.id,
        "agent": {
            "name": metadata(session, "agent").unwrap_or(&session.token),
            "version": metadata(session, "agentVersion").unwrap_or("unknown"),
            "model_name": metadata(session, "model"),
        },
        "notes": (of_others > 0).then_some(left_out),
        "final_metrics": {"total_steps": total_steps},
        "extra": {
            "run": session.run,
            "task": session.task,
            "outcome": session.outcome,
            "score": session.score,
            "infrastructure_failure": session.infrastructure_failure,
        },
    })
}
