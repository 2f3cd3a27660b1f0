import type { Message } from "../api/types";
import { catalogue, t } from "./language";
import { moment } from "./units";

type Argument = NonNullable<Message["args"]>[string];

function word(argument: Argument): string {
  if (typeof argument === "string") return argument;
  return typeof argument === "number" ? moment(argument) : say(argument);
}

function fill(template: string, { args = {} }: Message): string {
  return template.replace(/%\{(\w+)\}/g, (placeholder, name: string) => word(args[name] ?? placeholder));
}

/** The message in words. A key that the catalogue lacks is shown as it is. */
export const say = (message: Message) => fill(catalogue[message.key] ?? message.key, message);

/** The catalogue holds fragments. A name that opens one keeps its case. */
export function sentence(message: Message): string {
  const text = say(message);
  return catalogue[message.key]?.startsWith("%{") ? text : capitalised(text);
}

export const capitalised = (text: string) => text.charAt(0).toUpperCase() + text.slice(1);

/** What a person can do about it: the hints of the messages inside it, then its own. */
export function hint(message: Message): string {
  const inner = Object.values(message.args ?? {}).map((value) =>
    typeof value === "object" ? hint(value) : "",
  );
  const own = fill(catalogue[`${message.key}_hint`] ?? "", message);
  return [...inner, own].filter(Boolean).join(t.clauseBreak);
}
