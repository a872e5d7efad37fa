// `npm start`: runs the README's commands, and shows all that they print.
import chalk from 'chalk';
import { EXAMPLE, isAsShown, walkThrough } from './walkthrough.js';

console.log(`This is the README's example, run in a temporary copy of ${EXAMPLE}.`);
let isExpected = true;
for await (const step of walkThrough('README.md')) {
  if (step.file) console.log(`\n${chalk.bold(`# Someone edits ${step.file}:`)}\n${step.diff}`);
  else console.log(`\n${chalk.bold(`$ ${step.command}`)}\n${step.printed}`.trimEnd());
  isExpected &&= step.file !== undefined || isAsShown(step);
}
if (isExpected) {
  console.log('\nThe gate was still green, and gate-mutate found its dead check. To try your own, see docs/guide.md.');
} else {
  console.error('\nThat is not what the README shows. For the difference, run: node gate/run.js demo');
  process.exitCode = 1;
}
