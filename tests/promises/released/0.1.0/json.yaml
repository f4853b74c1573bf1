fix:
  status: 0
  fields:
    candidates: array
    candidates[]: object
    candidates[].group: null or string
    candidates[].number: number
    candidates[].patch: null or string
    candidates[].reason: string
    candidates[].status: string
    candidates[].votes: number
    candidates[].warnings: array
    candidates[].warnings[]: string
    notes: array
    notes[]: string
    patch: string
    reproduction: string
    run: string
    stage: string
    usage: object
    usage.answer_tokens: number
    usage.cost: number
    usage.estimated: boolean
    usage.prompt_tokens: number
fix, refused:
  status: 2
  fields:
    error: string
demo:
  status: 0
  fields:
    candidates: array
    candidates[]: object
    candidates[].group: null or string
    candidates[].number: number
    candidates[].patch: null or string
    candidates[].reason: string
    candidates[].status: string
    candidates[].votes: number
    candidates[].warnings: array
    notes: array
    patch: 'null'
    reproduction: 'null'
    run: string
    stage: string
    usage: object
    usage.answer_tokens: number
    usage.cost: number
    usage.estimated: boolean
    usage.prompt_tokens: number
replay:
  status: 0
  fields:
    candidates: array
    candidates[]: object
    candidates[].group: null or string
    candidates[].number: number
    candidates[].patch: null or string
    candidates[].reason: string
    candidates[].status: string
    candidates[].votes: number
    candidates[].warnings: array
    candidates[].warnings[]: string
    notes: array
    notes[]: string
    patch: string
    reproduction: string
    run: string
    stage: string
    usage: object
    usage.answer_tokens: number
    usage.cost: number
    usage.estimated: boolean
    usage.prompt_tokens: number
import:
  status: 0
  fields:
    run: string
doctor:
  status: 0
  fields:
    checks: array
    checks[]: object
    checks[].detail: string
    checks[].name: string
    checks[].status: string
locate:
  status: 0
  fields:
    elements: array
    elements[]: object
    elements[].end: number
    elements[].name: string
    elements[].path: string
    elements[].score: number
    elements[].start: number
    elements[].why: string
    files: array
    files[]: object
    files[].path: string
    files[].score: number
    files[].why: string
graph:
  status: 0
  fields:
    added: array
    added[]: array
    added[][]: string
    context: array
    context[]: object
    context[].end: number
    context[].name: string
    context[].path: string
    context[].start: number
    context[].why: string
    edges: array
    edges[]: array
    edges[][]: string
    removed: array
    removed[]: array
    removed[][]: string
    test_plan: array
    test_plan[]: string
inbox:
  status: 0
  fields:
    issues: array
    issues[]: object
    issues[].duplicates: array
    issues[].duplicates[]: string
    issues[].files: array
    issues[].files[]: string
    issues[].number: string
    issues[].title: string
agent:
  status: 0
  fields:
    ended: string
    message: string
    patch: string
    run: string
    steps: number
    usage: object
    usage.answer_tokens: number
    usage.cost: number
    usage.estimated: boolean
    usage.prompt_tokens: number
sprint:
  status: 1
  fields:
    ended: string
    instructions: string
    message: string
    patch: string
    run: string
    sprints: number
    starts: boolean
    tasks: array
    tasks[]: object
    tasks[].criteria: array
    tasks[].criteria[]: string
    tasks[].number: number
    tasks[].reason: string
    tasks[].status: string
    tasks[].title: string
    usage: object
    usage.answer_tokens: number
    usage.cost: number
    usage.estimated: boolean
    usage.prompt_tokens: number
bench import:
  status: 0
  fields:
    dataset: string
    instances: array
    instances[]: string
    systems: array
    systems[]: string
