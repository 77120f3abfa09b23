"""Write the ends of three pages in docs/reference/ from what the package declares.

Run it with `make reference` after changing a command, a setting or a table.
"""

import inspect
import pkgutil
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import Field, fields, is_dataclass
from importlib import import_module
from pathlib import Path
from types import ModuleType
from typing import Literal, get_args, get_origin

import typer

import cotf.settings
import cotf.tables
from cotf.cli.app import PANELS, build
from cotf.settings import Settings, flag
from cotf.tables import Table

REFERENCE = Path(__file__).resolve().parents[1] / "docs" / "reference"
MARK = "<!-- `make reference` writes everything below this line. -->\n"
KINDS = {str: "text", int: "integer", float: "number", bool: "True or False"}


def pages() -> dict[Path, str]:
    """Each page as it should be: its own text down to the mark, and then what is declared."""
    endings = {
        REFERENCE / "commands.md": command_sections(),
        REFERENCE / "settings.md": settings_sections(),
        REFERENCE / "output.md": table_sections(),
    }
    return {
        path: path.read_text(encoding="utf-8").partition(MARK)[0] + MARK + "".join(sections)
        for path, sections in endings.items()
    }


def command_sections() -> Iterator[str]:
    """Every command with its files, and the names of its settings."""
    commands = typer.main.get_command(build()).commands  # type: ignore[attr-defined]
    for panel, names in PANELS.items():
        yield f"\n## {panel}\n"
        for name in names:
            command = commands[name.replace("_", "-")]
            settings = [flag(field.name) for field in settings_of(name)]
            files = [option for option in command.params if option.opts[0] not in settings]
            yield f"\n### `cotf {command.name}`\n\n{command.help}\n"
            rows = ([f"`{it.opts[0]}`", "yes" if it.required else "", it.help] for it in files)
            yield grid(["argument", "required", "meaning"], rows)
            if settings:
                yield f"\n[Settings](settings.md): {', '.join(f'`{it}`' for it in settings)}.\n"


def settings_sections() -> Iterator[str]:
    """The commands' settings, by the module that declares them."""
    taken = {field for names in PANELS.values() for name in names for field in settings_of(name)}
    for module in cotf.settings, *modules_of(cotf.settings):
        declared = [
            field
            for _, group in inspect.getmembers(module, is_dataclass)
            if group.__module__ == module.__name__
            for field in fields(group)
            if field in taken and field.name in inspect.get_annotations(group)
        ]
        yield f"\n## {(module.__doc__ or '').splitlines()[0].rstrip('.')}\n"
        yield grid(["option", "default", "paper", "allowed", "meaning"], map(describe, declared))


def settings_of(command: str) -> list[Field]:
    function = getattr(import_module(f"cotf.cli.{command}"), command)
    kinds = [parameter.annotation for parameter in inspect.signature(function).parameters.values()]
    groups = [kind for kind in kinds if inspect.isclass(kind) and issubclass(kind, Settings)]
    return list(dict.fromkeys(field for group in groups for field in fields(group)))


def describe(field: Field) -> list[str]:
    default, paper = field.metadata["defaults"].values()
    return [
        f"`{flag(field.name)}`",
        "" if default is None else f"`{default}`",
        "" if paper == default else f"`{paper}`",
        allowed(field),
        field.metadata["help"],
    ]


def allowed(field: Field) -> str:
    low, high = field.metadata["low"], field.metadata["high"]
    if get_origin(field.type) is Literal:
        return ", ".join(f"`{choice}`" for choice in get_args(field.type))
    bounds = {"from": low, "to": high}
    return " ".join(f"{word} {bound}" for word, bound in bounds.items() if bound is not None)


def table_sections() -> Iterator[str]:
    declared = [value for module in modules_of(cotf.tables) for value in vars(module).values()]
    tables = {value for value in declared if isinstance(value, Table)}
    for table in sorted(tables, key=lambda table: (table.file, table.row)):
        yield f"\n### `{table.file}`\n\nOne row per {table.row}.\n"
        rows = ([f"`{one.name}`", KINDS[one.kind], one.meaning] for one in table.columns)
        yield grid(["column", "type", "meaning"], rows)


def modules_of(package: ModuleType) -> list[ModuleType]:
    found = pkgutil.iter_modules(package.__path__, f"{package.__name__}.")
    return [import_module(module.name) for module in found]


def grid(header: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    lines = [header, ["---"] * len(header), *rows]
    cells = ([cell.replace("|", r"\|") for cell in line] for line in lines)
    return "\n" + "".join(f"| {' | '.join(line)} |\n" for line in cells)


if __name__ == "__main__":
    for path, text in pages().items():
        path.write_text(text, encoding="utf-8")
