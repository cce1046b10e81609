// One card: a summary that opens to its detail and actions. All of its text is foreign.

import {
  createElement,
  type MouseEvent,
  type ReactNode,
  useLayoutEffect,
  useRef,
  useState,
} from "react";
import type {
  Card,
  CardExtras,
  Cause,
  Diagnosis,
  MarkdownNode,
  Resolution,
  Status,
} from "../generated/page.ts";
import { Icon, Notice, Tag } from "./parts.tsx";
import { LANGUAGES, type Translate, useWords } from "./words.ts";

type Action = "resolve" | "reopen" | "ignore" | "unignore";
type Route = Action | "diagnose" | "clear" | "clear-resolved" | "undo-clear";
/** Resolves to whether it worked. The board shows why not. */
export type Act = (route: Route, card?: string) => Promise<boolean>;

const ACTIONS: Record<Status, Action[]> = {
  active: ["resolve", "ignore"],
  stale: ["resolve", "reopen", "ignore"],
  resolved: ["reopen", "ignore"],
  ignored: ["unignore"],
};

interface CardProps {
  card: Card;
  extras: CardExtras | undefined;
  isNew: boolean;
  /** A location inside it is shown relative to it. */
  root: string;
  diagnosis?: Diagnosis;
  canDiagnose: boolean;
  /** Absent while dshlens cannot be reached. */
  act?: Act;
  onToggle(): void;
}

export function CardView(props: CardProps): ReactNode {
  const { card, root, isNew, onToggle } = props;
  const t = useWords();
  const [isOpen, setOpen] = useState(false);
  const item = useRef<HTMLLIElement>(null);
  const wasOpenBeforeClick = useRef<boolean>();
  useLayoutEffect(() => {
    const element = item.current;
    return () => passFocusOn(element);
  }, []);

  function toggle({ detail: clicks, currentTarget }: MouseEvent<HTMLElement>): void {
    const selection = getSelection();
    const isSelecting =
      clicks > 0 && !selection?.isCollapsed && currentTarget.contains(selection?.focusNode ?? null);
    // The first click of a double click cannot know that the second will select a word.
    if (clicks > 1) {
      if (isSelecting) setOpen(wasOpenBeforeClick.current ?? isOpen);
      return;
    }
    wasOpenBeforeClick.current = isOpen;
    if (isSelecting) return;
    setOpen(!isOpen);
    onToggle();
  }

  const place = placeOf(card);
  const isInside = place?.startsWith(`${root}/`);
  return (
    <li ref={item} className="dl-card" data-status={card.status} data-new={isNew}>
      <button type="button" className="dl-summary" aria-expanded={isOpen} onClick={toggle}>
        <span className="dl-line">
          <Icon name="chevron" />
          <strong className="dl-type">
            {card.root_cause.type ?? t(`category.${card.category}`)}
          </strong>
          {card.count > 1 && (
            <Tag title={t("card.count", { count: card.count })}>×{card.count}</Tag>
          )}
          {isNew && <Tag tone="info">{t("card.new")}</Tag>}
          <span className="dl-spacer" />
          <time className="dl-faint" title={new Date(card.last_seen).toLocaleString()}>
            {age(card.last_seen, t)}
          </time>
        </span>
        <span className="dl-message">{card.root_cause.message}</span>
        {place && (
          <code className="dl-place" title={place}>
            {isInside ? place.slice(root.length + 1) : place}
          </code>
        )}
      </button>
      {isOpen && <Detail {...props} />}
    </li>
  );
}

/** A card that leaves the list hands the focus to the one that takes its place. */
function passFocusOn(item: HTMLElement | null): void {
  if (!item?.contains(document.activeElement)) return;
  const scroller = item.closest<HTMLElement>(".dl-scroll");
  const place = [...(item.parentElement?.children ?? [])].indexOf(item);
  // By then every card that leaves with this one has gone.
  queueMicrotask(() => {
    const summaries = [...(scroller?.querySelectorAll<HTMLElement>(".dl-summary") ?? [])];
    (summaries[place] ?? summaries.at(-1) ?? scroller)?.focus({ preventScroll: true });
  });
}

