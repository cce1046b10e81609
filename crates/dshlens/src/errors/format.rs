//! The formats that cards are printed in.

use std::io;

use dshlens_errors::Listing;

use super::report::Palette;

#[derive(clap::Args)]
pub(super) struct Format {
    /// Print JSON
    #[arg(long, conflicts_with = "markdown")]
    json: bool,
    /// Print Markdown
    #[arg(long)]
    markdown: bool,
}

impl Format {
    /// `as_text` is the command's own format for people.
    pub(super) fn render(
        &self,
        listing: &Listing,
        as_text: impl FnOnce(Palette) -> String,
    ) -> String {
        match (self.json, self.markdown) {
            (true, _) => listing.to_json() + "\n",
            (_, true) => listing.to_markdown(),
            _ => as_text(Palette::of(&io::stdout())),
        }
    }
}
