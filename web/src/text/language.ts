import type { Schemas } from "../api/types";
import { en } from "./en";
import { zh } from "./zh";

/** The board's own words. They are chosen before anything is drawn. */
export let t = en;
export let language: "en" | "zh-CN" = "en";
/** For numbers and times. */
export let locale = "en";
/** The daemon's texts, by key. */
export let catalogue: Partial<Record<string, string>> = {};

const isChinese = (tag: string) => /^zh(?!-(tw|hk|mo|hant))\b/i.test(tag);

export function chooseLanguage({ language: configured, texts }: Schemas["Catalogue"]) {
  language = isChinese(configured ?? navigator.language) ? "zh-CN" : "en";
  t = language === "en" ? en : zh;
  locale = language === "en" && /^en-[A-Z]{2}$/.test(navigator.language) ? navigator.language : language;
  catalogue = { ...texts.en, ...texts[language] };
  document.documentElement.lang = locale;
}

chooseLanguage({ texts: {} });
