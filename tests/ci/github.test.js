// What is and is not understood of a GitHub workflow.
import { GATE, github, job, step, steps, testStatuses } from '../support/pipelines.js';

const checkout = (inputs) => ({ uses: 'actions/checkout@v4', with: inputs });
const onTarget = (...list) => github({ test: job(list) }, 'pull_request_target');
const retry = (inputs) => steps({ uses: 'nick-fields/retry@v3', with: inputs });
const LINTER = 'golangci-lint run';
const linter = (inputs) => steps({ uses: 'golangci/golangci-lint-action@v9', with: inputs });
const calling = (uses, jobs, more) => ({
  ...github({ first: { uses }, ...more }),
  '.github/workflows/inner.yml': { on: 'workflow_call', jobs },
});

testStatuses({
  enforced: {
    'steps that run side by side': [steps({ parallel: [{ run: 'true' }, GATE] })],
    'a step in the background': [steps({ ...GATE, id: 'a', background: true }, { wait: 'a' })],
    'an action named with $/': [
      { ...steps({ uses: '$/act' }), 'act/action.yml': { runs: { steps: [{ ...GATE, shell: 'bash' }] } } },
    ],
    'a workflow named with $/': [calling('$/.github/workflows/inner.yml', { inner: job([GATE]) })],
    'a checkout of the head': [onTarget(checkout({ ref: '${{ github.event.pull_request.head.sha }}' }), GATE)],
    'a checkout of the merge': [onTarget(checkout({ ref: 'refs/pull/${{ github.event.number }}/merge' }), GATE)],
    'a checkout of the branch': [steps(checkout({ ref: '${{ github.head_ref || github.ref }}' }), GATE)],
    'the base in a folder beside it': [steps(checkout({ ref: 'main', path: 'base' }), checkout({}), GATE)],
    'a folder that an expression names': [
      steps(checkout({ path: 'src/${{ github.repository }}' }), {
        ...GATE,
        'working-directory': 'src/${{ github.repository }}',
      }),
    ],
    'the change after the base': [steps(checkout({ ref: 'main' }), checkout({}), GATE)],
    'an unknown key on another job': [github({ a: job([GATE], { odd: 1 }), b: job([GATE]) })],
    "a tool's action": [linter({ version: 'v2' }), /./, LINTER],
    'a checkout in a clone of another project': [steps('git clone a b; cd b; git checkout v1', GATE)],
    'a new branch for a commit': [steps('git checkout -b tidy', GATE)],
  },
  unenforced: {
    'a retry action, whose shell goes on': [retry({ command: './verify.sh\necho done' })],
    'a retry action that is told to pass': [retry({ command: './verify.sh', continue_on_error: true })],
  },
  absent: {
    'a checkout of the base': [steps(checkout({ ref: '${{ github.base_ref }}' }), GATE), /not the change/],
    'a checkout of main': [onTarget(checkout({ ref: 'refs/heads/main' }), GATE), /not the change/],
    'the default checkout of pull_request_target': [onTarget(checkout({}), GATE), /the base branch/],
    'an action that only installs': [linter({ 'install-only': true }), /./, LINTER],
    'pull requests to a branch that is not there': [
      github({ test: job([GATE]) }, { pull_request: { branches: ['master'] } }),
      /does not start for main/,
    ],
    'a workflow that ignores every change': [github({ test: job([GATE]) }, { push: { 'paths-ignore': ['**'] } })],
    'pushes to a branch that is not there': [github({ test: job([GATE]) }, { push: { branches: ['master'] } })],
    'a condition on a branch that is not there': [
      github({ test: job([GATE], { if: "github.ref == 'refs/heads/master'" }) }, 'push'),
    ],
    'a job that needs one which never starts': [
      github({
        a: job(['true'], { if: '${{ false }}' }),
        b: job(['true'], { needs: 'a' }),
        c: job([GATE], { needs: 'b' }),
      }),
      /the job a never starts/,
    ],
    'a job that needs a workflow which starts nothing': [
      calling(
        './.github/workflows/inner.yml',
        { inner: job(['true'], { if: "github.event_name == 'schedule'" }) },
        { test: job([GATE], { needs: 'first' }) },
      ),
    ],
    'a job that needs an empty matrix': [
      github({ a: job(['true'], { strategy: { matrix: { x: [] } } }), test: job([GATE], { needs: 'a' }) }),
    ],
  },
  unknown: {
    'a key of the workflow': [github({ test: job([GATE]) }, 'push', { odd: 1 }), /`odd` of a workflow/],
    'a key of the trigger': [github({ test: job([GATE]) }, { pull_request: { odd: 1 } }), /`odd` of the trigger/],
    'a key of the job': [github({ test: job([GATE], { odd: 1 }) }), /`odd` of a job/],
    'a key of a job that it needs': [github({ a: job(['true'], { odd: 1 }), test: job([GATE], { needs: 'a' }) })],
    'a key of the step': [step('./verify.sh', { odd: 1 }), /`odd` of a step/],
    'a key of a step that loses the failure': [step('./verify.sh || true', { odd: 1 })],
    'a key that may run it': [github({ test: job(['true'], { 'more-steps': [GATE] }) }), /more-steps/],
    'an input of the checkout': [steps(checkout({ 'sparse-checkout': 'docs' }), GATE), /sparse-checkout/],
    'a checkout that the files do not give': [steps(checkout({ ref: '${{ vars.REF }}' }), GATE), /vars\.REF/],
    'a switch of branches': [steps('git checkout origin/main', GATE), /git checkout/],
    'a switch of branches in a script': [{ ...steps('sh a.sh', GATE), 'a.sh': 'git switch main' }, /git switch/],
    "a change of npm's settings": [steps('echo ignore-scripts=true >> .npmrc', GATE), /\.npmrc/],
    'a script that a shell reads from its input': [step('bash <<END\n./verify.sh\nEND')],
    'a script that cannot be followed': [{ ...step('bash a.sh'), 'a.sh': 'select a in b; do :; done\n./verify.sh' }],
    'an action that sets something up, and runs a command': [steps({ uses: 'a/setup-b@v1', with: GATE })],
    'a pipe under cmd': [step('./verify.sh | more', { shell: 'cmd' })],
    "an input of a tool's action": [linter({ odd: 1 }), /`odd`/, LINTER],
    'a shell that is not known': [step('./verify.sh', { shell: 'fish {0}' }), /fish/],
    'a flag of the shell': [step('./verify.sh', { shell: 'bash -n {0}' })],
    'a flag of `set`': [step('set -n\n./verify.sh')],
    'a flag of a launcher': [step('env --odd ./verify.sh'), /`--odd` of env/],
    'a flag that CI adds to the gate': [step('./verify.sh --quick'), /other arguments/],
    'flags from a setting': [step('tsc ${{ vars.FLAGS }}'), /./, 'tsc'],
    'a step that is cancelled': [steps({ ...GATE, id: 'a', background: true }, { cancel: 'a' })],
    'pull requests to another branch': [github({ test: job([GATE]) }, { pull_request: { branches: ['develop'] } })],
    'many conditions that may all be false': [
      github(Object.fromEntries([...'abcdefghijk'].map((id) => [id, job([GATE], { if: `vars.${id}` })]))),
    ],
  },
});
