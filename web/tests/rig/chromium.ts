import { execFileSync } from "node:child_process";

/** The system's own Chromium, or the one that `CHROMIUM` names. */
export const launchOptions = {
  executablePath:
    process.env.CHROMIUM ?? execFileSync("sh", ["-c", "command -v chromium"], { encoding: "utf8" }).trim(),
  args: ["--disable-gpu", "--disable-quic", "--font-render-hinting=none"],
};
