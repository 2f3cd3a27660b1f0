import { useId, type ReactNode } from "react";

import { useAction } from "../api/queries";
import { t } from "../text/language";
import { submitOnModifiedEnter } from "./keys";
import { Failure, Words } from "./Notice";

export interface Fields {
  text: (name: string) => string;
  /** A field that holds an item on each line. */
  lines: (name: string) => string[];
  /** A field that holds numbers, as `#3, 7`. */
  numbers: (name: string) => number[];
}

/** For the `pattern` of a field that is read with `numbers`. */
export const NUMBERS = "[0-9#,\\s]*";

function read(form: HTMLFormElement): Fields {
  const data = new FormData(form);
  const text = (name: string) => (data.get(name) as string | null) ?? "";
  return {
    text,
    lines: (name) =>
      text(name)
        .split("\n")
        .map((line) => line.trim())
        .filter(Boolean),
    numbers: (name) => text(name).match(/\d+/g)?.map(Number) ?? [],
  };
}

export interface FormProps {
  submit: string;
  isDangerous?: boolean;
  send: (fields: Fields) => Promise<unknown>;
  /** After it is sent or given up. Without it, the form stays and has no way to give up. */
  onDone?: () => void;
  children?: ReactNode;
}

/** Sends once, and keeps what was typed if it is refused. */
export function Form({ submit, isDangerous, send, onDone, children }: FormProps) {
  const action = useAction(send, { onSuccess: onDone });
  return (
    <form
      className="stack"
      onKeyDown={submitOnModifiedEnter}
      onSubmit={(event) => {
        event.preventDefault();
        if (!action.isPending) action.mutate(read(event.currentTarget));
      }}
    >
      {children}
      <Failure error={action.error} />
      <div className="row end">
        {onDone && (
          <button type="button" onClick={onDone}>
            {t.dismiss}
          </button>
        )}
        <button className={isDangerous ? "danger" : "primary"} disabled={action.isPending}>
          {submit}
        </button>
      </div>
    </form>
  );
}

export function Field({ label, help, children }: { label: string; help?: string; children: ReactNode }) {
  const helpId = useId();
  return (
    <div className="field" role="group" aria-describedby={help && helpId}>
      <label>
        <span>{label}</span>
        {children}
      </label>
      {help && (
        <small id={helpId}>
          <Words>{help}</Words>
        </small>
      )}
    </div>
  );
}

/** The options of a `select`, from names by value. */
export function Options({ of }: { of: Record<string, string> }) {
  return Object.entries(of).map(([value, name]) => (
    <option key={value} value={value}>
      {name}
    </option>
  ));
}
