// This file adds a reporter to Jasmine. The specs run in the order of their definitions, so that two runs are alike.
'use strict';

const report = require('./patchbay_node_report.cjs');

const DEFINING_FUNCTIONS = ['describe', 'fdescribe', 'xdescribe', 'it', 'fit', 'xit'];

function failuresOf(result) {
  return (result.failedExpectations || []).map(report.describeError);
}

// Returns a map that fills with the file of each suite and spec, by its id, as the files are loaded.
function noteFiles(suite, env) {
  const files = new Map();
  for (const name of DEFINING_FUNCTIONS) {
    const define = env[name];
    env[name] = function (...values) {
      const defined = define.apply(this, values);
      files.set(defined.id, suite.currentFile());
      return defined;
    };
  }
  return files;
}

function listenTo(suite, env, files) {
  const tests = new Map();
  const titlesOfSuites = new Map();
  (function collect(parent, titlesAbove) {
    for (const child of parent.children) {
      const titles = [...titlesAbove, child.description];
      if (child.children) {
        titlesOfSuites.set(child.id, titles);
        collect(child, titles);
      } else {
        tests.set(child.id, suite.add(files.get(child.id), titles));
      }
    }
  })(env.topSuite(), []);

  env.addReporter({
    specStarted({ id }) {
      tests.get(id).hasStarted = true;
    },
    specDone(result) {
      const outcome = ['passed', 'failed'].includes(result.status) ? result.status : 'skipped';
      Object.assign(tests.get(result.id), { outcome, failures: failuresOf(result) });
    },
    suiteDone(result) {
      for (const detail of failuresOf(result)) {
        suite.addError(files.get(result.id), [...titlesOfSuites.get(result.id), 'a hook'], detail);
      }
    },
    jasmineDone(result) {
      for (const detail of failuresOf(result || {})) suite.addError('', [], detail);
    },
  });
}

exports.attach = (suite, Jasmine) => {
  if (/\/jasmine(\.js)?$/.test(process.argv[1])) report.changeOptions(/^--parallel=/, []);
  const execute = Jasmine.prototype.execute;
  let isFirstRun = true;
  Jasmine.prototype.execute = function (...options) {
    if (isFirstRun) prepare(suite, this);
    isFirstRun = false; // A later one is a Jasmine that a test has started.
    return execute.apply(this, options);
  };
};

function prepare(suite, { env, loader }) {
  const files = noteFiles(suite, env);
  const execute = env.execute;
  env.execute = function (...options) {
    if (env.configure) env.configure({ random: false, stopOnSpecFailure: false });
    listenTo(suite, env, files);
    return execute.apply(this, options);
  };
  if (!loader) return;
  const load = loader.load;
  loader.load = (file, ...options) =>
    load.call(loader, file, ...options).catch((error) => {
      suite.loading.failure = { file, error };
      throw error;
    });
}
