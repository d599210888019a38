import {configure} from 'weldnn';
import {exposeWebNN} from 'weldnn/electron';

configure({threads: 1, maxBytes: 2 ** 30, isolation: 'required'});
exposeWebNN();
