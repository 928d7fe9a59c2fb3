import os
import stat

import pytest

from scrapewatch.model.errors import SettingsError
from scrapewatch.project.files import replace_files


def test_text_keeps_its_line_ends_and_folders_are_made(tmp_path):
    replace_files({tmp_path / "a/b.toml": "é\r\n\n", tmp_path / "c.pdf": b"\xff"})
    assert (tmp_path / "a/b.toml").read_bytes() == "é\r\n\n".encode()
    assert (tmp_path / "c.pdf").read_bytes() == b"\xff"


def test_if_one_file_cannot_be_written_none_changes_and_no_draft_is_left(tmp_path):
    (tmp_path / "first").write_text("old")
    with pytest.raises(SettingsError, match="second: cannot be written"):
        replace_files({tmp_path / "first": "new", tmp_path / "first/second": "new"})
    assert {file.name: file.read_text() for file in tmp_path.iterdir()} == {"first": "old"}


@pytest.mark.skipif(os.name == "nt", reason="needs links and permission bits")
def test_a_link_stays_a_link_and_the_file_keeps_its_permissions(tmp_path):
    real, link = tmp_path / "real", tmp_path / "link"
    real.write_text("old")
    real.chmod(0o600)
    link.symlink_to(real)
    replace_files({link: "new"})
    assert (link.is_symlink(), real.read_text(), stat.S_IMODE(real.stat().st_mode)) == (True, "new", 0o600)