bench run:
  status: 0
  fields:
    batch: string
    instances: array
    instances[]: object
    instances[].instance: string
    instances[].message: string
    instances[].run: string
    instances[].state: string
    message: string
    systems: array
    systems[]: object
    systems[].environment: number
    systems[].high: number
    systems[].judged: number
    systems[].kind: string
    systems[].low: number
    systems[].mean_cost: number
    systems[].mean_tokens: number
    systems[].no_patch: number
    systems[].not_applied: number
    systems[].not_graded: number
    systems[].resolved: number
    systems[].share: number
    systems[].system: string
    systems[].unresolved: number
    usage: object
    usage.answer_tokens: number
    usage.cost: number
    usage.estimated: boolean
    usage.prompt_tokens: number
    verdicts: array
    verdicts[]: object
    verdicts[].instance_id: string
    verdicts[].published: 'null'
    verdicts[].reason: string
    verdicts[].run: string
    verdicts[].status: string
    verdicts[].system: string
bench evaluate:
  status: 0
  fields:
    batch: string
    instances: array
    instances[]: object
    instances[].instance: string
    instances[].message: string
    instances[].run: 'null'
    instances[].state: string
    message: string
    systems: array
    systems[]: object
    systems[].environment: number
    systems[].high: number
    systems[].judged: number
    systems[].kind: string
    systems[].low: number
    systems[].mean_cost: 'null'
    systems[].mean_tokens: 'null'
    systems[].no_patch: number
    systems[].not_applied: number
    systems[].not_graded: number
    systems[].resolved: number
    systems[].share: number
    systems[].system: string
    systems[].unresolved: number
    usage: object
    usage.answer_tokens: number
    usage.cost: number
    usage.estimated: boolean
    usage.prompt_tokens: number
    verdicts: array
    verdicts[]: object
    verdicts[].instance_id: string
    verdicts[].published: 'null'
    verdicts[].reason: string
    verdicts[].run: string
    verdicts[].status: string
    verdicts[].system: string
bench evaluate, from a harness's report:
  status: 0
  fields:
    systems: array
    systems[]: object
    systems[].environment: number
    systems[].high: number
    systems[].judged: number
    systems[].kind: string
    systems[].low: number
    systems[].mean_cost: 'null'
    systems[].mean_tokens: 'null'
    systems[].no_patch: number
    systems[].not_applied: number
    systems[].not_graded: number
    systems[].resolved: number
    systems[].share: number
    systems[].system: string
    systems[].unresolved: number
    verdicts: array
    verdicts[]: object
    verdicts[].instance_id: string
    verdicts[].published: boolean or null
    verdicts[].reason: string
    verdicts[].run: string
    verdicts[].status: string
    verdicts[].system: string
bench report:
  status: 0
  fields:
    figures: object
    figures.agreement: array
    figures.agreement[]: object
    figures.agreement[].count: number
    figures.agreement[].group: string
    figures.agreement[].instances: array
    figures.agreement[].label: string
    figures.agreement[].share: number
    figures.agreement[].total: number
    figures.funnel: array
    figures.funnel[]: object
    figures.funnel[].count: number
    figures.funnel[].group: string
    figures.funnel[].instances: array
    figures.funnel[].label: string
    figures.funnel[].share: number
    figures.funnel[].total: number
    figures.location: array
    figures.location[]: object
    figures.location[].count: number
    figures.location[].group: string
    figures.location[].instances: array
    figures.location[].instances[]: string
    figures.location[].label: string
    figures.location[].share: number
    figures.location[].total: number
    figures.resolved: array
    figures.resolved[]: object
    figures.resolved[].count: number
    figures.resolved[].group: string
    figures.resolved[].high: number
    figures.resolved[].instances: array
    figures.resolved[].instances[]: string
    figures.resolved[].label: string
    figures.resolved[].low: number
    figures.resolved[].share: number
    figures.resolved[].total: number
    figures.selection: array
    figures.selection[]: object
    figures.selection[].count: number
    figures.selection[].group: string
    figures.selection[].instances: array
    figures.selection[].instances[]: string
    figures.selection[].label: string
    figures.selection[].share: number
    figures.selection[].total: number
    figures.unique: array
    figures.unique[]: object
    figures.unique[].count: number
    figures.unique[].group: string
    figures.unique[].instances: array
    figures.unique[].instances[]: string
    figures.unique[].label: string
    figures.unique[].share: number
    figures.unique[].total: number
    systems: array
    systems[]: object
    systems[].environment: number
    systems[].high: number
    systems[].judged: number
    systems[].kind: string
    systems[].low: number
    systems[].mean_cost: null or number
    systems[].mean_tokens: null or number
    systems[].no_patch: number
    systems[].not_applied: number
    systems[].not_graded: number
    systems[].resolved: number
    systems[].share: number
    systems[].system: string
    systems[].unresolved: number
