//! The commands that run DSH, which refuse on Windows.

pub(crate) const NO_DSH: &str = "the terminal and `web` do not run on Windows; use them in WSL. \
    `errors`, `instructions`, `hook` and `mcp` work here";

pub(crate) mod terminal {
    #[derive(clap::Args)]
    pub(crate) struct Args {
        #[arg(hide = true, allow_hyphen_values = true)]
        pub(crate) prompt: Option<String>,
        #[arg(hide = true, allow_hyphen_values = true)]
        rest: Vec<String>,
    }

    impl Args {
        pub(crate) fn run(self) -> anyhow::Result<std::process::ExitCode> {
            anyhow::bail!(super::NO_DSH)
        }
    }
}

pub(crate) mod web {
    pub(crate) use super::terminal::Args;

    pub(crate) mod serve {
        pub(crate) fn run() -> anyhow::Result<std::process::ExitCode> {
            anyhow::bail!(crate::windows::NO_DSH)
        }
    }
}
