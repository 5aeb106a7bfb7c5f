//! The folder or the bucket, with a deadline on every call.

use std::fs::{self, DirBuilder};
use std::io::{self, ErrorKind};
use std::ops::Range;
use std::os::unix::fs::DirBuilderExt;
use std::path::PathBuf;
use std::str::FromStr;
use std::sync::Arc;
use std::time::Duration;

use bytes::Bytes;
use futures::stream::BoxStream;
use futures::{StreamExt, TryStreamExt, stream};
use model::{Code, Error, Result, random_id};
use object_store::aws::{AmazonS3Builder, AmazonS3ConfigKey};
use object_store::buffered::BufWriter;
use object_store::local::LocalFileSystem;
use object_store::path::Path;
use object_store::prefix::PrefixStore;
use object_store::{ClientConfigKey, GetOptions, ListResult, ObjectMeta, ObjectStore, ObjectStoreExt, RetryConfig};
use serde::Serialize;
use serde::de::DeserializeOwned;
use tokio::io::AsyncWriteExt;
use tokio::time::timeout;

const CALL_LIMIT: Duration = Duration::from_secs(10);
/// With `CALL_LIMIT`, this gives an upload its deadline.
const SLOWEST_BYTES_PER_SECOND: u64 = 100_000;
const MARKER: &str = "archive-id.json";
const MAX_JSON_BYTES: u64 = 64 << 20;

pub type Chunks = BoxStream<'static, io::Result<Bytes>>;

#[derive(Clone, Debug, PartialEq)]
pub enum Location {
    Folder(PathBuf),
    Bucket { name: String, prefix: String },
}

impl FromStr for Location {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let complaint = || format!("\"{text}\" is neither a folder nor a bucket such as s3://bucket/prefix");
        match text.trim().split_once("://") {
            None => std::path::absolute(text.trim()).map(Self::Folder).map_err(|_| complaint()),
            Some(("s3", rest)) if !rest.is_empty() && !rest.starts_with('/') => {
                let (name, prefix) = rest.split_once('/').unwrap_or((rest, ""));
                Ok(Self::Bucket { name: name.into(), prefix: prefix.into() })
            }
            Some(_) => Err(complaint()),
        }
    }
}

impl Location {
    /// Makes the folder, if it is one and is missing, for this user alone. It blocks.
    pub fn make_folder(&self) -> io::Result<Option<&PathBuf>> {
        let Self::Folder(folder) = self else { return Ok(None) };
        DirBuilder::new().recursive(true).mode(0o700).create(folder).map(|()| Some(folder))
    }

    /// Makes the folders above `path` with the mode of the archive's own, so that those who share the archive through
    /// its group can all write in them. It blocks.
    fn make_parents(&self, path: &Path) -> io::Result<()> {
        let Self::Folder(mut folder) = self.clone() else { return Ok(()) };
        let mode = folder.metadata()?.permissions();
        for part in path.parent().iter().flat_map(Path::parts) {
            folder.push(part.as_ref());
            match fs::create_dir(&folder) {
                Err(error) if error.kind() == ErrorKind::AlreadyExists => {}
                made => made.and_then(|()| fs::set_permissions(&folder, mode.clone()))?,
            }
        }
        Ok(())
    }
}

#[derive(Clone)]
pub(crate) struct Store {
    objects: Arc<dyn ObjectStore>,
    location: Location,
}

/// A file that the archive has.
pub struct StoredFile {
    pub bytes: u64,
    store: Store,
    path: Path,
}

impl StoredFile {
    /// All of it, or a range that lies inside it.
    pub async fn read(&self, range: Option<Range<u64>>) -> Result<Chunks> {
        let options = GetOptions { range: range.map(Into::into), ..GetOptions::default() };
        let chunks = bounded(self.store.objects.get_opts(&self.path, options)).await?.into_stream();
        let with_deadline = stream::try_unfold(chunks, async |mut chunks| {
            let chunk = timeout(CALL_LIMIT, chunks.try_next()).await?.map_err(io::Error::other)?;
            io::Result::Ok(chunk.map(|chunk| (chunk, chunks)))
        });
        Ok(with_deadline.boxed())
    }
}

impl Store {
    pub fn open(location: &Location) -> Result<Self> {
        let invalid = |error: &dyn std::fmt::Display| Error::invalid("archive", error);
        let objects: Arc<dyn ObjectStore> = match location {
            Location::Folder(folder) => {
                let prefix = Path::from_absolute_path(folder).map_err(|error| invalid(&error))?;
                Arc::new(PrefixStore::new(LocalFileSystem::new().with_fsync(true), prefix))
            }
            Location::Bucket { name, prefix } => {
                let retry = RetryConfig { max_retries: 1, ..RetryConfig::default() };
                let bucket = AmazonS3Builder::from_env().with_bucket_name(name).with_retry(retry);
                // Plain HTTP is used only for an endpoint that is given as such. The deadlines here replace the timeout.
                let bucket =
                    bucket.with_allow_http(true).with_config(AmazonS3ConfigKey::Client(ClientConfigKey::Timeout), "1d");
                Arc::new(PrefixStore::new(bucket.build().map_err(|error| invalid(&error))?, prefix.as_str()))
            }
        };
        Ok(Self { objects, location: location.clone() })
    }

