//! How much a line of unknown output sounds like the reason for a failure.

use super::place;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Grade {
    /// It has no words, or only says that something else failed.
    Noise,
    Ordinary,
    /// A total or a verdict, which gives no reason.
    Summary,
    /// A warning, or a line that only mentions an error.
    Doubt,
    /// A remark on a place in a file, as a linter's.
    Placed,
    /// It says that something could not be done.
    Complaint,
    /// It calls itself an error.
    Error,
    FailedTest,
    PlacedError,
    /// The CI system marked it, or itself ended the job.
    Marked,
}

impl Grade {
    /// `distance` is how many lines with words follow.
    pub(super) fn score_at(self, distance: i32) -> i32 {
        let strength = match self {
            Self::Noise | Self::Ordinary => 0,
            Self::Summary => 10,
            Self::Doubt => 60,
            Self::Placed | Self::Complaint => 110,
            Self::Error => 150,
            Self::FailedTest => 190,
            Self::PlacedError => 200,
            Self::Marked => 260,
        };
        // A weak line far from the end is more likely a healthy part of the run.
        strength - distance.min(if self >= Self::FailedTest { 70 } else { 150 })
    }
}

pub(super) fn of(line: &str, marked: &[String]) -> Grade {
    let line = line.strip_prefix("[info]").unwrap_or(line).trim_start();
    let place = || place::leading(line);
    if is_wrapper(line) || is_advice(line) {
        Grade::Noise
    } else if is_stop_by_ci(line) {
        Grade::Marked
    } else if is_healthy(line) {
        Grade::Ordinary
    } else if is_total(line) || is_verdict(line) {
        Grade::Summary
    } else if marked.iter().any(|it| it == line) {
        Grade::Marked
    } else if is_warning(line) {
        if place().is_some() || is_complaint(line) { Grade::Doubt } else { Grade::Ordinary }
    } else if let Some(said) = place() {
        if regex!(r"(?i-u)\b(?:error|fatal|failed)\b").is_match(said) {
            Grade::PlacedError
        } else {
            Grade::Placed
        }
    } else if is_failed_test(line) {
        Grade::FailedTest
    } else if is_error(line) {
        Grade::Error
    } else if is_complaint(line) {
        Grade::Complaint
    } else if place::in_prose(line) {
        Grade::Placed
    } else if is_reason(line) {
        Grade::Doubt
    } else {
        Grade::Ordinary
    }
}

