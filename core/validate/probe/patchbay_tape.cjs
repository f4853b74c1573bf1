// This file listens to tape's tests. One that throws or never ends fails, and the later ones still run.
'use strict';

const { inspect } = require('util');
const report = require('./patchbay_node_report.cjs');

function describeAssertion(assertion) {
  const values = ['expected', 'actual'].filter((key) => key in assertion);
  const lines = values.map((key) => `${key}: ${inspect(assertion[key], { depth: 5 })}`);
  const origin = assertion.error ? report.describeError(assertion.error) : assertion.at;
  return [assertion.name, ...lines, origin].filter(Boolean).join('\n');
}

class TapeRun {
  constructor(suite) {
    this.suite = suite;
    this.running = [];
    this.isOwnByHarness = new Map();
    this.hasCaughtError = false;
    this.stalled = null;
    process.on('uncaughtException', (error) => this.onUncaughtError(error));
    process.on('beforeExit', () => this.onNothingLeftToDo());
  }

  add(harness, tapeTest) {
    if (!this.isOwnByHarness.has(harness)) {
      // A harness that a test makes is what that test examines, and may be meant to fail.
      this.isOwnByHarness.set(harness, this.running.length === 0);
      if (this.running.length === 0) harness.prependListener('done', () => this.onDone(harness));
    }
    if (this.isOwnByHarness.get(harness)) this.watch(tapeTest, this.suite.currentFile(), []);
  }

  watch(tapeTest, file, parents) {
    const titlesAbove = parents.length > 0 ? parents[parents.length - 1].titles : [];
    const test = this.suite.add(file, [...titlesAbove, tapeTest.name]);
    const counts = { made: 0, leftOut: 0 };
    tapeTest.on('prerun', () => {
      test.hasStarted = true;
      this.running.push(tapeTest);
    });
    tapeTest.on('test', (subtest) => this.watch(subtest, file, [...parents, test]));
    tapeTest.on('result', (assertion) => {
      if (typeof assertion === 'string') return; // This is a comment.
      if (assertion.skip || assertion.todo) counts.leftOut += 1;
      else counts.made += 1;
      if (assertion.ok || assertion.todo) return;
      for (const failed of [...parents, test]) failed.failures.push(describeAssertion(assertion));
    });
    tapeTest.prependListener('end', () => {
      this.running = this.running.filter((other) => other !== tapeTest);
      const isLeftOut = tapeTest._skip || !tapeTest._cb || (counts.leftOut > 0 && counts.made === 0);
      test.outcome = isLeftOut && test.failures.length === 0 ? 'skipped' : 'passed';
    });
    const run = tapeTest.run;
    tapeTest.run = () => {
      try {
        run.call(tapeTest);
      } catch (error) {
        if (testsHandleErrors()) throw error;
        this.abandon(tapeTest, report.describeError(error));
      }
    };
  }

  abandon(tapeTest, reason) {
    this.hasCaughtError = true;
    tapeTest.fail(reason, { todo: false });
    if (!tapeTest.ended) tapeTest.end();
  }

  onUncaughtError(error) {
    const detail = report.describeError(error);
    if (testsHandleErrors()) return;
    if (this.running.length > 0) return this.abandon(this.running[this.running.length - 1], detail);
    this.suite.crash = detail;
    console.error(error);
    process.exit(1);
  }

  // Another listener of `beforeExit` may yet end the test, so it is given up only at the second time.
  onNothingLeftToDo() {
    const innermost = this.running[this.running.length - 1];
    if (!innermost || innermost.isAbandoned) return;
    if (innermost === this.stalled) {
      innermost.isAbandoned = true;
      this.abandon(innermost, 'The test never ended.');
    }
    this.stalled = innermost;
    setImmediate(() => {});
  }

  onDone(harness) {
    if (harness._only) {
      for (const test of this.suite.tests.filter(({ hasStarted }) => !hasStarted)) test.outcome = 'skipped';
    }
    // A test that was given up may have left a server open, which would keep the process alive.
    if (this.hasCaughtError) setTimeout(() => process.exit(1), 100).unref();
  }
}

function testsHandleErrors() {
  return process.listenerCount('uncaughtException') > 1;
}

let run = null;

// `Results` is the class in tape's `lib/results.js`. Each harness has one, to which its tests are pushed.
exports.attach = (suite, Results) => {
  run = run || new TapeRun(suite);
  const push = Results.prototype.push;
  Results.prototype.push = function (tapeTest) {
    run.add(this, tapeTest);
    return push.apply(this, arguments);
  };
};
