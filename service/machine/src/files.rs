//! Files in the granted folders.

use std::path::PathBuf;
use std::sync::Arc;

use engine::{Context, Services};
use host::{Opened, Upload};
use model::Result;

use crate::platform::Platform;

pub struct Files {
    services: Arc<Services>,
    platform: Arc<dyn Platform>,
}

impl Files {
    pub(crate) fn new(services: Arc<Services>, platform: Arc<dyn Platform>) -> Self {
        Self { services, platform }
    }

    /// Opens a file, or lists a folder's entries from `offset` on.
    pub async fn open(&self, path: &str, offset: u64) -> Result<Opened> {
        let limit = self.services.config.limits.max_entries;
        self.platform.host()?.open(path, offset as usize, limit as usize).await
    }

    /// The file at `path` is replaced only when the upload is committed.
    pub async fn create(&self, context: &Context, path: &str) -> Result<Upload> {
        self.services.permit_file_change(context, "put_file", path).await?;
        self.platform.host()?.create(path).await
    }

    /// Passes the gates again, since a person may have taken control while the bytes came.
    pub async fn commit(&self, context: &Context, path: &str, upload: Upload) -> Result<PathBuf> {
        self.services.permit_file_change(context, "put_file", path).await?;
        upload.commit().await
    }

    pub async fn write(&self, context: &Context, path: &str, bytes: &[u8]) -> Result<PathBuf> {
        let mut upload = self.create(context, path).await?;
        upload.write(bytes).await?;
        upload.commit().await
    }

    pub async fn delete(&self, context: &Context, path: &str, recursive: bool) -> Result<PathBuf> {
        self.services.permit_file_change(context, "delete_file", path).await?;
        self.platform.host()?.delete(path, recursive).await
    }
}
