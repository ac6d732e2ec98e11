"""The templates of labs, documents and rooms."""

from functools import cache
from typing import Any

from jinja2 import ChoiceLoader, Environment, PackageLoader, StrictUndefined

from cfcore.explain.mathml import as_html, formula_html
from cfcore.explain.prose import prose_html
from cfcore.sheet.rounding import fixed, short
from cfcore.web.http.addresses import address

_FOLDERS = ChoiceLoader([PackageLoader("cfcore.web.lab"), PackageLoader("cfcore.web.rooms")])
_templates = Environment(loader=_FOLDERS, autoescape=True, undefined=StrictUndefined)
_templates.globals |= {
    helper.__name__: helper for helper in (address, fixed, short, as_html, formula_html, prose_html)
}


@cache
def macros(template: str) -> Any:
    return _templates.get_template(template).module


def compile_templates() -> None:
    """Ahead of time, so that no student's first page or check waits for it."""
    for template in _templates.list_templates():
        _templates.get_template(template)
