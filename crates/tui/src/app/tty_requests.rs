//! What needs the terminal itself rather than a frame: the bell, the clipboard, other programs.

use std::io::{self, Write};
use std::process::Command;

use dshlens_term::Screen;
use dshlens_term::tty::Tty;

use super::App;

pub(super) enum TtyRequest {
    Bell,
    Clear,
    Copy(String),
    Suspend,
    EditDraft,
}

impl App {
    pub(super) fn run_tty_request(
        &mut self,
        request: TtyRequest,
        tty: &mut Tty,
        screen: &mut Screen,
    ) -> io::Result<()> {
        if matches!(request, TtyRequest::Clear | TtyRequest::Suspend | TtyRequest::EditDraft) {
            tty.write(&screen.release(&self.printer.take(), self.state.size, self.state.theme))?;
            self.asks.disturb();
        }
        match request {
            TtyRequest::Bell => tty.ring_bell()?,
            TtyRequest::Clear => tty.clear()?,
            TtyRequest::Copy(text) => tty.copy(&text)?,
            TtyRequest::Suspend => tty.suspend()?,
            TtyRequest::EditDraft => {
                match tty.lend(|| edit_elsewhere(self.composer.editor.text()))? {
                    Ok(text) => self.composer.editor.set_text(&text),
                    Err(error) => self.printer.error(&format!("The draft is unchanged: {error}")),
                }
            }
        }
        self.state.size = tty.size();
        self.now = std::time::Instant::now();
        Ok(())
    }
}

fn edit_elsewhere(draft: &str) -> io::Result<String> {
    let named = ["VISUAL", "EDITOR"]
        .into_iter()
        .find_map(|name| std::env::var(name).ok().filter(|editor| !editor.is_empty()));
    let editor = named.as_deref().unwrap_or("vi");
    let mut file = tempfile::Builder::new().prefix("dshlens-").suffix(".md").tempfile()?;
    file.write_all(draft.as_bytes())?;
    // Through the shell, as git does it, since the variable may hold arguments.
    let status = Command::new("sh")
        .args(["-c", &format!("{editor} \"$1\""), "sh"])
        .arg(file.path())
        .status()?;
    if !status.success() {
        return Err(io::Error::other(format!(
            "the editor `{editor}` failed ({status}); $EDITOR names another"
        )));
    }
    let saved = std::fs::read(file.path())?;
    let (text, _, _) = encoding_rs::UTF_8.decode(&saved);
    Ok(text.replace("\r\n", "\n").trim_end_matches('\n').to_owned())
}
