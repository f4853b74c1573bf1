commands:
  patchbay:
    --port: {takes: a whole number, min: 1, max: 65535}
    --no-browser: {takes: nothing, default: false}
    -h: {takes: nothing}
    --help: {takes: nothing}
  patchbay ui:
    --port: {takes: a whole number, min: 1, max: 65535}
    --no-browser: {takes: nothing, default: false}
    --address: {takes: text, default: 127.0.0.1}
    --shared: {takes: nothing, default: false}
    --demo: {takes: nothing, default: false}
    --oidc: {takes: text}
    --allow-user: {takes: text, repeats: true}
    --allow-folder: {takes: text, repeats: true}
    --allow-git-host: {takes: text, repeats: true}
    --allow-endpoint: {takes: text, repeats: true}
    --allow-python: {takes: text, repeats: true}
    --allow-image: {takes: text, repeats: true}
    -h: {takes: nothing}
    --help: {takes: nothing}
  patchbay demo:
    argument 1: {takes: text, default: tabsplit}
    --sandbox: {takes: text}
    --stop-at: {takes: text}
    --output: {takes: text}
    --json: {takes: nothing, default: false}
    -h: {takes: nothing}
    --help: {takes: nothing}
  patchbay locate:
    argument 1: {takes: text, required: true}
    --issue: {takes: text, required: true}
    --rev: {takes: text, default: ''}
    --subfolder: {takes: text, default: ''}
    --top: {takes: a whole number, default: 10, min: 1}
    --embeddings: {takes: nothing, default: false}
    --repro: {takes: text}
    --test-cmd: {takes: text}
    --python: {takes: text}
    --sandbox: {takes: text}
    --json: {takes: nothing, default: false}
    -h: {takes: nothing}
    --help: {takes: nothing}
  patchbay fix:
    argument 1: {takes: text, required: true}
    --issue: {takes: text, required: true}
    --rev: {takes: text, default: ''}
    --subfolder: {takes: text, default: ''}
    --answers: {takes: text}
    --candidate: {takes: text, repeats: true}
    --samples: {takes: a whole number, min: 0}
    --repro: {takes: text}
    --test-cmd: {takes: text}
    --python: {takes: text}
    --image: {takes: text}
    --allow-network: {takes: nothing, default: false}
    --edit-format: {takes: one of the choices, choices: [blocks, functions]}
    --embeddings: {takes: nothing, default: false}
    --no-tests: {takes: nothing, default: false}
    --timeout: {takes: a number}
    --exclude-test: {takes: text, repeats: true}
    --sandbox: {takes: text}
    --stop-at: {takes: text}
    --output: {takes: text}
    --model: {takes: text}
    --base-url: {takes: text}
    --max-cost: {takes: a number, min: 0}
    --json: {takes: nothing, default: false}
    -h: {takes: nothing}
    --help: {takes: nothing}
  patchbay agent:
    argument 1: {takes: text, required: true}
    --goal: {takes: text, required: true}
    --rules: {takes: text}
    --max-steps: {takes: a whole number, min: 1, max: 1000}
    --rev: {takes: text, default: ''}
    --subfolder: {takes: text, default: ''}
    --answers: {takes: text}
    --test-cmd: {takes: text}
    --python: {takes: text}
    --image: {takes: text}
    --allow-network: {takes: nothing, default: false}
    --timeout: {takes: a number}
    --sandbox: {takes: text}
    --output: {takes: text}
    --model: {takes: text}
    --base-url: {takes: text}
    --max-cost: {takes: a number, min: 0}
    --tool-calls: {takes: nothing}
    --no-tool-calls: {takes: nothing}
    --json: {takes: nothing, default: false}
    -h: {takes: nothing}
    --help: {takes: nothing}
  patchbay sprint:
    argument 1: {takes: text, required: true}
    --requirements: {takes: text, required: true}
    --max-sprints: {takes: a whole number, default: 3, min: 1, max: 20}
    --apply: {takes: nothing, default: false}
    --team: {takes: text}
    --graph: {takes: nothing, default: true}
    --no-graph: {takes: nothing, default: true}
    --answers: {takes: text}
    --test-cmd: {takes: text}
    --python: {takes: text}
    --image: {takes: text}
    --allow-network: {takes: nothing, default: false}
    --timeout: {takes: a number}
    --sandbox: {takes: text}
    --output: {takes: text}
    --model: {takes: text}
    --base-url: {takes: text}
    --max-cost: {takes: a number, min: 0}
    --tool-calls: {takes: nothing}
    --no-tool-calls: {takes: nothing}
    --json: {takes: nothing, default: false}
    -h: {takes: nothing}
    --help: {takes: nothing}
  patchbay graph:
    argument 1: {takes: text, required: true}
    --rev: {takes: text, default: ''}
    --subfolder: {takes: text, default: ''}
    --changed: {takes: text, repeats: true}
    --patch: {takes: text}
    --traceback: {takes: text}
    --json: {takes: nothing, default: false}
    -h: {takes: nothing}
    --help: {takes: nothing}
  patchbay inbox:
    argument 1: {takes: text, required: true}
    argument 2: {takes: text, required: true, repeats: true}
    --rev: {takes: text, default: ''}
    --subfolder: {takes: text, default: ''}
    --json: {takes: nothing, default: false}
    -h: {takes: nothing}
    --help: {takes: nothing}
  patchbay score:
    argument 1: {takes: text, required: true}
    --reference: {takes: text, repeats: true}
    --outcome: {takes: one of the choices, choices: [pass, fail]}
    --outcomes: {takes: text, repeats: true}
    --json: {takes: nothing, default: false}
    -h: {takes: nothing}
    --help: {takes: nothing}
  patchbay doctor:
    --model: {takes: text}
    --base-url: {takes: text}
    --max-cost: {takes: a number, min: 0}
    --json: {takes: nothing, default: false}
    -h: {takes: nothing}
    --help: {takes: nothing}
  patchbay export:
    argument 1: {takes: text, required: true}
    --output: {takes: text, required: true}
    -h: {takes: nothing}
    --help: {takes: nothing}
  patchbay import:
    argument 1: {takes: text, required: true}
    --publish: {takes: nothing, default: false}
    --json: {takes: nothing, default: false}
    -h: {takes: nothing}
    --help: {takes: nothing}
  patchbay replay:
    argument 1: {takes: text, required: true}
    --sandbox: {takes: text}
    --stop-at: {takes: text}
    --output: {takes: text}
    --json: {takes: nothing, default: false}
    -h: {takes: nothing}
    --help: {takes: nothing}
  patchbay delete:
    argument 1: {takes: text, required: true, repeats: true}
    -h: {takes: nothing}
    --help: {takes: nothing}
  patchbay clean:
    argument 1: {takes: text, repeats: true}
    -h: {takes: nothing}
    --help: {takes: nothing}
  patchbay model:
    -h: {takes: nothing}
    --help: {takes: nothing}
  patchbay people:
    -h: {takes: nothing}
    --help: {takes: nothing}
  patchbay bench:
    -h: {takes: nothing}
    --help: {takes: nothing}
  patchbay labels:
    -h: {takes: nothing}
    --help: {takes: nothing}
  patchbay trajectories:
    -h: {takes: nothing}
    --help: {takes: nothing}
  patchbay model serve:
    argument 1: {takes: text}
    --port: {takes: a whole number, min: 1, max: 65535}
    -h: {takes: nothing}
    --help: {takes: nothing}
  patchbay people add:
    argument 1: {takes: text, required: true, repeats: true}
    --url: {takes: text, default: 'http://localhost:8501'}
    -h: {takes: nothing}
    --help: {takes: nothing}
  patchbay people remove:
    argument 1: {takes: text, required: true, repeats: true}
    -h: {takes: nothing}
    --help: {takes: nothing}
  patchbay people list:
    -h: {takes: nothing}
    --help: {takes: nothing}
  patchbay bench import:
    argument 1: {takes: text, required: true}
    --name: {takes: text, default: ''}
    --predictions: {takes: text, repeats: true}
    --harness-report: {takes: text, repeats: true}
    --system: {takes: text, default: ''}
    --repos: {takes: text}
    --environments: {takes: text}
    --pull-images: {takes: nothing}
    --no-pull-images: {takes: nothing}
    --json: {takes: nothing, default: false}
    -h: {takes: nothing}
    --help: {takes: nothing}
  patchbay bench run:
    argument 1: {takes: text, required: true}
    --name: {takes: text, default: ''}
    --instance: {takes: text, repeats: true}
    --repo: {takes: text, repeats: true}
    --subset: {takes: text, default: ''}
    --limit: {takes: a whole number, min: 1}
    --answers: {takes: text, repeats: true}
    --recorded-run: {takes: text, default: ''}
    --candidates: {takes: text, repeats: true}
    --samples: {takes: a whole number, min: 0}
    --tests: {takes: one of the choices, default: whole, choices: [whole, nearest, none]}
    --grade: {takes: nothing, default: false}
    --model: {takes: text}
    --base-url: {takes: text}
    --max-cost: {takes: a number}
    --max-tokens: {takes: a whole number}
    --max-cost-each: {takes: a number, min: 0}
    --repos: {takes: text}
    --environments: {takes: text}
    --pull-images: {takes: nothing}
    --no-pull-images: {takes: nothing}
    --python: {takes: text}
    --test-cmd: {takes: text}
    --timeout: {takes: a number}
    --sandbox: {takes: text}
    --workers: {takes: a whole number}
    --scheduler: {takes: text, default: ''}
    --json: {takes: nothing, default: false}
    -h: {takes: nothing}
    --help: {takes: nothing}
  patchbay bench evaluate:
    argument 1: {takes: text, required: true}
    --system: {takes: text, repeats: true}
    --predictions: {takes: text, repeats: true}
    --harness-report: {takes: text, repeats: true}
    --instance: {takes: text, repeats: true}
    --repo: {takes: text, repeats: true}
    --subset: {takes: text, default: ''}
    --limit: {takes: a whole number, min: 1}
    --all-samples: {takes: nothing, default: false}
    --again: {takes: nothing, default: false}
    --repos: {takes: text}
    --environments: {takes: text}
    --pull-images: {takes: nothing}
    --no-pull-images: {takes: nothing}
    --python: {takes: text}
    --test-cmd: {takes: text}
    --timeout: {takes: a number}
    --sandbox: {takes: text}
    --workers: {takes: a whole number}
    --scheduler: {takes: text, default: ''}
    --json: {takes: nothing, default: false}
    -h: {takes: nothing}
    --help: {takes: nothing}
  patchbay bench report:
    argument 1: {takes: text, required: true}
    --system: {takes: text, repeats: true}
    --instance: {takes: text, repeats: true}
    --repo: {takes: text, repeats: true}
    --subset: {takes: text, default: ''}
    --output: {takes: text}
    --json: {takes: nothing, default: false}
    -h: {takes: nothing}
    --help: {takes: nothing}
  patchbay bench export:
    argument 1: {takes: text, required: true}
    --system: {takes: text, default: ''}
    --output: {takes: text}
    -h: {takes: nothing}
    --help: {takes: nothing}
  patchbay bench codegen:
    argument 1: {takes: text, required: true}
    --solver: {takes: one of the choices, default: agents, choices: [agents, sprints, one-shot, reference, empty], any_case: true}
    --samples: {takes: a whole number, default: 1, min: 1, max: 1000}
    --temperature: {takes: a number, min: 0, max: 2}
    --instance: {takes: text, repeats: true}
    --limit: {takes: a whole number, min: 1}
    --rules: {takes: text}
    --max-steps: {takes: a whole number, min: 1, max: 1000}
    --max-sprints: {takes: a whole number, default: 3, min: 1, max: 20}
    --graph: {takes: nothing, default: true}
    --no-graph: {takes: nothing, default: true}
    --team: {takes: text}
    --workers: {takes: a whole number, default: 2, min: 1, max: 64}
    --timeout: {takes: a number, default: 20}
    --sandbox: {takes: text}
    --model: {takes: text}
    --base-url: {takes: text}
    --max-cost: {takes: a number, min: 0}
    --tool-calls: {takes: nothing}
    --no-tool-calls: {takes: nothing}
    --json: {takes: nothing, default: false}
    -h: {takes: nothing}
    --help: {takes: nothing}
  patchbay bench testgen:
    argument 1: {takes: text, required: true}
    --solver: {takes: one of the choices, default: agents, choices: [agents, sprints, one-shot, reference, empty], any_case: true}
    --samples: {takes: a whole number, default: 1, min: 1, max: 1000}
    --temperature: {takes: a number, min: 0, max: 2}
    --instance: {takes: text, repeats: true}
    --limit: {takes: a whole number, min: 1}
    --rules: {takes: text}
    --max-steps: {takes: a whole number, min: 1, max: 1000}
    --max-sprints: {takes: a whole number, default: 3, min: 1, max: 20}
    --graph: {takes: nothing, default: true}
    --no-graph: {takes: nothing, default: true}
    --team: {takes: text}
    --workers: {takes: a whole number, default: 2, min: 1, max: 64}
    --timeout: {takes: a number, default: 20}
    --sandbox: {takes: text}
    --model: {takes: text}
    --base-url: {takes: text}
    --max-cost: {takes: a number, min: 0}
    --tool-calls: {takes: nothing}
    --no-tool-calls: {takes: nothing}
    --json: {takes: nothing, default: false}
    -h: {takes: nothing}
    --help: {takes: nothing}
  patchbay bench projects:
    argument 1: {takes: text, required: true}
    --max-sprints: {takes: a whole number, default: 3, min: 1, max: 20}
    --graph: {takes: nothing, default: true}
    --no-graph: {takes: nothing, default: true}
    --team: {takes: text}
    --limit: {takes: a whole number, min: 1}
    --workers: {takes: a whole number, default: 2, min: 1, max: 64}
    --python: {takes: text}
    --timeout: {takes: a number, default: 120}
    --sandbox: {takes: text}
    --model: {takes: text}
    --base-url: {takes: text}
    --max-cost: {takes: a number, min: 0}
    --tool-calls: {takes: nothing}
    --no-tool-calls: {takes: nothing}
    --json: {takes: nothing, default: false}
    -h: {takes: nothing}
    --help: {takes: nothing}
  patchbay labels summary:
    argument 1: {takes: text, required: true}
    --scheme: {takes: text, default: ''}
    --json: {takes: nothing, default: false}
    -h: {takes: nothing}
    --help: {takes: nothing}
  patchbay labels import:
    argument 1: {takes: text, required: true}
    --scheme: {takes: text, default: ''}
    --annotator: {takes: text, default: ''}
    --json: {takes: nothing, default: false}
    -h: {takes: nothing}
    --help: {takes: nothing}
  patchbay labels export:
    --scheme: {takes: text, default: issues}
    --output: {takes: text}
    -h: {takes: nothing}
    --help: {takes: nothing}
  patchbay labels agreement:
    argument 1: {takes: text, repeats: true}
    --scheme: {takes: text, default: ''}
    --json: {takes: nothing, default: false}
    -h: {takes: nothing}
    --help: {takes: nothing}
  patchbay labels subset:
    argument 1: {takes: text, required: true}
    --drop: {takes: text, repeats: true}
    --keep: {takes: text, repeats: true}
    --scheme: {takes: text, default: issues}
    --json: {takes: nothing, default: false}
    -h: {takes: nothing}
    --help: {takes: nothing}
  patchbay labels suggestions:
    argument 1: {takes: text, required: true}
    --json: {takes: nothing, default: false}
    -h: {takes: nothing}
    --help: {takes: nothing}
  patchbay trajectories import:
    argument 1: {takes: text, required: true, repeats: true}
    -h: {takes: nothing}
    --help: {takes: nothing}
  patchbay trajectories atif:
    argument 1: {takes: text, required: true}
    --output: {takes: text}
    -h: {takes: nothing}
    --help: {takes: nothing}
  patchbay trajectories best:
    --min-score: {takes: a number, default: 70, min: 0, max: 100}
    --per-task: {takes: a whole number, min: 1}
    --output: {takes: text}
    -h: {takes: nothing}
    --help: {takes: nothing}
variables: [GH_ENTERPRISE_TOKEN, GH_HOST, GH_TOKEN, GITHUB_TOKEN, OPENAI_API_KEY, OPENAI_BASE_URL, PATCHBAY_EMBEDDING_MODEL, PATCHBAY_HOME, PATCHBAY_IMAGE]
