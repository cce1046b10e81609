//! The methods that dshlens and its plugin call on each other.
//!
//! The plugin's TypeScript declarations are generated from these tables. The protocol is
//! internal: both ends ship in one binary and only check that their [`VERSION`]s agree.

/// Declares types that cross the wire.
macro_rules! wire {
    ($($item:item)*) => {$(
        #[derive(Debug, Clone, serde::Serialize, serde::Deserialize)]
        #[cfg_attr(test, derive(ts_rs::TS))]
        #[serde(rename_all = "camelCase")]
        $item
    )*};
}

/// Declares types that the plugin sends and that hold DSH's own data, passed through.
macro_rules! inbound {
    ($($item:item)*) => {$(
        #[derive(Debug, Clone, serde::Deserialize)]
        #[cfg_attr(test, derive(ts_rs::TS))]
        #[serde(rename_all = "camelCase")]
        $item
    )*};
}

mod asks;
mod boards;
mod changes;
mod extensions;
mod extras;
mod greeting;
mod history;
mod instructions;
mod jobs;
mod models;
mod sessions;
mod tools;
#[cfg(test)]
mod typescript;
mod web;
mod work;

use std::collections::BTreeMap;
use std::time::Duration;

pub use asks::*;
pub use boards::*;
pub use changes::*;
pub use extensions::*;
pub use extras::*;
pub use greeting::*;
pub use history::*;
pub use instructions::*;
pub use jobs::*;
pub use models::*;
use serde::Serialize;
use serde::de::DeserializeOwned;
pub use sessions::*;
pub use tools::*;
pub use web::*;
pub use work::*;

pub const VERSION: u32 = 1;

/// The parameters of a method that the plugin serves.
pub trait Call: Serialize {
    const METHOD: &'static str;
    /// Generous, since DSH answers nothing for many seconds while it loads a long session.
    const DEADLINE: Duration;
    type Reply: DeserializeOwned;
}

macro_rules! calls {
    ($($method:literal: $params:ty => $reply:ty, $seconds:literal s;)*) => {
        $(impl Call for $params {
            const METHOD: &'static str = $method;
            const DEADLINE: Duration = Duration::from_secs($seconds);
            type Reply = $reply;
        })*

        #[cfg(test)]
        fn declare_calls(out: &mut typescript::Declarations) {
            $(out.method::<$params, $reply>("Calls", $method);)*
        }
    };
}

