//! The routes that need no token: probes, the OpenAPI document, and the pages' own files.

use std::path::{Component, Path, PathBuf};
use std::sync::LazyLock;

use axum::http::header::{CONTENT_SECURITY_POLICY, CONTENT_TYPE, REFERRER_POLICY};
use axum::http::request::Parts;
use axum::response::{IntoResponse, Response};
use include_dir::{Dir, include_dir};
use jiff::Timestamp;
use model::text::quote;
use model::{Code, Error, Result, time_text};
use protocol::Route;
use protocol::live::Ticket;
use protocol::resources::Alive;
use url::Url;

use crate::answer::plain;
use crate::body::header;

/// The files of the review page, the viewer and `/docs`.
pub static PAGE: Dir = include_dir!("$CARGO_MANIFEST_DIR/page");
static OPENAPI: LazyLock<String> = LazyLock::new(protocol::openapi::yaml);
static OPENAPI_JSON: LazyLock<String> = LazyLock::new(|| protocol::openapi::document().to_string());

const POLICY: &str =
    "default-src 'self'; img-src 'self' blob: data:; media-src 'self' blob:; base-uri 'none'; form-action 'none'";

pub struct Config {
    /// The address that clients reach the service's root at.
    pub public_url: Option<Url>,
    /// The origins that may embed the viewer.
    pub embed_origins: Vec<String>,
    pub novnc: PathBuf,
}

impl Config {
    /// The ticket goes after `link`, which is relative to the service's root.
    pub fn link_with_ticket(&self, request: &Parts, link: &str, ticket: String, expires: Timestamp) -> Ticket {
        let path = format!("{link}ticket={ticket}");
        let url = format!("{}/{path}", self.root_url(request).trim_end_matches('/'));
        Ticket { ticket, path, url, expires_at: time_text(expires) }
    }

    /// Where the client reaches the service.
    fn root_url(&self, request: &Parts) -> String {
        if let Some(url) = &self.public_url {
            return url.to_string();
        }
        let scheme = header(request, "x-forwarded-proto").unwrap_or("http".into());
        let host = header(request, "x-forwarded-host").or(header(request, "host")).unwrap_or_default();
        let prefix = header(request, "x-forwarded-prefix").unwrap_or_default();
        format!("{scheme}://{host}{prefix}")
    }
}

/// What an open route answers when all is well.
pub async fn page(config: &Config, route: Route, name: &str) -> Result<Response> {
    match route {
        Route::OpenApi => Ok(([(CONTENT_TYPE, "application/yaml")], OPENAPI.as_str()).into_response()),
        Route::OpenApiJson => Ok(([(CONTENT_TYPE, "application/json")], OPENAPI_JSON.as_str()).into_response()),
        Route::Docs => embedded("docs.html", "'none'"),
        Route::Page => embedded("index.html", "'none'"),
        Route::Viewer => embedded("live.html", &format!("'self' {}", config.embed_origins.join(" "))),
        Route::Asset => embedded(name, "'none'"),
        Route::NoVnc => novnc(&config.novnc, name).await,
        _ => Ok(plain(Alive { ok: true })),
    }
}

async fn novnc(folder: &Path, name: &str) -> Result<Response> {
    let path = Path::new(name);
    if !folder.join("core/rfb.js").exists() {
        let message = "The live view needs noVNC (package novnc), or the setting novnc to say where it is.";
        return Err(Code::Unavailable
            .error(message)
            .remedy("Run: sudo apt-get install novnc")
            .detail("component", "noVnc"));
    }
    if !name.ends_with(".js") || !path.components().all(|part| matches!(part, Component::Normal(_))) {
        return Err(no_file(name));
    }
    Ok(file(name, tokio::fs::read(folder.join(path)).await.map_err(|_| no_file(name))?, "'none'"))
}

fn no_file(name: &str) -> Error {
    Code::NotFound.error(format!("There is no file {}.", quote(name)))
}

fn embedded(name: &str, framed_by: &str) -> Result<Response> {
    Ok(file(name, PAGE.get_file(name).ok_or_else(|| no_file(name))?.contents(), framed_by))
}

fn file(name: &str, bytes: impl IntoResponse, framed_by: &str) -> Response {
    let headers = [
        (CONTENT_TYPE, format!("{}; charset=utf-8", mime_guess::from_path(name).first_or_text_plain())),
        (CONTENT_SECURITY_POLICY, format!("{POLICY}; frame-ancestors {framed_by}")),
        (REFERRER_POLICY, "no-referrer".into()),
    ];
    (headers, bytes).into_response()
}
