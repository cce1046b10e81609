//! Gathers the variables that the agents' descriptors name.

use std::collections::BTreeSet;
use std::ffi::OsString;
use std::path::PathBuf;

use super::descriptors;
use crate::request::{Environment, Error};

impl Environment {
    /// `variable` is asked for those few variables that decide discovery.
    pub fn new(home: impl Into<PathBuf>, variable: impl Fn(&str) -> Option<OsString>) -> Self {
        let home: PathBuf = home.into().components().collect();
        let set = |name| variable(name).filter(|value| !value.to_string_lossy().trim().is_empty());
        let git_ignore = set("XDG_CONFIG_HOME")
            .map_or_else(|| home.join(".config"), PathBuf::from)
            .join("git/ignore");
        let names: BTreeSet<_> = descriptors().flat_map(|agent| agent.variables).collect();
        let variables = names.into_iter().filter_map(|&name| Some((name, set(name)?))).collect();
        Self { home, variables, git_ignore }
    }

    /// This process's own.
    pub fn from_process() -> Result<Self, Error> {
        Ok(Self::new(std::env::home_dir().ok_or(Error::NoHome)?, |name| std::env::var_os(name)))
    }
}
