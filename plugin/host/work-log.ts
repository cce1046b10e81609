// Picks from a session's log the few events from which dshlens rebuilds work.

import type { ChildLog } from "../generated/protocol.ts";
import { present } from "./cards.ts";
import type { Context, Log, SessionEvent } from "./seams.ts";

/** Far more than the finished work that dshlens keeps. */
const MAX_CHILD_EVENTS = 2000;
/** Capped apart, since every command is a job, with three events. */
const MAX_JOB_EVENTS = 6000;
const LATEST_CHILD_EVENTS = 500;

interface ResultMessage {
  toolCallId: string;
  content: unknown;
}

/** The events that start and end the session's children, workflows and jobs. */
export function workEvents(log: Log): SessionEvent[] {
  const ofChildren: SessionEvent[] = [];
  const ofJobs: SessionEvent[] = [];
  const jobsByCall = new Map<string, string[]>();
  for (const event of between(log, firstOwn(log) ?? log.seq, log.seq)) {
    if (event.type.startsWith("job/")) {
      ofJobs.push(event);
      const call = (event.data.toolCall as { rootCallId?: string } | undefined)?.rootCallId;
      if (event.type === "job/registered" && call !== undefined)
        jobsByCall.set(call, [...(jobsByCall.get(call) ?? []), String(event.data.jobId)]);
    } else if (event.type === "tool/result") {
      if (jobsByCall.has((event.data.message as ResultMessage).toolCallId)) ofJobs.push(event);
    } else if (tellsOfChildren(event)) {
      ofChildren.push(event);
    }
  }
  const jobEvents = ofJobs
    .slice(-MAX_JOB_EVENTS)
    .map((event) => (event.type === "tool/result" ? withoutOutput(event, jobsByCall) : event));
  return [...ofChildren.slice(-MAX_CHILD_EVENTS), ...jobEvents].sort((a, b) => a.seq - b.seq);
}

/** Of a result's text, which can be long, only the ids of the call's jobs stay. */
function withoutOutput(result: SessionEvent, jobsByCall: Map<string, string[]>): SessionEvent {
  const message = result.data.message as ResultMessage;
  const output = JSON.stringify(message.content);
  const text = jobsByCall
    .get(message.toolCallId)
    ?.filter((job) => output.includes(job))
    .join(" ");
  return { ...result, data: { message: { ...message, content: [{ type: "text", text }] } } };
}

export function childLog(ctx: Context, log: Log): ChildLog {
  const first = firstOwn(log) ?? log.seq;
  const cut = Math.max(first, log.seq - LATEST_CHILD_EVENTS);
  return {
    cwd: log.header.cwd ?? "",
    boundaryKnown: firstOwn(log) !== undefined,
    earlier: [...between(log, first, cut)].flatMap((event) => outline(ctx, log, event)),
    latest: [...between(log, cut, log.seq)].map((event) => present(ctx, log, event)),
    work: [],
  };
}

/** Where the events that a fork inherits end. */
function firstOwn(log: Log): number | undefined {
  return log.header.isSeeded ? log.inheritedEventCount : 0;
}

function* between(log: Log, from: number, to: number): Generator<SessionEvent> {
  for (let seq = from; seq < to; seq++) {
    const event = log.eventAt(seq);
    if (event) yield event;
  }
}

function tellsOfChildren({ type, data }: SessionEvent): boolean {
  if (type !== "agent/inbox/spliced") {
    return type === "subagent/catalog" || type.startsWith("tool-workflow/");
  }
  const inserted = (data.inserted ?? []) as { source?: { kind?: string } }[];
  return inserted.some(({ source }) => source?.kind === "subagent-settled");
}

function outline(ctx: Context, log: Log, event: SessionEvent): unknown[] {
  switch (event.type) {
    case "assistant/message":
      return [{ ...event, data: { message: { content: [] }, usage: event.data.usage } }];
    case "subagent/descriptor":
    case "request/header":
    case "turn/start":
    case "turn/end":
      return [present(ctx, log, event).event];
    default:
      return [];
  }
}
