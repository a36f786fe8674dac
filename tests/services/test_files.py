import posixpath
from base64 import b64encode

import pytest
from hypothesis import given
from hypothesis import strategies as st

from gofer.services.base.errors import GoferError
from gofer.services.base.storage import new_id
from gofer.services.core.chat import roster
from gofer.services.core.toolbox import Caller
from gofer.services.features.files import paths

PIECES = ["..", ".", "/", "\\", "a", "é", "e\u0301", " ", "\0", "C:", "~", "%2e", "\u202e", "\n"]
ANY_PATH = st.lists(st.sampled_from(PIECES) | st.text(max_size=3), max_size=8).map("".join)


@given(ANY_PATH)
def test_a_path_is_refused_or_stays_inside_and_has_one_spelling(path):
    try:
        tidy = paths.checked(path)
    except GoferError as error:
        assert error.code == "bad_path"
        return
    assert posixpath.normpath(posixpath.join("/own", tidy)) == f"/own/{tidy}"
    assert "\\" not in tidy
    assert paths.checked(tidy) == paths.checked(f"./{tidy}/") == tidy


@given(ANY_PATH)
def test_any_name_from_outside_gives_one_file_in_the_folder(name):
    assert paths.checked(f"attached/{paths.name_for(name)}").count("/") == 1


def test_a_workbook_has_its_type_on_a_system_that_knows_none(monkeypatch):
    monkeypatch.setattr("mimetypes.guess_type", lambda name: (None, None))
    assert paths.type_of("a.XLSX").endswith("spreadsheetml.sheet")


@pytest.fixture
def run(container):
    async def as_agent(name, code):
        agent = await container.store.write(roster.hire, name)
        return await container.scripts.run(
            Caller(container.store, new_id(), "command", agent_id=agent.id), code
        )

    return as_agent


async def test_files_round_trip_and_each_change_is_recorded(run):
    result = await run(
        "A",
        """const f = tools.files
        await f.write({ path: "a.html", content: "<p>é\\r\\n", purpose: "A page" })
        await f.write({ path: "d/b", content: "AP8=", encoding: "base64", purpose: "Bytes" })
        await f.move({ path: "./a.html", to: "d/c", purpose: "Tidying" })
        const read = [await f.read({ path: "d/c" }),
                      await f.read({ path: "d/b", encoding: "base64" })]
        await f.delete({ path: "d/b", purpose: "Done with it" })
        return [read, (await f.list({ folder: "d" })).map((one) => one.path),
                (await f.changes()).map((one) => `${one.action}: ${one.purpose}`)]""",
    )
    assert result.output == [
        ["<p>é\r\n", "AP8="],
        ["d/c"],
        ["deleted: Done with it", "moved to d/c: Tidying", "written: Bytes", "written: A page"],
    ]


async def test_a_peer_reaches_nothing(run):
    await run("A", "await tools.files.write({ path: 'x', content: '1', purpose: 'p' })")
    for given_ in ("path: 'x'", "path: '../1/x'", "path: 'x', child: 'A'", "path: '/etc/hostname'"):
        assert not (await run("B", f"await tools.files.read({{ {given_} }})")).success


@pytest.mark.settings(workspace_mb=1)
async def test_the_quota_refuses_and_keeps_the_old_file(run):
    write = "await tools.files.write({ path: '%s', content: 'x'.repeat(%d), purpose: 'p' })"
    assert (await run("A", write % ("a", 600_000))).success
    for path, size in [("b", 600_000), ("a", 1_000_001)]:
        assert "quota" in (await run("A", write % (path, size))).error
    assert (await run("A", "return (await tools.files.list()).map((f) => f.size)")).output == [
        600_000
    ]
    assert (await run("B", write % ("b", 600_000))).success


def written(data, path="t"):
    content = b64encode(data).decode()
    given = f"path: '{path}', content: '{content}', encoding: 'base64', purpose: 'p'"
    return f"await tools.files.write({{ {given} }});"


@pytest.mark.parametrize(
    ("payee", "encoding", "label"),
    [
        ("Магазин продуктов", "cp1251", "windows-1251"),
        ("振込 セブンイレブン", "cp932", "shift_jis"),
        ("Łukasz Żółć", "cp1250", "cp1250"),
        ("Crème brûlée", "mac_roman", "macintosh"),
        ("שלום", "iso8859-8", "iso-8859-8-i"),
    ],
)
async def test_a_guessed_encoding_is_named_and_can_be_overruled(run, payee, encoding, label):
    saved = f"Payee;Sum\n{payee};-1234,50\n"
    read = "return [await tools.files.read(given), await tools.files.readTable(given)]"
    guessed = await run(
        "A", f"{written(saved.encode(encoding))} const given = {{ path: 't' }}; {read}"
    )
    assert f"was guessed to be {guessed.output[1]['guessedEncoding']}." in guessed.stderr

    chosen = await run("A", f"const given = {{ path: 't', encoding: '{label}' }}; {read}")
    text, table = chosen.output
    assert (text, table["rows"][0]["Payee"]) == (saved, payee)
    assert (table["guessedEncoding"], chosen.stderr) == (None, "")


@pytest.mark.parametrize(
    ("data", "says"), [(b"PK\3\4..", "save it as CSV"), (b'a,b\n1,"2\n3,4', "never closed")]
)
async def test_what_is_no_table_is_named(run, data, says):
    content = b64encode(data).decode()
    code = f"""const content = "{content}"
        await tools.files.write({{ path: "t", content, encoding: "base64", purpose: "p" }})
        await tools.files.readTable({{ path: "t" }})"""
    assert says in (await run("A", code)).error
