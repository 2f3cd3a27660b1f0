import { answer, api, at, Refusal } from "../api/client";
import { useLive } from "../api/queries";
import type { Schemas } from "../api/types";
import { useBoard } from "../api/watch";

export type Forge = Schemas["ForgeView"];

/** The project's latest forge, or `null` if it never had one. */
export function useForge() {
  const { id } = useBoard().project;
  return useLive(["forge", id], () =>
    answer(api.GET("/projects/{id}/forge", at(id))).catch((error: unknown) => {
      if (error instanceof Refusal && error.status === 404) return null;
      throw error;
    }),
  );
}
