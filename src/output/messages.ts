// Some gates give their checks no names, only messages. A label is then some words of the message.

const isWordy = (character = ''): boolean => /[\p{L}\p{N}_]/u.test(character);

/** Whether a message holds these words, whole. */
export function messageHolds(message: string, words: string): boolean {
  for (let at = words ? message.indexOf(words) : -1; at !== -1; at = message.indexOf(words, at + 1)) {
    const [before, after] = [message[at - 1], message[at + words.length]];
    if (!(isWordy(before) && isWordy(words[0])) && !(isWordy(after) && isWordy(words.at(-1)))) return true;
  }
  return false;
}

/** The longest of the labels that a message holds. With none, the message is a check that no row knows. */
export function labelIn(message: string, labels: Iterable<string>): string {
  const held = [...labels].filter((label) => messageHolds(message, label));
  return held.sort((a, b) => b.length - a.length)[0] ?? message;
}

/** `3 of 10 files have no header` has the label `N of N files have no header`, which outlasts the counts. */
export const withoutCounts = (name: string): string => name.replace(/(?<![\w.-])\d+(?![\w-]|\.\d)/g, 'N');
