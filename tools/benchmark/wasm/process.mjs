// One turn in a Node of its own. The argument is the job.

import {readFile} from 'node:fs/promises';

import {takeTurn} from './turn.mjs';

const job = JSON.parse(process.argv[2]);
const {output, ...times} = await takeTurn(job, (url) => readFile(new URL(url)));
const text = JSON.stringify({...times, output: Array.from(output)});
process.stdout.write(text, () => process.exit());
