// How processes and workers end, each in a process of its own.

import assert from 'node:assert/strict';
import {spawnSync} from 'node:child_process';
import {test} from 'node:test';

const PRELUDE = `
  import {once} from 'node:events';
  import {setTimeout} from 'node:timers/promises';
  import {Worker, parentPort} from 'node:worker_threads';
  import {ml} from '${import.meta.resolve('weldnn')}';
  import {SLOW_TYPE, buildAdd, buildSlow, float32, read, tensorOf}
    from '${import.meta.resolve('./support/graphs.mjs')}';
`;

// Leaves a run and a build in flight, which would take minutes.
const GET_BUSY = `
  const context = await ml.createContext();
  const graph = await buildSlow(context, 4);
  const x = await tensorOf(context, SLOW_TYPE);
  const y = await tensorOf(context, SLOW_TYPE);
  for (let i = 0; i < 20000; i++) context.dispatch(graph, {x}, {y});
  context.readTensor(y).catch(() => {});
  for (let i = 0; i < 100; i++) buildSlow(context).catch(() => {});
`;

const ADD = `
  const context = await ml.createContext();
  const graph = await buildAdd(context, 1);
  const x = await tensorOf(context, float32(2));
  const y = await tensorOf(context, float32(2));
  context.dispatch(graph, {x}, {y});
`;

/** An expression that starts a worker. */
function worker(code) {
  const url = `data:text/javascript,${encodeURIComponent(PRELUDE + code)}`;
  return `new Worker(new URL(${JSON.stringify(url)}))`;
}

function check(code, expected) {
  const {status, signal, stdout, stderr} = spawnSync(
    process.execPath,
    ['--input-type=module', '--eval', PRELUDE + code],
    {encoding: 'utf8', timeout: 60_000},
  );
  assert.deepEqual(
    {status, signal, stdout, stderr},
    {status: 0, signal: null, stdout: '', stderr: '', ...expected},
  );
}

test('a process waits for a read, and then ends by itself', () => {
  check(`${ADD} read(context, y).then((x) => console.log(x.join()));`, {
    stdout: '1,1\n',
  });
});

test('destroying a busy context lets the process end', () => {
  check(`${GET_BUSY} context.destroy();`);
});

test('process.exit() with work in flight is clean', () => {
  for (const delay of [0, 30, 100]) {
    check(`${GET_BUSY} await setTimeout(${delay}); process.exit(3);`, {
      status: 3,
    });
  }
});

test('workers compute side by side', () => {
  const start = worker(`${ADD} parentPort.postMessage(await read(context, y))`);
  check(
    `const replies = [0, 1, 2].map(() => once(${start}, 'message'));
     console.log((await Promise.all(replies)).join());`,
    {stdout: '1,1,1,1,1,1\n'},
  );
});

test('a worker can be terminated with work in flight', () => {
  const start = worker(`${GET_BUSY} parentPort.postMessage('busy');`);
  const code = `
    for (const delay of [0, 10, 50]) {
      const busy = ${start};
      await once(busy, 'message');
      await setTimeout(delay);
      await busy.terminate();
    }
    await once(${start}, 'message');
    process.exit(3);`;
  check(code, {status: 3});
});
