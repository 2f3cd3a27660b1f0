import { inert } from "../text/inert";
import { t } from "../text/language";
import { sentence } from "../text/messages";
import { duration, percent } from "../text/units";
import { Section } from "../ui/Section";
import type { Forge } from "./useForge";

/** A row for each phase. Actions lie end to end in the order they finished, so pauses take no room. */
export function TimelineChart({ forge: { events, timeline } }: { forge: Forge }) {
  const ended = events.filter(({ event }) => event !== "start");
  if (ended.length === 0) return null;
  const total = ended.reduce((sum, { duration_ms }) => sum + duration_ms, 0) || 1;
  let before = 0;
  const spans = ended.map((action) => {
    const style = { left: `${(100 * before) / total}%`, width: `${(100 * action.duration_ms) / total}%` };
    before += action.duration_ms;
    return { ...action, style };
  });
  const summary = t.forge.totals(duration(timeline.total_ms), timeline.failures, timeline.timeouts);
  return (
    <Section title={t.timeline.title} action={<span className="muted">{summary}</span>}>
      <table className="bars spans">
        <tbody>
          {timeline.phases
            .filter(({ phase }) => phase !== "done")
            .map(({ phase, duration_ms, share }) => (
              <tr key={phase}>
                <th scope="row">{t.forge.phases[phase]}</th>
                <td>
                  <div className="track">
                    {spans
                      .filter((span) => span.phase === phase)
                      .map(({ event, summary, duration_ms, must_fix_count, style }, index) => (
                        <div
                          key={index}
                          className={event === "fail" ? "bad" : must_fix_count > 0 ? "attention" : "busy"}
                          title={inert(`${sentence(summary)} (${duration(duration_ms)})`)}
                          style={style}
                        />
                      ))}
                  </div>
                </td>
                <td>
                  {duration(duration_ms)} · {percent(share)}
                </td>
              </tr>
            ))}
        </tbody>
      </table>
    </Section>
  );
}
