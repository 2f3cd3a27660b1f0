import { answer, api, at } from "../api/client";
import { useAction } from "../api/queries";
import { inert } from "../text/inert";
import { t } from "../text/language";
import { size } from "../text/units";
import { Explained, Failure, Notice } from "../ui/Notice";
import { Section } from "../ui/Section";

const LEVEL_TONES = { ok: "good", warning: "attention", error: "bad" } as const;

export function Health({ project }: { project: number }) {
  const check = useAction(() => answer(api.GET("/doctor", { params: { query: { project } } })));
  const button = (
    <button disabled={check.isPending} onClick={() => check.mutate()}>
      {t.settings.check}
    </button>
  );
  return (
    <Section title={t.settings.health} action={button}>
      <p className="muted">{t.settings.healthAbout}</p>
      <div className="health">
        {check.data?.map(({ level, message }, index) => (
          <Notice key={index} tone={LEVEL_TONES[level]}>
            <Explained message={message} />
          </Notice>
        ))}
      </div>
      <Failure error={check.error} />
    </Section>
  );
}

/** Shows what would go before anything does. */
export function Disk({ project }: { project: number }) {
  const collect = useAction((dry_run: boolean) =>
    answer(api.POST("/projects/{id}/gc", { ...at(project), body: { dry_run } })),
  );
  const { data, variables: wasDry } = collect;
  const offersRemoval = Boolean(data?.freed_bytes && wasDry);
  const button = (
    <button disabled={collect.isPending} onClick={() => collect.mutate(!offersRemoval)}>
      {offersRemoval ? t.settings.free : t.settings.measure}
    </button>
  );
  const kept = data?.kept.reduce((sum, { bytes }) => sum + bytes, data.log_bytes_kept) ?? 0;
  return (
    <Section title={t.settings.disk} action={button}>
      <p className="muted">
        {data
          ? (wasDry ? t.settings.canFree : t.settings.freed)(size(data.freed_bytes), size(kept))
          : t.settings.diskAbout}
      </p>
      {data?.kept.map(
        ({ path, problem }) =>
          problem && (
            <Notice key={path} tone="attention">
              <code>{inert(path)}</code>
              <Explained message={problem} />
            </Notice>
          ),
      )}
      <Failure error={collect.error} />
    </Section>
  );
}
