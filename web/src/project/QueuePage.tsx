import { useMemo } from "react";

import { useEvents } from "../api/queries";
import { useBoard } from "../api/watch";
import { intoLanes } from "../lanes/grouping";
import { GateChip } from "../task/Evidence";
import { Log } from "../task/Log";
import { Doing, TaskLink } from "../task/Standing";
import { t } from "../text/language";
import { Age } from "../ui/Age";
import { Words } from "../ui/Notice";
import { Section } from "../ui/Section";

const RECENT = 15;

export function QueuePage() {
  const { project, tasks } = useBoard();
  const { queue, settings } = project;
  const landed = useMemo(
    () => intoLanes([...tasks.values()].filter(({ status }) => status === "done")).done.slice(0, RECENT),
    [tasks],
  );
  return (
    <div className="scroller">
      <div className="page stack">
        <h1>{t.queue.title}</h1>
        <p className="muted">
          <Words>{t.queue.about(settings.target ?? "")}</Words>
        </p>
        <Section title={t.queue.waiting}>
          {queue.tasks.length === 0 && <p className="vacant">{t.vacant.landing}</p>}
          <ol className="list">
            {queue.tasks.map((id, index) => {
              const [task, isTesting] = [tasks.get(id), queue.testing.includes(id)];
              return (
                <li key={id}>
                  <span className="mark quiet">{index + 1}</span>
                  <div className="grow">
                    <TaskLink id={id} />
                    {task && <Doing task={task} />}
                  </div>
                  <span className={`badge ${isTesting ? "busy" : "quiet"}`}>
                    {isTesting ? t.queue.testing : t.queue.inLine}
                  </span>
                </li>
              );
            })}
          </ol>
        </Section>
        <LatestTest project={project.id} running={queue.log} />
        {landed.length > 0 && (
          <Section title={t.queue.recent}>
            <ol className="list">
              {landed.map(({ id, updated_at }) => (
                <li key={id}>
                  <span className="dot good" />
                  <div className="grow">
                    <TaskLink id={id} />
                  </div>
                  <Age since={updated_at} />
                </li>
              ))}
            </ol>
          </Section>
        )}
      </div>
    </div>
  );
}

/** The last command that ran on a merged tree or on the target. Those belong to no task. */
function LatestTest({ project, running }: { project: number; running?: number | null }) {
  const events = useEvents({ project }).data?.filter(({ task }) => task == null) ?? [];
  const starts = events.filter((event) => event.type === "gate_started");
  // A long test may have started before the oldest of the recent events.
  const log = running ?? starts.at(-1)?.log;
  if (log === undefined) return null;
  const started = starts.find((event) => event.log === log);
  const ended = events
    .filter((event) => event.type === "gate_ended")
    .find(({ result }) => result.log === log);
  return (
    <Section
      title={t.queue.latestTest}
      action={ended ? <GateChip result={ended.result} /> : started && <Age since={started.at} />}
    >
      <Log key={log} id={log} isAgent={false} />
    </Section>
  );
}
