//! Shell commands, and the background ones that each token can ask about.

use std::sync::Arc;
use std::time::Duration;

use engine::{Context, Quota, Reply, Services, StopReason};
use host::{Ending, JobReport, ShellCommand};
use model::driver::System;
use model::text::quote;
use model::{CANCELLED, Code, Error, Result, random_id};
use parking_lot::Mutex;
use protocol::history::StepKind;
use protocol::resources::{Exec, Job};
use protocol::tools::AskAboutJob;
use protocol::{Caller, Feature, parse_body};
use serde_json::Value;
use tokio::time::timeout;

use crate::platform::Platform;

const DEFAULT_TIMEOUT_MS: u64 = 60_000;
const EXIT_CODE_AFTER_SIGKILL: i32 = 137;

pub struct Jobs {
    running: Quota,
    /// Oldest first.
    background: Mutex<Vec<BackgroundJob>>,
    services: Arc<Services>,
    system: Arc<dyn System>,
    platform: Arc<dyn Platform>,
}

struct BackgroundJob {
    id: String,
    owner: String,
    job: host::Job,
}

/// Ends a command whose client has left.
struct CancelOnDrop(host::Job);

impl Drop for CancelOnDrop {
    fn drop(&mut self) {
        if self.0.is_running() {
            self.0.cancel();
        }
    }
}

impl Jobs {
    pub(crate) fn new(services: Arc<Services>, system: Arc<dyn System>, platform: Arc<dyn Platform>) -> Arc<Self> {
        let running = Quota::new("commands running", services.config.limits.max_jobs);
        Arc::new(Self { running, background: Mutex::default(), services, system, platform })
    }

    /// Dropping the future ends the command, unless it runs in the background.
    pub async fn exec(&self, context: &Context, body: Value) -> Reply {
        let services = &self.services;
        let request = match parse_command(context, &body) {
            Ok(request) => request,
            Err(error) => return services.journal.refuse(context, StepKind::Command, "exec", &body, error).await,
        };
        let _tracked = services.lifecycle.track_call();
        let entry = services.journal.open_command(context, &body).await;
        let outcome = match entry.check() {
            Ok(()) => self.run(context, request).await,
            Err(error) => Err(error),
        };
        let mut reply = outcome.unwrap_or_else(|error| services.with_cause(error).into());
        services.restarts.note_for_command(&context.session, &mut reply).await;
        services.blocked.tell(&context.session, &mut reply);
        entry.close(&mut reply).await;
        reply
    }

    /// Journals a command that its door has turned away.
    pub async fn refuse(&self, context: &Context, body: &Value, error: Error) -> Reply {
        let journal = &self.services.journal;
        if parse_command(context, body).is_err() {
            return journal.refuse(context, StepKind::Command, "exec", body, error).await;
        }
        let mut reply = Reply::from(error);
        journal.open_command(context, body).await.close(&mut reply).await;
        reply
    }

    async fn run(&self, context: &Context, request: Exec) -> Result<Reply> {
        let services = &self.services;
        services.config.check_uri(request.uri.as_deref())?;
        services.lifecycle.check_open()?;
        let cancel = services.lifecycle.cancellation();
        let _stoppable = services.running.add(context, "exec", StopReason::Takeover, &cancel);
        context.session.note_call();
        services.permit_shell(context, "exec", &request.command).await?;

        let limits = &services.config.limits;
        let mut reply = Reply::default();
        let timeout_ms = request.timeout_ms.unwrap_or(DEFAULT_TIMEOUT_MS.min(limits.max_exec_ms));
        let timeout_ms = reply.clamp("timeoutMs", timeout_ms, limits.max_exec_ms);
        let permit = self.running.take(&context.caller.id)?;
        policy::command_guard::check(&request.command)?;
        let command = ShellCommand {
            script: request.command,
            cwd: request.cwd,
            env: request.env.unwrap_or_default(),
            stdin: request.stdin,
            timeout: Duration::from_millis(timeout_ms),
            max_output_bytes: limits.max_output_bytes as usize,
        };
        let job = self.platform.host()?.start_command(command).await?;

        if request.background == Some(true) {
            let id = self.add_to_background(&context.caller.id, job.clone());
            tokio::spawn(async move {
                job.finish().await;
                drop(permit);
            });
            reply.say(format!("Started as {id}. It is ended after {timeout_ms} ms, if it still runs."));
            reply.report.ok = true;
            reply.report.id = Some(id);
            return Ok(reply);
        }
        let job = CancelOnDrop(job);
        let report = cancel.run_until_cancelled(job.0.finish()).await.ok_or_else(|| self.aborted())?;
        let may_lack_memory =
            report.exit_code == Some(EXIT_CODE_AFTER_SIGKILL) || report.ending == Some(Ending::TimedOut);
        if may_lack_memory && let Some(shortage) = self.system.memory_shortage() {
            reply.note(shortage);
        }
        add_to_reply(report, &mut reply);
        Ok(reply)
    }

    fn aborted(&self) -> Error {
        let is_stopping = self.services.lifecycle.is_stopping();
        let cause = if is_stopping { "" } else { " A person took control, or the machine was reset." };
        Code::Aborted.error(format!("{CANCELLED}{cause} The command was ended.")).detail("sent", true)
    }

