import { useState } from "react";

/** State that this browser remembers. A component whose `name` changes needs a `key`. */
export function useStored<T>(name: string, initial: T) {
  const key = `maestro.${name}`;
  const [value, setValue] = useState(
    () => (JSON.parse(localStorage.getItem(key) ?? "null") as T | null) ?? initial,
  );
  const store = (next: T) => {
    setValue(next);
    if (JSON.stringify(next) === JSON.stringify(initial)) localStorage.removeItem(key);
    else localStorage.setItem(key, JSON.stringify(next));
  };
  return [value, store] as const;
}
