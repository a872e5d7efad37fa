import { EXIT, UsageError } from '../base/errors.js';
import { showPlace } from '../base/paths.js';
import { count, shorten } from '../base/words.js';
import { locate } from '../project/project.js';
import { oneLine } from '../report/text.js';
import { repair } from '../setup/repair/repair.js';
import type { Rewrite } from '../setup/repair/rewrite.js';
import { type Context, showProgress } from './context.js';
import { toOptions } from './flags.js';

function describe({ at, from, to }: Rewrite): string {
  const [was, now] = [from, to].map((value) => shorten(JSON.stringify(value), 300));
  return `    ${at.findLast((key) => typeof key === 'string')}: ${was} → ${now}`;
}

export async function repairCommand(context: Context): Promise<number> {
  const { args, flags, signal, out } = context;
  const options = toOptions(flags, args, signal);
  const project = await locate(options);
  if (project.nested) throw new UsageError('repair cannot run inside a gate that gate-mutate is running.');
  const repairs = await repair({ project, options, emit: showProgress(context) });
  out.show('');
  for (const { subject, place, rewrites, failure } of repairs) {
    const mark = failure ? out.paint.red('✗ left alone') : out.paint.green('✓ repaired');
    out.write(`${mark}  ${oneLine(subject)}  ${out.paint.dim(oneLine(showPlace(place)))}`);
    const why = [failure?.reason, failure?.hint && `hint: ${failure.hint}`].filter((line) => line !== undefined);
    const lines = [...rewrites.map(describe), ...why.map((line) => `    ${oneLine(line)}`)];
    out.say(...(failure && rewrites.length > 0 ? ['    tried:', ...lines] : lines));
  }
  const left = repairs.filter(({ failure }) => failure).length;
  const files = new Set(repairs.filter(({ failure }) => !failure).map(({ place }) => place.file));
  if (repairs.length === 0) out.say('Nothing needs repair.');
  if (files.size > 0) out.say(`Rewrote ${[...files].join(', ')}. Stage that with the change that it follows.`);
  if (left > 0) out.say(`${count(left, 'row')} must be mended by hand.`);
  return left > 0 ? EXIT.finding : EXIT.ok;
}
