//! The instructions of a session inside DSH: its own, observed, beside the other agents', predicted.
//!
//! Every read is a call to the plugin, so [`inspect`] belongs on a worker thread.

mod for_model;
mod hosted_fs;
mod provenance;

use std::path::Path;

use dshlens_harness::SessionId;
use dshlens_harness::link::{CallError, Link, RequestId};
use dshlens_harness::log::Surface;
use dshlens_harness::protocol::{ReadProvenance, ReadVariable, ToolAnswer};
use dshlens_instructions::{Environment, Portable, Request};
use hosted_fs::HostedFs;
pub use provenance::provenance;

pub const TOOL: &str = "instructions";

/// Its text names no path, since a model may read it.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error(transparent)]
    Harness(#[from] CallError),
    #[error("DSH's environment names no home directory")]
    NoHome,
    #[error("the session's directory cannot be read")]
    NoDirectory,
}

pub fn inspect(link: &Link, session: &SessionId) -> Result<Portable, Error> {
    let record = link.call(&ReadProvenance { session: session.clone() })?;
    let mut surface = Surface::default();
    let folded = record.rows.iter().try_for_each(|row| surface.push(row));
    let started_in = Path::new(&record.cwd);

    let fs = HostedFs::new(link);
    let variable = |name: &str| fs.call(&ReadVariable { name: name.to_owned() }).ok()?;
    let home = variable("HOME").map(Into::into).or_else(std::env::home_dir).ok_or(Error::NoHome)?;
    let environment = Environment::new(home, |name| variable(name).map(Into::into));

    let mut request = Request::new(surface.working_directory().unwrap_or(started_in), environment);
    request.dsh_profile = record.profile;
    request.dsh_provenance = Some(match folded {
        Err(_) => Err("the DSH session has an event of an unknown shape".to_owned()),
        Ok(()) if !surface.is_prompted() && surface.instruction_changes() == Some(Vec::new()) => {
            Err("this session gets its instructions with its first prompt".to_owned())
        }
        Ok(()) => provenance(session, Some(started_in), &surface),
    });
    let report = dshlens_instructions::report(&fs, &request);
    fs.finish()?;
    Ok(report.map_err(|_| Error::NoDirectory)?.portable())
}

/// Answers a call of the [`TOOL`], from a thread of its own.
pub fn answer_tool(link: &Link, id: RequestId, session: &SessionId) {
    let link = link.clone();
    let session = session.clone();
    std::thread::spawn(move || match inspect(&link, &session) {
        Ok(report) => {
            let answer =
                ToolAnswer { text: for_model::text(&report), meta: serde_json::json!(report) };
            link.respond(id, &answer);
        }
        Err(error) => link.refuse(id, &error.to_string()),
    });
}
