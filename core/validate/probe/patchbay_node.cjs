// Node.js loads this file into every process of a test command. If the process is a test runner, it adds a reporter.
// The probe uses only what Node.js 12 has, since old projects run on old versions.
'use strict';

const fs = require('fs');
const Module = require('module');
const path = require('path');
const { isMainThread } = require('worker_threads');

const RUNNERS = [
  [/\/(jest(-cli)?\/bin\/jest|(react-scripts|craco(\/dist)?)\/scripts\/test)\.js$/, './patchbay_jest.cjs'],
  [/\/vitest\/vitest\.mjs$/, './patchbay_vitest.cjs'],
  [/\/mocha\/(bin\/_?mocha(\.c?js)?|lib\/cli\/cli\.c?js)$/, './patchbay_mocha.cjs'],
  [/\/ava\/(entrypoints\/)?cli\.m?js$/, './patchbay_ava.cjs'],
  [/\/node_modules\/tap\/(bin\/run\.js|dist\/\w+\/run\.m?js)$/, './patchbay_tap.cjs'],
];
// Any script can load these runners, so they are known by one of their modules.
const LIBRARIES = [
  [/\/node_modules\/tape\/lib\/results\.js$/, './patchbay_tape.cjs'],
  [/\/node_modules\/jasmine\/lib\/jasmine\.js$/, './patchbay_jasmine.cjs'],
];
const PRINTS_TAP = /\/node_modules\/(qunit|pta|tape|ts-node)\//;

function mainScript() {
  try {
    return require.resolve(fs.realpathSync(process.argv[1]));
  } catch (error) {
    return process.argv[1] || '';
  }
}

function attach() {
  const script = mainScript();
  const runner = RUNNERS.find(([pattern]) => pattern.test(script));
  if (runner) {
    require(runner[1]).attach(script);
    return;
  }
  const isOfProject = !script.includes('/node_modules/');
  if (isOfProject && process.env.PATCHBAY_UNDER_TAP) {
    require('./patchbay_tap_output.cjs').attachToTestFile(script);
    return;
  }
  if (isOfProject) require('./patchbay_node_test.cjs').attach(script);
  if (isOfProject || PRINTS_TAP.test(script)) require('./patchbay_tap_output.cjs').attach(isOfProject ? script : '');
  if (isOfProject && /test|spec/.test(path.relative('', script))) reportFailureOfPlainScript(script);
  watchForLibraries(script);
  // A loader such as `-r esm` would load tape in its own way, unseen.
  if (/\/node_modules\/tape\/bin\/tape$/.test(script)) require(path.join(script, '../../lib/results.js'));
}

// The command's exit code does not show this failure if a test of another runner fails too, with or without a patch.
function reportFailureOfPlainScript(file) {
  const report = require('./patchbay_node_report.cjs');
  let crash = '';
  process.on('uncaughtExceptionMonitor', (error) => (crash = report.describeError(error)));
  process.on('exit', (code) => {
    const exitCode = process.exitCode || code;
    if (exitCode && isUnclaimed() && !process.execArgv.includes('--test')) {
      report.result({ file, outcome: 'error', detail: crash || `The script exited with ${exitCode}.` });
    }
  });
}

function isUnclaimed() {
  return Boolean(process.env.PATCHBAY_NODE_REPORT);
}

function noteFailure(loading, file, load) {
  try {
    load();
    loading.failure = null;
  } catch (error) {
    loading.failure = { file, error };
    throw error;
  }
}

function watchForLibraries(script) {
  const loading = { failure: null };
  let suite = null;
  function attachTo(reporter, library) {
    if (!suite && !isUnclaimed()) return;
    suite = suite || new (require('./patchbay_node_suite.cjs'))(script, loading);
    require(reporter).attach(suite, library);
  }

  const load = Module.prototype.load;
  Module.prototype.load = function (file) {
    if (suite && !file.includes('/node_modules/')) noteFailure(loading, file, () => load.call(this, file));
    else load.call(this, file);
    const library = LIBRARIES.find(([pattern]) => pattern.test(file));
    if (library) attachTo(library[1], this.exports);
  };

  // uvu may be an ES module, whose loading cannot be watched. It sets this variable as it loads.
  // The setter is on the prototype, since some runners fail a suite that leaves an unknown global behind.
  Object.defineProperty(Object.getPrototypeOf(global), 'UVU_QUEUE', {
    configurable: true,
    set(value) {
      Object.defineProperty(global, 'UVU_QUEUE', { value, writable: true });
      attachTo('./patchbay_uvu.cjs');
    },
  });
}

// Up to version 14, nyc starts a wrapper of its own, which then runs the real script in the same process.
function attachBehindWrapper() {
  const runMain = Module.runMain;
  Module.runMain = function (...options) {
    if (!mainScript().includes('node-spawn-wrap')) attach();
    return runMain.apply(this, options);
  };
}

if (isUnclaimed() && isMainThread) {
  if (mainScript().includes('node-spawn-wrap')) attachBehindWrapper();
  else attach();
}
