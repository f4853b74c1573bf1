// Node.js loads this file into every process of a test command. If the process is a test runner, it adds a reporter.
// The probe uses only what Node.js 12 has, since old projects run on old versions.
'use strict';

const fs = require('fs');
const Module = require('module');
const { isMainThread } = require('worker_threads');

const RUNNERS = [
  [/\/(jest(-cli)?\/bin\/jest|(react-scripts|craco(\/dist)?)\/scripts\/test)\.js$/, './patchbay_jest.cjs'],
  [/\/vitest\/vitest\.mjs$/, './patchbay_vitest.cjs'],
  [/\/mocha\/(bin\/_?mocha(\.c?js)?|lib\/cli\/cli\.c?js)$/, './patchbay_mocha.cjs'],
  [/\/ava\/(entrypoints\/)?cli\.m?js$/, './patchbay_ava.cjs'],
  [/\/node_modules\/(jasmine|tap|tape|uvu)\//, './patchbay_other_runner.cjs'],
];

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
  } else if (!script.includes('/node_modules/')) {
    require('./patchbay_node_test.cjs').attach(script);
  }
}

// Up to version 14, nyc starts a wrapper of its own, which then runs the real script in the same process.
function attachBehindWrapper() {
  const runMain = Module.runMain;
  Module.runMain = function (...options) {
    if (!mainScript().includes('node-spawn-wrap')) attach();
    return runMain.apply(this, options);
  };
}

if (process.env.PATCHBAY_NODE_REPORT && isMainThread) {
  if (mainScript().includes('node-spawn-wrap')) attachBehindWrapper();
  else attach();
}
