//! The HTTP server. It answers only this machine's browser, on the page that has the token.

use std::net::{Ipv4Addr, TcpListener};
use std::sync::Arc;

use anyhow::{Context, Result};
use oxhttp::Server;
use oxhttp::model::header::{HOST, ORIGIN};
use oxhttp::model::{Body, Method, Request, Response, StatusCode};
use serde_json::json;

use super::session::{CellEdit, Refused, ReviewSession};
use crate::util::{digest, files};

const MAX_REQUEST_BYTES: u64 = 1 << 20;
const PLAIN_TEXT: &str = "text/plain; charset=utf-8";

/// A response's status, type and body.
type PageReply = (StatusCode, &'static str, String);

/// Returns the page's address.
pub fn listen(session: Arc<ReviewSession>, port: Option<u16>) -> Result<String> {
    let mut secret = [0; 32];
    getrandom::fill(&mut secret).context("cannot make a random token")?;
    let token = digest::of_bytes(&secret);
    let cannot_listen =
        || format!("cannot listen on port {}; give another --port, or none", port.unwrap_or(0));
    // The server does not tell which port it got, so a free one is found first.
    let address = TcpListener::bind((Ipv4Addr::LOCALHOST, port.unwrap_or(0)))
        .and_then(|probe| probe.local_addr());
    let address = address.with_context(cannot_listen)?;
    let url = format!("http://{address}/?token={token}");
    let server = Server::new(move |request| {
        let reply = match refusal(request, &token) {
            Some(cause) => Ok((StatusCode::FORBIDDEN, PLAIN_TEXT, cause.to_owned())),
            None => answer(request, &session),
        };
        response(reply.unwrap_or_else(|error| {
            (StatusCode::INTERNAL_SERVER_ERROR, PLAIN_TEXT, format!("{error:#}"))
        }))
    });
    server.bind(address).spawn().with_context(cannot_listen)?;
    Ok(url)
}

/// Any web page can send requests to this machine, and a name of its own may lead here.
fn refusal(request: &Request<Body>, token: &str) -> Option<&'static str> {
    let header = |name| request.headers().get(name).map(|value| value.to_str().unwrap_or("?"));
    let host = header(HOST).unwrap_or_default();
    // Any port is fine, since `ssh -L` may give the page another.
    let name = host.rsplit_once(':').map_or(host, |(name, _)| name);
    if !["127.0.0.1", "localhost"].contains(&name) {
        return Some("This page answers only at 127.0.0.1 and localhost.");
    }
    if header(ORIGIN).is_some_and(|origin| origin.strip_prefix("http://") != Some(host)) {
        return Some("This request comes from another site.");
    }
    // Comparing hashes takes the same time wherever they differ.
    let is_right =
        blake3::hash(parameter(request, "token").as_bytes()) == blake3::hash(token.as_bytes());
    (!is_right).then_some(
        "The token is missing or wrong. Open the whole address that `grader review` printed.",
    )
}

fn parameter<'a>(request: &'a Request<Body>, name: &str) -> &'a str {
    let mut pairs = request.uri().query().unwrap_or_default().split('&');
    pairs.find_map(|pair| pair.strip_prefix(name)?.strip_prefix('=')).unwrap_or_default()
}

fn answer(request: &mut Request<Body>, session: &ReviewSession) -> Result<PageReply> {
    const JSON: &str = "application/json";
    Ok(match (request.method(), request.uri().path()) {
        (&Method::GET, "/") => (StatusCode::OK, "text/html; charset=utf-8", session.page()?),
        (&Method::GET, "/marks") => match session.marks(parameter(request, "since"))? {
            Some(marks) => (StatusCode::OK, JSON, json!({"marks": marks}).to_string()),
            None => (StatusCode::NO_CONTENT, JSON, String::new()),
        },
        (&Method::POST, "/marks") => {
            let body = files::read_limited(request.body_mut(), MAX_REQUEST_BYTES).ok();
            let Some(edit) = body.and_then(|body| serde_json::from_slice::<CellEdit>(&body).ok())
            else {
                return Ok((
                    StatusCode::BAD_REQUEST,
                    PLAIN_TEXT,
                    "This is not an edit, or it is over 1 MiB.".to_owned(),
                ));
            };
            let (status, fault) = match session.save(&edit)? {
                None => (StatusCode::OK, None),
                Some(Refused::Conflict(cause)) => (StatusCode::CONFLICT, Some(cause)),
                Some(Refused::BadValue(cause)) => (StatusCode::UNPROCESSABLE_ENTITY, Some(cause)),
            };
            (status, JSON, json!({"marks": session.marks("")?, "fault": fault}).to_string())
        }
        _ => (StatusCode::NOT_FOUND, PLAIN_TEXT, "There is no such page.".to_owned()),
    })
}

fn response((status, content_type, body): PageReply) -> Response<Body> {
    let headers = [
        ("content-type", content_type),
        ("cache-control", "no-store"),
        ("referrer-policy", "same-origin"),
        ("x-content-type-options", "nosniff"),
        ("x-frame-options", "DENY"),
    ];
    let mut response = Response::new(Body::from(body));
    *response.status_mut() = status;
    for (name, value) in headers {
        response.headers_mut().insert(name, oxhttp::model::HeaderValue::from_static(value));
    }
    response
}
