//! Random sequences of calls and troubles. After each call, the world's own log is held against what the engine said.

mod checks;
mod requests;
mod scene;
mod troubles;

use std::collections::BTreeMap;
use std::ops::RangeInclusive;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::thread;
use std::time::Duration;

use deskhand_engine::Reply;
use fastrand::Rng;
use serde_json::Value;
use tokio::time::sleep;
use tokio_util::sync::CancellationToken;

use checks::Checker;
use scene::Scene;
use troubles::Trouble;

/// As the service's threads have.
const STACK_BYTES: usize = 64 << 20;
const SEQUENCES: usize = 10_000;
const CALLS_IN_A_SEQUENCE: RangeInclusive<usize> = 2..=3;
/// Longer than any call here can take.
const CALL_LIMIT: Duration = Duration::from_secs(200);
const RECHECK: Duration = Duration::from_millis(20);

/// A check proves little unless the outcomes that it is about occur. Each of these has to, in 1 of 500 sequences.
const MIN_OCCURRENCES: usize = SEQUENCES / 500;
const OUTCOMES: &[&str] = &[
    "ok: batch",
    "ok: click",
    "ok: dialog",
    "ok: drag",
    "ok: fill",
    "ok: key",
    "ok: key_down",
    "ok: launch_app",
    "ok: mouse_down",
    "ok: navigate",
    "ok: read_a11y",
    "ok: scroll",
    "ok: type",
    "ok: write_clipboard",
    "unsent: aborted",
    "unsent: app_denied",
    "unsent: approval_required",
    "unsent: captcha",
    "unsent: dialog_open",
    "unsent: human_active",
    "unsent: key_denied",
    "unsent: no_match",
    "unsent: not_actionable",
    "unsent: restarted",
    "unsent: timeout",
    "unsent: unavailable",
    "sent: aborted",
    "sent: dialog_open",
    "sent: focus_changed",
    "sent: timeout",
    "a client left",
    "a failed act let go",
    "a batch failed after a step",
    "an approval was given",
    "a password was entered",
    "ordinary text was stored",
];

/// How often each outcome has occurred.
type Tally = BTreeMap<String, usize>;

/// The reply, unless the client left first. It returns once the engine has finished all that the call began.
async fn make_call(scene: &Arc<Scene>, body: Value, trouble: Option<Trouble>) -> Result<Option<Reply>, String> {
    let leave = CancellationToken::new();
    let armed = trouble.map(|trouble| trouble.arm(scene, &leave));
    let reply = tokio::select! {
        biased;
        reply = scene.rig.act(body) => Some(reply),
        () = leave.cancelled() => None,
        () = sleep(CALL_LIMIT) => return Err("The call never ended.".into()),
    };
    drop(armed);
    let finished = async {
        while scene.rig.services.lifecycle.has_calls() {
            sleep(RECHECK).await;
        }
    };
    tokio::time::timeout(CALL_LIMIT, finished).await.map_err(|_| "The call's work never ended.")?;
    Ok(reply)
}

/// `story` gets a line for all that happens, for the report of a failure.
async fn run_sequence(rng: &mut Rng, story: &mut Vec<String>, tally: &mut Tally) -> Result<(), String> {
    let rules = scene::random_rules(rng);
    story.push(format!("access {:?}, allow {:?}, deny {:?}", rules.access, rules.allow, rules.deny));
    let scene = Arc::new(Scene::new(rules, rng));
    let mut checker = Checker::new(&scene, tally);
    for _ in 0..rng.usize(CALLS_IN_A_SEQUENCE) {
        if rng.u8(..3) > 0 {
            story.push("all troubles end".into());
            troubles::end_all(&scene);
        }
        if let Some(answer) = scene.answer_an_approval(rng).await {
            story.push(format!("a person answers {answer:?}"));
            checker.count("an approval was given");
        }
        let body = requests::random_call(rng, scene.page.has_alert());
        let trouble = rng.bool().then(|| Trouble::random(rng));
        story.push(format!("{body} with {trouble:?}"));
        let reply = make_call(&scene, body.clone(), trouble).await?;
        story.push(match &reply {
            Some(reply) => format!("  -> {:?} {:?}", reply.account(), reply.error),
            None => "  -> the client left".into(),
        });
        checker.check_call(&body, reply.as_ref())?;
    }
    checker.check_the_end().await
}

/// Stops at its first failure, or when another thread `has_failed`.
fn run_sequences(seeds: &[u64], has_failed: &AtomicBool) -> Result<Tally, String> {
    let mut tally = Tally::new();
    for seed in seeds.iter().take_while(|_| !has_failed.load(Relaxed)) {
        let mut story = Vec::new();
        let runtime = tokio::runtime::Builder::new_current_thread().enable_time().start_paused(true).build().unwrap();
        if let Err(fault) = runtime.block_on(run_sequence(&mut Rng::with_seed(*seed), &mut story, &mut tally)) {
            has_failed.store(true, Relaxed);
            return Err(format!("{fault}\nFUZZ_SEED={seed}\n{}", story.join("\n")));
        }
    }
    Ok(tally)
}

/// `FUZZ_SEED` is the first sequence's seed and gives the others, so a failure's seed runs that sequence first.
#[test]
fn random_sequences_keep_the_five_rules() {
    let first = std::env::var("FUZZ_SEED").map_or(1, |seed| seed.parse().expect("FUZZ_SEED is a number"));
    let mut rng = Rng::with_seed(first);
    let seeds: Vec<_> = [first].into_iter().chain((1..SEQUENCES).map(|_| rng.u64(..))).collect();
    let share = SEQUENCES.div_ceil(thread::available_parallelism().unwrap().get());
    let has_failed = AtomicBool::new(false);
    let mut tally = Tally::new();
    thread::scope(|scope| {
        let has_failed = &has_failed;
        let start = |seeds| {
            thread::Builder::new()
                .stack_size(STACK_BYTES)
                .spawn_scoped(scope, move || run_sequences(seeds, has_failed))
                .unwrap()
        };
        let threads: Vec<_> = seeds.chunks(share).map(start).collect();
        for thread in threads {
            for (outcome, count) in thread.join().unwrap().unwrap_or_else(|failure| panic!("{failure}")) {
                *tally.entry(outcome).or_default() += count;
            }
        }
    });
    println!("{tally:#?}");
    let is_rare = |outcome: &&&str| tally.get(**outcome).is_none_or(|count| *count < MIN_OCCURRENCES);
    let rare: Vec<_> = OUTCOMES.iter().filter(is_rare).collect();
    assert!(rare.is_empty(), "These outcomes occurred fewer than {MIN_OCCURRENCES} times: {rare:?}");
}
