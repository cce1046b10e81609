//! What an agent asks of the user.

use crate::{CallId, SessionId};

wire! {
    pub struct Approval {
        pub session: SessionId,
        pub tool: String,
        /// The call's own event has the arguments.
        pub call: Option<CallId>,
        pub reason: Option<String>,
    }

    #[derive(Copy, PartialEq)]
    pub enum Verdict {
        Allow,
        Reject,
    }

    /// Answered with one [`Answer`] each, or with nothing when the user dismisses them.
    pub struct Questions {
        pub session: SessionId,
        pub questions: Vec<Question>,
    }

    pub struct Question {
        pub id: String,
        pub question: String,
        pub header: Option<String>,
        /// Markdown, such as the plan under review.
        pub detail: Option<String>,
        pub options: Vec<Choice>,
        pub multi_select: bool,
    }

    pub struct Choice {
        pub label: String,
        pub description: Option<String>,
    }

    pub struct Answer {
        pub id: String,
        pub selected: Vec<String>,
        pub custom: Option<String>,
    }
}