function Detail({ card, extras, diagnosis, canDiagnose, act }: CardProps): ReactNode {
  const t = useWords();
  const isWaiting = diagnosis?.state === "waiting";
  const explanation = (t("locale") === "zh" && extras?.chinese_explanation) || card.explanation;
  const tool = card.tool === card.language ? undefined : card.tool;
  const kind = [t(`category.${card.category}`), LANGUAGES[card.language], tool];
  const code = (text: string | null | undefined): ReactNode => text && <code>{text}</code>;
  const facts = [
    [
      "card.chain",
      card.chain.length > 0 && <Chain key="chain" causes={[...card.chain, card.root_cause]} />,
    ],
    ["card.code", code(card.root_cause.code)],
    ["card.test", code(card.test)],
    ["card.service", code(card.service)],
    ["card.command", code(card.command)],
    ["card.directory", code(card.directory)],
    ["card.source", card.source?.name],
    ["card.settle", code(card.settling_command)],
    ["card.kind", kind.filter(Boolean).join(" · ")],
    ["card.capture", t(`capture.${card.capture}`) + (card.output_lost ? t("capture.lost") : "")],
    ["card.firstSeen", card.count > 1 && new Date(card.first_seen).toLocaleString()],
    ["card.resolved", card.resolution && evidence(card.resolution, t)],
  ] as const;
  return (
    <div className="dl-detail">
      <Omitted what="card.messageOmitted" count={card.root_cause.lines_omitted} />
      {explanation && <p className="dl-explanation">{explanation}</p>}
      <div className="dl-actions">
        {ACTIONS[card.status].map((action) => (
          <button
            key={action}
            type="button"
            className="dl-button"
            disabled={!act}
            onClick={() => act?.(action, card.fingerprint)}
          >
            {t(`action.${action}`)}
          </button>
        ))}
        <span className="dl-spacer" />
        {canDiagnose && (
          <button
            type="button"
            className="dl-button dl-primary"
            title={t("action.diagnose.more")}
            disabled={!act}
            aria-disabled={isWaiting}
            onClick={() => act?.("diagnose", card.fingerprint)}
          >
            {t(isWaiting ? "action.diagnosing" : "action.diagnose")}
          </button>
        )}
      </div>
      {card.diagnosis && (
        <section className="dl-diagnosis">
          <h4>{t("card.diagnosis")}</h4>
          {extras?.diagnosis.map(markdown)}
          {extras?.is_diagnosis_cut && <p className="dl-remark">{t("card.diagnosisCut")}</p>}
        </section>
      )}
      {diagnosis?.state === "failed" && (
        <Notice tone="bad">{t("card.diagnosisFailed", { reason: diagnosis.reason })}</Notice>
      )}
      <dl className="dl-facts">
        {facts
          .filter(([, value]) => value)
          .map(([name, value]) => (
            <div key={name}>
              <dt>{t(name)}</dt>
              <dd>{value}</dd>
            </div>
          ))}
      </dl>
      <Omitted what="card.chainOmitted" count={card.chain_omitted} />
      {card.context.length > 0 && <pre className="dl-context">{card.context.join("\n")}</pre>}
      <Omitted what="card.omitted" count={card.context_omitted} />
    </div>
  );
}

/** dshlens chooses each tag from a short list, and no element gets an attribute of the model's. */
function markdown(node: MarkdownNode, key: number): ReactNode {
  if (typeof node === "string") return node;
  const { tag, start, children } = node;
  return createElement(tag, { key, start }, ...children.map(markdown));
}

/** Says what a cap dropped, if anything. */
function Omitted({ what, count }: { what: Parameters<Translate>[0]; count?: number }): ReactNode {
  const t = useWords();
  return count ? <p className="dl-faint">{t(what, { count })}</p> : null;
}

/** Outermost first. The last one's message is in the card's summary already. */
function Chain({ causes }: { causes: Cause[] }): ReactNode {
  return (
    <ol className="dl-chain">
      {causes.map(({ type, message }, depth) => (
        // biome-ignore lint/suspicious/noArrayIndexKey: two causes can be equal, and none moves
        <li key={depth}>
          {depth + 1 === causes.length && type
            ? type
            : [type, message.split("\n", 1)[0]].filter(Boolean).join(": ")}
        </li>
      ))}
    </ol>
  );
}

function placeOf({ location }: Card): string | undefined {
  return location?.file.concat(
    ...[location.line, location.column].map((part) => (part === null ? "" : `:${part}`)),
  );
}

function evidence(resolution: Resolution, t: Translate): string {
  if (resolution.by === "clean_run") return t("resolved.cleanRun", { command: resolution.command });
  if (resolution.by === "success_line") return t("resolved.successLine", { line: resolution.line });
  if (resolution.by === "not_shown") return t("resolved.notShown", { command: resolution.command });
  if (resolution.by === "checks_passed")
    return t("resolved.checksPassed", { command: resolution.command });
  return t("resolved.user");
}

export function age(time: number, t: Translate): string {
  const minutes = Math.floor((Date.now() - time) / 60_000);
  if (minutes < 1) return t("age.now");
  if (minutes < 60) return t("age.minutes", { count: minutes });
  if (minutes < 1440) return t("age.hours", { count: Math.floor(minutes / 60) });
  return t("age.days", { count: Math.floor(minutes / 1440) });
}
