"""The pipeline, its images and its metadata against the package. None of this needs Nextflow."""

import json
import re
import runpy
import sys
from importlib.metadata import packages_distributions

import grimp
import pytest
from jsonschema import Draft202012Validator

from cotf import __version__
from cotf.cli.app import PANELS
from tools.pipeline import ROOT, commands, generated

MODULES = {path.stem: path.read_text() for path in sorted(ROOT.glob("modules/*.nf"))}
COMMANDS = {name for names in PANELS.values() for name in names}
# These chain the steps themselves; in the pipeline, a workflow does.
CHAINS = {"run", "regions", "compare", "demo", "logictrn"}


def listed(name):
    return set(re.findall(r"^[\w-]+", (ROOT / name).read_text(), re.MULTILINE))


def image_of(module):
    return re.search(r"ext image: '(\w+)'", MODULES[module])[1]


@pytest.fixture(scope="module")
def imports():
    return grimp.build_graph(
        "cotf", include_external_packages=True, exclude_type_checking_imports=True, cache_dir=None
    )


def libraries_of(command, imports):
    """What a command may import. From another command it takes only declarations."""
    reached, pending = set(), {f"cotf.cli.{command}"}
    while pending:
        reached.add(module := pending.pop())
        found = imports.find_modules_directly_imported_by(module)
        pending |= found - reached - {f"cotf.cli.{name}" for name in COMMANDS}
    return {module.split(".")[0] for module in reached} - {"cotf", *sys.stdlib_module_names}


def test_generated_files_are_current():
    stale = [path.name for path, text in generated().items() if path.read_text("utf-8") != text]
    assert not stale, "Run `make reference`."


def test_every_step_has_a_module():
    assert MODULES.keys() == COMMANDS - CHAINS - {"train", "shapley"}  # train_chunks runs them


@pytest.mark.parametrize("module", MODULES)
def test_a_module_runs_its_script_and_has_a_label_a_stub_versions_and_a_test(module):
    script = f"cotf-{module.replace('_', '-')}"
    assert (ROOT / "bin" / script).exists()
    for part in (f"{script} ", "label '", "stub:", "emit: versions"):
        assert part in MODULES[module]
    assert (ROOT / "tests/pipeline/modules" / f"{module}.nf.test").exists()


def test_every_scattered_process_names_its_image_for_job_arrays():
    named = re.findall(r"([A-Z_]+): '(\w+)'", (ROOT / "conf/images.config").read_text())
    scattered = [name for name, text in MODULES.items() if "label 'scattered'" in text]
    assert dict(named) == {name.upper(): image_of(name) for name in scattered}


def test_every_step_that_runs_nets_gets_a_gpu():
    with_torch = {name for name in MODULES if "torch" in listed(f"containers/{image_of(name)}.txt")}
    assert with_torch == {name for name, text in MODULES.items() if "label 'gpu'" in text}


@pytest.mark.parametrize("analysis", ["run", "regions", "logictrn"])
def test_every_option_of_an_analysis_reaches_a_step(analysis):
    taken = {
        name: {*command["files"], *command["settings"]}
        for name, command in commands().items()
        if name in {analysis, *MODULES} - {"simulate", "safeguard", "check"}
    }
    steps = [
        name
        for name in taken.keys() - CHAINS
        if name.startswith("logictrn") == (analysis == "logictrn")
    ]
    workflows = "".join(path.read_text() for path in ROOT.glob("workflows/*.nf"))
    switches = set(re.findall(r"-> values\.(\w+)", workflows))
    assert taken[analysis] <= switches.union(*(taken[step] for step in steps))


@pytest.mark.parametrize("image", sorted({image_of(module) for module in MODULES}))
def test_an_image_holds_what_its_steps_import_and_no_more(image, imports):
    steps = [module for module in MODULES if image_of(module) == image]
    distributions = packages_distributions()
    needed = {
        distributions[library][0].lower().replace("_", "-")
        for step in steps
        for library in libraries_of(step, imports)
    }
    assert needed - listed("containers/base.txt") == listed(f"containers/{image}.txt")


def test_every_package_of_an_image_is_pinned():
    lists = (path.relative_to(ROOT) for path in ROOT.glob("containers/*.txt"))
    assert set().union(*map(listed, lists)) <= listed("requirements.lock")


def test_the_images_compile_every_module_of_kernels(imports):
    runpy.run_path(str(ROOT / "containers/compile_kernels.py"), run_name="__main__")
    for module in imports.find_modules_that_directly_import("numba"):
        members = vars(sys.modules[module]).values()
        assert any(getattr(member, "signatures", None) for member in members), module


def test_the_schemas_are_valid_and_accept_their_examples():
    parameters, sheet = (
        json.loads((ROOT / name).read_text("utf-8"))
        for name in ("nextflow_schema.json", "assets/schema_input.json")
    )
    for schema in parameters, sheet:
        Draft202012Validator.check_schema(schema)
    assert Draft202012Validator(parameters).is_valid({"seed": 1, "cell_type": "007"})
    assert not Draft202012Validator(parameters).is_valid({"fdr": 2})
    assert Draft202012Validator(sheet).is_valid([{"sample": "B", "links": "links.tsv"}])
    assert not Draft202012Validator(sheet).is_valid([{"links": "links.tsv"}])


def test_the_manifest_and_the_crate_give_the_version_of_the_package():
    assert f"version = '{__version__}'" in (ROOT / "nextflow.config").read_text()
    crate = json.loads((ROOT / "ro-crate-metadata.json").read_text())["@graph"]
    assert [part["version"] for part in crate if part["@id"] == "main.nf"] == [__version__]
    assert all((ROOT / part["@id"]).exists() for part in crate if "File" in part["@type"])
