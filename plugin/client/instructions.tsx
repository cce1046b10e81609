// The matrix of instruction files: in the panel as it is now, and in the chat as a call stored it.

import { type ReactNode, useEffect, useState } from "react";
import type {
  Agent,
  Cell,
  Evidence,
  Portable,
  PortableAgent,
  PortableNote,
} from "../generated/page.ts";
import { request } from "./connection.ts";
import { Empty, Icon, Notice, Tag, type Tone } from "./parts.tsx";
import type { ToolViewProps } from "./seams.ts";
import { useWords } from "./words.ts";

const TITLES: Record<Agent, string> = {
  dsh: "DSH",
  codex: "Codex",
  claude: "Claude Code",
  copilot: "Copilot CLI",
  opencode: "OpenCode",
  gemini: "Gemini CLI",
};
const EVIDENCE_TONES: Record<Evidence, Tone> = {
  observed: "good",
  predicted: "info",
  unavailable: "warn",
};

interface TabProps {
  session: string;
  /** A turn can change what the session holds, so the report is read again around each. */
  isWorking: boolean;
  isOnline: boolean;
  /** Gets the time of the report on show, if there is one. */
  onRead(time: Date | undefined): void;
}

export function InstructionsTab({ session, isWorking, isOnline, onRead }: TabProps): ReactNode {
  const t = useWords();
  const [{ report, failure }, setAnswer] = useState<{ report?: Portable; failure?: string }>({});
  const [refreshes, setRefreshes] = useState(0);
  // biome-ignore lint/correctness/useExhaustiveDependencies: the last two are reasons to ask again
  useEffect(() => {
    if (!isOnline) return;
    const asking = new AbortController();
    request<Portable>(session, "instructions", { signal: asking.signal }).then(
      (report) => setAnswer({ report }),
      (error: Error) => asking.signal.aborted || setAnswer({ failure: error.message }),
    );
    return () => asking.abort();
  }, [session, isOnline, isWorking, refreshes]);
  useEffect(() => onRead(report && new Date()), [report, onRead]);

  return (
    <>
      <div className="dl-scroll">
        {failure && <Notice tone="bad">{t("told.failed", { reason: failure })}</Notice>}
        {report ? (
          <Report report={report} />
        ) : (
          isOnline && !failure && <Empty title={t("loading")} />
        )}
      </div>
      <footer className="dl-footer">
        <span className="dl-faint dl-legend">{t("told.legend")}</span>
        <span className="dl-spacer" />
        <button
          type="button"
          className="dl-quiet"
          disabled={!isOnline}
          onClick={() => setRefreshes(refreshes + 1)}
        >
          <Icon name="refresh" />
          {t("told.refresh")}
        </button>
      </footer>
    </>
  );
}

export function InstructionsToolView({ block }: ToolViewProps): ReactNode {
  const t = useWords();
  const isSettled = block.kind === "tool-result";
  const report =
    (block.meta as Portable | undefined)?.schema === 1 ? (block.meta as Portable) : undefined;
  const text = block.content?.map((part) => part.text).join("\n");
  return (
    <section className="dl dl-tool" aria-label={t("told.title")}>
      <h3>
        <Icon name="file" />
        {t(isSettled ? "told.title" : "told.comparing")}
      </h3>
      {report && <Report report={report} />}
      {isSettled &&
        !report &&
        (block.isError ? (
          <Notice tone="bad">{text}</Notice>
        ) : (
          <pre className="dl-context">{text}</pre>
        ))}
    </section>
  );
}

function Report({ report: { cwd, matrix, agents, findings } }: { report: Portable }): ReactNode {
  const t = useWords();
  const notes = agents.flatMap(({ agent, diagnostics }) =>
    diagnostics.map((note) => ({ agent, note })),
  );
  return (
    <div className="dl-report">
      <div className="dl-matrix">
        <table>
          <thead>
            <tr>
              <th scope="col">{cwd === "." ? t("told.file") : t("told.fileFrom", { cwd })}</th>
              {agents.map(({ agent, evidence, identity }) => (
                <th key={agent} scope="col">
                  <div>{TITLES[agent] ?? agent}</div>
                  <Tag tone={EVIDENCE_TONES[evidence]} title={identity}>
                    {t(`evidence.${evidence}`)}
                  </Tag>
                </th>
              ))}
            </tr>
          </thead>
          <tbody>
            {matrix.rows.map(({ name, cells }) => (
              <tr key={name}>
                <th scope="row">
                  <code>{name}</code>
                </th>
                {cells.map((cell, column) => (
                  <td key={matrix.columns[column]?.agent}>
                    <CellView cell={cell} />
                  </td>
                ))}
              </tr>
            ))}
            {matrix.rows.length === 0 && (
              <tr>
                <td colSpan={agents.length + 1}>{t("told.noFiles")}</td>
              </tr>
            )}
          </tbody>
          <tfoot>
            <tr>
              <th scope="row">{t("told.bytes")}</th>
              {agents.map((column) => (
                <td key={column.agent}>
                  <Bytes column={column} />
                </td>
              ))}
            </tr>
          </tfoot>
        </table>
      </div>
      {findings.map((note) => (
        <Finding key={JSON.stringify(note)} note={note} />
      ))}
      {notes.map(({ agent, note }) => (
        <p key={agent + JSON.stringify(note)} className="dl-remark" title={note.code}>
          <strong>{TITLES[agent] ?? agent}</strong> {note.message}
        </p>
      ))}
    </div>
  );
}

function CellView({ cell }: { cell: Cell }): ReactNode {
  const t = useWords();
  if (cell.state === "loaded")
    return (
      <Tag tone="good" title={t("cell.loaded")}>
        {cell.order}
      </Tag>
    );
  if ("order" in cell) return <Tag tone="warn">{`${cell.order} ${t(`cell.${cell.state}`)}`}</Tag>;
  if (cell.state === "listed") return <Tag tone="good">{t("cell.listed")}</Tag>;
  if (cell.state === "deferred") return <Tag tone="info">{t("cell.deferred")}</Tag>;
  return (
    <span className="dl-faint">{t(cell.state === "absent" ? "cell.absent" : "cell.unknown")}</span>
  );
}

function Bytes({ column: { bytes, budget } }: { column: PortableAgent }): ReactNode {
  const t = useWords();
  if (!budget) return bytes?.toLocaleString();
  return (
    <>
      {budget.used.toLocaleString()}
      <div>{t("told.budget", { limit: budget.limit.toLocaleString() })}</div>
    </>
  );
}

function Finding({
  note: { code, level, path, line, message, fix },
}: {
  note: PortableNote;
}): ReactNode {
  const t = useWords();
  return (
    <div className="dl-finding">
      <div className="dl-line">
        <Tag tone={level === "error" ? "bad" : "warn"}>{code}</Tag>
        {path && <code>{line ? `${path}:${line}` : path}</code>}
      </div>
      <p>{message}</p>
      {fix && (
        <p className="dl-remark">
          <strong>{t("told.fix")}</strong> {fix}
        </p>
      )}
    </div>
  );
}
