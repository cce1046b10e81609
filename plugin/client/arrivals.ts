// Notices the cards that become active while the page is open.

import { useEffect, useRef, useState } from "react";
import type { Card, Snapshot } from "../generated/page.ts";

/** Cards that have left the board are remembered up to this many, since a clear can be undone. */
const MAX_REMEMBERED = 5000;

export interface Arrivals {
  /** Active cards that the person has not looked at yet. */
  unseen: Card[];
  /** When a card last became active, as far as the page knows. */
  timeOf(card: Card): number;
  /** Marks one card as seen, or all. */
  markSeen(fingerprint?: string): void;
}

interface Arrival {
  time: number;
  isSeen: boolean;
}

export function useArrivals(snapshot: Snapshot | undefined): Arrivals {
  const [arrivals, setArrivals] = useState(new Map<string, Arrival>());
  const previous = useRef<Snapshot>();
  const lastSeen = useRef(new Map<string, number>());

  useEffect(() => {
    const before = previous.current;
    previous.current = snapshot;
    if (snapshot === undefined) return;
    // The first snapshot holds saved cards, which are no news.
    const wasActive = new Set(activeCards(before ?? snapshot).map((card) => card.fingerprint));
    // A card that the person reopened or restored has not occurred again.
    const hasOccurred = (card: Card): boolean =>
      card.last_seen > (lastSeen.current.get(card.fingerprint) ?? 0);
    const added = activeCards(snapshot)
      .filter((card) => !wasActive.has(card.fingerprint) && hasOccurred(card))
      .map((card): [string, Arrival] => [
        card.fingerprint,
        { time: card.last_seen, isSeen: false },
      ]);

    if (lastSeen.current.size > MAX_REMEMBERED) lastSeen.current.clear();
    for (const card of snapshot.cards) lastSeen.current.set(card.fingerprint, card.last_seen);
    setArrivals((known) => new Map([...known].filter(([id]) => wasActive.has(id)).concat(added)));
  }, [snapshot]);

  return {
    unseen: activeCards(snapshot).filter(
      (card) => arrivals.get(card.fingerprint)?.isSeen === false,
    ),
    timeOf: (card) => arrivals.get(card.fingerprint)?.time ?? card.first_seen,
    markSeen: (fingerprint) =>
      setArrivals((known) => {
        const marked = [...known].map(([id, { time, isSeen }]): [string, Arrival] => [
          id,
          { time, isSeen: isSeen || fingerprint === undefined || fingerprint === id },
        ]);
        return new Map(marked);
      }),
  };
}

function activeCards(snapshot: Snapshot | undefined): Card[] {
  return snapshot?.cards.filter((card) => card.status === "active") ?? [];
}
