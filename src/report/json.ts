/** JSON that is safe in a terminal and in a CI log, and still parses to the same value. */
export function toJson(value: unknown): string {
  const escape = (character: string) => `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`;
  return `${JSON.stringify(value, null, 2).replace(/[\x7f-\x9f]|#(?=#\w*\[)/g, escape)}\n`;
}
