// This program runs an issue's example statement by statement, and writes what each did as an Observation.
// It lies beside the example's files, so that it finds modules as they do. The folder above has the statements.
"use strict";

const { AsyncLocalStorage } = require("async_hooks");
const crypto = require("crypto");
const fs = require("fs");
const nodeModule = require("module");
const path = require("path");
const util = require("util");
const vm = require("vm");

const MAX_CHARACTERS = 1500;
const MAX_OUTPUT_CHARACTERS = 1000000;
const WAIT_MILLISECONDS = 5000;
const TIMEOUT_CODE = "ERR_SCRIPT_EXECUTION_TIMEOUT";
const INSPECT_OPTIONS = { depth: 6, breakLength: Infinity, maxArrayLength: 1000, maxStringLength: null };

const log = process.env.PATCHBAY_OBSERVATIONS;
const roots = JSON.parse(fs.readFileSync(process.env.PATCHBAY_ORDER, "utf8")).roots.map((root) => root + path.sep);
const settings = require("../statements.json");
const { pieces, is_typescript: isTypeScript } = require("../pieces.json");
const startTimer = setTimeout; // The example may put a fake clock in its place.
const stopTimer = clearTimeout;
const observations = [];
const causes = new AsyncLocalStorage();

// Returns the observation of the statement that runs now, or that has started the callback which does.
function cause() {
  return causes.getStore() || observations[observations.length - 1];
}

