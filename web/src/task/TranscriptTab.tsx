import { useSearchParams } from "wouter";

import type { Task } from "../api/types";
import { inert } from "../text/inert";
import { t } from "../text/language";
import { Age } from "../ui/Age";
import { Tab } from "../ui/Tab";
import { Log } from "./Log";
import { RUN_TONES, runFacts } from "./Timeline";

/** The log that was chosen, or else the newest, so that watching follows the work from step to step. */
export function TranscriptTab({ task }: { task: Task }) {
  const [query] = useSearchParams();
  const shown = task.logs.find(({ id }) => id === Number(query.get("log"))) ?? task.logs.at(-1);
  if (!shown) return <p className="vacant">{t.log.none}</p>;
  const runOf = (id: number) => task.runs.find((run) => run.id === id);
  return (
    <div className="split transcript">
      <nav className="side" aria-label={t.log.runs}>
        {task.logs.toReversed().map(({ id, name, started_at }) => {
          const run = runOf(id);
          return (
            <Tab key={id} href={`/tasks/${task.id}/transcript?log=${id}`} isCurrent={id === shown.id}>
              <span className="row">
                <span className={`dot ${run ? RUN_TONES[run.status] : "quiet"}`} />
                <b className="grow">{run ? t.step[run.step] : inert(name)}</b>
                <Age since={started_at} />
              </span>
              <small>{run ? runFacts(run) : t.log.gate}</small>
            </Tab>
          );
        })}
      </nav>
      <Log key={shown.id} id={shown.id} isAgent={runOf(shown.id) !== undefined} />
    </div>
  );
}
