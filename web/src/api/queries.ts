import { QueryClient, queryOptions, useMutation, useQuery } from "@tanstack/react-query";

import { chooseLanguage } from "../text/language";
import { duration } from "../text/units";
import { answer, api, at, serverEvents } from "./client";
import type { Schemas } from "./types";

// Loopback works with no network, and what changes is announced, so nothing is fetched on a guess.
export const queries = new QueryClient({
  defaultOptions: {
    queries: { networkMode: "always", retry: false, refetchOnWindowFocus: false },
    mutations: { networkMode: "always" },
  },
});

const LIVE = "live";

/** A query that is asked again whenever the project changes. Its answer is not kept, as it would be old. */
export function useLive<T>(key: unknown[], read: () => Promise<T>) {
  return useQuery({ queryKey: [LIVE, ...key], queryFn: read, gcTime: 0 });
}

let refreshed = Promise.resolve();
let isQueued = false;

/** One round at a time, so that a stream of changes neither piles up requests nor starves them. */
export function refreshLive(): Promise<void> {
  if (isQueued) return refreshed;
  isQueued = true;
  refreshed = refreshed.then(async () => {
    isQueued = false;
    await queries.cancelQueries({ queryKey: [LIVE] });
    await queries.invalidateQueries({
      predicate: ({ queryKey, state }) => queryKey[0] === LIVE || state.error instanceof TypeError,
    });
  });
  return refreshed;
}

/** Something a person does. It stays pending until the page shows its outcome. */
export function useAction<T, Given = void>(
  act: (given: Given) => Promise<T>,
  handlers: { onSuccess?: (result: T) => void; onError?: (error: Error) => void } = {},
) {
  return useMutation({ mutationFn: act, ...handlers, onSettled: refreshLive });
}

/** Nothing that has words is drawn before it has succeeded. */
export const useLanguage = () =>
  useQuery({
    queryKey: ["catalogue"],
    queryFn: async () => {
      const catalogue = await answer(api.GET("/board/catalogue"));
      chooseLanguage(catalogue);
      // A page is slow to format its first number, so it does that while the tasks are on their way.
      duration(0);
      return catalogue;
    },
    staleTime: Infinity,
  });

export const useProjects = () => useLive(["projects"], () => answer(api.GET("/projects")));

export const useTask = (id: number) => useLive(["task", id], () => answer(api.GET("/tasks/{id}", at(id))));

/** The files that differ between two commits of a task. */
export const diffQuery = ({ task, from, to }: { task: number; from?: string; to: string }) =>
  queryOptions({
    queryKey: ["diff", task, from, to],
    queryFn: () =>
      answer(api.GET("/tasks/{id}/diff", { params: { path: { id: task }, query: { from, to } } })),
    staleTime: Infinity,
  });

/** Sets git to work on a task's newest change, so that the page can start up meanwhile. The page reports any failure. */
export async function askForChange(task: number) {
  const view = await answer(api.GET("/tasks/{id}", at(task))).catch(() => undefined);
  const to = view?.attempts.at(-1)?.commit;
  if (to) void queries.prefetchQuery(diffQuery({ task, to }));
}

const RECENT_EVENTS = 500;

export function useEvents(of: { project: number } | { task: number }) {
  return useLive(["events", of], async () => {
    const query = { ...of, tail: RECENT_EVENTS, follow: false };
    const events: Schemas["EventNotification"][] = [];
    for await (const { data } of serverEvents(api.GET("/events", { params: { query }, parseAs: "stream" }))) {
      events.push(JSON.parse(data) as Schemas["EventNotification"]);
    }
    return events;
  });
}