function shorten(text) {
  // The lines of a stack name the sandbox's folders, and move with every patch.
  let plain = text.replace(/\n +at .*?(?= \{$|,?$)/gm, "").split(__dirname).join(".");
  for (const root of roots) plain = plain.split(root).join("");
  if (plain.length <= MAX_CHARACTERS) return plain;
  const hash = crypto.createHash("sha256").update(plain).digest("hex").slice(0, 8);
  return `${plain.slice(0, MAX_CHARACTERS)}… (${plain.length} characters, hash ${hash})`;
}

function describe(value) {
  try {
    return shorten(util.inspect(value, INSPECT_OPTIONS));
  } catch {
    return `[${typeof value}]`;
  }
}

function pathInProject(file) {
  const root = roots.find((each) => file.startsWith(each));
  const isForeign = !root || file.startsWith(__dirname) || file.slice(root.length - 1).includes("/node_modules/");
  return isForeign ? "" : file.slice(root.length);
}

// Returns the innermost function of the project in a stack, as `path:function`.
function placeOf(error) {
  for (const line of String(error.stack).split("\n")) {
    const frame = /^ +at (?:async )?(?:(?:new )?(\S+).*? \()?(?:file:\/\/)?(\/.*?):\d+:\d+\)?$/.exec(line);
    const file = frame && pathInProject(frame[2]);
    if (file) return `${file}:${(frame[1] || "<module>").split(".").pop()}`;
  }
  return "";
}

function noteError(observation, error) {
  if (observation.raised) return;
  if (error && error.code === TIMEOUT_CODE) {
    Object.assign(observation, { raised: settings.timeout_error, output: "" }); // How far it came differs each time.
    return;
  }
  const isError = util.types.isNativeError(error) || error instanceof Error;
  const message = isError ? String(error.message).split("\nRequire stack:")[0] : "";
  const name = isError ? error.name : `Uncaught ${describe(error)}`;
  observation.raised = shorten(message ? `${name}: ${message}` : String(name));
  observation.raised_at = isError ? placeOf(error) : "";
  if (isError && /^(ERR_)?MODULE_NOT_FOUND$|^ERR_UNKNOWN_FILE_EXTENSION$/.test(error.code)) {
    observation.raised = `ModuleNotFoundError: ${shorten(message)}`; // By this name, the example counts as incomplete.
  }
}

function append(observation) {
  fs.appendFileSync(log, JSON.stringify(observation) + "\n");
}

function write(observation) {
  append({ ...observation, output: shorten(observation.output) });
}

function captureOutput(stream) {
  stream.isTTY = false;
  stream.write = (chunk, ...rest) => {
    const observation = cause();
    if (observation.output.length < MAX_OUTPUT_CHARACTERS) observation.output += String(chunk);
    const callback = rest.find((argument) => typeof argument === "function");
    if (callback) process.nextTick(callback);
    return true;
  };
}

async function importForExample(name) {
  let namespace;
  try {
    namespace = await import(name);
  } catch (error) {
    // A bundler accepts paths without their suffix, and folders, as only `require` does here.
    if (!/^ERR_(MODULE_NOT_FOUND|UNSUPPORTED_DIR_IMPORT|PACKAGE_PATH|IMPORT_A)/.test(error.code)) throw error;
    namespace = { default: require(name) };
  }
  const wasCompiled = namespace.default && namespace.default.__esModule;
  const exported = wasCompiled ? namespace.default : namespace;
  return (member) => {
    if (member === "*") return { ...Object(exported.default), ...exported };
    if (member === "default") return "default" in exported ? exported.default : exported;
    if (member in exported) return exported[member];
    if (member in Object(exported.default)) return exported.default[member];
    if (isTypeScript) return undefined; // It may be a type.
    throw new SyntaxError(`The module '${name}' has no export named '${member}'`);
  };
}

function typeRemover() {
  if (!isTypeScript) return (code) => code;
  try {
    const typescript = require("typescript");
    const compilerOptions = { target: "ES2020", module: "ESNext", alwaysStrict: false };
    if (typescript.transpileModule) return (code) => typescript.transpileModule(code, { compilerOptions }).outputText;
  } catch {
    // Node's own way is tried next.
  }
  if (nodeModule.stripTypeScriptTypes) return (code) => nodeModule.stripTypeScriptTypes(code);
  console.error("The example is TypeScript, but the project has no `typescript`, and Node.js is older than 22.13.");
  return process.exit(1);
}

// The value of a promise is filled in when it settles. Waiting for it would change the order of the example's events.
function observePromise(observation, promise) {
  observation.value = "Promise { <pending> }";
  promise.then(
    (value) => (observation.value = `Promise { ${describe(value)} }`),
    (error) => {
      observation.value = "";
      noteError(observation, error);
    },
  );
}

// Returns what a promise settles to. It fails like a script that has run for too long.
async function settled(promise) {
  let timer;
  const timeout = new Promise((_resolve, reject) => {
    timer = startTimer(() => reject({ code: TIMEOUT_CODE }), settings.seconds * 1000);
  });
  try {
    return await Promise.race([promise, timeout]);
  } finally {
    stopTimer(timer);
  }
}

function defineGlobals() {
  const importModule = (name) => import(name);
  const exports = {};
  Object.assign(globalThis, { require, importForExample, importModule, module: { exports }, exports });
  Object.assign(globalThis, { __dirname, __filename: path.resolve("example.js") });
}

async function main() {
  process.chdir(__dirname);
  const withoutTypes = typeRemover();
  const run = (piece) => {
    // A script that `vm` runs cannot call `import(...)` itself.
    const code = withoutTypes(piece.code.replace(/(?<![\w.$"'`])import\(/g, "importModule("));
    const timeout = Math.ceil(settings.seconds * 1000);
    return vm.runInThisContext(code, { filename: "example.js", displayErrors: false, timeout });
  };
  defineGlobals();
  append({ key: settings.started_key });
  append({ key: settings.reached_key });
  captureOutput(process.stdout);
  captureOutput(process.stderr);
  process.on("uncaughtException", (error) => noteError(cause(), error));
  // Callbacks may have added to any result. Of two lines with one key, the later counts.
  process.on("exit", () => observations.forEach(write));

  const hoisted = pieces.filter((piece) => piece.is_hoisted);
  hoisted.reverse().forEach(run); // Of two functions with one name, the first serves until the second is reached.
  for (const [position, piece] of pieces.entries()) {
    const observation = { key: settings.statements[position].key, output: "", value: "" };
    observations.push(observation);
    try {
      let value = causes.run(observation, run, piece);
      if (piece.waits) value = await settled(value);
      if (piece.has_result && util.types.isPromise(value)) {
        observePromise(observation, value);
      } else if (piece.has_result && !(value === undefined && observation.output)) {
        observation.value = describe(value);
      }
    } catch (error) {
      noteError(observation, error);
    }
    write(observation);
  }
  // A server or an interval that is left running ends with this timer.
  startTimer(() => process.exit(0), WAIT_MILLISECONDS).unref();
}

main();
