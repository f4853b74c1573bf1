"""This module describes the commands with their arguments and flags, and the environment variables that they read."""

import ast
import importlib
import re
import typing
from pathlib import Path

import typer

import cli
from tests.promises.python_interface import ROOT_PACKAGES

VALUE_KINDS = {int: "a whole number", float: "a number"}
VARIABLE_NAME = re.compile(r"(PATCHBAY|OPENAI|GH|GITHUB)_[A-Z_]+")
INTERNAL_VARIABLES = ("PATCHBAY_ORDER", "PATCHBAY_POLICY", "PATCHBAY_REPORT", "PATCHBAY_TEST")
"""Patchbay sets these for its own processes, so the promise does not cover them."""


def describe_command_line():
    return {"commands": describe_commands(cli.app), "variables": _variables_in_source()}


def describe_commands(app):
    """Returns the parameters of each command. An argument is known by its position, and a flag by each spelling."""
    root = typer.main.get_command(app)
    commands = {}
    pending = [("patchbay", root)]
    while pending:
        name, command = pending.pop(0)
        parameters = {}
        arguments = [parameter for parameter in command.params if parameter.param_type_name == "argument"]
        for position, argument in enumerate(arguments, 1):
            parameters[f"argument {position}"] = _parameter(argument)
        for option in command.params:
            if option not in arguments:
                parameters |= {spelling: _parameter(option) for spelling in (*option.opts, *option.secondary_opts)}
        for spelling in root.context_settings.get("help_option_names", ["--help"]):
            parameters[spelling] = {"takes": "nothing"}
        commands[name] = parameters
        pending += [(f"{name} {word}", child) for word, child in getattr(command, "commands", {}).items()]
    return commands


def _parameter(parameter):
    value_type = parameter.type_descriptor.annotation
    if typing.get_origin(value_type) is list:
        [value_type] = typing.get_args(value_type)
    choices = list(typing.get_args(value_type))
    kind = "one of the choices" if choices else VALUE_KINDS.get(value_type, "text")
    default = list(parameter.default) if isinstance(parameter.default, tuple) else parameter.default
    description = {
        "takes": "nothing" if getattr(parameter, "is_flag", False) else kind,
        "required": parameter.required or None,
        "repeats": parameter.multiple or parameter.nargs == -1 or None,
        "default": default,
        "choices": choices or None,
        "any_case": not parameter.type_descriptor.parameter_info.case_sensitive or None,
        "min": parameter.min,
        "max": parameter.max,
        "variable": parameter.envvar,
    }
    return {aspect: value for aspect, value in description.items() if value is not None}


def _variables_in_source():
    """Returns the variables whose whole name is a string in the source. A mention within a message does not count."""
    names = set()
    for package in ROOT_PACKAGES:
        for file in Path(importlib.import_module(package).__path__[0]).rglob("*.py"):
            source = file.read_text()
            if VARIABLE_NAME.search(source):
                names |= {node.value for node in ast.walk(ast.parse(source)) if _is_variable_name(node)}
    return sorted(names - set(INTERNAL_VARIABLES))


def _is_variable_name(node):
    return isinstance(node, ast.Constant) and isinstance(node.value, str) and VARIABLE_NAME.fullmatch(node.value)


def command_line_breaks(released, today):
    """Returns a sentence for each change that could break a script written against the release."""
    breaks = [f"{name} is not read." for name in released["variables"] if name not in today["variables"]]
    for command, old_parameters in released["commands"].items():
        new_parameters = today["commands"].get(command)
        if new_parameters is None:
            breaks.append(f"{command} is gone.")
            continue
        for name, old in old_parameters.items():
            if name in new_parameters:
                breaks += [f"{command} {name} {change}." for change in _parameter_breaks(old, new_parameters[name])]
            else:
                breaks.append(f"{command} {name} is gone.")
        for name, new in new_parameters.items():
            if new.get("required") and not old_parameters.get(name, {}).get("required"):
                breaks.append(f"{command} {name} has become required.")
    return breaks


def _parameter_breaks(old, new):
    for aspect in ("takes", "repeats", "default", "any_case", "variable"):
        if aspect in old and new.get(aspect) != old[aspect]:
            yield f"has changed in '{aspect}' from {old[aspect]!r} to {new.get(aspect)!r}"
    for choice in old.get("choices", ()):
        if choice not in new.get("choices", ()):
            yield f"refuses {choice}"
    if new.get("min", float("-inf")) > old.get("min", float("-inf")):
        yield "has a higher minimum"
    if new.get("max", float("inf")) < old.get("max", float("inf")):
        yield "has a lower maximum"
