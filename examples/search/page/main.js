// The page. The model is in a worker, so typing never waits for it.

const [input, textarea, output, progress, list] = [
  'input',
  'textarea',
  'output',
  'progress',
  'ol',
].map((name) => /** @type {HTMLInputElement} */ (document.querySelector(name)));
const worker = new Worker(new URL('worker.js', import.meta.url), {
  type: 'module',
});

// One search is under way at a time. What is typed meanwhile makes just one more.
let isBusy = true;
let isStale = true;

function search() {
  isStale = isBusy;
  if (isBusy) return;
  isBusy = true;
  const sentences = textarea.value.split('\n').filter((line) => line.trim());
  worker.postMessage({query: input.value.trim(), sentences});
}

/** @param {import('./worker.js').Match} match */
function itemOf({sentence, score}) {
  const item = document.createElement('li');
  item.append(sentence);
  if (score === undefined) return item;
  const meter = document.createElement('meter');
  item.append(
    Object.assign(meter, {
      value: score,
      title: `Similarity ${score.toFixed(2)}`,
    }),
  );
  return item;
}

/** @param {MessageEvent<import('./worker.js').Report>} event */
worker.onmessage = ({data: {loaded, status, matches}}) => {
  if (loaded !== undefined) return progress.setAttribute('value', `${loaded}`);
  progress.hidden = true;
  output.value = status ?? '';
  if (!matches) return;
  list.replaceChildren(...matches.map(itemOf));
  isBusy = false;
  if (isStale) search();
  list.ariaBusy = `${isBusy}`;
};
worker.onerror = ({message}) => {
  progress.hidden = true;
  output.value = message || 'The model is missing: see make-site.';
};
input.oninput = textarea.oninput = () => {
  list.ariaBusy = 'true';
  search();
};
