import { groupBy } from '../base/collections.js';
import { CannotMeasure, EXIT, UsageError } from '../base/errors.js';
import { showPlace } from '../base/paths.js';
import { count } from '../base/words.js';
import { checkPipelines, type PipelineReport } from '../ci/check.js';
import { gatesToCheck } from '../ci/gates.js';
import { locate } from '../project/project.js';
import type { Screen } from '../report/screen.js';
import { oneLine, toJson } from '../report/text.js';
import type { Context } from './context.js';
import { toOptions } from './flags.js';

function print({ gates, findings, notes }: PipelineReport, out: Screen): void {
  const { bold, dim, green, red, yellow } = out.paint;
  const colours = { enforced: green, unknown: yellow, unenforced: red, absent: red, untriggered: red, aggregator: red };
  const passing = gates.filter(({ gate, status }) => !findings.some((one) => one.gate === gate && one.kind === status));
  const entries = [...passing.map(({ status, ...gate }) => ({ ...gate, kind: status, hint: '' })), ...findings];
  // Gates that share one fault share its lines.
  for (const alike of groupBy(entries, ({ kind, gate, place, hint }) =>
    JSON.stringify([kind, place, hint, kind !== 'aggregator' && gate]),
  ).values()) {
    const { kind, place, reason, hint } = alike[0]!;
    const gate = alike.map((one) => one.gate).join(', ');
    out.write(
      `${colours[kind](kind.padEnd(11))}  ${bold(oneLine(gate))}  ${dim(place ? oneLine(showPlace(place)) : '')}`.trimEnd(),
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

export async function ciCommand({ args, flags, signal, out, err }: Context): Promise<number> {
  const project = await locate(toOptions(flags, args, signal));
  const gates = await gatesToCheck(project, flags.gates ?? []);
  const checked = checkPipelines(project, gates);
  if (!checked) {
    throw new CannotMeasure(
      `There is no CI configuration in ${project.repoRoot}: no .github/workflows/*.yml and no .gitlab-ci.yml.\n` +
        'Only GitHub Actions and GitLab CI can be read.',
    );
  }
  const { errors, ...report } = checked;
  if (gates.length === 0) {
    throw new UsageError(
      [...errors, `Found no gate in ${project.projectRoot}. Name yours: gate-mutate ci --gate 'COMMAND'`].join('\n'),
    );
  }
  const exitCode = errors.length > 0 ? EXIT.usage : report.findings.length > 0 ? EXIT.finding : EXIT.ok;
  const error = errors.length > 0 ? errors.join('\n') : null;
  if (flags.json) process.stdout.write(toJson({ version: 1, ok: exitCode === EXIT.ok, exitCode, error, ...report }));
  else print(checked, out);
  if (error) err.say(error);
  return exitCode;
}
