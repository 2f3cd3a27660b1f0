import { SignedOut } from "../api/session";
import { t } from "../text/language";
import { Pending, Words } from "../ui/Notice";

export function Splash({ title, text }: { title: string; text: string }) {
  return (
    <main className="splash">
      <img src="/icon.svg" alt="" width={44} height={44} />
      <h1>{title}</h1>
      <p className="muted">
        <Words>{text}</Words>
      </p>
    </main>
  );
}

/** Stands in for the whole page. */
export function Waiting({ error }: { error: unknown }) {
  if (error instanceof SignedOut) return <Splash title={t.shell.signedOut} text={t.shell.signInHow} />;
  return <Pending error={error} />;
}
