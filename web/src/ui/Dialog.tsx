import { X } from "lucide-react";
import { useId, useLayoutEffect, useRef, type ReactNode } from "react";

import { t } from "../text/language";
import { Form, type FormProps } from "./Form";

interface Props {
  title: string;
  onClose: () => void;
  children?: ReactNode;
}

export function Dialog({ title, onClose, children }: Props) {
  const dialog = useRef<HTMLDialogElement>(null);
  const heading = useId();
  useLayoutEffect(() => {
    const element = dialog.current!;
    element.showModal();
    element.querySelector<HTMLElement>("input, textarea")?.focus();
    // Closing, unlike removing, gives the focus back.
    return () => element.close();
  }, []);
  return (
    <dialog ref={dialog} aria-labelledby={heading} onClose={onClose}>
      <div className="row">
        <h2 id={heading} className="grow">
          {title}
        </h2>
        <button className="icon" aria-label={t.close} onClick={onClose}>
          <X />
        </button>
      </div>
      {children}
    </dialog>
  );
}

export function FormDialog({ title, onClose, ...form }: Props & Omit<FormProps, "onDone">) {
  return (
    <Dialog title={title} onClose={onClose}>
      <Form {...form} onDone={onClose} />
    </Dialog>
  );
}
