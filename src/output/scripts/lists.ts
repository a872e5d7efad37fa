import { type Diagnostic, placeAt } from '../diagnostic.js';
import { type Shape, TAKEN } from '../line-reader.js';
import { NOUN, statusOfVerdict } from './wording.js';

const LIST = new RegExp(
  String.raw`^\W*(?:(?:failed|failing|failures)(?: ${NOUN}s?)?|(?:\d+ |the following |these )?${NOUN}(?:s|\(s\))? (?:that )?failed)(?: \(\d+\))?:\s*(.*?)\.?$`,
  'i',
);
const ITEM = /^(?:\s*[-*•] +|\s+)(\S.*)$/;

/** `Failed checks: lint, types`, or the same as a heading over a list. */
export const failedLists: Shape = {
  sign: /^\W*(?:[Ff](?:ail|AIL)|(?:\d+ |[Tt]\w+ (?:\w+ )?)?[\w()]{3,10} (?:that |THAT )?(?:[Ff]ailed|FAILED))/,
  reader({ isLabel }) {
    let items: number | undefined;
    const failed = (line: string, checks: string[]) =>
      checks.filter(isLabel).map((check): Diagnostic => ({ check, status: 'failed', kind: 'statement', text: line }));
    return {
      isOpen: () => items !== undefined,
      read(line) {
        if (items !== undefined) {
          if (line === '' && items === 0) return TAKEN;
          const item = ITEM.exec(line)?.[1];
          // Anything but a name may be the heading of another list.
          items = item !== undefined && (isLabel(item) || /^\S*[^\s:]$/.test(item)) ? items + 1 : undefined;
          if (items !== undefined) return failed(line, [item!]);
        }
        const list = LIST.exec(line)?.[1];
        if (list === '') return ((items = 0), TAKEN);
        if (list === undefined) return undefined;
        const parts = list.split(' ').every(isLabel) ? list.split(' ') : list.split(/, +/);
        const end = parts.findIndex((part) => !isLabel(part) && /\s/.test(part));
        const found = failed(line, end === -1 ? parts : parts.slice(0, end));
        return found.length > 0 ? found : undefined;
      },
    };
  },
};

const field = (keys: string) =>
  new RegExp(String.raw`(?:^|[\s{,])"?(?:${keys})(?:": ?|=)(?:"([^"]*)"|([^\s,}]+))`, 'i');
const NAME = field('check|rule|test|hook|name');
const STATUS = field('status|result|outcome|action|severity');
const FILE = field('file|path');

/** A record on a line: `{"check":"lint","status":"failed"}` or `check=lint status=failed`. */
export const records: Shape = {
  sign: /^(?:\{"|\w+=)/,
  reader: ({ isLabel, mayHoldLabel }) => ({
    read(line) {
      if (!mayHoldLabel(line)) return undefined;
      const valueOf = (key: RegExp) => key.exec(line)?.slice(1).find(Boolean);
      const check = valueOf(NAME);
      const outcome = check && isLabel(check) && valueOf(STATUS);
      const status = outcome ? statusOfVerdict(`: ${outcome}`) : undefined;
      return status && [{ check: check!, status, kind: 'statement', text: line, place: placeAt(valueOf(FILE)) }];
    },
  }),
};
