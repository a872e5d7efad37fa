// What is and is not understood of a GitLab configuration.
import assert from 'node:assert/strict';
import test from 'node:test';
import { check, gitlab, SCRIPT, testStatuses } from '../support/pipelines.js';

const own = (more, top) => gitlab({ ...top, test: { ...SCRIPT, ...more } });
const written = (lines) => gitlab(`${lines}\n  script: [./verify.sh]\n`);
const FOR_REQUESTS = { script: ['true'], rules: [{ if: '$CI_PIPELINE_SOURCE == "merge_request_event"' }] };
const inheriting = (list) =>
  gitlab({ default: { before_script: SCRIPT.script }, test: { script: ['true'], inherit: { default: list } } });

testStatuses({
  enforced: {
    'rules by reference': [written('.a: { rules: [{ if: $CI }] }\ntest:\n  rules: [!reference [.a, rules]]')],
    'a condition by reference': [written('.a: { if: $CI }\ntest:\n  rules: [{ if: !reference [.a, if] }]')],
    'rules that are taken back': [own({ extends: '.a', rules: null }, { '.a': { rules: [{ when: 'never' }] } })],
    "a trigger's second include": [
      {
        ...gitlab({ test: { trigger: { include: [{ local: 'a.yml' }, { local: 'b.yml' }], strategy: 'depend' } } }),
        'a.yml': { a: { script: ['true'] } },
        'b.yml': { b: SCRIPT },
      },
    ],
    'a default that is inherited': [inheriting(['before_script'])],
    'a variable that is not set, held against null': [own({ rules: [{ if: '$CI_COMMIT_TAG == null' }] })],
    'a job with no rules, under rules for the workflow': [own({}, { workflow: { rules: FOR_REQUESTS.rules } })],
  },
  unenforced: {
    "YAML 1.1's yes": [written('test:\n  allow_failure: yes')],
    'allow_failure by reference': [written('.a: { soft: true }\ntest:\n  allow_failure: !reference [.a, soft]')],
  },
  absent: {
    'a default that is not inherited': [inheriting(['image'])],
    'a variable that is not set, held against ""': [own({ rules: [{ if: '$CI_COMMIT_TAG == ""' }] })],
    'a job with no rules beside a merge request pipeline': [own({}, { other: FOR_REQUESTS }), /left out/],
    'a job that needs a manual one': [own({ needs: ['a'] }, { a: { script: ['true'], when: 'manual' } })],
  },
  unknown: {
    'allow_failure from an input': [own({ allow_failure: '$[[ inputs.soft ]]' }), /inputs\.soft/],
    'rules from an input': [own({ rules: '$[[ inputs.rules ]]' }), /inputs\.rules/],
    'an include with rules': [
      { ...gitlab({ include: [{ local: 'a.yml', rules: [{ if: '$X' }] }] }), 'a.yml': { test: SCRIPT } },
      /`rules` of an include/,
    ],
    'except:changes': [own({ except: { changes: ['**/*'] } }), /`changes` of `except`/],
    'a change that switches the job off': [
      own({ rules: [{ changes: ['docs/*'], when: 'never' }, { when: 'always' }] }),
    ],
    'a base from another project': [own({ extends: '.far' }, { include: [{ project: 'a/b', file: 'c.yml' }] })],
    'a reference to another project': [written('test:\n  rules: !reference [.far, rules]')],
    'a key of the job': [own({ odd: 1 }), /`odd` of a job/],
    'a key of a rule': [own({ rules: [{ odd: 1 }] }), /`odd` of a rule/],
    'steps in place of a script': [gitlab({ test: { run: [{ script: './verify.sh' }] } }), /`run` of a job/],
    'no checkout': [own({ variables: { GIT_STRATEGY: 'none' } })],
  },
});

test('in `changes`, src/** takes one level only', (t) => {
  const { findings } = check(t, own({ rules: [{ changes: ['src/**'] }] }), { watched: ['src/a.js', 'src/b/c.js'] });
  assert.deepEqual(
    findings.map(({ kind, files }) => [kind, files]),
    [['untriggered', ['src/b/c.js']]],
  );
});
