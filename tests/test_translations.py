from scripts import messages


def test_everything_that_users_read_is_translated():
    assert messages.problems() == []


def test_the_compiled_catalogue_is_current():
    assert messages.COMPILED.read_bytes() == messages.catalogue().to_binary(), "run `make messages`"
