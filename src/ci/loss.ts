import type { Place } from '../base/paths.js';
import type { RepoFiles } from '../shell/repo-files.js';
import type { ShellOptions } from '../shell/state.js';
import type { NoCheck } from '../tools/index.js';
import type { Run } from './simulation.js';
import { outcomesOf } from './step.js';
import type { Target } from './target.js';

const SETTING_HINTS: Record<string, string> = {
  "find's `-exec … ;`": 'end the command with `+`',
  after_script: 'move the command to script',
  'a trigger with no strategy': 'add "strategy: depend" to the trigger',
};

/** Shell options that may mend a script: what goes wrong without them, and how to set them. */
const FIXES: [ShellOptions, cause: string, hint: string][] = [
  [{ pipefail: true }, 'a pipe takes the status of its last command', 'run `set -o pipefail` before it, under bash'],
  [{ errexit: true }, 'the script goes on after it', 'join the commands with `&&`, or run `set -e` before them'],
  [
    { errexit: true, pipefail: true },
    'a pipe hides its status, and the script goes on',
    'run `set -eo pipefail` before it, under bash',
  ],
];

function explainNoCheck({ how, flag, partly }: NoCheck, chain: string): { reason: string; hint: string } {
  const isFlag = flag.startsWith('-');
  const effect = {
    rewrites: partly ? 'mends what it can, and fails only for the rest' : 'rewrites the files in place of failing',
    disables: 'checks nothing',
    'exits 0': 'exits 0 whatever it finds',
  }[how];
  const otherwise = {
    rewrites: 'have it check, or run `git diff --exit-code` after it',
    disables: 'have it check',
    'exits 0': 'fail if it prints anything, as `test -z "$(…)"` does',
  }[how];
  const isListing = how === 'exits 0' && /^-[a-z]$/.test(flag);
  return {
    reason: `${chain}: ${isFlag ? `with \`${flag}\` ` : ''}it ${effect}`,
    hint: isFlag && !isListing && (how !== 'rewrites' || partly) ? `remove \`${flag}\`` : otherwise,
  };
}

/** Says where the failure of a target that was run is lost, and the smallest change that lets it through. */
export function explainLoss(
  { reaches, forgiven }: Run,
  chain: string,
  target: Target,
  files: RepoFiles,
): { place: Place; reason: string; hint: string } {
  const { step, commands, lostAt, excuse, noCheck } = reaches[0]!;
  const ofJob = forgiven.find(({ job }) => job === step.job);
  if (noCheck && lostAt !== undefined) {
    const { place } = commands.at(-1)!;
    const checksLater = noCheck.how === 'rewrites' && reaches.some((one) => !one.noCheck);
    return {
      place,
      ...explainNoCheck(noCheck, chain),
      ...(checksLater && { hint: 'check before anything rewrites the files' }),
    };
  }
  const setting = excuse ?? (lostAt === undefined ? ofJob : undefined);
  if (setting) {
    const hint = SETTING_HINTS[setting.setting] ?? `remove ${setting.setting}`;
    return { place: setting.place, reason: `${chain}: its failure is lost to ${setting.setting}`, hint };
  }
  const { place, text } = commands[lostAt ?? 0] ?? commands.at(-1)!;
  const line = files.text(place.file)?.split('\n')[(place.line ?? 0) - 1] ?? '';
  const [fallback] = /\|\|\s*(true\b|:(?!\w)|exit 0|echo\b(?!.*(\bexit|GITHUB_)))/.exec(line) ?? [];
  if (fallback) {
    return { place, reason: `${chain}: its failure is lost to \`${fallback}\``, hint: `remove \`${fallback}\`` };
  }
  const mends = (options: ShellOptions) =>
    outcomesOf(step, { files, target, options }).outcomes.every(({ failed, reach }) => failed || !reach);
  const [, cause, hint] = FIXES.find(([options]) => mends(options)) ?? [];
  return {
    place,
    reason: `${chain}: its failure is lost, as ${cause ?? 'the script ends with success all the same'}`,
    hint: hint ?? `give \`${text}\` a line of its own, or keep its status with \`|| rc=$?\` and end with \`exit $rc\``,
  };
}
