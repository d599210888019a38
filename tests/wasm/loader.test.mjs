#!/usr/bin/env node
// Uses `weldnn compile --target wasm`, and what it writes, as a user would.

import assert from 'node:assert/strict';
import {spawnSync} from 'node:child_process';
import * as fs from 'node:fs';
import {join, relative, resolve} from 'node:path';
import {test} from 'node:test';
import {pathToFileURL} from 'node:url';

import {
  compile,
  load,
  runAlone,
  scratch,
  tryCompile,
  urlOf,
} from './folders.mjs';

const float32 = (...shape) => ({dataType: 'float32', shape});

const ROWS = 64;
const DEPTH = 600;

/** Its weights arrive in several chunks, and its work is worth sharing. */
const matmul = (weight = 0.5) => ({
  inputs: {x: float32(ROWS, DEPTH)},
  constants: {w: {...float32(DEPTH, DEPTH), data: weight}},
  nodes: [{op: 'matmul', args: {a: 'x', b: 'w'}, outputs: ['y']}],
  outputs: ['y'],
});
const filled = (value) => new Float32Array(ROWS * DEPTH).fill(value);
const original = compile(matmul());

function copyOfOriginal() {
  const folder = fs.mkdtempSync(join(scratch, 'copy'));
  fs.cpSync(original, folder, {recursive: true});
  return folder;
}

function edit(path, change) {
  fs.writeFileSync(path, change(fs.readFileSync(path)));
}

test('runs, describes itself and reports progress', async () => {
  const reports = [];
  const model = await load(original, {onProgress: (p) => reports.push(p)});
  assert.deepEqual(model.inputs, {x: float32(ROWS, DEPTH)});
  assert.deepEqual(model.outputs, {y: float32(ROWS, DEPTH)});
  const total = fs.statSync(join(original, 'weights.bin')).size;
  assert.ok(reports.length > 1 && reports[0].loaded < total);
  assert.deepEqual(reports.at(-1), {loaded: total, total});

  const results = await Promise.all(
    [1, 2].map((x) => model.run({x: filled(x)})),
  );
  assert.deepEqual(results, [{y: filled(300)}, {y: filled(600)}]);
  model.destroy();
  await assert.rejects(model.run({x: filled(1)}), /is destroyed/);
});

test('the same model gives the same files', () => {
  const again = compile(matmul());
  const names = fs.readdirSync(again).sort();
  assert.deepEqual(names, [
    ...['model.d.mts', 'model.mjs', 'model.relaxed.wasm', 'model.wasm'],
    ...['weights.bin', 'worker.mjs'],
  ]);
  for (const name of names) {
    const read = (folder) => fs.readFileSync(join(folder, name));
    assert.ok(read(again).equals(read(original)), name);
  }
});

test('reads only the module that it runs', async () => {
  for (const [relaxedSimd, other] of [
    [true, 'model.wasm'],
    [false, 'model.relaxed.wasm'],
  ]) {
    const folder = copyOfOriginal();
    fs.rmSync(join(folder, other));
    const model = await load(folder, {relaxedSimd});
    assert.deepEqual(await model.run({x: filled(1)}), {y: filled(300)});
    await assert.rejects(load(folder, {relaxedSimd: !relaxedSimd}), {
      message: new RegExp(`^${other}: cannot load .*ENOENT`),
    });
  }
});

test('follows what the engine says it has', async (t) => {
  const folder = copyOfOriginal();
  fs.rmSync(join(folder, 'model.relaxed.wasm'));
  const {mock} = t.mock.method(WebAssembly, 'validate');
  const relaxedDot = Buffer.of(0xfd, 0x92, 0x02);
  mock.mockImplementation((bytes) => !Buffer.from(bytes).includes(relaxedDot));
  const model = await load(folder);
  assert.deepEqual(await model.run({x: filled(1)}), {y: filled(300)});
  mock.mockImplementation(() => false);
  await assert.rejects(load(folder), /needs WebAssembly SIMD/);
});

test('multiplies 4-bit weights rightly on a CPU without AVX', () => {
  const list = (count, value) => Array(count).fill(value).join();
  // Each weight is 11 - 8.
  const folder = compile(`(float[1,256] x) => (float[1,128] y)
    <uint8[128,8,16] w = {${list(16384, 0xbb)}}, float[1024] s = {${list(1024, 1)}}> {
    y = com.microsoft.MatMulNBits<K=256, N=128, bits=4, block_size=32, accuracy_level=4>(x, w, s)
  }`);
  const script = `const model = await load();
    const {y} = await model.run({x: new Float32Array(256).fill(-127)});
    console.log(...new Set(y));`;
  assert.equal(
    runAlone(folder, script, ['--no-enable-avx']),
    `${256 * 3 * -127}`,
  );
});

