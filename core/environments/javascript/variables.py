"""This module gives the installers their settings as variables, so that the user's `~/.npmrc` can stay hidden."""

import os
import re
import shutil
from pathlib import Path

from core.environments.ecosystems.base import Build
from core.environments.javascript.installers import Installer
from core.environments.toolchains import ask_program, find_program

_NO_BROWSERS_OR_GIT_HOOKS = {
    "CHROMEDRIVER_SKIP_DOWNLOAD": "true",
    "CYPRESS_INSTALL_BINARY": "0",
    "HUSKY": "0",
    "PLAYWRIGHT_SKIP_BROWSER_DOWNLOAD": "1",
    "PUPPETEER_SKIP_CHROMIUM_DOWNLOAD": "1",
    "PUPPETEER_SKIP_DOWNLOAD": "1",
    "SKIP_INSTALL_SIMPLE_GIT_HOOKS": "1",
}
"""A browser would be downloaded to the build's home folder, which the tests do not get."""
_ADDRESS_WITHOUT_PASSWORD = re.compile(r"https?://[^\s@?]+")


def tools_folder(build: Build) -> Path:
    """Returns the folder into which `npm install --global` puts pnpm or Yarn."""
    return build.folder / "tools"


def lasting_variables(build: Build, installer: Installer) -> dict[str, str]:
    """Returns the variables for both the install commands and the tests."""
    variables = {"CI": "true", "npm_config_update_notifier": "false"}
    if installer.name == "pnpm":
        variables |= _pnpm_settings(
            manage_package_manager_versions="false", package_manager_strict="false", verify_deps_before_run="false"
        )
    if installer.is_modern_yarn:
        variables |= {
            # Without node_modules, only what Yarn itself starts could find the packages.
            "YARN_NODE_LINKER": "node-modules",
            "YARN_GLOBAL_FOLDER": str(build.downloads / "yarn"),
            "YARN_ENABLE_TELEMETRY": "0",
            "YARN_ENABLE_HARDENED_MODE": "0",
            "YARN_ENABLE_IMMUTABLE_INSTALLS": "false",
        }
    return variables


def install_variables(build: Build, installer: Installer) -> dict[str, str]:
    """Returns the variables for the install commands alone. It copies the user's certificates to the build's folder."""
    variables = {
        **_NO_BROWSERS_OR_GIT_HOOKS,
        "npm_config_prefix": str(tools_folder(build)),
        "npm_config_cache": str(build.downloads / "npm"),
        "npm_config_audit": "false",
        "npm_config_fund": "false",
    }
    if installer.name == "pnpm":
        variables |= _pnpm_settings(store_dir=str(build.downloads / "pnpm"))
    elif installer.name == "yarn" and not installer.is_modern_yarn:
        variables["YARN_CACHE_FOLDER"] = str(build.downloads / "yarn-1")
        variables["YARN_NETWORK_TIMEOUT"] = "300000"  # Its own 30 seconds are too few for a large package.
    for folder in build.toolchain.program_folders:
        if (folder.parent / "include/node/node.h").is_file():  # node-gyp would download these headers.
            variables["npm_config_nodedir"] = str(folder.parent)
    return variables | _network_variables(build, installer)


def _pnpm_settings(**settings: str) -> dict[str, str]:
    """pnpm reads npm's variables up to version 10, and only its own from then on."""
    return {f"{tool}_config_{name}": value for name, value in settings.items() for tool in ("npm", "pnpm")}


def _network_variables(build: Build, installer: Installer) -> dict[str, str]:
    variables: dict[str, str] = {}
    registry = _users_registry()
    project_names_registry = re.search(r"^\s*registry\s*=", build.files.text(".npmrc"), re.M)
    if registry and not project_names_registry:
        variables |= _pnpm_settings(registry=registry)
        if installer.name == "yarn":
            variables["YARN_NPM_REGISTRY_SERVER" if installer.is_modern_yarn else "YARN_REGISTRY"] = registry.rstrip(
                "/"
            )
    if installer.is_modern_yarn:
        for name in ("HTTP_PROXY", "HTTPS_PROXY"):
            proxy = os.environ.get(name) or os.environ.get(name.lower(), "")
            if _ADDRESS_WITHOUT_PASSWORD.fullmatch(proxy):
                variables[f"YARN_{name}"] = proxy
    certificates = os.environ.get("NODE_EXTRA_CA_CERTS") or os.environ.get("SSL_CERT_FILE")
    if certificates and Path(certificates).is_file():
        variables["NODE_EXTRA_CA_CERTS"] = str(shutil.copy(certificates, build.folder / "node-certificates.pem"))
    return variables


def _users_registry() -> str:
    """Returns the registry's address from the user's variables or npm's settings, unless it may hold a password."""
    registry = os.environ.get("npm_config_registry") or os.environ.get("NPM_CONFIG_REGISTRY")  # noqa: SIM112
    if not registry and (npm := find_program("npm")):
        registry = ask_program(npm, "config", "get", "registry")
    return registry if registry and _ADDRESS_WITHOUT_PASSWORD.fullmatch(registry) else ""