/// Lines that only say that something else failed, a trace's frames, and lines with no words.
fn is_wrapper(line: &str) -> bool {
    let wrapper = regex!(
        r"(?x-u)
        ^(?: npm\ (?:error|ERR!|warn|WARN|notice) | >\  | ELIFECYCLE | ERR_PNPM_RECURSIVE | exit\ status
           | g?make(?:\[[0-9]+\])?:\ (?:\*\*\*\ \[|Leaving|Entering|Target) | ninja:\ build\ stopped
           | error\ Command\ failed | info\ Visit | Process\ completed\ with | Node\.js\ v[0-9.]+$
           | ERROR\ +(?:run\ failed|command) | (?:Tasks|Cached|Time|Failed):\ \  | \[notice\]
           | at\ (?u:.*)[0-9)]$ | [0-9]+:\ 0x | FAIL(?:\t|$) | \(Use\ `node | \[(?:INFO|WARNING)\] | error:\ script\ (?u:.*)\ exited
           | \[ERROR\](?:$|\ (?:(?:->\ )?\[Help|To\ see\ the|Re-run\ Maven|For\ more\ info))
           | travis_(?:time|fold) | \#\#\[ | section_(?:start|end) | \[Pipeline\] | Done\.\ Your\ build | The\ command\ [\x22']
           | \++\ [a-z\[./] | \$\  | (?:from\ )?[[:graph:]]+:[0-9]+:in\ [`'][[:print:]]*'$ | \#[0-9]+\ / | rake\ aborted | undefined$ | \[error\]$ )
        | exited\ with\ code\ [0-9]+$ | recipe\ for\ target | shell_session_update"
    );
    !line.chars().any(char::is_alphabetic) || wrapper.is_match(line)
}

fn is_advice(line: &str) -> bool {
    let advice = regex!(
        r"(?xi-u) ^(?: hint: | help: | note: | tip: | usage: | documentation: | try\  | see\  | \(see\  | for\ more\  | (?:re-?)?run\ (?:with|again|[`'])
          | to\ (?:see|debug|get\ more) | check\ the\ (?:details|logs?) | learn\ more | a\ complete\ log | you\ can\  | if\ you\  )"
    );
    advice.is_match(line)
}

fn is_stop_by_ci(line: &str) -> bool {
    let stop = regex!(
        r"(?-u)^(?:No output has been received in the last|The job exceeded the maximum|The log length has exceeded)"
    );
    stop.is_match(line)
}

/// Tests that passed, and progress, whose names may hold any word.
fn is_healthy(line: &str) -> bool {
    let healthy = regex!(
        r"(?x) ^(?: [✓✔√] | ok\ [0-9] | (?:---\ )?(?:PASS|SKIP) | \[\+\] | \[\ +(?:OK|RUN)\ +\] | ===\ RUN | checking\  | (?:TEST|Test)\ [0-9]+/
          | (?:Compiling|Downloading|Downloaded|Installing|Fetching|Unpacking|Building|Using|Copying|copying|Collecting|Setting\ up)\  )
        | (?: \ (?:ok|OK|PASS(?:ED)?|SKIPPED|STARTED) | \.\.\.\ ?(?:yes|no|done) )$"
    );
    healthy.is_match(line)
}

