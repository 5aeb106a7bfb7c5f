//! Shell commands, and the background ones that each token can ask about.

use std::time::Duration;

use host::{Ending, JobReport, ShellCommand};
use model::text::quote;
use model::{CANCELLED, Code, Error, Result};
use parking_lot::Mutex;
use protocol::history::StepKind;
use protocol::resources::{Exec, Job};
use protocol::{Caller, Feature, parse_body};
use serde_json::Value;

use crate::people::Reason;
use crate::quota::Quota;
use crate::{Context, Engine, Reply};

const USUAL_TIMEOUT_MS: u64 = 60_000;
/// The exit code after SIGKILL.
const KILLED: i32 = 137;

pub(crate) struct Jobs {
    running: Quota,
    most_finished: usize,
    /// Oldest first.
    listed: Mutex<Vec<Listed>>,
}

struct Listed {
    id: String,
    owner: String,
    job: host::Job,
}

/// Ends a command whose client has left.
struct CancelIfRunning(host::Job);

impl Drop for CancelIfRunning {
    fn drop(&mut self) {
        if self.0.is_running() {
            self.0.cancel();
        }
    }
}

impl Jobs {
    pub fn new(limit: u64) -> Self {
        Self { running: Quota::new("commands running", limit), most_finished: limit as usize, listed: Mutex::default() }
    }

    fn add(&self, owner: &str, job: host::Job) -> String {
        let (mut listed, id) = (self.listed.lock(), host::random_id("j_"));
        let is_finished = |each: &Listed| each.owner == owner && !each.job.is_running();
        let excess = listed.iter().filter(|each| is_finished(each)).count().saturating_sub(self.most_finished);
        listed.extract_if(.., |each| is_finished(each)).take(excess).for_each(drop);
        listed.push(Listed { id: id.clone(), owner: owner.into(), job });
        id
    }

    fn find(&self, caller: &Caller, id: &str) -> Result<host::Job> {
        let found = self
            .listed
            .lock()
            .iter()
            .find(|each| each.id == id && each.owner == caller.id)
            .map(|each| each.job.clone());
        found.ok_or_else(|| Code::NotFound.error(format!("There is no background command {}.", quote(id))))
    }

    pub fn forget(&self) {
        self.listed.lock().clear();
    }

    /// Of one token, or of all.
    pub fn cancel_running(&self, owner: Option<&str>) {
        let is_meant = |each: &&Listed| each.job.is_running() && owner.is_none_or(|owner| owner == each.owner);
        self.listed.lock().iter().filter(is_meant).for_each(|each| each.job.cancel());
    }
}

impl Engine {
    /// Dropping the future ends the command, unless it runs in the background.
    pub async fn exec(&self, context: &Context, body: Value) -> Reply {
        let request = match command_in(context, &body) {
            Ok(request) => request,
            Err(error) => return self.ledger.refuse(context, StepKind::Command, "exec", &body, error).await,
        };
        let (_running, entry) = (self.calls.token(), self.ledger.open_command(context, &body).await);
        let run = async {
            entry.check()?;
            self.run_command(context, request).await
        };
        let mut reply = run.await.unwrap_or_else(|error| self.with_cause(error).into());
        self.note_restarts_for_command(context, &mut reply).await;
        entry.close(&mut reply).await;
        reply
    }

    /// Journals a command that its door has turned away.
    pub async fn refuse_command(&self, context: &Context, body: &Value, error: Error) -> Reply {
        if command_in(context, body).is_err() {
            return self.ledger.refuse(context, StepKind::Command, "exec", body, error).await;
        }
        let mut reply = Reply::from(error);
        self.ledger.open_command(context, body).await.close(&mut reply).await;
        reply
    }

    async fn run_command(&self, context: &Context, request: Exec) -> Result<Reply> {
        let caller = &context.caller;
        self.check_uri(request.uri.as_deref())?;
        self.check_started()?;
        let cancel = self.stopping.child_token();
        let _stoppable = self.stoppable(context, "exec", Reason::Takeover, &cancel);
        context.session.note_work();
        self.permit_shell(context, "exec", &request.command).await?;
        let (limits, mut reply) = (&self.config.limits, Reply::default());
        let timeout_ms = reply.clamp(
            "timeoutMs",
            request.timeout_ms.unwrap_or(USUAL_TIMEOUT_MS.min(limits.max_exec_ms)),
            limits.max_exec_ms,
        );
        let permit = self.jobs.running.take(&caller.id)?;
        let command = ShellCommand {
            script: request.command,
            cwd: request.cwd,
            env: request.env.unwrap_or_default(),
            stdin: request.stdin,
            timeout: Duration::from_millis(timeout_ms),
            most_output: limits.max_output_bytes as usize,
        };
        let job = self.host.start_command(command).await?;
        if request.background == Some(true) {
            let id = self.jobs.add(&caller.id, job.clone());
            tokio::spawn(async move { (job.finish().await, permit) });
            reply.say(format!("Started as {id}. It is ended after {timeout_ms} ms, if it still runs."));
            (reply.report.ok, reply.report.id) = (true, Some(id));
            return Ok(reply);
        }
        let job = CancelIfRunning(job);
        let report = cancel.run_until_cancelled(job.0.finish()).await;
        let cut = || {
            let cause =
                if self.stopping.is_cancelled() { "" } else { " A person took control, or the machine was reset." };
            Code::Aborted.error(format!("{CANCELLED}{cause} The command was ended.")).detail("sent", true)
        };
        let report = report.ok_or_else(cut)?;
        if report.exit_code == Some(KILLED) || report.ending == Some(Ending::TimedOut) {
            self.memory_shortage().into_iter().for_each(|shortage| reply.note(shortage));
        }
        describe(report, &mut reply);
        Ok(reply)
    }

    pub fn job(&self, caller: &Caller, id: &str) -> Result<Job> {
        Ok(resource(id, self.jobs.find(caller, id)?.report()))
    }

    pub async fn cancel_job(&self, caller: &Caller, id: &str) -> Result<Job> {
        let job = self.jobs.find(caller, id)?;
        job.cancel();
        Ok(resource(id, job.finish().await))
    }
}

fn describe(job: JobReport, reply: &mut Reply) {
    reply.say(format!("The command {}.", job.outcome()));
    for (name, output) in
        [("stdout", &job.stdout), ("stderr", &job.stderr)].into_iter().filter(|(_, output)| !output.is_empty())
    {
        reply.say(format!("{name}:\n{}", output.strip_suffix('\n').unwrap_or(output)));
    }
    let report = &mut reply.report;
    (report.ok, report.exit_code, report.timed_out) =
        (job.succeeded(), job.exit_code, Some(job.ending == Some(Ending::TimedOut)));
    (report.stdout, report.stderr, report.truncated) = (Some(job.stdout), Some(job.stderr), Some(job.truncated));
}

fn resource(id: &str, job: JobReport) -> Job {
    Job {
        id: id.into(),
        running: job.ending.is_none(),
        ok: job.succeeded(),
        exit_code: job.exit_code,
        timed_out: job.ending == Some(Ending::TimedOut),
        cancelled: job.ending == Some(Ending::Cancelled),
        stdout: job.stdout,
        stderr: job.stderr,
        truncated: job.truncated,
    }
}

fn command_in(context: &Context, body: &Value) -> Result<Exec> {
    context.caller.require(Feature::Exec).and_then(|()| parse_body(body.clone()))
}
