import { useSyncExternalStore } from "react";

/** The width at which the style sheets change to a phone's layout. */
const narrow = matchMedia("(width <= 760px)");

function subscribe(notify: () => void) {
  narrow.addEventListener("change", notify);
  return () => narrow.removeEventListener("change", notify);
}

export const useIsNarrow = () => useSyncExternalStore(subscribe, () => narrow.matches);
