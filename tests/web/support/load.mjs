// Runs that overlap on shared sessions, which are released or dropped under them.

import assert from 'node:assert/strict';

import {InferenceSession, Tensor} from 'weldnn';

import {arithmetic, decoder, loop} from './onnx.mjs';

const MODELS = {arithmetic: arithmetic(), decoder: decoder(1), loop: loop()};

const below = (end) => Math.floor(Math.random() * end);
const noise = (length) => Float32Array.from({length}, () => below(100));

export class Load {
  #sessions = {};
  #beams = [];

  /** Eight clients, each of which makes that many calls. */
  async play(calls) {
    const client = async () => {
      for (let i = 0; i < calls; i++) {
        await [this.#add, this.#loop, this.#fork][below(3)].call(this);
        if (below(200) === 0) globalThis.gc();
      }
    };
    await Promise.all(Array.from({length: 8}, client));
  }

  async #run(name, feeds) {
    const open = () => InferenceSession.create(MODELS[name]);
    const opening = (this.#sessions[name] ??= open());
    const session = await opening;
    if (this.#sessions[name] !== opening) return this.#run(name, feeds);
    const outputs = session.run(feeds);
    if (below(100) === 0) {
      delete this.#sessions[name];
      if (below(2) === 0) await session.release();
    }
    return outputs;
  }

  /** An output goes back in. */
  async #add() {
    const x = noise(2 * below(below(8) === 0 ? 20_000 : 20));
    const dims = [x.length / 2, 2];
    const {sum} = await this.#run('arithmetic', {x: new Tensor(x, dims)});
    const {product} = await this.#run('arithmetic', {x: sum});
    if (below(2) === 0) sum.dispose();
    const w = (i) => (i % 2 ? 20 : 10);
    assert.deepEqual(product.dims, dims);
    assert.ok(product.data.every((y, i) => y === (x[i] + w(i)) * w(i)));
  }

  async #loop() {
    const [trips, x] = [below(50), 1 + below(100)];
    const {y} = await this.#run('loop', {
      trips: new Tensor('int64', [trips], []),
      x: new Tensor('float32', [x]),
    });
    assert.deepEqual([...y.data], [trips % 2 ? -x : x]);
  }

  /** Other clients may be extending the same cache, or reading it. */
  async #fork() {
    const asCache = (tokens) =>
      new Tensor(
        'float32',
        [...tokens, ...tokens.map((token) => token + 100)],
        [2, tokens.length, 1],
      );
    const beam = below(100) === 0 ? undefined : this.#beams[below(3)];
    const more = [...noise(1 + below(20))];
    const {present} = await this.#run('decoder', {
      past: beam?.cache ?? asCache([]),
      more: asCache(more),
    });
    const tokens = [...(beam?.tokens ?? []), ...more];
    this.#beams[below(3)] = {tokens, cache: present};
    // Reading takes it out of its room, and any later step shows a fault too.
    if (below(8) === 0) assert.deepEqual(present.data, asCache(tokens).data);
  }
}
