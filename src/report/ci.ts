import { groupBy } from '../base/collections.js';
import { showPlace } from '../base/paths.js';
import { count } from '../base/words.js';
import type { CiReport } from '../results/ci.js';
import type { Screen } from './screen.js';
import { oneLine } from './text.js';

export function print({ gates, findings, notes }: CiReport, out: Screen): void {
  const { bold, dim, green, red, yellow } = out.paint;
  const colours: Record<string, typeof red> = {
    enforced: green,
    unknown: yellow,
    unenforced: red,
    absent: red,
    untriggered: red,
    aggregator: red,
  };
  const passing = gates.filter(({ gate, status }) => !findings.some((one) => one.gate === gate && one.kind === status));
  const entries = [...passing.map(({ status, ...gate }) => ({ ...gate, kind: status, hint: '' })), ...findings];
  // Gates that share one fault share its lines.
  for (const alike of groupBy(entries, ({ kind, gate, place, hint }) =>
    JSON.stringify([kind, place, hint, kind !== 'aggregator' && gate]),
  ).values()) {
    const { kind, place, reason, hint } = alike[0]!;
    const gate = alike.map((one) => one.gate).join(', ');
    out.write(
      `${(colours[kind] ?? red)(kind.padEnd(11))}  ${bold(oneLine(gate))}  ${dim(place ? oneLine(showPlace(place)) : '')}`.trimEnd(),
      `    ${oneLine(reason)}`,
      ...(hint ? [`    hint: ${oneLine(hint)}`] : []),
    );
  }
  const enforced = gates.filter(({ status }) => status === 'enforced').length;
  out.say(
    '',
    `${enforced} of ${count(gates.length, 'gate')} enforced, ${count(findings.length, 'finding')}.`,
    ...notes,
  );
}
