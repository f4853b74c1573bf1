// This is a reporter for Vitest. `attach` adds it to Vitest's options, and makes Vitest run once and write no snapshot.
'use strict';

const path = require('path');
const report = require('./patchbay_node_report.cjs');

const UNWANTED = /^(-u|-w|--(no-)?(update|watch|run|ui|bail|allowOnly|coverage(\.[\w.]+)?))(=|$)/;

function describeErrors(task) {
  const result = task.result || {};
  return (result.errors || (result.error ? [result.error] : [])).map(report.describeError).join('\n');
}

// `setUpError` describes the failure of a hook around the test, after which Vitest calls the test skipped.
function outcomeOf(test, setUpError) {
  const state = test.result && test.result.state;
  if (state === 'fail') return 'failed';
  // A test that is marked with `fails` passes only as long as the code is wrong.
  if (state === 'pass') return test.fails ? 'skipped' : 'passed';
  if (setUpError) return 'error';
  return [test.mode, state].some((value) => value === 'skip' || value === 'todo') ? 'skipped' : 'error';
}

function reportSuite(suite, place, titles, outerError) {
  const ownError = describeErrors(suite);
  const setUpError = ownError || outerError;
  if (ownError) report.result({ ...place, titles, outcome: 'error', detail: ownError });
  for (const task of suite.tasks) {
    const taskTitles = [...titles, task.name];
    if (task.type === 'suite') {
      reportSuite(task, place, taskTitles, setUpError);
    } else {
      const detail = describeErrors(task) || setUpError;
      report.result({ ...place, titles: taskTitles, outcome: outcomeOf(task, setUpError), detail });
    }
  }
}

function fileOf(specification) {
  return typeof specification === 'string' ? specification : specification.moduleId || specification[1];
}

class Reporter {
  onInit(vitest) {
    this.vitest = vitest;
    this.hasReported = false;
    report.start();
    vitest.config.snapshotOptions.updateSnapshot = 'none';
    if (report.selectsFiles) {
      // A file that is named in the command would be added to those that the command names already.
      vitest.config.sequence.sequencer = class extends vitest.config.sequence.sequencer {
        sort(specifications) {
          return super.sort(specifications.filter((specification) => report.isSelected(fileOf(specification))));
        }
      };
    }
  }

  // Vitest calls this up to version 3, and `onTestRunEnd` from then on.
  onFinished(files, errors) {
    this.onTestRunEnd(files, errors);
  }

  onTestRunEnd(modules, unhandledErrors) {
    if (this.hasReported) return;
    this.hasReported = true;
    for (const file of this.vitest.state.getFiles()) {
      reportSuite(file, { file: file.filepath, project: file.projectName || '' }, [], '');
    }
    for (const error of unhandledErrors || []) {
      const file = (error && error.VITEST_TEST_PATH) || '';
      report.result({ file, outcome: 'error', detail: `An error was not handled.\n${report.describeError(error)}` });
    }
    report.finish();
  }
}

exports.attach = (script) => {
  report.claim();
  globalThis[Symbol.for('patchbay.vitest')] = Reporter;
  if (['watch', 'dev'].includes(process.argv[2])) process.argv[2] = 'run';
  const reporter = path.join(__dirname, 'patchbay_vitest_reporter.mjs');
  const added = ['--run', '--allowOnly', '--coverage.enabled=false', '--reporter=default', `--reporter=${reporter}`];
  const knowsBail = !require(path.join(script, '../package.json')).version.startsWith('0.');
  if (knowsBail) added.push('--bail=0');
  if (report.selectsFiles && !process.argv.includes('--passWithNoTests')) added.push('--passWithNoTests');
  report.changeOptions(UNWANTED, added);
};
