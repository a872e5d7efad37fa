// A throwaway repository, and the built command to run in it.
import assert from 'node:assert/strict';
import { createHash } from 'node:crypto';
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { fileURLToPath } from 'node:url';
import { shell, start } from './spawn.js';

export const PROJECT = fileURLToPath(new URL('../..', import.meta.url)).replace(/\/$/, '');
export const BIN = `${PROJECT}/dist/bin/gate-mutate.cjs`;
/** For use in a shell script. */
export const CLI = `'${process.execPath}' '${BIN}'`;

const GIT_CONFIG =
  '[user]\nname = Tester\nemail = tester@example.invalid\n[init]\ndefaultBranch = main\n[protocol "file"]\nallow = always\n';
const TOOLS = [
  path.dirname(process.execPath),
  `${PROJECT}/node_modules/.bin`,
  `${PROJECT}/.ci/tools/node_modules/.bin`,
];
export const PATH = [...TOOLS, process.env.PATH].join(':');

// A commit would otherwise start a second git, to look for housekeeping.
const COMMIT = 'git add -A && git -c maintenance.auto=false commit -qm "Some work" --allow-empty --no-verify';

function listing(folder) {
  return fs.readdirSync(folder, 'latin1').flatMap((name) => {
    if (name === '.git') return [];
    const file = Buffer.concat([Buffer.from(folder), Buffer.from(`/${name}`, 'latin1')]);
    const stats = fs.lstatSync(file);
    const content = stats.isFile() ? fs.readFileSync(file) : stats.isSymbolicLink() ? fs.readlinkSync(file) : '';
    const line = `${file} ${stats.mode.toString(8)} ${createHash('md5').update(content).digest('hex')}`;
    return [line, ...(stats.isDirectory() ? listing(file) : [])];
  });
}

function replaceEnvironment(env) {
  for (const name of Object.keys(process.env)) delete process.env[name];
  Object.assign(process.env, env);
}

export class Sandbox {
  /** A file named `table` becomes mutations/gate.json. Scripts see `$OUTSIDE`, a folder beside the repository. */
  constructor(files, { git = true, commit = true, name = 'a repo' } = {}) {
    this.base = fs.realpathSync(fs.mkdtempSync(path.join(os.tmpdir(), 'gm-')));
    [this.dir, this.outside, this.tmp] = [name, 'outside', 'tmp'].map((folder) => path.join(this.base, folder));
    for (const folder of [this.dir, this.outside, this.tmp]) fs.mkdirSync(folder);
    fs.writeFileSync(`${this.base}/.gitconfig`, GIT_CONFIG);
    this.env = {
      PATH,
      HOME: this.base,
      XDG_CACHE_HOME: `${this.base}/.cache`,
      TMPDIR: this.tmp,
      OUTSIDE: this.outside,
      LANG: 'C.UTF-8',
      npm_config_update_notifier: 'false',
    };
    this.write(files);
    if (!git) return;
    // With no template there are no sample hooks, which every run would copy.
    this.sh(`git init -q --template= && ${commit ? COMMIT : 'true'}`);
    for (const folder of ['hooks', 'info']) fs.mkdirSync(this.at(`.git/${folder}`), { recursive: true });
  }

  at(file) {
    return path.resolve(this.dir, file);
  }

  read(file) {
    return fs.readFileSync(this.at(file), 'utf8');
  }

  has(file) {
    return fs.existsSync(this.at(file));
  }

  write({ table, ...files }) {
    if (table) files['mutations/gate.json'] = JSON.stringify(table, null, 2);
    for (const [file, content] of Object.entries(files)) {
      fs.mkdirSync(path.dirname(this.at(file)), { recursive: true });
      fs.writeFileSync(this.at(file), content);
      if (content.slice(0, 2) === '#!') fs.chmodSync(this.at(file), 0o755);
    }
  }

  /** Gives both streams, and throws if the command fails. */
  sh(command, options = {}) {
    return shell(command, { cwd: this.dir, env: this.env, ...options });
  }

  commit() {
    this.sh(COMMIT);
  }

  /** All that a run must leave as it is. */
  state(folder = this.dir) {
    const git =
      'git ls-files -s -v; git show-ref --head; git config --local -l; git --no-optional-locks status --porcelain';
    return [...listing(folder).sort(), this.sh(`exec 2>/dev/null; ${git}; true`, { cwd: folder })];
  }

  /** How often a gate made by `gateScript` has run. */
  get trials() {
    return this.has('../outside/trials') ? this.read('../outside/trials').length : 0;
  }

  start(args = [], { env, cwd = '.', ...options } = {}) {
    const settings = { cwd: this.at(cwd), env: { ...this.env, ...env }, timeout: 240_000 };
    return start(process.execPath, [BIN, ...args], { ...settings, ...options });
  }

  /** For tests that call the library: while `work` lasts, this process has the sandbox's environment, and so its cache. */
  async inProcess(work) {
    const own = { ...process.env };
    replaceEnvironment(this.env);
    try {
      return await work();
    } finally {
      replaceEnvironment(own);
    }
  }

  /** Runs the command and checks its exit code, and unless it `writes`, that the repository is as it was. */
  async cli(args, exitCode, { writes = false, ...options } = {}) {
    const before = this.state();
    const result = await this.start(args, options);
    assert.equal(
      result.exitCode,
      exitCode,
      `exit code ${result.exitCode} of: ${args.join(' ')}\n${result.all.slice(0, 4000)}`,
    );
    assert.doesNotMatch(result.stderr, /^\s+at .*:\d+:\d+\)?$/m, 'it printed a stack');
    if (!writes) assert.deepEqual(this.state(), before);
    return result;
  }

  /** Gives the JSON report. */
  async report(args, exitCode, options) {
    return JSON.parse((await this.cli([...args, '--json'], exitCode, options)).stdout);
  }

  /** Checks the verdicts, and gives the report. The exit code follows from them unless it is given. */
  async expect(verdicts, { args = [], exitCode, ...options } = {}) {
    const passes = verdicts.every((verdict) => ['proven', 'noticed', 'quiet'].includes(verdict));
    const report = await this.report(args, exitCode ?? (passes ? 0 : 1), options);
    assert.deepEqual(
      report.results.map(({ verdict }) => verdict),
      verdicts,
      JSON.stringify(report.results, null, 1).slice(0, 4000),
    );
    return report;
  }

  remove() {
    const remove = () => fs.rmSync(this.base, { recursive: true, force: true, maxRetries: 3 });
    try {
      remove();
    } catch {
      // Some tests leave read-only folders.
      shell('chmod -R u+rwX .', { cwd: this.base, reject: false });
      remove();
    }
  }
}

export function sandbox(t, files, options) {
  const box = new Sandbox(files, options);
  t.after(() => box.remove());
  return box;
}
