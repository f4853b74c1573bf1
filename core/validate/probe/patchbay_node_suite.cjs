// tape, uvu and Jasmine run all their files in one process. This file keeps their results until that process ends.
'use strict';

const { fileURLToPath } = require('url');
const report = require('./patchbay_node_report.cjs');

const FRAMES_SEARCHED = 100;

function framesOfStack() {
  const { prepareStackTrace, stackTraceLimit } = Error;
  Error.prepareStackTrace = (error, frames) => frames;
  Error.stackTraceLimit = FRAMES_SEARCHED;
  const frames = new Error().stack;
  Object.assign(Error, { prepareStackTrace, stackTraceLimit });
  return frames;
}

function isOfProject(file) {
  return file.startsWith('/') && !file.includes('/node_modules/') && !file.startsWith(`${__dirname}/`);
}

class Suite {
  // `loading.failure` holds the file that has just failed to load, and its error.
  constructor(script, loading) {
    this.script = isOfProject(script) ? script : '';
    this.loading = loading;
    this.tests = [];
    this.crash = '';
    report.claim();
    report.start();
    this.noteReplacements = report.guard({});
    process.on('uncaughtExceptionMonitor', (error) => {
      if (process.listenerCount('uncaughtException') === 0) this.crash = report.describeError(error);
    });
    // A runner's own listener may end the process at once, so this one comes first.
    process.prependListener('exit', (code) => this.end(process.exitCode || code));
  }

  // Returns the file that is being loaded. A helper that defines tests for its caller is not that file.
  currentFile() {
    let file = this.script;
    for (const frame of framesOfStack()) {
      const name = frame.getFileName() || '';
      if (/^(node:)?internal\/modules\//.test(name)) break;
      const path = name.startsWith('file:') ? fileURLToPath(name).replace(/^\/+/, '/') : name;
      if (isOfProject(path)) file = path;
    }
    return file;
  }

  // Returns a new test. Its `outcome` stays unset until it has ended.
  add(file, titles) {
    const test = { file, titles, hasStarted: false, outcome: undefined, failures: [] };
    this.tests.push(test);
    return test;
  }

  addError(file, titles, detail) {
    Object.assign(this.add(file, titles), { outcome: 'error', failures: [detail] });
  }

  end(exitCode) {
    const hasStarted = this.tests.some((test) => test.hasStarted);
    const endedEarly = this.tests.some((test) => !test.outcome) || (exitCode && !hasStarted);
    const loadFailure = exitCode && !hasStarted ? this.loading.failure : null;
    const crash = loadFailure ? report.describeError(loadFailure.error) : this.crash;
    const detail = crash || `The process exited with ${exitCode}.`;
    const hasFailure = this.tests.some((test) => test.failures.length > 0 && test.outcome !== 'skipped');
    for (const test of this.tests) {
      const reasons = test.outcome ? test.failures : [...test.failures, detail];
      report.result({ ...test, outcome: outcomeOf(test), detail: reasons.join('\n') });
    }
    if (crash || (exitCode && !hasFailure)) {
      report.result({ file: loadFailure ? loadFailure.file : this.script, outcome: 'error', detail });
    }
    this.noteReplacements();
    if (!endedEarly) report.finish();
  }
}

// A test that never started has not failed. Otherwise it would count as proof of a fix when it next passes.
function outcomeOf(test) {
  if (!test.outcome) return test.hasStarted ? 'error' : 'skipped';
  return test.outcome === 'passed' && test.failures.length > 0 ? 'failed' : test.outcome;
}

module.exports = Suite;
