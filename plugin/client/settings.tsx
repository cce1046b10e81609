// dshlens's section of DSH's settings. It shows the values in force, and saves through DSH's own form.

import { type ReactNode, useCallback, useId, useState, useSyncExternalStore } from "react";
import { SETTINGS, type SettingField, type SettingValues } from "../generated/settings.ts";
import { type Connection, useLive } from "./connection.ts";
import { Empty, Notice } from "./parts.tsx";
import type { ConfigForm } from "./seams.ts";
import { useWords } from "./words.ts";

export function SettingsSection({
  connection,
  form,
}: {
  connection: Connection;
  form?: ConfigForm;
}): ReactNode {
  const t = useWords();
  const { socket, status, complaints } = useLive(connection);
  const [failure, setFailure] = useState<string>();
  const subscribe = useCallback(
    (listener: () => void) => form?.subscribe(listener) ?? (() => {}),
    [form],
  );
  const formIsWritable = useSyncExternalStore(subscribe, () => form?.getSnapshot().writable);
  if (status === undefined)
    return <Empty title={t(`state.${socket === "lost" ? "lost" : "connecting"}`)} />;

  const isWritable = status.services.settings && formIsWritable === true;
  async function save(key: string, value: unknown): Promise<void> {
    setFailure(undefined);
    const saved = await form?.set(key, value).catch((error: Error) => setFailure(error.message));
    if (saved === false) setFailure(t("settings.refused"));
  }
  return (
    <div className="dl dl-settings">
      {!isWritable && <Notice tone="warn">{t("settings.readOnly")}</Notice>}
      {failure && <Notice tone="bad">{t("settings.failed", { reason: failure })}</Notice>}
      {SETTINGS.filter((field) => field.live).map((field) => (
        <Row
          key={field.key}
          field={field}
          value={status.settings[field.key as keyof SettingValues]}
          complaint={complaints?.[field.key]}
          disabled={!isWritable || socket !== "open"}
          save={(value) => save(field.key, value)}
        />
      ))}
    </div>
  );
}

interface RowProps {
  field: SettingField;
  value: boolean | number;
  complaint: string | undefined;
  disabled: boolean;
  save(value: unknown): Promise<void>;
}

function Row({ field: { key, range }, value, complaint, disabled, save }: RowProps): ReactNode {
  const t = useWords();
  const id = useId();
  const name = key as keyof SettingValues;
  const [draft, setDraft] = useState<string>();
  const [least, most] = range ?? [];
  const [isInvalid, setInvalid] = useState(false);

  function commit(input: HTMLInputElement): void {
    setInvalid(!input.validity.valid);
    if (draft === undefined || !input.validity.valid) return;
    void save(input.valueAsNumber).then(() => setDraft(undefined));
  }
  return (
    <div className="dl-setting">
      <div>
        <label htmlFor={id}>{t(`setting.${name}`)}</label>
        <p>{t(`setting.${name}.more`)}</p>
        {complaint && <Notice tone="warn">{complaint}</Notice>}
        {isInvalid && (
          <Notice tone="bad">
            {t("settings.range", { least: least ?? "", most: most ?? "" })}
          </Notice>
        )}
      </div>
      {typeof value === "boolean" ? (
        <button
          id={id}
          type="button"
          className="dl-switch"
          role="switch"
          aria-checked={value}
          disabled={disabled}
          onClick={() => save(!value)}
        />
      ) : (
        <input
          id={id}
          type="number"
          required
          min={least}
          max={most}
          disabled={disabled}
          aria-invalid={isInvalid}
          value={draft ?? String(value)}
          onChange={({ target }) => setDraft(target.value)}
          onBlur={({ target }) => commit(target)}
          onKeyDown={({ key, currentTarget }) => key === "Enter" && commit(currentTarget)}
        />
      )}
    </div>
  );
}
