// Embeds sentences with MiniLM, and ranks them by their likeness to a query.

// @ts-expect-error: make-site compiles it.
import {load} from './model/model.mjs';
// @ts-expect-error: make-site copies it from @huggingface/tokenizers.
import {Tokenizer} from './tokenizers.min.mjs';

/** @typedef {{sentence: string, score?: number}} Match */
/** @typedef {{loaded?: number, status?: string, matches?: Match[]}} Report */

const MOST_TOKENS = 256;
const MOST_MATCHES = 8;

/** @param {Report} message */
const report = (message) => postMessage(message);

/** @param {string} name */
async function fetchJson(name) {
  const response = await fetch(name);
  if (response.ok) return response.json();
  throw new Error(`${name}: the server answered ${response.status}`);
}

/** @type {(a: Float32Array, b: Float32Array) => number} */
const dot = (a, b) => a.reduce((sum, x, i) => sum + x * b[i], 0);

/** @returns {Promise<(text: string) => Promise<Float32Array>>} */
async function loadEmbedder() {
  const [model, ...files] = await Promise.all([
    load({
      /** @param {{loaded: number, total: number}} progress */
      onProgress: ({loaded, total}) => report({loaded: loaded / total}),
    }),
    fetchJson('tokenizer.json'),
    fetchJson('tokenizer_config.json'),
  ]);
  const tokenizer = new Tokenizer(...files);
  return async (text) => {
    /** @type {number[]} */
    const ids = tokenizer.encode(text).ids;
    ids.splice(MOST_TOKENS - 1, ids.length - MOST_TOKENS); // The last one stays.
    // One build serves every length, so a short text takes a short time.
    const shape = [1, ids.length];
    const {last_hidden_state: states} = await model.run({
      input_ids: {data: BigInt64Array.from(ids, BigInt), shape},
      attention_mask: {data: new BigInt64Array(ids.length).fill(1n), shape},
      token_type_ids: {data: new BigInt64Array(ids.length), shape},
    });
    // The direction of the tokens' mean.
    const {data} = states;
    const sum = new Float32Array(states.shape[2]);
    for (let i = 0; i < data.length; ++i) sum[i % sum.length] += data[i];
    const length = Math.sqrt(dot(sum, sum));
    return sum.map((x) => x / length);
  };
}

/** @type {Map<string, Float32Array>} Of the last search's sentences. */
let vectors = new Map();

/**
 * @param {Awaited<ReturnType<typeof loadEmbedder>>} embed
 * @param {{query: string, sentences: string[]}} request
 * @returns {Promise<Report>}
 */
async function rank(embed, {query, sentences}) {
  const known = vectors;
  vectors = new Map();
  for (const sentence of sentences) {
    vectors.set(sentence, known.get(sentence) ?? (await embed(sentence)));
  }
  if (!query) {
    const matches = sentences.map((sentence) => ({sentence}));
    return {status: `${sentences.length} sentences`, matches};
  }
  const start = performance.now();
  const wanted = await embed(query);
  const matches = Array.from(vectors, ([sentence, vector]) => ({
    sentence,
    score: dot(vector, wanted),
  }))
    .sort((a, b) => b.score - a.score)
    .slice(0, MOST_MATCHES);
  const ms = (performance.now() - start).toFixed(0);
  return {status: `Searched ${vectors.size} sentences in ${ms} ms`, matches};
}

loadEmbedder().then(
  (embed) => {
    self.onmessage = ({data}) =>
      rank(embed, data).then(report, (error) =>
        report({status: `${error}`, matches: []}),
      );
    report({status: 'Reading the sentences', matches: []});
  },
  (error) => report({status: `${error}`}),
);
