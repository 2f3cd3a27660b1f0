// eslint-disable-next-line no-control-regex
const ACTIVE = /[\0-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]/g;
const CONTROL_PICTURES = 0x2400;

/** React keeps markup from acting. This makes visible the characters that would hide or reorder text. */
export function inert(text: string): string {
  const standIn = (found: string) =>
    found < " " ? String.fromCharCode(CONTROL_PICTURES + found.charCodeAt(0)) : "\ufffd";
  return text.replaceAll("\r\n", "\n").replace(ACTIVE, standIn);
}
