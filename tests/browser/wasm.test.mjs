// What `weldnn compile --target wasm` writes, in Chromium.

import assert from 'node:assert/strict';
import {execFileSync, spawnSync} from 'node:child_process';
import * as fs from 'node:fs';
import {tmpdir} from 'node:os';
import {join} from 'node:path';
import {after, test} from 'node:test';

import * as vite from 'vite';

import {TOLERANCE, checkError, relativeError} from './support/accuracy.mjs';
import {launchChromium} from './support/chromium.mjs';
import {codeBytes, compileToWasm, weldnn} from './support/cli.mjs';
import {MODELS, readTensors} from './support/models.mjs';
import {parseNpy} from './support/npy.mjs';
import {root} from './support/paths.mjs';
import {ISOLATED, serve} from './support/server.mjs';

const [resnet, mobilenet, minilm] = MODELS;
const scratch = fs.mkdtempSync(join(tmpdir(), 'weldnn-wasm-'));
const browser = await launchChromium();
after(async () => {
  await browser.close();
  fs.rmSync(scratch, {recursive: true});
});

/** The model's site: a folder with the compiled files in model/. */
const siteOf = (model) => join(scratch, model.name);
for (const model of MODELS) compileToWasm(model, join(siteOf(model), 'model'));

/** Opens `url` in a page that ends with the test `t`. */
async function open(t, url) {
  const page = await browser.newPage();
  t.after(() => page.close());
  await page.goto(url);
  return page;
}

async function host(t, folder, headers) {
  const server = await serve({'/': folder}, headers);
  t.after(server.close);
  return open(t, server.url);
}

/** The model's one output as native code computes it, from .npy files. */
function runNatively(model, inputsFolder = model.folder) {
  const folder = fs.mkdtempSync(join(scratch, 'native'));
  const inputs = Object.keys(readTensors(model, 'inputs')).map(
    (name) => `--input=${name}=${join(inputsFolder, `${name}.npy`)}`,
  );
  weldnn('run', model, [...inputs, '--output-dir', folder]);
  const [file] = fs.readdirSync(folder);
  return parseNpy(fs.readFileSync(join(folder, file))).data;
}

// A page whose `infer(options)` runs the model on its sample inputs.
for (const model of MODELS) {
  const names = Object.keys(readTensors(model, 'inputs'));
  const site = siteOf(model);
  for (const name of names) {
    fs.cpSync(join(model.folder, `${name}.npy`), join(site, `${name}.npy`));
  }
  fs.cpSync(join(root, 'tests/browser/support/npy.mjs'), join(site, 'npy.mjs'));
  const urls = names.map((n) => `${n}: new URL('./${n}.npy', import.meta.url)`);
  fs.writeFileSync(
    join(site, 'infer.mjs'),
    `import {load} from './model/model.mjs';
    import {parseNpy} from './npy.mjs';
    self.infer = async (options) => {
      const inputs = {${urls}};
      for (const name in inputs) {
        inputs[name] = parseNpy(await (await fetch(inputs[name])).bytes()).data;
      }
      const model = await load(options);
      const [output] = Object.values(await model.run(inputs));
      model.destroy();
      return {threads: model.threads, output};
    };
    self.onmessage = ({data}) =>
      infer(data).then(postMessage, (error) => postMessage({error}));`,
  );
  fs.writeFileSync(
    join(site, 'index.html'),
    '<!doctype html><script type="module" src="./infer.mjs"></script>',
  );
}

const infer = (page, options) => page.evaluate((o) => self.infer(o), options);

function assertClose({output}, expected) {
  const error = relativeError(output, expected);
  checkError(error);
  return error;
}

for (const model of MODELS) {
  test(`${model.name} matches native code`, async (t) => {
    const expected = runNatively(model);
    const page = await host(t, siteOf(model), ISOLATED);
    const relaxed = await infer(page, {});
    const baseline = await infer(page, {relaxedSimd: false});
    const errors = [relaxed, baseline].map((run) => assertClose(run, expected));
    t.diagnostic(`off by ${errors.map((x) => x.toExponential(1)).join(', ')}`);
    assert.deepEqual(await infer(page, {threads: 2}), {...relaxed, threads: 2});
  });
}

test("ResNet-18's code and loader are at most 300 KB", () => {
  const bytes = codeBytes(join(siteOf(resnet), 'model'));
  assert.ok(bytes <= 300_000, `they are ${bytes} bytes`);
});

