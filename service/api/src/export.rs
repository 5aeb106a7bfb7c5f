//! Exporting a session of the journal.

use std::collections::HashMap;
use std::fs::File;
use std::io::Read;
use std::sync::Arc;

use axum::response::Response;
use machine::{Machine, VideoFile};
use model::Result;
use protocol::history::{ExportQuery, SessionInfo, StepList, StepsQuery};
use tokio::runtime::Handle;

use crate::request::ApiRequest;

struct Journalled {
    machine: Arc<Machine>,
    session: SessionInfo,
    videos: HashMap<String, VideoFile>,
}

pub(crate) async fn export(request: &ApiRequest) -> Result<Response> {
    let ExportQuery { format } = request.query()?;
    let machine = request.machine().clone();
    let permit = request.open_stream()?;
    let session = machine.history.session(request.caller(), request.id()).await?;
    machine.services.journal.catch_up_logs().await;
    machine.services.journal.await_pictures().await;
    let videos = machine.recordings.files_of(&session).await?.into_iter().collect();
    let response = export::respond(Journalled { machine, session, videos }, format.unwrap_or_default());
    Ok(request.streamed(response, permit))
}

impl export::Source for Journalled {
    fn session(&self) -> &SessionInfo {
        &self.session
    }

    fn videos(&self) -> Vec<String> {
        self.videos.keys().cloned().collect()
    }

    fn steps(&self, page: &StepsQuery) -> Result<StepList> {
        Handle::current().block_on(self.machine.history.steps(&self.session, page))
    }

    fn open(&self, name: &str) -> Result<Option<impl Read>> {
        let video = self.videos.get(name).map(|video| video.path().to_owned());
        Ok(File::open(video.unwrap_or_else(|| self.machine.history.path_of_picture(name))).ok())
    }
}