/// Such as `3 failed, 12 passed` or `Tests: 2, Failures: 1`.
pub(crate) fn is_total(line: &str) -> bool {
    let total = regex!(
        r"(?xi-u) (?:^|[\ ,(=|]) [0-9]+\ (?:(?:tests?|specs?|files?|examples?|checks?)\ )?
            (?: failed | failing | failures? | fail$ | errors?(?:$|[,.)(]|\ (?:found|generated|in|and|\()) | problems? | offenses? | passed | passing
              | error\(s\) )
        | \b(?: failures | failed | errors | failed\ tests )\ ?[:=]\ *[0-9]+ (?:$|[,.\ ]) | ^\#\ (?:fail|pass|tests)\ +[0-9]
        | \([0-9]+\ FAILED\)"
    );
    line.len() < 200 && total.is_match(line) && place::leading(line).is_none()
}

fn is_verdict(line: &str) -> bool {
    let verdict = regex!(
        r"(?xi-u)
          ^(?u:[^a-z])*(?: (?:error|failure|fatal)[:\]]?\ +)? (?:the\ |some\ )?
            (?: build | tests?(?:\ run|\ suite)? | compilation | command | job | script | process | lint(?:ing)? | checks? | execution | installation )
            \ (?:has\ |have\ )? (?: fail(?:ed|ure) | halted | terminated | unsuccessful ) (?u:[^a-z])* (?: $ | in\ [0-9] | with\ | see\ | fix\ )
        | ^(?u:[^a-z])* (?: fail(?:ed|ures?|ing)? | errors? | failed\ (?:tests?|examples?)(?:\ summary)? | failing\ tests | aborting ) (?u:[^a-z])* $
        | exit(?:ed)?\ (?:with\ )?(?:(?:a\ )?non-?zero\ |exit\ |error\ |status\ |code:?\ )+ \(?'?-?[0-9] | exited\ with\ [0-9]
        | returned\ (?:a\ non-?zero\ code|exit\ code) | errored\ after | ^there\ (?:was|were)\ [0-9]+\ | failed\ with\ status:?\ (?:code\ )?[0-9]{1,2}\b
        | build\ failed\ because\ of | failed\.\ retrying | failed\ [0-9]\ times | ^error:\ (?:job\ failed|could\ not\ compile) | shutting\ down | exiting\ the\ build | reason:\ [a-z\ ]+\ failed\ to"
    );
    verdict.is_match(line)
}

fn is_warning(line: &str) -> bool {
    regex!(r"(?i-u)^(?u:[^a-z])*(?:[a-z.]+:? )?(?:warn(?:ing)?|deprecat[a-z]+)\b|: warning\b|^W: ")
        .is_match(line)
}

fn is_failed_test(line: &str) -> bool {
    let failed = regex!(
        r"(?x) ^(?: (?:---\ )?FAIL(?:ED)?:?\ +[^\ ] | not\ ok\  | [✗✘✕✖×❌]\ +[^\ 0-9] | \[(?:-|FAIL(?:ED)?|\ +FAILED\ +)\]\  | (?:──|--)\ (?:[0-9]+\.\ )?(?:Failure|Error) )
        | [^\ ]\ +(?: \[FAIL\] | \*\*\*\ FAILED\ \*\*\* | FAIL(?:ED)? | \ ERROR )$ | \ failed\ on\ line\ [0-9]"
    );
    failed.is_match(line)
}

fn is_error(line: &str) -> bool {
    let error = regex!(
        r"(?x-u) ^(?u:[^a-zA-Z])*(?:[[:graph:]]+:\ )? (?: (?i:fatal|error|panic)(?:\ error)?(?:\[[A-Za-z0-9]+\])?[:!\]] | ERROR\ | FATAL\ | E:\ ) \ *[[:graph:]]
        | (?:^|[\ .(]) [A-Z][A-Za-z]*(?:Error|Exception)\)?:?\ [[:graph:]]
        | :\ (?:command\ )?not\ found$ | :\ No\ such\ file\ or\ directory | Permission\ denied | :\ error\ while\  | syntax\ error
        | ^g?make(?:\[[0-9]+\])?:\ \*\*\*\  | [0-9]\ validation\ errors?\ for | ^(?u:⨯)\  | ^!\ \[(?:remote\ )?rejected\] | [Ee]rror\ [A-Z]+[0-9]+:"
    );
    error.is_match(line)
}

fn is_complaint(line: &str) -> bool {
    let complaint = regex!(
        r"(?xi-u) \b(?: fail(?:ed|s)?\b | cannot | can't | could\ ?n[o']t | unable\ to | denied | refused | not\ found | no\ such | timed\ out
          | not\ set | unbound | does\ not\ (?:exist|match) | did\ not | not\ (?:met|supported|available|installed|allowed|recognized)
          | no\ [a-z\ ]+\ found | requires\ (?:a|an|at\ least)\  | is\ required | an\ error\ occurr?ed | unexpected | undefined | unknown\  | invalid\  | illegal\  | unrecognized\  | already\ (?:exists|in\ use)
          | crashed | segmentation\ fault | core\ dumped )
        | (?u:错误|失败|无法|异常|找不到|不存在)"
    );
    complaint.is_match(line)
}

pub(crate) fn is_reason(line: &str) -> bool {
    let reason = regex!(
        r"(?xi-u)
        error\b | \ errors\b | exception\b | \b(?: fatal | fail(?:ed|ure|s)? | cannot | can't | could\ ?n[o']t
          | unable | denied | refused | not\ found | no\ such | invalid | missing | unknown | abort(?:ed|ing)?
          | timed\ out | not\ set | unbound | segmentation | killed | required | must
          | does\ not | not\ met | not\ supported | unsupported | no\ [a-z\ ]+\ found )\b
        | (?u:错误|失败|无法|异常|找不到|不存在)"
    );
    let harmless =
        regex!(r"(?i-u)\b(?:0|no) (?:errors?|fail[a-z]*)|\bwarn(?:ing)?\b|^usage:|-Werror");
    reason.is_match(line) && !harmless.is_match(line)
}
