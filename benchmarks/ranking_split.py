"""This module divides the repositories of the ranking's benchmark. The division was fixed before any was measured.

Signals and weights are chosen on the development repositories alone. Each language with two repositories or more is
on both sides, and a fork is on the side of its origin.
"""

_DEVELOPMENT = """
    django/django sympy/sympy pytest-dev/pytest sphinx-doc/sphinx astropy/astropy psf/requests pylint-dev/pylint
    pydata/xarray mwaskom/seaborn pallets/flask marshmallow-code/marshmallow
    projectlombok/lombok javaparser/javaparser apache/druid
    fluent/fluentd jordansissel/fpm
    redis/redis valkey-io/valkey
    briannesbitt/carbon php-cs-fixer/php-cs-fixer
    tokio-rs/tokio burntsushi/ripgrep astral-sh/ruff
    prometheus/prometheus
    immutable-js/immutable-js babel/babel
"""
_HELD_OUT = """
    pvlib/pvlib-python pydicom/pydicom pyvista/pyvista matplotlib/matplotlib scikit-learn/scikit-learn
    apache/lucene reactivex/rxjava
    jekyll/jekyll fastlane/fastlane faker-ruby/faker
    micropython/micropython nlohmann/json
    laravel/framework phpoffice/phpspreadsheet
    nushell/nushell uutils/coreutils
    gohugoio/hugo hashicorp/terraform
    facebook/docusaurus mrdoob/three.js
"""
DEVELOPMENT = frozenset(_DEVELOPMENT.split())
HELD_OUT = frozenset(_HELD_OUT.split())
