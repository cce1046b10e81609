//! A project's `dshlens.toml`, and the user's own configuration.

use std::path::{Path, PathBuf};
use std::{fs, io};

use dshlens_errors::{RuleError, Rules};

use crate::{Project, folders};

pub const FILE: &str = "dshlens.toml";

#[derive(Debug, thiserror::Error)]
pub enum ConfigError {
    #[error("cannot read {}: {cause}", .path.display())]
    Unreadable { path: PathBuf, cause: io::Error },
    #[error("{}, {mistake}", .path.display())]
    Mistake { path: PathBuf, mistake: RuleError },
}

/// `None` if there is no such file.
pub fn read(path: &Path) -> Result<Option<String>, ConfigError> {
    match fs::read(path) {
        Ok(bytes) => Ok(Some(encoding_rs::UTF_8.decode(&bytes).0.into_owned())),
        Err(error)
            if matches!(error.kind(), io::ErrorKind::NotFound | io::ErrorKind::NotADirectory) =>
        {
            Ok(None)
        }
        Err(cause) => Err(ConfigError::Unreadable { path: path.to_owned(), cause }),
    }
}

impl Project {
    /// The rules in the user's file, if there is one, and then in the project's.
    pub fn rules(&self) -> Result<Rules, ConfigError> {
        let mut rules = Rules::default();
        for path in folders::config_file().into_iter().chain([self.root().join(FILE)]) {
            if let Some(text) = read(&path)? {
                rules.add(&text).map_err(|mistake| ConfigError::Mistake { path, mistake })?;
            }
        }
        Ok(rules)
    }
}
