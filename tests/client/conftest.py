import pytest
from click.testing import CliRunner

from graft.cli import main


@pytest.fixture
def served(graftd, monkeypatch):
    monkeypatch.setenv("GRAFT_URL", graftd.url)
    monkeypatch.delenv("GRAFT_TOKEN", raising=False)


@pytest.fixture
def project(tmp_path, monkeypatch):
    """An empty repository as the current folder. Call it with files to write."""
    (tmp_path / ".git").mkdir()
    monkeypatch.chdir(tmp_path)

    def write(files):
        for name, content in files.items():
            path = tmp_path / name
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return tmp_path

    return write


@pytest.fixture
def graft_command(served):
    """Runs the command in this process, and checks its exit status."""

    def run(*words, status=0):
        result = CliRunner().invoke(main, [str(word) for word in words], catch_exceptions=False)
        assert result.exit_code == status, result.output
        return result

    return run
