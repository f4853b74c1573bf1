// This file wraps the tests and hooks of each of uvu's suites. uvu itself exits with 0 after a failed `before` hook.
'use strict';

const report = require('./patchbay_node_report.cjs');

function describe(error) {
  return [report.describeError(error), error && error.details].filter(Boolean).join('\n');
}

// Returns the function, changed so that it passes what it throws to `onError` too.
function watched(action, onError) {
  return async function (...values) {
    try {
      return await action.apply(this, values);
    } catch (error) {
      onError(describe(error));
      throw error;
    }
  };
}

// `context` holds the lists of a suite's tests and hooks, and `run` runs them.
function watchSuite(suite, context, name, run) {
  const file = suite.currentFile();
  const titlesOf = (title) => (name ? [name, title] : [title]);
  const chosen = context.only.length > 0 ? context.only : context.tests;
  if (chosen !== context.tests) {
    for (const leftOut of context.tests) suite.add(file, titlesOf(leftOut.name)).outcome = 'skipped';
  }
  const tests = chosen.map((entry) => suite.add(file, titlesOf(entry.name)));
  let position = -1;
  let errorOfSuite = '';
  const failTest = (detail) => tests[position].failures.push(detail);
  const failSuite = (detail) => (errorOfSuite = detail);
  function startNextTest() {
    if (position >= 0) tests[position].outcome = 'passed';
    position += 1;
    tests[position].hasStarted = true;
  }

  for (const entry of chosen) entry.handler = watched(entry.handler, failTest);
  context.bEach = [startNextTest, ...context.bEach.map((hook) => watched(hook, failTest))];
  context.aEach = context.aEach.map((hook) => watched(hook, failTest));
  context.before = context.before.map((hook) => watched(hook, failSuite));
  context.after = context.after.map((hook) => watched(hook, (detail) => suite.addError(file, [], detail)));

  return async () => {
    const summary = await run();
    const reason = errorOfSuite || (position >= 0 && tests[position].failures.join('\n'));
    for (const test of tests) {
      test.outcome = test.hasStarted ? 'passed' : 'error';
      if (!test.hasStarted) test.failures.push(reason || 'uvu did not run the test.');
    }
    if (errorOfSuite) process.once('beforeExit', () => (process.exitCode = 1));
    return summary;
  };
}

// uvu shows a suite to nobody. It only calls `runner.bind(0, context, name)`, where `runner` is an async function.
exports.attach = (suite) => {
  function bind(...values) {
    const bound = Function.prototype.bind.apply(this, values);
    const [, context, name] = values;
    const isSuite = this.name === 'runner' && context && Array.isArray(context.bEach);
    return isSuite ? watchSuite(suite, context, name, bound) : bound;
  }
  const asyncFunctions = Object.getPrototypeOf(async () => {});
  Object.defineProperty(asyncFunctions, 'bind', { value: bind, configurable: true, writable: true });
};
