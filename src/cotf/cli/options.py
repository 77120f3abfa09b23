"""Options that several commands take, and the options that derive from settings."""

import inspect
from collections.abc import Callable
from copy import copy
from dataclasses import Field, fields
from functools import wraps
from pathlib import Path
from typing import Annotated, Any, Literal, get_args, get_origin

import typer
from typer.core import TyperCommand

from cotf.errors import InputError
from cotf.io.folder import passing_on
from cotf.io.inheritance import inherited, inherits, settings_in
from cotf.settings import Settings, flag, repeatable


def file_option(help: str, *names: str) -> Any:
    """An option that names a file or folder to read."""
    return typer.Option(*names, help=help, callback=_existing, show_default=False)


def _existing(option: typer.CallbackParam, path: Path | None) -> Path | None:
    """Typer's own message comes in a box, which breaks a long path across lines."""
    if path and not path.exists():
        raise InputError(f"does not exist. Check the path given as {option.opts[0]}.", path)
    return path


Outdir = Annotated[Path, typer.Option(help="Folder to write to.", show_default=False)]
Scanned = Annotated[Path, file_option("Folder written by `cotf scan`.")]
Prepared = Annotated[Path, file_option("Folder written by `cotf prepare`.")]
Chunk = Annotated[Path, file_option("One chunk of genes, written by `cotf candidates`.")]
Calls = Annotated[Path, file_option("Folder written by `cotf call`.")]
# For the steps that take the calls of either test, or of both.
AnyScanned = Annotated[Path | None, file_option("Folder written by `cotf scan`.")]
AnyPrepared = Annotated[Path | None, file_option("Folder written by `cotf prepare`.")]
AnyCalls = Annotated[Path | None, file_option("Folder written by `cotf call`, or a finished run.")]
Regions = Annotated[
    Path | None, file_option("Folder written by `cotf region-tests` or `cotf regions`.")
]


class Command(TyperCommand):
    """Refuses two values for an option that takes one, of which Typer would keep the last.

    An option that is left out reaches `with_settings` as None, so that a default that was typed
    differs from one that was not.
    """

    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        keeping_all = copy(self)
        keeping_all.params = [copy(parameter) for parameter in self.params]
        for parameter in keeping_all.params:
            parameter.multiple = True
        given, _, _ = keeping_all.make_parser(ctx).parse_args(list(args))
        for option in self.params:
            if option.param_type_name == "option" and not option.multiple:
                values = list(dict.fromkeys(given.get(option.name or "", ())))
                if len(values) > 1:
                    raise InputError(
                        f"{option.opts[0]} is given as {values[0]!r} and as {values[1]!r}, "
                        "but takes one value. Give it once."
                    )
        rest = super().parse_args(ctx, args)
        ctx.params |= {name: None for name in ctx.params if name not in given}
        return rest


def with_settings(command: Callable[..., None], brief: bool = False) -> Callable[..., None]:
    """Turn each parameter of a `Settings` type into one option for each of its fields.

    The result takes keywords only. For one that is missing or None it fills in the default, or in
    a follow-up the value of the run that is read. A `brief` help shows only the common settings.
    """
    plain, groups = [], {}
    for name, parameter in inspect.signature(command).parameters.items():
        if inspect.isclass(parameter.annotation) and issubclass(parameter.annotation, Settings):
            groups[name] = parameter.annotation
        else:
            plain.append(parameter.replace(kind=inspect.Parameter.KEYWORD_ONLY))
    declared = {field.name: field for group in groups.values() for field in fields(group)}
    step = command.__name__
    heritable = [field for name, field in declared.items() if inherits(step, name)]

    @wraps(command)
    def expanded(**options: Any) -> None:
        options = {name: value for name, value in options.items() if value is not None}
        bound = inspect.signature(expanded).bind(**options)
        bound.apply_defaults()
        # Follow-ups get the folder of `call`, but not those of the chunks that it gathered.
        gathers = step == "call"
        run = settings_in(_folders(options)) if heritable or gathers else {}
        given = bound.arguments | inherited(heritable, run, options) | options
        settings = {
            name: group(**{field.name: given[field.name] for field in fields(group)})
            for name, group in groups.items()
        }
        with passing_on(run if gathers else {}):
            command(**{parameter.name: given[parameter.name] for parameter in plain}, **settings)

    parameters = plain + [_option(field, field in heritable, brief) for field in declared.values()]
    expanded.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
    expanded.__annotations__ = {parameter.name: parameter.annotation for parameter in parameters}
    return expanded


def _folders(options: dict[str, Any]) -> list[Path]:
    """Those that a command is to read."""
    read = (value for name, value in options.items() if name != "outdir")
    values = (it for value in read for it in (value if isinstance(value, list) else [value]))
    return [value for value in values if isinstance(value, Path) and value.is_dir()]


def _option(field: Field, heritable: bool, brief: bool) -> inspect.Parameter:
    default, paper = field.metadata["defaults"].values()
    shown = default is not None if default == paper else f"{default}; paper: {paper}"
    # As the option's type, a list of choices would leave every row half the width for its help.
    choices = get_args(field.type) if get_origin(field.type) is Literal else ()
    option = typer.Option(
        *([] if field.type is bool else [flag(field.name)]),
        help=field.metadata["help"] + (f" Choices: {', '.join(choices)}." if choices else ""),
        metavar="<choice>" if choices else None,
        hidden=brief and not field.metadata["common"],
        show_default="as in the run" if heritable else shown,
        rich_help_panel="Settings",
    )
    return inspect.Parameter(
        field.name,
        inspect.Parameter.KEYWORD_ONLY,
        default=field.default,
        annotation=Annotated[list[str] | None if repeatable(field) else field.type, option],
    )
