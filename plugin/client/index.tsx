// The client's entry point. It only adds to three slots.

import type { ComponentType, ReactNode } from "react";
import { Connection, hostHasPlugin } from "./connection.ts";
import { Hud } from "./hud.tsx";
import { InstructionsToolView } from "./instructions.tsx";
import type { ClientContext, OverlayProps, SlotEntry } from "./seams.ts";
import { SettingsSection } from "./settings.tsx";
import base from "./styles/base.css";
import errors from "./styles/errors.css";
import instructions from "./styles/instructions.css";
import panel from "./styles/panel.css";
import settings from "./styles/settings.css";
import { DICTIONARIES, type Translate, Words } from "./words.ts";

const NAME = "dshlens";
const STYLES = [base, panel, errors, instructions, settings].join("");

/** Naming a service here that a DSH lacks would replace its whole page with an error. */
export const inject = ["slots", "locale"];

export async function apply(ctx: ClientContext): Promise<void> {
  if (!(await hostHasPlugin())) return;
  const connection = new Connection();
  ctx.effect(() => () => connection.close());
  ctx.effect(() => ctx.locale.register(NAME, DICTIONARIES));
  ctx.effect(() => {
    const sheet = Object.assign(document.createElement("style"), { textContent: STYLES });
    document.head.append(sheet);
    return () => sheet.remove();
  });

  function add<P>(entry: Omit<SlotEntry, "locale">, View: ComponentType<P>): void {
    const Translated = (props: P & { t: Translate }): ReactNode => (
      <Words.Provider value={props.t}>
        <View {...props} />
      </Words.Provider>
    );
    ctx.slots.inject(entry.name, () => ctx.slots.register({ ...entry, locale: NAME }, Translated));
  }
  add({ name: "shell.overlay", id: NAME }, (props: OverlayProps) => (
    <Hud connection={connection} useSessions={props.useSessions} />
  ));
  add({ name: "settings.section", id: NAME, order: 900, label: NAME }, () => (
    <SettingsSection connection={connection} form={ctx.get("configForms")?.get(NAME)} />
  ));
  add({ name: "tool.call.toolview", key: "instructions" }, InstructionsToolView);
}
