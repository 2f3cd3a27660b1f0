import { useVirtualizer } from "@tanstack/react-virtual";
import { useRef } from "react";

import type { Summary } from "../api/types";
import { t } from "../text/language";
import { count } from "../text/units";
import { Card } from "./Card";
import type { LaneName } from "./grouping";

interface Props {
  name: LaneName;
  tasks: Summary[];
  isChosen: boolean;
  fold?: { isOpen: boolean; toggle: () => void };
}

export function Lane({ name, tasks, isChosen, fold }: Props) {
  const scroller = useRef<HTMLDivElement>(null);
  const list = useVirtualizer({
    count: tasks.length,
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
  const classes = ["lane", name, isChosen && "chosen", fold && !fold.isOpen && "folded"];
  return (
    <section className={classes.filter(Boolean).join(" ")} aria-label={t.lanes[name]}>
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
