"""Write the pipeline's parameters and schemas, and each process's options, from the commands.

Run it with `make reference` after changing a command's options or adding a module.
"""

import inspect
import json
from collections.abc import Iterable
from dataclasses import Field, dataclass, fields
from importlib import import_module
from pathlib import Path
from typing import Any, Literal, get_args, get_origin

from cotf import __version__
from cotf.cli import contrast, regions, run
from cotf.io.steps import FOLLOW_UPS
from cotf.report.page import FIGURES, PAGE
from cotf.report.record import RECORD
from cotf.settings import Settings, repeatable, setting
from cotf.simulation.files import MULTIOME_FILES, WRITTEN
from cotf.tables import kinetics, safeguard
from tools.reference import settings_of

ROOT = Path(__file__).resolve().parents[1]
NOTICE = "Written by `make reference` (tools/pipeline.py). Do not edit."
DRAFT = "https://json-schema.org/draft/2020-12/schema"
JSON_TYPES = {str: "string", int: "integer", float: "number", bool: "boolean"}

# The commands whose options are the pipeline's parameters, and what each may publish.
PUBLISHED = {
    "run": run.RESULTS,
    "regions": regions.RESULTS,
    "compare": contrast.RESULTS,
    "safeguard": (*(table.file for table in safeguard.TABLES), PAGE, FIGURES, RECORD),
    "logictrn": (*(table.file for table in kinetics.TABLES), PAGE, FIGURES, RECORD),
    "simulate": WRITTEN,
}

Schema = dict[str, Any]


@dataclass(frozen=True, kw_only=True)
class Job(Settings):
    """What to run, and where the results go"""

    analysis: Literal["run", "regions", "compare", "safeguard", "logictrn"] = setting(
        "run", "The `cotf` command to run."
    )
    input: str | None = setting(
        None, "Sample sheet: a row for each data set, with `sample` and any of its options."
    )
    outdir: str = setting("results", "Folder to write to; each sample gets one inside it.")
    simulate: bool = setting(False, "Without input files, simulate the inputs.")
    shards: int = setting(8, "Tasks over which `logictrn` spreads its genes.", low=1)
    help: bool = setting(False, "List the parameters of the chosen analysis, and stop.")


@dataclass(frozen=True, kw_only=True)
class Platform(Settings):
    """Images, clusters and clouds"""

    registry: str = setting("localhost", "The registry that `tools/images` was given.")
    tag: str = setting(__version__, "The tag that `tools/images` was given.")
    sif_folder: str | None = setting(None, "Folder of the files from `tools/images --sif-folder`.")
    queue: str | None = setting(None, "Slurm partition or AWS Batch queue.")
    region: str | None = setting(None, "AWS region or Google Cloud location.")
    project: str | None = setting(None, "Google Cloud project.")
    aws_cli: str | None = setting(None, "Path of the `aws` command on the queue's machines.")
    gpu_type: str = setting("nvidia-tesla-t4", "The GPU to ask Google Batch for.")


def generated() -> dict[Path, str]:
    """Each derived file as it should be."""
    groups = parameter_groups()
    return {
        ROOT / "conf/params.config": params_config(groups),
        ROOT / "nextflow_schema.json": as_json(parameter_schema(groups)),
        ROOT / "assets/schema_input.json": as_json(sheet_schema()),
        ROOT / "assets/commands.json": as_json(commands()),
    }


def paths_of(command: str) -> dict[str, inspect.Parameter]:
    """The options of a command that name a file or folder to read."""
    function = getattr(import_module(f"cotf.cli.{command}"), command)
    return {
        name: parameter
        for name, parameter in inspect.signature(function).parameters.items()
        if name != "outdir" and get_args(parameter.annotation)[:1] in [(Path,), (Path | None,)]
    }


def options_of(command: str) -> dict[str, Schema]:
    paths = {
        name: {"type": "string", "format": "path", "description": help_of(parameter)}
        for name, parameter in paths_of(command).items()
    }
    return paths | {field.name: describe(field) for field in settings_of(command)}


def help_of(parameter: inspect.Parameter) -> str:
    return get_args(parameter.annotation)[1].help


def describe(field: Field) -> Schema:
    """A setting whose default depends on the method has none here: the command fills it in."""
    choices = get_args(field.type) if get_origin(field.type) is Literal else None
    kind = str if choices or repeatable(field) else (get_args(field.type) or (field.type,))[0]
    default, paper = field.metadata["defaults"].values()
    by_method = f" Default: {default}; paper: {paper}." if default != paper else ""
    schema = {
        "type": JSON_TYPES[kind],
        "description": field.metadata["help"] + by_method,
        "default": field.default,
        "enum": choices,
        "minimum": field.metadata["low"],
        "maximum": field.metadata["high"],
        "repeated": field.type == list[str] | None
        or None,  # the pipeline keeps a list's names apart
    }
    return {key: value for key, value in schema.items() if value is not None}


