import fs from 'node:fs';
import path from 'node:path';
import { type Asking } from '../answers.js';
import { jsonOf, runTool } from '../asking.js';

/**
 * Runs a Python tool with a module of ours on its path, and gives the JSON that the module hands to `answer`.
 * The module finds `given` in `GIVEN`.
 */
export async function withModule<T>(
  asking: Asking,
  module: { name: string; code: string; given?: unknown },
  args: string[],
): Promise<{ ok: boolean; answer: T }> {
  const [folder, file] = [asking.newFile('.d'), asking.newFile('.json')];
  const start = [
    'import json, os, sys',
    `GIVEN = json.loads(${JSON.stringify(JSON.stringify(module.given ?? null))})`,
    'def answer(value):',
    `    with open(${JSON.stringify(file)}, "w") as file:`,
    '        json.dump(value, file)',
  ];
  fs.mkdirSync(folder, { recursive: true });
  fs.writeFileSync(path.join(folder, `${module.name}.py`), start.join('\n') + module.code);
  const ran = await runTool(asking, args, { PYTHONPATH: folder });
  return { ok: ran.ok, answer: jsonOf<T>(asking, ran, file) };
}
