def statuses(trials):
    return [trials.verdict(trial.group).status for trial in trials.trials]