    /// Returns its id. The owner's oldest finished jobs make room.
    fn add_to_background(&self, owner: &str, job: host::Job) -> String {
        let id = random_id("j_");
        let max_finished = self.services.config.limits.max_jobs as usize;
        let is_finished = |listed: &BackgroundJob| listed.owner == owner && !listed.job.is_running();
        let mut background = self.background.lock();
        let excess = background.iter().filter(|listed| is_finished(listed)).count().saturating_sub(max_finished);
        background.extract_if(.., |listed| is_finished(listed)).take(excess).for_each(drop);
        background.push(BackgroundJob { id: id.clone(), owner: owner.into(), job });
        id
    }

    fn find(&self, caller: &Caller, id: &str) -> Result<host::Job> {
        match self.background.lock().iter().find(|listed| listed.id == id && listed.owner == caller.id) {
            Some(listed) => Ok(listed.job.clone()),
            None => Err(Code::NotFound
                .error(format!("There is no background command {}.", quote(id)))
                .remedy("Use an id that POST /v1/exec gave this token for a background command.")),
        }
    }

    pub fn get(&self, caller: &Caller, id: &str) -> Result<Job> {
        Ok(self.resource(id, self.find(caller, id)?.report()))
    }

    pub async fn cancel(&self, caller: &Caller, id: &str) -> Result<Job> {
        let job = self.find(caller, id)?;
        job.cancel();
        Ok(self.resource(id, job.finish().await))
    }

    /// For MCP, which has one tool for commands. The reply is that of a command, with its output so far.
    pub async fn ask_about(&self, context: &Context, body: Value) -> Reply {
        let services = &self.services;
        let action = if body["cancel"] == true { "cancel_exec" } else { "get_exec" };
        let id = model::text::shorten(body["id"].as_str().unwrap_or_default(), 100);
        let entry = services.journal.open(context, StepKind::Command, action, serde_json::json!({"id": id})).await;
        let mut reply = self.report_on(context, body).await.unwrap_or_else(Reply::from);
        services.blocked.tell(&context.session, &mut reply);
        // Its output may hold what its `env` and `stdin` did, which only the command's own step knew to mask.
        let summary = serde_json::json!({"running": reply.report.running, "exitCode": reply.report.exit_code, "blocked": reply.report.blocked});
        entry.close_with(reply.error.clone().map_or(Ok(summary), Err)).await;
        reply
    }

    async fn report_on(&self, context: &Context, body: Value) -> Result<Reply> {
        context.caller.require(Feature::Exec)?;
        let asked: AskAboutJob = parse_body(body)?;
        let config = &self.services.config;
        config.check_uri(asked.uri.as_deref())?;
        let job = self.find(&context.caller, &asked.id)?;
        let mut reply = Reply::default();
        if asked.cancel == Some(true) {
            job.cancel();
            job.finish().await;
        }
        let wait_ms = reply.clamp("waitMs", asked.wait_ms.unwrap_or(0), config.limits.max_duration_ms);
        let report = timeout(Duration::from_millis(wait_ms), job.finish()).await.unwrap_or_else(|_| job.report());
        reply.report.running = Some(report.ending.is_none());
        reply.report.id = Some(asked.id);
        add_to_reply(report, &mut reply);
        Ok(reply)
    }

    fn resource(&self, id: &str, job: JobReport) -> Job {
        let masks = self.services.vault.masks();
        Job {
            id: id.into(),
            running: job.ending.is_none(),
            ok: job.succeeded(),
            exit_code: job.exit_code,
            timed_out: job.ending == Some(Ending::TimedOut),
            cancelled: job.ending == Some(Ending::Cancelled),
            stdout: masks.text(&job.stdout),
            stderr: masks.text(&job.stderr),
            truncated: job.truncated,
        }
    }

    /// The background jobs of one token, or of all.
    pub(crate) fn cancel_running(&self, owner: Option<&str>) {
        for listed in self.background.lock().iter() {
            if listed.job.is_running() && owner.is_none_or(|owner| owner == listed.owner) {
                listed.job.cancel();
            }
        }
    }

    pub(crate) fn forget(&self) {
        self.background.lock().clear();
    }
}

fn parse_command(context: &Context, body: &Value) -> Result<Exec> {
    context.caller.require(Feature::Exec)?;
    parse_body(body.clone())
}

fn add_to_reply(job: JobReport, reply: &mut Reply) {
    reply.say(format!("The command {}.", job.outcome()));
    for (name, output) in [("stdout", &job.stdout), ("stderr", &job.stderr)] {
        if !output.is_empty() {
            reply.say(format!("{name}:\n{}", output.strip_suffix('\n').unwrap_or(output)));
        }
    }
    let report = &mut reply.report;
    report.ok = job.succeeded();
    report.exit_code = job.exit_code;
    report.timed_out = Some(job.ending == Some(Ending::TimedOut));
    report.stdout = Some(job.stdout);
    report.stderr = Some(job.stderr);
    report.truncated = Some(job.truncated);
}
