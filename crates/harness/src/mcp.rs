//! The MCP servers that were added with `/mcp`. They are rows in a patch file of dshlens's own,
//! so that the user's `cordis.patch.yml` is never rewritten.

use std::path::{Path, PathBuf};
use std::{fs, io};

use serde_json::{Value, json};

use crate::profile::{self, Error};

pub(crate) const PATCH_FILE: &str = "mcp.patch.json";

/// Harness's config for a server. `target` is a URL, or a command and its arguments.
pub fn config(name: &str, target: &[String]) -> Option<Value> {
    Some(match target {
        [url] if url.starts_with("http://") || url.starts_with("https://") => {
            json!({"serverName": name, "transport": "streamable-http", "url": url})
        }
        [command, args @ ..] => {
            json!({"serverName": name, "transport": "stdio", "command": command, "args": args})
        }
        [] => return None,
    })
}

pub struct Saved {
    path: PathBuf,
    rows: Vec<Value>,
}

impl Saved {
    pub fn read(profile_folder: &Path) -> Result<Self, Error> {
        let path = profile_folder.join(PATCH_FILE);
        let rows = match fs::read(&path) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(Vec::new()),
            read => read.and_then(|bytes| Ok(serde_json::from_slice(&bytes)?)),
        };
        match rows {
            Ok(rows) => Ok(Self { path, rows }),
            Err(cause) => Err(Error::Patch { path, reason: cause.to_string() }),
        }
    }

    pub fn has(&self, name: &str) -> bool {
        self.rows.iter().any(|row| is_named(row, name))
    }

    pub fn insert(mut self, config: &Value) -> Result<(), Error> {
        let id = format!("mcp-{}", config["serverName"].as_str().unwrap_or_default());
        let row = json!({"id": id, "name": "@deepseek-ai/dsh-mcp-client", "config": config});
        self.rows.push(json!({"insert": [row]}));
        self.write()
    }

    pub fn remove(mut self, name: &str) -> Result<(), Error> {
        self.rows.retain(|row| !is_named(row, name));
        self.write()
    }

    fn write(self) -> Result<(), Error> {
        profile::write_if_changed(&self.path, &format!("{:#}\n", Value::Array(self.rows)))
    }
}

fn is_named(row: &Value, name: &str) -> bool {
    row["insert"][0]["config"]["serverName"] == name
}
