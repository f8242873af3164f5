import pytest

from ttt.commands.main import main


@pytest.fixture
def cli(capsys, monkeypatch, tmp_path):
    """Run a command in the temporary folder: its exit code, and all that it printed."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("TTT_TERMINAL", "")  # On a busy machine, progress bars would appear.

    def run(*arguments):
        code = main(list(map(str, arguments)))
        return code, "".join(capsys.readouterr())

    return run