bench codegen:
  status: 0
  fields:
    attempts: array
    attempts[]: object
    attempts[].commands: object
    attempts[].commands.stop: number
    attempts[].commands.write: number
    attempts[].conversation: string
    attempts[].ended: string
    attempts[].problem: string
    attempts[].sample: number
    attempts[].sprints: 'null'
    attempts[].usage: object
    attempts[].usage.answer_tokens: number
    attempts[].usage.cost: number
    attempts[].usage.estimated: boolean
    attempts[].usage.prompt_tokens: number
    attempts[].verdict: object
    attempts[].verdict.calls: 'null'
    attempts[].verdict.coverage: 'null'
    attempts[].verdict.passed: boolean
    attempts[].verdict.reason: string
    attempts[].verdict.tests_pass: 'null'
    commands_per_task: object
    commands_per_task.stop: number
    commands_per_task.write: number
    ended: object
    ended.stop: number
    pass_at: object
    pass_at.1: number
    problems: number
    samples: number
    tokens_per_task: number
    usage: object
    usage.answer_tokens: number
    usage.cost: number
    usage.estimated: boolean
    usage.prompt_tokens: number
bench codegen, in sprints:
  status: 0
  fields:
    attempts: array
    attempts[]: object
    attempts[].commands: object
    attempts[].commands.stop: number
    attempts[].commands.talk: number
    attempts[].commands.write: number
    attempts[].conversation: string
    attempts[].ended: string
    attempts[].problem: string
    attempts[].sample: number
    attempts[].sprints: number
    attempts[].usage: object
    attempts[].usage.answer_tokens: number
    attempts[].usage.cost: number
    attempts[].usage.estimated: boolean
    attempts[].usage.prompt_tokens: number
    attempts[].verdict: object
    attempts[].verdict.calls: 'null'
    attempts[].verdict.coverage: 'null'
    attempts[].verdict.passed: boolean
    attempts[].verdict.reason: string
    attempts[].verdict.tests_pass: 'null'
    commands_per_task: object
    commands_per_task.stop: number
    commands_per_task.talk: number
    commands_per_task.write: number
    ended: object
    ended.max_steps: number
    pass_at: object
    pass_at.1: number
    problems: number
    samples: number
    sprints_per_task: number
    tokens_per_task: number
    usage: object
    usage.answer_tokens: number
    usage.cost: number
    usage.estimated: boolean
    usage.prompt_tokens: number
bench testgen:
  status: 0
  fields:
    attempts: array
    attempts[]: object
    attempts[].commands: object
    attempts[].conversation: string
    attempts[].ended: string
    attempts[].problem: string
    attempts[].sample: number
    attempts[].sprints: 'null'
    attempts[].usage: object
    attempts[].usage.answer_tokens: number
    attempts[].usage.cost: number
    attempts[].usage.estimated: boolean
    attempts[].usage.prompt_tokens: number
    attempts[].verdict: object
    attempts[].verdict.calls: boolean
    attempts[].verdict.coverage: number
    attempts[].verdict.passed: boolean
    attempts[].verdict.reason: string
    attempts[].verdict.tests_pass: boolean
    call_the_function: number
    commands_per_task: object
    coverage_of_all: number
    coverage_of_correct: number
    ended: object
    pass_at: object
    pass_at.1: number
    problems: number
    samples: number
    tests_pass: number
    tokens_per_task: number
    usage: object
    usage.answer_tokens: number
    usage.cost: number
    usage.estimated: boolean
    usage.prompt_tokens: number
