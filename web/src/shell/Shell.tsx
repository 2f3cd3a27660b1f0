import { useState } from "react";
import { Redirect, Route, Switch } from "wouter";

import { Refusal } from "../api/client";
import { SignedOut } from "../api/session";
import { BoardContext, useWatch } from "../api/watch";
import { ForgePage } from "../forge/ForgePage";
import { Lanes } from "../lanes/Lanes";
import { QueuePage } from "../project/QueuePage";
import { SettingsPage } from "../project/SettingsPage";
import { StatsPage } from "../project/StatsPage";
import { NewTask } from "../task/TaskForm";
import { TaskPage } from "../task/TaskPage";
import { t } from "../text/language";
import { useKeys } from "../ui/keys";
import { Pending } from "../ui/Notice";
import { Banners } from "./Banners";
import { Shortcuts } from "./Shortcuts";
import { Splash } from "./Splash";
import { TopBar } from "./TopBar";

export function Shell({ id }: { id: number }) {
  const { board, interruption } = useWatch(id);
  const [dialog, setDialog] = useState<"new" | "keys">();
  const close = () => setDialog(undefined);
  useKeys({ n: () => setDialog("new"), "?": () => setDialog("keys") });

  const cause = interruption?.cause;
  if (cause instanceof SignedOut) return <Splash title={t.shell.signedOut} text={t.shell.signInHow} />;
  if (cause instanceof Refusal && cause.status < 500) return <Redirect to="~/" replace />;
  if (!board) return <Pending error={cause} />;
  return (
    <BoardContext value={board}>
      <TopBar onNewTask={() => setDialog("new")} onShortcuts={() => setDialog("keys")} />
      <main>
        <Banners isConnected={!interruption} />
        <Switch>
          <Route path="/tasks/:id/:tab?">
            {({ id, tab }) => <TaskPage key={id} id={Number(id)} tab={tab} />}
          </Route>
          <Route path="/forge" component={ForgePage} />
          <Route path="/queue" component={QueuePage} />
          <Route path="/stats" component={StatsPage} />
          <Route path="/settings" component={SettingsPage} />
          <Route>
            <Lanes onNewTask={() => setDialog("new")} />
          </Route>
        </Switch>
      </main>
      {dialog === "new" && <NewTask onClose={close} />}
      {dialog === "keys" && <Shortcuts onClose={close} />}
    </BoardContext>
  );
}
