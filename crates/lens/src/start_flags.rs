//! What the command line asks of a session before its first prompt. A flag that cannot be obeyed
//! is an error, so that no prompt runs with another model or wider permissions than were asked for.

use std::fs::File;
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use dshlens_harness::SessionId;
use dshlens_harness::link::Link;
use dshlens_harness::protocol::{
    CreateWorktree, Image, ListModels, Preset, Route, RunCommand, SaveImage, SelectModel,
};

/// Harness's own limit. It checks the pixels itself, but only after reading the whole file.
const MAX_IMAGE_BYTES: u64 = 20 << 20;

#[derive(Clone, Default, PartialEq)]
pub struct StartFlags {
    pub model: Option<String>,
    pub permission: Option<String>,
    pub images: Vec<PathBuf>,
    /// With the branch's name, if one was given.
    pub worktree: Option<Option<String>>,
}

#[derive(Default)]
pub struct Applied {
    pub route: Option<Route>,
    pub images: Vec<Image>,
    pub worktree: Option<String>,
}

impl StartFlags {
    /// Waits for the plugin. An error names the flag.
    pub fn apply(
        &self,
        link: &Link,
        session: &SessionId,
        presets: &[Preset],
    ) -> Result<Applied, String> {
        let mut applied = Applied::default();
        if let Some(model) = &self.model {
            applied.route =
                Some(select(link, session, model).map_err(|why| format!("--model: {why}"))?);
        }
        for path in &self.images {
            let saved = save_image(session.clone(), path)
                .and_then(|save| link.call(&save).map_err(io::Error::other));
            applied.images.push(saved.map_err(|why| format!("--image {}: {why}", path.display()))?);
        }
        if let Some(preset) =
            self.permission.as_ref().filter(|it| presets.iter().all(|known| known.name != **it))
        {
            let names: Vec<&str> = presets.iter().map(|preset| preset.name.as_str()).collect();
            return Err(format!(
                "--permission: there is no {preset}; there are {}",
                names.join(", ")
            ));
        }
        // Before the preset, under which it might not be allowed to write the checkout.
        if let Some(name) = &self.worktree {
            let created =
                link.call(&CreateWorktree { session: session.clone(), name: name.clone() });
            applied.worktree = Some(created.map_err(|why| format!("--worktree: {why}"))?);
        }
        if let Some(preset) = &self.permission {
            let command =
                RunCommand { session: session.clone(), line: format!("/permission {preset}") };
            link.call(&command).map_err(|why| format!("--permission: {why}"))?;
        }
        Ok(applied)
    }
}

fn select(link: &Link, session: &SessionId, wanted: &str) -> Result<Route, String> {
    let providers = link.call(&ListModels {}).map_err(|error| error.to_string())?;
    let routes = providers.iter().flat_map(|provider| {
        let route = |model: &str| Route {
            provider: provider.id.clone(),
            model: model.to_owned(),
            reasoning_effort: None,
        };
        provider.models.iter().map(move |model| route(&model.id))
    });
    let name = |route: &Route| format!("{}/{}", route.provider, route.model);
    let Some(route) = routes.clone().find(|route| route.model == wanted || name(route) == wanted)
    else {
        let names: Vec<String> = routes.map(|route| name(&route)).collect();
        return Err(format!("no provider lists {wanted}; there are {}", names.join(", ")));
    };
    let select = SelectModel { session: session.clone(), route: route.clone(), as_default: false };
    link.call(&select).map(|_| route).map_err(|error| error.to_string())
}

/// The call that stores an image. Its type goes by content, since a screenshot's name often lies.
pub fn save_image(session: SessionId, path: &Path) -> io::Result<SaveImage> {
    let metadata = path.metadata()?;
    if !metadata.is_file() || metadata.len() > MAX_IMAGE_BYTES {
        return Err(io::Error::other(format!(
            "it is not a file of at most {} MiB",
            MAX_IMAGE_BYTES >> 20
        )));
    }
    let mut head = Vec::new();
    File::open(path)?.take(12).read_to_end(&mut head)?;
    let media_type = match head.as_slice() {
        [0x89, b'P', b'N', b'G', ..] => "image/png",
        [0xff, 0xd8, ..] => "image/jpeg",
        [b'G', b'I', b'F', ..] => "image/gif",
        [b'R', b'I', b'F', b'F', .., b'W', b'E', b'B', b'P'] => "image/webp",
        _ => return Err(io::Error::other("it is not a PNG, JPEG, GIF or WebP image")),
    };
    Ok(SaveImage {
        session,
        path: path.to_string_lossy().into_owned(),
        media_type: media_type.to_owned(),
    })
}
