//! Reads a request under `/api/dshlens/`, and words the answers that refuse one.

use dshlens_errors::CardId;
use dshlens_harness::SessionId;
use dshlens_harness::protocol::{WebRequest, WebResponse};
use serde::Serialize;
use serde_json::{Value, json};

use crate::boards::{Action, Refusal, Scope};

const MAX_SESSION_ID_BYTES: usize = 128;

#[derive(Debug, Clone, Copy)]
pub(super) enum Route {
    Snapshot,
    Instructions,
    Events,
    Act(Action),
    Diagnose(CardId),
}

pub(super) struct RouteRequest {
    pub(super) session: SessionId,
    pub(super) route: Route,
    pub(super) scope: Scope,
}

impl Route {
    pub(super) fn card(self) -> Option<CardId> {
        match self {
            Self::Diagnose(card)
            | Self::Act(
                Action::Resolve(card)
                | Action::Reopen(card)
                | Action::Ignore(card)
                | Action::Unignore(card),
            ) => Some(card),
            _ => None,
        }
    }
}

#[derive(Debug)]
pub(super) struct Failure {
    status: u16,
    code: &'static str,
    pub(super) message: String,
    allow: Option<&'static str>,
}

impl Failure {
    pub(super) fn new(status: u16, code: &'static str, message: impl ToString) -> Self {
        Self { status, code, message: message.to_string(), allow: None }
    }

    pub(super) fn unavailable(cause: impl ToString) -> Self {
        Self::new(503, "unavailable", cause)
    }

    fn bad_request(message: &str) -> Self {
        Self::new(400, "bad-request", message)
    }

    pub(super) fn response(self) -> WebResponse {
        let body = json!({"schema": 1, "error": {"code": self.code, "message": self.message}});
        let allow = self.allow.map(str::to_owned);
        WebResponse::Json { status: self.status, body: body.to_string(), allow }
    }
}

impl From<Refusal> for Failure {
    fn from(refusal: Refusal) -> Self {
        match refusal {
            Refusal::UnknownCard => Self::new(404, "unknown-card", refusal),
            Refusal::DiagnosisOff => Self::new(409, "diagnosis-off", refusal),
            _ => Self::unavailable(refusal),
        }
    }
}

pub(super) fn document(status: u16, body: &impl Serialize) -> WebResponse {
    WebResponse::Json { status, body: json_line(body), allow: None }
}

pub(super) fn json_line(value: &impl Serialize) -> String {
    serde_json::to_string(value).expect("every document has only string keys")
}

pub(super) fn parse(request: &WebRequest) -> Result<RouteRequest, Failure> {
    let no_route = || Failure::new(404, "unknown-route", "there is no such route");
    let (session, name) = request.path.split_once('/').ok_or_else(no_route)?;
    let card = card(&request.body);
    let (method, route) = match name {
        "snapshot" => ("GET", Ok(Route::Snapshot)),
        "instructions" => ("GET", Ok(Route::Instructions)),
        "events" => ("GET", Ok(Route::Events)),
        "resolve" => ("POST", card.map(Action::Resolve).map(Route::Act)),
        "reopen" => ("POST", card.map(Action::Reopen).map(Route::Act)),
        "ignore" => ("POST", card.map(Action::Ignore).map(Route::Act)),
        "unignore" => ("POST", card.map(Action::Unignore).map(Route::Act)),
        "clear-resolved" => ("POST", Ok(Route::Act(Action::ClearResolved))),
        "clear" => ("POST", Ok(Route::Act(Action::Clear))),
        "undo-clear" => ("POST", Ok(Route::Act(Action::UndoClear))),
        "diagnose" => ("POST", card.map(Route::Diagnose)),
        _ => return Err(no_route()),
    };
    if request.method != method {
        let failure = Failure::new(405, "wrong-method", format!("{name} takes {method}"));
        return Err(Failure { allow: Some(method), ..failure });
    }
    let session = SessionId(session.to_owned());
    check_id(&session)?;
    let scope = match request.scope.as_deref() {
        None | Some("session") => Scope::Session,
        Some("project") => Scope::Project,
        Some(_) => return Err(Failure::bad_request("scope is session or project")),
    };
    Ok(RouteRequest { session, route: route?, scope })
}

pub(super) fn check_id(SessionId(id): &SessionId) -> Result<(), Failure> {
    let fits = id.len() <= MAX_SESSION_ID_BYTES
        && id.starts_with(|first: char| first.is_ascii_alphanumeric())
        && id.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"-_.".contains(&byte));
    fits.then_some(()).ok_or_else(|| Failure::bad_request("that is not a session's id"))
}

fn card(body: &str) -> Result<CardId, Failure> {
    let body: Value = serde_json::from_str(body.trim_start_matches('\u{feff}')).unwrap_or_default();
    let digits = body["fingerprint"].as_str();
    digits
        .filter(|digits| digits.len() == 16 && digits.bytes().all(|byte| byte.is_ascii_hexdigit()))
        .and_then(|digits| digits.parse().ok())
        .ok_or_else(|| {
            Failure::bad_request(r#"the body must be {"fingerprint": "<16 hex digits>"}"#)
        })
}

#[cfg(test)]
mod tests {
    use super::*;

    fn status(method: &str, path: &str, body: &str) -> u16 {
        let request =
            WebRequest { method: method.into(), path: path.into(), scope: None, body: body.into() };
        parse(&request).map_or_else(|failure| failure.status, |_| 200)
    }

    #[test]
    fn only_well_formed_requests_pass() {
        let card = r#"{"fingerprint": "0123456789abcdef"}"#;
        assert_eq!(status("GET", "session-1/snapshot", ""), 200);
        assert_eq!(status("POST", "session-1/resolve", card), 200);
        assert_eq!(status("POST", "session-1/clear", ""), 200);
        assert_eq!(status("GET", "session-1/clear", ""), 405);
        for path in ["", "session-1", "session-1/nothing", "session-1/snapshot/more"] {
            assert_eq!(status("GET", path, ""), 404, "{path}");
        }
        for id in ["", "..", "a%2Fb", "a b", "é", &"a".repeat(129)] {
            assert_eq!(status("GET", &format!("{id}/snapshot"), ""), 400, "{id}");
        }
        for body in ["", "[]", r#"{"fingerprint": 1}"#, &card.replace('0', "+"), &card[1..]] {
            assert_eq!(status("POST", "session-1/ignore", body), 400, "{body}");
        }
    }
}
