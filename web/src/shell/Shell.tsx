import { useQuery } from "@tanstack/react-query";
import { useState } from "react";
import { Redirect, useLocation } from "wouter";

import { Refusal } from "../api/client";
import { useLanguage } from "../api/queries";
import { SignedOut } from "../api/session";
import { BoardContext, useWatch } from "../api/watch";
import { Lanes } from "../lanes/Lanes";
import { NewTask } from "../task/TaskForm";
import { useKeys } from "../ui/keys";
import { Banners } from "./Banners";
import { Shortcuts } from "./Shortcuts";
import { Waiting } from "./Splash";
import { TopBar } from "./TopBar";

/** Their libraries are slow to set up, so neither the first requests nor the lanes wait for that. */
const usePages = (isWanted: boolean) =>
  useQuery({
    queryKey: ["pages"],
    queryFn: async () => (await import("./Pages")).Pages,
    enabled: isWanted,
    staleTime: Infinity,
  }).data;

export function Shell({ id }: { id: number }) {
  const language = useLanguage();
  const { board, interruption } = useWatch(id);
  const isAtLanes = useLocation()[0] === "/";
  const Pages = usePages(language.isSuccess && !isAtLanes);
  const [dialog, setDialog] = useState<"new" | "keys">();
  const close = () => setDialog(undefined);
  useKeys({ n: () => setDialog("new"), "?": () => setDialog("keys") });

  const cause = interruption?.cause;
  if (cause instanceof Refusal && cause.status < 500) return <Redirect to="~/" replace />;
  if (!board || !language.isSuccess || cause instanceof SignedOut)
    return <Waiting error={cause ?? language.error} />;
  return (
    <BoardContext value={board}>
      <TopBar onNewTask={() => setDialog("new")} onShortcuts={() => setDialog("keys")} />
      <main>
        <Banners isConnected={!interruption} />
        {isAtLanes ? <Lanes onNewTask={() => setDialog("new")} /> : Pages && <Pages />}
      </main>
      {dialog === "new" && <NewTask onClose={close} />}
      {dialog === "keys" && <Shortcuts onClose={close} />}
    </BoardContext>
  );
}
