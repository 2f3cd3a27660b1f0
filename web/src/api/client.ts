import { EventSourceParserStream, type EventSourceMessage } from "eventsource-parser/stream";
import createClient from "openapi-fetch";

import type { paths } from "./schema";
import { SignedOut, signedFetch } from "./session";
import type { Schemas } from "./types";

export const api = createClient<paths>({ baseUrl: "/api", fetch: signedFetch });

/** The daemon answered, and said no. */
export class Refusal extends Error {
  constructor(
    readonly status: number,
    readonly body: Schemas["ErrorResponse"],
  ) {
    super(body.error);
  }
}

type Call<T> = Promise<{ data?: T; error?: Schemas["ErrorResponse"]; response: Response }>;

export async function answer<T>(call: Call<T>): Promise<T> {
  const { data, error, response } = await call;
  if (error) throw new Refusal(response.status, error);
  return data as T;
}

/** The parameters of a route that takes only an id. */
export const at = (id: number) => ({ params: { path: { id } } });

/** Server-sent events. `EventSource` cannot carry a credential. */
export async function* serverEvents(
  call: Call<ReadableStream<Uint8Array<ArrayBuffer>> | null>,
): AsyncGenerator<EventSourceMessage> {
  const body = await answer(call);
  if (!body) return;
  const reader = body
    .pipeThrough(new TextDecoderStream())
    .pipeThrough(new EventSourceParserStream())
    .getReader();
  for (let read = await reader.read(); !read.done; read = await reader.read()) yield read.value;
}

const RECONNECT_MS = 500;

/** Runs `follow` again whenever the connection drops, until it returns true, is refused or is aborted. */
export async function persist(
  signal: AbortSignal,
  follow: () => Promise<boolean>,
  onBreak: (cause: unknown) => void,
) {
  while (!signal.aborted) {
    let cause: unknown;
    try {
      if (await follow()) return;
    } catch (error) {
      cause = error;
    }
    if (signal.aborted) return;
    onBreak(cause);
    if (cause instanceof SignedOut || (cause instanceof Refusal && cause.status < 500)) return;
    await new Promise((resolve) => setTimeout(resolve, RECONNECT_MS));
  }
}
