// Prints each speed target as a ratio to a baseline that is measured in the same run.
// Usage: npm run bench [-- NAME…], with the names that the modules in bench/ export.
import fs from 'node:fs';
import os from 'node:os';
import * as audit from './bench/audit.js';
import * as comparing from './bench/compare.js';
import * as copies from './bench/copies.js';
import * as hook from './bench/hook.js';
import { boxes } from './bench/kit.js';
import * as reading from './bench/reading.js';
import * as search from './bench/search.js';
import * as trials from './bench/trials.js';

const BENCHES = { ...trials, ...hook, ...copies, ...reading, ...audit, ...comparing, ...search };

console.log(`Node ${process.version}, ${os.availableParallelism()} cores (${os.cpus()[0]?.model}), ${os.type()}`);
for (const name of process.argv.length > 2 ? process.argv.slice(2) : Object.keys(BENCHES)) {
  try {
    BENCHES[name]();
  } finally {
    for (const box of boxes.splice(0)) fs.rmSync(box.base, { recursive: true });
  }
}
