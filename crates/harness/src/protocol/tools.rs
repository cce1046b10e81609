//! The tools that dshlens offers to agents. The plugin registers them, and dshlens answers.

use serde_json::Value;

use crate::SessionId;

wire! {
    /// Refusing the request fails the call, and the model reads the reason.
    pub struct ToolCall {
        /// The session of the agent that calls, which may be a child.
        pub session: SessionId,
        /// Where that session works now.
        pub directory: String,
        pub tool: String,
        /// As the model wrote them: nothing has checked them against the tool's schema.
        #[cfg_attr(test, ts(type = "unknown"))]
        pub arguments: Value,
    }

    pub struct ToolAnswer {
        /// What the model reads.
        pub text: String,
        /// For the tool's view. The model does not get it, but DSH logs it and may upload the log.
        #[cfg_attr(test, ts(type = "unknown"))]
        pub meta: Value,
    }
}
