import { Link, useLocation } from "wouter";

import { answer, api, at } from "../api/client";
import { useAction } from "../api/queries";
import { useBoard } from "../api/watch";
import { t } from "../text/language";
import { sentence } from "../text/messages";
import { moment } from "../text/units";
import { Explained, Notice, Words } from "../ui/Notice";
import { report } from "../ui/Toast";

/** What holds up the whole project. */
export function Banners({ isConnected }: { isConnected: boolean }) {
  const { project } = useBoard();
  const forgePause = project.forge_pause;
  const [path] = useLocation();
  const resume = useAction(() => answer(api.POST("/projects/{id}/resume", at(project.id))), {
    onError: report,
  });
  const button = (label: string) => <button onClick={() => resume.mutate()}>{label}</button>;
  return (
    <div className="banners" aria-live="polite">
      {!isConnected && (
        <Notice tone="attention">
          <Words>{t.shell.reconnecting}</Words>
        </Notice>
      )}
      {forgePause && path === "/" && (
        <Notice
          tone="attention"
          action={
            <Link className="button" href="/forge">
              {t.forge.open}
            </Link>
          }
        >
          <Words>{sentence(forgePause.message)}</Words>
        </Notice>
      )}
      {project.paused && (
        <Notice tone="attention" action={button(t.actions.resume)}>
          {t.shell.paused}
        </Notice>
      )}
      {project.paused_agents.map(({ agent, message, needs_person, until }) => (
        <Notice
          key={agent}
          tone={needs_person ? "bad" : "attention"}
          action={!project.paused && button(t.shell.tryNow)}
        >
          <Explained message={message} />
          {!needs_person && <p className="muted">{t.shell.nextTry(moment(until))}</p>}
        </Notice>
      ))}
    </div>
  );
}
