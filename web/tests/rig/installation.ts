import { execFile, execFileSync } from "node:child_process";
import {
  mkdirSync,
  mkdtempSync,
  readFileSync,
  realpathSync,
  rmSync,
  symlinkSync,
  writeFileSync,
} from "node:fs";
import { tmpdir } from "node:os";
import { basename, dirname, join, resolve } from "node:path";
import { promisify } from "node:util";

import type { Task } from "../../src/api/types";

export const BINARY = resolve(
  import.meta.dirname,
  "../../..",
  process.env.MAESTRO_BINARY ?? "target/debug/maestro",
);

/** All that is on a test's PATH, so that it never finds an agent of this machine's. */
const TOOLS = execFileSync(
  "which",
  "awk basename cat chmod cut dirname git grep head mkdir mktemp mv paste rm sed seq sh sleep sort touch tr wc".split(
    " ",
  ),
  { encoding: "utf8" },
)
  .trim()
  .split("\n");

/** Runs `scripts/STEP.TASK`, or else `scripts/STEP`. With neither, it approves. */
const AGENT = `scripts="$(dirname "$0")/scripts"
prompt=$(cat)
hold_until() { until [ -e "$scripts/$1" ]; do sleep 0.05; done; }
for name in "$MAESTRO_STEP.$MAESTRO_TASK" "$MAESTRO_STEP"; do
    [ -e "$scripts/$name" ] && { . "$scripts/$name"; exit; }
done
echo '{"verdict": "approve", "summary": "It does what the task asks.", "findings": []}'
`;

/** A shell command that writes a file. */
export const writes = (path: string, text: string) =>
  `mkdir -p "$(dirname '${path}')"\ncat >'${path}' <<'END_OF_FILE'\n${text.trimEnd()}\nEND_OF_FILE\n`;

export const answers = (answer: unknown) =>
  `cat <<'END_OF_ANSWER'\n${JSON.stringify(answer)}\nEND_OF_ANSWER\n`;

/** A throwaway user with a repository, a daemon and a scripted agent. Nothing of the real user's reaches it. */
export class Installation {
  readonly folder = realpathSync(mkdtempSync(join(tmpdir(), "maestro-board-")));
  readonly repository = join(this.folder, "storefront");
  readonly env = {
    PATH: join(this.folder, "bin"),
    HOME: join(this.folder, "user"),
    MAESTRO_HOME: join(this.folder, "home"),
    GIT_CONFIG_NOSYSTEM: "1",
  };

  constructor() {
    mkdirSync(this.env.PATH);
    for (const tool of TOOLS) symlinkSync(tool, join(this.env.PATH, basename(tool)));
    this.write("agent.sh", AGENT);
    this.write("user/.gitconfig", "[user]\nname = Board test\nemail = test@example.invalid\n");
    this.configure("");
    this.script("execute", 'echo "$MAESTRO_TASK" >>"task-$MAESTRO_TASK.txt"');
    this.write("storefront/README.md", "# Storefront\n");
    this.git("init", "--quiet", "--initial-branch=main");
  }

  configure(toml: string) {
    const agent = `[agents.scripted]\nkind = "command"\ncommand = ["sh", "${this.folder}/agent.sh"]\n`;
    this.write("home/config.toml", `port = 0\n${toml}\n${agent}`);
  }

  /** Commits the repository's files and registers it. */
  async init(settings = 'verify = "true"') {
    this.git("add", ".");
    this.git("commit", "--quiet", "--message=Start");
    this.write("settings.toml", `agent = "scripted"\n${settings}\n`);
    await this.run("init", "--config", join(this.folder, "settings.toml"));
  }

  write(path: string, text: string, mode = 0o644) {
    mkdirSync(dirname(join(this.folder, path)), { recursive: true });
    writeFileSync(join(this.folder, path), text, { mode });
  }

  script(name: string, shell: string) {
    this.write(`scripts/${name}`, shell);
  }

  /** Lets an agent past `hold_until NAME`. */
  release(name: string) {
    this.script(name, "");
  }

  git(...args: string[]): string {
    return execFileSync("git", args, { cwd: this.repository, env: this.env, encoding: "utf8" }).trim();
  }

  async run(...args: string[]): Promise<string> {
    const options = { cwd: this.repository, env: this.env, maxBuffer: Infinity };
    return (await promisify(execFile)(BINARY, args, options)).stdout.trim();
  }

  /** For a command that may end by needing a person. */
  async runToRest(...args: string[]) {
    await this.run(...args).catch((error: { code: number } & Error) => {
      if (error.code !== 3) throw error;
    });
  }

  settle = (...ids: number[]) => this.runToRest("wait", "--timeout=60", ...ids.map(String));

  async json<T>(...args: string[]): Promise<T> {
    return JSON.parse(await this.run("--json", ...args)) as T;
  }

  add = async (...args: string[]) => (await this.json<Task>("add", ...args)).id;

  show = (id: number) => this.json<Task>("show", String(id));

  address = () => this.run("board", "--no-open");

  token = () => readFileSync(join(this.env.MAESTRO_HOME, "state/token"), "utf8");

  async remove() {
    await this.run("daemon", "stop", "--kill");
    rmSync(this.folder, { recursive: true, force: true, maxRetries: 3 });
  }
}
