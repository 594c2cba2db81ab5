"""When a job's installed environment is used again."""

from unittest.mock import Mock

import pytest

from rackweave.workloads.user_job import environment


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize(("line", "installs"), [("-r base.txt", 2), ("numpy", 1)])
def test_new_code_is_installed_again_only_if_its_requirements_name_other_files(
    tmp_path, monkeypatch, line, installs, encoding
):
    install = Mock(side_effect=lambda _, venv, __: venv.mkdir())
    monkeypatch.setattr(environment, "_install", install)
    monkeypatch.setenv("VIRTUAL_ENV", "")  # So that it is restored.
    (file := tmp_path / "requirements.txt").write_text(f"{line}\r\n", encoding=encoding)

    for code in ("first", "second"):
        environment.prepare({"requirements": file, "cache": tmp_path, "code": code}, Mock())

    assert install.call_count == installs
