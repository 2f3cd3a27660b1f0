import { X } from "lucide-react";
import { useEffect, useState, type ReactNode } from "react";

import { t } from "../text/language";
import { Failure, Notice } from "./Notice";

const SHOWN_MS = 4000;

let show: (content: ReactNode, stays: boolean) => void = () => {};

export const announce = (text: string) => show(<Notice tone="good">{text}</Notice>, false);

/** A failure stays until it is dismissed. */
export const report = (error: unknown) => show(<Failure error={error} />, true);

export function Toast() {
  const [toast, setToast] = useState<{ content: ReactNode; stays: boolean }>();
  useEffect(() => {
    show = (content, stays) => setToast({ content, stays });
    if (!toast || toast.stays) return;
    const timer = setTimeout(() => setToast(undefined), SHOWN_MS);
    return () => clearTimeout(timer);
  }, [toast]);
  return (
    <div className="toast" role="status">
      {toast?.content}
      {toast?.stays && (
        <button className="icon" aria-label={t.close} onClick={() => setToast(undefined)}>
          <X />
        </button>
      )}
    </div>
  );
}
