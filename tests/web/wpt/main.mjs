// Runs each file in a process of its own, and compares what fails with the list.

import {fork} from 'node:child_process';
import {once} from 'node:events';
import {existsSync, readFileSync, readdirSync} from 'node:fs';
import {availableParallelism} from 'node:os';
import {join} from 'node:path';

import {EXPECTED_FAILURES} from './expected_failures.mjs';

const TIMEOUT_MS = 300_000;

const [checkout, ...filters] = process.argv.slice(2);
if (!checkout || !existsSync(join(checkout, 'resources/testharness.js'))) {
  console.error('Usage: tests/web/wpt/run CHECKOUT [PART_OF_A_FILE_NAME...]');
  console.error('The checkout needs webnn/, resources/ and interfaces/.');
  process.exit(2);
}

/** The gpu and npu variants differ only in an option that WebNN has dropped. */
function jobsOf(file) {
  const source = readFileSync(join(checkout, 'webnn', file), 'utf8');
  const meta = (key) =>
    [...source.matchAll(new RegExp(`^// META: ${key}=(.*)`, 'gm'))].map(
      (match) => match[1].trim(),
    );
  const variants = meta('variant').filter((each) => !/[gn]pu/.test(each));
  return (variants.length > 0 ? variants : ['']).map((variant) => ({
    checkout,
    file,
    variant,
    scripts: meta('script'),
  }));
}

/** Gives a list of {name, passed, message}. */
async function run(job) {
  const child = fork(
    join(import.meta.dirname, 'window.mjs'),
    [JSON.stringify(job)],
    {
      execArgv: globalThis.Float16Array ? [] : ['--js-float16array'],
      timeout: TIMEOUT_MS,
    },
  );
  let results;
  child.on('message', (message) => (results = message));
  const [code, signal] = await once(child, 'close');
  const message = `the process ended with ${signal ?? code}`;
  return results ?? [{name: 'the whole file', passed: false, message}];
}

const jobs = readdirSync(join(checkout, 'webnn'), {recursive: true})
  .filter((file) => /\.(any|window)\.js$/.test(file))
  .filter((file) => !filters.length || filters.some((x) => file.includes(x)))
  .sort()
  .flatMap(jobsOf);
const files = new Set(jobs.map(({file}) => file));

let passes = 0;
let surprises = 0;
const excused = new Map();

function record({file, variant}, {name, passed, message}) {
  const excuse = EXPECTED_FAILURES.find(
    (each) => each.file.test(file) && each.tests.some((x) => x.test(name)),
  );
  if (passed && !excuse) {
    passes++;
  } else if (!passed && excuse) {
    excused.set(excuse, (excused.get(excuse) ?? 0) + 1);
  } else {
    surprises++;
    const problem = passed ? 'passes, but is listed as failing' : message;
    console.log(`${file}${variant}: ${name}\n    ${problem}`);
  }
}

await Promise.all(
  Array.from({length: availableParallelism()}, async () => {
    for (let job; (job = jobs.shift());) {
      for (const result of await run(job)) record(job, result);
    }
  }),
);

for (const [{reason}, count] of excused) console.log(`${count}: ${reason}`);
const expected = [...excused.values()].reduce((a, b) => a + b, 0);
console.log(
  `${files.size} files: ${passes} tests passed, ${expected} failed as listed, ` +
    `${surprises} did not do as expected`,
);
process.exitCode = surprises === 0 && passes > 0 ? 0 : 1;