bench projects:
  status: 0
  fields:
    cost: number
    errors: number
    executability: 'null'
    projects: array
    projects[]: object
    projects[].cost: number
    projects[].ended: string
    projects[].errors: number
    projects[].executability: 'null'
    projects[].file: string
    projects[].instructions: string
    projects[].message: string
    projects[].run: string
    projects[].sprints: number
    projects[].starts: boolean
    projects[].tasks: array
    projects[].tasks[]: object
    projects[].tasks[].criteria: array
    projects[].tasks[].criteria[]: string
    projects[].tasks[].number: number
    projects[].tasks[].reason: string
    projects[].tasks[].status: string
    projects[].tasks[].title: string
    projects[].to_tick_off: number
    projects[].tokens: number
    projects[].usage: object
    projects[].usage.answer_tokens: number
    projects[].usage.cost: number
    projects[].usage.estimated: boolean
    projects[].usage.prompt_tokens: number
    sprints: number
    to_tick_off: number
    tokens: number
labels summary:
  status: 0
  fields:
    counts: object
    counts.description quality: object
    counts.description quality.Info in NL: number
    counts.file location: object
    counts.file location.Keywords: number
    counts.file location.None: number
    counts.function location: object
    counts.function location.None: number
    counts.line location: object
    counts.line location.None: number
    counts.solution in description: object
    counts.solution in description.Exact patch: number
    counts.solution in description.No solution: number
    lite_s: array
    lite_s[]: string
    scheme: string
    total: number
labels import:
  status: 0
  fields:
    imported: number
    scheme: string
labels suggestions:
  status: 0
  fields:
    dimensions: array
    dimensions[]: object
    dimensions[].cohen: null or number
    dimensions[].commonest: number
    dimensions[].dimension: string
    dimensions[].labelled: number
    dimensions[].observed: number
    dimensions[].suggested: number
labels agreement:
  status: 0
  fields:
    dimensions: array
    dimensions[]: object
    dimensions[].dimension: string
    dimensions[].fleiss: null or number
    dimensions[].items: number
    dimensions[].observed: number
    dimensions[].pairs: array
    dimensions[].pairs[]: object
    dimensions[].pairs[].annotators: array
    dimensions[].pairs[].annotators[]: string
    dimensions[].pairs[].cohen: null or number
    dimensions[].pairs[].items: number
    dimensions[].pairs[].observed: number
labels subset:
  status: 0
  fields:
    instances: array
    instances[]: string
score:
  status: 0
  fields:
    divergence: 'null'
    format: string
    lucky_kind: 'null'
    model: string
    name: string
    notes: array
    passed: boolean
    references: number
    score: number
    signals: object
    signals.coherence: number
    signals.coverage: number
    signals.structure: number
    signals.temporal: number
    steps: array
    steps[]: object
    steps[].action: string
    steps[].stage: string
    steps[].tokens: number
    steps[].why: string
    task: string
    tier: string
    verified: boolean
    waste: array
    waste[]: object
    waste[].kind: string
    waste[].steps: array
    waste[].steps[]: number
    waste[].tokens: number
score, of several runs:
  status: 0
  fields:
    notes: array
    runs: array
    runs[]: object
    runs[].divergence: null or object
    runs[].divergence.missed: string
    runs[].divergence.step: number
    runs[].format: string
    runs[].lucky_kind: 'null'
    runs[].model: string
    runs[].name: string
    runs[].passed: boolean
    runs[].references: number
    runs[].score: number
    runs[].signals: object
    runs[].signals.coherence: number
    runs[].signals.coverage: number
    runs[].signals.structure: number
    runs[].signals.temporal: number
    runs[].steps: array
    runs[].steps[]: object
    runs[].steps[].action: string
    runs[].steps[].stage: string
    runs[].steps[].tokens: number
    runs[].steps[].why: string
    runs[].task: string
    runs[].tier: string
    runs[].verified: boolean
    runs[].waste: array
    runs[].waste[]: object
    runs[].waste[].kind: string
    runs[].waste[].steps: array
    runs[].waste[].steps[]: number
    runs[].waste[].tokens: number
