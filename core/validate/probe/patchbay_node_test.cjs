// This file reads the events of node:test within the process of each test file.
// A reporter of `node --test` would not do: it is told that a file has passed if that exits early with 0.
'use strict';

const { readFileSync } = require('fs');
const { Readable } = require('stream');
const report = require('./patchbay_node_report.cjs');

const ENDED_EARLY = 'The process ended before its tests had finished.';
const WHOLE_FILE = '(the file)';

// node:test offers no way to reach its stream of events, so that is recognised by its first event.
function onceTestsStart(listener) {
  const emit = Readable.prototype.emit;
  function watch(type) {
    if (typeof type === 'string' && type.startsWith('test:') && this.constructor.name === 'TestsStream') {
      delete Readable.prototype.emit;
      listener(this);
    }
    return emit.apply(this, arguments);
  }
  Object.defineProperty(Readable.prototype, 'emit', { value: watch, configurable: true, writable: true });
}

class TestProcess {
  // `isTestFile` is set if a runner has started this process for one file. Otherwise it may be any script.
  constructor(script, isTestFile) {
    this.script = script;
    this.isTestFile = isTestFile;
    this.titles = [];
    this.errors = [];
    this.hasTests = false;
    this.hasFailure = false;
    this.hasFinished = false;
  }

  begin() {
    report.claim();
    report.start();
    this.noteReplacements = report.guard({});
    process.on('uncaughtExceptionMonitor', (error) => this.errors.push(report.describeError(error)));
    process.on('exit', (code) => this.end(process.exitCode || code));
  }

  listenTo(events) {
    if (!this.isTestFile) this.begin();
    this.hasTests = true;
    events.on('test:start', ({ name, nesting }) => this.titles.splice(nesting, Infinity, name));
    events.on('test:pass', (test) => this.reportTest(test, 'passed'));
    events.on('test:fail', (test) => this.reportTest(test, 'failed'));
    events.on('test:diagnostic', ({ message }) => /^(Error|Warning): /.test(message) && this.errors.push(message));
    events.on('test:plan', ({ nesting }) => (this.hasFinished = this.hasFinished || nesting === 0));
  }

  reportTest(test, result) {
    const { error, type } = test.details || {};
    const isLeftOut = [test.skip, test.todo, test.expectFailure].some((mark) => mark !== undefined && mark !== false);
    let outcome = isLeftOut ? 'skipped' : result;
    if (type === 'suite') {
      if (outcome !== 'failed' || error.failureType === 'subtestsFailed') return;
      outcome = 'error';
    }
    this.hasFailure = this.hasFailure || result === 'failed' && !isLeftOut;
    const file = this.isTestFile ? this.script : test.file || this.script;
    const titles = [...this.titles.slice(0, test.nesting), test.name];
    report.result({ file, titles, outcome, detail: error ? report.describeError(error.cause || error) : '' });
  }

  end(exitCode) {
    const file = this.script;
    const detail = this.errors.join('\n');
    const expectsTests = this.hasTests || (this.isTestFile && !this.ranToItsEnd && this.mentionsNodeTest);
    if (expectsTests && !this.hasFinished) {
      report.result({ file, outcome: 'error', detail: detail || ENDED_EARLY });
    } else if (exitCode && !this.hasFailure) {
      report.result({ file, outcome: 'error', detail: detail || `The process exited with ${exitCode}.` });
    } else if (!this.hasTests && !this.mentionsNodeTest) {
      report.result({ file, titles: [WHOLE_FILE], outcome: 'passed' });
    }
    this.noteReplacements();
    report.finish();
  }
}

exports.attach = (script) => {
  const isTestFile = Boolean(process.env.NODE_TEST_CONTEXT);
  const options = process.execArgv.join(' ');
  const startsTestFiles = process.execArgv.includes('--test') && !/-isolation[= ]none/.test(options);
  if (startsTestFiles) return;

  const testProcess = new TestProcess(script, isTestFile);
  if (isTestFile) {
    if (!report.isSelected(script)) {
      report.start();
      report.finish();
      process.exit(0);
    }
    testProcess.mentionsNodeTest = readFileSync(script, 'utf8').includes('node:test');
    process.once('beforeExit', () => (testProcess.ranToItsEnd = true));
    testProcess.begin();
  }
  onceTestsStart((events) => testProcess.listenTo(events));
};
