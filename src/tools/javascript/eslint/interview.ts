// Runs the gate's own ESLint command, and takes over at the moment when it would start to lint. So every version reads
// its own flags and settings, and no file is parsed.
import type { Asking } from '../../answers.js';
import { absolute, argumentsOf, jsonOf, newScript, runTool, without } from '../../asking.js';

export interface Interview {
  version: string;
  /** The settings are in the eslintrc format. */
  isLegacy: boolean;
  /** The files, folders and globs that it was given. */
  paths: string[];
  configs: { rules: Record<string, unknown>; noInlineConfig?: boolean }[];
  /** For each file that was asked about: an index into `configs`, or why it has none. */
  files: (number | 'ignored' | 'unconfigured' | 'other extension')[];
  /** Each deprecated rule of ESLint's own that is on → its successors. */
  successors: Record<string, string[]>;
  /** The global ignore patterns of flat settings, in order. */
  ignores: { folder: string; text: string }[];
}

const SCRIPT = String.raw`
const fs = require('node:fs');
const Module = require('node:module');
const path = require('node:path');
const arrays = new Set();
let FileEnumerator;

async function interview(given) {
  const paths = [given].flat();
  const configs = new Map();
  const indexes = new Map();
  const files = [];
  const successors = {};
  const enumerator = FileEnumerator && new FileEnumerator({ extensions: EXTENSIONS });
  for (const file of FILES) {
    // A file outside the reach of any settings file makes some versions throw.
    const ignored = await this.isPathIgnored(file).catch((error) => {
      if (file.startsWith(process.cwd() + '/')) throw error;
      return true;
    });
    const array = [...arrays].filter((one) => file.startsWith(one.basePath + '/')).sort((a, b) => b.basePath.length - a.basePath.length)[0];
    if (ignored) {
      files.push(array?.getConfigStatus?.(file) === 'unconfigured' ? 'unconfigured' : 'ignored');
    } else if (arrays.size === 0 && enumerator && !enumerator.isTargetPath(file) && paths.some((one) => file.startsWith(path.resolve(one) + '/'))) {
      files.push('other extension');
    } else {
      const config = await this.calculateConfigForFile(file);
      if (!indexes.has(config)) {
        const text = JSON.stringify({ rules: config.rules ?? {}, noInlineConfig: (config.linterOptions ?? config).noInlineConfig });
        for (const [name, [severity]] of config.plugins?.['@'] ? Object.entries(config.rules ?? {}) : []) {
          const { deprecated, replacedBy } = (severity && config.plugins['@'].rules[name]?.meta) || {};
          if (deprecated) successors[name] = deprecated.replacedBy?.flatMap(({ rule }) => rule?.name ?? []) ?? replacedBy;
        }
        if (!configs.has(text)) configs.set(text, configs.size);
        indexes.set(config, configs.get(text));
      }
      files.push(indexes.get(config));
    }
  }
  const isGlobal = (block) => Object.keys(block).every((key) => ['ignores', 'name', 'basePath'].includes(key));
  const ignores = [...arrays].flatMap((array) =>
    Array.from(array).filter(isGlobal).flatMap(({ ignores = [], basePath = '.' }) =>
      ignores.filter((text) => typeof text === 'string').map((text) => ({ folder: path.resolve(array.basePath, basePath), text }))));
  const answer = { version: this.constructor.version, isLegacy: arrays.size === 0, paths, files, ignores, successors };
  fs.writeFileSync(ANSWER, JSON.stringify({ ...answer, configs: [...configs.keys()].map((text) => JSON.parse(text)) }));
  process.exit(0);
}

const load = Module._load;
Module._load = function (request) {
  const exported = load.apply(this, arguments);
  if (/\/(flat-|legacy-)?eslint(\.js)?$/.test(request)) {
    for (const name of ['ESLint', 'FlatESLint', 'LegacyESLint']) {
      if (Object.hasOwn(exported, name) && exported[name]?.prototype?.lintFiles) exported[name].prototype.lintFiles = interview;
    }
  } else if (/\/file-enumerator(\.js)?$/.test(request)) {
    FileEnumerator ??= exported.FileEnumerator;
  } else if (/\/flat-config-array(\.js)?$/.test(request) && !exported.isWatched) {
    const { prototype } = exported.FlatConfigArray;
    const { normalize } = prototype;
    exported.isWatched = true;
    prototype.normalize = function () {
      arrays.add(this);
      return normalize.apply(this, arguments);
    };
  }
  return exported;
};
`;

export async function interview(asking: Asking, files: string[], extensions: string[]): Promise<Interview> {
  const answer = asking.newFile('.json');
  const constants = {
    FILES: files.map((file) => absolute(asking, file)),
    EXTENSIONS: extensions.length > 0 ? extensions : null,
    ANSWER: answer,
  };
  const declared = Object.entries(constants).map(([name, value]) => `const ${name} = ${JSON.stringify(value)};`);
  const script = newScript(asking, '.cjs', declared.join('\n') + SCRIPT);
  const preload = `--require ${JSON.stringify(script)}`;
  const args = without(argumentsOf(asking), '--fix --suppress-all --prune-suppressions', '--suppress-rule');
  return jsonOf(asking, await runTool(asking, args, { NODE_OPTIONS: preload }), answer);
}
