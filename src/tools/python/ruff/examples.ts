// Code that breaks one of Ruff's rules. It does nothing when the file is run.
import type { Questions } from '../../answers.js';
import { uncalled } from '../examples.js';

/** The body of a function. */
const BODIES: Record<string, string> = {
  A001: 'list = 1\nstr(list)',
  B006: 'def inner(items: list = []) -> None:\n    str(items)\n\ninner()',
  B007: 'for index in range(2):\n    str(1)',
  B011: 'assert False',
  B018: '1',
  B904: 'try:\n    str(1)\nexcept OSError:\n    raise ValueError(1)',
  BLE001: 'try:\n    str(1)\nexcept Exception:\n    str(2)',
  C408: 'str(dict())',
  C416: 'str([one for one in range(2)])',
  E701: 'if str(1): str(2)',
  E711: 'str(str(1) == None)',
  E712: 'str(str(1) == True)',
  E721: 'str(type(1) == type(2))',
  E722: 'try:\n    str(1)\nexcept:\n    str(2)',
  E731: 'one = lambda: 1\none()',
  E741: 'l = 1\nstr(l)',
  F401: 'import wave',
  F541: 'str(f"planted")',
  F632: 'str(str(1) is "1")',
  F811: 'import wave\nimport wave\n\nstr(wave)',
  F821: 'str(planted_unknown)',
  F841: 'unused = 1',
  I001: 'import wave\nimport abc\n\nstr((abc, wave))',
  N806: 'Planted = 1\nstr(Planted)',
  PLR2004: 'str(len(str(1)) == 42)',
  PLW0603: 'global planted_count\nplanted_count = 1',
  S101: 'assert str(1)',
  S102: 'exec("1")',
  S105: 'password = "planted"\nstr(password)',
  S110: 'try:\n    str(1)\nexcept Exception:\n    pass',
  S307: 'eval("1")',
  S602: 'import subprocess\n\nsubprocess.run(str(1), shell=True, check=True)',
  SIM102: 'if str(1):\n    if str(2):\n        str(3)',
  T100: 'breakpoint()',
  T201: 'print(1)',
  UP031: 'str("%s" % (str(1),))',
  UP032: 'str("{}".format(str(1)))',
  W291: 'str(1) ',
  W605: 'str("\\d")',
};

const LARGEST_LIMIT = 2000;

export const example: NonNullable<Questions['example']> = (file, code, { ban, limit }) => {
  if (!file.endsWith('.py') || (limit ?? 0) > LARGEST_LIMIT) return undefined;
  if (ban !== undefined) return code === 'TID251' ? uncalled(`import ${ban}\n\nstr(${ban})`) : undefined;
  if (limit === undefined) return Object.hasOwn(BODIES, code) ? uncalled(BODIES[code] ?? '') : undefined;
  const overLimit = (text: (index: number) => string, separator = '\n') =>
    Array.from({ length: limit + 1 }, (_, index) => text(index)).join(separator);
  // A line of one word is let through, as it may be an address.
  if (code === 'E501') return uncalled(`str("planted ${'x'.repeat(Math.max(1, limit - 18))}")`);
  if (code === 'PLR0913' || code === 'PLR0917') {
    return uncalled(
      `str((${overLimit((index) => `p${index}`, ', ')}))`,
      `(${overLimit((index) => `p${index}: int`, ', ')}) -> None`,
    );
  }
  if (code === 'PLR0915') return uncalled(overLimit((index) => `str(${index})`));
  if (code === 'PLR0911') return uncalled(overLimit((index) => `if str(${index}):\n    return`));
  if (code === 'PLR0912') return uncalled(overLimit((index) => `if str(${index}):\n    str(1)`));
  return code === 'C901'
    ? uncalled(overLimit((index) => (index === 0 ? 'str(1)' : `if str(${index}):\n    str(1)`)))
    : undefined;
};
