from support.provoked import missorted, provoke


def test_a_silent_page_is_never_taken_for_a_changed_one(tmp_path):
    assert missorted(provoke("browser", tmp_path)) == {}
