// Unmodified onnxruntime-web on the package, under Node.

import assert from 'node:assert/strict';
import {test} from 'node:test';

import 'weldnn/install';

import {checkError} from './support/accuracy.mjs';
import {MODELS} from './support/models.mjs';
import {openModel} from './support/onnxruntime.mjs';

for (const model of MODELS) {
  test(`${model.name} runs in one dispatch, with right results`, async (t) => {
    const dispatch = t.mock.method(globalThis.MLContext.prototype, 'dispatch');
    const opened = await openModel(model, 'webnn');
    t.after(opened.release);
    for (const runs of [1, 2]) {
      checkError(await opened.error());
      assert.equal(dispatch.mock.callCount(), runs);
    }
  });
}
