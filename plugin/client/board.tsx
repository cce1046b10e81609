// The Errors tab: the lists of cards, newest first.

import { type ReactNode, useEffect, useState } from "react";
import type { Card, Snapshot, Status } from "../generated/page.ts";
import type { Arrivals } from "./arrivals.ts";
import { type Act, age, CardView } from "./card.tsx";
import { isRunning, type Live, request } from "./connection.ts";
import { cardsInScope, type Filter, Filters, matchingCards } from "./filters.tsx";
import { Footer } from "./footer.tsx";
import { Dot, Empty, moveFocus, Notice, Tabs } from "./parts.tsx";
import { type Translate, useWords } from "./words.ts";

const LISTS: readonly Status[] = ["active", "stale", "resolved", "ignored"];
const CLOCK_TICK_MS = 30_000;

interface BoardProps {
  live: Live;
  session: string;
  arrivals: Arrivals;
  filter: Filter;
  onFilter(filter: Filter): void;
}

export function BoardView({ live, session, arrivals, filter, onFilter }: BoardProps): ReactNode {
  const t = useWords();
  const [list, setList] = useState<Status>("active");
  const [failure, setFailure] = useState<string>();
  useClock();

  const { board, status, refusal } = live;
  if (board === undefined) {
    if (refusal) return <Notice tone="bad">{t("board.failed", { reason: refusal })}</Notice>;
    return isRunning(live) && <Empty title={t("loading")} />;
  }
  const { snapshot } = board;
  const post: Act = async (route, fingerprint) => {
    setFailure(undefined);
    try {
      const body = JSON.stringify({ fingerprint });
      await request(session, `${route}?scope=${filter.scope}`, { method: "POST", body });
      return true;
    } catch (error) {
      setFailure((error as Error).message);
      return false;
    }
  };
  const act = isRunning(live) ? post : undefined;
  const matching = matchingCards(board, filter, t);
  const listed = (list: Status): Card[] => matching.filter((card) => card.status === list);
  // Not by the latest occurrence: a fault that recurs would keep moving under the pointer.
  const timeOf = (card: Card): number => card.resolution?.at ?? arrivals.timeOf(card);
  const cards = listed(list).sort((one, other) => timeOf(other) - timeOf(one));

  return (
    <>
      <div className="dl-toolbar">
        <Tabs
          label={t("board.lists")}
          className="dl-segments"
          tabs={LISTS.filter(
            (name) => name !== "stale" || name === list || snapshot.counts.stale > 0,
          )}
          current={list}
          onSelect={setList}
        >
          {(list) => (
            <>
              {t(`list.${list}`)} <span className="dl-count">{listed(list).length}</span>
              {list === "active" && arrivals.unseen.length > 0 && <Dot tone="info" />}
            </>
          )}
        </Tabs>
        {snapshot.cards.length > 0 && (
          <Filters cards={snapshot.cards} filter={filter} onChange={onFilter} />
        )}
      </div>
      {failure && <Notice tone="bad">{t("board.actionFailed", { reason: failure })}</Notice>}
      <div className="dl-scroll" tabIndex={-1}>
        {notes(snapshot, t).map((note) => (
          <Notice key={note} tone="warn">
            {note}
          </Notice>
        ))}
        {cards.length === 0 ? (
          <Nothing snapshot={snapshot} list={list} />
        ) : (
          <ul
            className="dl-cards"
            onKeyDown={(event) => moveFocus(event, ".dl-summary", "ArrowUp", "ArrowDown")}
          >
            {cards.map((card) => (
              <CardView
                key={card.fingerprint}
                card={card}
                extras={board.extras[card.fingerprint]}
                root={snapshot.project}
                isNew={arrivals.unseen.includes(card)}
                diagnosis={snapshot.diagnoses[card.fingerprint]}
                canDiagnose={status?.settings.diagnosis === true}
                act={act}
                onToggle={() => arrivals.markSeen(card.fingerprint)}
              />
            ))}
          </ul>
        )}
      </div>
      <Footer board={board} cards={cardsInScope(snapshot, filter)} list={list} act={act} />
    </>
  );
}

/** Ages would otherwise stand still on a quiet board. */
function useClock(): void {
  const [, setNow] = useState(0);
  useEffect(() => {
    const timer = setInterval(() => setNow(Date.now()), CLOCK_TICK_MS);
    return () => clearInterval(timer);
  }, []);
}

function notes(snapshot: Snapshot, t: Translate): string[] {
  const { enabled, storage, dropped, unreadable, notices } = snapshot;
  return [
    !enabled && t("note.off"),
    storage.state === "absent" && t("note.noStorage"),
    storage.state === "failing" && t("note.storageFails", { reason: storage.reason }),
    dropped.cards > 0 && t("note.droppedCards", { count: dropped.cards }),
    dropped.group_members > 0 && t("note.droppedMembers", { count: dropped.group_members }),
    dropped.line_bytes > 0 && t("note.cutBytes", { count: dropped.line_bytes }),
    dropped.gaps > 0 && t("note.gaps", { count: dropped.gaps }),
    unreadable > 0 && t("note.unreadable", { count: unreadable }),
    ...notices.map((notice) => t("note.other", { notice })),
  ].filter((note) => note !== false);
}

function Nothing({ snapshot, list }: { snapshot: Snapshot; list: Status }): ReactNode {
  const t = useWords();
  if (snapshot.counts[list] > 0) return <Empty title={t("empty.filtered")} />;
  if (list === "active" && snapshot.passed) {
    const { check, at } = snapshot.passed;
    return <Empty title={t("empty.active")}>{t("empty.passed", { check, age: age(at, t) })}</Empty>;
  }
  return <Empty title={t(`empty.${list}`)}>{t(`empty.${list}.more`)}</Empty>;
}
