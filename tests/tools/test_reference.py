import re

import typer

from cotf.cli.app import build
from tools.reference import REFERENCE, pages


def test_reference_pages_are_current():
    stale = [path.name for path, text in pages().items() if path.read_text("utf-8") != text]
    assert not stale, "Run `make reference`."


def test_every_command_and_option_is_in_the_reference():
    written = pages()
    described = re.findall(r"^\| `(--[\w-]+)`", written[REFERENCE / "settings.md"], re.MULTILINE)
    sections = re.split(r"^### `cotf (.*)`$", written[REFERENCE / "commands.md"], flags=re.M)
    about = dict(zip(sections[1::2], sections[2::2], strict=True))
    for name, command in typer.main.get_command(build()).commands.items():
        for option in (parameter.opts[0] for parameter in command.params):
            assert f"`{option}`" in about[name]
            assert option in described or f"| `{option}` |" in about[name]
