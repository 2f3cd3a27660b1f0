import { Redirect, Route, Switch } from "wouter";

import { ForgePage } from "../forge/ForgePage";
import { QueuePage } from "../project/QueuePage";
import { SettingsPage } from "../project/SettingsPage";
import { StatsPage } from "../project/StatsPage";
import { TaskPage } from "../task/TaskPage";

/** Every page but the lanes. */
export function Pages() {
  return (
    <Switch>
      <Route path="/tasks/:id/:tab?">
        {({ id, tab }) => <TaskPage key={id} id={Number(id)} tab={tab} />}
      </Route>
      <Route path="/forge" component={ForgePage} />
      <Route path="/queue" component={QueuePage} />
      <Route path="/stats" component={StatsPage} />
      <Route path="/settings" component={SettingsPage} />
      <Redirect to="/" replace />
    </Switch>
  );
}
