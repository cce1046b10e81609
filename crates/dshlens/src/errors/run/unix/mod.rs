//! `errors run` on Linux and macOS.
//!
//! The command keeps the caller's session, process group, input and controlling terminal. Only
//! its output is diverted, to the relay: a second process, which can outlive this one.
//!
//! ```text
//! caller ─▶ supervisor ─▶ command ──output──▶ relay ─▶ stdout, stderr
//!           signals, status                   cards
//! ```

mod copier;
mod keys;
mod launch;
mod link;
mod relay;
mod streams;
mod supervisor;
mod sys;
mod terminal;
mod witness;

use std::process::ExitCode;

use anyhow::{Context, Result};

use self::launch::Inherited;
use self::streams::Streams;
use self::supervisor::{Signals, Supervisor};
use self::witness::Witness;
use super::{Args, cannot_run};

pub(crate) fn run(args: &Args) -> Result<ExitCode> {
    let (program, arguments) = args.command.split_first().context("no command given")?;
    let inherited = Inherited::read();
    let Streams { ends, outputs, terminal } = Streams::open(launch::is_shell(program, arguments))
        .context("cannot divert the command's output")?;
    let (to_relay, to_supervisor) = link::pair()?;

    // No thread has been started yet, as `fork` requires.
    if sys::fork().context("cannot start a process")? == sys::Forked::Child {
        drop((ends, terminal, to_relay));
        inherited.close_descriptors();
        relay::run(args, outputs, to_supervisor);
        return Ok(ExitCode::SUCCESS);
    }
    drop((outputs, to_supervisor));

    let witness = Witness::start(&inherited.descriptors);
    let signals = Signals::catch()?;
    let command = match launch::start(program, arguments, ends, &inherited) {
        Ok(command) => command,
        Err(error) => return Ok(cannot_run(program, &error)),
    };
    let supervisor = Supervisor::new(command, signals, witness, to_relay, terminal, &inherited);
    inherited.close_descriptors();
    supervisor.run()
}
