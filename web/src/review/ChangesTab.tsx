import { useEffect, useState } from "react";
import { useSearchParams } from "wouter";

import type { Task } from "../api/types";
import { t } from "../text/language";
import { Change } from "./Change";

/** The commit stays as it was opened, whatever the task does meanwhile, until the person asks for the newer one. */
export function ChangesTab({ task }: { task: Task }) {
  const [query, setQuery] = useSearchParams();
  const latest = task.attempts.at(-1)?.commit;
  const [opened, setOpened] = useState(latest);
  useEffect(() => setOpened((commit) => commit ?? latest), [latest]);
  const attempt = task.attempts.findLast(({ commit }) => commit === (query.get("commit") ?? opened));
  if (!attempt) return <p className="vacant">{t.review.none}</p>;
  const showLatest = () => {
    setOpened(latest);
    setQuery({});
  };
  return (
    <Change
      key={attempt.commit}
      task={task}
      attempt={attempt}
      onShowLatest={attempt.commit === latest ? undefined : showLatest}
    />
  );
}
