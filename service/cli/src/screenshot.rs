//! `deskhand screenshot`.

use std::path::PathBuf;

use clap::Args;
use reqwest::Method;
use serde::Serialize;
use serde_json::json;

use crate::client::FindLocal;
use crate::connection::Connection;
use crate::destination::{Destination, quality_for};
use crate::exit_code::PASSED;
use crate::output::print_either;

const EXAMPLES: &str = "\
Examples:
  deskhand screenshot
  deskhand screenshot --window Mousepad --scale 1 --output editor.png
  docker compose exec -T deskhand deskhand screenshot --output - > desktop.png

The picture becomes the session's frame, so `deskhand do click x=… y=…` takes its pixels.";

/// Save a picture of the desktop, a window or a page.
#[derive(Args, Serialize)]
#[command(after_help = EXAMPLES)]
#[serde(rename_all = "camelCase")]
pub struct Screenshot {
    /// Where to save it; - is standard output. A name that ends in .jpg gives a JPEG.
    #[arg(short, long, value_name = "FILE", default_value = "screenshot.png")]
    #[serde(skip)]
    output: PathBuf,
    /// What to take [default: what the other options imply, else desktop].
    #[arg(long, value_parser = ["desktop", "chromium"])]
    target: Option<String>,
    /// Only this window: an id, or part of a title.
    #[arg(long)]
    window: Option<String>,
    /// Only this element of the page.
    #[arg(long, value_name = "CSS")]
    selector: Option<String>,
    /// The whole page, not only the viewport.
    #[arg(long)]
    full_page: bool,
    /// Only this area, in unscaled pixels.
    #[arg(long, value_name = "X,Y,WIDTH,HEIGHT")]
    region: Option<String>,
    /// [default: 0.75 on the desktop, 1 on chromium]
    #[arg(long)]
    scale: Option<f64>,
    /// Lower the scale until the picture is no wider than this.
    #[arg(long, value_name = "PIXELS")]
    max_width: Option<u32>,
    /// Give a JPEG of this quality, from 1 to 100.
    #[arg(long)]
    quality: Option<u8>,
    /// Draw the pointer.
    #[arg(long)]
    cursor: bool,
    #[command(flatten)]
    #[serde(skip)]
    pub(crate) connection: Connection,
}

impl Screenshot {
    pub(crate) async fn run(&self, local: FindLocal) -> anyhow::Result<u8> {
        let client = self.connection.open(local)?;
        let destination = Destination::open(&self.output, self.connection.json)?;
        let mut request = client.request(Method::GET, &["v1", "screenshot"]).query(self);
        if self.quality.is_none() {
            request = request.query(&[("quality", quality_for(&self.output))]);
        }
        if self.region.is_some() {
            request = request.query(&[("frame", "screen")]);
        }
        let response = client.fetch(request).await?;
        let is_stdout = destination.is_stdout();
        let frame = response.headers().get("x-deskhand-frame").and_then(|id| id.to_str().ok()).map(String::from);
        anyhow::ensure!(frame.is_some(), "{} is not deskhand", client.address());
        destination.download(&client, response).await?;
        if !is_stdout {
            let path = self.output.to_string_lossy();
            print_either(self.connection.json, &json!({"path": path, "frame": frame}), &path)?;
        }
        Ok(PASSED)
    }
}
