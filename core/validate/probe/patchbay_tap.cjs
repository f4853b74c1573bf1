// node-tap starts a process for each test file, and `patchbay_tap_output.cjs` reads those. This file sets its options.
'use strict';

const report = require('./patchbay_node_report.cjs');

const UNWANTED = /^(-b|-w|--(bail|watch|snapshot|100|cov|coverage|check-coverage))$|^--coverage-report=/;

// tap fails a run whose coverage is not complete, which says nothing of the code's behaviour.
function optionsWithoutCoverage(version) {
  if (version >= 18) return ['--disable-coverage', '--allow-empty-coverage', '--allow-incomplete-coverage'];
  return version >= 13 ? ['--no-coverage', '--no-check-coverage'] : ['--no-coverage'];
}

exports.attach = (script) => {
  const folder = script.slice(0, script.lastIndexOf('/tap/'));
  const version = parseInt(require(`${folder}/tap/package.json`).version, 10);
  report.changeOptions(UNWANTED, ['--no-bail', ...optionsWithoutCoverage(version)]);
  process.env.PATCHBAY_UNDER_TAP = '1';
  report.start();
  process.on('exit', report.finish);
};