test('refuses wrong inputs, and still runs', async () => {
  const model = await load(original);
  const x = filled(1);
  for (const [inputs, message] of [
    [{z: x}, 'input "z": the model has no such input; it has "x"'],
    [{}, 'input "x": is missing, but float32 needs Float32Array'],
    [{x: [...x]}, /"x": is of the type Array, but float32 needs Float32Array/],
    [{x: new Int32Array(x)}, /"x": is of the type Int32Array/],
    [{x: x.subarray(1)}, /length 38399, but float32\[64,600\] needs 38400/],
    [x, /of the type Float32Array, but must be an object .* has "x"/],
    [null, /of the type Null/],
  ]) {
    await assert.rejects(model.run(inputs), {name: 'TypeError', message});
  }
  const view = new Float32Array(x.length + 1).fill(2, 1).subarray(1);
  assert.deepEqual(await model.run({x: view}), {y: filled(600)});
});

test('refuses damaged files', async () => {
  const flip = (bytes) => bytes.with(-1, bytes.at(-1) ^ 1);
  const other = fs.readFileSync(join(compile(matmul(0.25)), 'weights.bin'));
  for (const [name, change, fact] of [
    ['weights.bin', flip, 'has the wrong checksum'],
    ['weights.bin', () => other, 'has the wrong checksum'],
    ['weights.bin', (bytes) => bytes.subarray(0, 9), 'has 9 bytes, but should'],
    ['weights.bin', (bytes) => Buffer.concat([bytes, bytes]), 'has more than'],
    ['model.relaxed.wasm', flip, 'has the wrong checksum'],
  ]) {
    const folder = copyOfOriginal();
    edit(join(folder, name), change);
    await assert.rejects(load(folder, {threads: 2}), {
      message: new RegExp(`^${name}: ${fact}.* is damaged`),
    });
  }
});

test('threads give the same bits, and let the process end', async () => {
  const x = filled(0).map((_, i) => Math.sin(i));
  const expected = await (await load(original)).run({x});
  const model = await load(original, {threads: 3});
  assert.equal(model.threads, 3);
  for (let turn = 0; turn < 50; ++turn) {
    await model.run({x: filled(turn)});
    assert.deepEqual(await model.run({x}), expected);
  }
  model.destroy();

  const script = 'console.log((await load({threads: 2})).threads);';
  assert.equal(runAlone(original, script), '2');
});

test('a model that is dropped takes its workers with it', () => {
  const script = `import {Worker} from 'node:worker_threads';
    const timer = setInterval(gc, 10);
    Worker.prototype.terminate = () => (console.log('ended'), clearInterval(timer));
    load({threads: 2});`;
  assert.equal(runAlone(original, script, ['--expose-gc']), 'ended');
});

test('exports only load, and refuses bad options', async () => {
  assert.deepEqual(Object.keys(await import(urlOf(original))), ['load']);
  for (const [options, message] of [
    ...[0, 1.5, '2', NaN, 1025].map((threads) => [
      {threads},
      /be a whole number/,
    ]),
    [{relaxedSIMD: false}, /unknown option "relaxedSIMD"; .* relaxedSimd/],
    [{relaxedSimd: 'false'}, /relaxedSimd is the string false, but must be/],
    [{onProgress: 1}, /onProgress is the number 1, but must be a function/],
    [{weightsUrl: 1}, /weightsUrl is the number 1, but must be a URL or/],
    [{signal: true}, /signal is the boolean true, but must be an AbortSignal/],
  ]) {
    await assert.rejects(load(original, options), {name: 'TypeError', message});
  }
});

test('takes the weights from elsewhere', async () => {
  const folder = copyOfOriginal();
  const moved = join(folder, 'moved.bin');
  fs.renameSync(join(folder, 'weights.bin'), moved);
  for (const weightsUrl of [pathToFileURL(moved), relative('.', moved)]) {
    const model = await load(folder, {weightsUrl});
    assert.deepEqual(await model.run({x: filled(1)}), {y: filled(300)});
  }
  await assert.rejects(load(folder), /weights.bin: cannot load .*ENOENT/);
});

test('a signal stops the loading, and nothing after it', async () => {
  const reason = new Error('no longer wanted');
  const isReason = (error) => error === reason;
  await assert.rejects(
    load(original, {signal: AbortSignal.abort(reason)}),
    isReason,
  );

  let controller = new AbortController();
  let reports = 0;
  const onProgress = () => (++reports, controller.abort(reason));
  await assert.rejects(
    load(original, {signal: controller.signal, onProgress, threads: 2}),
    isReason,
  );
  assert.equal(reports, 1);

  controller = new AbortController();
  const model = await load(original, {signal: controller.signal});
  controller.abort();
  assert.deepEqual(await model.run({x: filled(1)}), {y: filled(300)});
});

