import { Check, Copy } from "lucide-react";
import { useState } from "react";

import { inert } from "../text/inert";
import { t } from "../text/language";

export function Copyable({ label, text }: { label: string; text: string }) {
  const [isCopied, setIsCopied] = useState(false);
  const shown = inert(text);
  return (
    <div className="copyable">
      <div className="row">
        <h3 className="grow">{label}</h3>
        <button
          className="icon"
          aria-label={t.labelled(t.copy, label)}
          onClick={() => void navigator.clipboard.writeText(shown).then(() => setIsCopied(true))}
        >
          {isCopied ? <Check /> : <Copy />}
        </button>
      </div>
      <pre tabIndex={0}>{shown}</pre>
    </div>
  );
}
