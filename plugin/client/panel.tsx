// The panel: its header, its two tabs and its edges.

import {
  type KeyboardEvent,
  type MouseEvent,
  type ReactNode,
  useEffect,
  useRef,
  useState,
} from "react";
import type { Arrivals } from "./arrivals.ts";
import { BoardView } from "./board.tsx";
import { isRunning, type Live } from "./connection.ts";
import { NO_FILTER } from "./filters.tsx";
import { InstructionsTab } from "./instructions.tsx";
import { Dot, Empty, Icon, Notice, Tabs } from "./parts.tsx";
import type { Placement } from "./placement.ts";
import { useWords } from "./words.ts";

const TABS = ["errors", "instructions"] as const;
const POINTER_GRIPS = ["n", "e", "s", "w", "ne", "se", "nw"] as const;

interface PanelProps {
  live: Live;
  isWorking: boolean;
  arrivals: Arrivals;
  placement: Placement;
  onClose(): void;
}

export function Panel({ live, isWorking, arrivals, placement, onClose }: PanelProps): ReactNode {
  const t = useWords();
  const [tab, setTab] = useState<(typeof TABS)[number]>("errors");
  const [filter, setFilter] = useState(NO_FILTER);
  const [instructionsReadAt, setInstructionsReadAt] = useState<Date>();
  const panel = useRef<HTMLDivElement>(null);
  useEffect(() => panel.current?.querySelector<HTMLElement>("[role=tab]")?.focus(), []);
  const { session, status, socket } = live;
  const state = socket === "open" ? (status?.sidecar.state ?? "starting") : socket;
  // Only the board is pushed. Instruction files can change at any time after they were read.
  const isReading = state === "running" && tab === "instructions";
  const stateLabel = isReading
    ? instructionsReadAt && t("state.readAt", { time: instructionsReadAt.toLocaleTimeString() })
    : t(`state.${state}`);
  const newest = arrivals.unseen.at(-1)?.root_cause;

  function pressEscape(event: KeyboardEvent): void {
    if (event.key !== "Escape" || event.nativeEvent.isComposing) return;
    // DSH would stop the turn.
    event.stopPropagation();
    if (tab === "errors" && filter.text !== "") setFilter({ ...filter, text: "" });
    else onClose();
  }

  return (
    <div
      ref={panel}
      className="dl dl-panel"
      style={placement.box}
      role="dialog"
      aria-label="dshlens"
      tabIndex={-1}
      onKeyDown={pressEscape}
      onMouseDownCapture={dropRepeatedClick}
      onClickCapture={dropRepeatedClick}
    >
      <header className="dl-header">
        <button
          type="button"
          className="dl-mover"
          aria-label={t("panel.move")}
          {...placement.grip("move")}
        >
          <Icon name="grip" />
        </button>
        <Tabs
          label={t("panel.views")}
          className="dl-tabs"
          tabs={TABS}
          current={tab}
          onSelect={setTab}
        >
          {(name) => (
            <>
              {t(`panel.${name}`)}
              {name === "errors" && tab !== name && newest && <Dot tone="info" />}
            </>
          )}
        </Tabs>
        <span className="dl-state" role="status">
          {!isReading && <Dot tone={isRunning(live) ? "good" : "warn"} />}
          {stateLabel}
        </span>
        <button
          type="button"
          className="dl-icon-button"
          aria-label={t("panel.close")}
          onClick={onClose}
        >
          <Icon name="close" />
        </button>
      </header>
      {state === "lost" && <Notice tone="bad">{t("state.lost.why")}</Notice>}
      {state === "down" && (
        <Notice tone="bad">{t("state.down.why", { reason: status?.sidecar.reason ?? "" })}</Notice>
      )}
      <p className="dl-announcement" aria-live="polite">
        {newest && t("board.newCard", { title: newest.type ?? newest.message })}
      </p>
      {session === undefined ? (
        <Empty title={t("panel.noSession")} />
      ) : (
        // It stays mounted, so that its list and open cards survive a change of tab.
        <div
          key={session}
          className="dl-view"
          role="tabpanel"
          aria-label={t("panel.errors")}
          hidden={tab !== "errors"}
        >
          <BoardView
            live={live}
            session={session}
            arrivals={arrivals}
            filter={filter}
            onFilter={setFilter}
          />
        </div>
      )}
      {session !== undefined && tab === "instructions" && (
        <div className="dl-view" role="tabpanel" aria-label={t("panel.instructions")}>
          <InstructionsTab
            key={session}
            session={session}
            isWorking={isWorking}
            isOnline={isRunning(live)}
            onRead={setInstructionsReadAt}
          />
        </div>
      )}
      {POINTER_GRIPS.map((grip) => (
        <span
          key={grip}
          className="dl-grip"
          data-grip={grip}
          onPointerDown={placement.grip(grip).onPointerDown}
        />
      ))}
      <button
        type="button"
        className="dl-grip"
        data-grip="sw"
        aria-label={t("panel.resize")}
        {...placement.grip("sw")}
      />
    </div>
  );
}

/** The second click of a double click lands on whatever the first has moved under the pointer. */
function dropRepeatedClick(event: MouseEvent): void {
  const isAction = (event.target as Element).closest(".dl-button, .dl-quiet, .dl-icon-button");
  if (event.detail < 2 || !isAction) return;
  // Nor may it take the focus.
  event.preventDefault();
  event.stopPropagation();
}
