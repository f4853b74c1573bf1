// This file copies the TAP that a process prints into the report. `frameworks/tap_output.py` reads it there.
'use strict';

const { StringDecoder } = require('string_decoder');
const report = require('./patchbay_node_report.cjs');

// This matches a version or a plan at the start of what is written, as in `TAP version 13` and `1..4`.
const START_OF_TAP = /^(TAP version \d+|1\.\.\d+)\r?\n/;

function watchOutput(listener) {
  const property = Object.getOwnPropertyDescriptor(process, 'stdout');
  const decoder = new StringDecoder();
  // Node.js opens the stream at its first use, and a script may rely on that.
  function get() {
    Object.defineProperty(process, 'stdout', property);
    const write = process.stdout.write;
    process.stdout.write = function (chunk) {
      if (typeof chunk === 'string') listener(chunk);
      else if (chunk instanceof Uint8Array) listener(decoder.write(chunk));
      return write.apply(this, arguments);
    };
    return process.stdout;
  }
  Object.defineProperty(process, 'stdout', { ...property, get });
}

// Returns a function that adds text to the report. Each piece is written at once, since tap prints even as it exits.
function beginStream(file, isTestFile) {
  const stream = `${process.pid} ${process.hrtime()}`;
  report.claim();
  report.tap({ stream, file, is_test_file: isTestFile });
  const noteReplacements = report.guard({});
  process.on('uncaughtExceptionMonitor', (error) => report.tap({ stream, detail: report.describeError(error) }));
  process.prependListener('exit', (code) => {
    noteReplacements();
    report.tap({ stream, exit_code: Number(process.exitCode || code) });
  });
  return (text) => report.tap({ stream, text });
}

exports.attachToTestFile = (file) => {
  if (!report.isSelected(file)) {
    console.log('TAP version 13\n1..0 # SKIP');
    process.exit(0);
  }
  process.env.TAP_SNAPSHOT = '0';
  watchOutput(beginStream(file, true));
};

// Any script may turn out to print TAP. It is read only if no other reporter has the results of this process.
exports.attach = (file) => {
  let addText = null;
  watchOutput((text) => {
    if (!addText && START_OF_TAP.test(text) && process.env.PATCHBAY_NODE_REPORT && !usesNodeTest()) {
      addText = beginStream(file, false);
    }
    if (addText) addText(text);
  });
};

function usesNodeTest() {
  return process.moduleLoadList.some((name) => name.includes('internal/test_runner/harness'));
}
