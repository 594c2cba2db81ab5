import pytest

from rackweave.cli.main import every_command, run


def test_no_command_takes_a_flag_with_one_value_twice():
    """Parsing comes before all else, so that no command here gets as far as running."""
    tried = set()
    for words, command in every_command().items():
        for option in command.params:
            if option.param_type_name == "option" and not option.multiple:
                flag = option.opts[0]
                once = [flag] if option.is_flag else [flag, "1"]
                with pytest.raises(Exception, match=f"{flag}.* is given more than once"):
                    command.make_context(words, once * 2)
                tried.add(flag)
    assert {"--project", "--json", "--port"} <= tried


@pytest.mark.parametrize(
    ("line", "named"),
    [
        ("list --project a --project=b", "--project"),
        ("release big --wait --no-wait", "--wait/--no-wait"),
        ("device export -o a.csv --output b.csv", "--output/-o"),
    ],
)
def test_a_repeat_in_any_spelling_is_a_usage_error(line, named, capsys):
    assert run(line.split()) == 2
    assert f"{named} is given more than once" in capsys.readouterr().err


def test_a_flag_for_a_list_may_be_repeated():
    command = every_command()["rackweave fabric add"]

    parsed = command.make_context(
        "add", ["pod", "--driver", "mock", "--set", "a=1", "--set", "b=2"]
    )

    assert ("a=1", "b=2") in parsed.params.values()
