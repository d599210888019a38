// How the JavaScript benchmarks sum up their times, and print them as Markdown.

/** Of an even number of values, the upper one. */
export const median = (values) =>
  values.toSorted((a, b) => a - b)[values.length >> 1];

export const printRow = (...cells) => console.log(`| ${cells.join(' | ')} |`);

export function printHeader(...titles) {
  printRow(...titles);
  printRow(...titles.map(() => '---'));
}
