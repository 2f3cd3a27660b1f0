import { useVirtualizer } from "@tanstack/react-virtual";
import { Ban, ChevronRight, RotateCw } from "lucide-react";
import { useEffect, useLayoutEffect, useMemo, useRef, useState } from "react";

import { answer, api, persist, Refusal } from "../api/client";
import { useIsHidden } from "../api/watch";
import { inert } from "../text/inert";
import { t } from "../text/language";
import { Markdown } from "../ui/Markdown";
import { Failure } from "../ui/Notice";
import { toSteps, type Step } from "./steps";

/** The daemon keeps no more of a log than this. */
const MOST_CHARACTERS = 6 << 20;
const FOLDED_LINES = 6;
const NEAR_THE_END_PX = 60;
// eslint-disable-next-line no-control-regex
const COLOURS = /\x1b\[[0-9;]*m/g;

function useLog(id: number) {
  const [log, setLog] = useState<{ text: string; ended: boolean; refusal?: Refusal }>({
    text: "",
    ended: false,
  });
  const offset = useRef(0);
  const isHidden = useIsHidden();
  useEffect(() => {
    if (isHidden) return;
    const stop = new AbortController();
    const follow = async () => {
      for (;;) {
        const params = { path: { id }, query: { offset: offset.current, follow: true } };
        const { text, next, ended } = await answer(api.GET("/logs/{id}", { params, signal: stop.signal }));
        offset.current = next;
        setLog((log) => ({ text: (log.text + text).slice(-MOST_CHARACTERS), ended }));
        if (ended) return true;
      }
    };
    void persist(
      stop.signal,
      follow,
      (refusal) => refusal instanceof Refusal && setLog((log) => ({ ...log, refusal })),
    );
    return () => stop.abort();
  }, [id, isHidden]);
  return log;
}

const ICONS = { call: ChevronRight, denial: Ban, retry: RotateCw };

function StepView({ step: { kind, lines } }: { step: Step }) {
  const [isUnfolded, setIsUnfolded] = useState(false);
  if (kind === "message") return <Markdown>{lines.join("\n")}</Markdown>;
  if (kind === "output") return <div className="mono">{lines.join("\n")}</div>;
  if (kind === "result" || kind === "error") {
    const hidden = isUnfolded ? 0 : lines.length - FOLDED_LINES;
    return (
      <div className="mono">
        {(hidden > 1 ? lines.slice(0, FOLDED_LINES) : lines).join("\n")}
        {hidden > 1 && (
          <button className="link" onClick={() => setIsUnfolded(true)}>
            {t.log.moreLines(hidden)}
          </button>
        )}
      </div>
    );
  }
  const Icon = ICONS[kind];
  return (
    <>
      <Icon role="img" aria-hidden={false} aria-label={t.log[kind]} />
      <div className="mono">{lines.join("\n")}</div>
    </>
  );
}

/** A transcript or a command's output. It follows the end until a person scrolls away. It needs a `key`. */
export function Log({ id, isAgent }: { id: number; isAgent: boolean }) {
  const { text, ended, refusal } = useLog(id);
  const steps = useMemo(() => toSteps(inert(text.replace(COLOURS, "")), isAgent), [text, isAgent]);
  const scroller = useRef<HTMLDivElement>(null);
  const isFollowing = useRef(true);
  const lastTop = useRef(0);
  const list = useVirtualizer({
    count: steps.length,
    getScrollElement: () => scroller.current,
    estimateSize: (index) => 20 * steps[index]!.lines.length + 8,
    overscan: 8,
  });
  const height = list.getTotalSize();
  useLayoutEffect(() => {
    if (isFollowing.current) scroller.current!.scrollTop = scroller.current!.scrollHeight;
  }, [height]);
  return (
    <div
      ref={scroller}
      className="log"
      role="region"
      aria-label={t.task.transcript}
      tabIndex={0}
      onScroll={({ currentTarget: { scrollTop, scrollHeight, clientHeight } }) => {
        const isAtEnd = scrollHeight - scrollTop - clientHeight < NEAR_THE_END_PX;
        isFollowing.current = isAtEnd || (isFollowing.current && scrollTop >= lastTop.current);
        lastTop.current = scrollTop;
      }}
    >
      <ol style={{ height }}>
        {list.getVirtualItems().map(({ index, start }) => (
          <li
            key={index}
            ref={list.measureElement}
            data-index={index}
            className={steps[index]!.kind}
            style={{ top: start }}
          >
            <StepView step={steps[index]!} />
          </li>
        ))}
      </ol>
      <Failure error={refusal} />
      {ended ? steps.length === 0 && <p className="vacant">{t.log.empty}</p> : <span className="pulse" />}
    </div>
  );
}
