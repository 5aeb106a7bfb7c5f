//! A thread that owns one X connection, so that a slow or frozen server blocks no other work.

use model::{Call, Error, Result};
use tokio::sync::{mpsc, oneshot};

use crate::connection::XResult;

const QUEUE_LENGTH: usize = 64;
const AWAITED: &str = "the X server";

type Job<State> = Box<dyn FnOnce(&mut State) + Send>;

pub(crate) struct Worker<State>(mpsc::Sender<Job<State>>);

impl<State: Send + 'static> Worker<State> {
    pub fn start(name: &str, mut state: State) -> Result<Self> {
        let (jobs, mut queue) = mpsc::channel::<Job<State>>(QUEUE_LENGTH);
        let work = move || {
            while let Some(job) = queue.blocking_recv() {
                job(&mut state);
            }
        };
        std::thread::Builder::new().name(name.into()).spawn(work).map_err(Error::internal)?;
        Ok(Self(jobs))
    }

    /// A job whose call is over before its turn never runs, so no input arrives after its refusal.
    pub async fn run<T: Send + 'static>(
        &self,
        call: &Call,
        work: impl FnOnce(&mut State) -> XResult<T> + Send + 'static,
    ) -> Result<T> {
        let own_call = call.clone();
        let (done, result) = oneshot::channel();
        let job: Job<State> = Box::new(move |state| {
            if !done.is_closed() {
                done.send(own_call.check(AWAITED).and_then(|()| work(state).map_err(|fault| fault.0))).ok();
            }
        });
        let outcome = async {
            self.0.send(job).await.ok()?;
            result.await.ok()
        };
        call.bound(AWAITED, outcome).await?.ok_or_else(|| Error::unavailable("xServer"))?
    }

    pub fn is_alive(&self) -> bool {
        !self.0.is_closed()
    }
}
