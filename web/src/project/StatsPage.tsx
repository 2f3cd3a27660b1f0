import { useState, type ReactNode } from "react";

import { answer, api, at } from "../api/client";
import { useLive } from "../api/queries";
import type { Schemas } from "../api/types";
import { useBoard } from "../api/watch";
import { TaskLink } from "../task/Standing";
import { inert } from "../text/inert";
import { t } from "../text/language";
import { count, dollars, duration, percent, roughly } from "../text/units";
import { Bars } from "../ui/Bars";
import { Pending } from "../ui/Notice";
import { Section } from "../ui/Section";
import { Segments } from "../ui/Segments";

type Spending = Schemas["Spending"];

const tokens = (spent: Spending) => spent.input_tokens + spent.output_tokens;

const MEASURES = {
  cost: (spent: Spending) => ({ value: spent.cost_usd ?? 0, shown: dollars(spent.cost_usd) }),
  time: (spent: Spending) => ({ value: spent.duration_ms, shown: duration(spent.duration_ms) }),
  tokens: (spent: Spending) => ({ value: tokens(spent), shown: roughly(tokens(spent)) }),
  runs: (spent: Spending) => ({ value: spent.runs, shown: count(spent.runs) }),
};
type Measure = keyof typeof MEASURES;

const MOST_BARS = 10;
const DAYS = 14;

/** The name of a role, step or person in the reader's language, and any other as it is. */
function named(name?: string | null): string {
  const known: Partial<Record<string, string>> = {
    ...t.role,
    ...t.step,
    person: t.review.you,
    landing: t.queue.title,
  };
  return name == null ? t.unknown : (Object.hasOwn(known, name) && known[name]) || inert(name);
}

export function StatsPage() {
  const { id } = useBoard().project;
  const { data: stats, error } = useLive(["stats", id], () =>
    answer(api.GET("/projects/{id}/stats", at(id))),
  );
  const [chosen, setChosen] = useState<Measure>();
  if (!stats) return <Pending error={error} />;
  const { total } = stats;
  const measure = chosen ?? (total.cost_usd == null ? "time" : "cost");
  const ranked = <T extends Spending>(all: T[], label: (spent: T) => ReactNode) =>
    all
      .map((spent) => ({ spent, ...MEASURES[measure](spent) }))
      .sort((a, b) => b.value - a.value)
      .slice(0, MOST_BARS)
      .map((bar) => ({ ...bar, label: label(bar.spent) }));
  const rejections = stats.rejections
    .filter(({ rejected }) => rejected > 0)
    .map(({ by, rejected, judged }) => ({
      label: named(by),
      value: rejected / judged,
      shown: `${count(rejected)} / ${count(judged)}`,
    }));
  const tiles = [
    [t.stats.landed, count(stats.landed), ""],
    [
      t.stats.firstPass,
      stats.first_pass_rate == null ? "–" : percent(stats.first_pass_rate),
      t.stats.firstPassAbout,
    ],
    [
      t.stats.cost,
      dollars(total.cost_usd),
      total.runs_of_unknown_cost ? t.stats.unknownRuns(total.runs_of_unknown_cost) : "",
    ],
    [t.stats.time, duration(total.duration_ms), t.stats.inRuns(total.runs)],
  ];
  return (
    <div className="scroller" tabIndex={0}>
      <div className="page stack">
        <div className="row wrap">
          <h1 className="grow">{t.pages.stats}</h1>
          <Segments
            label={t.stats.measure}
            options={(Object.keys(MEASURES) as Measure[]).map((name) => [name, t.stats[name]])}
            value={measure}
            onChange={setChosen}
          />
        </div>
        <dl className="tiles">
          {tiles.map(([name, value, note]) => (
            <div key={name} className="panel">
              <dt>{name}</dt>
              <dd>
                <b>{value}</b>
                <small>{note}</small>
              </dd>
            </div>
          ))}
        </dl>
        {total.runs === 0 ? (
          <p className="vacant">{t.log.none}</p>
        ) : (
          <>
            <Section title={t.stats.byDay}>
              <Days days={stats.by_day} measure={measure} />
            </Section>
            <div className="pair">
              <Section title={t.stats.byTask}>
                <Bars
                  bars={ranked(stats.by_task, (task) => (
                    <TaskLink id={task.id} />
                  ))}
                />
              </Section>
              <Section title={t.stats.rejections}>
                {rejections.length > 0 ? (
                  <Bars bars={rejections} most={1} />
                ) : (
                  <p className="vacant">{t.stats.noRejection}</p>
                )}
              </Section>
              <Section title={t.stats.byRole}>
                <Bars bars={ranked(stats.by_role, ({ name }) => named(name))} />
              </Section>
              <Section title={t.stats.byModel}>
                <Bars bars={ranked(stats.by_model, ({ name }) => inert(name ?? t.unknown))} />
              </Section>
            </div>
          </>
        )}
      </div>
    </div>
  );
}

/** The fortnight up to the last day with a run. */
function Days({ days, measure }: { days: Schemas["NamedSpending"][]; measure: Measure }) {
  const last = Date.parse(days.at(-1)?.name ?? "");
  const columns = Array.from({ length: DAYS }, (_, index) => {
    const day = new Date(last - (DAYS - 1 - index) * 86_400_000).toISOString().slice(0, 10);
    const spent = days.find(({ name }) => name === day);
    return { day, ...(spent ? MEASURES[measure](spent) : { value: 0, shown: "" }) };
  });
  const most = Math.max(...columns.map(({ value }) => value)) || 1;
  return (
    <ol className="days">
      {columns.map(({ day, value, shown }) => (
        <li key={day}>
          <span>{shown}</span>
          <div style={{ height: 1 + (110 * value) / most }} />
          <time dateTime={day}>{day.slice(5)}</time>
        </li>
      ))}
    </ol>
  );
}
