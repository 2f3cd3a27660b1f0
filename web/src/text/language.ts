import type { Schemas } from "../api/types";
import { en } from "./en";
import { zh } from "./zh";

/** The board's own words. They are chosen before anything is drawn. */
export let t = en;
export let locale = "en";
/** The daemon's texts, by key. */
export let catalogue: Partial<Record<string, string>> = {};

const isChinese = (language: string) => /^zh(?!-(tw|hk|mo|hant))\b/i.test(language);

export function chooseLanguage({ language, texts }: Schemas["Catalogue"]) {
  const wantsChinese = isChinese(language ?? navigator.language);
  t = wantsChinese ? zh : en;
  locale = wantsChinese ? "zh-CN" : /^en-[A-Z]{2}$/.test(navigator.language) ? navigator.language : "en";

  catalogue = { ...texts.en, ...texts[locale] };
  document.documentElement.lang = locale;
}

chooseLanguage({ texts: {} });
