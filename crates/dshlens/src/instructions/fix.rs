//! Makes or previews a sweep's repairs.

use std::fs;
use std::io::Write;

use anyhow::{Context, Result};
use dshlens_instructions::{Repair, Sweep};
use dshlens_term::text::visible;
use similar::TextDiff;

pub(super) fn apply(sweep: &Sweep) -> Result<()> {
    for (code, repair) in &sweep.repairs {
        let name = sweep.name(&repair.new_path);
        write(repair).with_context(|| format!("cannot write {}", visible(&name)))?;
        anstream::eprintln!("Fixed {code} in {}", visible(&name));
    }
    Ok(())
}

fn write(repair: &Repair) -> Result<()> {
    let folder = repair.new_path.parent().context("it is in no folder")?;
    fs::create_dir_all(folder)?;
    match &repair.old_path {
        None => fs::File::create_new(&repair.new_path)?.write_all(repair.new_text.as_bytes())?,
        Some(old) if *old != repair.new_path => fs::rename(old, &repair.new_path)?,
        Some(old) => {
            // Through a new file, so that a full disk leaves the old text.
            let mut file = tempfile::NamedTempFile::new_in(folder)?;
            file.write_all(repair.new_text.as_bytes())?;
            file.as_file().set_permissions(fs::metadata(old)?.permissions())?;
            file.persist(old)?;
        }
    }
    Ok(())
}

/// In the form that `git apply` takes.
pub(super) fn patch(sweep: &Sweep) -> String {
    let name = |path| visible(&sweep.name(path)).to_string();
    let mut patch = String::new();
    for (_, repair) in &sweep.repairs {
        let new = name(&repair.new_path);
        let old = repair.old_path.as_deref().map(name);
        patch += &format!("diff --git a/{} b/{new}\n", old.as_ref().unwrap_or(&new));
        let before = match old {
            Some(old) if old != new => {
                patch += &format!("rename from {old}\nrename to {new}\n");
                continue;
            }
            Some(old) => format!("a/{old}"),
            None => {
                patch += "new file mode 100644\n";
                "/dev/null".to_owned()
            }
        };
        let diff = TextDiff::from_lines(&repair.old_text, &repair.new_text);
        let hunks = diff.unified_diff().header(&before, &format!("b/{new}")).to_string();
        patch.extend(hunks.chars().filter(|c| !c.is_control() || c.is_ascii_whitespace()));
    }
    patch
}
