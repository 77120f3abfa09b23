"""Steps that write into a folder with a user's files, earlier results, or a finished run."""

import json
from pathlib import Path

import pytest

from cotf.errors import InputError
from cotf.io.folder import step
from cotf.io.ownership import owned
from cotf.io.steps import STEPS
from cotf.settings import Seeded

CHUNKS = ("chunks/0001/chunk.json", "chunks/0002/chunk.json")


def put(folder, names, text="mine"):
    for name in names:
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)


def held(folder):
    files = filter(Path.is_file, folder.rglob("*"))
    return {path.relative_to(folder).as_posix(): path.read_text() for path in files}


def take(name, outdir, *files, text="result", seed=0):
    with step(name, outdir, Seeded(seed=seed)) as folder:
        put(folder, files, text)


def finish(outdir, command="run"):
    names = "pairs.tsv", "network.tsv", "triples.tsv", "prepared", "report.html"
    with owned(outdir, command, names) as work:
        put(work, ["pairs.tsv", "network.tsv", "report.html"], "run")
        take("prepare", work / "prepared", "genes.tsv")


def drop_list(record):
    content = json.loads(record.read_text())
    del content["files"]
    record.write_text(json.dumps(content))


@pytest.mark.parametrize(
    ("name", "mine"),
    [
        ("prepare", ["genes.tsv"]),
        ("scan", ["peaks.tsv", "links.tsv", "scan.json"]),
        ("candidates", ["chunks/notes.txt", "chunks/0001/candidates.tsv"]),
    ],
)
def test_all_of_the_users_files_are_named_before_the_work(tmp_path, name, mine):
    put(tmp_path, mine, '{"step": "scan"}')
    before = held(tmp_path)
    with pytest.raises(InputError) as refusal, step(name, tmp_path, Seeded()):
        pytest.fail("the work began")
    assert all(file in str(refusal.value) for file in mine)
    assert held(tmp_path) == before


def test_a_file_that_no_step_declares_is_kept_too(tmp_path):
    put(tmp_path, ["extra.tsv"])
    with pytest.raises(InputError, match=r"extra\.tsv"):
        take("scan", tmp_path, "peaks.tsv", "extra.tsv")
    assert held(tmp_path) == {"extra.tsv": "mine"}


def test_a_link_that_leads_nowhere_is_kept(tmp_path):
    (tmp_path / "genes.tsv").symlink_to("unmounted/genes.tsv")
    with pytest.raises(InputError, match=r"genes\.tsv"):
        take("prepare", tmp_path, "genes.tsv")


@pytest.mark.parametrize("listed", [True, False])
def test_a_rerun_replaces_its_own_folders_unless_they_hold_a_users_file(tmp_path, listed):
    take("candidates", tmp_path, *CHUNKS)
    if not listed:
        drop_list(tmp_path / "candidates.json")
    put(tmp_path, ["chunks/0002/notes.txt"])
    with pytest.raises(InputError, match=r"chunks/0002/notes\.txt"):
        take("candidates", tmp_path, CHUNKS[0])
    (tmp_path / "chunks/0002/notes.txt").rename(tmp_path / "notes.txt")
    take("candidates", tmp_path, CHUNKS[0])
    assert held(tmp_path).keys() == {CHUNKS[0], "candidates.json", "notes.txt"}


def test_a_record_without_a_list_claims_only_what_was_asked_for(tmp_path):
    take("summarise", tmp_path, "tfs.tsv")
    drop_list(tmp_path / "summarise.json")
    put(tmp_path, ["target_sets.tsv"])
    take("summarise", tmp_path, "tfs.tsv")
    assert held(tmp_path)["target_sets.tsv"] == "mine"


def test_a_table_that_a_rerun_does_not_write_leaves(tmp_path):
    take("summarise", tmp_path, "tfs.tsv", "target_sets.tsv")
    take("summarise", tmp_path, "tfs.tsv")
    assert held(tmp_path).keys() == {"tfs.tsv", "summarise.json"}


@pytest.fixture
def stepped(tmp_path):
    for name in "cobind", "call", "umap", "network", "verdict":
        take(name, tmp_path, STEPS[name].writes.split()[0])
    with owned(tmp_path, "report", ["report.html", "figures"]) as work:
        put(work, ["report.html", "figures/a.svg"], "report")
    put(tmp_path, ["gates.tsv"])
    return tmp_path


@pytest.mark.parametrize("change", [{"text": "other"}, {"seed": 1}])
def test_a_rerun_removes_what_was_built_on_it(stepped, capsys, change):
    take("call", stepped, "interactions.tsv", **change)
    assert held(stepped).keys() == {
        *("cobinding.tsv", "cobind.json", "interactions.tsv", "call.json"),
        *("umap.tsv", "umap.json", "gates.tsv"),
    }
    assert "Run again: network, verdict, report." in capsys.readouterr().err


def test_a_rerun_with_the_same_results_removes_nothing(stepped):
    before = held(stepped)
    take("call", stepped, "interactions.tsv")
    assert held(stepped) == before


@pytest.mark.parametrize("moves", range(12))
def test_a_rerun_that_is_cut_short_mixes_nothing_and_blocks_nothing(stepped, monkeypatch, moves):
    left = iter(range(moves))

    def failing(move):
        def moved(source, target):
            if next(left, None) is None:
                raise KeyboardInterrupt
            return move(source, target)

        return moved

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        for name in "rename", "replace":
            patch.setattr(Path, name, failing(getattr(Path, name)))
        take("call", stepped, "interactions.tsv", text="new")
    found = held(stepped)
    assert found.get("interactions.tsv") != "new" or "verdicts.tsv" not in found
    take("call", stepped, "interactions.tsv", text="new")
    assert len(held(stepped)) == 7


@pytest.mark.parametrize(
    ("name", "inner"), [("call", "."), ("network", "."), ("prepare", "prepared")]
)
def test_a_part_of_a_finished_run_is_not_replaced(tmp_path, name, inner):
    finish(tmp_path)
    with pytest.raises(InputError, match="`cotf run`"), step(name, tmp_path / inner, Seeded()):
        pytest.fail("the work began")


@pytest.mark.parametrize("inner", [".", "prepared"])
@pytest.mark.parametrize("command", ["run", "compare"])
@pytest.mark.parametrize("listed", [True, False])
def test_the_next_run_removes_the_follow_ups_of_the_last(tmp_path, inner, command, listed):
    finish(tmp_path, command)
    put(tmp_path, ["chip.json", "chip.tsv"])
    before = held(tmp_path)
    for _ in range(2):
        take("triples", tmp_path / inner, "triples.tsv")
    if not listed:
        drop_list(tmp_path / inner / "triples.json")
    finish(tmp_path, command)
    assert held(tmp_path) == before


def test_each_step_comes_after_those_that_it_reads():
    order = list(STEPS)
    for place, name in enumerate(order):
        assert set(STEPS[name].reads.split()) <= set(order[:place])
