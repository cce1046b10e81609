//! Hands each of the plugin's requests to the feature that answers it.

use dshlens_harness::link::RequestId;
use dshlens_harness::protocol::{Request, ToolCall};
use dshlens_lens::{boards, instructions};

use super::App;
use super::host::Host;
use crate::asks::{approval, questions};
use crate::commands::sign_in;

impl App {
    pub(super) fn receive_ask(&mut self, id: RequestId, request: Request) {
        match request {
            Request::Approval(asked) => self.run(|cx| approval::ask(cx, id, &asked)),
            Request::Questions(asked) => self.run(|cx| questions::ask(cx, id, *asked)),
            Request::SignInPrompt(asked) => self.run(|cx| sign_in::ask(cx, id, *asked)),
            Request::Tool(call) => self.answer_tool(id, &call),
            other => self.follow_run(id, other),
        }
    }

    fn answer_tool(&mut self, id: RequestId, call: &ToolCall) {
        let Some(dsh) = &self.host.dsh else { return };
        match call.tool.as_str() {
            instructions::TOOL => instructions::answer_tool(&dsh.link, id, &call.session),
            boards::TOOL => self.host.boards.answer_tool(&dsh.link, id, call),
            other => dsh.link.refuse(id, &format!("dshlens has no tool {other}")),
        }
    }

    /// `errors_run` is run by the plugin, which reports its start and its end.
    fn follow_run(&mut self, id: RequestId, request: Request) {
        let Host { dsh: Some(dsh), boards, terminal_runs, .. } = &mut self.host else { return };
        match request {
            Request::RunStarted(run) => terminal_runs.start(&dsh.link, id, boards, *run),
            Request::RunEnded(run) => terminal_runs.end(&dsh.link, id, boards, *run),
            _ => dsh.link.refuse(id, "only the Web UI's sidecar answers this"),
        }
    }
}
