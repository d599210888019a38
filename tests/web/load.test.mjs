// Sessions under load, on the main thread and in workers, one of which is ended
// in the midst of it. With WELDNN_LOAD_SECONDS it goes on for that long.

import assert from 'node:assert/strict';
import {once} from 'node:events';
import {readdirSync} from 'node:fs';
import {resolve} from 'node:path';
import {test} from 'node:test';
import {setTimeout} from 'node:timers/promises';
import {Worker, isMainThread, workerData} from 'node:worker_threads';

import {Load} from './support/load.mjs';

const CALLS = 150;

async function footprint() {
  globalThis.gc();
  await setTimeout(50);
  const count = (what) => readdirSync(`/proc/self/${what}`).length;
  const resident = process.memoryUsage.rss() >>> 10;
  return `${resident} KiB resident, ${count('task')} threads, ${count('fd')} files`;
}

async function playWave(load) {
  const [finite, endless] = [CALLS, Infinity].map(
    (calls) => new Worker(new URL(import.meta.url), {workerData: calls}),
  );
  const ends = Promise.all([once(finite, 'exit'), once(endless, 'exit')]);
  await load.play(CALLS).finally(() => endless.terminate());
  assert.deepEqual(await ends, [[0], [1]]);
}

if (isMainThread) {
  process.env.WELDNN_CACHE = resolve('cache');
  test('every result is right', async () => {
    const load = new Load();
    do {
      await playWave(load);
      console.log(`${process.uptime().toFixed()} s: ${await footprint()}`);
    } while (process.uptime() < Number(process.env.WELDNN_LOAD_SECONDS ?? 0));
  });
} else {
  await new Load().play(workerData);
}