    /// Fails without its marker, since a folder that is not mounted looks just like an empty archive.
    pub async fn id(&self) -> Result<String> {
        let unmarked = || down(format!("it lacks its {MARKER}, which a machine writes when it starts"));
        self.json_if_any(&MARKER.into()).await?.ok_or_else(unmarked)
    }

    /// Makes a new archive, unless there is one.
    pub async fn create(&self) -> Result<()> {
        if self.json_if_any::<String>(&MARKER.into()).await?.is_some() {
            return Ok(());
        }
        let location = self.location.clone();
        let made = tokio::task::spawn_blocking(move || location.make_folder().map(drop));
        timeout(CALL_LIMIT, made).await.map_err(|_| silent())?.map_err(Error::internal)?.map_err(down)?;
        self.put_json(&MARKER.into(), &random_id("a_")).await
    }

    pub async fn file(&self, path: Path) -> Result<Option<StoredFile>> {
        match if_present(bounded(self.objects.head(&path)).await)? {
            Some(object) => Ok(Some(StoredFile { bytes: object.size, store: self.clone(), path })),
            None => self.id().await.map(|_| None),
        }
    }

    pub async fn json<T: DeserializeOwned>(&self, path: &Path) -> Result<Option<T>> {
        match self.json_if_any(path).await? {
            None => self.id().await.map(|_| None),
            found => Ok(found),
        }
    }

    async fn json_if_any<T: DeserializeOwned>(&self, path: &Path) -> Result<Option<T>> {
        let Some(found) = if_present(bounded(self.objects.get(path)).await)? else { return Ok(None) };
        if found.meta.size > MAX_JSON_BYTES {
            return Err(damaged(path, "it is too large"));
        }
        serde_json::from_slice(&bounded(found.bytes()).await?).map(Some).map_err(|error| damaged(path, error))
    }

    /// What lies directly in `folder`.
    pub async fn children(&self, folder: &Path) -> Result<ListResult> {
        let children = bounded(self.objects.list_with_delimiter(Some(folder))).await?;
        self.id().await.map(|_| children)
    }

    /// The files under `folder`, at any depth.
    pub async fn files_under(&self, folder: &Path) -> Result<Vec<ObjectMeta>> {
        let files = bounded(self.objects.list(Some(folder)).try_collect()).await?;
        self.id().await.map(|_| files)
    }

    pub async fn put_json(&self, path: &Path, value: &impl Serialize) -> Result<()> {
        let bytes = serde_json::to_vec(value).map_err(Error::internal)?;
        self.put(path, bytes.len() as u64, &bytes[..]).await
    }

    /// It appears whole or not at all.
    pub async fn put(&self, path: &Path, bytes: u64, mut content: impl tokio::io::AsyncRead + Unpin) -> Result<()> {
        let mut writer = BufWriter::new(self.objects.clone(), path.clone()).with_max_concurrency(2);
        let location = self.location.clone();
        let own_path = path.clone();
        let limit = CALL_LIMIT + Duration::from_secs(bytes / SLOWEST_BYTES_PER_SECOND);
        let copy = async {
            tokio::task::spawn_blocking(move || location.make_parents(&own_path)).await??;
            tokio::io::copy(&mut content, &mut writer).await
        };
        if let Err(error) = timeout(limit, copy).await.map_err(|_| silent()).and_then(|copied| copied.map_err(down)) {
            bounded(writer.abort()).await.ok();
            return Err(error);
        }
        timeout(limit, writer.shutdown()).await.map_err(|_| silent())?.map_err(down)
    }

    pub async fn delete(&self, path: &Path) -> Result<()> {
        if_present(bounded(self.objects.delete(path)).await).map(drop)
    }
}

async fn bounded<T>(call: impl Future<Output = object_store::Result<T>>) -> Result<T> {
    timeout(CALL_LIMIT, call).await.map_err(|_| silent())?.map_err(|error| match error {
        object_store::Error::NotFound { .. } => {
            Code::NotFound.error(format!("The file is not in the archive: {error}."))
        }
        error => down(error),
    })
}

fn if_present<T>(result: Result<T>) -> Result<Option<T>> {
    match result {
        Err(error) if error.code == Code::NotFound => Ok(None),
        result => result.map(Some),
    }
}

fn down(cause: impl std::fmt::Display) -> Error {
    Code::Unavailable
        .error(format!("The archive can't be used: {cause}."))
        .remedy("Try again when it is back. Check the setting archive, and for a bucket the AWS_ variables.")
        .detail("component", "archive")
}

fn silent() -> Error {
    down("it does not answer")
}

pub(crate) fn damaged(path: &Path, cause: impl std::fmt::Display) -> Error {
    Error::internal(format!("The archive's file {path} can't be read: {cause}."))
}
