// The browser's half of crates/server/src/board/sign_in.rs.

const STORED = "maestro.key";

export class SignedOut extends Error {}

/** Takes the one-time code out of the address, and exchanges it for a key. A spent code leaves an older key in place. */
export async function redeemCode() {
  const code = new URLSearchParams(location.hash.slice(1)).get("code");
  if (code === null) return;
  history.replaceState(null, "", location.pathname + location.search);
  const headers = { "content-type": "application/json" };
  const response = await fetch("/sign-in", { method: "POST", headers, body: JSON.stringify({ code }) });
  if (response.ok) localStorage.setItem(STORED, await response.text());
}

async function prove(): Promise<string> {
  const stored = localStorage.getItem(STORED);
  if (stored === null) throw new SignedOut();
  const { expires, key } = JSON.parse(stored) as { expires: number; key: string };
  const challenge = await (await fetch("/sign-in")).arrayBuffer();
  const algorithm = { name: "HMAC", hash: "SHA-256" };
  const signer = await crypto.subtle.importKey("raw", new TextEncoder().encode(key), algorithm, false, [
    "sign",
  ]);
  const signature = new Uint8Array(await crypto.subtle.sign("HMAC", signer, challenge));
  return `${expires}.${Array.from(signature, (byte) => byte.toString(16).padStart(2, "0")).join("")}`;
}

/** Requests that start together share one. */
let proof: Promise<string> | undefined;

/** A refused proof is made once more, as each start of the daemon brings a new challenge. */
export async function signedFetch(request: Request): Promise<Response> {
  for (const isStale of [false, true]) {
    if (isStale || proof === undefined) {
      proof = prove();
      proof.catch(() => (proof = undefined));
    }
    request.headers.set("authorization", `Bearer ${await proof}`);
    const response = await fetch(request.clone());
    if (response.status !== 401) return response;
  }
  throw new SignedOut();
}
