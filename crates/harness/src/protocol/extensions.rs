//! What can be added to Harness: MCP servers, plugins, worktrees and accounts.

use crate::SessionId;

wire! {
    pub struct ListMcpServers {}

    pub struct McpServer {
        pub name: String,
        pub tools: Vec<String>,
        /// Why it last failed to connect.
        pub failure: Option<String>,
    }

    /// Connects for as long as DSH runs, and replies once the first try has ended.
    pub struct StartMcpServer {
        #[cfg_attr(test, ts(type = "{ serverName: string }"))]
        pub config: serde_json::Value,
    }

    pub struct StopMcpServer {
        pub name: String,
    }

    pub struct ListPlugins {}

    /// A bundle, in Harness's words.
    pub struct Plugin {
        pub name: String,
        pub enabled: bool,
        /// Whether it may be switched off.
        pub optional: bool,
        /// Harness's code for why it cannot be used.
        pub failure: Option<String>,
    }

    pub struct ChangePlugin {
        /// For `Install`, anything that pnpm takes.
        pub name: String,
        pub change: PluginChange,
    }

    #[derive(Copy)]
    pub enum PluginChange {
        Enable,
        Disable,
        Install,
        Remove,
    }

    /// Makes a branch and a checkout of it, moves the agent there and replies with the path.
    pub struct CreateWorktree {
        pub session: SessionId,
        pub name: Option<String>,
    }

    pub struct MoveAgent {
        pub session: SessionId,
        pub directory: String,
    }

    /// Runs the provider's sign-in and adds its route. Replies whether the user went through with it.
    pub struct SignIn {
        pub provider: String,
    }

    pub struct SignInNotice {
        pub message: String,
        pub url: Option<String>,
        pub code: Option<String>,
    }

    /// Answered with the text or the option's id, or with nothing to give up.
    pub struct SignInPrompt {
        pub message: String,
        pub options: Vec<SignInOption>,
    }

    pub struct SignInOption {
        pub id: String,
        pub label: String,
    }
}
