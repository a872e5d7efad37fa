// What `add --auto` costs, counted in runs of the gate.
import { gateScript } from '../../tests/support/gates.js';
import { CLI } from '../../tests/support/sandbox.js';
import { project, seconds } from './kit.js';

/** Eight kinds of check that guard scripts often have. Each is made for five areas of a project. */
const checksOf = (area) => ({
  [`${area} has no markers`]: `! grep -rqE 'TODO|FIXME' ${area}/notes`,
  [`${area} has no keys`]: `! grep -rqE 'AKIA[A-Z0-9]{16}' ${area}/src ${area}/notes`,
  [`${area} keeps its manifest`]: `(for key in owner licence; do grep -q "\\"$key\\"" ${area}/app.json || exit 1; done)`,
  [`${area} has one version`]: `grep -qF "\\"$(cat ${area}/VERSION)\\"" ${area}/app.json`,
  [`${area} has no dump`]: `! test -e ${area}/dump.sql`,
  [`${area} has a licence`]: `test -f ${area}/LICENSE`,
  [`${area} links its guides`]: `(cd ${area} && for file in guides/*.md; do grep -qF "($file)" README.md || exit 1; done)`,
  [`${area} can be started`]: `test -x ${area}/start.sh`,
});

const filesOf = (area, notes) => ({
  [`${area}/README.md`]: `# ${area}\n\n- [Start](guides/start.md)\n- [Stop](guides/stop.md)\n`,
  [`${area}/guides/start.md`]: `# Start ${area}\n`,
  [`${area}/guides/stop.md`]: `# Stop ${area}\n`,
  [`${area}/app.json`]: `{\n  "version": "1.2.0",\n  "owner": "${area}",\n  "licence": "MIT"\n}\n`,
  [`${area}/VERSION`]: '1.2.0\n',
  [`${area}/LICENSE`]: `The licence of ${area}.\n`,
  [`${area}/start.sh`]: '#!/bin/sh\necho started\n',
  ...Object.fromEntries(
    Array.from({ length: notes }, (_, at) => [
      [`${area}/notes/${at % 10}/${at}.txt`, `A note on ${area}.\n`],
      [`${area}/src/${at % 10}/${at}.js`, `export const name = '${area}';\n`],
    ]).flat(),
  ),
});

function costWith(notes) {
  const areas = ['shop', 'bank', 'mail', 'chat', 'wiki'];
  const files = Object.assign({}, ...areas.map((area) => filesOf(area, notes)));
  const box = project({ ...files, 'verify.sh': gateScript(Object.assign({}, ...areas.map(checksOf))) });
  seconds(box, `${CLI} init --gate ./verify.sh --no-run && ${CLI} add --auto`);
  return {
    runs: box.trials,
    rows: box.read('mutations/gate.yaml').match(/^ {2}- /gm).length,
    files: Object.keys(files).length,
  };
}

export function auto() {
  const [small, large] = [20, 230].map(costWith);
  const line = (name, ratio, target, more) =>
    console.log(
      `${name.padEnd(56)} ${ratio.toFixed(2).padStart(6)} ×  ${`${ratio <= target ? 'within' : 'OVER'} ${target}`.padEnd(12)} ${more}`,
    );
  line('add --auto on 40 checks: runs of the gate / rows', small.runs / small.rows, 4, `${small.runs} / ${small.rows}`);
  line(
    `the same with ${large.files} files / with ${small.files}`,
    large.runs / small.runs,
    1.33,
    `${large.runs} / ${small.runs} runs`,
  );
}
