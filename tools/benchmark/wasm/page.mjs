// One turn in a page. The address holds the job.

import {takeTurn} from './turn.mjs';

const job = JSON.parse(new URLSearchParams(location.search).get('job'));
self.turn = takeTurn(job, async (url) => (await fetch(url)).bytes());
