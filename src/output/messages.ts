// Some gates give their checks no names, only messages. A label is then some words of the message.

const isWordy = (character = ''): boolean => /[\p{L}\p{N}_]/u.test(character);

/** Where these words end, if a message holds them whole from some place on. */
function endOf(message: string, words: string, from: number): number | undefined {
  for (let at = message.indexOf(words, from); at !== -1; at = message.indexOf(words, at + 1)) {
    const [before, after] = [message[at - 1], message[at + words.length]];
    const isWhole = !(isWordy(before) && isWordy(words[0])) && !(isWordy(after) && isWordy(words.at(-1)));
    if (isWhole) return at + words.length;
  }
  return undefined;
}

/** The fixed parts of a label. In `status … is unknown`, the `…` stands for any value. */
export const fixedPartsOf = (label: string): string[] => label.split(/ *… */).filter(Boolean);

/** Whether a message holds these words, whole. */
export function messageHolds(message: string, words: string): boolean {
  const pieces = fixedPartsOf(words);
  let at: number | undefined = 0;
  for (const piece of pieces) if (at !== undefined) at = endOf(message, piece, at);
  return pieces.length > 0 && at !== undefined;
}

/** The longest of the labels that a message holds. With none, the message is a check that no row knows. */
export function labelIn(message: string, labels: Iterable<string>): string {
  const held = [...labels].filter((label) => messageHolds(message, label));
  return held.sort((a, b) => b.length - a.length)[0] ?? message;
}

/** `3 of 10 files have no header` has the label `N of N files have no header`, which outlasts the counts. */
export const withoutCounts = (name: string): string => name.replace(/(?<![\w.-])\d+(?![\w-]|\.\d)/g, 'N');
