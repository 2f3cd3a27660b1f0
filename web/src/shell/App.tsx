import { useQuery } from "@tanstack/react-query";
import { Redirect, Route, Switch } from "wouter";

import { answer, api } from "../api/client";
import { useProjects } from "../api/queries";
import { SignedOut } from "../api/session";
import { chooseLanguage, t } from "../text/language";
import { Pending } from "../ui/Notice";
import { Toast } from "../ui/Toast";
import { Shell } from "./Shell";
import { Splash } from "./Splash";

export function App() {
  const language = useQuery({
    queryKey: ["catalogue"],
    queryFn: async () => {
      const catalogue = await answer(api.GET("/board/catalogue"));
      chooseLanguage(catalogue);
      return catalogue;
    },
    staleTime: Infinity,
  });
  if (language.error instanceof SignedOut)
    return <Splash title={t.shell.signedOut} text={t.shell.signInHow} />;
  if (!language.isSuccess) return <Pending error={language.error} />;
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
  const { data: projects, error } = useProjects();
  if (!projects) return <Pending error={error} />;
  if (!projects[0]) return <Splash title={t.shell.noProject} text={t.shell.noProjectHow} />;
  return <Redirect to={`/projects/${projects[0].id}`} replace />;
}
