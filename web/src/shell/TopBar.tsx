import { Keyboard, Moon, Pause, Plus, Sun, SunMoon } from "lucide-react";
import { useLayoutEffect, useMemo } from "react";
import { useLocation } from "wouter";

import { answer, api, at } from "../api/client";
import { useAction, useProjects } from "../api/queries";
import { useBoard } from "../api/watch";
import { laneOf } from "../lanes/grouping";
import { inert } from "../text/inert";
import { t } from "../text/language";
import { count, dollars } from "../text/units";
import { useKeys } from "../ui/keys";
import { useStored } from "../ui/stored";
import { Tab } from "../ui/Tab";
import { report } from "../ui/Toast";

const PAGES = [
  ["board", "/"],
  ["forge", "/forge"],
  ["queue", "/queue"],
  ["stats", "/stats"],
  ["settings", "/settings"],
] as const;

export function TopBar({ onNewTask, onShortcuts }: { onNewTask: () => void; onShortcuts: () => void }) {
  const { project, tasks } = useBoard();
  const projects = useProjects().data ?? [project];
  const [path, go] = useLocation();
  const waitingTasks = useMemo(
    () => [...tasks.values()].filter((task) => laneOf(task) === "needsYou").length,
    [tasks],
  );
  const forgePause = project.forge_pause;
  const counts: Partial<Record<string, number>> = { board: waitingTasks, forge: forgePause ? 1 : 0 };
  // A pause on a failed task is that task's, and counts once.
  const needsYou = waitingTasks + (forgePause && forgePause.task == null ? 1 : 0);
  const pause = useAction(() => answer(api.POST("/projects/{id}/pause", at(project.id))), {
    onError: report,
  });
  useKeys(Object.fromEntries(PAGES.map(([, href], index) => [index + 1, () => go(href)])));
  useLayoutEffect(() => {
    document.title = `${needsYou ? `(${needsYou}) ` : ""}${inert(project.name)} · Maestro`;
  }, [needsYou, project.name]);

  const isAmbiguous = (name: string) => projects.filter((other) => other.name === name).length > 1;
  return (
    <header className="top-bar">
      <img src="/icon.svg" alt="Maestro" width={22} height={22} />
      <select
        aria-label={t.shell.project}
        title={inert(project.root)}
        value={project.id}
        onChange={(event) => go(`~/projects/${event.target.value}`)}
      >
        {projects.map(({ id, name, root }) => (
          <option key={id} value={id}>
            {inert(isAmbiguous(name) ? root : name)}
          </option>
        ))}
      </select>
      <nav aria-label={t.shell.pages}>
        {PAGES.map(([page, href]) => (
          <Tab key={page} href={href} isCurrent={href === (path.startsWith("/tasks/") ? "/" : path)}>
            {t.pages[page]}
            {Boolean(counts[page]) && <span className="badge attention">{count(counts[page]!)}</span>}
          </Tab>
        ))}
      </nav>
      <span className="grow" />
      {project.cost_today_usd != null && (
        <span className="muted wide-only">{t.shell.costToday(dollars(project.cost_today_usd))}</span>
      )}
      {!project.paused && (
        <button
          className="icon"
          title={t.shell.pause}
          aria-label={t.shell.pause}
          onClick={() => pause.mutate()}
        >
          <Pause />
        </button>
      )}
      <ThemeButton />
      <button className="icon wide-only" title={t.keys.title} aria-label={t.keys.title} onClick={onShortcuts}>
        <Keyboard />
      </button>
      <button className="primary" onClick={onNewTask}>
        <Plus />
        {t.form.newTask}
      </button>
    </header>
  );
}

const THEMES = {
  system: { Icon: SunMoon, next: "dark" },
  dark: { Icon: Moon, next: "light" },
  light: { Icon: Sun, next: "system" },
} as const;

function ThemeButton() {
  const [theme, setTheme] = useStored<keyof typeof THEMES>("theme", "system");
  useLayoutEffect(() => {
    document.documentElement.dataset.theme = theme;
  }, [theme]);
  const { Icon, next } = THEMES[theme];
  return (
    <button
      className="icon"
      title={t.themes[theme]}
      aria-label={t.themes[theme]}
      onClick={() => setTheme(next)}
    >
      <Icon />
    </button>
  );
}
