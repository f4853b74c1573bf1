// This file adds a reporter to Jasmine. The specs run in the order of their definitions, so that two runs are alike.
'use strict';

const report = require('./patchbay_node_report.cjs');

function failuresOf(result) {
  return (result.failedExpectations || []).map(report.describeError);
}

// `files` holds the file of each suite and spec at the top, by its id.
function listenTo(suite, env, files) {
  const tests = new Map();
  const titlesOfSuites = new Map();
  (function collect(parent, titlesAbove) {
    for (const child of parent.children) {
      const titles = [...titlesAbove, child.description];
      if (!files.has(child.id)) files.set(child.id, files.get(parent.id));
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

// Loads the files one by one, to learn which defines what, and so that one that fails stops no other.
// `loadSpecs` returns a promise only in the later versions. The earlier ones would not wait for one.
function loadAndListen(suite, jasmine, loadSpecs) {
  const { env, specFiles } = jasmine;
  const files = new Map();
  function loadFrom(index) {
    for (const { id } of env.topSuite().children) {
      if (!files.has(id)) files.set(id, specFiles[index - 1] || '');
    }
    if (index === specFiles.length) {
      jasmine.specFiles = specFiles;
      if (env.configure) env.configure({ random: false, stopOnSpecFailure: false });
      return listenTo(suite, env, files);
    }
    const noteError = (error) => suite.addError(specFiles[index], [], report.describeError(error));
    let loading;
    jasmine.specFiles = [specFiles[index]];
    try {
      loading = loadSpecs.call(jasmine);
    } catch (error) {
      noteError(error);
    }
    return loading ? loading.catch(noteError).then(() => loadFrom(index + 1)) : loadFrom(index + 1);
  }
  return loadFrom(0);
}

exports.attach = (suite, Jasmine) => {
  if (/\/jasmine(\.js)?$/.test(process.argv[1])) report.changeOptions(/^--parallel=/, []);
  const loadSpecs = Jasmine.prototype.loadSpecs;
  Jasmine.prototype.loadSpecs = function () {
    Jasmine.prototype.loadSpecs = loadSpecs; // A later call is that of a Jasmine which a test has started.
    return loadAndListen(suite, this, loadSpecs);
  };
};
