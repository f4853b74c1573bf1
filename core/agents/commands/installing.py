"""This command lets the agents add a dependency. The rules make it wait for a person, who sees the changed files."""

from core.agents.commands.command import AgentCommand
from core.agents.commands.context import CommandContext, CommandFailed
from core.environments.failures import SetupFailed
from core.environments.packaging import changed_packaging, with_packaging
from core.errors import InputError
from core.wording import list_first_few

_LOG_CHARACTERS = 2000


class InstallCommand(AgentCommand):
    """Install the dependencies anew, after you have added one to the project's packaging files."""

    name = "install"
    group = "running"

    def execute(self, context: CommandContext) -> str:
        runtime = context.runtime
        original = runtime.origin.snapshot(runtime.home)
        to_build = with_packaging(original, context.snapshot)
        if to_build.tree == (context.state.packaging_tree or original.tree):
            raise InputError("There is nothing new to install. First add the dependency to the project's own list.")
        runtime.use_packaging(to_build.tree)
        if runtime.plan.kind != "build":
            raise InputError("Nothing can be installed, since the tests run in an environment that is not built here.")
        try:
            environment = runtime.environment
        except SetupFailed as error:
            log = error.log[-_LOG_CHARACTERS:].strip()
            raise CommandFailed(f"{error} The earlier environment stays.\n{log}") from error
        context.state = context.state.but(packaging_tree=to_build.tree)
        paths = list_first_few(changed_packaging(original, to_build)) or "the original packaging"
        return " ".join([f"The environment is now built with {paths}.", *environment.mends])