test('one build of MiniLM, of at most 300 KB, serves any length', async (t) => {
  const site = join(scratch, 'open');
  fs.cpSync(siteOf(minilm), site, {
    recursive: true,
    filter: (path) => !path.endsWith('/model'),
  });
  compileToWasm({...minilm, dimensions: {}}, join(site, 'model'));
  const bytes = codeBytes(join(site, 'model'));
  assert.ok(bytes <= 300_000, `they are ${bytes} bytes`);

  fs.renameSync(join(site, 'model/weights.bin'), join(site, 'moved.bin'));
  const page = await host(t, site, ISOLATED);
  const samples = readTensors(minilm, 'inputs');
  const lengths = [1, 7, 128, 30];
  const outputs = await page.evaluate(
    async ([samples, lengths]) => {
      const {load} = await import('./model/model.mjs');
      const model = await load({threads: 2, weightsUrl: 'moved.bin'});
      const outputs = [];
      for (const length of lengths) {
        const cut = ([name, {data}]) => [
          name,
          {data: data.slice(0, length), shape: [1, length]},
        ];
        const inputs = Object.fromEntries(Object.entries(samples).map(cut));
        outputs.push(await model.run(inputs));
      }
      return outputs.map(({last_hidden_state: {data, shape}}) => ({
        output: data,
        shape,
      }));
    },
    [samples, lengths],
  );
  lengths.forEach((length, i) => {
    for (const [name, {data}] of Object.entries(samples)) {
      // The header keeps its length.
      const file = fs.readFileSync(join(minilm.folder, `${name}.npy`));
      const header = file
        .toString('latin1', 0, file.length - data.byteLength)
        .replace('128)', `${length})`.padEnd(4));
      fs.writeFileSync(
        join(site, `${name}.npy`),
        Buffer.concat([
          Buffer.from(header, 'latin1'),
          Buffer.from(data.slice(0, length).buffer),
        ]),
      );
    }
    assert.deepEqual(outputs[i].shape, [1, length, 384]);
    assertClose(outputs[i], runNatively({...minilm, dimensions: {}}, site));
  });
});

const expected = runNatively(mobilenet);

test('needs no headers, and then runs on one thread', async (t) => {
  const page = await host(t, siteOf(mobilenet));
  // Nor does it need to be told what the binary files are.
  await page.route(/\.(wasm|bin)$/, (route) =>
    route.fulfill({
      path: join(siteOf(mobilenet), new URL(route.request().url()).pathname),
      contentType: 'text/plain',
    }),
  );
  const result = await infer(page, {threads: 2});
  assert.equal(result.threads, 1);
  assertClose(result, expected);
});

test('says which file the server lacks', async (t) => {
  const page = await host(t, siteOf(mobilenet));
  await page.route(/weights.bin$/, (route) => route.fulfill({status: 404}));
  await assert.rejects(infer(page), /weights.bin: cannot load .*answered 404/);
});

test('a signal ends a download that hangs', async (t) => {
  const page = await host(t, siteOf(mobilenet));
  await page.route(/weights.bin$/, () =>
    page.evaluate(() => self.controller.abort()),
  );
  const name = await page.evaluate(() => {
    self.controller = new AbortController();
    return self.infer({signal: self.controller.signal}).catch((x) => x.name);
  });
  assert.equal(name, 'AbortError');
});

test('runs in a worker, with workers of its own', async (t) => {
  const page = await host(t, siteOf(mobilenet), ISOLATED);
  const result = await page.evaluate(
    () =>
      new Promise((resolve, reject) => {
        const worker = new Worker('infer.mjs', {type: 'module'});
        worker.onerror = reject;
        worker.onmessage = ({data}) => resolve(data);
        worker.postMessage({threads: 2});
      }),
  );
  assert.ifError(result.error);
  assert.equal(result.threads, 2);
  assertClose(result, expected);
});

test("works in Vite's server and in its bundles", async (t) => {
  const warnings = [];
  const warn = (message) => warnings.push(message);
  const config = {
    root: siteOf(mobilenet),
    configFile: false,
    customLogger: {...vite.createLogger('error'), warn, warnOnce: warn},
  };
  const outDir = join(scratch, 'bundle');
  await vite.build({...config, build: {outDir, emptyOutDir: true}});
  const server = await vite.createServer({
    ...config,
    server: {host: '127.0.0.1', port: 0, headers: ISOLATED},
  });
  t.after(() => server.close());
  await server.listen();
  for (const page of [
    await host(t, outDir, ISOLATED),
    await open(t, server.resolvedUrls.local[0]),
  ]) {
    const result = await infer(page, {threads: 2});
    assert.equal(result.threads, 2);
    assertClose(result, expected);
  }
  assert.deepEqual(warnings, []);
});

