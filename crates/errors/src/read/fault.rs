//! Makes the redacted card for a finding.

use super::origin::{MAX_MESSAGE_BYTES, MAX_NAME_BYTES, Origin};
use super::paths::Paths;
use super::{source, stage, test_id};
use crate::card::{Card, Cause, Location, Reading, Status};
use crate::card_id::CardId;
use crate::check::Purpose;
use crate::context::Transcript;
use crate::finding::{Finding, Weight};
use crate::redact::Secrets;
use crate::time::UnixMillis;
use crate::tracking::{Stage, Tracking, Traits, Witness};
use crate::{explain, fingerprint};

/// A card that has not been counted yet.
pub(super) fn card(
    finding: &Finding,
    text: &Transcript,
    service: &str,
    traits: Traits,
    origin: &Origin,
) -> Card {
    let secrets = &origin.secrets;
    let name = |text: &str| secrets.presentable(text, MAX_NAME_BYTES);
    let cause = |cause: &Cause, max_bytes| {
        let message = secrets.presentable(&cause.message, max_bytes);
        let cut = cause.message.lines().count().saturating_sub(message.lines().count());
        Cause {
            kind: cause.kind.as_deref().map(name),
            message,
            code: cause.code.as_deref().map(name),
            lines_omitted: cause.lines_omitted + cut as u64,
        }
    };
    let (context, context_omitted) =
        text.excerpt(finding, origin.limits.max_context_lines, secrets);
    let reading = explain::read(finding);
    let is_in_project = origin.tree.root().is_some();
    Card {
        fingerprint: traits.key,
        status: Status::Active,
        language: finding.tool.language,
        tool: reading.tool.to_owned(),
        category: reading.category,
        root_cause: cause(&finding.root, MAX_MESSAGE_BYTES),
        chain: finding.wrappers.iter().map(|wrapper| cause(wrapper, MAX_NAME_BYTES)).collect(),
        chain_omitted: finding.wrappers_omitted,
        location: finding.location.as_ref().map(|it| Location { file: name(&it.file), ..*it }),
        test: finding.test.as_deref().map(name),
        service: (!service.is_empty()).then(|| name(service)),
        explanation: reading.explanation.map(String::from),
        count: 0,
        first_seen: origin.started,
        last_seen: origin.started,
        updated: origin.started,
        command: origin.shown_command(),
        directory: (is_in_project && !origin.folder().is_empty()).then(|| name(origin.folder())),
        source: origin.source.clone(),
        sessions: Vec::new(),
        capture: origin.capture,
        output_lost: false,
        context,
        context_omitted,
        resolution: None,
        settling_command: None,
        diagnosis: None,
        step: None,
        log_line: origin.is_apart.then_some(text.first_line.max(1)),
        group: None,
        reading: Reading {
            matcher: text.matcher,
            is_weak: finding.weight != Weight::Certain,
            last_line: text.last_line,
            reason: "",
        },
        tracking: Tracking { traits, ..Tracking::default() },
        revision: 0,
    }
}

/// `file` is the finding's, relative to the project.
pub(super) fn traits(
    key: CardId,
    finding: &Finding,
    file: Option<&str>,
    paths: &mut Paths,
    origin: &Origin,
) -> Traits {
    let Finding { root, location, tool, .. } = finding;
    let text = file.and_then(|file| paths.source(file, origin));
    let line = location.as_ref().and_then(|location| location.line);
    let place = text.as_deref().zip(line);
    // A digest of a line with a secret in it would let anyone with the card test guesses.
    let own_line = place.and_then(|(text, line)| source::line_of(text, line));
    let own_line = own_line.map(|line| origin.secrets.redact(line));
    let function = place.and_then(|(text, line)| source::function_around(text, line));
    Traits {
        key,
        shape: fingerprint::shape(root, location.as_ref(), tool.category, &origin.secrets),
        file: file.map(|file| origin.secrets.presentable(file, MAX_NAME_BYTES)),
        line_text: own_line.map(|line| fingerprint::of_words(line.split_whitespace())),
        function: function.map(|name| origin.secrets.redact(&name).into_owned()),
        is_in_test_code: file.is_some_and(|file| source::is_test_code(file, text.as_deref(), line)),
        is_lint: stage::is_lint(finding),
        ..Traits::default()
    }
}

/// What can be worked out for a card that release 0.1.0 saved. Its command is taken to have run
/// in the project's root.
pub(crate) fn tracking_of_version_1(card: &Card) -> Tracking {
    let origin =
        Origin::new(card.command.as_deref().unwrap_or_default(), card.capture, UnixMillis(0));
    let file = card.location.as_ref().map(|it| origin.tree.join("", &it.file));
    let is_runner =
        crate::command::tool_named(&card.tool).is_some_and(|it| it.purpose == Purpose::Tests);
    let test =
        card.test.as_deref().filter(|_| is_runner).map(|name| test_id::parse(&card.tool, name));
    let steps: Vec<_> = origin.plan().steps.iter().filter(|it| it.does_work()).collect();
    let has_checks = origin.has_checks();
    let steps: Vec<_> =
        steps.iter().filter(|it| !has_checks || it.check.purpose != Purpose::Chore).collect();
    let witness = |step: &&&crate::command::Step| Witness {
        check: step.check.clone(),
        command: step.text.clone(),
        test: test
            .clone()
            .filter(|it| it.file.is_none() && !it.path.is_empty() && steps.len() == 1),
        is_joint: steps.len() > 1,
        ..Witness::default()
    };
    let traits = Traits {
        key: card.fingerprint,
        shape: fingerprint::shape(
            &card.root_cause,
            card.location.as_ref(),
            card.category,
            &Secrets::default(),
        ),
        file,
        stage: if stage::is_failure_to_start(&card.root_cause.message) {
            Stage::Start
        } else {
            Stage::Run
        },
        ..Traits::default()
    };
    Tracking {
        traits,
        witnesses: steps.iter().map(witness).collect(),
        confirmed: card.last_seen,
        is_imported: true,
        ..Tracking::default()
    }
}
