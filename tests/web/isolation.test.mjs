// The helper process that navigator.ml compiles in.

import assert from 'node:assert/strict';
import {spawnSync} from 'node:child_process';
import {readFileSync, readdirSync, renameSync} from 'node:fs';
import {test} from 'node:test';
import {setTimeout} from 'node:timers/promises';
import {MLGraphBuilder, configure, ml} from 'weldnn';

import {buildAdd, float32, read, tensorOf} from './support/graphs.mjs';

function statusOf(id) {
  try {
    return readFileSync(`/proc/${id}/status`, 'utf8');
  } catch {
    return '';
  }
}

/** This process's own, zombies too. */
const children = () =>
  readdirSync('/proc')
    .filter((id) => statusOf(id).includes(`PPid:\t${process.pid}\n`))
    .map(Number);

async function until(condition) {
  for (let i = 0; i < 10_000 && !condition(); i++) await setTimeout(5);
  assert.ok(condition());
}

async function checkWorks(context, graph) {
  graph ??= await buildAdd(context, 2);
  const x = await tensorOf(context, float32(2));
  const y = await tensorOf(context, float32(2));
  context.dispatch(graph, {x}, {y});
  assert.deepEqual(await read(context, y), [2, 2]);
}

/** A context that has built something, and its helper. */
async function start(t, limits = {}) {
  configure(limits);
  const context = await ml.createContext();
  configure({isolation: 'preferred', helperBytes: 0, helperMilliseconds: 0});
  t.after(() => {
    context.destroy();
    return until(() => children().length === 0);
  });
  await checkWorks(context);
  return {context, helper: children()[0]};
}

function buildOpen(context) {
  const b = new MLGraphBuilder(context);
  return b.build({y: b.relu(b.input('x', float32('n')))});
}

test('a context can be told to do without', async (t) => {
  assert.equal((await start(t, {isolation: 'off'})).helper, undefined);
});

test('a context compiles in one confined helper', async (t) => {
  const {context, helper} = await start(t);
  await buildOpen(context);
  assert.deepEqual(children(), [helper]);
  assert.match(statusOf(helper), /^Seccomp:\t2$/m);
});

test('killing it fails one build', async (t) => {
  const {context} = await start(t);
  const earlier = await buildAdd(context, 2);
  const descriptors = () => readdirSync('/proc/self/fd').length;
  for (const build of [() => buildAdd(context, 1), () => buildOpen(context)]) {
    const [helper] = children();
    process.kill(helper, 'SIGSTOP');
    await until(() => statusOf(helper).includes('(stopped)'));
    const before = descriptors();
    const built = build();
    await until(() => descriptors() > before);
    process.kill(helper, 'SIGKILL');
    await assert.rejects(built, {name: 'OperationError', message: /killed/});
    await checkWorks(context, earlier);
    await checkWorks(context);
  }
});

test('a hang fails one build', async (t) => {
  const {context, helper} = await start(t, {helperMilliseconds: 4000});
  process.kill(helper, 'SIGSTOP');
  await assert.rejects(buildOpen(context), {
    name: 'OperationError',
    message: /did not finish within 4000 ms/,
  });
  await checkWorks(context);
});

test('its memory limit fails one build', async (t) => {
  const {context} = await start(t, {helperBytes: 64 << 20});
  await assert.rejects(buildAdd(context, 1, 24 << 20), {
    name: 'OperationError',
    message: /may use 64 MiB: out of memory/,
  });
  await checkWorks(context);
});

test('its options are checked', async (t) => {
  t.after(() => configure({helperBytes: 0}));
  assert.throws(() => configure({isolation: true}), /must be one of/);
  configure({helperBytes: 1});
  await assert.rejects(ml.createContext(), /must be from 64 MiB/);
});

test('where there can be none, it warns once, or refuses if told to', (t) => {
  const helper = 'node_modules/weldnn/native/weldnn-helper';
  renameSync(helper, 'elsewhere');
  t.after(() => renameSync('elsewhere', helper));
  const script = `
    import {configure, ml} from 'weldnn';
    import {buildAdd} from './support/graphs.mjs';
    for (let i = 0; i < 2; i++) await buildAdd(await ml.createContext(), 1);
    configure({isolation: 'required'});
    await ml.createContext().catch((error) => console.log(String(error)));`;
  const {status, stdout, stderr} = spawnSync(
    process.execPath,
    ['--input-type=module', '--eval', script],
    {encoding: 'utf8'},
  );
  assert.equal(status, 0, stderr);
  assert.match(stdout, /^NotSupportedError: .*weldnn-helper: No such file/);
  const warning = /\[WELDNN_NOT_ISOLATED\].*in this process.*No such file/g;
  assert.equal(stderr.match(warning).length, 1);
});
