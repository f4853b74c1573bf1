names:
  cli.main:
    parameters: []
    returns: [None]
  core.Home:
    type: ['@core.Home']
    parameters:
    - {name: path, kind: positional or keyword, type: [Path]}
  core.InputError: {type: ['@core.InputError']}
  core.PatchbayError: {type: ['@core.PatchbayError']}
  core.agents.Brief: {type: ['@core.agents.Brief']}
  core.agents.converse_unattended:
    parameters:
    - {name: home, kind: positional or keyword, type: ['@core.Home']}
    - {name: brief, kind: positional or keyword, type: ['@core.agents.Brief']}
    - {name: settings, kind: positional or keyword, type: ['@core.runs.Settings']}
    - {name: rules, kind: positional or keyword, default: (a long text), type: [str]}
    - {name: progress, kind: positional or keyword, default: (an object), type: ['@core.agents.converse_unattended(progress)']}
    returns: ['@core.agents.converse_unattended()']
  core.agents.open_conversation:
    parameters:
    - {name: home, kind: positional or keyword, type: ['@core.Home']}
    - {name: key, kind: positional or keyword, type: [str]}
    - {name: person, kind: positional or keyword, default: '', type: [str]}
    returns: ['@core.agents.converse_unattended()']
  core.llm.ModelSettings: {type: ['@core.llm.ModelSettings']}
  core.llm.read_recording:
    parameters:
    - {name: data, kind: positional or keyword, type: [bytes]}
    returns: ['[]: @core.llm.read_recording()[]']
  core.localize.locate:
    parameters:
    - {name: home, kind: positional or keyword, type: ['@core.Home']}
    - {name: repository, kind: positional or keyword, type: ['@core.repo.Repository']}
    - {name: issue, kind: positional or keyword, type: [str]}
    - {name: top, kind: positional or keyword, default: 10, type: [int]}
    - {name: embeddings, kind: keyword-only, default: false, type: [bool]}
    returns: ['[0][]: @core.localize.locate()[0][]', '[1][]: @core.localize.locate()[1][]']
  core.repo.Repository: {type: ['@core.repo.Repository']}
  core.repo.find_repository:
    parameters:
    - {name: location, kind: positional or keyword, type: [str]}
    - {name: revision, kind: positional or keyword, default: '', type: [str]}
    - {name: subfolder, kind: positional or keyword, default: '', type: [str]}
    returns: ['@core.repo.Repository']
  core.repo.languages.Language: {type: ['@core.repo.languages.Language']}
  core.runs.Sampling: {type: ['@core.runs.Sampling']}
  core.runs.Settings: {type: ['@core.runs.Settings']}
  core.runs.Setup: {type: ['@core.runs.Setup']}
  core.runs.Stage: {type: ['@core.runs.Stage']}
  core.runs.candidate_outcomes:
    parameters:
    - {name: run, kind: positional or keyword, type: ['@core.runs.candidate_outcomes(run)']}
    returns: ['[]: @core.runs.candidate_outcomes()[]']
  core.runs.open_run:
    parameters:
    - {name: home, kind: positional or keyword, type: ['@core.Home']}
    - {name: run_id, kind: positional or keyword, type: [str]}
    - {name: person, kind: positional or keyword, default: '', type: [str]}
    returns: ['@core.runs.candidate_outcomes(run)']
  core.runs.run_unattended:
    parameters:
    - {name: home, kind: positional or keyword, type: ['@core.Home']}
    - {name: setup, kind: positional or keyword, type: ['@core.runs.Setup']}
    - {name: settings, kind: positional or keyword, type: ['@core.runs.Settings']}
    - {name: progress, kind: positional or keyword, default: (an object), type: ['@core.agents.converse_unattended(progress)']}
    returns: ['@core.runs.candidate_outcomes(run)']
  core.sharing.export_bundle:
    parameters:
    - {name: home, kind: positional or keyword, type: ['@core.Home']}
    - {name: key, kind: positional or keyword, type: [str]}
    returns: [bytes]
  core.sharing.html_report:
    parameters:
    - {name: home, kind: positional or keyword, type: ['@core.Home']}
    - {name: key, kind: positional or keyword, type: [str]}
    returns: [bytes]
  core.sharing.import_bundle:
    parameters:
    - {name: home, kind: positional or keyword, type: ['@core.Home']}
    - {name: data, kind: positional or keyword, type: [bytes]}
    - {name: owner, kind: positional or keyword, default: '', type: [str]}
    returns: [str]
  core.sprints.Terms: {type: ['@core.sprints.Terms']}
  core.sprints.develop_unattended:
    parameters:
    - {name: home, kind: positional or keyword, type: ['@core.Home']}
    - {name: brief, kind: positional or keyword, type: ['@core.agents.Brief']}
    - {name: settings, kind: positional or keyword, type: ['@core.runs.Settings']}
    - {name: terms, kind: positional or keyword, type: ['@core.sprints.Terms']}
    - {name: team, kind: positional or keyword, default: (a long text), type: [str]}
    - {name: progress, kind: positional or keyword, default: (an object), type: ['@core.agents.converse_unattended(progress)']}
    returns: ['@core.sprints.develop_unattended()']
  core.sprints.open_project:
    parameters:
    - {name: home, kind: positional or keyword, type: ['@core.Home']}
    - {name: key, kind: positional or keyword, type: [str]}
    - {name: person, kind: positional or keyword, default: '', type: [str]}
    returns: ['@core.sprints.develop_unattended()']
  core.validate.CheckSettings: {type: ['@core.validate.CheckSettings']}
  core.validate.Repro: {type: ['@core.validate.Repro']}
  sandbox.Command:
    type: ['@sandbox.Command']
    parameters:
    - {name: argv, kind: positional or keyword, type: ['[]: str']}
    - {name: work, kind: positional or keyword, type: [Path]}
    - {name: cwd, kind: positional or keyword, type: [Path]}
    - {name: readable, kind: positional or keyword, default: [], type: ['[]: Path']}
    - {name: env, kind: positional or keyword, default: (an object), type: ['[key]: str', '[]: str']}
    - {name: limits, kind: positional or keyword, default: {}, type: ['@sandbox.Limits']}
    - {name: aliases, kind: positional or keyword, default: (an object), type: ['[key]: Path', '[]: Path']}
  sandbox.Limits:
    type: ['@sandbox.Limits']
    parameters:
    - {name: seconds, kind: positional or keyword, default: 600, type: [float]}
    - {name: memory_mb, kind: positional or keyword, default: 4096, type: [int]}
    - {name: processes, kind: positional or keyword, default: 512, type: [int]}
    - {name: network, kind: positional or keyword, default: false, type: [bool]}
  sandbox.Result:
    type: ['@sandbox.Result']
    parameters:
    - {name: ended, kind: positional or keyword, type: [=exit, =timeout, =cancelled, =memory, =processes]}
    - {name: exit_code, kind: positional or keyword, type: [int]}
    - {name: output, kind: positional or keyword, type: [bytes]}
    - {name: seconds, kind: positional or keyword, type: [float]}
  sandbox.Sandbox: {type: ['@sandbox.Sandbox']}
  sandbox.SandboxError: {type: ['@sandbox.SandboxError']}
  sandbox.choose_sandbox:
    parameters:
    - {name: name, kind: positional or keyword, default: auto, type: [str]}
    returns: ['@sandbox.Sandbox']
