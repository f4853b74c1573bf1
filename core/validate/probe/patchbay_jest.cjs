// This is a reporter for Jest. `attach` adds it to Jest's options, and makes Jest run once and write no snapshot.
'use strict';

const report = require('./patchbay_node_report.cjs');

const UNWANTED = /^(-u|-b|--(no-)?(updateSnapshot|update-snapshot|watch|watchAll|watchman|coverage|ci|bail))(=|$)/;
const ADDED = ['--ci', '--bail=0', '--coverage=false', '--watchman=false', '--reporters=default'];

function outcomeOf(test) {
  if (test.status === 'failed') return 'failed';
  // A test that is marked as `failing` passes only as long as the code is wrong.
  return test.status === 'passed' && !test.failing ? 'passed' : 'skipped';
}

module.exports = class Reporter {
  static attach() {
    report.claim();
    const selection = ['--passWithNoTests', `--filter=${require.resolve('./patchbay_jest_filter.cjs')}`];
    report.changeOptions(UNWANTED, [...ADDED, `--reporters=${__filename}`, ...(report.selectsFiles ? selection : [])]);
  }

  onRunStart() {
    report.start();
  }

  onTestResult(suite, result) {
    const file = result.testFilePath;
    const config = suite.context.config;
    const project = config.displayName ? config.displayName.name || config.displayName : config.id || '';
    for (const test of result.testResults) {
      const titles = [...test.ancestorTitles, test.title];
      report.result({ file, project, titles, outcome: outcomeOf(test), detail: test.failureMessages.join('\n') });
    }
    if (result.testExecError) {
      report.result({ file, outcome: 'error', detail: result.failureMessage || result.testExecError.message });
    }
  }

  onRunComplete(contexts, results) {
    if (results.runExecError) report.result({ outcome: 'error', detail: report.describeError(results.runExecError) });
    if (!results.wasInterrupted) report.finish();
  }
};
