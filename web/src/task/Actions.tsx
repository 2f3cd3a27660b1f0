import { useQuery } from "@tanstack/react-query";
import { Ellipsis } from "lucide-react";
import { useId, useState } from "react";
import { useLocation } from "wouter";

import { answer, api, at } from "../api/client";
import { useAction } from "../api/queries";
import type { Task } from "../api/types";
import { language, t } from "../text/language";
import { Copyable } from "../ui/Copyable";
import { Dialog, FormDialog } from "../ui/Dialog";
import { Field, Form } from "../ui/Form";
import { Pending, Words } from "../ui/Notice";
import { report } from "../ui/Toast";
import { EditTask } from "./TaskForm";

interface DialogProps {
  task: Task;
  onClose: () => void;
}

const DIALOGS = {
  retry: Retry,
  waive: Waive,
  edit: EditTask,
  takeover: Takeover,
  export: Export,
  revert: Revert,
  cancel: Cancel,
};
type Name = keyof typeof DIALOGS | "start" | "pause" | "resume";

/** The red gates of its head, but for the project's own commands, which cannot be waived. */
const waivable = (task: Task) =>
  (task.attempts.findLast(({ commit }) => commit === task.head)?.gates ?? [])
    .filter(({ gate, outcome }) => outcome === "failed" && !/^(setup|verify|checks\..*)$/.test(gate))
    .map(({ gate }) => gate);

/** What is worth offering. The daemon decides what is allowed, and says why not. */
function offers(task: Task): { first: Name[]; more: Name[] } {
  const { status } = task;
  const isOpen = status !== "done" && status !== "cancelled";
  const isStopped = status === "needs_attention" || status === "failed";
  const offered = (all: [Name, unknown][]) => all.filter(([, applies]) => applies).map(([name]) => name);
  return {
    first: offered([
      ["start", ["waiting.held", "waiting.autonomy"].includes(task.waiting_message?.key ?? "")],
      ["resume", status === "paused"],
      ["retry", isStopped],
    ]),
    more: offered([
      ["edit", isOpen],
      ["pause", isOpen && status !== "paused"],
      ["waive", isOpen && waivable(task).length],
      ["takeover", isOpen],
      ["export", task.head],
      ["revert", task.landed],
      ["cancel", isOpen],
    ]),
  };
}

export function Actions({ task }: { task: Task }) {
  const [open, setOpen] = useState<keyof typeof DIALOGS>();
  const menu = useId();
  const steer = useAction(
    (verb: "start" | "pause" | "resume") => answer(api.POST(`/tasks/{id}/${verb}`, at(task.id))),
    { onError: report },
  );
  const choose = (name: Name) =>
    name === "start" || name === "pause" || name === "resume" ? steer.mutate(name) : setOpen(name);
  const { first, more } = offers(task);
  const Open = open && DIALOGS[open];
  return (
    <div className="row">
      {first.map((name) => (
        <button key={name} className="primary" disabled={steer.isPending} onClick={() => choose(name)}>
          {t.actions[name]}
        </button>
      ))}
      {more.length > 0 && (
        <button popoverTarget={menu} onClick={(event) => placeUnder(event.currentTarget, menu)}>
          <Ellipsis />
          {t.actions.more}
        </button>
      )}
      <div id={menu} className="menu" popover="auto">
        {more.map((name) => (
          <button
            key={name}
            className={name}
            popoverTarget={menu}
            popoverTargetAction="hide"
            onClick={() => choose(name)}
          >
            {t.actions[name]}
          </button>
        ))}
      </div>
      {Open && <Open task={task} onClose={() => setOpen(undefined)} />}
    </div>
  );
}

function placeUnder(button: HTMLElement, menu: string) {
  const { bottom, right } = button.getBoundingClientRect();
  Object.assign(document.getElementById(menu)!.style, {
    top: `${bottom + 4}px`,
    right: `${innerWidth - right}px`,
  });
}

function Retry({ task, onClose }: DialogProps) {
  return (
    <FormDialog
      title={t.actions.retry}
      submit={t.actions.retry}
      onClose={onClose}
      send={({ text }) =>
        answer(api.POST("/tasks/{id}/retry", { ...at(task.id), body: { note: text("note") } }))
      }
    >
      <Field label={t.actions.note} help={t.actions.noteHelp}>
        <textarea name="note" rows={4} />
      </Field>
    </FormDialog>
  );
}

function Waive({ task, onClose }: DialogProps) {
  // The commit that was on screen when it opened.
  const [{ commit, gates }] = useState({ commit: task.head, gates: waivable(task) });
  return (
    <FormDialog
      title={t.actions.waive}
      submit={t.actions.waive}
      isDangerous
      onClose={onClose}
      send={() => answer(api.POST("/tasks/{id}/waive", { ...at(task.id), body: { gates, commit } }))}
    >
      <p>
        <Words>{t.actions.waiveWhat(gates.map((gate) => `\`${gate}\``).join(", "))}</Words>
      </p>
    </FormDialog>
  );
}

function Cancel({ task, onClose }: DialogProps) {
  const send = () => answer(api.POST("/tasks/{id}/cancel", at(task.id)));
  return (
    <FormDialog title={t.actions.cancel} submit={t.actions.cancel} isDangerous send={send} onClose={onClose}>
      <p>{t.actions.cancelWhat}</p>
    </FormDialog>
  );
}

function Revert({ task, onClose }: DialogProps) {
  const [, go] = useLocation();
  const send = async () => go(`/tasks/${(await answer(api.POST("/tasks/{id}/revert", at(task.id)))).id}`);
  return (
    <FormDialog title={t.actions.revert} submit={t.actions.revert} isDangerous send={send} onClose={onClose}>
      <p>{t.actions.revertWhat}</p>
    </FormDialog>
  );
}

function Takeover({ task, onClose }: DialogProps) {
  const [worktree, setWorktree] = useState<string>();
  const send = async () =>
    setWorktree((await answer(api.POST("/tasks/{id}/takeover", at(task.id)))).worktree);
  return (
    <Dialog title={t.actions.takeover} onClose={onClose}>
      <p>{t.actions.takeoverWhat}</p>
      {worktree === undefined ? (
        <Form submit={t.actions.takeover} send={send} />
      ) : (
        <>
          <Copyable label={t.facts.worktree} text={worktree} />
          <Copyable label={t.actions.conversation} text={`maestro takeover ${task.id}`} />
        </>
      )}
    </Dialog>
  );
}

function Export({ task, onClose }: DialogProps) {
  const { data, error } = useQuery({
    queryKey: ["export", task.id],
    queryFn: () =>
      answer(api.GET("/tasks/{id}/export", { params: { path: { id: task.id }, query: { language } } })),
    gcTime: 0,
  });
  return (
    <Dialog title={t.actions.export} onClose={onClose}>
      {data ? (
        <>
          <Copyable label={t.actions.push} text={`git push REMOTE ${data.branch}`} />
          <Copyable label={t.form.title} text={data.title} />
          <Copyable label={t.form.body} text={data.body} />
        </>
      ) : (
        <Pending error={error} />
      )}
    </Dialog>
  );
}
