import { t } from "../text/language";
import { Dialog } from "../ui/Dialog";

const SHORTCUTS = [
  ["pages", "1 … 5"],
  ["newTask", "n"],
  ["search", "/"],
  ["cards", "↑ ↓ ← →"],
  ["back", "Esc"],
  ["files", "j k"],
  ["lines", "↑ ↓ Enter"],
  ["approve", "a Enter"],
  ["reject", "r"],
  ["send", "Ctrl Enter"],
] as const;

export function Shortcuts({ onClose }: { onClose: () => void }) {
  return (
    <Dialog title={t.keys.title} onClose={onClose}>
      <dl className="shortcuts">
        {SHORTCUTS.map(([name, keys]) => (
          <div key={name} className="row">
            <dt className="grow">{t.keys[name]}</dt>
            <dd>{keys.split(" ").map((key) => (key === "…" ? key : <kbd key={key}>{key}</kbd>))}</dd>
          </div>
        ))}
      </dl>
    </Dialog>
  );
}
