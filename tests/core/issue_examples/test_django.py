import ast

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from core.environments.build import prepare_environment
from core.environments.plan import Plan
from core.issue_examples.django.host import Host, host_of
from core.issue_examples.django.reading import django_example
from core.issue_examples.reading import example_from_issue
from core.issue_examples.statements import statements_of
from core.repo.capture import capture, find_repository
from core.validate.example_claims import fails_for_its_own_reasons, why_it_does_not_run
from core.validate.example_runs import run_example
from core.validate.runner import open_runner
from sandbox import Limits
from tests.support.built_projects import changed, snapshot_with
from tests.support.components import working_sandbox
from tests.support.repos import write_files

LIBRARY = {
    "pyproject.toml": '[project]\nname = "money"\ndependencies = ["Django>=4"]\n',
    "money/__init__.py": "",
    "money/models.py": "from django.db import models\nclass Rate(models.Model):\n    value = models.IntegerField()\n",
}
APPLICATION = {
    "manage.py": 'import os\nos.environ.setdefault("DJANGO_SETTINGS_MODULE", "site_settings")\n',
    "site_settings.py": "SECRET_KEY = 'x'\nINSTALLED_APPS = ['money']\n"
    "DATABASES = {'default': {'ENGINE': 'django.db.backends.postgresql'}}\n",
    **LIBRARY,
}
TICKET = """\
Wrong order
Description
\t
My models are these:
class Book(models.Model):
\ttitle = models.CharField(_("title"), ...)
\tauthor = models.ForeignKey("people.Author", related_name="books")
\tkind = models.IntegerField(choices=[(1, "novel")])
and the query is
books = Book.objects.\\
\tfilter(Q(kind=1)).order_by("title")
Book.objects.count()
Then makemigrations writes the wrong thing for the form
class BookForm(forms.ModelForm):
\tclass Meta:
\t\tmodel = Book
\t\tfields = ["title"]
class BookAdmin(admin.ModelAdmin):
\tlist_display = ["title"]
{{ "a b"|title }}
$ python manage.py dumpdata myapp.Author
"""


def read(home, issue, files=LIBRARY):
    return django_example(f"A title\n\n{issue}", snapshot_with(home, files))


def fenced(code):
    return f"```python\n{code}\n```\n"


def test_a_repository_is_django_a_library_an_application_or_none_of_these(home):
    assert host_of(snapshot_with(home, {"django/db/models/base.py": ""})) == Host(is_django=True)
    assert host_of(snapshot_with(home, LIBRARY)) == Host(apps=("money",))
    assert host_of(snapshot_with(home, APPLICATION)) == Host(settings_module="site_settings")
    assert host_of(snapshot_with(home, {"requirements.txt": "pytest-django\n"})) is None


def test_a_model_that_is_not_shown_gets_the_fields_that_its_queries_name(home):
    query = 'Order.objects.filter(paid=True, customer__name="Ann").annotate(total=Sum("price")).order_by("-total")'
    script = read(home, fenced(query)).script
    assert "paid = models.BooleanField(null=True)" in script
    assert "price = models.IntegerField(null=True)" in script
    assert "class Customer(models.Model):\n    name = models.TextField(null=True)" in script
    assert "total = " not in script


def test_the_repositorys_own_models_are_imported_and_those_of_its_tests_are_copied(home):
    of_tests = "from django.db import models\nclass Pen(models.Model):\n    ink = size = models.FloatField()\n"
    issue = fenced("Rate.objects.all()\nPen.objects.filter(ink=1, size=2)")
    script = read(home, issue, LIBRARY | {"tests/pens/models.py": of_tests}).script
    assert "from money.models import Rate" in script
    assert "ink = size = models.FloatField()" in script


def test_imports_from_the_reporters_app_are_left_out_and_name_the_app(home):
    script = read(home, fenced("from shop.models import Pen\nPen.objects.all()\nclass Pen(models.Model): pass")).script
    assert "shop.models" not in script
    assert 'label = "shop"' in script
    assert script.index("class Pen") < script.index("create_table(Pen)") < script.index("Pen.objects.all()")


