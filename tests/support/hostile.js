import { intact, row, watched } from './gates.js';

export const HOSTILE = '<script>document.title=1</script> & "x" | ]]> `a` [b](c) ##[error]';

/** Lines that would end a block, hide a log's text, clear a terminal or fetch a file. */
export const HOSTILE_LINES = '\n```\n::add-mask::x\n\x1b[2J</pre><img src="missing.png">\n';

/** One proven row, one that survives and one check with no row, with text that would mean something if it leaked. */
export function hostileProject() {
  const rows = [
    row('a', 'a.txt'),
    row(HOSTILE, 'a.txt', { id: 'odd', why: 'one\n::warning::two', mutation: { append: HOSTILE_LINES } }),
  ];
  return watched(['a'], { rows, checks: { [HOSTILE]: 'true', unwatched: intact('a.txt') }, last: 'cat a.txt' });
}
