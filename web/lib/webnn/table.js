// The operator table, and the data types and limits that go with it.

import {backend} from '../backend.js';

export const table = backend.describe();
