// A throwaway repository, and the built command to run in it.
import assert from 'node:assert/strict';
import { createHash } from 'node:crypto';
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { fileURLToPath } from 'node:url';
import { execa, execaSync } from 'execa';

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
      TMPDIR: this.tmp,
      OUTSIDE: this.outside,
      LANG: 'C.UTF-8',
      npm_config_update_notifier: 'false',
    };
    this.write(files);
    if (git) this.sh('git init -q');
    if (git && commit) this.commit();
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
    return execaSync('sh', ['-c', command], { cwd: this.dir, env: this.env, extendEnv: false, all: true, ...options })
      .all;
  }

  commit() {
    this.sh('git add -A && git commit -qm "Some work" --allow-empty --no-verify');
  }

  /** All that a run must leave as it is. */
  state(folder = this.dir) {
    const git =
      'git ls-files -s -v; git for-each-ref; git rev-parse HEAD; git config --local -l; git --no-optional-locks status --porcelain';
    return [...listing(folder).sort(), this.sh(`(${git}) 2>/dev/null; true`, { cwd: folder })];
  }

  /** How often a gate made by `gateScript` has run. */
  get trials() {
    return this.has('../outside/trials') ? this.read('../outside/trials').length : 0;
  }

  start(args = [], { env, cwd = '.', ...options } = {}) {
    const settings = { cwd: this.at(cwd), env: { ...this.env, ...env }, extendEnv: false, all: true, reject: false };
    return execa(process.execPath, [BIN, ...args], { ...settings, stdin: 'ignore', timeout: 240_000, ...options });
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
    execaSync('chmod', ['-R', 'u+rwX', this.base], { reject: false });
    fs.rmSync(this.base, { recursive: true, force: true, maxRetries: 3 });
  }
}

export function sandbox(t, files, options) {
  const box = new Sandbox(files, options);
  t.after(() => box.remove());
  return box;
}
