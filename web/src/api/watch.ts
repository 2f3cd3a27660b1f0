import { createContext, use, useEffect, useState, useSyncExternalStore } from "react";

import { api, at, persist, serverEvents } from "./client";
import { refreshLive } from "./queries";
import type { Project, Schemas, Summary } from "./types";

export interface Board {
  project: Project;
  tasks: ReadonlyMap<number, Summary>;
}

export const BoardContext = createContext<Board | null>(null);
export const useBoard = () => use(BoardContext)!;

// Apart from the board, so that a chatty agent redraws one line and not every lane.
const activity = new Map<number, string | null | undefined>();
const activityChanges = new EventTarget();

const subscribeTo = (target: EventTarget, event: string) => (notify: () => void) => {
  target.addEventListener(event, notify);
  return () => target.removeEventListener(event, notify);
};
const onActivity = subscribeTo(activityChanges, "change");
const onVisibility = subscribeTo(document, "visibilitychange");

export const useActivity = (task: number) => useSyncExternalStore(onActivity, () => activity.get(task));

export const useIsHidden = () => useSyncExternalStore(onVisibility, () => document.hidden);

/** Follows a project. Each connection starts with all there is, so nothing is missed while it is down. */
export function useWatch(id: number) {
  const [board, setBoard] = useState<Board>();
  const [interruption, setInterruption] = useState<{ cause: unknown }>();
  const isHidden = useIsHidden();

  useEffect(() => {
    const stop = new AbortController();
    const { signal } = stop;
    const follow = async () => {
      let tasks = new Map<number, Summary>();
      const call = api.GET("/projects/{id}/watch", { ...at(id), parseAs: "stream", signal });
      for await (const { event, data } of serverEvents(call)) {
        if (event === "activity") {
          const { task, text } = JSON.parse(data) as Schemas["ActivityNotification"];
          if (task != null) activity.set(task, text);
        } else {
          const news = JSON.parse(data) as Schemas["WatchNotification"];
          if (news.tasks.length > 0) tasks = new Map(tasks);
          for (const task of news.tasks) {
            tasks.set(task.id, task);
            activity.set(task.id, task.activity);
          }
          setBoard({ project: news.project, tasks });
          setInterruption(undefined);
          void refreshLive();
        }
        activityChanges.dispatchEvent(new Event("change"));
      }
      return false;
    };
    const watch = () => persist(signal, follow, (cause) => setInterruption({ cause }));
    // A browser allows six connections to a host, so only one tab in the background keeps its own.
    if (isHidden) navigator.locks.request("background", { signal }, watch).catch(() => {});
    else void watch();
    return () => stop.abort();
  }, [id, isHidden]);

  return { board, interruption };
}
