//! `dshlens serve`: answers the plugin in DSH's Web UI, which is its parent, on stdio.

use std::io::{self, IsTerminal};
use std::process::ExitCode;

use anyhow::{Result, ensure};
use dshlens_lens::web::Server;
use signal_hook::consts::{SIGHUP, SIGINT, SIGTERM};
use signal_hook::iterator::Signals;

pub(crate) fn run() -> Result<ExitCode> {
    ensure!(
        !io::stdin().is_terminal(),
        "`dshlens serve` is for DSH's plugin to start. To open the Web UI, run `dshlens web`"
    );
    let mut signals = Signals::new([SIGINT, SIGTERM, SIGHUP])?;
    let server = Server::new(io::stdin(), io::stdout(), dshlens_project::folders::state());
    let stop = server.stopper();
    std::thread::spawn(move || signals.forever().for_each(|_| stop()));
    server.run()?;
    Ok(ExitCode::SUCCESS)
}
