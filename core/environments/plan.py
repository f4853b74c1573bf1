"""The Environment stage proposes a plan for installing and testing the project, which the user approves."""

from typing import Literal

from core.records import Proposal, TreeId

PlanKind = Literal["build", "python", "image", "off"]
PlanSource = Literal["patchbay", "person", "model", "remembered"]
_WHAT_IS_RUN = ("kind", "language", "toolchain", "python", "install", "image", "command")


class Plan(Proposal):
    """A Plan says where the tests run, what is installed there, and which command runs them."""

    kind: PlanKind
    language: str = "Python"
    """For a build, this names the ecosystem."""
    toolchain: str = ""
    """For a build in another language than Python, this is the version that the project asks for, if any."""
    python: str = ""
    """For a build, this is a version. Otherwise it names an interpreter; empty means Patchbay's or the image's own."""
    install: tuple[str, ...] = ()
    """These shell commands run in a copy of the project, with the language's programs on the path."""
    image: str = ""
    command: str = "python -m pytest"
    why: tuple[str, ...] = ()
    """These sentences say what in the repository or the settings led to the plan."""
    source: PlanSource = "patchbay"
    """This says who wrote the plan. Patchbay's own follows from the project's files and the settings."""
    may_mend: bool = False
    """Patchbay has worked out the install commands, so it may change them if they fail."""
    packaging_of: int | None = None
    """This is the number of the candidate with whose packaging a person lets the environment be built."""
    packaging_tree: TreeId | None = None
    """This tree holds the unpatched code with that packaging, as it was when the person approved it."""

    def what_is_run(self) -> dict[str, object]:
        """Returns the fields that a person can edit, without those that say where the plan came from."""
        return {name: getattr(self, name) for name in _WHAT_IS_RUN}

    def bare(self) -> "Plan":
        """Returns the plan without its history, so that two plans that run the same commands are equal."""
        return Plan.model_validate(self.what_is_run())

    @property
    def toolchain_name(self) -> str:
        """The name of the program whose version the plan states."""
        return "Node.js" if self.language == "JavaScript" else self.language

    def summary(self) -> list[str]:
        if self.kind == "build":
            version = self.python if self.language == "Python" else self.toolchain
            return [f"A new environment, with {self.toolchain_name} {version}".strip(), *self.install, self.command]
        if self.kind == "python":
            return [self.python or "Patchbay's own Python", self.command]
        if self.kind == "image":
            return [f"The image {self.image}", self.command]
        return ["No tests", self.command]
