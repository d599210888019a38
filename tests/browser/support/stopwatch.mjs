// Times a function. It works in a page too.

/** Awaits `run` again and again for `seconds`. Gives each turn's milliseconds. */
export async function timeRuns(run, seconds) {
  const times = [];
  const end = performance.now() + 1000 * seconds;
  for (let start; (start = performance.now()) < end;) {
    await run();
    times.push(performance.now() - start);
  }
  return times;
}
