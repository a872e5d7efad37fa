/** How a command came to its end. */
export interface Ending {
  how: 'exited' | 'signalled' | 'timeout' | 'overflow';
  exitCode: number | null;
  signal: string | null;
  durationMs: number;
}
