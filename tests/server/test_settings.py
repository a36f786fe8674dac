import pytest

from gofer.server import settings
from gofer.services.base.errors import GoferError

CLEAN = "GOFER_TOKEN=a$b#c${d}\nGOFER_HOME=/data/Zoë\nOPENROUTER_API_KEY=key\n"


@pytest.fixture
def env(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    settings._warn.cache_clear()
    return tmp_path / ".env"


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "cp1252"])
@pytest.mark.parametrize(
    "line", ["{}={}\n", "{}={}\r\n", "{}={}\r", 'export {}="{}"\n', " {} = '{}' # a\n", "{}=“{}”\n"]
)
def test_a_file_reads_the_same_however_it_was_saved(env, encoding, line, capsys):
    pairs = [each.split("=") for each in CLEAN.splitlines()]
    env.write_bytes("".join(line.format(k.lower(), v) for k, v in pairs).encode(encoding))
    found = settings.load()
    assert (found.token, found.home.name, found.model_key) == ("a$b#c${d}", "Zoë", "key")
    assert not capsys.readouterr().err


@pytest.mark.parametrize("line", ['GOFER_TOKEN="hunter2', "GOFER_TOKEN hunter2"])
def test_a_broken_line_is_named_but_not_quoted(env, line):
    env.write_text(f"# one\n{line}\n")
    with pytest.raises(GoferError, match="Line 2") as raised:
        settings.load()
    assert "hunter2" not in str(raised.value)


def test_the_environment_wins_unless_it_is_blank(env, monkeypatch):
    env.write_text(CLEAN)
    monkeypatch.setenv("OPENROUTER_API_KEY", " ")
    monkeypatch.setenv("GOFER_HOME", "")
    monkeypatch.setenv("GOFER_TOKEN", "other")
    found = settings.load()
    assert (found.token, found.home.name, found.model_key) == ("other", "Zoë", "key")


def test_a_mistyped_name_gets_one_warning(env, monkeypatch, capsys):
    env.write_text("gofer_timezon=UTC\nGOFER_TOKNE=x\n")
    monkeypatch.setenv("GOFER_TOKNE", "x")
    settings.load()
    settings.load()
    first, second = capsys.readouterr().err.splitlines()
    assert first.endswith("GOFER_TIMEZONE?")
    assert second.endswith("GOFER_TOKEN?")


def test_openpokes_keys_work_but_open_nothing(env, capsys):
    env.write_text("COMPOSIO_API_KEY=c\nOPENPOKE_PORT=9000\nOPENPOKE_HOST=0.0.0.0\n")
    assert (settings.load().composio_api_key, settings.port()) == ("c", 9000)
    assert "--host" in capsys.readouterr().err
