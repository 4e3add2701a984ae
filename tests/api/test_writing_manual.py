"""The examples of docs/writing.md, run in order in one shell."""

import re

import pytest

from support.data_files import ids_in
from support.manuals import blocks, example, run_shell


def squeezed(text):
    return re.sub(r"[\s\\]", "", text)


@pytest.mark.sqlite
def test_examples_do_what_the_manual_says(server, catalog, tmp_path):
    output, _ = run_shell(example("writing.md", "sh", server), tmp_path, usual=["200"])
    for shown in blocks("writing.md", "text") + blocks("writing.md", "json"):
        assert squeezed(shown) in squeezed(output)
    assert ids_in(catalog, server.client.table("farm", "eggs")) == [1, 1, 1, 2, 2, 2]
