// Sessions with work in flight: among other work, released, dropped, and at the
// end of a process or a worker.

import assert from 'node:assert/strict';
import {spawnSync} from 'node:child_process';
import {readdirSync} from 'node:fs';
import {resolve} from 'node:path';
import {test} from 'node:test';
import {setImmediate, setTimeout} from 'node:timers/promises';

import {InferenceSession, Tensor} from 'weldnn';

import {arithmetic, loop} from './support/onnx.mjs';

process.env.WELDNN_CACHE = resolve('cache');

const rowsOf = (value, rows = 1) =>
  new Tensor(new Float32Array(2 * rows).fill(value), [rows, 2]);

test('the event loop turns while a run compiles and runs', async () => {
  const session = await InferenceSession.create(loop());
  const feeds = {
    trips: new Tensor('int64', [200001], []),
    x: new Tensor('float32', [3]),
  };
  let result;
  session.run(feeds).then(({y}) => (result = y.data[0]));
  let turns = 0;
  for (; result === undefined; turns++) await setImmediate();
  assert.equal(result, -3);
  assert.ok(turns > 10);
});

test('runs at once keep their own inputs, whatever becomes of those', async () => {
  const sessions = await Promise.all(
    [0, 1].map(() => InferenceSession.create(arithmetic())),
  );
  const runs = Array.from({length: 60}, (_, i) => {
    const x = rowsOf(i, 1 + 500 * i);
    const run = sessions[i % 2].run({x});
    x.data.fill(NaN);
    x.dims[0] = 0;
    structuredClone(x.data, {transfer: [x.data.buffer]});
    return run;
  });
  for (const [i, {sum}] of (await Promise.all(runs)).entries()) {
    assert.deepEqual(sum.dims, [1 + 500 * i, 2]);
    assert.ok(sum.data.every((value, j) => value === i + (j % 2 ? 20 : 10)));
  }
});

test('release lets started runs finish, and their outputs last', async () => {
  const session = await InferenceSession.create(arithmetic());
  const {sum} = await session.run({x: rowsOf(1)});
  let later;
  session.run({x: sum}).then((outputs) => (later = outputs));
  sum.dispose();
  const released = session.release();
  await assert.rejects(session.run({x: rowsOf(1)}), /released/);
  await Promise.all([released, session.release()]);
  assert.deepEqual([...later.sum.data], [21, 41]);
});

test('dropped sessions end their threads', {timeout: 60_000}, async (t) => {
  const threads = () => readdirSync('/proc/self/task').length;
  const before = threads();
  const run = async () =>
    (await InferenceSession.create(arithmetic())).run({x: rowsOf(1)});
  const pending = Array.from({length: 20}, run);
  for (const outputs of pending) {
    globalThis.gc();
    assert.deepEqual([...(await outputs).sum.data], [11, 21]);
  }
  while (threads() > before) {
    globalThis.gc();
    await setTimeout(10, undefined, {signal: t.signal});
  }
});

test('outputs that nobody reads make the collector run', async () => {
  const session = await InferenceSession.create(arithmetic());
  const x = rowsOf(1, 1 << 20);
  const before = process.memoryUsage.rss();
  // They come to 3.4 GB.
  for (let i = 0; i < 200; i++) {
    await session.run({x});
    assert.ok(process.memoryUsage.rss() - before < 1e9);
  }
});

const PRELUDE = `
  import {once} from 'node:events';
  import {setTimeout} from 'node:timers/promises';
  import {Worker, parentPort} from 'node:worker_threads';
  import {InferenceSession, Tensor} from '${import.meta.resolve('weldnn')}';
  import {loop} from '${import.meta.resolve('./support/onnx.mjs')}';
  const session = await InferenceSession.create(loop());
  const negate = (trips) =>
    session.run({trips: new Tensor('int64', [trips], []), x: new Tensor('float32', [3])});
`;
const GET_BUSY = `
  globalThis.kept = await negate(0);
  for (let i = 0; i < 10; i++) negate(2 ** 50);
  InferenceSession.create(loop());
`;

function check(code, expected) {
  const {LD_PRELOAD, ASAN_OPTIONS} = process.env;
  const {status, signal, stdout, stderr} = spawnSync(
    process.execPath,
    ['--input-type=module', '--eval', PRELUDE + code],
    {encoding: 'utf8', timeout: 60_000, env: {LD_PRELOAD, ASAN_OPTIONS}},
  );
  assert.deepEqual(
    {status, signal, stdout, stderr},
    {status: 0, signal: null, stdout: '', stderr: '', ...expected},
  );
}

test('a process waits for a run, and then ends by itself', () => {
  check('negate(5).then(({y}) => console.log(y.data[0]));', {stdout: '-3\n'});
});

test('process.exit() with runs in flight is clean', () => {
  for (const delay of [0, 10, 100]) {
    check(`${GET_BUSY} await setTimeout(${delay}); process.exit(3);`, {
      status: 3,
    });
  }
});

test("a terminated worker's runs stop, and its threads end", () => {
  const code = `${PRELUDE + GET_BUSY} parentPort.postMessage('busy');`;
  const url = `data:text/javascript,${encodeURIComponent(code)}`;
  check(
    `
    const {readdir} = await import('node:fs/promises');
    const threads = async () => (await readdir('/proc/self/task')).length;
    const before = await threads();
    for (const delay of [0, 10, 100]) {
      const busy = new Worker(new URL(${JSON.stringify(url)}));
      await once(busy, 'message');
      await setTimeout(delay);
      await busy.terminate();
    }
    while ((await threads()) > before) await setTimeout(10);
    console.log((await negate(2)).y.data[0]);`,
    {stdout: '3\n'},
  );
});
