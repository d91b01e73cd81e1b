"""Every shipped board, and every snippet in the docs, passes `check` and fits the schema."""

import re
import tomllib

import jsonschema
import pytest

from pitlink.config.board_set import load_boards
from pitlink.config.schema import board_schema
from pitlink.config.source import Source
from pitlink.sims import dialects
from tests.support import BOARDS, TRAINER

PAGES = [BOARDS.parent / "README.md", *sorted(BOARDS.parent.glob("docs/*.md"))]
SNIPPETS = {
    f"{page.name}-{number}": snippet
    for page in PAGES
    for number, snippet in enumerate(
        re.findall(r"```toml\n(.*?)```", page.read_text("utf-8"), re.S)
    )
}
SHIPPED = {path.name: path.read_text("utf-8") for path in sorted(BOARDS.glob("*.toml"))}


def whole_file(text):
    is_joystick = re.search(r'"(button|axis|hat)\.\d|\[force\.|"force-feedback"', text)
    chip = '"joystick"\ndevice = "Yoke"' if is_joystick else '"esp32"'
    return text if "[board]" in text else f'{text}\n[board]\nname = "snippet"\nchip = {chip}\n'


@pytest.fixture(scope="module")
def editor():
    schema = board_schema(dialects())
    jsonschema.Draft7Validator.check_schema(schema)
    return jsonschema.Draft7Validator(schema)


@pytest.mark.parametrize("name", [*SHIPPED, *SNIPPETS])
def test_it_loads_and_fits_the_schema(name, editor, tmp_path):
    text = whole_file((SHIPPED | SNIPPETS)[name])
    (tmp_path / "board.toml").write_text(text, encoding="utf-8")
    [board] = load_boards([tmp_path], dialects())
    assert board.controls or board.chips or board.state
    editor.validate(tomllib.loads(text))


def test_the_shipped_boards_can_run_together():
    assert len(load_boards([BOARDS], dialects())) == len(SHIPPED)


@pytest.mark.parametrize(
    ("right", "wrong"),
    [("pin = 13", "pn = 13"), ("wrap", "warp"), ("width = 6", "width = true"), ("[led.", "[lde.")],
)
def test_the_schema_finds_typos(editor, right, wrong):
    assert not editor.is_valid(tomllib.loads(TRAINER.read_text().replace(right, wrong)))


def test_links_between_pages_lead_somewhere():
    links = [
        page.parent / link
        for page in PAGES
        for link in re.findall(r"\]\((?!http)([^)#]+)", page.read_text("utf-8"))
    ]
    assert links
    assert [link for link in links if not link.exists()] == []


@pytest.mark.parametrize("name", SHIPPED)
def test_loading_changes_no_table_since_the_next_reader_shares_it(name):
    files = Source(BOARDS / name).all_files
    load_boards([BOARDS / name], dialects())
    assert [it.table for it in files] == [tomllib.loads(it.text) for it in files]
