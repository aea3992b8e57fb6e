"""The manual's commands, run as they are written, and its links."""

import re

import pytest

from support import ROOT
from support.guides import BLOCK, Reader, check_output, readme_jobs

GUIDES = sorted(page.name for page in ROOT.glob("docs/guide-*.md"))
PAGES = [ROOT / "README.md", ROOT / "CHANGELOG.md", *sorted(ROOT.glob("docs/*.md"))]


@pytest.mark.parametrize("name", GUIDES)
def test_a_guide(name, graftd, tmp_path):
    Reader(graftd, tmp_path).follow(name)


def test_the_readmes_jobs(graftd, tmp_path):
    """deploy/graft would install first; test_installed.py has that."""
    reader = Reader(graftd, tmp_path)
    (reader.folder / "examples").symlink_to(ROOT / "examples")
    for job in readme_jobs():
        check_output(job, reader.run_shell(job.text.replace("deploy/graft", "graft")))


def prose(page):
    return BLOCK.sub("", page.read_text())


def anchors(page):
    headings = re.findall(r"^#+ (.*)", prose(page), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", each).lower().replace(" ", "-") for each in headings}


def links(page):
    return re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", re.sub(r"`[^`\n]*`", "", prose(page)))


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_every_link_leads_somewhere(page):
    for path, anchor in links(page):
        target = page.parent / path if path else page
        assert target.exists(), path
        assert not anchor or anchor in anchors(target), f"{path}#{anchor}"


def test_the_readme_lists_every_page():
    listed = {ROOT / path for path, _ in links(ROOT / "README.md")}
    assert set(PAGES[1:]) <= listed
