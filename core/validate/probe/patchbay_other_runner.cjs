// A runner that has no reporter here counts as one test, so that its failure shows beside the results of other runners.
'use strict';

const path = require('path');
const report = require('./patchbay_node_report.cjs');

exports.attach = (script) => {
  report.claim();
  const name = script.split('/node_modules/').pop().split('/')[0];
  const file = path.resolve('package.json');
  process.on('exit', (code) => {
    const outcome = process.exitCode || code ? 'failed' : 'passed';
    report.result({ event: 'program', file, titles: [name], outcome, detail: `${name} has ${outcome}.` });
  });
};
