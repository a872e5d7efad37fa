import path from 'node:path';

/** What may stand before a script: a keyword, an interpreter, a flag or a variable. */
const BEFORE_SCRIPT =
  /^([!{.]|@?-.*|\w+=.*|if|then|else|do|exec|time|source|include|npx|run|(.*\/)?(env|node|tsx|bun|deno|uv|python3?|ruby|perl|(ba|z|da)?sh))$/;

/** The words of a shell text that stand where a program or a script does. Most of them name no file. */
export const startedIn = (text: string): string[] =>
  text.split(/[;&|()`\n]/).flatMap((command) => {
    const words = command.replace(/["']/g, '').match(/\S+/g) ?? [];
    const first = words.find((word) => !BEFORE_SCRIPT.test(word));
    return first === undefined ? [] : path.normalize(first.replace(/^@/, ''));
  });