test('8-bit weights take a byte each in the file', async () => {
  const [depth, columns] = [64, 96];
  const weight = (k, column) => (37 * k + 11 * column) % 256;
  const matrix = (f) =>
    Array.from({length: depth * columns}, (_, i) =>
      f(Math.floor(i / columns), i % columns),
    );
  const folder =
    compile(`(uint8[1, ${depth}] x) => (int32[1, ${columns}] y, int32[1, ${columns}] z)
    <uint8[${depth}, ${columns}] v = {${matrix(weight)}}, uint8 zero = {7},
     int8[${depth}, ${columns}] w = {${matrix((k, c) => 127 - weight(k, c))}}>
    { y = MatMulInteger(x, v, "", zero)  z = MatMulInteger(x, w) }`);
  assert.ok(
    fs.statSync(join(folder, 'weights.bin')).size < 2.2 * depth * columns,
  );
  const x = Uint8Array.from({length: depth}, (_, k) => 255 - 3 * k);
  const product = (f) =>
    Int32Array.from({length: columns}, (_, c) =>
      x.reduce((sum, a, k) => sum + a * f(weight(k, c)), 0),
    );
  assert.deepEqual(await (await load(folder)).run({x}), {
    y: product((w) => w - 7),
    z: product((w) => 127 - w),
  });
});

test('says that a worker cannot start', async () => {
  const folder = copyOfOriginal();
  fs.rmSync(join(folder, 'worker.mjs'));
  await assert.rejects(load(folder, {threads: 2}), /worker.mjs: cannot start/);
});

test('a name may be any text', async () => {
  const names = ['__proto__', 'then', '"\'`${x}\\', '*/ </script>\n\u2028é😀'];
  const each = (value) => Object.fromEntries(names.map((n) => [n, value(n)]));
  const model = await load(
    compile({inputs: each(() => float32(1)), outputs: names}),
  );
  const inputs = each((name) => Float32Array.of(name.length));
  assert.deepEqual(await model.run(inputs), inputs);
});

test("takes a canvas's pixels", async () => {
  const model = await load(
    compile({
      inputs: {x: {dataType: 'uint8', shape: [2]}},
      nodes: [
        {op: 'cast', args: {input: 'x', dataType: 'int64'}, outputs: ['y']},
      ],
      outputs: ['y'],
    }),
  );
  assert.deepEqual(await model.run({x: Uint8ClampedArray.of(1, 255)}), {
    y: BigInt64Array.of(1n, 255n),
  });
});

/** Its input and its output take `bytes` each. */
const negation = (bytes) => ({
  inputs: {x: float32(bytes / 4)},
  nodes: [{op: 'neg', args: {input: 'x'}, outputs: ['y']}],
  outputs: ['y'],
});

test('a model that is too large is refused', () => {
  const {status, stderr, folder} = tryCompile(negation(2 ** 31 - 4));
  assert.equal(status, 1);
  assert.match(stderr, /needs 429\d MB of memory.* has at most 4294 MB/);
  assert.ok(!fs.existsSync(folder));

  assert.match(
    runAlone(
      compile(negation(1e8)),
      'await load().catch((error) => console.log(String(error)));',
      ['--wasm-max-mem-pages=1000'],
    ),
    /^RangeError: the model needs 202 MB of WebAssembly/,
  );
});

test('addresses beyond 2 GiB work', async () => {
  // Inputs lie in the order of their names, and all else but weights after them.
  const graph = matmul();
  const huge = {dataType: 'uint8', shape: [1.2e9]};
  const model = await load(
    compile({...graph, inputs: {a: huge, b: huge, ...graph.inputs}}),
    {threads: 2},
  );
  const zeros = new Uint8Array(1.2e9);
  assert.deepEqual(await model.run({a: zeros, b: zeros, x: filled(1)}), {
    y: filled(300),
  });
  model.destroy();
});

test('a name that is not UTF-8 is refused', () => {
  const folder = compile('(float[2] xx) => (float[2] y) { y = Neg(xx) }');
  const file = join(folder, '../../model.onnx');
  const text = fs.readFileSync(file, 'latin1');
  fs.writeFileSync(file, text.replaceAll('xx', 'x\xff'), 'latin1');
  const {status, stderr} = spawnSync(
    resolve(process.env.WELDNN),
    ['compile', file, '--target', 'wasm', '-o', folder],
    {encoding: 'utf8'},
  );
  assert.equal(status, 1);
  assert.match(stderr, /the name "x\\xff" is not UTF-8/);
});

test('the command line', () => {
  const mixed = tryCompile(matmul(), ['--target', 'wasm,host']);
  assert.equal(mixed.status, 2);
  assert.match(mixed.stderr, /wasm goes with no other target/);

  const file = join(original, 'model.mjs');
  const onFile = tryCompile(matmul(), ['--target', 'wasm', '-o', file]);
  assert.equal(onFile.status, 1);
  assert.match(onFile.stderr, /model.mjs: cannot create the folder/);

  // Offsets that the instructions hold keep the inner loop short.
  const flags = ['--target', 'wasm', '--emit', 'asm', '-o', '-'];
  assert.match(tryCompile(matmul(), flags).stdout, /v128.load32_splat\s+[1-9]/);
});
