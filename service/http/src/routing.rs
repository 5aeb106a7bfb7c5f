//! From the table of routes to a router, and what is done to every answer on its way out.

use axum::Router;
use axum::extract::Request;
use axum::http::header::{ALLOW, CACHE_CONTROL, WWW_AUTHENTICATE, X_CONTENT_TYPE_OPTIONS};
use axum::http::{HeaderValue, Method, StatusCode};
use axum::response::Response;
use axum::routing::{MethodFilter, on};
use model::Code;
use model::text::{nearest, quote};
use protocol::{Guard, Route};
use tokio::time::Instant;

use crate::answer::{ActionName, refusal};

/// A router that hands every route of the protocol to `answer`.
pub fn routed<F: Future<Output = Response> + Send + 'static>(
    answer: impl Fn(Route, Request) -> F + Clone + Send + Sync + 'static,
) -> Router {
    let routes = Route::ALL.iter().fold(Router::new(), |router, &route| {
        let method =
            Method::from_bytes(route.method().as_bytes()).ok().and_then(|method| MethodFilter::try_from(method).ok());
        let answer = answer.clone();
        let handler = move |request: Request| answer(route, request);
        router.route(route.path(), on(method.expect("a method"), handler))
    });
    routes.fallback(no_route).method_not_allowed_fallback(no_route)
}

/// Adds the headers that every answer has, and logs it.
pub fn finished(route: Route, token: Option<String>, mut response: Response, started: Instant) -> Response {
    let headers = response.headers_mut();
    headers.insert(CACHE_CONTROL, HeaderValue::from_static("no-store"));
    headers.insert(X_CONTENT_TYPE_OPTIONS, HeaderValue::from_static("nosniff"));
    if response.status() == StatusCode::UNAUTHORIZED {
        response.headers_mut().insert(WWW_AUTHENTICATE, HeaderValue::from_static("Bearer"));
    }
    // Gateways ask these two all the time.
    if route.guard() != Guard::Open && !matches!(route, Route::ListMachines | Route::GetOwnToken) {
        log(route, token, &response, started);
    }
    response
}

/// Never a path, a query, a body or an error's message: any of them can hold a secret.
fn log(route: Route, token: Option<String>, response: &Response, started: Instant) {
    tracing::info!(
        method = route.method(),
        route = route.path(),
        action = response.extensions().get::<ActionName>().map(|name| name.0),
        token,
        status = response.status().as_u16(),
        error = response.extensions().get::<Code>().map(|code| format!("{code:?}")),
        ms = started.elapsed().as_micros() as f64 / 1000.0,
        "request",
    );
}

async fn no_route(request: Request) -> Response {
    let asked = format!("{} {}", request.method(), request.uri().path());
    let routes: Vec<_> = Route::ALL.iter().map(|route| format!("{} {}", route.method(), route.path())).collect();
    let same_path =
        routes.iter().map(String::as_str).find(|route| route.ends_with(&format!(" {}", request.uri().path())));
    let closest = same_path.or_else(|| nearest(&asked, routes.iter().map(String::as_str))).unwrap_or_default();
    let mut response = refusal(
        Code::NotFound
            .error(format!("There is no route {}. The nearest is {closest}.", quote(&asked)))
            .remedy("/openapi.yaml lists the routes."),
    );
    // That is how MCP says that there is no stream to open and no session to end.
    if request.uri().path() == Route::Mcp.path() {
        *response.status_mut() = StatusCode::METHOD_NOT_ALLOWED;
        response.headers_mut().insert(ALLOW, HeaderValue::from_static("POST"));
    }
    response
}
