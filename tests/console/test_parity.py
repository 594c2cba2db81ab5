"""Whatever the API can change, and so the CLI, the console can too.

This reads the source. An operation is reached if a page uses its route or one of the use cases that
the route runs. Each of its options must then be a field that those pages read or show.
"""

import ast
import importlib
import inspect
import json
import pkgutil
import re
from functools import cache
from pathlib import Path

from rackweave import console
from rackweave.api import routes
from rackweave.console import pages
from tests.support.processes import ROOT

TEMPLATES = Path(console.__file__).parent / "templates"
FOR_PROGRAMS = ("/v1/agent/", "/sign-ins/")
# These settle an ambiguous name or wait for the result. A page has ids, and updates itself.
NO_OPTIONS = {"fabric", "project", "wait"}

# Operations, or their options, and why the console has nothing by those names.
LEFT_OUT = {
    "upload_code run_job run_sweep.program plan_sweep.program get_advice.for_image": (
        "a script needs the files of the machine where it is typed"
    ),
    "run_sweep.experiments run_sweep.description plan_sweep.experiments plan_sweep.description": (
        "only a sweep's file has these"
    ),
    "create_project.other_model update_project.other_model set_price.other_model": (
        "only a site's file has these"
    ),
    "make_support_bundle.doctor make_support_bundle.doctor_host": (
        "the CLI checks the host that it runs on"
    ),
    "plan_rack": "the page Apply calls it by its path, which this test does not follow",
    "compose.managed_by": "it is for programs, and the CLI has no flag for it",
    "preview_resize import_sheet.dry_run": "the page always shows a preview",
    "resize_composition.force repair_composition.force release_composition.force": (
        "the confirmation lists the jobs that it cancels"
    ),
    "renew_composition.endless": "the lease is typed as `none`",
    "update_mail_settings.mute update_mail_settings.unmute": "each kind of mail has a box",
}


def modules(package):
    found = pkgutil.walk_packages(package.__path__, f"{package.__name__}.")
    return [importlib.import_module(each.name) for each in found]


def used_in(code, module):
    """What the code refers to by a global name, as in `shapes` or `volumes.create`."""
    for node in ast.walk(ast.parse(inspect.getsource(code))):
        if isinstance(node, ast.Name):
            yield vars(module).get(node.id)
        elif isinstance(node, ast.Attribute) and isinstance(node.value, ast.Name):
            owner = vars(module).get(node.value.id)
            yield getattr(owner, node.attr, None) if inspect.ismodule(owner) else None


@cache
def functions_in(code):
    return {each for each in used_in(code, inspect.getmodule(code)) if inspect.isfunction(each)}


def use_cases(route):
    """A use case takes a transaction and a caller. One that only reads a thing back is no sign."""
    ours = (each for each in functions_in(route) if each.__module__.startswith("rackweave.control"))
    return {each for each in ours if each.__name__ != "get"}


@cache
def template_text(name):
    text = re.sub(r"(?s){#.*?#}", "", (TEMPLATES / name).read_text())
    others = re.findall(r'{% (?:import|include) "(.+?)"', text)
    return text + "".join(map(template_text, others))


@cache
def words_of(page):
    """The quoted words of a page, of its templates, and of the console's modules that it uses."""
    helpers = {inspect.getmodule(each) for each in used_in(page, page) if each is not None}
    own = [each for each in helpers if each and each.__name__.startswith(console.__name__)]
    text = "".join(map(inspect.getsource, {page, *own}))
    named = re.findall(r'"([\w/]+\.html)"', inspect.getsource(page))
    text += "".join(template_text(name) for name in named)
    return set(re.findall(r"""(?<=["'])\w+(?=["'])""", text))


def options_of(operation, schemas):
    names = {each["name"] for each in operation.get("parameters", ()) if each["in"] == "query"}
    body = operation.get("requestBody", {}).get("content", {}).get("application/json", {})
    for model in re.findall(r"schemas/(\w+)", json.dumps(body.get("schema"))):
        names |= schemas[model]["properties"].keys()
    return names - NO_OPTIONS


def missing_from_the_console():
    api = json.loads((ROOT / "openapi/openapi.json").read_text())
    handlers = {name: value for each in modules(routes) for name, value in vars(each).items()}
    for path, methods in api["paths"].items():
        for method, operation in methods.items():
            if method == "get" or path.startswith(FOR_PROGRAMS):
                continue
            route = handlers[name := operation["operationId"]]
            signs = {route, *use_cases(route)}
            reaching = [page for page in modules(pages) if signs & functions_in(page)]
            if not reaching:
                yield name
                continue
            offered = set().union(*map(words_of, reaching))
            for option in options_of(operation, api["components"]["schemas"]) - offered:
                yield f"{name}.{option}"


def test_every_change_and_each_of_its_options_is_in_the_console_or_left_out_for_a_reason():
    assert sorted(missing_from_the_console()) == sorted(" ".join(LEFT_OUT).split())
