// The foot of the Errors tab: exports, and clearing with its question and its undo.

import { type ReactNode, useEffect, useRef, useState } from "react";
import type { BoardMessage, Card, Status } from "../generated/page.ts";
import type { Act } from "./card.tsx";
import { Icon } from "./parts.tsx";
import { useWords } from "./words.ts";

/** Time for the browser to start reading an export. */
const DOWNLOAD_MS = 60_000;

type Clear = "clear" | "clear-resolved";

interface FooterProps {
  board: BoardMessage;
  /** What "Clear all" would delete. */
  cards: Card[];
  list: Status;
  act?: Act;
}

export function Footer({ board, cards, list, act }: FooterProps): ReactNode {
  const t = useWords();
  const [asked, setAsked] = useState<Clear>();
  const [cleared, setCleared] = useState<number>();
  const opener = useRef<HTMLElement>();
  const { snapshot, markdown } = board;
  const counts: Record<Clear, number> = {
    clear: cards.length,
    "clear-resolved": cards.filter((card) => card.status === "resolved").length,
  };

  function dismiss(): void {
    setAsked(undefined);
    setCleared(undefined);
    opener.current?.focus();
  }
  async function clear(route: Clear): Promise<void> {
    const count = counts[route];
    dismiss();
    if (await act?.(route)) setCleared(count);
  }
  function undo(): void {
    dismiss();
    void act?.("undo-clear");
  }

  const exportButton = (format: string, ending: string, text: () => string): ReactNode => (
    <button
      type="button"
      className="dl-quiet"
      aria-label={t("board.export", { format })}
      onClick={() => save(`errors-${snapshot.session}.${ending}`, text())}
    >
      <Icon name="download" />
      {format}
    </button>
  );
  // Not `disabled`, since the focus returns to it when nothing is left to clear.
  const clearButton = (route: Clear): ReactNode => (
    <button
      type="button"
      className="dl-quiet"
      aria-disabled={!act || counts[route] === 0}
      onClick={({ currentTarget }) => {
        opener.current = currentTarget;
        if (act && counts[route] > 0) setAsked(route);
      }}
    >
      {t(`board.${route}`)}
    </button>
  );
  return (
    <>
      {asked && (
        <Question
          text={t(counts[asked] === 1 ? `ask.${asked}.one` : `ask.${asked}`, {
            count: counts[asked],
          })}
          onYes={() => clear(asked)}
          onNo={dismiss}
        />
      )}
      {!asked && cleared !== undefined && (
        <div className="dl-bar" role="status">
          <span>
            {t(cleared === 1 ? "board.cleared.one" : "board.cleared", { count: cleared })}
          </span>
          <button type="button" className="dl-button" disabled={!act} onClick={undo}>
            {t("board.undo")}
          </button>
          <button
            type="button"
            className="dl-icon-button"
            aria-label={t("board.dismiss")}
            onClick={dismiss}
          >
            <Icon name="close" />
          </button>
        </div>
      )}
      <footer className="dl-footer">
        {exportButton("JSON", "json", () => `${JSON.stringify(snapshot, null, 2)}\n`)}
        {exportButton("Markdown", "md", () => markdown)}
        <span className="dl-spacer" />
        {list === "resolved" && clearButton("clear-resolved")}
        {clearButton("clear")}
      </footer>
    </>
  );
}

interface QuestionProps {
  text: string;
  onYes(): void;
  onNo(): void;
}

/** It opens above the button that asked, with the focus on "no", so no repeated press confirms. */
function Question({ text, onYes, onNo }: QuestionProps): ReactNode {
  const t = useWords();
  const no = useRef<HTMLButtonElement>(null);
  useEffect(() => no.current?.focus(), []);
  return (
    <div
      className="dl-bar"
      data-tone="bad"
      role="alertdialog"
      aria-label={text}
      onKeyDown={(event) => {
        if (event.key !== "Escape") return;
        event.stopPropagation();
        onNo();
      }}
    >
      <span>{text}</span>
      <button type="button" className="dl-button dl-toned" onClick={onYes}>
        {t("ask.yes")}
      </button>
      <button ref={no} type="button" className="dl-button" onClick={onNo}>
        {t("ask.no")}
      </button>
    </div>
  );
}

function save(name: string, text: string): void {
  const href = URL.createObjectURL(new Blob([text], { type: "application/octet-stream" }));
  Object.assign(document.createElement("a"), { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), DOWNLOAD_MS);
}