def analysis_options(analyses: Iterable[str]) -> dict[str, dict[str, Schema]]:
    """Each option once, under the first analysis that takes it."""
    groups: dict[str, dict[str, Schema]] = {}
    seen: dict[str, Schema] = {}
    for analysis in analyses:
        groups[analysis] = {}
        for name, schema in options_of(analysis).items():
            if name not in seen:
                groups[analysis][name] = seen[name] = schema
            elif seen[name] | {"description": ""} != schema | {"description": ""}:
                raise ValueError(f"{name} has another type or default in cotf {analysis}")
            elif schema["description"] not in seen[name]["description"]:
                seen[name]["description"] += f" For `{analysis}`: {schema['description']}"
    return groups


def parameter_groups() -> dict[str, Schema]:
    def group(title: str | None, properties: dict[str, Schema]) -> Schema:
        return {"title": title, "type": "object", "properties": properties}

    job, platform = (
        {field.name: describe(field) for field in fields(it)} for it in (Job, Platform)
    )
    job["input"] |= {"format": "file-path", "schema": "assets/schema_input.json"}
    job["outdir"] |= {"format": "directory-path"}
    groups = {"job": group(Job.__doc__, job)}
    for analysis, options in analysis_options(PUBLISHED).items():
        if clash := options.keys() & (job | platform).keys():
            raise ValueError(f"The pipeline has a parameter of its own called {clash}")
        groups[analysis] = group(f"Options of cotf {analysis}", options)
    return groups | {"platform": group(Platform.__doc__, platform)}


def parameter_schema(groups: dict[str, Schema]) -> Schema:
    return {
        "$schema": DRAFT,
        "$id": "nextflow_schema.json",
        "$comment": NOTICE,
        "title": "cotf pipeline parameters",
        "description": "Which transcription factors cooperate on which genes.",
        "type": "object",
        "$defs": groups,
        "allOf": [{"$ref": f"#/$defs/{name}"} for name in groups],
    }


def sheet_schema() -> Schema:
    """An empty cell takes the pipeline's parameter, so no column has a default."""
    name = "Name of the sample, and of its folder of results."
    columns = {"sample": {"type": "string", "pattern": "^[^./][^/]*$", "description": name}}
    for options in analysis_options(get_args(Job.__annotations__["analysis"])).values():
        for option, schema in options.items():
            columns[option] = {key: value for key, value in schema.items() if key != "default"}
    del columns["threads"]
    row = {"properties": columns, "required": ["sample"], "additionalProperties": False}
    return {
        "$schema": DRAFT,
        "$id": "assets/schema_input.json",
        "$comment": NOTICE,
        "title": "cotf sample sheet",
        "type": "array",
        "items": {"type": "object", **row},
    }


def commands() -> Schema:
    """For each module's command, the parameters that it takes. It fills in the other options."""
    offered = {name for analysis in PUBLISHED for name in options_of(analysis)} - {"threads"}
    listed = {}
    for command in (*PUBLISHED, *(path.stem for path in sorted(ROOT.glob("modules/*.nf")))):
        paths = {name: it for name, it in paths_of(command).items() if name in offered}
        listed[command] = {
            "files": list(paths),
            "settings": [field.name for field in settings_of(command) if field.name in offered],
        }
        if command in PUBLISHED:
            required = [name for name, it in paths.items() if it.default is it.empty]
            listed[command] |= {"required": required, "results": sorted(PUBLISHED[command])}
    listed["simulate"]["inputs"] = MULTIOME_FILES
    follow_ups = {name: step.patterns({}) for name, step in FOLLOW_UPS.items()}
    for command in "run", "regions", "compare":
        listed[command]["follow_ups"] = follow_ups
    return {"$comment": NOTICE, **listed}


def params_config(groups: dict[str, Schema]) -> str:
    """Not as one block, in which the old parser takes `binding` for its own variable."""
    blocks = (
        f"\n// {group['title']}\n"
        + "".join(
            f"params.{name} = {json.dumps(schema.get('default'))}\n"
            for name, schema in group["properties"].items()
        )
        for group in groups.values()
    )
    return f"// {NOTICE}\n" + "".join(blocks)


def as_json(content: Schema) -> str:
    return json.dumps(content, indent=2, ensure_ascii=False) + "\n"


if __name__ == "__main__":
    for path, text in generated().items():
        path.write_text(text, encoding="utf-8")
