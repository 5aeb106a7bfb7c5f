//! Accepting connections. `axum::serve` has no time limit on a request's headers, so this uses hyper itself.

use std::time::Duration;

use axum::Router;
use hyper::server::conn::http1;
use hyper_util::rt::{TokioIo, TokioTimer};
use hyper_util::service::TowerToHyperService;
use tokio::net::TcpListener;

/// Also how long an idle connection stays open, so it is longer than the pools of clients and load balancers keep one.
const HEADER_TIMEOUT: Duration = Duration::from_secs(125);
/// A client that takes none of our bytes for this long is dropped.
const STALL_TIMEOUT_MS: u32 = 60_000;
const MAX_HEAD_BYTES: usize = 256 * 1024;

/// Never ends.
pub async fn serve(listener: TcpListener, router: Router) {
    loop {
        let stream = match listener.accept().await {
            Ok((stream, _)) => stream,
            Err(error) => {
                tracing::warn!(%error, "could not accept a connection");
                tokio::time::sleep(Duration::from_millis(100)).await;
                continue;
            }
        };
        stream.set_nodelay(true).ok();
        rustix::net::sockopt::set_tcp_user_timeout(&stream, STALL_TIMEOUT_MS).ok();
        let mut builder = http1::Builder::new();
        builder.timer(TokioTimer::new()).header_read_timeout(HEADER_TIMEOUT).max_buf_size(MAX_HEAD_BYTES);
        tokio::spawn(
            builder.serve_connection(TokioIo::new(stream), TowerToHyperService::new(router.clone())).with_upgrades(),
        );
    }
}
