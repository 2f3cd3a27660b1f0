import { Words } from "../ui/Notice";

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
