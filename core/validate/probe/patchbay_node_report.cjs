// The reporters of all JavaScript runners write their results through this file, one line of JSON for each.
'use strict';

// The tests may replace any of these with a mock, so the originals are kept.
const { openSync, readFileSync, writeSync } = require('fs');
const { basename, delimiter, extname } = require('path');
const { inspect } = require('util');
const { stringify } = JSON;

const DETAIL_KEPT = 6000;
const order = JSON.parse(readFileSync(process.env.PATCHBAY_ORDER, 'utf8'));
const reportPath = process.env.PATCHBAY_NODE_REPORT;
const reportFile = openSync(reportPath, 'a');
const changesFile = order.guarded ? openSync(order.runner_changes, 'a') : null;

function write(record) {
  writeSync(reportFile, stringify(record) + '\n');
}

function stem(file) {
  return basename(file, extname(file));
}

exports.start = () => write({ event: 'start' });
exports.finish = () => write({ event: 'finish' });

// A result without titles is that of its whole file. One without a file is that of the whole run.
exports.result = ({ file = '', titles = [], project = '', outcome, detail = '' }) => {
  write({ event: 'test', file, titles: titles.map(String), project, outcome, detail: detail.slice(0, DETAIL_KEPT) });
};

// Patchbay joins the pieces of TAP that have the same `stream`, and reads them. The fields are those of `_Line`.
exports.tap = (fields) => write({ event: 'tap', ...fields });

exports.selectsFiles = order.files !== null;

// Only the names are compared, since `test/a.ts` may run as `build/test/a.js`. Patchbay drops what it did not ask for.
exports.isSelected = (file) => order.files === null || order.files.some((wanted) => stem(wanted) === stem(file));

// From now on, the processes that this one starts are not probed. A test may itself start a test runner.
exports.claim = () => {
  const env = process.env;
  const shimFolder = env.PATCHBAY_NODE_SHIM;
  env.PATH = (env.PATH || '').split(delimiter).filter((folder) => folder !== shimFolder).join(delimiter);
  env.NODE_OPTIONS = (env.NODE_OPTIONS || '').replace(/ ?--require "[^"]*patchbay_node\.cjs"/g, '');
  if (!env.NODE_OPTIONS) delete env.NODE_OPTIONS;
  delete env.PATCHBAY_NODE_REPORT;
  delete env.PATCHBAY_UNDER_TAP;
};

// Removes the runner's options that match a pattern, and adds others.
exports.changeOptions = (unwanted, added) => {
  const end = process.argv.includes('--') ? process.argv.indexOf('--') : process.argv.length;
  const kept = [];
  let previousIsRemoved = false;
  for (const word of process.argv.slice(2, end)) {
    const isItsValue = previousIsRemoved && /^(\d+|true|false)$/.test(word);
    previousIsRemoved = unwanted.test(word);
    if (!previousIsRemoved && !isItsValue) kept.push(word);
  }
  process.argv.splice(2, end - 2, ...kept, ...added);
};

exports.describeError = (error) => {
  if (!error || typeof error.message !== 'string') return inspect(error);
  const stack = String(error.stack || '');
  const heading = stack.includes(error.message) ? '' : `${error.name || 'Error'}: ${error.message}`;
  const difference = typeof error.diff === 'string' ? error.diff : '';
  return [heading, stack, difference].filter(Boolean).join('\n');
};

// Returns a function that notes which functions of these objects have been replaced since this call.
exports.guard = (objectsByName) => {
  if (changesFile === null) return () => {};
  const assert = require('assert');
  const originals = [];
  for (const [name, object] of Object.entries({ assert, 'assert.strict': assert.strict, ...objectsByName })) {
    for (const [key, { value }] of Object.entries(Object.getOwnPropertyDescriptors(object))) {
      if (typeof value === 'function') originals.push({ name, object, key, value });
    }
  }
  return () => {
    for (const { name, object, key, value } of originals) {
      if (object[key] !== value) writeSync(changesFile, `${name}.${key}\n`);
    }
  };
};
