//! The formats that cards are printed in.

use std::io;

use dshlens_errors::Listing;

use super::report::Palette;

#[derive(clap::Args)]
pub(super) struct Format {
    /// How to print the cards
    #[arg(long, value_enum, default_value_t, conflicts_with_all = ["json", "markdown"])]
    format: Kind,
    /// Print JSON
    #[arg(long, conflicts_with = "markdown")]
    json: bool,
    /// Print Markdown
    #[arg(long)]
    markdown: bool,
}

#[derive(Clone, Copy, Default, PartialEq, clap::ValueEnum)]
enum Kind {
    #[default]
    Text,
    Json,
    Markdown,
    Brief,
    Github,
    Sarif,
    Quickfix,
}

impl Format {
    fn kind(&self) -> Kind {
        match (self.json, self.markdown) {
            (true, _) => Kind::Json,
            (_, true) => Kind::Markdown,
            _ => self.format,
        }
    }

    pub(super) fn is_text(&self) -> bool {
        self.kind() == Kind::Text
    }

    /// `totals` are a log's own, and `as_text` is the command's format for people.
    pub(super) fn render(
        &self,
        listing: &Listing,
        totals: &[String],
        as_text: impl FnOnce(Palette) -> String,
    ) -> String {
        match self.kind() {
            Kind::Text => as_text(Palette::of(&io::stdout())),
            Kind::Json => listing.to_json() + "\n",
            Kind::Markdown => listing.to_markdown(),
            Kind::Brief => listing.to_brief(totals),
            Kind::Github => listing.to_github(),
            Kind::Sarif => listing.to_sarif(),
            Kind::Quickfix => listing.to_quickfix(),
        }
    }
}
