/** Stands in a text for a part that the files do not give, such as a secret or a program's output. */
export const UNKNOWN = '\ufffc';

/** An unknown part that someone can set to anything, such as a secret. As an argument it may be any flag. */
export const SETTING = UNKNOWN + UNKNOWN;

/** The next item of a list that the files do not give. */
export const ANOTHER = `${UNKNOWN}.`;

export const isKnown = (text: string): boolean => !text.includes(UNKNOWN);

export const showUnknown = (text: string): string => text.replace(/\ufffc+/g, '…');

/** Answers a question that the files leave open. The same question gets the same answer. */
export type Decide = (question: string) => boolean;

export interface Attempt<T> {
  result: T;
  answers: Map<string, boolean>;
}

const ALL_COMBINATIONS = 32;
const MOST_ATTEMPTS = 300;

/**
 * Calls `attempt` with each combination of answers to the questions that it asks.
 * Past a number of `combinations`, it only sees to it that each question gets both answers, and that all get no at once.
 */
export function explore<T>(attempt: (decide: Decide) => T, combinations = ALL_COMBINATIONS): Attempt<T>[] {
  const attempts: Attempt<T>[] = [];
  const denied = new Set<string>();
  const [untried, recombined]: [Map<string, boolean>[], Map<string, boolean>[]] = [[new Map()], []];
  while (attempts.length < MOST_ATTEMPTS) {
    const answers = untried.shift() ?? (attempts.length < combinations ? recombined.shift() : undefined);
    if (!answers) break;
    const result = attempt((question) => {
      if (answers.has(question)) return answers.get(question)!;
      if (!denied.has(question)) untried.push(new Map(answers).set(question, false));
      else if (recombined.length < combinations) recombined.push(new Map(answers).set(question, false));
      denied.add(question);
      answers.set(question, true);
      return true;
    });
    attempts.push({ result, answers });
  }
  if (combinations > 0 && attempts.length >= combinations && denied.size > 1) {
    const answers = new Map<string, boolean>();
    attempts.push({ result: attempt((question) => (answers.set(question, false), false)), answers });
  }
  return attempts;
}
