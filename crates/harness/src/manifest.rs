//! Edits the list of bundles in a profile's `package.json`, and no other byte of it.

use std::ops::Range;

use serde::Deserialize;
use serde_json::value::RawValue;

#[derive(Deserialize)]
struct Manifest<'a> {
    #[serde(borrow)]
    dsh: Dsh<'a>,
}

#[derive(Deserialize)]
struct Dsh<'a> {
    #[serde(borrow)]
    profile: Profile<'a>,
}

#[derive(Deserialize)]
struct Profile<'a> {
    #[serde(borrow)]
    bundles: &'a RawValue,
}

pub(crate) struct Bundles<'a> {
    text: &'a str,
    /// Just after the list's opening bracket.
    start: usize,
    items: Vec<Range<usize>>,
}

impl<'a> Bundles<'a> {
    pub(crate) fn parse(text: &'a str) -> serde_json::Result<Self> {
        let manifest: Manifest = serde_json::from_str(text.trim_start_matches('\u{feff}'))?;
        let span = |part: &RawValue| {
            let start = part.get().as_ptr().addr() - text.as_ptr().addr();
            start..start + part.get().len()
        };
        let list = manifest.dsh.profile.bundles;
        let items: Vec<&RawValue> = serde_json::from_str(list.get())?;
        Ok(Self { text, start: span(list).start + 1, items: items.into_iter().map(span).collect() })
    }

    pub(crate) fn contains(&self, name: &str) -> bool {
        self.position(name).is_some()
    }

    /// The text with `name` as the last bundle, laid out like the one before it.
    pub(crate) fn with(&self, name: &str) -> String {
        let (at, lead) = match self.items.last() {
            _ if self.contains(name) => return self.text.to_owned(),
            None => (self.start, String::new()),
            Some(last) => {
                let before = &self.text[..last.start];
                (last.end, format!(",{}", &before[before.trim_end().len()..]))
            }
        };
        format!("{}{lead}\"{name}\"{}", &self.text[..at], &self.text[at..])
    }

    /// Undoes [`Self::with`].
    pub(crate) fn without(&self, name: &str) -> String {
        let cut = match (self.position(name), &self.items[..]) {
            (None, _) => 0..0,
            (Some(0), [first, second, ..]) => first.start..second.start,
            (Some(0), items) => items[0].clone(),
            (Some(index), items) => items[index - 1].end..items[index].end,
        };
        [&self.text[..cut.start], &self.text[cut.end..]].concat()
    }

    fn position(&self, name: &str) -> Option<usize> {
        let bundle = |item: &Range<usize>| serde_json::from_str::<String>(&self.text[item.clone()]);
        self.items.iter().position(|item| bundle(item).is_ok_and(|bundle| bundle == name))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn manifest(list: &str) -> String {
        format!("\u{feff}{{\"z\": 1.0,\r\n\t\"dsh\": {{\"profile\": {{\"bundles\": {list}}}}}}}")
    }

    #[test]
    fn adding_keeps_the_layout_and_removing_restores_every_byte() {
        for (before, after) in [
            ("[]", "[\"new\"]"),
            ("[\"a\", \"b\"]", "[\"a\", \"b\", \"new\"]"),
            ("[\r\n\t\"a\"\r\n]", "[\r\n\t\"a\",\r\n\t\"new\"\r\n]"),
        ] {
            let before = manifest(before);
            let after = manifest(after);
            assert_eq!(Bundles::parse(&before).unwrap().with("new"), after);
            assert_eq!(Bundles::parse(&after).unwrap().with("new"), after);
            assert_eq!(Bundles::parse(&after).unwrap().without("new"), before);
        }
    }

    #[test]
    fn a_bundle_that_was_moved_is_still_removed() {
        for list in ["[\"new\", \"a\", \"b\"]", "[\"a\", \"new\", \"b\"]"] {
            let without = Bundles::parse(&manifest(list)).unwrap().without("new");
            assert_eq!(without, manifest("[\"a\", \"b\"]"));
        }
    }
}
