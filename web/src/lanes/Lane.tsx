import { useVirtualizer } from "@tanstack/react-virtual";
import { useCallback, useRef } from "react";

import type { Summary } from "../api/types";
import { t } from "../text/language";
import { count } from "../text/units";
import { Card } from "./Card";
import type { LaneName } from "./grouping";

interface Props {
  name: LaneName;
  tasks: Summary[];
  fold?: { isOpen: boolean; toggle: () => void };
}

export function Lane({ name, tasks, fold }: Props) {
  const isFolded = fold?.isOpen === false;
  const scroller = useRef<HTMLDivElement>(null);
  const list = useVirtualizer({
    count: isFolded ? 0 : tasks.length,
    // A card keeps its measured height when it moves in the lane.
    getItemKey: useCallback((index: number) => tasks[index]!.id, [tasks]),
    getScrollElement: () => scroller.current,
    estimateSize: () => 104,
    overscan: 3,
  });
  const heading = (
    <>
      <span className="dot" />
      {t.lanes[name]}
      <span className="muted">{count(tasks.length)}</span>
    </>
  );
  return (
    <section className={`lane ${name} ${isFolded ? "folded" : ""}`} aria-label={t.lanes[name]}>
      <h2>
        {fold ? (
          <button aria-expanded={fold.isOpen} onClick={fold.toggle}>
            {heading}
          </button>
        ) : (
          heading
        )}
      </h2>
      <div ref={scroller} className="cards">
        {tasks.length === 0 && <p className="vacant">{t.vacant[name]}</p>}
        <ul style={{ height: list.getTotalSize() }}>
          {list.getVirtualItems().map(({ index, start }) => (
            <li key={tasks[index]!.id} ref={list.measureElement} data-index={index} style={{ top: start }}>
              <Card task={tasks[index]!} />
            </li>
          ))}
        </ul>
      </div>
    </section>
  );
}
