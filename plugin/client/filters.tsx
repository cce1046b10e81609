// The search and the filters of the Errors tab.

import type { ReactNode } from "react";
import type { BoardMessage, Card, Snapshot } from "../generated/page.ts";
import { Icon } from "./parts.tsx";
import { LANGUAGES, type Translate, useWords } from "./words.ts";

export interface Filter {
  text: string;
  language: string;
  category: string;
  scope: "project" | "session";
}

export const NO_FILTER: Filter = { text: "", language: "", category: "", scope: "project" };

export function cardsInScope({ cards, session }: Snapshot, { scope }: Filter): Card[] {
  return cards.filter((card) => scope === "project" || card.sessions?.includes(session));
}

export function matchingCards(board: BoardMessage, filter: Filter, t: Translate): Card[] {
  const words = filter.text.toLowerCase().split(/\s+/);
  return cardsInScope(board.snapshot, filter).filter((card) => {
    if (filter.language && card.language !== filter.language) return false;
    if (filter.category && card.category !== filter.category) return false;
    const category = t(`category.${card.category}`);
    const text = board.extras[card.fingerprint]?.search_text ?? "";
    return words.every((word) => text.includes(word) || category.includes(word));
  });
}

interface FiltersProps {
  cards: Card[];
  filter: Filter;
  onChange(filter: Filter): void;
}

export function Filters({ cards, filter, onChange }: FiltersProps): ReactNode {
  const t = useWords();
  function choice<K extends "language" | "category">(
    key: K,
    name: (value: Card[K]) => string,
  ): ReactNode {
    const values = new Set([...cards.map((card) => card[key]), filter[key] as Card[K]]);
    return (
      <select
        aria-label={t(`filter.${key}`)}
        value={filter[key]}
        onChange={({ target }) => onChange({ ...filter, [key]: target.value })}
      >
        <option value="">{t(`filter.${key}`)}</option>
        {[...values]
          .filter(Boolean)
          .sort()
          .map((value) => (
            <option key={value} value={value}>
              {name(value)}
            </option>
          ))}
      </select>
    );
  }
  return (
    <div className="dl-filters">
      <label className="dl-search">
        <Icon name="search" />
        <input
          type="search"
          aria-label={t("filter.search")}
          placeholder={t("filter.search")}
          value={filter.text}
          onChange={({ target }) => onChange({ ...filter, text: target.value })}
        />
      </label>
      {choice("language", (language) => LANGUAGES[language] ?? t("language.unknown"))}
      {choice("category", (category) => t(`category.${category}`))}
      <select
        aria-label={t("filter.scope")}
        value={filter.scope}
        onChange={({ target }) => onChange({ ...filter, scope: target.value as Filter["scope"] })}
      >
        <option value="project">{t("scope.project")}</option>
        <option value="session">{t("scope.session")}</option>
      </select>
    </div>
  );
}