@pytest.mark.parametrize(
    "code",
    [
        "Order.objects.count()  # should be 2",
        "class Order(models.Model): pass\nassert Order.objects.count() == 2",
        "def test_it(self):\n    Order.objects.create()\n    self.assertEqual(Order.objects.count(), 2)",
        "class T(TestCase):\n    def test_it(self):\n        self.assertEqual(Order.objects.count(), 2)",
    ],
)
def test_nothing_is_expected_of_a_guessed_model_or_row(home, code):
    statements = statements_of(read(home, fenced(code)))
    assert not any(statement.expected or statement.asserts for statement in statements)


def test_an_expectation_stays_where_the_issue_shows_the_model_and_its_rows(home):
    code = "class Order(models.Model): pass\nOrder.objects.create()\nOrder.objects.count()  # should be 1"
    statements = statements_of(read(home, fenced(code)))
    assert [(each.code, each.expected) for each in statements if each.expected] == [("Order.objects.count()", "1")]


def test_a_part_that_needs_an_unknown_name_is_left_out_and_so_is_what_is_expected_of_the_rest(home):
    model = "class Pen(models.Model):\n    photo = models.FileField(storage=own_storage)\n    ink = InkField()"
    example = read(home, fenced(f"{model}\nPen.objects.create().pk  # should be 1\nown_function(Pen)"))
    assert "class Pen(models.Model):\n    photo = models.FileField()\n\n" in example.script
    assert "own_function" not in example.script
    assert "# expected" not in example.script
    assert read(home, fenced("own_function(Order.objects.all())")) is None


def test_a_model_that_operations_change_gets_the_fields_that_they_need(home):
    script = read(home, fenced('migrations.RemoveField(model_name="pen", name="ink")')).script
    assert "class Pen(models.Model):\n    ink = " in script
    assert "\napply_operations(operations)\n" in script


def test_a_test_that_a_diff_adds_is_read(home):
    diff = "diff --git a/t.py b/t.py\n@@ -1 +1,3 @@\n+\tdef test_it(self):\n+\t\tself.assertTrue(Rate.objects.all())\n"
    assert "sql_and_rows(Rate.objects.all())" in read(home, diff).script


def test_code_that_starts_django_itself_or_does_not_use_it_gets_no_project(home):
    assert read(home, fenced("from django.conf import settings\nsettings.configure()")) is None
    assert read(home, fenced("print(1 + 1)")) is None


LINES = st.sampled_from([*TICKET.splitlines(), "```", "return x", "nonlocal y", "\t...", "self.a = b", "USE_TZ = 1"])


@pytest.fixture
def library(home):
    return snapshot_with(home, LIBRARY)


@settings(max_examples=30)
@given(lines=st.lists(LINES, max_size=12))
def test_any_mixture_of_lines_gives_a_valid_script_or_none(library, lines):
    example = django_example("\n".join(["A title", *lines]), library)
    assert example is None or ast.parse(example.script).body


@pytest.mark.slow
def test_examples_run_with_a_real_django(home, tmp_path):
    origin = capture(home, find_repository(str(write_files(tmp_path / "project", LIBRARY))))
    library = origin.snapshot(home)
    plan = Plan(kind="build", install=["UV_COMPILE_BYTECODE=0 uv pip install django"], command="python -m unittest")
    environment = prepare_environment(plan, origin, library, working_sandbox("bubblewrap"))

    def results_of(issue, snapshot):
        example = example_from_issue(issue, snapshot)
        run = run_example(runner, snapshot, example, plan.command)
        assert why_it_does_not_run(example, run) == ""
        assert not [each for each in run.observations.values() if each.raised or fails_for_its_own_reasons(each)]
        return "\n".join(observation.result for observation in run.observations.values())

    with open_runner(home, environment, Limits(seconds=120), parallel=1) as runner:
        results = results_of(TICKET, library)
        of_application = results_of(
            f"Title\n{fenced('Rate.objects.create(value=3).value')}", changed(library, APPLICATION)
        )
    for part in ('ORDER BY "myapp_book"."title"', "SELECT COUNT(*)", "migrations.CreateModel(", "CREATE TABLE"):
        assert part in results
    for part in ("['novel']", "This field is required.", "A B", '"model": "myapp.author"'):
        assert part in results
    assert of_application.endswith("3")