/// Declares an enum of the messages that the plugin sends, decoded by method name.
macro_rules! messages {
    ($(#[$doc:meta])* $name:ident, $declare:ident; $($method:literal: $variant:ident($params:ty) => $reply:ty;)*) => {
        $(#[$doc])*
        #[derive(Debug)]
        pub enum $name { $($variant(Box<$params>)),* }

        impl $name {
            pub(crate) fn decode(method: &str, params: &str) -> Option<serde_json::Result<Self>> {
                match method {
                    $($method => Some(serde_json::from_str(params).map(Self::$variant)),)*
                    _ => None,
                }
            }
        }

        #[cfg(test)]
        fn $declare(out: &mut typescript::Declarations) {
            $(out.method::<$params, $reply>(concat!(stringify!($name), "s"), $method);)*
        }
    };
}

calls! {
    "hello": Hello => Greeting, 45 s;
    "sandbox/check": CheckSandbox => bool, 60 s;
    "sidecar/hello": SidecarHello => Greeting, 60 s;
    "sidecar/ready": SidecarReady => (), 60 s;
    "board/find": FindBoard => Option<RootSession>, 30 s;
    "environment/variable": ReadVariable => Option<String>, 60 s;
    "fs/resolve": ResolvePath => Option<String>, 30 s;
    "fs/stat": StatPath => Option<PathInfo>, 30 s;
    "fs/list": ListDirectory => Vec<DirectoryEntry>, 30 s;
    "fs/read": ReadBytes => String, 30 s;
    "session/provenance": ReadProvenance => SessionProvenance, 60 s;
    "sessions/list": ListSessions => Vec<SessionSummary>, 120 s;
    "sessions/titles": ReadTitles => Vec<Option<String>>, 300 s;
    "sessions/search": SearchSessions => Vec<SearchHit>, 300 s;
    "session/rename": RenameSession => String, 300 s;
    "session/turns": ListTurns => Vec<TurnSummary>, 60 s;
    "session/events": ReadEvents => Vec<Presented>, 60 s;
    "session/open": OpenSession => (), 600 s;
    "session/close": CloseSession => (), 60 s;
    "session/prompt": Prompt => (), 120 s;
    "session/unqueue": Unqueue => Option<Message>, 60 s;
    "session/cancel": CancelTurn => (), 60 s;
    "command/run": RunCommand => bool, 1800 s;
    "boards/attach": AttachBoards => (), 60 s;
    "cards/load": LoadCards => BTreeMap<String, String>, 30 s;
    "card/diagnose": Diagnose => ModelAnswer, 90 s;
    "setting/change": ChangeSetting => (), 60 s;
    "child/read": ReadChild => ChildLog, 120 s;
    "child/stop": StopChild => (), 60 s;
    "child/prompt": PromptChild => (), 120 s;
    "job/stop": StopJob => (), 60 s;
    "models/list": ListModels => Vec<Provider>, 60 s;
    "model/select": SelectModel => Option<String>, 60 s;
    "routes/list": ListRoutes => Vec<RouteSetup>, 60 s;
    "route/discover": DiscoverModels => Vec<String>, 60 s;
    "route/add": AddRoute => (), 60 s;
    "route/remove": RemoveRoute => (), 60 s;
    "routes/import": ImportRoutes => Vec<String>, 60 s;
    "image/save": SaveImage => Image, 120 s;
    "shell/run": RunShell => ShellExit, 86400 s;
    "shell/tell": TellOfShell => (), 60 s;
    "skills/list": ListSkills => Vec<CommandInfo>, 60 s;
    "context/measure": MeasureContext => Vec<ContextShare>, 120 s;
    "changes/read": ReadChanges => Vec<FileChange>, 300 s;
    "file/read": ReadText => Option<String>, 60 s;
    "file/replace": ReplaceFile => (), 60 s;
    "agent/tell": TellAgent => (), 60 s;
    "agent/move": MoveAgent => (), 60 s;
    "worktree/create": CreateWorktree => String, 600 s;
    "mcp/list": ListMcpServers => Vec<McpServer>, 60 s;
    "mcp/start": StartMcpServer => (), 120 s;
    "mcp/stop": StopMcpServer => (), 60 s;
    "plugins/list": ListPlugins => Vec<Plugin>, 60 s;
    "plugin/change": ChangePlugin => (), 900 s;
    "route/sign-in": SignIn => bool, 1800 s;
    "key/check": CheckKey => Option<Key>, 60 s;
    "key/store": StoreKey => (), 60 s;
}

messages! {
    /// News from the plugin.
    Notification, declare_notifications;
    "run/output": RunOutput(RunOutput) => ();
    "session/opened": Opened(Opened) => ();
    "session/event": Event(SessionEvent) => ();
    "session/delta": Delta(Delta) => ();
    "session/status": Status(Status) => ();
    "session/projection": Projection(Projection) => ();
    "changes/recorded": Changes(TurnChanges) => ();
    "sign-in/notice": SignInNotice(SignInNotice) => ();
    "shell/environment": Environment(Environment) => ();
    "settings/changed": Configuration(Configuration) => ();
    "shell/started": ShellStarted(ShellStarted) => ();
    "shell/ended": ShellEnded(ShellEnded) => ();
    "shell/returned": ShellReturned(ShellReturned) => ();
    "shell/output": ShellOutput(ShellOutput) => ();
    "job/output": JobOutput(JobOutput) => ();
    "job/changed": JobChanged(JobChanged) => ();
    "child/started": ChildStarted(ChildStarted) => ();
    "child/ended": ChildEnded(ChildEnded) => ();
    "workflow/event": WorkflowEvent(WorkflowEvent) => ();
    "workflow/log": WorkflowLog(WorkflowLog) => ();
}

messages! {
    /// A call from the plugin, which waits for a response.
    Request, declare_requests;
    "ask/approval": Approval(Approval) => Verdict;
    "ask/questions": Questions(Questions) => Option<Vec<Answer>>;
    "sign-in/prompt": SignInPrompt(SignInPrompt) => Option<String>;
    "tool/call": Tool(ToolCall) => ToolAnswer;
    "run/started": RunStarted(RunStarted) => ();
    "run/ended": RunEnded(RunEnded) => ToolAnswer;
    "settings/complaints": CheckSettings(Configuration) => BTreeMap<String, String>;
    "web/request": Web(WebRequest) => WebResponse;
    "web/next": NextUpdate(NextUpdate) => Update;
}
