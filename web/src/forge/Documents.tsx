import { Pencil } from "lucide-react";
import { useEffect, useState } from "react";

import { answer, api } from "../api/client";
import { useLive } from "../api/queries";
import type { Schemas } from "../api/types";
import { inert } from "../text/inert";
import { t } from "../text/language";
import { Form, type Fields } from "../ui/Form";
import { Markdown } from "../ui/Markdown";
import { Pending } from "../ui/Notice";
import type { Forge } from "./useForge";

type Name = Schemas["ForgeDocument"];

/** The others are reports. */
const EDITABLE: Name[] = ["features", "architecture", "tasks"];

interface Props {
  forge: Forge;
  isEditing: boolean;
  onEditing: (isEditing: boolean) => void;
}

export function Documents({ forge: { project, pause, documents }, isEditing, onEditing }: Props) {
  const [chosen, setChosen] = useState<Name>();
  useEffect(() => () => onEditing(false), [onEditing]);
  const shown = chosen ?? pause?.document ?? documents.at(-1);
  if (!shown) return null;
  return (
    <section className="panel stack" aria-label={t.forge.documentsLabel}>
      <div className="row documents">
        <div className="grow">
          {documents.map((name) => (
            <button
              key={name}
              className="plain"
              aria-pressed={name === shown}
              disabled={isEditing}
              onClick={() => setChosen(name)}
            >
              {t.forge.documents[name]}
            </button>
          ))}
        </div>
        {pause && EDITABLE.includes(shown) && !isEditing && (
          <button onClick={() => onEditing(true)}>
            <Pencil />
            {t.actions.edit}
          </button>
        )}
      </div>
      <Document project={project} name={shown} onSaved={isEditing ? () => onEditing(false) : undefined} />
    </section>
  );
}

/** With `onSaved`, it is being edited. */
function Document({ project, name, onSaved }: { project: number; name: Name; onSaved?: () => void }) {
  const route = "/projects/{id}/forge/documents/{document}";
  const params = { path: { id: project, document: name } };
  const { data, error, refetch } = useLive(["document", project, name], () =>
    answer(api.GET(route, { params })),
  );
  // The file may be edited on disk, which is no event of the daemon's.
  useEffect(() => {
    const reread = () => void refetch();
    addEventListener("focus", reread);
    return () => removeEventListener("focus", reread);
  }, [refetch]);
  if (!data) return <Pending error={error} />;
  if (!onSaved) return name === "tasks" ? <pre>{inert(data.text)}</pre> : <Markdown>{data.text}</Markdown>;
  const send = ({ text }: Fields) => answer(api.PUT(route, { params, body: { text: text("text") } }));
  return (
    <Form submit={t.save} send={send} onDone={onSaved}>
      <textarea
        name="text"
        className="mono tall"
        autoFocus
        aria-label={t.forge.documents[name]}
        defaultValue={data.text}
      />
    </Form>
  );
}
