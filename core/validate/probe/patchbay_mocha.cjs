// This file listens to Mocha's runner, beside the project's own reporter. One file that fails to load stops no other.
'use strict';

const report = require('./patchbay_node_report.cjs');

const UNWANTED = /^(-w|-p|--(no-)?(watch|parallel))(=|$)/;
const FIRST_VERSION_WITH_NEGATED_OPTIONS = 8;
const ONLY_IS_USED = 'This file uses `.only`, with which Mocha would leave out the tests of every other file.';
let hasFailure = false;

function reportError(file, detail, titles = []) {
  hasFailure = true;
  report.result({ file, titles, outcome: 'error', detail });
}

function reportLoadError(file, error) {
  console.error(error);
  if (report.isSelected(file)) reportError(file, report.describeError(error));
}

function titlesOf(runnable) {
  return runnable.parent ? [...titlesOf(runnable.parent), runnable.title] : [];
}

function loadFilesOneByOne(Mocha) {
  const { loadFiles, loadFilesAsync } = Mocha.prototype;
  Mocha.prototype.loadFiles = function (done) {
    begin();
    const files = this.files;
    for (const file of files) {
      this.files = [file];
      try {
        loadFiles.call(this);
      } catch (error) {
        reportLoadError(file, error);
      }
    }
    this.files = files;
    if (done) done();
  };
  if (!loadFilesAsync) return;
  Mocha.prototype.loadFilesAsync = async function (...options) {
    begin();
    const files = this.files;
    this.lazyLoadFiles && this.lazyLoadFiles(true);
    for (const file of files) {
      this.files = [file];
      await loadFilesAsync.apply(this, options).catch((error) => reportLoadError(file, error));
    }
    this.files = files;
  };
}

let hasBegun = false;
function begin() {
  if (hasBegun) return;
  hasBegun = true;
  report.claim();
  report.start();
}

// All files are loaded, since any of them may set up the others. Only the selected ones keep their tests.
function prepareSuite(suite) {
  for (const only of [...(suite._onlyTests || []), ...(suite._onlySuites || [])]) {
    if (report.isSelected(only.file || '')) reportError(only.file, ONLY_IS_USED);
  }
  suite._onlyTests = [];
  suite._onlySuites = [];
  suite.bail(false);
  suite.tests = suite.tests.filter((test) => !test.file || report.isSelected(test.file));
  suite.suites.forEach(prepareSuite);
}

function listenTo(runner, noteReplacements) {
  const results = new Map();
  const keep = (test, outcome, detail) => {
    const original = (test.retriedTest && test.retriedTest()) || test;
    // A test that has passed fails after all if it calls `done` twice, for example.
    if (!results.has(original) || outcome === 'failed') {
      results.set(original, { file: test.file, titles: titlesOf(test), outcome, detail });
    }
  };
  runner.on('pass', (test) => keep(test, 'passed'));
  runner.on('pending', (test) => keep(test, 'skipped'));
  const failedHooks = [];
  runner.on('fail', (runnable, error) => {
    hasFailure = true;
    const detail = report.describeError(error);
    if (runnable.type === 'test') return keep(runnable, 'failed', detail);
    if (runnable.type === 'hook') failedHooks.push({ suite: runnable.parent, detail });
    const titles = runnable.type === 'hook' ? [...titlesOf(runnable.parent), runnable.originalTitle || 'a hook'] : [];
    return reportError(runnable.file, detail, runnable.file ? titles : []);
  });
  runner.once('end', () => {
    for (const { suite, detail } of failedHooks) {
      suite.eachTest((test) => keep(test, test.pending ? 'skipped' : 'error', detail));
    }
    results.forEach(report.result);
    noteReplacements();
    if (!runner._abort) report.finish();
    process.on('uncaughtExceptionMonitor', (error) => reportError('', report.describeError(error)));
  });
}

exports.attach = (script) => {
  const folder = script.slice(0, script.lastIndexOf('/mocha/') + '/mocha/'.length);
  const loaded = require(folder);
  const Mocha = loaded.default || loaded;
  const negatesOptions = parseInt(require(`${folder}package.json`).version, 10) >= FIRST_VERSION_WITH_NEGATED_OPTIONS;
  report.changeOptions(UNWANTED, negatesOptions ? ['--no-parallel', '--no-watch'] : []);
  loadFilesOneByOne(Mocha);

  const run = Mocha.Runner.prototype.run;
  let isFirstRun = true;
  Mocha.Runner.prototype.run = function (done, ...rest) {
    if (!isFirstRun) return run.call(this, done, ...rest); // A test has started a Mocha of its own.
    isFirstRun = false;
    begin();
    prepareSuite(this.suite);
    listenTo(this, noteReplacements);
    // The exit code must show a file that could not be loaded, too.
    return run.call(this, (failures) => done && done(failures || Number(hasFailure)), ...rest);
  };
  const noteReplacements = report.guard({ Runner: Mocha.Runner.prototype, Runnable: Mocha.Runnable.prototype });
};
