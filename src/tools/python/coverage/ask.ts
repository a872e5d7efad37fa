import { readArguments, valuesOf } from '../../../base/arguments.js';
import type { Questions } from '../../answers.js';
import { outputOf } from '../../asking.js';
import { coverageRule, leavingOut } from '../../rules.js';

export const questions: Questions = {
  async rules(asking, files) {
    const flags = readArguments(asking.argv, '--fail-under --rcfile --omit');
    const shown = await outputOf(asking, [
      'debug',
      'config',
      ...valuesOf(flags, '--rcfile').map((file) => `--rcfile=${file}`),
    ]);
    // A list goes on in the lines below its key.
    const listOf = (key: string) =>
      new RegExp(`^ *${key}: (.*(\\n +[^\\s:]+$)*)`, 'm').exec(shown)?.[1]?.split(/\s+/) ?? [];
    const omit = [
      ...listOf('run_omit'),
      ...listOf('report_omit'),
      ...valuesOf(flags, '--omit').flatMap((list) => list.split(',')),
    ];
    const total = valuesOf(flags, '--fail-under').at(-1) ?? listOf('fail_under')[0];
    return { sets: [], overall: coverageRule({ total }, leavingOut(omit, files)), versions: {} };
  },
};
