import { Search } from "lucide-react";
import { useDeferredValue, useMemo, useRef, useState } from "react";
import { useSearchParams } from "wouter";

import type { Summary } from "../api/types";
import { useBoard } from "../api/watch";
import { t } from "../text/language";
import { count } from "../text/units";
import { Options } from "../ui/Form";
import { moveFocus, useKeys } from "../ui/keys";
import { useIsNarrow } from "../ui/narrow";
import { Words } from "../ui/Notice";
import { Segments } from "../ui/Segments";
import { useStored } from "../ui/stored";
import { intoLanes, LANES, type LaneName } from "./grouping";
import { Lane } from "./Lane";

const FILTERS = ["status", "priority", "complexity"] as const;

function matcher(query: URLSearchParams) {
  const words = (query.get("q") ?? "").toLowerCase().split(/\s+/).filter(Boolean);
  const filters = FILTERS.filter((name) => query.get(name)).map((name) => [name, query.get(name)] as const);
  return (task: Summary) =>
    words.every((word) => `#${task.id} ${task.title}`.toLowerCase().includes(word)) &&
    filters.every(([name, value]) => `${task[name]}` === value);
}

/** Moves to the nearest lane on that side that has a card, at about the same height. */
function moveAcross(by: number) {
  const lanes = [...document.querySelectorAll(".lane:has(.card)")];
  const focused = document.activeElement!;
  const index = lanes.findIndex((lane) => lane.contains(focused));
  const distance = (card: Element) =>
    Math.abs(card.getBoundingClientRect().top - focused.getBoundingClientRect().top);
  const cards = [...(lanes[index < 0 ? 0 : index + by]?.querySelectorAll<HTMLElement>(".card") ?? [])];
  cards.sort((a, b) => distance(a) - distance(b))[0]?.focus();
}

function moveAlong(by: number) {
  const first =
    document.querySelector(".lane.needsYou:has(.card)") ?? document.querySelector(".lane:has(.card)");
  const lane = document.activeElement?.closest(".lane") ?? first;
  if (lane) moveFocus(lane.querySelectorAll(".card"), by);
}

export function Lanes({ onNewTask }: { onNewTask: () => void }) {
  const { tasks } = useBoard();
  const [query, setQuery] = useSearchParams();
  const settled = useDeferredValue(query);
  const lanes = useMemo(() => intoLanes([...tasks.values()].filter(matcher(settled))), [tasks, settled]);
  const [showsDone, setShowsDone] = useStored("done", false);
  // At phone width one lane is shown.
  const isNarrow = useIsNarrow();
  const [chosen, setChosen] = useState<LaneName>();
  const mostPressing = (["needsYou", "working", "landing", "upNext"] as const).find(
    (name) => lanes[name].length,
  );
  const shown = chosen ?? mostPressing ?? "done";
  const search = useRef<HTMLInputElement>(null);
  useKeys({
    "/": () => search.current?.focus(),
    ArrowDown: () => moveAlong(1),
    ArrowUp: () => moveAlong(-1),
    ArrowRight: () => moveAcross(1),
    ArrowLeft: () => moveAcross(-1),
  });

  if (tasks.size === 0) {
    return (
      <div className="splash">
        <h1>{t.board.empty}</h1>
        <p className="muted">
          <Words>{t.board.emptyHow}</Words>
        </p>
        <button onClick={onNewTask}>{t.board.addFirst}</button>
      </div>
    );
  }

  const bind = (name: string) => ({
    value: query.get(name) ?? "",
    onChange: ({ target }: { target: { value: string } }) => {
      const next = new URLSearchParams(query);
      if (target.value) next.set(name, target.value);
      else next.delete(name);
      setQuery(next, { replace: true });
    },
  });
  const choices = { status: t.status, priority: t.priority, complexity: t.complexity };
  return (
    <div className="board">
      <h1 className="unseen">{t.pages.board}</h1>
      <div className="filters" role="search">
        <label className="search">
          <Search />
          <input
            ref={search}
            type="search"
            aria-label={t.board.search}
            placeholder={t.board.search}
            onKeyDown={(event) =>
              ["Enter", "ArrowDown"].includes(event.key) && (event.preventDefault(), moveAlong(1))
            }
            {...bind("q")}
          />
        </label>
        {FILTERS.map((name) => (
          <select key={name} aria-label={t.facts[name]} {...bind(name)}>
            <option value="">{t.facts[name]}</option>
            <Options of={choices[name]} />
          </select>
        ))}
        {query.size > 0 && (
          <button className="plain" onClick={() => setQuery({}, { replace: true })}>
            {t.board.clear}
          </button>
        )}
      </div>
      {LANES.every((name) => lanes[name].length === 0) && <p className="muted">{t.board.noMatch}</p>}
      <Segments
        className="narrow-only"
        label={t.board.lane}
        options={LANES.map((name) => [
          name,
          <>
            <b>{count(lanes[name].length)}</b>
            {t.lanes[name]}
          </>,
        ])}
        value={shown}
        onChange={setChosen}
      />
      <div className="lanes">
        {(isNarrow ? [shown] : LANES).map((name) => (
          <Lane
            key={name}
            name={name}
            tasks={lanes[name]}
            fold={
              name === "done" && !isNarrow
                ? { isOpen: showsDone || query.size > 0, toggle: () => setShowsDone(!showsDone) }
                : undefined
            }
          />
        ))}
      </div>
    </div>
  );
}
