//! Every matcher in order of priority, and one search for all their triggers.

use std::collections::BTreeMap;
use std::sync::{Arc, LazyLock};

use super::data::{self, DataMatcher};
use super::entry_set::EntrySet;
use super::signs::Sign;
use super::{Block, MATCHERS, Matcher, log};
use crate::text::{Lookbehind, Words, line_start};

/// A bundler prints these for each change, and they matter only while it has a fault to answer.
const UPDATES: [&str; 2] = ["hmr update", "page reload"];

enum Entry {
    Code(&'static Matcher),
    Data(Arc<DataMatcher>),
}

pub(crate) struct Registry {
    entries: Vec<Entry>,
    words: Words,
    /// By word.
    triggers: Vec<Trigger>,
    /// The entries that have no trigger, and so must see every line.
    always: Option<EntrySet>,
}

struct Trigger {
    wakes: EntrySet,
    is_update: bool,
    may_be_total: bool,
}

/// The matchers that a line's words have woken.
#[derive(Default)]
pub(crate) struct Candidates {
    woken: EntrySet,
    pub(crate) has_trigger: bool,
}

impl Entry {
    fn priority(&self) -> i32 {
        match self {
            Self::Code(matcher) => matcher.priority,
            Self::Data(matcher) => matcher.priority,
        }
    }

    fn triggers(&self, is_sign: bool) -> Vec<&str> {
        match self {
            Self::Code(it) if is_sign => {
                it.signs.iter().flat_map(|rule| rule.triggers).copied().collect()
            }
            Self::Code(matcher) => matcher.triggers.to_vec(),
            Self::Data(matcher) if is_sign && !matcher.has_success_line() => Vec::new(),
            Self::Data(matcher) => matcher.triggers.iter().map(String::as_str).collect(),
        }
    }
}

impl Registry {
    pub(crate) fn built_in() -> &'static Arc<Self> {
        static BUILT_IN: LazyLock<Arc<Registry>> = LazyLock::new(|| Arc::new(Registry::with(&[])));
        &BUILT_IN
    }

    pub(crate) fn with(own: &[Arc<DataMatcher>]) -> Self {
        let data = own.iter().chain(data::built_in()).cloned().map(Entry::Data);
        let mut entries: Vec<Entry> = data.chain(MATCHERS.iter().map(Entry::Code)).collect();
        entries.sort_by_key(|entry| std::cmp::Reverse(entry.priority()));

        let mut wakes: BTreeMap<String, EntrySet> = BTreeMap::new();
        wakes.extend(log::LEVELS.map(|level| (level.to_owned(), EntrySet::default())));
        let mut always: Option<EntrySet> = None;
        for (index, entry) in entries.iter().enumerate() {
            for is_sign in [false, true] {
                if matches!(entry, Entry::Data(matcher) if matcher.triggers.is_empty()) {
                    always.get_or_insert_default().insert(index, is_sign);
                }
                for word in entry.triggers(is_sign) {
                    wakes.entry(word.to_owned()).or_default().insert(index, is_sign);
                    // The search also sees lines before their no-break spaces are replaced.
                    wakes.entry(word.replace(' ', "\u{a0}")).or_default();
                }
            }
        }
        let words = Words::new(wakes.keys());
        let trigger = |(word, wakes): (String, _)| Trigger {
            wakes,
            is_update: UPDATES.contains(&word.as_str()),
            may_be_total: word == "rror",
        };
        Self { words, triggers: wakes.into_iter().map(trigger).collect(), entries, always }
    }

    /// The same matchers, each of which is offered every line.
    pub(crate) fn without_skipping() -> Self {
        let registry = Self::with(&[]);
        let mut all = EntrySet::default();
        for entry in 0..registry.entries.len() {
            all.insert(entry, false);
            all.insert(entry, true);
        }
        Self { always: Some(all), ..registry }
    }

    /// Where in `text` the first word is that makes a line worth reading. A bundler's update does
    /// only if `is_awaited` accepts its line up to that word.
    pub(crate) fn find_trigger(
        &self,
        text: &str,
        is_awaited: impl Fn(&str) -> bool,
    ) -> Option<usize> {
        if self.always.is_some() {
            return (!text.is_empty()).then_some(0);
        }
        self.words.find(text, &mut |start, word| {
            if self.triggers[word].is_update {
                return is_awaited(&text[line_start(text, start)..start]);
            }
            !self.is_in_total(text, start, word)
        })
    }

    /// Totals such as "0 errors" are common in healthy output and open nothing.
    fn is_in_total(&self, text: &str, start: usize, word: usize) -> bool {
        self.triggers[word].may_be_total
            && start.checked_sub(1).is_some_and(|at| text.as_bytes()[at..].starts_with(b"errors"))
    }

    /// Says whether the line, which is the first `length` bytes of `text`, is worth reading.
    pub(crate) fn wake(&self, text: &str, length: usize, candidates: &mut Candidates) -> bool {
        let Candidates { woken, has_trigger } = candidates;
        // Without a trigger, the last line left only those that are always woken.
        if std::mem::take(has_trigger) {
            woken.clear();
        }
        self.always.iter().for_each(|always| woken.add(always));
        self.words.find_in_start(text, length, &mut |start, word| {
            if !self.is_in_total(text, start, word) {
                *has_trigger = true;
                woken.add(&self.triggers[word].wakes);
            }
            false
        });
        *has_trigger || self.always.is_some()
    }

    pub(crate) fn sign(&self, line: &str, candidates: &Candidates) -> Option<Sign> {
        let line = line.trim_ascii_start();
        if line.starts_with('{') || line.starts_with("at ") {
            return None;
        }
        let try_entry = |entry: usize| match &self.entries[entry] {
            Entry::Code(it) => {
                it.signs.iter().find(|rule| (rule.is_match)(line)).map(|rule| rule.sign)
            }
            Entry::Data(matcher) => matcher.sign(line),
        };
        candidates.woken.find_map(|bits| bits.signs, try_entry)
    }

    /// The block that the line opens, with its matcher's name.
    pub(crate) fn open(
        &self,
        line: &str,
        behind: &Lookbehind,
        candidates: &Candidates,
    ) -> Option<(&'static str, Box<dyn Block>)> {
        let try_entry = |entry: usize| match &self.entries[entry] {
            Entry::Code(matcher) => Some((matcher.name, (matcher.open)(line, behind)?)),
            Entry::Data(matcher) => Some((matcher.tool.name, data::open(matcher, line, behind)?)),
        };
        candidates.woken.find_map(|bits| bits.blocks, try_entry)
    }
}