classes:
  core.Home:
    bases: []
    members:
      path: {type: [Path]}
      default:
        parameters: []
        returns: ['@core.Home']
      folder:
        parameters:
        - {name: name, kind: positional or keyword, type: [str]}
        returns: [Path]
      write:
        parameters:
        - {name: name, kind: positional or keyword, type: [str]}
        - {name: text, kind: positional or keyword, type: [str]}
        returns: [None]
      read_table:
        parameters:
        - {name: name, kind: positional or keyword, type: [str]}
        - {name: remedy, kind: positional or keyword, type: [str]}
        returns: ['[key]: str', '[]: str']
      lock:
        parameters:
        - {name: name, kind: positional or keyword, type: [str]}
        returns: ['[]: None']
      is_locked:
        parameters:
        - {name: name, kind: positional or keyword, type: [str]}
        returns: [bool]
  core.InputError:
    bases: [core.PatchbayError, ValueError, Exception]
    members: {}
  core.PatchbayError:
    bases: [Exception]
    members: {}
  core.agents.Brief:
    bases: [BaseModel]
    members:
      but:
        parameters:
        - {name: changes, kind: variadic keyword, type: [Any]}
        returns: ['@core.agents.Brief']
      repository: {type: ['@core.repo.Repository'], field: required}
      goal: {type: [str], field: required}
      recording: {type: ['[]: @core.llm.read_recording()[]'], field: optional, default: []}
      example: {type: [str], field: optional, default: ''}
      name: {type: [str], field: optional, default: ''}
      imported: {type: [bool], field: optional, default: false}
      process: {type: ['[key]: str', '[]: Any', None], field: optional, default: null}
      origin: {type: ['@core.agents.Brief.origin', None], field: optional, default: null}
      plan: {type: ['@core.agents.Brief.plan', None], field: optional, default: null}
      laid: {type: ['[key]: str', '[]: bytes'], field: optional, default: {}}
      handed_from: {type: ['[0]: str', '[1]: int', '[1]: None', None], field: optional, default: null}
  core.agents.Brief.origin:
    bases: [BaseModel]
    members:
      but:
        parameters:
        - {name: changes, kind: variadic keyword, type: [Any]}
        returns: ['@core.agents.Brief.origin']
      repository: {type: ['@core.repo.Repository'], field: required}
      tree: {type: [str], field: required}
      commit: {type: [str, None], field: required}
      uncommitted: {type: [bool], field: optional, default: false}
      version: {type: [str], field: optional, default: ''}
      snapshot:
        parameters:
        - {name: home, kind: positional or keyword, type: ['@core.Home']}
        returns: ['@core.validate.CheckSettings.plan_for(snapshot)']
  core.agents.Brief.plan:
    bases: [BaseModel]
    members:
      but:
        parameters:
        - {name: changes, kind: variadic keyword, type: [Any]}
        returns: ['@core.agents.Brief.plan']
      notes: {type: ['[]: str'], field: optional, default: []}
      answers: {type: ['[][0]: str', '[][1]: int'], field: optional, default: []}
      summary:
        parameters: []
        returns: ['[]: str']
      kind: {type: [=build, =python, =image, =off], field: required}
      python: {type: [str], field: optional, default: ''}
      install: {type: ['[]: str'], field: optional, default: []}
      image: {type: [str], field: optional, default: ''}
      command: {type: [str], field: optional, default: python -m pytest}
      why: {type: ['[]: str'], field: optional, default: []}
  core.agents.converse_unattended():
    bases: []
    members:
      id: {type: [str]}
      title: {type: [str]}
      project: {type: [str]}
      brief: {type: ['@core.agents.Brief']}
      settings: {type: ['@core.runs.Settings']}
      rules_text: {type: [str]}
      attended: {type: [bool]}
      entries: {type: ['[]: @core.agents.converse_unattended().entries[]']}
      head: {type: [int, None]}
      job: {type: ['@core.agents.converse_unattended().job', None]}
      person: {type: [str]}
      home: {type: ['@core.Home']}
      ledger: {type: ['@core.agents.converse_unattended().ledger']}
      rules: {type: ['@core.agents.converse_unattended().rules']}
      reloaded:
        parameters: []
        returns: ['@core.agents.converse_unattended()']
      at:
        parameters:
        - {name: entry, kind: positional or keyword, type: [int]}
        returns: ['@core.agents.converse_unattended()']
      path: {type: ['[]: @core.agents.converse_unattended().entries[]']}
      transcript: {type: ['@core.agents.converse_unattended().transcript']}
      left_branches: {type: ['[]: @core.agents.converse_unattended().entries[]']}
      standing: {type: [=running, =waiting, =failed, =cancelled, =decision, =approval, =answer, =stop, =max_steps, =stalled, =budget, =error]}
      start: {type: ['@core.validate.CheckSettings.plan_for(snapshot)']}
      plan: {type: ['@core.agents.Brief.plan']}
      snapshot: {type: ['@core.validate.CheckSettings.plan_for(snapshot)']}
      patch: {type: [bytes, None]}
  core.agents.converse_unattended().entries[]:
    bases: [tuple]
    members:
      id: {type: [int]}
      parent: {type: [int, None]}
      time: {type: [float]}
      step: {type: ['@core.agents.converse_unattended().entries[].step', '@core.agents.converse_unattended().entries[].step#2', '@core.agents.converse_unattended().entries[].step#3', '@core.agents.converse_unattended().entries[].step#4', '@core.agents.converse_unattended().entries[].step#5', '@core.agents.converse_unattended().entries[].step#6', '@core.agents.converse_unattended().entries[].step#7']}
      author: {type: [str]}
  core.agents.converse_unattended().entries[].step:
    bases: [BaseModel]
    members:
      but:
        parameters:
        - {name: changes, kind: variadic keyword, type: [Any]}
        returns: ['@core.agents.converse_unattended().entries[].step']
      kind: {type: [=opening], field: optional, default: opening}
      goal: {type: [str], field: required}
      origin: {type: ['@core.agents.Brief.origin'], field: required}
      state: {type: ['@core.agents.converse_unattended().transcript.state'], field: required}
  core.agents.converse_unattended().entries[].step#2:
    bases: [BaseModel]
    members:
      but:
        parameters:
        - {name: changes, kind: variadic keyword, type: [Any]}
        returns: ['@core.agents.converse_unattended().entries[].step#2']
      kind: {type: [=reply], field: optional, default: reply}
      agent: {type: [str], field: required}
      model: {type: [str], field: optional, default: ''}
      text: {type: [str], field: optional, default: ''}
      prose: {type: [str], field: optional, default: ''}
      calls: {type: ['[]: @core.agents.converse_unattended().transcript.next_call'], field: optional, default: []}
      cut_off: {type: [bool], field: optional, default: false}
      usage: {type: ['@core.agents.converse_unattended().ledger.usage()[][]'], field: optional, default: {}}
      answer: {type: ['[0]: str', '[1]: int'], field: optional, default: ['', 0]}
  core.agents.converse_unattended().entries[].step#3:
    bases: [BaseModel]
    members:
      but:
        parameters:
        - {name: changes, kind: variadic keyword, type: [Any]}
        returns: ['@core.agents.converse_unattended().entries[].step#3']
      kind: {type: [=approval], field: optional, default: approval}
      call: {type: ['@core.agents.converse_unattended().transcript.next_call'], field: required}
  core.agents.converse_unattended().entries[].step#4:
    bases: [BaseModel]
    members:
      but:
        parameters:
        - {name: changes, kind: variadic keyword, type: [Any]}
        returns: ['@core.agents.converse_unattended().entries[].step#4']
      kind: {type: [=result], field: optional, default: result}
      call: {type: ['@core.agents.converse_unattended().transcript.next_call'], field: required}
      outcome: {type: [=done, =failed, =refused], field: required}
      output: {type: [str], field: required}
      state: {type: ['@core.agents.converse_unattended().transcript.state', None], field: optional, default: null}
      by_person: {type: [bool], field: optional, default: false}
      talks: {type: [bool]}
  core.agents.converse_unattended().entries[].step#5:
    bases: [BaseModel]
    members:
      but:
        parameters:
        - {name: changes, kind: variadic keyword, type: [Any]}
        returns: ['@core.agents.converse_unattended().entries[].step#5']
      kind: {type: [=remark], field: optional, default: remark}
      text: {type: [str], field: optional, default: ''}
      rewinds: {type: [bool], field: optional, default: false}
  core.agents.converse_unattended().entries[].step#6:
    bases: [BaseModel]
    members:
      but:
        parameters:
        - {name: changes, kind: variadic keyword, type: [Any]}
        returns: ['@core.agents.converse_unattended().entries[].step#6']
      kind: {type: [=ending], field: optional, default: ending}
      ended: {type: [=stop, =max_steps, =stalled, =budget, =error], field: required}
      words: {type: [str], field: required}
  core.agents.converse_unattended().entries[].step#7:
    bases: [BaseModel]
    members:
      but:
        parameters:
        - {name: changes, kind: variadic keyword, type: [Any]}
        returns: ['@core.agents.converse_unattended().entries[].step#7']
      kind: {type: [=minute], field: optional, default: minute}
      entry: {type: ['[key]: str', '[]: Any'], field: required}
      state: {type: ['@core.agents.converse_unattended().transcript.state', None], field: optional, default: null}
  core.agents.converse_unattended().job:
    bases: []
    members:
      id: {type: [int]}
      run: {type: [str]}
      state: {type: [=queued, =running, =waiting, =failed, =cancelled, =done]}
      attempts: {type: [int]}
      message: {type: [str]}
      done: {type: [int]}
      total: {type: [int]}
      awaited: {type: ['@core.agents.converse_unattended().job.awaited', None]}
      active: {type: [bool]}
  core.agents.converse_unattended().job.awaited:
    bases: [BaseModel]
    members:
      but:
        parameters:
        - {name: changes, kind: variadic keyword, type: [Any]}
        returns: ['@core.agents.converse_unattended().job.awaited']
      request: {type: ['@core.agents.converse_unattended().job.awaited.request'], field: required}
      sample: {type: [int], field: required}
  core.agents.converse_unattended().job.awaited.request:
    bases: [BaseModel]
    members:
      but:
        parameters:
        - {name: changes, kind: variadic keyword, type: [Any]}
        returns: ['@core.agents.converse_unattended().job.awaited.request']
      stage: {type: [str], field: required}
      model: {type: [str], field: required}
      prompt: {type: [str], field: required}
      temperature: {type: [float], field: optional, default: 0}
      messages: {type: ['[]: @core.agents.converse_unattended().job.awaited.request.messages[]'], field: optional, default: []}
      tools: {type: ['[][key]: str', '[][]: Any'], field: optional, default: []}
      of_chat:
        parameters:
        - {name: stage, kind: positional or keyword, type: [str]}
        - {name: model, kind: positional or keyword, type: [str]}
        - {name: messages, kind: positional or keyword, type: ['[]: @core.agents.converse_unattended().job.awaited.request.messages[]']}
        - {name: tools, kind: positional or keyword, type: ['[][key]: str', '[][]: Any']}
        - {name: temperature, kind: positional or keyword, type: [float]}
        returns: ['@core.agents.converse_unattended().job.awaited.request']
      key: {type: [str]}
  core.agents.converse_unattended().job.awaited.request.messages[]:
    bases: [BaseModel]
    members:
      but:
        parameters:
        - {name: changes, kind: variadic keyword, type: [Any]}
        returns: ['@core.agents.converse_unattended().job.awaited.request.messages[]']
      role: {type: [=system, =user, =assistant, =tool], field: required}
      content: {type: [str], field: required}
      calls: {type: ['[]: @core.agents.converse_unattended().job.awaited.request.messages[].calls[]'], field: optional, default: []}
      call: {type: [str], field: optional, default: ''}
  core.agents.converse_unattended().job.awaited.request.messages[].calls[]:
    bases: [BaseModel]
    members:
      but:
        parameters:
        - {name: changes, kind: variadic keyword, type: [Any]}
        returns: ['@core.agents.converse_unattended().job.awaited.request.messages[].calls[]']
      id: {type: [str], field: optional, default: ''}
      name: {type: [str], field: required}
      arguments: {type: [str], field: optional, default: ''}
  core.agents.converse_unattended().ledger:
    bases: []
    members:
      usage:
        parameters: []
        returns: ['[key]: str', '[][]: @core.agents.converse_unattended().ledger.usage()[][]']
      spent_by_stage:
        parameters: []
        returns: ['[key]: str', '[]: @core.agents.converse_unattended().ledger.usage()[][]']
      spent:
        parameters: []
        returns: ['@core.agents.converse_unattended().ledger.usage()[][]']
  core.agents.converse_unattended().ledger.usage()[][]:
    bases: [BaseModel]
    members:
      but:
        parameters:
        - {name: changes, kind: variadic keyword, type: [Any]}
        returns: ['@core.agents.converse_unattended().ledger.usage()[][]']
      prompt_tokens: {type: [int], field: optional, default: 0}
      answer_tokens: {type: [int], field: optional, default: 0}
      estimated: {type: [bool], field: optional, default: false}
      cost: {type: [float, None], field: optional, default: 0}
      tokens: {type: [int]}
      __add__:
        parameters:
        - {name: other, kind: positional or keyword, type: ['@core.agents.converse_unattended().ledger.usage()[][]']}
        returns: ['@core.agents.converse_unattended().ledger.usage()[][]']
  core.agents.converse_unattended().rules:
    bases: [BaseModel]
    members:
      but:
        parameters:
        - {name: changes, kind: variadic keyword, type: [Any]}
        returns: ['@core.agents.converse_unattended().rules']
      agents: {type: ['[]: @core.agents.converse_unattended().rules.agents[]'], field: optional, default: [{name: developer}]}
      scheduler: {type: [=round_robin, =token, =priority], field: optional, default: round_robin}
      turn: {type: [int], field: optional, default: 1}
      commands: {type: ['[key]: str', '[]: =deny', '[]: =ask', '[]: =allow'], field: optional, default: {}}
      writable: {type: ['[]: str'], field: optional, default: ['**']}
      limits: {type: ['@core.agents.converse_unattended().rules.limits'], field: optional, default: {}}
      build: {type: [str], field: optional, default: ''}
      lint: {type: [str], field: optional, default: ''}
      agent:
        parameters:
        - {name: name, kind: positional or keyword, type: [str]}
        returns: ['@core.agents.converse_unattended().rules.agents[]', None]
      right:
        parameters:
        - {name: agent, kind: positional or keyword, type: ['@core.agents.converse_unattended().rules.agents[]']}
        - {name: command, kind: positional or keyword, type: [str]}
        returns: [=deny, =ask, =allow]
      offered:
        parameters:
        - {name: agent, kind: positional or keyword, type: ['@core.agents.converse_unattended().rules.agents[]']}
        returns: ['[]: str']
      may_write:
        parameters:
        - {name: agent, kind: positional or keyword, type: ['@core.agents.converse_unattended().rules.agents[]']}
        - {name: path, kind: positional or keyword, type: [str]}
        returns: [bool]
  core.agents.converse_unattended().rules.agents[]:
    bases: [BaseModel]
    members:
      but:
        parameters:
        - {name: changes, kind: variadic keyword, type: [Any]}
        returns: ['@core.agents.converse_unattended().rules.agents[]']
      name: {type: [str], field: required}
      persona: {type: [str], field: optional, default: ''}
      model: {type: [str], field: optional, default: ''}
      temperature: {type: [float], field: optional, default: 0}
      priority: {type: [int], field: optional, default: 0}
      commands: {type: ['[key]: str', '[]: =deny', '[]: =ask', '[]: =allow'], field: optional, default: {all: allow}}
      writable: {type: ['[]: str'], field: optional, default: ['**']}
  core.agents.converse_unattended().rules.limits:
    bases: [BaseModel]
    members:
      but:
        parameters:
        - {name: changes, kind: variadic keyword, type: [Any]}
        returns: ['@core.agents.converse_unattended().rules.limits']
      steps: {type: [int], field: optional, default: 50}
      tokens: {type: [int, None], field: optional, default: null}
      cost: {type: [float, None], field: optional, default: null}
      seconds: {type: [float], field: optional, default: 300}
  core.agents.converse_unattended().transcript:
    bases: []
    members:
      steps: {type: ['[]: @core.agents.converse_unattended().entries[].step', '[]: @core.agents.converse_unattended().entries[].step#2', '[]: @core.agents.converse_unattended().entries[].step#3', '[]: @core.agents.converse_unattended().entries[].step#4', '[]: @core.agents.converse_unattended().entries[].step#5', '[]: @core.agents.converse_unattended().entries[].step#6', '[]: @core.agents.converse_unattended().entries[].step#7']}
      opening: {type: ['@core.agents.converse_unattended().entries[].step']}
      state: {type: ['@core.agents.converse_unattended().transcript.state']}
      ending: {type: ['@core.agents.converse_unattended().entries[].step#6', None]}
      parts: {type: ['[]: @core.agents.converse_unattended().transcript.parts[]', '[]: @core.agents.converse_unattended().entries[].step#5']}
      turns: {type: ['[]: @core.agents.converse_unattended().transcript.parts[]']}
      open_turn: {type: ['@core.agents.converse_unattended().transcript.parts[]', None]}
      next_call: {type: ['@core.agents.converse_unattended().transcript.next_call', None]}
      unprompted: {type: [int]}
      stalled: {type: [bool]}
  core.agents.converse_unattended().transcript.next_call:
    bases: [BaseModel]
    members:
      but:
        parameters:
        - {name: changes, kind: variadic keyword, type: [Any]}
        returns: ['@core.agents.converse_unattended().transcript.next_call']
      name: {type: [str], field: required}
      arguments: {type: ['[key]: str', '[]: Any'], field: optional, default: {}}
      id: {type: [str], field: optional, default: ''}
      problem: {type: [str], field: optional, default: ''}
  core.agents.converse_unattended().transcript.parts[]:
    bases: []
    members:
      reply: {type: ['@core.agents.converse_unattended().entries[].step#2']}
      tree: {type: [str]}
      results: {type: ['[]: @core.agents.converse_unattended().entries[].step#4']}
      talked: {type: [bool]}
  core.agents.converse_unattended().transcript.state:
    bases: [BaseModel]
    members:
      but:
        parameters:
        - {name: changes, kind: variadic keyword, type: [Any]}
        returns: ['@core.agents.converse_unattended().transcript.state']
      tree: {type: [str], field: required}
      commits: {type: ['[]: @core.agents.converse_unattended().transcript.state.commits[]'], field: optional, default: []}
  core.agents.converse_unattended().transcript.state.commits[]:
    bases: [BaseModel]
    members:
      but:
        parameters:
        - {name: changes, kind: variadic keyword, type: [Any]}
        returns: ['@core.agents.converse_unattended().transcript.state.commits[]']
      message: {type: [str], field: required}
      tree: {type: [str], field: required}
      time: {type: [int], field: required}
      merged: {type: [str, None], field: optional, default: null}
  core.agents.converse_unattended(progress):
    bases: []
    members:
      report:
        parameters:
        - {name: text, kind: positional or keyword, type: [str]}
        - {name: done, kind: positional or keyword, default: 0, type: [int]}
        - {name: total, kind: positional or keyword, default: 0, type: [int]}
        - {name: so_far, kind: positional or keyword, default: null, type: ['@core.agents.converse_unattended(progress).report(so_far)', None]}
        returns: [None]
      cancelled:
        parameters: []
        returns: [bool]
      check:
        parameters: []
        returns: [None]
  core.agents.converse_unattended(progress).report(so_far):
    bases: [BaseModel]
    members:
      but:
        parameters:
        - {name: changes, kind: variadic keyword, type: [Any]}
        returns: ['@core.agents.converse_unattended(progress).report(so_far)']
      notes: {type: ['[]: str'], field: optional, default: []}
      answers: {type: ['[][0]: str', '[][1]: int'], field: optional, default: []}
      summary:
        parameters: []
        returns: ['[]: str']
  core.llm.ModelSettings:
    bases: [BaseModel]
    members:
      but:
        parameters:
        - {name: changes, kind: variadic keyword, type: [Any]}
        returns: ['@core.llm.ModelSettings']
      kind: {type: [=none, =endpoint, =paste, =recorded], field: optional, default: none}
      name: {type: [str], field: optional, default: gpt-4o}
      base_url: {type: [str], field: optional, default: ''}
      context_tokens: {type: [int, None], field: optional, default: null}
      answer_tokens: {type: [int], field: optional, default: 4096}
      prompt_price: {type: [float, None], field: optional, default: null}
      answer_price: {type: [float, None], field: optional, default: null}
      concurrency: {type: [int], field: optional, default: 4}
      samples_per_request: {type: [int], field: optional, default: 5}
      tool_calls: {type: [bool], field: optional, default: true}
      timeout: {type: [float], field: optional, default: 600}
      max_cost: {type: [float], field: optional, default: 2.0}
      max_tokens: {type: [int], field: optional, default: 1000000}
      endpoint: {type: [str]}
      named:
        parameters:
        - {name: name, kind: positional or keyword, type: [str, None]}
        returns: ['@core.llm.ModelSettings']
  core.llm.read_recording()[]:
    bases: [BaseModel]
    members:
      but:
        parameters:
        - {name: changes, kind: variadic keyword, type: [Any]}
        returns: ['@core.llm.read_recording()[]']
      stage: {type: [=files, =elements, =lines, =repair, =reproduction, =agent], field: required}
      sample_index: {type: [int], field: required}
      response: {type: [str, None], field: required}
      cut_off: {type: [bool], field: optional, default: false}
      if_prompt_holds: {type: ['[key]: str', '[]: str'], field: optional, default: {}}
      for_prompt:
        parameters:
        - {name: prompt, kind: positional or keyword, type: [str]}
        returns: [str, None]
  core.localize.locate()[0][]:
    bases: [BaseModel]
    members:
      but:
        parameters:
        - {name: changes, kind: variadic keyword, type: [Any]}
        returns: ['@core.localize.locate()[0][]']
      path: {type: [str], field: required}
      score: {type: [float], field: required}
      why: {type: [str], field: required}
  core.localize.locate()[1][]:
    bases: [BaseModel]
    members:
      but:
        parameters:
        - {name: changes, kind: variadic keyword, type: [Any]}
        returns: ['@core.localize.locate()[1][]']
      element: {type: ['@core.localize.locate()[1][].element'], field: required}
      score: {type: [float], field: required}
      why: {type: [str], field: required}
  core.localize.locate()[1][].element:
    bases: [BaseModel]
    members:
      but:
        parameters:
        - {name: changes, kind: variadic keyword, type: [Any]}
        returns: ['@core.localize.locate()[1][].element']
      path: {type: [str], field: required}
      start: {type: [int], field: required}
      end: {type: [int], field: required}
      lines: {type: [range]}
      overlaps:
        parameters:
        - {name: other, kind: positional or keyword, type: ['@core.localize.locate()[1][].element.overlaps(other)']}
        returns: [bool]
      holds:
        parameters:
        - {name: other, kind: positional or keyword, type: ['@core.localize.locate()[1][].element.overlaps(other)']}
        returns: [bool]
      name: {type: [str], field: required}
      kind: {type: [=class, =function, =variable, =file], field: required}
      header: {type: ['[0]: int', '[1]: int'], field: required}
      short_name: {type: [str]}
  core.localize.locate()[1][].element.overlaps(other):
    bases: [BaseModel]
    members:
      but:
        parameters:
        - {name: changes, kind: variadic keyword, type: [Any]}
        returns: ['@core.localize.locate()[1][].element.overlaps(other)']
      path: {type: [str], field: required}
      start: {type: [int], field: required}
      end: {type: [int], field: required}
      lines: {type: [range]}
      overlaps:
        parameters:
        - {name: other, kind: positional or keyword, type: ['@core.localize.locate()[1][].element.overlaps(other)']}
        returns: [bool]
      holds:
        parameters:
        - {name: other, kind: positional or keyword, type: ['@core.localize.locate()[1][].element.overlaps(other)']}
        returns: [bool]
  core.repo.Repository:
    bases: [BaseModel]
    members:
      but:
        parameters:
        - {name: changes, kind: variadic keyword, type: [Any]}
        returns: ['@core.repo.Repository']
      location: {type: [str], field: required}
      revision: {type: [str], field: optional, default: ''}
      subfolder: {type: [str], field: optional, default: ''}
      is_url: {type: [bool]}
      name: {type: [str]}
  core.repo.languages.Language:
    bases: []
    members:
      definition: {type: [Any]}
      encoding:
        parameters:
        - {name: data, kind: positional or keyword, type: [bytes]}
        returns: [str]
      outline:
        parameters:
        - {name: path, kind: positional or keyword, type: [str]}
        - {name: text, kind: positional or keyword, type: [str]}
        returns: ['@core.repo.languages.Language.outline()']
      new_syntax_error:
        parameters:
        - {name: before, kind: positional or keyword, type: [bytes]}
        - {name: after, kind: positional or keyword, type: [bytes]}
        returns: [str, None]
      normalise:
        parameters:
        - {name: data, kind: positional or keyword, type: [bytes]}
        - {name: docstrings, kind: keyword-only, type: [bool]}
        returns: [bytes]
      imports:
        parameters:
        - {name: data, kind: positional or keyword, type: [bytes]}
        returns: ['[]: str']
      resolver:
        parameters:
        - {name: tree, kind: positional or keyword, type: ['@core.repo.languages.Language.resolver(tree)']}
        returns: [Callable]
  core.repo.languages.Language.outline():
    bases: []
    members:
      elements: {type: ['[]: @core.localize.locate()[1][].element']}
      skeleton: {type: ['[]: int']}
      parses: {type: [bool]}
      named:
        parameters:
        - {name: name, kind: positional or keyword, type: [str]}
        returns: ['[]: @core.localize.locate()[1][].element']
      around:
        parameters:
        - {name: line, kind: positional or keyword, type: [int]}
        returns: ['[]: @core.localize.locate()[1][].element']
  core.repo.languages.Language.resolver(tree):
    bases: []
    members:
      files: {type: ['[]: str']}
      read:
        parameters:
        - {name: path, kind: positional or keyword, type: [str]}
        returns: [bytes, None]
  core.runs.Sampling:
    bases: [BaseModel]
    members:
      but:
        parameters:
        - {name: changes, kind: variadic keyword, type: [Any]}
        returns: ['@core.runs.Sampling']
      top_files: {type: [int], field: optional, default: 3}
      embeddings: {type: [bool], field: optional, default: false}
      fuse: {type: [bool], field: optional, default: true}
      location_samples: {type: [int], field: optional, default: 4}
      location_sets: {type: [int], field: optional, default: 2}
      context_lines: {type: [int], field: optional, default: 10}
      greedy: {type: [int], field: optional, default: 1}
      samples: {type: [int], field: optional, default: 20}
      edit_format: {type: [=blocks, =functions], field: optional, default: blocks}
      reproductions: {type: [int], field: optional, default: 4}
      temperature: {type: [float], field: optional, default: 0.8}
      total: {type: [int, None], field: optional, default: null}
      most_patches: {type: [int]}
  core.runs.Settings:
    bases: [BaseModel]
    members:
      but:
        parameters:
        - {name: changes, kind: variadic keyword, type: [Any]}
        returns: ['@core.runs.Settings']
      model: {type: ['@core.llm.ModelSettings'], field: optional, default: {}}
      sampling: {type: ['@core.runs.Sampling'], field: optional, default: {}}
      checks: {type: ['@core.validate.CheckSettings'], field: optional, default: {}}
      auto: {type: ['[]: @core.runs.Stage'], field: optional, default: []}
      teach: {type: [bool], field: optional, default: false}
      guess_first: {type: [bool], field: optional, default: false}
  core.runs.Setup:
    bases: [BaseModel]
    members:
      but:
        parameters:
        - {name: changes, kind: variadic keyword, type: [Any]}
        returns: ['@core.runs.Setup']
      repository: {type: ['@core.repo.Repository'], field: required}
      issue: {type: [str], field: required}
      recording: {type: ['[]: @core.llm.read_recording()[]'], field: optional, default: []}
      candidates: {type: ['[]: bytes'], field: optional, default: []}
      repro: {type: ['@core.validate.Repro', None], field: optional, default: null}
      example: {type: [str], field: optional, default: ''}
      plan: {type: ['@core.agents.Brief.plan', None], field: optional, default: null}
      origin: {type: ['@core.agents.Brief.origin', None], field: optional, default: null}
      name: {type: [str], field: optional, default: ''}
      imported: {type: [bool], field: optional, default: false}
      project: {type: [str]}
  core.runs.Stage:
    bases: [StrEnum, str, Enum]
    members:
      ISSUE: {value: issue}
      FILES: {value: files}
      ELEMENTS: {value: elements}
      LINES: {value: lines}
      PATCHES: {value: patches}
      VOTES: {value: votes}
      ENVIRONMENT: {value: environment}
      REPRODUCTION: {value: reproduction}
      TESTS: {value: tests}
      DECISION: {value: decision}
      label: {type: [str]}
      proposal_type: {type: [type]}
      earlier: {type: ['[]: @core.runs.Stage']}
      next: {type: ['@core.runs.Stage', None]}
      named:
        parameters:
        - {name: name, kind: positional or keyword, type: [str]}
        returns: ['@core.runs.Stage']
  core.runs.candidate_outcomes()[]:
    bases: []
    members:
      number: {type: [int]}
      patch: {type: [bytes, None]}
      status: {type: [=invalid, =failed, =passed, =untested]}
      reason: {type: [str]}
      votes: {type: [int]}
      group: {type: [str, None]}
      warnings: {type: ['[]: str']}
  core.runs.candidate_outcomes(run):
    bases: []
    members:
      id: {type: [str]}
      title: {type: [str]}
      project: {type: [str]}
      settings: {type: ['@core.runs.Settings']}
      revisions: {type: ['[]: @core.runs.candidate_outcomes(run).revisions[]']}
      head: {type: [int, None]}
      job: {type: ['@core.agents.converse_unattended().job', None]}
      owner: {type: [str]}
      person: {type: [str]}
      home: {type: ['@core.Home']}
      setup: {type: ['@core.runs.Setup']}
      ledger: {type: ['@core.agents.converse_unattended().ledger']}
      reloaded:
        parameters: []
        returns: ['@core.runs.candidate_outcomes(run)']
      at:
        parameters:
        - {name: revision, kind: positional or keyword, type: [int, None]}
        returns: ['@core.runs.candidate_outcomes(run)']
      path: {type: ['[]: @core.runs.candidate_outcomes(run).revisions[]']}
      revision:
        parameters:
        - {name: stage, kind: positional or keyword, type: ['@core.runs.Stage']}
        returns: ['@core.runs.candidate_outcomes(run).revisions[]', None]
      newest:
        parameters:
        - {name: stage, kind: positional or keyword, type: ['@core.runs.Stage']}
        returns: ['@core.runs.candidate_outcomes(run).revisions[]', None]
      state:
        parameters:
        - {name: stage, kind: positional or keyword, type: ['@core.runs.Stage']}
        returns: [=empty, =running, =waiting, =failed, =cancelled, =proposed, =approved, =stale]
      stage: {type: ['@core.runs.Stage']}
      proposal:
        parameters:
        - {name: stage, kind: positional or keyword, type: ['@core.runs.Stage']}
        returns: ['@core.agents.converse_unattended(progress).report(so_far)']
      case: {type: ['@core.runs.candidate_outcomes(run).case']}
      snapshot: {type: ['@core.validate.CheckSettings.plan_for(snapshot)']}
      plain_ranking: {type: ['[]: @core.localize.locate()[0][]']}
      files: {type: ['@core.runs.candidate_outcomes(run).files']}
      elements: {type: ['@core.runs.candidate_outcomes(run).elements']}
      locations: {type: ['@core.runs.candidate_outcomes(run).locations']}
      patches: {type: ['@core.runs.candidate_outcomes(run).patches']}
      votes: {type: ['@core.runs.candidate_outcomes(run).votes']}
      trials: {type: ['@core.runs.candidate_outcomes(run).trials']}
      decision: {type: ['@core.runs.candidate_outcomes(run).decision']}
      plan: {type: ['@core.agents.Brief.plan']}
      first_plan:
        parameters: []
        returns: ['@core.agents.Brief.plan']
      reproductions: {type: ['@core.runs.candidate_outcomes(run).reproductions']}
      edits_python: {type: [bool]}
      ranking:
        parameters:
        - {name: trials, kind: positional or keyword, type: ['@core.runs.candidate_outcomes(run).trials']}
        returns: ['[]: str']
      representative:
        parameters:
        - {name: group, kind: positional or keyword, type: [str]}
        returns: ['@core.runs.candidate_outcomes(run).representative()']
      patch: {type: [bytes, None]}
  core.runs.candidate_outcomes(run).case:
    bases: [BaseModel]
    members:
      but:
        parameters:
        - {name: changes, kind: variadic keyword, type: [Any]}
        returns: ['@core.runs.candidate_outcomes(run).case']
      notes: {type: ['[]: str'], field: optional, default: []}
      answers: {type: ['[][0]: str', '[][1]: int'], field: optional, default: []}
      summary:
        parameters: []
        returns: ['[]: str']
      issue: {type: ['@core.runs.candidate_outcomes(run).case.issue'], field: required}
      origin: {type: ['@core.agents.Brief.origin'], field: required}
  core.runs.candidate_outcomes(run).case.issue:
    bases: [BaseModel]
    members:
      but:
        parameters:
        - {name: changes, kind: variadic keyword, type: [Any]}
        returns: ['@core.runs.candidate_outcomes(run).case.issue']
      text: {type: [str], field: required}
      url: {type: [str], field: optional, default: ''}
      title: {type: [str]}
  core.runs.candidate_outcomes(run).decision:
    bases: [BaseModel]
    members:
      but:
        parameters:
        - {name: changes, kind: variadic keyword, type: [Any]}
        returns: ['@core.runs.candidate_outcomes(run).decision']
      notes: {type: ['[]: str'], field: optional, default: []}
      answers: {type: ['[][0]: str', '[][1]: int'], field: optional, default: []}
      summary:
        parameters: []
        returns: ['[]: str']
      ranking: {type: ['[]: @core.runs.candidate_outcomes(run).decision.ranking[]'], field: required}
      chosen: {type: [int, None], field: required}
  core.runs.candidate_outcomes(run).decision.ranking[]:
    bases: [BaseModel]
    members:
      but:
        parameters:
        - {name: changes, kind: variadic keyword, type: [Any]}
        returns: ['@core.runs.candidate_outcomes(run).decision.ranking[]']
      group: {type: [str], field: required}
      candidate: {type: [int], field: required}
      votes: {type: [int], field: required}
      status: {type: [=passed, =failed, =untested], field: required}
      verdict: {type: [str], field: required}
      whole_suite: {type: [bool], field: required}
      why: {type: [str], field: required}
  core.runs.candidate_outcomes(run).elements:
    bases: [BaseModel]
    members:
      but:
        parameters:
        - {name: changes, kind: variadic keyword, type: [Any]}
        returns: ['@core.runs.candidate_outcomes(run).elements']
      notes: {type: ['[]: str'], field: optional, default: []}
      answers: {type: ['[][0]: str', '[][1]: int'], field: optional, default: []}
      summary:
        parameters: []
        returns: ['[]: str']
      chosen: {type: ['[]: @core.localize.locate()[1][].element'], field: required}
      by_model: {type: ['[]: @core.localize.locate()[1][].element'], field: optional, default: []}
      ranking: {type: ['[]: @core.localize.locate()[1][]'], field: required}
  core.runs.candidate_outcomes(run).files:
    bases: [BaseModel]
    members:
      but:
        parameters:
        - {name: changes, kind: variadic keyword, type: [Any]}
        returns: ['@core.runs.candidate_outcomes(run).files']
      notes: {type: ['[]: str'], field: optional, default: []}
      answers: {type: ['[][0]: str', '[][1]: int'], field: optional, default: []}
      summary:
        parameters: []
        returns: ['[]: str']
      chosen: {type: ['[]: str'], field: required}
      by_model: {type: ['[]: str'], field: optional, default: []}
      ranking: {type: ['[]: @core.localize.locate()[0][]'], field: required}
      coverage: {type: ['@core.runs.candidate_outcomes(run).files.coverage', None], field: optional, default: null}
      as_ranked:
        parameters: []
        returns: ['[]: @core.localize.locate()[0][]']
  core.runs.candidate_outcomes(run).files.coverage:
    bases: [BaseModel]
    members:
      but:
        parameters:
        - {name: changes, kind: variadic keyword, type: [Any]}
        returns: ['@core.runs.candidate_outcomes(run).files.coverage']
      failing: {type: [int], field: required}
      branches: {type: ['[][0]: str', '[][1]: int', '[][2]: int', '[][3]: int'], field: required}
      file_signals:
        parameters:
        - {name: paths, kind: positional or keyword, type: ['[]: str']}
        returns: ['[key]: str', '[]: @core.runs.candidate_outcomes(run).files.coverage.file_signals()[]']
      of_files:
        parameters: []
        returns: ['[key]: str', '[]: float']
      element_signals:
        parameters:
        - {name: elements, kind: positional or keyword, type: ['[]: @core.localize.locate()[1][].element']}
        returns: ['[key]: str', '[]: @core.runs.candidate_outcomes(run).files.coverage.file_signals()[]']
  core.runs.candidate_outcomes(run).files.coverage.file_signals()[]:
    bases: []
    members:
      values: {type: ['[][]: Any']}
      reason: {type: [str, Callable]}
      telling: {type: [float]}
  core.runs.candidate_outcomes(run).locations:
    bases: [BaseModel]
    members:
      but:
        parameters:
        - {name: changes, kind: variadic keyword, type: [Any]}
        returns: ['@core.runs.candidate_outcomes(run).locations']
      notes: {type: ['[]: str'], field: optional, default: []}
      answers: {type: ['[][0]: str', '[][1]: int'], field: optional, default: []}
      summary:
        parameters: []
        returns: ['[]: str']
      sets: {type: ['[][]: @core.localize.locate()[1][].element.overlaps(other)'], field: required}
      samples: {type: ['[][]: @core.localize.locate()[1][].element.overlaps(other)'], field: optional, default: []}
      agreement:
        parameters:
        - {name: path, kind: positional or keyword, type: [str]}
        returns: ['[key]: int', '[]: int']
  core.runs.candidate_outcomes(run).patches:
    bases: [BaseModel]
    members:
      but:
        parameters:
        - {name: changes, kind: variadic keyword, type: [Any]}
        returns: ['@core.runs.candidate_outcomes(run).patches']
      notes: {type: ['[]: str'], field: optional, default: []}
      answers: {type: ['[][0]: str', '[][1]: int'], field: optional, default: []}
      summary:
        parameters: []
        returns: ['[]: str']
      candidates: {type: ['[]: @core.runs.candidate_outcomes(run).representative()'], field: optional, default: []}
      next_number: {type: [int]}
      candidate:
        parameters:
        - {name: number, kind: positional or keyword, type: [int]}
        returns: ['@core.runs.candidate_outcomes(run).representative()']
      including:
        parameters:
        - {name: candidate, kind: positional or keyword, type: ['@core.runs.candidate_outcomes(run).representative()']}
        returns: ['@core.runs.candidate_outcomes(run).patches']
  core.runs.candidate_outcomes(run).representative():
    bases: [BaseModel]
    members:
      but:
        parameters:
        - {name: changes, kind: variadic keyword, type: [Any]}
        returns: ['@core.runs.candidate_outcomes(run).representative()']
      number: {type: [int], field: required}
      origin: {type: [=greedy, =sampled, =recorded, =chat, =person, =agents], field: required}
      given: {type: [bytes], field: optional, default: b''}
      locations: {type: ['[]: @core.localize.locate()[1][].element.overlaps(other)'], field: optional, default: []}
      edit_format: {type: [=blocks, =functions], field: optional, default: blocks}
      picked: {type: ['[]: @core.runs.candidate_outcomes(run).representative().picked[]'], field: optional, default: []}
      edited: {type: [bool], field: optional, default: false}
      rejected: {type: [bool], field: optional, default: false}
      patch: {type: [bytes, None], field: optional, default: null}
      tree: {type: [str, None], field: optional, default: null}
      loose: {type: ['[]: str'], field: optional, default: []}
      warnings: {type: ['[]: str'], field: optional, default: []}
      reason: {type: [str], field: optional, default: ''}
      search: {type: [str], field: optional, default: ''}
      places: {type: ['[]: @core.runs.candidate_outcomes(run).representative().picked[]'], field: optional, default: []}
      counts: {type: [bool]}
      patched:
        parameters:
        - {name: snapshot, kind: positional or keyword, type: ['@core.validate.CheckSettings.plan_for(snapshot)']}
        returns: ['@core.validate.CheckSettings.plan_for(snapshot)']
      editable:
        parameters: []
        returns: [str]
  core.runs.candidate_outcomes(run).representative().picked[]:
    bases: [BaseModel]
    members:
      but:
        parameters:
        - {name: changes, kind: variadic keyword, type: [Any]}
        returns: ['@core.runs.candidate_outcomes(run).representative().picked[]']
      block: {type: [int], field: required}
      start: {type: [int], field: required}
      stop: {type: [int], field: required}
      span: {type: ['@core.localize.locate()[1][].element.overlaps(other)'], field: required}
  core.runs.candidate_outcomes(run).reproductions:
    bases: [BaseModel]
    members:
      but:
        parameters:
        - {name: changes, kind: variadic keyword, type: [Any]}
        returns: ['@core.runs.candidate_outcomes(run).reproductions']
      notes: {type: ['[]: str'], field: optional, default: []}
      answers: {type: ['[][0]: str', '[][1]: int'], field: optional, default: []}
      summary:
        parameters: []
        returns: ['[]: str']
      attempts: {type: ['[]: @core.runs.candidate_outcomes(run).reproductions.attempts[]'], field: optional, default: []}
      chosen: {type: [int, None], field: optional, default: null}
      attempt: {type: ['@core.runs.candidate_outcomes(run).reproductions.attempts[]', None]}
      choosing:
        parameters:
        - {name: number, kind: positional or keyword, type: [int, None]}
        returns: ['@core.runs.candidate_outcomes(run).reproductions']
  core.runs.candidate_outcomes(run).reproductions.attempts[]:
    bases: [BaseModel]
    members:
      but:
        parameters:
        - {name: changes, kind: variadic keyword, type: [Any]}
        returns: ['@core.runs.candidate_outcomes(run).reproductions.attempts[]']
      number: {type: [int], field: required}
      test: {type: ['@core.validate.Repro'], field: required}
      sampled: {type: [bool], field: required}
      shows_bug: {type: [bool], field: optional, default: false}
      reason: {type: [str], field: optional, default: ''}
      output: {type: [str], field: optional, default: ''}
      votes: {type: [int], field: optional, default: 1}
  core.runs.candidate_outcomes(run).revisions[]:
    bases: []
    members:
      id: {type: [int]}
      run: {type: [str]}
      parent: {type: [int, None]}
      stage: {type: ['@core.runs.Stage']}
      kind: {type: [=proposal, =override, =approval]}
      author: {type: [=model, =tool, =person]}
      author_name: {type: [str]}
      time: {type: [float]}
      note: {type: [str]}
      proposal: {type: [int]}
      verb: {type: [str]}
      who: {type: [str]}
      deed: {type: [str]}
  core.runs.candidate_outcomes(run).trials:
    bases: [BaseModel]
    members:
      but:
        parameters:
        - {name: changes, kind: variadic keyword, type: [Any]}
        returns: ['@core.runs.candidate_outcomes(run).trials']
      notes: {type: ['[]: str'], field: optional, default: []}
      answers: {type: ['[][0]: str', '[][1]: int'], field: optional, default: []}
      summary:
        parameters: []
        returns: ['[]: str']
      command: {type: [str], field: optional, default: ''}
      limits: {type: ['[]: str'], field: optional, default: []}
      baseline: {type: ['@core.runs.candidate_outcomes(run).trials.baseline', None], field: optional, default: null}
      repro_before: {type: ['@core.runs.candidate_outcomes(run).trials.repro_before', None], field: optional, default: null}
      repro_sampled: {type: [bool], field: optional, default: false}
      trials: {type: ['[]: @core.runs.candidate_outcomes(run).trials.trials[]'], field: optional, default: []}
      excluded: {type: ['[]: str'], field: optional, default: []}
      overruled: {type: ['[key]: str', '[]: @core.runs.candidate_outcomes(run).trials.overruled[]'], field: optional, default: {}}
      suggested: {type: ['[]: str', None], field: optional, default: null}
      trial:
        parameters:
        - {name: group, kind: positional or keyword, type: [str]}
        returns: ['@core.runs.candidate_outcomes(run).trials.trials[]', None]
      including:
        parameters:
        - {name: trial, kind: positional or keyword, type: ['@core.runs.candidate_outcomes(run).trials.trials[]']}
        returns: ['@core.runs.candidate_outcomes(run).trials']
      is_excluded:
        parameters:
        - {name: test, kind: positional or keyword, type: [str]}
        returns: [bool]
      breaks:
        parameters:
        - {name: trial, kind: positional or keyword, type: ['@core.runs.candidate_outcomes(run).trials.trials[]']}
        returns: ['[]: str']
      broken_tests:
        parameters: []
        returns: ['[][]: str']
      broken_by_all:
        parameters: []
        returns: ['[]: str']
      alike:
        parameters: []
        returns: ['[][]: @core.runs.candidate_outcomes(run).trials.trials[]']
      repro_set_aside: {type: [bool]}
      reproduced: {type: [bool]}
      verdict:
        parameters:
        - {name: group, kind: positional or keyword, type: [str]}
        returns: ['@core.runs.candidate_outcomes(run).trials.verdict()']
      overruling:
        parameters:
        - {name: group, kind: positional or keyword, type: [str]}
        - {name: status, kind: positional or keyword, type: [=passed, =failed, None]}
        - {name: reason, kind: positional or keyword, type: [str]}
        returns: ['@core.runs.candidate_outcomes(run).trials']
  core.runs.candidate_outcomes(run).trials.baseline:
    bases: [BaseModel]
    members:
      but:
        parameters:
        - {name: changes, kind: variadic keyword, type: [Any]}
        returns: ['@core.runs.candidate_outcomes(run).trials.baseline']
      passed: {type: [int], field: required}
      failing: {type: ['[]: str'], field: required}
      problem: {type: [str], field: required}
      output: {type: [str], field: required}
      seconds: {type: [float], field: required}
  core.runs.candidate_outcomes(run).trials.overruled[]:
    bases: [BaseModel]
    members:
      but:
        parameters:
        - {name: changes, kind: variadic keyword, type: [Any]}
        returns: ['@core.runs.candidate_outcomes(run).trials.overruled[]']
      status: {type: [=passed, =failed], field: required}
      reason: {type: [str], field: required}
  core.runs.candidate_outcomes(run).trials.repro_before:
    bases: [BaseModel]
    members:
      but:
        parameters:
        - {name: changes, kind: variadic keyword, type: [Any]}
        returns: ['@core.runs.candidate_outcomes(run).trials.repro_before']
      outcomes: {type: ['[key]: str', '[]: =passed', '[]: =skipped', '[]: =failed', '[]: =error'], field: optional, default: {}}
      details: {type: ['[key]: str', '[]: str'], field: optional, default: {}}
      raised: {type: ['[key]: str', '[]: str'], field: optional, default: {}}
      files: {type: ['[key]: str', '[][]: str'], field: optional, default: {}}
      titles: {type: ['[key]: str', '[]: str'], field: optional, default: {}}
      marks: {type: ['[key]: str', '[][]: str'], field: optional, default: {}}
      problem: {type: [str], field: optional, default: ''}
      stopped: {type: [bool], field: optional, default: false}
      exit_code: {type: [int], field: optional, default: 0}
      output: {type: [str], field: optional, default: ''}
      seconds: {type: [float], field: optional, default: 0}
      explanation: {type: [str]}
      passed: {type: ['[]: str']}
      failing: {type: ['[]: str']}
  core.runs.candidate_outcomes(run).trials.trials[]:
    bases: [BaseModel]
    members:
      but:
        parameters:
        - {name: changes, kind: variadic keyword, type: [Any]}
        returns: ['@core.runs.candidate_outcomes(run).trials.trials[]']
      group: {type: [str], field: required}
      depth: {type: ['@core.runs.candidate_outcomes(run).trials.trials[].depth'], field: optional, default: 0}
      undefined: {type: ['[]: str'], field: optional, default: []}
      only_tests: {type: [bool], field: optional, default: false}
      repro: {type: ['@core.runs.candidate_outcomes(run).trials.repro_before', None], field: optional, default: null}
      ran: {type: [int], field: optional, default: 0}
      broken: {type: ['[key]: str', '[]: @core.runs.candidate_outcomes(run).trials.trials[].broken[]'], field: optional, default: {}}
      spared: {type: ['[]: str'], field: optional, default: []}
      flaky: {type: ['[]: str'], field: optional, default: []}
      fixed: {type: ['[]: str'], field: optional, default: []}
      unreached: {type: ['[key]: str', '[][]: int'], field: optional, default: {}}
      problem: {type: [str], field: optional, default: ''}
      output: {type: [str], field: optional, default: ''}
      outcome:
        parameters:
        - {name: test, kind: positional or keyword, type: [str]}
        returns: [str, None]
      never_run: {type: ['[key]: str', '[][]: int']}
      doubts:
        parameters: []
        returns: ['[]: str']
      behaviour: {type: [object]}
  core.runs.candidate_outcomes(run).trials.trials[].broken[]:
    bases: [BaseModel]
    members:
      but:
        parameters:
        - {name: changes, kind: variadic keyword, type: [Any]}
        returns: ['@core.runs.candidate_outcomes(run).trials.trials[].broken[]']
      outcome: {type: [=failed, =error, =skipped, =not run, =rewritten], field: required}
      detail: {type: [str], field: optional, default: ''}
  core.runs.candidate_outcomes(run).trials.trials[].depth:
    bases: [IntEnum, int, Enum]
    members:
      READ:
        value: 0
      REPRODUCTION:
        value: 1
      NEAREST:
        value: 2
      AFFECTED:
        value: 3
      WHOLE:
        value: 4
      label: {type: [str]}
  core.runs.candidate_outcomes(run).trials.verdict():
    bases: []
    members:
      status: {type: [=passed, =failed, =untested]}
      reason: {type: [str]}
      faults: {type: [int]}
  core.runs.candidate_outcomes(run).votes:
    bases: [BaseModel]
    members:
      but:
        parameters:
        - {name: changes, kind: variadic keyword, type: [Any]}
        returns: ['@core.runs.candidate_outcomes(run).votes']
      notes: {type: ['[]: str'], field: optional, default: []}
      answers: {type: ['[][0]: str', '[][1]: int'], field: optional, default: []}
      summary:
        parameters: []
        returns: ['[]: str']
      groups: {type: ['[]: @core.runs.candidate_outcomes(run).votes.groups[]'], field: required}
      kept: {type: ['[]: @core.runs.candidate_outcomes(run).votes.groups[]']}
      group:
        parameters:
        - {name: label, kind: positional or keyword, type: [str]}
        returns: ['@core.runs.candidate_outcomes(run).votes.groups[]']
      group_of:
        parameters:
        - {name: candidate, kind: positional or keyword, type: [int]}
        returns: ['@core.runs.candidate_outcomes(run).votes.groups[]', None]
  core.runs.candidate_outcomes(run).votes.groups[]:
    bases: [BaseModel]
    members:
      but:
        parameters:
        - {name: changes, kind: variadic keyword, type: [Any]}
        returns: ['@core.runs.candidate_outcomes(run).votes.groups[]']
      label: {type: [str], field: required}
      members: {type: ['[]: int'], field: required}
      representative: {type: [int], field: required}
      dropped: {type: [bool], field: optional, default: false}
      votes: {type: [int]}
  core.sprints.Terms:
    bases: [BaseModel]
    members:
      but:
        parameters:
        - {name: changes, kind: variadic keyword, type: [Any]}
        returns: ['@core.sprints.Terms']
      max_sprints: {type: [int], field: optional, default: 3}
      graph: {type: [bool], field: optional, default: true}
  core.sprints.develop_unattended():
    bases: []
    members:
      conversation: {type: ['@core.agents.converse_unattended()']}
      pool: {type: ['@core.sprints.develop_unattended().pool']}
      standing: {type: [=running, =waiting, =failed, =cancelled, =decision, =approval, =answer, =stop, =max_steps, =stalled, =budget, =error]}
      is_new: {type: [bool]}
      delivery: {type: ['@core.sprints.develop_unattended().delivery', None]}
      changes: {type: ['[]: @core.sprints.develop_unattended().changes[]']}
      pool_at:
        parameters:
        - {name: entry, kind: positional or keyword, type: [int]}
        returns: ['@core.sprints.develop_unattended().pool']
      as_zip:
        parameters: []
        returns: [bytes]
      requirements: {type: ['[]: str']}
      ticks: {type: ['@core.sprints.develop_unattended().ticks', None]}
      starts: {type: [bool]}
      executability: {type: [float, None]}
      summary:
        parameters: []
        returns: ['[key]: str', '[]: Any']
  core.sprints.develop_unattended().changes[]:
    bases: [tuple]
    members:
      patch: {type: [bytes]}
      message: {type: [str]}
  core.sprints.develop_unattended().delivery:
    bases: [BaseModel]
    members:
      but:
        parameters:
        - {name: changes, kind: variadic keyword, type: [Any]}
        returns: ['@core.sprints.develop_unattended().delivery']
      kind: {type: [=delivery], field: optional, default: delivery}
      instructions: {type: [str], field: required}
  core.sprints.develop_unattended().pool:
    bases: []
    members:
      home: {type: ['@core.Home']}
      terms: {type: ['@core.sprints.Terms']}
      transcript: {type: ['@core.agents.converse_unattended().transcript']}
      places: {type: ['[key]: int', '[]: @core.sprints.develop_unattended().pool.places[]', '[]: @core.sprints.develop_unattended().pool.places[]#2', '[]: @core.sprints.develop_unattended().pool.places[]#3', '[]: @core.sprints.develop_unattended().pool.places[]#4', '[]: @core.sprints.develop_unattended().delivery', '[]: @core.sprints.develop_unattended().pool.places[]#5', '[]: @core.sprints.develop_unattended().pool.places[]#6', '[]: @core.sprints.develop_unattended().pool.places[]#7', '[]: @core.sprints.develop_unattended().pool.places[]#8', '[]: @core.sprints.develop_unattended().pool.places[]#9', '[]: @core.sprints.develop_unattended().pool.places[]#10', '[]: @core.sprints.develop_unattended().pool.places[]#11', '[]: @core.sprints.develop_unattended().ticks']}
      course: {type: ['[]: @core.sprints.develop_unattended().pool.places[]', '[]: @core.sprints.develop_unattended().pool.places[]#2', '[]: @core.sprints.develop_unattended().pool.places[]#3', '[]: @core.sprints.develop_unattended().pool.places[]#4', '[]: @core.sprints.develop_unattended().delivery', '[]: @core.sprints.develop_unattended().pool.places[]#5', '[]: @core.sprints.develop_unattended().pool.places[]#6', '[]: @core.sprints.develop_unattended().pool.places[]#7', '[]: @core.sprints.develop_unattended().pool.places[]#8', '[]: @core.sprints.develop_unattended().pool.places[]#9', '[]: @core.sprints.develop_unattended().pool.places[]#10', '[]: @core.sprints.develop_unattended().pool.places[]#11', '[]: @core.sprints.develop_unattended().ticks']}
      pending: {type: ['@core.sprints.develop_unattended().pool.places[]#2', '@core.sprints.develop_unattended().pool.places[]#3', '@core.sprints.develop_unattended().pool.places[]#4', '@core.sprints.develop_unattended().delivery', None]}
      all:
        parameters:
        - {name: kind, kind: positional or keyword, type: [type]}
        returns: ['[]: Any']
      latest:
        parameters:
        - {name: kind, kind: positional or keyword, type: [type]}
        returns: [Any, None]
      of_this_sprint:
        parameters:
        - {name: kind, kind: positional or keyword, type: [type]}
        returns: ['[]: Any']
      sprint: {type: [int]}
      until_end_of:
        parameters:
        - {name: sprint, kind: positional or keyword, type: [int]}
        returns: ['@core.sprints.develop_unattended().pool']
      requirements: {type: [str]}
      remarks: {type: ['[]: str']}
      tasks: {type: ['[]: @core.sprints.develop_unattended().pool.tasks[]']}
      planned: {type: ['[]: @core.sprints.develop_unattended().pool.tasks[]']}
      marks: {type: ['[]: @core.sprints.develop_unattended().pool.marks[]']}
      unfinished: {type: ['[]: @core.sprints.develop_unattended().pool.tasks[]']}
      must_deliver: {type: [bool]}
      tests_of: {type: ['[key]: @core.sprints.develop_unattended().pool.tasks[]', '[][]: str']}
      start: {type: ['@core.validate.CheckSettings.plan_for(snapshot)']}
      sprint_start: {type: ['@core.validate.CheckSettings.plan_for(snapshot)']}
      snapshot: {type: ['@core.validate.CheckSettings.plan_for(snapshot)']}
      base: {type: ['@core.validate.CheckSettings.plan_for(snapshot)']}
      changed: {type: ['[]: str']}
      changed_in_meeting: {type: ['[]: str']}
      dialogue: {type: ['@core.agents.converse_unattended().transcript']}
  core.sprints.develop_unattended().pool.marks[]:
    bases: [BaseModel]
    members:
      but:
        parameters:
        - {name: changes, kind: variadic keyword, type: [Any]}
        returns: ['@core.sprints.develop_unattended().pool.marks[]']
      task: {type: ['@core.sprints.develop_unattended().pool.tasks[]'], field: required}
      status: {type: [=open, =done, =failed], field: required}
      reason: {type: [str], field: required}
  core.sprints.develop_unattended().pool.places[]:
    bases: [BaseModel]
    members:
      but:
        parameters:
        - {name: changes, kind: variadic keyword, type: [Any]}
        returns: ['@core.sprints.develop_unattended().pool.places[]']
      kind: {type: [=meeting], field: optional, default: meeting}
      topic: {type: [=backlog, =planning, =development, =basics, =fit, =criteria, =testing, =fixing, =review, =delivery], field: required}
      sprint: {type: [int], field: required}
      briefing: {type: [str], field: required}
      files: {type: ['[]: str'], field: optional, default: []}
      faults: {type: ['[]: str'], field: optional, default: []}
  core.sprints.develop_unattended().pool.places[]#10:
    bases: [BaseModel]
    members:
      but:
        parameters:
        - {name: changes, kind: variadic keyword, type: [Any]}
        returns: ['@core.sprints.develop_unattended().pool.places[]#10']
      kind: {type: [=sent back], field: optional, default: sent back}
      remark: {type: [str], field: required}
  core.sprints.develop_unattended().pool.places[]#11:
    bases: [BaseModel]
    members:
      but:
        parameters:
        - {name: changes, kind: variadic keyword, type: [Any]}
        returns: ['@core.sprints.develop_unattended().pool.places[]#11']
      kind: {type: [=revised], field: optional, default: revised}
      record: {type: ['@core.sprints.develop_unattended().pool.places[]#2', '@core.sprints.develop_unattended().pool.places[]#3', '@core.sprints.develop_unattended().pool.places[]#4'], field: required}
  core.sprints.develop_unattended().pool.places[]#2:
    bases: [BaseModel]
    members:
      but:
        parameters:
        - {name: changes, kind: variadic keyword, type: [Any]}
        returns: ['@core.sprints.develop_unattended().pool.places[]#2']
      kind: {type: [=backlog], field: optional, default: backlog}
      tasks: {type: ['[]: @core.sprints.develop_unattended().pool.tasks[]'], field: required}
  core.sprints.develop_unattended().pool.places[]#3:
    bases: [BaseModel]
    members:
      but:
        parameters:
        - {name: changes, kind: variadic keyword, type: [Any]}
        returns: ['@core.sprints.develop_unattended().pool.places[]#3']
      kind: {type: [=plan], field: optional, default: plan}
      goal: {type: [str], field: required}
      tasks: {type: ['[]: int'], field: required}
  core.sprints.develop_unattended().pool.places[]#4:
    bases: [BaseModel]
    members:
      but:
        parameters:
        - {name: changes, kind: variadic keyword, type: [Any]}
        returns: ['@core.sprints.develop_unattended().pool.places[]#4']
      kind: {type: [=review], field: optional, default: review}
      summary: {type: [str], field: required}
      deliver: {type: [bool], field: required}
  core.sprints.develop_unattended().pool.places[]#5:
    bases: [BaseModel]
    members:
      but:
        parameters:
        - {name: changes, kind: variadic keyword, type: [Any]}
        returns: ['@core.sprints.develop_unattended().pool.places[]#5']
      kind: {type: [=work], field: optional, default: work}
      topic: {type: [=backlog, =planning, =development, =basics, =fit, =criteria, =testing, =fixing, =review, =delivery], field: required}
      changed: {type: ['[]: str'], field: required}
      unsettled: {type: [str], field: optional, default: ''}
  core.sprints.develop_unattended().pool.places[]#6:
    bases: [BaseModel]
    members:
      but:
        parameters:
        - {name: changes, kind: variadic keyword, type: [Any]}
        returns: ['@core.sprints.develop_unattended().pool.places[]#6']
      kind: {type: [=test plan], field: optional, default: test plan}
      tests: {type: ['[key]: int', '[][]: str'], field: required}
      start: {type: [str], field: required}
      unsettled: {type: [str], field: optional, default: ''}
  core.sprints.develop_unattended().pool.places[]#7:
    bases: [BaseModel]
    members:
      but:
        parameters:
        - {name: changes, kind: variadic keyword, type: [Any]}
        returns: ['@core.sprints.develop_unattended().pool.places[]#7']
      kind: {type: [=test report], field: optional, default: test report}
      files: {type: ['[]: @core.sprints.develop_unattended().pool.places[]#7.files[]'], field: required}
      failures: {type: ['[]: @core.sprints.develop_unattended().pool.places[]#7.failures[]'], field: required}
      suspicion: {type: ['[key]: str', '[]: float'], field: optional, default: {}}
      failed_before: {type: ['[]: str'], field: optional, default: []}
      problem: {type: [str], field: optional, default: ''}
      output: {type: [str], field: optional, default: ''}
      start: {type: [str], field: required}
      starts: {type: [bool], field: required}
      start_output: {type: [str], field: required}
      marks: {type: ['[]: @core.sprints.develop_unattended().pool.marks[]'], field: required}
      clean: {type: [bool]}
  core.sprints.develop_unattended().pool.places[]#7.failures[]:
    bases: [BaseModel]
    members:
      but:
        parameters:
        - {name: changes, kind: variadic keyword, type: [Any]}
        returns: ['@core.sprints.develop_unattended().pool.places[]#7.failures[]']
      test: {type: [str], field: required}
      file: {type: [str], field: required}
      detail: {type: [str], field: required}
  core.sprints.develop_unattended().pool.places[]#7.files[]:
    bases: [BaseModel]
    members:
      but:
        parameters:
        - {name: changes, kind: variadic keyword, type: [Any]}
        returns: ['@core.sprints.develop_unattended().pool.places[]#7.files[]']
      path: {type: [str], field: required}
      passed: {type: [int], field: required}
      failed: {type: [int], field: required}
  core.sprints.develop_unattended().pool.places[]#8:
    bases: [BaseModel]
    members:
      but:
        parameters:
        - {name: changes, kind: variadic keyword, type: [Any]}
        returns: ['@core.sprints.develop_unattended().pool.places[]#8']
      kind: {type: [=committed], field: optional, default: committed}
  core.sprints.develop_unattended().pool.places[]#9:
    bases: [BaseModel]
    members:
      but:
        parameters:
        - {name: changes, kind: variadic keyword, type: [Any]}
        returns: ['@core.sprints.develop_unattended().pool.places[]#9']
      kind: {type: [=accepted], field: optional, default: accepted}
      by_person: {type: [bool], field: optional, default: true}
  core.sprints.develop_unattended().pool.tasks[]:
    bases: [BaseModel]
    members:
      but:
        parameters:
        - {name: changes, kind: variadic keyword, type: [Any]}
        returns: ['@core.sprints.develop_unattended().pool.tasks[]']
      number: {type: [int], field: required}
      title: {type: [str], field: required}
      criteria: {type: ['[]: str'], field: required}
  core.sprints.develop_unattended().ticks:
    bases: [BaseModel]
    members:
      but:
        parameters:
        - {name: changes, kind: variadic keyword, type: [Any]}
        returns: ['@core.sprints.develop_unattended().ticks']
      kind: {type: [=ticks], field: optional, default: ticks}
      met: {type: ['[]: int'], field: required}
  core.validate.CheckSettings:
    bases: [BaseModel]
    members:
      but:
        parameters:
        - {name: changes, kind: variadic keyword, type: [Any]}
        returns: ['@core.validate.CheckSettings']
      enabled: {type: [bool], field: optional, default: true}
      sandbox: {type: [str], field: optional, default: auto}
      python: {type: [str], field: optional, default: ''}
      image: {type: [str], field: optional, default: ''}
      command: {type: [str], field: optional, default: ''}
      timeout: {type: [float], field: optional, default: 1800}
      memory_mb: {type: [int], field: optional, default: 4096}
      processes: {type: [int], field: optional, default: 512}
      network: {type: [bool], field: optional, default: false}
      parallel: {type: [int], field: optional, default: 2}
      excluded: {type: ['[]: str'], field: optional, default: []}
      nearest_only: {type: [bool], field: optional, default: false}
      limits: {type: ['@sandbox.Limits']}
      plan_for:
        parameters:
        - {name: snapshot, kind: positional or keyword, type: ['@core.validate.CheckSettings.plan_for(snapshot)']}
        returns: ['@core.agents.Brief.plan']
  core.validate.CheckSettings.plan_for(snapshot):
    bases: []
    members:
      home: {type: ['@core.Home']}
      tree: {type: [str]}
      subfolder: {type: [str]}
      entries: {type: ['[key]: str', '[]: @core.validate.CheckSettings.plan_for(snapshot).entries[]']}
      files: {type: ['[key]: str', '[]: @core.validate.CheckSettings.plan_for(snapshot).entries[]']}
      read:
        parameters:
        - {name: path, kind: positional or keyword, type: [str]}
        returns: [bytes, None]
      source:
        parameters:
        - {name: path, kind: positional or keyword, type: [str]}
        returns: ['@core.validate.CheckSettings.plan_for(snapshot).source()']
      sources:
        parameters:
        - {name: paths, kind: positional or keyword, type: ['[]: str']}
        returns: ['[]: @core.validate.CheckSettings.plan_for(snapshot).source()']
      contents:
        parameters:
        - {name: paths, kind: positional or keyword, type: ['[]: str']}
        returns: ['[][0]: str', '[][1]: bytes']
      with_files:
        parameters:
        - {name: files, kind: positional or keyword, type: ['[key]: str', '[]: bytes', '[]: None']}
        returns: ['@core.validate.CheckSettings.plan_for(snapshot)']
      with_patch:
        parameters:
        - {name: patch, kind: positional or keyword, type: [bytes]}
        - {name: options, kind: variadic positional, type: [str]}
        returns: ['@core.validate.CheckSettings.plan_for(snapshot)']
      diff:
        parameters:
        - {name: other, kind: positional or keyword, type: ['@core.validate.CheckSettings.plan_for(snapshot)']}
        returns: [bytes]
      changed:
        parameters:
        - {name: other, kind: positional or keyword, type: ['@core.validate.CheckSettings.plan_for(snapshot)']}
        returns: ['[]: str']
      check_out:
        parameters:
        - {name: folder, kind: positional or keyword, type: [Path]}
        returns: [None]
  core.validate.CheckSettings.plan_for(snapshot).entries[]:
    bases: [tuple]
    members:
      mode: {type: [str]}
      blob: {type: [str]}
      size: {type: [int]}
      is_file: {type: [bool]}
  core.validate.CheckSettings.plan_for(snapshot).source():
    bases: []
    members:
      path: {type: [str]}
      data: {type: [bytes]}
      language: {type: ['@core.repo.languages.Language']}
      encoding: {type: [str]}
      bom: {type: [bytes]}
      raw_lines: {type: ['[]: bytes']}
      lines: {type: ['[]: str']}
      decode:
        parameters:
        - {name: line, kind: positional or keyword, type: [bytes]}
        returns: [str]
      outline: {type: ['@core.repo.languages.Language.outline()']}
  core.validate.Repro:
    bases: [BaseModel]
    members:
      but:
        parameters:
        - {name: changes, kind: variadic keyword, type: [Any]}
        returns: ['@core.validate.Repro']
      name: {type: [str], field: required}
      content: {type: [bytes], field: required}
      runs_with: {type: [str, None]}
      usual_name: {type: [str]}
  sandbox.Command:
    bases: []
    members:
      argv: {type: ['[]: str']}
      work: {type: [Path]}
      cwd: {type: [Path]}
      readable: {type: ['[]: Path']}
      env: {type: ['[key]: str', '[]: str']}
      limits: {type: ['@sandbox.Limits']}
      aliases: {type: ['[key]: Path', '[]: Path']}
      environment:
        parameters: []
        returns: ['[key]: str', '[]: str']
      mounts:
        parameters: []
        returns: ['[][0]: Path', '[][1]: Path', '[][2]: bool']
  sandbox.Limits:
    bases: []
    members:
      seconds: {type: [float]}
      memory_mb: {type: [int]}
      processes: {type: [int]}
      network: {type: [bool]}
  sandbox.Result:
    bases: []
    members:
      ended: {type: [=exit, =timeout, =cancelled, =memory, =processes]}
      exit_code: {type: [int]}
      output: {type: [bytes]}
      seconds: {type: [float]}
  sandbox.Sandbox:
    bases: []
    members:
      name: {type: [str]}
      isolated: {type: [bool]}
      image: {type: [str, None]}
      problem:
        parameters: []
        returns: [str, None]
      run:
        parameters:
        - {name: command, kind: positional or keyword, type: ['@sandbox.Command']}
        - {name: cancelled, kind: positional or keyword, default: (an object), type: [Callable]}
        returns: ['@sandbox.Result']
      release:
        parameters:
        - {name: work, kind: positional or keyword, type: [Path]}
        returns: [None]
  sandbox.SandboxError:
    bases: [RuntimeError, Exception]
    members: {}
