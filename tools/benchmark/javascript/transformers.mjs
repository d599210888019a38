// Times unmodified Transformers.js on the package against onnxruntime-node, and
// checks that its answers are the same. Each job has a new process.
//
// Usage: transformers.mjs [--rounds N] [JOB...]

import {mkdtempSync, rmSync} from 'node:fs';
import {tmpdir} from 'node:os';
import {join} from 'node:path';
import {parseArgs} from 'node:util';

import {
  PEER,
  checkAnswers,
  installWithOverride,
  runJob,
} from '../../../tests/browser/support/application.mjs';
import {median, printHeader, printRow} from '../report.mjs';

const JOBS = [
  'embed-fp32',
  'embed-q8',
  'embed-fp32-settled',
  'embed-q8-settled',
  'whisper-fp32',
  'whisper-q8',
  'generate-optimum',
  'generate-genai',
  'classify',
  'detect',
];

// These round their activations to bytes, so a close call between two tokens
// may go either way, and all the text after it then differs.
const ROUNDING = ['whisper-q8', 'generate-genai'];

const {values, positionals} = parseArgs({
  options: {rounds: {type: 'string', default: '5'}},
  allowPositionals: true,
});

function measure(folder, job) {
  const peer = runJob(PEER, job);
  rmSync(join(folder, 'compiled'), {recursive: true, force: true});
  const cold = runJob(folder, job);
  const cached = runJob(folder, job);
  return {peer, cold, cached};
}

/** A shared machine has slow spells, so ratios are taken within a round. */
function summarize(rounds) {
  const of = (figure, digits = 0) => median(rounds.map(figure)).toFixed(digits);
  return [
    `${of((x) => x.cached.later)} / ${of((x) => x.peer.later)}`,
    of((x) => x.cached.later / x.peer.later, 2),
    `${of((x) => x.cold.whole)} (${of((x) => x.cached.whole)}) / ${of((x) => x.peer.whole)}`,
    `${of((x) => x.cold.whole / x.peer.whole, 2)} (${of((x) => x.cached.whole / x.peer.whole, 2)})`,
    `${of((x) => x.cold.peakMB)} / ${of((x) => x.peer.peakMB)}`,
  ];
}

function compareAnswers(job, rounds) {
  const [{peer, cold}] = rounds;
  for (const round of rounds) {
    checkAnswers(job, round.cached, cold);
    if (!ROUNDING.includes(job)) checkAnswers(job, round.cold, round.peer);
  }
  if (!ROUNDING.includes(job)) return 'all';
  const same = peer.answers.filter((text, i) => text === cold.answers[i]);
  return `${same.length} of ${peer.answers.length}`;
}

const folder = mkdtempSync(join(tmpdir(), 'weldnn-transformers-'));
try {
  installWithOverride(folder);
  printHeader(
    'job',
    'after the first input, ms',
    'ratio',
    'whole process (from the cache), ms',
    'ratio',
    'peak, MB',
    'same answers',
  );
  for (const job of positionals.length > 0 ? positionals : JOBS) {
    const rounds = Array.from({length: values.rounds}, () =>
      measure(folder, job),
    );
    printRow(job, ...summarize(rounds), compareAnswers(job, rounds));
  }
} finally {
  rmSync(folder, {recursive: true});
}
