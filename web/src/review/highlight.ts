import { markEdits, tokenize, type HunkData, type HunkTokens } from "react-diff-view";
import bash from "refractor/bash";
import { refractor } from "refractor/core";
import cpp from "refractor/cpp";
import csharp from "refractor/csharp";
import css from "refractor/css";
import go from "refractor/go";
import java from "refractor/java";
import json from "refractor/json";
import kotlin from "refractor/kotlin";
import markdown from "refractor/markdown";
import php from "refractor/php";
import python from "refractor/python";
import ruby from "refractor/ruby";
import rust from "refractor/rust";
import sql from "refractor/sql";
import swift from "refractor/swift";
import toml from "refractor/toml";
import tsx from "refractor/tsx";
import yaml from "refractor/yaml";

const GRAMMARS = [
  bash,
  cpp,
  csharp,
  css,
  go,
  java,
  json,
  kotlin,
  markdown,
  php,
  python,
  ruby,
  rust,
  sql,
  swift,
  toml,
  tsx,
  yaml,
];

/** Not as the page starts, which it would slow. */
function learnLanguages() {
  if (refractor.registered("rs")) return;
  for (const grammar of GRAMMARS) refractor.register(grammar);
  refractor.alias({
    rust: ["rs"],
    cpp: ["cc", "h", "hpp"],
    javascript: ["cjs", "mjs"],
    markup: ["vue", "svelte"],
  });
}

/** Past these, colouring would hold up the page. */
const MOST_LINES = 3000;
const LONGEST_LINE = 1000;

// The diff library was written for an older refractor, which returned the children themselves.
const adapter = {
  highlight: (text: string, language: string) => refractor.highlight(text, language).children,
};

/** Syntax colours, and the words that changed within a line. */
export function highlight(path: string, hunks: HunkData[]): HunkTokens | null {
  const changes = hunks.flatMap((hunk) => hunk.changes);
  if (changes.length > MOST_LINES || changes.some(({ content }) => content.length > LONGEST_LINE))
    return null;
  const language = path.slice(path.lastIndexOf(".") + 1).toLowerCase();
  const enhancers = [markEdits(hunks, { type: "line" })];
  learnLanguages();
  if (!refractor.registered(language)) return tokenize(hunks, { enhancers });
  return tokenize(hunks, { highlight: true, refractor: adapter, language, enhancers });
}
