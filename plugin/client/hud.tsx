// The badge, which shows the health and opens the panel.

import { type ReactNode, useEffect, useLayoutEffect, useRef, useState } from "react";
import { useArrivals } from "./arrivals.ts";
import { age } from "./card.tsx";
import { type Connection, type Live, useLive } from "./connection.ts";
import { Panel } from "./panel.tsx";
import { Dot, Tag, type Tone } from "./parts.tsx";
import { type Size, usePlacement } from "./placement.ts";
import type { OverlayProps, SessionRow } from "./seams.ts";
import { type Translate, useWords } from "./words.ts";

function shown({ byId }: { byId: Record<string, SessionRow> }): SessionRow | undefined {
  return Object.values(byId).find((session) => session.retainedBy?.mainView);
}

export function Hud({
  connection,
  useSessions,
}: { connection: Connection } & OverlayProps): ReactNode {
  const session = useSessions((sessions) => shown(sessions)?.id);
  const isWorking = useSessions((sessions) => shown(sessions)?.running === true);
  useEffect(() => connection.follow(session), [connection, session]);
  const live = useLive(connection);
  const arrivals = useArrivals(live.board?.snapshot);
  const t = useWords();

  const [isOpen, setOpen] = useState(false);
  const badge = useRef<HTMLButtonElement>(null);
  const [badgeSize, setBadgeSize] = useState<Size>({ width: 0, height: 0 });
  useLayoutEffect(() => {
    const { offsetWidth: width = 0, offsetHeight: height = 0 } = badge.current ?? {};
    if (width !== badgeSize.width) setBadgeSize({ width, height });
  });
  const wasOpen = useRef(false);
  useEffect(() => {
    if (wasOpen.current) badge.current?.focus();
    wasOpen.current = isOpen;
  }, [isOpen]);

  const placement = usePlacement(isOpen ? undefined : badgeSize);
  if (isOpen)
    return (
      <Panel
        live={live}
        isWorking={isWorking}
        arrivals={arrivals}
        placement={placement}
        onClose={() => {
          arrivals.markSeen();
          setOpen(false);
        }}
      />
    );
  const [tone, label] = health(live, t);
  const passed = live.board?.snapshot.passed;
  return (
    <button
      ref={badge}
      type="button"
      className="dl dl-badge"
      style={{ right: placement.box.right, top: placement.box.top }}
      aria-label={`dshlens: ${label}`}
      aria-haspopup="dialog"
      title={
        passed ? t("empty.passed", { check: passed.check, age: age(passed.at, t) }) : "dshlens"
      }
      {...placement.grip("move")}
      onClick={({ detail: clicks }) => setOpen(clicks === 0 || !placement.wasDragged())}
    >
      <Dot tone={tone} />
      <span aria-live="polite">{label}</span>
      {arrivals.unseen.length > 0 && (
        <Tag tone="info">{t("health.new", { count: arrivals.unseen.length })}</Tag>
      )}
    </button>
  );
}

/** A stale board says nothing about health. */
function health(live: Live, t: Translate): [Tone, string] {
  const snapshot = live.board?.snapshot;
  if (live.socket === "lost" || live.status?.sidecar.state === "down")
    return ["warn", t("health.offline")];
  if (live.status?.settings.enabled === false) return ["plain", t("health.off")];
  if (snapshot?.health === "healthy") return ["good", t("health.healthy")];
  if (snapshot?.health !== "broken") return ["plain", t("health.unknown")];
  const count = snapshot.counts.active;
  return ["bad", t(count === 1 ? "health.one" : "health.many", { count })];
}
