export const VERDICTS = [
  'proven',
  'noticed',
  'survived',
  'wrong-red',
  'unenforced',
  'too-broad',
  'unapplied',
  'timeout',
  'crashed',
  'flaky',
  'skipped',
  'quiet',
  'false-alarm',
] as const;

export type Verdict = (typeof VERDICTS)[number];
