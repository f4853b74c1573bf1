"""This module writes the statements that start Django, and applies the settings that an issue shows."""

import ast
import re

from core.issue_examples.django.host import Host
from core.issue_examples.django.observing import SYSTEM_CHECKS
from core.issue_examples.django.steps import ParsedStep, assigned_name, nodes_of, read_steps, string_in

DEFAULT_LABEL = "myapp"

_LABEL = re.compile(
    r"""
      app_label\ ?=\ ?["']([a-z]\w*)["']          # app_label = "shop"
    | FROM\ ["`]((?!auth_|django_)[a-z]\w*)_[a-z0-9]+["`]   # FROM "shop_order"
    | from\ (?:\w+\.)?([a-z]\w*)\.models\ import  # from shop.models import Order
    """,
    re.X,
)
_TAKEN_LABELS = ("db", "auth", "admin", "contenttypes", "sessions", "messages", "sites", "forms", "staticfiles")
_NAME_OF_SETTING = re.compile(r"(USE|DEFAULT|LANGUAGE|TIME|STATIC|MEDIA|SECURE|SESSION|CSRF|EMAIL|DATE|FILE)_\w+|DEBUG")
_SETTING_IN_USE = re.compile(r"\bsettings\.(?!AUTH_USER_MODEL)([A-Z][A-Z0-9_]+)\b(?! = )")
"""This finds `SHOP_NAME` in `settings.SHOP_NAME`, unless that is assigned."""
_FIXED_AT_START = ("INSTALLED_APPS", "DATABASES", "ROOT_URLCONF", "AUTH_USER_MODEL", "LOGGING", "CACHES")
"""The script's own values stay, since the reporter's name apps, servers and files that are not here."""
_USES_CONTRIB = re.compile(r"django\.contrib|AUTH_USER_MODEL")
_CONTRIB_APP = re.compile(r"django\.contrib\.(sites|flatpages|redirects|humanize|sitemaps|staticfiles|sessions)\b")
_SQLITE = '{"ENGINE": "django.db.backends.sqlite3", "NAME": ":memory:"}'
_APP = """\
class ExampleApp(AppConfig):
    name = __name__
    label = "{label}"
    path = "."
    def ready(self):
        self.models_module = self.module
"""
_ADMIN_MIDDLEWARE = [
    "django.contrib.sessions.middleware.SessionMiddleware",
    "django.contrib.auth.middleware.AuthenticationMiddleware",
    "django.contrib.messages.middleware.MessageMiddleware",
]
_ADMIN_CONTEXT = [
    "django.template.context_processors.request",
    "django.contrib.auth.context_processors.auth",
    "django.contrib.messages.context_processors.messages",
]


def app_label(issue_text: str, host: Host) -> str:
    """Returns the label of the reporter's app, so that the script's tables are named as in the issue's SQL."""
    labels = [found[found.lastindex or 0] for found in _LABEL.finditer(issue_text)]
    free_labels = [label for label in labels if label not in (*_TAKEN_LABELS, *host.apps) and label.isascii()]
    return free_labels[0] if free_labels and not host.settings_module else DEFAULT_LABEL


def with_settings_applied(steps: list[ParsedStep], issue_text: str) -> list[ParsedStep]:
    """Makes each assignment such as `USE_TZ = False` take effect where it stands, and supplies unknown settings."""
    speaks_of_settings = "settings" in issue_text.lower()
    own_settings = sorted({name for step in steps for name in _SETTING_IN_USE.findall(step.code)})
    result = [ParsedStep(f'settings.{name} = getattr(settings, "{name}", "example")') for name in own_settings]
    for step in steps:
        result.append(step)
        name = assigned_name(step.node)
        is_setting = _NAME_OF_SETTING.fullmatch(name) or (speaks_of_settings and name.isupper() and len(name) > 3)
        if is_setting and name not in _FIXED_AT_START:
            result.append(ParsedStep(f"override_settings({name}={name}).enable()"))
            result.append(ParsedStep(SYSTEM_CHECKS))
    return result


def start_of_django(steps: list[ParsedStep], host: Host, label: str) -> list[ParsedStep]:
    """Returns the statements that configure Django for these steps, with a database in memory."""
    code = "\n".join(step.code for step in steps)
    lines = ["import django", "from django.apps import AppConfig", "from django.conf import settings"]
    lines.append(_APP.format(label=label))
    aliases = dict.fromkeys(["default", *_database_aliases(steps)])
    databases = "{" + ", ".join(f'"{alias}": {_SQLITE}' for alias in aliases) + "}"
    if host.settings_module:
        lines += _own_settings(host, databases)
    else:
        values = _new_settings(code, host) | {"DATABASES": databases}
        lines += ["settings.configure(", *(f"    {name}={value}," for name, value in values.items()), ")"]
    lines.append("django.setup()")
    if host.settings_module or host.apps or _USES_CONTRIB.search(code):
        lines.append("from django.core.management import call_command")
        lines.append('call_command("migrate", run_syncdb=True, verbosity=0)')
    return read_steps("\n".join(lines))


def _database_aliases(steps: list[ParsedStep]) -> list[str]:
    """Finds `other` in `.using("other")`, in `save(using="other")` and in `connections["other"]`."""
    aliases = []
    for node in nodes_of(steps):
        match node:
            case (
                ast.Call(func=ast.Attribute(attr="using"), args=[alias])
                | ast.keyword(arg="using", value=alias)
                | ast.Subscript(value=ast.Name(id="connections"), slice=alias)
            ):
                aliases.append(string_in(alias))
    return [alias for alias in aliases if alias.isidentifier()]


def _own_settings(host: Host, databases: str) -> list[str]:
    return [
        "import os",
        f'os.environ["DJANGO_SETTINGS_MODULE"] = "{host.settings_module}"',
        f"settings.DATABASES = {databases}",
        'settings.INSTALLED_APPS = [*settings.INSTALLED_APPS, __name__ + ".ExampleApp"]',
        'settings.ALLOWED_HOSTS = ["*"]',
    ]


def _new_settings(code: str, host: Host) -> dict[str, str]:
    uses_admin = bool(re.search(r"django\.contrib(\.| import )admin", code))
    contrib = ["contenttypes", "auth"] if host.apps or _USES_CONTRIB.search(code) else []
    contrib += ["admin", "sessions", "messages"] if uses_admin else []
    contrib += _CONTRIB_APP.findall(code)
    apps = [*(f"django.contrib.{name}" for name in dict.fromkeys(contrib)), *host.apps]
    values = {
        "INSTALLED_APPS": "[" + "".join(f'"{app}", ' for app in apps) + '__name__ + ".ExampleApp"]',
        "SECRET_KEY": '"example"',
        "ALLOWED_HOSTS": '["*"]',
        "DEFAULT_AUTO_FIELD": '"django.db.models.AutoField"',
        "STATIC_URL": '"/static/"',
    }
    if re.search(r"timezone|tzinfo|pytz|TIME_ZONE", code):
        values["USE_TZ"] = "True"
    if "urlpatterns" in code:
        values["ROOT_URLCONF"] = "__name__"
    if uses_admin or re.search(r"template|render", code, re.I):
        options = f', "OPTIONS": {{"context_processors": {_ADMIN_CONTEXT}}}' if uses_admin else ""
        backend = '"BACKEND": "django.template.backends.django.DjangoTemplates"'
        values["TEMPLATES"] = f'[{{{backend}, "DIRS": ["."], "APP_DIRS": True{options}}}]'
    if uses_admin:
        values["MIDDLEWARE"] = str(_ADMIN_MIDDLEWARE)
    return values
