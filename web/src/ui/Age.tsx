import { useEffect, useState } from "react";

import { duration, moment } from "../text/units";

const MINUTE = 60_000;

/** How long ago, kept current. */
export function Age({ since }: { since: number }) {
  const [, redraw] = useState(0);
  const age = Math.max(Date.now() - since, 1000);
  useEffect(() => {
    const timer = setTimeout(() => redraw(Date.now()), age < MINUTE ? 1000 : MINUTE / 2);
    return () => clearTimeout(timer);
  });
  return (
    <time
      dateTime={new Date(since).toISOString()}
      // Only when it can be seen, as the first date that a page formats holds up a frame or two.
      onPointerEnter={({ currentTarget }) => (currentTarget.title = moment(since))}
    >
      {duration(age, 0)}
    </time>
  );
}
