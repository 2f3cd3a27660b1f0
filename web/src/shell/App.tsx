import { Redirect, Route, Switch } from "wouter";

import { useLanguage, useProjects } from "../api/queries";
import { t } from "../text/language";
import { Toast } from "../ui/Toast";
import { Shell } from "./Shell";
import { Splash, Waiting } from "./Splash";

export function App() {
  return (
    <>
      <Switch>
        <Route path="/projects/:id" nest>
          {({ id }) => <Shell key={id} id={Number(id)} />}
        </Route>
        <Route component={FirstProject} />
      </Switch>
      <Toast />
    </>
  );
}

function FirstProject() {
  const language = useLanguage();
  const { data: projects, error } = useProjects();
  if (!projects || !language.isSuccess) return <Waiting error={error ?? language.error} />;
  if (!projects[0]) return <Splash title={t.shell.noProject} text={t.shell.noProjectHow} />;
  return <Redirect to={`/projects/${projects[0].id}`} replace />;
}
