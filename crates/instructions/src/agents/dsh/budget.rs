//! DSH's budget covers the whole message, so where it cuts depends on the size of the framing:
//! tags, an introduction, a heading for each file, and a notice that names what was left out.

/// The opening and closing tags, each on its own line.
const TAGS: usize = 37;
/// The blank line between two blocks.
const GAP: usize = 2;
/// The introduction of the first message.
const INTRODUCTION: usize = 235;
/// The introduction that DSH falls back to when the usual one leaves no room.
const SHORT_INTRODUCTION: usize = 83;
/// A heading in the first message, apart from the file's label.
const HEADING: usize = 21;
/// A heading in a later message, apart from the file's label and directory.
const LATER_HEADING: usize = 225;
/// DSH escapes this in a file's text, at the cost of one byte.
const CLOSING_TAG: &str = "</system-reminder>";

#[derive(Clone, Copy)]
pub(super) enum Framing {
    Baseline,
    Addition,
}

pub(super) struct Section<'a> {
    pub(super) label: &'a str,
    pub(super) text: &'a str,
}

#[derive(Debug, PartialEq)]
pub(super) struct Fit {
    /// How many files are dropped from the front.
    pub(super) dropped: usize,
    /// What is kept of the last file, if it is too large even alone.
    pub(super) kept_of_last: Option<usize>,
    /// The size of the message.
    pub(super) bytes: usize,
}

pub(super) fn fit(files: &[Section], limit: u64, framing: Framing) -> Fit {
    let nothing = Fit { dropped: files.len(), kept_of_last: None, bytes: 0 };
    let Some((last, above)) = files.split_last() else { return nothing };
    let limit = usize::try_from(limit).unwrap_or(usize::MAX);
    let introduction = match framing {
        Framing::Baseline => INTRODUCTION,
        Framing::Addition => 0,
    };
    let sizes: Vec<_> = files.iter().map(|file| section(file.label, file.text, framing)).collect();
    for dropped in 0..files.len() {
        let bytes = message(
            &[&[notice(limit, &files[..dropped], None), introduction], &sizes[dropped..]].concat(),
        );
        if bytes <= limit {
            return Fit { dropped, kept_of_last: None, bytes };
        }
    }
    for introduction in [introduction, SHORT_INTRODUCTION] {
        let size = |kept: usize| {
            let notice = notice(limit, above, Some((last, kept)));
            message(&[notice, introduction, section(last.label, &last.text[..kept], framing)])
        };
        if size(0) > limit {
            continue;
        }
        let mut fits = 0;
        let mut too_long = last.text.len() + 1;
        while too_long - fits > 1 {
            let middle = fits.midpoint(too_long);
            if size(last.text.floor_char_boundary(middle)) <= limit {
                fits = middle;
            } else {
                too_long = middle;
            }
        }
        let kept = last.text.floor_char_boundary(fits);
        if kept == 0 && !last.text.is_empty() {
            break;
        }
        return Fit { dropped: above.len(), kept_of_last: Some(kept), bytes: size(kept) };
    }
    nothing
}

fn message(blocks: &[usize]) -> usize {
    TAGS + blocks.iter().filter(|&&size| size > 0).map(|size| size + GAP).sum::<usize>() - GAP
}

fn section(label: &str, text: &str, framing: Framing) -> usize {
    let heading = match framing {
        Framing::Baseline => HEADING,
        Framing::Addition => LATER_HEADING + label.rfind('/').unwrap_or(1),
    };
    heading + label.len() + text.len() + text.matches(CLOSING_TAG).count()
}

fn notice(limit: usize, dropped: &[Section], cut: Option<(&Section, usize)>) -> usize {
    let labels: Vec<_> = dropped.iter().map(|file| file.label).collect();
    let omitted = (!dropped.is_empty()).then(|| format!("omitted {}", labels.join(", ")));
    let truncated = cut.map(|(file, kept)| {
        format!("truncated {} from {} to {kept} bytes", file.label, file.text.len())
    });
    let parts: Vec<_> = omitted.into_iter().chain(truncated).collect();
    if parts.is_empty() {
        0
    } else {
        format!("Workspace instruction budget {limit} bytes: {}", parts.join("; ")).len()
    }
}
