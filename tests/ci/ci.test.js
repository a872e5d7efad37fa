import assert from 'node:assert/strict';
import test from 'node:test';
import { watched } from '../support/gates.js';
import {
  check,
  GATE,
  github,
  gitlab,
  job,
  SCRIPT,
  scripts,
  step,
  steps,
  testStatuses,
  WORKFLOW,
} from '../support/pipelines.js';
import { sandbox } from '../support/sandbox.js';
import { fromDocs } from '../support/tools.js';

const LENIENT = { ...GATE, id: 'gate', 'continue-on-error': true };

const REUSED = {
  on: { workflow_call: { inputs: { command: { default: 'true' }, soft: { default: false } } } },
  jobs: { inner: job([{ run: '${{ inputs.command }}', 'continue-on-error': '${{ inputs.soft }}' }]) },
};
const calls = (inputs) => ({
  ...github({ test: { uses: './.github/workflows/reused.yml', with: inputs } }),
  '.github/workflows/reused.yml': REUSED,
});
const axes = Object.fromEntries([...'abcdefghij'].map((name) => [name, [...Array(50).keys()]]));

const CASES = {
  enforced: {
    'both events': [
      github({ test: job([GATE]) }, ['push', 'pull_request']),
      /on pull_request, push: pull_request → job test → \.\/verify\.sh$/,
    ],
    'a default shell': [
      github({ test: job([{ run: './verify.sh | tee log' }]) }, 'push', { defaults: { run: { shell: 'bash' } } }),
    ],
    'a working directory': [step('sh ../verify.sh', { 'working-directory': 'sub' })],
    'a checkout in a folder': [
      steps({ uses: 'actions/checkout@v4', with: { path: 'own' } }, { ...GATE, 'working-directory': 'own' }),
    ],
    'a later step that acts on its outcome': [steps(LENIENT, { if: "steps.gate.outcome == 'failure'", run: 'exit 1' })],
    'a status passed on as an output': [
      github({
        test: job([{ id: 's', run: 'rc=0; ./verify.sh || rc=$?; echo "rc=$rc" >> "$GITHUB_OUTPUT"' }], {
          outputs: { rc: '${{ steps.s.outputs.rc }}' },
        }),
        judge: job([{ run: 'exit ${{ needs.test.outputs.rc }}' }], { needs: 'test' }),
      }),
    ],
    'a status passed on in the environment': [
      steps({ run: './verify.sh || echo BAD=1 >> $GITHUB_ENV' }, { run: '[ -z "${BAD:-}" ]' }),
    ],
    'a leg that include adds': [
      github({
        test: job([{ run: '${{ matrix.command }}' }], {
          strategy: { matrix: { command: ['true'], include: [{ command: './verify.sh' }] } },
        }),
      }),
    ],
    'a loop that tries again': [step('n=0; until ./verify.sh; do ((++n < 3)) || exit 1; done')],
    'bad settings of an action beside it': [
      steps({ id: 'f', uses: 'dorny/paths-filter@v3', with: { filters: 'a: *b' } }, GATE),
    ],
    'a bad glob beside it': [gitlab({ include: '{1..99999}', test: SCRIPT })],
    'a huge matrix': [github({ test: job([GATE], { strategy: { matrix: axes } }) })],
    'a condition that an everyday change meets': [
      step('./verify.sh', { if: "!github.event.pull_request.draft && github.repository == 'a/b'" }),
    ],
    'a reusable workflow': [calls({ command: './verify.sh' }), /job test → .*reused\.yml → job inner/],
    'an action that runs a command': [steps({ uses: 'nick-fields/retry@v3', with: { command: './verify.sh' } })],
    'a make target': [{ ...step('make -j 2 all'), Makefile: 'RUN = bash\nall: inner\ninner:\n\t@$(RUN) verify.sh\n' }],
    'a tox environment': [
      { ...step('tox -e py312-lint'), 'tox.ini': '[testenv]\ncommands =\n  lint: ./verify.sh {posargs}\n' },
    ],
    'another spelling of a script': [
      { ...step('yarn -s test --coverage'), ...scripts({ test: 'jest' }) },
      /yarn/,
      'npm run test',
    ],
    "a script's own command": [
      { ...step('npx eslint . --format json'), ...scripts({ lint: 'eslint .' }) },
      /eslint/,
      'npm run lint',
    ],
    'a script of the root under nx': [
      {
        ...step('nx affected -t lint'),
        'package.json': { scripts: { lint: './verify.sh' }, nx: { includedScripts: ['lint'] } },
      },
    ],
    'a pattern of scripts': [{ ...step('pnpm run "/^check:[a-z]{2}$/"'), ...scripts({ 'check:it': './verify.sh' }) }],
    'all of its stages': [
      {
        ...steps({ run: 'npm run lint' }, { run: 'npx tsc' }),
        ...scripts({ check: 'npm run lint && tsc', lint: 'eslint .' }),
      },
      /each of its stages/,
      'npm run check',
    ],
    'a negated command': [step('! grep -r TODO sub'), /grep/, '! grep -r TODO sub'],
    'a GitLab job from an include, by reference': [
      {
        ...gitlab('include: [{ local: /ci/*.yml }]\ntest: { script: [!reference [.base, script]] }'),
        'ci/a.yml': { '.base': SCRIPT },
      },
      /on push/,
    ],
    "GitLab's rules": [
      gitlab({
        test: {
          ...SCRIPT,
          rules: [{ if: '$CI_COMMIT_TAG', when: 'never' }, { if: '$CI_PIPELINE_SOURCE =~ /^merge/ && ($CI)' }],
        },
      }),
      /on merge request:/,
    ],
    'a manual GitLab job that blocks': [gitlab({ test: { ...SCRIPT, rules: [{ when: 'manual' }] } })],
  },
  unenforced: {
    'a failure that only a push keeps': [
      github({ test: job([{ ...GATE, 'continue-on-error': "${{ github.event_name != 'push' }}" }]) }, [
        'push',
        'pull_request',
      ]),
      /^pull_request.*kept only on push$/,
    ],
    'a pipe': [step('./verify.sh | tee log'), /a pipe takes the status/],
    'a job with continue-on-error': [github({ test: job([GATE], { 'continue-on-error': true }) }), /continue-on-error/],
    'a later step that reads the conclusion': [
      steps(LENIENT, { if: "steps.gate.conclusion == 'failure'", run: 'exit 1' }),
    ],
    'a later step that fails for reasons of its own': [steps(LENIENT, { run: 'command -v x || exit 1' })],
    'the only strict leg excluded': [
      github({
        test: job([{ ...GATE, 'continue-on-error': '${{ matrix.soft }}' }], {
          strategy: { matrix: { soft: [true, false], exclude: [{ soft: false }] } },
        }),
      }),
    ],
    'an input of a reusable workflow': [calls({ command: './verify.sh', soft: true })],
    'a recipe line that may fail': [{ ...step('make'), Makefile: 'all:\n\t-./verify.sh\n' }],
    'a background job': [step('./verify.sh &\nwait')],
    'a flag that always passes': [step('ruff check . --exit-zero'), /`--exit-zero` it exits 0/, 'ruff check .'],
    'one of its stages': [step('eslint .\ntsc || true'), /stage `tsc`/, 'eslint . && tsc'],
    "GitLab's after_script": [gitlab({ test: { script: 'true', after_script: SCRIPT.script } }), /after_script/],
    'a GitLab rule that allows failure': [gitlab({ test: { ...SCRIPT, rules: [{ allow_failure: true }] } })],
    'a child pipeline that is not waited for': [
      { ...gitlab({ test: { trigger: { include: 'child.yml' } } }), 'child.yml': { inner: SCRIPT } },
      /strategy/,
    ],
  },
  absent: {
    'a push of tags': [github({ test: job([GATE]) }, { push: { tags: ['v*'] } })],
    'a closed pull request': [github({ test: job([GATE]) }, { pull_request: { types: ['closed'] } })],
    'a job that needs a skipped one': [
      github({ first: job([{ run: 'true' }], { if: false }), test: job([GATE], { needs: 'first' }) }),
    ],
    'a step that only prepares it': [step('chmod +x verify.sh; cat verify.sh; curl example.invalid | sh')],
    'one of its stages': [step('eslint .; mywrapper eslint'), /no job runs `tsc`/, 'eslint . && tsc'],
    'scripts and actions that call themselves': [
      {
        ...steps({ run: 'npm run a' }, { uses: './loop' }),
        ...scripts({ a: 'npm run b', b: 'npm run a' }),
        'loop/action.yml': { runs: { steps: [{ uses: './loop' }, { uses: './loop' }] } },
      },
    ],
    'a manual GitLab job': [gitlab({ test: { ...SCRIPT, when: 'manual' } })],
    'GitLab jobs that extend each other': [gitlab({ a: { extends: 'b', script: 'true' }, b: { extends: 'a' } })],
  },
  unknown: {
    'a condition on a setting': [
      step('./verify.sh', { if: "vars.STRICT == 'yes'" }),
      /whether it runs depends on `vars\.STRICT/,
    ],
    'a condition on a label': [step('./verify.sh', { if: "contains(github.event.pull_request.labels.*.name, 'ci')" })],
    'continue-on-error from a setting': [
      step('./verify.sh', { 'continue-on-error': '${{ vars.SOFT }}' }),
      /whether its failure/,
    ],
    'output that is searched': [step('./verify.sh | grep -q passed')],
    'a log that a later step judges': [
      steps({ run: './verify.sh > out.log || true' }, { run: 'node judge.js out.log' }),
    ],
    'an action that reads a report': [steps(LENIENT, { uses: 'dorny/test-reporter@v1' })],
    "another project's workflow": [github({ test: { uses: 'a/b/.github/workflows/c.yml@v1' } }), /the workflow a\/b/],
    'a runner that is not read': [step('just ci'), /`just ci` may/],
    'a script whose name is not known': [step('npm run "$SCRIPT"')],
    'a program that may run the script': [
      { ...step('node all.js'), ...scripts({ test: 'jest' }), 'all.js': "execa('npm', ['test'])" },
      /all\.js/,
      'npm test',
    ],
    'a task graph that may bring it in': [
      {
        ...step('turbo run build'),
        'package.json': { workspaces: ['sub'] },
        'sub/package.json': { scripts: { build: 'true', lint: 'mylint' } },
        'turbo.json': { tasks: { build: { dependsOn: ['^lint'] } } },
      },
      /turbo\.json/,
      'npm --prefix sub run lint',
    ],
    'a tool that may do its work': [step('golangci-lint run'), /may or may not cover/, 'go vet ./...'],
    'a wrapper that is not known': [step('retry 3 ./verify.sh')],
    'the same tool on other files': [step('eslint src'), /may or may not cover/, 'eslint .'],
    PowerShell: [github({ test: job([{ run: './verify.sh\necho done' }], { 'runs-on': 'windows-latest' }) })],
    'a loop that does not end': [step('until ./verify.sh; do sleep 1; done')],
    "another project's GitLab include": [gitlab({ include: [{ project: 'a/b', file: 'c.yml' }] })],
  },
};

testStatuses(CASES);

test('a finding gives the line that loses the failure, the chain and the smallest fix', (t) => {
  const workflow = (run) => ({
    [WORKFLOW]: `on: push\njobs:\n  a:\n    steps:\n      - run: |\n          echo\n          ${run}\n`,
  });
  const [pipe] = check(t, workflow('./verify.sh | tee log')).findings;
  assert.deepEqual([pipe.place, /pipefail/.test(pipe.hint)], [{ file: WORKFLOW, line: 7 }, true]);
  const [list] = check(t, { ...workflow('npm run all'), ...scripts({ a: '', all: './verify.sh; echo' }) }).findings;
  assert.deepEqual([list.place, /&&/.test(list.hint)], [{ file: 'package.json', line: 4 }, true]);
  assert.match(list.reason, /^push → job a → npm run all → \.\/verify\.sh: /);
});

test('a watched file is untriggered if no filter lets it start the gate', (t) => {
  const watchedFiles = ['README.md', 'docs/keep.md', 'docs/x/y.md', 'src/a.js'];
  const missed = (files) => check(t, files, { watched: watchedFiles }).findings.flatMap((one) => one.files);
  const on = (filter, more) => github({ test: job([GATE]) }, { pull_request: filter, ...more });
  assert.deepEqual(missed(on({ paths: ['**', '!**.md', 'docs/keep.md'] })), ['README.md', 'docs/x/y.md']);
  assert.deepEqual(missed(on({ 'paths-ignore': ['docs/*'] })), ['docs/keep.md']);
  assert.deepEqual(missed(on({ paths: ['src/**'] }, { push: null })), []);
  const rest = ['README.md', 'docs/keep.md', 'docs/x/y.md'];
  assert.deepEqual(missed(gitlab({ test: { ...SCRIPT, rules: [{ changes: ['src/**/*'] }] } })), rest);
  const filter = { id: 'f', uses: 'dorny/paths-filter@v3', with: { filters: 'code: [src/**]' } };
  const changes = job([filter], { outputs: { code: '${{ steps.f.outputs.code }}' } });
  assert.deepEqual(
    missed(github({ changes, test: job([GATE], { needs: 'changes', if: "needs.changes.outputs.code == 'true'" }) })),
    rest,
  );
});

test('a job that only gathers results must fail with the gate', (t) => {
  const gathering = (list, more, id = 'all') => {
    const jobs = {
      test: job([GATE]),
      other: job([{ run: 'mylint' }]),
      [id]: job(list, { needs: ['test', 'other'], if: 'always()', ...more }),
    };
    return check(t, github(jobs))
      .findings.map(({ kind, hint }) => `${kind}: ${hint}`)
      .join();
  };
  const judges = [{ run: 'exit 1', if: "contains(needs.*.result, 'failure')" }];
  const allsGreen = (more) => [{ uses: 're-actors/alls-green@v1', with: { jobs: '${{ toJSON(needs) }}', ...more } }];
  assert.match(gathering([{ run: 'echo green' }]), /^aggregator: give it/);
  assert.match(gathering(judges, { if: undefined }), /^aggregator: give it/);
  assert.match(gathering(judges, { needs: ['other'] }), /^aggregator: add test to its needs$/);
  assert.match(gathering(allsGreen({ 'allowed-failures': 'test' })), /^aggregator/);
  assert.equal(gathering(judges), '');
  assert.equal(gathering(allsGreen()), '');
  assert.equal(gathering([{ run: `jq -e 'all(.result == "success")' <<< '\${{ toJson(needs) }}'` }]), '');
  assert.equal(gathering(judges, { needs: ['other'] }, 'other-passed'), '');
  assert.equal(gathering([{ run: 'npm publish' }], { if: undefined }), '');
  assert.equal(gathering([{ run: 'echo done >> $GITHUB_STEP_SUMMARY' }]), '');
});

test('a file that cannot be read is named with its line, and the others are still read', (t) => {
  const bomb = [...Array(40).keys()].map((n) => `x${n + 1}: &a${n + 1} [*a${n}, *a${n}]`).join('\n');
  const bad = {
    '.github/workflows/a.yml': 'on: push\njobs:\n  a: [\n',
    '.github/workflows/b.yml': 'on: push\njobs:\n  a: { needs: b }\n  b: { needs: a }\n',
    '.github/workflows/c.yml': `x0: &a0 [1]\n${bomb}\non: push\njobs: { a: { strategy: { matrix: { x: *a40 } } } }`,
  };
  const { gates, errors } = check(t, { ...bad, ...steps(GATE) });
  assert.equal(gates[0].status, 'enforced');
  assert.match(
    errors.join('\n'),
    /a\.yml:4: not valid YAML.*\n.*b\.yml:3: the job a needs.*\n.*c\.yml:\d+: its aliases/,
  );
  assert.match(check(t, bad).gates[0].reason, /a\.yml cannot be read/);
});

for (const [heading, file] of [
  ...['npm', 'pnpm', 'No package.json', 'A slow table'].map((heading) => [heading, WORKFLOW]),
  ['GitLab', '.gitlab-ci.yml'],
]) {
  test(`the recipe for ${heading} passes`, (t) => {
    const { gates, findings, notes } = check(t, { [file]: fromDocs('docs/ci.md', heading) }, { isInTable: true });
    assert.deepEqual([gates[0].status, findings], ['enforced', []]);
    assert.doesNotMatch(notes.join(), /No job runs gate-mutate/);
  });
}

test('the command reads the table, prints each finding, and runs nothing', async (t) => {
  const box = sandbox(t, watched(['a', 'b']));
  assert.match((await box.cli(['ci'], 3)).stderr, /no CI configuration/);
  const ran = `${box.outside}/ran`;
  const jobs = { test: job([{ run: `touch '${ran}'; echo "$(touch '${ran}')" > '${ran}'; ./verify.sh` }]) };
  box.write({ [WORKFLOW]: JSON.stringify({ on: { push: { 'paths-ignore': ['b.txt'] } }, jobs }) });
  assert.match(
    (await box.cli(['ci'], 1)).stdout,
    /untriggered +gate +b\.txt[^]*at: \S+ci\.yml:1\n[^]*enforced +gate[^]*No job runs gate-mutate/,
  );
  const report = JSON.parse((await box.cli(['ci', '--gate', 'mylint', '--json'], 1)).stdout);
  assert.deepEqual(
    Object.keys(report).sort().join(),
    'accepted,error,exitCode,findings,gates,notes,notices,ok,version',
  );
  assert.deepEqual([report.gates[0].status, report.findings[0].kind], ['absent', 'absent']);
  box.write({ '.github/workflows/bad.yml': '[' });
  assert.match((await box.cli(['ci'], 2)).stderr, /bad\.yml:1: not valid YAML/);
  assert.ok(!box.has(ran));
});
