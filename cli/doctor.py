"""`patchbay doctor`: what works on this machine."""

from dataclasses import asdict

import typer

from cli import options


def doctor(
    model: options.ModelName = None,
    base_url: options.BaseUrl = None,
    max_cost: options.MaxCost = None,
    json: options.Json = False,
) -> None:
    """Check git, the store, the sandbox and the model."""
    from cli.output import print_json, print_table
    from core import Home
    from core.doctor import run_checks
    from core.runs.settings import default_settings

    home = Home.default()
    settings = default_settings(home)
    findings = run_checks(home, settings.but(model=options.model_given(settings.model, model, base_url, max_cost)))
    if json:
        print_json({"checks": [asdict(finding) for finding in findings]})
    else:
        print_table(("Check", "Status", "Detail"), [(f.name, f.status, f.detail) for f in findings])
    raise typer.Exit(1 if any(finding.status == "problem" for finding in findings) else 0)
