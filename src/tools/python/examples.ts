/** A Python function that is never called, to be added at the end of a file. */
export const uncalled = (body: string, signature = '() -> None'): string =>
  `\n\ndef planted${signature}:\n${body.replace(/^(?=.)/gm, '    ')}\n`;
