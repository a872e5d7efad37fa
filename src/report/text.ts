const UNSEEN = /[^\P{Cc}\t\n]|[\u2028-\u202e\u2066-\u2069\ufffe\uffff]/gu;

function escaped(character: string): string {
  const code = character.charCodeAt(0).toString(16);
  return code.length > 2 ? `\\u${code}` : `\\x${code.padStart(2, '0')}`;
}

/** Text in which nothing can steer a terminal or break a document: control characters are spelt out. */
export const visible = (text: string): string => text.toWellFormed().replace(/\r$/gm, '').replace(UNSEEN, escaped);

export const oneLine = (text: string): string =>
  visible(text)
    .replace(/\s*\n\s*/g, ' ')
    .replaceAll('\t', ' ');

export const capitalised = (text: string): string => text.charAt(0).toUpperCase() + text.slice(1);

/** Cuts from the middle, as names that are alike mostly differ at their ends. */
export function abridged(text: string, length: number): string {
  if (text.length <= length) return text;
  const head = Math.floor(length / 4);
  return `${text.slice(0, head)}…${text.slice(head + 1 - length)}`.toWellFormed();
}

/** CI systems take commands from a job's log. This breaks any that quoted text would give. */
export const defused = (text: string): string => text.replace(/^(\s*)::/gm, '$1\\::').replace(/##(\w*)\[/g, '##$1\\[');

const ENTITIES: Record<string, string> = { '&': '&amp;', '<': '&lt;', '>': '&gt;', '"': '&quot;', "'": '&#39;' };

/** For XML and HTML, in content and in attributes. */
export const markup = (text: string): string => visible(text).replace(/[&<>"']/g, (character) => ENTITIES[character]!);

export function duration(ms: number): string {
  const seconds = Math.round(ms / 1000);
  return seconds < 60
    ? `${(ms / 1000).toFixed(ms < 9950 ? 1 : 0)} s`
    : `${Math.floor(seconds / 60)} min ${seconds % 60} s`;
}

/** JSON that is safe in a terminal and in a CI log, and still parses to the same value. */
export function toJson(value: unknown): string {
  const escape = (character: string) => `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`;
  return `${JSON.stringify(value, null, 2).replace(/[\x7f-\x9f]|#(?=#\w*\[)/g, escape)}\n`;
}
