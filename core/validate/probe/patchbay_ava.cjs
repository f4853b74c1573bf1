// This file listens to the state of AVA's run, in the process that starts its workers.
'use strict';

const path = require('path');
const { pathToFileURL } = require('url');
const report = require('./patchbay_node_report.cjs');

const UNWANTED = /^(-u|-w|--(no-)?(update-snapshots|watch|fail-fast))(=|$)/;
const ERRORS_OF_A_FILE = [
  'hook-failed',
  'internal-error',
  'missing-ava-import',
  'process-exit',
  'uncaught-exception',
  'unhandled-rejection',
  'worker-failed',
];
const unfinishedTests = new Map();
const errorsByFile = new Map();

function describe({ err: error, type }) {
  if (!error) return type;
  const values = (error.formattedDetails || error.values || []).map((value) => `${value.label}\n${value.formatted}`);
  return [report.describeError(error), ...values].join('\n');
}

function onStateChange(change) {
  const file = change.testFile || '';
  const test = { file, titles: [change.title] };
  const key = `${file}\n${change.title}`;
  if (change.type === 'selected-test') {
    if (change.skip || change.todo) report.result({ ...test, outcome: 'skipped' });
    else unfinishedTests.set(key, test);
  } else if (change.type === 'test-passed') {
    unfinishedTests.delete(key);
    report.result({ ...test, outcome: change.knownFailing ? 'skipped' : 'passed' });
  } else if (change.type === 'test-failed') {
    unfinishedTests.delete(key);
    report.result({ ...test, outcome: 'failed', detail: describe(change) });
  } else if (ERRORS_OF_A_FILE.includes(change.type)) {
    if (!errorsByFile.has(file)) errorsByFile.set(file, describe(change));
  }
}

function finish() {
  errorsByFile.forEach((detail, file) => report.result({ file, outcome: 'error', detail }));
  for (const test of unfinishedTests.values()) {
    report.result({ ...test, outcome: 'error', detail: errorsByFile.get(test.file) || 'The test did not finish.' });
  }
  report.finish();
}

function listenTo({ default: RunStatus }) {
  const emitStateChange = RunStatus.prototype.emitStateChange;
  let hasStarted = false;
  RunStatus.prototype.emitStateChange = function (change) {
    if (!hasStarted) {
      hasStarted = true;
      report.start();
      process.on('exit', finish);
    }
    onStateChange(change);
    return emitStateChange.call(this, change);
  };
}

exports.attach = (script) => {
  report.claim();
  report.changeOptions(UNWANTED, ['--no-fail-fast']);
  const folder = script.slice(0, script.lastIndexOf('/ava/') + '/ava/'.length);
  const file = path.join(folder, 'lib/run-status.js');
  // AVA needs this module too before it can run a test, so the import is done in time.
  if (require(`${folder}package.json`).type === 'module') import(pathToFileURL(file)).then(listenTo);
  else listenTo({ default: require(file) });
};
