// Jest gives this function the test files that it has found, and runs those that it returns.
'use strict';

const report = require('./patchbay_node_report.cjs');

module.exports = async (files) => {
  // If no file is left, Jest starts no reporter. This empty run shows that Jest itself has started.
  report.start();
  report.finish();
  const selected = files.filter(report.isSelected);
  // Jest 30 expects paths, and earlier versions expect objects. Each ignores the other form.
  return { filtered: [...selected, ...selected.map((test) => ({ test }))] };
};