test("the types know the model's names", () => {
  const site = siteOf(resnet);
  fs.writeFileSync(
    join(site, 'use.mts'),
    `import {load} from './model/model.mjs';
    const model = await load({threads: 2, onProgress: ({loaded}) => loaded + 1});
    const input = new Float32Array(model.inputs.input.shape[0]);
    const scores: Float32Array = (await model.run({input})).output;
    const {output} = await model.run({input: {data: input, shape: model.inputs.input.shape}});
    const row: Float32Array = output.data.subarray(0, output.shape[1]);
    load({weightsUrl: 'weights.bin', signal: AbortSignal.timeout(1)});
    // @ts-expect-error
    model.run({image: scores});
    // @ts-expect-error
    model.run({input: new Int32Array(1)});`,
  );
  const {status, stdout} = spawnSync(
    join(root, 'node_modules/.bin/tsc'),
    ['--noEmit', '--strict', '--module', 'nodenext', 'use.mts'],
    {cwd: site, encoding: 'utf8'},
  );
  assert.equal(status, 0, stdout);
});

test('the example classifies a picture as native code does', async (t) => {
  const site = join(scratch, 'example');
  fs.cpSync(join(root, 'examples/wasm'), site, {recursive: true});
  fs.symlinkSync(join(siteOf(resnet), 'model'), join(site, 'model'));
  const page = await host(t, site);

  const SIDE = 224;
  const level = (pixel, plane) => (pixel * (plane + 3)) % 251;
  const rgba = Array.from({length: 4 * SIDE * SIDE}, (_, i) =>
    i % 4 === 3 ? 255 : level(i >> 2, i % 4),
  );
  const png = await page.evaluate(
    async ([pixels, side]) => {
      const canvas = new OffscreenCanvas(side, side);
      canvas.getContext('2d').putImageData(new ImageData(pixels, side), 0, 0);
      return (await canvas.convertToBlob()).bytes();
    },
    [Uint8ClampedArray.from(rgba), SIDE],
  );
  await page.locator('input:enabled').setInputFiles({
    name: 'picture.png',
    mimeType: 'image/png',
    buffer: Buffer.from(png),
  });
  const text = await page.locator('output:not(:empty)').textContent();
  assert.equal(await page.locator('progress').evaluate((p) => p.value), 1);

  // The sample input has the same shape, and so the same header.
  const planes = [
    [0.485, 0.229],
    [0.456, 0.224],
    [0.406, 0.225],
  ].flatMap(([mean, deviation], plane) =>
    Array.from(
      {length: SIDE * SIDE},
      (_, i) => (level(i, plane) / 255 - mean) / deviation,
    ),
  );
  const body = Buffer.from(Float32Array.from(planes).buffer);
  const file = fs.readFileSync(join(resnet.folder, 'input.npy'));
  body.copy(file, file.length - body.length);
  fs.writeFileSync(join(site, 'input.npy'), file);
  const scores = runNatively(resnet, site);
  const best = Math.max(...scores);
  const [, index, score] =
    /^Class (\d+), with the score (.*)$/.exec(text) ?? [];
  assert.equal(Number(index), scores.indexOf(best), text);
  assert.ok(Math.abs(score - best) <= TOLERANCE * best, text);
});

test('the search example ranks sentences as you type', async (t) => {
  const site = join(scratch, 'search');
  execFileSync(join(root, 'examples/search/make-site'), [site]);
  const page = await host(t, site);
  const box = page.getByRole('searchbox');
  const best = () =>
    page.locator('ol[aria-busy=false] li').first().textContent();

  await box.pressSequentially('my computer will not start');
  assert.match(await best(), /power button/);
  assert.match(await page.locator('output').textContent(), /^Searched 24/);
  await box.fill('');
  await box.pressSequentially('a dog');
  assert.match(await best(), /puppy/);

  const added = '<b>A beagle</b> is a dog';
  await page.getByText('Edit the sentences').click();
  await page
    .locator('textarea')
    .fill(`${'Far too long. '.repeat(300)}\n${added}`);
  assert.equal(await best(), added);
});
